/* Building a function's blocks, and walking what is live in it. */
#include "dag/module.h"
#include "dag/plain.h"

uint32_t function_add_block(Function *function) {
  uint32_t block = function->blocks.count;
  vec_push(function->graph.pool, &function->blocks, (Block){0});
  vec_push(function->graph.pool, &function->order, block);
  return block;
}

Value function_add_param(Function *function, uint32_t block, Type type) {
  Value param = graph_leaf(&function->graph, OP_PARAM, type, 0, 0);
  vec_push(function->graph.pool, &function->blocks.at[block].params, param);
  return param;
}

void function_add_effect(Function *function, uint32_t block, Value effect) {
  vec_push(function->graph.pool, &function->blocks.at[block].effects, effect);
}

static Value follow(const Value *forward, Value value) {
  while (forward && forward[value]) value = forward[value];
  return value;
}

typedef struct Visit {
  Value node;
  uint32_t next_operand;
} Visit;

typedef struct Walk {
  const Graph *graph;
  const Value *forward;
  Pool *pool;
  bool *seen;
  VEC(Visit) stack;
  ValueList order;
} Walk;

static void walk_from(Walk *walk, Value root) {
  if (walk->seen[root]) return;
  walk->seen[root] = true;
  vec_push(walk->pool, &walk->stack, (Visit){root, 0});
  while (walk->stack.count) {
    Visit *visit = &vec_last(&walk->stack);
    Operands operands = node_operands(walk->graph, visit->node);
    Value unseen = 0;
    while (!unseen && visit->next_operand < operands.count) {
      Value operand = follow(walk->forward, operands.at[visit->next_operand++]);
      Value node = value_node(walk->graph, operand);
      if (!walk->seen[node]) unseen = node;
    }
    if (unseen) {
      walk->seen[unseen] = true;
      vec_push(walk->pool, &walk->stack, (Visit){unseen, 0});
    } else {
      walk->order.at[walk->order.count++] = vec_pop(&walk->stack).node;
    }
  }
}

ValueList function_postorder(const Function *function, const Value *forward, Pool *pool) {
  uint32_t size = function->graph.nodes.count;
  Walk walk = {.graph = &function->graph, .forward = forward, .pool = pool};
  walk.seen = NEW_ARRAY(pool, bool, size);
  vec_reserve(pool, &walk.order, size);
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    vec_each(param, &block->params) walk_from(&walk, *param);
    vec_each(effect, &block->effects) walk_from(&walk, *effect);
  }
  pool_release(pool, walk.seen, size * sizeof(bool));
  vec_release(pool, &walk.stack);
  return walk.order;
}

const Value *function_compact_in(Function *function, const Value *forward, Pool *scratch) {
  Graph *old = &function->graph;
  ValueList live = function_postorder(function, forward, scratch);
  Value *moved = NEW_ARRAY(scratch, Value, old->nodes.count);
  ValueList operands = {0};
  Graph graph;
  graph_init(&graph, old->engine, old->pool);
  vec_reserve(graph.pool, &graph.nodes, live.count + live.count / 2);
  vec_reserve(graph.pool, &graph.lines, live.count + live.count / 2);
  vec_each(node, &live) {
    const Value *plain = graph_at(old, *node)->operands;
    if (node_is_plain(graph_at(old, *node))) {
      moved[*node] =
          graph_remake_plain(&graph, old, *node, moved[follow(forward, plain[0])],
                             moved[follow(forward, plain[1])], moved[follow(forward, plain[2])]);
      continue;
    }
    Operands before = node_operands(old, *node);
    vec_reserve(scratch, &operands, before.count);
    for (uint32_t i = 0; i < before.count; i++)
      operands.at[i] = moved[follow(forward, before.at[i])];
    Value copy = graph_remake(&graph, old, *node, operands.at);
    for (uint32_t i = 0; i < node_span(old, *node); i++) moved[*node + i] = copy + i;
  }
  vec_each(block, &function->blocks) {
    vec_each(param, &block->params) *param = moved[*param];
    vec_each(effect, &block->effects) *effect = moved[*effect];
    if (block->effects.count && !vec_last(&block->effects))
      block->params.count = block->effects.count = 0; /* it cannot be reached */
  }
  graph.argument_names = old->argument_names;
  graph_release(old);
  *old = graph;
  function->generation++;
  return moved;
}

void function_compact(Function *function, const Value *forward) {
  Pool *scratch = pool_scratch(&function->graph.engine->context);
  function_compact_in(function, forward, scratch);
  pool_free(scratch);
}

static inline void count_operands(const Graph *graph, Value node, uint32_t *uses) {
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) uses[operands.at[i]]++;
}

void function_count_uses(const Function *function, uint32_t *uses) {
  const Graph *graph = &function->graph;
  vec_each(id, &function->order) {
    vec_each(effect, &function->blocks.at[*id].effects)
      if (node_is_essential(graph, *effect)) count_operands(graph, *effect, uses);
  }
  bool is_used = false; /* carried down from a node's result stubs to the node */
  for (Value value = graph->nodes.count - 1; value; value--) {
    const Node *node = graph_at(graph, value);
    if (node_is_plain(node)) { /* operands that it lacks are 0 */
      if (!uses[value]) continue;
      uses[node->operands[0]]++;
      uses[node->operands[1]]++;
      if (node->operands[2]) uses[node->operands[2]]++;
      continue;
    }
    is_used |= uses[value] != 0;
    if (value_op(graph, value) == OP_RESULT) continue;
    if (is_used && !(node_is_effect(graph, value) && node_is_essential(graph, value)))
      count_operands(graph, value, uses);
    is_used = false;
  }
  uses[0] = 0;
}
