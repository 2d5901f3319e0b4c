-- usage: worker.lua check|update FILE
-- Runs one test file for the runner, and reports in TAP: "ok", or "not ok" and the reasons.
local case = require "tests.support.case"
local shell = require "tests.support.shell"

local action, path = ...

local function report(failure)
  print(failure and "not ok\n" .. failure:gsub("[^\n]+", "# %0") or "ok")
  print("1..1")
end

if path:find("%.c$") then
  local result = shell.run { shell.build .. "/" .. path:gsub("%.c$", "") }
  report(result.status ~= 0 and ("%s%sexit status %d"):format(result.stdout, result.stderr, result.status))
elseif action == "update" then
  if case.update(path) then
    print("# updated")
  end
  report(nil)
else
  report(case.differences(path))
end
