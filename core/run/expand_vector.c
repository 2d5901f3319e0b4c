/* Vectors, lane by lane. */
#include "run/expand.h"

static bool is_vector(const Graph *graph, Value value) {
  return type_is(graph->engine, value_type(graph, value), KINDS_VECTOR);
}

static TypeInfo shape_of(const Graph *graph, Value value) {
  return *type_info(graph->engine, value_type(graph, value));
}

Value lane_of(Graph *graph, Value vector, uint32_t lane) {
  if (!is_vector(graph, vector)) return vector;
  TypeInfo shape = shape_of(graph, vector);
  if (lane >= shape.lanes) return make_poison(graph, shape.element);
  if (value_op(graph, vector) == OP_BUILD_VECTOR)
    return make_resize(graph, OP_ANYEXT, shape.element, node_operand(graph, vector, lane));
  return GRAPH_OP(graph, OP_EXTRACT_VECTOR_ELT, shape.element, vector,
                  graph_constant(graph, TYPE_I32, lane));
}

static bool is_test_slot(const Op *op, Slot slot) {
  vec_each(relation, &op->relations)
    if (relation->kind == RELATION_TEST && relation->a == slot.variable) return true;
  return false;
}

/* Makes the scalar node for one lane, with i1 for each outcome of a comparison. */
static Value make_lane_node(Expansion *expansion, uint32_t lane) {
  Graph *graph = expansion->graph;
  const Op *op = op_info(graph->engine, expansion->op);
  Node node = *graph_at(graph, expansion->node);
  Value operands[5];
  Type types[2];
  for (uint32_t i = 0; i < expansion->count; i++) {
    operands[i] = lane_of(graph, expansion->in[i], lane);
    if (is_test_slot(op, op->operands.at[i]))
      operands[i] = make_test_with(graph, CC_NE, operands[i], 0);
  }
  for (uint32_t i = 0; i < node.result_count; i++)
    types[i] = is_test_slot(op, op->results.at[i]) ? TYPE_I1
                                                   : shape_of(graph, expansion->node + i).element;
  Value scalar = graph_make(graph, &(NodeSpec){.op = node.op == OP_VSELECT ? OP_SELECT : node.op,
                                               .flags = node.flags,
                                               .operands = operands,
                                               .operand_count = expansion->count,
                                               .types = types,
                                               .result_count = node.result_count});
  return node_is_effect(graph, scalar) ? expansion_add_effect(expansion, scalar) : scalar;
}

static void expand_lanewise(Expansion *expansion) {
  Graph *graph = expansion->graph;
  uint32_t count = shape_of(graph, expansion->node).lanes;
  Value *nodes = NEW_ARRAY(graph->pool, Value, 2 * count);
  Value *lanes = nodes + count;
  for (uint32_t lane = 0; lane < count; lane++) nodes[lane] = make_lane_node(expansion, lane);
  for (uint32_t i = 0; i < node_span(graph, expansion->node); i++) {
    Type type = value_type(graph, expansion->node + i);
    for (uint32_t lane = 0; lane < count; lane++)
      lanes[lane] =
          make_cast(graph, OP_SEXT, type_info(graph->engine, type)->element, nodes[lane] + i);
    expansion->results[i] = graph_node(graph, OP_BUILD_VECTOR, type, 0, lanes, count);
  }
}

/* Gathers a lane from those of the operand that overlap it, so poison spreads no further. */
static Value bitcast_lane(Expansion *expansion, uint32_t lane) {
  Graph *graph = expansion->graph;
  TypeInfo from = shape_of(graph, expansion->in[0]);
  TypeInfo to = shape_of(graph, expansion->node);
  uint32_t from_bits = from.bits / from.lanes;
  uint32_t bits = to.bits / to.lanes;
  bool reverses = expansion->expander->big_endian;
  uint32_t low = (reverses ? to.lanes - 1 - lane : lane) * bits;
  Value whole = 0;
  for (uint32_t i = low / from_bits; i * from_bits < low + bits; i++) {
    uint32_t start = i * from_bits;
    Value piece = lane_of(graph, expansion->in[0], reverses ? from.lanes - 1 - i : i);
    piece = as_integer(graph, piece);
    if (start < low) piece = make_binary_with(graph, OP_SRL, piece, low - start);
    piece = make_resize(graph, OP_ZEXT, type_int(graph->engine, bits), piece);
    if (start > low) piece = make_binary_with(graph, OP_SHL, piece, start - low);
    /* Expanding as it grows keeps a long chain off the stack. */
    whole = expand(expansion->expander, whole ? make_binary(graph, OP_OR, whole, piece) : piece);
  }
  return make_cast(graph, OP_BITCAST, to.element, whole);
}

/* The lane at `index` plus `offset`, or poison if there is none. */
static Value lane_at(Expansion *expansion, Value vector, Value index, uint32_t offset) {
  Graph *graph = expansion->graph;
  TypeInfo shape = shape_of(graph, vector);
  if (value_is_small_constant(graph, index)) {
    uint64_t first = zero_extend(node_integer(graph, index), value_bits(graph, index));
    return lane_of(graph, vector, (uint32_t)MIN(first, shape.lanes) + offset);
  }
  Value chosen = make_poison(graph, shape.element);
  for (uint32_t i = offset; i < shape.lanes; i++)
    chosen = expand(expansion->expander,
                    make_select(graph, make_index_test(graph, CC_EQ, index, i - offset),
                                lane_of(graph, vector, i), chosen));
  return chosen;
}

static Value inserted_lane(Expansion *expansion, uint32_t lane) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  TypeInfo shape = shape_of(graph, in[0]);
  uint32_t count = MIN(shape_of(graph, in[1]).lanes, shape.lanes);
  Value chosen = lane_of(graph, in[0], lane);
  for (uint32_t i = 0; i < count && i <= lane; i++) {
    Value piece = make_resize(graph, OP_ANYEXT, shape.element, lane_of(graph, in[1], i));
    chosen = make_select(graph, make_index_test(graph, CC_EQ, in[2], lane - i), piece, chosen);
  }
  return poison_if(graph, make_index_test(graph, CC_UGT, in[2], shape.lanes - count), chosen);
}

/* A lane of the operands laid end to end. */
static Value joined_lane(Expansion *expansion, uint64_t lane) {
  Graph *graph = expansion->graph;
  uint32_t each = expansion->count ? shape_of(graph, expansion->in[0]).lanes : 0;
  if (lane >= (uint64_t)each * expansion->count)
    return make_poison(graph, shape_of(graph, expansion->node).element);
  return lane_of(graph, expansion->in[lane / each], (uint32_t)(lane % each));
}

/* Returns 0 if the operator does not rearrange lanes. */
static Value arranged_lane(Expansion *expansion, uint32_t lane) {
  Graph *graph = expansion->graph;
  const Engine *engine = graph->engine;
  const Value *in = expansion->in;
  Type element = shape_of(graph, expansion->node).element;
  Value arbitrary = make_arbitrary(graph, element, (int64_t)lane << 32 | expansion->node);
  switch (expansion->op) {
  case OP_UNDEF: return arbitrary;
  case OP_POISON: return make_poison(graph, element);
  case OP_BITCAST: return bitcast_lane(expansion, lane);
  case OP_BUILD_VECTOR:
    if (value_type(graph, in[0]) == element) return 0;
    return lane_of(graph, expansion->node, lane);
  case OP_SCALAR_TO_VECTOR:
  case OP_SPLAT_VECTOR:
    if (lane && expansion->op == OP_SCALAR_TO_VECTOR) return arbitrary;
    return make_resize(graph, OP_ANYEXT, element, in[0]);
  case OP_INSERT_VECTOR_ELT:
  case OP_INSERT_SUBVECTOR: return inserted_lane(expansion, lane);
  case OP_EXTRACT_SUBVECTOR: return lane_at(expansion, in[0], in[1], lane);
  case OP_CONCAT_VECTORS: return joined_lane(expansion, lane);
  case OP_VECTOR_SHUFFLE: {
    Attr choice = attr_item(engine, node_attr(graph, expansion->node, 0), lane);
    return choice ? joined_lane(expansion, (uint64_t)attr_info(engine, choice).value) : 0;
  }
  default: return 0;
  }
}

static bool expand_to_scalar(Expansion *expansion) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  Value *result = expansion->results;
  if (expansion->op == OP_BITCAST && is_vector(graph, in[0]))
    *result = bitcast_lane(expansion, 0);
  else if (expansion->op == OP_EXTRACT_VECTOR_ELT)
    *result = make_resize(graph, OP_ANYEXT, expansion->type, lane_at(expansion, in[0], in[1], 0));
  return *result && *result != expansion->node;
}

bool expand_vector(Expansion *expansion) {
  Graph *graph = expansion->graph;
  OpId op = expansion->op;
  if (!is_vector(graph, expansion->node)) return expand_to_scalar(expansion);
  if (op >= OP_ADD && op <= OP_UINT_TO_FP && op != OP_BITCAST) {
    expand_lanewise(expansion);
    return true;
  }
  uint32_t count = shape_of(graph, expansion->node).lanes;
  Value *lanes = NEW_ARRAY(graph->pool, Value, count);
  for (uint32_t lane = 0; lane < count; lane++)
    if (!(lanes[lane] = arranged_lane(expansion, lane))) return false;
  expansion->results[0] = graph_node(graph, OP_BUILD_VECTOR, expansion->type, 0, lanes, count);
  return true;
}
