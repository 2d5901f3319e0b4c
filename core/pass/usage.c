#include "pass/usage.h"

Usage *usage_new(Function *function) {
  Pool *pool = pool_scratch(&function->graph.engine->context);
  Usage *usage = NEW(pool, Usage);
  *usage = (Usage){function, pool, flow_analyze(function, pool)};
  return usage;
}

static void note_operands(Usage *usage, Value user, Place first, Place last) {
  const Graph *graph = &usage->function->graph;
  Operands operands = node_operands(graph, user);
  for (uint32_t i = 0; i < operands.count; i++) {
    Facts *facts = &usage->facts[operands.at[i]];
    facts->first_need = facts->last_need ? MIN(facts->first_need, first) : first;
    facts->last_need = MAX(facts->last_need, last);
    facts->is_kept |= !is_address_of(graph, user, operands.at[i]);
    vec_push(usage->pool, &usage->users, (User){user, facts->first_user});
    facts->first_user = usage->users.count - 1;
  }
}

void usage_gather(Usage *usage) {
  const Function *function = usage->function;
  const Graph *graph = &function->graph;
  uint32_t count = graph->nodes.count;
  Facts *facts = usage->facts = NEW_ARRAY(usage->pool, Facts, count);
  vec_reserve(usage->pool, &usage->users, 2 * (size_t)count);
  vec_push(usage->pool, &usage->users, (User){0});
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    Place place = (Place)usage->flow.blocks[*id].enter << 32;
    vec_each(param, &block->params) facts[*param].made = place;
    vec_each(effect, &block->effects) {
      facts[*effect].made = ++place;
      facts[*effect].block = *id;
      note_operands(usage, *effect, place, place);
    }
  }
  for (Value value = count; --value;)
    if (facts[value].last_need && !node_is_effect(graph, value))
      note_operands(usage, value, facts[value].first_need, facts[value].last_need);
  for (Value value = 1; value < count; value++) {
    Operands operands = node_operands(graph, value);
    for (uint32_t i = 0; i < operands.count; i++)
      facts[value].made = MAX(facts[value].made, facts[operands.at[i]].made);
  }
}

void usage_forward(Usage *usage, Value old, Value replacement) {
  vec_extend(usage->pool, &usage->forward, old + 1);
  usage->forward.at[old] = replacement;
}

bool usage_finish(Usage *usage) {
  bool has_changed = usage->forward.count > 0;
  if (has_changed) {
    vec_extend(usage->pool, &usage->forward, usage->function->graph.nodes.count);
    function_compact(usage->function, usage->forward.at);
  }
  pool_free(usage->pool);
  return has_changed;
}
