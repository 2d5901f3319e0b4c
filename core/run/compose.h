/* Shorthand for making nodes, for code that spells out what something means. */
#ifndef RW_RUN_COMPOSE_H
#define RW_RUN_COMPOSE_H

#include "dag/graph.h"

static inline uint32_t value_bits(const Graph *graph, Value value) {
  return type_bits(graph->engine, value_type(graph, value));
}

static inline Value make_binary(Graph *graph, OpId op, Value a, Value b) {
  return GRAPH_OP(graph, op, value_type(graph, a), a, b);
}

static inline Value constant_like(Graph *graph, Value model, int64_t integer) {
  return graph_constant(graph, value_type(graph, model), integer);
}

static inline Value make_binary_with(Graph *graph, OpId op, Value a, int64_t b) {
  return make_binary(graph, op, a, constant_like(graph, a, b));
}

static inline Value make_test(Graph *graph, CondCode code, Value a, Value b) {
  return GRAPH_OP(graph, OP_SETCC, TYPE_I1, a, b,
                  graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, code));
}

static inline Value make_test_with(Graph *graph, CondCode code, Value a, int64_t b) {
  return make_test(graph, code, a, constant_like(graph, a, b));
}

static inline Value make_select(Graph *graph, Value condition, Value a, Value b) {
  return GRAPH_OP(graph, OP_SELECT, value_type(graph, a), condition, a, b);
}

static inline Value make_poison(Graph *graph, Type type) {
  return graph_leaf(graph, OP_POISON, type, 0, 0);
}

static inline Value poison_if(Graph *graph, Value condition, Value value) {
  return make_select(graph, condition, make_poison(graph, value_type(graph, value)), value);
}

/* An `undef` that is independent of those with other numbers. */
static inline Value make_arbitrary(Graph *graph, Type type, int64_t number) {
  return graph_leaf(graph, OP_UNDEF, type, 0, number);
}

/* Converts by `op`, unless the value has the type already. */
static inline Value make_cast(Graph *graph, OpId op, Type type, Value value) {
  return value_type(graph, value) == type ? value : GRAPH_OP(graph, op, type, value);
}

/* Truncates, or extends by `extension`, or does nothing. */
static inline Value make_resize(Graph *graph, OpId extension, Type type, Value value) {
  bool narrows = type_bits(graph->engine, type) < value_bits(graph, value);
  return make_cast(graph, narrows ? OP_TRUNC : extension, type, value);
}

static inline Value as_integer(Graph *graph, Value value) {
  return make_cast(graph, OP_BITCAST, type_int(graph->engine, value_bits(graph, value)), value);
}

/* Whether an unsigned integer equals, or is below, a number that its type may be too narrow for. */
static inline Value make_index_test(Graph *graph, CondCode code, Value index, uint32_t number) {
  if (value_bits(graph, index) < 32) index = make_cast(graph, OP_ZEXT, TYPE_I32, index);
  return make_test_with(graph, code, index, number);
}

#endif
