-- Rules that were wrong in production compilers, each beside its right twin.
local rw = require "rewrite"
local shell = require "tests.support.shell"

local INSTRUCTIONS = [[
  classes = { R = { types = { "i32" }, registers = { "R0", "R1" } }, X = { types = { "i64" }, registers = { "X0", "X1" } } },
  immediates = {
    u5 = { "is_uint(v, 5)", type = "i32" }, u16 = { "is_uint(v, 16)", type = "i32" },
    from1 = { "v >= 1 and v <= 65536", type = "i32" }, word = { "true", type = "i32" },
  },
  instructions = {
    { "RSBSHL", outs = "R:$d", ins = "word:$c R:$x u5:$n", means = "(sub $c (shl $x $n))" },
    { "CMPLE", outs = "R:$d", ins = "R:$x word:$c", means = "(setle $x $c)" },
    { "CMPLT", outs = "R:$d", ins = "R:$x from1:$c", means = "(setlt $x $c)" },
    { "LSR", outs = "R:$d", ins = "R:$x u5:$n", means = "(select $n (srl $x $n) 0)" },
    { "ADDLSR", outs = "R:$d", ins = "R:$x R:$y u5:$n", means = "(add $x (select $n (srl $y $n) 0))" },
    { "ORSHL", outs = "R:$d", ins = "R:$x R:$y u5:$n", means = "(or $x (shl $y $n))" },
    { "LDPOST", outs = "X:$v R:$next", ins = "R:$p", means = { "(load $p)", "(add $p 8)" } },
    { "BORROW", outs = "R:$d", ins = "X:$x X:$y", means = "(setult $x $y)" },
  },]]

-- The name; the rule set that it extends, if any; the stage; the wrong rule; the right one.
local CASES = {
  { "W1", "arm", "select",
    [["(load (add $p (srl (mul $x 74560) 8)))", "(i32 (LDRrs $p 0 (mul $x 1165) LSL 6))"]],
    [["(load (add $p (srl (mul $x 74560) 8)))", "(i32 (LDRrs $p 0 (mul $x 74560) LSR 8))"]] },
  { "W2", "arm", "select",
    [["(add (mul $x 74560) (and (srl $y 14) 1020))", "(ADDrsi (mul $x 1165) (UBFX $y 16 8) LSL 2)"]],
    [["(add (mul $x 74560) (and (srl $y 14) 1020))", "(ADDrsi (mul $x 74560) (UBFX $y 16 8) LSL 2)"]] },
  { "W3", nil, "select", [["(sub (shl $x u5:$n) imm:$c)", "(RSBSHL $c $x $n)"]], [["(sub imm:$c (shl $x u5:$n))", "(RSBSHL $c $x $n)"]] },
  { "W4", nil, "select", [["(setlt $x imm:$c)", "(CMPLE $x {c - 1})"]],
    [["(setlt $x imm:$c)", "(CMPLE $x {c - 1})", when = "c > -0x80000000"]] },
  { "W5", "arm", "select", [["(sra (and $x 0xff0) 4)", "(SBFX $x 4 8)"]], [["(sra (and $x 0xff0) 4)", "(UBFX $x 4 8)"]] },
  { "W6", "arm", "select", [["(and (srl $x imm0_31:$n) 255)", "(UBFX $x $n 8)"]],
    [["(and (srl $x imm0_31:$n) 255)", "(UBFX $x $n 8)", when = "n + 8 <= 32"]] },
  { "W7", "arm", "select", [["(middle_product $x (sext_inreg $y vt:$t))", "(SMULWB $x $y)"]],
    [["(middle_product $x (sext_inreg $y i16))", "(SMULWB $x $y)"]] },
  { "W8", nil, "select", [["(add $x (srl $y u5:$n))", "(ADDLSR $x $y $n)"]],
    [["(add $x (srl $y u5:$n))", "(ADDLSR $x $y $n)", when = "n > 0"]] },
  { "W9", nil, "select", [["(post_load $p imm:$c)", "(LDPOST $p)"]], [["(post_load $p 8)", "(LDPOST $p)"]] },
  { "W12", nil, "select", [["(setlt $x u16:$c)", "(CMPLT $x $c)"]], [["(setlt $x from1:$c)", "(CMPLT $x $c)"]] },
  { "W13", nil, "combine", [["(sub $x (shl (shl $x $c) $c))", "0"]], [["(sub (shl (shl $x $c) $c) (shl (shl $x $c) $c))", "0"]] },
  { "W14", nil, "combine", [["(shl (add $x $x) imm:$c)", "(shl $x {unsigned(c) + 1})"]],
    [["(shl (add $x $x) imm:$c)", "(shl $x {unsigned(c) + 1})", when = "ult(unsigned(c), width(x) - 1)"]] },
  { "W15", nil, "select", [["(srl $x u5:$n)", "(LSR $x $n)"]], [["(srl $x u5:$n)", "(LSR $x $n)", when = "n ~= 0"]] },
  { "W16", nil, "select", [["(or $x (shl $y imm:$n))", "(ORSHL $x $y $n)"]], [["(or $x (shl $y u5:$n))", "(ORSHL $x $y $n)"]] },
  { "W17", nil, "combine", [["(select (seteq $x 0) 0 (cttz $x))", "(and (cttz $x) {width(x) - 1})"]],
    [["(select (seteq $x 0) 0 (cttz $x))", "(and (cttz $x) {width(x) - 1})", when = "is_pow2(width(x))"]] },
  { "W18", nil, "combine", [["(i64 (zext (shl i32:$x imm:$c)))", "(shl (zext $x) $c)"]],
    [["(i64 (zext (shl nuw i32:$x imm:$c)))", "(shl (zext $x) $c)"]] },
  { "W19", nil, "select", [["(setult i32:$x $y)", "(BORROW (anyext $x) (anyext $y))"]],
    [["(setult i32:$x $y)", "(BORROW (zext $x) (zext $y))"]] },
  { "W21", nil, "combine", [["(select i1:$m (i32 (load<volatile=1> $p)) $y)", "(select $m (load<volatile=0> $p) $y)"]],
    [["(select i1:$m (i32 (load<volatile=0> $p)) $y)", "(select $m (load $p) $y)"]] },
  { "W22", nil, "combine", [["(i8 (trunc (i32 (load<volatile=1> $p))))", "(load $p)"]],
    [["(i8 (trunc (i32 (load<volatile=0> $p))))", "(load $p)"]] },
  { "W24", "arm", "aliases", [["sub${s}${cond} $rd, $b, $a", "(SUBrr $rd $a $b)"]], [["rsb${s}${cond} $rd, $b, $a", "(SUBrr $rd $a $b)"]] },
  { "W24 by its meaning", "arm", "aliases", [["neg $rd, $a", "(SUBri $rd $a 0)", means = "(ineg $a)"]],
    [["neg $rd, $a", "(RSBri $rd $a 0)", means = "(ineg $a)"]] },
}

local function rule_file(base, stage, rule)
  local path = shell.tempdir() .. "/rules.lua"
  local start = base and ("include = { '%s' },"):format(base) or INSTRUCTIONS
  shell.write(path, ("return { %s %s = { { name = 'rule', %s } } }"):format(start, stage, rule))
  return path
end

local function verify(path)
  local outcome = shell.rewrite("verify", "--rules", path, "--json")
  assert.equal("", outcome.stderr)
  local verdicts = require("dkjson").decode(outcome.stdout)
  assert.equal(1, #verdicts)
  assert.equal(verdicts[1].verdict == "refuted" and 1 or 0, outcome.status)
  return verdicts[1]
end

-- The commands must print what the counterexample says, or fail if it is a constant that does not fit.
local function check_commands(witness)
  for run, lines in pairs { [witness.before] = witness.expected, [witness.after] = witness.actual } do
    local outcome = shell.run { "bash", "-c", run.command }
    local printed = outcome.stderr:match("undefined behaviour") or outcome.stdout:gsub("\n$", "")
    assert.equal(table.concat(lines, "\n"), printed, run.command .. "\n" .. outcome.stderr)
  end
end

describe("rewrite verify", function()
  for _, case in ipairs(CASES) do
    local name, base, stage, wrong, right = table.unpack(case, 1, 5)
    it("refutes " .. name .. ", and proves its twin", function()
      local verdict = verify(rule_file(base, stage, wrong))
      assert.equal("refuted", verdict.verdict, verdict.reason)
      check_commands(verdict.counterexample)
      verdict = verify(rule_file(base, stage, right))
      assert.equal("proved", verdict.verdict, verdict.reason)
    end)
  end
end)

describe("the engine", function()
  local function combine(rules, text)
    local loaded = rw.load { combine = rules }
    return loaded:apply(rw.parse(text, loaded)):emit("expr")
  end

  it("stops W20, a rule beside its inverse", function()
    local masked, shifted = "(shl (and $x $m) $n)", "(and (shl $x $n) (shl $m $n))"
    local rules = { { masked, shifted }, { shifted, masked } }
    assert.error_matches(function() combine(rules, "(shl (and $x $m) $n)") end, "combine%[1%]")
  end)

  it("keeps W22 from a volatile load", function()
    local rules = { { "(i8 (trunc (i32 (load $p))))", "(load $p)" } }
    assert.not_matches("trunc", combine(rules, "(i8 (trunc (i32 (load $p))))"))
    assert.matches("trunc", combine(rules, "(i8 (trunc (i32 (load<volatile=1> $p))))"))
  end)

  it("keeps W23 from a load that has another user", function()
    local rules = { { "(build_pair (i32 (load $p)) (load (add $p 4)))", "(load $p)" } }
    assert.not_matches("build_pair", combine(rules, "(build_pair (i32 (load $p)) (load (add $p 4)))"))
    assert.matches("build_pair", combine(rules, "(add (build_pair (i32 (load $p)):$low (load (add $p 4))) (zext $low))"))
  end)
end)
