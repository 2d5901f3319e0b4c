-- Finds the most frequent patterns of two and of three operators in a program: the candidates for a custom instruction.
--
--     clang -O2 -S -emit-llvm program.c && lua5.4 frequent_patterns.lua program.ll [HOW_MANY]
--
-- An inner operator counts only if nothing else uses it, since only then does folding it save an instruction.
local rw = require "rewrite"

local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local ARITHMETIC = set_of "add sub mul and or xor shl srl sra rotl rotr smin smax umin umax abs fadd fsub fmul fneg"
local COMMUTATIVE = set_of "add mul and or xor smin smax umin umax fadd fmul"

---Every way to take `node` and some operators below it, up to `room` in all.
---@param node rewrite.Node
---@param room integer
---@param uses table<integer, integer>
---@return { text: string, size: integer }[]
local function shapes(node, room, uses)
  local partial = { { size = 1 } }
  for _, operand in ipairs(node.operands) do
    local longer = {}
    for _, start in ipairs(partial) do
      local can_fold = start.size < room and ARITHMETIC[operand.op] and uses[operand.id] == 1
      local choices = can_fold and shapes(operand, room - start.size, uses) or {}
      choices[#choices + 1] = { text = operand.op == "imm" and "imm" or "_", size = 0 }
      for _, choice in ipairs(choices) do
        local shape = { size = start.size + choice.size, table.unpack(start) }
        shape[#shape + 1] = choice.text
        longer[#longer + 1] = shape
      end
    end
    partial = longer
  end
  for _, shape in ipairs(partial) do
    if COMMUTATIVE[node.op] then
      table.sort(shape)
    end
    shape.text = ("(%s %s)"):format(node.op, table.concat(shape, " "))
  end
  return partial
end

local path = arg[1] or error("usage: lua5.4 frequent_patterns.lua PROGRAM.ll [HOW_MANY]", 0)
local rules = rw.load "simplify"
local counts = { [2] = {}, [3] = {} }

for _, f in ipairs(rules:apply(rules:read(path)):functions()) do
  local nodes, uses = f:nodes(), {}
  for _, node in ipairs(nodes) do
    for _, operand in ipairs(node.operands) do
      uses[operand.id] = (uses[operand.id] or 0) + 1
    end
  end
  for _, node in ipairs(nodes) do
    local is_counted = {} -- one node can become one instruction, however many ways it fits
    for _, shape in ipairs(ARITHMETIC[node.op] and shapes(node, 3, uses) or {}) do
      if shape.size > 1 and not is_counted[shape.text] then
        is_counted[shape.text] = true
        counts[shape.size][shape.text] = (counts[shape.size][shape.text] or 0) + 1
      end
    end
  end
end

for size = 2, 3 do
  local count, texts = counts[size], {}
  for text in pairs(count) do
    texts[#texts + 1] = text
  end
  table.sort(texts, function(a, b)
    return count[a] > count[b] or count[a] == count[b] and a < b
  end)
  print(size .. " operators")
  for index = 1, math.min(#texts, tonumber(arg[2] or 10)) do
    print(("%7d  %s"):format(count[texts[index]], texts[index]))
  end
end
