/* The blocks of machine code: the function's own, and one on each edge that may need copies. They
 * are first drafted under the function's ids, and then numbered in the order that code.h states. */
#include "dag/flow.h"
#include "machine/code.h"

enum { LOOP_TRIPS = 8 };

typedef struct Draft {
  CodeBlock block;
  uint32_t index;
  uint32_t size, cursor; /* of a loop header: its blocks, and the next index to give one */
  Value branch, edge;    /* the last instruction that led here, by which edge, ... */
  uint32_t landing;      /* ... and the block that it got */
} Draft;

typedef struct Drafter {
  Code *code;
  Flow flow;
  VEC(Draft) drafts;
  IdList sequence; /* reverse postorder, with each block followed by those on its edges */
} Drafter;

static void connect(Drafter *d, uint32_t from, uint32_t to) {
  vec_push(d->code->pool, &d->drafts.at[from].block.successors, to);
  vec_push(d->code->pool, &d->drafts.at[to].block.predecessors, from);
}

static uint32_t add_edge_block(Drafter *d, uint32_t source, Value edge) {
  Code *code = d->code;
  uint32_t target = edge_target(&code->graph, edge), id = d->drafts.count;
  const FlowBlock *to = &d->flow.blocks[target];
  bool enters_loop = to->loop == target && !flow_dominates(&d->flow, target, source);
  CodeBlock block = {.dominator = source, .loop = enters_loop ? to->outer_loop : to->loop};
  vec_push(code->pool, &block.effects, code_clone_node(code, edge));
  vec_push(code->pool, &d->drafts, (Draft){block});
  vec_push(code->pool, &d->sequence, id);
  connect(d, source, id);
  connect(d, id, target);
  return id;
}

/* An indirect branch does not name its targets, so it cannot be sent anywhere else. */
static bool names_its_edges(const Code *code, Value branch) {
  const Opcode *opcode = machine_opcode(code->machine, value_op(&code->graph, branch));
  if (!opcode || !opcode->op->variadic) return true;
  vec_each(form, &opcode->text.forms)
    vec_each(line, &form->lines)
      if (line->repeats_from) return true;
  return false;
}

/* Returns an edge that passes no values, for one of several ways out of a block. */
static Value bare_edge(Drafter *d, uint32_t source, Value branch, Value edge) {
  Code *code = d->code;
  uint32_t target = edge_target(&code->graph, edge), landing = target;
  const Draft *known = &d->drafts.at[target];
  bool has_values = node_operands(&code->graph, edge).count > 0;
  if (known->branch == branch && known->edge == edge) {
    landing = known->landing;
  } else if (!has_values && d->flow.blocks[target].predecessors.count == 1) {
    connect(d, source, target);
  } else if (names_its_edges(code, branch)) {
    landing = add_edge_block(d, source, edge);
  } else {
    if (has_values) code_fail(code, branch, "the edges of an indirect branch cannot pass values");
    code->has_fixed_edges = true;
    connect(d, source, target);
  }
  Draft *draft = &d->drafts.at[target];
  draft->branch = branch;
  draft->edge = edge;
  draft->landing = landing;

  Value bare = code_clone_node(code, edge);
  code->graph.nodes.at[bare].attrs = landing;
  code->graph.nodes.at[bare].inline_count = 0;
  return bare;
}

static Value draft_branch(Drafter *d, uint32_t id, Value branch) {
  Code *code = d->code;
  if (value_op(&code->graph, branch) == OP_BR) {
    Value edge = node_operand(&code->graph, branch, 0);
    if (d->flow.blocks[id].successors.count > 1) return bare_edge(d, id, branch, edge);
    connect(d, id, edge_target(&code->graph, edge));
    return code_clone_node(code, edge);
  }
  for (uint32_t i = 0; i < node_operands(&code->graph, branch).count; i++) {
    Value edge = node_operand(&code->graph, branch, i);
    if (value_op(&code->graph, edge) != OP_EDGE) continue;
    Value bare = bare_edge(d, id, branch, edge);
    code_operands(code, branch)[i] = bare;
  }
  return branch;
}

static void draft_block(Drafter *d, uint32_t id) {
  Code *code = d->code;
  const Block *own = &code->function->blocks.at[id];
  ValueList effects = own->effects;
  effects.at = pool_copy(code->pool, effects.at, effects.count * sizeof(Value));
  vec_push(code->pool, &d->sequence, id);
  for (uint32_t i = effects.count > 1 ? effects.count - 2 : 0; i < effects.count; i++)
    if (value_op_info(&code->graph, effects.at[i])->properties & (OP_BRANCHES | OP_ENDS_BLOCK))
      effects.at[i] = draft_branch(d, id, effects.at[i]);
  CodeBlock *block = &d->drafts.at[id].block;
  block->label = own->label;
  block->params = own->params;
  block->effects = effects;
  block->dominator = d->flow.blocks[id].dominator;
  block->loop = d->flow.blocks[id].loop;
  block->outer_loop = d->flow.blocks[id].outer_loop;
}

/* Each loop takes a run of indices from the loop around it, at the place of its header. */
static void number_drafts(Drafter *d) {
  Draft *drafts = d->drafts.at;
  for (uint32_t i = d->sequence.count; i--;) {
    Draft *draft = &drafts[d->sequence.at[i]];
    bool is_header = draft->block.loop == d->sequence.at[i];
    uint32_t around = is_header ? draft->block.outer_loop : draft->block.loop;
    draft->size++;
    if (around == NOWHERE) continue;
    drafts[around].size += draft->size;
    uint32_t *height = &drafts[around].block.loop_height;
    if (is_header) *height = MAX(*height, draft->block.loop_height + 1);
  }
  uint32_t top_cursor = 0;
  vec_each(id, &d->sequence) {
    Draft *draft = &drafts[*id];
    uint32_t around = draft->block.loop == *id ? draft->block.outer_loop : draft->block.loop;
    uint32_t *cursor = around == NOWHERE ? &top_cursor : &drafts[around].cursor;
    draft->index = *cursor;
    draft->cursor = *cursor + 1;
    draft->block.loop_end = *cursor += draft->size;
  }
}

static uint32_t index_of(const Drafter *d, uint32_t id) {
  return id == NOWHERE ? NOWHERE : d->drafts.at[id].index;
}

static void adopt_drafts(Drafter *d) {
  Code *code = d->code;
  vec_extend(code->pool, &code->blocks, d->sequence.count);
  vec_each(id, &d->sequence) {
    CodeBlock *block = &code->blocks.at[index_of(d, *id)];
    *block = d->drafts.at[*id].block;
    block->outer_loop = block->loop == *id ? index_of(d, block->outer_loop) : NOWHERE;
    block->loop = index_of(d, block->loop);
    block->dominator = index_of(d, block->dominator);
    vec_each(other, &block->successors) *other = index_of(d, *other);
    vec_each(other, &block->predecessors) *other = index_of(d, *other);
  }
  for (Value added = code->function->graph.nodes.count; added < code->graph.nodes.count; added++)
    code->graph.nodes.at[added].attrs = index_of(d, edge_target(&code->graph, added));
}

/* A block that is entered by one edge, loops aside, is dominated by the block on that edge. */
static uint32_t closest_dominator(const Code *code, uint32_t index) {
  const CodeBlock *block = &code->blocks.at[index];
  uint32_t entry = NOWHERE;
  vec_each(from, &block->predecessors) {
    if (block->loop == index && loop_holds(code, index, *from)) continue;
    if (entry != NOWHERE) return block->dominator;
    entry = *from;
  }
  return entry;
}

static void index_dominators(Code *code) {
  CodeBlock *blocks = code->blocks.at;
  for (uint32_t i = 1; i < code->blocks.count; i++) {
    blocks[i].dominator = closest_dominator(code, i);
    const CodeBlock *above = &blocks[blocks[i].dominator], *far = &blocks[above->skip];
    bool doubles = above->depth - far->depth == far->depth - blocks[far->skip].depth;
    blocks[i].depth = above->depth + 1;
    blocks[i].skip = doubles ? far->skip : blocks[i].dominator;
  }
  uint32_t *below = NEW_ARRAY(code->pool, uint32_t, code->blocks.count);
  for (uint32_t i = code->blocks.count; --i;) below[blocks[i].dominator] += below[i] + 1;
  blocks[0].leave = 1;
  for (uint32_t i = 1; i < code->blocks.count; i++) {
    uint32_t *next = &blocks[blocks[i].dominator].leave;
    blocks[i].enter = *next;
    blocks[i].leave = *next + 1;
    *next += below[i] + 1;
  }
}

uint32_t common_dominator(const Code *code, uint32_t a, uint32_t b) {
  while (!block_dominates(code, a, b)) {
    const CodeBlock *block = &code->blocks.at[a];
    a = block_dominates(code, block->skip, b) ? block->dominator : block->skip;
  }
  return a;
}

static float edge_weight(const Code *code, uint32_t from, uint32_t to) {
  const CodeBlock *next = &code->blocks.at[to];
  if (next->successors.count == 1) next = &code->blocks.at[next->successors.at[0]];
  if (value_op(&code->graph, vec_last(&next->effects)) == OP_UNREACHABLE) return 1.0F / 1024;
  uint32_t loop = code->blocks.at[from].loop;
  return loop != NOWHERE && !loop_holds(code, loop, to) ? 1.0F / (LOOP_TRIPS - 1) : 1;
}

/* However many exits a loop has, it is left no more often than it is entered. */
static float frequency_limit(const Code *code, uint32_t index) {
  const CodeBlock *above = &code->blocks.at[code->blocks.at[index].dominator];
  if (above->loop == NOWHERE || loop_holds(code, above->loop, index)) return above->frequency;
  return code->blocks.at[above->loop].frequency / LOOP_TRIPS;
}

static void estimate_frequencies(Code *code) {
  CodeBlock *blocks = code->blocks.at;
  blocks[0].frequency = 1;
  for (uint32_t i = 0; i < code->blocks.count; i++) {
    float frequency = MIN(blocks[i].frequency, frequency_limit(code, i)), total = 0;
    if (blocks[i].loop == i) frequency *= LOOP_TRIPS;
    blocks[i].frequency = frequency = MIN(MAX(frequency, 1e-9F), 1e15F);
    vec_each(to, &blocks[i].successors) total += edge_weight(code, i, *to);
    vec_each(to, &blocks[i].successors)
      if (*to > i) blocks[*to].frequency += frequency * edge_weight(code, i, *to) / total;
  }
}

static void copy_graph(Code *code) {
  const Graph *own = &code->function->graph;
  Graph *graph = &code->graph;
  *graph = (Graph){.engine = own->engine, .pool = code->pool};
  vec_reserve(code->pool, &graph->nodes, own->nodes.count + 4 * code->function->order.count + 16);
  graph->nodes.count = own->nodes.count;
  memcpy(graph->nodes.at, own->nodes.at, own->nodes.count * sizeof(Node));
  graph->spilled.at = pool_copy(code->pool, own->spilled.at, own->spilled.count * sizeof(Value));
  graph->spilled.count = graph->spilled.capacity = own->spilled.count;
}

void build_blocks(Code *code) {
  Drafter drafter = {code, flow_analyze(code->function, code->pool)};
  copy_graph(code);
  vec_reserve(code->pool, &drafter.drafts, 2 * code->function->blocks.count);
  vec_extend(code->pool, &drafter.drafts, code->function->blocks.count);
  vec_each(id, &drafter.flow.reverse_postorder) draft_block(&drafter, *id);
  number_drafts(&drafter);
  adopt_drafts(&drafter);
  vec_release(code->pool, &drafter.drafts);
  index_dominators(code);
  estimate_frequencies(code);
}
