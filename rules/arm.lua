-- ARMv7-A. Most instructions are selected by their own patterns, in targets/arm; the rules here do the rest.
local rw = require "rewrite"
local expand = rw.import("./generic/expand.lua")

return {
  include = { "simplify", "./generic/legalize.lua", "./arm/integer.lua", "./arm/control.lua", "./arm/long.lua", "./arm/vfp.lua",
    "./arm/atomic.lua" },

  lower = {
    expand { "rotl", "fshl", "fshr", "ctpop", "cttz", "small_memory", "memory_calls" },
    rw.let({ requires = "hwdiv-arm" }, expand { "srem", "urem", "sdivrem", "udivrem" }),
    { name = "vacopy", "(vacopy $to $from)", "(store<align=4> (i32 (load<align=4> $from)) $to)" },
  },
}
