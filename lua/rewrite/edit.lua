-- The methods that change a rules object.
--
-- An engine is loaded once. So the changes are kept as one more rule file, which includes the rest,
-- and each loads them all into a new engine. A change that does not load changes nothing.
local core = require "rewrite.core"
local loader = require "rewrite.loader"
local multiclass = require "rewrite.multiclass"

local edit = {}

---@class rewrite.Rules
local Rules = core.rules

local STAGES = { "combine", "lower", "select" }
local is_stage = { combine = true, lower = true, select = true }

---The changes have the shape of a rule file, whose lists are flat. Its `disable` may name its own
---rules, and a rule that `replace` made is in `replaced` too.
---@alias rewrite.Changes table<string, table>

---@type table<rewrite.Rules, rewrite.Changes>
edit.changes = setmetatable({}, { __mode = "k" })

---Leaves out the line that a multiclass notes in its records.
---@generic T
---@param value T
---@param depth integer?
---@return T
local function copy(value, depth)
  if type(value) ~= "table" then
    return value
  elseif depth == 100 then
    error("error: this table holds itself, or is nested too deeply", 0)
  end
  local result = {}
  for key, item in pairs(value) do
    if key ~= true then
      result[key] = copy(item, (depth or 0) + 1)
    end
  end
  return result
end

---@param rules rewrite.Rules
---@return rewrite.Changes
local function draft(rules)
  return copy(edit.changes[rules] or { disable = {}, replaced = {} })
end

---@param record any
---@return string?
local function name_of(record)
  return type(record) == "table" and (record.name or not record[2] and record[1]) or nil
end

---@param list table?
---@param name string?
---@return integer?
local function position_of(list, name)
  for index, item in ipairs(list or {}) do
    if name and (item == name or name_of(item) == name) then
      return index
    end
  end
end

---@param changes rewrite.Changes
---@return table
local function as_rule_file(changes)
  local file, disabled, is_own = copy(changes), {}, {}
  for _, section in ipairs { "instructions", table.unpack(STAGES) } do
    for index = #(file[section] or {}), 1, -1 do
      local name = name_of(file[section][index])
      if name and changes.disable[name] then
        is_own[name] = true
        if section == "instructions" then
          file[section][index].when = "false" -- other rules may still make it
        else
          table.remove(file[section], index)
        end
      end
    end
  end
  for name in pairs(changes.disable) do
    disabled[#disabled + 1] = not is_own[name] and not changes.replaced[name] and name or nil
  end
  for name in pairs(changes.replaced) do
    disabled[#disabled + 1] = name
  end
  table.sort(disabled)
  file.disable, file.replaced = disabled, nil
  for key, section in pairs(file) do
    file[key] = next(section) and section or nil
  end
  return file
end

---@param rules rewrite.Rules
---@param changes rewrite.Changes
local function commit(rules, changes)
  local specs = { table.unpack(loader.sources[rules] or {}) }
  specs[#specs + 1] = loader.named(as_rule_file(changes), "<added>")
  core.exchange(rules, core.load(loader.read(specs)))
  edit.changes[rules] = changes
end

---@param rules rewrite.Rules
---@return table<string, rewrite.Rule[]>
local function rules_by_name(rules)
  local by_name = {}
  for _, rule in ipairs(rules:list()) do
    by_name[rule.name] = by_name[rule.name] or {}
    table.insert(by_name[rule.name], rule)
  end
  return by_name
end

---Puts an item in a list, in the place of any that has its name.
---@param list table
---@param item any
local function put(list, item)
  list[position_of(list, type(item) == "string" and item or name_of(item)) or #list + 1] = item
end

---Names the rule if it has no name. It replaces any included rule that has the same.
---@param changes rewrite.Changes
---@param stage string
---@param rule table
---@param known table<string, rewrite.Rule[]>
local function put_rule(changes, stage, rule, known)
  local number = 0
  while not rule.name do
    number = number + 1
    local name = "added-" .. number
    rule.name = not known[name] and not changes.disable[name] and name or nil
  end
  known[rule.name] = known[rule.name] or {}
  for _, namesake in ipairs(known[rule.name]) do
    changes.replaced[rule.name] = changes.replaced[rule.name] or namesake.file ~= "<added>" or nil
  end
  changes.disable[rule.name] = nil
  put(changes[stage], rule)
end

---Adds a rule to a stage, by default `combine`; or adds all that a rule file's table holds.
---Anything with the same name gives way to it.
---@param stage rewrite.Stage
---@param rule rewrite.RuleRecord|rewrite.RuleList
---@overload fun(self: rewrite.Rules, addition: rewrite.RuleRecord|rewrite.RuleFile)
function Rules:add(stage, rule)
  local addition = stage --[[@as any]]
  if is_stage[stage] and type(rule) == "table" then
    addition = { [stage] = rule }
  elseif type(stage) ~= "table" or rule then
    error('expected a rule, as in rules:add { "(add $x 0)", "$x" } or rules:add("select", ...)', 2)
  elseif addition[1] then
    addition = { combine = addition }
  end
  local changes, known = draft(self), rules_by_name(self)
  for key, section in pairs(copy(addition)) do
    if key == "replaced" or type(section) ~= "table" then
      error(("'%s' is not a section of a rule file that holds a table"):format(key), 2)
    end
    changes[key] = changes[key] or {}
    if is_stage[key] or key == "instructions" or key == "aliases" then
      section = multiclass.let({}, section)
    end
    for _, item in ipairs(section) do
      ---@cast item any
      if key == "disable" then
        changes.disable[item] = true
      elseif is_stage[key] then
        put_rule(changes, key, item, known)
      else
        put(changes[key], item)
      end
    end
    for name, item in pairs(section) do
      if math.type(name) ~= "integer" then
        changes[key][name] = item
      end
    end
  end
  commit(self, changes)
end

---Puts a rule in the place of the one with this name, in each stage that has it.
---@param name string
---@param rule rewrite.RuleRecord
function Rules:replace(name, rule)
  local namesakes = rules_by_name(self)[name] or error(("no rule is called '%s'"):format(name), 2)
  if type(rule) ~= "table" then
    error('expected a rule, such as { "(add $x 0)", "$x" }', 2)
  end
  local addition = {}
  for _, old in ipairs(namesakes) do
    addition[old.stage] = copy(rule)
    addition[old.stage].name = name
  end
  self:add(addition)
end

---Turns rules off, by name.
---@param ... string
function Rules:disable(...)
  self:add { disable = { ... } }
end

---Undoes `disable`.
---@param ... string
function Rules:enable(...)
  local changes = draft(self)
  for _, name in ipairs { ... } do
    if not changes.disable[name] then
      error(("'%s' was not turned off by rules:disable"):format(name), 2)
    end
    changes.disable[name] = nil
  end
  commit(self, changes)
end

---Reads the rule files again, and keeps the changes made since.
function Rules:reload()
  commit(self, draft(self))
end

---Reads the rule files again, and drops the changes.
function Rules:reset()
  commit(self, { disable = {}, replaced = {} })
end

---Writes the changes as a rule file that includes the rules they were made to.
---@param path string
function Rules:save(path)
  require("rewrite.save")(path, loader.sources[self] or {}, as_rule_file(draft(self)))
end

return edit
