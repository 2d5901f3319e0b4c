-- Templates for records: multiclasses and shared defaults.
local core = require "rewrite.core"

local multiclass = {}

-- A record keeps the line of the call that made it under this key; see core/bind/datum.c.
local LINE = true

---The chunk name of the rule file that is running, which the loader sets.
---@type string?
multiclass.running = nil

---@param item any
---@return boolean
local function is_record(item)
  return type(item) == "table" and (type(item[1]) == "string" or type(item.name) == "string")
end

---Calls `visit` on each record in nested lists.
---@param list table
---@param visit fun(record: table)
local function each_record(list, visit)
  if is_record(list) then
    return visit(list)
  end
  for key, item in pairs(list) do
    if math.type(key) ~= "integer" or type(item) ~= "table" then
      error(("expected a list of records, but this one has %s under '%s'")
        :format(type(item), key), 0)
    end
  end
  for index = 1, #list do
    local item = list[index] or error(("item %d of a list of records is nil"):format(index), 0)
    each_record(item, visit)
  end
end

---@param record table
---@param defaults table<string, any>
local function fill_in(record, defaults)
  for key, default in pairs(defaults) do
    if record[key] == nil then
      record[key] = default
    elseif key == "requires" then
      record[key] = { default, record[key] }
    end
  end
end

---Puts the instance's name in front of the record's. An unnamed rule gets the instance's alone.
---@param record table
---@param prefix string
local function paste_name(record, prefix)
  if record.name then
    record.name = prefix .. record.name
  elseif record[1]:find "^[%w_.<>]*$" and not (record[2] and record[1]:find "^%d") then
    record[1] = prefix .. record[1]
  elseif prefix ~= "" then
    record.name = prefix
  end
end

---@class rewrite.Multiclass
---@field params string[]? the names of the arguments after the first
---@field own_name string? a name for the first
---@field [integer] table records, or lists of them
---@field [string] any defaults for the records

---Returns a function that takes a name and the parameters, and makes the records.
---@param template rewrite.Multiclass
---@return fun(name: string, ...: any): table[]
function multiclass.define(template)
  local params, defaults = template.params or {}, {}
  for key, value in pairs(template) do
    if type(key) == "string" and key ~= "params" and key ~= "own_name" then
      defaults[key] = value
    end
  end
  local records = multiclass.let(defaults, table.move(template, 1, #template, 1, {}))

  return function(name, ...)
    if type(name) ~= "string" then
      error("the first argument of a multiclass is a name, not " .. type(name), 2)
    elseif select("#", ...) > #params then
      error(("this multiclass takes a name and %d parameters"):format(#params), 2)
    end
    ---@type any[], table
    local given, arguments = { ... }, { [template.own_name or 1] = name }
    for index, param in ipairs(params) do
      arguments[param] = given[index] == nil and arguments or given[index]
    end
    local made = core.substitute(records, arguments)
    local line = core.top_level_line(multiclass.running)
    for _, record in ipairs(made) do
      paste_name(record, name)
      record[LINE] = line
    end
    return made
  end
end

---Returns copies of the records, with the defaults filled in.
---@param defaults table<string, any>
---@param records table a record, or nested lists of them
---@return table[]
function multiclass.let(defaults, records)
  local copies = {}
  each_record(records, function(record)
    local copy = {}
    for key, value in pairs(record) do
      copy[key] = value
    end
    fill_in(copy, defaults)
    copies[#copies + 1] = copy
  end)
  return copies
end

return multiclass
