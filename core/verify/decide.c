/* Proving a formula impossible with decision diagrams, which settles most cases in less time than
 * it takes to write them out for a solver.
 *
 * Diagrams stay small under the right order of variables. Controls come first: shift amounts,
 * flags, and the constants of products. Then come the other variables, with bits of equal weight
 * together. What a formula demands of the controls alone is imposed on them before the rest is
 * built, so a shift is never built for amounts that do not matter.
 *
 * No order suits a product, or a sum of shifted values. Such a node may be opaque: a variable,
 * which is the same wherever the operands are. That can only make a formula easier to satisfy. */
#include "verify/circuit.h"
#include "verify/logic.h"

enum {
  WIDEST_PRODUCT = 8,
  WEIGHT_SHIFT = 12,
  MOST_NODES = 1 << WEIGHT_SHIFT,
  DATA_LEVELS = 1 << 30
};

/* They are tried in this order, each if the formula has anything that it would treat specially. */
typedef enum Strategy {
  ABSTRACT,    /* all arithmetic on two variables is opaque */
  INTERLEAVED, /* only flags are controls, for when no other variable is shifted by one */
  CONTROLLED,
  STRATEGY_COUNT,
} Strategy;

typedef struct Wire {
  const Bit *bits; /* NULL until it is built */
  bool is_control; /* it depends on controls alone */
  bool is_opaque;
} Wire;

typedef struct Application {
  Primitive primitive;
  const Bit *in[3], *out;
} Application;

typedef struct Decider {
  const Graph *graph;
  Pool *pool;
  Strategy strategy;
  Diagrams diagrams;
  ValueList cone;
  Wire *wires; /* by value */
  Bit care;
  VEC(Application) opaque;
} Decider;

static bool is_constant(const Graph *graph, Value value) {
  return value_op(graph, value) == OP_CONSTANT || value_op(graph, value) == OP_CONSTANT_FP;
}

static bool is_product(OpId op) {
  return op >= OP_MUL && op <= OP_UREM;
}

static bool is_shift(OpId op) {
  return op >= OP_SHL && op <= OP_SRA;
}

static Wire *operand_wire(const Decider *decider, Value node, uint32_t index) {
  return &decider->wires[node_operand(decider->graph, node, index)];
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
      wires[operands.at[j]].is_control |= wires[node].is_control || (j && is_shift(op));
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
  uint32_t constants = 0;
  for (unsigned i = 0; i < primitive.arity; i++) {
    controls += operand_wire(decider, node, i)->is_control;
    constants += is_constant(graph, node_operand(graph, node, i));
  }
  bool is_arithmetic =
      primitive.op >= OP_ADD && primitive.op <= OP_UREM && controls < primitive.arity;
  bool is_hard = decider->strategy == ABSTRACT
                     ? is_arithmetic && !constants
                     : is_product(primitive.op) && !controls && primitive.bits > WIDEST_PRODUCT;
  wire->is_opaque = is_hard || (primitive.is_float && primitive.op != OP_SETCC);
  wire->is_control = controls == primitive.arity && !wire->is_opaque;
}

/* Sets up the wires. Returns whether the strategy is worth trying. */
static bool prepare(Decider *decider, ValueList constants) {
  const Graph *graph = decider->graph;
  bool has_opaque = false;
  bool has_control = false;
  bool needs_control = false;
  find_controls(decider, constants);
  vec_each(node, &decider->cone) {
    OpId op = value_op(graph, *node);
    classify(decider, *node);
    Wire wire = decider->wires[*node];
    has_opaque |= wire.is_opaque;
    has_control |= wire.is_control && op == OP_PARAM && value_bits(graph, *node) > 1;
    needs_control |= !wire.is_control && (is_shift(op) || is_product(op)) &&
                     !is_constant(graph, node_operand(graph, *node, 1));
  }
  if (decider->strategy != INTERLEAVED) return decider->strategy == CONTROLLED || has_opaque;
  vec_each(node, &decider->cone) {
    decider->wires[*node] = (Wire){0};
    classify(decider, *node);
  }
  return has_control && !needs_control;
}

static const Bit *variable_bits(Decider *decider, Value node) {
  uint32_t position = 0;
  while (decider->cone.at[position] != node) position++;
  uint32_t count = value_bits(decider->graph, node);
  bool is_control = decider->wires[node].is_control;
  Bit *bits = NEW_ARRAY(decider->pool, Bit, count);
  Cell cells[MAX_CELLS];
  bool is_known = is_constant(decider->graph, node);
  if (is_known) wide_set_constant(cells, decider->graph, node);
  for (uint32_t i = 0; i < count; i++) {
    /* With the highest bit first, each link of a chain of carries is one step. A constant is more
     * often taken apart from its lowest set bit. */
    uint32_t weight = is_control ? i : MAX_INT_BITS - i;
    uint32_t level = (is_control ? 0 : DATA_LEVELS) + (weight << WEIGHT_SHIFT) + position;
    bits[i] = is_known ? wide_bit(cells, i) : bit_variable(&decider->diagrams, level);
    if (is_control) bits[i] = bit_constrain(&decider->diagrams, bits[i], decider->care);
  }
  return bits;
}

static bool is_same_application(const Application *a, const Application *b, bool is_swapped) {
  bool is_same = a->primitive.op == b->primitive.op && a->primitive.type == b->primitive.type &&
                 a->primitive.from == b->primitive.from;
  for (unsigned i = 0; is_same && i < a->primitive.arity; i++)
    is_same =
        !memcmp(a->in[i], b->in[i < 2 ? i ^ is_swapped : i], a->primitive.from_bits * sizeof(Bit));
  return is_same;
}

static const Bit *opaque_bits(Decider *decider, Value node, Application wanted) {
  bool commutes = op_info(decider->graph->engine, wanted.primitive.op)->properties & OP_COMMUTATIVE;
  vec_each(known, &decider->opaque)
    if (is_same_application(known, &wanted, false) || is_same_application(known, &wanted, commutes))
      return known->out;
  wanted.out = variable_bits(decider, node);
  vec_push(decider->pool, &decider->opaque, wanted);
  return wanted.out;
}

static const Bit *build(Decider *decider, Value node);

/* A product has its control last. */
static Application application_of(Decider *decider, Value node) {
  Application application = {0};
  primitive_of(decider->graph, node, &application.primitive);
  bool is_swapped =
      application.primitive.op == OP_MUL && operand_wire(decider, node, 0)->is_control;
  for (unsigned i = 0; i < application.primitive.arity; i++)
    application.in[i] = build(decider, node_operand(decider->graph, node, i ^ is_swapped));
  return application;
}

static const Bit *build(Decider *decider, Value node) {
  const Graph *graph = decider->graph;
  Wire *wire = &decider->wires[node];
  if (wire->bits) return wire->bits;
  if (!node_operands(graph, node).count) return wire->bits = variable_bits(decider, node);
  Application own = application_of(decider, node);
  if (wire->is_opaque) return wire->bits = opaque_bits(decider, node, own);
  Value first = node_operand(graph, node, 0);
  if (own.primitive.op != OP_SHL || value_op(graph, first) != OP_MUL ||
      !decider->wires[first].is_opaque)
    return wire->bits = circuit_of(&decider->diagrams, &own.primitive, own.in);
  /* (a * b) << n is a * (b << n). */
  Application product = application_of(decider, first);
  product.in[1] =
      circuit_of(&decider->diagrams, &own.primitive, (const Bit *[]){product.in[1], own.in[1]});
  return wire->bits = opaque_bits(decider, node, product);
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

/* The conjunction of the demands that are on controls alone, or of the others. */
static Bit conjoin(Decider *decider, LiteralList demands, bool of_controls) {
  Diagrams *diagrams = &decider->diagrams;
  Bit all = BIT_TRUE;
  vec_each(demand, &demands) {
    if (!all || decider->wires[demand->value].is_control != of_controls) continue;
    Bit bit = *build(decider, demand->value);
    all = bit_and(diagrams, all, demand->is_negated ? bit_not(diagrams, bit) : bit);
  }
  return all;
}

static bool is_false(Decider *decider, Value formula) {
  LiteralList demands = {0};
  flatten(decider, (Literal){formula}, &demands);
  decider->care = conjoin(decider, demands, true);
  vec_each(node, &decider->cone) decider->wires[*node].bits = NULL;
  return (!decider->care || !conjoin(decider, demands, false)) && !decider->diagrams.is_exhausted;
}

bool is_impossible(const Graph *graph, Value formula, ValueList constants, uint64_t work) {
  bool is_proved = logic_is(graph, formula, false);
  for (Strategy strategy = 0; strategy < STRATEGY_COUNT && !is_proved; strategy++) {
    Pool *pool = pool_scratch(&graph->engine->context);
    Decider decider = {graph,
                       pool,
                       strategy,
                       diagrams_new(pool, work),
                       logic_cone(graph, &formula, 1, pool),
                       NEW_ARRAY(pool, Wire, graph->nodes.count),
                       BIT_TRUE};
    is_proved = decider.cone.count < MOST_NODES && prepare(&decider, constants) &&
                is_false(&decider, formula);
    pool_free(pool);
  }
  return is_proved;
}
