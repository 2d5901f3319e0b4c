/* llvm.is.fpclass. Read as unsigned integers, the floats of each class and sign form one range, so
 * a set of classes is a few range tests. */
#include "llvm/translate.h"

enum { RANGES_OF_A_SIGN = 6, RANGES = 2 * RANGES_OF_A_SIGN };

/* For each range in ascending order, its bit in LLVM's mask: zero, subnormal, normal, infinite,
 * signalling and quiet NaN; first positive and then negative. */
static const uint8_t class_bits[RANGES] = {6, 7, 8, 9, 0, 1, 5, 4, 3, 2, 0, 1};

typedef struct Format {
  Type integer;
  uint32_t bits, fraction_bits;
} Format;

static Format format_of(Reader *reader, Type type) {
  static const uint8_t fraction_bits[TYPE_PPCF128 + 1] = {
      [TYPE_F16] = 10, [TYPE_BF16] = 7, [TYPE_F32] = 23, [TYPE_F64] = 52, [TYPE_F128] = 112};
  Type element = type_info(reader->engine, type)->element;
  if (!fraction_bits[element])
    refuse(reader, "classifying a value of type %s", type_name(reader->engine, element));
  uint32_t bits = type_bits(reader->engine, element);
  return (Format){type_with_lanes(reader, type_int(reader->engine, bits), type), bits,
                  fraction_bits[element]};
}

static void set_bits(uint64_t *words, uint32_t from, uint32_t to) {
  for (uint32_t bit = from; bit < to; bit++) words[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static Value wide_constant(Reader *reader, Format format, const uint64_t *words) {
  Type element = type_info(reader->engine, format.integer)->element;
  return splat(reader, format.integer, graph_wide_constant(reader->body.graph, element, words));
}

static Value range_start(Reader *reader, Format format, unsigned range) {
  enum { ZERO, SUBNORMAL, NORMAL, INFINITE, SIGNALLING, QUIET };
  uint64_t words[2] = {0};
  unsigned kind = range % RANGES_OF_A_SIGN;
  if (range >= RANGES_OF_A_SIGN) set_bits(words, format.bits - 1, format.bits);
  if (kind == SUBNORMAL || kind == SIGNALLING) set_bits(words, 0, 1);
  if (kind == NORMAL) set_bits(words, format.fraction_bits, format.fraction_bits + 1);
  if (kind >= INFINITE) set_bits(words, format.fraction_bits - (kind == QUIET), format.bits - 1);
  return wide_constant(reader, format, words);
}

static Value join(Reader *reader, OpId op, Value a, Value b) {
  return a && b ? make_binary(reader, op, a, b) : a | b;
}

Value test_float_class(Reader *reader, Value value, unsigned classes) {
  Format format = format_of(reader, value_type(reader->body.graph, value));
  Value bits = reinterpret(reader, value, format.integer);
  unsigned ranges = 0;
  for (unsigned i = 0; i < RANGES; i++) ranges |= (classes >> class_bits[i] & 1) << i;
  unsigned count = RANGES;
  if (ranges >> RANGES_OF_A_SIGN == ranges % (1 << RANGES_OF_A_SIGN)) {
    uint64_t magnitude[2] = {0};
    set_bits(magnitude, 0, format.bits - 1);
    bits = make_binary(reader, OP_AND, bits, wide_constant(reader, format, magnitude));
    count = RANGES_OF_A_SIGN;
  }
  Value any = 0;
  for (unsigned first = 0, end; first < count; first = end + 1) {
    for (end = first; end < count && ranges >> end & 1;) end++;
    if (end == first) continue;
    Value above =
        first ? make_comparison(reader, CC_UGE, bits, range_start(reader, format, first), 0) : 0;
    Value below = end < count
                      ? make_comparison(reader, CC_ULT, bits, range_start(reader, format, end), 0)
                      : 0;
    any = join(reader, OP_OR, any, join(reader, OP_AND, above, below));
  }
  if (any) return any;
  return make_constant(reader, type_with_lanes(reader, TYPE_I1, format.integer), ranges != 0);
}
