#include "text/line.h"

static inline const char *id_end(const char *at, NodeId *id) {
  enum { MOST_DIGITS = 18, MOST_HEX_DIGITS = 16 };
  NodeId value = 0;
  const char *digits = at + 1;
  if (*at == 't') {
    for (at = digits; is_digit(*at); at++) value = 10 * value + (NodeId)(*at - '0');
    if (at - digits > MOST_DIGITS) return NULL;
  } else if (starts_with(at, "0x")) {
    for (at = ++digits; hex_digit(*at) < 16; at++) value = value << 4 | hex_digit(*at);
    if (at - digits > MOST_HEX_DIGITS) return NULL;
    value |= ADDRESS_ID;
  } else {
    return NULL;
  }
  *id = value;
  return at == digits || is_word_part(at) || value == UINT64_MAX ? NULL : at;
}

const char *parse_id(const char *at, NodeId *id) {
  return id_end(at, id);
}

static bool is_id(const char *at) {
  NodeId id;
  return id_end(at, &id);
}

static bool is_block_name(const char *at) {
  if (!starts_with(at, "bb") || !is_digit(at[2])) return false;
  for (at += 2; is_digit(*at);) at++;
  return !is_word_part(at) && *at != ':';
}

/* Returns `at` if no operator's name starts there. */
static inline const char *name_end(const char *at) {
  const char *end = past_word(at);
  if (*end != ':' && *end != '<' && *at != 'U') return *at == '.' ? at : end;
  if (starts_with(at, "Unknown intrinsic")) return at + strlen("Unknown intrinsic");
  if (starts_with(at, "<null>")) return at + strlen("<null>");
  if (starts_with(at, "<<")) {
    end = at + strcspn(at, ">\n");
    return starts_with(end, ">>") ? end + 2 : at;
  }
  while (end > at && starts_with(end, "::") && is_word_part(end + 2)) end = past_word(end + 2);
  return *at == '.' ? at : end;
}

static void add_type(Scanner *scanner, LineStore *store, Head *head) {
  if (head->type_count++ > MAX_RESULTS)
    scan_fail(scanner, scanner->at, "a node has at most %d results", MAX_RESULTS);
  vec_push(scanner->pool, &store->types, scan_type(scanner));
}

/* Takes the word here if it is a flag, as opposed to the start of an operand. */
static bool read_flag(Scanner *scanner, Head *head) {
  Span word = {scanner->at, scanner->at};
  if (!is_lower(*word.start) || is_id(word.start) || is_block_name(word.start)) return false;
  while (is_word_part(word.end) || *word.end == '-') word.end++;
  if (*word.end == ':') return false;
  scanner->at = word.end;
  for (unsigned i = 0; i < NAMED_FLAG_COUNT; i++) {
    if (!span_is(word, flag_name(i))) continue;
    head->flags |= (uint16_t)(1U << i);
    return true;
  }
  Engine *engine = scanner->engine;
  if (symbol_length(engine, head->unknown_flags) > 256)
    scan_fail(scanner, word.start, "too many unknown flags");
  head->unknown_flags = intern(engine, format_string(scanner->pool, "%s %.*s",
                                                     symbol_text(engine, head->unknown_flags),
                                                     (int)span_length(word), word.start));
  return true;
}

/* Passes a mark of a verbose dump, which says nothing of the node's meaning. */
static bool skip_mark(Scanner *scanner) {
  static const char *const marks[] = {"[ORD=", "[ID=", "[NoOfDbgValues=", "[pcsections ", "[mmra "};
  if (scan_accept(scanner, "# D:")) return scan_unsigned(scanner, 1), true;
  if (scan_accept(scanner, "[NoOfDbgValues>0]")) return true;
  if (starts_with(scanner->at, "DbgVal(")) {
    for (scanner->at += strlen("DbgVal"); *scanner->at == '(';) scan_skip_group(scanner);
    scan_expect(scanner, ":");
    scan_skip_group(scanner);
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (starts_with(scanner->at, marks[i])) return scan_skip_group(scanner), true;
  return false;
}

/* Passes the ` + 8`, ` 0` or ` -4` after a symbol. */
static void skip_offset(Scanner *scanner) {
  const char *at = past_blanks(scanner->at);
  if (*at == '+' || *at == '-') at = past_blanks(at + 1);
  if (!is_digit(*at) || starts_with(at, "0x")) return;
  while (is_digit(*at)) at++;
  scanner->at = at;
}

static void skip_register_name(Scanner *scanner) {
  if (scan_peek(scanner) == '"') {
    scan_skip_group(scanner);
    return;
  }
  scanner->at += *scanner->at == '%' || *scanner->at == '$';
  if (!is_word_part(scanner->at)) scan_fail_expected(scanner, "a register's name");
  scanner->at = past_word(scanner->at);
}

/* An external symbol is not escaped, and inline assembly is one, with its quotes and line breaks.
 */
static void skip_external_symbol(Scanner *scanner) {
  for (const char *at = scanner->at + 1; *at; at++) {
    scanner->line += *at == '\n';
    if (*at != '\'' || !strchr(",[#;)\n", *past_blanks(at + 1))) continue;
    scanner->at = at + 1;
    return;
  }
  scan_fail(scanner, scanner->at, "this quotation is not closed; the line was cut");
}

/* Passes the payload that is joined to the name, the types or the last flag, if there is one. */
static bool skip_joined_payload(Scanner *scanner) {
  if (*scanner->at == ':') {
    scanner->at++;
    scan_type(scanner);
  } else if (*scanner->at == '\'') {
    skip_external_symbol(scanner);
  } else if (*scanner->at == '<') {
    scan_skip_group(scanner);
    skip_offset(scanner);
  } else {
    return false;
  }
  return true;
}

static void read_payload_and_marks(Scanner *scanner, Head *head, bool is_register) {
  const char *start = scanner->at;
  if (is_register) skip_register_name(scanner);
  if (is_register || skip_joined_payload(scanner)) head->payload = (Span){start, scanner->at};
  for (;;) {
    start = scanner->at;
    char next = scan_peek(scanner);
    if (next != '[' && next != '#' && next != 'D') break;
    if (skip_mark(scanner)) continue;
    if (scan_accept(scanner, &OPAQUE_MARK[1])) {
      head->is_opaque = true;
      continue;
    }
    if (next != '[' || scanner->at[1] == '[' || scanner->at[1] == '.') break;
    scan_skip_group(scanner);
    head->payload = (Span){head->payload.start ? head->payload.start : start, scanner->at};
  }
  scanner->at = start;
}

static inline void read_details(Scanner *scanner, Head *head, Span name) {
  if (starts_with(scanner->at, " t") && is_id(scanner->at + 1)) return;
  bool is_register = span_is(name, "Register");
  for (const char *end = scanner->at; !is_register; end = scanner->at) {
    scan_peek(scanner);
    if (read_flag(scanner, head)) continue;
    scanner->at = end;
    break;
  }
  read_payload_and_marks(scanner, head, is_register);
}

static inline Span scan_name(Scanner *scanner, Head *head) {
  scan_peek(scanner);
  Span name = {scanner->at, name_end(scanner->at)};
  if (!span_length(name) || is_digit(*name.start)) scan_fail_expected(scanner, "an operator");
  scanner->at = name.end;
  head->name = span_intern(scanner->engine, name);
  return name;
}

/* `i32,ch = load<...>` */
static inline void read_definition(Scanner *scanner, LineStore *store, Head *head) {
  *head = (Head){.first_type = store->types.count};
  do add_type(scanner, store, head);
  while (scan_accept(scanner, ","));
  if (!scan_accept(scanner, "=")) scan_fail_expected(scanner, "'='");
  Span name = scan_name(scanner, head);
  read_details(scanner, head, name);
  head->text = (Span){name.start, scanner->at};
}

/* A bare comma continues a list of types, unless what follows can only be an operand. */
static bool continues_types(const char *at) {
  return *at == ',' && is_letter(at[1]) && !is_id(at + 1) && !is_block_name(at + 1) &&
         *past_word(at + 1) != ':';
}

/* `Constant:i32<4>` */
static void read_leaf(Scanner *scanner, LineStore *store, Head *head) {
  *head = (Head){.first_type = store->types.count};
  Span name = scan_name(scanner, head);
  if (*scanner->at != ':') {
    vec_push(scanner->pool, &store->types, TYPE_CHAIN);
    head->type_count = 1;
  } else {
    do {
      scanner->at++;
      add_type(scanner, store, head);
    } while (continues_types(scanner->at));
  }
  read_details(scanner, head, name);
  head->text = (Span){name.start, scanner->at};
}

static bool is_leaf(const char *at) {
  const char *end = name_end(at);
  if (end == at || is_digit(*at) || starts_with(at, "dbg:")) return false;
  return (*end == ':' && (is_letter(end[1]) || end[1] == '_' || end[1] & 0x80)) ||
         starts_with(at, "<null>");
}

/* Returns false, having taken nothing, if there is neither a reference nor a leaf. */
static inline bool read_value_term(Scanner *scanner, LineStore *store) {
  scan_peek(scanner);
  Term term = {.kind = TERM_REFERENCE, .start = scanner->at};
  const char *end = id_end(scanner->at, &term.id);
  bool is_definition = end && starts_with(end, ": "); /* a leaf, as the oldest trees give it */
  if (end && !is_definition) {
    scanner->at = end;
    if (*end == ':' && is_digit(end[1])) {
      scanner->at++;
      term.number = (uint32_t)scan_unsigned(scanner, UINT32_MAX);
    }
    if (*scanner->at == ':' || *scanner->at == '/') return scanner->at = term.start, false;
  } else if (is_definition || is_leaf(scanner->at)) {
    Head leaf;
    if (is_definition) scanner->at = end + 1;
    (is_definition ? read_definition : read_leaf)(scanner, store, &leaf);
    term.kind = TERM_LEAF;
    term.number = store->leaves.count;
    vec_push(scanner->pool, &store->leaves, leaf);
  } else {
    return false;
  }
  vec_push(scanner->pool, &store->terms, term);
  return true;
}

static _Noreturn void fail_no_operand(Scanner *scanner) {
  scan_fail_expected(scanner, "an operand, such as t1 or Constant:i32<4>");
}

/* `bb2` or `bb2(t1, Constant:i32<0>)` */
static void read_edge(Scanner *scanner, LineStore *store) {
  Term edge = {.kind = TERM_EDGE, .start = scanner->at};
  scanner->at += strlen("bb");
  edge.id = scan_unsigned(scanner, INT32_MAX);
  if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
    do {
      if (!read_value_term(scanner, store)) fail_no_operand(scanner);
      edge.number++;
    } while (scan_accept(scanner, ","));
    scan_expect(scanner, ")");
  }
  vec_push(scanner->pool, &store->terms, edge);
}

static inline bool read_term(Scanner *scanner, LineStore *store) {
  if (read_value_term(scanner, store)) return true;
  if (!is_block_name(scanner->at)) return false;
  read_edge(scanner, store);
  return true;
}

/* Passes the rest of the line if it is a source location: `file:line[:column][ @[ ... ]]`. */
static bool skip_location(Scanner *scanner) {
  Span rest = {scanner->at, line_end(scanner->at)};
  if (starts_with(rest.start, "...,") || starts_with(rest.start, "[[") || *rest.start == '&')
    return false;
  for (const char *at = rest.start; at < rest.end && *at != ';'; at++) {
    if (*at != ':' || !is_digit(at[1])) continue;
    Scanner ahead = *scanner;
    for (ahead.at = at + 1; is_digit(*ahead.at);) ahead.at++;
    if (!scan_at_line_end(&ahead) && !starts_with(ahead.at, "@[")) continue;
    /* In `x, t2:1` the culprit is `x`, which is no file. */
    const char *word = at;
    while (word > rest.start && word[-1] != ' ') word--;
    NodeId id;
    if (word > rest.start && id_end(word, &id) == at) return false;
    scanner->at = rest.end;
    return true;
  }
  return false;
}

/* Up to LLVM 3.7 the details follow the operands, and a location follows them without a comma. */
static void read_old_ending(Scanner *scanner, const LineStore *store, NodeLine *line) {
  Head *head = &line->head;
  if (line->term_count && vec_last(&store->terms).kind == TERM_REFERENCE && !head->payload.start) {
    if (line->id & ADDRESS_ID)
      read_details(scanner, head, (Span){0});
    else
      read_payload_and_marks(scanner, head, false);
  }
  bool is_joined = scanner->at[-1] == ']' && past_blanks(scanner->at) == scanner->at;
  if (is_joined || scan_accept(scanner, "dbg:")) skip_location(scanner);
}

void read_node_line(Scanner *scanner, LineStore *store, NodeLine *line) {
  line->text.start = scanner->at;
  line->line = scanner->line;
  const char *end = id_end(scanner->at, &line->id);
  if (!end) scan_fail_expected(scanner, "a node, such as 't1: i32 = arg<0>'");
  scanner->at = end;
  if (!scan_accept(scanner, ":")) scan_fail_expected(scanner, "':' after the node's id");
  read_definition(scanner, store, &line->head);
  line->first_term = store->terms.count;
  end = scanner->at;
  if (read_term(scanner, store)) end = scanner->at;
  while (scan_accept(scanner, ",")) {
    bool has_operands = store->terms.count > line->first_term;
    if (!has_operands || !read_term(scanner, store)) {
      scan_peek(scanner);
      if (!skip_location(scanner)) fail_no_operand(scanner);
    }
    end = scanner->at;
  }
  line->term_count = store->terms.count - line->first_term;
  if (!line->term_count && is_id(line->head.text.start))
    scan_fail(scanner, line->head.text.start, "expected an operator, not another node's id");
  if (*scanner->at != '\n') {
    scanner->at = end;
    read_old_ending(scanner, store, line);
    end = scanner->at;
    if (!scan_at_line_end(scanner)) {
      if (!line->term_count) fail_no_operand(scanner);
      scan_fail_expected(scanner, "',' or the end of the line");
    }
  }
  line->text.end = end;
}
