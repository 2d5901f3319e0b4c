/* Making formulas. Folding keeps them small, and often decides them outright. */
#include "verify/logic.h"

#include <stdlib.h>

#include "run/fold.h"
#include "run/primitive.h"

static bool is_literal(const Graph *graph, Value value, int64_t integer) {
  return value_is_small_constant(graph, value) && node_integer(graph, value) == integer;
}

/* Returns 0 if no identity applies. */
static Value identity(Graph *graph, OpId op, Value a, Value b) {
  bool is_zero = is_literal(graph, b, 0);
  bool is_ones = is_literal(graph, b, -1);
  switch (op) {
  case OP_AND: return is_zero ? b : is_ones || a == b ? a : 0;
  case OP_OR: return is_ones ? b : is_zero || a == b ? a : 0;
  case OP_XOR:
    if (value_op(graph, a) == OP_XOR && node_operand(graph, a, 1) == b)
      return node_operand(graph, a, 0);
    return is_zero ? a : 0;
  case OP_ADD:
  case OP_SUB:
  case OP_SHL:
  case OP_SRL:
  case OP_SRA: return is_zero ? a : 0;
  default: return 0;
  }
}

static Value simplify_select(Graph *graph, Value node) {
  Value condition = node_operand(graph, node, 0);
  Value a = node_operand(graph, node, 1);
  Value b = node_operand(graph, node, 2);
  if (a == b || logic_is(graph, condition, true)) return a;
  if (logic_is(graph, condition, false)) return b;
  if (value_type(graph, a) != TYPE_I1) return node;
  if (logic_is(graph, a, true)) return logic_or(graph, condition, b);
  return logic_is(graph, b, false) ? logic_and(graph, condition, a) : node;
}

Value simplify(Graph *graph, Value node) {
  Value folded;
  if (fold_constants(graph, node, &folded)) return folded;
  OpId op = value_op(graph, node);
  if (op == OP_SELECT) return simplify_select(graph, node);
  if (node_operands(graph, node).count < 2) return node;
  Value a = node_operand(graph, node, 0);
  Value b = node_operand(graph, node, 1);
  if (op == OP_SETCC && a == b && type_is(graph->engine, value_type(graph, a), KIND_INT))
    return logic_truth(graph, node_integer(graph, node_operand(graph, node, 2)) & IS_EQUAL);
  bool is_swapped =
      value_op(graph, a) == OP_CONSTANT || (value_op(graph, b) != OP_CONSTANT && a > b);
  if (is_swapped && op_info(graph->engine, op)->properties & OP_COMMUTATIVE && op != OP_FMA)
    return logic_binary(graph, op, b, a);
  folded = identity(graph, op, a, b);
  return folded ? folded : node;
}

Value logic_binary(Graph *graph, OpId op, Value a, Value b) {
  return simplify(graph, make_binary(graph, op, a, b));
}

Value logic_test(Graph *graph, CondCode code, Value a, Value b) {
  return simplify(graph, make_test(graph, code, a, b));
}

Value logic_select(Graph *graph, Value condition, Value a, Value b) {
  return simplify(graph, make_select(graph, condition, a, b));
}

Value logic_resize(Graph *graph, OpId extension, Type type, Value value) {
  if (value_type(graph, value) == type) return value;
  return simplify(graph, make_resize(graph, extension, type, value));
}

static int compare_values(const void *a, const void *b) {
  return *(const Value *)a < *(const Value *)b ? -1 : 1;
}

static void reach(const Graph *graph, Value value, Map *seen, ValueList *cone, Pool *pool) {
  if (value_type(graph, value) != TYPE_CHAIN && !map_entry(pool, seen, value)->value++)
    vec_push(pool, cone, value);
}

ValueList logic_cone(const Graph *graph, const Value *roots, uint32_t count, Pool *pool) {
  ValueList cone = {0};
  Map seen = {0};
  for (uint32_t i = 0; i < count; i++) reach(graph, roots[i], &seen, &cone, pool);
  for (uint32_t next = 0; next < cone.count; next++) {
    Operands operands = node_operands(graph, cone.at[next]);
    for (uint32_t i = 0; i < operands.count; i++) reach(graph, operands.at[i], &seen, &cone, pool);
  }
  if (cone.count) qsort(cone.at, cone.count, sizeof *cone.at, compare_values);
  return cone;
}
