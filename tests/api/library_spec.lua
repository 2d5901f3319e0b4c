-- The C library as hosts use it: from C++, from Python, and on several threads.
-- Not under sanitizers: it makes builds of its own, and tests/unit runs the same programs under them.
local shell = require "tests.support.shell"

local work = shell.tempdir()

local function run_linked(source, ...)
  local compile = { ... }
  local flags = { "-Wall", "-Wextra", "-pedantic", "-Werror", "-Icore/include", source, "-o", work .. "/host" }
  table.move(flags, 1, #flags, #compile + 1, compile)
  table.move({ "-L" .. shell.build, "-lrewrite", "-Wl,-rpath," .. shell.build }, 1, 3, #compile + 1, compile)
  shell.check(compile)
  return shell.check { work .. "/host" }
end

describe("the library", function()
  it("serves C++ through the same header", function()
    assert.equal("", run_linked("tests/unit/library.c", "c++", "-std=c++11", "-x", "c++"))
  end)

  it("exports each function that it declares, and only rw_ symbols", function()
    local symbols = shell.check { "nm", "-D", "--defined-only", "--format=just-symbols", shell.build .. "/librewrite.so" }
    for name in shell.read("core/include/rewrite.h"):gmatch "\nRW_API [^(]-(rw_[%w_]+)%(" do
      assert.matches(name .. "\n", symbols)
    end
    assert.equal("", (symbols:gsub("%f[%w_]rw_[%w_]+\n", "")))
  end)

  it("has no writable global, and no call that prints, exits or aborts", function()
    local object = shell.build .. "/librewrite.a"
    for line in shell.check({ "objdump", "-t", object }):gmatch "[^\n]+" do
      assert.is_falsy(line:find " O %.t?bss" or line:find " O %.t?data" and not line:find "%.data%.rel%.ro", line)
    end
    local used = "\n" .. shell.check { "nm", "-u", "--format=just-symbols", object }
    for name in ("abort exit _exit __assert_fail printf puts putchar perror stdout stderr"):gmatch "%S+" do
      assert.not_matches("\n" .. name .. "\n", used)
    end
  end)

  it("runs engines on separate threads, under ThreadSanitizer", function()
    local build = shell.build .. "/threads"
    shell.check { "make", "-s", "-j2", "BUILD=" .. build, "CFLAGS=-O0 -g1 -fsanitize=thread", build .. "/tests/unit/threads" }
    -- gcc 12's run-time library does not start where addresses are as random as in recent kernels.
    local can_fix_addresses = shell.run({ "setarch", "-R", "true" }).status == 0
    local program = build .. "/tests/unit/threads"
    assert.same({ status = 0, stdout = "", stderr = "" }, shell.run(can_fix_addresses and { "setarch", "-R", program } or { program }))
  end)
end)

describe("the example", function()
  it("embed.c prints its result", function()
    assert.equal(
      "mul-one rewrote mul\nfuse rewrote add\nret(madd(arg0, arg1, arg1))\n",
      run_linked("examples/embed.c", "cc", "-std=c99")
    )
  end)

  it("from_python.py gets a result and an error", function()
    local output = shell.check({ "python3", shell.root .. "/examples/from_python.py", shell.build .. "/librewrite.so" }, {
      cwd = work,
      env = { LUA_PATH_5_4 = false, LUA_CPATH_5_4 = false },
    })
    assert.matches("^%(shl $x 3%)\n<python>:1:2: error: .*did you mean 'mul'", output)
  end)
end)
