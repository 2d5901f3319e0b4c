-- The generic operators mean what LLVM's do: each is run on edge values, and LLVM folds the same.
local rw = require "rewrite"
local shell = require "tests.support.shell"

local INTEGER = [[
add|sub|mul|and|or|xor|shl|lshr|ashr|add nsw|add nuw|sub nsw|sub nuw|mul nsw|mul nuw|shl nsw|shl nuw|
lshr exact|ashr exact|or disjoint]]
local DIVISIONS = { "udiv", "urem", "sdiv", "srem" }
local WIDTHS = { 1, 3, 8, 32, 33, 64, 65, 128 }

local function words(text, separator)
  local list = {}
  for word in text:gmatch("[^\n" .. (separator or " ") .. "]+") do table.insert(list, word) end
  return list
end

local function intrinsic(name, result, type, count, extra)
  local operands = { type .. " %a", type .. " %b", type .. " %c" }
  return ("%%r = call %s @llvm.%s(%s%s)"):format(result, name, table.concat(operands, ", ", 1, count), extra or "")
end

-- LLVM's folder ignores flags, so they are spelt out by its own overflow intrinsics and comparisons.
local function with_flag(op, flag, type)
  local plain = ("%%p = %s %s %%a, %%b\n"):format(op, type)
  local broken
  if flag == "disjoint" then
    broken = ("%%t = and %s %%a, %%b\n%%x = icmp ne %s %%t, 0"):format(type, type)
  elseif op == "add" or op == "sub" or op == "mul" then
    broken = ("%%t = call {%s, i1} @llvm.%s%s.with.overflow.%s(%s %%a, %s %%b)\n%%x = extractvalue {%s, i1} %%t, 1")
      :format(type, flag:sub(2, 2), op, type, type, type, type)
  else
    local back = op ~= "shl" and "shl" or flag == "nsw" and "ashr" or "lshr"
    broken = ("%%t = %s %s %%p, %%b\n%%x = icmp ne %s %%t, %%a"):format(back, type, type)
  end
  return plain .. broken .. ("\n%%r = select i1 %%x, %s poison, %s %%p"):format(type, type)
end

local function integer_operations(bits)
  local type, list = "i" .. bits, {}
  local function add(body, result, reference) table.insert(list, { body, result or type, reference }) end
  for _, spelling in ipairs(words(INTEGER, "|")) do
    local op, flag = spelling:match("(%a+) ?(%a*)")
    add(("%%r = %s %s %%a, %%b"):format(spelling, type), type, flag ~= "" and with_flag(op, flag, type) or nil)
  end
  for _, op in ipairs(DIVISIONS) do add(("%%r = %s %s %%a, %%b"):format(op, type)) end
  for _, code in ipairs(words("eq ne ult ule ugt uge slt sle sgt sge")) do
    add(("%%r = icmp %s %s %%a, %%b"):format(code, type), "i1")
  end
  for _, name in ipairs(words("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat")) do
    add(intrinsic(name .. "." .. type, type, type, 2))
  end
  for _, name in ipairs(words("sadd uadd ssub usub smul umul")) do
    local pair = ("{%s, i1}"):format(type)
    local call = intrinsic(name .. ".with.overflow." .. type, pair, type, 2):gsub("%%r", "%%p")
    add(("%s\n%%r = extractvalue %s %%p, 1"):format(call, pair), "i1")
  end
  for _, name in ipairs(words("fshl fshr")) do add(intrinsic(name .. "." .. type, type, type, 3)) end
  for _, name in ipairs(words("scmp ucmp")) do add(intrinsic(name .. ".i8." .. type, "i8", type, 2), "i8") end
  for _, name in ipairs(words("ctpop bitreverse" .. (bits % 16 == 0 and " bswap" or ""))) do
    add(intrinsic(name .. "." .. type, type, type, 1))
  end
  for _, name in ipairs(words("ctlz cttz")) do
    add(intrinsic(name .. "." .. type, type, type, 1, ", i1 true"))
    add(intrinsic(name .. "." .. type, type, type, 1, ", i1 false"))
  end
  add(intrinsic("abs." .. type, type, type, 1, ", i1 false"))
  return list
end

-- Floats go in and out as their bits.
local function float_operations(type, bits)
  local integer, list = "i" .. bits, {}
  local function add(body, result)
    local casts = ("%a = bitcast I %x to F\n%b = bitcast I %y to F\n%c = bitcast I %z to F\n"):gsub("[IF]", { I = integer, F = type })
    local ending = ("\n%n = fcmp uno F %f, %f\n%i = bitcast F %f to I\n%r = select i1 %n, I -1, I %i")
      :gsub("[IF]", { I = integer, F = type })
    table.insert(list, { casts .. (result and body or body:gsub("%%r", "%%f") .. ending), result or integer, names = "xyz" })
  end
  for _, op in ipairs(words("fadd fsub fmul fdiv frem")) do add(("%%r = %s %s %%a, %%b"):format(op, type)) end
  add(("%%r = fneg %s %%a"):format(type))
  for _, code in ipairs(words("oeq one olt oge ord uno ueq une ult uge")) do
    add(("%%r = fcmp %s %s %%a, %%b"):format(code, type), "i1")
  end
  for _, op in ipairs(words("fptosi fptoui")) do add(("%%r = %s %s %%a to i32"):format(op, type), "i32") end
  for _, op in ipairs(words("sitofp uitofp")) do add(("%%r = %s %s %%x to %s"):format(op, integer, type)) end
  for count, names in ipairs { "fabs floor ceil trunc rint round roundeven", "copysign minimum maximum", "fma" } do
    for _, name in ipairs(words(names)) do add(intrinsic(name .. ".f" .. bits, type, type, count)) end
  end
  return list
end

-- In hexadecimal, which both sides read.
local function edge_integer(bits)
  local digits = (bits + 3) // 4
  local top = (1 << (bits - 1) % 4 + 1) - 1
  local fill, first = ("0f"):sub(math.random(2)):sub(1, 1), ({ 0, top, top // 2, top // 2 + 1 })[math.random(4)]
  local text = ("%x"):format(first) .. fill:rep(digits - 1)
  local noise = math.random(0, 3) == 0 and digits or math.random(0, math.min(2, digits))
  text = text:sub(1, digits - noise) .. ("."):rep(noise):gsub(".", function() return ("%x"):format(math.random(0, 15)) end)
  return ("%x"):format(tonumber(text:sub(1, 1), 16) & top) .. text:sub(2)
end

local function edge_float(bits)
  local values = { 0.0, 1.0, 0.5, 1.5, 2.5, 3.75, 0.1, 2 ^ 31, 2 ^ 32, 1e-7, 65504.0, math.huge, 0 / 0 }
  local value = values[math.random(#values)] * (math.random(2) * 2 - 3)
  if bits == 16 or math.random(4) == 1 then return edge_integer(bits) end
  return (string.pack(bits == 32 and ">f" or ">d", value):gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

local function check(operations, bits, edge)
  local ours, theirs, runs = {}, {}, {}
  for i, operation in ipairs(operations) do
    local body, result, reference = table.unpack(operation)
    local names = operation.names or "abc"
    ours[i] = ("define %s @f%d(%s) {\n%s\nret %s %%r\n}")
      :format(result, i, names:gsub(".", ", i" .. bits .. " %%%0"):sub(3), body, result)
    for _ = 1, 12 do
      local run = { call = "f" .. i, body = body }
      local given = names:gsub(".", function(name)
        table.insert(run, "0x" .. edge(bits))
        return ("%%%s = or i%d u%s, 0\n"):format(name, bits, run[#run])
      end)
      table.insert(runs, run)
      theirs[#runs] = ("define %s @g%d() {\n%s%s\nret %s %%r\n}"):format(result, #runs, given, reference or body, result)
    end
  end
  local folded = shell.run({ "opt-19", "-S", "-passes=instsimplify" }, { stdin = table.concat(theirs, "\n") })
  assert.equal("", folded.stderr)
  local path = shell.tempdir() .. "/operators.ll"
  shell.write(path, table.concat(ours, "\n"))
  local graph, compared = rw.read(path), 0
  for number, value in folded.stdout:gmatch("@g(%d+)%(%) {\n  ret i%d+ (%S+)\n") do
    local run = runs[tonumber(number)]
    local ok, report = pcall(graph.execute, graph, { call = run.call, table.unpack(run) })
    -- LLVM folds undefined behaviour to anything.
    if ok then
      assert.equal(({ ["true"] = "1", ["false"] = "0" })[value] or value, report.results[1], run.body .. " on " .. table.concat(run, " "))
      compared = compared + 1
    else
      assert.matches("undefined behaviour: .*division", tostring(report))
    end
  end
  assert.is_true(compared > 0.85 * #runs, ("only %d of %d were folded"):format(compared, #runs))
end

describe("the interpreter agrees with LLVM's folder", function()
  for _, bits in ipairs(WIDTHS) do
    it("on i" .. bits, function()
      math.randomseed(bits)
      check(integer_operations(bits), bits, edge_integer)
    end)
  end
  for i, type in ipairs { "half", "float", "double" } do
    it("on " .. type, function()
      math.randomseed(i)
      check(float_operations(type, 8 << i), 8 << i, edge_float)
    end)
  end
end)
