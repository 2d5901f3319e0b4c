/* The driver of expansion, and the scalar operators whose meaning depends on how their types
 * relate, which one pattern in lua/rewrite/meanings.lua cannot say. */
#include "run/expand.h"

#include "dag/meaning.h"
#include "run/primitive.h"

enum { DEEPEST_MEANING = 200 };

Value expansion_add_effect(Expansion *expansion, Value effect) {
  vec_push(expansion->graph->pool, &expansion->effects, effect);
  return effect;
}

static Value shift_by_other_type(Graph *graph, OpId op, Value value, Value amount) {
  Value shifted =
      make_binary(graph, op, value, make_resize(graph, OP_ZEXT, value_type(graph, value), amount));
  return poison_if(graph, make_index_test(graph, CC_UGE, amount, value_bits(graph, value)),
                   shifted);
}

static Value funnel_shift(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  uint32_t bits = value_bits(graph, in[0]);
  Value amount = value_bits(graph, in[2]) < 32 ? make_cast(graph, OP_ZEXT, TYPE_I32, in[2]) : in[2];
  amount = bits & (bits - 1)
               ? expansion_add_effect(expansion, make_binary_with(graph, OP_UREM, amount, bits))
               : make_binary_with(graph, OP_AND, amount, bits - 1);
  amount = make_resize(graph, OP_ZEXT, expansion->type, amount);
  bool is_left = expansion->op == OP_FSHL;
  Value kept = make_binary(graph, is_left ? OP_SHL : OP_SRL, in[!is_left], amount);
  /* In two steps, as one by the whole width would be poison. */
  OpId back = is_left ? OP_SRL : OP_SHL;
  Value rest = make_binary(graph, OP_SUB, constant_like(graph, amount, bits - 1), amount);
  Value entering = bits > 1 ? make_binary_with(graph, back, in[is_left], 1)
                            : make_binary_with(graph, OP_AND, in[is_left], 0);
  return make_binary(graph, OP_OR, kept, make_binary(graph, back, entering, rest));
}

static Value extend_in_place(Graph *graph, OpId extension, Value value, Value type_leaf) {
  Type narrow = type_info(graph->engine, (Type)node_integer(graph, type_leaf))->element;
  if (!type_is(graph->engine, narrow, KIND_INT)) return 0;
  return make_resize(graph, extension, value_type(graph, value),
                     make_resize(graph, extension, narrow, value));
}

static Value assert_extended(Graph *graph, OpId extension, Value value, Value type_leaf) {
  Value extended = extend_in_place(graph, extension, value, type_leaf);
  return extended ? poison_if(graph, make_test(graph, CC_NE, value, extended), value) : 0;
}

static Value any_extend(Expansion *expansion) {
  Graph *graph = expansion->graph;
  Type type = expansion->type;
  Value narrow = expansion->in[0];
  Value mask =
      make_binary_with(graph, OP_SHL, graph_constant(graph, type, -1), value_bits(graph, narrow));
  Value high = make_binary(graph, OP_AND, make_arbitrary(graph, type, expansion->node), mask);
  return make_binary(graph, OP_OR, make_cast(graph, OP_ZEXT, type, narrow), high);
}

static Value compare(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  CondCode code = (CondCode)node_integer(graph, in[2]);
  if (expansion->type != TYPE_I1)
    return make_cast(graph, OP_ZEXT, expansion->type, make_test(graph, code, in[0], in[1]));
  if (!(code & CODE_IS_SIGNED) || !type_is(graph->engine, value_type(graph, in[0]), KIND_FLOAT))
    return 0;
  return make_select(graph, make_test(graph, CC_UO, in[0], in[1]),
                     make_arbitrary(graph, TYPE_I1, expansion->node),
                     make_test(graph, code & ~CODE_IS_SIGNED, in[0], in[1]));
}

static Value copy_sign(Graph *graph, Value magnitude, Value sign) {
  Type type = value_type(graph, magnitude);
  Value positive = GRAPH_OP(graph, OP_FABS, type, magnitude);
  return make_select(graph, make_test_with(graph, CC_LT, as_integer(graph, sign), 0),
                     GRAPH_OP(graph, OP_FNEG, type, positive), positive);
}

static Value add_branch(Expansion *expansion, Value condition, Value edge) {
  return expansion_add_effect(expansion,
                              GRAPH_OP(expansion->graph, OP_BRCOND, TYPE_CHAIN, condition, edge));
}

static Value branch_by_cases(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  for (uint32_t i = 2; i + 1 < expansion->count; i += 2)
    add_branch(expansion, make_test(graph, CC_EQ, in[0], in[i]), in[i + 1]);
  return expansion_add_effect(expansion, GRAPH_OP(graph, OP_BR, TYPE_CHAIN, in[1]));
}

static Value branch_by_index(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  for (uint32_t i = 1; i < expansion->count; i++)
    add_branch(expansion, make_index_test(graph, CC_EQ, in[0], i - 1), in[i]);
  return expansion_add_effect(expansion, graph_node(graph, OP_UNREACHABLE, TYPE_CHAIN, 0, NULL, 0));
}

/* Returns the node's value, or its last effect, or 0 if it is not defined here. */
static Value define_scalar(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  switch (expansion->op) {
  case OP_SHL:
  case OP_SRL:
  case OP_SRA: return shift_by_other_type(graph, expansion->op, in[0], in[1]);
  case OP_FSHL:
  case OP_FSHR: return funnel_shift(expansion);
  case OP_ANYEXT: return any_extend(expansion);
  case OP_SEXT_INREG: return extend_in_place(graph, OP_SEXT, in[0], in[1]);
  case OP_ASSERT_SEXT: return assert_extended(graph, OP_SEXT, in[0], in[1]);
  case OP_ASSERT_ZEXT: return assert_extended(graph, OP_ZEXT, in[0], in[1]);
  case OP_SETCC: return compare(expansion);
  case OP_FCOPYSIGN: return copy_sign(graph, in[0], in[1]);
  case OP_SELECT:
    if (value_type(graph, in[0]) == TYPE_I1) return 0;
    return make_select(graph, make_test_with(graph, CC_NE, in[0], 0), in[1], in[2]);
  case OP_BRCOND:
    if (value_type(graph, in[0]) == TYPE_I1) return 0;
    return add_branch(expansion, make_test_with(graph, CC_NE, in[0], 0), in[1]);
  case OP_SWITCH: return branch_by_cases(expansion);
  case OP_BR_TABLE: return branch_by_index(expansion);
  default: return 0;
  }
}

static bool define(Expansion *expansion) {
  Graph *graph = expansion->graph;
  if (expansion->op < GENERIC_OP_COUNT) {
    if (expand_memory(expansion) || expand_vector(expansion) || expand_flags(expansion))
      return true;
    Primitive primitive;
    if (primitive_of(graph, expansion->node, &primitive)) return false;
    if ((expansion->results[0] = define_scalar(expansion))) return true;
  }
  if (!op_meaning(graph->engine, expansion->op)) return false;
  if (expansion->expander->build_meaning) return expansion->expander->build_meaning(expansion);
  return meaning_expand(graph, expansion->node, expansion->results, graph->pool,
                        &expansion->effects);
}

static Value expansion_of(const Expander *expander, Value value) {
  return value < expander->expansions.count ? expander->expansions.at[value] : 0;
}

static void set_expansion(Expander *expander, Value value, Value expansion) {
  vec_extend(expander->graph->pool, &expander->expansions, expander->graph->nodes.count);
  expander->expansions.at[value] = expansion;
}

/* Expands a node whose operands, `in`, are expanded. */
static void expand_operator(Expander *expander, Value node, const Value *in) {
  Graph *graph = expander->graph;
  Node copy = *graph_at(graph, node);
  Expansion expansion = {.expander = expander,
                         .graph = graph,
                         .node = node,
                         .op = copy.op,
                         .type = copy.type,
                         .in = in,
                         .count = node_operands(graph, node).count,
                         .results = NEW_ARRAY(graph->pool, Value, node_span(graph, node))};
  if (!define(&expansion)) {
    for (uint32_t i = 0; i < node_span(graph, node); i++)
      set_expansion(expander, node + i, node + i);
    if (node_is_effect(graph, node)) vec_push(graph->pool, &expander->effects, node);
    return;
  }
  if (++expander->depth > DEEPEST_MEANING)
    fail(&graph->engine->context, "the meaning of '%s' depends on itself",
         op_name(graph->engine, copy.op));
  vec_each(effect, &expansion.effects) expand(expander, *effect);
  for (uint32_t i = 0; i < node_span(graph, node); i++)
    set_expansion(expander, node + i,
                  copy.result_count ? expand(expander, expansion.results[i]) : node);
  expander->depth--;
}

Value expand(Expander *expander, Value value) {
  if (expansion_of(expander, value)) return expansion_of(expander, value);
  Graph *graph = expander->graph;
  Value node = value_node(graph, value);
  Operands operands = node_operands(graph, node);
  Value *in = pool_copy(graph->pool, operands.at, operands.count * sizeof(Value));
  bool has_changed = false;
  for (uint32_t i = 0; i < operands.count; i++) {
    in[i] = expand(expander, in[i]);
    has_changed |= in[i] != node_operand(graph, node, i);
  }
  Value remade = has_changed ? graph_remake(graph, graph, node, in) : node;
  if (!expansion_of(expander, remade)) expand_operator(expander, remade, in);
  for (uint32_t i = 0; i < node_span(graph, node); i++)
    set_expansion(expander, node + i, expansion_of(expander, remade + i));
  return expansion_of(expander, value);
}
