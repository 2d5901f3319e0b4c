-- Finds test files, runs each in a process of its own on all cores, and sums up.
--
-- A job is one file on one build. It has a folder, which holds its script, its output in TAP, its
-- temporary files and any sanitizer's reports.
local argparse = require "argparse"
local lfs = require "lfs"
local path = require "pl.path"
local shell = require "tests.support.shell"

local SECONDS_PER_FILE = 300
local LINES_PER_FAILURE = 120
local PLAIN_ONLY = "Not under sanitizers" .. ": "

local function parse_options()
  local parser = argparse("run-tests", "Runs tests on a build that is already made.")
  parser:argument("paths", "Test files, or folders of them (default: all)."):args("*")
  parser:option("--build", "The build to test.", shell.root .. "/build")
  parser:option("--sanitized", "A build with sanitizers, to test as well.")
  parser:option("-j --jobs", "Files to run at once.", shell.check({ "nproc" }):match("%d+"))
  parser:flag("--update", "Rewrite the expectations of .test files.")
  parser:flag("-v --verbose", "Name each file as it ends, with its time.")
  return parser:parse()
end

local function is_spec(file)
  return file:find("_spec%.lua$") ~= nil
end

-- Returns the test files under the paths, relative to the root where they lie inside it.
local function find_tests(paths, only_cases)
  local files = {}
  for _, start in ipairs(paths[1] and paths or { shell.root .. "/tests" }) do
    local before = #files
    for file in shell.run({ "find", path.abspath(start), "-type", "f" }).stdout:gmatch("[^\n]+") do
      if file:sub(1, #shell.root + 1) == shell.root .. "/" then
        file = file:sub(#shell.root + 2)
      end
      local is_program = is_spec(file) or file:find("^tests/unit/[^/]*%.c$")
      if file:find("%.test$") or is_program and not only_cases then
        files[#files + 1] = file
      end
    end
    if #files == before then
      io.stderr:write("run-tests: no tests in ", start, "\n")
      os.exit(2)
    end
  end
  -- Specs take longest, so they start first.
  table.sort(files, function(a, b)
    return is_spec(a) ~= is_spec(b) and is_spec(a) or is_spec(a) == is_spec(b) and a < b
  end)
  return files
end

-- A sanitized module loads only into a process that began with the sanitizer's library, so this
-- puts a `lua5.4` that does in the folder.
local function write_sanitized_lua(folder)
  local unpreload = folder .. "/unpreload.so"
  shell.check { "cc", "-shared", "-fPIC", "-o", unpreload, shell.root .. "/tests/support/unpreload.c" }
  local sanitizer = shell.check({ "cc", "-print-file-name=libasan.so" }):match("[^\n]+")
  local lua = shell.check({ "sh", "-c", "command -v lua5.4" }):match("[^\n]+")
  local command = shell.quote { "exec", "env", "LD_PRELOAD=" .. sanitizer .. " " .. unpreload, lua }
  shell.check { "chmod", "+x", shell.write(folder .. "/lua5.4", "#!/bin/sh\n" .. command .. ' "$@"\n') }
  return folder
end

local function write_script(job, action)
  local root, build = shell.root, job.build
  local command = {
    "env",
    "ROOT=" .. root,
    "BUILD=" .. build.folder,
    "SANITIZED=" .. (build.sanitized and "1" or ""),
    "TMPDIR=" .. job.folder .. "/tmp",
    "LC_ALL=C.UTF-8",
    "PATH=" .. build.programs .. ":" .. os.getenv("PATH"),
    ("LUA_PATH_5_4=%s/lua/?.lua;%s/lua/?/init.lua;%s/?.lua;;"):format(root, root, root),
    ("LUA_CPATH_5_4=%s/rewrite-lua/?.so;;"):format(build.folder),
    ("ASAN_OPTIONS=log_path='%s/sanitizer':handle_abort=1:allocator_may_return_null=1"):format(job.folder),
    "UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1",
    "timeout",
    "--verbose",
    SECONDS_PER_FILE,
    "lua5.4",
  }
  local arguments = is_spec(job.file) and { "tests/support/busted.lua", "--output=TAP", job.file }
    or { "tests/support/worker.lua", action, job.file }
  local script = "unset MAKEFLAGS MAKELEVEL MFLAGS\nSECONDS=0\n%s %s </dev/null >%s 2>&1\necho %d $? $SECONDS\n"
  local output = shell.quote { job.folder .. "/output" }
  shell.write(job.folder .. "/script", script:format(shell.quote(command), shell.quote(arguments), output, job.number))
  assert(lfs.mkdir(job.folder .. "/tmp"))
end

local function plan(options, scratch)
  local files = find_tests(options.paths, options.update)
  local plain = path.abspath(options.build)
  local builds = { { folder = plain, programs = plain } }
  if options.sanitized then
    local folder = path.abspath(options.sanitized)
    builds[2] = { folder = folder, programs = folder .. ":" .. write_sanitized_lua(scratch), sanitized = true }
  end
  assert(lfs.chdir(shell.root))
  local jobs = {}
  for _, file in ipairs(files) do
    for _, build in ipairs(builds) do
      if not (build.sanitized and shell.read(file):find(PLAIN_ONLY, 1, true)) then
        local number = #jobs + 1
        jobs[number] = { number = number, file = file, build = build, folder = scratch .. "/" .. number }
        write_script(jobs[number], options.update and "update" or "check")
      end
    end
  end
  return jobs
end

-- Returns how many of a finished job's tests passed and failed, and all else that it said.
-- A skipped test, a file without tests, an early exit and a sanitizer's report are failures.
local function judge(job, status)
  local passed, failed, finished, remarks = 0, 0, false, {}
  for line in io.lines(job.folder .. "/output") do
    if line:find("^1%.%.%d+$") then
      finished = true
    elseif (line == "ok" or line:find("^ok %d")) and not line:find("# SKIP") then
      passed = passed + 1
    else
      failed = failed + ((line:find("^not ok") or line:find("^ok %d")) and 1 or 0)
      remarks[#remarks + 1] = line ~= "not ok" and line:gsub("^# ", "") or nil
    end
  end
  for name in lfs.dir(job.folder) do
    if name:find("^sanitizer") then
      failed = math.max(failed, 1)
      for line in io.lines(job.folder .. "/" .. name) do
        remarks[#remarks + 1] = line
      end
    end
  end
  if failed == 0 and (status ~= 0 or not finished or passed == 0) then
    failed = 1
    remarks[#remarks + 1] = ("ended with status %d after %d tests"):format(status, passed)
  end
  return passed, failed, remarks
end

local function show(heading, remarks)
  print(heading)
  local half = LINES_PER_FAILURE // 2
  for i, remark in ipairs(remarks) do
    if i <= half or i > #remarks - half then
      print("    " .. remark)
    elseif i == half + 1 then
      print(("    ... %d more lines ..."):format(#remarks - LINES_PER_FAILURE))
    end
  end
end

local function run(options, scratch)
  local jobs = plan(options, scratch)
  local command = "seq %d | xargs -P %d -I {} bash %s/{}/script"
  local ended <close> = assert(io.popen(command:format(#jobs, options.jobs, shell.quote { scratch })))
  local total_passed, total_failed, unfinished = 0, 0, #jobs
  for number, status, seconds in ended:lines("n", "n", "n") do
    local job = jobs[number]
    local name = job.file .. (job.build.sanitized and " (sanitized)" or "")
    local passed, failed, remarks = judge(job, status)
    if failed > 0 then
      show("FAIL " .. name, remarks)
    elseif options.update and remarks[1] then
      print("updated " .. name)
    elseif options.verbose then
      show(("ok   %s: %d in %d s"):format(name, passed, seconds), remarks)
    end
    total_passed, total_failed, unfinished = total_passed + passed, total_failed + failed, unfinished - 1
  end
  print(("%d passed, %d failed"):format(total_passed, total_failed + unfinished))
  return total_failed + unfinished == 0
end

io.stdout:setvbuf("line")
local options = parse_options()
os.exit(run(options, assert(os.getenv("SCRATCH"))))
