/* Every access to memory as plain loads and stores of whole bytes, which keep its `volatile` and
 * `ordering`. A value that does not fill its bytes is stored zero-extended, and is poison if it is
 * loaded from bytes that are not. */
#include "run/expand.h"

typedef struct Access {
  Expansion *expansion;
  Graph *graph;
  MemoryAccess memory;
} Access;

static Attr plain_attrs(Access *access, Type type, uint32_t offset) {
  MemoryAccess plain = {.type = type,
                        .align = access->memory.align,
                        .is_volatile = access->memory.is_volatile,
                        .ordering = access->memory.ordering};
  if (offset) plain.align = MIN(plain.align, offset & -offset);
  return memory_intern(access->graph->engine, plain);
}

static Value offset_address(Graph *graph, Value address, uint32_t offset) {
  return offset ? make_binary_with(graph, OP_ADD, address, offset) : address;
}

static bool has_byte_lanes(const Engine *engine, Type type) {
  return type_bits(engine, type_info(engine, type)->element) % 8 == 0;
}

static Type padded_type(Engine *engine, Type type) {
  return type_int(engine, 8 * type_bytes(engine, type));
}

static Value load_bytes(Access *access, Type type, Value address, uint32_t offset) {
  Graph *graph = access->graph;
  address = offset_address(graph, address, offset);
  return expansion_add_effect(
      access->expansion,
      graph_node(graph, OP_LOAD, type, plain_attrs(access, type, offset), &address, 1));
}

static void store_bytes(Access *access, Value value, Value address, uint32_t offset) {
  Graph *graph = access->graph;
  Value operands[] = {value, offset_address(graph, address, offset)};
  Attr attrs = plain_attrs(access, value_type(graph, value), offset);
  expansion_add_effect(access->expansion,
                       graph_node(graph, OP_STORE, TYPE_CHAIN, attrs, operands, 2));
}

/* Both take the value as it lies in memory. */

static Value load(Access *access, Value address) {
  Graph *graph = access->graph;
  Engine *engine = graph->engine;
  Type type = access->memory.type;
  TypeInfo shape = *type_info(engine, type);
  if (!has_byte_lanes(engine, type)) {
    Value padded = load_bytes(access, padded_type(engine, type), address, 0);
    Value exact = make_cast(graph, OP_TRUNC, type_int(engine, shape.bits), padded);
    Value clean = make_cast(graph, OP_ZEXT, value_type(graph, padded), exact);
    exact = poison_if(graph, make_test(graph, CC_NE, padded, clean), exact);
    return make_cast(graph, OP_BITCAST, type, exact);
  }
  Value *lanes = NEW_ARRAY(graph->pool, Value, shape.lanes);
  for (uint32_t i = 0; i < shape.lanes; i++)
    lanes[i] = load_bytes(access, shape.element, address, i * type_bytes(engine, shape.element));
  if (shape.element == type) return lanes[0];
  return graph_node(graph, OP_BUILD_VECTOR, type, 0, lanes, shape.lanes);
}

static void store(Access *access, Value value, Value address) {
  Graph *graph = access->graph;
  Engine *engine = graph->engine;
  Type type = access->memory.type;
  if (!has_byte_lanes(engine, type))
    value = make_cast(graph, OP_ZEXT, padded_type(engine, type), as_integer(graph, value));
  TypeInfo shape = *type_info(engine, value_type(graph, value));
  for (uint32_t i = 0; i < shape.lanes; i++)
    store_bytes(access, lane_of(graph, value, i), address, i * type_bytes(engine, shape.element));
}

static Value convert(Access *access, Type type, Value value) {
  Graph *graph = access->graph;
  uint32_t bits = type_bits(graph->engine, type);
  if (bits == value_bits(graph, value)) return make_cast(graph, OP_BITCAST, type, value);
  if (type_is(graph->engine, type, KIND_FLOAT | KIND_FLOAT_VECTOR))
    return make_cast(graph, bits < value_bits(graph, value) ? OP_FPROUND : OP_FPEXTEND, type,
                     value);
  Extension extension = access->memory.extension;
  OpId op = extension == EXT_SIGN ? OP_SEXT : extension == EXT_ZERO ? OP_ZEXT : OP_ANYEXT;
  return make_resize(graph, op, type, value);
}

static Value updated(Graph *graph, OpId op, Value old, Value operand) {
  switch (op) {
  case OP_ATOMIC_ADD: return make_binary(graph, OP_ADD, old, operand);
  case OP_ATOMIC_SUB: return make_binary(graph, OP_SUB, old, operand);
  case OP_ATOMIC_AND: return make_binary(graph, OP_AND, old, operand);
  case OP_ATOMIC_OR: return make_binary(graph, OP_OR, old, operand);
  case OP_ATOMIC_XOR: return make_binary(graph, OP_XOR, old, operand);
  case OP_ATOMIC_NAND:
    return make_binary_with(graph, OP_XOR, make_binary(graph, OP_AND, old, operand), -1);
  case OP_ATOMIC_MIN: return make_binary(graph, OP_SMIN, old, operand);
  case OP_ATOMIC_MAX: return make_binary(graph, OP_SMAX, old, operand);
  case OP_ATOMIC_UMIN: return make_binary(graph, OP_UMIN, old, operand);
  case OP_ATOMIC_UMAX: return make_binary(graph, OP_UMAX, old, operand);
  default: return operand;
  }
}

static Value update(Access *access) {
  Graph *graph = access->graph;
  const Value *in = access->expansion->in;
  Type type = access->memory.type;
  Value old = load(access, in[0]);
  Value next = updated(graph, access->expansion->op, old, convert(access, type, in[1]));
  if (access->expansion->op == OP_ATOMIC_CMP_SWAP)
    next =
        make_select(graph, make_test(graph, CC_EQ, as_integer(graph, old), as_integer(graph, next)),
                    convert(access, type, in[2]), old);
  store(access, next, in[0]);
  return old;
}

/* Sets the new base, and returns the address to access. */
static Value indexed_address(Access *access, const Value *base_and_offset, Value *new_base) {
  *new_base = make_binary(access->graph, OP_ADD, base_and_offset[0], base_and_offset[1]);
  return access->memory.indexing == INDEX_POST ? base_and_offset[0] : *new_base;
}

bool expand_memory(Expansion *expansion) {
  Graph *graph = expansion->graph;
  Engine *engine = graph->engine;
  OpId op = expansion->op;
  if (!(op_info(engine, op)->properties & OP_MEMORY)) return false;
  const Value *in = expansion->in;
  Value *results = expansion->results;
  bool stores = op == OP_STORE || op == OP_INDEXED_STORE || op == OP_ATOMIC_STORE;
  Type type = stores ? value_type(graph, in[0]) : expansion->type;
  Access access = {expansion, graph,
                   memory_access(engine, graph_at(graph, expansion->node)->attrs)};
  if (!access.memory.type) access.memory.type = type;
  bool is_plain = (op == OP_LOAD || op == OP_STORE) && access.memory.type == type &&
                  has_byte_lanes(engine, type) && !type_is(engine, type, KINDS_VECTOR);
  if (is_plain || !type_bits(engine, type)) return false;
  if (op >= OP_ATOMIC_LOAD && !access.memory.ordering) access.memory.ordering = ORDER_SEQ_CST;

  if (stores)
    store(&access, convert(&access, access.memory.type, in[0]),
          op == OP_INDEXED_STORE ? indexed_address(&access, in + 1, results) : in[1]);
  else if (op == OP_INDEXED_LOAD)
    *results = convert(&access, type, load(&access, indexed_address(&access, in, results + 1)));
  else
    *results =
        convert(&access, type, expansion->count == 1 ? load(&access, in[0]) : update(&access));
  return true;
}
