-- Calls between code that rewrite compiled and code that clang did, in both directions, on random
-- signatures. The callee checks every scalar of its arguments, and the caller of the result.
local shell = require "tests.support.shell"

local FUNCTIONS = 150

local function pick(list)
  return list[math.random(#list)]
end

-- A type has a name, and `scalars`: the path from a value of the type to each, with its type.
local function scalar(name, promoted)
  local type = { name = name, promoted = promoted }
  type.scalars = { { path = "", type = type } }
  return type
end

local int, double = scalar("int"), scalar("double")
local char, short = scalar("signed char", int), scalar("short", int)
local float, long = scalar("float", double), scalar("long long")
local scalars = {
  int, int, long, float, float, double, double, char, short,
  scalar("unsigned char", int), scalar("unsigned short", int), scalar("_Bool", int),
}

local definitions, aggregates = {}, {}

-- Each field is a type, or a type and the length of an array of it.
local function structure(fields, attribute)
  local type, lines = { name = "struct s" .. #definitions, scalars = {} }, {}
  for i, field in ipairs(fields) do
    local element, length = field[1] or field, field[2]
    lines[i] = ("%s m%d%s;"):format(element.name, i, length and ("[%d]"):format(length) or "")
    for index = 0, (length or 1) - 1 do
      local path = (length and ".m%d[%d]" or ".m%d"):format(i, index)
      for _, inner in ipairs(element.scalars) do
        table.insert(type.scalars, { path = path .. inner.path, type = inner.type })
      end
    end
  end
  local text = "%s { %s } __attribute__((%s));"
  table.insert(definitions, text:format(type.name, table.concat(lines, " "), attribute or ""))
  table.insert(aggregates, type)
  return type
end

for length = 1, 5 do
  structure { { float, length } }
  structure { { double, length } }
  structure { { char, 2 * length - 1 } }
  structure { { int, length } }
end
structure { structure { float, float }, float }
structure { float, double }
structure { int, float }
structure { char, long }
structure { long }
structure { short, char }
structure { { int, 17 } }
structure { { char, 67 } }
structure { double, { short, 40 } }
structure({ char, long, short }, "packed")
structure({ int, int }, "aligned(8)")
structure({ float, float }, "aligned(16)")
structure({ { int, 20 } }, "aligned(32)")

local function random_type()
  return pick(math.random(3) == 1 and aggregates or scalars)
end

-- Makes up a value. Returns the statements that give it to `name`, and those that check it.
local function random_value(type, name)
  local assignments, checks = {}, {}
  for i, each in ipairs(type.scalars) do
    local bits = each.type == long and 62 or 31
    local number = ("(%s)%dLL"):format(each.type.name, math.random(-(1 << bits), 1 << bits))
    assignments[i] = ("%s%s = %s;"):format(name, each.path, number)
    checks[i] = ("CHECK(%s%s == %s);"):format(name, each.path, number)
  end
  return table.concat(assignments, " "), table.concat(checks, " ")
end

-- Returns the function's definition, and the definition of one that calls it.
local function random_function(name)
  local count = math.random(1, 14)
  local fixed = math.random(4) == 1 and math.random(count) or math.huge
  local favourite = math.random(3) == 1 and pick { float, double, long, pick(aggregates) }
  local parameters, arguments, before, inside = {}, {}, {}, {}
  for i = 1, count do
    local type = favourite and math.random(2) == 1 and favourite or random_type()
    type = i >= fixed and type.promoted or type
    local declaration = ("%s a%d"):format(type.name, i)
    local assignments, checks = random_value(type, "a" .. i)
    arguments[i], before[i] = "a" .. i, ("%s; %s"):format(declaration, assignments)
    if i <= fixed then
      parameters[i] = declaration
    else
      checks = ("%s = va_arg(rest, %s); %s"):format(declaration, type.name, checks)
    end
    if i == fixed then
      parameters[i + 1] = "..."
      checks = ("%s va_list rest; va_start(rest, a%d);"):format(checks, i)
    end
    inside[i] = checks
  end
  local result = random_type()
  local assignments, checks = random_value(result, "r")
  local prototype = ("%s %s(%s)"):format(result.name, name, table.concat(parameters, ", "))
  local callee = "%s {\n%s\n%s r; %s return r;\n}"
  local caller = "%s;\nstatic void call_%s(void) {\n%s\n%s r = %s(%s); %s\n}"
  return callee:format(prototype, table.concat(inside, "\n"), result.name, assignments),
    caller:format(prototype, name, table.concat(before, "\n"), result.name, name,
      table.concat(arguments, ", "), checks)
end

local function write_sources(folder)
  local header = [[
#include <stdarg.h>
#include <stdio.h>
#define CHECK(holds) ((holds) || printf("%s: %s\n", __func__, #holds))
]] .. table.concat(definitions, "\n")
  local callees, callers, calls = { header }, { header }, {}
  for i = 1, FUNCTIONS do
    callees[i + 1], callers[i + 1] = random_function("f" .. i)
    calls[i] = ("call_f%d"):format(i)
  end
  local main = [[
void (*calls[])(void) = {%s};
int main(void) { for (int i = 0; i < %d; i++) calls[i](); puts("done"); }
]]
  table.insert(callers, main:format(table.concat(calls, ", "), FUNCTIONS))
  shell.write(folder .. "/callee.c", table.concat(callees, "\n"))
  shell.write(folder .. "/caller.c", table.concat(callers, "\n"))
end

describe("the ARM calling convention", function()
  local folder

  local function run(...)
    return shell.check({ ... }, { cwd = folder })
  end

  local function clang(...)
    return run("clang-19", "--target=arm-linux-gnueabihf", "-w", ...)
  end

  setup(function()
    math.randomseed(tonumber(os.getenv("SEED")) or 1)
    folder = shell.tempdir()
    write_sources(folder)
    clang("-c", "caller.c", "callee.c")
  end)

  for ours, theirs in pairs { caller = "callee", callee = "caller" } do
    for _, level in ipairs(shell.sanitized and { "-O1" } or { "-O0", "-O1" }) do
      it(("agrees with clang's when rewrite compiles the %s at %s"):format(ours, level), function()
        clang(level, "-c", "-emit-llvm", ours .. ".c", "-o", "ours.bc")
        run("rewrite", "--rules", "arm", "ours.bc", "-o", "ours.s")
        clang("-static", "-fuse-ld=lld", "ours.s", theirs .. ".o", "-o", "program")
        assert.equal("done\n", run("qemu-arm", "program"))
      end)
    end
  end
end)
