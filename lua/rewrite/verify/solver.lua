-- Asks z3. Work is written as coroutines that call `ask`; `run` keeps several z3 processes busy on
-- their behalf. Limits count z3's own steps, not time, so verdicts do not depend on the load.
local solver = {}

---@class rewrite.Answer
---@field status "sat"|"unsat"|"unknown"
---@field limit integer?
---@field model string what z3 printed after its answer

-- Bit-blasting after the rewriting that settles most algebra by itself.
local BITS = "(check-sat-using (then (using-params simplify :som true) qfbv))"

---@param question string
---@return string
local function command_for(question)
  if question:find("(forall", 1, true) then return "(check-sat-using (then simplify bv))" end
  return question:find("fp", 1, true) and "(check-sat-using qffpbv)" or BITS
end

---@param program string
---@return boolean
function solver.is_present(program)
  local pipe = assert(io.popen(("%s -version 2>/dev/null"):format(program)))
  local version = pipe:read("a")
  pipe:close()
  return version:find("^Z3") ~= nil
end

---@return integer
function solver.core_count()
  local pipe = assert(io.popen("nproc 2>/dev/null"))
  local count = math.tointeger(pipe:read("n"))
  pipe:close()
  return count or 2
end

---@param questions string[]
---@param limit integer
---@return string
local function script_for(questions, limit)
  local parts = { ("(set-option :rlimit %d)"):format(limit) }
  local frame = '(push)\n%s(echo "answer")\n%s\n(get-model)\n(pop)'
  for i, question in ipairs(questions) do
    parts[i + 1] = frame:format(question, command_for(question))
  end
  return table.concat(parts, "\n")
end

local NO_MODEL = '%(error "[^\n]*model is not available"%)'

---@param output string
---@param count integer
---@return rewrite.Answer[]
local function read_answers(output, count)
  local answers, position = {}, 1
  for i = 1, count do
    local before, status, start = output:match("^(.-)answer\n(%a*)()", position)
    -- z3 goes on past what it cannot read, and would answer another question.
    local is_read = before and not before:gsub(NO_MODEL, ""):find("(error", 1, true)
    position = start or #output + 1
    answers[i] = {
      status = is_read and (status == "sat" or status == "unsat") and status or "unknown",
      model = status == "sat" and output:match("^.-\n%)\n", position) or "",
    }
  end
  return answers
end

---Suspends the calling job until z3 has answered.
---@param questions string[] declarations and assertions
---@param limit integer how many steps each may take
---@return rewrite.Answer[]
function solver.ask(questions, limit)
  if #questions == 0 then return {} end
  return read_answers(coroutine.yield(script_for(questions, limit)), #questions)
end

---@class rewrite.SolverProcess
---@field job thread
---@field pipe file*
---@field path string

local process_meta = {
  ---@param process rewrite.SolverProcess
  __gc = function(process) os.remove(process.path) end,
}

---@param program string
---@param job thread
---@param script string
---@return rewrite.SolverProcess
local function start(program, job, script)
  local path = os.tmpname()
  local file <close> = assert(io.open(path, "w"))
  assert(file:write(script))
  assert(file:flush())
  local pipe = assert(io.popen(("%s -smt2 '%s' 2>&1"):format(program, path)))
  return setmetatable({ job = job, pipe = pipe, path = path }, process_meta)
end

---Runs the functions to their ends, in order but overlapping.
---@param program string
---@param jobs fun()[]
---@param width integer how many processes may run at once
function solver.run(program, jobs, width)
  local running = {}
  local function advance(job, output)
    local ok, script = coroutine.resume(job, output)
    if not ok then error(script, 0) end
    if script then table.insert(running, start(program, job, script)) end
  end
  local function finish_oldest()
    local process = table.remove(running, 1)
    local output = process.pipe:read("a")
    local _, how, code = process.pipe:close()
    os.remove(process.path)
    if how == "signal" and code == 2 then error("interrupted", 0) end
    advance(process.job, output)
  end
  for _, job in ipairs(jobs) do
    advance(coroutine.create(job))
    while #running >= width do finish_oldest() end
  end
  while #running > 0 do finish_oldest() end
end

return solver
