-- Every stage keeps what the interpreter makes of a graph. SCALE=n in the environment tries n times as many.
local rw = require "rewrite"
local expressions = require "tests.lower.expressions"
local shell = require "tests.support.shell"

local SCALE = tonumber(os.getenv "SCALE") or 1
local WIDTHS = { 1, 2, 7, 8, 16, 24, 32, 33, 48, 64, 65, 112, 128, 136 }
local GARBAGE = 0x5aa5c33c9669f00f

local expand = rw.import("generic/expand")

-- A machine with nothing but the operators that every target must select.
local function bare_machine(types)
  return rw.load {
    include = { "simplify", "generic/legalize" },
    features = { ["strict-align"] = true },
    classes = { GPR = { types = types, registers = { "R0" } } },
    lower = expand {
      "rotl", "rotr", "fshl", "fshr", "smin", "smax", "umin", "umax", "abs", "sext_inreg", "ctpop", "ctlz", "cttz_by_ctpop", "bswap",
      "bswap_i64", "bitreverse", "umul_lohi", "smul_lohi", "mulhu_by_halves", "mulhs_by_mulhu", "sdivrem", "udivrem", "srem", "urem",
      "uaddo_carry", "usubo_carry", "saddo", "ssubo", "smulo", "umulo", "saddsat", "uaddsat", "ssubsat", "usubsat",
      "division_by_constants", "small_memory", "memory_calls",
    },
  }
end

local REQUIRED = " arg undef AssertZext ret call freeze add sub mul sdiv udiv and or xor shl srl sra setcc select load store "
local BETWEEN_TYPES = " truncate zero_extend sign_extend any_extend "

local function assert_lowered(graph, types, text)
  for results, op in graph:emit("dag"):gmatch "t%d+: (%S+) = ([%w_]+)" do
    local type = results:gsub(",?ch$", "")
    assert(type == "" or table.concat(types, " "):find(type .. "%f[%W]"), ("%s %s is left of %s"):format(type, op, text))
    assert((REQUIRED .. (#types > 1 and BETWEEN_TYPES or "")):find(" " .. op .. " "), ("%s is left of %s"):format(op, text))
  end
end

local function outcome(graph, options, undef)
  options.undef = undef
  local report = graph:execute(options)
  return table.concat(report.results, " ") .. " " .. table.concat(report.memory, " ")
end

local function applied(rules, graph, stage, text)
  local is_done, result = pcall(rules.apply, rules, graph, { stop_after = stage })
  return assert(is_done and result, ("%s\n%s"):format(text, result))
end

-- Returns how many runs were compared: those in which the original is neither poison nor undefined.
local function compare(before, after, text, variables, runs)
  local compared = 0
  for _ = 1, runs do
    local options = {}
    for i, bits in ipairs(variables) do options[i] = expressions.operand(bits) end
    local is_defined, expected = pcall(outcome, before, options, 0)
    if is_defined and not expected:find "poison" then
      assert.equal(expected, select(2, pcall(outcome, after, options, GARBAGE)), text .. " on " .. table.concat(options, " "))
      compared = compared + 1
    end
  end
  return compared
end

local function check_expressions(rules, stages, count, inspect)
  local compared = 0
  count = shell.sanitized and count // 5 or count
  for seed = 1, count * SCALE do
    math.randomseed(seed)
    local widths = {}
    for i = 1, math.random(3) do widths[i] = WIDTHS[math.random(#WIDTHS)] end
    local text, variables = expressions.random(widths, math.random(3))
    local graph = rw.parse(text, rules)
    for _, stage in ipairs(stages) do
      local after = applied(rules, graph, stage, text)
      compared = compared + compare(graph, after, text, variables, 6)
      if inspect then inspect(after, text) end
    end
  end
  assert(compared > 4 * count * #stages, "too many runs were undefined")
end

local function check_memory(rules, stage, inspect)
  math.randomseed(1)
  local function check(text, value_bits)
    local graph = rw.parse(text, rules)
    local after = applied(rules, graph, stage, text)
    local options = { memory = { "0x1000=" .. ("f1e2d3c4b5a69788796a5b4c3d2e1f"):rep(6) } }
    options[1] = value_bits and expressions.operand(value_bits) or nil
    options[#options + 1] = "0x1008"
    assert.equal(outcome(graph, options, 0), outcome(after, options, GARBAGE), text)
    if inspect then inspect(after, text) end
  end
  for _, bits in ipairs(WIDTHS) do
    for _, attributes in ipairs { "align=8", "align=1", "align=2", "align=8, volatile=1", "align=2, volatile=1" } do
      -- Only a store of its own type makes a value that is not whole bytes.
      local function check_load(text)
        if bits % 8 == 0 then return check(text) end
        check(("(seq (store i%d:$v $p) %s)"):format(bits, text), bits)
      end
      check_load(("(i%d (load<%s> $p))"):format(bits, attributes))
      check(("(store<%s> i%d:$v $p)"):format(attributes, bits), bits)
      for _, wide in ipairs { 32, 64, 136 } do
        if wide > bits then
          check_load(("(i%d (sextload<mem=i%d, %s> $p))"):format(wide, bits, attributes))
          check_load(("(i%d (zextload<mem=i%d, %s> $p))"):format(wide, bits, attributes))
          check(("(truncstore<mem=i%d, %s> i%d:$v $p)"):format(bits, attributes, wide), wide)
        end
      end
    end
  end
  for size = 0, 34 do
    check(("(memcpy<align=1, volatile=0> $p (add $p 34) %d)"):format(size))
    check(("(memmove<align=4, volatile=0> (add $p 4) $p %d)"):format(size))
    check(("(memset<align=2, volatile=0> $p (i8 -86) %d)"):format(size))
  end
end

describe("simplify", function()
  it("keeps the value of random expressions", function()
    check_expressions(rw.load "simplify", { "combine" }, 1500)
  end)
end)

describe("generic lowering", function()
  for _, types in ipairs { { "i32" }, { "i64" }, { "i32", "i64" } } do
    it("leaves only the required operators on " .. table.concat(types, " and "), function()
      check_expressions(bare_machine(types), { "lower" }, 400, function(graph, text) assert_lowered(graph, types, text) end)
    end)
  end

  it("cuts accesses of any size and alignment", function()
    check_memory(bare_machine { "i32" }, "lower", function(graph, text)
      assert_lowered(graph, { "i32" }, text)
      for bits, align in graph:emit("dag"):gmatch "%(s(%d+)%), align (%d+)" do assert(8 * align >= tonumber(bits), text) end
    end)
  end)

  it("divides by constants", function()
    local rules = bare_machine { "i32" }
    math.randomseed(1)
    for _, bits in ipairs { 8, 32, 64 } do
      for i = 1, 40 * SCALE do
        local divisor = i < 30 and i - 8 or expressions.operand(bits)
        for op in ("udiv sdiv urem srem"):gmatch "%a+" do
          local text = ("(%s i%d:$a %s)"):format(op, bits, divisor)
          local graph = rw.parse(text, rules)
          local after = applied(rules, graph, "lower", text)
          if compare(graph, after, text, { bits }, 12) > 0 then assert.is_nil(after:emit("dag"):match "div") end
        end
      end
    end
  end)

  it("divides split integers in line", function()
    local rules = bare_machine { "i32" }
    math.randomseed(1)
    for _, bits in ipairs { 33, 64, 128, 136 } do
      for op in ("udiv sdiv urem srem"):gmatch "%a+" do
        local text = ("(%s i%d:$a $b)"):format(op, bits)
        local graph = rw.parse(text, rules)
        assert(compare(graph, applied(rules, graph, "lower", text), text, { bits, bits }, 40 * SCALE) > 10)
      end
    end
  end)
end)

describe("arm", function()
  it("keeps the value of random expressions at every stage", function()
    check_expressions(rw.load "arm", { "combine", "lower", "select" }, 500)
  end)

  it("keeps the value of float operators on NaNs, infinities and zeros", function()
    local rules = rw.load "arm"
    local values = { "0", "-0", "1.5", "-2", "inf", "-inf", "nan" }
    for type in ("f16 f32 f64"):gmatch "%S+" do
      local ops = "fadd fdiv setone setueq setult setoge" .. (type == "f16" and "" or " fminimum fmaximum")
      for op in ops:gmatch "%S+" do
        local text = ("(%s %s:$a $b)"):format(op, type)
        local graph = rw.parse(text, rules)
        local after = applied(rules, graph, "select", text)
        for i = 0, #values * #values - 1 do
          local options = { values[i // #values + 1], values[i % #values + 1] }
          assert.equal(outcome(graph, options, 0), outcome(after, options, 0), text .. " on " .. table.concat(options, " "))
        end
      end
    end
  end)

  it("keeps what accesses of any size do", function()
    check_memory(rw.load "arm", "select")
  end)

  it("would lower them as well if it were big-endian", function()
    check_memory(rw.load { include = { "arm" }, features = { big_endian = true }, target = { endian = "big" } }, "lower")
  end)
end)
