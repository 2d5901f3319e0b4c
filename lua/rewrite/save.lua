-- Writes the changes to a rule set as a rule file.
local core = require "rewrite.core"
local loader = require "rewrite.loader"
local show = require "rewrite.show"

---@param value any
---@return boolean
local function holds_function(value)
  for _, item in pairs(type(value) == "table" and value or {}) do
    if holds_function(item) then
      return true
    end
  end
  return type(value) == "function"
end

---Appends a name for each record of a rule file that holds a function.
---@param file table
---@param names string[]
local function name_unsavable(file, names)
  for section, records in pairs(file) do
    for key, record in pairs(type(records) == "table" and records or {}) do
      if holds_function(record) then
        local name = type(key) == "string" and key or record.name or not record[2] and record[1]
        names[#names + 1] = type(name) == "string" and ("'%s'"):format(name)
          or ("%s[%d]"):format(section, key)
      end
    end
  end
end

---How a file in `folder` names the rules that `spec` names here.
---@param spec string|table
---@param folder string a real path
---@return string|table
local function seen_from(spec, folder)
  if type(spec) == "table" then
    local file = {}
    for key, section in pairs(spec) do
      file[key] = section
    end
    file.include = spec.include and {}
    local includes = type(spec.include) == "table" and spec.include or { spec.include }
    for index, included in ipairs(includes) do
      file.include[index] = seen_from(included, folder)
    end
    return file
  end
  local path, is_shipped = loader.real_path(spec)
  if is_shipped or not path then
    return spec
  end
  local ups = ""
  while path:sub(1, #folder + 1) ~= folder .. "/" and folder:find "^/." do
    folder, ups = folder:match "(.*)/", ups .. "../"
  end
  return #folder <= 1 and path or (ups == "" and "./" or ups) .. path:sub(#folder + 2)
end

---@param path string
---@param sources (string|table)[] what the changes were made to
---@param file table the changes
return function(path, sources, file)
  local function refuse(reason)
    error(("%s: error: cannot save it: %s"):format(path, reason), 0)
  end
  if type(path) ~= "string" then
    error('expected a path, as in rules:save "mine.lua"', 3)
  end
  local unsavable = {}
  name_unsavable(file, unsavable)
  for _, source in ipairs(sources) do
    name_unsavable(type(source) == "table" and source or {}, unsavable)
  end
  if #unsavable > 0 then
    table.sort(unsavable)
    refuse("a Lua function cannot be written out, and there is one in "
      .. table.concat(unsavable, ", "))
  end

  local includes = { table.unpack(sources) }
  table.move(file.include or {}, 1, #(file.include or {}), #includes + 1, includes)
  if loader.files_of(includes)[core.real_path(path) or false] then
    refuse "these rules include that file, so choose another name"
  end
  file.include = includes[1] and includes
  -- On the command line a later file includes the earlier, but in a list of includes it does not.
  local is_loaded, problem = pcall(function()
    return core.load(loader.read { file })
  end)
  if not is_loaded then
    refuse("each file that it would include must include what it uses itself:\n" .. problem)
  end
  local folder = core.real_path(path:match "^.*/" or ".") or refuse "there is no such folder"
  local text = ("---@type rewrite.RuleFile\nreturn %s\n")
    :format(show.value(seen_from(file, folder --[[@as string]])))
  local is_written, cause = core.write_file(path, text)
  if not is_written then
    refuse(cause)
  end
end
