/* The interpreted program's `printf`. Each conversion is read and checked here, then handed to the
 * host's with an argument of the widest type. */
#include <stdlib.h>

#include "run/interpreter.h"

enum { WIDEST_FIELD = 1 << 20 };

typedef struct Conversion {
  Arguments *arguments;
  const char *next;
  Text host; /* the host's format so far, which takes the width and the precision as arguments */
  int width, precision;
  uint32_t int_bits;
} Conversion;

static bool read_count(Conversion *conversion, int *count) {
  int64_t value = 0;
  if (*conversion->next == '*') {
    uint64_t bits;
    conversion->next++;
    if (!take_argument(conversion->arguments, conversion->int_bits, &bits)) return false;
    value = sign_extend((int64_t)bits, conversion->int_bits);
  } else if (*conversion->next >= '0' && *conversion->next <= '9') {
    char *end;
    value = strtoll(conversion->next, &end, 10);
    conversion->next = end;
  }
  *count = (int)value;
  return (value >= -WIDEST_FIELD && value <= WIDEST_FIELD) ||
         run_stop(conversion->arguments->interpreter, RUN_STOPPED, "printf: a field is too wide");
}

/* Returns how many bits of an integer argument are meant. */
static uint32_t read_length(Conversion *conversion) {
  const char *at = conversion->next;
  size_t length = strspn(at, "hljzt");
  conversion->next += length;
  if (!length) return conversion->int_bits;
  if (*at == 'h') return length > 1 ? 8 : 16;
  if (*at == 'j' || length > 1) return 64;
  return MAX(conversion->arguments->interpreter->pointer_bits, *at == 'l' ? 32 : 0);
}

#define ADD_CONVERTED(conversion, out, ending, value)                                              \
  (text_add(&(conversion)->host, ending),                                                          \
   text_format(out, text_string(&(conversion)->host), (conversion)->width,                         \
               (conversion)->precision, value))

static bool add_string(Conversion *conversion, uint64_t address, Text *out) {
  Text string = {.pool = out->pool};
  uint64_t limit = conversion->precision < 0 ? UINT64_MAX : (uint64_t)conversion->precision;
  if (!read_string(conversion->arguments->interpreter, address, limit, &string)) return false;
  ADD_CONVERTED(conversion, out, "s", text_string(&string));
  return true;
}

static bool add_value(Conversion *conversion, Text *out) {
  Interpreter *interpreter = conversion->arguments->interpreter;
  uint32_t bits = read_length(conversion);
  char letter = *conversion->next++;
  if (!letter || !strchr("diuxXocspaAeEfFgG", letter))
    return run_stop(interpreter, RUN_STOPPED, "printf: '%%%.1s' is not supported",
                    conversion->next - 1);
  bool is_float = strchr("aAeEfFgG", letter);
  if (is_float) bits = 64;
  if (letter == 's' || letter == 'p') bits = interpreter->pointer_bits;
  uint64_t value;
  if (!take_argument(conversion->arguments, MAX(bits, conversion->int_bits), &value)) return false;
  char ending[] = {'l', 'l', letter, 0};
  if (letter == 's') return add_string(conversion, value, out);
  if (letter == 'p')
    text_format(out, "%#*llx", conversion->width, (unsigned long long)value);
  else if (letter == 'c')
    text_format(out, strchr(text_string(&conversion->host), '-') ? "%-*c" : "%*c",
                conversion->width, (char)value);
  else if (is_float)
    ADD_CONVERTED(conversion, out, ending + 2, float_value(TYPE_F64, value));
  else if (letter == 'd' || letter == 'i')
    ADD_CONVERTED(conversion, out, ending, (long long)sign_extend((int64_t)value, bits));
  else
    ADD_CONVERTED(conversion, out, ending, (unsigned long long)zero_extend((int64_t)value, bits));
  return true;
}

static bool add_conversion(Conversion *conversion, Text *out) {
  size_t flags = strspn(conversion->next + 1, "-+ #0");
  conversion->host.length = 0;
  text_add_bytes(&conversion->host, conversion->next, 1 + flags);
  text_add(&conversion->host, "*.*");
  conversion->next += 1 + flags;
  conversion->precision = -1;
  if (!read_count(conversion, &conversion->width)) return false;
  if (*conversion->next == '.') {
    conversion->next++;
    if (!read_count(conversion, &conversion->precision)) return false;
  }
  return add_value(conversion, out);
}

bool format_arguments(Arguments *arguments, Text *out) {
  uint32_t pointer_bits = arguments->interpreter->pointer_bits;
  uint64_t address;
  Text format = {.pool = out->pool};
  if (!take_argument(arguments, pointer_bits, &address) ||
      !read_string(arguments->interpreter, address, UINT64_MAX, &format))
    return false;
  Conversion conversion = {
      arguments, text_string(&format), {.pool = out->pool}, .int_bits = MIN(pointer_bits, 32)};
  while (*conversion.next) {
    bool is_percent = *conversion.next == '%';
    if (is_percent && conversion.next[1] != '%') {
      if (!add_conversion(&conversion, out)) return false;
    } else {
      text_add_char(out, *conversion.next);
      conversion.next += 1 + is_percent;
    }
  }
  return true;
}
