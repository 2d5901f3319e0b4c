-- A simplifier for tensor algebra: no machine and no integers, only a type and operators of its own.
--
--     rewrite --rules examples/tensors.lua --emit expr -e '(transpose (matmul (transpose $a) (relu (relu $b))))'

---Joins the operands of an inner concat into the outer one, which a pattern cannot do at any position.
---@type rewrite.Maker
local function flatten(m, f)
  local parts, is_nested = {}, false
  for _, part in ipairs(m.parts) do
    local joins = part.op == "concat" and part.attrs.axis == m.axis
    is_nested = is_nested or joins
    for _, piece in ipairs(joins and part.operands or { part }) do
      parts[#parts + 1] = piece
    end
  end
  return is_nested and f:node(("concat<axis=%d>"):format(m.axis), table.unpack(parts)) or nil
end

---@type rewrite.RuleFile
return {
  types = { "tensor" },
  ops = {
    plus = { "tensor, tensor -> tensor", commutative = true, associative = true },
    matmul = { "tensor, tensor -> tensor", associative = true },
    transpose = "tensor -> tensor",
    relu = "tensor -> tensor",
    scale = { "tensor -> tensor", attrs = { "by" } },
    reshape = { "tensor -> tensor", attrs = { "shape" } },
    concat = { "tensor... -> tensor", attrs = { "axis" } },
    dense = { "tensor, tensor, tensor -> tensor", attrs = { "activation" } },
  },
  combine = {
    { name = "transpose-twice", "(transpose (transpose $x))", "$x" },
    { name = "transpose-product", "(transpose (matmul (transpose $a) $b))", "(matmul (transpose $b) $a)" },
    { name = "relu-twice", "(relu (relu $x))", "(relu $x)" },
    { name = "scale-one", "(scale<by=1> $x)", "$x" },
    { name = "scale-twice", "(scale<by=$m> (scale<by=$n> $x))", "(scale<by={m * n}> $x)" },
    { name = "reshape-twice", "(reshape<shape=$shape> (reshape $x))", "(reshape<shape=$shape> $x)" },
    { name = "concat-one", "(concat $x)", "$x" },
    { name = "concat-nested", "(concat<axis=$axis> $parts...)", flatten },

    -- A product that something else needs would be computed twice.
    { name = "factor", "(plus (matmul:$p $a $b) (matmul:$q $a $c))", "(matmul $a (plus $b $c))", when = "one_use(p) and one_use(q)" },
    { name = "fuse-layer", "(relu (plus (matmul:$p $x $w) $bias))", "(dense<activation=relu> $x $w $bias)", when = "one_use(p)" },
  },
}
