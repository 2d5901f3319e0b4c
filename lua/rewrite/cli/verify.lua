-- `rewrite verify`: a verdict on each rule.
local common = require "rewrite.cli.common"
local parser = require "rewrite.cli.parser"

local verify = {}

---@param command table
function verify.define(command)
  command:description "Prove or refute each rule, by the meanings of its operators."
  command:epilog [[
Examples:
   rewrite verify --rules mine.lua
   rewrite verify --rules arm --only ubfx --json]]
  parser.add_rule_options(command)
  command:option("--only", "Check just the rules of this name."):argname "NAME":count "*"
  command:flag("--all", "Check the included rules too.")
  command:flag("--thorough", "Prove thousands of combinations of a rule's types, if it has them.")
  command:option("--patience", "Let z3 try N times as long."):argname "N":convert(parser.count)
  command:option("--jobs", "Run up to N copies of z3."):argname "N":convert(parser.count)
  command:flag("--json", "Write the verdicts as JSON.")
end

---@param word string
---@return string
local function quoted(word)
  return word:find "^[%w_./=:,+-]+$" and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param options table
---@param run rewrite.Repetition
---@return string
local function command_line(options, run)
  local words = { "rewrite", "run" }
  local function add(option, values)
    for _, value in ipairs(values) do
      words[#words + 1] = option and option .. " " .. quoted(value) or quoted(value)
    end
  end
  add("--rules", options.rules)
  add("--features", options.features)
  add("--stop-after", { run.stop_after })
  add("--memory", run.memory)
  add("--undef", { run.undef ~= 0 and ("0x%x"):format(run.undef) or nil })
  add("-e", { run.input })
  add(nil, { run.arguments[1] and "--", table.unpack(run.arguments) })
  return table.concat(words, " ")
end

---@param witness rewrite.Witness
---@return string[]
local function explain(witness)
  local inputs = {}
  for i, input in ipairs(witness.inputs) do
    inputs[i] = ("%s = %s (%s)"):format(input.name, input.value, input.type)
  end
  local lines = { witness.what }
  local function add(label, values)
    if #values > 0 then
      lines[#lines + 1] = ("%-9s %s"):format(label, table.concat(values, ", "))
    end
  end
  add("case:", { witness.case })
  add("inputs:", inputs)
  add("memory:", witness.memory)
  add("pattern:", witness.expected)
  add("result:", witness.actual)
  add("before:", { witness.before and witness.before.command })
  add("after:", { witness.after and witness.after.command })
  return lines
end

---@param verdict rewrite.Verdict
---@return string
local function describe(verdict)
  local rule = verdict --[[@as rewrite.Rule]]
  local line = ("%-13s %s"):format(verdict.verdict, common.describe(rule))
  if verdict.counterexample then
    return line .. ": " .. table.concat(explain(verdict.counterexample), "\n    ") .. "\n"
  end
  return line .. (verdict.reason and ": " .. verdict.reason or "") .. "\n"
end

---@param verdicts rewrite.Verdict[]
---@return string
---@return integer refuted
local function summarize(verdicts)
  local counts, parts = {}, {}
  for _, verdict in ipairs(verdicts) do
    counts[verdict.verdict] = (counts[verdict.verdict] or 0) + 1
  end
  for _, name in ipairs { "proved", "tested only", "never applies", "refuted" } do
    parts[#parts + 1] = counts[name] and counts[name] .. " " .. name
  end
  if #verdicts == 0 then
    return "The file has no rules of its own; --all checks those that it includes.\n", 0
  end
  local total = ("%d rule%s: "):format(#verdicts, #verdicts == 1 and "" or "s")
  return total .. table.concat(parts, ", ") .. "\n", counts.refuted or 0
end

local KEY_ORDER = {
  "name", "kind", "file", "line", "verdict", "reason", "cases", "proved_cases", "tests",
  "counterexample", "what", "case", "inputs", "type", "value", "memory", "expected", "actual",
  "before", "after", "command", "input", "stop_after", "arguments", "undef",
}

---@param options table
---@return integer status
function verify.run(options)
  if #options.rules == 0 then
    common.misuse "no rules; give --rules RULES"
  elseif options.jobs == 0 or options.patience == 0 then
    common.misuse "--jobs and --patience must be at least 1"
  end
  local shows_count = os.execute "test -t 2"
  local function report(verdict, number, total)
    local witness = verdict.counterexample or {}
    for _, run in ipairs { witness.before, witness.after } do
      run.command = command_line(options, run)
    end
    io.stderr:write(shows_count and "\r\27[K" or "")
    common.write(nil, options.json and "" or describe(verdict))
    io.stderr:write(shows_count and number < total and ("%d of %d"):format(number, total) or "")
  end
  local verdicts = common.load_rules(options):verify {
    only = options.only,
    all = options.all,
    thorough = options.thorough,
    patience = options.patience,
    jobs = options.jobs,
    on_verdict = report,
  }
  local summary, refuted = summarize(verdicts)
  if options.json then
    summary = require("dkjson").encode(verdicts, { indent = true, keyorder = KEY_ORDER }) .. "\n"
  end
  common.write(nil, summary)
  return refuted > 0 and 1 or 0
end

return verify
