-- Tab at the prompt: Lua's names in code, and the rules' names in strings and expressions.
local session = require "rewrite.repl.session"
local show = require "rewrite.show"

local WIDTH, MOST_LISTED = 80, 200

local node_fields =
  { "op", "type", "id", "index", "value", "attrs", "flags", "operands", "results" }

---The table in which a value's fields or methods are, found without running any code.
---@param value any
---@return table
local function members_of(value)
  local members = {}
  local metatable = debug.getmetatable(value) or {}
  local inherited = metatable.__index
  if metatable.__name == "rewrite.node" then
    inherited = require("rewrite.core").node
    for _, field in ipairs(node_fields) do
      members[field] = true
    end
  end
  for _, source in ipairs { inherited or {}, value } do
    for key, member in next, type(source) == "table" and source or {} do
      members[key] = member
    end
  end
  return members
end

---@param line string
---@return string word what has been typed of the name
---@return table candidates as keys
local function candidates_for(line)
  local code = line:gsub('"[^"]*"', '""'):gsub("'[^']*'", '""')
  local string_so_far = code:gsub('""', ""):match "[\"'](.*)"
  if string_so_far or line:find "^%s*%(" then
    local names = session.names()
    if not string_so_far or string_so_far:find "[( ]" then
      return line:match "[%w_]*$", names
    end
    local rules = rawget(_G, "rules")
    for _, rule in ipairs(next(names) and rules:list() or {}) do
      names[rule.name] = "rule"
    end
    return string_so_far, names
  end
  local path, word = line:match "([%w_.:]-)([%w_]*)$"
  local members = members_of(_G)
  for name in path:gmatch "[%w_]+" do
    members = members_of(members[name])
  end
  for keyword in pairs(path == "" and show.keywords or {}) do
    members[keyword] = true
  end
  return word, members
end

---@param names string[]
---@return string
local function in_columns(names)
  local width = 0
  for _, name in ipairs(names) do
    width = math.max(width, #name + 2)
  end
  local columns, cells = math.max(WIDTH // width, 1), {}
  for index = 1, math.min(#names, MOST_LISTED) do
    local name = names[index]
    cells[index] = name .. (index % columns == 0 and "\n" or (" "):rep(width - #name))
  end
  local rest = #names > MOST_LISTED and ("\nand %d more"):format(#names - MOST_LISTED) or ""
  return table.concat(cells):gsub("%s+$", "") .. rest
end

---@param line string up to the cursor
---@return string insertion
---@return string? listing
return function(line)
  if not line:find "[^%s]$" then
    return "  " -- as when indented code is pasted
  end
  local word, candidates = candidates_for(line)
  local names = {}
  for name in pairs(candidates) do
    names[#names + 1] = type(name) == "string" and name:sub(1, #word) == word and name or nil
  end
  table.sort(names)
  local shared = names[1] or word
  while #names > 1 and names[#names]:sub(1, #shared) ~= shared do
    shared = shared:sub(1, -2)
  end
  return shared:sub(#word + 1), #names > 1 and shared == word and in_columns(names) or nil
end
