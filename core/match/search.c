/* A pattern is compiled once for each engine, as a rule that is in no stage and has no result. */
#include "match/search.h"

#include "match/explain.h"
#include "match/load.h"

typedef struct Pattern {
  VariantList variants;
  Map names_by_form;
  bool counts_uses;
} Pattern;

static Datum string_datum(Engine *engine, const Datum *record, const char *key, const char *text) {
  Symbol symbol = intern(engine, text);
  return (Datum){DATUM_STRING, .file = record->file, .parent = record,
                 .key = key,   .integer = symbol,    .string = symbol_text(engine, symbol)};
}

/* The record { pattern = ..., when = ... }. */
static const Datum *record_of(Engine *engine, const rw_query *query) {
  Pool *pool = &engine->pool;
  DatumFile file = {&engine->context, {"<query>"}, pool};
  Datum *record = NEW(pool, Datum);
  Datum *fields = NEW_ARRAY(pool, Datum, 2);
  *record = (Datum){DATUM_TABLE, .file = pool_copy(pool, &file, sizeof file), .items = fields};
  fields[record->field_count++] = string_datum(engine, record, "pattern", query->pattern);
  if (query->when)
    fields[record->field_count++] = string_datum(engine, record, "when", query->when);
  return record;
}

static TermList keep_names(Elaborator *elaborator, Frame *frame, const void *data) {
  Pool *pool = elaborator->pool;
  NameList *names = NEW(pool, NameList);
  vec_each(name, &frame->names) vec_push(pool, names, *name);
  map_entry(pool, &((Pattern *)data)->names_by_form, (uintptr_t)elaborator->form)->pointer = names;
  return (TermList){0};
}

static NameList *names_of(const Pattern *pattern, const Form *form) {
  return map_get(&pattern->names_by_form, (uintptr_t)form).pointer;
}

static const Pattern *compile_pattern(Engine *engine, const rw_query *query, Pool *scratch) {
  if (!engine->rules->is_loaded)
    fail(&engine->context, "a pattern can only be matched once rules are loaded");
  Pattern *pattern = NEW(&engine->pool, Pattern);
  const Datum *record = record_of(engine, query);
  Rule *rule = rule_new(engine, rules_top_scope(engine->rules), STAGE_READ, 0, record);
  rule->has_variants = true;
  Elaborator elaborator;
  elaborator_init(&elaborator, engine, &engine->pool, scratch);
  rule_add_forms(&elaborator, rule,
                 rules_parse_one(engine, datum_field(record, "pattern"), GRAMMAR_PATTERNS),
                 keep_names, pattern);
  vec_each(form, &rule->forms) {
    NameList *names = names_of(pattern, *form);
    *names = bound_names(&engine->pool, *names);
    form_add_variants(engine, &engine->pool, *form, &pattern->variants);
    pattern->counts_uses |= (*form)->counts_uses;
  }
  return pattern;
}

static const Pattern *find_pattern(Engine *engine, const rw_query *query, Pool *scratch) {
  Map *patterns = &engine->rules->patterns;
  uint64_t key = (uint64_t)intern(engine, query->pattern) << 32 |
                 (query->when ? intern(engine, query->when) + 1 : 0);
  const Pattern *pattern = map_get(patterns, key).pointer;
  if (pattern) return pattern;
  pattern = compile_pattern(engine, query, scratch);
  map_entry(&engine->pool, patterns, key)->pointer = (void *)pattern;
  return pattern;
}

static bool try_pattern(const Search *search, const Pattern *pattern, Match *match, Value root) {
  vec_each(variant, &pattern->variants)
    if (match_naively(match, variant, root, NULL).holds)
      return search->found(search->data, match, *names_of(pattern, variant->form));
  return true;
}

/* `last_roots` holds, by rule, the node at which it was last reported. */
static bool try_rules(const Search *search, Value *last_roots, Match *match, Value root) {
  for (match_start(match, root); match_next(match);) {
    Value *last_root = &last_roots[match->variant->form->rule->number];
    if (*last_root != root && !search->found(search->data, match, (NameList){0})) return false;
    *last_root = root;
  }
  return true;
}

void search_run(const Search *search) {
  Function *function = search->where.function;
  Engine *engine = function->graph.engine;
  Pool *pool = pool_scratch(&engine->context);
  const rw_query *query = &search->query;
  if (!query->pattern && (query->stage <= RW_READ || query->stage > RW_SELECT))
    fail(&engine->context, "a query needs a pattern, or a stage that has rules");
  const Pattern *pattern = query->pattern ? find_pattern(engine, query, pool) : NULL;
  Match match;
  match_init(&match, function, pattern ? STAGE_READ : (Stage)query->stage, pool);
  bool counts_uses = pattern ? pattern->counts_uses : match.automaton->counts_uses;
  if (function->module->is_busy && (counts_uses || !search->where.id))
    fail(&engine->context, "while a graph is being rewritten, only single nodes can be matched, "
                           "and only by patterns that count no uses");
  if (counts_uses) match_count_uses(&match);

  ValueList roots = search->where.id ? (ValueList){&(Value){search->where.id}, 1}
                                     : function_postorder(function, NULL, pool);
  Value *last_roots = NEW_ARRAY(pool, Value, pattern ? 0 : engine->rules->rules.count);
  vec_each(root, &roots)
    if (pattern ? !try_pattern(search, pattern, &match, *root)
                : !try_rules(search, last_roots, &match, *root))
      break;
  pool_free(pool);
}
