-- What was typed: Lua, or an expression to see the code of.
local session = require "rewrite.repl.session"
local show = require "rewrite.show"

local entry = {}

---@param text string
---@return function?
---@return string? problem
local function compile_lua(text)
  local chunk, first_problem = load("return " .. text, "=stdin", "t")
  if chunk then
    return chunk
  end
  local statements, problem = load(text, "=stdin", "t")
  return statements, (first_problem or ""):find "<eof>$" and first_problem or problem
end

---`(add -1 -2)` is both, and is an expression unless `add` means something to Lua.
---@param text string
---@param problem string? what Lua finds wrong with it
---@return boolean
local function is_expression(text, problem)
  local word, after = text:match "^%s*%(%s*([%a_][%w_]*)%s*(.?)"
  if not word then
    return text:find "^%s*%$" ~= nil
  elseif show.keywords[word] or rawget(_G, word) ~= nil then
    return problem ~= nil and session.names()[word] ~= nil
      and (not problem:find "<eof>$" or after == "")
  end
  return session.names()[word] ~= nil or problem ~= nil and not problem:find "<eof>$"
end

---@param text string
---@return boolean
local function is_balanced(text)
  text = text:gsub('"[^"\n]*"', ""):gsub(";[^\n]*", "")
  return select(2, text:gsub("%(", "")) <= select(2, text:gsub("%)", ""))
end

---Returns the function to run, or nothing if the entry goes on in the next line.
---@param text string
---@param is_last boolean there is no next line
---@return function?
function entry.compile(text, is_last)
  local chunk, problem = compile_lua(text)
  if is_expression(text, not chunk and problem or nil) then
    return (is_last or is_balanced(text)) and function()
      session.try_expression(text)
    end or nil
  elseif not chunk and (is_last or not assert(problem):find "<eof>$") then
    error(problem, 0)
  end
  return chunk
end

return entry
