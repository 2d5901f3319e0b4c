-- Not under sanitizers: most of the time is clang's, and the other programs cover the same code.
local shell = require "tests.support.shell"

describe("Duktape on ARM", function()
  for _, options in ipairs { { "-O0" }, { "-O2", "-fno-pic" } } do
    it("runs JavaScript as a native build does, at " .. options[1], function()
      local report = shell.check { shell.root .. "/scripts/duktape", table.unpack(options) }
      assert.matches("^%d%d+ lines, the same", report)
    end)
  end
end)
