-- Integer arithmetic that no one instruction's pattern covers.
local rw = require "rewrite"

local shift = rw.multiclass {
  own_name = "op",
  params = { "kind" },
  { name = "-by-constant", "(<op> i32:$x imm1_31:$n)", "(MOVsi $x <kind> $n)" },
}

-- A constant of two bytes takes two instructions, where making it and using it would take three.
local in_two_steps = rw.multiclass {
  params = { "op", "instruction", "value" },
  { name = "-in-two-steps", "(<op> i32:$x imm:$c)", "(<instruction> (<instruction> $x {low_byte(<value>)}) {<value> - low_byte(<value>)})",
    when = "constant_cost(c) > 1 and so_imm(<value> - low_byte(<value>))", priority = -1 },
}

local extension = rw.multiclass {
  own_name = "extend",
  params = { "plain", "adding", "bits" },
  { name = "-of-register", "(<extend> i32:$x)", "(<plain> $x 0)" },
  { name = "-of-rotation", "(<extend> (rotr i32:$x rotation:$r))", "(<plain> $x $r)" },
  { name = "-and-add", "(add i32:$a (<extend> $x))", "(<adding> $a $x 0)", when = "not is_constant(a)" },
  { name = "-of-shift-and-add", "(add i32:$a (<extend> (srl $x rotation:$r)))", "(<adding> $a $x $r)", when = "r + <bits> <= 32" },
}

local remainder = rw.multiclass {
  params = { "sign", "instruction" },
  { name = "-by-call", "(<sign>rem i32:$a $b)", "(<instruction> $a $b):1" },
}

local extremum = rw.multiclass {
  own_name = "op",
  params = { "comparison" },
  { name = "-by-select", "(<op> i32:$a $b)", "(select (i32 (<comparison> $a $b)) $b $a)" },
}

return {
  include = { "../../targets/arm/target.lua" },

  immediates = {
    low_mask = { "is_mask(zext(v, 32))", type = "i32" },
    field_mask = { "is_mask(zext(v, 32) >> ctz(v))", type = "i32" },
    hole_mask = { "v ~= -1 and field_mask(~v)", type = "i32" },
  },
  transforms = { ones = "popcount(zext(v, 32))" },

  select = {
    -- Constants, and operations whose constant fits once it is negated or inverted.
    { name = "mvn", "(i32 imm:$c)", "(MVNi {~c})", when = "so_imm(~c)" },
    { name = "frame-address", "frameindex:$f", "(ADDri tframeindex:$f 0)" },
    { name = "frame-offset", "(plus frameindex:$f so_imm:$c)", "(ADDri tframeindex:$f $c)" },
    { name = "add-negated", "(add i32:$x imm:$c)", "(SUBri $x {-c})", when = "so_imm(-c)" },
    { name = "and-inverted", "(and i32:$x imm:$c)", "(BICri $x {~c})", when = "so_imm(~c)" },
    { name = "cmp-negated", "(ARMISD::CMP $x imm:$c)", "(CMNri $x {-c})", when = "so_imm(-c) and not so_imm(c)" },
    in_two_steps("add", "add", "ADDri", "c"), in_two_steps("sub", "add", "SUBri", "-c"),
    in_two_steps("or", "or", "ORRri", "c"), in_two_steps("xor", "xor", "EORri", "c"),
    { name = "movt", "(and (or:$inner i32:$x imm:$top) imm:$mask)", "(MOVTi16 $x {top >> 16 & 65535})",
      when = "one_use(inner) and top & 65535 == 0 and mask == top | 65535" },
    { name = "movt-of-low-half", "(or (and i32:$x 65535) imm:$top)", "(MOVTi16 $x {top >> 16 & 65535})", when = "top & 65535 == 0" },

    shift("shl", "LSL"), shift("srl", "LSR"), shift("sra", "ASR"), shift("rotr", "ROR"),
    { name = "rotr-ignores-mask", "(rotr i32:$x (and i32:$n 31))", "(MOVsr $x ROR $n)" },

    -- Factors next to a power of two, alone or times another.
    { name = "mul-by-add", "(mul i32:$x imm:$c)", "(ADDrsi $x $x LSL {log2(c - 1)})", when = "c > 2 and is_pow2(c - 1)" },
    { name = "mul-by-rsb", "(mul i32:$x imm:$c)", "(RSBrsi $x $x LSL {log2(c + 1)})", when = "c > 3 and is_pow2(c + 1)" },
    { name = "mul-by-sub", "(mul i32:$x imm:$c)", "(SUBrsi $x $x LSL {log2(1 - c)})", when = "c < 0 and is_pow2(1 - c)" },
    remainder("srem", "s", "SDIVREM_CALL"), remainder("urem", "u", "UDIVREM_CALL"),

    -- Bit fields. One must end inside the word; one that ends at its top is a plain shift.
    { name = "ubfx", "(and (srl i32:$x imm1_31:$lsb) low_mask:$m)", "(UBFX $x $lsb {ones(m)})", when = "lsb + ones(m) < 32" },
    { name = "ubfx-of-sra", "(and (sra i32:$x imm1_31:$lsb) low_mask:$m)", "(UBFX $x $lsb {ones(m)})", when = "lsb + ones(m) < 32" },
    { name = "field-at-top", "(and (shift_right i32:$x imm1_31:$lsb) low_mask:$m)", "(MOVsi $x LSR $lsb)", when = "lsb + ones(m) == 32" },
    { name = "ubfx-at-bottom", "(and i32:$x low_mask:$m)", "(UBFX $x 0 {ones(m)})", when = "not so_imm(~m)", priority = -1 },
    { name = "ubfx-of-mask", "(srl (and i32:$x field_mask:$m) imm1_31:$n)", "(UBFX $x $n {ones(m) + ctz(m) - n})",
      when = "n >= ctz(m) and n < ones(m) + ctz(m)" },
    { name = "ubfx-of-shifts", "(srl (shl i32:$x imm1_31:$up) imm1_31:$down)", "(UBFX $x {down - up} {32 - down})", when = "down >= up" },
    { name = "sbfx-of-shifts", "(sra (shl i32:$x imm1_31:$up) imm1_31:$down)", "(SBFX $x {down - up} {32 - down})", when = "down >= up" },
    { name = "sbfx", "(sext_inreg (shift_right i32:$x imm1_31:$lsb) vt:$t)", "(SBFX $x $lsb {width(t)})", when = "lsb + width(t) <= 32" },
    { name = "bfc", "(and i32:$x hole_mask:$m)", "(BFC $x {ctz(~m)} {ones(~m)})", when = "not so_imm(~m)", priority = -1 },
    { name = "bfi", "(or (and i32:$old hole_mask:$hole) (and (shl $x imm1_31:$lsb) imm:$m))", "(BFI $old $x $lsb {ones(m)})",
      when = "m == ~hole and ctz(m) == lsb" },
    { name = "bfi-in-place", "(or (and:$kept i32:$old hole_mask:$hole) (and:$field $x imm:$m))",
      "(BFI $old (srl $x {ctz(m)}) {ctz(m)} {ones(m)})", when = "m == ~hole and m & 1 == 0 and one_use(kept) and one_use(field)" },
    { name = "bfi-at-bottom", "(or (and i32:$old hole_mask:$hole) (and $x low_mask:$m))", "(BFI $old $x 0 {ones(m)})",
      when = "m == ~hole" },

    extension("zext16", "UXTH", "UXTAH", 16), extension("zext8", "UXTB", "UXTAB", 8),
    extension("sext16", "SXTH", "SXTAH", 16), extension("sext8", "SXTB", "SXTAB", 8),

    extremum("smin", "setgt"), extremum("smax", "setlt"), extremum("umin", "setugt"), extremum("umax", "setult"),
    { name = "smax-zero", "(smax i32:$x 0)", "(BICrsi $x $x ASR 31)" },
    { name = "smin-zero", "(smin i32:$x 0)", "(ANDrsi $x $x ASR 31)" },
    { name = "usat", "(clamp i32:$x 0 low_mask:$most)", "(USAT {ones(most)} $x)", when = "most > 0" },
    { name = "usat-unsigned", "(umin (smax i32:$x 0) low_mask:$most)", "(USAT {ones(most)} $x)", when = "most > 0" },
    { name = "ssat", "(clamp i32:$x imm:$least low_mask:$most)", "(SSAT {ones(most) + 1} $x)", when = "most > 0 and least == ~most" },
  },

  fragments = {
    shift_right = { "$x $n", "(srl $x $n)", "(sra $x $n)" },
    clamp = { "$x $least $most", "(smin (smax $x $least) $most)", "(smax (smin $x $most) $least)" },
  },
}
