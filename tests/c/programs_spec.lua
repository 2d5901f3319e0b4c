-- The benchmark programs check their own results.
-- Not under sanitizers: the other programs cover the same code.
local shell = require "tests.support.shell"

describe("the benchmark program", function()
  local folder = shell.tempdir()
  local sources = shell.check { "find", shell.root .. "/tests/programs", "-name", "*.c" }
  for source in sources:gmatch("[^\n]+") do
    it(source:match("[^/]*$") .. " runs on ARM", function()
      local function run(...)
        return shell.check({ ... }, { cwd = folder })
      end
      local target = "--target=arm-linux-gnueabihf"
      run("clang-19", target, "-O2", "-fno-pic", "-c", "-emit-llvm", source, "-o", "program.bc")
      run("rewrite", "--rules", "arm", "program.bc", "-o", "program.s")
      run("clang-19", target, "-static", "-fuse-ld=lld", "program.s", "-o", "program")
      assert.matches("^%x+\n$", run("qemu-arm", "program"))
    end)
  end
end)
