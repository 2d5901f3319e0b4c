-- ARMv7-A in ARM state with VFPv3-D16, on hard-float Linux: the calling convention, the frame and the assembler.
local rw = require "rewrite"
local names = rw.import("./names.lua")

-- The AAPCS. A 64-bit value starts at an even register, and an aggregate may run on into the stack. Floats take the lowest
-- VFP registers that are free, except in variadic functions.
local CORE = { registers = names("R", 0, 3), aligns = true, splits = true }
local WITH_VFP = {
  { types = { "f32" }, registers = names("S", 0, 15), backfills = true, when = "variadic == 0" },
  { types = { "f64" }, registers = names("D", 0, 7), backfills = true, when = "variadic == 0" },
  CORE,
}

return {
  include = { "./integer.lua", "./memory.lua", "./control.lua", "./vfp_registers.lua" },

  target = {
    name = "arm",
    triples = { "arm-*eabihf", "armv7-*eabihf", "armv7a-*eabihf", "armv7ve-*eabihf", "armv8-*eabihf", "armv8a-*eabihf" },
    pointer = "i32",
    endian = "little",

    conventions = {
      { names = { "arm_aapcs_vfpcc", "fastcc" }, arguments = WITH_VFP, results = WITH_VFP },
      { names = { "arm_aapcscc" }, arguments = { CORE }, results = { CORE } },
    },
    preserved = { names("R", 4, 11), names("D", 8, 15) },

    frame = {
      stack_pointer = "SP", frame_pointer = "R11", link = "LR", scratch = "R12", align = 8,
      pushes = {
        { registers = { names("R", 4, 11), "LR" }, push = "STMDB_UPD", pop = "LDMIA_UPD", pop_and_return = "LDMIA_RET" },
        { registers = names("D", 8, 15), push = "VSTMDDB_UPD", pop = "VLDMDIA_UPD", contiguous = true },
      },
    },

    recipes = {
      constant = { "(MOVi $to $value)", "(MOVi32imm $to $value)" },
      add = {
        "(ADDri $to $base $offset)",
        "(SUBri $to $base {-offset})",
        { "(ADDri $to $base {low_byte(offset)})", "(ADDri $to $to {offset - low_byte(offset)})", when = "offset > 0" },
        { "(SUBri $to $base {low_byte(-offset)})", "(SUBri $to $to {-offset - low_byte(-offset)})", when = "offset < 0" },
        { "(MOVi32imm $scratch $offset)", "(ADDrr $to $base $scratch)" },
      },
      subtract = "(SUBrr $to $from $amount)",
      align = {
        "(BICri $to $from {alignment - 1})",
        { "(MOVr $to $from)", "(BFC $to $to 0 {log2(alignment)})" },
      },
      jump = "(B $to)",
      call = { "(BL $callee)", "(BLX $callee)" },
      tail_call = { "(TAILJMPd $callee)", "(TAILJMPr $callee)" },
      ret = "(BX_RET)",
    },
    guard = "Bcc",
    zero_test = { instruction = "CMPZ", suffix = "s" },

    syntax = {
      header = { ".syntax unified", ".arch armv7-a", ".arch_extension idiv", ".fpu vfpv3-d16",
        ".eabi_attribute Tag_ABI_VFP_args, 1", ".arm" },
      type_prefix = "%",
    },
  },
}
