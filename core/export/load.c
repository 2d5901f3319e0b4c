/* Loading an export: a host that takes tokens, rules and automata from its tables. */
#include "match/load.h"

#include "export/export.h"

#define SAME_PLACE(ours, theirs)                                                                   \
  (offsetof(Node, ours) == offsetof(rw_node, theirs) &&                                            \
   sizeof((Node){0}.ours) == sizeof((rw_node){0}.theirs))
_Static_assert(sizeof(Node) == sizeof(rw_node) && SAME_PLACE(op, op) && SAME_PLACE(type, type) &&
                   SAME_PLACE(flags, flags) && SAME_PLACE(inline_count, inline_count) &&
                   SAME_PLACE(result_count, result_count) && SAME_PLACE(operands, words),
               "rw_node must follow Node, and RW_EXPORT_FORMAT must change with it");

/* A rule is compiled when it is first found. */
typedef struct LazyRule {
  Datum record; /* empty until then */
  VariantList variants;
} LazyRule;

typedef struct Importer {
  Host host;
  Engine *engine;
  const rw_export *from;
  Symbol *symbols; /* by string, once it is interned */
  Map files_by_name;
  IdList attribute_numbers;
  LazyRule *rules;
} Importer;

typedef struct Search {
  rw_search base;
  const Graph *graph;
} Search;

static Importer *importer_of(const Engine *engine) {
  return (Importer *)engine->rules->host;
}

static _Noreturn void fail_mismatch(Engine *engine, const char *kind, Symbol name) {
  fail(&engine->context,
       "the exported rules do not fit this engine at the %s '%s'; make the same declarations as "
       "when they were exported, or export them again",
       kind, symbol_text(engine, name));
}

/* Strings and data */

static Spelling spelling_of(const rw_export *from, uint32_t string) {
  return (Spelling){from->text + from->strings[string].offset, from->strings[string].length};
}

static Symbol symbol_of(Importer *importer, uint32_t string) {
  Symbol *symbol = &importer->symbols[string];
  Spelling spelling = spelling_of(importer->from, string);
  return *symbol ? *symbol
                 : (*symbol = intern_bytes(importer->engine, spelling.bytes, spelling.length));
}

/* Fills a datum that has its place already. Returns the row after its last. */
static const rw_export_datum *read_datum(Importer *importer, Datum *datum,
                                         const rw_export_datum *row) {
  Engine *engine = importer->engine;
  datum->kind = row->kind;
  if (row->kind == DATUM_STRING) {
    datum->integer = symbol_of(importer, (uint32_t)row->value);
    datum->string = symbol_text(engine, (Symbol)datum->integer);
  } else if (row->kind != DATUM_TABLE) {
    datum->integer = row->value;
  } else {
    const rw_export_datum *table = row++;
    Datum *items = NEW_ARRAY(&engine->pool, Datum, table->value);
    uint32_t item_count = (uint32_t)table->value - table->field_count;
    for (uint32_t i = 0; i < table->value; i++) {
      items[i].file = datum->file;
      items[i].parent = datum;
      if (i >= item_count) items[i].key = spelling_of(importer->from, row->key).bytes;
      row = read_datum(importer, &items[i], row);
    }
    datum->items = items;
    datum->item_count = item_count;
    datum->field_count = table->field_count;
    return row;
  }
  return row + 1;
}

static const DatumFile *file_named(Importer *importer, uint32_t name) {
  Pool *pool = &importer->engine->pool;
  MapEntry *entry = map_entry(pool, &importer->files_by_name, name);
  DatumFile file = {pool->context, {spelling_of(importer->from, name).bytes}, pool};
  if (!entry->pointer) entry->pointer = pool_copy(pool, &file, sizeof file);
  return entry->pointer;
}

static RuleFile read_file(Importer *importer, const rw_export_file *row) {
  Engine *engine = importer->engine;
  Datum *table = NEW(&engine->pool, Datum);
  table->file = file_named(importer, row->name);
  read_datum(importer, table, &importer->from->data[row->table]);
  RuleFile read = {table};
  for (uint32_t i = 0; i < row->include_count; i++)
    vec_push(&engine->pool, &read.includes, importer->from->includes[row->first_include + i]);
  return read;
}

int compare_parses(Spelling a, Grammar a_grammar, Spelling b, Grammar b_grammar) {
  if (a.length != b.length) return a.length < b.length ? -1 : 1;
  int order = memcmp(a.bytes, b.bytes, a.length);
  return order ? order : (int)a_grammar - (int)b_grammar;
}

static void parse(Host *host, const Datum *string, Grammar grammar, Pool *pool, TokenList *tokens) {
  const Importer *importer = (Importer *)host;
  const rw_export *from = importer->from;
  Spelling wanted = importer->engine->symbols.spellings.at[datum_symbol(string)];
  for (uint32_t low = 0, high = from->parse_count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    const rw_export_parse *row = &from->parses[middle];
    int order = compare_parses(wanted, grammar, spelling_of(from, row->string), row->grammar);
    if (order < 0) high = middle;
    if (order > 0) low = middle + 1;
    if (order) continue;
    for (uint32_t i = 0; i < row->token_count; i++) {
      rw_export_token token = from->tokens[row->first_token + i];
      vec_push(pool, tokens, (Token){token.kind, token.start, token.end});
    }
    return;
  }
  datum_fail(string, "exported rules come without the parser that this needs");
}

/* The vocabulary of the automata */

static void declare_types(Importer *importer) {
  for (uint32_t i = 0; i < importer->from->type_count; i++) {
    Symbol name = symbol_of(importer, importer->from->types[i]);
    if (type_declare(importer->engine, name) != i + 1)
      fail_mismatch(importer->engine, "type", name);
  }
}

static void check_ops(Importer *importer) {
  for (uint32_t i = 0; i < importer->from->op_count; i++) {
    rw_export_op row = importer->from->ops[i];
    Symbol name = symbol_of(importer, row.name);
    if (op_find(importer->engine, name) != row.id)
      fail_mismatch(importer->engine, "operator", name);
  }
}

static Attr read_attribute(Importer *importer, uint32_t *next) {
  Engine *engine = importer->engine;
  rw_export_datum row = importer->from->attributes[(*next)++];
  if (row.kind == ATTR_TEXT) row.value = symbol_of(importer, (uint32_t)row.value);
  if (row.kind != ATTR_LIST) return row.kind ? attr_make(engine, row.kind, row.value) : 0;
  Attr *items = NEW_ARRAY(&engine->pool, Attr, row.value);
  for (uint32_t i = 0; i < row.value; i++) items[i] = read_attribute(importer, next);
  return attr_list(engine, items, (uint32_t)row.value);
}

static void number_attributes(Importer *importer) {
  for (uint32_t next = 0, number = 1; next < importer->from->attribute_count; number++) {
    Attr attr = read_attribute(importer, &next);
    vec_extend(&importer->engine->pool, &importer->attribute_numbers, (size_t)attr + 1);
    importer->attribute_numbers.at[attr] = number;
  }
}

bool rw_node_is_wide(const rw_search *s, uint32_t node) {
  const Graph *graph = ((const Search *)s)->graph;
  return attr_info(graph->engine, graph_at(graph, node)->attrs).kind == ATTR_WORDS;
}

uint32_t rw_node_attribute(const rw_search *s, uint32_t node, uint32_t index) {
  return node_attr(((const Search *)s)->graph, node, index);
}

uint32_t rw_node_attribute_number(const rw_search *s, uint32_t node, uint32_t index) {
  const Graph *graph = ((const Search *)s)->graph;
  const IdList *numbers = &importer_of(graph->engine)->attribute_numbers;
  Attr attr = node_attr(graph, node, index);
  return attr < numbers->count ? numbers->at[attr] : 0;
}

/* Rules */

uint64_t variant_shape(const Variant *variant) {
  const Form *form = variant->form;
  uint64_t number = 0;
  while (form->rule->forms.at[number] != form) number++;
  uint64_t hash = hash_mix(hash_mix(number, 0), 2U * variant->root_op + variant->is_written);
  for (uint32_t i = 0; i < variant->binding_count; i++) {
    const Binding *binding = &variant->bindings[i];
    hash = hash_mix(hash, (uint64_t)binding->term->index << 32 | binding->parent->index);
    hash = hash_mix(hash, (uint64_t)binding->term->op << 32 | (uint64_t)binding->operand << 2 |
                              binding->is_attribute << 1 | binding->is_repeat);
  }
  return hash;
}

static const VariantList *variants_of(Importer *importer, Rule *rule) {
  Engine *engine = importer->engine;
  const rw_export *from = importer->from;
  LazyRule *lazy = &importer->rules[rule->number];
  if (lazy->variants.count) return &lazy->variants;
  uint32_t record = from->rules[rule->number].record;
  if (record) read_datum(importer, &lazy->record, &from->data[record]);
  Elaborator elaborator;
  elaborator_init(&elaborator, engine, &engine->pool, pool_scratch(&engine->context));
  rule->forms.count = 0; /* memory may have run out half way before */
  rule_compile(&elaborator, rule);
  VariantList variants = {0};
  vec_each(form, &rule->forms) {
    if ((*form)->term_count > from->most_terms || (*form)->slot_count > from->most_types)
      fail_mismatch(engine, "rule", rule->name);
    form_add_variants(engine, &engine->pool, *form, &variants);
  }
  pool_free(elaborator.scratch);
  lazy->variants = variants;
  return &lazy->variants;
}

static void compile_variant(Importer *importer, Stage stage, uint32_t rank) {
  RuleSet *rules = importer->engine->rules;
  const rw_export_variant *row = &importer->from->automata[stage].variants[rank];
  const VariantList *variants = variants_of(importer, rules->rules.at[row->rule]);
  vec_each(variant, variants) {
    if (variant_shape(variant) != row->shape) continue;
    variant->rank = rank;
    rules->automata[stage].variants.at[rank] = *variant;
    return;
  }
  fail_mismatch(importer->engine, "rule", rules->rules.at[row->rule]->name);
}

static uint32_t run(const Automaton *automaton, const Graph *graph, Value root, uint32_t *ranks) {
  Importer *importer = importer_of(graph->engine);
  Stage stage = (Stage)(automaton - graph->engine->rules->automata);
  Search search = {{(const rw_node *)graph->nodes.at, graph->spilled.at, ranks}, graph};
  importer->from->automata[stage].run(&search.base, root);
  for (uint32_t i = 0; i < search.base.count; i++)
    if (!automaton->variants.at[ranks[i]].form) compile_variant(importer, stage, ranks[i]);
  return search.base.count;
}

static void complete(Host *host) {
  Importer *importer = (Importer *)host;
  vec_each(op, &importer->engine->ops) op_finished(importer->engine, (*op)->id);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    const VariantList *variants = &importer->engine->rules->automata[stage].variants;
    for (uint32_t rank = 0; rank < variants->count; rank++)
      if (!variants->at[rank].form) compile_variant(importer, stage, rank);
  }
}

static void declare_rule(Importer *importer, const rw_export_rule *row, LazyRule *lazy) {
  Engine *engine = importer->engine;
  const Scope *scope = engine->rules->scopes.at[row->file];
  Symbol name = symbol_of(importer, row->name);
  Datum *record = row->record ? &lazy->record : (Datum *)scope_peek(engine, scope, name)->record;
  record->kind = DATUM_TABLE;
  record->file = file_named(importer, row->source);
  Rule *rule = rule_new(engine, scope, (Stage)row->stage, name, record);
  rule->line = row->line;
  rule->is_disabled = row->is_disabled;
}

static void declare_automaton(Engine *engine, Automaton *automaton,
                              const rw_export_automaton *row) {
  if (!row->variant_count) return;
  *automaton =
      (Automaton){.run = run, .counts_uses = row->counts_uses, .has_effects = row->has_effects};
  vec_extend(&engine->pool, &automaton->variants, row->variant_count);
  vec_extend(&engine->pool, &automaton->entries, engine->ops.count);
  for (uint32_t rank = 0; rank < row->variant_count; rank++)
    automaton->entries.at[row->variants[rank].root_op] = 1;
}

static void supply(Host *host) {
  Importer *importer = (Importer *)host;
  Engine *engine = importer->engine;
  RuleSet *rules = engine->rules;
  const rw_export *from = importer->from;
  check_ops(importer);
  number_attributes(importer);
  importer->rules = NEW_ARRAY(&engine->pool, LazyRule, from->rule_count);
  vec_reserve(&engine->pool, &rules->rules, from->rule_count);
  for (uint32_t i = 0; i < from->rule_count; i++)
    declare_rule(importer, &from->rules[i], &importer->rules[i]);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++)
    declare_automaton(engine, &rules->automata[stage], &from->automata[stage]);
  rules->most_terms = MAX(rules->most_terms, from->most_terms);
  rules->most_types = MAX(rules->most_types, from->most_types);
}

void load_export(Engine *engine, const rw_export *from) {
  if (from->format != RW_EXPORT_FORMAT || strcmp(from->version, RW_VERSION) != 0)
    fail(&engine->context,
         "these rules were exported by rewrite %s (format %u), and this is %s (format %d); export "
         "them again",
         from->version, from->format, RW_VERSION, RW_EXPORT_FORMAT);
  if (engine->rules->host) fail(&engine->context, "this engine has its rules already");
  Importer *importer = NEW(&engine->pool, Importer);
  *importer = (Importer){{parse, .supply = supply, .complete = complete},
                         engine,
                         from,
                         NEW_ARRAY(&engine->pool, Symbol, from->string_count)};
  declare_types(importer);
  RuleFile *files = NEW_ARRAY(pool_scratch(&engine->context), RuleFile, from->file_count);
  for (uint32_t i = 0; i < from->file_count; i++) files[i] = read_file(importer, &from->files[i]);
  rules_load(engine, &importer->host, files, from->file_count - 1,
             files[from->file_count - 1].table);
  rules_override_features(engine, spelling_of(from, from->features).bytes);
}
