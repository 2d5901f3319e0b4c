-- What instructions take: constants, shifted registers, addresses and conditions.
local rw = require "rewrite"

-- The forms of an address that is a base and a constant.
---@param offset string an immediate
local function base_and_offset(offset)
  return {
    outs = ("GPR:$base %s:$offset"):format(offset), means = "(add $base $offset)", complexity = -1,
    asm = { { "[$base]", when = "offset == 0" }, "[$base, #$offset]" },
    { ("(plus frameindex:$f %s:$c)"):format(offset), { "tframeindex:$f", "$c" } },
    { ("(plus $p %s:$c)"):format(offset), { "$p", "$c" } },
    { "frameindex:$f", { "tframeindex:$f", "0" } },
    { "$p", { "$p", "0" } },
  }
end

local constants = rw.multiclass { params = { "value" }, { "", "", "(i32 <value>)" } }
local named_constants = {}
local CONDITIONS = { "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le" }
for number, name in ipairs(CONDITIONS) do
  named_constants[#named_constants + 1] = constants(name:upper(), number - 1)
end
for number, name in ipairs { "ASR", "LSL", "LSR", "ROR" } do
  named_constants[#named_constants + 1] = constants(name, number)
end

-- A constant amount that an instruction can hold is never put in a register.
local NOT_ENCODABLE = "not (is_constant(n) and imm1_31(known_one(n)))"

return {
  include = { "./registers.lua" },

  ops = {
    -- 1 if the flags pass the condition, else 0. An odd condition is the opposite of the one before it.
    holds = { "i32, glue -> i32", means = [[
      (xor (and $1 1)
           (select (setult $1 HS) (and:$z (srl (i32 (bitcast $2)):$f 30) 1)
           (select (setult $1 MI) (and:$c (srl $f 29) 1)
           (select (setult $1 VS) (srl:$n $f 31)
           (select (setult $1 HI) (and:$v (srl $f 28) 1)
           (select (setult $1 GE) (and $c (xor $z 1))
           (select (setult $1 GT) (xor:$ge (xor $n $v) 1) (and $ge (xor $z 1)))))))))]] },
    -- The flags of a subtraction; and N and Z of a value, with any C and V.
    ["ARMISD::CMP"] = { "i32, i32 -> glue",
      means = "(nzcv (sub:$d $1 $2) (i32 (setuge $1 $2)) (srl (and (xor $1 $2) (xor $1 $d)) 31))" },
    test = { "i32 -> glue", means = "(nzcv $1 (and (i32 undef):$any 1) (srl $any 31))" },
  },

  transforms = {
    -- The condition that a comparison of integers passes.
    condition_of = [[v == SETEQ and 0 or v == SETNE and 1 or v == SETUGE and 2 or v == SETULT and 3 or v == SETUGT and 8
                     or v == SETULE and 9 or v == SETGE and 10 or v == SETLT and 11 or v == SETGT and 12 or 13]],
    -- The lowest eight bits that start at an even position and hold a set one.
    low_byte = "v & 255 << (ctz(v) & 30)",
    -- The instructions that it takes to make a constant.
    constant_cost = "(so_imm(v) or so_imm(~v) or is_uint(v, 16)) and 1 or 2",
  },

  immediates = {
    -- A byte, rotated by an even amount.
    so_imm = { "zext(v, 32) == low_byte(v) or rotr(v, 16, 32) == low_byte(rotr(v, 16, 32))", type = "i32" },
    imm0_31 = { "is_uint(v, 5)", type = "i32" },
    imm1_31 = { "v >= 1 and v <= 31", type = "i32" },
    imm1_32 = { "v >= 1 and v <= 32", type = "i32" },
    imm0_65535 = { "is_uint(v, 16)", type = "i32" },
    imm12 = { "v > -4096 and v < 4096", type = "i32" },
    imm8 = { "v > -256 and v < 256", type = "i32" },
    imm8s4 = { "v > -1024 and v < 1024 and v % 4 == 0", type = "i32" },
    rotation = { "v & ~24 == 0", type = "i32", asm = { { "", when = "v == 0" }, ", ror #$v" } },
    shift_kind = { "v >= 1 and v <= 4", type = "i32", names = { "", "asr", "lsl", "lsr", "ror" } },
    sign = { "v == 0 or v == 1", type = "i32", names = { "", "-" } },
    condition_code = { "v >= 0 and v <= 13", type = "i32", names = CONDITIONS, inverse = "v ~ 1" },
  },

  fragments = {
    named_constants,
    -- As a comparison, so that the generic rules know it for a truth value.
    passes = { "$cc $flags", "(setne (holds $cc $flags) 0)" },
    plus = { "$a $b", "(add $a $b)", "(or disjoint $a $b)" },
    nzcv = { "$result $c $v",
      "(glue (bitcast (or (or (and $result 0x80000000) (shl (i32 (seteq $result 0)) 30)) (or (shl $c 29) (shl $v 28)))))" },
    shifted = { "$x $kind $n",
      "(select (seteq $kind LSL) (shl $x $n) (select (seteq $kind LSR) (srl $x $n) (select (seteq $kind ASR) (sra $x $n) (rotr $x $n))))" },
    signed = { "$minus $x", "(select $minus (ineg $x) $x)" },
  },

  complex = {
    so_reg_imm = {
      outs = "GPR:$rm shift_kind:$kind imm1_31:$amount", asm = "$rm, $kind #$amount", means = "(shifted $rm $kind $amount)",
      complexity = 0,
      { "(shl $x imm1_31:$n)", { "$x", "LSL", "$n" } },
      { "(srl $x imm1_31:$n)", { "$x", "LSR", "$n" } },
      { "(sra $x imm1_31:$n)", { "$x", "ASR", "$n" } },
      { "(rotr $x imm1_31:$n)", { "$x", "ROR", "$n" } },
      -- A factor's low zeros become a shift if the rest is cheaper to make.
      { "(mul $x imm:$c)", { "(mul $x {sra(c, ctz(c))})", "LSL", "{ctz(c)}" },
        when = "one_use(root) and one_use(c) and constant_cost(sra(c, ctz(c))) < constant_cost(c)" },
      -- A field that is scaled, as an index is, is extracted and then shifted.
      { "(and (srl $x imm1_31:$n) imm:$m)", { "(and (srl $x {n + ctz(m)}) {m >> ctz(m)})", "LSL", "{ctz(m)}" },
        when = "one_use(root) and m > 0 and m & 1 == 0 and is_mask(m >> ctz(m)) and n + ctz(m) < 32" },
    },
    -- The amount is the low byte of a register, and may be 32 or more.
    so_reg_reg = {
      outs = "GPR:$rm shift_kind:$kind GPR:$rs", asm = "$rm, $kind $rs", complexity = -1,
      means = [[(select (or (setult (and:$n $rs 255) 32) (seteq $kind ROR)) (shifted $rm $kind (and $n 31))
                        (select (seteq $kind ASR) (sra $rm 31) 0))]],
      { "(shl $x i32:$n)", { "$x", "LSL", "$n" }, when = NOT_ENCODABLE },
      { "(srl $x i32:$n)", { "$x", "LSR", "$n" }, when = NOT_ENCODABLE },
      { "(sra $x i32:$n)", { "$x", "ASR", "$n" }, when = NOT_ENCODABLE },
      { "(rotr $x i32:$n)", { "$x", "ROR", "$n" }, when = NOT_ENCODABLE },
    },

    addrmode_imm12 = base_and_offset("imm12"),
    addrmode3 = base_and_offset("imm8"),
    addrmode5 = base_and_offset("imm8s4"),
    -- A base and a shifted register, added or subtracted.
    ldst_so_reg = {
      outs = "GPR:$base sign:$minus GPR:$index shift_kind:$kind imm0_31:$amount", complexity = 0,
      asm = { { "[$base, $minus$index]", when = "amount == 0" }, "[$base, $minus$index, $kind #$amount]" },
      means = "(add $base (signed $minus (shifted $index $kind $amount)))",
      { "(add $p (so_reg_imm $x $kind $n))", { "$p", "0", "$x", "$kind", "$n" } },
      { "(sub $p (so_reg_imm $x $kind $n))", { "$p", "1", "$x", "$kind", "$n" } },
      { "(add $p imm:$c)", { "$p", "0", "$c", "LSL", "0" }, when = "not imm12(c)" },
      { "(add $p $x)", { "$p", "0", "$x", "LSL", "0" }, when = "not is_constant(x) and not is_constant(p)" },
      { "(sub $p $x)", { "$p", "1", "$x", "LSL", "0" } },
      { "(mul $x imm:$c)", { "$x", "0", "$x", "LSL", "{log2(c - 1)}" }, when = "is_pow2(c - 1)" },
      { "(mul $x imm:$c)", { "$x", "1", "$x", "LSL", "{log2(1 - c)}" }, when = "is_pow2(1 - c)" },
    },
    am2offset_reg = {
      outs = "GPR:$index shift_kind:$kind imm0_31:$amount", means = "(shifted $index $kind $amount)", complexity = -3,
      asm = { { "$index", when = "amount == 0" }, "$index, $kind #$amount" },
      { "(so_reg_imm $x $kind $n)", { "$x", "$kind", "$n" } },
      { "$x", { "$x", "LSL", "0" } },
    },
    addrmode3_reg = {
      outs = "GPR:$base sign:$minus GPR:$index", asm = "[$base, $minus$index]", means = "(add $base (signed $minus $index))",
      complexity = 0,
      { "(add $p imm:$c)", { "$p", "0", "$c" }, when = "not imm8(c)" },
      { "(add $p $x)", { "$p", "0", "$x" }, when = "not is_constant(x) and not is_constant(p)" },
      { "(sub $p $x)", { "$p", "1", "$x" } },
    },

    -- A truth value as flags and the condition that they must pass.
    condition = {
      outs = "condition_code:$cc CCR:$flags", asm = "$cc", means = "(holds $cc $flags)", complexity = 0,
      { "(holds condition_code:$cc $flags)", { "$cc", "$flags" } },
      { "(passes condition_code:$cc $flags)", { "$cc", "$flags" } },
      { "(setcc i32:$a 0 cond:$cc)", { "{condition_of(cc)}", "(test $a)" }, when = "cc == SETEQ or cc == SETNE" },
      { "(setlt i32:$a 0)", { "MI", "(test $a)" } },
      { "(setgt i32:$a -1)", { "PL", "(test $a)" } },
      -- x > c is x >= c + 1, and so on: the neighbour may fit where the constant does not. None that is at an end of the
      -- range comes here, as those all fit.
      { "(setcc i32:$a imm:$c cond:$cc)", { "{condition_of(cc ~ 1)}", "(ARMISD::CMP $a {c + 1})" },
        when = "(cc & 7 == 2 or cc & 7 == 5) and not so_imm(c) and not so_imm(-c) and (so_imm(c + 1) or so_imm(~c))" },
      { "(setcc i32:$a imm:$c cond:$cc)", { "{condition_of(cc ~ 1)}", "(ARMISD::CMP $a {c - 1})" },
        when = "(cc & 7 == 3 or cc & 7 == 4) and not so_imm(c) and not so_imm(-c) and (so_imm(c - 1) or so_imm(1 - c))" },
      { "(setcc i32:$a $b cond:$cc)", { "{condition_of(cc)}", "(ARMISD::CMP $a $b)" } },
    },
  },
}
