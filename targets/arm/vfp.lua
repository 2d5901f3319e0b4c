-- Arithmetic on float and double. Linux runs the unit without flushing to zero, and rounding to nearest.
local rw = require "rewrite"
local library = rw.import("../../rules/generic/library.lua")

-- The products that are accumulated are rounded first, so these are no fused operations.
local bank = rw.multiclass {
  params = { "letter", "R", "type" },
  { "ADD<letter>", asm = "vadd${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fadd <R>:$rn <R>:$rm))" },
  { "SUB<letter>", asm = "vsub${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fsub <R>:$rn <R>:$rm))" },
  { "MUL<letter>", asm = "vmul${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fmul <R>:$rn <R>:$rm))" },
  { "DIV<letter>", asm = "vdiv${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fdiv <R>:$rn <R>:$rm))" },
  { "NMUL<letter>", asm = "vnmul${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fneg (fmul <R>:$rn <R>:$rm)))" },
  { "NEG<letter>", asm = "vneg${cond}.<type> $rd, $rm", pattern = "(set <R>:$rd (fneg <R>:$rm))" },
  { "ABS<letter>", asm = "vabs${cond}.<type> $rd, $rm", pattern = "(set <R>:$rd (fabs <R>:$rm))" },
  { "SQRT<letter>", asm = "vsqrt${cond}.<type> $rd, $rm", pattern = "(set <R>:$rd (fsqrt <R>:$rm))" },
  rw.let({ ins = "<R>:$ra <R>:$rn <R>:$rm", tied = { rd = "ra" } }, {
    { "MLA<letter>", asm = "vmla${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fadd <R>:$ra (lone_fmul <R>:$rn <R>:$rm)))" },
    { "MLS<letter>", asm = "vmls${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fsub <R>:$ra (lone_fmul <R>:$rn <R>:$rm)))" },
    { "NMLS<letter>", asm = "vnmls${cond}.<type> $rd, $rn, $rm", pattern = "(set <R>:$rd (fsub (lone_fmul <R>:$rn <R>:$rm) <R>:$ra))" },
    { "NMLA<letter>", asm = "vnmla${cond}.<type> $rd, $rn, $rm",
      pattern = "(set <R>:$rd (fsub (fneg (lone_fmul <R>:$rn <R>:$rm)) <R>:$ra))" },
  }),

  { "CMP<letter>", asm = "vcmp.<type> $rn, $rm \n vmrs APSR_nzcv, fpscr", pattern = "(set CCR:$flags (ARMISD::CMPFP <R>:$rn <R>:$rm))" },
  { "CMPZ<letter>", asm = "vcmp.<type> $rn, #0 \n vmrs APSR_nzcv, fpscr", pattern = "(set CCR:$flags (ARMISD::CMPFP <R>:$rn 0.0))" },
  { "MOV<letter>cc", ins = "<R>:$old <R>:$rm condition:$c", asm = "vmov$c.<type> $rd, $rm", tied = { rd = "old" },
    pattern = "(set <R>:$rd (select condition:$c <R>:$rm <R>:$old))" },

  -- The integers are in single registers. Out of range, a conversion to one saturates, and a NaN gives 0.
  { "SITO<letter>", asm = "vcvt${cond}.<type>.s32 $rd, $rm", pattern = "(set <R>:$rd (sint_to_fp (i32 (bitcast SPR:$rm))))" },
  { "UITO<letter>", asm = "vcvt${cond}.<type>.u32 $rd, $rm", pattern = "(set <R>:$rd (uint_to_fp (i32 (bitcast SPR:$rm))))" },
  { "TOSIZ<letter>", outs = "SPR:$rd", ins = "<R>:$rm", asm = "vcvt${cond}.s32.<type> $rd, $rm",
    means = [[(bitcast (i32 (select (setoge $rm 2147483648.0) 0x7fffffff
                            (select (setole $rm -2147483648.0) 0x80000000 (select (setuo $rm $rm) 0 (fp_to_sint $rm))))))]] },
  { "TOUIZ<letter>", outs = "SPR:$rd", ins = "<R>:$rm", asm = "vcvt${cond}.u32.<type> $rd, $rm",
    means = "(bitcast (i32 (select (setoge $rm 4294967296.0) -1 (select (setogt $rm 0.0) (fp_to_uint $rm) 0))))" },
}

-- The run-time library takes and returns floats in the core registers, even where the C library does not.
local long_conversions = rw.multiclass {
  params = { "sign", "u" },
  calls = true, cost = 20,
  { "L2F_CALL", outs = "R0:$bits", ins = "R0:$lo R1:$hi", asm = "bl __aeabi_<u>l2f",
    means = "(bitcast (f32 (<sign>_to_fp (build_pair $lo $hi))))" },
  { "L2D_CALL", outs = "R0:$bits_lo R1:$bits_hi", ins = "R0:$lo R1:$hi", asm = "bl __aeabi_<u>l2d",
    means = "(vmovrrd (<sign>_to_fp (build_pair $lo $hi)))" },
  { "F2L_CALL", outs = "R0:$lo R1:$hi", ins = "R0:$bits", asm = "bl __aeabi_f2<u>lz",
    means = { "(extract_element (fp_to_<sign>:$n (f32 (bitcast $bits))) 0)", "(extract_element $n 1)" } },
  { "D2L_CALL", outs = "R0:$lo R1:$hi", ins = "R0:$bits_lo R1:$bits_hi", asm = "bl __aeabi_d2<u>lz",
    means = { "(extract_element (fp_to_<sign>:$n (vmovdrr $bits_lo $bits_hi)) 0)", "(extract_element $n 1)" } },
}

local CALLED = { "frem", "fma", "ffloor", "fceil", "ftrunc", "frint", "fnearbyint", "fround", "froundeven" }

return {
  include = { "./vfp_registers.lua" },

  ops = {
    ["ARMISD::CMPFP"] = { "T:float, T -> glue", means = [[
      (bitcast (i32 (select (setolt $1 $2) 0x80000000
        (select (setoeq $1 $2) 0x60000000 (select (setogt $1 $2) 0x20000000 0x30000000)))))]] },
    vmovrrd = { "f64 -> i32, i32", means = { "(extract_element (i64 (bitcast $1)):$bits 0)", "(extract_element $bits 1)" } },
    vmovdrr = { "i32, i32 -> f64", means = "(bitcast (build_pair $1 $2))" },
  },

  -- A sign, an exponent from -3 to 4, and four bits of fraction, printed as the byte that encodes them.
  immediates = {
    vfp_f32imm = { "zext(v, 19) == 0 and (v >> 25 & 63 == 31 or v >> 25 & 63 == 32)", type = "f32",
      asm = "${v >> 24 & 128 | v >> 19 & 127}" },
    vfp_f64imm = { "zext(v, 48) == 0 and (v >> 54 & 511 == 255 or v >> 54 & 511 == 256)", type = "f64",
      asm = "${v >> 56 & 128 | v >> 48 & 127}" },
  },

  fragments = {
    lone_fmul = { "$a $b", "(fmul $a $b)", when = "one_use(root)" },
  },

  instructions = {
    bank("V", "S", "SPR", "f32"),
    bank("V", "D", "DPR", "f64"),
    { "VCVTDS", asm = "vcvt${cond}.f64.f32 $rd, $rm", pattern = "(set DPR:$rd (fpextend SPR:$rm))" },
    { "VCVTSD", asm = "vcvt${cond}.f32.f64 $rd, $rm", pattern = "(set SPR:$rd (fpround DPR:$rm))" },
    { "VMOVRRD", asm = "vmov${cond} $lo, $hi, $rm", pattern = "(set GPR:$lo GPR:$hi (vmovrrd DPR:$rm))" },
    { "VMOVDRR", asm = "vmov${cond} $rd, $lo, $hi", pattern = "(set DPR:$rd (vmovdrr GPR:$lo GPR:$hi))" },

    { "FCONSTS", asm = "fconsts $rd, #$c", pattern = "(set SPR:$rd vfp_f32imm:$c)" },
    { "FCONSTD", asm = "fconstd $rd, #$c", pattern = "(set DPR:$rd vfp_f64imm:$c)" },
    -- Any other constant lies just behind a jump over it, so that it is always within reach.
    { "VLDRS_literal", asm = "vldr $rd, 1f \n b 2f \n 1: .long ${zext(c, 32)} \n 2:", pattern = "(set SPR:$rd fpimm:$c)", cost = 2 },
    { "VLDRD_literal", asm = "vldr $rd, 1f \n b 2f \n 1: .long ${zext(c, 32)} \n .long ${c >> 32} \n 2:",
      pattern = "(set DPR:$rd fpimm:$c)", cost = 2 },

    long_conversions("S", "sint", ""), long_conversions("U", "uint", "u"),
    rw.let({ outs = "R0:$result", calls = true, cost = 20 }, {
      { "H2F_CALL", ins = "R0:$bits", asm = "bl __gnu_h2f_ieee", means = "(bitcast (f32 (fpextend (f16 (bitcast (i16 (trunc $bits)))))))" },
      { "F2H_CALL", ins = "R0:$bits", asm = "bl __gnu_f2h_ieee", means = "(zext (i16 (bitcast (f16 (fpround (f32 (bitcast $bits)))))))" },
      { "D2H_CALL", ins = "R0:$lo R1:$hi", asm = "bl __gnu_d2h_ieee", means = "(zext (i16 (bitcast (f16 (fpround (vmovdrr $lo $hi))))))" },
    }),
    library(CALLED, "f32", { "S0", "S1", "S2" }, "bl %s"),
    library(CALLED, "f64", { "D0", "D1", "D2" }, "bl %s"),
  },
}
