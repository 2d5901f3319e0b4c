-- Atomic accesses of 64 bits, whose values are in halves. The narrower ones are selected by their own patterns.
local rw = require "rewrite"

local long_update = rw.multiclass {
  own_name = "op",
  params = { "instruction" },
  { name = "-long", "(<op><mem=i64> $p i64:$v)", "(build_pair (<instruction>:$old $p (low_half $v) (high_half $v)) $old:1)" },
}

local updates = {}
for name in ("swap load_add load_sub load_and load_or load_xor load_nand load_min load_max load_umin load_umax"):gmatch "%S+" do
  updates[#updates + 1] = long_update("atomic_" .. name, ("ATOMIC_%s_64"):format(name:upper()))
end

return {
  include = { "../generic/legalize.lua", "../../targets/arm/atomic.lua" },

  lower = {
    rw.import("../generic/float.lua").atomics,
    updates,
    { name = "atomic_load-long", "(i64 (atomic_load<mem=i64> $p))", "(build_pair (ATOMIC_LOAD_64:$v $p) $v:1)" },
    { name = "atomic_store-long", "(atomic_store<mem=i64> i64:$v $p)", "(ATOMIC_STORE_64 (low_half $v) (high_half $v) $p)" },
    { name = "atomic_cmp_swap-long", "(atomic_cmp_swap<mem=i64> $p i64:$a $b)",
      "(build_pair (CMP_SWAP_64:$old $p (low_half $a) (high_half $a) (low_half $b) (high_half $b)) $old:1)" },
  },
}
