#include "verify/circuit.h"

static Bit *new_word(Diagrams *diagrams, uint32_t bits) {
  return NEW_ARRAY(diagrams->pool, Bit, bits);
}

/* Adds `b` to `sum` if `condition` holds, or subtracts it. Returns the carry or the borrow. */
static Bit accumulate(Diagrams *diagrams, Bit *sum, const Bit *b, uint32_t bits, Bit condition,
                      bool subtracts) {
  Bit carry = BIT_FALSE;
  for (uint32_t i = 0; i < bits; i++) {
    Bit addend = bit_and(diagrams, b[i], condition);
    Bit differ = bit_xor(diagrams, sum[i], addend);
    sum[i] = bit_xor(diagrams, differ, carry);
    carry = bit_select(diagrams, differ, subtracts ? addend : carry, subtracts ? carry : addend);
  }
  return carry;
}

static Bit is_less(Diagrams *diagrams, const Bit *a, const Bit *b, uint32_t bits, bool is_signed) {
  Bit less = BIT_FALSE;
  for (uint32_t i = 0; i < bits; i++)
    less = bit_select(diagrams, bit_xor(diagrams, a[i], b[i]),
                      is_signed && i == bits - 1 ? a[i] : b[i], less);
  return less;
}

static Bit compare(Diagrams *diagrams, const Bit *a, const Bit *b, uint32_t bits, unsigned code) {
  unsigned outcomes = code & (IS_EQUAL | IS_GREATER | IS_LESS);
  if (outcomes & IS_EQUAL)
    return bit_not(diagrams,
                   compare(diagrams, a, b, bits, code ^ (IS_EQUAL | IS_GREATER | IS_LESS)));
  if (outcomes == IS_LESS) return is_less(diagrams, a, b, bits, code & CODE_IS_SIGNED);
  if (outcomes == IS_GREATER) return is_less(diagrams, b, a, bits, code & CODE_IS_SIGNED);
  Bit differ = BIT_FALSE;
  for (uint32_t i = 0; outcomes && i < bits; i++)
    differ = bit_or(diagrams, differ, bit_xor(diagrams, a[i], b[i]));
  return differ;
}

static Bit *negated_if(Diagrams *diagrams, const Bit *word, uint32_t bits, Bit condition) {
  Bit *result = new_word(diagrams, bits);
  Bit has_one_below = BIT_FALSE;
  for (uint32_t i = 0; i < bits; i++) {
    result[i] = bit_xor(diagrams, word[i], bit_and(diagrams, condition, has_one_below));
    has_one_below = bit_or(diagrams, has_one_below, word[i]);
  }
  return result;
}

/* Floats are ordered as their magnitudes are, with the signs applied. */
static Bit compare_floats(Diagrams *diagrams, const Primitive *primitive, const Bit *const *in) {
  uint32_t bits = primitive->from_bits;
  uint32_t fraction = (uint32_t)float_format(primitive->from).fraction_bits;
  Bit *infinity = new_word(diagrams, bits);
  for (uint32_t i = fraction; i < bits - 1; i++) infinity[i] = BIT_TRUE;
  Bit has_nan = BIT_FALSE;
  const Bit *keys[2];
  for (int i = 0; i < 2; i++) {
    Bit *magnitude = memcpy(new_word(diagrams, bits), in[i], (bits - 1) * sizeof(Bit));
    has_nan = bit_or(diagrams, has_nan, is_less(diagrams, infinity, magnitude, bits, false));
    keys[i] = negated_if(diagrams, magnitude, bits, in[i][bits - 1]);
  }
  return bit_select(diagrams, has_nan, (primitive->code & IS_UNORDERED) != 0,
                    compare(diagrams, keys[0], keys[1], bits, primitive->code | CODE_IS_SIGNED));
}

/* The high bits of an amount are ignored, as the value is then left open. */
static void shift(Diagrams *diagrams, OpId op, Bit *word, const Bit *amount, uint32_t bits) {
  Bit fill = op == OP_SRA ? word[bits - 1] : BIT_FALSE;
  for (uint32_t step = 1; step < bits; step *= 2, amount++) {
    for (uint32_t n = 0; n < bits; n++) {
      uint32_t i = op == OP_SHL ? bits - 1 - n : n;
      Bit moved = n + step >= bits ? fill : word[op == OP_SHL ? i - step : i + step];
      word[i] = bit_select(diagrams, *amount, moved, word[i]);
    }
  }
}

/* Long division in place: what is left of the dividend is the remainder. */
static const Bit *divide(Diagrams *diagrams, OpId op, const Bit *const *in, uint32_t bits) {
  bool is_signed = op == OP_SDIV || op == OP_SREM;
  Bit signs[] = {is_signed ? in[0][bits - 1] : BIT_FALSE, is_signed ? in[1][bits - 1] : BIT_FALSE};
  Bit *rest = negated_if(diagrams, in[0], bits, signs[0]);
  const Bit *divisor = negated_if(diagrams, in[1], bits, signs[1]);
  Bit *quotient = new_word(diagrams, bits);
  for (uint32_t i = bits; i-- && !diagrams->is_exhausted;) {
    Bit is_too_large = is_less(diagrams, rest + i, divisor, bits - i, false);
    for (uint32_t j = bits - i; j < bits; j++)
      is_too_large = bit_or(diagrams, is_too_large, divisor[j]);
    quotient[i] = bit_not(diagrams, is_too_large);
    accumulate(diagrams, rest + i, divisor, bits - i, quotient[i], true);
  }
  if (op == OP_UREM || op == OP_SREM) return negated_if(diagrams, rest, bits, signs[0]);
  return negated_if(diagrams, quotient, bits, bit_xor(diagrams, signs[0], signs[1]));
}

static void count_bits(Diagrams *diagrams, OpId op, const Bit *word, uint32_t bits, Bit *count) {
  uint32_t width = 32 - (uint32_t)__builtin_clz(bits);
  Bit *one = new_word(diagrams, width);
  *one = BIT_TRUE;
  for (uint32_t j = 0; op == OP_CTLZ && j < width; j++) count[j] = bits >> j & 1;
  for (uint32_t i = 0; i < bits; i++) {
    if (op == OP_CTPOP) accumulate(diagrams, count, one, width, word[i], false);
    for (uint32_t j = 0; op == OP_CTLZ && j < width; j++)
      count[j] = bit_select(diagrams, word[i], (bits - 1 - i) >> j & 1, count[j]);
  }
}

static Bit bit_of(Diagrams *diagrams, const Primitive *primitive, const Bit *const *in,
                  uint32_t i) {
  uint32_t from = primitive->from_bits;
  switch (primitive->op) {
  case OP_AND: return bit_and(diagrams, in[0][i], in[1][i]);
  case OP_OR: return bit_or(diagrams, in[0][i], in[1][i]);
  case OP_XOR: return bit_xor(diagrams, in[0][i], in[1][i]);
  case OP_SELECT: return bit_select(diagrams, in[0][0], in[1][i], in[2][i]);
  case OP_SETCC:
    if (primitive->is_float) return compare_floats(diagrams, primitive, in);
    return compare(diagrams, in[0], in[1], from, primitive->code);
  case OP_BITREVERSE: return in[0][from - 1 - i];
  case OP_BSWAP: return in[0][(from - 1 - i) ^ 7];
  case OP_SEXT: return in[0][MIN(i, from - 1)];
  case OP_MUL:
  case OP_CTPOP:
  case OP_CTLZ: return BIT_FALSE;
  default: return i < from ? in[0][i] : BIT_FALSE;
  }
}

const Bit *circuit_of(Diagrams *diagrams, const Primitive *primitive, const Bit *const *in) {
  OpId op = primitive->op;
  uint32_t bits = primitive->bits;
  if (op >= OP_SDIV && op <= OP_UREM) return divide(diagrams, op, in, bits);
  Bit *word = new_word(diagrams, bits);
  for (uint32_t i = 0; i < bits; i++) word[i] = bit_of(diagrams, primitive, in, i);
  if (op == OP_ADD || op == OP_SUB) accumulate(diagrams, word, in[1], bits, BIT_TRUE, op == OP_SUB);
  if (op >= OP_SHL && op <= OP_SRA) shift(diagrams, op, word, in[1], bits);
  if (op == OP_CTPOP || op == OP_CTLZ) count_bits(diagrams, op, in[0], bits, word);
  for (uint32_t i = 0; op == OP_MUL && i < bits && !diagrams->is_exhausted; i++)
    accumulate(diagrams, word + i, in[0], bits - i, in[1][i], false);
  return word;
}
