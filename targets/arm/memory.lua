-- Loads and stores. Words and halves may lie at any address.
local rw = require "rewrite"

-- A base that is written back may not be one of the other operands.
local WRITES_BACK = { tied = { wb = "rn" }, early = { "wb" } }

-- A load with an offset, with an index, and with either written back to the base before or after the access. An
-- instruction that zero-extends serves where any extension will do.
---@param names string[] of the six forms
---@param mnemonic string
---@param mode table
---@param ... string fragments
local function load(names, mnemonic, mode, ...)
  local kinds = { ... }
  ---@param shape string
  local function patterns(shape)
    local list = {}
    for i, kind in ipairs(kinds) do list[i] = shape:format(kind) end
    return list
  end
  local start = mnemonic .. "${cond} $rt, "
  return {
    { names[1], asm = start .. "$addr", pattern = patterns("(set GPR:$rt (%s " .. mode.offset .. ":$addr))") },
    { names[2], asm = start .. "$addr", pattern = patterns("(set GPR:$rt (%s " .. mode.indexed .. ":$addr))") },
    rw.let(WRITES_BACK, {
      { names[3], asm = start .. "[$rn, #$c]!", pattern = patterns("(set GPR:$rt GPR:$wb (pre_%s GPR:$rn " .. mode.step .. ":$c))") },
      { names[4], asm = start .. "[$rn], #$c", pattern = patterns("(set GPR:$rt GPR:$wb (post_%s GPR:$rn " .. mode.step .. ":$c))") },
      { names[5], asm = start .. "[$rn, $rm]!", pattern = patterns("(set GPR:$rt GPR:$wb (pre_%s GPR:$rn " .. mode.by .. ":$rm))") },
      { names[6], asm = start .. "[$rn], $rm", pattern = patterns("(set GPR:$rt GPR:$wb (post_%s GPR:$rn " .. mode.by .. ":$rm))") },
    }),
  }
end

---@param names string[]
---@param mnemonic string
---@param mode table
---@param plain string the fragment
---@param indexed string that which `pre_` and `post_` go before
local function store(names, mnemonic, mode, plain, indexed)
  local start = mnemonic .. "${cond} $rt, "
  ---@param when string
  ---@param step string
  local function updating(when, step) return ("(set GPR:$wb (%s_%s GPR:$rt GPR:$rn %s))"):format(when, indexed, step) end
  return {
    { names[1], asm = start .. "$addr", pattern = ("(%s GPR:$rt %s:$addr)"):format(plain, mode.offset) },
    { names[2], asm = start .. "$addr", pattern = ("(%s GPR:$rt %s:$addr)"):format(plain, mode.indexed) },
    rw.let(WRITES_BACK, {
      { names[3], asm = start .. "[$rn, #$c]!", pattern = updating("pre", mode.step .. ":$c") },
      { names[4], asm = start .. "[$rn], #$c", pattern = updating("post", mode.step .. ":$c") },
      { names[5], asm = start .. "[$rn, $rm]!", pattern = updating("pre", mode.by .. ":$rm") },
      { names[6], asm = start .. "[$rn], $rm", pattern = updating("post", mode.by .. ":$rm") },
    }),
  }
end

-- Words and unsigned bytes have addressing mode 2, and the rest mode 3.
local MODE2 = {
  offset = "addrmode_imm12", indexed = "ldst_so_reg", step = "imm12", by = "am2offset_reg",
  "i12", "rs", "_PRE_IMM", "_POST_IMM", "_PRE_REG", "_POST_REG",
}
local MODE3 = {
  offset = "addrmode3", indexed = "addrmode3_reg", step = "imm8", by = "GPR",
  "", "r", "_PRE", "_POST", "_PRE_REG", "_POST_REG",
}

---@param make function
---@param name string
---@param mode table
---@param ... string
local function family(make, name, mode, ...)
  local names = {}
  for i, suffix in ipairs(mode) do names[i] = name .. suffix end
  return make(names, name:lower(), mode, ...)
end

return {
  include = { "./operands.lua" },

  instructions = {
    family(load, "LDR", MODE2, "load"),
    family(load, "LDRB", MODE2, "zextloadi8", "extloadi8"),
    family(load, "LDRH", MODE3, "zextloadi16", "extloadi16"),
    family(load, "LDRSB", MODE3, "sextloadi8"),
    family(load, "LDRSH", MODE3, "sextloadi16"),
    family(store, "STR", MODE2, "store", "store"),
    family(store, "STRB", MODE2, "truncstorei8", "truncsti8"),
    family(store, "STRH", MODE3, "truncstorei16", "truncsti16"),

    -- The registers are an even one and the next, and the address is a multiple of 4.
    { "LDRD", outs = "GPR:$rt GPR:$rt2", ins = "addrmode3:$addr", asm = "ldrd${cond} $rt, $rt2, $addr",
      means = { "(load $addr)", "(load (add $addr 4))" } },
    { "STRD", ins = "GPR:$rt GPR:$rt2 addrmode3:$addr", asm = "strd${cond} $rt, $rt2, $addr",
      means = "(seq (store $rt $addr) (store $rt2 (add $addr 4)))" },

    -- The frame is built with these, and the back end knows what they do.
    rw.let({ ins = "GPR:$registers...", writes = true }, {
      { "STMDB_UPD", asm = "push${cond} {$registers}" },
      { "LDMIA_UPD", asm = "pop${cond} {$registers}" },
      { "LDMIA_RET", asm = "pop${cond} {$registers, pc}" },
    }),
  },
}
