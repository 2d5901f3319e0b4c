-- The methods that look at rules and graphs without changing them.
local core = require "rewrite.core"
local show = require "rewrite.show"

---@class rewrite.Rules
local Rules = core.rules
---@class rewrite.Graph
local Graph = core.graph
---@class rewrite.Function
local Function = core["function"]
---@class rewrite.Node
local Node = core.node

---Lists the rules, or those whose name holds `text`.
---@param text string?
---@return rewrite.Rule[]
function Rules:list(text)
  local list = {}
  for index = 1, #self do
    local rule = self:rule(index)
    list[#list + 1] = rule.name:find(text or "", 1, true) and rule or nil
  end
  return list
end

---@param places (rewrite.Node|rewrite.Function)[]
---@param pattern string
---@param when string?
---@param limit integer?
---@return rewrite.Bindings[]
local function search(places, pattern, when, limit)
  if type(pattern) ~= "string" or when ~= nil and type(when) ~= "string" then
    error("a pattern and its condition are strings, as in (\"(shl $x imm:$n)\", \"n < 4\")", 2)
  end
  local matches = {}
  for _, place in ipairs(places) do
    if #matches ~= limit then
      core.search(place, pattern, when, nil, matches, limit)
    end
  end
  return matches
end

---Returns the bindings if the pattern matches with this node as its root.
---@param pattern string
---@param when string? a condition
---@return rewrite.Bindings?
function Node:match(pattern, when)
  return search({ self }, pattern, when)[1]
end

---The bindings at each node where the pattern matches, operands first. `root` is that node.
---@param pattern string
---@param when string? a condition
---@return rewrite.Bindings[]
function Function:matches(pattern, when)
  return search({ self }, pattern, when)
end

---The bindings at each node where the pattern matches, operands first. `root` is that node.
---@param pattern string
---@param when string? a condition
---@return rewrite.Bindings[]
function Graph:matches(pattern, when)
  return search(self:functions(), pattern, when)
end

---The bindings of the pattern's first match, if it has one.
---@param pattern string
---@param when string? a condition
---@return rewrite.Bindings?
function Graph:match(pattern, when)
  return search(self:functions(), pattern, when, 1)[1]
end

---Lists each node with each rule of a stage whose pattern and conditions hold there.
---@param graph rewrite.Graph
---@param stage rewrite.Stage? by default "combine"
---@return { root: rewrite.Node, rule: rewrite.Rule }[]
function Rules:matches(graph, stage)
  local matches, rules = {}, {}
  for _, f in ipairs((core.owns(self, graph) and graph or self:adopt(graph)):functions()) do
    core.search(f, nil, nil, stage or "combine", matches)
  end
  for _, match in ipairs(matches) do
    rules[match.rule] = rules[match.rule] or self:rule(match.rule)
    match.rule = rules[match.rule]
  end
  return matches
end

---@class rewrite.Step
---@field number integer from 1
---@field rule rewrite.Rule
---@field before string the node that matched, as an expression
---@field after string what took its place, or "nothing"
local Step = { __tostring = show.step }

---A run cannot wait between rewrites, so it is made anew and stopped after `count`.
---@param rules rewrite.Rules
---@param graph rewrite.Graph
---@param count integer
---@return rewrite.Step[]
---@return any problem what ended the run, if that was an error
local function first_steps(rules, graph, count)
  local steps = {}
  local copy <close> = rules:adopt(graph)
  local function note(rule, before, after)
    after = tostring(after or "nothing")
    local step = { number = #steps + 1, rule = rule, before = tostring(before), after = after }
    steps[step.number] = setmetatable(step, Step)
    if #steps == count then
      error(steps)
    end
  end
  local is_done, problem = pcall(rules.apply, rules, copy, { in_place = true, on_rewrite = note })
  return steps, not is_done and problem ~= steps and problem or nil
end

---Iterates over the rewrites that `apply` would make. An error comes after those that lead to it.
---@param graph rewrite.Graph
---@return fun(): rewrite.Step?
function Rules:steps(graph)
  local given, count = 0, 32
  local steps, problem = first_steps(self, graph, count)
  return function()
    if given == count then
      count = 2 * count
      steps, problem = first_steps(self, graph, count)
    end
    if given < #steps then
      given = given + 1
      return steps[given]
    elseif problem then
      error(problem, 0)
    end
  end
end
