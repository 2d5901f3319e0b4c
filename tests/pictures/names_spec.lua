-- Whatever a name holds, it stays text in each thing that we write, as that thing's own reader sees it.
local hosts = require "tests.export.hosts"
local json = require "dkjson"
local shell = require "tests.support.shell"

local QUOTABLE = {
  "</script><img src=x>", "<!--<script>", "*/ x /*", "a b; c @ d # e // f", "&amp; {a|b} %s %n '", "??/", "größe 日本",
}
local NAMES = { 'say "hi"', "back\\slash \\N \\", "two\nlines\n.word 1", table.unpack(QUOTABLE) }

local function spell(name)
  return '"' .. name:gsub('[%c"\\]', function(c)
    return ("\\%02X"):format(c:byte())
  end) .. '"'
end

-- A function for each name, with a block of that name, which returns its own address.
local function write_module(folder, names)
  local lines = { "; dag format 1, stage read" }
  for _, name in ipairs(names) do
    lines[#lines + 1] = ([[
function @NAME(i32) -> (i32)
block bb0 name=NAME
  t1: i32 = arg<0>
  t2: i32 = xor t1, GlobalAddress:i32<ptr @NAME> 0
  t3: ch = ret t2]]):gsub("NAME", { NAME = spell(name) })
  end
  return shell.write(folder .. "/<b>&\".dag", table.concat(lines, "\n") .. "\n")
end

local function write_rules(folder)
  local name = table.concat(NAMES)
  return shell.write(folder .. "/*/\"<i>.lua",
    ('return { combine = { { name = %q, "(xor $a $b)", "(or $a $b)" } } }'):format(name)), name
end

describe("names", function()
  local folder = shell.tempdir()
  local input = write_module(folder, NAMES)
  local rules, rule_name = write_rules(folder)

  it("stay text in JSON", function()
    local text = shell.check { "rewrite", "--emit", "json", input }
    local module = json.decode(shell.check({ "python3", "-m", "json.tool" }, { stdin = text }))
    for i, name in ipairs(NAMES) do
      assert.same({ name, name }, { module.functions[i].name, module.functions[i].blocks[1].name })
    end
  end)

  it("stay text in DOT", function()
    local text = shell.check { "rewrite", "--emit", "dot", input }
    local drawn = shell.run({ "dot", "-Tjson" }, { stdin = text })
    assert.same({ 0, "" }, { drawn.status, drawn.stderr })
    local graph, labels = json.decode(drawn.stdout), {}
    for _, object in ipairs(graph.objects) do
      local lines = {}
      for _, stroke in ipairs(object._ldraw_) do
        lines[#lines + 1] = stroke.text
      end
      labels[table.concat(lines, "\n")] = true
    end
    assert.equal(6 * #NAMES, #graph.objects)
    for _, name in ipairs(NAMES) do
      assert.is_true(labels[name] and labels["bb0\n" .. name], name)
    end
  end)

  it("stay text in HTML", function()
    local page = shell.check { "rewrite", "--rules", "arm", "--rules", rules, "--emit", "html", input }
    assert.equal(#NAMES + 2, select(2, page:gsub("</script", "")))
    if shell.sanitized then
      return
    end
    local report = require "tests.pictures.browser"(page)
    assert.same({ {}, 2, input .. " – rewrite" }, { report.errors, report.scripts, report.title })
    for _, element in ipairs(report.elements) do
      assert.is_false(element == "img" or element == "b" or element == "i")
    end
    for i, name in ipairs(NAMES) do
      local f = report.functions[i]
      assert.same({ name, rule_name, rules .. ":1" }, { f.name, f.rewrites[1].rule, f.rewrites[1].place })
      assert.matches("bb0" .. name, f.read.text, 1, true)
    end
  end)

  it("stay text in C", function()
    assert.matches(("%s %s:1 "):format(rule_name, rules), hosts.compare(folder, { rules }, { input }), 1, true)
  end)

  it("stay text in assembly, or are refused", function()
    local work = shell.tempdir()
    shell.check { "rewrite", "--rules", "arm", write_module(work, QUOTABLE), "-o", work .. "/f.s" }
    shell.check { "clang-19", "--target=arm-linux-gnueabihf", "-c", work .. "/f.s", "-o", work .. "/f.o" }
    assert.equal(table.concat(QUOTABLE, "\n") .. "\n", shell.check { "llvm-nm-19", "-gnj", work .. "/f.o" })
    for i = 1, #NAMES - #QUOTABLE do
      local done = shell.rewrite("--rules", "arm", write_module(work, { NAMES[i] }))
      assert.same({ 1, "" }, { done.status, done.stdout })
      assert.matches("has a quote, a backslash or a control character", done.stderr)
    end
  end)
end)
