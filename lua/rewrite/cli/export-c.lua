-- `rewrite export-c`: writes the rules as C source.
local common = require "rewrite.cli.common"
local parser = require "rewrite.cli.parser"

local export = {}

---@param text string
---@return string?
---@return string?
local function identifier(text)
  return text:match "^[%a_][%w_]*$", ("'%s' cannot be the name of a C function"):format(text)
end

---@param command table
function export.define(command)
  command:description "Write the rules as C source, which needs the core library and no Lua."
  command:epilog [[
Example:
   rewrite export-c --rules arm -o matcher.c
   cc host.c matcher.c -lrewrite-core -lm]]
  parser.add_rule_options(command)
  command:option("-o", "The output file."):argname "FILE":target "output"
  command:option("--name", "The function that loads them. The default is rw_load_exported.")
    :argname "NAME":convert(identifier)
end

---@param options table
---@return integer status
function export.run(options)
  if #options.rules == 0 then
    common.misuse "no rules; give --rules"
  end
  common.write(options.output, common.load_rules(options):export_c(options.name))
  return 0
end

return export
