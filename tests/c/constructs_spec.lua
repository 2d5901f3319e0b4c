-- Each program in tests/constructs prints the same whether rewrite or llc compiles it.
local lfs = require "lfs"
local shell = require "tests.support.shell"

local folder = shell.root .. "/tests/constructs/"
local option_sets = { { "-O2", "-fno-pic" }, not shell.sanitized and { "-O0", "-g" } or nil }
local more_options = {
  ["atomics.c"] = { "-Os", "-fpic" },
  ["control.c"] = { "-O3", "-fpic" },
  ["floats.c"] = { "-O1", "-fno-math-errno", "-fno-strict-float-cast-overflow", "-DSATURATING" },
  ["vectors.c"] = { "-O3", "-mfpu=neon" },
  ["symbols.c"] = { "-O1", "-fpic", "-g" },
}

local function check(name, options)
  it(name .. " " .. table.concat(options, " "), function()
    shell.check { shell.root .. "/scripts/differential", folder .. name, table.unpack(options) }
  end)
end

describe("C on ARM:", function()
  for name in lfs.dir(folder) do
    if name:find("%.c$") then
      for _, options in ipairs(option_sets) do
        check(name, options)
      end
    end
  end
  for name, options in pairs(more_options) do
    check(name, options)
  end
end)
