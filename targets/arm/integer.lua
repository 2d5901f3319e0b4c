-- Integer instructions. In `asm`, ${cond} is where a condition may go, and ${s} where the instruction may be told to set
-- the flags.
local rw = require "rewrite"

-- The four forms of the second operand.
---@param form fun(name: string, operand: string, text: string): table
local function with_second_operand(form)
  return {
    form("ri", "so_imm:$b", "#$b"), form("rr", "GPR:$b", "$b"), form("rsi", "so_reg_imm:$b", "$b"), form("rsr", "so_reg_reg:$b", "$b"),
  }
end

-- A form that `idle` names has no pattern: another instruction, or folding, always does its work.
local function arithmetic(name, mnemonic, op, idle)
  return rw.multiclass {
    outs = "GPR:$rd",
    with_second_operand(function(form, operand, text)
      return { form, ins = "GPR:$rn " .. operand, asm = mnemonic .. "${s}${cond} $rd, $rn, " .. text, means = ("(%s $rn $b)"):format(op),
        pattern = form ~= idle and ("(set GPR:$rd (%s GPR:$rn %s))"):format(op, operand) or nil,
        priority = name .. form == "RSBrsi" and -2 or nil } -- of two shifted operands, SUB takes its own
    end),
  }(name)
end

local comparison = rw.multiclass {
  params = { "mnemonic", "op" },
  with_second_operand(function(name, operand, text)
    return { name, asm = "<mnemonic> $rn, " .. text, pattern = ("(set CCR:$flags (<op> GPR:$rn %s))"):format(operand) }
  end),
}

-- A move that keeps $old unless the condition holds.
local conditional_move = rw.multiclass {
  params = { "mnemonic", "operand", "text", "value" },
  outs = "GPR:$rd", tied = { rd = "old" },
  { "", ins = "GPR:$old <operand> condition:$c", asm = "<mnemonic>$c $rd, <text>", means = "(select $c <value> $old)" },
}

-- The register is first rotated right by whole bytes.
local extension_and_add = rw.multiclass {
  params = { "mnemonic", "extend" },
  { "", outs = "GPR:$rd", ins = "GPR:$rn GPR:$rm rotation:$r", asm = "<mnemonic>${cond} $rd, $rn, $rm$r",
    means = "(add $rn (<extend> (rotr $rm $r)))" },
}
local extension = rw.multiclass {
  params = { "mnemonic", "extend" },
  { "", outs = "GPR:$rd", ins = "GPR:$rm rotation:$r", asm = "<mnemonic>${cond} $rd, $rm$r", means = "(<extend> (rotr $rm $r))" },
}

local unary = rw.multiclass {
  params = { "mnemonic", "op" },
  { "", asm = "<mnemonic>${cond} $rd, $rm", pattern = "(set GPR:$rd (<op> GPR:$rm))" },
}

-- Products of the bottom or top halves of two registers.
local halves = {}
for _, pair in ipairs { "bb", "bt", "tt" } do
  local half = { b = "sext16", t = "top16" }
  local product = ("(mul (%s GPR:$rn) (%s GPR:$rm))"):format(half[pair:sub(1, 1)], half[pair:sub(2)])
  halves[#halves + 1] = {
    { "SMUL" .. pair:upper(), asm = "smul" .. pair .. "${cond} $rd, $rn, $rm", pattern = "(set GPR:$rd " .. product .. ")" },
    { "SMLA" .. pair:upper(), asm = "smla" .. pair .. "${cond} $rd, $rn, $rm, $ra",
      pattern = "(set GPR:$rd (add " .. product .. " GPR:$ra))" },
  }
end

-- Without a divider, the run-time library gives the quotient in r0 and the remainder in r1.
local division = rw.multiclass {
  params = { "op", "helper", "quotient" },
  { "", asm = "<op>${cond} $rd, $rn, $rm", pattern = "(set GPR:$rd (<op> GPR:$rn GPR:$rm))", requires = "hwdiv-arm",
    means = "<quotient>" },
  { "_CALL", asm = "bl __aeabi_<helper>", pattern = "(set R0:$q (<op> R0:$n R1:$d))", calls = true, cost = 20 },
  { "REM_CALL", asm = "bl __aeabi_<helper>mod", pattern = "(set R0:$q R1:$r (<op>rem R0:$n R1:$d))", calls = true, cost = 20,
    requires = "!hwdiv-arm" },
}

local FIELD = "(shl nuw (srl -1 (sub 32 $width)) $lsb)"

return {
  include = { "./operands.lua" },
  features = { ["hwdiv-arm"] = false },

  fragments = {
    reverse_sub = { "$a $b", "(sub $b $a)" },
    and_not = { "$a $b", "(and $a (not $b))" },
    test_and = { "$a $b", "(test (and:$both $a $b))", when = "one_use(both)" },
    test_xor = { "$a $b", "(test (xor:$both $a $b))", when = "one_use(both)" },
    zext8 = { "$x", "(and $x 255)" },
    zext16 = { "$x", "(and $x 65535)" },
    sext8 = { "$x", "(sext_inreg $x i8)" },
    sext16 = { "$x", "(sext_inreg $x i16)" },
    top16 = { "$x", "(sra $x 16)" },
    swap_in_halves = { "$x", "(rotr (bswap $x) 16)" },
    swap_low_half = { "$x", "(sra (bswap $x) 16)" },
  },

  instructions = {
    arithmetic("ADD", "add", "add"), arithmetic("SUB", "sub", "sub"), arithmetic("RSB", "rsb", "reverse_sub", "rr"),
    arithmetic("AND", "and", "and"), arithmetic("ORR", "orr", "or"), arithmetic("EOR", "eor", "xor"),
    arithmetic("BIC", "bic", "and_not", "ri"),

    comparison("CMP", "cmp", "ARMISD::CMP"), comparison("TST", "tst", "test_and"), comparison("TEQ", "teq", "test_xor"),
    { "CMNri", outs = "CCR:$flags", ins = "GPR:$rn so_imm:$b", asm = "cmn $rn, #$b",
      means = "(nzcv (add:$s $rn $b) (i32 (setult $s $rn)) (srl (and (xor $s $rn) (xor $s $b)) 31))" },
    { "CMPZ", asm = "cmp $rn, #0", pattern = "(set CCR:$flags (test GPR:$rn))" },
    { "MRS", outs = "GPR:$rd", ins = "CCR:$flags", asm = "mrs $rd, apsr",
      means = "(or (and (i32 (bitcast $flags)) 0xf0000000) (srl (i32 undef) 4))" },
    { "MSR", outs = "CCR:$flags", ins = "GPR:$rn", asm = "msr APSR_nzcvq, $rn", means = "(glue (bitcast (and $rn 0xf0000000)))" },

    rw.let({ outs = "GPR:$rd" }, {
      { "MOVr", ins = "GPR:$rm", asm = "mov${s}${cond} $rd, $rm", pattern = "(set GPR:$rd (freeze GPR:$rm))", copies = "all" },
      { "MOVi", ins = "so_imm:$c", asm = "mov${cond} $rd, #$c", pattern = "(set GPR:$rd so_imm:$c)" },
      { "MOVi16", ins = "imm0_65535:$c", asm = "movw${cond} $rd, #$c", pattern = "(set GPR:$rd imm0_65535:$c)",
        when = "not so_imm(c)" },
      { "MOVTi16", ins = "GPR:$low imm0_65535:$c", asm = "movt${cond} $rd, #$c", tied = { rd = "low" },
        means = "(or (and $low 65535) (shl $c 16))" },
      { "MOVi32imm", ins = "imm:$c", pattern = "(set GPR:$rd imm:$c)", cost = 2,
        asm = "movw $rd, #${c & 65535} \n movt $rd, #${c >> 16 & 65535}" },
      { "MOVsi", ins = "so_reg_imm:$b", asm = "mov${s}${cond} $rd, $b", means = "$b" },
      { "MOVsr", ins = "so_reg_reg:$b", asm = "mov${s}${cond} $rd, $b", pattern = "(set GPR:$rd so_reg_reg:$b)" },
      { "MVNi", ins = "so_imm:$c", asm = "mvn${cond} $rd, #$c", means = "(not $c)" },
      { "MVNr", asm = "mvn${s}${cond} $rd, $b", pattern = "(set GPR:$rd (not GPR:$b))" },
      { "MVNsi", asm = "mvn${s}${cond} $rd, $b", pattern = "(set GPR:$rd (not so_reg_imm:$b))" },
      { "MVNsr", asm = "mvn${s}${cond} $rd, $b", pattern = "(set GPR:$rd (not so_reg_reg:$b))" },
    }),

    conditional_move("MOVCCr", "mov", "GPR:$b", "$b", "$b"),
    conditional_move("MOVCCi", "mov", "so_imm:$b", "#$b", "$b"),
    conditional_move("MOVCCi16", "movw", "imm0_65535:$b", "#$b", "$b"),
    conditional_move("MOVCCsi", "mov", "so_reg_imm:$b", "$b", "$b"),
    conditional_move("MVNCCi", "mvn", "so_imm:$b", "#$b", "(not $b)"),
    conditional_move("ADDCCri", "add", "GPR:$rn so_imm:$b", "$rn, #$b", "(add $rn $b)"),
    conditional_move("ADDCCrr", "add", "GPR:$rn GPR:$b", "$rn, $b", "(add $rn $b)"),
    conditional_move("SUBCCri", "sub", "GPR:$rn so_imm:$b", "$rn, #$b", "(sub $rn $b)"),
    conditional_move("SUBCCrr", "sub", "GPR:$rn GPR:$b", "$rn, $b", "(sub $rn $b)"),
    conditional_move("RSBCCri", "rsb", "GPR:$rn so_imm:$b", "$rn, #$b", "(sub $b $rn)"),
    conditional_move("ORRCCri", "orr", "GPR:$rn so_imm:$b", "$rn, #$b", "(or $rn $b)"),
    conditional_move("ORRCCrr", "orr", "GPR:$rn GPR:$b", "$rn, $b", "(or $rn $b)"),
    conditional_move("EORCCrr", "eor", "GPR:$rn GPR:$b", "$rn, $b", "(xor $rn $b)"),

    { "MUL", asm = "mul${s}${cond} $rd, $rn, $rm", pattern = "(set GPR:$rd (mul GPR:$rn GPR:$rm))" },
    { "MLA", asm = "mla${s}${cond} $rd, $rn, $rm, $ra", pattern = "(set GPR:$rd (add (mul GPR:$rn GPR:$rm) GPR:$ra))", priority = 1 },
    { "MLS", ins = "GPR:$rn GPR:$rm GPR:$ra", asm = "mls${cond} $rd, $rn, $rm, $ra", priority = 1,
      pattern = "(set GPR:$rd (sub GPR:$ra (mul GPR:$rn GPR:$rm)))" },
    halves,
    division("SDIV", "sdiv", "idiv", "(select (seteq $rm 0) 0 (trunc (sdiv (i64 (sext $rn)) (sext (select $rm $rm 1)))))"),
    division("UDIV", "udiv", "uidiv", "(select (seteq $rm 0) 0 (udiv $rn (select $rm $rm 1)))"),

    extension("UXTB", "uxtb", "zext8"), extension("UXTH", "uxth", "zext16"),
    extension("SXTB", "sxtb", "sext8"), extension("SXTH", "sxth", "sext16"),
    extension_and_add("UXTAB", "uxtab", "zext8"), extension_and_add("UXTAH", "uxtah", "zext16"),
    extension_and_add("SXTAB", "sxtab", "sext8"), extension_and_add("SXTAH", "sxtah", "sext16"),
    unary("CLZ", "clz", "ctlz"), unary("RBIT", "rbit", "bitreverse"), unary("REV", "rev", "bswap"),
    unary("REV16", "rev16", "swap_in_halves"), unary("REVSH", "revsh", "swap_low_half"),

    -- A field must end inside the word.
    rw.let({ outs = "GPR:$rd" }, {
      { "UBFX", ins = "GPR:$rn imm0_31:$lsb imm1_32:$width", asm = "ubfx${cond} $rd, $rn, #$lsb, #$width",
        means = "(srl (shl $rn (sub (sub:$rest 32 $width) $lsb)) $rest)" },
      { "SBFX", ins = "GPR:$rn imm0_31:$lsb imm1_32:$width", asm = "sbfx${cond} $rd, $rn, #$lsb, #$width",
        means = "(sra (shl $rn (sub (sub:$rest 32 $width) $lsb)) $rest)" },
      { "BFC", ins = "GPR:$old imm0_31:$lsb imm1_32:$width", asm = "bfc${cond} $rd, #$lsb, #$width", tied = { rd = "old" },
        means = "(and_not $old " .. FIELD .. ")" },
      { "BFI", ins = "GPR:$old GPR:$rn imm0_31:$lsb imm1_32:$width", asm = "bfi${cond} $rd, $rn, #$lsb, #$width", tied = { rd = "old" },
        means = "(or (and_not $old " .. FIELD .. ":$field) (and (shl $rn $lsb) $field))" },
      { "USAT", ins = "imm0_31:$bits GPR:$rn", asm = "usat${cond} $rd, #$bits, $rn", means = "(smin (smax $rn 0) (add (shl 1 $bits) -1))" },
      { "SSAT", ins = "imm1_32:$bits GPR:$rn", asm = "ssat${cond} $rd, #$bits, $rn",
        means = "(smin (smax $rn (shl:$least -1 (add $bits -1))) (not $least))" },
    }),
  },

  aliases = {
    { "$kind${s}${cond} $rd, $rm, #$n", "(MOVsi $rd $rm $kind $n)" },
    { "$kind${s}${cond} $rd, $rm, $rs", "(MOVsr $rd $rm $kind $rs)" },
  },
}
