-- `rewrite run`: interprets a graph, after the stages if there are rules.
local common = require "rewrite.cli.common"
local parser = require "rewrite.cli.parser"

local run = {}

---@param text string
---@return integer?
---@return string?
local function bits(text)
  local number = math.tointeger(tonumber(text))
  return number, not number and ("'%s' is not an integer"):format(text) or nil
end

---@param command table
function run.define(command)
  command:description "Interpret a graph, and print each result on a line."
  command:epilog [[
Examples:
   rewrite run -e '(add $a (shl $b 2))' -- -1 0x10
   rewrite run --rules arm --count program.ll --call gcd 12 18]]
  command:argument("words", "The input, unless there is -e; then its arguments. "
    .. "Put -- before negative ones."):argname "INPUT|ARG":args "*"
  parser.add_rule_options(command)
  command:option("-e", "The input itself."):argname "TEXT":target "text":overwrite(false)
  parser.add_stage_option(command)
  command:option("--call", "The function to run. The default is the only one, or main.")
    :argname "NAME"
  command:flag("--allocated", "Run the code that the assembly holds, on registers and a stack.")
  command:flag("--count", "Show on standard error how often each operator ran.")
  command:option("--max-steps", "Stop after N nodes."):argname "N":convert(parser.count)
  command:option("--memory", "Put bytes in memory, and show them afterwards.")
    :argname "ADDRESS=HEX":count "*"
  command:option("--undef", "The value of arbitrary bits. The default is 0.")
    :argname "BITS":convert(bits)
end

---@param counts table<string, integer>
---@return string
local function count_table(counts)
  local names, total = {}, 0
  for name, count in pairs(counts) do
    names[#names + 1], total = name, total + count
  end
  table.sort(names, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and a < b
  end)
  local row, lines = "%" .. #tostring(total) .. "d %s\n", {}
  for i, name in ipairs(names) do
    lines[i] = row:format(counts[name], name)
  end
  return table.concat(lines) .. row:format(total, "in all")
end

---An operator that no instruction covers can still be run, by its meaning.
---@param rules rewrite.Rules
---@param input rewrite.Graph
---@param options table
---@return rewrite.Graph
local function apply(rules, input, options)
  local is_applied, outcome = pcall(rules.apply, rules, input, { stop_after = options.stop_after })
  if is_applied then
    return outcome
  end
  local cause = tostring(outcome):match "^[^\n]*: (cannot select [^\n]*)"
  if not cause or options.stop_after or options.allocated or options.count then
    error(outcome, 0)
  end
  io.stderr:write(("note: %s, so the graph is run as combine leaves it\n"):format(cause))
  return rules:apply(input, { stop_after = "combine" })
end

---@param options table
---@return integer status
function run.run(options)
  local words = options.words
  if not options.text and #words == 0 then
    common.misuse "no input; give a file, - or -e TEXT"
  end
  local rules = common.load_rules(options)
  local input <close> = options.text and rules:parse(options.text, "<expression>")
    or rules:read(table.remove(words, 1))
  local graph = #options.rules > 0 and apply(rules, input, options) or input
  words.call, words.max_steps, words.stream = options.call, options.max_steps, io.stdout
  words.memory, words.undef, words.allocated = options.memory, options.undef, options.allocated
  local has_run, report = pcall(graph.execute, graph, words)
  io.stdout:flush()
  if not has_run then
    error(report, 0)
  end
  local lines = table.move(report.memory, 1, #report.memory, #report.results + 1, report.results)
  common.write(nil, table.concat(lines, "\n") .. (#lines > 0 and "\n" or ""))
  if options.count then
    io.stderr:write(count_table(report.counts))
  end
  return report.status or 0
end

return run
