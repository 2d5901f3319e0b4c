#include "pass/lineage.h"

/* The latest descent among the nodes that the rule took in, or else the root's line. */
static uint32_t parent_of(const Match *match) {
  const uint32_t *lines = match->graph->lines.at;
  uint32_t latest = lines[match->root];
  vec_each(term, &match->variant->form->pattern) {
    if ((*term)->kind != TERM_NODE || (*term)->is_kept || !(*term)->operand_count) continue;
    uint32_t line = lines[match->values[(*term)->index]];
    if (line & DESCENT_MARK) latest = MAX(latest, line);
  }
  return latest;
}

/* A name must not be able to end the comment that it stands in. */
static Symbol description_of(Engine *engine, Rule *rule) {
  Text text = {.pool = pool_scratch(&engine->context)};
  rule->line = rule_line(rule);
  rule_describe(&text, engine, rule);
  for (char *c = text.bytes; c < text.bytes + text.length; c++)
    if ((unsigned char)*c < ' ' || *c == '*') *c = '?';
  Symbol description = intern_bytes(engine, text.bytes, text.length);
  pool_free(text.pool);
  return description;
}

void lineage_note(const Match *match, Value first_new) {
  Module *module = match->function->module;
  Graph *graph = match->graph;
  if (first_new == graph->nodes.count || module->descents.count == DESCENT_MARK) return;
  vec_push(module->pool, &module->descents,
           (Descent){description_of(match->engine, match->variant->form->rule), parent_of(match),
                     node_line(match->function, match->root)});
  for (Value node = first_new; node < graph->nodes.count; node++)
    graph->lines.at[node] = DESCENT_MARK | (module->descents.count - 1);
}
