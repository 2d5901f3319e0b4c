/* Constant folding, by the interpreter's own primitives. Flags are ignored, and arbitrary bits are
 * zero: both only make a value more defined. */
#include "run/fold.h"

#include "run/expand.h"
#include "run/primitive.h"

/* A meaning may compute at a multiple of its operands' width. */
enum { WIDEST_EXPANDED = MAX_INT_BITS / 4 };

static bool is_constant(const Graph *graph, Value value) {
  return value_op(graph, value) == OP_CONSTANT || value_op(graph, value) == OP_CONSTANT_FP;
}

static bool is_foldable(const Graph *graph, Value node) {
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) {
    OpId op = value_op(graph, operands.at[i]);
    if (!is_constant(graph, operands.at[i]) && op != OP_COND_CODE && op != OP_VALUE_TYPE)
      return false;
  }
  const Op *op = value_op_info(graph, node);
  if (op->instruction || op->properties & (OP_LEAF | OP_READS | OPS_ESSENTIAL)) return false;
  if (op->id >= GENERIC_OP_COUNT && !op->meaning) return false;
  for (uint32_t i = 0; i < node_span(graph, node); i++)
    if (!type_is(graph->engine, value_type(graph, node + i), KIND_INT | KIND_FLOAT)) return false;
  return true;
}

static bool fold_narrow(Graph *graph, Value node, const Primitive *primitive, Value *result) {
  Cell cells[3];
  const Cell *in[] = {cells, cells + 1, cells + 2};
  for (unsigned i = 0; i < primitive->arity; i++) {
    Value operand = node_operand(graph, node, i);
    cells[i] = (Cell){zero_extend(node_integer(graph, operand), value_bits(graph, operand))};
  }
  Cell out;
  if (!primitive_evaluate(primitive, in, 0, &out) || out.poison) return false;
  *result = graph_constant(graph, primitive->type, (int64_t)out.bits);
  return true;
}

/* Returns NULL if the value is undefined, or is made of more than constants and primitives. */
static const Cell *evaluate(const Graph *graph, Value value, Map *known) {
  const Cell *found = map_get(known, value).pointer;
  uint32_t bits = value_bits(graph, value);
  if (found || !bits) return found;
  Cell *out = NEW_ARRAY(graph->pool, Cell, cells_for_bits(bits));
  OpId op = value_op(graph, value);
  Primitive primitive;
  if (primitive_of(graph, value, &primitive)) {
    const Cell *in[3];
    for (unsigned i = 0; i < primitive.arity; i++)
      if (!(in[i] = evaluate(graph, node_operand(graph, value, i), known))) return NULL;
    if (!primitive_evaluate(&primitive, in, 0, out)) return NULL;
  } else if (is_constant(graph, value)) {
    wide_set_constant(out, graph, value);
  } else if (op == OP_UNDEF || op == OP_POISON) {
    out->poison = op == OP_POISON;
  } else {
    return NULL;
  }
  return map_entry(graph->pool, known, value)->pointer = out;
}

static bool fold_by_expanding(Graph *graph, Value node, Value *results, Pool *pool) {
  Graph scratch;
  graph_init(&scratch, graph->engine, pool);
  Expander expander = {&scratch, graph->engine->big_endian};
  Operands operands = node_operands(graph, node);
  Value *copies = NEW_ARRAY(pool, Value, operands.count);
  for (uint32_t i = 0; i < operands.count; i++)
    copies[i] = graph_remake(&scratch, graph, operands.at[i], NULL);
  Value copy = graph_remake(&scratch, graph, node, copies);
  scratch.nodes.at[copy].flags &= NODE_EFFECT;

  Map known = {0};
  const Cell *values[MAX_RESULTS];
  uint32_t count = node_span(graph, node);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = evaluate(&scratch, expand(&expander, copy + i), &known);
    if (!values[i] || values[i]->poison) return false;
  }
  vec_each(effect, &expander.effects)
    if (!evaluate(&scratch, *effect, &known)) return false;
  for (uint32_t i = 0; i < count; i++)
    results[i] = constant_of_cells(graph, value_type(graph, node + i), values[i]);
  return true;
}

static uint32_t widest_type(const Graph *graph, Value node) {
  uint32_t bits = value_bits(graph, node);
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) bits = MAX(bits, value_bits(graph, operands.at[i]));
  return bits;
}

bool fold_constants(Graph *graph, Value node, Value *results) {
  if (!is_foldable(graph, node)) return false;
  uint32_t bits = widest_type(graph, node);
  Primitive primitive;
  bool is_primitive = primitive_of(graph, node, &primitive);
  if (is_primitive && bits <= 64) return fold_narrow(graph, node, &primitive, results);
  if (!is_primitive && bits > WIDEST_EXPANDED) return false;
  Pool *scratch = pool_scratch(&graph->engine->context);
  bool is_folded = fold_by_expanding(graph, node, results, scratch);
  pool_free(scratch);
  return is_folded;
}
