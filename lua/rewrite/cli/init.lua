-- The command line: chooses the command, and turns its outcome into an exit status.
local parser = require "rewrite.cli.parser"

local EXIT_FAULT, EXIT_USAGE = 1, 2

---argparse takes a value that starts with a dash for an option, unless `=` joins the two.
---@param arguments string[]
---@return string[]
local function join_dashed_values(arguments)
  local joined = {}
  for _, argument in ipairs(arguments) do
    local option = joined[#joined]
    if argument:find "^%-" and (option == "--features" or option == "-e") then
      joined[#joined] = option .. (option == "-e" and "" or "=") .. argument
    else
      joined[#joined + 1] = argument
    end
  end
  return joined
end

---@param arguments string[]
---@return integer status
return function(arguments)
  local name
  for _, command in ipairs(parser.commands) do
    name = name or arguments[1] == command and table.remove(arguments, 1) or nil
  end
  local is_done, outcome = pcall(function()
    local is_parsed, options = parser.new(name):pparse(join_dashed_values(arguments))
    if not is_parsed then
      error({ usage = options }, 0)
    end
    return require("rewrite.cli." .. (name or "compile")).run(options)
  end)
  if is_done then
    return outcome --[[@as integer]]
  elseif type(outcome) == "table" and outcome.usage then
    local program = name and "rewrite " .. name or "rewrite"
    io.stderr:write(("%s: error: %s\nTry '%s --help'.\n"):format(program, outcome.usage, program))
    return EXIT_USAGE
  end
  io.stderr:write(tostring(outcome), "\n")
  return EXIT_FAULT
end
