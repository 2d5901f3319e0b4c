-- Programs that are assembled, linked and run under qemu print what llc's code does.
local shell = require "tests.support.shell"

describe("under qemu-arm", function()
  for _, options in ipairs { { "-O0", "-fno-pic" }, { "-O2", "-fno-pic" }, { "-O2", "-fPIC" } } do
    it("exercise.c runs with " .. table.concat(options, " "), function()
      local source = shell.root .. "/tests/machine/exercise.c"
      local argv = { shell.root .. "/scripts/differential", source, table.unpack(options) }
      assert.equal("", shell.check(argv, { env = { BUILD = shell.build } }))
    end)
  end
end)
