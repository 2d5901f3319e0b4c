-- What the commands share.
local core = require "rewrite.core"
local rw = require "rewrite"

local common = {}

---Ends the command for wrong usage.
---@param message string
function common.misuse(message)
  error({ usage = message }, 0)
end

---Loads the rules that the options name.
---@param options { rules: string[], features: string[] }
---@return rewrite.Rules
function common.load_rules(options)
  -- Nearly all that loading allocates stays alive until it ends.
  collectgarbage "stop"
  local rules = rw.load(table.unpack(options.rules))
  collectgarbage "restart"
  collectgarbage("step", -math.floor(collectgarbage "count")) -- wait until the heap has doubled
  local is_set, problem = pcall(rules.set_features, rules, table.concat(options.features, ","))
  if not is_set then
    common.misuse((tostring(problem):gsub("^error: ", "--features: ")))
  end
  return rules
end

---Writes a file whole or not at all; with no path, or "-", writes standard output.
---@param path string?
---@param text string
function common.write(path, text)
  local is_written, problem
  if path and path ~= "-" then
    is_written, problem = core.write_file(path, text)
  else
    is_written, problem = io.stdout:write(text)
    if is_written then
      is_written, problem = io.stdout:flush()
    end
  end
  if not is_written then
    error(("%s: error: cannot write it: %s"):format(path or "<stdout>", problem), 0)
  end
end

---@param rule rewrite.Rule
---@return string
function common.describe(rule)
  return require("rewrite.report").describe(rule)
end

return common
