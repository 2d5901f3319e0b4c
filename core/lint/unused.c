/* Definitions whose names nothing mentions. */
#include <ctype.h>

#include "lint/lint.h"

typedef struct Mentions {
  Linter *linter;
  Map counts; /* by name */
} Mentions;

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c & 0x80 || c == '_' || c == '.' || c == '-';
}

static void mention(Mentions *mentions, const char *start, size_t length) {
  Linter *linter = mentions->linter;
  map_entry(linter->pool, &mentions->counts, intern_bytes(linter->engine, start, length))->value++;
}

static void count_in_string(Mentions *mentions, const char *text) {
  for (const char *start = text; *start;) {
    const char *end = start;
    while (is_name_character(*end) || (end[0] == ':' && end[1] == ':')) end += *end == ':' ? 2 : 1;
    bool is_variable = start > text && start[-1] == '$';
    /* A feature's name may hold a dash; in a condition that is a minus. */
    if (end > start && !is_variable) mention(mentions, start, (size_t)(end - start));
    const char *dash = memchr(start, '-', (size_t)(end - start));
    if (dash && dash > start) mention(mentions, start, (size_t)(dash - start));
    start = dash ? dash + 1 : MAX(end, start + 1);
  }
}

static void count_in(Mentions *mentions, const Datum *datum) {
  if (datum->kind == DATUM_STRING) count_in_string(mentions, datum->string);
  for (uint32_t i = 0; i < datum->item_count + datum->field_count; i++)
    count_in(mentions, &datum->items[i]);
}

static const char *kind_of(const Engine *engine, const Definition *definition) {
  switch (definition->kind) {
  case DEFINES_FRAGMENT: return "fragment";
  case DEFINES_IMMEDIATE: return "immediate";
  case DEFINES_TRANSFORM: return "transform";
  case DEFINES_COMPLEX: return "complex pattern";
  case DEFINES_OP: return op_info(engine, (OpId)definition->index)->instruction ? NULL : "operator";
  default: return NULL;
  }
}

static void report(Linter *linter, const Datum *where, const char *kind, const char *name) {
  vec_push(linter->pool, &linter->findings,
           (Finding){"unused", false, where,
                     .message = format_string(linter->pool, "the %s '%s' is unused", kind, name)});
}

void lint_unused(Linter *linter) {
  Engine *engine = linter->engine;
  Mentions mentions = {linter};
  vec_each(scope, &engine->rules->scopes)
    if ((*scope)->number) count_in(&mentions, (*scope)->table);
  vec_each(entry, &engine->rules->definitions) {
    const Definition *definition = *entry;
    if (!definition->scope || !definition->scope->number || !kind_of(engine, definition)) continue;
    if (definition->record->line) continue; /* a multiclass makes whole families */
    /* A definition in a list mentions its own name. */
    if (map_get(&mentions.counts, definition->name).value <= !definition->record->key)
      report(linter, definition->record, kind_of(engine, definition),
             symbol_text(engine, definition->name));
  }
  vec_each(scope, &engine->rules->scopes) {
    datum_each_field(feature, datum_field((*scope)->table, "features"))
      if (!map_get(&mentions.counts, intern(engine, feature->key)).value)
        report(linter, feature, "feature", feature->key);
  }
}
