-- Not under sanitizers: nearly all the time is that of other tools.
local shell = require "tests.support.shell"

describe("Csmith's programs", function()
  it("give the checksums that llc's code gives", function()
    local report = shell.check({ shell.root .. "/scripts/csmith", 5, 1 }, { cwd = shell.tempdir() })
    assert.matches("^5 the same, 0 failed", report)
  end)
end)
