-- Installs as a user would, deletes the sources, and uses what is left.
-- Not under sanitizers: it makes builds of its own.
local shell = require "tests.support.shell"

local EXPRESSION = "(add $a (shl $b 2))"
local INSTRUCTION = "add%s+r0, r0, r1, lsl #2"
local IR = [[
target triple = "armv7-unknown-linux-gnueabihf"
define i32 @f(i32 %a, i32 %b) { %s = shl i32 %b, 2  %r = add i32 %a, %s  ret i32 %r }
]]
local LUA_HOST = [[
local rw = require "rewrite"
local rules = rw.load("arm")
print(rules:apply(rw.read("f.ll", rules)):emit("asm"))
]]
local C_HOST = [[
#include <rewrite.h>
#include <stdio.h>

int main(void) {
  const char *rules[] = {"arm"};
  rw_engine *engine = rw_engine_new(NULL, NULL);
  rw_graph *graph = rw_load(engine, rules, 1) ? rw_graph_read(engine, "f.ll") : NULL;
  char *text = graph && rw_graph_apply(graph, NULL) ? rw_graph_emit(graph, "asm", NULL) : NULL;
  fputs(text ? text : rw_error(engine), stdout);
  return !text;
}
]]

local work = shell.tempdir()

-- Runs a script in the work folder, with nothing of the source tree in its environment.
local function sh(script, variables)
  local argv = { "env", "-i", "PATH=/usr/bin:/bin", "HOME=" .. work, "TMPDIR=" .. work, "LC_ALL=C.UTF-8" }
  for name, value in pairs(variables or {}) do
    argv[#argv + 1] = name .. "=" .. value
  end
  table.move({ "bash", "-e", "-c", script }, 1, 4, #argv + 1, argv)
  return shell.check(argv, { cwd = work })
end

local function lua_paths(prefix)
  return {
    LUA_PATH = ("%s/share/lua/5.4/?.lua;%s/share/lua/5.4/?/init.lua;;"):format(prefix, prefix),
    LUA_CPATH = prefix .. "/lib/lua/5.4/?.so;;",
  }
end

local function it_works_under(prefix)
  local paths = { P = prefix, PKG_CONFIG_PATH = prefix .. "/lib/pkgconfig", LD_LIBRARY_PATH = prefix .. "/lib" }

  it("has the program, even through a link", function()
    assert.matches(INSTRUCTION, sh('PATH=$P/bin rewrite --rules arm -e "$E"', { P = prefix, E = EXPRESSION }))
    assert.matches(INSTRUCTION, sh('ln -sf "$P/bin/rewrite" link; ./link --rules arm f.ll', { P = prefix }))
  end)

  it("has the REPL, and its help", function()
    local output = sh([[printf '%s\n' "$E" 'help(rules.rule)' | "$P/bin/rewrite" repl --rules arm]], { P = prefix, E = EXPRESSION })
    assert.matches(INSTRUCTION .. ".*Describes one rule", output)
  end)

  it("has the Lua module", function()
    assert.matches(INSTRUCTION, sh("lua5.4 host.lua", lua_paths(prefix)))
  end)

  it("has the shared library, for C and C++", function()
    for _, compiler in ipairs { "cc", "c++" } do
      local build = "eval " .. compiler .. ' -Wall -Werror host.c -o host "$(pkg-config --cflags --libs rewrite)"'
      assert.matches(INSTRUCTION, sh(build .. "; ./host", paths))
    end
    assert.matches("[librewrite.so.0]", sh("readelf -d host"), 1, true)
  end)

  it("has the core alone, for exported rules", function()
    shell.write(work .. "/exported.c", shell.read(shell.root .. "/examples/exported.c"))
    sh('"$P/bin/rewrite" export-c --rules arm -o matcher.c', paths)
    sh('cc -I"$P/include" exported.c matcher.c -L"$P/lib" -lrewrite-core -lm -o armc', paths)
    assert.matches(INSTRUCTION, sh('echo "$E" | ./armc', { E = EXPRESSION }))
  end)

  it("has the static library", function()
    local flags = "$(pkg-config --static --cflags --libs rewrite)"
    sh('flags=' .. flags .. '; eval cc host.c -o host "${flags/-lrewrite/-l:librewrite.a}"', paths)
    assert.matches(INSTRUCTION, sh("./host", { LUA_PATH = lua_paths(prefix).LUA_PATH }))
  end)
end

describe("installed", function()
  local staged, cloned, rocks = work .. "/from the archive", work .. "/cloned", work .. "/rocks"

  setup(function()
    shell.write(work .. "/f.ll", IR)
    shell.write(work .. "/host.lua", LUA_HOST)
    shell.write(work .. "/host.c", C_HOST)
    sh([[
      export MAKEFLAGS=-sj2
      make -C "$ROOT" dist BUILD="$PWD"
      tar -xf rewrite-*.tar.gz && mv rewrite-*/ archive

      git -C archive init -q && git -C archive add .
      git -C archive -c user.name=test -c user.email=test@example.org commit -qm Import
      git clone -q "file://$PWD/archive" clone && rm -rf archive/.git

      make -C archive CFLAGS=-O0 install PREFIX="$STAGED" DESTDIR="$PWD/stage"
      mv "stage$STAGED" "$STAGED"
      (cd clone && luarocks --lua-version 5.4 --tree "$ROCKS" make --deps-mode none CFLAGS=-O0)
      make -C clone CFLAGS=-O0 install PREFIX="$CLONED"

      mkdir -p removed/bin && touch removed/bin/other
      make -C clone install PREFIX="$PWD/removed"
      make -C clone uninstall PREFIX="$PWD/removed"
      rm -rf archive clone stage
    ]], { ROOT = shell.root, STAGED = staged, CLONED = cloned, ROCKS = rocks })
  end)

  describe("from the archive, staged, to a path with spaces,", function()
    it_works_under(staged)
  end)

  describe("from a clone,", function()
    it_works_under(cloned)
  end)

  it("as a rock, has the Lua module", function()
    assert.matches(INSTRUCTION, sh("lua5.4 host.lua", lua_paths(rocks)))
  end)

  it("and uninstalled, leaves only what was there", function()
    assert.equal("removed/bin/other\n", sh("find removed ! -type d"))
  end)

  it("shows only rw_ symbols", function()
    for _, command in ipairs { "nm -D cloned/lib/librewrite.so", "nm -g cloned/lib/librewrite.a" } do
      local symbols = sh(command .. " --defined-only --format=just-symbols")
      assert.matches("rw_engine_new\n", symbols)
      assert.equal("", (symbols:gsub("%f[%w_]rw_[%w_]+\n", "")))
    end
  end)

  it("has a manual page with every option", function()
    local page = sh("man --warnings -l cloned/share/man/man1/rewrite.1 2>warnings")
    assert.equal("", shell.read(work .. "/warnings"))
    assert.matches("--stop-after STAGE", page, 1, true)
    for option in sh("cloned/bin/rewrite --help"):gmatch("%-%-[%a-]+") do
      assert.matches(option, page, 1, true)
    end
  end)

  it("completes options, their values and files", function()
    local function complete(previous, word)
      return sh([[
        . cloned/share/bash-completion/completions/rewrite
        COMP_WORDS=(rewrite "$PREVIOUS" "$WORD") COMP_CWORD=2
        _rewrite rewrite "$WORD" "$PREVIOUS" && echo "${COMPREPLY[*]}"
      ]], { PREVIOUS = previous, WORD = word })
    end
    assert.equal("--stop-after\n", complete("--trace", "--sto"))
    assert.equal("lower\n", complete("--stop-after", "l"))
    assert.equal("simplify\n", complete("--rules", "simp"))
    assert.equal("f.ll\n", complete("--trace", "f."))
  end)
end)

describe("make", function()
  local function make(...)
    return shell.run { "make", "-s", "-C", shell.root, "BUILD=" .. shell.tempdir(), ... }
  end

  it("names a missing package, and installs nothing", function()
    local result = make("LPEG_LIBS=-lno-such-library")
    assert.matches("apt-get install lua-lpeg\n", result.stderr, 1, true)
    assert.same({ 2, "" }, { result.status, result.stdout })
  end)

  it("leaves out the IR reader when there is no LLVM", function()
    local plan = make("--dry-run", "LLVM_CONFIG=").stdout
    assert.matches("core/bind/main.c", plan, 1, true)
    assert.not_matches("core/llvm", plan, 1, true)
  end)
end)
