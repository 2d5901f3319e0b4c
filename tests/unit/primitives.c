/* Wide integers and floats against the host's own arithmetic. */
#include <math.h>
#include <stdio.h>

#include "verify/sample.h"

__extension__ typedef unsigned __int128 Wide;
__extension__ typedef __int128 SignedWide;

enum { ROUNDS = 20000 };

static unsigned failures;

static Wide cut(Wide value, uint32_t bits) {
  return value << (128 - bits) >> (128 - bits);
}

static SignedWide as_signed(Wide value, uint32_t bits) {
  return (SignedWide)(value << (128 - bits)) >> (128 - bits);
}

static void expect(Primitive primitive, Wide a, Wide b, Wide expected) {
  Cell x[] = {{(uint64_t)a}, {(uint64_t)(a >> 64)}};
  Cell y[] = {{(uint64_t)b}, {(uint64_t)(b >> 64)}};
  Cell out[2] = {0};
  bool is_defined = primitive_evaluate(&primitive, (const Cell *[]){x, y}, 0, out) && !out->poison;
  if (is_defined && ((Wide)out[1].bits << 64 | out[0].bits) == cut(expected, primitive.bits))
    return;
  if (failures++ < 10)
    fprintf(stderr, "operator %u, from %u to %u bits, is wrong on %llx and %llx\n", primitive.op,
            primitive.from_bits, primitive.bits, (unsigned long long)a, (unsigned long long)b);
}

static Primitive on_integers(OpId op, uint32_t from_bits, uint32_t bits) {
  return (Primitive){.op = op, .arity = 2, .bits = bits, .from_bits = from_bits};
}

static void check_bit_counts(Wide a, uint32_t bits) {
  Wide reversed = 0;
  uint32_t ones = 0;
  uint32_t length = 0;
  for (uint32_t i = 0; i < bits; i++) {
    reversed = reversed << 1 | (a >> i & 1);
    ones += a >> i & 1;
    if (a >> i & 1) length = i + 1;
  }
  expect(on_integers(OP_BITREVERSE, bits, bits), a, 0, reversed);
  expect(on_integers(OP_CTPOP, bits, bits), a, 0, ones);
  expect(on_integers(OP_CTLZ, bits, bits), a, 0, bits - length);
}

static void check_integers(Wide a, Wide b, uint32_t bits) {
  SignedWide x = as_signed(a, bits);
  SignedWide y = as_signed(b, bits);
  uint32_t amount = (uint32_t)(b % bits);
  expect(on_integers(OP_ADD, bits, bits), a, b, a + b);
  expect(on_integers(OP_SUB, bits, bits), a, b, a - b);
  expect(on_integers(OP_MUL, bits, bits), a, b, a * b);
  expect(on_integers(OP_SHL, bits, bits), a, amount, a << amount);
  expect(on_integers(OP_SRL, bits, bits), a, amount, a >> amount);
  expect(on_integers(OP_SRA, bits, bits), a, amount, (Wide)(x >> amount));
  expect(on_integers(OP_SEXT, bits, 128), a, 0, (Wide)x);
  expect(on_integers(OP_TRUNC, bits, amount + 1), a, 0, a);
  Primitive less = on_integers(OP_SETCC, bits, 1);
  less.code = CC_LT;
  expect(less, a, b, x < y);
  less.code = CC_ULE;
  expect(less, a, b, a <= b);
  check_bit_counts(a, bits);
  if (!b || y == -1) return;
  expect(on_integers(OP_UDIV, bits, bits), a, b, a / b);
  expect(on_integers(OP_UREM, bits, bits), a, b, a % b);
  expect(on_integers(OP_SDIV, bits, bits), a, b, (Wide)(x / y));
  expect(on_integers(OP_SREM, bits, bits), a, b, (Wide)(x % y));
}

static uint32_t single_bits(float value) {
  uint32_t bits = 0x7fc00000;
  if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
  return bits;
}

static void check_floats(uint64_t bits, Wide integer) {
  double value;
  memcpy(&value, &bits, sizeof value);
  Primitive primitive = {OP_FPROUND, TYPE_F32, TYPE_F64, .arity = 1, .is_float = true, 32, 64};
  expect(primitive, bits, 0, single_bits((float)value));
  primitive.op = OP_SINT_TO_FP;
  primitive.from_bits = 128;
  expect(primitive, integer, 0, single_bits((float)(SignedWide)integer));
  primitive.op = OP_UINT_TO_FP;
  expect(primitive, integer, 0, single_bits((float)integer));
  primitive = (Primitive){OP_FP_TO_SINT, .from = TYPE_F64, .arity = 1, .is_float = true, 128, 64};
  if (fabs(value) < 0x1p127) expect(primitive, bits, 0, (Wide)(SignedWide)value);
  if (!isnan(value) && float_bits(TYPE_F64, float_value(TYPE_F64, bits)) != bits) failures++;
}

int main(void) {
  Engine *engine = engine_new(NULL, NULL);
  uint64_t state = 0;
  for (unsigned i = 0; i < ROUNDS; i++) {
    Wide values[2];
    for (unsigned j = 0; j < 2; j++) {
      values[j] = edge_value(&state, engine, TYPE_I64);
      values[j] = values[j] << 64 | edge_value(&state, engine, TYPE_I64);
    }
    uint32_t bits = i % 128 + 1;
    check_integers(cut(values[0], bits), cut(values[1], bits), bits);
    check_floats(edge_value(&state, engine, TYPE_F64), values[0]);
    /* Around the smallest singles. */
    check_floats((uint64_t)(1023 - 155 + i % 32) << 52 | (uint64_t)values[1] >> 12, values[1]);
  }
  engine_release(engine);
  return failures != 0;
}
