#include "text/memory.h"

/* MemoryAccess.details holds these parts, as they are printed, each ended by a newline. */
typedef enum Detail {
  DETAIL_QUALIFIERS,
  DETAIL_FAILURE_ORDERING,
  DETAIL_PLACE,
  DETAIL_NOTES,
  DETAIL_COUNT
} Detail;

static const char *const extension_words[] = {[EXT_ANY] = ", anyext from ",
                                              [EXT_SIGN] = ", sext from ",
                                              [EXT_ZERO] = ", zext from ",
                                              [EXT_TRUNC] = ", trunc to "};

static bool only_stores(const Op *op) {
  return op->id == OP_ATOMIC_STORE || !(op->properties & OP_READS);
}

Type accessed_type(const Op *op, Type first_operand, Type first_result) {
  return only_stores(op) || !first_result ? first_operand : first_result;
}

Type node_accessed_type(const Graph *graph, Value node) {
  Operands operands = node_operands(graph, node);
  return accessed_type(value_op_info(graph, node),
                       operands.count ? value_type(graph, operands.at[0]) : TYPE_NONE,
                       graph_at(graph, node)->result_count ? value_type(graph, node) : TYPE_NONE);
}

uint32_t natural_alignment(uint32_t bytes) {
  return MAX(bytes & -bytes, 1);
}

/* A size stands for the accessed type if it can, and else for an integer. */
static bool size_means_accessed(const Engine *engine, uint32_t bits, Type accessed) {
  uint32_t bytes = type_bytes(engine, accessed);
  return accessed && (!bytes || bytes == (bits + 7) / 8);
}

typedef struct MemoryReader {
  Scanner *scanner;
  MemoryAccess access;
  uint32_t bits; /* 0 if unknown */
  Text details[DETAIL_COUNT];
} MemoryReader;

static void add_detail(MemoryReader *reader, Detail part, const char *before, Span text,
                       const char *after) {
  Text *detail = &reader->details[part];
  detail->pool = reader->scanner->pool;
  text_add(detail, before);
  text_add_bytes(detail, text.start, span_length(text));
  text_add(detail, after);
}

/* Takes all up to one of the characters `stops` that is outside brackets and quotes. */
static Span scan_until(Scanner *scanner, const char *stops) {
  Span text = {scanner->at, scanner->at};
  while (!strchr(stops, *scanner->at)) {
    bool is_text = !is_blank(*scanner->at);
    scan_skip_group(scanner);
    if (is_text) text.end = scanner->at;
  }
  return text;
}

static uint32_t scan_alignment(Scanner *scanner) {
  const char *start = past_blanks(scanner->at);
  uint32_t align = (uint32_t)scan_unsigned(scanner, UINT32_MAX);
  if (!align || align & (align - 1)) scan_fail(scanner, start, "an alignment is a power of two");
  return align;
}

static uint32_t scan_size_in_bytes(Scanner *scanner) {
  return 8 * (uint32_t)scan_unsigned(scanner, UINT32_MAX / 16);
}

static void read_qualifier(MemoryReader *reader) {
  Span word = scan_until(reader->scanner, " \t,)");
  if (!span_length(word)) scan_fail_expected(reader->scanner, "a size, such as (s32)");
  if (span_is(word, "load") || span_is(word, "store")) return;
  Ordering ordering = ORDER_SEQ_CST;
  while (ordering && !span_is(word, ordering_name(ordering))) ordering--;
  if (ordering && reader->access.ordering)
    add_detail(reader, DETAIL_FAILURE_ORDERING, "", word, " ");
  else if (ordering)
    reader->access.ordering = ordering;
  else if (span_is(word, "volatile"))
    reader->access.is_volatile = true;
  else if (span_is(word, "non-temporal"))
    reader->access.nontemporal = true;
  else
    add_detail(reader, DETAIL_QUALIFIERS, "", word, " ");
}

/* `s32`, `<4 x s32>`, `p0` and `<vscale x 2 x s64>` are LLVM's; a type's name is ours. */
static void read_size_in_bits(MemoryReader *reader) {
  Scanner *scanner = reader->scanner;
  char first = scan_peek(scanner);
  if (first == 's' && is_digit(scanner->at[1])) {
    scanner->at++;
    reader->bits = (uint32_t)scan_unsigned(scanner, UINT32_MAX / 2);
  } else if (first == '<' && is_digit(scanner->at[1])) {
    scanner->at++;
    uint32_t lanes = (uint32_t)scan_unsigned(scanner, MAX_LANES);
    if (scan_accept(scanner, "x s"))
      reader->bits = lanes * (uint32_t)scan_unsigned(scanner, MAX_INT_BITS);
    scan_until(scanner, ")");
  } else if (first == '<' || (first == 'p' && is_digit(scanner->at[1]))) {
    scan_until(scanner, ")");
  } else {
    reader->access.type = scan_type(scanner);
    reader->bits = type_bits(scanner->engine, reader->access.type);
  }
  scan_expect(scanner, ")");
}

static bool read_size(MemoryReader *reader) {
  Scanner *scanner = reader->scanner;
  if (scan_accept(scanner, "("))
    read_size_in_bits(reader);
  else if (is_digit(*scanner->at))
    reader->bits = scan_size_in_bytes(scanner);
  else
    return scan_accept(scanner, "unknown-size");
  return true;
}

static void read_access(MemoryReader *reader) {
  Scanner *scanner = reader->scanner;
  while (!read_size(reader)) read_qualifier(reader);
  scan_peek(scanner);
  Span place = scan_until(scanner, ",)");
  if (span_length(place)) add_detail(reader, DETAIL_PLACE, " ", place, "");
  while (scan_accept(scanner, ",")) {
    if (scan_accept_word(scanner, "align"))
      reader->access.align = scan_alignment(scanner);
    else
      add_detail(reader, DETAIL_NOTES, ", ", scan_until(scanner, ",)"), "");
  }
  scan_expect(scanner, ")");
}

/* `Volatile LD4[%p+2](align=2)(nontemporal)`, up to LLVM 6. */
static void read_old_access(MemoryReader *reader) {
  Scanner *scanner = reader->scanner;
  reader->access.is_volatile = scan_accept_word(scanner, "Volatile");
  bool loads = scan_accept(scanner, "LD");
  bool stores = scan_accept(scanner, "ST");
  if (!loads && !stores) scan_fail_expected(scanner, "a memory operand, such as (load (s32))");
  reader->bits = scan_size_in_bytes(scanner);
  scan_expect(scanner, "[");
  scan_peek(scanner);
  Span place = scan_until(scanner, "]");
  if (span_length(place))
    add_detail(reader, DETAIL_PLACE, !stores ? " from " : loads ? " on " : " into ", place, "");
  scan_expect(scanner, "]");
  for (; scan_accept(scanner, "("); scan_expect(scanner, ")")) {
    if (scan_accept(scanner, "align="))
      reader->access.align = scan_alignment(scanner);
    else if (scan_accept_word(scanner, "nontemporal"))
      reader->access.nontemporal = true;
    else
      add_detail(reader, DETAIL_NOTES, ", (", scan_until(scanner, ")"), ")");
  }
}

static Symbol join_details(MemoryReader *reader) {
  size_t length = 0;
  for (Detail part = 0; part < DETAIL_COUNT; part++) length += reader->details[part].length;
  if (!length) return 0;
  Text all = {.pool = reader->scanner->pool};
  for (Detail part = 0; part < DETAIL_COUNT; part++) {
    text_add(&all, text_string(&reader->details[part]));
    text_add_char(&all, '\n');
  }
  return intern_bytes(reader->scanner->engine, all.bytes, all.length);
}

static Type type_of_size(const MemoryReader *reader, const Op *op, Type accessed) {
  Scanner *scanner = reader->scanner;
  if (!reader->bits) return op->id < GENERIC_OP_COUNT ? accessed : TYPE_NONE;
  if (size_means_accessed(scanner->engine, reader->bits, accessed)) return accessed;
  if (reader->bits > MAX_INT_BITS) scan_fail(scanner, scanner->at, "no type has this size");
  return type_int(scanner->engine, reader->bits);
}

MemoryAccess read_memory_operand(Scanner *scanner, const Op *op, Type accessed, bool *decrements) {
  MemoryReader reader = {.scanner = scanner};
  MemoryAccess *access = &reader.access;
  scan_accept(scanner, "Mem:");
  if (scan_accept(scanner, "("))
    read_access(&reader);
  else
    read_old_access(&reader);
  for (Extension kind = EXT_ANY; kind <= EXT_TRUNC && scan_peek(scanner) == ','; kind++) {
    Scanner ahead = *scanner;
    ahead.at++;
    if (!scan_accept(&ahead, extension_words[kind] + strlen(", "))) continue;
    *scanner = ahead;
    access->extension = kind;
    access->type = scan_type(scanner);
    break;
  }
  if (scan_accept(scanner, ", <")) {
    access->indexing = scan_accept(scanner, "pre-") ? INDEX_PRE : INDEX_POST;
    if (access->indexing == INDEX_POST) scan_expect(scanner, "post-");
    *decrements = scan_accept(scanner, "dec>");
    if (!*decrements) scan_expect(scanner, "inc>");
  }
  if (!access->type) access->type = type_of_size(&reader, op, accessed);
  uint32_t bytes = reader.bits ? (reader.bits + 7) / 8 : type_bytes(scanner->engine, access->type);
  if (!access->align) access->align = natural_alignment(bytes);
  access->details = join_details(&reader);
  return *access;
}

/* Adds the next part of the details, and returns the rest. */
static const char *write_detail(Text *out, const char *details) {
  const char *end = line_end(details);
  text_add_bytes(out, details, (size_t)(end - details));
  return end + (*end == '\n');
}

static void write_size(Text *out, const Engine *engine, MemoryAccess access, Type accessed) {
  uint32_t bits = type_bits(engine, access.type);
  bool is_implied = size_means_accessed(engine, bits, accessed)
                        ? access.type == accessed
                        : type_is(engine, access.type, KIND_INT);
  if (bits && (is_implied || access.extension)) {
    text_add(out, "(s");
    text_add_int(out, bits);
    text_add_char(out, ')');
  } else if (access.type) {
    text_format(out, "(%s)", type_name(engine, access.type));
  } else {
    text_add(out, "unknown-size");
  }
}

void write_memory_operand(Text *out, const Graph *graph, Value node) {
  const Engine *engine = graph->engine;
  const Op *op = value_op_info(graph, node);
  MemoryAccess access = memory_access(engine, graph_at(graph, node)->attrs);
  text_add(out, op->instruction ? "Mem:(" : "(");
  if (access.is_volatile) text_add(out, "volatile ");
  if (access.nontemporal) text_add(out, "non-temporal ");
  const char *details = write_detail(out, symbol_text(engine, access.details));
  if (!only_stores(op)) text_add(out, "load ");
  if (op->properties & OP_WRITES && op->id != OP_ATOMIC_LOAD) text_add(out, "store ");
  if (access.ordering) text_format(out, "%s ", ordering_name(access.ordering));
  details = write_detail(out, details);
  write_size(out, engine, access, node_accessed_type(graph, node));
  details = write_detail(out, details);
  if (MAX(access.align, 1) != natural_alignment(type_bytes(engine, access.type))) {
    text_add(out, ", align ");
    text_add_int(out, MAX(access.align, 1));
  }
  write_detail(out, details);
  text_add_char(out, ')');
  if (access.extension) {
    text_add(out, extension_words[access.extension]);
    text_add(out, type_name(engine, access.type));
  }
  if (access.indexing) text_add(out, access.indexing == INDEX_PRE ? ", <pre-inc>" : ", <post-inc>");
}
