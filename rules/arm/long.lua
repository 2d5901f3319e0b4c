-- 64-bit integers, carries and overflow, where ARM has a better way than the generic rules.
local rw = require "rewrite"
local expand = rw.import("../generic/expand.lua")

-- A carry is a value, `passes` of some flags. Where the next step takes it in, it stays in the flags. `set` is the
-- condition for a carry of 1, and `to_flags` makes such flags from any $c.
local carry = rw.multiclass {
  own_name = "op",
  params = { "first", "next", "set", "to_flags", "signed" },
  { name = "-first", "(<op> i32:$a $b 0)", { "(<first>:$s $a $b)", "(passes <set> $s:1)" } },
  { name = "-next", "(<op> i32:$a $b (passes <set> $flags))", { "(<next>:$s $a $b $flags)", "(passes <set> $s:1)" } },
  { name = "-from-value", "(<op> i32:$a $b i32:$c)", { "(<next>:$s $a $b <to_flags>:1)", "(passes <set> $s:1)" } },
  { name = "-signed-overflow", "(<signed> i32:$a $b)", { "(<first>:$s $a $b)", "(passes VS $s:1)" } },
  { name = "-long-signed-overflow", "(<signed> i64:$a $b)",
    { "(build_pair (<first>:$lo (low_half $a) (low_half $b)) (<next>:$hi (high_half $a) (high_half $b) $lo:1))", "(passes VS $hi:1)" } },
}

-- A shift by a register gives 0 for amounts from 32 to 255, and so for small negative ones. Of the two terms for the
-- bits that cross from `source` to `sink`, one is 0, or both are the same.
local logical_shift = rw.multiclass {
  own_name = "op",
  params = { "pair", "source", "sink", "forth", "back" },
  { name = "-long", "(<op> i64:$x i32:$n)",
    [[(<pair> (MOVsr (<source>:$s $x) <forth> $n)
              (ORRrsr (ORRrsr (MOVsr $s <back> (sub 32 $n)) $s <forth> (add $n -32)) (<sink> $x) <forth> $n))]],
      when = "not is_constant(n)" },
}

-- After the rules for constant divisors and narrow operands.
local division = rw.multiclass {
  own_name = "sign",
  params = { "call" },
  priority = -1,
  { name = "div-long", "(<sign>div i64:$a $b)", "(build_pair (<call>:$r (low_half $a) (high_half $a) (low_half $b) (high_half $b)) $r:1)" },
  { name = "rem-long", "(<sign>rem i64:$a $b)",
    "(build_pair (<call>:$r (low_half $a) (high_half $a) (low_half $b) (high_half $b)):2 $r:3)" },
}

local FITS = "leading_zeros(a) >= 32 and leading_zeros(b) >= 32"

return {
  include = { "../generic/legalize.lua", "../../targets/arm/long.lua" },

  -- A sum and a product must be fused while each is one value.
  combine = {
    { name = "umlal", "(add (mul:$p i64:$a $b) $c)", "(build_pair (umlal:$s (trunc $a) (trunc $b) (low_half $c) (high_half $c)) $s:1)",
      when = "one_use(p) and " .. FITS },
    { name = "umlal-and-cross-terms", "(add (mul:$p i64:$a $b) $c)",
      [[(build_pair (umlal:$s (low_half $a) (low_half $b) (low_half $c) (high_half $c))
                    (add (add $s:1 (mul (low_half $a) (high_half $b))) (mul (high_half $a) (low_half $b))))]], when = "one_use(p)" },
    { name = "smlal", "(add (build_pair:$p (smul_lohi:$m i32:$a $b) $m:1) $c)",
      "(build_pair (smlal:$s $a $b (low_half $c) (high_half $c)) $s:1)", when = "one_use(p)" },
    { name = "umaal", "(add (build_pair:$p (umlal:$m $a $b $lo $hi) $m:1) $c)", "(build_pair (umaal:$s $a $b $lo (trunc $c)) $s:1)",
      when = "one_use(p) and leading_zeros(hi) == 32 and leading_zeros(c) >= 32" },
  },

  lower = {
    expand { "mulhu", "umulo", "smulo", "uaddsat", "usubsat", "division_by_constants" },

    carry("uaddo_carry", "ARMISD::ADDC", "ARMISD::ADDE", "HS", "(ARMISD::ADDC $c -1)", "saddo"),
    carry("usubo_carry", "ARMISD::SUBC", "ARMISD::SUBE", "LO", "(ARMISD::SUBC 0 $c)", "ssubo"),
    { name = "umaal-of-carry", "(umlal $x $y (ARMISD::ADDC:$sum $a $b) (ARMISD::ADDE 0 0 $sum:1))", "(umaal $x $y $a $b)" },
    { name = "fails", "(seteq (holds imm:$cc $flags) 0)", "(passes {cc ~ 1} $flags)", when = "condition_code(cc)" },

    -- A subtraction leaves Z for the high half only, so it answers < and >=. The other two swap their operands.
    { name = "long-less", "(setcc i64:$a $b cond:$cc)",
      "(passes {condition_of(cc)} (ARMISD::SUBE (high_half $a) (high_half $b) (ARMISD::CMP (low_half $a) (low_half $b))):1)",
      when = "cc & 7 == 3 or cc & 7 == 4" },
    { name = "long-greater", "(setcc i64:$a $b cond:$cc)",
      "(passes {condition_of(cc ~ 6)} (ARMISD::SUBE (high_half $b) (high_half $a) (ARMISD::SUBC (low_half $b) (low_half $a)):1):1)",
      when = "cc & 7 == 2 or cc & 7 == 5" },

    logical_shift("shl", "build_pair", "low_half", "high_half", "LSL", "LSR"),
    logical_shift("srl", "high_and_low", "high_half", "low_half", "LSR", "LSL"),
    { name = "sra-long", "(sra i64:$x i32:$n)",
      [[(build_pair (select (setlt (add:$over $n -32) 0) (ORRrsr (MOVsr (high_half:$hi $x) LSL (sub 32 $n)) (low_half $x) LSR $n)
                            (sra $hi $over))
                    (MOVsr $hi ASR $n))]], when = "not is_constant(n)" },
    { name = "shifted-zero", "(ORRrsr $a 0 $kind $n)", "$a" },

    division("s", "LDIVMOD_CALL"), division("u", "ULDIVMOD_CALL"),
  },

  select = {
    -- Adding c sets the flags as subtracting -c does, unless c is 0 or the least number, which both fit as they are.
    { name = "adds-negated", "(ARMISD::ADDC $x imm:$c)", "(SUBSri $x {-c})", when = "so_imm(-c) and not so_imm(c)" },
    { name = "adc-inverted", "(ARMISD::ADDE $x imm:$c $carry)", "(SBCri $x {~c} $carry)", when = "so_imm(~c)" },
    { name = "smulw-of-narrow", "(middle_product i32:$a $b)", "(SMULWB $a $b)", when = "sign_bits(b) > 16" },
  },
}
