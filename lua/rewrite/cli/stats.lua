-- Times and counts, summed over the inputs.
local show = require "rewrite.show"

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
  for _, phase in ipairs(show.phases) do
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
  return show.stats(self) .. "\n"
end

local KEY_ORDER = {
  "ms", "rewrites", "inputs", "rules", "explanations", "coverage", "input", "rule", "name", "file",
  "function", "line", "stage", "disabled", "root", "tried", "fired", "unfired", "matches_in_input",
  "misses", "node", "reason", table.unpack(show.phases),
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
