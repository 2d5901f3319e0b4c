#include "text/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An unsigned integer in 32-bit limbs, lowest first, with room for one beyond the widest type. */
typedef struct Wide {
  uint32_t limbs[MAX_INT_BITS / 32 + 2];
  uint32_t count;
} Wide;

static void wide_multiply_add(Wide *wide, uint32_t factor, uint64_t carry) {
  for (uint32_t i = 0; i < wide->count; i++, carry >>= 32) {
    carry += (uint64_t)wide->limbs[i] * factor;
    wide->limbs[i] = (uint32_t)carry;
  }
  if (carry) wide->limbs[wide->count++] = (uint32_t)carry;
}

/* Returns the remainder. */
static uint32_t wide_divide(Wide *wide, uint32_t divisor) {
  uint64_t rest = 0;
  for (uint32_t i = wide->count; i--; rest %= divisor) {
    rest = rest << 32 | wide->limbs[i];
    wide->limbs[i] = (uint32_t)(rest / divisor);
  }
  while (wide->count && !wide->limbs[wide->count - 1]) wide->count--;
  return (uint32_t)rest;
}

static uint32_t wide_bits(const Wide *wide) {
  if (!wide->count) return 0;
  return 32 * wide->count - (uint32_t)__builtin_clz(wide->limbs[wide->count - 1]);
}

static void negate_words(uint64_t *words, uint32_t count) {
  bool carry = true;
  for (uint32_t i = 0; i < count; i++) {
    words[i] = ~words[i] + carry;
    carry = carry && !words[i];
  }
}

static _Noreturn void fail_to_fit(const Scanner *scanner, const char *start, Type type) {
  scan_fail(scanner, start, "this constant does not fit %s", type_name(scanner->engine, type));
}

static void scan_magnitude(Scanner *scanner, Wide *wide, Type type) {
  if (!is_digit(scan_peek(scanner))) scan_fail_expected(scanner, "an integer");
  const char *start = scanner->at;
  unsigned base = starts_with(start, "0x") && hex_digit(start[2]) < 16 ? 16 : 10;
  if (base == 16) scanner->at += 2;
  wide->count = 0;
  for (unsigned digit; (digit = hex_digit(*scanner->at)) < base; scanner->at++) {
    wide_multiply_add(wide, base, digit);
    if (wide_bits(wide) > type_bits(scanner->engine, type)) fail_to_fit(scanner, start, type);
  }
}

Value read_integer_constant(Scanner *scanner, Graph *graph, OpId op, Type type) {
  const char *start = scanner->at;
  uint32_t bits = type_bits(scanner->engine, type);
  uint32_t count = (bits + 63) / 64;
  bool is_negative = scan_accept(scanner, "-");
  Wide wide;
  scan_magnitude(scanner, &wide, type);
  uint64_t words[MAX_INT_BITS / 64];
  words[0] = 0;
  for (uint32_t i = 1; i < count; i++) words[i] = 0;
  for (uint32_t i = 0; i < wide.count; i++) words[i / 2] |= (uint64_t)wide.limbs[i] << i % 2 * 32;
  if (is_negative && wide.count) {
    negate_words(words, count);
    if (!(words[(bits - 1) / 64] >> (bits - 1) % 64 & 1)) fail_to_fit(scanner, start, type);
  }
  if (count == 1) return graph_leaf(graph, op, type, 0, sign_extend((int64_t)words[0], bits));
  Value plain = graph_wide_constant(graph, type, words);
  return graph_leaf(graph, op, type, graph_at(graph, plain)->attrs, node_integer(graph, plain));
}

static void write_words(Text *out, const uint64_t *words, uint32_t count) {
  enum { BILLION = 1000000000 };
  Wide wide = {.count = 2 * count};
  for (uint32_t i = 0; i < wide.count; i++) wide.limbs[i] = (uint32_t)(words[i / 2] >> i % 2 * 32);
  uint32_t groups[MAX_INT_BITS / 29 + 1];
  uint32_t group_count = 0;
  do groups[group_count++] = wide_divide(&wide, BILLION);
  while (wide.count);
  text_add_int(out, groups[--group_count]);
  while (group_count) text_format(out, "%09u", groups[--group_count]);
}

void write_integer_constant(Text *out, const Graph *graph, Value constant) {
  if (!graph_at(graph, constant)->attrs) {
    text_add_int(out, node_integer(graph, constant));
    return;
  }
  uint32_t count = (type_bits(graph->engine, value_type(graph, constant)) + 63) / 64;
  uint64_t words[MAX_INT_BITS / 64];
  constant_words(graph, constant, words);
  if (words[count - 1] >> 63) {
    text_add_char(out, '-');
    negate_words(words, count);
  }
  write_words(out, words, count);
}

/* The host's locale must not change the decimal point. Returns what leave_c_locale takes. */
static locale_t enter_c_locale(Engine *engine) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) fail_out_of_memory(&engine->context);
  return uselocale(plain);
}

static void leave_c_locale(locale_t before) {
  freelocale(uselocale(before));
}

typedef union FloatBits {
  float f32;
  int32_t i32;
  double f64;
  int64_t i64;
} FloatBits;

static int64_t parse_float(Type type, const char *text, char **end) {
  if (type == TYPE_F32) return (FloatBits){.f32 = strtof(text, end)}.i32;
  return (FloatBits){.f64 = strtod(text, end)}.i64;
}

static double float_value(Type type, int64_t bits) {
  return type == TYPE_F32 ? (FloatBits){.i32 = (int32_t)bits}.f32 : (FloatBits){.i64 = bits}.f64;
}

Value read_float_constant(Scanner *scanner, Graph *graph, OpId op, Type type) {
  if (scan_accept(scanner, "APFloat(")) {
    Value constant = read_integer_constant(scanner, graph, op, type);
    scan_expect(scanner, ")");
    return constant;
  }
  const char *start = scanner->at;
  const char *digits = start + (*start == '-' || *start == '+');
  if ((type != TYPE_F32 && type != TYPE_F64) || starts_with(digits, "0x"))
    scan_fail(scanner, start, "give the bits of this %s, as in APFloat(0x3c00)",
              type_name(scanner->engine, type));
  char *end;
  locale_t before = enter_c_locale(scanner->engine);
  int64_t bits = parse_float(type, start, &end);
  leave_c_locale(before);
  if (end == start) scan_fail_expected(scanner, "a number");
  if (isinf(float_value(type, bits)) && !is_letter(*digits)) fail_to_fit(scanner, start, type);
  scanner->at = end;
  return graph_leaf(graph, op, type, 0, bits);
}

/* LLVM's six decimals, or as many more as it takes. */
static void write_decimal(Text *out, Engine *engine, Type type, int64_t bits) {
  char text[32];
  locale_t before = enter_c_locale(engine);
  for (int decimals = 6; decimals <= 16; decimals++) {
    snprintf(text, sizeof text, "%.*e", decimals, float_value(type, bits));
    if (parse_float(type, text, NULL) == bits) break;
  }
  leave_c_locale(before);
  text_add(out, text);
}

void write_float_constant(Text *out, const Graph *graph, Value constant) {
  Type type = value_type(graph, constant);
  int64_t low = node_integer(graph, constant);
  double value = type == TYPE_F32 || type == TYPE_F64 ? float_value(type, low) : NAN;
  if (isinf(value)) {
    text_add(out, value < 0 ? "-INF" : "INF");
  } else if (!isnan(value)) {
    write_decimal(out, graph->engine, type, low);
  } else {
    uint32_t bits = type_bits(graph->engine, type);
    uint32_t last = (bits - 1) / 64;
    uint64_t words[2];
    constant_words(graph, constant, words);
    words[last] = zero_extend((int64_t)words[last], bits - 64 * last);
    text_add(out, "APFloat(");
    write_words(out, words, last + 1);
    text_add_char(out, ')');
  }
}
