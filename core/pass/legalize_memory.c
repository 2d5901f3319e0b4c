/* The loads and stores that rules cannot take apart: those of illegal vectors, and volatile ones,
 * which a rule must leave as one access. Pieces are accessed by ascending address. */
#include "match/definition.h"
#include "pass/legalizer.h"

/* The widest integer that one access can move, from that offset into `whole`. */
static Type piece_at(const Function *function, MemoryAccess whole, uint32_t offset) {
  Engine *engine = function->graph.engine;
  uint32_t bytes = type_bytes(engine, whole.type) - offset;
  if (whole.align < bytes && rules_feature_is_on(function, "strict-align"))
    bytes = MAX(whole.align, 1);
  Type piece = type_int(engine, 8U << (31 - __builtin_clz(bytes)));
  return type_is_split(engine, piece) ? pieces_of(engine, piece).type : piece;
}

/* Machines that move integers at any address seldom do so for floats. */
static bool is_cut(const Function *function, MemoryAccess access) {
  const Engine *engine = function->graph.engine;
  if (!access.is_volatile || access.ordering != ORDER_NONE) return false;
  if (type_is(engine, access.type, KIND_INT)) return access.type != piece_at(function, access, 0);
  uint32_t natural = MIN(type_bytes(engine, access.type), type_bytes(engine, engine->pointer_type));
  return type_is(engine, access.type, KIND_FLOAT) &&
         (!type_is_legal(engine, access.type) || access.align < natural);
}

bool access_needs_cutting(const Function *function, const Graph *graph, Value node) {
  OpId op = value_op(graph, node);
  return (op == OP_LOAD || op == OP_STORE) &&
         is_cut(function, memory_access(graph->engine, graph_at(graph, node)->attrs));
}

/* A part of an access. */
typedef struct Part {
  Value address;
  MemoryAccess access;
} Part;

static Part part_at(Legalizer *legalizer, Part whole, Type type, uint32_t offset) {
  Part part = whole;
  part.access.type = type;
  part.access.extension = EXT_NONE;
  part.access.details = 0;
  if (!offset) return part;
  Graph *graph = legalizer->graph;
  Type pointer = value_type(graph, whole.address);
  part.access.align = MIN(whole.access.align, offset & -offset);
  part.address =
      GRAPH_OP(graph, OP_ADD, pointer, whole.address, graph_constant(graph, pointer, offset));
  return part;
}

/* Where the lowest bit of a piece at that offset lies in an integer of `bytes`. */
static int64_t bit_position(const Engine *engine, uint32_t bytes, Type piece, uint32_t offset) {
  return 8 * (int64_t)(engine->big_endian ? bytes - offset - type_bytes(engine, piece) : offset);
}

static Value load_once(Legalizer *legalizer, Part part) {
  return legalizer_emit(legalizer,
                        &(NodeSpec){.op = OP_LOAD,
                                    .attrs = memory_intern(legalizer->engine, part.access),
                                    .operands = &part.address,
                                    .operand_count = 1,
                                    .types = &part.access.type,
                                    .result_count = 1});
}

static void store_once(Legalizer *legalizer, Value value, Part part) {
  legalizer_emit(legalizer, &(NodeSpec){.op = OP_STORE,
                                        .attrs = memory_intern(legalizer->engine, part.access),
                                        .operands = (Value[]){value, part.address},
                                        .operand_count = 2});
}

static Value load_scalar(Legalizer *legalizer, Part whole) {
  Engine *engine = legalizer->engine;
  if (!is_cut(legalizer->function, whole.access)) return load_once(legalizer, whole);
  uint32_t bytes = type_bytes(engine, whole.access.type);
  Type integer = type_int(engine, type_bits(engine, whole.access.type));
  Value bits = 0;
  for (uint32_t offset = 0; offset < bytes;) {
    Type piece = piece_at(legalizer->function, whole.access, offset);
    Value loaded = load_once(legalizer, part_at(legalizer, whole, piece, offset));
    bits = legalizer_deposit(legalizer, bits, integer, loaded,
                             bit_position(engine, bytes, piece, offset));
    offset += type_bytes(engine, piece);
  }
  return legalizer_cast(legalizer, bits, whole.access.type);
}

static void store_scalar(Legalizer *legalizer, Value value, Part whole) {
  Engine *engine = legalizer->engine;
  if (!is_cut(legalizer->function, whole.access)) {
    store_once(legalizer, value, whole);
    return;
  }
  uint32_t bytes = type_bytes(engine, whole.access.type);
  for (uint32_t offset = 0; offset < bytes;) {
    Type piece = piece_at(legalizer->function, whole.access, offset);
    Value bits =
        legalizer_deposit(legalizer, 0, piece, value, -bit_position(engine, bytes, piece, offset));
    store_once(legalizer, bits, part_at(legalizer, whole, piece, offset));
    offset += type_bytes(engine, piece);
  }
}

/* Takes each lane, or a scalar, to the element of `type`, as an access with this extension does. */
static Value convert(Legalizer *legalizer, Value value, Type type, Extension extension) {
  TypeInfo info = *type_info(legalizer->engine, type);
  if (value_type(legalizer->graph, value) == type) return value;
  OpId op = extension == EXT_SIGN ? OP_SEXT : extension == EXT_ZERO ? OP_ZEXT : OP_ANYEXT;
  if (extension == EXT_TRUNC) op = OP_TRUNC;
  if (type_is(legalizer->engine, info.element, KIND_FLOAT))
    op = extension == EXT_TRUNC ? OP_FPROUND : OP_FPEXTEND;
  if (!(info.kind & KINDS_VECTOR)) return GRAPH_OP(legalizer->graph, op, type, value);
  Value *lanes = NEW_ARRAY(legalizer->pool, Value, info.lanes);
  for (uint32_t i = 0; i < info.lanes; i++)
    lanes[i] = GRAPH_OP(legalizer->graph, op, info.element, legalizer_lane(legalizer, value, i));
  return legalizer_vector(legalizer, type, lanes);
}

/* What an access of this type is made of: its lanes, unless they are packed more closely than
 * bytes, and then one integer. A scalar is made of itself. */
static Pieces units_of(Engine *engine, Type type) {
  TypeInfo info = *type_info(engine, type);
  if (type_bits(engine, info.element) % 8 == 0) return (Pieces){info.element, info.lanes};
  return (Pieces){type_int(engine, info.bits), 1};
}

Value legalizer_load(Legalizer *legalizer, Type type, Value address, MemoryAccess access) {
  Pieces units = units_of(legalizer->engine, access.type);
  uint32_t stride = type_bytes(legalizer->engine, units.type);
  Value *loaded = NEW_ARRAY(legalizer->pool, Value, units.count);
  for (uint32_t i = 0; i < units.count; i++)
    loaded[i] =
        load_scalar(legalizer, part_at(legalizer, (Part){address, access}, units.type, i * stride));
  Value value = units.count > 1 ? legalizer_vector(legalizer, access.type, loaded)
                                : legalizer_bitcast(legalizer, loaded[0], access.type);
  return convert(legalizer, value, type, access.extension);
}

void legalizer_store(Legalizer *legalizer, Value value, Value address, MemoryAccess access) {
  Pieces units = units_of(legalizer->engine, access.type);
  uint32_t stride = type_bytes(legalizer->engine, units.type);
  value = convert(legalizer, value, access.type, access.extension);
  for (uint32_t i = 0; i < units.count; i++) {
    Value unit = units.count > 1 ? legalizer_lane(legalizer, value, i)
                                 : legalizer_bitcast(legalizer, value, units.type);
    store_scalar(legalizer, unit,
                 part_at(legalizer, (Part){address, access}, units.type, i * stride));
  }
}
