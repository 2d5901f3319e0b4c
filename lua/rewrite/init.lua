-- The module `rewrite`: see docs/api.md.
local core = require "rewrite.core"
local loader = require "rewrite.loader"
local multiclass = require "rewrite.multiclass"

local rw = {
  version = core.version,
  multiclass = multiclass.define,
  let = multiclass.let,
  import = loader.import,
}

---Loads rules. Each argument is the name of a shipped set, a path or a table, and includes those
---before it.
---@param ... string|table
---@return rewrite.Rules
function rw.load(...)
  local rules = core.load(loader.read { ... })
  loader.sources[rules] = { ... }
  return rules
end

---@type rewrite.Rules?
local no_rules

---The rules of a graph that has none yet, under which any operator is known.
---@return rewrite.Rules
local function provisional_rules()
  no_rules = no_rules or core.load(loader.read({}, nil, true))
  return no_rules
end

-- How to read each such graph again, once there are rules to settle its operators and types.
---@type table<rewrite.Graph, fun(rules: rewrite.Rules): rewrite.Graph>
local readers = setmetatable({}, { __mode = "k" })

---@param rules rewrite.Rules?
---@param read fun(rules: rewrite.Rules): rewrite.Graph
---@return rewrite.Graph
local function read_with(rules, read)
  local graph = read(rules or provisional_rules())
  readers[graph] = not rules and read or nil
  return graph
end

---Reads `.dag` text. Without rules, unknown operators and open types are settled by `apply`.
---@param text string
---@param rules rewrite.Rules?
---@return rewrite.Graph
function rw.parse(text, rules)
  return read_with(rules, function(chosen)
    return chosen:parse(text)
  end)
end

---Reads a `.dag`, `.ll` or `.bc` file.
---@param path string
---@param rules rewrite.Rules?
---@return rewrite.Graph
function rw.read(path, rules)
  if rules then
    return rules:read(path)
  end
  local file <close> = assert(io.open(path, "rb"))
  local bytes = assert(file:read "a")
  return read_with(nil, function(chosen)
    return chosen:parse(bytes, path)
  end)
end

---Returns an empty graph, to build node by node.
---@param rules rewrite.Rules?
---@return rewrite.Graph
function rw.graph(rules)
  return (rules or provisional_rules()):new_graph()
end

---@class rewrite.Options
---@field stop_after rewrite.Stage? the last stage to run
---@field max_rewrites integer? stop combining after so many
---@field on_rewrite fun(rule: rewrite.Rule, before: rewrite.Node, after: rewrite.Node?)?
---@field record boolean? keep each stage and rewrite, for `emit "html"`
---@field explain string? the name of a rule to watch; see `Graph:explanation`
---@field cover "first"|"cheapest"? how instructions are chosen
---@field annotate boolean? "asm" and "dag" will say which rules made each instruction
---@field in_place boolean? change the graph itself, which must belong to these rules

---@class rewrite.Rules
local Rules = core.rules

---Returns a copy of the graph that belongs to these rules.
---@param graph rewrite.Graph
---@return rewrite.Graph
function Rules:adopt(graph)
  if core.owns(self, graph) then
    return graph:copy()
  end
  local reread = readers[graph] and readers[graph](self)
  local is_whole = reread and #reread:functions() == #graph:functions() -- none has been added
  return is_whole and reread or self:parse(graph:emit "dag")
end

local option_names = {
  stop_after = true, max_rewrites = true, on_rewrite = true, record = true, explain = true,
  annotate = true, cover = true, in_place = true,
}

---Takes a graph through the stages that it has not yet finished, and returns the new graph.
---@param graph rewrite.Graph
---@param options rewrite.Options?
---@return rewrite.Graph
function Rules:apply(graph, options)
  options = options or {}
  for name in pairs(options) do
    if not option_names[name] then
      error(("unknown option '%s'"):format(name), 2)
    end
  end
  if (options.max_rewrites or 0) < 0 then
    error("max_rewrites cannot be negative", 2)
  elseif getmetatable(graph) ~= core.metatables.graph then
    error("expected a graph, such as rw.parse returns, not a " .. type(graph), 2)
  elseif not options.in_place then
    graph = self:adopt(graph)
  elseif not core.owns(self, graph) then
    error("only a graph that belongs to these rules can be changed in place", 2)
  end
  local on_rewrite = options.on_rewrite
  core.advance(graph, options.stop_after, options.max_rewrites, on_rewrite and function(rule, ...)
    on_rewrite(self:rule(rule), ...)
  end, options.record, options.explain, options.annotate, options.cover)
  return graph
end

---Applies the rules to a copy of the graph, and says how the rule of that name fared. A run that
---fails, as when a node cannot be selected, is explained as far as it got.
---@param graph rewrite.Graph
---@param name string
---@return rewrite.Explanation
function Rules:explain(graph, name)
  local copy <close> = self:adopt(graph)
  local _, problem = pcall(self.apply, self, copy, { explain = name, in_place = true })
  return copy:explanation() or error(problem, 0)
end

---Says how often each rule has fired since the rules were loaded.
---@return rewrite.Coverage
function Rules:coverage()
  return require("rewrite.report").coverage(self)
end

---Proves or refutes each rule: see docs/verify.md.
---@param options rewrite.VerifyOptions?
---@return rewrite.Verdict[]
function Rules:verify(options)
  return require "rewrite.verify"(self, options or {})
end

---@class rewrite.Graph
local Graph = core.graph

---How the rule that `apply` was told to explain fared on the way to this graph.
---@return rewrite.Explanation?
function Graph:explanation()
  return require("rewrite.report").explanation(self)
end

---Interprets the graph's only function, or `main`, and returns its results.
---@param ... number|string|boolean
---@return number|string ...
function Graph:run(...)
  return require("rewrite.run").values(self, ...)
end

---The same with options, and all that can be said of the run.
---@param options rewrite.RunOptions
---@return rewrite.RunReport
function Graph:execute(options)
  return require("rewrite.run").execute(self, options)
end

-- The command line needs none of what follows, so it is loaded when first asked for.

for _, class in ipairs { "rules", "graph", "function", "node" } do
  setmetatable(core[class], {
    __index = function(methods, name)
      require "rewrite.inspect"
      require "rewrite.edit"
      return rawget(methods, name)
    end,
  })
end

for _, class in ipairs { "rules", "rule", "definition", "function", "stats" } do
  core.metatables[class].__tostring = function(object)
    return require("rewrite.show")[class](object)
  end
end

return rw
