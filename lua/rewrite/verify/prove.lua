-- From the cases of one rule to its verdict.
local solver = require "rewrite.verify.solver"

---See Finding in core/verify/verify.h.
---@class rewrite.Case
---@field id string
---@field status "proved"|"open"|"refuted"|"void"
---@field label string
---@field bits integer
---@field is_key boolean
---@field products integer
---@field is_tested boolean?
---@field is_suspect boolean
---@field tests integer
---@field doubt string?
---@field question string?
---@field exact_question string?
---@field applies string?
---@field witness rewrite.Witness?

---@class rewrite.Plan
---@field cases rewrite.Case[]
---@field gap string?
---@field is_sampled boolean

-- In z3's steps: about a twentieth of a second, and a second.
local BRIEF, PATIENT = 150000, 2000000

-- With more, z3 takes seconds before it starts to count.
local MOST_PRODUCTS = 6

---@class rewrite.Prover
---@field verifier rewrite.Verifier
---@field subject integer
---@field has_solver boolean
---@field thorough boolean?
---@field most_cases integer
---@field patience integer
---@field answers table<string, rewrite.Answer> by question, for all rules
local Prover = {}
Prover.__index = Prover

---@param cases rewrite.Case[]
---@param field string
---@param value any
---@return rewrite.Case[]
local function having(cases, field, value)
  local kept = {}
  for _, case in ipairs(cases) do
    kept[#kept + 1] = case[field] == value and case or nil
  end
  return kept
end

---@param cases rewrite.Case[]
---@return rewrite.Case?
local function refutation(cases)
  return having(cases, "status", "refuted")[1]
end

---Leaves in `answers` what z3 says, unless it has said so before.
---@param questions table<any, string>
---@param count integer
---@param limit integer
function Prover:ask(questions, count, limit)
  local fresh, is_fresh = {}, {}
  for i = 1, count do
    local question = questions[i]
    local known = self.answers[question]
    local is_settled = known and (known.status ~= "unknown" or known.limit >= limit)
    if question and not is_fresh[question] and not is_settled then
      fresh[#fresh + 1], is_fresh[question] = question, true
    end
  end
  for i, answer in ipairs(solver.ask(fresh, limit * self.patience)) do
    self.answers[fresh[i]], answer.limit = answer, limit
  end
end

---@param cases rewrite.Case[]
---@param field "question"|"exact_question"|"applies"
---@param limit integer
function Prover:ask_cases(cases, field, limit)
  local questions = {}
  for i, case in ipairs(cases) do
    questions[i] = case[field]
  end
  self:ask(questions, #cases, limit)
end

---Tests a case at length, or on z3's counterexample.
---@param case rewrite.Case
---@param model string?
---@param persists boolean?
function Prover:test(case, model, persists)
  local found = self.verifier:test(self.subject, case.id, model, persists)
  case.status, case.witness, case.doubt = found.status, found.witness, found.doubt
  case.tests, case.is_tested = math.max(case.tests, found.tests), true
end

---@param cases rewrite.Case[] open ones
---@param field "question"|"exact_question"
---@param limit integer
function Prover:settle_by(cases, field, limit)
  self:ask_cases(cases, field, limit)
  for _, case in ipairs(cases) do
    local answer = self.answers[case[field]] or {}
    if answer.status == "unsat" then
      case.status = "proved"
    elseif answer.status == "sat" then
      case[field], case.is_suspect = nil, true
      if not case.exact_question and not case.doubt and not refutation(cases) then
        self:test(case, answer.model)
      end
    end
  end
end

---@param cases rewrite.Case[]
---@param limit integer
function Prover:settle(cases, limit)
  self:settle_by(cases, "question", limit)
  local suspects = having(having(cases, "status", "open"), "is_suspect", true)
  self:settle_by(suspects, "exact_question", limit)
end

---Products of variables yield at once or not at all, so only --patience buys them more time.
---@param case rewrite.Case
function Prover:persist(case)
  self:test(case, nil, true)
  local parts = case.status == "open" and self.verifier:split(self.subject, case.id) or ""
  if parts ~= "" then
    self:ask({ parts }, 1, PATIENT)
    case.status = self.answers[parts].status == "unsat" and "proved" or "open"
  end
  if case.status == "open" and (case.products == 0 or self.patience > 1) then
    self:settle({ case }, PATIENT)
  end
end

---What z3 gives up on at one width it would give up on at the next, so a failure ends the work.
---@param cases rewrite.Case[] open ones
function Prover:prove(cases)
  for _, case in ipairs(cases) do
    case.question = case.products <= MOST_PRODUCTS * self.patience and case.question or nil
  end
  self:settle(cases, BRIEF)
  local undecided, position = having(cases, "status", "open"), {}
  for i, case in ipairs(undecided) do
    position[case] = case.bits << 32 | i
  end
  table.sort(undecided, function(a, b)
    return position[a] < position[b]
  end)
  for _, case in ipairs(refutation(cases) and {} or undecided) do
    if case.question or case.exact_question then
      self:persist(case)
      if case.status ~= "proved" then
        return
      end
    end
  end
end

---That no test met the conditions is no proof that nothing can.
---@param cases rewrite.Case[]
---@return boolean
function Prover:never_applies(cases)
  local possible = {}
  for _, case in ipairs(cases) do
    if case.tests > 0 then
      return false
    end
    possible[#possible + 1] = case.status ~= "void" and case or nil
  end
  if self.has_solver then
    self:ask_cases(possible, "applies", BRIEF)
  end
  for _, case in ipairs(possible) do
    if (self.answers[case.applies] or {}).status ~= "unsat" then
      return false
    end
  end
  return true
end

---@param open rewrite.Case[]
---@param cases rewrite.Case[]
---@return string
function Prover:why_open(open, cases)
  local narrowest, widest = math.maxinteger, 0
  for _, case in ipairs(open) do
    if case.doubt then
      return case.doubt
    end
    narrowest = math.min(narrowest, case.bits)
  end
  for _, case in ipairs(cases) do
    widest = case.bits < narrowest and math.max(widest, case.bits) or widest
  end
  local reason = self.has_solver and "z3 gave up" or "z3 is not installed"
  return reason .. (widest > 0 and ("; proved up to %d bits"):format(widest) or "")
end

---@param plan rewrite.Plan
---@param chosen rewrite.Case[] those that had to be proved
---@return string verdict
---@return string? reason
function Prover:conclude(plan, chosen)
  local open, proved = having(chosen, "status", "open"), #having(plan.cases, "status", "proved")
  if refutation(plan.cases) then
    return "refuted"
  elseif not plan.gap and not plan.is_sampled and self:never_applies(plan.cases) then
    return "never applies", "its condition can never hold"
  elseif #open > 0 then
    return "tested only", self:why_open(open, chosen)
  elseif plan.gap or proved == 0 then
    return "tested only", plan.gap or "it matched in none of the cases that were tried"
  elseif plan.is_sampled or #having(plan.cases, "status", "open") > 0 then
    return "proved", ("in %d cases that cover each type and code; others tested"):format(proved)
  end
  return "proved"
end

---@param settings rewrite.Prover
---@return rewrite.Verdict
return function(settings)
  local prover = setmetatable(settings, Prover)
  local plan = prover.verifier:plan(prover.subject, prover.most_cases)
  local cases = plan.cases
  local chosen = prover.thorough and cases or having(cases, "is_key", true)
  if prover.has_solver and not refutation(cases) then
    prover:prove(having(chosen, "status", "open"))
  end
  for _, case in ipairs(having(having(cases, "is_key", true), "status", "open")) do
    if not case.doubt and not case.is_tested and not refutation(cases) then
      prover:test(case)
    end
  end

  local verdict = { cases = #cases, proved_cases = #having(cases, "status", "proved"), tests = 0 }
  verdict.verdict, verdict.reason = prover:conclude(plan, chosen)
  for _, case in ipairs(cases) do
    verdict.tests = verdict.tests + case.tests
  end
  local refuted = refutation(cases)
  if refuted and refuted.witness then
    verdict.counterexample = refuted.witness
    refuted.witness.case = refuted.label ~= "" and refuted.label or nil
  end
  return verdict
end
