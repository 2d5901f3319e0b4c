---@meta rewrite.core
-- What core/bind gives to Lua, for editors and checkers. This file is never run.
-- luacheck: no unused args

---@alias rewrite.Stage "read"|"combine"|"lower"|"select"
---@alias rewrite.Form "asm"|"dag"|"expr"|"json"|"dot"|"html"
---@alias rewrite.Attribute integer|string|rewrite.Attribute[]

---What a pattern's names stand for: constants are integers, and `$xs...` is a list.
---@alias rewrite.Bindings table<string, any>

---@class rewrite.Rule
---@field name string
---@field stage rewrite.Stage
---@field file string
---@field line integer? nil if it came from no file
---@field disabled boolean
---@field fired integer how often, since it was loaded
---@field record table as it was written

---@class rewrite.Definition
---@field name string
---@field kind string such as "operator", "fragment" or "instruction"
---@field file string? nil if it is built in
---@field line integer?
---@field record any as it was written
---@field signature string? of an operator
---@field attrs string[]? of an operator

---@class rewrite.Stats
---@field ms table<string, number> by stage, and for schedule, allocate and emit
---@field rewrites table<string, integer> by stage

---A loaded rule set. `#rules` counts its rules.
---@class rewrite.Rules: userdata
---@operator len: integer
local Rules = {}

---Reads `.dag` text, or LLVM IR if the name ends in .ll or .bc.
---@param text string
---@param name string? for messages
---@return rewrite.Graph
function Rules:parse(text, name) end

---Reads a `.dag`, `.ll` or `.bc` file.
---@param path string
---@return rewrite.Graph
function Rules:read(path) end

---Returns an empty graph, to build node by node.
---@return rewrite.Graph
function Rules:new_graph() end

---Overrides both the defaults and what an input asks for.
---@param features string such as "+a,-b"
function Rules:set_features(features) end

---Whether they describe a machine, and so can give assembly.
---@return boolean
function Rules:has_target() end

---Returns the rules as C source; see docs/export.md.
---@param name string? of the function that loads them; the default is rw_load_exported
---@return string
function Rules:export_c(name) end

---Describes one rule.
---@param index integer from 1 to `#rules`
---@return rewrite.Rule
function Rules:rule(index) end

---@class rewrite.Finding
---@field kind string "shadowed", "impossible", "loop", "tie", "unused" or "gap"
---@field severity "error"|"warning"
---@field rule string?
---@field file string
---@field line integer?
---@field message string
---@field input string? an expression that shows it
---@field diagnostic string all of it, as the command line prints it

---Lists what is wrong with the rules, short of their meaning.
---@return rewrite.Finding[]
function Rules:lint() end

---The kind of each name that patterns can use.
---@return table<string, string>
function Rules:names() end

---What a name in a pattern stands for.
---@param name string
---@return rewrite.Definition?
function Rules:definition(name) end

---The tests by which a stage finds its rules, as text.
---@param stage rewrite.Stage
---@param root string? only those under this operator
---@return string
function Rules:automaton(stage, root) end

---What lua/rewrite/verify works with. A subject is given by its number.
---@class rewrite.Verifier: userdata
local Verifier = {} -- luacheck: ignore

---@return { number: integer, name: string, kind: string, is_own: boolean }[]
---@return string path of the last rule file
function Verifier:subjects() end

---@param subject integer
---@return table record as it was written, less its functions
---@return string file
---@return integer line
function Verifier:record(subject) end

---@param subject integer
---@param most_cases integer
---@return rewrite.Plan
function Verifier:plan(subject, most_cases) end

---@param subject integer
---@param case string its id
---@param model string? from z3
---@param persists boolean?
---@return rewrite.Case
function Verifier:test(subject, case, model, persists) end

---@param subject integer
---@param case string its id
---@return string question or "" if there is none
function Verifier:split(subject, case) end

---Functions, each a DAG, and global data. As a `<close>` variable, it is freed at once.
---@class rewrite.Graph: userdata
local Graph = {}

---Returns an independent copy.
---@return rewrite.Graph
function Graph:copy() end

---Returns it as text.
---@param form rewrite.Form? by default "dag"
---@return string
function Graph:emit(form) end

---The last stage that it has been through.
---@return rewrite.Stage
function Graph:stage() end

---What has been spent on the graph, and on those that it was copied from.
---@return rewrite.Stats
function Graph:stats() end

---The rules that it was made with.
---@return rewrite.Rules
function Graph:rules() end

---Those that it defines, in order.
---@return rewrite.Function[]
function Graph:functions() end

---Starts a function of one block: make its arguments and nodes, then call `ret`.
---@param name string? by default "f"
---@return rewrite.Function
function Graph:add_function(name) end

---@class rewrite.Function: userdata
local Function = {}

---Its symbol.
---@return string
function Function:name() end

---Every live node, operands first.
---@return rewrite.Node[]
function Function:nodes() end

---Adds the next argument.
---@param type string? by default "i32"
---@return rewrite.Node
function Function:argument(type) end

---Makes a constant.
---@param value integer cut to its type; for a float, its bits
---@param type string? by default "i32"
---@return rewrite.Node
function Function:constant(value, type) end

---Makes a node, whose types are inferred.
---@param op string such as "add nsw" or "concat<axis=1>", or an expression over $1, $2 and so on
---@param ... rewrite.Node|integer
---@return rewrite.Node
function Function:node(op, ...) end

---Ends the function.
---@param ... rewrite.Node
function Function:ret(...) end

---One result of one node. `node[i]` is an operand, and `#node` counts them.
---@class rewrite.Node: userdata
---@field op string
---@field type string
---@field id integer equal for equal values of one function
---@field index integer which result of its node it is, from 0
---@field value integer|string|nil what a leaf holds
---@field attrs table<string, rewrite.Attribute>
---@field flags table<string, true>
---@field operands rewrite.Node[]
---@field results rewrite.Node[]
---@field [integer] rewrite.Node?
---@operator len: integer
local Node = {}

---The node as an expression.
---@param depth integer? by default 3
---@return string
function Node:show(depth) end

---Within a rule's function: the width of its type.
---@return integer
function Node:width() end

---Within a rule's function: whether exactly one operand refers to it.
---@return boolean
function Node:one_use() end

---Within a rule's function: a mask of the bits that are known to be 0.
---@return integer?
function Node:known_zero() end

---Within a rule's function: a mask of the bits that are known to be 1.
---@return integer?
function Node:known_one() end

---Within a rule's function: how many top bits equal the sign.
---@return integer?
function Node:sign_bits() end

---The functions that lua/rewrite builds on; they are not for users.
---@class rewrite.Core
---@field version string
---@field [string] any
local core = { rules = Rules, graph = Graph, ["function"] = Function, node = Node }

return core
