/* Indexed addressing: a load or store takes over the addition that moves its pointer on.
 *
 * For a base and its update, base + step, an access at the base becomes post-indexed, or one at the
 * update pre-indexed. The access must come before every use of the update, and the base must die
 * there. Later accesses at constant offsets from the base are rebased on the update. */
#include "dag/flow.h"
#include "match/match.h"
#include "pass/pass.h"

enum { MAX_REBASED_OFFSET = 255 };

/* A place in the code: a block's number in a walk of the dominator tree, then an effect's in it. */
typedef uint64_t Place;

typedef struct Facts {
  Place first_need, last_need; /* of the effects that use the value, through pure nodes or not */
  Place made;                  /* the last effect or parameter that it depends on */
  uint32_t block, first_user;
  bool is_kept; /* it is used as something other than an address */
  bool is_taken;
} Facts;

typedef struct User {
  Value node;
  uint32_t next;
} User;

typedef struct Indexer {
  Function *function;
  Graph *graph;
  Pool *pool;
  Flow flow;
  Match match;
  Facts *facts;
  VEC(User) users;
  ValueList forward;
} Indexer;

#define each_user(x, user, value)                                                                  \
  for (const User *user = &(x)->users.at[(x)->facts[value].first_user]; (user)->node;              \
       (user) = &(x)->users.at[(user)->next])

static bool is_address_of(const Graph *graph, Value access, Value address) {
  Operands operands = node_operands(graph, access);
  if (value_op(graph, access) == OP_LOAD) return operands.at[0] == address;
  return value_op(graph, access) == OP_STORE && operands.at[1] == address &&
         operands.at[0] != address;
}

static void note_operands(Indexer *x, Value user, Place first, Place last) {
  Operands operands = node_operands(x->graph, user);
  for (uint32_t i = 0; i < operands.count; i++) {
    Facts *facts = &x->facts[operands.at[i]];
    facts->first_need = facts->last_need ? MIN(facts->first_need, first) : first;
    facts->last_need = MAX(facts->last_need, last);
    facts->is_kept |= !is_address_of(x->graph, user, operands.at[i]);
    vec_push(x->pool, &x->users, (User){user, facts->first_user});
    facts->first_user = x->users.count - 1;
  }
}

static void gather_facts(Indexer *x) {
  uint32_t count = x->graph->nodes.count;
  x->facts = NEW_ARRAY(x->pool, Facts, count);
  vec_reserve(x->pool, &x->users, 2 * count);
  vec_push(x->pool, &x->users, (User){0});
  vec_each(id, &x->function->order) {
    const Block *block = &x->function->blocks.at[*id];
    Place place = (Place)x->flow.blocks[*id].enter << 32;
    vec_each(param, &block->params) x->facts[*param].made = place;
    vec_each(effect, &block->effects) {
      x->facts[*effect].made = ++place;
      x->facts[*effect].block = *id;
      note_operands(x, *effect, place, place);
    }
  }
  for (Value value = count; --value;)
    if (x->facts[value].last_need && !node_is_effect(x->graph, value))
      note_operands(x, value, x->facts[value].first_need, x->facts[value].last_need);
  for (Value value = 1; value < count; value++) {
    Operands operands = node_operands(x->graph, value);
    for (uint32_t i = 0; i < operands.count; i++)
      x->facts[value].made = MAX(x->facts[value].made, x->facts[operands.at[i]].made);
  }
}

/* Whether the access dominates every use of the value, other than its own. */
static bool precedes_uses(const Indexer *x, Value access, Value value) {
  const Facts *facts = &x->facts[value];
  const FlowBlock *block = &x->flow.blocks[x->facts[access].block];
  Place place = x->facts[access].made;
  if (facts->first_need < place || facts->last_need >> 32 >= block->leave) return false;
  each_user(x, user, value)
    if (user->node == access ? !is_address_of(x->graph, access, value)
                             : !node_is_effect(x->graph, user->node) &&
                                   x->facts[user->node].first_need == place)
      return false;
  return true;
}

static bool is_offset_from(const Indexer *x, Value node, Value base) {
  return value_op(x->graph, node) == OP_ADD && node_operand(x->graph, node, 0) == base &&
         value_is_small_constant(x->graph, node_operand(x->graph, node, 1));
}

static int64_t offset_of(const Indexer *x, Value sum) {
  return node_integer(x->graph, node_operand(x->graph, sum, 1));
}

static bool can_rebase(const Indexer *x, Value node, Value base, Value update, Value access) {
  if (!is_offset_from(x, node, base) || !is_offset_from(x, update, base) || x->facts[node].is_kept ||
      x->facts[node].first_need == x->facts[access].made)
    return false;
  uint64_t distance = (uint64_t)offset_of(x, node) - (uint64_t)offset_of(x, update);
  return distance + MAX_REBASED_OFFSET <= 2 * (uint64_t)MAX_REBASED_OFFSET &&
         precedes_uses(x, access, node);
}

static bool base_dies(const Indexer *x, Value base, Value update, Value access) {
  Place place = x->facts[access].made;
  each_user(x, user, base) {
    const Facts *facts = &x->facts[user->node];
    if (user->node == access || user->node == update) continue;
    if ((node_is_effect(x->graph, user->node) ? facts->made : facts->last_need) > place &&
        !can_rebase(x, user->node, base, update, access))
      return false;
  }
  return true;
}

static void forward_to(Indexer *x, Value old, Value replacement) {
  vec_extend(x->pool, &x->forward, x->graph->nodes.count);
  x->forward.at[old] = replacement;
}

static void rebase_later_accesses(Indexer *x, Value base, Value update, Value access) {
  Type type = value_type(x->graph, base);
  each_user(x, user, base) {
    if (user->node == update || !can_rebase(x, user->node, base, update, access)) continue;
    Value offset = graph_constant(
        x->graph, type, (int64_t)((uint64_t)offset_of(x, user->node) - (uint64_t)offset_of(x, update)));
    forward_to(x, user->node, GRAPH_OP(x->graph, OP_ADD, type, update, offset));
  }
}

static bool can_select(Indexer *x, Value node) {
  vec_extend(x->pool, &x->match.uses, x->graph->nodes.count);
  return match_start(&x->match, node) && match_next(&x->match);
}

static bool try_indexing(Indexer *x, Value base, Value update, Value access, Indexing indexing) {
  Graph *graph = x->graph;
  Value step = node_operand(graph, update, node_operand(graph, update, 0) == base);
  if (!access || x->facts[access].is_taken || x->facts[step].made >= x->facts[access].made ||
      !precedes_uses(x, access, update) || !base_dies(x, base, update, access))
    return false;
  bool is_store = value_op(graph, access) == OP_STORE;
  MemoryAccess memory = memory_access(graph->engine, graph_at(graph, access)->attrs);
  memory.indexing = indexing;
  Value operands[] = {node_operand(graph, access, 0), base, step};
  Type types[] = {value_type(graph, access), value_type(graph, base)};
  graph->line = graph->lines.at[access];
  Value indexed = graph_make(graph, &(NodeSpec){is_store ? OP_INDEXED_STORE : OP_INDEXED_LOAD,
                                                .attrs = memory_intern(graph->engine, memory),
                                                .operands = operands + !is_store,
                                                .types = types + is_store,
                                                .operand_count = 2U + is_store,
                                                .result_count = 2U - is_store});
  if (!can_select(x, indexed)) return false;
  x->function->blocks.at[x->facts[access].block].effects.at[(uint32_t)x->facts[access].made - 1] =
      indexed;
  x->facts[access].is_taken = x->facts[update].is_taken = true;
  rebase_later_accesses(x, base, update, access);
  forward_to(x, update, indexed + !is_store);
  if (!is_store) forward_to(x, access, indexed);
  return true;
}

static Value access_at(const Indexer *x, Value address, bool wants_last) {
  Value best = 0;
  each_user(x, user, address)
    if (is_address_of(x->graph, user->node, address) &&
        (!best || (x->facts[user->node].made > x->facts[best].made) == wants_last))
      best = user->node;
  return best;
}

/* The last addition to the base whose sum is needed in a register. */
static Value update_of(const Indexer *x, Value base) {
  Value best = 0;
  each_user(x, user, base) {
    const Facts *facts = &x->facts[user->node];
    if (value_op(x->graph, user->node) == OP_ADD && facts->is_kept && !facts->is_taken &&
        (!best || facts->last_need > x->facts[best].last_need))
      best = user->node;
  }
  return best;
}

/* A base that was made outside the access's loop must outlive it. */
static bool is_made_in_loop_of(const Indexer *x, Value base, Value access) {
  uint32_t loop = access ? x->flow.blocks[x->facts[access].block].loop : 0;
  return access && (loop == (uint32_t)NO_BLOCK || x->facts[base].made >> 32 >= x->flow.blocks[loop].enter);
}

static void index_base(Indexer *x, Value base) {
  OpId op = value_op(x->graph, base);
  if (value_op_info(x->graph, base)->properties & OP_LEAF && op != OP_PARAM && op != OP_ARG) return;
  Value update = update_of(x, base);
  if (!update) return;
  Value after = access_at(x, base, true), before = access_at(x, update, false);
  if (is_made_in_loop_of(x, base, after) && try_indexing(x, base, update, after, INDEX_POST)) return;
  if (is_made_in_loop_of(x, base, before)) try_indexing(x, base, update, before, INDEX_PRE);
}

void form_indexed_accesses(Function *function) {
  Graph *graph = &function->graph;
  Indexer x = {function, graph, pool_scratch(&graph->engine->context)};
  x.flow = flow_analyze(function, x.pool);
  match_init(&x.match, function, STAGE_SELECT, x.pool);
  match_count_uses(&x.match);
  gather_facts(&x);
  for (Value base = 1, count = graph->nodes.count; base < count; base++)
    if (value_type(graph, base) == function->module->pointer_type && x.facts[base].last_need)
      index_base(&x, base);
  if (x.forward.count) {
    vec_extend(x.pool, &x.forward, graph->nodes.count);
    function_compact(function, x.forward.at);
  }
  pool_free(x.pool);
}
