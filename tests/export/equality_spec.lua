-- Exported rules, linked with the core alone, do exactly what the loaded rules do.
local case = require "tests.support.case"
local hosts = require "tests.export.hosts"
local lfs = require "lfs"
local shell = require "tests.support.shell"

local function files(pattern)
  local paths = {}
  for path in shell.check({ "sh", "-c", 'ls -d "$0"/' .. pattern, shell.root }):gmatch "[^\n]+" do
    paths[#paths + 1] = path
  end
  return paths
end

-- Returns the steps of a case as jobs, each { folder, rules, inputs }, and all of its inputs.
local function read_case(path)
  local jobs, inputs, job_of, written = {}, {}, {}, {}
  local own = shell.tempdir()
  local function add_input(text)
    inputs[#inputs + 1] = shell.write(("%s/%d.dag"):format(own, #inputs), text)
  end
  for _, step in ipairs((case.parse(path))) do
    local command = step.argument .. "\n" .. step.body
    if step.kind == "FILE" and step.argument:find "%.dag$" then
      add_input(step.body)
    elseif step.kind == "FILE" and step.argument:find "%.lua$" then
      written[step.argument], job_of = step.body, {}
    elseif step.kind == "RUN" then
      for text in command:gmatch "'(%(.-)'" do
        add_input(text)
      end
      local rules = {}
      for name in command:match("[^\n|;]*"):gmatch '%-%-rules "?([^%s"]+)' do
        rules[#rules + 1] = name:gsub("%$ROOT", shell.root)
      end
      local key = table.concat(rules, "\n")
      if key:find "%.lua" and not job_of[key] then
        job_of[key] = { folder = shell.tempdir(), rules = rules, inputs = inputs }
        jobs[#jobs + 1] = job_of[key]
        for name, text in pairs(written) do
          shell.write(job_of[key].folder .. "/" .. name, text)
        end
      end
    end
  end
  return jobs, inputs
end

describe("exported rules", function()
  local jobs, inputs = {}, files "examples/*.dag"
  for _, path in ipairs(files "tests/cases/*/*.test") do
    local own_jobs, own_inputs = read_case(path)
    table.move(own_jobs, 1, #own_jobs, #jobs + 1, jobs)
    table.move(own_inputs, 1, #own_inputs, #inputs + 1, inputs)
  end

  it("of arm agree on every program and every case's input", function()
    local folder = shell.tempdir()
    local programs = files "tests/programs/*.c"
    shell.check({ "clang-19", "--target=arm-linux-gnueabihf", "-O2", "-fno-pic", "-emit-llvm", "-c",
      table.unpack(programs) }, { cwd = folder })
    local all = table.move(inputs, 1, #inputs, 1, {})
    for name in lfs.dir(folder) do
      if name:find "%.bc$" then
        all[#all + 1] = name .. ".dag"
        shell.check({ "rewrite", name, "-o", all[#all] }, { cwd = folder })
      end
    end
    local transcript = hosts.compare(folder, { "arm" }, all)
    assert.is_true(select(2, transcript:gsub("\nmain:\n", "")) >= #programs)
    assert.matches("cannot select", transcript)
  end)

  it("of simplify agree on every case's input", function()
    assert.matches("\nrule %d+ at", hosts.compare(shell.tempdir(), { "simplify" }, inputs))
  end)

  it("of the cases agree on the cases' inputs", function()
    local compared = 0
    for _, job in ipairs(jobs) do
      -- The others are the cases of faulty rules, and of Lua functions.
      if hosts.export(job.folder, job.rules).status == 0 then
        hosts.compare(job.folder, job.rules, job.inputs)
        compared = compared + 1
      end
    end
    assert.is_true(compared >= 10, compared)
  end)
end)
