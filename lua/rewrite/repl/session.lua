-- The variables and commands of the prompt. All are globals, as in Lua's own.
local core = require "rewrite.core"
local edit = require "rewrite.edit"
local texts = require "rewrite.show"
require "rewrite.inspect"

local session = {}

local prompt = _G --[[@as table]]

-- The last expression that was typed, and the graph that it gave.
local typed = {}

-- Where `step` has got to.
local stepping = {}

---@param value any
---@param class string
---@return boolean
local function is(value, class)
  return debug.getmetatable(value) == core.metatables[class]
end

---@return rewrite.Rules
local function current_rules()
  return is(prompt.rules, "rules") and prompt.rules
    or error('the variable `rules` holds no rules; try rules = rw.load "simplify"', 0)
end

---@param graph any
---@return rewrite.Graph
local function graph_from(graph)
  graph = graph or prompt.graph or error("there is no graph yet; type an expression first", 0)
  return type(graph) == "string" and current_rules():parse(graph, "<expression>")
    or is(graph, "graph") and graph
    or error("expected a graph or the text of one, not a " .. type(graph), 0)
end

---The kind of each name that patterns can use.
---@return table<string, string>
function session.names()
  return is(prompt.rules, "rules") and prompt.rules:names() or {}
end

---@param value any
---@return string
function session.format(value)
  local text = type(value) == "string" and value or texts.value(value, 4)
  return (text:gsub("\n$", ""))
end

---An expression's assembly without the directives around its function.
---@param assembly string
---@return string
local function instructions_of(assembly)
  return assembly:match "\nf:\n(.-)\n%s*%.size%s" or assembly
end

---@param graph rewrite.Graph
---@return string
local function expression_or_lines(graph)
  local is_done, text = pcall(graph.emit, graph, "expr")
  return is_done and text or graph:emit "dag"
end

---Prints what the rules make of a graph, by default the current one.
---@param graph (rewrite.Graph|string)?
---@param form rewrite.Form?
local function show(graph, form)
  local is_typed = not graph and prompt.graph == typed.graph
  local rules = current_rules()
  local result <close> = rules:apply(graph_from(graph), { record = form == "html" })
  local text = (form or rules:has_target()) and result:emit(form or "asm")
    or expression_or_lines(result)
  local is_abridged = is_typed and not form and rules:has_target()
  print(session.format(is_abridged and instructions_of(text) or text))
end

---Prints the next rewrite of the current graph, or starts on another.
---@param graph (rewrite.Graph|string)?
local function step(graph)
  local rules = current_rules()
  if graph then
    prompt.graph = graph_from(graph)
  end
  if graph or stepping.graph ~= graph_from() or not stepping.next then
    stepping = { graph = prompt.graph, next = rules:steps(prompt.graph) }
  end
  local advance = stepping.next
  stepping.next = nil
  local taken = advance()
  stepping.next = taken and advance
  print(taken or "no more rewrites")
  if taken and taken.rule.stage == "combine" and prompt.graph == typed.graph then
    local options = { stop_after = "combine", max_rewrites = taken.number }
    local so_far <close> = rules:apply(prompt.graph, options)
    print("   now " .. session.format(expression_or_lines(so_far)))
  end
end

---Makes an expression the variable `graph`, and prints what the rules make of it.
---@param text string
function session.try_expression(text)
  typed = { text = text, graph = graph_from(text) }
  prompt.graph = typed.graph
  show()
end

---Runs an entry and prints its values. If it changes the rules, the last expression is tried again.
---@param action function
function session.run(action)
  local rules = prompt.rules
  local changes = edit.changes[rules]
  local values = table.pack(action())
  for index = 1, values.n do
    values[index] = session.format(values[index])
  end
  if values.n > 0 then
    print(table.concat(values, "\t"))
  end
  if is(prompt.rules, "rules") and (prompt.rules ~= rules or edit.changes[rules] ~= changes) then
    stepping = {}
    if typed.graph and prompt.graph == typed.graph then
      session.try_expression(typed.text)
    end
  end
end

---@param rules rewrite.Rules
---@param graph rewrite.Graph?
function session.start(rules, graph)
  prompt.rw, prompt.rules, prompt.graph = require "rewrite", rules, graph
  prompt.show, prompt.step = show, step
  ---Describes a function, an object, or a name in the rules.
  function prompt.help(...)
    print(require("rewrite.repl.help")(is(prompt.rules, "rules") and prompt.rules or nil, ...))
  end
end

return session
