/* Operations on illegal vectors become operations on their lanes. Here a scalar counts as a vector
 * of one lane, which is itself. */
#include "pass/legalizer.h"

static TypeInfo info_of(const Legalizer *legalizer, Value value) {
  return *type_info(legalizer->engine, value_type(legalizer->graph, value));
}

Value legalizer_lane(Legalizer *legalizer, Value vector, uint32_t index) {
  Graph *graph = legalizer->graph;
  TypeInfo info = info_of(legalizer, vector);
  if (!(info.kind & KINDS_VECTOR)) return vector;
  if (value_op(graph, vector) == OP_BUILD_VECTOR)
    return legalizer_resize(legalizer, node_operand(graph, vector, index), info.element, OP_NONE);
  return GRAPH_OP(graph, OP_EXTRACT_VECTOR_ELT, info.element, vector,
                  legalizer_number(legalizer, index));
}

Value legalizer_vector(Legalizer *legalizer, Type type, const Value *lanes) {
  TypeInfo info = *type_info(legalizer->engine, type);
  if (!(info.kind & KINDS_VECTOR)) return lanes[0];
  return graph_node(legalizer->graph, OP_BUILD_VECTOR, type, 0, lanes, info.lanes);
}

/* The place of a lane in the vector's bits, counted in lanes from the lowest; and the inverse. */
static uint32_t rank(const Legalizer *legalizer, TypeInfo info, uint32_t index) {
  return legalizer->engine->big_endian ? info.lanes - 1 - index : index;
}

Value legalizer_bitcast(Legalizer *legalizer, Value value, Type type) {
  if (value_type(legalizer->graph, value) == type) return value;
  TypeInfo from = info_of(legalizer, value);
  TypeInfo to = *type_info(legalizer->engine, type);
  int64_t from_bits = from.bits / from.lanes;
  int64_t to_bits = to.bits / to.lanes;
  Type integer = type_int(legalizer->engine, (uint32_t)to_bits);
  Value *lanes = NEW_ARRAY(legalizer->pool, Value, to.lanes);
  for (uint32_t i = 0; i < to.lanes; i++) {
    int64_t start = rank(legalizer, to, i) * to_bits;
    Value bits = 0;
    for (int64_t k = start / from_bits; k * from_bits < start + to_bits; k++) {
      Value lane = legalizer_lane(legalizer, value, rank(legalizer, from, (uint32_t)k));
      bits = legalizer_deposit(legalizer, bits, integer, lane, k * from_bits - start);
    }
    lanes[i] = legalizer_cast(legalizer, bits, to.element);
  }
  return legalizer_vector(legalizer, type, lanes);
}

static Value undefined(Legalizer *legalizer, Type type) {
  return graph_leaf(legalizer->graph, OP_UNDEF, type, 0, 0);
}

/* (select (seteq index position) chosen other), decided now if the index is a constant. */
static Value choose_at(Legalizer *legalizer, Value index, uint64_t position, Value chosen,
                       Value other) {
  Graph *graph = legalizer->graph;
  uint32_t bits = info_of(legalizer, index).bits;
  if (zero_extend((int64_t)position, bits) != position) return other;
  Value constant = graph_constant(graph, value_type(graph, index), (int64_t)position);
  if (value_op(graph, index) == OP_CONSTANT) return index == constant ? chosen : other;
  Value is_equal = GRAPH_OP(graph, OP_SETCC, TYPE_I1, index, constant,
                            graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, CC_EQ));
  return GRAPH_OP(graph, OP_SELECT, value_type(graph, chosen), is_equal, chosen, other);
}

/* Lane `index + offset`. One that is out of range is poison, so any will do. */
static Value lane_at(Legalizer *legalizer, Value vector, Value index, uint32_t offset) {
  uint32_t count = info_of(legalizer, vector).lanes;
  if (value_is_small_constant(legalizer->graph, index)) {
    uint32_t bits = info_of(legalizer, index).bits;
    uint64_t position = zero_extend(node_integer(legalizer->graph, index), bits) + offset;
    return legalizer_lane(legalizer, vector, (uint32_t)(position % count));
  }
  Value lane = legalizer_lane(legalizer, vector, count - 1);
  for (uint32_t i = offset; i + 1 < count; i++)
    lane = choose_at(legalizer, index, i - offset, legalizer_lane(legalizer, vector, i), lane);
  return lane;
}

/* Lane `i` of (vector, what goes in, where). */
static Value inserted_lane(Legalizer *legalizer, const Value *operands, Type element, uint32_t i) {
  Value lane = legalizer_lane(legalizer, operands[0], i);
  for (uint32_t k = 0; k <= i && k < info_of(legalizer, operands[1]).lanes; k++) {
    Value inserted =
        legalizer_resize(legalizer, legalizer_lane(legalizer, operands[1], k), element, OP_NONE);
    lane = choose_at(legalizer, operands[2], i - k, inserted, lane);
  }
  return lane;
}

/* Lane `i` of the operands laid end to end. */
static Value joined_lane(Legalizer *legalizer, const Value *operands, uint32_t i) {
  uint32_t count = info_of(legalizer, operands[0]).lanes;
  return legalizer_lane(legalizer, operands[i / count], i % count);
}

/* Lane `i` of an old node that only moves lanes about, or 0 if it is not such a node. It may be an
 * integer of another width than `element`. */
static Value moved_lane(Legalizer *legalizer, Value node, Type element, uint32_t i) {
  const Value *operands = legalizer->operands.at;
  switch (value_op(legalizer->old, node)) {
  case OP_UNDEF:
  case OP_POISON: return undefined(legalizer, element);
  case OP_SPLAT_VECTOR: return operands[0];
  case OP_SCALAR_TO_VECTOR: return i ? undefined(legalizer, element) : operands[0];
  case OP_BUILD_VECTOR:
  case OP_CONCAT_VECTORS: return joined_lane(legalizer, operands, i);
  case OP_EXTRACT_VECTOR_ELT:
  case OP_EXTRACT_SUBVECTOR: return lane_at(legalizer, operands[0], operands[1], i);
  case OP_INSERT_VECTOR_ELT:
  case OP_INSERT_SUBVECTOR: return inserted_lane(legalizer, operands, element, i);
  case OP_VECTOR_SHUFFLE: {
    Attr mask = node_attr(legalizer->old, node, 0);
    int64_t source = attr_info(legalizer->engine, attr_item(legalizer->engine, mask, i)).value;
    bool is_any = source < 0 || source >= 2 * (int64_t)info_of(legalizer, operands[0]).lanes;
    return is_any ? undefined(legalizer, element)
                  : joined_lane(legalizer, operands, (uint32_t)source);
  }
  default: return 0;
  }
}

static bool move_lanes(Legalizer *legalizer, Value node) {
  Type type = value_type(legalizer->old, node);
  TypeInfo info = *type_info(legalizer->engine, type);
  Value *lanes = NEW_ARRAY(legalizer->pool, Value, info.lanes);
  for (uint32_t i = 0; i < info.lanes; i++) {
    Value lane = moved_lane(legalizer, node, info.element, i);
    if (!lane) return false;
    lanes[i] = legalizer_resize(legalizer, lane, info.element, OP_ANYEXT);
  }
  legalizer->moved[node] = legalizer_vector(legalizer, type, lanes);
  return true;
}

/* Whether that result is the outcome of a test: all ones in a vector, but an i1 in a scalar. */
static bool is_outcome(const Op *op, uint32_t result) {
  vec_each(relation, &op->relations)
    if (relation->kind == RELATION_TEST && relation->a == op_result_slot(op, result).variable)
      return true;
  return false;
}

static Value operand_lane(Legalizer *legalizer, Value operand, uint32_t i) {
  Graph *graph = legalizer->graph;
  if (value_op(graph, operand) != OP_VALUE_TYPE) return legalizer_lane(legalizer, operand, i);
  Type element = type_info(legalizer->engine, (Type)node_integer(graph, operand))->element;
  return graph_leaf(graph, OP_VALUE_TYPE, TYPE_CHAIN, 0, element);
}

enum { MAX_LANEWISE_OPERANDS = 5, MAX_LANEWISE_RESULTS = 2 };

/* Makes the scalar node for lane `i` of an old one. */
static Value compute_lane(Legalizer *legalizer, Value node, uint32_t i) {
  const Node *old = graph_at(legalizer->old, node);
  const Op *op = value_op_info(legalizer->old, node);
  Value operands[MAX_LANEWISE_OPERANDS] = {0};
  Type types[MAX_LANEWISE_RESULTS];
  for (uint32_t k = 0; k < legalizer->operands.count; k++)
    operands[k] = operand_lane(legalizer, legalizer->operands.at[k], i);
  for (uint32_t k = 0; k < old->result_count; k++)
    types[k] = is_outcome(op, k) ? TYPE_I1 : type_info(legalizer->engine, old[k].type)->element;
  if (old->op == OP_UADDO_CARRY || old->op == OP_USUBO_CARRY)
    operands[2] = legalizer_resize(legalizer, operands[2], TYPE_I1, OP_NONE);
  return legalizer_emit(legalizer, &(NodeSpec){.op = old->op == OP_VSELECT ? OP_SELECT : old->op,
                                               .flags = old->flags,
                                               .attrs = old->attrs,
                                               .operands = operands,
                                               .operand_count = legalizer->operands.count,
                                               .types = types,
                                               .result_count = old->result_count});
}

static void compute_lanes(Legalizer *legalizer, Value node) {
  uint32_t count = type_info(legalizer->engine, value_type(legalizer->old, node))->lanes;
  Value *scalars = NEW_ARRAY(legalizer->pool, Value, count);
  Value *lanes = NEW_ARRAY(legalizer->pool, Value, count);
  for (uint32_t i = 0; i < count; i++) scalars[i] = compute_lane(legalizer, node, i);
  for (uint32_t k = 0; k < node_span(legalizer->old, node); k++) {
    Type type = value_type(legalizer->old, node + k);
    Type element = type_info(legalizer->engine, type)->element;
    for (uint32_t i = 0; i < count; i++)
      lanes[i] = legalizer_resize(legalizer, scalars[i] + k, element, OP_SEXT);
    legalizer->moved[node + k] = legalizer_vector(legalizer, type, lanes);
  }
}

/* generic.def lists the arithmetic, which works on each lane by itself, in one run. */
static bool is_lanewise(const Legalizer *legalizer, Value node) {
  OpId op = value_op(legalizer->old, node);
  return op >= OP_ADD && op <= OP_CVT &&
         type_is(legalizer->engine, value_type(legalizer->old, node), KINDS_VECTOR);
}

bool scalarize(Legalizer *legalizer, Value node) {
  const Node *old = graph_at(legalizer->old, node);
  if (old->op == OP_BITCAST)
    legalizer->moved[node] = legalizer_bitcast(legalizer, legalizer->operands.at[0], old->type);
  else if (is_lanewise(legalizer, node))
    compute_lanes(legalizer, node);
  else
    return move_lanes(legalizer, node);
  return true;
}
