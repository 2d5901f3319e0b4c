#include "text/scan.h"

void scan_fail(const Scanner *scanner, const char *at, const char *format, ...) {
  if (scanner->retreat) longjmp(*scanner->retreat, 1);
  Text message = {.pool = scanner->pool};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  fail_at(&scanner->engine->context, scanner->source, (size_t)(at - scanner->source->bytes), "%s",
          text_string(&message));
}

void scan_fail_expected(Scanner *scanner, const char *what) {
  static const char *const escaped = "the text has HTML escapes; undo them, or copy it again";
  static const char *const shortened = "part of the text was left out; give all of it";
  static const char *const pattern = "this is a FileCheck pattern, not a dump";
  const char *const damage[][2] = {
      {"&lt;", escaped},   {"&gt;", escaped}, {"&quot;", escaped}, {"&amp;", escaped},
      {"&nbsp;", escaped}, {"&#", escaped},   {"...", shortened},  {"\xe2\x80\xa6", shortened},
      {"[[", pattern},     {"{{", pattern}};
  char next = scan_peek(scanner);
  for (size_t i = 0; i < COUNT_OF(damage); i++)
    if (starts_with(scanner->at, damage[i][0])) scan_fail(scanner, scanner->at, "%s", damage[i][1]);
  if (next == '\n' || !next)
    scan_fail(scanner, scanner->at, "expected %s; the line was cut or wrapped", what);
  scan_fail(scanner, scanner->at, "expected %s", what);
}

void scan_expect(Scanner *scanner, const char *token) {
  if (!scan_accept(scanner, token))
    scan_fail_expected(scanner, format_string(scanner->pool, "'%s'", token));
}

bool scan_accept_word(Scanner *scanner, const char *word) {
  scan_peek(scanner);
  if (!starts_with(scanner->at, word) || is_word_part(scanner->at + strlen(word))) return false;
  scanner->at += strlen(word);
  return true;
}

void scan_finish_line(Scanner *scanner) {
  if (!scan_at_line_end(scanner)) scan_fail_expected(scanner, "the end of the line");
}

bool scan_next_statement(Scanner *scanner) {
  while (scan_at_line_end(scanner)) {
    if (*scanner->at != '\n') scanner->at = line_end(scanner->at);
    if (!*scanner->at) return false;
    scanner->at++;
    scanner->line++;
  }
  return true;
}

uint64_t scan_unsigned(Scanner *scanner, uint64_t limit) {
  if (!is_digit(scan_peek(scanner))) scan_fail_expected(scanner, "a number");
  const char *start = scanner->at;
  unsigned base = starts_with(start, "0x") && hex_digit(start[2]) < 16 ? 16 : 10;
  if (base == 16) scanner->at += 2;
  uint64_t value = 0;
  for (unsigned digit; (digit = hex_digit(*scanner->at)) < base; scanner->at++)
    if (__builtin_mul_overflow(value, base, &value) ||
        __builtin_add_overflow(value, digit, &value) || value > limit)
      scan_fail(scanner, start, "this number is above the limit, %ju", (uintmax_t)limit);
  return value;
}

int64_t scan_integer(Scanner *scanner) {
  if (scan_accept(scanner, "-")) return (int64_t)-scan_unsigned(scanner, UINT64_C(1) << 63);
  return (int64_t)scan_unsigned(scanner, INT64_MAX);
}

Type scan_type(Scanner *scanner) {
  char first = scan_peek(scanner);
  if (is_digit(first) || first == '.' || !is_word_part(scanner->at))
    scan_fail_expected(scanner, "a type");
  Span word = scan_word(scanner);
  if (span_is(word, "i32")) return TYPE_I32;
  if (span_is(word, "ch")) return TYPE_CHAIN;
  if (span_is(word, "flag")) return TYPE_GLUE;
  return type_declare(scanner->engine, span_intern(scanner->engine, word));
}

static char scan_escape(Scanner *scanner) {
  const char *at = scanner->at;
  if (at[1] == '"' || at[1] == '\\') return scanner->at += 2, at[1];
  if (at[1] == 'n' || at[1] == 't') return scanner->at += 2, at[1] == 'n' ? '\n' : '\t';
  if (hex_digit(at[1]) == 16 || hex_digit(at[2]) == 16)
    scan_fail(scanner, at, "a backslash takes two hexadecimal digits, as in \\0A");
  scanner->at += 3;
  return (char)(hex_digit(at[1]) << 4 | hex_digit(at[2]));
}

void scan_bytes(Scanner *scanner, Text *bytes) {
  if (!scan_accept(scanner, "\"")) scan_fail_expected(scanner, "a quoted string");
  for (;;) {
    size_t plain = strcspn(scanner->at, "\"\\\n");
    text_add_bytes(bytes, scanner->at, plain);
    scanner->at += plain;
    if (*scanner->at != '\\') break;
    text_add_char(bytes, scan_escape(scanner));
  }
  scan_expect(scanner, "\"");
}

Symbol scan_string(Scanner *scanner) {
  Text bytes = {.pool = scanner->pool};
  scan_bytes(scanner, &bytes);
  return intern_bytes(scanner->engine, bytes.bytes, bytes.length);
}

static const char *past_global_name(const char *at) {
  while (is_word_part(at) || *at == '$' || *at == '-') at++;
  return at;
}

Symbol scan_global_name(Scanner *scanner) {
  if (!scan_accept(scanner, "@")) scan_fail_expected(scanner, "a name such as @main");
  if (*scanner->at == '"') return scan_string(scanner);
  Span name = {scanner->at, past_global_name(scanner->at)};
  if (!span_length(name)) scan_fail_expected(scanner, "a name after '@'");
  scanner->at = name.end;
  return span_intern(scanner->engine, name);
}

/* Returns the closing quote, or the end of the line. */
static const char *quotation_end(const char *at) {
  char quote = *at++;
  for (; *at != quote && *at != '\n' && *at; at++)
    at += quote == '"' && *at == '\\' && (at[1] == '"' || at[1] == '\\');
  return at;
}

void scan_skip_group(Scanner *scanner) {
  const char *at = scanner->at;
  size_t depth = 0;
  do {
    if (*at == '"' || *at == '`') at = quotation_end(at);
    switch (*at++) {
    case '<':
    case '(':
    case '[': depth++; break;
    case '>':
    case ')':
    case ']': depth -= depth > 0; break;
    case '-': at += *at == '>' && strchr(" )", at[-2]); break; /* an arrow closes nothing */
    case '\n':
    case '\0':
      scan_fail(scanner, scanner->at, "this '%c' is not closed; the line was cut or wrapped",
                *scanner->at);
    default: break;
    }
  } while (depth);
  scanner->at = at;
}

static void write_quoted(Text *out, const uint8_t *bytes, size_t length, bool is_text) {
  static const char digits[] = "0123456789ABCDEF";
  text_add_char(out, '"');
  for (const uint8_t *c = bytes; c < bytes + length; c++) {
    char letter = *c == '\n' ? 'n' : *c == '\t' ? 't' : *c == '"' || *c == '\\' ? (char)*c : 0;
    if (letter)
      text_add_bytes(out, (char[]){'\\', letter}, 2);
    else if (*c >= 0x80 ? is_text : *c >= ' ' && *c != 0x7f)
      text_add_bytes(out, c, 1);
    else
      text_add_bytes(out, (char[]){'\\', digits[*c >> 4], digits[*c & 15]}, 3);
  }
  text_add_char(out, '"');
}

void write_bytes(Text *out, const uint8_t *bytes, size_t length) {
  write_quoted(out, bytes, length, false);
}

void write_string(Text *out, const Engine *engine, Symbol string) {
  write_quoted(out, (const uint8_t *)symbol_text(engine, string), symbol_length(engine, string),
               true);
}

void write_global_name(Text *out, const Engine *engine, Symbol name) {
  const char *text = symbol_text(engine, name);
  text_add_char(out, '@');
  if (name && past_global_name(text) == text + symbol_length(engine, name))
    text_add(out, text);
  else
    write_string(out, engine, name);
}
