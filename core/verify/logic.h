/* Formulas: graphs of primitives over variables, in which nothing is poison or undefined and there
 * is no memory. Those notions become formulas of their own here, so the tests and the solver need
 * know nothing of them. A truth value is an i1.
 *
 * A variable is a `param` leaf. What a formula yields for a shift out of range or a division by
 * zero is left open, as it is then poison or undefined and nothing looks at it. */
#ifndef RW_VERIFY_LOGIC_H
#define RW_VERIFY_LOGIC_H

#include "run/expand.h"

/* These make nodes as run/compose.h does, but fold what they can. */
Value simplify(Graph *graph, Value node);
Value logic_binary(Graph *graph, OpId op, Value a, Value b);
Value logic_test(Graph *graph, CondCode code, Value a, Value b);
Value logic_select(Graph *graph, Value condition, Value a, Value b);
Value logic_resize(Graph *graph, OpId extension, Type type, Value value);

static inline Value logic_truth(Graph *graph, bool truth) {
  return graph_constant(graph, TYPE_I1, truth);
}

static inline bool logic_is(const Graph *graph, Value value, bool truth) {
  return value_is_small_constant(graph, value) && !node_integer(graph, value) == !truth;
}

static inline Value logic_and(Graph *graph, Value a, Value b) {
  return logic_binary(graph, OP_AND, a, b);
}

static inline Value logic_or(Graph *graph, Value a, Value b) {
  return logic_binary(graph, OP_OR, a, b);
}

static inline Value logic_not(Graph *graph, Value a) {
  return logic_binary(graph, OP_XOR, a, constant_like(graph, a, -1));
}

static inline Value logic_test_with(Graph *graph, CondCode code, Value a, int64_t b) {
  return logic_test(graph, code, a, constant_like(graph, a, b));
}

static inline Value logic_variable(Graph *graph, Type type) {
  return graph_leaf(graph, OP_PARAM, type, 0, 0);
}

/* The nodes that the roots depend on, the roots too, operands first. */
ValueList logic_cone(const Graph *graph, const Value *roots, uint32_t count, Pool *pool);

/* A scalar that may be poison. */
typedef struct Scalar {
  Value bits, poison;
} Scalar;

typedef struct Byte {
  Value address;
  Scalar content;
} Byte;

typedef VEC(Byte) ByteList;

/* What a pattern and its result both start from. */
typedef struct World {
  Graph *graph;
  bool big_endian;
  bool has_poison; /* inputs may be poison */
  Map inputs;      /* Scalars, by leaf */
  Map choices;     /* the variable for each `undef` and `freeze` that may be anything */
  ByteList memory; /* the bytes that were asked for */
  Value unknown;   /* a node that has no meaning, and so stands for any function */
} World;

/* One run, of a pattern or of its result. */
typedef struct Trace {
  World *world;
  /* Gives the bits of an `undef` or a `freeze` that the world has no variable for. If this is NULL,
   * the world gets one. */
  Value (*choose)(struct Trace *trace, Type type);
  void *data;

  Map scalars;
  uint32_t choice_count;
  Value undefined;  /* whether the behaviour is */
  Value misaligned; /* whether an access has less alignment than it claims */
  ValueList read;   /* addresses of bytes */
  ByteList written;
  ValueList ordered; /* the volatile and atomic accesses */
  ValueList opaque;  /* the effects that are not modelled, such as calls */
  bool rounds;       /* it does arithmetic on floats, which may yield any NaN */
  Value exit;        /* an i32: 0, or one more than the target of the edge that is taken */
} Trace;

/* Runs expanded effects. The trace must be zero but for its first three fields. */
void trace_run(Trace *trace, ValueList effects);
/* The formulas for a scalar that has been expanded. */
Scalar trace_value(Trace *trace, Value value);
/* Makes those of each lane. */
void trace_lanes(Trace *trace, Value value);
/* The byte at an address as the trace leaves it. */
Scalar trace_byte(Trace *trace, Value address);
Value same_address(Graph *graph, Value a, Value b);

#endif
