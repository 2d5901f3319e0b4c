-- usage: describe-cli.lua man|bash RULE_SET...
-- Prints the manual page, or bash's completion, from the command line's own definition.
local parser = require "rewrite.cli.parser"
local version = require("rewrite.core").version

local form, rule_sets = ..., { select(2, ...) }

---@param format string
local function line(format, ...)
  print(format:format(...))
end

---Makes text plain for roff.
---@param text string
---@return string
local function roff(text)
  local escapes = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["`"] = "\\(ga" }
  return (("\n" .. text):gsub("[\\'`-]", escapes):gsub("\n%.", "\n\\&."):sub(2))
end

---@param command table an argparse parser
local function describe_command(command)
  line("%s", roff(command._description or ""))
  for _, argument in ipairs(command._arguments) do
    line(".TP\n.I %s", roff(argument._argname or argument._name))
    line("%s", roff(argument._description or ""))
  end
  for _, option in ipairs(command._options) do
    local value = option._maxargs > 0 and (" \\fI%s\\fP"):format(roff(option._argname or "VALUE"))
    line(".TP\n\\fB%s\\fP%s", roff(table.concat(option._aliases, ", ")), value or "")
    line("%s", roff(option._description or ""))
  end
  local examples = (command._epilog or ""):match "Examples?:\n(.*)"
  if examples then
    line(".PP\nExamples:\n.PP\n.EX\n%s\n.EE", roff(examples))
  end
end

---@param command table
local function synopsis(command)
  line(".SY %q\n[options]", command._name)
  for _, argument in ipairs(command._arguments) do
    local shape = argument._minargs == 0 and "[\\fI%s\\fP]%s" or "\\fI%s\\fP%s"
    line(shape, roff(argument._argname or argument._name), argument._maxargs > 1 and "..." or "")
  end
  line ".YS"
end

local writers = {}

function writers.man()
  line('.TH REWRITE 1 "" "rewrite %s"', version)
  line ".SH NAME\nrewrite \\- rewrite compiler DAGs by rules written in Lua\n.SH SYNOPSIS"
  synopsis(parser.new())
  for _, name in ipairs(parser.commands) do
    synopsis(parser.new(name))
  end
  line ".SH DESCRIPTION"
  describe_command(parser.new())
  for _, name in ipairs(parser.commands) do
    line(".SS rewrite %s", roff(name))
    describe_command(parser.new(name))
  end
  line(".SH RULES\nThe shipped sets are: %s.", roff(table.concat(rule_sets, ", ")))
  line "A rule file is a Lua program, and can do all that its user can."
  line ".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nThe input or the rules are at fault."
  line ".TP\n2\nWrong usage."
end

---Prints the arms of a `case` on "COMMAND WORD", which say what may follow WORD.
---@param name string?
local function complete_command(name)
  local spellings = {}
  for _, option in ipairs(parser.new(name)._options) do
    for _, alias in ipairs(option._aliases) do
      spellings[#spellings + 1] = alias
      local words = table.concat(alias == "--rules" and rule_sets or option._choices or {}, " ")
      if option._maxargs > 0 then
        local files = option._choices and "; files=" or ""
        line("    '%s %s') words='%s'%s ;;", name or "", alias, words, files)
      end
    end
  end
  line("    '%s '*) [[ $word == -* ]] && words='%s' ;;", name or "", table.concat(spellings, " "))
end

function writers.bash()
  line "_rewrite() {\n  local word=$2 previous=$3 command='' words='' files=-f name"
  line("  for name in %s; do", table.concat(parser.commands, " "))
  line '    if ((COMP_CWORD == 1)); then words+=" $name"'
  line '    elif [[ ${COMP_WORDS[1]} == "$name" ]]; then command=$name; fi\n  done'
  line '  case "$command $previous" in'
  complete_command(nil)
  for _, name in ipairs(parser.commands) do
    complete_command(name)
  end
  line '  esac\n  mapfile -t COMPREPLY < <(compgen $files -W "$words" -- "$word")\n}'
  line "complete -o filenames -F _rewrite rewrite"
end

writers[form]()
