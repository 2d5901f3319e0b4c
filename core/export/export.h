/* Rules as C source.
 *
 * The automata become code. All else is written as the plain data that the rule files held, with
 * the parser's tokens beside it, and is compiled again by the ordinary loader: each rule when an
 * automaton first finds it, and each instruction when it is first named. So nothing here knows what
 * the compiled forms of rules and targets look like. */
#ifndef RW_EXPORT_EXPORT_H
#define RW_EXPORT_EXPORT_H

#include "match/scope.h"
#include "rewrite_export.h"

/* Adds a C file that defines `bool name(rw_engine *)`; NULL stands for rw_load_exported. */
void write_c(Text *out, Engine *engine, const char *name);
void load_export(Engine *engine, const rw_export *from);

/* The rows of one array of the export. */
typedef struct Rows {
  Text text;
  uint32_t count;
} Rows;

typedef struct Exporter {
  Engine *engine;
  Pool *pool;
  Text text; /* the lines of the string literal */
  uint32_t text_length;
  Rows strings, attributes;
  Map strings_by_symbol, numbers_by_attribute;
  bool *is_op_named; /* by OpId */
} Exporter;

/* spell.c */

/* Returns the string's index, adding it if it is new. */
uint32_t export_string(Exporter *exporter, Symbol symbol);
/* Adds a row, and returns its index. */
uint32_t add_row(Rows *rows, const char *format, ...) PRINTF_LIKE(2);
/* Adds the array's definition, unless it is empty. Returns its name, or else "NULL". */
const char *write_rows(Text *out, const char *type, const char *name, Rows *rows);
/* Each returns a piece of C. */
const char *c_comment(Pool *pool, const char *text);
const char *c_integer(Pool *pool, int64_t value);
const char *c_rule_comment(Exporter *exporter, const Rule *rule);
const char *c_type(Exporter *exporter, Type type);
/* The operator must then be among the export's constants. */
const char *c_op(Exporter *exporter, OpId op);
bool is_c_identifier(const char *text);

/* automata.c: adds the functions of a stage that has rules. The entry is run_STAGE. */
void write_automaton(Text *out, Exporter *exporter, Stage stage);

/* load.c: a hash of how the variant binds its form, which is one of its rule's. */
uint64_t variant_shape(const Variant *variant);
/* load.c: the order of `parses`. */
int compare_parses(Spelling a, Grammar a_grammar, Spelling b, Grammar b_grammar);

#endif
