/* Indexed addressing: a load or store takes over the addition that moves its pointer on.
 *
 * For a base and its update, base + step, an access at the base becomes post-indexed, or one at the
 * update pre-indexed. The access must come before every use of the update, and the base must die
 * there. Later accesses at constant offsets from the base are rebased on the update. */
#include "match/match.h"
#include "pass/pass.h"
#include "pass/usage.h"

enum { MAX_REBASED_OFFSET = 255 };

typedef struct Indexer {
  Usage *usage;
  Graph *graph;
  const Facts *facts;
  Match match;
  bool *is_taken; /* by value: an access or an update that has been replaced */
} Indexer;

/* Whether the access dominates every use of the value, other than its own. */
static bool precedes_uses(const Indexer *x, Value access, Value value) {
  const Facts *facts = &x->facts[value];
  const FlowBlock *block = &x->usage->flow.blocks[x->facts[access].block];
  Place place = x->facts[access].made;
  if (facts->first_need < place || facts->last_need >> 32 > block->leave) return false;
  each_user(x->usage, user, value)
    if (user->node == access
            ? !is_address_of(x->graph, access, value)
            : !node_is_effect(x->graph, user->node) && x->facts[user->node].first_need == place)
      return false;
  return true;
}

static bool can_rebase(const Indexer *x, Value node, Value base, Value update, Value access) {
  if (!is_offset_from(x->graph, node, base) || !is_offset_from(x->graph, update, base) ||
      x->facts[node].is_kept || x->facts[node].first_need == x->facts[access].made)
    return false;
  uint64_t distance =
      (uint64_t)constant_operand(x->graph, node) - (uint64_t)constant_operand(x->graph, update);
  return distance + MAX_REBASED_OFFSET <= 2 * (uint64_t)MAX_REBASED_OFFSET &&
         precedes_uses(x, access, node);
}

static bool base_dies(const Indexer *x, Value base, Value update, Value access) {
  Place place = x->facts[access].made;
  each_user(x->usage, user, base) {
    const Facts *facts = &x->facts[user->node];
    if (user->node == access || user->node == update) continue;
    if ((node_is_effect(x->graph, user->node) ? facts->made : facts->last_need) > place &&
        !can_rebase(x, user->node, base, update, access))
      return false;
  }
  return true;
}

static void rebase_later_accesses(Indexer *x, Value base, Value update, Value access) {
  Type type = value_type(x->graph, base);
  each_user(x->usage, user, base) {
    if (user->node == update || !can_rebase(x, user->node, base, update, access)) continue;
    Value offset = graph_constant(x->graph, type,
                                  (int64_t)((uint64_t)constant_operand(x->graph, user->node) -
                                            (uint64_t)constant_operand(x->graph, update)));
    usage_forward(x->usage, user->node, GRAPH_OP(x->graph, OP_ADD, type, update, offset));
  }
}

static bool can_select(Indexer *x, Value node) {
  vec_extend(x->usage->pool, &x->match.uses, x->graph->nodes.count);
  return match_start(&x->match, node) && match_next(&x->match);
}

/* Whether the value depends on no addition, which this pass might move to after the access. */
static bool is_settled(const Graph *graph, Value value) {
  if (node_is_effect(graph, value)) return true;
  Operands operands = node_operands(graph, value);
  for (uint32_t i = 0; i < operands.count; i++)
    if (!node_is_effect(graph, operands.at[i]) && node_operands(graph, operands.at[i]).count)
      return false;
  return value_op(graph, value) != OP_ADD;
}

static bool try_indexing(Indexer *x, Value base, Value update, Value access, Indexing indexing) {
  Graph *graph = x->graph;
  Value step = node_operand(graph, update, node_operand(graph, update, 0) == base);
  if (x->is_taken[access] || !is_settled(graph, step) ||
      x->facts[step].made >= x->facts[access].made || !precedes_uses(x, access, update) ||
      !base_dies(x, base, update, access))
    return false;
  bool is_store = value_op(graph, access) == OP_STORE;
  MemoryAccess memory = memory_access(graph->engine, graph_at(graph, access)->attrs);
  memory.indexing = indexing;
  Value operands[] = {node_operand(graph, access, 0), base, step};
  Type types[] = {value_type(graph, access), value_type(graph, base)};
  graph->line = graph->lines.at[access];
  Value indexed =
      graph_make(graph, &(NodeSpec){is_store ? OP_INDEXED_STORE : OP_INDEXED_LOAD,
                                    .attrs = memory_intern(graph->engine, memory),
                                    .operands = operands + !is_store, .types = types + is_store,
                                    .operand_count = 2U + is_store, .result_count = 2U - is_store});
  if (!can_select(x, indexed)) return false;
  x->usage->function->blocks.at[x->facts[access].block]
      .effects.at[(uint32_t)x->facts[access].made - 1] = indexed;
  x->is_taken[access] = x->is_taken[update] = true;
  rebase_later_accesses(x, base, update, access);
  usage_forward(x->usage, update, indexed + !is_store);
  if (!is_store) usage_forward(x->usage, access, indexed);
  return true;
}

static Value access_at(const Indexer *x, Value address, bool wants_last) {
  Value best = 0;
  each_user(x->usage, user, address)
    if (is_address_of(x->graph, user->node, address) &&
        (!best || (x->facts[user->node].made > x->facts[best].made) == wants_last))
      best = user->node;
  return best;
}

/* The last addition to the base whose sum is needed in a register. */
static Value update_of(const Indexer *x, Value base) {
  Value best = 0;
  each_user(x->usage, user, base) {
    const Facts *facts = &x->facts[user->node];
    if (value_op(x->graph, user->node) == OP_ADD && facts->is_kept && !x->is_taken[user->node] &&
        (!best || facts->last_need > x->facts[best].last_need))
      best = user->node;
  }
  return best;
}

/* A base that was made outside the access's loop must outlive it. */
static bool is_made_in_loop_of(const Indexer *x, Value base, Value access) {
  uint32_t loop = access ? x->usage->flow.blocks[x->facts[access].block].loop : 0;
  return access && (loop == (uint32_t)NO_BLOCK ||
                    x->facts[base].made >> 32 >= x->usage->flow.blocks[loop].enter);
}

static void index_base(Indexer *x, Value base) {
  OpId op = value_op(x->graph, base);
  if (value_op_info(x->graph, base)->properties & OP_LEAF && op != OP_PARAM && op != OP_ARG) return;
  Value update = update_of(x, base);
  if (!update) return;
  Value after = access_at(x, base, true), before = access_at(x, update, false);
  if (is_made_in_loop_of(x, base, after) && try_indexing(x, base, update, after, INDEX_POST))
    return;
  if (is_made_in_loop_of(x, base, before)) try_indexing(x, base, update, before, INDEX_PRE);
}

void form_indexed_accesses(Function *function) {
  Graph *graph = &function->graph;
  Usage *usage = usage_new(function);
  usage_gather(usage);
  Indexer x = {usage, graph, usage->facts,
               .is_taken = NEW_ARRAY(usage->pool, bool, graph->nodes.count)};
  match_init(&x.match, function, STAGE_SELECT, usage->pool);
  for (Value base = 1, count = graph->nodes.count; base < count; base++)
    if (x.facts[base].is_kept && value_type(graph, base) == function->module->pointer_type)
      index_base(&x, base);
  usage_finish(usage);
}
