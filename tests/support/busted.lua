-- busted, in the interpreter that runs this file: its own command picks Lua 5.1 on Debian.
require "busted.runner" { standalone = false }
