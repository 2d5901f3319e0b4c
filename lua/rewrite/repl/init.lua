-- The loop of the REPL: see docs/repl.md.
local complete = require "rewrite.repl.complete"
local core = require "rewrite.core"
local entry = require "rewrite.repl.entry"
local session = require "rewrite.repl.session"

local EINTR = 4

---@return table
local function load_prompt()
  local path = core.own_file("rewrite-prompt.so", "lib/rewrite/rewrite-prompt.so")
  local open, problem = package.loadlib(path or "rewrite-prompt.so", "luaopen_rewrite_prompt")
  return (open or error("error: cannot start the REPL: " .. tostring(problem), 0))()
end

---@return string?
local function history_file()
  local home = os.getenv "HOME"
  local path = os.getenv "REWRITE_HISTORY" or home and home .. "/.rewrite_history"
  return path ~= "" and path or nil
end

---@return string|false|nil line false after Ctrl-C
local function read_plain_line()
  local line, _, code = io.stdin:read "l"
  return code ~= EINTR and line and (line:gsub("^\239\187\191", ""):gsub("\r$", ""))
end

---@param problem any
---@return string
local function describe_error(problem)
  local is_shown, text = pcall(session.format, problem)
  return ((is_shown and text or "an error that cannot be shown"):gsub("^stdin:1: ", ""))
end

---@param rules rewrite.Rules
---@param graph rewrite.Graph?
return function(rules, graph)
  local prompt, history = load_prompt(), history_file()
  local editor <close> = prompt.editor(history)
  local stdout, stderr = io.stdout, io.stderr
  session.start(rules, graph)
  if editor then
    stdout:write(("rewrite %s, %s. Type help() for help, and Ctrl-D to leave.\n")
      :format(core.version, _VERSION))
  end

  ---@param action function
  ---@return any
  local function attempt(action)
    local is_done, outcome = prompt.call(describe_error, action)
    stdout:flush()
    if is_done then
      return outcome
    elseif is_done == nil then
      stderr:write(editor and "\n" or "", "interrupted\n")
    else
      stderr:write(outcome:find "^[^\n]*%f[%a]error: " and "" or "error: ", outcome, "\n")
    end
  end

  local pending ---@type string?
  repeat
    local line
    if editor then
      line = editor:read(pending and ">> " or "> ", complete)
      if not line then
        stdout:write "\n"
      elseif line:find "%S" then
        editor:remember(line, history)
      end
    else
      line = read_plain_line()
    end
    local text = line and (pending and pending .. "\n" .. line or line) or line == nil and pending
    pending = text and attempt(function()
      local action = entry.compile(text, line == nil)
      if not action then
        return text
      end
      session.run(action)
    end) or nil
  until line == nil
end
