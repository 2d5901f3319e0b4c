-- Float operators as calls of the C library. Each is an instruction with fixed registers, so it stays a pure node with
-- a meaning, which can be shared, moved or dropped like any other.

local functions = {
  ffloor = "floor", fceil = "ceil", ftrunc = "trunc", frint = "rint", fnearbyint = "nearbyint", fround = "round",
  froundeven = "roundeven", fsqrt = "sqrt", frem = "fmod", fma = "fma",
}
local operand_counts = { frem = 2, fma = 3 }
local suffixes = { f32 = "f", f64 = "" }

---Returns an instruction CALL_<function> for each operator.
---@param ops string[]
---@param type "f32"|"f64"
---@param registers string[] those of the first three arguments; the first also holds the result
---@param asm string the text of a call, with %s for the function
---@return table[]
return function(ops, type, registers, asm)
  local instructions = {}
  for i, op in ipairs(ops) do
    local name = (functions[op] or error(("no library function stands for '%s'"):format(op), 2)) .. suffixes[type]
    local operands = {}
    for k = 1, operand_counts[op] or 1 do
      operands[k] = ("%s:$x%d"):format(registers[k], k)
    end
    local pattern = ("(set %s:$result (%s (%s %s)))"):format(registers[1], type, op, table.concat(operands, " "))
    instructions[i] = { "CALL_" .. name, asm = asm:format(name), pattern = pattern, calls = true, cost = 20, variants = false }
  end
  return instructions
end
