#include "lint/lint.h"

const char *lint_name(const Linter *linter, const Rule *rule) {
  Text text = {.pool = linter->pool};
  rule_describe(&text, linter->engine, rule);
  return text_string(&text);
}

Linter lint_rules(Engine *engine, Pool *pool) {
  rules_complete(engine);
  uint32_t count = engine->rules->rules.count;
  Rule **rules = engine->rules->rules.at;
  Linter linter = {engine, pool, .is_dead = NEW_ARRAY(pool, bool, count)};
  /* Lint's own runs are no part of the user's coverage. */
  uint64_t *fired = NEW_ARRAY(pool, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) fired[i] = rules[i]->fired;
  lint_dead_rules(&linter);
  lint_loops(&linter);
  lint_ties(&linter);
  lint_unused(&linter);
  lint_gaps(&linter);
  for (uint32_t i = 0; i < count; i++) rules[i]->fired = fired[i];
  return linter;
}
