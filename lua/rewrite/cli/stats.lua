-- Times and counts, summed over the inputs.
local PHASES = { "load", "read", "combine", "lower", "select", "schedule", "allocate", "emit" }

---@class rewrite.Totals
---@field ms table<string, number>
---@field rewrites table<string, integer>
---@field inputs integer
---@field rules integer
local Totals = {}
Totals.__index = Totals

---@param rules rewrite.Rules
---@param load_ms number
---@return rewrite.Totals
function Totals.new(rules, load_ms)
  local rewrites = { combine = 0, lower = 0, select = 0 }
  local totals = { ms = {}, rewrites = rewrites, inputs = 0, rules = #rules }
  for _, phase in ipairs(PHASES) do
    totals.ms[phase] = phase == "load" and load_ms or 0
  end
  return setmetatable(totals, Totals)
end

---@param graph rewrite.Graph
function Totals:add(graph)
  self.inputs = self.inputs + 1
  for kind, figures in pairs(graph:stats()) do
    for phase, figure in pairs(figures) do
      self[kind][phase] = self[kind][phase] + figure
    end
  end
end

---@return string
function Totals:table()
  local lines, total = { ("%-10s %10s %10s"):format("stage", "ms", "rewrites") }, 0
  for _, phase in ipairs(PHASES) do
    total = total + self.ms[phase]
    local line = ("%-10s %10.3f %10s"):format(phase, self.ms[phase], self.rewrites[phase] or "")
    lines[#lines + 1] = line:gsub(" +$", "")
  end
  lines[#lines + 1] = ("%-10s %10.3f\n"):format("total", total)
  return table.concat(lines, "\n")
end

local KEY_ORDER = {
  "ms", "rewrites", "inputs", "rules", "explanations", "coverage", "input", "rule", "name", "file",
  "function", "line", "stage", "disabled", "root", "tried", "fired", "unfired", "matches_in_input",
  "misses", "node", "reason", table.unpack(PHASES),
}

---@param explanations rewrite.Explanation[]?
---@param coverage rewrite.Coverage?
---@return string
function Totals:json(explanations, coverage)
  local all = {
    ms = self.ms, rewrites = self.rewrites, inputs = self.inputs, rules = self.rules,
    explanations = explanations, coverage = coverage,
  }
  return require("dkjson").encode(all, { indent = true, keyorder = KEY_ORDER }) .. "\n"
end

return Totals
