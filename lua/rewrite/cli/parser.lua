-- The syntax of the command line.
local argparse = require "argparse"
local version = require("rewrite.core").version

local parser = {}

---The commands besides the main job. Each is the module `rewrite.cli.NAME`, which has
---`define(command)` to add its options and `run(options)` to return its exit status.
parser.commands = { "repl", "run", "verify", "lint", "export-c" }

---@param text string
---@return integer?
---@return string?
function parser.count(text)
  local number = text:find "^%d+$" and math.tointeger(tonumber(text))
  return number or nil, not number and ("'%s' is not a count"):format(text) or nil
end

---Adds the options that choose the rules.
---@param command table
function parser.add_rule_options(command)
  command:option("--rules", "A rule file, or a shipped set such as arm. "
    .. "A later one includes the earlier."):argname "RULES":count "*"
  command:option("--features", "Turn features on and off, as in +a,-b."):argname "LIST":count "*"
end

---@param command table
function parser.add_stage_option(command)
  command:option("--stop-after", "The last stage to run: read, combine, lower or select.")
    :argname "STAGE":choices { "read", "combine", "lower", "select" }
end

---@param command table
local function define_main_job(command)
  command:argument("inputs", "A .dag file, LLVM IR (.ll, .bc), or - for standard input.")
    :argname "INPUT":args "*"
  parser.add_rule_options(command)
  command:option("-e", "The input itself."):argname "TEXT":target "text":overwrite(false)
  command:option("-o", "The output file, or for several inputs a folder."):argname "FILE"
    :target "output"
  command:option("--emit", "asm, dag, expr, json, dot or html. The default is asm if the rules "
    .. "have a target, else dag."):argname "FORM"
    :choices { "asm", "dag", "expr", "json", "dot", "html" }
  parser.add_stage_option(command)
  command:option("--cover", "Take the first rule that matches, or the cheapest cover.")
    :argname "HOW":choices { "first", "cheapest" }
  command:flag("--trace", "Show each rewrite on standard error.")
  command:option("--explain", "Say why a rule did not fire, where it came nearest."):argname "RULE"
  command:flag("--coverage", "Count each rule's firings, and list those that never fired.")
  command:flag("--annotate", "Add comments that name the rules that made each instruction.")
  command:option("--max-rewrites", "Stop combining after N rewrites."):argname "N"
    :convert(parser.count)
  command:flag("--stats", "Show times and counts on standard error.")
  command:option("--stats-json", "Write them, and any explanation and coverage, to a file.")
    :argname "FILE"
  command:flag("--version", "Show the version and exit."):action(function()
    print("rewrite " .. version)
    os.exit(0)
  end)
end

local examples = [[
Examples:
   rewrite --rules arm -e '(add $a (shl $b 2))'
   rewrite --rules simplify --emit expr --trace -e '(mul (add $x 0) 8)'
   rewrite --rules arm --rules mine.lua program.ll -o program.s
   rewrite program.ll --stop-after read -o program.dag]]

---Returns the argparse parser of a command, or of the main job.
---@param name string?
---@return table
function parser.new(name)
  local command = argparse(name and "rewrite " .. name or "rewrite")
    :help_max_width(80):usage_max_width(80)
  if name then
    require("rewrite.cli." .. name).define(command)
  else
    local others = #parser.commands == 0 and ""
      or ("Other commands, each with its own --help: %s.\n\n")
        :format(table.concat(parser.commands, ", "))
    command:description "Rewrite compiler DAGs by rules, and select instructions for them."
      :epilog(others .. examples)
    define_main_job(command)
  end
  return command
end

return parser
