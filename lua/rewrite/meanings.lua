-- What the generic operators mean, in terms of simpler ones and in the end of the primitives. All
-- are scalar: vectors are taken lane by lane. docs/operators.md lists the operators defined in C.

-- The high half of a product, with the operands extended by `extend`.
---@param extend string
---@return string
local function high_product(extend)
  return ("(extract_element (twice<$1> (mul (%s $1) (%s $2))) 1)"):format(extend, extend)
end

-- The bits of a float operand, combined by `op` with an integer.
---@param op string
---@param mask string
---@return string
local function with_bits(op, mask)
  return ("(bitcast (%s (int<{width(root)}> (bitcast $1)) %s))"):format(op, mask)
end

local sign = "(shl 1 (i32 {width(root) - 1}))"
local signed_limit = "(xor (sra $1 (i32 {width(root) - 1})) (not " .. sign .. "))"
local carry_in = "(setne $3 0)"
local glue_in = "(setne (i32 (bitcast $3)) 0)"

-- A sum or a difference with a carry in, and the carry out, as a value of its own type or as glue.
---@param op "add"|"sub"
---@param carry string
---@param as_glue boolean?
---@return string[]
local function carrying(op, carry, as_glue)
  local a, b = "$1", "$2"
  if op == "add" then a = "(not $1)" end
  local out = ("(select %s (setule %s %s) (setult %s %s))"):format(carry, a, b, a, b)
  return {
    ("(%s (%s $1 $2) (select %s 1 0))"):format(op, op, carry),
    as_glue and "(bitcast (i32 " .. out .. "))" or out,
  }
end

-- The lesser or the greater float. Equal ones are merged bit by bit, which puts -0 below +0.
---@param test string
---@param merge string
---@return string
local function extremum(test, merge)
  local merged = with_bits(merge, "(bitcast $2)")
  local ordered = ("(select (setoeq $1 $2) %s (select (%s $1 $2) $1 $2))"):format(merged, test)
  return "(select (setuo $1 $2) (fadd $1 $2) " .. ordered .. ")"
end

-- The same, but a NaN gives way to a number, and either of two zeros may be chosen.
---@param test string
---@return string
local function numeric_extremum(test)
  local either = "(freeze (select (setoeq $1 $2) (poison) 0))"
  return ("(select (i1 (or (or (setuo $2 $2) (%s $1 $2)) %s)) $1 $2)"):format(test, either)
end

return {
  sdivrem = { "(sdiv $1 $2)", "(srem $1 $2)" },
  udivrem = { "(udiv $1 $2)", "(urem $1 $2)" },
  mulhs = high_product("sext"),
  mulhu = high_product("zext"),
  smul_lohi = { "(mul $1 $2)", "(mulhs $1 $2)" },
  umul_lohi = { "(mul $1 $2)", "(mulhu $1 $2)" },
  rotl = "(fshl $1 $1 $2)",
  rotr = "(fshr $1 $1 $2)",
  smin = "(select (setlt $1 $2) $1 $2)",
  smax = "(select (setgt $1 $2) $1 $2)",
  umin = "(select (setult $1 $2) $1 $2)",
  umax = "(select (setugt $1 $2) $1 $2)",
  abs = "(smax $1 (sub 0 $1))",
  scmp = "(select (setlt $1 $2) -1 (setgt $1 $2))",
  ucmp = "(select (setult $1 $2) -1 (setugt $1 $2))",

  saddo = { "(add $1 $2)", "(xor (setlt (add $1 $2) $1) (setlt $2 0))" },
  ssubo = { "(sub $1 $2)", "(xor (setlt (sub $1 $2) 0) (setlt $1 $2))" },
  uaddo = { "(add $1 $2)", "(setult (add $1 $2) $1)" },
  usubo = { "(sub $1 $2)", "(setult $1 $2)" },
  smulo = { "(mul $1 $2)", "(setne (mulhs $1 $2) (sra (mul $1 $2) (i32 {width(root) - 1})))" },
  umulo = { "(mul $1 $2)", "(setne (mulhu $1 $2) 0)" },
  saddsat = "(select (saddo $1 $2):1 " .. signed_limit .. " (add $1 $2))",
  ssubsat = "(select (ssubo $1 $2):1 " .. signed_limit .. " (sub $1 $2))",
  uaddsat = "(add $1 (umin (not $1) $2))",
  usubsat = "(sub $1 (umin $1 $2))",
  uaddo_carry = carrying("add", carry_in),
  usubo_carry = carrying("sub", carry_in),
  adde = carrying("add", glue_in, true),
  sube = carrying("sub", glue_in, true),
  addc = { "(add $1 $2)", "(bitcast (i32 (uaddo $1 $2):1))" },
  subc = { "(sub $1 $2)", "(bitcast (i32 (setult $1 $2)))" },

  cttz = "(ctlz (bitreverse $1))",
  ctlz_zero_undef = "(select $1 (ctlz $1) (poison))",
  cttz_zero_undef = "(select $1 (cttz $1) (poison))",
  build_pair = "(or (zext $1) (shl (zext $2) (i32 {width(root) // 2})))",
  extract_element = [[(trunc (select (setugt $2 1) (poison)
                                     (select $2 (srl $1 (i32 {width(root)})) $1)))]],
  selectcc = "(select (setcc $1 $2 $5) $3 $4)",

  fneg = with_bits("xor", sign),
  fabs = with_bits("and", "(not " .. sign .. ")"),
  fminnum = numeric_extremum("setolt"),
  fmaxnum = numeric_extremum("setogt"),
  fminimum = extremum("setolt", "or"),
  fmaximum = extremum("setogt", "and"),
  frint = "(froundeven $1)",
  fnearbyint = "(froundeven $1)",
}
