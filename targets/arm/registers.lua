-- The register classes. A class lists its registers in the order in which they are handed out, and says how they are
-- copied, loaded and stored.
local rw = require "rewrite"
local names = rw.import("./names.lua")

local GPR = { "R0", "R1", "R2", "R3", "R12", "LR", table.unpack(names("R", 4, 11)) }
table.move({ "SP", "PC" }, 1, 2, #GPR + 1, GPR)

local pairs_of_words = {}
local overlaps = {}
for even = 0, 10, 2 do
  local name = ("R%d_R%d"):format(even, even + 1)
  pairs_of_words[#pairs_of_words + 1] = name
  overlaps[name] = { parts = names("R", even, even + 1) }
end
for number = 0, 15 do
  overlaps["D" .. number] = { parts = names("S", 2 * number, 2 * number + 1) }
end

return {
  types = { "untyped" },

  classes = {
    GPR = {
      types = { "i32" }, registers = GPR,
      copy = "(MOVr $to $from)", load = "(LDRi12 $to $base $offset)", store = "(STRi12 $from $base $offset)",
    },
    -- What an epilogue leaves alone, so that it can hold the target of a tail call.
    tcGPR = { types = { "i32" }, registers = { "R12", "R3", "R2", "R1", "R0" } },
    -- An even register and the next, as the exclusive doubleword accesses need them.
    GPRPair = {
      types = { "untyped" }, registers = pairs_of_words,
      copy = { { "(MOVr $to.1 $from.1)", "(MOVr $to.2 $from.2)" } },
      load = "(LDRD $to.1 $to.2 $base $offset)",
      store = "(STRD $from.1 $from.2 $base $offset)",
    },
    -- The flags N, Z, C and V, in bits 31 to 28.
    CCR = { types = { "glue" }, registers = { "CPSR" }, flags = true, copy = { "(MRS $to $from)", "(MSR $to $from)" } },

    SPR = {
      types = { "f32" }, registers = names("S", 0, 31),
      copy = { "(VMOVS $to $from)", "(VMOVSR $to $from)", "(VMOVRS $to $from)" },
      load = "(VLDRS $to $base $offset)", store = "(VSTRS $from $base $offset)",
    },
    DPR = {
      types = { "f64" }, registers = names("D", 0, 15),
      copy = "(VMOVD $to $from)", load = "(VLDRD $to $base $offset)", store = "(VSTRD $from $base $offset)",
    },
  },

  target = { registers = overlaps, reserved = { "SP", "PC" } },
}
