-- `--cover cheapest` against exhaustive search, on small random graphs and random costs.
local rw = require "rewrite"

local OPS = { "f", "g", "h" }

-- A tile is a tree of operators; `false` is an operand.
local function random_tile(depth, is_compound)
  local function side()
    return depth > 1 and math.random(2) == 1 and random_tile(depth - 1)
  end
  local tile = { op = OPS[math.random(#OPS)], side(), side() }
  return is_compound and not (tile[1] or tile[2]) and random_tile(depth, true) or tile
end

local function pattern_of(tile, counter)
  if not tile then
    counter[1] = counter[1] + 1
    return "R:$x" .. counter[1]
  end
  return ("(%s %s %s)"):format(tile.op, pattern_of(tile[1], counter), pattern_of(tile[2], counter))
end

local function random_machine()
  local tiles, instructions = {}, {}
  for index = 1, 18 do
    local tile = OPS[index] and { op = OPS[index], false, false } or random_tile(2 + index % 2, true)
    tile.cost = math.random(OPS[index] and 3 or 6)
    tiles[index] = tile
    instructions[index] = { "I" .. index, pattern = ("(set R:$d %s)"):format(pattern_of(tile, { 0 })), cost = tile.cost }
  end
  local signature = "T, T -> T"
  return tiles, rw.load {
    ops = { f = signature, g = signature, h = signature }, classes = { R = { types = { "i32" } } }, instructions = instructions,
  }
end

local function random_graph(rules, is_tree)
  local graph = rw.graph(rules)
  local fn, unused, all = graph:add_function(), {}, {}
  local function operand()
    if not is_tree and #all > 0 and math.random(3) == 1 then
      return all[math.random(#all)]
    end
    return #unused > 0 and math.random(4) > 1 and table.remove(unused, math.random(#unused)) or fn:argument()
  end
  for _ = 1, 8 do
    local node = fn:node(OPS[math.random(#OPS)], operand(), operand())
    unused[#unused + 1], all[#all + 1] = node, node
  end
  fn:ret(table.unpack(unused))
  -- The search runs on plain tables, which is much faster.
  local function plain(node)
    return node.op == "arg" and { op = "arg" } or { op = node.op, id = node.id, plain(node[1]), plain(node[2]) }
  end
  for index, root in ipairs(unused) do
    unused[index] = plain(root)
  end
  return graph, unused
end

local function fits(tile, node, leaves)
  if not tile then
    leaves[#leaves + 1] = node
    return true
  end
  return node.op == tile.op and fits(tile[1], node[1], leaves) and fits(tile[2], node[2], leaves)
end

-- Tries every tile on every value that must be computed. A value's users are younger than it, so
-- taking the youngest first settles each once.
local function optimum(tiles, needed)
  local node
  for _, candidate in ipairs(needed) do
    node = candidate.id and candidate.id > (node and node.id or 0) and candidate or node
  end
  if not node then
    return 0
  end
  local best = math.huge
  for _, tile in ipairs(tiles) do
    local leaves = {}
    if fits(tile, node, leaves) then
      for _, other in ipairs(needed) do
        leaves[#leaves + 1] = other.id and other.id ~= node.id and other or nil
      end
      best = math.min(best, tile.cost + optimum(tiles, leaves))
    end
  end
  return best
end

local function cost_of(tiles, graph)
  local total = 0
  for _, node in ipairs(graph:functions()[1]:nodes()) do
    local index = node.op:match "^I(%d+)$"
    total = total + (index and tiles[tonumber(index)].cost or 0)
  end
  return total
end

local function sample(is_tree, check)
  math.randomseed(3)
  for _ = 1, 20 do
    local tiles, rules = random_machine()
    for _ = 1, 10 do
      local graph, roots = random_graph(rules, is_tree)
      check(cost_of(tiles, rules:apply(graph, { cover = "cheapest" })), cost_of(tiles, rules:apply(graph)), optimum(tiles, roots))
    end
  end
end

describe("the cheapest cover", function()
  it("is the optimum on trees", function()
    local gains = 0
    sample(true, function(cheapest, first, best)
      assert.are.equal(best, cheapest)
      gains = gains + (cheapest < first and 1 or 0)
    end)
    assert.is_true(gains > 50)
  end)

  it("is nearly always the optimum where values are shared, and never worse than the first match", function()
    local misses = 0
    sample(false, function(cheapest, first, best)
      assert.is_true(best <= cheapest and cheapest <= first)
      misses = misses + (cheapest > best and 1 or 0)
    end)
    assert.is_true(misses <= 12, misses .. " of 200 missed")
  end)

  it("does not repeat a load, however cheap that would be", function()
    local rules = rw.load {
      classes = { R = { types = { "i32" } } },
      instructions = {
        { "LD", pattern = "(set R:$d (load R:$p))", cost = 9 },
        { "ADD", pattern = "(set R:$d (add R:$a R:$b))", cost = 9, priority = 10 },
        { "ADDM", pattern = "(set R:$d (add R:$a (load R:$p)))" },
      },
    }
    local function cover(text)
      return rules:apply(rw.parse(text, rules), { cover = "cheapest" }):emit "expr"
    end
    assert.are.equal("(ADDM $a $p)\n", cover "(add $a (load $p))")
    assert.are.equal("(ADD (ADD $a (LD $p):$t1) $t1)\n", cover "(add (add $a (load $p):$v) $v)")
  end)
end)
