-- Division as multiplication by a reciprocal, or as a call.
local rw = require "rewrite"

local division = {}

-- By a constant d (the method of Granlund and Montgomery).
-- With 2^l < d < 2^(l+1), the factor m = 2^n // d + 1 is too large by e / d, where e = m * d - 2^n. So x * m >> n is
-- x // d for as long as x * e < 2^n. Each operator takes the largest n whose factor fits a word, if its error is small
-- enough, and else one bit more, which it makes up for with an addition.
local unsigned = rw.multiclass {
  params = { "d", "l", "fits" },
  -- The low bits of m * d are the error. Each leading zero of x doubles what it may be, which may even spare the shift.
  { name = "-small-by-constant", "(udiv $x imm:$c)", "(mulhu $x {reciprocal(<d>, width(x)) + 1})", priority = 2,
    when = "<fits> and zext((reciprocal(<d>, width(x)) + 1) * c - 1, width(x)) >> leading_zeros(x) == 0" },
  { name = "-constant", "(udiv $x imm:$c)", "(srl (mulhu $x {reciprocal(<d>, width(x) + <l>) + 1}) {<l>})", priority = 2,
    when = "<fits> and (leading_zeros(x) > 0 or ult(zext((reciprocal(<d>, width(x) + <l>) + 1) * c - 1, width(x)), 1 << <l>))" },
  { name = "-even-constant", "(udiv $x imm:$c)", "(udiv (srl $x {ctz(c)}) {<d> >> ctz(c)})", priority = 1, when = "<fits> and c & 1 == 0" },
  -- (x + t) >> 1, without overflow.
  { name = "-awkward-constant", "(udiv $x imm:$c)",
    "(srl (add (mulhu:$t $x {reciprocal(<d>, width(x) + <l> + 1) + 1}) (srl (sub $x $t) 1)) {<l>})", when = "<fits>" },
}

-- The product rounds down, so a negative x adds its sign bit.
local signed = rw.multiclass {
  params = { "l", "sign", "fits" },
  { name = "-constant", "(sdiv $x imm:$c)", "(add (sra (mulhs $x {reciprocal(c, width(x) + <l> - 1) + 1}) {<l> - 1}) <sign>)", priority = 1,
    when = "<fits> and zext((reciprocal(c, width(x) + <l> - 1) + 1) * c, width(x) - 1) <= 1 << <l>" },
  -- The factor reads as negative, 2^width too small, which adding x puts right.
  { name = "-awkward-constant", "(sdiv $x imm:$c)", "(add (sra (add (mulhs $x {reciprocal(c, width(x) + <l>) + 1}) $x) {<l>}) <sign>)",
    when = "<fits>" },
}

local IS_HELD = "not is_promoted(x) and "

division.by_constants = {
  unsigned("udiv", "unsigned(c)", "log2(unsigned(c))", IS_HELD .. "popcount(unsigned(c)) > 1"),
  signed("sdiv", "log2(c)", "(srl $x {width(x) - 1})", IS_HELD .. "c > 0 and not is_pow2(c)"),
  -- A negative x is first raised by c - 1, to round towards zero.
  { name = "sdiv-power-of-two", "(sdiv $x imm:$c)", "(sra (add $x (srl (sra $x {width(x) - 1}) {width(x) - log2(c)})) {log2(c)})",
    when = IS_HELD .. "c > 1 and is_pow2(c)" },
  { name = "sdiv-unit", "(sdiv $x imm:$c)", "(mul $x $c)", when = "c == 1 or c == -1" },
  { name = "sdiv-negative", "(sdiv $x imm:$c)", "(ineg (sdiv $x {-c}))", when = IS_HELD .. "c < -1 and sext(-c, width(x)) > 0" },
  { name = "sdiv-lowest", "(sdiv $x imm:$c)", "(select (seteq $x $c) 1 0)", when = IS_HELD .. "c < -1 and sext(-c, width(x)) < 0" },
  { name = "urem-constant", "(urem $x imm:$c)", "(assertzext (sub $x (mul (udiv $x $c) $c)) int<{log2(unsigned(c)) + 1}>)",
    when = IS_HELD .. "c ~= 0" },
  { name = "srem-constant", "(srem $x imm:$c)", "(sub $x (mul (sdiv $x $c) $c))", when = IS_HELD .. "c ~= 0" },
}

-- By a variable. z starts below 2^width / b by at most a half, and each of Newton's steps squares that error. A step
-- that the width does not need multiplies by 0 and vanishes.
local MOST_STEPS = 9
local inverse = "(shl 1 (ctlz $b))"
for step = 1, MOST_STEPS do
  local factor = ("(select (i1 {width(b) >= 1 << %d and 1 or 0}) (ineg $b) 0)"):format(step)
  inverse = ("(add %s:$z%d (mulhu $z%d (mul %s $z%d)))"):format(inverse, step, step, factor, step)
end

-- For split types, unless the target has a better way.
division.long = rw.let({ priority = -1, when = "is_split(a)" }, {
  -- The estimate is at most 2 too low.
  { name = "udiv-long", "(udiv $a $b)",
    "(add (add (mulhu $a " .. inverse .. [[):$q (select (setuge (sub:$r $a (mul $q $b)) $b) 1 0))
          (select (setuge (srl $r (i32 1)) $b) 1 0))]], when = "is_split(a) and width(a) <= 1 << " .. MOST_STEPS },
  { name = "sdiv-long", "(sdiv $a $b)", "(sub (xor (udiv (abs $a) (abs $b)) (sra:$s (xor $a $b) (i32 {width(a) - 1}))) $s)" },
  { name = "urem-long", "(urem $a $b)", "(sub $a (mul (udiv $a $b) $b))" },
  { name = "srem-long", "(srem $a $b)", "(sub $a (mul (sdiv $a $b) $b))" },
})

-- The functions of libgcc and compiler-rt, which name a width by its mode.
local calls = rw.multiclass {
  own_name = "type",
  params = { "mode" },
  priority = -1,
  { name = "-sdiv-call", "(sdiv <type>:$a $b)", "(call @__div<mode>3 $a $b)" },
  { name = "-udiv-call", "(udiv <type>:$a $b)", "(call @__udiv<mode>3 $a $b)" },
  { name = "-srem-call", "(srem <type>:$a $b)", "(call @__mod<mode>3 $a $b)" },
  { name = "-urem-call", "(urem <type>:$a $b)", "(call @__umod<mode>3 $a $b)" },
}

---@param bits 32|64|128
---@return table[]
function division.calls(bits)
  return calls("i" .. bits, ({ [32] = "si", [64] = "di", [128] = "ti" })[bits])
end

return division
