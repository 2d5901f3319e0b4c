/* Tells the forms of a `.dag` file apart. What we print, and node lines as plain as that, are built
 * line by line in one pass. Anything else goes to the slower reader of dumps. */
#include "text/read.h"

#include "text/fields.h"
#include "text/text.h"

static void check_encoding(const Scanner *scanner) {
  const Source *source = scanner->source;
  const char *nul = source->bytes + strlen(source->bytes);
  if (starts_with(source->bytes, "\xff\xfe") || starts_with(source->bytes, "\xfe\xff"))
    scan_fail(scanner, source->bytes, "the file is in UTF-16; save it as UTF-8");
  if (nul < source->bytes + source->length)
    scan_fail(scanner, nul, "a NUL byte; the file is not text in UTF-8");
}

/* Returns the end of the terminal's colour code that starts here, or `at` if none does. */
static const char *past_colour(const char *at) {
  if (!starts_with(at, "\x1b[")) return at;
  const char *end = at + 2 + strspn(at + 2, "0123456789;");
  return *end == 'm' || *end == 'K' ? end + 1 : at;
}

/* Undoes what terminals, web pages and old editors do to text, outside its strings. */
static void clean_source(Module *module) {
  Source *source = &module->source;
  bool ends_lines_in_cr = !strchr(source->bytes, '\n');
  if (!strchr(source->bytes, '\x1b') && !strstr(source->bytes, "\xc2\xa0") &&
      !(ends_lines_in_cr && strchr(source->bytes, '\r')))
    return;
  char *clean = pool_alloc(module->pool, source->length + 1);
  size_t length = 0;
  bool is_quoted = false;
  bool is_escaped = false;
  for (const char *at = source->bytes; *at;) {
    if (past_colour(at) > at) {
      at = past_colour(at);
      continue;
    }
    char c = *at == '\r' && ends_lines_in_cr ? '\n' : *at;
    if (!is_quoted && is_no_break_space(at)) c = ' ', at++;
    at++;
    is_quoted = c != '\n' && is_quoted != (c == '"' && !is_escaped);
    is_escaped = c == '\\' && !is_escaped;
    clean[length++] = c;
  }
  source->bytes = clean;
  source->length = length;
}

static Stage scan_stage(Scanner *scanner) {
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    if (scan_accept_word(scanner, stage_name(stage))) return stage;
  scan_fail_expected(scanner, "a stage: read, combine, lower or select");
}

/* Reads `; dag format 1, stage read[, arguments (i32)]` if it is among the leading comments. */
static bool read_header(Scanner scanner, Module *module, ParameterList *arguments) {
  while (!scan_accept(&scanner, DAG_HEADER) || !is_digit(*scanner.at)) {
    if (!scan_at_line_end(&scanner) || !*(scanner.at = line_end(scanner.at))) return false;
    scanner.at++;
  }
  const char *start = scanner.at;
  uint64_t version = scan_unsigned(&scanner, UINT32_MAX);
  if (version != DAG_FORMAT)
    scan_fail(&scanner, start,
              "the file is in format %u, but this version of rewrite reads format %d",
              (unsigned)version, DAG_FORMAT);
  if (scan_accept(&scanner, ", stage")) module->stage = scan_stage(&scanner);
  if (scan_accept(&scanner, ", arguments")) *arguments = read_parameters(&scanner);
  scan_finish_line(&scanner);
  return true;
}

static void read_node_lines(Builder *builder, Module *module, ParameterList arguments) {
  Global *global = module_declare(module, intern(module->engine, "f"));
  builder_start(builder, module_define_function(module, global));
  builder->arguments = arguments;
  do build_next_line(builder);
  while (scan_next_statement(builder->scanner));
  if (!builder_block_has_ended(builder)) {
    builder_find_unused(builder);
    builder_return(builder);
  }
  builder_infer_signature(builder);
}

/* Returns false, with the module empty again, at the first line that is not plain. */
static bool try_node_lines(Builder *builder, Module *module) {
  jmp_buf retreat;
  builder->scanner->retreat = &retreat;
  if (setjmp(retreat)) {
    graph_release(&builder->function->graph);
    module->globals.count = module->functions.count = 0;
    module->globals_by_name = (Map){0};
  } else {
    read_node_lines(builder, module, (ParameterList){0});
  }
  builder->scanner->retreat = NULL;
  return module->functions.count;
}

static bool starts_expression(Scanner scanner) {
  if (strchr("($@", *scanner.at)) return *scanner.at && !starts_with(scanner.at, "$ ");
  scan_accept(&scanner, "-");
  Span word = scan_word(&scanner);
  if (starts_with(scanner.at, ":$") || starts_with(scanner.at, ":@")) return true;
  return span_length(word) &&
         (is_digit(*word.start) || span_is(word, "undef") || span_is(word, "poison")) &&
         !scan_next_statement(&scanner);
}

static _Noreturn void fail_no_nodes(const Scanner *scanner) {
  const char *intrinsic = strstr(scanner->source->bytes, "select: intrinsic ");
  if (intrinsic)
    scan_fail(scanner, intrinsic, "LLVM prints no DAG for an intrinsic that it cannot select");
  scan_fail(scanner, *scanner->at ? scanner->at : scanner->source->bytes,
            "there is no node; expected an expression such as (add $a 1), node lines such as "
            "'t1: i32 = arg<0>', or a module");
}

static void read_headless(Builder *builder, Module *module, Scanner start) {
  Scanner *scanner = builder->scanner;
  Scanner first = *scanner;
  NodeId id;
  if (parse_id(first.at, &id) && try_node_lines(builder, module)) return;
  *scanner = start;
  if (read_dumps(builder, module, false)) return;
  if (starts_expression(first)) {
    read_expression(module, (size_t)(first.at - module->source.bytes));
    return;
  }
  *scanner = start;
  if (!read_dumps(builder, module, true)) fail_no_nodes(&first);
}

void read_dag(Module *module) {
  Pool *pool = pool_scratch(&module->engine->context);
  Scanner scanner = {module->engine, &module->source, pool, module->source.bytes, 1, NULL};
  Builder builder = {.scanner = &scanner};
  check_encoding(&scanner);
  clean_source(module);
  scanner.at = module->source.bytes;
  if (starts_with(scanner.at, "\xef\xbb\xbf")) scanner.at += 3;
  Scanner start = scanner;
  ParameterList arguments = {0};
  bool has_header = read_header(scanner, module, &arguments);
  bool has_statement = scan_next_statement(&scanner);
  if (starts_module(scanner))
    read_module(&builder, module);
  else if (!has_header)
    read_headless(&builder, module, start);
  else if (has_statement)
    read_node_lines(&builder, module, arguments);
  else
    fail_no_nodes(&scanner);
  pool_free(pool);
}
