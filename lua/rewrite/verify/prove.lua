-- From the cases of one rule to its verdict.
local solver = require "rewrite.verify.solver"

---@class rewrite.Case
---@field status "proved"|"open"|"refuted"|"void"
---@field id string
---@field label string
---@field bits integer
---@field is_key boolean
---@field tests integer
---@field is_suspect boolean
---@field doubt string?
---@field question string?
---@field exact_question string?
---@field applies string?
---@field witness rewrite.Witness?
---@field position integer?

-- In z3's steps. Most questions take far less than the first; the second is a few seconds.
local BRIEF, PATIENT = 150000, 2000000

---@class rewrite.Prover
---@field verifier userdata
---@field subject integer
---@field has_solver boolean
---@field thorough boolean
---@field patience number
---@field answers table<string, rewrite.Answer> by question, for all rules
local Prover = {}
Prover.__index = Prover

---@param cases rewrite.Case[]
---@param field "question"|"exact_question"|"applies"
---@param limit integer
---@return table<rewrite.Case, rewrite.Answer>
function Prover:ask(cases, field, limit)
  local questions, fresh = {}, {}
  for _, case in ipairs(cases) do
    local question = case[field]
    local known = self.answers[question]
    if question and not fresh[question] and not (known and (known.status ~= "unknown" or known.limit >= limit)) then
      table.insert(questions, question)
      fresh[question] = #questions
    end
  end
  local replies = solver.ask(questions, math.floor(limit * self.patience))
  local answers = {}
  for _, case in ipairs(cases) do
    local answer = replies[fresh[case[field]]] or self.answers[case[field]]
    if answer then
      self.answers[case[field]], answer.limit = answer, answer.limit or limit
    end
    answers[case] = answer
  end
  return answers
end

---@param case rewrite.Case
---@param update rewrite.Case
local function take(case, update)
  case.status, case.witness, case.doubt = update.status, update.witness, update.doubt or case.doubt
  case.tests = math.max(case.tests, update.tests)
end

---Asks one kind of question of the open cases. Returns those that z3 gave up on.
---@param cases rewrite.Case[]
---@param field "question"|"exact_question"
---@param limit integer
---@return rewrite.Case[]
function Prover:settle_by(cases, field, limit)
  local answers, undecided = self:ask(cases, field, limit), {}
  for _, case in ipairs(cases) do
    local answer = case.status == "open" and answers[case]
    local is_last = field == "exact_question" or not case.exact_question
    if answer and answer.status == "unsat" then
      case.status = "proved"
    elseif answer and answer.status == "sat" then
      case[field], case.is_suspect = nil, true
      if is_last and not case.doubt then take(case, self.verifier:test(self.subject, case.id, answer.model)) end
      if case.status == "refuted" then return {} end
    elseif answer then
      table.insert(undecided, case)
    end
  end
  return undecided
end

---@param cases rewrite.Case[]
---@param keep fun(case: rewrite.Case): any
---@return rewrite.Case[]
local function filter(cases, keep)
  local kept = {}
  for _, case in ipairs(cases) do
    if keep(case) then table.insert(kept, case) end
  end
  return kept
end

---@param cases rewrite.Case[]
---@param limit integer
---@return rewrite.Case[] undecided
function Prover:settle(cases, limit)
  local undecided = self:settle_by(cases, "question", limit)
  local suspects = filter(cases, function(case) return case.status == "open" and case.is_suspect end)
  local more = self:settle_by(suspects, "exact_question", limit)
  return table.move(more, 1, #more, #undecided + 1, undecided)
end

---@param cases rewrite.Case[]
---@return rewrite.Case?
local function refutation(cases)
  return filter(cases, function(case) return case.status == "refuted" end)[1]
end

---@param case rewrite.Case
---@return boolean
function Prover:prove_by_parts(case)
  local parts = self.verifier:split(self.subject, case.id)
  local answer = parts ~= "" and solver.ask({ parts }, PATIENT * self.patience)[1]
  if answer and answer.status == "unsat" then
    case.status, self.answers[case.question or parts] = "proved", answer
  end
  return case.status == "proved"
end

-- What z3 gives up on at one width it would give up on at the next, so the first failure ends it.
---@param cases rewrite.Case[]
function Prover:prove(cases)
  local undecided = self:settle(cases, BRIEF)
  for i, case in ipairs(undecided) do
    case.position = i
  end
  table.sort(undecided, function(a, b) return a.bits < b.bits or a.bits == b.bits and a.position < b.position end)
  for _, case in ipairs(undecided) do
    if refutation(cases) or not self:prove_by_parts(case) and #self:settle({ case }, PATIENT) > 0 then
      return
    end
  end
end

---Whether some case can match. That no test met the conditions is no proof that none can.
---@param cases rewrite.Case[]
---@return boolean?
function Prover:can_apply(cases)
  if #filter(cases, function(case) return case.tests > 0 end) > 0 then return true end
  local is_settled = true
  local answers = self.has_solver and self:ask(cases, "applies", BRIEF) or {}
  for _, case in ipairs(cases) do
    local status = answers[case] and answers[case].status
    if status == "sat" then return true end
    is_settled = is_settled and status == "unsat"
  end
  if is_settled then return false end
  return nil
end

---@param open rewrite.Case[]
---@param cases rewrite.Case[]
---@return string
local function where(open, cases)
  local narrowest = math.huge
  for _, case in ipairs(open) do narrowest = math.min(narrowest, case.bits) end
  local widest = 0
  for _, case in ipairs(cases) do
    if case.bits < narrowest then widest = math.max(widest, case.bits) end
  end
  return widest > 0 and (" at %d bits; proved up to %d"):format(narrowest, widest) or ""
end

---@param plan {cases: rewrite.Case[], gap: string?, is_sampled: boolean}
---@return rewrite.Verdict
function Prover:judge(plan)
  local cases = plan.cases
  local chosen = filter(cases, function(case) return case.is_key or self.thorough end)
  local function still_open() return filter(chosen, function(case) return case.status == "open" end) end
  if self.has_solver and not refutation(cases) then self:prove(still_open()) end
  for _, case in ipairs(still_open()) do
    if case.is_key and not case.doubt and not refutation(cases) then take(case, self.verifier:test(self.subject, case.id)) end
  end

  local verdict = { cases = #cases, proved_cases = #filter(cases, function(case) return case.status == "proved" end), tests = 0 }
  for _, case in ipairs(cases) do verdict.tests = verdict.tests + case.tests end
  local refuted, open = refutation(cases), still_open()
  if refuted then
    verdict.verdict, verdict.counterexample = "refuted", refuted.witness
    refuted.witness.case = refuted.label ~= "" and refuted.label or nil
  elseif not plan.gap and self:can_apply(cases) == false and not plan.is_sampled then
    verdict.verdict, verdict.reason = "never applies", "its condition can never hold"
  elseif #open > 0 then
    local reason = open[1].doubt or not self.has_solver and "z3 is not installed" or "z3 gave up" .. where(open, chosen)
    verdict.verdict, verdict.reason = "tested only", reason
  elseif plan.gap or #cases == 0 then
    verdict.verdict, verdict.reason = "tested only", plan.gap or "it matched in none of the cases that were tried"
  else
    verdict.verdict = "proved"
    if verdict.proved_cases < #cases or plan.is_sampled then
      verdict.reason = ("in %d cases that cover each type and code; others tested"):format(verdict.proved_cases)
    end
  end
  return verdict
end

---@param settings {verifier: userdata, subject: integer, has_solver: boolean, thorough: boolean, patience: number}
---@return rewrite.Verdict
return function(settings)
  local prover = setmetatable(settings, Prover)
  return prover:judge(prover.verifier:plan(prover.subject))
end
