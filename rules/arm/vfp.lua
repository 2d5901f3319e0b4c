-- Floats: comparisons, conversions, and moves between the two kinds of register.
local rw = require "rewrite"
local expand = rw.import("../generic/expand.lua")
local memory = rw.import("../generic/memory.lua")

local long_conversion = rw.multiclass {
  own_name = "sign",
  params = { "S" },
  { name = "-long-to-f32", "(f32 (<sign>_to_fp i64:$n))", "(bitcast (<S>L2F_CALL (low_half $n) (high_half $n)))" },
  { name = "-long-to-f64", "(f64 (<sign>_to_fp i64:$n))", "(vmovdrr (<S>L2D_CALL:$bits (low_half $n) (high_half $n)) $bits:1)" },
  { name = "-long-from-f32", "(i64 (fp_to_<sign> f32:$x))", "(build_pair (<S>F2L_CALL:$n (bitcast $x)) $n:1)" },
  { name = "-long-from-f64", "(i64 (fp_to_<sign> f64:$x))", "(build_pair (<S>D2L_CALL:$n (vmovrrd:$bits $x) $bits:1) $n:1)" },
}

local conversion = rw.multiclass {
  own_name = "sign",
  params = { "S" },
  { name = "-to-f32", "(f32 (<sign>_to_fp i32:$n))", "(V<S>ITOS (bitcast $n))" },
  { name = "-to-f64", "(f64 (<sign>_to_fp i32:$n))", "(V<S>ITOD (bitcast $n))" },
  { name = "-from-f32", "(i32 (fp_to_<sign> f32:$x))", "(VMOVRS (VTO<S>IZS $x))" },
  { name = "-from-f64", "(i32 (fp_to_<sign> f64:$x))", "(VMOVRS (VTO<S>IZD $x))" },
}

return {
  include = { "../generic/legalize.lua", "../../targets/arm/vfp.lua" },

  -- A comparison sets N for less, Z and C for equal, C for greater, and C and V for unordered. Codes from 16 on, for which
  -- there are no NaNs, are taken as the ordered ones.
  transforms = {
    float_condition = [[v == SETUGT and 8 or v == SETUGE and 5 or v == SETULT and 11 or v == SETULE and 13 or v == SETUO and 6
                        or (v == SETUNE or v == SETNE) and 1 or v & 7 == SETOEQ and 0 or v & 7 == SETOGT and 12 or v & 7 == SETOGE and 10
                        or v & 7 == SETOLT and 4 or v & 7 == SETOLE and 9 or 7]],
  },

  -- The negation of a product is free.
  combine = { { name = "fmul-negation", "(fmul (fneg $a) $b)", "(fneg (fmul $a $b))" } },

  lower = {
    expand { "fcopysign", "fminnum", "fmaxnum", "fminimum", "fmaximum", "half_by_single" },

    { name = "float-setcc", "(setcc float:$a $b cond:$cc)", "(passes {float_condition(cc)} (ARMISD::CMPFP $a $b))",
      when = "is_legal(a) and cc ~= SETONE and cc ~= SETUEQ and cc & 15 ~= 0 and cc ~= SETTRUE and cc ~= SETTRUE2" },
    -- No one condition tests for these two.
    { name = "float-setone", "(setone float:$a $b)", "(select (setogt $a $b) 1 (setolt $a $b))" },
    { name = "float-setueq", "(setueq float:$a $b)", "(select (setuo $a $b) 1 (setoeq $a $b))" },

    { name = "f64-to-bits", "(i64 (bitcast f64:$x))", "(build_pair (vmovrrd:$bits $x) $bits:1)" },
    { name = "f64-from-bits", "(f64 (bitcast i64:$bits))", "(vmovdrr (low_half $bits) (high_half $bits))" },
    { name = "vmovrrd-cancel", "(vmovrrd (vmovdrr $lo $hi))", { "$lo", "$hi" } },
    { name = "vmovdrr-cancel", "(vmovdrr (vmovrrd:$bits $x) $bits:1)", "$x" },
    -- A double register copies two words at a time, and changes no bit.
    { name = "memcpy-by-doubles", "(memcpy<align=$a, volatile=0> $p $q imm:$n)",
      "(seq (store<align=4> (f64 (load<align=4> $q)) $p) (memcpy<align=4, volatile=0> (add $p 8) (add $q 8) {n - 8}))",
      when = "a >= 4 and n >= 8 and n <= 64", priority = 2 },
    memory.floats_as_integers("misaligned", "align(root) < 4"),
    { name = "f32-from-half", "(f32 (fpextend f16:$x))", "(bitcast (H2F_CALL (zext (i16 (bitcast $x)))))" },
    { name = "f32-to-half", "(f16 (fpround f32:$x))", "(bitcast (i16 (trunc (F2H_CALL (bitcast $x)))))" },
    { name = "f64-to-half", "(f16 (fpround f64:$x))", "(bitcast (i16 (trunc (D2H_CALL (vmovrrd:$bits $x) $bits:1))))" },
    long_conversion("sint", "S"), long_conversion("uint", "U"),
  },

  select = { conversion("sint", "S"), conversion("uint", "U") },
}
