-- Proves or refutes the rules of a rule set. See docs/verify.md.
local add_repetitions = require "rewrite.verify.repeat"
local core = require "rewrite.core"
local loader = require "rewrite.loader"
local prove = require "rewrite.verify.prove"
local solver = require "rewrite.verify.solver"

---@class rewrite.Witness
---@field what string
---@field case string? the types and condition codes
---@field inputs {name: string, type: string, value: string}[]
---@field memory string[]
---@field expected string[]
---@field actual string[]
---@field before rewrite.Repetition?
---@field after rewrite.Repetition?
---@field [string] any what the two are made from

---@class rewrite.Verdict
---@field name string
---@field kind "combine"|"lower"|"select"|"complex"|"alias"
---@field file string
---@field line integer
---@field verdict "proved"|"refuted"|"tested only"|"never applies"
---@field reason string?
---@field cases integer
---@field proved_cases integer
---@field tests integer
---@field counterexample rewrite.Witness?

---@class rewrite.VerifyOptions
---@field only string|string[]? names of rules, own or included
---@field all boolean? the included rules too
---@field thorough boolean? try thousands of cases of each rule, and prove them all
---@field patience integer? scales how long z3 may try
---@field jobs integer?
---@field z3 string|false? the command; false for none
---@field on_verdict fun(verdict: rewrite.Verdict, number: integer, total: integer)? in order

-- In a set of more rules than this, fewer combinations of each rule's types are tried.
local LARGE_SET = 200

---@param verifier rewrite.Verifier
---@param options rewrite.VerifyOptions
---@return table[]
local function choose(verifier, options)
  local subjects, path = verifier:subjects()
  local takes_all = options.all or loader.is_shipped(path)
  local names = options.only or {}
  names = type(names) == "string" and { names } or names --[[@as string[] ]]
  local wanted, chosen = {}, {}
  for _, name in ipairs(names) do wanted[name] = 0 end
  for _, subject in ipairs(subjects) do
    local name = wanted[subject.name] and subject.name or subject.name:match("^(.*)%[%d+%]$")
    if wanted[name] then
      wanted[name] = wanted[name] + 1
    end
    if wanted[name] or #names == 0 and (takes_all or subject.is_own) then
      table.insert(chosen, subject)
    end
  end
  for _, name in ipairs(names) do
    if wanted[name] == 0 then error(("error: no rule is called '%s'"):format(name), 0) end
  end
  return chosen
end

---A rule's own Lua function may fail on a case that it was not written for.
---@param settings table
---@return rewrite.Verdict
local function judge(settings)
  local is_done, verdict = pcall(prove, settings)
  if is_done then
    return verdict
  elseif tostring(verdict):find "interrupted" then
    error(verdict, 0)
  end
  local reason = tostring(verdict):match "[^\n]*"
  return { verdict = "tested only", reason = reason, cases = 0, proved_cases = 0, tests = 0 }
end

---@param rules rewrite.Rules
---@param options rewrite.VerifyOptions
---@return rewrite.Verdict[]
return function(rules, options)
  local verifier = core.new_verifier(rules)
  local subjects = choose(verifier, options)
  local program = options.z3 or "z3"
  local has_solver = options.z3 ~= false and solver.is_present(program)
  local verdicts, jobs, answers, reported = {}, {}, {}, 0
  for i, subject in ipairs(subjects) do
    jobs[i] = function()
      local verdict = judge {
        verifier = verifier,
        subject = subject.number,
        has_solver = has_solver,
        answers = answers,
        thorough = options.thorough,
        most_cases = options.thorough and 4096 or #subjects > LARGE_SET and 48 or 400,
        patience = options.patience or 1,
      }
      verdict.name, verdict.kind = subject.name, subject.kind
      local _, file, line = verifier:record(subject.number)
      verdict.file, verdict.line = file, line
      if verdict.counterexample then
        add_repetitions(rules, subject.kind, verdict.counterexample)
      end
      verdicts[i] = verdict
      while options.on_verdict and verdicts[reported + 1] do
        reported = reported + 1
        options.on_verdict(verdicts[reported], reported, #subjects)
      end
    end
  end
  -- One more than the cores, as the oldest process is waited for even if another has ended.
  solver.run(program, jobs, options.jobs or solver.core_count() + 1)
  return verdicts
end
