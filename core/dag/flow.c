#include "dag/flow.h"

#define NONE ((uint32_t)NO_BLOCK)

void block_edges(const Function *function, uint32_t block, Pool *pool, ValueList *edges) {
  const Graph *graph = &function->graph;
  vec_each(effect, &function->blocks.at[block].effects) {
    if (!(value_op_info(graph, *effect)->properties & (OP_BRANCHES | OP_ENDS_BLOCK))) continue;
    Operands operands = node_operands(graph, *effect);
    for (uint32_t i = 0; i < operands.count; i++)
      if (value_op(graph, operands.at[i]) == OP_EDGE) vec_push(pool, edges, operands.at[i]);
  }
}

bool function_has_exit(const Function *function, OpId op) {
  vec_each(block, &function->order)
    if (value_op(&function->graph, vec_last(&function->blocks.at[*block].effects)) == op)
      return true;
  return false;
}

uint32_t block_reopen(Function *function, uint32_t block) {
  Graph *graph = &function->graph;
  ValueList *effects = &function->blocks.at[block].effects;
  if (!--effects->count || !(value_op_info(graph, vec_last(effects))->properties & OP_BRANCHES))
    return block;
  uint32_t rest = function_add_block(function);
  Value edge = graph_edge(graph, rest, NULL, 0);
  function_add_effect(function, block, GRAPH_OP(graph, OP_BR, TYPE_CHAIN, edge));
  return rest;
}

/* A block in the depth-first walk. Vertices are numbered in preorder from 1; 0 is none. */
typedef struct Vertex {
  uint32_t block, parent;
  uint32_t semi, dominator;
  uint32_t ancestor, best; /* the forest of Lengauer and Tarjan */
  uint32_t bucket, next_in_bucket;
} Vertex;

typedef struct Analysis {
  const Function *function;
  Pool *pool, *scratch;
  Flow flow;
  uint32_t *number; /* of each block's vertex */
  Vertex *vertices;
  uint32_t vertex_count;
  IdList stack;
} Analysis;

static uint32_t discover(Analysis *analysis, uint32_t block, uint32_t parent) {
  const Function *function = analysis->function;
  ValueList *edges = &analysis->stack;
  edges->count = 0;
  block_edges(function, block, analysis->scratch, edges);
  IdList *successors = &analysis->flow.blocks[block].successors;
  vec_reserve(analysis->pool, successors, edges->count);
  vec_each(edge, edges) successors->at[successors->count++] = edge_target(&function->graph, *edge);
  uint32_t v = analysis->number[block] = ++analysis->vertex_count;
  analysis->vertices[v] = (Vertex){.block = block, .parent = parent, .semi = v, .best = v};
  return v;
}

/* Takes successors last to first, so that reverse postorder has them first to last. */
static void walk_depth_first(Analysis *analysis) {
  Flow *flow = &analysis->flow;
  uint32_t block_count = analysis->function->blocks.count;
  uint32_t *taken = NEW_ARRAY(analysis->scratch, uint32_t, block_count);
  IdList postorder = {0};
  vec_reserve(analysis->scratch, &postorder, block_count);
  for (uint32_t v = discover(analysis, analysis->function->order.at[0], 0); v;) {
    uint32_t block = analysis->vertices[v].block;
    const IdList *successors = &flow->blocks[block].successors;
    if (taken[block] == successors->count) {
      postorder.at[postorder.count++] = block;
      v = analysis->vertices[v].parent;
      continue;
    }
    uint32_t next = successors->at[successors->count - ++taken[block]];
    if (!analysis->number[next]) v = discover(analysis, next, v);
  }
  vec_reserve(analysis->pool, &flow->reverse_postorder, postorder.count);
  while (postorder.count) {
    uint32_t block = vec_pop(&postorder);
    vec_push(analysis->pool, &flow->reverse_postorder, block);
    vec_each(next, &flow->blocks[block].successors)
      vec_push(analysis->pool, &flow->blocks[*next].predecessors, block);
  }
}

/* Returns the vertex of least semidominator on the forest's path to `v`, shortening the path. */
static uint32_t least_on_path(Analysis *analysis, uint32_t v) {
  Vertex *vertices = analysis->vertices;
  IdList *path = &analysis->stack;
  path->count = 0;
  for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor; u = vertices[u].ancestor)
    vec_push(analysis->scratch, path, u);
  while (path->count) {
    Vertex *u = &vertices[vec_pop(path)];
    const Vertex *above = &vertices[u->ancestor];
    if (vertices[above->best].semi < vertices[u->best].semi) u->best = above->best;
    u->ancestor = above->ancestor;
  }
  return vertices[v].best;
}

static void find_dominators(Analysis *analysis) {
  Vertex *vertices = analysis->vertices;
  FlowBlock *blocks = analysis->flow.blocks;
  for (uint32_t v = analysis->vertex_count; v > 1; v--) {
    Vertex *vertex = &vertices[v];
    vec_each(from, &blocks[vertex->block].predecessors) {
      uint32_t least = least_on_path(analysis, analysis->number[*from]);
      vertex->semi = MIN(vertex->semi, vertices[least].semi);
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = v;
    vertex->ancestor = vertex->parent;
    for (uint32_t w = vertices[vertex->parent].bucket; w; w = vertices[w].next_in_bucket) {
      uint32_t least = least_on_path(analysis, w);
      vertices[w].dominator = vertices[least].semi < vertices[w].semi ? least : vertex->parent;
    }
    vertices[vertex->parent].bucket = 0;
  }
  vertices[1].dominator = 1;
  for (uint32_t v = 1; v <= analysis->vertex_count; v++) {
    Vertex *vertex = &vertices[v];
    if (vertex->dominator != vertex->semi)
      vertex->dominator = vertices[vertex->dominator].dominator;
    blocks[vertex->block].dominator = vertices[vertex->dominator].block;
  }
}

/* Gives each block an interval as long as its subtree, inside its dominator's. */
static void number_dominator_tree(Analysis *analysis) {
  FlowBlock *blocks = analysis->flow.blocks;
  const IdList *order = &analysis->flow.reverse_postorder;
  uint32_t *descendants = NEW_ARRAY(analysis->scratch, uint32_t, analysis->function->blocks.count);
  for (uint32_t i = order->count - 1; i; i--)
    descendants[blocks[order->at[i]].dominator] += descendants[order->at[i]] + 1;
  blocks[order->at[0]].enter = blocks[order->at[0]].leave = 1;
  for (uint32_t i = 1; i < order->count; i++) {
    FlowBlock *block = &blocks[order->at[i]];
    FlowBlock *dominator = &blocks[block->dominator];
    block->dominator_depth = dominator->dominator_depth + 1;
    block->enter = block->leave = dominator->leave + 1;
    dominator->leave += descendants[order->at[i]] + 1;
  }
}

/* The header of the outermost loop yet found around the block, or the block itself. */
static uint32_t outermost(uint32_t *merged, uint32_t block) {
  while (merged[block] != block) block = merged[block] = merged[merged[block]];
  return block;
}

/* Walks back from the header's back edges. Inner loops are done, and each is crossed in one step.
 */
static void gather_loop(Analysis *analysis, uint32_t header, uint32_t *merged) {
  FlowBlock *blocks = analysis->flow.blocks;
  IdList *work = &analysis->stack;
  work->count = 0;
  vec_each(from, &blocks[header].predecessors)
    if (flow_dominates(&analysis->flow, header, *from)) vec_push(analysis->scratch, work, *from);
  if (work->count) blocks[header].loop = header;
  while (work->count) {
    uint32_t block = outermost(merged, vec_pop(work));
    if (block == header) continue;
    merged[block] = header;
    if (blocks[block].loop == block)
      blocks[block].outer_loop = header;
    else
      blocks[block].loop = header;
    vec_each(from, &blocks[block].predecessors) vec_push(analysis->scratch, work, *from);
  }
}

static void find_loops(Analysis *analysis) {
  FlowBlock *blocks = analysis->flow.blocks;
  const IdList *order = &analysis->flow.reverse_postorder;
  uint32_t *merged = NEW_ARRAY(analysis->scratch, uint32_t, analysis->function->blocks.count);
  vec_each(id, order) merged[*id] = *id;
  for (uint32_t i = order->count; i--;) gather_loop(analysis, order->at[i], merged);
  vec_each(id, order) {
    FlowBlock *block = &blocks[*id];
    bool is_header = block->loop == *id;
    uint32_t around = is_header ? block->outer_loop : block->loop;
    block->loop_depth = (around == NONE ? 0 : blocks[around].loop_depth) + is_header;
  }
}

Flow flow_analyze(const Function *function, Pool *pool) {
  uint32_t count = function->blocks.count;
  Pool *scratch = pool_new(pool);
  Analysis analysis = {.function = function,
                       .pool = pool,
                       .scratch = scratch,
                       .flow.blocks = NEW_ARRAY(pool, FlowBlock, count),
                       .number = NEW_ARRAY(scratch, uint32_t, count),
                       .vertices = NEW_ARRAY(scratch, Vertex, count + 1)};
  for (uint32_t i = 0; i < count; i++)
    analysis.flow.blocks[i] = (FlowBlock){.dominator = NONE, .loop = NONE, .outer_loop = NONE};
  walk_depth_first(&analysis);
  find_dominators(&analysis);
  number_dominator_tree(&analysis);
  find_loops(&analysis);
  pool_free(scratch);
  return analysis.flow;
}

static void orphan_label(Function *function, Block *block) {
  if (!block->label) return;
  Global *label = module_declare(function->module, block->label);
  label->kind = GLOBAL_ALIAS;
  label->linkage = LINKAGE_PRIVATE;
  label->aliasee = function->global->name;
  block->label = 0;
}

void function_order_blocks(Function *function) {
  Pool *scratch = pool_scratch(&function->graph.engine->context);
  Flow flow = flow_analyze(function, scratch);
  bool *placed = NEW_ARRAY(scratch, bool, function->blocks.count);
  IdList *order = &function->order;
  uint32_t kept = 0;
  vec_each(id, order) {
    uint32_t dominator = flow.blocks[*id].dominator;
    if (dominator == NONE) orphan_label(function, &function->blocks.at[*id]);
    if (dominator == NONE || placed[*id] || (kept && !placed[dominator])) continue;
    placed[*id] = true;
    order->at[kept++] = *id;
  }
  order->count = kept;
  if (kept != flow.reverse_postorder.count) {
    order->count = 0;
    vec_each(id, &flow.reverse_postorder) vec_push(function->graph.pool, order, *id);
  }
  pool_free(scratch);
}
