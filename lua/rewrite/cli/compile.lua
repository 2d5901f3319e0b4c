-- The main job: read each input, apply the rules, and write the result.
local common = require "rewrite.cli.common"
local core = require "rewrite.core"

local compile = {}

local EXTENSIONS = { asm = "s", expr = "expr.dag" }

---@param options table
---@param rules rewrite.Rules
---@return string
local function choose_form(options, rules)
  local form = options.emit or (rules:has_target() and not options.stop_after and "asm" or "dag")
  if form == "asm" and not rules:has_target() then
    common.misuse "--emit asm needs rules that have a target, as with --rules arm"
  elseif form == "asm" and (options.stop_after or "select") ~= "select" then
    common.misuse("--emit asm needs every stage, so it cannot stop after " .. options.stop_after)
  end
  return form
end

---Returns the path of each input's output, by the input's position.
---@param options table
---@param form string
---@return table<integer, string>
local function choose_outputs(options, form)
  local folder = options.output
  if not folder or folder == "-" then
    return {}
  elseif #options.inputs <= 1 and not core.is_folder(folder) and not folder:find "/$" then
    return { folder }
  end
  local outputs, sources = {}, {}
  for index, input in ipairs(options.text and { "-" } or options.inputs) do
    local stem = input == "-" and "out" or input:match "[^/]*$":gsub("(.)%.[^.]*$", "%1")
    local output = ("%s/%s.%s"):format(folder:gsub("/+$", ""), stem, EXTENSIONS[form] or form)
    if sources[output] then
      common.misuse(("%s and %s would both be written to %s")
        :format(sources[output], input, output))
    elseif core.real_path(output) and core.real_path(output) == core.real_path(input) then
      common.misuse(("the output for %s would replace it"):format(input))
    end
    outputs[index], sources[output] = output, input
  end
  if not core.is_folder(folder) then
    local is_made, problem = core.make_folder(folder)
    if not is_made then
      error(("%s: error: cannot make this folder: %s"):format(folder, problem), 0)
    end
  end
  return outputs
end

---@param rule rewrite.Rule
---@param before rewrite.Node
---@param after rewrite.Node?
local function trace(rule, before, after)
  io.stderr:write(("%s: %s: %s => %s\n")
    :format(rule.stage, common.describe(rule), before, after or "nothing"))
end

---@param options table
---@return integer status
function compile.run(options)
  if (#options.inputs == 0) == not options.text then
    common.misuse(options.text and "give either -e or files, not both"
      or "no input; give a file, - or -e TEXT")
  end
  if #options.rules == 0 and (options.explain or options.coverage) then
    common.misuse "--explain and --coverage need --rules"
  end
  local start = core.clock_ms()
  local rules = common.load_rules(options)
  local totals = (options.stats or options.stats_json)
    and require("rewrite.cli.stats").new(rules, core.clock_ms() - start)
  local form = choose_form(options, rules)
  local outputs, explanations = choose_outputs(options, form), {}

  ---@param index integer
  local function process(index)
    local graph <close> = options.text and rules:parse(options.text, "<expression>")
      or rules:read(options.inputs[index])
    if #options.rules > 0 then
      local is_applied, problem = pcall(rules.apply, rules, graph, {
        in_place = true,
        explain = options.explain,
        annotate = options.annotate,
        cover = options.cover,
        stop_after = options.stop_after,
        max_rewrites = options.max_rewrites,
        on_rewrite = options.trace and trace or nil,
        record = form == "html",
      })
      local explanation = options.explain and graph:explanation()
      if explanation then
        explanation.input = options.inputs[index] or "<expression>"
        explanations[#explanations + 1] = explanation
        io.stderr:write(tostring(explanation))
      end
      if not is_applied then
        error(problem, 0)
      end
    end
    common.write(outputs[index], graph:emit(form))
    if totals then
      totals:add(graph)
    end
  end

  local status = 0
  for index = 1, math.max(#options.inputs, 1) do
    local is_done, problem = pcall(process, index)
    if not is_done then
      io.stderr:write(tostring(problem), "\n")
      status = 1
    end
  end
  local coverage = options.coverage and rules:coverage() or nil
  if coverage then
    io.stderr:write(tostring(coverage))
  end
  if totals and options.stats then
    io.stderr:write(totals:table())
  end
  if totals and options.stats_json then
    common.write(options.stats_json, totals:json(options.explain and explanations, coverage))
  end
  return status
end

return compile
