/* Taking values apart into legal pieces, and putting them together. The nodes made here may have
 * illegal types themselves: `lower` rules cancel them. */
#include "pass/legalizer.h"

bool type_is_illegal(const Engine *engine, Type type) {
  return type_is(engine, type, KIND_INT | KIND_FLOAT | KINDS_VECTOR) &&
         !type_is_legal(engine, type);
}

Value legalizer_emit(Legalizer *legalizer, const NodeSpec *spec) {
  Value node = graph_make(legalizer->graph, spec);
  if (node_is_effect(legalizer->graph, node))
    vec_push(legalizer->graph->pool, legalizer->effects, node);
  return node;
}

Value legalizer_number(Legalizer *legalizer, int64_t number) {
  return graph_constant(legalizer->graph, legalizer->engine->pointer_type, number);
}

Value legalizer_resize(Legalizer *legalizer, Value value, Type type, OpId extend) {
  Type from = value_type(legalizer->graph, value);
  if (from == type) return value;
  bool is_cut = type_bits(legalizer->engine, type) < type_bits(legalizer->engine, from);
  return GRAPH_OP(legalizer->graph, is_cut ? OP_TRUNC : extend, type, value);
}

Value legalizer_cast(Legalizer *legalizer, Value value, Type type) {
  if (value_type(legalizer->graph, value) == type) return value;
  return GRAPH_OP(legalizer->graph, OP_BITCAST, type, value);
}

static Type bits_type(Engine *engine, Type type) {
  return type_int(engine, type_bits(engine, type));
}

Value legalizer_deposit(Legalizer *legalizer, Value into, Type type, Value value,
                        int64_t position) {
  Graph *graph = legalizer->graph;
  Type own = bits_type(legalizer->engine, value_type(graph, value));
  Value bits = legalizer_cast(legalizer, value, own);
  if (position < 0)
    bits = GRAPH_OP(graph, OP_SRL, own, bits, legalizer_number(legalizer, -position));
  bits = legalizer_resize(legalizer, bits, type, OP_ZEXT);
  if (position > 0)
    bits = GRAPH_OP(graph, OP_SHL, type, bits, legalizer_number(legalizer, position));
  return into ? GRAPH_OP(graph, OP_OR, type, into, bits) : bits;
}

Pieces pieces_of(Engine *engine, Type type) {
  if (!type_is_illegal(engine, type)) return (Pieces){type, 1};
  TypeInfo info = *type_info(engine, type);
  if (type_is_legal(engine, info.element)) return (Pieces){info.element, info.lanes};
  uint32_t bits = type_bits(engine, info.element);
  /* ABIs pass a narrow float in the low bits of a single. */
  if (type_is(engine, info.element, KIND_FLOAT) && bits < 32 && type_is_legal(engine, TYPE_F32))
    return (Pieces){TYPE_F32, info.lanes};
  Type piece = type_int(engine, bits);
  if (type_promoted(engine, piece)) piece = type_promoted(engine, piece);
  while (type_is_split(engine, piece)) piece = type_int(engine, type_bits(engine, piece) / 2);
  return (Pieces){piece, info.lanes * ((bits - 1) / type_bits(engine, piece) + 1)};
}

/* How many pieces the smallest tree of halves that holds `count` has. */
static uint32_t leaves_for(uint32_t count) {
  uint32_t leaves = 1;
  while (leaves < count) leaves *= 2;
  return leaves;
}

static uint32_t significance(const Engine *engine, uint32_t index, uint32_t count) {
  return engine->big_endian ? count - 1 - index : index;
}

static void take_scalar(Legalizer *legalizer, Value value, OpId extend, ValueList *list) {
  Engine *engine = legalizer->engine;
  Graph *graph = legalizer->graph;
  Type type = value_type(graph, value);
  if (!type_is_illegal(engine, type)) {
    vec_push(legalizer->pool, list, value);
    return;
  }
  Pieces pieces = pieces_of(engine, type);
  uint32_t leaves = leaves_for(pieces.count);
  uint32_t width = type_bits(engine, pieces.type);
  value = legalizer_cast(legalizer, value, bits_type(engine, type));
  value = legalizer_resize(legalizer, value, type_int(engine, leaves * width), extend);
  for (uint32_t i = 0; i < pieces.count; i++) {
    Value piece = value;
    for (uint32_t span = leaves / 2; span; span /= 2) {
      Value half = legalizer_number(legalizer, (significance(engine, i, pieces.count) & span) != 0);
      piece = GRAPH_OP(graph, OP_EXTRACT_ELEMENT, type_int(engine, span * width), piece, half);
    }
    vec_push(legalizer->pool, list, legalizer_cast(legalizer, piece, pieces.type));
  }
}

void pieces_take(Legalizer *legalizer, Value value, OpId extend, ValueList *pieces) {
  Type type = value_type(legalizer->graph, value);
  TypeInfo info = *type_info(legalizer->engine, type);
  if (!(info.kind & KINDS_VECTOR) || type_is_legal(legalizer->engine, type)) {
    take_scalar(legalizer, value, extend, pieces);
    return;
  }
  for (uint32_t i = 0; i < info.lanes; i++)
    take_scalar(legalizer, legalizer_lane(legalizer, value, i), extend, pieces);
}

static Value join_halves(Legalizer *legalizer, const Value *list, Pieces pieces) {
  Engine *engine = legalizer->engine;
  Graph *graph = legalizer->graph;
  uint32_t leaves = leaves_for(pieces.count);
  Value *level = NEW_ARRAY(legalizer->pool, Value, leaves);
  for (uint32_t i = 0; i < leaves; i++)
    level[i] = i < pieces.count ? list[significance(engine, i, pieces.count)]
                                : graph_leaf(graph, OP_UNDEF, pieces.type, 0, 0);
  for (uint32_t bits = 2 * type_bits(engine, pieces.type); leaves /= 2; bits *= 2)
    for (size_t i = 0; i < leaves; i++)
      level[i] =
          GRAPH_OP(graph, OP_BUILD_PAIR, type_int(engine, bits), level[2 * i], level[2 * i + 1]);
  return level[0];
}

static Value join_scalar(Legalizer *legalizer, const Value *list, Type type) {
  if (!type_is_illegal(legalizer->engine, type)) return list[0];
  Type bits = bits_type(legalizer->engine, type);
  Value whole = join_halves(legalizer, list, pieces_of(legalizer->engine, type));
  whole = legalizer_cast(legalizer, whole,
                         bits_type(legalizer->engine, value_type(legalizer->graph, whole)));
  return legalizer_cast(legalizer, legalizer_resize(legalizer, whole, bits, OP_NONE), type);
}

Value pieces_join(Legalizer *legalizer, const Value *pieces, Type type) {
  TypeInfo info = *type_info(legalizer->engine, type);
  if (!(info.kind & KINDS_VECTOR) || type_is_legal(legalizer->engine, type))
    return join_scalar(legalizer, pieces, type);
  size_t stride = pieces_of(legalizer->engine, info.element).count;
  Value *lanes = NEW_ARRAY(legalizer->pool, Value, info.lanes);
  for (uint32_t i = 0; i < info.lanes; i++)
    lanes[i] = join_scalar(legalizer, pieces + i * stride, info.element);
  return legalizer_vector(legalizer, type, lanes);
}
