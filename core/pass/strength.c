/* Strength reduction of innermost loops.
 *
 * A counter is a parameter that grows by a constant each round. What is computed from it by adding
 * invariants and multiplying by constants is a term, and grows by a constant too. A stream is a
 * term that serves only as an address, at constant offsets. If a counter is used for nothing but
 * streams and an exit test, each stream becomes a parameter, and the counter is shifted to end at
 * zero. */
#include "pass/pass.h"
#include "pass/usage.h"

enum { MAX_TERMS = 64, MAX_STREAMS = 5 };

typedef struct Term {
  Value value;
  uint32_t parent; /* the term that it is computed from */
  uint64_t stride;
  bool is_stream;
} Term;

typedef struct Loop {
  Usage *usage;
  Graph *graph;
  uint32_t header, latch;
  Value entry, back;     /* the edges to the header */
  ValueList first, next; /* their values, as they will be */

  /* The counter at hand. */
  Term terms[MAX_TERMS];
  uint32_t term_count, stream_count, irregular_count;
  Value test, tested, limit;
} Loop;

static bool is_invariant(const Loop *loop, Value value) {
  return loop->usage->facts[value].made >> 32 < loop->usage->flow.blocks[loop->header].enter;
}

/* Whether `user` is a term if `term` is, and by how much it then grows. */
static bool grows_with(const Loop *loop, Value user, const Term *term, uint64_t *stride) {
  const Graph *graph = loop->graph;
  Operands operands = node_operands(graph, user);
  if (operands.count != 2) return false;
  bool is_left = operands.at[0] == term->value;
  Value other = operands.at[is_left];
  uint64_t constant =
      value_is_small_constant(graph, other) ? (uint64_t)node_integer(graph, other) : 0;
  *stride = term->stride;
  if (!is_invariant(loop, other)) return false;
  switch (value_op(graph, user)) {
  case OP_ADD: return true;
  case OP_OR: return graph_at(graph, user)->flags & FLAG_DISJOINT;
  case OP_SUB: *stride = is_left ? *stride : -*stride; return true;
  case OP_MUL: *stride *= constant; return constant != 0;
  case OP_SHL: *stride <<= constant % 64; return is_left && constant && constant < 64;
  default: return false;
  }
}

/* Whether the value is used only as an address, and if so whether in every round. */
static bool is_stream(const Loop *loop, Value value, bool *is_regular) {
  const Usage *usage = loop->usage;
  each_user(usage, user, value) {
    Value access = user->node;
    if (is_offset_from(loop->graph, access, value) && !usage->facts[access].is_kept)
      access = usage->users.at[usage->facts[access].first_user].node;
    else if (!is_address_of(loop->graph, access, value))
      return false;
    *is_regular |= flow_dominates(&usage->flow, usage->facts[access].block, loop->latch);
  }
  return true;
}

static bool takes_as_test(Loop *loop, Value user, Value tested) {
  const Graph *graph = loop->graph;
  if (value_op(graph, user) != OP_SETCC || loop->test) return false;
  int64_t code = node_integer(graph, node_operand(graph, user, 2));
  loop->test = user;
  loop->tested = tested;
  loop->limit = node_operand(graph, user, node_operand(graph, user, 0) == tested);
  return (code == CC_EQ || code == CC_NE) && is_invariant(loop, loop->limit);
}

static uint32_t times_passed(const Loop *loop, Value value) {
  uint32_t count = 0;
  each_user(loop->usage, user, value) count += user->node == loop->back;
  return count;
}

/* Lists the counter's terms. Returns false if one is needed for something else. */
static bool find_terms(Loop *loop, Value counter, Value next) {
  loop->terms[0] = (Term){counter, 0, (uint64_t)constant_operand(loop->graph, next)};
  loop->term_count = 1;
  loop->stream_count = loop->irregular_count = loop->test = 0;
  for (uint32_t i = 0; i < loop->term_count; i++) {
    Term *term = &loop->terms[i];
    bool is_regular = false;
    term->is_stream = i && term->value != next && is_stream(loop, term->value, &is_regular);
    loop->stream_count += term->is_stream;
    loop->irregular_count += term->is_stream && !is_regular;
    if (term->is_stream) continue;
    each_user(loop->usage, user, term->value) {
      uint64_t stride;
      if (user->node == loop->back && term->value == next) continue;
      if ((!i || term->value == next) && takes_as_test(loop, user->node, term->value)) continue;
      if (loop->term_count == MAX_TERMS || !grows_with(loop, user->node, term, &stride))
        return false;
      loop->terms[loop->term_count++] = (Term){user->node, i, stride};
    }
  }
  return loop->test && times_passed(loop, next) == 1;
}

/* A term's value in the first round. Its flags are dropped, as that round may never reach it. */
static Value first_value(Loop *loop, const Term *term, const Value *values) {
  Graph *graph = loop->graph;
  Value parent = loop->terms[term->parent].value;
  Value left = node_operand(graph, term->value, 0), right = node_operand(graph, term->value, 1);
  OpId op = value_op(graph, term->value);
  return GRAPH_OP(graph, op == OP_OR ? OP_ADD : op, value_type(graph, parent),
                  left == parent ? values[term->parent] : left,
                  right == parent ? values[term->parent] : right);
}

static void reduce_counter(Loop *loop, uint32_t index) {
  Graph *graph = loop->graph;
  Usage *usage = loop->usage;
  Type type = value_type(graph, loop->terms->value);
  Value values[MAX_TERMS] = {loop->first.at[index]};
  for (uint32_t i = 1; i < loop->term_count; i++) {
    const Term *term = &loop->terms[i];
    values[i] = first_value(loop, term, values);
    if (!term->is_stream) continue;
    Value pointer = function_add_param(usage->function, loop->header, type);
    Value stride = graph_constant(graph, type, (int64_t)term->stride);
    vec_push(usage->pool, &loop->first, values[i]);
    vec_push(usage->pool, &loop->next, GRAPH_OP(graph, OP_ADD, type, pointer, stride));
    usage_forward(usage, term->value, pointer);
  }
  /* The shifted counter may wrap where the old one did not. */
  Value old_next = loop->next.at[index];
  Value next = GRAPH_OP(graph, OP_ADD, type, loop->terms->value, node_operand(graph, old_next, 1));
  Value zero = graph_constant(graph, type, 0);
  Value test = GRAPH_OP(graph, OP_SETCC, value_type(graph, loop->test),
                        loop->tested == old_next ? next : loop->tested, zero,
                        node_operand(graph, loop->test, 2));
  loop->first.at[index] = GRAPH_OP(graph, OP_SUB, type, values[0], loop->limit);
  loop->next.at[index] = next;
  if (test != loop->test) usage_forward(usage, loop->test, test);
}

static ValueList values_of(const Loop *loop, Value edge) {
  ValueList values = {0};
  Operands operands = node_operands(loop->graph, edge);
  for (uint32_t i = 0; i < operands.count; i++)
    vec_push(loop->usage->pool, &values, operands.at[i]);
  return values;
}

static Value edge_between(const Usage *usage, uint32_t from, uint32_t to) {
  ValueList edges = {0};
  block_edges(usage->function, from, usage->pool, &edges);
  vec_each(edge, &edges)
    if (edge_target(&usage->function->graph, *edge) == to) return *edge;
  return 0;
}

static bool is_worthwhile(const Loop *loop) {
  bool ends_at_zero =
      value_is_small_constant(loop->graph, loop->limit) && !node_integer(loop->graph, loop->limit);
  return loop->stream_count <= MAX_STREAMS && !loop->irregular_count &&
         (loop->stream_count || !ends_at_zero);
}

static void reduce_loop(Usage *usage, uint32_t header) {
  Graph *graph = &usage->function->graph;
  const uint32_t *from = usage->flow.blocks[header].predecessors.at;
  bool is_latch_first = flow_dominates(&usage->flow, header, from[0]);
  Loop loop = {usage, graph, header, from[!is_latch_first]};
  loop.entry = edge_between(usage, from[is_latch_first], header);
  loop.back = edge_between(usage, loop.latch, header);
  loop.first = values_of(&loop, loop.entry);
  loop.next = values_of(&loop, loop.back);
  bool has_changed = false;
  for (uint32_t i = 0, count = loop.first.count; i < count; i++) {
    Value counter = usage->function->blocks.at[header].params.at[i];
    if (value_type(graph, counter) != usage->function->module->pointer_type ||
        !is_offset_from(graph, loop.next.at[i], counter))
      continue;
    if (!usage->facts) usage_gather(usage);
    if (!find_terms(&loop, counter, loop.next.at[i]) || !is_worthwhile(&loop)) continue;
    graph->line = graph->lines.at[loop.test];
    reduce_counter(&loop, i);
    has_changed = true;
  }
  if (!has_changed) return;
  Value back = graph_edge(graph, header, loop.next.at, loop.next.count);
  usage_forward(usage, loop.entry, graph_edge(graph, header, loop.first.at, loop.first.count));
  if (back != loop.back) usage_forward(usage, loop.back, back);
}

static bool may_have_counter(const Graph *graph) {
  for (Value node = 1; node < graph->nodes.count; node++)
    if (value_op(graph, node) == OP_ADD &&
        value_op(graph, node_operand(graph, node, 0)) == OP_PARAM)
      return true;
  return false;
}

bool reduce_strength(Function *function) {
  if (!may_have_counter(&function->graph)) return false;
  Usage *usage = usage_new(function);
  const FlowBlock *blocks = usage->flow.blocks;
  bool *has_inner_loop = NEW_ARRAY(usage->pool, bool, function->blocks.count);
  vec_each(id, &function->order)
    if (blocks[*id].loop == *id && blocks[*id].outer_loop != (uint32_t)NO_BLOCK)
      has_inner_loop[blocks[*id].outer_loop] = true;
  vec_each(id, &function->order)
    if (blocks[*id].loop == *id && !has_inner_loop[*id] && blocks[*id].predecessors.count == 2)
      reduce_loop(usage, *id);
  return usage_finish(usage);
}
