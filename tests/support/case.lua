-- `.test` files: input, commands and expected output. docs/contributing.md gives the format.
local shell = require "tests.support.shell"

local case = {}

local NO_NEWLINE = "\n\\ no final newline\n"
local EXPECTATIONS = { "STDOUT", "STDERR", "EXIT" }
local IS_STEP = { FILE = true, RUN = true, STDOUT = false, STDERR = false, EXIT = false }

local function decode(body)
  return body:sub(-#NO_NEWLINE) == NO_NEWLINE and body:sub(1, -#NO_NEWLINE - 1) or body
end

local function encode(text)
  return (text == "" or text:sub(-1) == "\n") and text or text .. NO_NEWLINE
end

-- Returns the sections, each { kind, argument, line, body }, and the comment before them.
local function split(text)
  local sections, comment = {}, {}
  local lines, number = comment, 0
  for line in text:gmatch("[^\n]*\n?") do
    number = number + 1
    local kind, argument = line:match("^%-%-%- (%u%u%u+)%f[%s\0]%s*(.-)%s*$")
    if kind then
      lines = { kind = kind, argument = argument, line = number }
      sections[#sections + 1] = lines
    elseif line ~= "" then
      lines[#lines + 1] = line:gsub("\n?$", "\n", 1)
    end
  end
  for _, section in ipairs(sections) do
    section.body = table.concat(section)
  end
  return sections, table.concat(comment)
end

-- Returns the FILE and RUN sections, each RUN with its `expected` results, and the comment.
function case.parse(path)
  local sections, comment = split(shell.read(path))
  local steps, run = {}, nil
  for _, section in ipairs(sections) do
    local kind = section.kind
    local function check(condition, message)
      return condition or error(("%s:%d: %s %s"):format(path, section.line, kind, message), 0)
    end
    check(IS_STEP[kind] ~= nil, "is no kind of section")
    if IS_STEP[kind] then
      steps[#steps + 1] = section
      section.expected = {}
      run = kind == "RUN" and section or run
    else
      check(run, "comes before any RUN")
      check(not run.expected[kind], "is given twice for one RUN")
      run.expected[kind] = kind == "EXIT" and section.argument .. "\n" or section.body
    end
  end
  return run and steps or error(path .. ": there is no RUN section", 0), comment
end

local function replace(text, old, new)
  return (text:gsub(old:gsub("%p", "%%%0"), new))
end

-- Carries out the steps in a new folder, and gives each RUN its `actual` results.
local function perform(steps)
  local folder = shell.tempdir()
  local function portable(text)
    return encode(replace(replace(text, folder, "$PWD"), shell.root .. "/", "$ROOT/"))
  end
  for _, step in ipairs(steps) do
    if step.kind == "FILE" then
      shell.write(folder .. "/" .. step.argument, decode(step.body))
    else
      local result = shell.run({ "bash", "-c", step.argument .. "\n" .. step.body }, { cwd = folder })
      step.actual = {
        STDOUT = portable(result.stdout),
        STDERR = portable(result.stderr),
        EXIT = result.status .. "\n",
      }
    end
  end
end

local function default(kind)
  return kind == "EXIT" and "0\n" or ""
end

local function diff(kind, expected, actual)
  local wanted = shell.write(shell.tempdir() .. "/expected", expected)
  local argv = { "diff", "-au", "-L", "expected " .. kind, "-L", "actual " .. kind, wanted, "-" }
  return shell.run(argv, { stdin = actual }).stdout
end

-- Runs a file, and returns a description of how it differs from what it expects, if it does.
function case.differences(path)
  local steps = case.parse(path)
  perform(steps)
  local report = {}
  for _, step in ipairs(steps) do
    local heading = ("%s:%d: %s\n"):format(path, step.line, step.argument)
    for _, kind in ipairs(step.actual and EXPECTATIONS or {}) do
      local expected = step.expected[kind] or default(kind)
      if expected ~= step.actual[kind] then
        report[#report + 1] = heading .. diff(kind, expected, step.actual[kind])
        heading = ""
      end
    end
  end
  return report[1] and table.concat(report)
end

-- Runs a file, and makes what happened its expectations. Returns whether that changed it.
function case.update(path)
  local steps, comment = case.parse(path)
  perform(steps)
  local parts = { comment }
  for _, step in ipairs(steps) do
    parts[#parts + 1] = ("--- %s %s"):format(step.kind, step.argument):gsub(" $", "") .. "\n" .. step.body
    for _, kind in ipairs(step.actual and EXPECTATIONS or {}) do
      if step.actual[kind] ~= default(kind) then
        parts[#parts + 1] = "--- " .. kind .. (kind == "EXIT" and " " or "\n") .. step.actual[kind]
      end
    end
  end
  local text = table.concat(parts)
  return text ~= shell.read(path) and shell.write(path, text) ~= nil
end

return case
