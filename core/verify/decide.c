/* Proving a formula impossible with decision diagrams, which settles most cases in less time than
 * it takes to write them out for a solver.
 *
 * Diagrams stay small under the right order of variables. Controls come first: shift amounts,
 * flags, and the constants of products. Then come the other variables, with bits of equal weight
 * together. What a formula demands of the controls alone is imposed on them before the rest is
 * built, so a shift is never built for amounts that do not matter. */
#include "verify/circuit.h"
#include "verify/logic.h"

enum {
  WIDEST_PRODUCT = 8,
  WEIGHT_SHIFT = 12,
  MOST_NODES = 1 << WEIGHT_SHIFT,
  DATA_LEVELS = 1 << 30
};

typedef struct Wire {
  const Bit *bits; /* NULL until it is built */
  bool is_control; /* it depends on controls alone */
  bool
      is_opaque; /* it is taken for a variable, which can only make the formula easier to satisfy */
} Wire;

typedef struct Decider {
  const Graph *graph;
  Pool *pool;
  Diagrams diagrams;
  ValueList cone;
  Wire *wires; /* by value */
  Bit care;
} Decider;

static bool is_constant(const Graph *graph, Value value) {
  return value_op(graph, value) == OP_CONSTANT || value_op(graph, value) == OP_CONSTANT_FP;
}

static bool is_product(OpId op) {
  return op >= OP_MUL && op <= OP_UREM;
}

static void find_controls(Decider *decider, ValueList constants) {
  const Graph *graph = decider->graph;
  Wire *wires = decider->wires;
  bool *is_factor = NEW_ARRAY(decider->pool, bool, graph->nodes.count);
  for (uint32_t i = decider->cone.count; i--;) {
    Value node = decider->cone.at[i];
    OpId op = value_op(graph, node);
    Operands operands = node_operands(graph, node);
    for (uint32_t j = 0; j < operands.count; j++) {
      wires[operands.at[j]].is_control |=
          wires[node].is_control || (j && op >= OP_SHL && op <= OP_SRA);
      is_factor[operands.at[j]] |= is_factor[node] || is_product(op);
    }
  }
  vec_each(constant, &constants) wires[*constant].is_control |= is_factor[*constant];
}

static void classify(Decider *decider, Value node) {
  const Graph *graph = decider->graph;
  Wire *wire = &decider->wires[node];
  Primitive primitive;
  if (!primitive_of(graph, node, &primitive)) {
    wire->is_control |= is_constant(graph, node) || value_bits(graph, node) == 1;
    return;
  }
  uint32_t controls = 0;
  for (unsigned i = 0; i < primitive.arity; i++)
    controls += decider->wires[node_operand(graph, node, i)].is_control;
  wire->is_opaque = (primitive.is_float && primitive.op != OP_SETCC) ||
                    (is_product(primitive.op) && !controls && primitive.bits > WIDEST_PRODUCT);
  wire->is_control = controls == primitive.arity && !wire->is_opaque;
}

static const Bit *variable_bits(Decider *decider, Value node, uint32_t position) {
  uint32_t count = value_bits(decider->graph, node);
  Bit *bits = NEW_ARRAY(decider->pool, Bit, count);
  Cell cells[MAX_CELLS];
  if (is_constant(decider->graph, node)) wide_set_constant(cells, decider->graph, node);
  for (uint32_t i = 0; i < count; i++) {
    /* The highest bits are tested first, so that adding one more to a chain of carries is one step.
     */
    uint32_t level = (decider->wires[node].is_control ? 0 : DATA_LEVELS) +
                     ((MAX_INT_BITS - i) << WEIGHT_SHIFT) + position;
    bits[i] = is_constant(decider->graph, node) ? wide_bit(cells, i)
                                                : bit_variable(&decider->diagrams, level);
    if (decider->wires[node].is_control)
      bits[i] = bit_constrain(&decider->diagrams, bits[i], decider->care);
  }
  return bits;
}

static const Bit *build(Decider *decider, Value node) {
  Wire *wire = &decider->wires[node];
  if (wire->bits) return wire->bits;
  Primitive primitive;
  if (wire->is_opaque || !primitive_of(decider->graph, node, &primitive)) {
    uint32_t position = 0;
    while (decider->cone.at[position] != node) position++;
    return wire->bits = variable_bits(decider, node, position);
  }
  const Bit *in[3] = {0};
  for (unsigned i = 0; i < primitive.arity; i++)
    in[i] = build(decider, node_operand(decider->graph, node, i));
  if (primitive.op == OP_MUL && decider->wires[node_operand(decider->graph, node, 0)].is_control)
    return wire->bits = circuit_of(&decider->diagrams, &primitive, (const Bit *[]){in[1], in[0]});
  return wire->bits = circuit_of(&decider->diagrams, &primitive, in);
}

/* A truth value, or its negation. */
typedef struct Literal {
  Value value;
  bool is_negated;
} Literal;

typedef VEC(Literal) LiteralList;

/* Appends the parts of a conjunction. */
static void flatten(Decider *decider, Literal literal, LiteralList *parts) {
  const Graph *graph = decider->graph;
  OpId op = value_op(graph, literal.value);
  if (op == OP_XOR && logic_is(graph, node_operand(graph, literal.value, 1), true)) {
    flatten(decider, (Literal){node_operand(graph, literal.value, 0), !literal.is_negated}, parts);
  } else if (op == (literal.is_negated ? OP_OR : OP_AND)) {
    for (uint32_t i = 0; i < 2; i++)
      flatten(decider, (Literal){node_operand(graph, literal.value, i), literal.is_negated}, parts);
  } else {
    vec_push(decider->pool, parts, literal);
  }
}

static Bit truth_of(Decider *decider, Literal literal) {
  Bit bit = *build(decider, literal.value);
  return literal.is_negated ? bit_not(&decider->diagrams, bit) : bit;
}

/* Returns false if the controls cannot meet their demands. */
static bool impose(Decider *decider, LiteralList demands) {
  Bit care = BIT_TRUE;
  vec_each(demand, &demands)
    if (decider->wires[demand->value].is_control)
      care = bit_and(&decider->diagrams, care, truth_of(decider, *demand));
  vec_each(node, &decider->cone) decider->wires[*node].bits = NULL;
  decider->care = care;
  return care != BIT_FALSE;
}

static bool is_conjunction_false(Decider *decider, LiteralList demands) {
  Bit all = BIT_TRUE;
  if (!impose(decider, demands)) return true;
  vec_each(demand, &demands)
    if (all && !decider->wires[demand->value].is_control)
      all = bit_and(&decider->diagrams, all, truth_of(decider, *demand));
  return all == BIT_FALSE;
}

bool is_impossible(const Graph *graph, Value formula, ValueList constants, uint64_t work) {
  Pool *pool = pool_scratch(&graph->engine->context);
  Decider decider = {graph,
                     pool,
                     diagrams_new(pool, work),
                     logic_cone(graph, &formula, 1, pool),
                     NEW_ARRAY(pool, Wire, graph->nodes.count),
                     BIT_TRUE};
  bool is_false = decider.cone.count < MOST_NODES;
  if (is_false) {
    find_controls(&decider, constants);
    vec_each(node, &decider.cone) classify(&decider, *node);
    LiteralList demands = {0};
    flatten(&decider, (Literal){formula}, &demands);
    is_false = is_conjunction_false(&decider, demands) && !decider.diagrams.is_exhausted;
  }
  pool_free(pool);
  return is_false;
}
