-- help(x). What it says of a function is the comment above that in the source, or for one that is
-- written in C, in meta/core.lua.
local core = require "rewrite.core"
local rw = require "rewrite"
local show = require "rewrite.show"

local OVERVIEW = [[
This is Lua 5.4, with the module `rw`, the loaded `rules` and the current `graph`.

  (add $a (shl $b 2))                    make an expression the graph, and see its code
  show(graph, form)                      what the rules make of a graph, or of its text
  step()                                 the next rewrite
  rules:add { "(add $x $x)", "(shl $x 1)" }
                                         a combine rule; also rules:add("select", {...})
  rules:disable "name"                   and rules:enable, rules:replace("name", {...})
  rules:reload()                         read the rule files again
  rules:save "mine.lua"                  write your changes as a rule file
  rules:list "text"                      the rules with that in their name
  rules:automaton("select", "add")       the tests that find the rules
  rules:explain(graph, "name")           why a rule did not fire
  graph:matches "(shl $x imm:$n)"        where a pattern matches
  help(rw), help(rules), help(graph)     their functions; help(rules.add) says more of one
  help "name"                            an operator, fragment, instruction or rule

Tab completes, Ctrl-C interrupts and Ctrl-D leaves.]]

local here = debug.getinfo(1, "S").source:match "^@(.*)/repl/"

-- For each class: what the source calls it, and what help calls one of its objects.
local classes = {
  rules = { "Rules", "rules:" },
  graph = { "Graph", "graph:" },
  ["function"] = { "Function", "f:" },
  node = { "Node", "node:" },
}

---@param path string
---@param is_wanted fun(line: string, number: integer): any
---@return string? parameters
---@return string[] comment
local function read_definition(path, is_wanted)
  local file <close> = io.open(path)
  local comment, number = {}, 0
  for line in (file and file:read "a" or ""):gmatch "([^\n]*)\n" do
    number = number + 1
    if is_wanted(line, number) then
      return line:match "%b()", comment
    elseif not line:find "^%s*%-%-%-" then
      comment = {}
    elseif not line:find "@overload" then
      comment[#comment + 1] = line:gsub("^%s*%-%-%-", ""):gsub("^@param ", "  ")
        :gsub("^@return ", "  returns "):gsub("rewrite%.", "")
    end
  end
  return nil, {}
end

---@param f function
---@param name string
---@param class string? as the source calls it
---@return string? parameters
---@return string[] comment
local function documentation(f, name, class)
  local info = debug.getinfo(f, "S")
  if info.what == "C" then
    local start = ("function %s:%s("):format(class, name)
    return read_definition(here .. "/meta/core.lua", function(line)
      return line:sub(1, #start) == start
    end)
  end
  -- A module that is built into the program has its path from the top of the source tree.
  local built_in = info.source:match "^@lua/rewrite(/.*)"
  return read_definition(built_in and here .. built_in or info.source:sub(2), function(_, number)
    return number == info.linedefined
  end)
end

---@param members table
---@param prefix string
---@param class string?
---@return string
local function list_members(members, prefix, class)
  local lines = {}
  for name, member in pairs(members) do
    if type(member) == "function" then
      local parameters, comment = documentation(member, name, class)
      local summary = (table.concat(comment, " "):gsub("^  .*", ""):gsub("   .*", "") .. " ")
      lines[#lines + 1] = ("%-32s %s"):format(prefix .. name .. (parameters or "(...)"),
        summary:match "^(.-%.) " or summary):gsub(" +$", "")
    end
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

---@param f function
---@return string
local function describe_function(f)
  local homes = { [rw] = { [2] = "rw." }, [_G] = { [2] = "" } }
  for name, class in pairs(classes) do
    homes[core[name]] = class
  end
  for members, class in pairs(homes) do
    for name, member in pairs(members) do
      if member == f then
        local parameters, comment = documentation(f, name, class[1])
        return table.concat({ class[2] .. name .. (parameters or "(...)"), table.unpack(comment) },
          "\n  ")
      end
    end
  end
  return "a function that is not part of rewrite"
end

---@param rules rewrite.Rules
---@param name string
---@return string
local function describe_name(rules, name)
  local definition = rules:definition(name)
  local lines = {}
  lines[1] = definition and tostring(definition) or rules:names()[name] and "type " .. name or nil
  local similar = rules:list(name)
  for _, rule in ipairs(similar) do
    lines[#lines + 1] = rule.name == name and rule.stage .. " rule " .. tostring(rule) or nil
  end
  return lines[1] and table.concat(lines, "\n")
    or similar[1] and ("nothing is called that, but see rules:list %q"):format(name)
    or ("no operator, fragment, instruction or rule is called '%s'"):format(name)
end

---@param rules rewrite.Rules?
---@param ... any the subject, if there is one
---@return string
return function(rules, ...)
  local subject = ...
  if select("#", ...) == 0 then
    return OVERVIEW
  elseif subject == rw then
    return list_members(rw, "rw.")
  elseif type(subject) == "function" then
    return describe_function(subject)
  elseif type(subject) == "string" then
    return describe_name(rules or rw.load(), subject)
  end
  for name, class in pairs(classes) do
    if debug.getmetatable(subject) == core.metatables[name] then
      local fields = "node.op, .type, .value, .attrs, .flags, .operands, .results; node[i]\n"
      return (name == "node" and fields or "") .. list_members(core[name], class[2], class[1])
    end
  end
  return ("%s: %s"):format(type(subject), show.value(subject, 1))
end
