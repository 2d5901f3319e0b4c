-- Builds and runs programs around exported rules.
local assert = require "luassert"
local shell = require "tests.support.shell"

local hosts = {}

local here = shell.root .. "/tests/export/"

function hosts.cc(folder, ...)
  local argv = { "cc", "-Wall", "-Wextra", "-Werror", "-I", shell.root .. "/core/include", ... }
  argv[#argv + 1] = shell.sanitized and "-fsanitize=address,undefined" or nil
  shell.check(argv, { cwd = folder })
end

-- Links the sources with the core alone.
function hosts.link(folder, program, ...)
  local argv = { "-std=c11", "-pedantic", "-o", program, ... }
  table.move({ shell.build .. "/librewrite-core.a", "-lm" }, 1, 2, #argv + 1, argv)
  hosts.cc(folder, table.unpack(argv))
  return folder .. "/" .. program
end

-- Writes matcher.c, and returns how that went.
function hosts.export(folder, rules)
  local argv = { "rewrite", "export-c", "-o", "matcher.c" }
  for _, name in ipairs(rules) do
    argv[#argv + 1] = "--rules=" .. name
  end
  return shell.run(argv, { cwd = folder })
end

local shared

-- Checks that the rules do the same to the inputs, exported and loaded. Returns the transcript.
function hosts.compare(folder, rules, inputs)
  if not shared then
    shared = shell.tempdir()
    hosts.cc(shared, "-c", here .. "transcript.c")
    hosts.cc(shared, "transcript.o", here .. "loaded.c", "-o", "loaded", "-L", shell.build, "-lrewrite",
      "-Wl,-rpath," .. shell.build)
  end
  assert.equal("", hosts.export(folder, rules).stderr)
  local program = hosts.link(folder, "exported", shared .. "/transcript.o", "matcher.c")
  local options = { cwd = folder, env = { RULES = table.concat(rules, "\n") } }
  local expected = shell.check({ shared .. "/loaded", table.unpack(inputs) }, options)
  shell.write(folder .. "/expected", expected)
  shell.write(folder .. "/actual", shell.check({ program, table.unpack(inputs) }, options))
  assert.equal("", shell.run({ "diff", "-au", "expected", "actual" }, options).stdout:sub(1, 2000))
  return expected
end

return hosts
