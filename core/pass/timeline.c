#include "pass/timeline.h"

#include <stdlib.h>

#include "dag/alike.h"

void timeline_init(Timeline *timeline, Function *function, Pool *pool) {
  const Graph *graph = &function->graph;
  *timeline = (Timeline){function, pool};
  vec_extend(pool, &timeline->moment_of, graph->nodes.count);
  vec_extend(pool, &timeline->moments, 1);
  Moment moment = {0};
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    moment.block = *id;
    moment.effect = 0;
    vec_each(param, &block->params) timeline->moment_of.at[*param] = timeline->moments.count;
    vec_push(pool, &timeline->moments, moment);
    vec_each(effect, &block->effects) {
      unsigned properties = value_op_info(graph, *effect)->properties;
      moment.effect = *effect;
      moment.writes +=
          node_is_essential(graph, *effect) && (properties & OPS_EFFECT) != OP_BRANCHES;
      timeline->moment_of.at[*effect] = timeline->moments.count;
      vec_push(pool, &timeline->moments, moment);
    }
  }
}

static bool touches_memory(const Graph *graph, Value value) {
  return node_is_effect(graph, value) &&
         (value_op_info(graph, value)->properties & OP_READS || node_is_essential(graph, value)) &&
         !(value_op_info(graph, value)->properties & (OP_BRANCHES | OP_ENDS_BLOCK));
}

/* The bytes that the one access in an instruction's meaning moves: 0 if it has several, and
 * `otherwise` if the meaning does not say. */
static uint32_t bytes_meant(const Engine *engine, const Form *meaning, uint32_t otherwise) {
  const Term *access = NULL;
  vec_each(step, &meaning->steps) {
    if ((*step)->kind != TERM_NODE || !(op_info(engine, (*step)->op)->properties & OP_MEMORY))
      continue;
    if (access) return 0;
    access = *step;
  }
  if (!access) return otherwise;
  const Term *given = access->attrs ? access->attrs[MEMORY_TYPE] : NULL;
  if (given && !given->has_integer) return otherwise;
  const Term *value = op_address_index(access->op) ? access->operands[0] : access;
  Type type = given ? (Type)attr_info(engine, (Attr)given->integer).value
                    : meaning->types[value->type].fixed;
  return type ? type_bytes(engine, type) : otherwise;
}

static uint32_t bytes_moved(const Graph *graph, Value access) {
  const Engine *engine = graph->engine;
  const Op *op = value_op_info(graph, access);
  uint32_t bytes = type_bytes(engine, memory_access(engine, graph_at(graph, access)->attrs).type);
  return op->instruction && op->meaning ? bytes_meant(engine, op->meaning, bytes) : bytes;
}

bool result_repeats_access(const Match *match, Value access) {
  const Graph *graph = match->graph;
  const Op *op = value_op_info(graph, access);
  Value made = 0;
  bool calls_out = false;
  vec_each(effect, &match->effects) {
    unsigned properties = value_op_info(graph, *effect)->properties;
    calls_out |= properties & OP_WRITES;
    if (!(properties & OP_MEMORY)) continue;
    if (made) return false;
    made = *effect;
  }
  /* A library routine may stand in for an atomic operation. */
  if (!made)
    return calls_out && memory_access(match->engine, graph_at(graph, access)->attrs).ordering;
  return node_is_ordered(graph, made) && bytes_moved(graph, made) == bytes_moved(graph, access) &&
         op->properties & value_op_info(graph, made)->properties & (OP_READS | OP_WRITES);
}

/* Whether the rule looks at what lies below the term, other than through it. */
static bool is_looked_into(const Term *term) {
  for (uint32_t i = 0; i < term->operand_count; i++) {
    const Term *operand = term->operands[i];
    if (operand->is_direct || operand->is_shared || is_looked_into(operand)) return true;
  }
  return false;
}

typedef struct Fold {
  const Timeline *timeline;
  Match *match;
  bool result_reads, result_writes;
  bool shares_memory; /* the rule takes several accesses to see the same memory */
} Fold;

static const char *movement_hazard(const Fold *fold, Value access) {
  const Timeline *timeline = fold->timeline;
  const Graph *graph = fold->match->graph;
  Value root = fold->match->root;
  const Moment *from = &timeline->moments.at[timeline->moment_of.at[access]];
  const Moment *to = &timeline->moments.at[timeline->moment_of.at[root]];
  if (from->block != to->block) return "the load is in another block";
  /* What replaces an effect runs in its stead; what replaces a pure value runs after its moment. */
  const Moment *last = to - (node_is_effect(graph, root) && to > from);
  if (node_is_ordered(graph, access))
    return from == to && timeline->placed.count && vec_last(&timeline->placed).effect == access
               ? NULL
               : "a volatile or atomic access cannot move";
  return last->writes != from[-1].writes ? "memory may be written after the load" : NULL;
}

/* Whether the bound node, and each above it but the root, has no use outside the match. Regrouping
 * moves terms to other parents, so this follows the variant's bindings. */
static bool is_used_once(Match *match, const Binding *binding) {
  const Term *wanted = binding->term;
  for (binding++; binding-- > match->variant->bindings;) {
    if (binding->term != wanted) continue;
    if (wanted->result_count != 1 || !match_has_one_use(match, match->values[wanted->index]))
      return false;
    wanted = binding->parent;
  }
  return true;
}

static const char *inner_hazard(const Fold *fold, const Binding *binding) {
  Match *match = fold->match;
  const Graph *graph = match->graph;
  const Term *term = binding->term;
  Value value = match->values[term->index];
  if (term->kind != TERM_NODE || !touches_memory(graph, value) ||
      (term->is_kept && !is_looked_into(term)))
    return NULL;
  bool is_folded = !term->is_kept && fold->result_reads;
  if (node_is_ordered(graph, value)) {
    if (!is_folded) return fold->shares_memory ? "an access is volatile or atomic" : NULL;
    if (match->variant->form->rule->stage == STAGE_SELECT || !result_repeats_access(match, value))
      return "a volatile or atomic access is not folded";
  } else if (node_is_essential(graph, value)) {
    return !term->is_kept && (fold->result_reads || fold->result_writes)
               ? "an operand has a side effect of its own"
               : NULL;
  }
  if (is_folded && !is_used_once(match, binding))
    return "the load, or a node above it, has another use";
  return fold->shares_memory ? movement_hazard(fold, value) : NULL;
}

const char *timeline_hazard(const Timeline *timeline, Match *match) {
  const Graph *graph = match->graph;
  const Form *form = match->variant->form;
  if (node_is_effect(graph, match->root) && node_is_ordered(graph, match->root) &&
      !result_repeats_access(match, match->root))
    return "the access is volatile or atomic, and the result does not make it exactly once";
  Fold fold = {timeline, match};
  vec_each(effect, &match->effects) {
    fold.result_reads |= value_op_info(graph, *effect)->properties & OP_READS;
    fold.result_writes |= value_op_info(graph, *effect)->properties & OP_WRITES;
  }
  uint32_t accesses = 0;
  vec_each(term, &form->pattern)
    accesses += (*term)->kind == TERM_NODE && touches_memory(graph, match->values[(*term)->index]);
  fold.shares_memory = accesses > 1 || fold.result_reads || fold.result_writes;
  const char *hazard = NULL;
  for (uint32_t i = 0; !hazard && i < match->variant->binding_count; i++)
    hazard = inner_hazard(&fold, &match->variant->bindings[i]);
  return hazard;
}

void timeline_accept(Timeline *timeline, const Match *match) {
  const Graph *graph = match->graph;
  const Form *form = match->variant->form;
  uint32_t *moment_of = timeline->moment_of.at;
  bool reads = false;
  vec_each(effect, &match->effects) {
    moment_of[*effect] = moment_of[match->root];
    reads |= value_op_info(graph, *effect)->properties & OP_READS;
  }
  for (uint32_t i = 1; reads && i < form->pattern.count; i++) {
    const Term *term = form->pattern.at[i];
    Value value = match->values[term->index];
    if (term->kind == TERM_NODE && !term->is_kept && node_is_ordered(graph, value))
      moment_of[value] = 0;
  }
}

Value timeline_earlier_like(Timeline *timeline, Value effect) {
  const Graph *graph = &timeline->function->graph;
  if (node_is_essential(graph, effect)) {
    timeline->placed_writes++;
    return 0;
  }
  const uint32_t *moment_of = timeline->moment_of.at;
  const Moment *moment = &timeline->moments.at[moment_of[effect]];
  bool reads = value_op_info(graph, effect)->properties & OP_READS;
  /* Mixing is one-to-one, so like nodes have one key only if they see the same memory. */
  uint64_t key = hash_mix(hash_mix(node_hash(graph, effect), moment->block),
                          reads ? (uint64_t)moment->writes << 32 | timeline->placed_writes : 0);
  if (key == UINT64_MAX) return 0;
  MapEntry *entry = map_entry(timeline->pool, &timeline->repeatable, key);
  Value earlier = (Value)entry->value;
  if (earlier && moment_of[earlier] <= moment_of[effect] &&
      timeline->moments.at[moment_of[earlier]].block == moment->block &&
      nodes_are_alike(graph, earlier, effect))
    return earlier;
  entry->value = effect;
  return 0;
}

void timeline_place(Timeline *timeline, Value effect, uint32_t rank) {
  vec_push(timeline->pool, &timeline->placed,
           (Placement){timeline->moment_of.at[effect], rank, timeline->placed.count, effect});
}

static int compare_placements(const void *first, const void *second) {
  const Placement *a = first;
  const Placement *b = second;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return a->sequence < b->sequence ? -1 : 1;
}

void timeline_commit(Timeline *timeline) {
  Function *function = timeline->function;
  uint32_t *end = NEW_ARRAY(timeline->pool, uint32_t, timeline->moments.count + 1);
  Placement *sorted = NEW_ARRAY(timeline->pool, Placement, timeline->placed.count);
  vec_each(placement, &timeline->placed) end[placement->moment + 1]++;
  for (uint32_t moment = 0; moment < timeline->moments.count; moment++)
    end[moment + 1] += end[moment];
  vec_each(placement, &timeline->placed) sorted[end[placement->moment]++] = *placement;

  vec_each(id, &function->order) function->blocks.at[*id].effects.count = 0;
  for (uint32_t moment = 1; moment < timeline->moments.count; moment++) {
    uint32_t start = end[moment - 1];
    if (end[moment] - start > 1)
      qsort(sorted + start, end[moment] - start, sizeof *sorted, compare_placements);
    for (uint32_t i = start; i < end[moment]; i++)
      if (timeline->moment_of.at[sorted[i].effect])
        function_add_effect(function, timeline->moments.at[moment].block, sorted[i].effect);
  }
}
