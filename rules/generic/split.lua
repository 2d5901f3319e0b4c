-- Integers that the target holds in halves. Every split value becomes (build_pair low high), and a user takes the halves
-- of its operands, which cancels against their `build_pair`. Halves that are still too wide are split in turn.
local rw = require "rewrite"

local bitwise = rw.multiclass {
  own_name = "op",
  { name = "-split", "(<op> $a $b)", "(build_pair (<op> (low_half $a) (low_half $b)) (<op> (high_half $a) (high_half $b)))" },
}

local carrying = rw.multiclass {
  own_name = "op",
  params = { "step" },
  { name = "-split", "(<op> $a $b)",
    "(build_pair (<step>:$lo (low_half $a) (low_half $b) (half<$a> 0)) (<step> (high_half $a) (high_half $b) $lo:1))" },
  { name = "-split-carry", "(<step> $a $b $c)",
    { [[(build_pair (<step>:$lo (low_half $a) (low_half $b) (half<$a> (select $c 1 0)))
                    (<step>:$hi (high_half $a) (high_half $b) $lo:1))]], "(setne $hi:1 0)" } },
}

local reversal = rw.multiclass {
  own_name = "op",
  { name = "-split", "(<op> $x)", "(build_pair (<op> (high_half $x)) (<op> (low_half $x)))" },
}

-- The count starts in the half `first`. (ctpop -1) is the width, as a constant of any type.
local zero_count = rw.multiclass {
  own_name = "op",
  params = { "first", "second" },
  { name = "-split", "(<op> $x)",
    "(zext (select (seteq (<first> $x) 0) (add (<op> (<second> $x)) (ctpop -1)) (<op> (<first> $x))))" },
}

local extension = rw.multiclass {
  own_name = "ext",
  params = { "high" },
  { name = "-split", "(<ext> $x)", "(build_pair $x <high>)", when = "is_split(root)" },
  { name = "-split-in-two-steps", "(<ext>:$r $x)", "(<ext> (half<$r> (<ext> $x)))", when = "is_split(r)" },
}

-- Bits move from the half `source` into the half `sink`, and `fill` follows them; `pair` joins the two in that order.
-- `forth` is the logical shift in that direction, and `back` the opposite one.
local shift = rw.multiclass {
  own_name = "op",
  params = { "pair", "source", "sink", "forth", "back", "fill" },
  { name = "-split-near", "(<op> $x imm:$n)",
    "(<pair> (<op> (<source> $x) $n) (or (<forth> (<sink> $x) $n) (<back> (<source> $x) (i32 {width(x) // 2 - n}))))",
    when = "is_split(x) and n > 0 and n < width(x) // 2" },
  { name = "-split-far", "(<op> $x imm:$n)", "(<pair> <fill> (<op> (<source> $x) (i32 {n - width(x) // 2})))",
    when = "is_split(x) and n >= width(x) // 2" },
  -- The bits that cross go back in two steps: for an amount of 0, one step would be of the whole width, which is poison.
  { name = "-split", "(<op> $x $n)",
    [[(<pair> (select (setne (and $n {width(x) // 2}) 0) <fill> (<op> (<source> $x) (and $n {width(x) // 2 - 1})))
              (select (setne (and $n {width(x) // 2}) 0) (<op> (<source> $x) (and:$k $n {width(x) // 2 - 1}))
                      (or (<forth> (<sink> $x) $k) (<back> (<back> (<source> $x) (i32 1)) (xor $k {width(x) // 2 - 1})))))]],
    when = "is_split(x) and is_legal(n) and width(n) > log2(width(x))" },
  { name = "-split-amount", "(<op> $x $n)", "(<op> $x (low_half $n))", when = "is_split(n) and width(n) // 2 > log2(width(x))" },
}

local SIGN_OF_HIGH = "(sra (high_half $x) (i32 {width(x) // 2 - 1}))"
local IS_EQUALITY = "(cc == SETEQ or cc == SETNE)"

local narrow_division = rw.multiclass {
  own_name = "op",
  { name = "-of-halves", "(<op> (build_pair $a 0) (build_pair $b 0))", "(build_pair (<op> $a $b) 0)" },
}

return {
  rw.let({ when = "is_split(root)" }, {
    { name = "undef-split", "undef", "(build_pair undef undef)" },
    { name = "freeze-split", "(freeze $x)", "(build_pair (freeze (low_half $x)) (freeze (high_half $x)))" },

    bitwise("and"), bitwise("or"), bitwise("xor"),
    carrying("add", "uaddo_carry"), carrying("sub", "usubo_carry"),
    { name = "mul-split", "(mul $a $b)",
      [[(build_pair (umul_lohi:$p (low_half $a) (low_half $b))
                    (add (add $p:1 (mul (low_half $a) (high_half $b))) (mul (high_half $a) (low_half $b))))]] },
    narrow_division("udiv"), narrow_division("urem"),

    { name = "ctpop-split", "(ctpop $x)", "(zext (add (ctpop (low_half $x)) (ctpop (high_half $x))))" },
    zero_count("ctlz", "high_half", "low_half"), zero_count("cttz", "low_half", "high_half"),
    reversal("bswap"), reversal("bitreverse"),

    { name = "setcc-split-result", "(setcc $a $b cond:$cc)", "(zext (i1 (setcc $a $b $cc)))" },
    { name = "select-split", "(select $c $a $b)",
      "(build_pair (select $c (low_half $a) (low_half $b)) (select $c (high_half $a) (high_half $b)))" },
  }),

  shift("shl", "build_pair", "low_half", "high_half", "shl", "srl", "0"),
  shift("srl", "high_and_low", "high_half", "low_half", "srl", "shl", "0"),
  shift("sra", "high_and_low", "high_half", "low_half", "srl", "shl", SIGN_OF_HIGH),

  { name = "low-half", "(low_half (build_pair $lo $hi))", "$lo" },
  { name = "high-half", "(high_half (build_pair $lo $hi))", "$hi" },
  extension("anyext", "undef"), extension("zext", "0"), extension("sext", "(sra $x (i32 {width(x) - 1}))"),
  { name = "trunc-split", "(trunc $x)", "(low_half $x)", when = "is_split(x)" },
  { name = "trunc-split-further", "(trunc $x)", "(trunc (low_half $x))", when = "is_split(x)" },
  { name = "sext_inreg-split-low", "(sext_inreg $x vt:$t)", "(sext (sext_inreg (low_half $x) $t))",
    when = "is_split(x) and width(t) <= width(x) // 2" },
  { name = "sext_inreg-split-high", "(sext_inreg $x vt:$t)",
    "(build_pair (low_half $x) (sext_inreg (high_half $x) int<{width(t) - width(x) // 2}>))",
    when = "is_split(x) and width(t) > width(x) // 2" },

  { name = "setcc-split-equality", "(setcc $a $b cond:$cc)",
    "(setcc (or (xor (low_half $a) (low_half $b)) (xor (high_half $a) (high_half $b))) 0 $cc)", when = "is_split(a) and " .. IS_EQUALITY },
  -- The low halves have no sign: `cc & 7 | 8` is the unsigned twin of an order.
  { name = "setcc-split-order", "(setcc $a $b cond:$cc)",
    [[(select (seteq (high_half $a) (high_half $b))
              (setcc (low_half $a) (low_half $b) {cc & 7 | 8}) (setcc (high_half $a) (high_half $b) $cc))]],
    when = "is_split(a) and not " .. IS_EQUALITY },
  -- No low half is below 0, nor above all ones. The first decides < and >=, the second > and <=.
  { name = "setcc-split-by-high", "(setcc $a imm:$c cond:$cc)", "(setcc (high_half $a) (high_half $c) $cc)", priority = 1,
    when = "is_split(a) and not " .. IS_EQUALITY .. " and sext(c, width(a) // 2) == ((cc & 7 == 2 or cc & 7 == 5) and -1 or 0)" },
  -- The same for the tests of the sign, at widths whose constants a condition cannot read.
  { name = "negative-split", "(setlt $a 0)", "(setlt (high_half $a) 0)", priority = 1, when = "is_split(a)" },
  { name = "not-negative-split", "(setgt $a -1)", "(setgt (high_half $a) -1)", priority = 1, when = "is_split(a)" },

  { name = "select-split-condition", "(select $c $a $b)", "(select (setne $c 0) $a $b)", when = "is_split(c)" },
  { name = "brcond-split", "(brcond $c $to)", "(brcond (setne $c 0) $to)", when = "is_split(c)" },
}
