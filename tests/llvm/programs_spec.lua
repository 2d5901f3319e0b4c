-- The reader keeps the meaning of real IR: the interpreter prints what LLVM's own JIT does.
local shell = require "tests.support.shell"

describe("IR that clang made for this machine", function()
  for _, name in ipairs { "builtins", "control", "vectors" } do
    it("runs as under lli: " .. name, function()
      local ir = shell.tempdir() .. "/program.bc"
      local source = ("%s/tests/constructs/%s.c"):format(shell.root, name)
      shell.check { "clang-19", "-O3", "-g", "-c", "-emit-llvm", source, "-o", ir }
      assert.equal(shell.check { "lli-19", ir } .. "0\n", shell.check { "rewrite", "run", ir })
    end)
  end
end)
