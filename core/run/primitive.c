/* Poison, undefined behaviour, and integers of up to 64 bits. */
#include "run/primitive.h"

static bool computes_with_floats(OpId op) {
  switch (op) {
  case OP_FADD:
  case OP_FSUB:
  case OP_FMUL:
  case OP_FDIV:
  case OP_FREM:
  case OP_FMA:
  case OP_FSQRT:
  case OP_FFLOOR:
  case OP_FCEIL:
  case OP_FTRUNC:
  case OP_FROUND:
  case OP_FROUNDEVEN:
  case OP_FPEXTEND:
  case OP_FPROUND:
  case OP_FP_TO_SINT:
  case OP_FP_TO_UINT:
  case OP_SINT_TO_FP:
  case OP_UINT_TO_FP: return true;
  default: return false;
  }
}

static bool fits_operands(const Graph *graph, Value node, const Primitive *primitive) {
  switch (primitive->op) {
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
  case OP_SDIV:
  case OP_UDIV:
  case OP_SREM:
  case OP_UREM:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_CTPOP:
  case OP_CTLZ:
  case OP_BITREVERSE:
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_BITCAST:
  case OP_FREEZE: return true;
  case OP_BSWAP: return primitive->bits % 8 == 0;
  case OP_SHL:
  case OP_SRL:
  case OP_SRA: return value_type(graph, node_operand(graph, node, 1)) == primitive->type;
  case OP_SELECT: return primitive->from == TYPE_I1;
  case OP_SETCC:
    return primitive->type == TYPE_I1 && !(primitive->is_float && primitive->code & CODE_IS_SIGNED);
  case OP_FMA: return primitive->type != TYPE_BF16; /* a double would round it twice */
  default: return primitive->is_float;
  }
}

static bool is_computable(const Engine *engine, Type type, bool as_float) {
  if (!type_bits(engine, type) || type_is(engine, type, KINDS_VECTOR)) return false;
  return !as_float || !type_is(engine, type, KIND_FLOAT) || float_format(type).fraction_bits;
}

bool primitive_of(const Graph *graph, Value node, Primitive *primitive) {
  const Engine *engine = graph->engine;
  Operands operands = node_operands(graph, node);
  if (!operands.count) return false;
  OpId op = value_op(graph, node);
  Type type = value_type(graph, node);
  Type from = value_type(graph, operands.at[0]);
  *primitive = (Primitive){.op = op,
                           .type = type,
                           .from = from,
                           .arity = (uint8_t)operands.count,
                           .is_float = computes_with_floats(op),
                           .bits = type_bits(engine, type),
                           .from_bits = type_bits(engine, from)};
  if (op == OP_SETCC) {
    primitive->arity = 2;
    primitive->code = (uint8_t)node_integer(graph, operands.at[2]);
    primitive->is_float = type_is(engine, from, KIND_FLOAT);
  }
  return fits_operands(graph, node, primitive) &&
         is_computable(engine, type, primitive->is_float) &&
         is_computable(engine, from, primitive->is_float);
}

static uint64_t reverse_bits(uint64_t x) {
  x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
  x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
  x = (x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU);
  return __builtin_bswap64(x);
}

static uint64_t narrow_evaluate(const Primitive *primitive, uint64_t a, uint64_t b) {
  uint32_t bits = primitive->from_bits;
  int64_t signed_a = sign_extend((int64_t)a, bits);
  int64_t signed_b = sign_extend((int64_t)b, bits);
  switch (primitive->op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_SDIV: return (uint64_t)(signed_a / signed_b);
  case OP_UDIV: return a / b;
  case OP_SREM: return (uint64_t)(signed_a % signed_b);
  case OP_UREM: return a % b;
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHL: return a << b;
  case OP_SRL: return a >> b;
  case OP_SRA: return (uint64_t)(signed_a >> b);
  case OP_CTPOP: return (uint64_t)__builtin_popcountll(a);
  case OP_CTLZ: return a ? (uint32_t)__builtin_clzll(a) + bits - 64 : bits;
  case OP_BSWAP: return __builtin_bswap64(a) >> (64 - bits);
  case OP_BITREVERSE: return reverse_bits(a) >> (64 - bits);
  case OP_SEXT: return (uint64_t)signed_a;
  case OP_SETCC: {
    bool is_less = primitive->code & CODE_IS_SIGNED ? signed_a < signed_b : a < b;
    return (primitive->code & (a == b ? IS_EQUAL : is_less ? IS_LESS : IS_GREATER)) != 0;
  }
  default: return a;
  }
}

static bool is_all_ones(const Cell *value, uint32_t bits) {
  for (uint32_t low = 0; low < bits; low += 64)
    if (zero_extend((int64_t)~value[low / 64].bits, bits - low)) return false;
  return true;
}

static bool is_lowest(const Cell *value, uint32_t bits) {
  return wide_bit(value, bits - 1) && !wide_length(value, bits - 1);
}

static bool is_undefined(const Primitive *primitive, const Cell *const *in) {
  uint32_t bits = primitive->bits;
  bool is_signed = primitive->op == OP_SDIV || primitive->op == OP_SREM;
  if (!is_signed && primitive->op != OP_UDIV && primitive->op != OP_UREM) return false;
  if (in[1]->poison || !wide_length(in[1], bits)) return true;
  return is_signed && is_all_ones(in[1], bits) && (in[0]->poison || is_lowest(in[0], bits));
}

static bool gives_poison(const Primitive *primitive, const Cell *const *in) {
  for (unsigned i = 0; i < primitive->arity; i++)
    if (in[i]->poison) return true;
  if (primitive->op != OP_SHL && primitive->op != OP_SRL && primitive->op != OP_SRA) return false;
  return in[1]->bits >= primitive->bits || wide_length(in[1], primitive->bits) > 64;
}

bool primitive_evaluate(const Primitive *primitive, const Cell *const *in, uint64_t arbitrary,
                        Cell *out) {
  uint32_t bits = primitive->bits;
  if (is_undefined(primitive, in)) return false;
  if (primitive->op == OP_SELECT && !in[0]->poison) {
    memcpy(out, in[in[0]->bits ? 1 : 2], cells_for_bits(bits) * sizeof *out);
    return true;
  }
  if (gives_poison(primitive, in)) {
    wide_fill(out, bits, arbitrary);
    out->poison = primitive->op != OP_FREEZE;
    return true;
  }
  out->poison = false;
  if (primitive->is_float) {
    float_evaluate(primitive, in, out);
  } else if (bits > 64 || primitive->from_bits > 64) {
    wide_evaluate(primitive, in, out);
  } else {
    uint64_t result = narrow_evaluate(primitive, in[0]->bits, in[primitive->arity - 1]->bits);
    out->bits = zero_extend((int64_t)result, bits);
  }
  return true;
}
