-- Identities that both `combine` and `lower` apply. Expansions lean on them: a rule for i64 can ignore that a half is
-- zero, or that a value is already extended, because these finish the job. None makes a value of a new type.
--
-- A constant that a rule only passes on, as in (add $a $b), may be of any width, and folds. A shift amount is read with
-- unsigned(); if it is out of range the pattern is poison, so that any result will do.
local rw = require "rewrite"

local IS_BOOLEAN = "leading_zeros(x) >= width(x) - 1"

local associative = rw.multiclass {
  own_name = "op",
  params = { "identity" },
  { name = "-identity", "(<op> $x <identity>)", "$x" },
  { name = "-constants", "(<op> (<op> $x imm:$a) imm:$b)", "(<op> $x (<op> $a $b))", variants = false },
}

local shift = rw.multiclass {
  own_name = "op",
  params = { "too_far" },
  { name = "-by-zero", "(<op> $x 0)", "$x" },
  { name = "-of-zero", "(<op> 0 $n)", "0" },
  { name = "-twice", "(<op> (<op> $x imm:$a) imm:$b)", "(<op> $x {unsigned(a) + unsigned(b)})",
    when = "ult(unsigned(a) + unsigned(b), width(x))" },
  { name = "-twice-too-far", "(<op> (<op> $x imm:$a) imm:$b)", "<too_far>", when = "unsigned(a) + unsigned(b) >= width(x)" },
}

-- The bits of a condition code are equal, greater, less and unordered (for integers, unsigned). From 16 on, there are no NaNs.
local inverted = rw.multiclass {
  own_name = "kind",
  params = { "inverse" },
  { name = "-setcc-not", "(xor (setcc <kind>:$a $b cond:$cc) imm:$c)", "(setcc $a $b {<inverse>})", when = "unsigned(c) == 1" },
  { name = "-setcc-is-false", "(seteq (setcc <kind>:$a $b cond:$cc) 0)", "(setcc $a $b {<inverse>})" },
}

return {
  associative("add", "0"),
  { name = "sub-zero", "(sub $x 0)", "$x" },
  { name = "sub-self", "(sub $x $x)", "0" },
  { name = "sub-constant", "(sub $x imm:$c)", "(add $x (sub 0 $c))" },
  { name = "uaddo_carry-zero", "(uaddo_carry $x 0 0)", { "$x", "0" } },
  { name = "usubo_carry-zero", "(usubo_carry $x 0 0)", { "$x", "0" } },

  associative("mul", "1"),
  { name = "mul-zero", "(mul $x 0)", "0" },
  { name = "mul-minus-one", "(mul $x -1)", "(sub 0 $x)" },
  { name = "mul-power-of-two", "(mul $x imm:$c)", "(shl $x {log2(unsigned(c))})", when = "is_pow2(unsigned(c))" },
  { name = "mulhu-zero", "(mulhu $x 0)", "0" },
  { name = "umul_lohi-zero", "(umul_lohi $x 0)", { "0", "0" } },
  { name = "udiv-power-of-two", "(udiv $x imm:$c)", "(srl $x {log2(unsigned(c))})", when = "is_pow2(unsigned(c))" },
  { name = "urem-power-of-two", "(urem $x imm:$c)", "(and $x {c - 1})", when = "is_pow2(unsigned(c))" },

  associative("and", "-1"),
  { name = "and-zero", "(and $x 0)", "0" },
  { name = "and-self", "(and $x $x)", "$x" },
  { name = "and-undef", "(and undef imm:$c)", "0" },
  { name = "and-keeps-all", "(and $x imm:$c)", "$x", when = "zext(~(c | known_zero(x)), width(x)) == 0" },
  { name = "and-keeps-none", "(and $x imm:$c)", "0", when = "unsigned(c) & ~known_zero(x) == 0" },
  { name = "and-of-sext_inreg", "(and (sext_inreg $x vt:$t) imm:$c)", "(and $x $c)", when = "unsigned(c) >> width(t) == 0" },

  associative("or", "0"),
  { name = "or-ones", "(or $x -1)", "-1" },
  { name = "or-self", "(or $x $x)", "$x" },

  associative("xor", "0"),
  { name = "xor-self", "(xor $x $x)", "0" },

  shift("shl", "0"),
  { name = "shl-undef", "(shl undef imm:$n)", "0" },
  { name = "shl-drops-mask", "(shl (and $x imm:$m) imm:$n)", "(shl $x $n)", when = "zext(~m << unsigned(n), width(x)) == 0" },
  { name = "shl-drops-sext_inreg", "(shl (sext_inreg $x vt:$t) imm:$n)", "(shl $x $n)", when = "unsigned(n) >= width(x) - width(t)" },

  shift("srl", "0"),
  { name = "srl-drops-all", "(srl $x imm:$n)", "0", when = "unsigned(n) >= width(x) - leading_zeros(x)" },
  { name = "srl-sign-of-sra", "(srl (sra $x $m) imm:$n)", "(srl $x $n)", when = "unsigned(n) == width(x) - 1" },

  shift("sra", "(sra $x {width(x) - 1})"),
  { name = "sra-of-sign", "(sra $x imm:$n)", "$x", when = "sign_bits(x) == width(x)" },
  { name = "sra-of-positive", "(sra $x imm:$n)", "(srl $x $n)", when = "leading_zeros(x) > 0" },

  { name = "rotr-by-zero", "(rotr $x 0)", "$x" },
  { name = "rotr-wraps", "(rotr $x imm:$n)", "(rotr $x {n & width(x) - 1})",
    when = "is_pow2(width(x)) and not ult(unsigned(n), width(x))" },

  { name = "sext_inreg-redundant", "(sext_inreg $x vt:$t)", "$x", when = "sign_bits(x) > width(x) - width(t)" },
  { name = "sext_inreg-drops-mask", "(sext_inreg (and $x imm:$m) vt:$t)", "(sext_inreg $x $t)", when = "zext(~m, width(t)) == 0" },
  { name = "sext_inreg-twice", "(sext_inreg (sext_inreg $x vt:$s) vt:$t)", "(sext_inreg $x $t)", when = "width(t) <= width(s)" },
  { name = "sext_inreg-of-srl", "(sext_inreg (srl $x imm:$n) vt:$t)", "(sra $x $n)", when = "unsigned(n) + width(t) == width(x)" },

  { name = "setcc-constant-right", "(setcc $c $x cond:$cc)", "(setcc $x $c {cc & ~6 | cc << 1 & 4 | cc >> 1 & 2})",
    when = "is_constant(c) and not is_constant(x)" },
  { name = "setcc-never", "(setcc $a $b cond:$cc)", "0", when = "cc & 15 == 0" },
  { name = "setcc-always", "(setcc $a $b cond:$cc)", "1", when = "cc == SETTRUE or cc == SETTRUE2" },
  { name = "setcc-self", "(setcc int:$x $x cond:$cc)", "{cc & 1}" },
  { name = "setult-zero", "(setult int:$x 0)", "0" },
  { name = "setuge-zero", "(setuge int:$x 0)", "1" },
  { name = "setcc-known-below", "(setcc $x imm:$c cond:$cc)", "{cc >> 2 & 1}",
    when = "(cc < SETGT or cc > SETLE) and ult(zext(~known_zero(x), width(x)), unsigned(c))" },
  { name = "setne-boolean", "(setne int:$x 0)", "$x", when = IS_BOOLEAN },
  inverted("int", "cc ~ 7"),
  inverted("float", "cc ~ (cc < 16 and 15 or 7)"),

  { name = "select-true", "(select imm:$c $a $b)", "$a", when = "not is_all_zeros(c)" },
  { name = "select-false", "(select 0 $a $b)", "$b" },
  { name = "select-same", "(select $c $a $a)", "$a" },
  { name = "select-boolean", "(select $x 1 0)", "$x", when = IS_BOOLEAN },
  { name = "select-not", "(select (xor $x imm:$c) $a $b)", "(select $x $b $a)", when = "unsigned(c) == 1 and " .. IS_BOOLEAN },
}
