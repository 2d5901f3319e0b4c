-- Code keeps its meaning through scheduling, register allocation, frames and layout.
local shell = require "tests.support.shell"

local source = shell.root .. "/tests/machine/exercise.c"
local machines = {
  -- clang has no toy; this is another machine with 64 bits and the highest byte first.
  { name = "toy", triple = "sparcv9-linux-gnu", rules = shell.root .. "/tests/machine/toy.lua" },
  { name = "arm", triple = "arm-linux-gnueabihf", rules = "arm" },
}

for _, machine in ipairs(machines) do
  describe(machine.name, function()
    for _, level in ipairs { "-O0", "-O2" } do
      it("runs after allocation as the IR does, at " .. level, function()
        local ir = shell.tempdir() .. "/exercise.bc"
        shell.check { "clang-19", "--target=" .. machine.triple, level, "-fno-pic", "-c", "-emit-llvm", source, "-o", ir }
        local expected = shell.check { "rewrite", "run", ir }
        assert.is_true(#expected > 80)
        assert.equal(expected, shell.check { "rewrite", "run", "--allocated", "--rules", machine.rules, ir })
      end)
    end
  end)
end
