-- Values as text for people, and tables as Lua source.
local show = {}

local WIDTH = 100

local keywords = {}
for word in ([[and break do else elseif end false for function goto if in local nil not or repeat
  return then true until while]]):gmatch "%a+" do
  keywords[word] = true
end
show.keywords = keywords

-- These keys come first, in this order: a record's name, and the sections of a rule file.
local leading = { "name", "include", "disable" }

---@param value table
---@return any[]
local function keys_of(value)
  local keys, is_listed = {}, {}
  local function add(key)
    if not is_listed[key] and rawget(value, key) ~= nil then
      keys[#keys + 1], is_listed[key] = key, true
    end
  end
  for _, key in ipairs(leading) do
    add(key)
  end
  for index = 1, rawlen(value) do
    add(index)
  end
  local others = {}
  for key in next, value do
    others[#others + 1] = not is_listed[key] and key or nil
  end
  table.sort(others, function(a, b)
    return type(a) .. tostring(a) < type(b) .. tostring(b)
  end)
  add(false)
  return table.move(others, 1, #others, #keys + 1, keys)
end

---@param value any
---@param indent string
---@param open table<table, true> the tables that it lies in
---@param depth number how many more levels to show
---@return string
local function spell(value, indent, open, depth)
  local metatable = debug.getmetatable(value)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" or metatable and metatable.__tostring then
    return (tostring(value):gsub("\n$", ""):gsub("\n", "\n" .. indent))
  elseif next(value) == nil then
    return "{}"
  elseif open[value] or depth == 0 then
    return "{...}"
  end
  open[value] = true
  local entries, next_index = {}, 1
  for _, key in ipairs(keys_of(value)) do
    local label = ""
    if key == next_index then
      next_index = next_index + 1
    elseif type(key) == "string" and key:find "^[%a_][%w_]*$" and not keywords[key] then
      label = key .. " = "
    else
      label = ("[%s] = "):format(spell(key, indent, open, 0))
    end
    entries[#entries + 1] = label .. spell(rawget(value, key), indent .. "  ", open, depth - 1)
  end
  open[value] = nil
  local line = "{ " .. table.concat(entries, ", ") .. " }"
  if #indent + #line <= WIDTH and not line:find "\n" then
    return line
  end
  return ("{\n%s  %s,\n%s}"):format(indent, table.concat(entries, ",\n  " .. indent), indent)
end

---Any value; for plain data, this is Lua source.
---@param value any
---@param depth integer? how many levels of tables to show
---@return string
function show.value(value, depth)
  return spell(value, "", {}, depth or math.huge)
end

---@param thing { name: string, file: string?, line: integer? }
---@return string
function show.origin(thing)
  local line = thing.line and ":" .. thing.line or ""
  return thing.file and ("%s (%s%s)"):format(thing.name, thing.file, line) or thing.name
end

---@param part any a pattern, a condition, a list of those, or a function
---@return string
local function part_text(part)
  if type(part) ~= "table" then
    return type(part) == "function" and "a function" or tostring(part)
  end
  local texts = {}
  for index, item in ipairs(part) do
    texts[index] = part_text(item)
  end
  return #texts == 0 and "nothing" or table.concat(texts, ", ")
end

---@param rule rewrite.Rule
---@return string
function show.rule(rule)
  local record = rule.record
  return ("%s: %s => %s%s%s"):format(
    show.origin(rule),
    part_text(record.pattern or record[1]),
    part_text(record.pattern and (record.asm or rule.name) or record[2]):gsub("%s*\n%s*", "; "),
    record.when and " when " .. part_text(record.when) or "",
    rule.disabled and " [disabled]" or ""
  )
end

---@param definition rewrite.Definition
---@return string
function show.definition(definition)
  local attrs = table.concat(definition.attrs or {}, ", ")
  local body = definition.record and show.value(definition.record)
    or definition.signature and definition.signature .. (attrs ~= "" and "; with " .. attrs or "")
  return ("%s %s%s"):format(definition.kind, show.origin(definition), body and ": " .. body or "")
end

---@param rules rewrite.Rules
---@return string
function show.rules(rules)
  local counts, names = { combine = 0, lower = 0, select = 0 }, {}
  for _, rule in ipairs(rules:list()) do
    counts[rule.stage] = counts[rule.stage] + (rule.disabled and 0 or 1)
  end
  for index, source in ipairs(require("rewrite.loader").sources[rules] or {}) do
    names[index] = " " .. (type(source) == "string" and source or "<table>")
  end
  return ("rules%s: %d combine, %d lower, %d select")
    :format(table.concat(names, ","), counts.combine, counts.lower, counts.select)
end

---@param f rewrite.Function
---@return string
show["function"] = function(f)
  return ("function %s: %d nodes"):format(f:name(), #f:nodes())
end

---@param step rewrite.Step
---@return string
function show.step(step)
  return ("%d. %s: %s: %s => %s")
    :format(step.number, step.rule.stage, show.origin(step.rule), step.before, step.after)
end

---In the order in which they run.
show.phases = { "load", "read", "combine", "lower", "select", "schedule", "allocate", "emit" }

---@param stats { ms: table<string, number>, rewrites: table<string, integer> }
---@return string
function show.stats(stats)
  local lines, total = { ("%-10s %10s %10s"):format("stage", "ms", "rewrites") }, 0
  for _, phase in ipairs(show.phases) do
    if stats.ms[phase] then
      total = total + stats.ms[phase]
      local line = ("%-10s %10.3f %10s"):format(phase, stats.ms[phase], stats.rewrites[phase] or "")
      lines[#lines + 1] = line:gsub(" +$", "")
    end
  end
  lines[#lines + 1] = ("%-10s %10.3f"):format("total", total)
  return table.concat(lines, "\n")
end

return show
