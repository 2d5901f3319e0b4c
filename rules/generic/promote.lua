-- Integers that the target widens. Each rule does its work in the wider type and ends in a `trunc`, so every promoted
-- value becomes (trunc wide). A user widens its operands again, and that cancels against their `trunc`.
local rw = require "rewrite"

-- `ext` is the extension under which the operator's low bits come out right.
local unary = rw.multiclass {
  own_name = "op",
  params = { "ext" },
  { name = "-promote", "(<op> $x)", "(trunc (<op> (promoted<$x> (<ext> $x))))" },
}
local binary = rw.multiclass {
  own_name = "op",
  params = { "ext" },
  { name = "-promote", "(<op> $a $b)", "(trunc (<op> (promoted<$a> (<ext> $a)) (<ext> $b)))" },
}
local shift = rw.multiclass {
  own_name = "op",
  params = { "ext" },
  { name = "-promote", "(<op> $x $n)", "(trunc (<op> (promoted<$x> (<ext> $x)) $n))" },
  { name = "-promote-amount", "(<op> $x $n)", "(<op> $x (promoted<$n> (zext $n)))" },
}
local high_product = rw.multiclass {
  own_name = "op",
  params = { "ext" },
  { name = "-promote", "(<op> $a $b)", "(trunc (srl (mul (twice<$a> (<ext> $a)) (<ext> $b)) (i32 {width(a)})))", when = "is_promoted(a)" },
}

-- There is room for the exact result, which is then brought into range.
local signed_saturation = rw.multiclass {
  own_name = "op",
  params = { "exact" },
  { name = "-promote", "(<op> $a $b)",
    [[(trunc (smin (smax (<exact> (promoted<$a> (sext $a)) (sext $b)) (sext:$least (shl (type<$a> 1) (i32 {width(a) - 1}))))
                   (not $least)))]] },
}

-- The bits that $x has in its wider type, and how many more there are. Both fold, at any width.
local OWN_BITS = "(promoted<$x> (zext (type<$x> -1)))"
local SPARE = "(ctlz " .. OWN_BITS .. ")"

local reversal = rw.multiclass {
  own_name = "op",
  { name = "-promote", "(<op> $x)", "(trunc (srl (<op> (promoted<$x> (anyext $x))) " .. SPARE .. "))" },
}

-- `in_place` extends the low bits of $x, as many as $t has.
local extension = rw.multiclass {
  own_name = "ext",
  params = { "in_place" },
  { name = "-promote", "(<ext>:$r $x)", "(trunc (promoted<$r> (<ext> $x)))" },
  { name = "-cancel", "(<ext> (trunc:$t $x))", "<in_place>", when = "is_promoted(t)" },
  { name = "-in-two-steps", "(<ext> $x)", "(<ext> (promoted<$x> (<ext> $x)))", when = "not is_promoted(root)" },
}

local conversion = rw.multiclass {
  own_name = "sign",
  params = { "ext" },
  { name = "_to_fp-promote", "(<sign>_to_fp $x)", "(<sign>_to_fp (promoted<$x> (<ext> $x)))" },
  { name = "-from-fp-promote", "(fp_to_<sign>:$r $x)", "(trunc (promoted<$r> (fp_to_<sign> $x)))" },
}

local IS_SIGNED = "(cc >= SETGT and cc <= SETLE)"
local SIGNED_COMPARISON = "(setcc (promoted<$a> (sext $a)) (sext $b) $cc)"

return {
  { name = "undef-promote", "undef:$x", "(trunc (promoted<$x> undef))" },
  unary("freeze", "anyext"),

  binary("add", "anyext"), binary("sub", "anyext"), binary("mul", "anyext"),
  binary("and", "anyext"), binary("or", "anyext"), binary("xor", "anyext"),
  binary("sdiv", "sext"), binary("srem", "sext"), binary("smin", "sext"), binary("smax", "sext"),
  binary("udiv", "zext"), binary("urem", "zext"), binary("umin", "zext"), binary("umax", "zext"),
  -- A small negative addend stays small.
  { name = "add-constant-promote", "(add $a imm:$b)", "(trunc (add (promoted<$a> (anyext $a)) (sext $b)))" },
  signed_saturation("saddsat", "add"), signed_saturation("ssubsat", "sub"), binary("usubsat", "zext"),
  { name = "uaddsat-promote", "(uaddsat $a $b)", "(trunc (umin (add (promoted<$a> (zext $a)) (zext $b)) (zext (type<$a> -1))))" },
  high_product("mulhs", "sext"), high_product("mulhu", "zext"),
  shift("shl", "anyext"), shift("srl", "zext"), shift("sra", "sext"),

  unary("abs", "sext"),
  unary("ctpop", "zext"),
  { name = "ctlz-promote", "(ctlz $x)", "(trunc (sub (ctlz (promoted<$x> (zext $x))) " .. SPARE .. "))" },
  { name = "cttz-promote", "(cttz $x)", "(trunc (cttz (or (anyext $x) (not " .. OWN_BITS .. "))))" },
  reversal("bswap"), reversal("bitreverse"),

  extension("anyext", "$x"),
  extension("zext", "(and $x (zext (type<$t> -1)))"),
  extension("sext", "(sext_inreg $x type<$t>)"),
  { name = "sext_inreg-promote", "(sext_inreg $x vt:$t)", "(trunc (sext_inreg (promoted<$x> (anyext $x)) $t))" },
  { name = "trunc-cancel", "(trunc (trunc:$t $x))", "(trunc $x)", when = "is_promoted(t)" },
  { name = "trunc-in-two-steps", "(trunc:$r $x)", "(trunc (promoted<$r> (trunc $x)))", when = "not is_promoted(x)" },
  { name = "build_pair-promote", "(build_pair $lo $hi)", "(or (zext $lo) (shl (anyext $hi) (i32 {width(lo)})))",
    when = "is_promoted(lo)" },
  { name = "extract_element-promote", "(extract_element $x imm:$k)", "(trunc (srl $x (i32 {k * width(root)})))",
    when = "is_promoted(root)" },
  conversion("sint", "sext"), conversion("uint", "zext"),

  { name = "setcc-promote", "(setcc:$r $a $b cond:$cc)", "(trunc (promoted<$r> (setcc $a $b $cc)))" },
  { name = "setcc-promote-signed", "(setcc $a $b cond:$cc)", SIGNED_COMPARISON, when = IS_SIGNED },
  { name = "setcc-promote-unsigned", "(setcc $a $b cond:$cc)", "(setcc (promoted<$a> (zext $a)) (zext $b) $cc)",
    when = "not " .. IS_SIGNED },
  -- Extending the sign keeps the unsigned order too, so it serves any comparison where it is the one that is free.
  { name = "setcc-promote-extended", "(setcc (trunc:$a $x) $b cond:$cc)", SIGNED_COMPARISON,
    when = "is_promoted(a) and sign_bits(x) > width(x) - width(a) and leading_zeros(x) == 0" },

  { name = "select-promote", "(select $c $a $b)", "(trunc (select $c (promoted<$a> (anyext $a)) (anyext $b)))" },
  { name = "select-promote-condition", "(select $c $a $b)", "(select (promoted<$c> (zext $c)) $a $b)" },
  { name = "brcond-promote", "(brcond $c $to)", "(brcond (promoted<$c> (zext $c)) $to)" },

  -- The commonest cases, in one step where the rules above take two or three.
  { name = "zext-of-extended", "(zext (trunc:$t $x))", "$x", when = "leading_zeros(x) >= width(x) - width(t)", priority = 1 },
  { name = "select-on-boolean", "(select (trunc $c) $a $b)", "(select $c $a $b)", when = "leading_zeros(c) >= width(c) - 1" },
  { name = "brcond-on-boolean", "(brcond (trunc $c) $to)", "(brcond $c $to)", when = "leading_zeros(c) >= width(c) - 1" },
}
