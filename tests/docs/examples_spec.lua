-- Runs the examples in README.md and docs/: see "Examples in the docs" in docs/contributing.md.
-- Not under sanitizers: the examples link against the build as a user would.
local lfs = require "lfs"
local shell = require "tests.support.shell"

local function blocks_of(text)
  local blocks, open, number = {}, nil, 0
  for line in text:gmatch "([^\n]*)\n" do
    number = number + 1
    if open and line == "```" then
      blocks[#blocks + 1], open = open, nil
    elseif open then
      open[#open + 1] = line
    elseif line:find "^```" then
      open = { line = number, language = line:match "^```(%S*)", word = line:match "^```%S+ (%S+)" }
    end
  end
  return blocks
end

-- Whether the lines from `a` and `e` on agree, where an expected "..." stands for any lines.
local function agree(actual, expected, a, e)
  if expected[e] == "..." then
    return agree(actual, expected, a, e + 1) or actual[a] and agree(actual, expected, a + 1, e)
  end
  local function words(line)
    return line and line:gsub("%s+", " "):gsub(" $", "")
  end
  return words(actual[a]) == words(expected[e]) and (not actual[a] or agree(actual, expected, a + 1, e + 1))
end

local function check(command, input, expected, folder)
  local env = { PKG_CONFIG_PATH = folder, LD_LIBRARY_PATH = shell.build }
  local output = shell.run({ "bash", "-c", "exec 2>&1\n" .. command }, { cwd = folder, stdin = input, env = env }).stdout
  local actual = {}
  for line in output:gsub("[^\n]$", "%0\n"):gmatch "([^\n]*)\n" do
    actual[#actual + 1] = line
  end
  if not agree(actual, expected, 1, 1) then
    error(("$ %s\n--- the page says\n%s\n--- it printed\n%s"):format(command, table.concat(expected, "\n"), output), 0)
  end
end

local function run_console(block, folder)
  local runs = {}
  for _, line in ipairs(block) do
    local run = runs[#runs]
    if line:find "^%$ " then
      runs[#runs + 1] = { command = line:sub(3), input = "" }
    elseif assert(run, "a console block starts with a command").command:find "\\$" then
      run.command = run.command .. "\n" .. line
    elseif run.command:find "rewrite repl" and line:find "^>>? " then
      run.input = run.input .. line:match " (.*)" .. "\n"
    else
      run[#run + 1] = line
    end
  end
  for _, run in ipairs(runs) do
    check(run.command, run.input, run, folder)
  end
end

local function run_lua(block, folder)
  local expected = {}
  for _, line in ipairs(block) do
    expected[#expected + 1] = line:match "%-%-> (.*)"
  end
  check("lua5.4 - || echo failed", table.concat(block, "\n"), expected, folder)
end

-- It looks like the repository after `make`, and pkg-config finds the library in it.
local function new_folder()
  local folder = shell.tempdir()
  for _, name in ipairs { "examples", "rules", "targets", "tests", "core", "scripts" } do
    assert(lfs.link(shell.root .. "/" .. name, folder .. "/" .. name, true))
  end
  assert(lfs.link(shell.build, folder .. "/build", true))
  shell.write(folder .. "/rewrite.pc", "Name: rewrite\nDescription:\nVersion: 0\nCflags: -Icore/include\nLibs: -Lbuild -lrewrite\n")
  return folder
end

for page in shell.check({ "sh", "-c", "ls *.md docs/*.md 2>/dev/null || true" }):gmatch "[^\n]+" do
  local folder = new_folder()
  for _, block in ipairs(blocks_of(shell.read(page))) do
    if block.word or block.language == "console" then
      it(page .. ":" .. block.line, function()
        if block.word == "run" then
          run_lua(block, folder)
        elseif block.word then
          shell.write(folder .. "/" .. block.word, table.concat(block, "\n") .. "\n")
        else
          run_console(block, folder)
        end
      end)
    end
  end
end
