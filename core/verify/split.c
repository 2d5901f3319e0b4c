/* Making a hard question easier. A solver is slow on a shift or a product by a variable, and quick
 * on the same by a number. Often a variable matters at only a few values: the amounts below the
 * width, or the powers of two. The question then becomes one for each of those, and one for all
 * other values, in which products and quotients may be anything. */
#include "verify/claim.h"

enum { MOST_SPLIT = 2, NARROW_BITS = 8, TRIES = 300 };

/* The numbers below `count`, or as many powers of two; times `sign`, plus `offset`. */
typedef struct Split {
  bool of_powers;
  int sign, offset;
  uint32_t count;
  Value variable;
  Value is_listed; /* whether the variable has one of those values */
} Split;

static bool is_nonlinear(const Graph *graph, Value node) {
  OpId op = value_op(graph, node);
  return op >= OP_MUL && op <= OP_UREM &&
         value_op(graph, node_operand(graph, node, 1)) != OP_CONSTANT;
}

uint32_t claim_products(const Claim *claim) {
  ValueList cone = logic_cone(claim->graph, &claim->wrong, 1, claim->pool);
  uint32_t count = 0;
  vec_each(node, &cone) count += is_nonlinear(claim->graph, *node);
  return count;
}

/* Returns the formula with `value` for `variable`; or with no variable, with a new one for each
 * product and quotient. */
static Value substitute(Graph *graph, Value formula, Value variable, Value value) {
  Pool *pool = pool_scratch(&graph->engine->context);
  ValueList cone = logic_cone(graph, &formula, 1, pool);
  Map images = {0};
  vec_each(node, &cone) {
    Value operands[3];
    uint32_t count = node_operands(graph, *node).count;
    bool has_changed = false;
    for (uint32_t i = 0; i < count; i++) {
      Value image = (Value)map_get(&images, node_operand(graph, *node, i)).value;
      operands[i] = image ? image : node_operand(graph, *node, i);
      has_changed |= image != 0;
    }
    Value image = *node == variable ? value
                  : !variable && is_nonlinear(graph, *node)
                      ? logic_variable(graph, value_type(graph, *node))
                  : has_changed ? simplify(graph, graph_remake(graph, graph, *node, operands))
                                : 0;
    map_entry(pool, &images, *node)->value = image;
  }
  Value image = (Value)map_get(&images, formula).value;
  pool_free(pool);
  return image ? image : formula;
}

static Value listed_value(Graph *graph, const Split *split, uint32_t index) {
  Value number = constant_like(graph, split->variable, index);
  if (!split->of_powers) return number;
  number = logic_binary(graph, OP_SHL, constant_like(graph, number, split->sign), number);
  return logic_binary(graph, OP_ADD, number, constant_like(graph, number, split->offset));
}

static Value is_listed(Graph *graph, const Split *split) {
  Value any = logic_truth(graph, false);
  if (!split->of_powers) return logic_test_with(graph, CC_ULE, split->variable, split->count - 1);
  for (uint32_t i = 0; i < split->count; i++)
    any = logic_or(graph, any,
                   logic_test(graph, CC_EQ, split->variable, listed_value(graph, split, i)));
  return any;
}

/* Tests only guess at the values that matter. A wrong guess costs a proof, and cannot make one. */
static Split find_split(Claim *claim, Value variable, uint32_t widest) {
  Graph *graph = claim->graph;
  Value matters =
      logic_and(graph, claim->applies, logic_not(graph, claim->pattern.trace.undefined));
  if (claim->pattern.values.count) {
    Value first = lane_of(graph, expand(&claim->expander, claim->pattern.values.at[0]), 0);
    matters = logic_and(graph, matters,
                        logic_not(graph, trace_value(&claim->pattern.trace, first).poison));
  }
  uint32_t bits = value_bits(graph, variable);
  uint32_t all = bits <= NARROW_BITS ? 1U << bits : UINT32_MAX;
  Split splits[] = {{.count = MIN(widest, all)}, {true, 1, 0, bits},  {true, 1, 1, bits},
                    {true, 1, -1, bits},         {true, -1, 1, bits}, {.count = all}};
  bool may_list_all = bits <= NARROW_BITS && claim_is_constant(claim, variable);
  for (size_t i = 0; i < COUNT_OF(splits) - !may_list_all; i++) {
    splits[i].variable = variable;
    splits[i].is_listed = is_listed(graph, &splits[i]);
    if (!sample_search(&(Sample){graph}, matters, logic_not(graph, splits[i].is_listed), TRIES, 0)
             .is_found)
      return splits[i];
  }
  return (Split){0};
}

static Value apply_splits(Graph *graph, Value formula, const Split *splits, uint32_t count) {
  if (!count || logic_is(graph, formula, false)) return formula;
  Value any =
      logic_and(graph, logic_not(graph, splits->is_listed), substitute(graph, formula, 0, 0));
  for (uint32_t i = 0; i < splits->count; i++) {
    Value one = substitute(graph, formula, splits->variable, listed_value(graph, splits, i));
    any = logic_or(graph, any, apply_splits(graph, one, splits + 1, count - 1));
  }
  return any;
}

Value claim_split(Claim *claim) {
  Graph *graph = claim->graph;
  Value formula = logic_and(graph, claim->applies, claim->wrong);
  uint32_t widest = 0;
  vec_each(input, &claim->inputs) widest = MAX(widest, value_bits(graph, input->value));
  Split splits[MOST_SPLIT];
  uint32_t count = 0;
  vec_each(input, &claim->inputs) {
    if (count == MOST_SPLIT || !type_is(claim->engine, value_type(graph, input->value), KIND_INT))
      continue;
    Value variable = trace_value(&claim->pattern.trace, input->value).bits;
    if (value_op(graph, variable) == OP_PARAM) splits[count] = find_split(claim, variable, widest);
    count += value_op(graph, variable) == OP_PARAM && splits[count].variable;
  }
  return count ? apply_splits(graph, formula, splits, count) : 0;
}
