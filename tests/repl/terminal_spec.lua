-- The REPL as a person meets it, through a pseudo-terminal.
local json = require "dkjson"
local shell = require "tests.support.shell"

local CTRL_A, CTRL_C, CTRL_D, UP, LEFT = "\1", "\3", "\4", "\27[A", "\27[D"

-- Each step is what to type and a Python regular expression to wait for. Ctrl-D follows the last.
local function converse(steps, home)
  table.insert(steps, 1, { "", "Ctrl-D to leave.\n> " })
  table.insert(steps, { CTRL_D, "" })
  local result = shell.run({ "python3", "tests/support/terminal.py", "rewrite", "repl", "--rules", "simplify" }, {
    stdin = json.encode(steps),
    env = { HOME = home or shell.tempdir(), TERM = "xterm", REWRITE_HISTORY = false, EDITRC = false },
  })
  assert.same({ 0, "" }, { result.status, result.stderr })
end

describe("in a terminal, the REPL", function()
  it("edits lines, and goes on over several", function()
    converse {
      { "1 + 3" .. LEFT .. "2" .. CTRL_A .. "10\r", "\n124\n> " },
      { "(mul $a\r", "\n>> " },
      { "\t8)\r", "\n\\(shl \\$a 3\\)\n> " },
      { "#'é'\r", "\n2\n> " },
      { "error 'oops'\r", "\nerror: oops\n> " },
    }
  end)

  it("recalls lines, those of earlier runs too", function()
    local home = shell.tempdir()
    converse({ { "6 * 7\r", "\n42\n> " }, { UP .. "0\r", "\n420\n> " } }, home)
    converse({ { UP .. " + 1\r", "\n421\n> " } }, home)
  end)

  it("completes the API, operators, instructions and rules", function()
    converse {
      { "rules:has_t\t()\r", "\nfalse\n> " },
      { "rules:re\t", "reload +replace +reset\n.*> rules:re" },
      { CTRL_C, "\n> " },
      { "(bitrev\t $x)\r", "\n\\(bitreverse \\$x\\)\n> " },
      { 'help "sub-undoes-a\t"\r', "\ncombine rule sub-undoes-add .*\n> " },
      { "graph = nil; rules = rw.lo\t 'arm'\r", "\n> " },
      { 'help "UBF\t"\r', "\ninstruction UBFX .*\n> " },
    }
  end)

  it("drops an unfinished entry on Ctrl-C", function()
    converse { { "for i = 1, 2 do\r", "\n>> " }, { "pri", "pri" }, { CTRL_C, "\n> " }, { "5 + 5\r", "\n10\n> " } }
  end)

  for name, code in pairs {
    ["a Lua loop"] = "go() while true do end",
    ["a loop in a coroutine"] = "coroutine.wrap(function() go() while true do end end)()",
    ["a loop that catches errors"] = "go() while true do pcall(function() while true do end end) end",
    ["a rule's function"] = "rw.load { combine = { { '(abs $x)', function() go() while true do end end } } }:apply(rw.parse '(abs $a)')",
    ["reading from the terminal"] = "go() while true do io.stdin:read(0) end",
  } do
    it("comes back from " .. name .. " on Ctrl-C", function()
      converse {
        { "function go() print 'going' end\r", "\n> " },
        { code .. "\r", "\ngoing\n" },
        { CTRL_C, "interrupted\n> " },
        { "(add $a 0)\r", "\n\\$a\n> " },
      }
    end)
  end

  it("stops a long rewrite on Ctrl-C, in the middle", function()
    -- The signal comes during the first rewrite, whose function ignores it. Left alone, "up" would fire a million times.
    local rules = [[r = rw.load { combine = { { name = "up", "(mul $x imm:$c)", "(mul $x {c + 1})" }, ]]
      .. [[{ "(abs $x)", function(m) pcall(signal) debug.sethook() return m.x end } } }]]
    converse {
      { 'function signal() io.popen("kill -INT $PPID"):close() while true do end end\r', "\n> " },
      { rules .. "\r", "\n> " },
      { "r:apply(r:parse '(mul (abs $a) 2)')\r", "\ninterrupted\n> " },
      { "r:rule(1).fired\r", "\n0\n> " },
    }
  end)
end)
