-- Selects, branches and truth values. The complex pattern `condition` turns a comparison into flags.
local rw = require "rewrite"

-- Either arm of a select can be the one that a conditional instruction computes. That pays only if nothing else needs it.
local conditional = rw.multiclass {
  params = { "arm", "instruction", "operands", "condition", "if_false_priority" },
  when = "<condition>",
  { name = "-if-true", "(select (holds condition_code:$cc $flags) <arm> i32:$old)", "(<instruction> $old <operands> $cc $flags)" },
  { name = "-if-false", "(select (holds condition_code:$cc $flags) i32:$old <arm>)", "(<instruction> $old <operands> {cc ~ 1} $flags)",
    priority = "<if_false_priority>" },
}
-- An operand that is zero unless a condition holds makes the whole operation conditional.
local optional = rw.multiclass {
  own_name = "op",
  when = "one_use(chosen) and not is_constant(x)",
  { name = "-if", "(<op> i32:$x (select:$chosen $c $y 0))", "(select $c (<op> $x $y) $x)" },
  { name = "-unless", "(<op> i32:$x (select:$chosen $c 0 $y))", "(select $c $x (<op> $x $y))" },
}
local ALONE = "one_use(arm)"
local OF_REGISTERS = "one_use(arm) and not is_constant(b)"

return {
  include = { "../../targets/arm/target.lua" },

  fragments = {
    both = { "$a $b", "(and i1:$a $b)", "(select i1:$a i1:$b 0)" },
    either = { "$a $b", "(or i1:$a $b)", "(select i1:$a 1 i1:$b)" },
  },

  -- A second conditional move costs less than making two truth values and joining them.
  combine = rw.let({ when = "one_use(junction) and width(x) > 1" }, {
    { name = "select-on-both", "(select (both:$junction $a $b) $x $y)", "(select $a (select $b $x $y) $y)" },
    { name = "select-on-either", "(select (either:$junction $a $b) $x $y)", "(select $a $x (select $b $x $y))" },
  }),

  select = {
    { name = "add-truth-value", "(add i32:$x (condition:$t $cc $flags))", "(ADDCCri $x $x 1 $cc $flags)",
      when = "one_use(t) and not is_constant(x)" },
    optional("add"), optional("sub"), optional("or"), optional("xor"),
    { name = "truth-value", "condition:$c", "(MOVCCi 0 1 $c)" },
    { name = "is-zero", "(i32 (seteq i32:$x 0))", "(MOVsi (CLZ $x) LSR 5)" },
    { name = "is-negative", "(i32 (setlt i32:$x 0))", "(MOVsi $x LSR 31)" },
    { name = "brcond-on-value", "(brcond i32:$x bb:$to)", "(Bcc NE (test $x) $to)" },
    { name = "select-on-flags", "(select (condition $cc $flags) $a $b)", "(select (holds $cc $flags) $a $b)", priority = -1 },
    { name = "select-on-value", "(select i32:$x $a $b)", "(select (holds NE (test $x)) $a $b)", priority = -1 },

    { name = "select", "(select (holds condition_code:$cc $flags) i32:$a $b)", "(MOVCCr $b $a $cc $flags)" },
    conditional("mov-constant", "so_imm:$b", "MOVCCi", "$b"),
    conditional("mov-halfword", "imm0_65535:$b", "MOVCCi16", "$b", "not so_imm(b)"),
    conditional("mvn-constant", "imm:$b", "MVNCCi", "{~b}", "so_imm(~b)", 1),
    conditional("shift", "(so_reg_imm:$arm $x $kind $n)", "MOVCCsi", "$x $kind $n", ALONE, -1),
    conditional("add-constant", "(add:$arm $a so_imm:$b)", "ADDCCri", "$a $b", ALONE),
    conditional("sub-constant", "(add:$arm $a imm:$b)", "SUBCCri", "$a {-b}", ALONE .. " and so_imm(-b)"),
    conditional("rsb-constant", "(sub:$arm so_imm:$b $a)", "RSBCCri", "$a $b", ALONE),
    conditional("or-constant", "(or:$arm $a so_imm:$b)", "ORRCCri", "$a $b", ALONE),
    conditional("add", "(add:$arm $a $b)", "ADDCCrr", "$a $b", OF_REGISTERS),
    conditional("sub", "(sub:$arm $a $b)", "SUBCCrr", "$a $b", ALONE),
    conditional("or", "(or:$arm $a $b)", "ORRCCrr", "$a $b", OF_REGISTERS),
    conditional("xor", "(xor:$arm $a $b)", "EORCCrr", "$a $b", ALONE),
  },

  -- Nodes of LLVM's, so that its dumps can be selected.
  lower = {
    { name = "wrapper", "(ARMISD::Wrapper tglobaladdr:$g)", "globaladdr:$g" },
    { name = "cmov", "(ARMISD::CMOV $false $true imm:$cc $register $flags)", "(select (holds $cc $flags) $true $false)" },
  },
}
