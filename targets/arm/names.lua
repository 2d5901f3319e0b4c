-- Lists of register names.

---Returns PREFIXfirst, ..., PREFIXlast.
---@param prefix string
---@param first integer
---@param last integer
---@return string[]
return function(prefix, first, last)
  local names = {}
  for number = first, last do
    names[#names + 1] = prefix .. number
  end
  return names
end
