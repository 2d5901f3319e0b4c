/* Taking the values off the edges of indirect branches.
 *
 * Such an edge cannot be split, as the branch goes to its target's label. So the label moves to a
 * new block, which jumps on with the values. If several branches share the target, each leaves its
 * values in stack slots, and the new block fetches them. */
#include "dag/flow.h"
#include "pass/pass.h"

typedef struct Landing {
  uint32_t source; /* the last block seen to branch here, plus 1 */
  bool is_shared;
  uint32_t first_slot;
  Value edge; /* to the new block */
} Landing;

static Value indirect_branch(const Function *function, uint32_t block) {
  Value exit = vec_last(&function->blocks.at[block].effects);
  return value_op(&function->graph, exit) == OP_BRIND ? exit : 0;
}

/* Adds a load of the slot, or a store to it, to the block. */
static Value access_slot(Function *function, uint32_t block, uint32_t slot, OpId op, Value value) {
  Graph *graph = &function->graph;
  Type type = value_type(graph, value);
  Attr access =
      memory_intern(graph->engine, (MemoryAccess){type, .align = function->slots.at[slot].align});
  Value operands[] = {value,
                      graph_leaf(graph, OP_FRAME_INDEX, function->module->pointer_type, 0, slot)};
  Value node = op == OP_LOAD ? graph_node(graph, op, type, access, operands + 1, 1)
                             : graph_node(graph, op, TYPE_CHAIN, access, operands, 2);
  function_add_effect(function, block, node);
  return node;
}

static void make_landing(Function *function, Landing *landing, Value edge, Pool *pool) {
  Graph *graph = &function->graph;
  uint32_t block = function_add_block(function);
  Block *target = &function->blocks.at[edge_target(graph, edge)];
  function->blocks.at[block].label = target->label;
  target->label = 0;
  landing->edge = graph_edge(graph, block, NULL, 0);
  landing->first_slot = function->slots.count;
  if (landing->is_shared) {
    ValueList loads = {0};
    vec_each(param, &target->params) {
      uint32_t size = type_bytes(graph->engine, value_type(graph, *param));
      vec_push(graph->pool, &function->slots, (StackSlot){size, MIN(size & -size, 8)});
      vec_push(pool, &loads,
               access_slot(function, block, function->slots.count - 1, OP_LOAD, *param));
    }
    edge = graph_remake(graph, graph, edge, loads.at);
  }
  function_add_effect(function, block, GRAPH_OP(graph, OP_BR, TYPE_CHAIN, edge));
}

static void unload_branch(Function *function, uint32_t block, Landing *landings, Pool *pool) {
  Graph *graph = &function->graph;
  Value branch = indirect_branch(function, block);
  Operands old = node_operands(graph, branch);
  Value *operands = pool_copy(pool, old.at, old.count * sizeof(Value));
  block = block_reopen(function, block);
  for (uint32_t i = 1; i < old.count; i++) {
    Value edge = operands[i];
    uint32_t count = node_operands(graph, edge).count;
    if (!count) continue;
    Landing *landing = &landings[edge_target(graph, edge)];
    if (!landing->edge) make_landing(function, landing, edge, pool);
    for (uint32_t k = 0; landing->is_shared && k < count; k++)
      access_slot(function, block, landing->first_slot + k, OP_STORE, node_operand(graph, edge, k));
    operands[i] = landing->edge;
  }
  function_add_effect(function, block, graph_remake(graph, graph, branch, operands));
}

void unload_indirect_edges(Function *function) {
  if (!function_has_exit(function, OP_BRIND)) return;
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Landing *landings = NEW_ARRAY(pool, Landing, function->blocks.count);
  IdList sources = {0};
  vec_each(block, &function->order) {
    Operands operands = node_operands(graph, indirect_branch(function, *block));
    if (operands.count) vec_push(pool, &sources, *block);
    for (uint32_t i = 1; i < operands.count; i++) {
      Landing *landing = &landings[edge_target(graph, operands.at[i])];
      landing->is_shared |= landing->source && landing->source != *block + 1;
      landing->source = *block + 1;
    }
  }
  vec_each(block, &sources) unload_branch(function, *block, landings, pool);
  pool_free(pool);
  function_order_blocks(function);
  function_compact(function, NULL);
}
