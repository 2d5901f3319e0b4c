-- What a run says about the rules: explanations and coverage, as tables that print readably.
local core = require "rewrite.core"

local report = {}

report.describe = require("rewrite.show").origin

---@param count integer
---@param noun string
---@return string
function report.counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@class rewrite.Miss
---@field rule rewrite.Rule a name may stand for several
---@field function string
---@field line integer? in the input
---@field node string
---@field reason string

---@class rewrite.Explanation
---@field rule rewrite.Rule
---@field input string?
---@field root string the operator that its pattern starts with
---@field tried integer on how many nodes
---@field fired integer
---@field matches_in_input integer before any rule was applied
---@field misses rewrite.Miss[] the nearest first
local Explanation = {}

---@return string
function Explanation:__tostring()
  local rule, where = report.describe(self.rule), self.input and " in " .. self.input or ""
  local summary = self.tried == 0
    and ("was not tried%s: no %s was a root in %s"):format(where, self.root, self.rule.stage)
    or ("fired on %d of %s%s"):format(self.fired, report.counted(self.tried, "node"), where)
  local lines = { rule .. " " .. summary }
  for _, miss in ipairs(self.misses) do
    local line, other = miss.line and ", line " .. miss.line or "", report.describe(miss.rule)
    lines[#lines + 1] = ("  in %s%s: %s\n    %s%s")
      :format(miss["function"], line, miss.node, other == rule and "" or other .. ": ", miss.reason)
  end
  local lost_a_match = self.misses[1] and self.misses[1].reason:find "^it matches"
  if self.fired == 0 and self.matches_in_input > 0 and not lost_a_match then
    lines[#lines + 1] = "  It matches " .. report.counted(self.matches_in_input, "node")
      .. " of the input as read, but other rewrites came first; --trace shows them."
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param graph rewrite.Graph
---@return rewrite.Explanation?
function report.explanation(graph)
  local explanation = core.explanation(graph)
  if explanation then
    for _, part in ipairs { explanation, table.unpack(explanation.misses) } do
      part.rule = graph:rules():rule(part.rule --[[@as integer]])
    end
    return setmetatable(explanation, Explanation)
  end
end

---@class rewrite.Coverage
---@field fired rewrite.Rule[] the most frequent first
---@field unfired rewrite.Rule[] in the order of loading
local Coverage = {}

---@return string
function Coverage:__tostring()
  local all = report.counted(#self.fired + #self.unfired, "rule")
  local lines = { ("%d of %s fired"):format(#self.fired, all) }
  for _, rules in ipairs { self.fired, self.unfired } do
    for _, rule in ipairs(rules) do
      lines[#lines + 1] = ("%9s  %-7s  %s")
        :format(rule.fired > 0 and rule.fired or "never", rule.stage, report.describe(rule))
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param rules rewrite.Rules
---@return rewrite.Coverage
function report.coverage(rules)
  local coverage, positions = { fired = {}, unfired = {} }, {}
  for position = 1, #rules do
    local rule = rules:rule(position)
    positions[rule] = position
    if not rule.disabled then
      table.insert(rule.fired > 0 and coverage.fired or coverage.unfired, rule)
    end
  end
  table.sort(coverage.fired, function(a, b)
    return a.fired > b.fired or a.fired == b.fired and positions[a] < positions[b]
  end)
  return setmetatable(coverage, Coverage)
end

return report
