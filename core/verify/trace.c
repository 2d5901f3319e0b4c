/* From expanded nodes to formulas. Memory starts as a variable for each byte that is asked for,
 * which gives way to an earlier one if their addresses turn out equal. */
#include "run/primitive.h"
#include "verify/logic.h"

enum { LARGEST_BLOCK_MOVE = 64 };

static Graph *graph_of(const Trace *trace) {
  return trace->world->graph;
}

static Scalar plain(Graph *graph, Value bits) {
  return (Scalar){bits, logic_truth(graph, false)};
}

static Scalar fresh(World *world, Type type, bool may_be_poison) {
  Graph *graph = world->graph;
  Scalar scalar = plain(graph, logic_variable(graph, type));
  if (may_be_poison) scalar.poison = logic_variable(graph, TYPE_I1);
  return scalar;
}

static Scalar remember(Graph *graph, Map *map, Value value, Scalar scalar) {
  map_entry(graph->pool, map, value)->value = (uint64_t)scalar.poison << 32 | scalar.bits;
  return scalar;
}

static Scalar recall(const Map *map, Value value) {
  uint64_t packed = map_get(map, value).value;
  return (Scalar){(Value)packed, (Value)(packed >> 32)};
}

static Scalar input(World *world, Value key, Type type, bool may_be_poison) {
  Scalar known = recall(&world->inputs, key);
  if (known.bits) return known;
  return remember(world->graph, &world->inputs, key, fresh(world, type, may_be_poison));
}

static Scalar choose_between(Graph *graph, Value condition, Scalar a, Scalar b) {
  return (Scalar){logic_select(graph, condition, a.bits, b.bits),
                  logic_select(graph, condition, a.poison, b.poison)};
}

static Value choice(Trace *trace, Value node) {
  World *world = trace->world;
  trace->choice_count++;
  Type type = value_bits(world->graph, node) ? value_type(world->graph, node) : TYPE_I32;
  Value known = (Value)map_get(&world->choices, node).value;
  if (known || trace->choose) return known ? known : trace->choose(trace, type);
  known = logic_variable(world->graph, type);
  map_entry(world->graph->pool, &world->choices, node)->value = known;
  return known;
}

static void undefined_if(Trace *trace, Value condition) {
  trace->undefined = logic_or(graph_of(trace), trace->undefined, condition);
}

static Scalar operand(Trace *trace, Value node, uint32_t index) {
  return trace_value(trace, node_operand(graph_of(trace), node, index));
}

/* An operand that it is undefined behaviour to leave poison. */
static Value firm_operand(Trace *trace, Value node, uint32_t index) {
  Scalar scalar = operand(trace, node, index);
  undefined_if(trace, scalar.poison);
  return scalar.bits;
}

static Value division_is_undefined(Graph *graph, OpId op, const Scalar *in) {
  Value undefined = logic_or(graph, in[1].poison, logic_test_with(graph, CC_EQ, in[1].bits, 0));
  if (op == OP_UDIV || op == OP_UREM) return undefined;
  Value lowest = logic_binary(graph, OP_SHL, constant_like(graph, in[0].bits, 1),
                              constant_like(graph, in[0].bits, value_bits(graph, in[0].bits) - 1));
  Value may_be_lowest = logic_or(graph, in[0].poison, logic_test(graph, CC_EQ, in[0].bits, lowest));
  return logic_or(graph, undefined,
                  logic_and(graph, may_be_lowest, logic_test_with(graph, CC_EQ, in[1].bits, -1)));
}

static Value is_out_of_range(Graph *graph, const Primitive *primitive, Value number) {
  Type type = primitive->from;
  bool is_signed = primitive->op == OP_FP_TO_SINT;
  double limit = __builtin_ldexp(1, (int)primitive->bits - is_signed);
  Value whole = simplify(graph, GRAPH_OP(graph, OP_FTRUNC, type, number));
  Value high = graph_constant(graph, type, (int64_t)float_bits(type, limit));
  uint64_t low = float_bits(type, is_signed ? -limit : 0);
  CondCode too_low = __builtin_isinf(float_value(type, low)) ? CC_ULE : CC_ULT;
  return logic_or(graph, logic_test(graph, CC_UGE, whole, high),
                  logic_test(graph, too_low, whole, graph_constant(graph, type, (int64_t)low)));
}

static Scalar apply_primitive(Trace *trace, Value node, const Primitive *primitive) {
  Graph *graph = graph_of(trace);
  OpId op = primitive->op;
  Scalar in[3] = {0};
  Value bits[3] = {0};
  Value poison = logic_truth(graph, false);
  for (unsigned i = 0; i < primitive->arity; i++) {
    in[i] = operand(trace, node, i);
    bits[i] = in[i].bits;
    poison = logic_or(graph, poison, in[i].poison);
  }
  if (op == OP_FREEZE) {
    if (logic_is(graph, poison, false)) return in[0];
    return plain(graph, logic_select(graph, poison, choice(trace, node), in[0].bits));
  }
  if (op == OP_SELECT) {
    Scalar chosen = choose_between(graph, in[0].bits, in[1], in[2]);
    return (Scalar){chosen.bits, logic_or(graph, in[0].poison, chosen.poison)};
  }
  if (op == OP_SETCC) bits[2] = node_operand(graph, node, 2);
  if (op >= OP_SDIV && op <= OP_UREM) undefined_if(trace, division_is_undefined(graph, op, in));
  if (op >= OP_SHL && op <= OP_SRA)
    poison = logic_or(graph, poison, logic_test_with(graph, CC_UGT, bits[1], primitive->bits - 1));
  if (op == OP_FP_TO_SINT || op == OP_FP_TO_UINT)
    poison = logic_or(graph, poison, is_out_of_range(graph, primitive, bits[0]));
  trace->rounds |= primitive->is_float && type_is(graph->engine, primitive->type, KIND_FLOAT);
  return (Scalar){simplify(graph, graph_remake(graph, graph, node, bits)), poison};
}

/* A variable, the same one wherever the node is made of the same operands. */
static Scalar apply_unknown(Trace *trace, Value value) {
  Graph *graph = graph_of(trace);
  Value node = value_node(graph, value);
  if (!trace->world->unknown) trace->world->unknown = node;
  Type type = value_type(graph, value);
  if (!type_bits(graph->engine, type)) type = TYPE_I32;
  if (!node_is_effect(graph, node)) return input(trace->world, value, type, true);
  /* The nth such effect of a pattern is checked against the nth of its result. */
  uint32_t position = 0;
  while (position < trace->opaque.count && trace->opaque.at[position] != node) position++;
  Value key = graph_leaf(graph, OP_REGISTER, type, 0, (int64_t)position << 8 | (value - node));
  return input(trace->world, key, type, trace->world->has_poison);
}

static Scalar read_leaf(Trace *trace, Value leaf) {
  World *world = trace->world;
  Graph *graph = world->graph;
  Node node = *graph_at(graph, leaf);
  OpId op = op_plain_twin(node.op);
  Type type = type_bits(graph->engine, node.type) ? node.type : TYPE_I32;
  int64_t integer = node_integer(graph, leaf);
  switch (op) {
  case OP_PARAM: return plain(graph, leaf);
  case OP_CONSTANT:
  case OP_CONSTANT_FP: return plain(graph, graph_leaf(graph, op, type, node.attrs, integer));
  case OP_UNDEF: return plain(graph, choice(trace, leaf));
  case OP_POISON: return (Scalar){graph_constant(graph, type, 0), logic_truth(graph, true)};
  case OP_GLOBAL:
  case OP_GLOBAL_TLS: {
    Value base = input(world, graph_leaf(graph, op, type, node.attrs, 0), type, false).bits;
    return plain(graph, logic_binary(graph, OP_ADD, base, graph_constant(graph, type, integer)));
  }
  default:
    return input(world, graph_leaf(graph, op, type, node.attrs, integer), type,
                 op == OP_ARG && world->has_poison);
  }
}

static Scalar translate(Trace *trace, Value value) {
  Graph *graph = graph_of(trace);
  Primitive primitive;
  if (value_op_info(graph, value)->properties & OP_LEAF) return read_leaf(trace, value);
  if (primitive_of(graph, value, &primitive)) return apply_primitive(trace, value, &primitive);
  bool is_lane = value_op(graph, value) == OP_EXTRACT_VECTOR_ELT &&
                 value_op_info(graph, node_operand(graph, value, 0))->properties & OP_LEAF;
  if (!is_lane) return apply_unknown(trace, value);
  return input(trace->world, value, value_type(graph, value), trace->world->has_poison);
}

Scalar trace_value(Trace *trace, Value value) {
  Scalar known = recall(&trace->scalars, value);
  if (known.bits) return known;
  return remember(graph_of(trace), &trace->scalars, value, translate(trace, value));
}

void trace_lanes(Trace *trace, Value value) {
  Graph *graph = graph_of(trace);
  for (uint32_t lane = 0; lane < type_info(graph->engine, value_type(graph, value))->lanes; lane++)
    trace_value(trace, lane_of(graph, value, lane));
}

/* Memory. */

typedef struct Address {
  Value base;
  int64_t offset;
} Address;

static Address take_apart(const Graph *graph, Value value) {
  Address address = {value};
  while (value_op(graph, address.base) == OP_ADD &&
         value_is_small_constant(graph, node_operand(graph, address.base, 1))) {
    uint64_t offset = (uint64_t)node_integer(graph, node_operand(graph, address.base, 1));
    address = (Address){node_operand(graph, address.base, 0),
                        (int64_t)(offset + (uint64_t)address.offset)};
  }
  return address;
}

static Value offset_by(Graph *graph, Value value, uint64_t offset) {
  Address address = take_apart(graph, value);
  return logic_binary(graph, OP_ADD, address.base,
                      constant_like(graph, value, (int64_t)((uint64_t)address.offset + offset)));
}

/* Comparing the bases with the difference of the offsets lets all bytes of two accesses share a few
 * comparisons. */
Value same_address(Graph *graph, Value a, Value b) {
  Address x = take_apart(graph, a);
  Address y = take_apart(graph, logic_resize(graph, OP_ZEXT, value_type(graph, a), b));
  if (x.base > y.base && value_type(graph, a) == value_type(graph, b))
    return same_address(graph, b, a);
  Value distance = constant_like(graph, a, (int64_t)((uint64_t)y.offset - (uint64_t)x.offset));
  if (x.base == y.base) return logic_test_with(graph, CC_EQ, distance, 0);
  return logic_test(graph, CC_EQ, x.base, logic_binary(graph, OP_ADD, y.base, distance));
}

static Scalar initial_byte(World *world, Value address) {
  Graph *graph = world->graph;
  vec_each(byte, &world->memory)
    if (logic_is(graph, same_address(graph, byte->address, address), true)) return byte->content;
  Scalar content = fresh(world, TYPE_I8, false);
  vec_each(byte, &world->memory)
    content =
        choose_between(graph, same_address(graph, byte->address, address), byte->content, content);
  vec_push(graph->pool, &world->memory, (Byte){address, content});
  return content;
}

Scalar trace_byte(Trace *trace, Value address) {
  Graph *graph = graph_of(trace);
  Scalar content = initial_byte(trace->world, address);
  vec_each(byte, &trace->written)
    content =
        choose_between(graph, same_address(graph, byte->address, address), byte->content, content);
  return content;
}

static Scalar read_byte(Trace *trace, Value address) {
  vec_push(graph_of(trace)->pool, &trace->read, address);
  return trace_byte(trace, address);
}

static void write_byte(Trace *trace, Value address, Scalar content) {
  initial_byte(trace->world, address);
  vec_push(graph_of(trace)->pool, &trace->written, (Byte){address, content});
}

static Value start_access(Trace *trace, Value node, uint32_t index) {
  Graph *graph = graph_of(trace);
  Value address = firm_operand(trace, node, index);
  uint32_t align = memory_access(graph->engine, graph_at(graph, node)->attrs).align;
  Value low = logic_and(graph, address, constant_like(graph, address, MAX(align, 1) - 1));
  trace->misaligned = logic_or(graph, trace->misaligned, logic_test_with(graph, CC_NE, low, 0));
  if (node_is_ordered(graph, node)) vec_push(graph->pool, &trace->ordered, node);
  return address;
}

static Value byte_shift(const Trace *trace, Type type, uint32_t index) {
  Graph *graph = graph_of(trace);
  uint32_t size = type_bytes(graph->engine, type);
  return graph_constant(graph, type,
                        8 * (int64_t)(trace->world->big_endian ? size - 1 - index : index));
}

static void load(Trace *trace, Value node) {
  Graph *graph = graph_of(trace);
  Value address = start_access(trace, node, 0);
  Type type = type_int(graph->engine, value_bits(graph, node));
  Scalar whole = plain(graph, graph_constant(graph, type, 0));
  for (uint32_t i = 0; i < type_bytes(graph->engine, type); i++) {
    Scalar byte = read_byte(trace, offset_by(graph, address, i));
    Value placed = logic_binary(graph, OP_SHL, logic_resize(graph, OP_ZEXT, type, byte.bits),
                                byte_shift(trace, type, i));
    whole =
        (Scalar){logic_or(graph, whole.bits, placed), logic_or(graph, whole.poison, byte.poison)};
  }
  whole.bits = make_cast(graph, OP_BITCAST, value_type(graph, node), whole.bits);
  remember(graph, &trace->scalars, node, whole);
}

static void store(Trace *trace, Value node) {
  Graph *graph = graph_of(trace);
  Scalar value = operand(trace, node, 0);
  Value address = start_access(trace, node, 1);
  Value bits = as_integer(graph, value.bits);
  Type type = value_type(graph, bits);
  for (uint32_t i = 0; i < type_bytes(graph->engine, type); i++) {
    Value byte = logic_binary(graph, OP_SRL, bits, byte_shift(trace, type, i));
    write_byte(trace, offset_by(graph, address, i),
               (Scalar){logic_resize(graph, OP_ZEXT, TYPE_I8, byte), value.poison});
  }
}

/* Returns false unless the size is a small constant. */
static bool move_block(Trace *trace, Value node) {
  Graph *graph = graph_of(trace);
  OpId op = value_op(graph, node);
  Value count = operand(trace, node, 2).bits;
  uint64_t size = (uint64_t)node_integer(graph, count);
  bool is_volatile = attr_info(graph->engine, node_attr(graph, node, 1)).value;
  if (!value_is_small_constant(graph, count) || size > LARGEST_BLOCK_MOVE || is_volatile)
    return false;
  if (!size) return true;
  Value to = firm_operand(trace, node, 0);
  Scalar from = operand(trace, node, 1);
  Value addresses = op == OP_MEMSET ? to : logic_or(graph, to, firm_operand(trace, node, 1));
  int64_t align = MAX(attr_info(graph->engine, node_attr(graph, node, 0)).value, 1);
  Value low = logic_and(graph, addresses, constant_like(graph, to, align - 1));
  trace->misaligned = logic_or(graph, trace->misaligned, logic_test_with(graph, CC_NE, low, 0));
  Scalar bytes[LARGEST_BLOCK_MOVE];
  for (uint64_t i = 0; i < size; i++) {
    bytes[i] = op == OP_MEMSET
                   ? (Scalar){logic_resize(graph, OP_ZEXT, TYPE_I8, from.bits), from.poison}
                   : read_byte(trace, offset_by(graph, from.bits, i));
    if (op != OP_MEMCPY || !i) continue;
    undefined_if(trace, same_address(graph, offset_by(graph, to, i), from.bits));
    undefined_if(trace, same_address(graph, to, offset_by(graph, from.bits, i)));
  }
  for (uint64_t i = 0; i < size; i++) write_byte(trace, offset_by(graph, to, i), bytes[i]);
  return true;
}

/* Control. What follows a branch is only ever another. */

static void branch(Trace *trace, Scalar condition, Value edge) {
  Graph *graph = graph_of(trace);
  Value is_reached = logic_test_with(graph, CC_EQ, trace->exit, 0);
  undefined_if(trace, logic_and(graph, is_reached, condition.poison));
  trace->exit =
      logic_select(graph, logic_and(graph, is_reached, condition.bits),
                   graph_constant(graph, TYPE_I32, 1 + edge_target(graph, edge)), trace->exit);
}

/* Returns false if the effect is not modelled. */
static bool run_effect(Trace *trace, Value node) {
  Graph *graph = graph_of(trace);
  Primitive primitive;
  switch (value_op(graph, node)) {
  case OP_LOAD:
    if (!value_bits(graph, node)) return false;
    load(trace, node);
    return true;
  case OP_STORE:
    if (!value_bits(graph, node_operand(graph, node, 0))) return false;
    store(trace, node);
    return true;
  case OP_MEMCPY:
  case OP_MEMMOVE:
  case OP_MEMSET: return move_block(trace, node);
  case OP_BRCOND: branch(trace, operand(trace, node, 0), node_operand(graph, node, 1)); return true;
  case OP_BR:
    branch(trace, plain(graph, logic_truth(graph, true)), node_operand(graph, node, 0));
    return true;
  case OP_UNREACHABLE:
    undefined_if(trace, logic_test_with(graph, CC_EQ, trace->exit, 0));
    return true;
  default: return primitive_of(graph, node, &primitive) && trace_value(trace, node).bits;
  }
}

void trace_run(Trace *trace, ValueList effects) {
  Graph *graph = graph_of(trace);
  trace->undefined = trace->misaligned = logic_truth(graph, false);
  trace->exit = graph_constant(graph, TYPE_I32, 0);
  vec_each(effect, &effects)
    if (!run_effect(trace, *effect)) vec_push(graph->pool, &trace->opaque, *effect);
}
