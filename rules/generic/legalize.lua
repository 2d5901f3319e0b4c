-- What every target includes: the `lower` rules that leave only legal integer types. See docs/lowering.md.
local rw = require "rewrite"
local expand = rw.import("./expand.lua")
local memory = rw.import("./memory.lua")

-- The amount is taken modulo the width. For a power of two, its low bits in any legal type will do; for other widths
-- it is divided in a type that holds the width.
local funnel = rw.multiclass {
  own_name = "op",
  params = { "rotation", "unmoved", "left", "right" },
  { name = "-from-rotation", "(<rotation> $a $n)", "(<op> $a $a $n)", when = "not is_legal(a)" },
  { name = "-promote-amount", "(<op> $a $b $n)", "(<op> $a $b (promoted<$n> (zext $n)))" },
  { name = "-split-amount", "(<op> $a $b $n)", "(<op> $a $b (low_half $n))", when = "is_split(n) and is_pow2(width(a))" },
  { name = "-odd-width", "(<op> $a $b $n)",
    "(select (seteq (urem:$k $n (zext (i17 {width(a)}))) 0) <unmoved> (or (shl $a <left>) (srl $b <right>)))",
    when = "is_promoted(a) and not is_promoted(n) and (width(a) == 1 or not is_pow2(width(a)))" },
  { name = "-rotation-amount", "(<rotation> $a $n)", "(<rotation> $a (type<$a> (zext $n)))", when = "is_legal(a) and not is_legal(n)" },
  { name = "-rotation-wide-amount", "(<rotation> $a $n)", "(<rotation> $a (type<$a> (trunc $n)))",
    when = "is_legal(a) and not is_legal(n) and is_pow2(width(a))" },
}
local REMAINDER = "(sub (zext (i17 {width(a)})) $k)"

-- Carries are values of the type that is added, 0 or 1. Older dumps pass them as glue.
local carry = rw.multiclass {
  own_name = "op",
  params = { "glued" },
  { name = "-from-glue-out", "(<glued>c $a $b)", { "(<op>:$s $a $b)", "(bitcast (i32 $s:1))" } },
  { name = "-from-glue", "(<glued>e $a $b $c)", { "(<op>_carry:$s $a $b (i32 (bitcast $c)))", "(bitcast $s:1)" } },
  { name = "-is-carry", "(<op> $a $b)", { "(<op>_carry:$s $a $b (type<$a> 0))", "(setne $s:1 0)" } },
  { name = "_carry-promote-carry", "(<op>_carry $a $b $c)", { "(<op>_carry:$s $a $b (type<$a> (select $c 1 0)))", "(setne $s:1 0)" },
    when = "is_legal(a) and not is_legal(c)" },
}

local three_way = rw.multiclass {
  own_name = "op",
  params = { "less", "greater" },
  { name = "-expand", "(<op> $a $b)", "(select (<less> $a $b) -1 (select (<greater> $a $b) 1 0))" },
}

-- A promise about a value's bits has served its purpose once the extensions that it made redundant are gone.
local assertion = rw.multiclass { own_name = "op", { name = "-drop", "(<op> $x vt:$t)", "$x" } }

local FIT_HALVES = "is_split(a) and sign_bits(a) > width(a) // 2%s and sign_bits(b) > width(a) // 2"
-- The dividend has a bit to spare, or else the narrower division could overflow.
local narrow_division = rw.multiclass {
  own_name = "op",
  { name = "-of-halves", "(<op> $a $b)", "(sext (<op> (half<$a> (trunc $a)) (trunc $b)))", when = FIT_HALVES:format(" + 1") },
}

return {
  features = { big_endian = false, ["strict-align"] = false },

  fragments = {
    low_half = { "$x", "(extract_element $x 0)" },
    high_half = { "$x", "(extract_element $x 1)" },
    high_and_low = { "$hi $lo", "(build_pair $lo $hi)" },
    low_digit = { "$x", "(zext (half<$x> (trunc $x)))" },
  },

  -- That a high half is only the sign of the low one is easier to see before they are apart.
  combine = {
    { name = "mul-of-halves", "(mul $a $b)", "(build_pair (smul_lohi:$p (half<$a> (trunc $a)) (trunc $b)) $p:1)", priority = -1,
      when = FIT_HALVES:format("") .. " and (leading_zeros(a) == 0 or leading_zeros(b) == 0)" },
    narrow_division("sdiv"), narrow_division("srem"),
  },

  lower = {
    rw.let({ priority = 3 }, rw.import("./cleanup.lua")),
    rw.import("./promote.lua"),
    rw.import("./split.lua"),
    memory.legalize, memory.unaligned,
    rw.import("./float.lua").legalize,
    rw.import("./division.lua").long,

    expand({ "smin", "smax", "umin", "umax", "abs", "mulhu_by_halves", "mulhs_by_mulhu" }, "split"),
    expand({ "saddsat", "ssubsat", "uaddsat", "usubsat" }, "split"),
    expand({ "uaddo_carry", "usubo_carry" }, "promoted"),
    expand({ "fshl", "fshr", "umul_lohi", "smul_lohi", "sdivrem", "udivrem", "saddo", "ssubo", "smulo", "umulo" }, "illegal"),
    funnel("fshl", "rotl", "$a", "$k", REMAINDER),
    funnel("fshr", "rotr", "$b", REMAINDER, "$k"),
    rw.let({ when = "not is_legal(x)" }, { assertion("assertsext"), assertion("assertzext") }),

    -- At every type.
    carry("uaddo", "add"), carry("usubo", "sub"),
    three_way("scmp", "setlt", "setgt"), three_way("ucmp", "setult", "setugt"),
    { name = "poison-is-undef", "poison", "undef" },
    { name = "selectcc-expand", "(selectcc $x $y $a $b cond:$cc)", "(select (setcc $x $y $cc) $a $b)" },
    { name = "ctlz-of-zero", "(ctlz_zero_undef $x)", "(ctlz $x)" },
    { name = "cttz-of-zero", "(cttz_zero_undef $x)", "(cttz $x)" },
    { name = "sext_inreg-odd-width", "(sext_inreg $x vt:$t)", "(sra (shl $x {width(x) - width(t)}) {width(x) - width(t)})",
      when = "is_legal(x) and (width(t) < 8 or not is_pow2(width(t)))" },
    { name = "brcond-not", "(brcond (xor $x 1) $to)", "(brcond (type<$x> (seteq $x 0)) $to)", when = "leading_zeros(x) >= width(x) - 1" },
    { name = "bitcast-cancel", "(bitcast (bitcast $x))", "$x" },
  },

  select = { assertion("assertsext"), assertion("assertzext") },
}
