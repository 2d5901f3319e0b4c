/* Where the interpreter runs each pure node: in the last block that dominates all its users. */
#include "dag/flow.h"
#include "run/interpreter.h"

enum { NOWHERE = UINT32_MAX };

/* For each block a dominator further up, chosen so that any ancestor is a logarithmic number of
 * such jumps and single steps away. */
static uint32_t *make_jumps(const Function *function, const Flow *flow, Pool *pool) {
  uint32_t *jumps = NEW_ARRAY(pool, uint32_t, function->blocks.count);
  const FlowBlock *blocks = flow->blocks;
  jumps[function->order.at[0]] = function->order.at[0];
  vec_each(id, &flow->reverse_postorder) {
    uint32_t parent = blocks[*id].dominator;
    uint32_t near = jumps[parent];
    uint32_t far = jumps[near];
    bool is_even = blocks[parent].dominator_depth + blocks[far].dominator_depth ==
                   2 * blocks[near].dominator_depth;
    jumps[*id] = is_even ? far : parent;
  }
  return jumps;
}

static uint32_t common_dominator(const Flow *flow, const uint32_t *jumps, uint32_t a, uint32_t b) {
  while (!flow_dominates(flow, a, b))
    a = flow_dominates(flow, jumps[a], b) ? flow->blocks[a].dominator : jumps[a];
  return a;
}

static uint32_t *find_homes(const Function *function, ValueList live, Pool *pool) {
  const Graph *graph = &function->graph;
  Flow flow = flow_analyze(function, pool);
  const uint32_t *jumps = make_jumps(function, &flow, pool);
  uint32_t *homes = memset(NEW_ARRAY(pool, uint32_t, graph->nodes.count), 0xff,
                           graph->nodes.count * sizeof *homes);
  vec_each(id, &flow.reverse_postorder) {
    vec_each(effect, &function->blocks.at[*id].effects) homes[*effect] = *id;
  }
  for (uint32_t i = live.count; i--;) {
    uint32_t home = homes[live.at[i]];
    Operands operands = node_operands(graph, live.at[i]);
    for (uint32_t j = 0; j < operands.count && home != NOWHERE; j++) {
      Value node = value_node(graph, operands.at[j]);
      if (node_is_effect(graph, node)) continue;
      homes[node] =
          homes[node] == NOWHERE ? home : common_dominator(&flow, jumps, homes[node], home);
    }
  }
  return homes;
}

ValueList *schedule_late(const Function *function, Pool *pool) {
  const Graph *graph = &function->graph;
  ValueList live = function_postorder(function, NULL, pool);
  const uint32_t *homes = find_homes(function, live, pool);
  ValueList *lists = NEW_ARRAY(pool, ValueList, function->blocks.count);
  /* Branches come last: a node that only later blocks use is listed after them. */
  for (int wants_branches = 0; wants_branches < 2; wants_branches++) {
    vec_each(node, &live) {
      bool branches = value_op_info(graph, *node)->properties & (OP_BRANCHES | OP_ENDS_BLOCK);
      if (homes[*node] != NOWHERE && branches == wants_branches)
        vec_push(pool, &lists[homes[*node]], *node);
    }
  }
  return lists;
}
