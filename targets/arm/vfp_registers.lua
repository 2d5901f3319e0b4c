-- What it takes to hold floats: the moves, loads and stores of the VFP registers.

---@param suffix string
---@param class string
---@param type string
local function bank(suffix, class, type)
  return {
    { "VMOV" .. suffix, asm = "vmov${cond}." .. type .. " $rd, $rm", pattern = ("(set %s:$rd (freeze %s:$rm))"):format(class, class),
      copies = "all" },
    { "VLDR" .. suffix, asm = "vldr${cond} $rt, $addr", pattern = ("(set %s:$rt (word_aligned_load addrmode5:$addr))"):format(class) },
    { "VSTR" .. suffix, asm = "vstr${cond} $rt, $addr", pattern = ("(word_aligned_store %s:$rt addrmode5:$addr)"):format(class) },
  }
end

return {
  include = { "./operands.lua" },

  fragments = {
    word_aligned_load = { "$p", "(load $p)", when = "align(root) >= 4" },
    word_aligned_store = { "$v $p", "(store $v $p)", when = "align(root) >= 4" },
  },

  instructions = {
    bank("S", "SPR", "f32"),
    bank("D", "DPR", "f64"),
    { "VMOVSR", asm = "vmov${cond} $rd, $rm", pattern = "(set SPR:$rd (bitcast GPR:$rm))" },
    { "VMOVRS", asm = "vmov${cond} $rd, $rm", pattern = "(set GPR:$rd (bitcast SPR:$rm))" },
    { "VSTMDDB_UPD", ins = "DPR:$registers...", asm = "vpush${cond} {$registers}", writes = true },
    { "VLDMDIA_UPD", ins = "DPR:$registers...", asm = "vpop${cond} {$registers}", writes = true },
  },
}
