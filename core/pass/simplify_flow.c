/* Tidying control flow, in one linear round. Values are replaced through a forwarding table, which
 * function_compact applies at the end. */
#include "dag/flow.h"
#include "pass/pass.h"

/* Each sweep for redundant parameters goes the other way than the last, so few are needed. */
enum { MAX_SWEEPS = 8 };

typedef struct Simplifier {
  Function *function;
  Graph *graph;
  Pool *pool;
  ValueList operands;
  ValueList forward;
  ValueList edges, *incoming; /* all edges; and by block, those that lead to it */
  bool has_params;
} Simplifier;

static Value exit_of(const Simplifier *simplifier, uint32_t block) {
  return vec_last(&simplifier->function->blocks.at[block].effects);
}

/* The conditional branch before the block's exit, or 0. */
static Value branch_of(const Simplifier *simplifier, uint32_t block) {
  const ValueList *effects = &simplifier->function->blocks.at[block].effects;
  if (effects->count < 2) return 0;
  Value branch = effects->at[effects->count - 2];
  return value_op_info(simplifier->graph, branch)->properties & OP_BRANCHES ? branch : 0;
}

/* The edge of a `br`, or 0. */
static Value jump_edge(const Graph *graph, Value exit) {
  if (value_op(graph, exit) != OP_BR) return 0;
  return value_op(graph, node_operand(graph, exit, 0)) == OP_EDGE ? node_operand(graph, exit, 0)
                                                                  : 0;
}

/* Branches */

/* The only edge that a switch or a table can take, or 0. */
static Value certain_edge(const Graph *graph, Value exit) {
  Operands operands = node_operands(graph, exit);
  bool is_switch = value_op(graph, exit) == OP_SWITCH;
  if ((!is_switch && value_op(graph, exit) != OP_BR_TABLE) || operands.count < 2) return 0;
  Value chooser = operands.at[0];
  if (is_switch && value_op(graph, chooser) == OP_CONSTANT) {
    for (uint32_t i = 2; i < operands.count; i += 2)
      if (operands.at[i] == chooser) return operands.at[i + 1];
    return operands.at[1];
  }
  if (value_is_small_constant(graph, chooser)) {
    uint64_t index = (uint64_t)node_integer(graph, chooser);
    return index < operands.count - 1 ? operands.at[1 + index] : 0;
  }
  for (uint32_t i = 1; i < operands.count; i += 1 + is_switch)
    if (operands.at[i] != operands.at[1]) return 0;
  return operands.at[1];
}

/* What the condition is the opposite of, or 0. */
static Value negated(const Graph *graph, Value condition) {
  if (value_op(graph, condition) != OP_XOR) return 0;
  Value inner = node_operand(graph, condition, 0);
  Value mask = node_operand(graph, condition, 1);
  if (!value_is_small_constant(graph, mask)) return 0;
  if (value_type(graph, condition) == TYPE_I1) return node_integer(graph, mask) ? inner : 0;
  return value_op(graph, inner) == OP_SETCC && node_integer(graph, mask) == 1 ? inner : 0;
}

static void end_with_jump(Simplifier *simplifier, uint32_t block, Value edge) {
  simplifier->graph->line = simplifier->graph->lines.at[exit_of(simplifier, block)];
  Value jump = GRAPH_OP(simplifier->graph, OP_BR, TYPE_CHAIN, edge);
  vec_last(&simplifier->function->blocks.at[block].effects) = jump;
}

/* Makes one simplification of the way out of the block, if there is any. */
static bool fold_exit(Simplifier *simplifier, uint32_t block) {
  Graph *graph = simplifier->graph;
  Value exit = exit_of(simplifier, block);
  Value certain = certain_edge(graph, exit);
  if (certain) {
    end_with_jump(simplifier, block, certain);
    return true;
  }
  Value branch = branch_of(simplifier, block);
  if (value_op(graph, branch) != OP_BRCOND) return false;
  ValueList *effects = &simplifier->function->blocks.at[block].effects;
  Value condition = node_operand(graph, branch, 0);
  Value taken = node_operand(graph, branch, 1);
  Value otherwise = jump_edge(graph, exit);
  if (value_op(graph, condition) == OP_CONSTANT || taken == otherwise) {
    bool is_never = value_is_small_constant(graph, condition) && !node_integer(graph, condition);
    effects->at[--effects->count - 1] = exit;
    if (!is_never) end_with_jump(simplifier, block, taken);
    return true;
  }
  Value opposite = negated(graph, condition);
  if (!otherwise || !opposite) return false;
  effects->at[effects->count - 2] =
      graph_remake(graph, graph, branch, (Value[]){opposite, otherwise});
  end_with_jump(simplifier, block, taken);
  return true;
}

static bool fold_exits(Simplifier *simplifier) {
  bool changed = false;
  vec_each(block, &simplifier->function->order)
    while (fold_exit(simplifier, *block)) changed = true;
  return changed;
}

/* Empty blocks */

/* The edge out of a block that does nothing else, or 0. A block whose edge carries a computation
 * stays, as the place where that is done. */
static Value bypass_of(const Simplifier *simplifier, uint32_t id) {
  const Graph *graph = simplifier->graph;
  const Block *block = &simplifier->function->blocks.at[id];
  if (block->effects.count != 1 || block->params.count || block->label) return 0;
  Value edge = jump_edge(graph, block->effects.at[0]);
  Operands values = node_operands(graph, edge);
  for (uint32_t i = 0; i < values.count; i++) {
    Value node = value_node(graph, values.at[i]);
    if (node_operands(graph, node).count && !node_is_effect(graph, node)) return 0;
  }
  return edge;
}

/* For each empty block, the edge at the far end of its run of empty blocks. NULL if none is. */
static Value *find_bypasses(Simplifier *simplifier) {
  const Function *function = simplifier->function;
  Value *bypasses = NULL;
  bool *seen = NULL;
  IdList run = {0};
  for (uint32_t i = 1; i < function->order.count; i++) {
    uint32_t block = function->order.at[i];
    if (!bypass_of(simplifier, block)) continue;
    if (!bypasses) {
      bypasses = NEW_ARRAY(simplifier->pool, Value, function->blocks.count);
      seen = NEW_ARRAY(simplifier->pool, bool, function->blocks.count);
    }
    Value last = 0;
    for (Value edge; !seen[block] && (edge = bypass_of(simplifier, block)); last = edge) {
      seen[block] = true;
      vec_push(simplifier->pool, &run, block);
      block = edge_target(simplifier->graph, edge);
    }
    if (bypasses[block]) last = bypasses[block];
    while (run.count) bypasses[vec_pop(&run)] = last;
  }
  return bypasses;
}

static bool redirect(Simplifier *simplifier, Value *exit, const Value *bypasses) {
  Graph *graph = simplifier->graph;
  OpId op = value_op(graph, *exit);
  if (op == OP_BRIND) return false;
  bool may_carry_values = op == OP_BR || op == OP_BRCOND || op == OP_SWITCH;
  Operands old = node_operands(graph, *exit);
  vec_reserve(simplifier->pool, &simplifier->operands, old.count);
  Value *operands = simplifier->operands.at;
  bool changed = false;
  for (uint32_t i = 0; i < old.count; i++) {
    Value bypass =
        value_op(graph, old.at[i]) == OP_EDGE ? bypasses[edge_target(graph, old.at[i])] : 0;
    operands[i] =
        bypass && (may_carry_values || !node_operands(graph, bypass).count) ? bypass : old.at[i];
    changed |= operands[i] != old.at[i];
  }
  if (changed) *exit = graph_remake(graph, graph, *exit, operands);
  return changed;
}

static bool skip_empty_blocks(Simplifier *simplifier) {
  const Value *bypasses = find_bypasses(simplifier);
  if (!bypasses) return false;
  bool changed = false;
  vec_each(block, &simplifier->function->order) {
    Value *exit = &vec_last(&simplifier->function->blocks.at[*block].effects);
    if (branch_of(simplifier, *block)) changed |= redirect(simplifier, exit - 1, bypasses);
    changed |= redirect(simplifier, exit, bypasses);
  }
  return changed;
}

/* Parameters */

static void find_edges(Simplifier *simplifier) {
  const Function *function = simplifier->function;
  Pool *pool = simplifier->pool;
  vec_each(block, &function->order) {
    block_edges(function, *block, pool, &simplifier->edges);
    simplifier->has_params |= function->blocks.at[*block].params.count != 0;
  }
  ValueList *incoming = simplifier->incoming = NEW_ARRAY(pool, ValueList, function->blocks.count);
  vec_each(edge, &simplifier->edges) incoming[edge_target(simplifier->graph, *edge)].capacity++;
  Value *room = NEW_ARRAY(pool, Value, simplifier->edges.count);
  vec_each(block, &function->order) {
    incoming[*block].at = room;
    room += incoming[*block].capacity;
  }
  vec_each(edge, &simplifier->edges) {
    ValueList *list = &incoming[edge_target(simplifier->graph, *edge)];
    list->at[list->count++] = *edge;
  }
  vec_extend(pool, &simplifier->forward, simplifier->graph->nodes.count);
}

static Value resolve(Simplifier *simplifier, Value value) {
  Value *forward = simplifier->forward.at;
  Value end = value;
  while (forward[end]) end = forward[end];
  while (value != end) {
    Value next = forward[value];
    forward[value] = end;
    value = next;
  }
  return end;
}

/* The one value, besides itself, that a parameter ever gets, or 0. */
static Value sole_input(Simplifier *simplifier, uint32_t block, uint32_t index) {
  Value param = simplifier->function->blocks.at[block].params.at[index];
  Value sole = 0;
  vec_each(edge, &simplifier->incoming[block]) {
    Value input = resolve(simplifier, node_operand(simplifier->graph, *edge, index));
    if (input == param || input == sole) continue;
    if (sole) return 0;
    sole = input;
  }
  return sole;
}

static void forward_redundant_params(Simplifier *simplifier) {
  const IdList *order = &simplifier->function->order;
  Value *forward = simplifier->forward.at;
  bool changed = true;
  for (unsigned sweep = 0; changed && sweep < MAX_SWEEPS; sweep++) {
    changed = false;
    for (uint32_t i = 0; i < order->count; i++) {
      uint32_t block = order->at[sweep % 2 ? order->count - 1 - i : i];
      const ValueList *params = &simplifier->function->blocks.at[block].params;
      for (uint32_t k = 0; k < params->count; k++) {
        if (forward[params->at[k]]) continue;
        forward[params->at[k]] = sole_input(simplifier, block, k);
        changed |= forward[params->at[k]] != 0;
      }
    }
  }
}

typedef struct ParamPlace {
  uint32_t block, index;
} ParamPlace;

typedef struct Marker {
  Simplifier *simplifier;
  bool *live;
  ValueList work;
} Marker;

static inline void mark(Marker *marker, Value value) {
  Value node = value_node(marker->simplifier->graph, resolve(marker->simplifier, value));
  if (marker->live[node]) return;
  marker->live[node] = true;
  marker->work.at[marker->work.count++] = node;
}

/* Finds the nodes that essential effects need. A value on an edge is needed only if its parameter
 * is, so a cycle of parameters that only feed each other is dead. */
static bool *find_live_nodes(Simplifier *simplifier) {
  const Graph *graph = simplifier->graph;
  Pool *pool = simplifier->pool;
  Marker marker = {simplifier, NEW_ARRAY(pool, bool, graph->nodes.count)};
  vec_reserve(pool, &marker.work, graph->nodes.count);
  ParamPlace *places = NEW_ARRAY(pool, ParamPlace, graph->nodes.count);
  vec_each(id, &simplifier->function->order) {
    const Block *block = &simplifier->function->blocks.at[*id];
    for (uint32_t i = 0; i < block->params.count; i++)
      places[block->params.at[i]] = (ParamPlace){*id, i};
    vec_each(effect, &block->effects)
      if (node_is_essential(graph, *effect)) mark(&marker, *effect);
  }
  while (marker.work.count) {
    Value node = vec_pop(&marker.work);
    if (value_op(graph, node) == OP_PARAM) {
      vec_each(edge, &simplifier->incoming[places[node].block])
        mark(&marker, node_operand(graph, *edge, places[node].index));
    } else if (value_op(graph, node) != OP_EDGE) {
      Operands operands = node_operands(graph, node);
      for (uint32_t i = 0; i < operands.count; i++) mark(&marker, operands.at[i]);
    }
  }
  return marker.live;
}

static void keep_live(ValueList *nodes, const bool *live) {
  uint32_t kept = 0;
  vec_each(node, nodes)
    if (live[*node]) nodes->at[kept++] = *node;
  nodes->count = kept;
}

static void narrow_edge(Simplifier *simplifier, Value edge, const bool *live) {
  Graph *graph = simplifier->graph;
  uint32_t target = edge_target(graph, edge);
  const ValueList *params = &simplifier->function->blocks.at[target].params;
  ValueList *values = &simplifier->operands;
  values->count = 0;
  for (uint32_t i = 0; i < params->count; i++)
    if (live[params->at[i]]) vec_push(simplifier->pool, values, node_operand(graph, edge, i));
  if (values->count == params->count) return;
  graph->line = graph->lines.at[edge];
  simplifier->forward.at[edge] = graph_edge(graph, target, values->at, values->count);
}

static bool remove_params(Simplifier *simplifier) {
  Function *function = simplifier->function;
  forward_redundant_params(simplifier);
  const bool *live = find_live_nodes(simplifier);
  bool has_dead = false;
  vec_each(block, &function->order)
    vec_each(param, &function->blocks.at[*block].params) has_dead |= !live[*param];
  if (!has_dead) return false;
  vec_each(edge, &simplifier->edges) narrow_edge(simplifier, *edge, live);
  vec_extend(simplifier->pool, &simplifier->forward, simplifier->graph->nodes.count);
  vec_each(block, &function->order) {
    keep_live(&function->blocks.at[*block].params, live);
    keep_live(&function->blocks.at[*block].effects, live);
  }
  return true;
}

/* Merging */

/* The block that always and only follows this one, or NULL. */
static Block *sole_successor(const Simplifier *simplifier, uint32_t block) {
  Value edge = jump_edge(simplifier->graph, exit_of(simplifier, block));
  if (!edge || branch_of(simplifier, block)) return NULL;
  uint32_t target = edge_target(simplifier->graph, edge);
  Block *next = &simplifier->function->blocks.at[target];
  return simplifier->incoming[target].count == 1 && !next->label && !next->params.count ? next
                                                                                        : NULL;
}

static bool merge_blocks(Simplifier *simplifier) {
  Function *function = simplifier->function;
  uint32_t kept = 0;
  vec_each(id, &function->order) {
    ValueList *effects = &function->blocks.at[*id].effects;
    if (!effects->count) continue;
    for (Block *next; (next = sole_successor(simplifier, *id)); next->effects.count = 0) {
      effects->count--;
      vec_each(effect, &next->effects) function_add_effect(function, *id, *effect);
    }
    function->order.at[kept++] = *id;
  }
  bool changed = kept != function->order.count;
  function->order.count = kept;
  return changed;
}

bool simplify_flow(Function *function) {
  if (function->order.count < 2 || function->uses_unknown) return false;
  Simplifier simplifier = {.function = function,
                           .graph = &function->graph,
                           .pool = pool_scratch(&function->graph.engine->context)};
  bool skipped = skip_empty_blocks(&simplifier);
  bool changed = fold_exits(&simplifier);
  if (skipped || changed) function_order_blocks(function);
  find_edges(&simplifier);
  changed |= simplifier.has_params && remove_params(&simplifier);
  changed |= merge_blocks(&simplifier);
  if (skipped || changed) function_compact(function, simplifier.forward.at);
  pool_free(simplifier.pool);
  return changed;
}
