-- Operators in terms of simpler ones. A target names those that it has no instruction for:
--
--   local expand = rw.import("./generic/expand.lua")
--   return { lower = { expand { "ctpop", "rotl", "division_by_constants" } } }
--
-- legalize.lua applies many of the same expansions to the types that no target holds.
local rw = require "rewrite"
local division = rw.import("./division.lua")
local float = rw.import("./float.lua")
local memory = rw.import("./memory.lua")

local TOP = "(i32 {width(a) - 1})" -- the amount that shifts the sign of $a to the bottom

---@param op string
---@param comparison string
local function extremum(op, comparison)
  return { ("(%s int:$a $b)"):format(op), ("(select (%s $a $b) $a $b)"):format(comparison) }
end

-- A NaN wins. Equal floats can differ only as zeros do, and then the sign of $a chooses from `by_sign`.
---@param op string
---@param comparison string
---@param by_sign string
local function strict_extremum(op, comparison, by_sign)
  local equal = ("(select (setlt (int<{width(a)}> (bitcast $a)) 0) %s)"):format(by_sign)
  local unequal = ("(select (%s $a $b) $a (select (setuo $a $b) (fadd $a $b) $b))"):format(comparison)
  return { ("(%s float:$a $b)"):format(op), ("(select (setoeq $a $b) %s %s)"):format(equal, unequal) }
end

-- A result that overflowed has the wrong sign, which tells the limit that it passed.
---@param op string
local function signed_saturation(op)
  local limit = ("(xor (sra $s %s) (shl 1 %s))"):format(TOP, TOP)
  return { ("(s%ssat int:$a $b)"):format(op), ("(select (s%so:$s $a $b):1 %s $s)"):format(op, limit) }
end

-- Swaps neighbouring runs of bits in `value`, for each length in turn.
---@param value string
---@param ... integer
---@return string
local function swapped(value, ...)
  for _, run in ipairs { ... } do
    local mask = 0
    for bit = 0, 63, 2 * run do mask = mask | ((1 << run) - 1) << bit end
    value = ("(or (shl (and %s:$v%d {%d}) %d) (and (srl $v%d %d) {%d}))"):format(value, run, mask, run, run, run, mask)
  end
  return value
end

-- Sets every bit below the highest one that is set. In 32 bits, the last step shifts by 0.
local SMEARED = [[(or (or:$e (or:$d (or:$c (or:$b (or:$y $a (srl $a 1)) (srl $y 2)) (srl $b 4)) (srl $c 8)) (srl $d 16))
                      (srl $e {32 % width(a)}))]]
local IS_WORD = "(width(a) == 32 or width(a) == 64)"
-- Then an amount is reduced by a mask, and so is its negation.
local WRAPS = "is_pow2(width(a)) and width(n) > log2(width(a))"

-- name = { pattern, result, condition }
local expansions = {
  smin = extremum("smin", "setlt"),
  smax = extremum("smax", "setgt"),
  umin = extremum("umin", "setult"),
  umax = extremum("umax", "setugt"),
  abs = { "(abs int:$a)", "(sub (xor $a (sra:$s $a " .. TOP .. ")) $s)" },
  sext_inreg = { "(sext_inreg $a vt:$t)", "(sra (shl $a {width(a) - width(t)}) {width(a) - width(t)})" },

  rotl = { "(rotl $a $n)", "(rotr $a (ineg $n))", WRAPS },
  rotr = { "(rotr $a $n)", "(or (srl $a (and $n {width(a) - 1})) (shl $a (and (ineg $n) {width(a) - 1})))", WRAPS },
  -- The other operand goes in two steps: for an amount of 0, one step would be of the whole width, which is poison.
  fshl = { "(fshl $a $b $n)", "(or (shl $a (and:$k $n {width(a) - 1})) (srl (srl $b (i32 1)) (xor $k {width(a) - 1})))",
    WRAPS .. " and width(a) > 1" },
  fshr = { "(fshr $a $b $n)", "(or (srl $b (and:$k $n {width(a) - 1})) (shl (shl $a (i32 1)) (xor $k {width(a) - 1})))",
    WRAPS .. " and width(a) > 1" },

  ctpop = { "(ctpop $a)",
    [[(srl (mul (and (add (add:$nibbles (and (sub:$pairs $a (and (srl $a 1) {0x5555555555555555})) {0x3333333333333333})
                                        (and (srl $pairs 2) {0x3333333333333333}))
                          (srl $nibbles 4))
                     {0x0f0f0f0f0f0f0f0f})
                {0x0101010101010101})
           {width(a) - 8})]], IS_WORD },
  ctlz = { "(ctlz $a)", "(ctpop (not " .. SMEARED .. "))", IS_WORD },
  cttz = { "(cttz $a)", "(ctlz (bitreverse $a))" },
  cttz_by_ctpop = { "(cttz $a)", "(ctpop (and (not $a) (add $a -1)))" },
  bswap = { "(bswap i32:$a)", swapped("(rotr $a 16)", 8) },
  bswap_i64 = { "(bswap i64:$a)", swapped("(rotr $a 32)", 16, 8) },
  bitreverse = { "(bitreverse $a)", swapped("(bswap $a)", 4, 2, 1), IS_WORD },

  mulhu = { "(mulhu $a $b)", "(umul_lohi $a $b):1" },
  mulhs = { "(mulhs $a $b)", "(smul_lohi $a $b):1" },
  umul_lohi = { "(umul_lohi $a $b)", { "(mul $a $b)", "(mulhu $a $b)" } },
  smul_lohi = { "(smul_lohi $a $b)", { "(mul $a $b)", "(mulhs $a $b)" } },
  -- Long multiplication, in digits of half a word.
  mulhu_by_halves = { "(mulhu $a $b)",
    [[(add (srl (add (mul (low_digit $a) (srl:$b1 $b (i32 {width(a) // 2})))
                     (low_digit (add:$t (mul (srl:$a1 $a (i32 {width(a) // 2})) (low_digit $b))
                                        (srl (mul (low_digit $a) (low_digit $b)) (i32 {width(a) // 2})))))
                (i32 {width(a) // 2}))
           (add (mul $a1 $b1) (srl $t (i32 {width(a) // 2}))))]] },
  -- Read as unsigned, a negative factor is 2^width too large.
  mulhs_by_mulhu = { "(mulhs int:$a $b)", ("(sub (sub (mulhu $a $b) (and (sra $a %s) $b)) (and (sra $b %s) $a))"):format(TOP, TOP) },

  sdivrem = { "(sdivrem $a $b)", { "(sdiv:$q $a $b)", "(sub $a (mul $q $b))" } },
  udivrem = { "(udivrem $a $b)", { "(udiv:$q $a $b)", "(sub $a (mul $q $b))" } },
  srem = { "(srem $a $b)", "(sub $a (mul (sdiv $a $b) $b))" },
  urem = { "(urem $a $b)", "(sub $a (mul (udiv $a $b) $b))" },

  uaddo_carry = { "(uaddo_carry $a $b $c)", { "(add:$s (add:$t $a $b) (select $c 1 0))", "(or (setult $t $a) (setult $s $t))" } },
  usubo_carry = { "(usubo_carry $a $b $c)", { "(sub (sub:$d $a $b) (select:$k $c 1 0))", "(or (setult $a $b) (setult $d $k))" } },
  saddo = { "(saddo $a $b)", { "(add:$s $a $b)", "(setlt (and (xor $s $a) (xor $s $b)) 0)" } },
  ssubo = { "(ssubo $a $b)", { "(sub:$s $a $b)", "(setlt (and (xor $s $a) (xor $a $b)) 0)" } },
  umulo = { "(umulo $a $b)", { "(umul_lohi:$p $a $b)", "(setne $p:1 0)" } },
  smulo = { "(smulo $a $b)", { "(smul_lohi:$p $a $b)", "(setne $p:1 (sra $p " .. TOP .. "))" } },
  uaddsat = { "(uaddsat $a $b)", "(select (setult (add:$s $a $b) $a) -1 $s)" },
  usubsat = { "(usubsat $a $b)", "(select (setugt $a $b) (sub $a $b) 0)" },
  saddsat = signed_saturation("add"),
  ssubsat = signed_saturation("sub"),

  fcopysign = { "(fcopysign float:$a $b)", "(select (setlt (int<{width(b)}> (bitcast $b)) 0) (fneg (fabs:$m $a)) $m)" },
  fminnum = { "(fminnum float:$a $b)", "(select (setolt $a $b) $a (select (setuo $b $b) $a $b))" },
  fmaxnum = { "(fmaxnum float:$a $b)", "(select (setogt $a $b) $a (select (setuo $b $b) $a $b))" },
  fminimum = strict_extremum("fminimum", "setolt", "$a $b"),
  fmaximum = strict_extremum("fmaximum", "setogt", "$b $a"),
}

local groups = {
  division_by_constants = function() return division.by_constants end,
  i32_division_calls = function() return division.calls(32) end,
  i64_division_calls = function() return division.calls(64) end,
  i128_division_calls = function() return division.calls(128) end,
  half_by_single = function() return float.half_by_single end,
  small_memory = memory.small_memory,
  memory_calls = memory.memory_calls,
}

---Returns the `lower` rules for these expansions and groups.
---@param names string[]
---@param kind? "promoted"|"split"|"illegal" the types that they are for; by default the legal ones
---@return table[]
return function(names, kind)
  local applies = kind == "illegal" and "not is_legal(root)" or ("is_%s(root)"):format(kind or "legal")
  local rules = {}
  for i, name in ipairs(names) do
    local expansion = expansions[name]
    if not expansion and not groups[name] then error(("there is no expansion called '%s'"):format(name), 2) end
    rules[i] = not expansion and groups[name]() or {
      name = name .. "-expand" .. (kind and "-" .. kind or ""),
      expansion[1],
      expansion[2],
      when = expansion[3] and applies .. " and " .. expansion[3] or applies,
    }
  end
  return rules
end
