-- `rewrite repl`: a Lua prompt.
local common = require "rewrite.cli.common"
local parser = require "rewrite.cli.parser"

local repl = {}

---@param command table
function repl.define(command)
  command:description "Try rules at a Lua prompt, where help() says what can be done."
  command:epilog [[
Examples:
   rewrite repl --rules arm
   rewrite repl --rules simplify --rules mine.lua program.ll]]
  command:argument("input", "A .dag file or LLVM IR, to be the variable `graph`.")
    :argname "INPUT":args "?"
  parser.add_rule_options(command)
end

---@param options table
---@return integer status
function repl.run(options)
  if options.input == "-" then
    common.misuse "standard input is the prompt's, so INPUT must be a file"
  end
  local rules = common.load_rules(options)
  require "rewrite.repl"(rules, options.input and rules:read(options.input))
  return 0
end

return repl
