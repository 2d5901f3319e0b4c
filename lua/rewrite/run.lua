-- The interpreter as methods of graphs: see docs/run.md.
local core = require "rewrite.core"

local run = {}

---@class rewrite.RunOptions
---@field [integer] number|string|boolean the arguments
---@field call string?
---@field max_steps integer?
---@field memory string[]?
---@field allocated boolean?
---@field undef integer?
---@field stream file*?

---@class rewrite.RunReport
---@field results string[]
---@field types string[]
---@field memory string[]
---@field counts table<string, integer>
---@field status integer?
---@field output string?

local option_names =
  { call = true, max_steps = true, memory = true, undef = true, stream = true, allocated = true }

---@param argument number|string|boolean
---@return string
local function as_text(argument)
  if type(argument) == "boolean" then
    return argument and "1" or "0"
  end
  return math.type(argument) == "float" and ("%.17g"):format(argument) or tostring(argument)
end

---@param graph rewrite.Graph
---@param options rewrite.RunOptions
---@return rewrite.RunReport
function run.execute(graph, options)
  local arguments, output = {}, {}
  for key, value in pairs(options) do
    if math.type(key) == "integer" then
      arguments[key] = as_text(value)
    elseif not option_names[key] then
      error(("unknown option '%s'"):format(key), 2)
    end
  end
  local stream = options.stream
  local function write(text)
    if stream then
      assert(stream:write(text))
    else
      table.insert(output, text)
    end
  end
  local memory = options.memory or {}
  local report = core.interpret(graph, options.call, arguments, memory, options.max_steps,
    options.undef, write, options.allocated)
  report.output = not stream and table.concat(output) or nil
  return report
end

local special_floats = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param text string
---@param type string
---@return number|string
local function as_value(text, type)
  if type:find "^b?f%d" then
    local number = special_floats[text] or tonumber(text)
    return number and type == "f32" and string.unpack("f", string.pack("f", number))
      or number or text
  end
  local integer = not type:find "^v" and tonumber(text)
  return math.type(integer) == "integer" and tostring(integer) == text and integer or text
end

---@param graph rewrite.Graph
---@param ... number|string|boolean
---@return number|string ...
function run.values(graph, ...)
  local report = run.execute(graph, { stream = io.stdout, ... })
  local values = {}
  for i, text in ipairs(report.results) do
    values[i] = as_value(text, report.types[i])
  end
  return table.unpack(values)
end

return run
