-- Code keeps its meaning through scheduling, register allocation, frames and layout.
local random_program = require "tests.machine.random_program"
local shell = require "tests.support.shell"

local SEEDS = tonumber(os.getenv "SEEDS") or 2
local machines = {
  -- clang has no toy; this is another machine with 64 bits and the highest byte first.
  { name = "toy", triple = "sparcv9-linux-gnu", rules = shell.root .. "/tests/machine/toy.lua" },
  { name = "arm", triple = "arm-linux-gnueabihf", rules = "arm" },
}

local function compare(machine, source, level)
  local ir, target = shell.tempdir() .. "/program.bc", "--target=" .. machine.triple
  shell.check { "clang-19", target, level, "-w", "-fno-pic", "-c", "-emit-llvm", source, "-o", ir }
  local expected = shell.check { "rewrite", "run", ir }
  assert.is_true(#expected > 50)
  local actual = shell.check { "rewrite", "run", "--allocated", "--rules", machine.rules, ir }
  assert.equal(expected, actual)
end

for _, machine in ipairs(machines) do
  describe("after allocation for " .. machine.name, function()
    for _, level in ipairs { "-O0", "-O2" } do
      it("exercise.c runs as its IR does, at " .. level, function()
        compare(machine, shell.root .. "/tests/machine/exercise.c", level)
      end)
    end
    for seed = 1, SEEDS do
      it("random program " .. seed .. " runs as its IR does", function()
        local source = shell.tempdir() .. "/random.c"
        shell.write(source, random_program(seed))
        compare(machine, source, "-O1")
      end)
    end
  end)
end
