local hosts = require "tests.export.hosts"
local rw = require "rewrite"
local shell = require "tests.support.shell"

local EXAMPLE = shell.root .. "/examples/exported.c"

describe("an export", function()
  it("is the same on every run, and from Lua", function()
    local text = shell.check { "rewrite", "export-c", "--rules", "arm" }
    assert.is_true(text == shell.check { "rewrite", "export-c", "--rules", "arm" })
    assert.is_true(text == rw.load("arm"):export_c())
  end)

  it("switches on named operators, and names each rule with its line", function()
    local folder = shell.tempdir()
    shell.write(folder .. "/r.lua", [[
      return { combine = {
        { name = "first", "(sub (add $a $b) $b)", "$a" },
        { name = "second", "(sub (sub $a $b) $a)", "(sub 0 $b)" },
      } }]])
    hosts.export(folder, { "r.lua" })
    local text = shell.read(folder .. "/matcher.c")
    assert.matches("switch %(rw_node_op%(s, n_0%)%) {\n  case OP_add:.-rw_accept%(s, %d%); /%* first %(r.lua:2%) %*/"
      .. ".-case OP_sub:.-/%* second %(r.lua:3%) %*/", text)
  end)

  it("asks every kind of question as the loaded rules do", function()
    local folder = shell.tempdir()
    shell.write(folder .. "/r.lua", [=[
      return {
        types = { "tensor" },
        ops = {
          all = { "i32... -> i32" },
          tag = { "T -> T", attrs = { "a", "b" } },
          ["a.b"] = { "T -> T" },
          a_b = { "T -> T" },
        },
        fragments = { unused = { "$x", "(a.b $x)", when = "width(x) > 1" } },
        combine = {
          { "(all $a $b $c $d 5)", "$d" },
          { "(all 1 $b $rest...)", "(all $b $rest...)" },
          { '(tag<a=[1, [2]], b="x"> $x)', "$x" },
          { "(tag<a=v3i7> $x)", "(a_b $x)" },
          { "(tag<a=$n, b=$n> $x)", "(a.b $x)" },
          { "(a_b (a.b tensor:$x))", "$x" },
          { "(add nsw $x -9223372036854775808)", "$x" },
          { "(mul $x 3)", "(a_b $x)" },
          { "(mul $x 0)", "(a.b $x)" },
          { "(sext_inreg $x i24)", "(a_b $x)" },
        },
      }]=])
    local inputs = {}
    for i, text in ipairs {
      "(all $a $b $c $d 5)", "(all $a $b $c $d 6)", "(all 1 1 $c)", '(tag<a=[1, [2]], b="x"> $x)',
      '(tag<a=[1, [3]], b="x"> $x)', "(tag<a=v3i7> $x)", "(tag<a=7, b=7> $x)", "(a_b (unused tensor:$x))",
      "(a_b (a.b i8:$x))", "(add nsw i64:$x -9223372036854775808)", "(add i64:$x -9223372036854775808)",
      "(mul i128:$x 3)", "(mul i128:$x 0x10000000000000000)", "(mul $x 0)", "(sext_inreg $x i24)",
      "(sext_inreg $x i23)",
    } do
      inputs[i] = shell.write(("%s/%d.dag"):format(folder, i), text)
    end
    local transcript = hosts.compare(folder, { "r.lua" }, inputs)
    assert.is_nil(transcript:find "error")
    assert.is_nil(transcript:find "fired 0")
  end)

  it("keeps its features, and lives beside another under its own name", function()
    local folder = shell.tempdir()
    shell.write(folder .. "/r.lua",
      'return { features = { f = false }, combine = { { "(add $a 1)", "$a", requires = "f" } } }')
    shell.check({ "rewrite", "export-c", "--rules", "r.lua", "--features", "+f", "-o", "a.c" }, { cwd = folder })
    shell.check({ "rewrite", "export-c", "--rules", "r.lua", "--name", "other", "-o", "b.c" }, { cwd = folder })
    local program = hosts.link(folder, "host", EXAMPLE, "a.c", "b.c")
    assert.matches("ret t1", shell.check({ program }, { stdin = "(add $a 1)" }))
    assert.is_nil(shell.check({ "nm", program }):lower():find " lua")
  end)

  it("is refused by another version, and where a rule would compile differently", function()
    local folder = shell.tempdir()
    local text = rw.load({ combine = { { name = "r", "(add $a 1)", "$a" } } }):export_c()
    local function run(changed)
      shell.write(folder .. "/matcher.c", changed)
      return shell.run({ hosts.link(folder, "host", EXAMPLE, "matcher.c") }, { stdin = "(add $a 1)" }).stderr
    end
    assert.matches("exported by rewrite 0.0 .*export them again",
      run((text:gsub('%.version = ".-"', '.version = "0.0"'))))
    assert.matches("do not fit this engine at the rule 'r'", run((text:gsub("0x%x+}", "0x1}"))))
  end)

  it("uses a C host's declarations, and survives failed allocations", function()
    local folder, source = shell.tempdir(), shell.root .. "/tests/export/declaring.c"
    hosts.cc(folder, "-DEXPORT", source, "-o", "export", "-L", shell.build, "-lrewrite", "-Wl,-rpath," .. shell.build)
    shell.write(folder .. "/matcher.c", shell.check { folder .. "/export" })
    assert.matches("^error: the exported rules do not fit this engine at the operator 'twice'.*%(NEG %$a%)",
      shell.check { hosts.link(folder, "host", source, "matcher.c") })
  end)
end)
