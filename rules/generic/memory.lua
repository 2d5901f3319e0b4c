-- Loads, stores and block moves. An access of an awkward size or alignment first sheds its extension, and is then cut in
-- two until each part is a power of two bytes that a register holds. Volatile ones were cut by the driver.
local rw = require "rewrite"

-- In each of these multiclasses, $v is the value that is loaded or stored.
local unextended = rw.multiclass {
  params = { "awkward" },
  when = "<awkward>",
  { name = "-extload", "(extload<mem=$m> $p):$v", "(anyext (type<$m> (load $p)))" },
  { name = "-zextload", "(zextload<mem=$m> $p):$v", "(zext (type<$m> (load $p)))" },
  { name = "-sextload", "(sextload<mem=$m> $p):$v", "(sext (type<$m> (load $p)))" },
  { name = "-truncstore", "(truncstore<mem=$m> $v $p)", "(store (type<$m> (trunc $v)) $p)" },
}

-- The part at the lower address is the largest power of two that leaves something over.
local FIRST = "(1 << log2(width(v) - 1))"
local REST = "(width(v) - " .. FIRST .. ")"
local REST_ACCESS = ("<align={min(align(root), %s // 8)}>"):format(FIRST)
local REST_ADDRESS = ("(add $p {%s // 8})"):format(FIRST)

---@param name string
---@param awkward string a condition, which must imply that $v is two or more whole bytes
---@return table[]
local function cut(name, awkward)
  local first = ("(int<{%s}> (load $p))"):format(FIRST)
  local rest = ("(int<{%s}> (load%s %s))"):format(REST, REST_ACCESS, REST_ADDRESS)
  local join = "(or (zext %s) (shl (anyext %s) (i32 {%s})))"
  local stores = ("(seq (store (int<{%s}> (trunc %%s)) $p) (store%s (int<{%s}> (trunc %%s)) %s))")
    :format(FIRST, REST_ACCESS, REST, REST_ADDRESS)
  local above = "(srl $v (i32 {%s}))"
  return rw.let({ when = awkward }, {
    { name = name .. "-load", "(load $p):$v", join:format(first, rest, FIRST), requires = "!big_endian" },
    { name = name .. "-load-big-endian", "(load $p):$v", join:format(rest, first, REST), requires = "big_endian" },
    { name = name .. "-store", "(store $v $p)", stores:format("$v", above:format(FIRST)), requires = "!big_endian" },
    { name = name .. "-store-big-endian", "(store $v $p)", stores:format(above:format(REST), "$v"), requires = "big_endian" },
  })
end

local IS_UNIT = "width(v) >= 8 and is_pow2(width(v))"
local WHOLE_BYTES = "int<{8 * size(root)}>"

local atomic_update = rw.multiclass {
  own_name = "op",
  { name = "-promote", "(<op><mem=$m> $p $v)", "(trunc (<op><mem=$m> $p (promoted<$v> (anyext $v))))" },
}

local memory = {}

memory.legalize = {
  -- Zeros above a narrow load cost nothing on most machines, and spare its users an extension.
  { name = "load-promote", "(load $p):$v", "(trunc (promoted<$v> (zextload<mem=type<$v>> $p)))", when = IS_UNIT },
  { name = "store-promote", "(store $v $p)", "(truncstore<mem=type<$v>> (promoted<$v> (anyext $v)) $p)", when = IS_UNIT },
  { name = "load-whole-bytes", "(load $p):$v", "(trunc (" .. WHOLE_BYTES .. " (load $p)))", when = "is_promoted(v) and width(v) % 8 ~= 0" },
  { name = "store-whole-bytes", "(store $v $p)", "(store (" .. WHOLE_BYTES .. " (zext $v)) $p)",
    when = "is_promoted(v) and width(v) % 8 ~= 0" },
  cut("cut", "is_split(v) or is_promoted(v) and width(v) % 8 == 0 and not is_pow2(width(v))"),
  unextended("plain", "not is_legal(v) or width(m) < 8 or not is_pow2(width(m))"),
  { name = "plain-float-extload", "(extload<mem=$m> $p)", "(fpextend (type<$m> (load $p)))" },
  { name = "plain-float-truncstore", "(truncstore<mem=$m> $v $p)", "(store (type<$m> (fpround $v)) $p)" },

  { name = "sext_inreg-of-load", "(sext_inreg (zextload<mem=$m> $p) vt:$t)", "(sextload<mem=$m> $p)", when = "width(t) == width(m)" },
  { name = "truncstore-drops-mask", "(truncstore<mem=$m> (and $v imm:$c) $p)", "(truncstore<mem=$m> $v $p)",
    when = "zext(~c, width(m)) == 0" },
  { name = "truncstore-drops-sext_inreg", "(truncstore<mem=$m> (sext_inreg $v vt:$t) $p)", "(truncstore<mem=$m> $v $p)",
    when = "width(t) >= width(m)" },

  { name = "atomic_load-promote", "(atomic_load<mem=$m> $p):$v", "(trunc (promoted<$v> (atomic_load<mem=$m> $p)))" },
  { name = "atomic_store-promote", "(atomic_store<mem=$m> $v $p)", "(atomic_store<mem=$m> (promoted<$v> (anyext $v)) $p)" },
  { name = "atomic_cmp_swap-promote", "(atomic_cmp_swap<mem=$m> $p $old $new)",
    "(trunc (atomic_cmp_swap<mem=$m> $p (promoted<$old> (anyext $old)) (anyext $new)))" },
  atomic_update("atomic_swap"), atomic_update("atomic_load_add"), atomic_update("atomic_load_sub"),
  atomic_update("atomic_load_and"), atomic_update("atomic_load_or"), atomic_update("atomic_load_xor"), atomic_update("atomic_load_nand"),
  atomic_update("atomic_load_min"), atomic_update("atomic_load_max"), atomic_update("atomic_load_umin"), atomic_update("atomic_load_umax"),
}

-- Moves floats as integers where the condition holds.
memory.floats_as_integers = rw.multiclass {
  params = { "awkward" },
  when = "<awkward>",
  { name = "-float-load", "(float (load:$v $p))", "(bitcast (int<{width(v)}> (load $p)))" },
  { name = "-float-store", "(store float:$v $p)", "(store (int<{width(v)}> (bitcast $v)) $p)" },
}

local MISALIGNED = "align(root) < size(root)"
memory.unaligned = rw.let({ requires = "strict-align", priority = 1 }, {
  cut("unaligned", MISALIGNED .. " and width(v) % 8 == 0"),
  unextended("unaligned", MISALIGNED),
  memory.floats_as_integers("unaligned", MISALIGNED),
})

-- Each round moves one word, or what fits, and leaves the rest to the next.
local STEP = "min(1 << log2(n), width(p) // 8)"
local block_moves = rw.multiclass {
  params = { "step", "unit", "rest" },
  when = "n > 0 and n <= width(p)", -- eight words
  { name = "memcpy-inline", "(memcpy<align=$a, volatile=0> $p $q imm:$n)",
    "(seq (store<align=$a> (<unit> (load<align=$a> $q)) $p) (memcpy<rest> (add $p {<step>}) (add $q {<step>}) {n - <step>}))" },
  { name = "memset-inline", "(memset<align=$a, volatile=0> $p imm:$b imm:$n)",
    "(seq (store<align=$a> (<unit> {(b & 255) * 0x0101010101010101}) $p) (memset<rest> (add $p {<step>}) $b {n - <step>}))" },
  -- All is read before any is written.
  { name = "memmove-inline", "(memmove<align=$a, volatile=0> $p $q imm:$n)", "(store<align=$a> (int<{8 * n}> (load<align=$a> $q)) $p)",
    when = "is_pow2(n) and n > 0 and n <= width(p) // 2" },
}

---@return table[]
function memory.small_memory()
  return rw.let({ priority = 1 }, {
    block_moves("", STEP, ("int<{8 * %s}>"):format(STEP), ("<align={min(a, %s)}, volatile=0>"):format(STEP)),
    { name = "memcpy-nothing", "(memcpy $p $q 0)", {} },
    { name = "memset-nothing", "(memset $p $b 0)", {} },
  })
end

---@return table[]
function memory.memory_calls()
  return {
    { name = "memcpy-call", "(memcpy $p $q $n)", "(call @memcpy $p $q $n)" },
    { name = "memmove-call", "(memmove $p $q $n)", "(call @memmove $p $q $n)" },
    -- The function takes an int, and uses its low byte.
    { name = "memset-call", "(memset $p $b $n)", "(call @memset $p $b $n)", when = "is_legal(b)" },
    { name = "memset-promote", "(memset<align=$a, volatile=$v> $p $b $n)",
      "(memset<align=$a, volatile=$v> $p (promoted<$b> (zext $b)) $n)" },
  }
end

return memory
