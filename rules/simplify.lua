-- The algebra that a code generator needs, for integers of any width and with no target.
--
-- Each rule removes an operator, or trades one for a simpler one, so the set ends. A rule that would leave its inner
-- operators behind asks for one_use. Results carry no flags: nsw or exact rarely survives a rewrite.
-- The shapes that instructions match (a shifted mask, a multiple of nine, a negated operand) are left as they are.
local rw = require "rewrite"

-- `dual` is the operator that <op> absorbs, and `blocked` what it makes of a value and its complement.
local lattice = rw.multiclass {
  own_name = "op",
  params = { "dual", "blocked" },
  { name = "-complement", "(<op> $x (not $x))", "<blocked>" },
  { name = "-absorbs", "(<op> $x (<dual> $x $y))", "$x" },
  { name = "-repeats", "(<op> $x (<op>:$both $x $y))", "$both" },
  { name = "-of-nots", "(<op> (not:$a $x) (not:$b $y))", "(not (<dual> $x $y))", when = "one_use(a) and one_use(b)", variants = false },
}

local extension = rw.multiclass {
  own_name = "ext",
  { name = "-twice", "(<ext> (<ext> $x))", "(<ext> $x)" },
  -- The types choose among these three.
  { name = "-then-trunc", "(trunc (<ext> $x))", "$x" },
  { name = "-then-trunc-further", "(trunc (<ext> $x))", "(trunc $x)" },
  { name = "-then-trunc-partly", "(trunc (<ext> $x))", "(<ext> $x)" },
}

local idempotent = rw.multiclass { own_name = "op", { name = "-twice", "(<op> (<op> $x))", "(<op> $x)" } }
local involution = rw.multiclass { own_name = "op", { name = "-twice", "(<op> (<op> $x))", "$x" } }
local extremum = rw.multiclass { own_name = "op", { name = "-self", "(<op> $x $x)", "$x" } }

local IS_EQUALITY = "(cc == SETEQ or cc == SETNE)"

return {
  combine = {
    rw.import("./generic/cleanup.lua"),

    { name = "add-negation", "(add $x (ineg $y))", "(sub $x $y)" },
    { name = "add-undoes-sub", "(add (sub $x $y) $y)", "$x" },
    { name = "add-to-constant-minus", "(add (sub imm:$a $x) imm:$b)", "(sub (add $a $b) $x)" },
    -- The constant of an index joins the offset of the access, and neighbouring elements share the rest.
    { name = "add-scaled-sum", "(add $p (shl:$t (add:$s $x imm:$c) imm:$n))", "(add (add $p (shl $x $n)) (shl $c $n))",
      when = "one_use(s) and one_use(t) and not is_constant(p)" },
    { name = "add-to-not", "(add (not $x) imm:$c)", "(sub (add $c -1) $x)" },

    { name = "sub-negation", "(sub $x (ineg $y))", "(add $x $y)" },
    { name = "sub-undoes-add", "(sub (add $x $y) $y)", "$x" },
    { name = "sub-own-sum", "(sub $x (add $x $y))", "(ineg $y)" },
    { name = "sub-own-difference", "(sub $x (sub $x $y))", "$y" },
    { name = "sub-from-difference", "(sub (sub $x $y) $x)", "(ineg $y)" },
    { name = "sub-sum-from-constant", "(sub imm:$a (add $x imm:$b))", "(sub (sub $a $b) $x)" },
    { name = "sub-from-ones", "(sub -1 $x)", "(not $x)" },
    { name = "negate-difference", "(ineg (sub:$d $x $y))", "(sub $y $x)", when = "one_use(d)" },

    { name = "mul-of-shl", "(mul (shl:$s $x imm:$n) imm:$c)", "(mul $x {c << unsigned(n)})", when = "one_use(s)" },
    { name = "shl-of-mul", "(shl (mul:$m $x imm:$c) imm:$n)", "(mul $x {c << unsigned(n)})", when = "one_use(m)" },

    { name = "sdiv-one", "(sdiv $x 1)", "$x" },
    { name = "sdiv-minus-one", "(sdiv $x -1)", "(ineg $x)" },
    { name = "sdiv-exact", "(sdiv exact $x imm:$c)", "(sra $x {log2(c)})", when = "c > 0 and is_pow2(c)" },
    { name = "sdiv-positive", "(sdiv $x $y)", "(udiv $x $y)", when = "leading_zeros(x) > 0 and leading_zeros(y) > 0" },
    { name = "srem-positive", "(srem $x $y)", "(urem $x $y)", when = "leading_zeros(x) > 0 and leading_zeros(y) > 0" },
    { name = "udiv-shifted-one", "(udiv $x (shl 1 $n))", "(srl $x $n)" },
    { name = "urem-shifted-one", "(urem $x (shl:$p 1 $n))", "(and $x (add $p -1))" },

    lattice("and", "or", "0"),
    { name = "and-drops-or", "(and (or $x imm:$a) imm:$b)", "(and $x $b)", when = "a & b == 0" },
    lattice("or", "and", "-1"),
    { name = "or-of-masks", "(or (and $x imm:$a) (and $x imm:$b))", "(and $x (or $a $b))", variants = false },
    { name = "or-is-rotation", "(or (shl $x imm:$l) (srl $x imm:$r))", "(rotr $x $r)", when = "unsigned(l) + unsigned(r) == width(x)" },
    { name = "xor-undoes-xor", "(xor (xor:$both $x $y) $y)", "$x" },
    { name = "not-of-decrement", "(not (add $x -1))", "(ineg $x)" },

    { name = "srl-undoes-shl", "(srl (shl $x imm:$n) $n)", "(and $x (srl -1 $n))" },
    { name = "shl-undoes-srl", "(shl (srl:$s $x imm:$n) $n)", "(and $x (shl -1 $n))", when = "one_use(s)" },
    { name = "shl-undoes-exact-srl", "(shl (srl exact $x $n) $n)", "$x", priority = 1 },
    { name = "shl-undoes-exact-sra", "(shl (sra exact $x $n) $n)", "$x" },
    -- Only from the widths that machines extend from; other fields stay two shifts.
    { name = "sra-undoes-shl", "(sra (shl $x imm:$n) $n)", "(sext_inreg $x int<{width(x) - n}>)",
      when = "n > 0 and width(x) - n >= 8 and is_pow2(width(x) - n)" },
    { name = "rotl-by-zero", "(rotl $x 0)", "$x" },
    { name = "fshl-is-rotation", "(fshl $x $x $n)", "(rotl $x $n)" },
    { name = "fshr-is-rotation", "(fshr $x $x $n)", "(rotr $x $n)" },

    extension("zext"),
    extension("sext"),
    extension("anyext"),
    { name = "sext-of-positive", "(sext $x)", "(zext $x)", when = "leading_zeros(x) > 0" },
    { name = "zext-undoes-trunc", "(zext (trunc:$t $x))", "(and $x (zext (type<$t> -1)))" },
    { name = "anyext-undoes-trunc", "(anyext (trunc $x))", "$x" },
    { name = "trunc-twice", "(trunc (trunc $x))", "(trunc $x)" },

    extremum("smin"), extremum("smax"), extremum("umin"), extremum("umax"),
    idempotent("abs"), idempotent("fabs"), idempotent("freeze"),
    involution("bswap"), involution("bitreverse"), involution("fneg"),
    { name = "abs-of-positive", "(abs $x)", "$x", when = "leading_zeros(x) > 0" },
    { name = "fadd-negation", "(fadd $x (fneg $y))", "(fsub $x $y)" },
    { name = "fsub-negation", "(fsub $x (fneg $y))", "(fadd $x $y)" },
    { name = "fabs-of-fneg", "(fabs (fneg $x))", "(fabs $x)" },
    { name = "bitcast-to-own-type", "(bitcast $x)", "$x" },
    { name = "bitcast-twice", "(bitcast (bitcast $x))", "(bitcast $x)" },

    { name = "equal-difference", "(setcc (sub:$d $x $y) 0 cond:$cc)", "(setcc $x $y $cc)", when = IS_EQUALITY .. " and one_use(d)" },
    { name = "equal-xor", "(setcc (xor:$d $x $y) 0 cond:$cc)", "(setcc $x $y $cc)", when = IS_EQUALITY .. " and one_use(d)" },
    { name = "equal-sum", "(setcc (add:$s $x imm:$a) imm:$b cond:$cc)", "(setcc $x (sub $b $a) $cc)",
      when = IS_EQUALITY .. " and one_use(s)" },
    { name = "zext-is-zero", "(setcc (zext $x) 0 cond:$cc)", "(setcc $x 0 $cc)", when = IS_EQUALITY },
    -- A frozen comparison could not be folded into the branch that uses it.
    { name = "freeze-setcc", "(freeze (setcc $x imm:$c cond:$cc))", "(setcc (freeze $x) $c $cc)" },

    { name = "select-is-zext", "(select i1:$c 1 0)", "(zext $c)" },
    { name = "select-is-sext", "(select i1:$c -1 0)", "(sext $c)" },
    { name = "select-if-equal", "(select (seteq int:$x $y) $x $y)", "$y" },
    { name = "select-unless-equal", "(select (setne int:$x $y) $x $y)", "$x" },
    { name = "select-nested-true", "(select $c (select $c $a $b) $d)", "(select $c $a $d)" },
    { name = "select-nested-false", "(select $c $a (select $c $b $d))", "(select $c $a $d)" },
    { name = "select-ctlz", "(select (seteq $x 0) imm:$c (ctlz_zero_undef $x))", "(ctlz $x)", when = "unsigned(c) == width(x)" },
    { name = "select-cttz", "(select (seteq $x 0) imm:$c (cttz_zero_undef $x))", "(cttz $x)", when = "unsigned(c) == width(x)" },
  },
}
