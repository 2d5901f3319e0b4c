/* A branch on a conjunction or disjunction of truth values becomes a branch on each. That spares
 * making the values, and often testing the second. */
#include "dag/flow.h"
#include "pass/pass.h"

/* How a block is to end. */
typedef struct Fork {
  uint32_t block;
  Value condition, if_true, if_false;
} Fork;

typedef struct Splitter {
  Function *function;
  Graph *graph;
  Pool *pool;
  const uint32_t *uses;
  VEC(Fork) pending;
} Splitter;

/* `second` matters only if `first` is `undecided`. */
typedef struct Junction {
  Value first, second;
  bool undecided;
} Junction;

static bool is_truth(const Graph *graph, Value value, bool truth) {
  return value_op(graph, value) == OP_CONSTANT && (node_integer(graph, value) != 0) == truth;
}

/* Has no `first` if the value is no junction. */
static Junction junction_of(const Graph *graph, Value value) {
  if (value_type(graph, value) != TYPE_I1) return (Junction){0};
  OpId op = value_op(graph, value);
  const Value *in = node_operands(graph, value).at;
  if (op == OP_AND || op == OP_OR) return (Junction){in[0], in[1], op == OP_AND};
  if (op == OP_SELECT && is_truth(graph, in[2], false)) return (Junction){in[0], in[1], true};
  if (op == OP_SELECT && is_truth(graph, in[1], true)) return (Junction){in[0], in[2], false};
  return (Junction){0};
}

/* Has no `condition` unless the block ends with a branch on a junction, and a jump. */
static Fork fork_of(const Function *function, uint32_t block) {
  const Graph *graph = &function->graph;
  const ValueList *effects = &function->blocks.at[block].effects;
  if (effects->count < 2) return (Fork){0};
  Value branch = effects->at[effects->count - 2];
  Value jump = vec_last(effects);
  if (value_op(graph, branch) != OP_BRCOND || value_op(graph, jump) != OP_BR ||
      !junction_of(graph, node_operand(graph, branch, 0)).first)
    return (Fork){0};
  return (Fork){block, node_operand(graph, branch, 0), node_operand(graph, branch, 1),
                node_operand(graph, jump, 0)};
}

/* Ends the block by the first test of its condition, and leaves the others pending. A junction
 * that something else uses is made anyway, and so stays whole. */
static void end_block(Splitter *splitter, Fork fork) {
  Function *function = splitter->function;
  Graph *graph = splitter->graph;
  for (;;) {
    Junction junction = junction_of(graph, fork.condition);
    if (!junction.first || splitter->uses[fork.condition] > 1) break;
    uint32_t next = function_add_block(function);
    function->order.count--; /* it takes its place when its turn comes */
    vec_push(splitter->pool, &splitter->pending,
             (Fork){next, junction.second, fork.if_true, fork.if_false});
    *(junction.undecided ? &fork.if_true : &fork.if_false) = graph_edge(graph, next, NULL, 0);
    fork.condition = junction.first;
  }
  function_add_effect(function, fork.block,
                      GRAPH_OP(graph, OP_BRCOND, TYPE_CHAIN, fork.condition, fork.if_true));
  function_add_effect(function, fork.block, GRAPH_OP(graph, OP_BR, TYPE_CHAIN, fork.if_false));
}

/* Appends the block to the order, and after it those that its branch becomes. */
static void split_block(Splitter *splitter, uint32_t block) {
  Function *function = splitter->function;
  Fork fork = fork_of(function, block);
  vec_push(splitter->graph->pool, &function->order, block);
  if (!fork.condition) return;
  splitter->graph->line = splitter->graph->lines.at[fork.condition];
  function->blocks.at[block].effects.count -= 2;
  end_block(splitter, fork);
  while (splitter->pending.count) {
    fork = vec_pop(&splitter->pending);
    vec_push(splitter->graph->pool, &function->order, fork.block);
    end_block(splitter, fork);
  }
}

void split_branches(Function *function) {
  bool has_junctions = false;
  vec_each(block, &function->order) has_junctions |= fork_of(function, *block).condition != 0;
  if (!has_junctions) return;
  Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  uint32_t *uses = NEW_ARRAY(pool, uint32_t, graph->nodes.count);
  function_count_uses(function, uses);
  Splitter splitter = {function, graph, pool, uses};
  IdList order = function->order;
  function->order = (IdList){0};
  vec_each(block, &order) split_block(&splitter, *block);
  vec_release(graph->pool, &order);
  pool_free(pool);
}
