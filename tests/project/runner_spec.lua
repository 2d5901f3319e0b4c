-- The test runner must notice every kind of failure.
-- Not under sanitizers: no code of the product runs here.
local shell = require "tests.support.shell"

local function run(name, text, ...)
  local file = shell.write(shell.tempdir() .. "/" .. name, text)
  return shell.run { shell.root .. "/scripts/run-tests", file, ... }, file
end

local function assert_fails(reason, name, text)
  local result = run(name, text)
  assert.matches(reason, result.stdout, 1, true)
  assert.matches("\n%d+ passed, 1 failed\n$", result.stdout)
  assert.equal(1, result.status)
end

describe("a .test file", function()
  it("passes when all is as expected", function()
    local result = run("a.test", "--- FILE d/x\nhi\n--- RUN cat d/x\nexit 3\n--- STDOUT\nhi\n--- EXIT 3\n")
    assert.same({ status = 0, stdout = "1 passed, 0 failed\n", stderr = "" }, result)
  end)

  for reason, text in pairs {
    ["-ho\n    +hi\n"] = "--- RUN echo hi\n--- STDOUT\nho\n",
    ["+\\ no final newline"] = "--- RUN printf hi\n--- STDOUT\nhi\n",
    ["actual STDERR"] = "--- RUN echo hi >&2\n",
    ["a.test:2: false"] = "--- RUN true\n--- RUN false\n",
    ["there is no RUN"] = "--- FILE x\n",
    ["RUNN is no kind of section"] = "--- RUN true\n--- RUNN false\n",
    ["STDOUT is given twice"] = "--- RUN true\n--- STDOUT\nhi\n--- STDOUT\n",
  } do
    it("fails with " .. reason:gsub("%s+", " "), function()
      assert_fails(reason, "a.test", text)
    end)
  end

  it("is updated to what happens, and then passes", function()
    local head = "Why.\n--- RUN echo $PWD $ROOT/x; printf no >&2; exit 2\n"
    local _, file = run("a.test", head .. "--- STDOUT\nold\n", "--update")
    local tail = "--- STDOUT\n$PWD $ROOT/x\n--- STDERR\nno\n\\ no final newline\n--- EXIT 2\n"
    assert.equal(head .. tail, shell.read(file))
    assert.equal(0, run("a.test", head .. tail).status)
  end)
end)

describe("a spec", function()
  for reason, text in pairs {
    ["Expected objects to be equal"] = "it('x', function() assert.equal(1, 2) end)",
    ["SKIP"] = "it('x', function() end) pending('y')",
    ["after 0 tests"] = "",
    ["after 1 tests"] = "it('x', function() end) it('y', function() os.execute('kill $PPID') end)",
    ["no-such-tool"] = "it('x', function() require('tests.support.shell').run { 'no-such-tool' } end)",
  } do
    it("fails with " .. reason, function()
      assert_fails(reason, "a_spec.lua", text)
    end)
  end
end)
