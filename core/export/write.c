/* The exported file: the automata, and the tables around them. Its bytes must not depend on the ids
 * of symbols, which follow the order of Lua's hash tables. */
#include <inttypes.h>
#include <stdlib.h>

#include "export/export.h"

typedef struct Parse {
  const Datum *string;
  Spelling spelling;
  Grammar grammar;
} Parse;

typedef struct Tables {
  Exporter exporter;
  Engine *engine;
  Pool *pool;
  Map rules_by_record, definitions_by_record;
  VEC(Parse) wanted;
  Text refusals;
  Rows data, tokens, parses, files, includes, types, ops, rules;
} Tables;

static uint32_t add_text(Tables *tables, const char *text) {
  return export_string(&tables->exporter, intern(tables->engine, text));
}

/* Data */

static void refuse_function(Tables *tables, const Datum *function) {
  const char *owner = "this table";
  for (const Datum *record = function; record; record = record->parent) {
    const Rule *rule = map_get(&tables->rules_by_record, (uintptr_t)record).pointer;
    const Definition *named = map_get(&tables->definitions_by_record, (uintptr_t)record).pointer;
    if (rule && rule->is_disabled) return;
    if (!rule && !named) continue;
    owner = format_string(tables->pool, "%s '%s'", rule ? "the rule" : "the definition of",
                          symbol_text(tables->engine, rule ? rule->name : named->name));
    break;
  }
  if (tables->refusals.length) text_add_char(&tables->refusals, '\n');
  datum_add_diagnostic(
      &tables->refusals, function, 0, "error",
      format_string(tables->pool, "%s holds a Lua function, which cannot become C", owner));
}

/* A rule that is no instruction's pattern is written apart from its file, to be read on demand. */
static bool is_written_apart(const Tables *tables, const Datum *datum) {
  if (map_get(&tables->definitions_by_record, (uintptr_t)datum).pointer) return false;
  if (map_get(&tables->rules_by_record, (uintptr_t)datum).pointer) return true;
  if (datum->kind != DATUM_TABLE || datum->field_count || !datum->item_count) return false;
  datum_each_item(item, datum)
    if (!is_written_apart(tables, item)) return false;
  return true;
}

static void want_parse(Tables *tables, const Datum *string, Grammar grammar) {
  Spelling spelling = tables->engine->symbols.spellings.at[datum_symbol(string)];
  vec_push(tables->pool, &tables->wanted, (Parse){string, spelling, grammar});
}

/* The loader leaves some strings, such as those of unused fragments, until they are needed. */
static void want_parse_for_later(Tables *tables, const Datum *string) {
  Grammar grammar = GRAMMAR_PATTERNS;
  for (const Datum *at = string; at; at = at->parent) {
    const char *key = at->key ? at->key : "";
    if (!strcmp(key, "when")) grammar = GRAMMAR_CONDITION;
    bool is_section = at->parent && !at->parent->parent;
    if (!strcmp(key, "means") ||
        (is_section && (!strcmp(key, "fragments") || !strcmp(key, "complex") ||
                        at->parent == tables->engine->rules->meanings))) {
      want_parse(tables, string, grammar);
      return;
    }
  }
}

static uint32_t add_datum(Tables *tables, const Datum *datum, const char *comment) {
  const Datum *end = datum->items ? datum->items + datum->item_count + datum->field_count : NULL;
  uint32_t field_count = 0;
  int64_t value = datum->kind & (DATUM_BOOLEAN | DATUM_INTEGER) ? datum->integer : 0;
  if (datum->kind == DATUM_FUNCTION) refuse_function(tables, datum);
  if (datum->kind == DATUM_STRING) {
    value = export_string(&tables->exporter, datum_symbol(datum));
    want_parse_for_later(tables, datum);
  }
  for (const Datum *child = datum->items; child < end; child++) {
    if (is_written_apart(tables, child)) continue;
    value++;
    field_count += child->key != NULL;
  }
  uint32_t key = datum->key ? add_text(tables, datum->key) : 0;
  uint32_t index = add_row(&tables->data, "{%d, %u, %u, %s},%s%s", datum->kind, field_count, key,
                           c_integer(tables->pool, value), *comment ? " " : "", comment);
  for (const Datum *child = datum->items; child < end; child++)
    if (!is_written_apart(tables, child)) add_datum(tables, child, "");
  return index;
}

static void add_file(Tables *tables, const Datum *table, const Scope *scope) {
  const char *comment = c_comment(tables->pool, table->file->source.name);
  uint32_t first = tables->includes.count;
  for (uint32_t i = 1; scope && i < scope->number; i++)
    if (scope->sees[i]) add_row(&tables->includes, "%u,", i);
  uint32_t name = add_text(tables, table->file->source.name);
  add_row(&tables->files, "{%u, %u, %u, %u}, %s", name, add_datum(tables, table, comment), first,
          tables->includes.count - first, comment);
}

static void add_rule(Tables *tables, const Rule *rule) {
  static const char *const stages[] = {"RW_READ", "RW_COMBINE", "RW_LOWER", "RW_SELECT"};
  const char *comment = c_rule_comment(&tables->exporter, rule);
  uint32_t record =
      is_written_apart(tables, rule->record) ? add_datum(tables, rule->record, comment) : 0;
  uint32_t name = export_string(&tables->exporter, rule->name);
  add_row(&tables->rules, "{%u, %u, %u, %u, %u, %s, %s}, %s", name, rule->scope->number,
          add_text(tables, rule->record->file->source.name), rule_line(rule), record,
          stages[rule->stage], rule->is_disabled ? "true" : "false", comment);
}

static void add_files_and_rules(Tables *tables) {
  const RuleSet *rules = tables->engine->rules;
  vec_each(rule, &rules->rules)
    map_entry(tables->pool, &tables->rules_by_record, (uintptr_t)(*rule)->record)->pointer = *rule;
  vec_each(named, &rules->definitions)
    map_entry(tables->pool, &tables->definitions_by_record, (uintptr_t)(*named)->record)->pointer =
        (void *)*named;
  vec_each(scope, &rules->scopes) add_file(tables, (*scope)->table, *scope);
  add_file(tables, rules->meanings, NULL);
  vec_each(rule, &rules->rules) add_rule(tables, *rule);
  if (tables->refusals.length)
    fail_verbatim(&tables->engine->context, text_string(&tables->refusals));
}

/* Tokens */

static int compare_wanted(const void *first, const void *second) {
  const Parse *a = first;
  const Parse *b = second;
  return compare_parses(a->spelling, a->grammar, b->spelling, b->grammar);
}

typedef struct Parsing {
  Tables *tables;
  const Parse *parse;
  TokenList tokens;
} Parsing;

static void tokenize(void *argument) {
  Parsing *parsing = argument;
  Host *host = parsing->tables->engine->rules->host;
  parsing->tokens.count = 0;
  host->parse(host, parsing->parse->string, parsing->parse->grammar, parsing->tables->pool,
              &parsing->tokens);
}

static void add_parse(Tables *tables, Parsing *parsing) {
  Context *context = &tables->engine->context;
  if (!protect(context, tokenize, parsing)) {
    if (!context->message) fail_again(context);
    return; /* it is no pattern, or one whose use would fail in any case */
  }
  uint32_t string = export_string(&tables->exporter, datum_symbol(parsing->parse->string));
  add_row(&tables->parses, "{%u, %d, %u, %u},", string, parsing->parse->grammar,
          tables->tokens.count, parsing->tokens.count);
  Text *row = &tables->tokens.text;
  text_add(row, " ");
  vec_each(token, &parsing->tokens)
    text_format(row, " {'%c', %u, %u},", token->kind, token->start, token->end);
  text_add_char(row, '\n');
  tables->tokens.count += parsing->tokens.count;
}

static void add_parses(Tables *tables) {
  const Map *parsed = &tables->engine->rules->syntax_by_string;
  for (uint32_t i = 0; i < parsed->capacity; i++) {
    const Parsed *entry = parsed->entries[i].pointer;
    if (entry) want_parse(tables, entry->string, entry->grammar);
  }
  qsort(tables->wanted.at, tables->wanted.count, sizeof(Parse), compare_wanted);
  Parsing parsing = {tables};
  vec_each(parse, &tables->wanted) {
    parsing.parse = parse;
    if (parse == tables->wanted.at || compare_wanted(parse - 1, parse)) add_parse(tables, &parsing);
  }
}

/* The file */

static void write_constants(Text *out, Tables *tables) {
  Exporter *exporter = &tables->exporter;
  Engine *engine = tables->engine;
  text_add(out, "\nenum {\n");
  for (uint32_t type = 1; type < engine->types.count; type++) {
    text_format(out, "  %s = %u,\n", c_type(exporter, (Type)type), type);
    add_row(&tables->types, "%u,", export_string(exporter, engine->types.at[type].name));
  }
  vec_each(op, &engine->ops) {
    if (!exporter->is_op_named[(*op)->id]) continue;
    const char *constant = c_op(exporter, (*op)->id);
    text_format(out, "  %s = %u,\n", constant, (*op)->id);
    add_row(&tables->ops, "{%s, %u},", constant, export_string(exporter, (*op)->line_name));
  }
  text_add(out, "};\n");
}

/* Adds the stage's functions and variants to `code`, and its entry to the export's `fields`. */
static void write_stage(Text *code, Text *fields, Tables *tables, Stage stage) {
  const Automaton *automaton = &tables->engine->rules->automata[stage];
  if (!automaton->variants.count) return;
  write_automaton(code, &tables->exporter, stage);
  Rows variants = {{tables->pool}};
  vec_each(variant, &automaton->variants)
    add_row(&variants, "{%u, %s, 0x%016" PRIx64 "},", variant->form->rule->number,
            c_op(&tables->exporter, variant->root_op), variant_shape(variant));
  const char *name = format_string(tables->pool, "variants_of_%s", stage_name(stage));
  text_format(fields, "    .automata[%d] = {run_%s, %s, %u, %d, %d},\n", stage, stage_name(stage),
              write_rows(code, "rw_export_variant", name, &variants), variants.count,
              automaton->counts_uses, automaton->has_effects);
}

static void write_tables(Text *out, Text *fields, Tables *tables) {
  Exporter *exporter = &tables->exporter;
  const struct {
    const char *type, *name, *count;
    Rows *rows;
  } arrays[] = {{"rw_export_rule", "rules", "rule_count", &tables->rules},
                {"rw_export_file", "files", "file_count", &tables->files},
                {"uint32_t", "includes", NULL, &tables->includes},
                {"uint32_t", "types", "type_count", &tables->types},
                {"rw_export_op", "ops", "op_count", &tables->ops},
                {"rw_export_datum", "attributes", "attribute_count", &exporter->attributes},
                {"rw_export_datum", "data", NULL, &tables->data},
                {"rw_export_parse", "parses", "parse_count", &tables->parses},
                {"rw_export_token", "tokens", NULL, &tables->tokens},
                {"rw_export_string", "strings", "string_count", &exporter->strings}};
  text_add(out, "\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                "static const char text[] =");
  text_add(out, text_string(&exporter->text));
  text_add(out, ";\n");
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    text_format(fields, "    .%s = %s,\n", arrays[i].name,
                write_rows(out, arrays[i].type, arrays[i].name, arrays[i].rows));
    if (arrays[i].count)
      text_format(fields, "    .%s = %u,\n", arrays[i].count, arrays[i].rows->count);
  }
}

static void write_settings(Text *fields, Tables *tables) {
  const RuleSet *rules = tables->engine->rules;
  uint32_t most_terms = 0;
  uint32_t most_types = 0;
  vec_each(rule, &rules->rules) {
    vec_each(form, &(*rule)->forms) {
      most_terms = MAX(most_terms, (*form)->term_count);
      most_types = MAX(most_types, (*form)->slot_count);
    }
  }
  text_format(fields,
              "    .format = %d,\n    .version = \"%s\",\n    .text = text,\n"
              "    .most_terms = %u,\n    .most_types = %u,\n    .features = %u,\n",
              RW_EXPORT_FORMAT, RW_VERSION, most_terms, most_types,
              export_string(&tables->exporter, rules->feature_overrides));
}

void write_c(Text *out, Engine *engine, const char *name) {
  Context *context = &engine->context;
  if (!engine->rules->is_loaded) fail(context, "there are no rules to export");
  if (engine->rules->host->supply) fail(context, "these rules came from an export");
  if (!name) name = "rw_load_exported";
  if (!is_c_identifier(name)) fail(context, "'%s' cannot be the name of a C function", name);
  Pool *pool = pool_scratch(context);
  Rows none = {{pool}};
  Tables tables = {{engine,
                    pool,
                    {pool},
                    .strings = none,
                    .attributes = none,
                    .is_op_named = NEW_ARRAY(pool, bool, engine->ops.count)},
                   engine,
                   pool,
                   .refusals = {pool},
                   none,
                   none,
                   none,
                   none,
                   none,
                   none,
                   none,
                   none};
  Text code = {pool};
  Text fields = {pool};
  export_string(&tables.exporter, 0);
  write_settings(&fields, &tables);
  add_files_and_rules(&tables);
  add_parses(&tables);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++)
    write_stage(&code, &fields, &tables, stage);

  text_format(out,
              "/* Written by `rewrite export-c`, version %s. Change the rules, not this file.\n"
              " *\n"
              " * An automaton accepts each variant of a rule whose structure fits the node `n`.\n"
              " * The core then tries their conditions, the lowest rank first. */\n"
              "#include <rewrite_export.h>\n\n"
              "#if RW_EXPORT_FORMAT != %d\n"
              "#error \"these rules were exported by another version of rewrite\"\n"
              "#endif\n",
              RW_VERSION, RW_EXPORT_FORMAT);
  write_constants(out, &tables);
  text_add(out, text_string(&code));
  write_tables(out, &fields, &tables);
  text_format(out,
              "\nbool %s(rw_engine *engine);\nbool %s(rw_engine *engine) {\n"
              "  static const rw_export exported = {\n%s  };\n"
              "  return rw_load_export(engine, &exported);\n}\n",
              name, name, text_string(&fields));
  pool_free(pool);
}
