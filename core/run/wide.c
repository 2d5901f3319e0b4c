/* Integers of any width, by the methods of school. */
#include "run/primitive.h"

void wide_trim(Cell *value, uint32_t bits) {
  uint32_t last = (bits - 1) / 64;
  value[last].bits = zero_extend((int64_t)value[last].bits, bits - 64 * last);
}

void wide_fill(Cell *out, uint32_t bits, uint64_t pattern) {
  for (uint32_t i = 0; i < cells_for_bits(bits); i++) out[i] = (Cell){pattern};
  wide_trim(out, bits);
}

void wide_negate(Cell *value, uint32_t bits) {
  bool carry = true;
  for (uint32_t i = 0; i < cells_for_bits(bits); i++) {
    value[i].bits = ~value[i].bits + carry;
    carry = carry && !value[i].bits;
  }
  wide_trim(value, bits);
}

void wide_set_constant(Cell *out, const Graph *graph, Value constant) {
  uint32_t bits = type_bits(graph->engine, value_type(graph, constant));
  uint64_t words[MAX_CELLS];
  constant_words(graph, constant, words);
  for (uint32_t i = 0; i < cells_for_bits(bits); i++) out[i] = (Cell){words[i]};
  wide_trim(out, bits);
}

Value constant_of_cells(Graph *graph, Type type, const Cell *cells) {
  uint64_t words[MAX_CELLS];
  for (uint32_t i = 0; i < type_cells(graph->engine, type); i++) words[i] = cells[i].bits;
  return graph_wide_constant(graph, type, words);
}

uint32_t wide_length(const Cell *value, uint32_t bits) {
  for (uint32_t i = cells_for_bits(bits); i--;) {
    uint64_t word = zero_extend((int64_t)value[i].bits, bits - 64 * i);
    if (word) return 64 * i + 64 - (uint32_t)__builtin_clzll(word);
  }
  return 0;
}

static uint64_t word_at(const Cell *value, uint32_t bits, int64_t index) {
  return index >= 0 && index < cells_for_bits(bits) ? value[index].bits : 0;
}

uint64_t wide_window(const Cell *value, uint32_t bits, int64_t start) {
  unsigned shift = start & 63;
  uint64_t low = word_at(value, bits, start >> 6) >> shift;
  return shift ? low | word_at(value, bits, (start >> 6) + 1) << (64 - shift) : low;
}

static void set_from(Cell *out, uint32_t bits, uint32_t start) {
  for (uint32_t i = start / 64; i < cells_for_bits(bits); i++)
    out[i].bits |= i == start / 64 ? UINT64_MAX << start % 64 : UINT64_MAX;
}

/* `out` may be `a`. */
static void add(Cell *out, const Cell *a, const Cell *b, uint32_t count, bool subtracts) {
  uint64_t carry = subtracts;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t sum;
    bool wrapped = __builtin_add_overflow(a[i].bits, subtracts ? ~b[i].bits : b[i].bits, &sum);
    carry = __builtin_add_overflow(sum, carry, &out[i].bits) | wrapped;
  }
}

static uint64_t digit_at(const Cell *value, uint32_t index) {
  return (uint32_t)(value[index / 2].bits >> index % 2 * 32);
}

static void multiply(Cell *out, const Cell *a, const Cell *b, uint32_t count) {
  uint64_t carry = 0;
  for (uint32_t column = 0; column < 2 * count; column++) {
    uint64_t low = (uint32_t)carry;
    carry >>= 32;
    for (uint32_t i = 0; i <= column; i++) {
      uint64_t product = digit_at(a, i) * digit_at(b, column - i);
      low += (uint32_t)product;
      carry += product >> 32;
    }
    carry += low >> 32;
    out[column / 2].bits |= (uint64_t)(uint32_t)low << column % 2 * 32;
  }
}

static unsigned compare(const Cell *a, const Cell *b, uint32_t count) {
  for (uint32_t i = count; i--;)
    if (a[i].bits != b[i].bits) return a[i].bits < b[i].bits ? IS_LESS : IS_GREATER;
  return IS_EQUAL;
}

/* The remainder never exceeds the bits of `a` taken so far, so it cannot overflow. */
static void divide_unsigned(Cell *quotient, Cell *remainder, const Cell *a, const Cell *b,
                            uint32_t bits) {
  uint32_t count = cells_for_bits(bits);
  wide_fill(quotient, bits, 0);
  wide_fill(remainder, bits, 0);
  for (uint32_t bit = wide_length(a, bits); bit--;) {
    add(remainder, remainder, remainder, count, false);
    remainder->bits |= wide_bit(a, bit);
    if (compare(remainder, b, count) == IS_LESS) continue;
    add(remainder, remainder, b, count, true);
    quotient[bit / 64].bits |= UINT64_C(1) << bit % 64;
  }
}

static void divide(OpId op, const Cell *const *in, uint32_t bits, Cell *out) {
  Cell magnitudes[2][MAX_CELLS];
  Cell other[MAX_CELLS];
  bool is_negative[2];
  for (int i = 0; i < 2; i++) {
    memcpy(magnitudes[i], in[i], cells_for_bits(bits) * sizeof(Cell));
    is_negative[i] = (op == OP_SDIV || op == OP_SREM) && wide_bit(in[i], bits - 1);
    if (is_negative[i]) wide_negate(magnitudes[i], bits);
  }
  bool is_quotient = op == OP_SDIV || op == OP_UDIV;
  divide_unsigned(is_quotient ? out : other, is_quotient ? other : out, magnitudes[0],
                  magnitudes[1], bits);
  if (is_negative[0] != (is_quotient && is_negative[1])) wide_negate(out, bits);
}

static void reverse(Cell *out, const Cell *a, uint32_t bits, uint32_t unit) {
  for (uint32_t at = 0; at < bits; at += unit)
    out[at / 64].bits |= zero_extend((int64_t)wide_window(a, bits, bits - unit - at), unit)
                         << at % 64;
}

static uint64_t evaluate_word(const Primitive *primitive, const Cell *a, const Cell *b,
                              uint32_t i) {
  int64_t start = 64 * (int64_t)i;
  switch (primitive->op) {
  case OP_AND: return a[i].bits & b[i].bits;
  case OP_OR: return a[i].bits | b[i].bits;
  case OP_XOR: return a[i].bits ^ b[i].bits;
  case OP_SHL: start -= (int64_t)b->bits; break;
  case OP_SRL:
  case OP_SRA: start += (int64_t)b->bits; break;
  default: break;
  }
  return wide_window(a, primitive->from_bits, start);
}

void wide_evaluate(const Primitive *primitive, const Cell *const *in, Cell *out) {
  OpId op = primitive->op;
  uint32_t bits = primitive->from_bits;
  uint32_t count = cells_for_bits(bits);
  const Cell *a = in[0];
  const Cell *b = in[primitive->arity - 1];
  bool is_negative = wide_bit(a, bits - 1);
  wide_fill(out, primitive->bits, 0);
  switch (op) {
  case OP_ADD:
  case OP_SUB: add(out, a, b, count, op == OP_SUB); break;
  case OP_MUL: multiply(out, a, b, count); break;
  case OP_SDIV:
  case OP_UDIV:
  case OP_SREM:
  case OP_UREM: divide(op, in, bits, out); break;
  case OP_CTPOP:
    for (uint32_t i = 0; i < count; i++) out->bits += (uint64_t)__builtin_popcountll(a[i].bits);
    break;
  case OP_CTLZ: out->bits = bits - wide_length(a, bits); break;
  case OP_BSWAP: reverse(out, a, bits, 8); break;
  case OP_BITREVERSE: reverse(out, a, bits, 1); break;
  case OP_SETCC: {
    bool is_reversed = primitive->code & CODE_IS_SIGNED && is_negative != wide_bit(b, bits - 1);
    out->bits =
        (primitive->code & (is_reversed ? compare(b, a, count) : compare(a, b, count))) != 0;
    break;
  }
  default:
    for (uint32_t i = 0; i < cells_for_bits(primitive->bits); i++)
      out[i].bits = evaluate_word(primitive, a, b, i);
    if (is_negative && op == OP_SRA) set_from(out, bits, bits - (uint32_t)b->bits);
    if (is_negative && op == OP_SEXT) set_from(out, primitive->bits, bits);
  }
  wide_trim(out, primitive->bits);
}
