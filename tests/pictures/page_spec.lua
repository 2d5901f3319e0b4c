-- Not under sanitizers: the time is the browser's. names_spec.lua writes pages under them.
local rw = require "rewrite"
local shell = require "tests.support.shell"
local tour = require "tests.pictures.browser"

local function by_name(nodes)
  local named = {}
  for _, node in ipairs(nodes) do
    named[node.lines[1]] = node
  end
  return named
end

describe("a page", function()
  it("shows the stages, the cover and the rewrites", function()
    local page = shell.check { "rewrite", "--rules", "arm", "--emit", "html", "-e",
      "(select (setlt $c 0) (and $c (sub $a (mul $b 4))) $b)" }
    assert.is_nil(page:gsub("http://www.w3.org/2000/svg", ""):find "https?:")
    local report = tour(page)
    local f = report.functions[1]
    assert.same({}, report.errors)
    assert.same({ "read", "combine", "lower", "cover", "select", "rewrites", "assembly" }, f.tabs)
    assert.truthy(by_name(f.read.nodes).mul)
    assert.is_nil(by_name(f.combine.nodes).mul)

    local covered, selected = by_name(f.cover.nodes), by_name(f.select.nodes)
    assert.equal("⇒ SUBrsi", covered.sub.lines[3])
    assert.equal(covered.sub.hue, covered.shl.hue)
    assert.equal(covered.sub.hue, selected.SUBrsi.hue)
    assert.not_equal(covered.sub.hue, covered.select.hue)
    assert.same({ "SUBrsi" }, covered.shl.rules)
    assert.same({ "SUBrsi" }, selected.SUBrsi.rules)
    assert.same({ "glue", "value" }, f.select.wires)

    assert.same({ { "mul" }, { "shl" } }, { f.rewrites[1].before, f.rewrites[1].after })
    assert.matches("^rules/.*%.lua:%d+$", f.rewrites[1].place)
    assert.matches("lsl #2", f.assembly.text)
  end)

  it("shows a real program, with each rewrite of the trace and a rule for each instruction", function()
    local ir = shell.tempdir() .. "/program.bc"
    shell.check { "clang-19", "--target=arm-linux-gnueabihf", "-O1", "-fno-pic", "-emit-llvm", "-c",
      shell.root .. "/tests/programs/sort.c", "-o", ir }
    local done = shell.rewrite("--rules", "arm", "--emit", "html", "--trace", ir)
    local report = tour(done.stdout)
    assert.same({}, report.errors)
    assert.is_true(#report.functions > 3)
    local rewrites, instructions = 0, 0
    for _, f in ipairs(report.functions) do
      rewrites = rewrites + #(f.rewrites or {})
      assert.same({ 0, 0, 0 }, { f.read.overlaps, f.cover.overlaps, f.select.overlaps })
      for _, node in ipairs(f.select.nodes) do
        if node.lines[1]:find "^%u" then
          instructions = instructions + 1
          assert.is_true(node.hue and #node.rules > 0, node.lines[1])
        end
      end
    end
    assert.is_true(instructions > 100)
    assert.equal(select(2, done.stderr:gsub("\n", "")), rewrites)
  end)

  it("holds what was recorded, over several calls, and otherwise the graph as it is", function()
    local rules = rw.load "arm"
    local function stages(graph)
      local found = {}
      for stage in graph:emit("html"):gmatch '{"stage":"(%a+)","blocks"' do
        found[#found + 1] = stage
      end
      return table.concat(found, " ")
    end
    local graph = rules:apply(rw.parse "(mul $a 4)", { record = true, stop_after = "combine" })
    assert.equal("read combine", stages(graph))
    assert.equal("combine", stages(graph:copy()))
    rules:apply(graph, { record = true, in_place = true, stop_after = "lower" })
    assert.equal("read combine combine lower", stages(graph))
    rules:apply(graph, { in_place = true })
    assert.equal("select", stages(graph))
  end)
end)
