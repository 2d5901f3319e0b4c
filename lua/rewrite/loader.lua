-- Finds and runs rule files, and hands their tables to the core in the order of inclusion.
local core = require "rewrite.core"
local multiclass = require "rewrite.multiclass"
local parse = require "rewrite.grammar"

local loader = {}

local here = debug.getinfo(1, "S").source:match "^@(.*)/" or "."

-- The folder that holds rules/ and targets/: in the source tree, in a rock, or installed.
local home
for _, folder in ipairs { here .. "/../..", here, here .. "/../../../rewrite" } do
  home = home or core.is_folder(folder .. "/rules") and core.real_path(folder) or nil
end

---@class rewrite.File
---@field name string as messages show it
---@field path string? nil unless it is on disk
---@field text string?
---@field value any what it returned
---@field origin string[]? its name and text, once it has been imported

---One load: each file runs once in it.
---@class rewrite.Load
---@field ran table<string, rewrite.File|false> by real path; false while it runs
---@field running rewrite.File?

---@type rewrite.Load?
local current

---Fails with a diagnostic that quotes the line, and points at `needle` if the line has it.
---@param file rewrite.File
---@param line integer
---@param message string
---@param needle string?
local function fail_at(file, line, message, needle)
  local number = 0
  for text in (file.text or ""):gmatch "([^\r\n]*)\r?\n?" do
    number = number + 1
    if number == line then
      local start = needle and text:find(needle, 1, true) or text:find "%S" or 1
      local indent = text:sub(1, start - 1):gsub("[\128-\191]", ""):gsub("[^\t]", " ")
      error(("%s:%d:%d: error: %s\n%s\n%s^")
        :format(file.name, line, #indent + 1, message, text, indent), 0)
    end
  end
  error(("%s:%d:1: error: %s"):format(file.name, line, message), 0)
end

---Fails at the first place where the file quotes `text`.
---@param file rewrite.File?
---@param text string
---@param message string
local function fail_at_string(file, text, message)
  local start = file and file.text and (file.text:find('"' .. text .. '"', 1, true)
    or file.text:find("'" .. text .. "'", 1, true))
  if not file or not start then
    error(("%s: error: %s"):format(file and file.name or text, message), 0)
  end
  fail_at(file, select(2, file.text:sub(1, start):gsub("\n", "")) + 1, message, text)
end

---Restates an error of Lua's as one of our diagnostics.
---@param file rewrite.File
---@param message any
---@param line integer? where the file was when something that it called failed
local function fail_in(file, message, line)
  message = tostring(message)
  if message:find "^[^\n]*: error: " then
    error(message, 0)
  end
  local chunk, own_line, cause = message:match "^(.-):(%d+): (.*)"
  if chunk and file.name:sub(-#chunk:gsub("^%.%.%.", "")) == chunk:gsub("^%.%.%.", "") then
    line, message = math.tointeger(own_line), cause
  end
  fail_at(file, line or 1, message, message:match "near '(.*)'$")
end

---@param file rewrite.File
local function run(file)
  local source = "@" .. file.name
  -- As `lua` does, pass over a first line such as `#!/usr/bin/env lua`.
  local text = file.text:gsub("^#[^\n]*", "")
  -- The program, but not the module, has the shipped files built in.
  local bytecode = core.find_bytecode and core.find_bytecode(file.name, text)
  local environment = setmetatable({}, { __index = _G })
  local chunk, message = load(bytecode or text, source, bytecode and "b" or "t", environment)
  if not chunk then
    return fail_in(file, message)
  end
  local line
  local function note_line(problem)
    for level = 2, 200 do
      local frame = debug.getinfo(level, "Sl")
      line = line or frame and frame.source == source and frame.currentline or nil
    end
    return problem
  end
  local load_state = assert(current)
  local outer, outer_source = load_state.running, multiclass.running
  load_state.running, multiclass.running = file, source
  local is_done, value = xpcall(chunk, note_line)
  load_state.running, multiclass.running = outer, outer_source
  if not is_done then
    fail_in(file, value, line)
  end
  file.value = value
end

---@param path string
---@return string
local function without_dots(path)
  local count
  repeat
    path, count = ("/" .. path):gsub("/%./", "/")
    path = path:sub(2)
  until count == 0
  return path
end

---Returns the path that a name or a path stands for, and how to show it.
---@param spec string
---@param from rewrite.File? the file that names it
---@return string? path
---@return string? name
local function locate(spec, from)
  local is_path = spec:find "%.lua$" or spec:find "^%.?%.?/"
  local shipped = home and ("%s/rules/%s.lua"):format(home, spec)
  if not is_path and shipped and core.real_path(shipped) then
    return shipped, ("rules/%s.lua"):format(spec)
  end
  local base = from and from.path and not spec:find "^/" and from
  local path = base and (base.path:match "^.*/" or "") .. spec or spec
  path = not is_path and core.real_path(path .. ".lua") and path .. ".lua" or path
  local real = core.real_path(path)
  if not real then
    return nil
  elseif base and home and real:sub(1, #home + 1) == home .. "/" then
    local inside = real:sub(#home + 2)
    if inside:find "^rules/" or inside:find "^targets/" then
      return real, inside
    end
  end
  return path, without_dots(path)
end

---@param spec string
---@param from rewrite.File?
---@return rewrite.File
local function open(spec, from)
  local path, name = locate(spec, from)
  if not path then
    fail_at_string(from, spec, ("there is no rule file or shipped set '%s'"):format(spec))
  end
  ---@cast path string
  local ran, real = assert(current).ran, core.real_path(path)
  if ran[real] == false then
    fail_at_string(from, spec, ("'%s' imports itself"):format(name))
  elseif ran[real] then
    return ran[real] --[[@as rewrite.File]]
  end
  local stream <close>, problem = io.open(path, "rb")
  local text
  if stream then
    text, problem = stream:read "a"
  end
  if not text then
    fail_at_string(from, spec, "cannot read it: " .. tostring(problem):gsub("^.*: ", ""))
  elseif text:find "^\255\254" or text:find "^\254\255" then
    error(name .. ": error: this file is UTF-16; save it as UTF-8", 0)
  end
  local file = { name = name, path = path, text = text:gsub("^\239\187\191", "") }
  ran[real] = false
  run(file)
  ran[real] = file
  return file
end

---Runs `action` as part of the load in progress, or as a new one.
---@generic T
---@param action fun(): T
---@param is_new boolean?
---@return T
local function within_load(action, is_new)
  local outer = current
  current = not is_new and current or { ran = {} }
  local is_done, value = pcall(action)
  current = outer
  if not is_done then
    error(value, 0)
  end
  return value
end

-- A rule that was imported keeps its own file under this key; see core/bind/datum.c.
local ORIGIN = false

---Marks the named rules, and what multiclasses made, among a file's value.
---@param value table
---@param origin string[]
---@param seen table<table, boolean>
local function mark_origin(value, origin, seen)
  seen[value] = true
  if type(value[1]) == "string" and (type(value.name) == "string" or value[true]) then
    rawset(value, ORIGIN, rawget(value, ORIGIN) or origin)
    return
  end
  for _, item in pairs(value) do
    if type(item) == "table" and not seen[item] then
      mark_origin(item, origin, seen)
    end
  end
end

---Runs a Lua file, once for each load of rules, and returns what it returns.
---@param spec string a path relative to the rule file that is running, or a shipped name
---@return any
function loader.import(spec)
  return within_load(function()
    local file = open(spec, assert(current).running)
    if not file.origin then
      file.origin = { file.name, file.text }
      mark_origin({ file.value }, file.origin, {})
    end
    return file.value
  end)
end

---The files of a load, each after its includes, as core/bind/rules.c reads them.
---@class rewrite.FileList
---@field numbers table<rewrite.File, integer|false> false while its includes are being added
---@field [integer] table

---@param list rewrite.FileList
---@param file rewrite.File
---@param earlier integer? a file that it includes without saying so
---@return integer number
local function add(list, file, earlier)
  if list.numbers[file] then
    return list.numbers[file] --[[@as integer]]
  elseif type(file.value) ~= "table" then
    error(("%s: error: a rule file must return a table, not %s")
      :format(file.name, type(file.value)), 0)
  end
  list.numbers[file] = false
  local includes, specs = { earlier }, file.value.include or {}
  for _, spec in ipairs(type(specs) == "table" and specs or { specs }) do
    if type(spec) ~= "string" and type(spec) ~= "table" then
      error(("%s: error: an include is a name, a path or a table, not %s")
        :format(file.name, type(spec)), 0)
    end
    local included = type(spec) == "string" and open(spec, file)
      or { name = file.name, path = file.path, text = file.text, value = spec }
    if list.numbers[included] == false then
      fail_at_string(file, tostring(spec), "this file includes itself, directly or through others")
    end
    includes[#includes + 1] = add(list, included)
  end
  list[#list + 1] = { file.name, file.text, file.value, includes }
  list.numbers[file] = #list
  return #list
end

---What each rules object was loaded from.
---@type table<rewrite.Rules, (string|table)[]>
loader.sources = setmetatable({}, { __mode = "k" })

---@type table<table, string>
local table_names = setmetatable({}, { __mode = "k" })

---Gives a rule file's table the name that messages show.
---@param value table
---@param name string
---@return table
function loader.named(value, name)
  table_names[value] = name
  return value
end

---@param spec string
---@return string? path
---@return boolean is_shipped
function loader.real_path(spec)
  local path, name = locate(spec)
  return path and core.real_path(path), name == ("rules/%s.lua"):format(spec)
end

---The real paths, as keys, of all the files that these rules are made of.
---@param specs (string|table)[]
---@return table<string, any>
function loader.files_of(specs)
  return within_load(function()
    add({ numbers = {} }, { name = "<table>", value = { include = specs } })
    return assert(current).ran
  end, true)
end

---Reads rule files for `core.load`. Each includes the one before it.
---@param specs (string|table)[] names, paths or tables
---@param text string? the text of the one file, which is then not read from disk
---@param accepts_unknown boolean? lets expressions use operators that nothing declares
---@return table
function loader.read(specs, text, accepts_unknown)
  return within_load(function()
    local list = { { "<standard>", nil, require "rewrite.standard", {} }, numbers = {} }
    local earlier
    for _, spec in ipairs(specs) do
      local file = type(spec) == "table" and { name = table_names[spec] or "<table>", value = spec }
        or text and { name = spec, text = text }
        or open(spec --[[@as string]])
      if text then
        run(file)
      end
      local number = add(list, file, earlier)
      earlier = math.max(earlier or 0, number)
    end
    local meanings = { "<meanings>", nil, require "rewrite.meanings", {} }
    return { list, meanings, { parse }, accepts_unknown }
  end, true)
end

---Whether the file is one of the shipped rule sets.
---@param path string
---@return boolean
function loader.is_shipped(path)
  return home ~= nil and (core.real_path(path) or ""):match "^(.*)/rules/[^/]*$" == home
end

return loader
