-- Programs and files, for tests. scripts/run-tests sets the environment that this relies on.
local lfs = require "lfs"

local shell = {}

shell.root = os.getenv("ROOT") or lfs.currentdir()
shell.build = os.getenv("BUILD") or shell.root .. "/build"
shell.sanitized = os.getenv("SANITIZED") == "1"

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read("a"))
end

local function make_parents(path)
  for slash in path:gmatch("()/") do
    lfs.mkdir(path:sub(1, slash))
  end
end

-- Writes a file, and the folders above it. Returns the path.
function shell.write(path, text)
  make_parents(path)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
  return path
end

-- Spells a list of words as a shell command.
function shell.quote(argv)
  local words = {}
  for i, word in ipairs(argv) do
    words[i] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
  end
  return table.concat(words, " ")
end

local function make_temporary(flags)
  local pipe <close> = assert(io.popen("mktemp " .. flags))
  return assert(pipe:read("l"), "cannot make a temporary file")
end

-- A new folder. It lies in TMPDIR, which the test runner removes.
function shell.tempdir()
  return make_temporary("-d")
end

-- Runs a program and returns its { status, stdout, stderr }; a signal gives 128 plus its number.
-- The options are `stdin` (text), `cwd` and `env` (a table, in which false unsets a variable).
-- A program that is not there is an error, lest it pass for one that failed as expected.
function shell.run(argv, options)
  options = options or {}
  local input = options.stdin and shell.write(os.tmpname(), options.stdin)
  local errors = os.tmpname()
  local steps = { ("exec <%s 2>%s"):format(input or "/dev/null", errors) }
  if options.cwd then
    steps[2] = shell.quote { "cd", options.cwd } .. " || exit 127"
  end
  for name, value in pairs(options.env or {}) do
    steps[#steps + 1] = shell.quote(value and { "export", name .. "=" .. value } or { "unset", name })
  end
  steps[#steps + 1] = "exec " .. shell.quote(argv)

  local pipe = assert(io.popen(table.concat(steps, "\n")))
  local stdout = pipe:read("a")
  local _, ending, code = pipe:close()
  local stderr = shell.read(errors)
  os.remove(errors)
  if input then
    os.remove(input)
  end
  if code == 127 and stderr:find("^sh: ") then
    error(stderr, 2)
  end
  return { status = ending == "signal" and 128 + code or code, stdout = stdout, stderr = stderr }
end

-- Runs a program that must succeed, and returns its standard output.
function shell.check(argv, options)
  local result = shell.run(argv, options)
  if result.status ~= 0 then
    local message = "%s exited with status %d\n%s%s"
    error(message:format(shell.quote(argv), result.status, result.stdout, result.stderr), 2)
  end
  return result.stdout
end

-- Runs the build under test with these arguments.
function shell.rewrite(...)
  return shell.run { shell.build .. "/rewrite", ... }
end

return shell
