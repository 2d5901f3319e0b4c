-- What wide integers are made with: carries, long products and the run-time library. Also saturation.
local rw = require "rewrite"

-- Every addition and subtraction is a + b + carry, with b inverted to subtract. So C is set if there is no borrow.
---@param b string
---@param carry string
---@return string[]
local function sum_and_flags(b, carry)
  return { ("(uaddo_carry:$sum $1 %s:$b (i32 %s))"):format(b, carry), "(nzcv $sum $sum:1 (srl (and (xor $sum $1) (xor $sum $b)) 31))" }
end

---@param value string an i64
---@return string[]
local function halves(value)
  return { ("(extract_element %s:$whole 0)"):format(value), "(extract_element $whole 1)" }
end

-- `carry` is the flags that go in, if any do.
local flag_setting = rw.multiclass {
  params = { "mnemonic", "op", "carry" },
  { "ri", asm = "<mnemonic> $rd, $rn, #$b", pattern = "(set GPR:$rd CCR:$flags (<op> GPR:$rn so_imm:$b <carry>))" },
  { "rr", asm = "<mnemonic> $rd, $rn, $b", pattern = "(set GPR:$rd CCR:$flags (<op> GPR:$rn GPR:$b <carry>))" },
  { "rsi", asm = "<mnemonic> $rd, $rn, $b", pattern = "(set GPR:$rd CCR:$flags (<op> GPR:$rn so_reg_imm:$b <carry>))" },
}

local accumulating = rw.multiclass {
  params = { "op" },
  { "", asm = "<op>${cond} $lo, $hi, $rn, $rm", tied = { lo = "a", hi = "b" },
    pattern = "(set GPR:$lo GPR:$hi (<op> GPR:$rn GPR:$rm GPR:$a GPR:$b))" },
}

-- The top 32 bits of the 48-bit product of a word and a half.
local word_by_half = rw.multiclass {
  params = { "letter", "mnemonic", "half" },
  { "MULW<letter>", asm = "smulw<mnemonic>${cond} $rd, $rn, $rm", pattern = "(set GPR:$rd (middle_product GPR:$rn (<half> GPR:$rm)))" },
  { "MLAW<letter>", asm = "smlaw<mnemonic>${cond} $rd, $rn, $rm, $ra",
    pattern = "(set GPR:$rd (add (middle_product GPR:$rn (<half> GPR:$rm)) GPR:$ra))" },
}

local division = rw.multiclass {
  params = { "helper", "op" },
  { "_CALL", outs = "R0:$q_lo R1:$q_hi R2:$r_lo R3:$r_hi", ins = "R0:$n_lo R1:$n_hi R2:$d_lo R3:$d_hi", asm = "bl __aeabi_<helper>",
    calls = true, cost = 40,
    means = { "(extract_element (<op>:$both (build_pair $n_lo $n_hi) (build_pair $d_lo $d_hi)) 0)", "(extract_element $both 1)",
      "(extract_element $both:1 0)", "(extract_element $both:1 1)" } },
}

local WITHOUT_CARRY, WITH_CARRY = "i32, i32 -> i32, glue", "i32, i32, glue -> i32, glue"
local ACCUMULATES = "i32, i32, i32, i32 -> i32, i32"

return {
  include = { "./integer.lua" },

  ops = {
    ["ARMISD::ADDC"] = { WITHOUT_CARRY, commutative = true, means = sum_and_flags("(i32 $2)", "0") },
    ["ARMISD::ADDE"] = { WITH_CARRY, commutative = true, means = sum_and_flags("(i32 $2)", "(holds HS $3)") },
    ["ARMISD::SUBC"] = { WITHOUT_CARRY, means = sum_and_flags("(not $2)", "1") },
    ["ARMISD::SUBE"] = { WITH_CARRY, means = sum_and_flags("(not $2)", "(holds HS $3)") },
    umlal = { ACCUMULATES, means = halves "(add (mul (zext $1) (zext $2)) (build_pair $3 $4))" },
    smlal = { ACCUMULATES, means = halves "(add (mul (sext $1) (sext $2)) (build_pair $3 $4))" },
    umaal = { ACCUMULATES, means = halves "(add (mul (i64 (zext $1)) (zext $2)) (add (zext $3) (zext $4)))" },
  },

  fragments = {
    middle_product = { "$a $b", "(or (srl (smul_lohi:$product $a $b) 16) (shl $product:1 16))" },
  },

  instructions = {
    flag_setting("ADDS", "adds", "ARMISD::ADDC", ""), flag_setting("ADC", "adcs", "ARMISD::ADDE", "CCR:$carry"),
    flag_setting("SUBS", "subs", "ARMISD::SUBC", ""), flag_setting("SBC", "sbcs", "ARMISD::SUBE", "CCR:$carry"),
    { "RSBSri", ins = "GPR:$rn so_imm:$b", asm = "rsbs $rd, $rn, #$b",
      pattern = "(set GPR:$rd CCR:$flags (ARMISD::SUBC so_imm:$b GPR:$rn))" },
    { "RSCri", ins = "GPR:$rn so_imm:$b CCR:$carry", asm = "rscs $rd, $rn, #$b",
      pattern = "(set GPR:$rd CCR:$flags (ARMISD::SUBE so_imm:$b GPR:$rn CCR:$carry))" },

    { "UMULL", asm = "umull${cond} $lo, $hi, $rn, $rm", pattern = "(set GPR:$lo GPR:$hi (umul_lohi GPR:$rn GPR:$rm))" },
    { "SMULL", asm = "smull${cond} $lo, $hi, $rn, $rm", pattern = "(set GPR:$lo GPR:$hi (smul_lohi GPR:$rn GPR:$rm))" },
    accumulating("UMLAL", "umlal"), accumulating("SMLAL", "smlal"), accumulating("UMAAL", "umaal"),
    { "SMMUL", asm = "smmul${cond} $rd, $rn, $rm", pattern = "(set GPR:$rd (mulhs GPR:$rn GPR:$rm))" },
    { "SMMLA", asm = "smmla${cond} $rd, $rn, $rm, $ra", pattern = "(set GPR:$rd (add (mulhs GPR:$rn GPR:$rm) GPR:$ra))" },
    word_by_half("S", "B", "b", "sext16"), word_by_half("S", "T", "t", "top16"),

    division("LDIVMOD", "ldivmod", "sdivrem"), division("ULDIVMOD", "uldivmod", "udivrem"),

    { "QADD", asm = "qadd${cond} $rd, $rm, $rn", pattern = "(set GPR:$rd (saddsat GPR:$rm GPR:$rn))" },
    { "QSUB", asm = "qsub${cond} $rd, $rm, $rn", pattern = "(set GPR:$rd (ssubsat GPR:$rm GPR:$rn))" },
    { "ABS", asm = "eor $rd, $rn, $rn, asr #31 \n sub $rd, $rd, $rn, asr #31", early = { "rd" }, cost = 2,
      pattern = { "(set GPR:$rd (abs GPR:$rn))", "(set GPR:$rd (xor (add GPR:$rn (sra:$sign GPR:$rn 31)) $sign))" } },
  },
}
