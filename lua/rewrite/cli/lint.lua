-- `rewrite lint`: what is wrong with a rule set, short of its meaning.
local common = require "rewrite.cli.common"
local counted = require("rewrite.report").counted
local parser = require "rewrite.cli.parser"

local lint = {}

---@param command table
function lint.define(command)
  command:description(
    "Report rules that never fire, tie or loop, what is unused, and what a target cannot select.")
  command:epilog "Example:\n   rewrite lint --rules mine.lua"
  parser.add_rule_options(command)
  command:flag("--json", "Write the findings as JSON on standard output.")
end

local KEY_ORDER = { "findings", "errors", "warnings", "kind", "severity", "rule", "file", "line",
  "message", "input", "diagnostic" }

---@param options table
---@return integer status
function lint.run(options)
  if #options.rules == 0 then
    common.misuse "give the rules to check, as with --rules mine.lua"
  end
  local findings, errors = common.load_rules(options):lint(), 0
  for _, finding in ipairs(findings) do
    errors = errors + (finding.severity == "error" and 1 or 0)
    if not options.json then
      io.stderr:write(finding.diagnostic, "\n")
    end
  end
  local report = { findings = findings, errors = errors, warnings = #findings - errors }
  common.write(nil, options.json
    and require("dkjson").encode(report, { indent = true, keyorder = KEY_ORDER }) .. "\n"
    or ("%s, %s\n"):format(counted(errors, "error"), counted(report.warnings, "warning")))
  return errors > 0 and 1 or 0
end

return lint
