-- Writes Lua files as bytecode in C source, so that the program need not compile them at each
-- start. A name is a rule file, or else a module, for which `path` is searched first.
local path, names = ...

---@param bytes string
---@return string
local function literal(bytes)
  return '"' .. bytes:gsub("[^%w ]", function(byte)
    return ("\\%03o"):format(byte:byte())
  end) .. '"'
end

print '#include "bind/precompiled.h"\nconst Precompiled precompiled_files[] = {'
for _, name in ipairs(names) do
  local is_rules = name:find "%.lua$"
  local file = is_rules and name or assert(package.searchpath(name, path .. ";" .. package.path))
  local text = is_rules and assert(io.open(file)):read "a" or ""
  local bytecode = string.dump(assert(loadfile(file)))
  print(("PRECOMPILED(%s, %s, %s),"):format(literal(name), literal(text), literal(bytecode)))
end
print "{0}};"
