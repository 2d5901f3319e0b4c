-- Turns a counterexample into two runs of the interpreter: before the rewrite, and after it.

---@class rewrite.Repetition
---@field input string `.dag` text
---@field stop_after rewrite.Stage
---@field arguments string[]
---@field memory string[]
---@field undef integer
---@field command string?

---Whether the run ends as the counterexample says that the result does.
---@param rules rewrite.Rules
---@param run rewrite.Repetition
---@param witness rewrite.Witness
---@return boolean
local function shows_fault(rules, run, witness)
  local is_done, outcome = pcall(function()
    local graph <close> = rules:parse(run.input)
    rules:apply(graph, { in_place = true, stop_after = run.stop_after })
    return graph:execute { memory = run.memory, undef = run.undef, table.unpack(run.arguments) }
  end)
  if not is_done then
    local undefined = "undefined behaviour"
    return witness.actual[1] == undefined and tostring(outcome):find(undefined) ~= nil
  end
  local shown = outcome.results
  table.move(outcome.memory, 1, #outcome.memory, #shown + 1, shown)
  return table.concat(shown, " ") == table.concat(witness.actual, " ")
end

---The second run lets the rule itself make the result. If another rule comes first, or the
---condition needs facts that a bare expression lacks, it runs the result as written.
---@param rules rewrite.Rules
---@param kind string
---@param witness rewrite.Witness
return function(rules, kind, witness)
  local function run(input, stage, arguments, undef)
    local memory = { table.unpack(witness.memory) }
    return {
      input = input, stop_after = stage, arguments = arguments, memory = memory, undef = undef,
    }
  end
  if witness.pattern then
    local stage = (kind == "combine" or kind == "lower") and kind or "select"
    witness.before = run(witness.pattern, "read", witness.arguments, 0)
    witness.after = run(witness.pattern, stage, witness.arguments, witness.undef)
    if witness.result and not shows_fault(rules, witness.after, witness) then
      witness.after = run(witness.result, "read", {}, witness.undef)
    end
  end
  witness.pattern, witness.result, witness.arguments, witness.undef = nil, nil, nil, nil
end
