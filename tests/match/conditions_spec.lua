-- Conditions mean what the same text means in Lua.
local rw = require "rewrite"

local EDGES = { 0, 1, -1, 2, 3, 7, 63, 64, 65, -63, -64, 255, math.maxinteger, math.mininteger, 1 << 32 }

local function pick(list)
  return list[math.random(#list)]
end

local boolean

local function integer(depth)
  local kind = depth == 0 and 1 or math.random(8)
  if kind == 1 then
    return pick { "a", "b", "3", "0", "64", "0xffffffffffffffff", "0x7fffffffffffffff" }
  elseif kind == 2 then
    return pick { "- ", "~" } .. integer(depth - 1)
  elseif kind == 3 then
    return ("(%s and %s or %s)"):format(boolean(0), integer(depth - 1), integer(depth - 1))
  end
  local text = ("%s %s %s"):format(integer(depth - 1), pick { "+", "-", "*", "//", "%", "&", "|", "~", "<<", ">>" }, integer(depth - 1))
  return kind == 4 and "(" .. text .. ")" or text
end

function boolean(depth)
  local kind = depth == 0 and 1 or math.random(4)
  if kind == 1 then
    return ("%s %s %s"):format(integer(depth), pick { "<", "<=", ">", ">=", "==", "~=" }, integer(1))
  elseif kind == 2 then
    return "not (" .. boolean(depth - 1) .. ")"
  end
  return ("%s %s %s"):format(boolean(depth - 1), kind == 3 and "and" or "or", boolean(depth - 1))
end

-- What the engine makes of (f a b): the constant, or nil if the rule did not match.
local function outcome(rules, a, b)
  local graph = rules:apply(rw.parse(("(i64 (f %d %d))"):format(a, b), rules))
  local nodes = graph:functions()[1]:nodes()
  return nodes[#nodes][1].value
end

local function rules_for(result, when)
  return rw.load { ops = { f = "T, T -> T" }, combine = { { "(f imm:$a imm:$b)", result, when = when } } }
end

describe("conditions", function()
  it("agree with Lua on random expressions", function()
    math.randomseed(7)
    for _ = 1, 150 do
      local value, when = integer(3), boolean(2)
      local rules = rules_for("{" .. value .. "}", when)
      local lua = assert(load(("local a, b = ...; if %s then return %s end"):format(when, value)))
      for _ = 1, 12 do
        local a, b = pick(EDGES), pick(EDGES)
        local is_defined, expected = pcall(lua, a, b)
        assert.are.equal(is_defined and expected or nil, outcome(rules, a, b), ("%s when %s on %d, %d"):format(value, when, a, b))
      end
    end
  end)

  it("have the built-in functions", function()
    local cases = {
      { "log2(a)", 40, 0, 5 }, { "popcount(a)", -1, 0, 64 }, { "clz(a)", 1, 0, 63 }, { "clz(a, b)", 1, 32, 31 },
      { "ctz(a)", 40, 0, 3 }, { "ctz(a)", 0, 0, 64 }, { "rotr(a, b)", 1, 1, math.mininteger }, { "rotr(a, b, 8)", 1, 9, 128 },
      { "rotl(a, b, 8)", 129, 1, 3 }, { "sra(a, b)", -8, 2, -2 }, { "sra(a, b)", -8, 99, -1 }, { "sext(a, b)", 255, 8, -1 },
      { "zext(a, b)", -1, 8, 255 }, { "width(a)", 0, 0, 64 }, { "is_int(a, b) and 1 or 0", -128, 8, 1 },
      { "is_int(a, b) and 1 or 0", 128, 8, 0 }, { "is_uint(a, b) and 1 or 0", -1, 32, 0 }, { "is_uint(a, b) and 1 or 0", 255, 8, 1 },
      { "is_pow2(a) and 1 or 0", 0, 0, 0 }, { "is_mask(a) and 1 or 0", 7, 0, 1 }, { "known_one(a) | known_zero(a)", 5, 0, -1 },
    }
    for _, case in ipairs(cases) do
      assert.are.equal(case[4], outcome(rules_for("{" .. case[1] .. "}"), case[2], case[3]), case[1])
    end
  end)

  it("see constants sign-extended, and cut results to their type", function()
    local rules = rw.load { combine = { { "(add $x imm:$c)", "(xor $x {unsigned(c) * 2})", when = "c < 0" } } }
    assert.are.equal("(i8 (xor $x -112))\n", rules:apply(rw.parse "(add i8:$x 200)"):emit "expr")
  end)
end)
