/* Floats of up to 64 bits. Narrower ones are computed as doubles, which have more than twice their
 * precision, so rounding twice gives what rounding once would. */
#include <math.h>

#include "run/primitive.h"

FloatFormat float_format(Type type) {
  switch (type) {
  case TYPE_F16: return (FloatFormat){5, 10};
  case TYPE_BF16: return (FloatFormat){8, 7};
  case TYPE_F32: return (FloatFormat){8, 23};
  case TYPE_F64: return (FloatFormat){11, 52};
  default: return (FloatFormat){0};
  }
}

static int bias_of(FloatFormat format) {
  return (1 << (format.exponent_bits - 1)) - 1;
}

static uint64_t sign_of(FloatFormat format) {
  return UINT64_C(1) << (format.exponent_bits + format.fraction_bits);
}

static uint64_t infinity_of(FloatFormat format) {
  return sign_of(format) - (UINT64_C(1) << format.fraction_bits);
}

double float_value(Type type, uint64_t bits) {
  FloatFormat format = float_format(type);
  uint64_t rest = bits & (sign_of(format) - 1);
  if (rest > infinity_of(format)) return NAN;
  int exponent = MAX((int)(rest >> format.fraction_bits), 1);
  uint64_t digits = rest - ((uint64_t)(exponent - 1) << format.fraction_bits);
  double magnitude = rest == infinity_of(format)
                         ? INFINITY
                         : ldexp((double)digits, exponent - bias_of(format) - format.fraction_bits);
  return bits == rest ? magnitude : -magnitude;
}

/* Rounds digits * 2^(exponent - 63), where `digits` has its top bit set. */
static uint64_t round_magnitude(FloatFormat format, uint64_t digits, int exponent) {
  if (exponent > bias_of(format)) return infinity_of(format);
  int field = MAX(exponent + bias_of(format), 1);
  int dropped = 63 - format.fraction_bits + field - (exponent + bias_of(format));
  if (dropped > 64) return 0;
  uint64_t kept = digits >> (dropped - 1) >> 1;
  uint64_t rest = digits << (64 - dropped);
  kept += (rest | (kept & 1)) > UINT64_C(1) << 63;
  return ((uint64_t)(field - 1) << format.fraction_bits) + kept;
}

uint64_t float_bits(Type type, double value) {
  FloatFormat format = float_format(type);
  if (isnan(value)) return infinity_of(format) | UINT64_C(1) << (format.fraction_bits - 1);
  uint64_t sign = signbit(value) ? sign_of(format) : 0;
  if (value == 0 || isinf(value)) return sign | (value == 0 ? 0 : infinity_of(format));
  int exponent;
  uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 64);
  return sign | round_magnitude(format, digits, exponent - 1);
}

static uint64_t from_integer(const Primitive *primitive, const Cell *integer) {
  FloatFormat format = float_format(primitive->type);
  uint32_t bits = primitive->from_bits;
  bool is_negative = primitive->op == OP_SINT_TO_FP && wide_bit(integer, bits - 1);
  Cell magnitude[MAX_CELLS];
  memcpy(magnitude, integer, cells_for_bits(bits) * sizeof(Cell));
  if (is_negative) wide_negate(magnitude, bits);
  uint32_t length = wide_length(magnitude, bits);
  if (!length) return 0;
  bool is_inexact = length > 64 && wide_length(magnitude, length - 64);
  uint64_t digits = wide_window(magnitude, bits, (int64_t)length - 64) | is_inexact;
  return (is_negative ? sign_of(format) : 0) | round_magnitude(format, digits, (int)length - 1);
}

static void to_integer(const Primitive *primitive, double value, Cell *out) {
  uint32_t bits = primitive->bits;
  bool is_signed = primitive->op == OP_FP_TO_SINT;
  double limit = ldexp(1, (int)bits - is_signed);
  value = trunc(value);
  wide_fill(out, bits, 0);
  out->poison = !(isfinite(value) && value < limit && value >= (is_signed ? -limit : 0));
  if (out->poison) return;
  int exponent;
  Cell digits = {(uint64_t)ldexp(frexp(fabs(value), &exponent), 64)};
  for (uint32_t i = 0; i < cells_for_bits(bits); i++)
    out[i].bits = wide_window(&digits, 64, 64 * (int64_t)i + 64 - exponent);
  if (value < 0) wide_negate(out, bits);
}

static double compute(const Primitive *primitive, double a, double b, double c) {
  switch (primitive->op) {
  case OP_FADD: return a + b;
  case OP_FSUB: return a - b;
  case OP_FMUL: return a * b;
  case OP_FDIV: return a / b;
  case OP_FREM: return fmod(a, b);
  case OP_FMA:
    return primitive->type == TYPE_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
  case OP_FSQRT: return sqrt(a);
  case OP_FFLOOR: return floor(a);
  case OP_FCEIL: return ceil(a);
  case OP_FTRUNC: return trunc(a);
  case OP_FROUND: return round(a);
  case OP_FROUNDEVEN: return nearbyint(a);
  default: return a;
  }
}

void float_evaluate(const Primitive *primitive, const Cell *const *in, Cell *out) {
  OpId op = primitive->op;
  if (op == OP_SINT_TO_FP || op == OP_UINT_TO_FP) {
    out->bits = from_integer(primitive, in[0]);
    return;
  }
  double x[3] = {0};
  for (unsigned i = 0; i < primitive->arity; i++) x[i] = float_value(primitive->from, in[i]->bits);
  if (op == OP_FP_TO_SINT || op == OP_FP_TO_UINT) {
    to_integer(primitive, x[0], out);
  } else if (op == OP_SETCC) {
    unsigned relation = (x[0] == x[1]) * IS_EQUAL | (x[0] > x[1]) * IS_GREATER |
                        (x[0] < x[1]) * IS_LESS | isunordered(x[0], x[1]) * IS_UNORDERED;
    out->bits = (primitive->code & relation) != 0;
  } else {
    out->bits = float_bits(primitive->type, compute(primitive, x[0], x[1], x[2]));
  }
}
