-- Floats that no register holds. Each becomes (bitcast integer), and a user's own bitcast cancels against that.
local rw = require "rewrite"

local BITS = "(int<{width(x)}> (bitcast $x))"
local SIGN = "(shl 1 (i32 {width(x) - 1}))"

-- Single precision has more than twice the digits of half, so rounding twice gives what rounding once would.
local widened = rw.multiclass {
  own_name = "op",
  { name = "-half", "(<op> f16:$a $b)", "(fpround (<op> (f32 (fpextend $a)) (fpextend $b)))" },
}
local conversions = rw.multiclass {
  own_name = "sign",
  { name = "-to-half", "(f16 (<sign>_to_fp $n))", "(fpround (f32 (<sign>_to_fp $n)))" },
  { name = "-from-half", "(fp_to_<sign> f16:$x)", "(fp_to_<sign> (f32 (fpextend $x)))" },
}

return {
  -- What needs no arithmetic.
  legalize = rw.let({ when = "not is_legal(x)" }, {
    rw.import("./memory.lua").floats_as_integers("soft", "not is_legal(v)"),
    { name = "undef-soft", "(float undef:$x)", "(bitcast (int<{width(x)}> undef))" },
    { name = "freeze-soft", "(freeze float:$x)", "(bitcast (freeze " .. BITS .. "))" },
    { name = "select-soft", "(select $c float:$x $y)", "(bitcast (select $c " .. BITS .. " (bitcast $y)))" },
    { name = "fneg-soft", "(fneg float:$x)", "(bitcast (xor " .. BITS .. " " .. SIGN .. "))" },
    { name = "fabs-soft", "(fabs float:$x)", "(bitcast (and " .. BITS .. " (not " .. SIGN .. ")))" },
  }),

  -- Atomic instructions work on integer registers.
  atomics = {
    { name = "atomic_load-float", "(float (atomic_load $p))", "(bitcast (int<{width(root)}> (atomic_load $p)))" },
    { name = "atomic_store-float", "(atomic_store float:$x $p)", "(atomic_store " .. BITS .. " $p)" },
    { name = "atomic_swap-float", "(atomic_swap $p float:$x)", "(bitcast (atomic_swap $p " .. BITS .. "))" },
  },

  -- The target converts between f16 and f32, and from f64 to f16.
  half_by_single = {
    widened("fadd"), widened("fsub"), widened("fmul"), widened("fdiv"),
    conversions("sint"), conversions("uint"),
    { name = "setcc-half", "(setcc f16:$a $b cond:$cc)", "(setcc (f32 (fpextend $a)) (fpextend $b) $cc)" },
    { name = "fpextend-half", "(fpextend f16:$x)", "(fpextend (f32 (fpextend $x)))" },
  },
}
