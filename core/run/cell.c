/* Values as text. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "run/primitive.h"

/* Sets value = value * base + digit, and returns whether that fits the width. */
static bool append_digit(Cell *value, uint32_t bits, unsigned base, uint64_t digit) {
  uint32_t count = cells_for_bits(bits);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t low = (value[i].bits & UINT32_MAX) * base + digit;
    uint64_t high = (value[i].bits >> 32) * base + (low >> 32);
    value[i].bits = high << 32 | (uint32_t)low;
    digit = high >> 32;
  }
  return !digit && wide_length(value, 64 * count) <= bits;
}

static bool has_prefix(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

static const char *parse_integer(const char **text, uint32_t bits, Cell *value) {
  const char *at = *text;
  bool is_negative = *at == '-';
  at += is_negative || *at == '+';
  unsigned base = has_prefix(at, "0x") || has_prefix(at, "0X") ? 16 : 10;
  const char *first = at += base == 16 ? 2 : 0;
  for (; base == 16 ? isxdigit((unsigned char)*at) : isdigit((unsigned char)*at); at++) {
    int digit = *at <= '9' ? *at - '0' : tolower((unsigned char)*at) - 'a' + 10;
    if (!append_digit(value, bits, base, (uint64_t)digit)) return "it does not fit";
  }
  *text = at;
  if (at == first || (*at && *at != ',')) return "it is not an integer";
  if (!is_negative || !wide_length(value, bits)) return NULL;
  wide_negate(value, bits);
  return wide_bit(value, bits - 1) ? NULL : "it does not fit";
}

static uint64_t read_float(Type type, const char *text, char **end) {
  return float_bits(type, type == TYPE_F32 ? strtof(text, end) : strtod(text, end));
}

static const char *parse_scalar(const Engine *engine, Type type, const char **text, Cell *value) {
  uint32_t bits = type_bits(engine, type);
  wide_fill(value, bits, 0);
  if (has_prefix(*text, "poison")) {
    *text += strlen("poison");
    value->poison = true;
    return NULL;
  }
  if (!type_is(engine, type, KIND_FLOAT)) return parse_integer(text, bits, value);
  if (has_prefix(*text, "bits:")) {
    *text += strlen("bits:");
    return parse_integer(text, bits, value);
  }
  if (!float_format(type).fraction_bits) return "give its bits, as in bits:0x1";
  char *end;
  value->bits = read_float(type, *text, &end);
  if (end == *text) return "it is not a number";
  *text = end;
  return NULL;
}

const char *cells_parse(const Engine *engine, Type type, const char *text, Cell *cells) {
  TypeInfo info = *type_info(engine, type);
  if (!info.bits) return "the type has no values that can be written";
  for (uint32_t i = 0; i < info.lanes; i++, cells += type_cells(engine, info.element)) {
    if (i && *text++ != ',') return "it has too few lanes";
    const char *fault = parse_scalar(engine, info.element, &text, cells);
    if (fault) return fault;
  }
  return !*text ? NULL : *text == ',' ? "it has too many lanes" : "it is not a number";
}

static unsigned take_last_digit(Cell *value, uint32_t bits, unsigned base) {
  uint64_t rest = 0;
  for (uint32_t i = cells_for_bits(bits); i--;) {
    uint64_t high = rest << 32 | value[i].bits >> 32;
    uint64_t low = high % base << 32 | (uint32_t)value[i].bits;
    value[i].bits = high / base << 32 | low / base;
    rest = low % base;
  }
  return (unsigned)rest;
}

static void write_integer(Text *out, const Cell *value, uint32_t bits, unsigned base) {
  Cell rest[MAX_CELLS];
  memcpy(rest, value, cells_for_bits(bits) * sizeof(Cell));
  if (base == 10 && bits > 1 && wide_bit(rest, bits - 1)) {
    text_add_char(out, '-');
    wide_negate(rest, bits);
  }
  char digits[MAX_INT_BITS / 3];
  size_t start = sizeof digits;
  do digits[--start] = "0123456789abcdef"[take_last_digit(rest, bits, base)];
  while (wide_length(rest, bits));
  text_add_bytes(out, digits + start, sizeof digits - start);
}

/* Adds the shortest decimal that reads back as these bits, if there is one. */
static bool write_float(Text *out, Type type, uint64_t bits) {
  if (!float_format(type).fraction_bits) return false;
  double value = float_value(type, bits);
  for (int precision = 1; precision <= 17; precision++) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", precision, value);
    if (read_float(type, text, NULL) != bits) continue;
    if (value == trunc(value) && fabs(value) < 1e16) snprintf(text, sizeof text, "%.1f", value);
    text_add(out, text);
    return true;
  }
  return false;
}

void cells_write(Text *out, const Engine *engine, Type type, const Cell *cells) {
  TypeInfo info = *type_info(engine, type);
  uint32_t bits = type_bits(engine, info.element);
  for (uint32_t i = 0; i < info.lanes; i++, cells += cells_for_bits(bits)) {
    if (i) text_add_char(out, ',');
    if (!bits || cells->poison) {
      text_add(out, "poison");
    } else if (!type_is(engine, info.element, KIND_FLOAT)) {
      write_integer(out, cells, bits, 10);
    } else if (!write_float(out, info.element, cells->bits)) {
      text_add(out, "bits:0x");
      write_integer(out, cells, bits, 16);
    }
  }
}
