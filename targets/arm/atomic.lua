-- Atomic accesses. An update is a loop between an exclusive load and store, kept as one instruction so that no spill
-- can come between them. Each stands between barriers, which is strong enough for any ordering.
local rw = require "rewrite"

-- `work` computes $new from $old and $v.
local update = rw.multiclass {
  params = { "bits", "size", "op", "work" },
  { "_<bits>", pattern = "(set GPR:$old (<op><mem=i<bits>> GPR:$p GPR:$v))", early = { "old" }, scratch = "GPR:$new GPR:$failed",
    clobbers = { "CPSR" },
    asm = "dmb ish \n 1: ldrex<size> $old, [$p] \n <work> \n strex<size> $failed, $new, [$p] \n cmp $failed, #0 \n bne 1b \n dmb ish" },
}

local access = rw.multiclass {
  params = { "bits", "size" },
  { "ATOMIC_LOAD_<bits>", asm = "ldr<size> $rt, [$p] \n dmb ish", pattern = "(set GPR:$rt (atomic_load<mem=i<bits>> GPR:$p))" },
  { "ATOMIC_STORE_<bits>", asm = "dmb ish \n str<size> $rt, [$p] \n dmb ish", pattern = "(atomic_store<mem=i<bits>> GPR:$rt GPR:$p)" },
  -- Only the bits that are in memory are compared: $failed takes them to the top.
  { "CMP_SWAP_<bits>", pattern = "(set GPR:$old (atomic_cmp_swap<mem=i<bits>> GPR:$p GPR:$expected GPR:$new))", early = { "old" },
    scratch = "GPR:$failed", clobbers = { "CPSR" },
    asm = [[dmb ish
         1: ldrex<size> $old, [$p]
            eor $failed, $old, $expected
            lsls $failed, $failed, #(32 - <bits>)
            bne 2f
            strex<size> $failed, $new, [$p]
            cmp $failed, #0
            bne 1b
         2: dmb ish]] },
}

-- `work` updates the pair $new in place.
local long_update = rw.multiclass {
  params = { "operands", "means", "work" },
  { "_64", outs = "GPR:$old_lo GPR:$old_hi", ins = "GPR:$p <operands>", early = { "old_lo", "old_hi" }, clobbers = { "CPSR" },
    scratch = "GPRPair:$new GPR:$failed", means = { "(extract_element <means>:$old 0)", "(extract_element $old 1)" },
    asm = [[dmb ish
         1: ldrexd ${new.1}, ${new.2}, [$p]
            mov $old_lo, ${new.1}
            mov $old_hi, ${new.2}
            <work>
            strexd $failed, ${new.1}, ${new.2}, [$p]
            cmp $failed, #0
            bne 1b
            dmb ish]] },
}

local SIZES = { { 8, "b" }, { 16, "h" }, { 32, "" } }
local instructions = {}

-- An update at every width. `narrow` takes the number of bits.
---@param op string
---@param narrow fun(bits: integer): string
---@param long string
local function add_update(op, narrow, long)
  local name = op:upper()
  for _, size in ipairs(SIZES) do
    table.insert(instructions, update(name, size[1], size[2], op, narrow(size[1])))
  end
  table.insert(instructions, long_update(name, "GPR:$lo GPR:$hi", ("(%s $p (build_pair $lo $hi))"):format(op), long))
end

---@param op string
---@param low string the mnemonic for a word, or for the low one of two
---@param high string
local function add_arithmetic(op, low, high)
  add_update(op, function() return low .. " $new, $old, $v" end,
    ("%s ${new.1}, ${new.1}, $lo \n %s ${new.2}, ${new.2}, $hi"):format(low, high))
end

-- Narrow values are compared at the top of a word.
---@param op string
---@param replaces string the condition, after old - v, under which v is stored
local function add_extremum(op, replaces)
  add_update(op, function(bits)
    return ("lsl $new, $old, #%d \n cmp $new, $v, lsl #%d \n mov $new, $old \n mov%s $new, $v"):format(32 - bits, 32 - bits, replaces)
  end, ("cmp ${new.1}, $lo \n sbcs $failed, ${new.2}, $hi \n mov%s ${new.1}, $lo \n mov%s ${new.2}, $hi"):format(replaces, replaces))
end

local REPLACE = "mov ${new.1}, $lo \n mov ${new.2}, $hi"

add_update("atomic_swap", function() return "mov $new, $v" end, REPLACE)
add_arithmetic("atomic_load_add", "adds", "adc")
add_arithmetic("atomic_load_sub", "subs", "sbc")
add_arithmetic("atomic_load_and", "and", "and")
add_arithmetic("atomic_load_or", "orr", "orr")
add_arithmetic("atomic_load_xor", "eor", "eor")
add_update("atomic_load_nand", function() return "and $new, $old, $v \n mvn $new, $new" end,
  "and ${new.1}, ${new.1}, $lo \n mvn ${new.1}, ${new.1} \n and ${new.2}, ${new.2}, $hi \n mvn ${new.2}, ${new.2}")
add_extremum("atomic_load_min", "ge")
add_extremum("atomic_load_max", "lt")
add_extremum("atomic_load_umin", "hs")
add_extremum("atomic_load_umax", "lo")

return {
  include = { "./operands.lua" },

  instructions = {
    instructions,
    access("", 8, "b"), access("", 16, "h"), access("", 32, ""),
    -- A mismatch writes back what it found.
    long_update("CMP_SWAP", "GPR:$expected_lo GPR:$expected_hi GPR:$lo GPR:$hi",
      "(atomic_cmp_swap $p (build_pair $expected_lo $expected_hi) (build_pair $lo $hi))",
      "cmp ${new.1}, $expected_lo \n cmpeq ${new.2}, $expected_hi \n moveq ${new.1}, $lo \n moveq ${new.2}, $hi"),
    { "ATOMIC_LOAD_64", outs = "GPR:$lo GPR:$hi", ins = "GPR:$p", scratch = "GPRPair:$pair",
      asm = "ldrexd ${pair.1}, ${pair.2}, [$p] \n clrex \n dmb ish \n mov $lo, ${pair.1} \n mov $hi, ${pair.2}",
      means = { "(extract_element (i64 (atomic_load $p)):$v 0)", "(extract_element $v 1)" } },
    { "ATOMIC_STORE_64", ins = "GPR:$lo GPR:$hi GPR:$p", scratch = "GPRPair:$new GPR:$failed", clobbers = { "CPSR" },
      asm = "dmb ish \n 1: ldrexd ${new.1}, ${new.2}, [$p] \n " .. REPLACE
        .. "\n strexd $failed, ${new.1}, ${new.2}, [$p] \n cmp $failed, #0 \n bne 1b \n dmb ish",
      means = "(atomic_store (build_pair $lo $hi) $p)" },
    { "DMB", asm = "dmb ish", pattern = "(atomic_fence)" },
  },
}
