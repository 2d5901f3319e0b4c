---@meta _
-- The table that a rule file returns, for editors and checkers: see docs/rules.md.
-- Put `---@type rewrite.RuleFile` above the file's `return`.

---@alias rewrite.Pattern string

---A feature, "!feature", or a list of those.
---@alias rewrite.Requires string|rewrite.Requires[]

---@alias rewrite.Condition string|fun(m: rewrite.Bindings): boolean?
---@alias rewrite.Made rewrite.Node|integer
---@alias rewrite.Result rewrite.Made|rewrite.Made[]|nil
---@alias rewrite.Maker fun(m: rewrite.Bindings, f: rewrite.Function): rewrite.Result

---@class rewrite.RuleKeys
---@field name string? for traces and `disable`
---@field when rewrite.Condition?
---@field priority integer? a higher one is tried first
---@field requires rewrite.Requires?
---@field variants boolean? false matches the pattern only as written

---@class rewrite.RuleRecord: rewrite.RuleKeys
---@field [1] rewrite.Pattern
---@field [2] rewrite.Pattern|rewrite.Pattern[]|rewrite.Maker the result

---@alias rewrite.RuleList (rewrite.RuleRecord|rewrite.RuleList)[]

---@class rewrite.Effects
---@field means (rewrite.Pattern|rewrite.Pattern[])? one for each result
---@field reads boolean? it reads memory
---@field writes boolean? it has a side effect
---@field traps boolean? it is undefined on some operands

---@class rewrite.OpRecord: rewrite.Effects
---@field [1] string the signature, such as "T, T -> T"
---@field commutative boolean?
---@field associative boolean?
---@field attrs string[]? the names of its attributes

---@alias rewrite.Formula string|fun(v: integer): boolean|integer

---@class rewrite.ImmediateRecord
---@field [1] rewrite.Formula a condition on `v`
---@field type (string|string[])?
---@field transform string?

---@class rewrite.FragmentRecord
---@field [integer] string the parameters, then one or more bodies
---@field when rewrite.Condition?
---@field transform string?

---@class rewrite.ComplexRecord
---@field [integer] rewrite.RuleRecord|rewrite.Maker the alternatives, in order
---@field outs string such as "GPR:$base simm12:$offset"
---@field asm string?
---@field means rewrite.Pattern?
---@field complexity integer?
---@field roots string[]?

---@class rewrite.InstructionRecord: rewrite.RuleKeys, rewrite.Effects
---@field [1] string? its name
---@field asm string?
---@field pattern (rewrite.Pattern|rewrite.Pattern[])? what it selects
---@field outs string?
---@field ins string?
---@field cost integer? by default 1
---@field size integer?
---@field tied table<string, string>? the in that shares each out's register
---@field early string[]? outs that are written before the ins are read
---@field scratch string? temporaries
---@field clobbers string[]?
---@field calls boolean?
---@field branches boolean?
---@field ends_block boolean?
---@field memory boolean?

---@alias rewrite.InstructionList (rewrite.InstructionRecord|rewrite.InstructionList)[]

---@class rewrite.AliasRecord
---@field [1] string the assembly
---@field [2] rewrite.Pattern the instruction, with its outs first
---@field priority integer?
---@field requires rewrite.Requires?

---@alias rewrite.AliasList (rewrite.AliasRecord|rewrite.AliasList)[]

---@class rewrite.RuleFile
---@field include (string|rewrite.RuleFile)[]? shipped sets, or paths relative to this file
---@field disable string[]? included rules to remove
---@field features table<string, boolean>? the default of each
---@field types string[]? opaque types
---@field ops table<string, string|rewrite.OpRecord>?
---@field immediates table<string, rewrite.Formula|rewrite.ImmediateRecord>?
---@field transforms table<string, rewrite.Formula>?
---@field fragments table<string, rewrite.FragmentRecord>?
---@field complex table<string, rewrite.ComplexRecord>?
---@field instructions rewrite.InstructionList?
---@field aliases rewrite.AliasList?
---@field combine rewrite.RuleList? applied until nothing changes
---@field lower rewrite.RuleList? removes what the target cannot select
---@field select rewrite.RuleList?
---@field classes table? register classes: see docs/targets.md
---@field target table? the rest of a machine
