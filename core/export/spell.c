/* Spelling things in C. Whatever a user wrote stays within one literal or one comment. */
#include <ctype.h>
#include <inttypes.h>

#include "export/export.h"

/* Breaks up trigraphs and the marks of comments too. */
static void add_escaped(Text *out, const char *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    uint8_t c = (uint8_t)bytes[i];
    int before = i ? bytes[i - 1] : 0;
    if (c == '\n' || c == '\t')
      text_add(out, c == '\n' ? "\\n" : "\\t");
    else if (c == '"' || c == '\\' || (c == '?' && before == '?'))
      text_format(out, "\\%c", c);
    else if (c < ' ' || c > '~' || (c == '/' && before == '*') || (c == '*' && before == '/'))
      text_format(out, "\\%03o", c);
    else
      text_add_char(out, (char)c);
  }
}

uint32_t add_row(Rows *rows, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add(&rows->text, "  ");
  text_vformat(&rows->text, format, arguments);
  text_add_char(&rows->text, '\n');
  va_end(arguments);
  return rows->count++;
}

const char *write_rows(Text *out, const char *type, const char *name, Rows *rows) {
  if (!rows->count) return "NULL";
  text_format(out, "\nstatic const %s %s[] = {\n", type, name);
  text_add(out, text_string(&rows->text));
  text_add(out, "};\n");
  return name;
}

uint32_t export_string(Exporter *exporter, Symbol symbol) {
  MapEntry *entry = map_entry(exporter->pool, &exporter->strings_by_symbol, symbol);
  if (entry->value) return (uint32_t)entry->value - 1;
  uint32_t length = symbol_length(exporter->engine, symbol);
  uint32_t index = add_row(&exporter->strings, "{%u, %u},", exporter->text_length, length);
  text_format(&exporter->text, "\n  /* %u */ \"", index);
  add_escaped(&exporter->text, symbol_text(exporter->engine, symbol), length);
  text_add(&exporter->text, "\\0\"");
  exporter->text_length += length + 1;
  entry->value = index + 1;
  return index;
}

const char *c_comment(Pool *pool, const char *text) {
  Text comment = {.pool = pool};
  text_add(&comment, "/* ");
  add_escaped(&comment, text, strlen(text));
  text_add(&comment, " */");
  return text_string(&comment);
}

const char *c_integer(Pool *pool, int64_t value) {
  return value == INT64_MIN ? "INT64_MIN" : format_string(pool, "%" PRId64, value);
}

const char *c_rule_comment(Exporter *exporter, const Rule *rule) {
  Text description = {.pool = exporter->pool};
  rule_describe(&description, exporter->engine, rule);
  return c_comment(exporter->pool, text_string(&description));
}

static bool is_word_character(char c) {
  return c == '_' || (isascii(c) && isalnum(c));
}

bool is_c_identifier(const char *text) {
  const char *end = text;
  while (is_word_character(*end)) end++;
  return end > text && !*end && !isdigit(*text);
}

/* A name that C cannot spell gets its id, which keeps it apart from the others. */
static const char *constant(Exporter *exporter, const char *prefix, Symbol name, uint32_t id) {
  const char *text = symbol_text(exporter->engine, name);
  uint32_t length = symbol_length(exporter->engine, name);
  Text word = {.pool = exporter->pool};
  text_add(&word, prefix);
  if (!is_c_identifier(text) || strlen(text) != length) text_add_int(&word, id);
  text_add_char(&word, '_');
  for (; *text; text++) text_add_char(&word, is_word_character(*text) ? *text : '_');
  return text_string(&word);
}

const char *c_type(Exporter *exporter, Type type) {
  return constant(exporter, "TYPE", type_info(exporter->engine, type)->name, type);
}

const char *c_op(Exporter *exporter, OpId op) {
  exporter->is_op_named[op] = true;
  return constant(exporter, "OP", op_info(exporter->engine, op)->line_name, op);
}
