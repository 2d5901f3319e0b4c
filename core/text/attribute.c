#include "text/attribute.h"

#include "text/fields.h"
#include "text/text.h"

enum { DEEPEST_LIST = 64 };

ParameterList read_parameters(Scanner *scanner) {
  ParameterList list = {0};
  scan_expect(scanner, "(");
  if (scan_accept(scanner, ")")) return list;
  do {
    const char *start = past_blanks(scanner->at);
    Parameter parameter = {.type = scan_type(scanner)};
    if (parameter.type == TYPE_CHAIN) scan_fail(scanner, start, "'ch' is not the type of a value");
    read_fields(scanner, parameter_fields, &parameter);
    vec_push(scanner->pool, &list, parameter);
  } while (scan_accept(scanner, ","));
  scan_expect(scanner, ")");
  return list;
}

void write_parameters(Text *out, const Engine *engine, const Parameter *parameters,
                      uint32_t count) {
  text_add_char(out, '(');
  for (uint32_t i = 0; i < count; i++) {
    if (i) text_add(out, ", ");
    text_add(out, type_name(engine, parameters[i].type));
    write_fields(out, engine, parameter_fields, &parameters[i]);
  }
  text_add_char(out, ')');
}

Attr read_signature(Scanner *scanner) {
  ParameterList arguments = read_parameters(scanner);
  scan_expect(scanner, "->");
  ParameterList results = read_parameters(scanner);
  Signature signature = {arguments.at, results.at, arguments.count, results.count};
  read_fields(scanner, signature_fields, &signature);
  return signature_intern(scanner->engine, signature);
}

static void write_signature(Text *out, const Engine *engine, Signature signature) {
  write_parameters(out, engine, signature.arguments, signature.argument_count);
  text_add(out, " -> ");
  write_parameters(out, engine, signature.results, signature.result_count);
  write_fields(out, engine, signature_fields, &signature);
}

static Attr read_attr(Scanner *scanner, unsigned depth);

static Attr read_list(Scanner *scanner, unsigned depth) {
  if (depth == DEEPEST_LIST)
    scan_fail(scanner, scanner->at, "lists nest at most %d deep", DEEPEST_LIST);
  VEC(Attr) items = {0};
  scan_expect(scanner, "[");
  while (!scan_accept(scanner, "]")) {
    vec_push(scanner->pool, &items, read_attr(scanner, depth + 1));
    scan_accept(scanner, ",");
  }
  return attr_list(scanner->engine, items.at, items.count);
}

static Attr read_attr(Scanner *scanner, unsigned depth) {
  Engine *engine = scanner->engine;
  char first = scan_peek(scanner);
  if (first == '[') return read_list(scanner, depth);
  if (first == '(') return read_signature(scanner);
  if (first == '"') return attr_make(engine, ATTR_TEXT, scan_string(scanner));
  if (first == '-' || is_digit(first)) return attr_make(engine, ATTR_INT, scan_integer(scanner));
  Symbol word = span_intern(engine, scan_word(scanner));
  if (!word) scan_fail_expected(scanner, "an integer, a string, a type or a [list]");
  Type type = type_find(engine, word);
  return type ? attr_make(engine, ATTR_TYPE, type) : attr_make(engine, ATTR_TEXT, word);
}

void write_attr(Text *out, const Engine *engine, Attr attr) {
  AttrInfo info = attr_info(engine, attr);
  switch (info.kind) {
  case ATTR_INT: text_add_int(out, info.value); return;
  case ATTR_WORDS:
  case ATTR_TEXT: write_string(out, engine, (Symbol)info.value); return;
  case ATTR_TYPE: text_add(out, type_name(engine, (Type)info.value)); return;
  case ATTR_SIGNATURE: write_signature(out, engine, signature_of(engine, attr)); return;
  case ATTR_ABSENT:
  case ATTR_LIST: break;
  }
  AttrList items = attr_items(engine, attr);
  text_add_char(out, '[');
  for (uint32_t i = 0; i < items.count; i++) {
    if (i) text_add(out, ", ");
    write_attr(out, engine, items.at[i]);
  }
  text_add_char(out, ']');
}

static uint32_t scan_attr_name(Scanner *scanner, const Op *op) {
  Engine *engine = scanner->engine;
  Span word = scan_word(scanner);
  if (!span_length(word) || is_digit(*word.start))
    scan_fail(scanner, word.start, "expected an attribute, as in <%s=...>",
              symbol_text(engine, vec_last(&op->attr_names)));
  Symbol name = span_intern(engine, word);
  Suggestion suggestion = {.word = symbol_text(engine, name)};
  for (uint32_t i = op->properties & OP_MEMORY ? MEMORY_FIELDS : 0; i < op->attr_names.count; i++) {
    if (op->attr_names.at[i] == name) return i;
    suggestion_offer(&suggestion, symbol_text(engine, op->attr_names.at[i]));
  }
  scan_fail(scanner, word.start, "'%s' has no attribute '%s'%s", symbol_text(engine, op->line_name),
            suggestion.word, suggestion_hint(&suggestion, scanner->pool));
}

void read_named_attrs(Scanner *scanner, const Op *op, Attr *attrs) {
  do {
    const char *start = past_blanks(scanner->at);
    uint32_t index = scan_attr_name(scanner, op);
    if (attrs[index]) scan_fail(scanner, start, "this attribute is given twice");
    scan_expect(scanner, "=");
    attrs[index] = read_attr(scanner, 0);
  } while (scan_accept(scanner, ","));
}

bool write_named_attrs(Text *out, const Graph *graph, Value node, uint32_t first,
                       const char *opening) {
  const Op *op = value_op_info(graph, node);
  bool wrote = false;
  for (uint32_t i = first; i < op->attr_names.count; i++) {
    Attr attr = node_attr(graph, node, i);
    if (!attr) continue;
    text_add(out, wrote ? ", " : opening);
    write_symbol(out, graph->engine, op->attr_names.at[i]);
    text_add_char(out, '=');
    write_attr(out, graph->engine, attr);
    wrote = true;
  }
  return wrote;
}
