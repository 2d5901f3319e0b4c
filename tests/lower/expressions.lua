-- Random integer expressions and operands. They draw on math.random, which the caller seeds.
local expressions = {}

local function pick(list)
  return list[math.random(#list)]
end

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do list[#list + 1] = word end
  return list
end

-- In hexadecimal: runs of zeros, ones and noise, which change near an end, at a word's edge, or anywhere.
function expressions.operand(bits)
  local change = pick { 0, 1, 2, 3, 8, 32, bits // 2, bits - 1, math.random(bits), math.random(bits) }
  local fills, digits = { math.random(0, 2), pick { 0, 0, 1, 2 } }, {}
  for low = (bits - 1) // 4 * 4, 0, -4 do
    local digit = 0
    for bit = low, math.min(low + 3, bits - 1) do
      local fill = fills[bit < change and 1 or 2]
      digit = digit | (fill == 2 and math.random(0, 1) or fill) << bit - low
    end
    digits[#digits + 1] = ("%x"):format(digit)
  end
  return "0x" .. table.concat(digits)
end

local UNARY = words "not ineg abs ctpop ctlz cttz ctlz_zero_undef cttz_zero_undef bitreverse"
local COMMON = words "add sub mul and or xor"
local SHIFTS = words "shl srl sra"
local RARE = words "mulhs mulhu smin smax umin umax saddsat uaddsat ssubsat usubsat scmp ucmp"
local DIVISIONS = words "sdiv udiv srem urem"
local PAIRS = words "smul_lohi umul_lohi"
local OVERFLOWS = words "saddo uaddo ssubo usubo smulo umulo"
local TESTS = words "seteq setne setlt setle setgt setge setult setule setugt setuge"

-- Returns an expression of one of the widths, and the widths of its variables in order of appearance.
function expressions.random(widths, depth)
  local made, value = {}, nil

  local function constant(bits)
    local small = bits > 5 and math.random(2) == 1
    return ("(i%d %s)"):format(bits, small and math.random(-9, 16) or expressions.operand(bits))
  end
  local function variable(bits)
    return ("i%d:$%s%d"):format(bits, pick { "a", "b" }, bits)
  end
  local function amount(bits, level)
    local own = pick { bits, bits, pick(widths) }
    local limit = own < 16 and math.min(bits, 1 << own) or bits
    if math.random(3) > 1 then return ("(i%d %d)"):format(own, math.random(0, limit - 1)) end
    return ("(and %s %d)"):format(value(own, level), pick { limit - 1, (1 << math.floor(math.log(limit, 2))) - 1 })
  end
  local function two(op, bits, level)
    return ("(%s %s %s)"):format(op, value(bits, level), math.random(3) == 1 and constant(bits) or value(bits, level))
  end

  local function test(_, level) return two(pick(TESTS), pick(widths), level) end
  local function common(bits, level) return two(pick(COMMON), bits, level) end
  local function shift(bits, level) return ("(%s %s %s)"):format(pick(SHIFTS), value(bits, level), amount(bits, level)) end
  local function convert(bits, level)
    local from = pick(widths)
    if from == bits then return ("(freeze %s)"):format(variable(bits)) end
    return ("(%s %s)"):format(from > bits and "trunc" or pick { "zext", "sext" }, value(from, level))
  end
  local shapes = {
    test, test, common, common, common, common, common, shift, shift, shift, convert, convert, convert,
    function(bits, level)
      return ("(%s %s)"):format(bits % 16 == 0 and math.random(6) == 1 and "bswap" or pick(UNARY), value(bits, level))
    end,
    function(bits, level) return two(pick(RARE), bits, level) end,
    function(bits, level) return two(pick(bits <= 64 and DIVISIONS or COMMON), bits, level) end,
    function(bits, level) return two(pick(PAIRS), bits, level) .. ":" .. math.random(0, 1) end,
    function(bits, level) return two(pick(OVERFLOWS), pick { bits, pick(widths) }, level) .. ":1" end,
    function(bits, level) return ("(sext_inreg %s i%d)"):format(value(bits, level), math.min(bits, pick(widths))) end,
    function(bits, level)
      return ("(select %s %s %s)"):format(value(pick { 1, 1, pick(widths) }, level), value(bits, level), value(bits, level))
    end,
    function(bits, level)
      local op = pick { "rotl", "rotr", "fshl", "fshr" }
      local by = math.random(2) == 1 and constant(pick { bits, pick(widths) }) or value(math.min(pick { bits, pick(widths) }, 64), level)
      return ("(%s %s %s %s)"):format(op, value(bits, level), op:find "^f" and value(bits, level) or "", by)
    end,
    function(bits, level)
      local op, result = pick { "uaddo_carry", "usubo_carry" }, math.random(0, 1)
      local operands, carry = result == 0 and bits or pick(widths), result == 1 and bits or pick { 1, bits }
      return ("(%s %s %s %s):%d"):format(op, value(operands, level), value(operands, level), value(carry, level), result)
    end,
  }

  -- Repeating a subexpression gives the rules with a repeated name their chance.
  function value(bits, level)
    made[bits] = made[bits] or {}
    if #made[bits] > 0 and math.random(5) == 1 then return pick(made[bits]) end
    if level == 0 then return math.random(6) == 1 and constant(bits) or variable(bits) end
    local text = ("(i%d %s)"):format(bits, pick(shapes)(bits, level - 1))
    made[bits][#made[bits] + 1] = not text:find "div" and not text:find "rem" and text or nil
    return text
  end

  local text, seen, variables = value(pick(widths), depth), {}, {}
  for name, bits in text:gmatch "%$(%a(%d+))" do
    variables[#variables + 1] = not seen[name] and tonumber(bits) or nil
    seen[name] = true
  end
  return text, variables
end

return expressions
