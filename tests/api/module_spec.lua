-- The Lua module: matching, changing rules, and handles that outlive what they refer to.
local rw = require "rewrite"
local shell = require "tests.support.shell"

local function result(rules, text)
  return (rules:apply(rules:parse(text)):emit("expr"):gsub("\n$", ""))
end

local function fails(words, action, ...)
  local is_done, problem = pcall(action, ...)
  assert.is_false(is_done)
  assert.matches(words, tostring(problem), 1, true)
end

local function collect()
  collectgarbage()
  collectgarbage()
end

describe("matching", function()
  local graph = rw.parse "(sub (add (shl $a 2) $b) (add 7 (shl $b 5)))"

  it("gives bindings, in any order of commutative operands", function()
    local m = graph:match "(add $y (shl $x imm:$n))"
    assert.same({ "$b", "$a", 2, "add" }, { tostring(m.y), tostring(m.x), m.n, m.root.op })
    assert.equal(7, graph:match("(add $x imm:$c)").c)
    assert.equal(m.x, m.root[1]:match("(shl $x 2)").x)
    assert.is_nil(m.root:match "(shl $x 2)")
  end)

  it("lists each node once, under a condition", function()
    assert.equal(2, #graph:matches "(add $x $y)")
    assert.equal(1, #graph:matches("(shl $x imm:$n)", "n > 2"))
    assert.equal(1, #graph:matches("(shl $x $n)", "one_use(x)"))
    assert.equal(1, #graph:matches "(ret $x)")
    assert.equal(0, #graph:matches "(i64 (add $x $y))")
    fails("did you mean 'shl'", graph.matches, graph, "(shll $x $y)")
  end)

  it("lists every rule that fits, in the order of trying, and fires none", function()
    local rules = rw.load { combine = { { name = "any", "(add $x $y)", "$x" }, { name = "left", "(add (shl $x $n) $y)", "$x" } } }
    local names = {}
    for index, match in ipairs(rules:matches(graph)) do
      names[index] = match.rule.name .. match.rule.fired
    end
    assert.same({ "left0", "any0", "left0", "any0" }, names)
  end)

  it("works inside a rule's function", function()
    local function inner(m, f)
      local found = m.x:match "(ineg $y)"
      return found and f:node("abs", found.y)
    end
    assert.equal("(abs $a)", result(rw.load { combine = { { "(abs $x)", inner } } }, "(abs (ineg $a))"))
  end)
end)

describe("rules", function()
  it("go stage by stage, and count", function()
    local rules = rw.load "arm"
    local graph = rw.parse "(mul (add $a 0) 8)"
    for _, stage in ipairs { "read", "combine", "lower", "select" } do
      graph = rules:apply(graph, { stop_after = stage })
      assert.equal(stage, graph:stage())
    end
    assert.equal(rules:apply(rw.parse "(shl $a 3)"):emit "asm", graph:emit "asm")
    assert.matches("\ncombine +[%d.]+ +2\n", tostring(graph:stats()))
  end)

  it("see a function that was added to a graph parsed without them", function()
    local graph = rw.parse "(add $a 0)"
    local g = graph:add_function "g"
    g:ret(g:argument())
    assert.equal(2, #rw.load("simplify"):apply(graph):functions())
  end)

  it("are added, disabled, enabled and replaced", function()
    local rules = rw.load { combine = { { name = "zero", "(add $x 0)", "$x" } } }
    rules:add { "(mul $x 1)", "$x" }
    assert.equal("$a", result(rules, "(mul (add $a 0) 1)"))
    rules:disable("zero", "added-1")
    assert.equal("(mul (add $a 0) 1)", result(rules, "(mul (add $a 0) 1)"))
    rules:enable("zero", "added-1")
    rules:replace("zero", { "(add $x 0)", "(abs $x)" })
    assert.equal("(abs $a)", result(rules, "(mul (add $a 0) 1)"))
    rules:disable "zero"
    assert.equal("(add $a 0)", result(rules, "(add $a 0)"))
    rules:reset()
    assert.equal("(mul $a 1)", result(rules, "(mul (add $a 0) 1)"))
  end)

  it("keep an added instruction for other rules when its own pattern is disabled", function()
    local rules = rw.load "arm"
    rules:add { instructions = { { "XX", asm = "xx $rd, $a", pattern = "(set GPR:$rd (ctlz GPR:$a))" } } }
    rules:add("select", { "(abs $x)", "(XX $x)", priority = 50 })
    rules:disable "XX"
    assert.equal("(CLZ (XX $a))", result(rules, "(ctlz (abs $a))"))
  end)

  it("stay as they were when a change does not load, and keep their features", function()
    local rules = rw.load { features = { on = true }, combine = { { "(add $x 0)", "$x", requires = "on" } } }
    rules:set_features "-on"
    fails("unknown operator", rules.add, rules, { "(mull $x 1)", "$x" })
    fails("no included rule", rules.disable, rules, "nothing")
    rules:add { ops = { twice = "T -> T" }, combine = { { "(mul $x 2)", "(twice $x)" } } }
    assert.equal("(twice (add $a 0))", result(rules, "(mul (add $a 0) 2)"))
  end)

  it("are saved as a file that can move with what it includes", function()
    local folder = shell.tempdir()
    local rules = rw.load(shell.write(folder .. "/a/base.lua", 'return { combine = { { name = "zero", "(add $x 0)", "$x" } } }'))
    rules:add(rw.multiclass { params = { "op" }, { name = '"é\n', "(<op> $x $x)", "$x" } }("self-", "and"))
    rules:disable "zero"
    shell.write(folder .. "/a/b/other", "")
    rules:save(folder .. "/a/b/saved.lua")
    fails("include that file", rules.save, rules, folder .. "/a/base.lua")
    assert(os.rename(folder .. "/a", folder .. "/moved"))
    assert.equal("(add $a 0)", result(rw.load(folder .. "/moved/b/saved.lua"), "(add (and $a $a) 0)"))
  end)

  it("give their rewrites as steps, and then any error", function()
    local rules = rw.load { combine = { { "(mul $x imm:$c)", "(mul $x {c % 100 + 1})" } } }
    local count = 0
    fails("loop", function()
      for step in rules:steps(rw.parse "(mul $a 1)") do
        count = count + 1
        assert.same({ count, ("(mul $a %d)"):format(count) }, { step.number, step.before })
      end
    end)
    assert.equal(100, count)
  end)
end)

describe("a handle", function()
  local function with_hook(action)
    local rules = rw.load "simplify"
    local graph = rules:parse "(mul (add $a 0) 8)"
    return rules:apply(graph, {
      in_place = true,
      on_rewrite = function(_, before)
        action(rules, graph, before)
      end,
    })
  end

  it("keeps its graph and rules alive", function()
    local node = rw.load("simplify"):parse("(add $a 1)"):functions()[1]:nodes()[3]
    collect()
    assert.equal(1, node:match("(add $x imm:$c)").c)
  end)

  it("keeps the engine and Lua functions that its rules have since replaced", function()
    local rules = rw.load { immediates = { odd = function(v) return v % 2 == 1 end } }
    local graph = rules:parse "(add $a 1)"
    rules:add { "(add $x odd)", "$x" }
    collect()
    assert.truthy(graph:match "(add $x odd)")
    assert.equal("t1: i32 = arg<0>\nt2: ch = ret t1\n", rules:apply(graph):emit():match "\n(.*)")
    fails("belongs to these rules", rules.apply, rules, graph, { in_place = true })
  end)

  it("says so when its graph is closed or has moved on", function()
    local f, node
    do
      local graph <close> = rw.parse "(add $a 1)"
      f = graph:functions()[1]
      node = f:nodes()[1]
    end
    fails("gone", f.nodes, f)
    fails("gone", tostring, node)
    local rules = rw.load "arm"
    local graph = rules:parse "(mul (add $a 0) 8)"
    node = graph:match("(add $x 0)").root
    rules:apply(graph, { in_place = true })
    fails("earlier stage", tostring, node)
  end)

  it("is safe in a finalizer, in either order of collection", function()
    local outcomes = {}
    local function try(holder)
      outcomes[#outcomes + 1] = select(2, pcall(result, holder.rules, "(abs $a)"))
    end
    do
      local early = setmetatable({}, { __gc = try })
      early.rules = rw.load { combine = { { "(abs $x)", function(m) return m.x end } } }
      setmetatable({ rules = early.rules }, { __gc = try })
    end
    collect()
    assert.equal(2, #outcomes)
    assert.matches("gone", outcomes[1])
    assert.matches("gone", outcomes[2])
  end)

  it("cannot be changed or freed from a hook", function()
    local graph = with_hook(function(rules, graph)
      fails("being rewritten", rules.apply, rules, graph, { in_place = true })
      fails("being rewritten", graph.emit, graph)
      fails("being rewritten", getmetatable(graph).__close, graph)
      fails("being rewritten", graph.matches, graph, "(add $x $y)")
      fails("while they are running", rules.add, rules, { "(abs $x)", "$x" })
      local f = graph:functions()[1]
      fails("has returned", f.constant, f, 1)
      assert.equal("ret", table.remove(f:nodes()).op)
    end)
    assert.equal("(shl $a 3)\n", graph:emit "expr")
  end)

  it("cannot be freed while it is being matched", function()
    local graph
    local rules = rw.load { immediates = { closing = function() getmetatable(graph).__close(graph) end } }
    graph = rules:parse "(add $a 1)"
    fails("being read", graph.match, graph, "(add $x closing)")
    assert.equal("(add $a 1)\n", graph:emit "expr")
  end)

  it("survives re-entry from coroutines that are then collected", function()
    local rules
    local function simplify_elsewhere(m)
      assert.equal("$b", coroutine.wrap(result)(rules, "(not (not $b))"))
      collect()
      return m.x
    end
    rules = rw.load("simplify", { combine = { { "(ctpop $x)", simplify_elsewhere } } })
    assert.equal("$a", coroutine.wrap(result)(rules, "(ctpop (ctpop $a))"))
    collect()
    assert.equal("$a", result(rules, "(ctpop $a)"))
  end)

  it("passes on what a callback raises, and leaves the rules usable", function()
    local token = {}
    assert.equal(token, select(2, pcall(with_hook, function() error(token) end)))
    fails("yield", coroutine.wrap(with_hook), function() coroutine.yield() end)
    local rules
    rules = rw.load { combine = { { "(abs $x)", function() return result(rules, "(abs $b)") end }, { "(add $x 0)", "$x" } } }
    fails("overflow", result, rules, "(abs $a)")
    assert.equal("$a", result(rules, "(add $a 0)"))
  end)

  it("cannot go into another graph", function()
    local other = rw.parse("(add $a 1)"):functions()[1]:nodes()[1]
    local f = rw.graph():add_function()
    fails("another function", f.node, f, "abs", other)
    fails("not a value of function", f.ret, f, other)
    fails("another graph", result, rw.load { combine = { { "(abs $x)", function() return other end } } }, "(abs $a)")
  end)
end)
