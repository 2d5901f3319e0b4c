/* Features: which are declared, which a rule requires, and which are on for a function. */
#include "match/scope.h"

/* Returns 1 + the feature's number, or 0. */
static int32_t find_feature(Engine *engine, const char *name, size_t length) {
  return (int32_t)map_get(&engine->rules->features_by_name, intern_bytes(engine, name, length))
      .value;
}

static const char *unknown_feature(Engine *engine, const char *name, size_t length) {
  Pool *pool = pool_scratch(&engine->context);
  Suggestion nearest = {.word = format_string(pool, "%.*s", (int)length, name)};
  Text all = {.pool = pool};
  text_add(&all, engine->rules->features.count ? "; the rules have:" : "; the rules have none");
  vec_each(feature, &engine->rules->features) {
    suggestion_offer(&nearest, symbol_text(engine, feature->name));
    text_format(&all, " %s", symbol_text(engine, feature->name));
  }
  return format_string(pool, "unknown feature '%s'%s", nearest.word,
                       nearest.best ? suggestion_hint(&nearest, pool) : text_string(&all));
}

void rules_declare_feature(Engine *engine, Symbol name, bool by_default) {
  RuleSet *rules = engine->rules;
  MapEntry *entry = map_entry(&engine->pool, &rules->features_by_name, name);
  if (!entry->value) {
    vec_push(&engine->pool, &rules->features, (Feature){name});
    entry->value = rules->features.count;
  }
  rules->features.at[entry->value - 1].by_default = by_default;
}

static void add_requirements(Engine *engine, const Datum *needs, Requirements *list) {
  if (datum_expect(needs, DATUM_STRING | DATUM_TABLE)->kind == DATUM_TABLE) {
    datum_each_item(item, needs) add_requirements(engine, item, list);
    return;
  }
  bool is_negated = *needs->string == '!';
  const char *name = needs->string + is_negated;
  int32_t feature = find_feature(engine, name, strlen(name));
  if (!feature) datum_fail(needs, "%s", unknown_feature(engine, name, strlen(name)));
  vec_push(&engine->pool, list, is_negated ? -feature : feature);
}

Requirements rules_requirements(Engine *engine, const Datum *needs) {
  Requirements list = {0};
  if (needs) add_requirements(engine, needs, &list);
  return list;
}

/* Applies "+a,-b". An input may name features that the rules know nothing of; a user may not. */
static void apply_list(Engine *engine, const char *list, bool *on, bool is_strict) {
  for (size_t length; *(list += strspn(list, ", ")); list += length) {
    length = strcspn(list, ", ");
    size_t sign = *list == '+' || *list == '-';
    int32_t feature = find_feature(engine, list + sign, length - sign);
    if (feature)
      on[feature - 1] = *list != '-';
    else if (is_strict)
      fail(&engine->context, "%s", unknown_feature(engine, list + sign, length - sign));
  }
}

void rules_override_features(Engine *engine, const char *overrides) {
  RuleSet *rules = rules_of(engine);
  Pool *scratch = pool_scratch(&engine->context);
  apply_list(engine, overrides, NEW_ARRAY(scratch, bool, rules->features.count), true);
  rules->feature_overrides = intern(engine, overrides);
  pool_free(scratch);
}

static void choose_features(Engine *engine, Symbol own, bool is_position_independent, bool *on) {
  const RuleSet *rules = engine->rules;
  for (uint32_t i = 0; i < rules->features.count; i++) on[i] = rules->features.at[i].by_default;
  if (is_position_independent) apply_list(engine, "+pic", on, false);
  apply_list(engine, symbol_text(engine, own), on, false);
  apply_list(engine, symbol_text(engine, rules->feature_overrides), on, false);
}

bool rules_feature_is_on(const Function *function, const char *name) {
  int32_t feature = find_feature(function->graph.engine, name, strlen(name));
  return feature && rules_features(function).on[feature - 1];
}

Features rules_features(const Function *function) {
  Engine *engine = function->graph.engine;
  RuleSet *rules = engine->rules;
  bool is_position_independent = function->module->position_independent;
  /* Most functions of a program ask for the same long list. */
  uint64_t key = (uint64_t)function->features << 32 | (uint64_t)rules->feature_overrides << 1 |
                 is_position_independent;
  bool *on = map_get(&rules->chosen_features, key).pointer;
  if (on) return (Features){on};
  on = NEW_ARRAY(&engine->pool, bool, rules->features.count);
  choose_features(engine, function->features, is_position_independent, on);
  map_entry(&engine->pool, &rules->chosen_features, key)->pointer = on;
  return (Features){on};
}
