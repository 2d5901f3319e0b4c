/* Finding the nodes that stand for LLVM's values, and making common ones. */
#include "llvm/translate.h"

void push_value(Reader *reader, Value value) {
  vec_push(reader->body_pool, &reader->body.stack, value);
}

Value pop_node(Reader *reader, OpId op, Type type, Attr attrs, uint32_t base) {
  ValueList *stack = &reader->body.stack;
  uint32_t count = stack->count - base;
  stack->count = base;
  return graph_node(reader->body.graph, op, type, attrs, stack->at + base, count);
}

void define_value(Reader *reader, LLVMValueRef value, Value translated) {
  map_entry(reader->body_pool, &reader->body.values, key_of(value))->value = translated;
}

void define_members(Reader *reader, LLVMValueRef value, uint32_t base) {
  ValueList *stack = &reader->body.stack;
  if (stack->count == base) return;
  MapEntry *entry = map_entry(reader->body_pool, &reader->body.values, key_of(value));
  if (shape_of(reader, LLVMTypeOf(value))->is_aggregate)
    entry->pointer =
        pool_copy(reader->body_pool, stack->at + base, (stack->count - base) * sizeof(Value));
  else
    entry->value = stack->at[base];
  stack->count = base;
}

static Value read_number(Reader *reader, LLVMValueRef constant, Type type) {
  uint64_t words[MAX_INT_BITS / 64];
  read_constant_words(reader, constant, words);
  return graph_wide_constant(reader->body.graph, type, words);
}

/* A vector here is poison as a whole or not at all, so lanes of poison are merely undefined. */
static Value read_vector(Reader *reader, LLVMValueRef constant, Type type) {
  Graph *graph = reader->body.graph;
  TypeInfo info = *type_info(reader->engine, type);
  if (LLVMIsUndef(constant)) return graph_leaf(graph, OP_UNDEF, type, 0, 0);
  uint32_t base = reader->body.stack.count;
  for (unsigned i = 0; i < info.lanes; i++) {
    LLVMValueRef lane = LLVMGetAggregateElement(constant, i);
    push_value(reader, LLVMIsUndef(lane) ? graph_leaf(graph, OP_UNDEF, info.element, 0, 0)
                                         : value_of(reader, lane));
  }
  return pop_node(reader, OP_BUILD_VECTOR, type, 0, base);
}

static Value read_symbol(Reader *reader, LLVMValueRef constant) {
  const Global *global = global_of(reader, constant);
  Attr name = attr_make(reader->engine, ATTR_TEXT, global->name);
  return graph_leaf(reader->body.graph, global->thread_model ? OP_GLOBAL_TLS : OP_GLOBAL,
                    reader->pointer, attr_list(reader->engine, &name, 1), 0);
}

static Value read_constant(Reader *reader, LLVMValueRef constant) {
  Graph *graph = reader->body.graph;
  LLVMValueKind kind = LLVMGetValueKind(constant);
  if (kind == LLVMConstantExprValueKind) {
    descend(reader);
    read_operation(reader, constant, LLVMGetConstOpcode(constant));
    reader->depth--;
    return value_of(reader, constant);
  }
  Type type = type_of(reader, constant);
  if (type_is(reader->engine, type, KINDS_VECTOR)) return read_vector(reader, constant, type);
  switch (kind) {
  case LLVMConstantIntValueKind:
    if (type_bits(reader->engine, type) > 64) return read_number(reader, constant, type);
    return graph_constant(graph, type, LLVMConstIntGetSExtValue(constant));
  case LLVMConstantFPValueKind: return read_number(reader, constant, type);
  case LLVMConstantPointerNullValueKind: return graph_constant(graph, type, 0);
  case LLVMUndefValueValueKind: return graph_leaf(graph, OP_UNDEF, type, 0, 0);
  case LLVMPoisonValueValueKind: return graph_leaf(graph, OP_POISON, type, 0, 0);
  default: return read_symbol(reader, constant);
  }
}

Value value_of(Reader *reader, LLVMValueRef value) {
  Value known = (Value)map_get(&reader->body.values, key_of(value)).value;
  if (known) return known;
  known = read_constant(reader, value);
  define_value(reader, value, known);
  return known;
}

Value operand_of(Reader *reader, LLVMValueRef user, unsigned index) {
  return value_of(reader, LLVMGetOperand(user, index));
}

void push_members(Reader *reader, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  const Shape *shape = shape_of(reader, type);
  if (!shape->is_aggregate) {
    push_value(reader, value_of(reader, value));
    return;
  }
  const Value *members = map_get(&reader->body.values, key_of(value)).pointer;
  if (members || !shape->members.count) {
    for (uint32_t i = 0; i < shape->members.count; i++) push_value(reader, members[i]);
    return;
  }
  descend(reader);
  for (unsigned i = 0; i < element_count(type); i++)
    push_members(reader, LLVMGetAggregateElement(value, i));
  reader->depth--;
}

Value splat(Reader *reader, Type type, Value scalar) {
  if (!type_is(reader->engine, type, KINDS_VECTOR) ||
      type_is(reader->engine, value_type(reader->body.graph, scalar), KINDS_VECTOR))
    return scalar;
  uint32_t base = reader->body.stack.count;
  for (uint32_t i = 0; i < type_info(reader->engine, type)->lanes; i++) push_value(reader, scalar);
  return pop_node(reader, OP_BUILD_VECTOR, type, 0, base);
}

Value make_constant(Reader *reader, Type type, int64_t value) {
  Type element = type_info(reader->engine, type)->element;
  return splat(reader, type, graph_constant(reader->body.graph, element, value));
}

Value make_flagged(Reader *reader, OpId op, Type type, uint16_t flags, const Value *operands,
                   uint32_t count) {
  Graph *graph = reader->body.graph;
  Value node = graph_make(graph, &(NodeSpec){.op = op,
                                             .flags = flags,
                                             .operands = operands,
                                             .operand_count = count,
                                             .types = &type,
                                             .result_count = 1});
  return node_is_effect(graph, node) ? emit(reader, node) : node;
}

Value make_binary(Reader *reader, OpId op, Value a, Value b) {
  return make_flagged(reader, op, value_type(reader->body.graph, a), 0, (Value[]){a, b}, 2);
}

Value make_comparison(Reader *reader, CondCode code, Value a, Value b, uint16_t flags) {
  Graph *graph = reader->body.graph;
  Type type = type_with_lanes(reader, TYPE_I1, value_type(graph, a));
  if (code == CC_FALSE || code == CC_TRUE) return make_constant(reader, type, code == CC_TRUE);
  Value operands[] = {a, b, graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, code)};
  return make_flagged(reader, OP_SETCC, type, flags, operands, 3);
}

Value make_select(Reader *reader, Value condition, Value a, Value b, uint16_t flags) {
  const Graph *graph = reader->body.graph;
  OpId op = value_type(graph, condition) == TYPE_I1 ? OP_SELECT : OP_VSELECT;
  return make_flagged(reader, op, value_type(graph, a), flags, (Value[]){condition, a, b}, 3);
}

Value resize(Reader *reader, Value value, Type type, OpId extension) {
  Graph *graph = reader->body.graph;
  Type from = value_type(graph, value);
  if (from == type) return value;
  uint32_t bits = type_bits(reader->engine, from);
  if (value_is_small_constant(graph, value) && bits < 64) {
    int64_t number = node_integer(graph, value);
    return graph_constant(graph, type,
                          extension == OP_SEXT ? number : (int64_t)zero_extend(number, bits));
  }
  if (bits < type_bits(reader->engine, type)) return GRAPH_OP(graph, extension, type, value);
  if (!value_is_small_constant(graph, value)) return GRAPH_OP(graph, OP_TRUNC, type, value);
  return graph_constant(graph, type, node_integer(graph, value));
}

Value reinterpret(Reader *reader, Value value, Type type) {
  Graph *graph = reader->body.graph;
  return value_type(graph, value) == type ? value : GRAPH_OP(graph, OP_BITCAST, type, value);
}

/* Joins the offset to one that the address already has. */
Value add_offset(Reader *reader, Value address, int64_t offset) {
  Graph *graph = reader->body.graph;
  if (!offset) return address;
  if (value_op(graph, address) == OP_ADD &&
      value_is_small_constant(graph, node_operand(graph, address, 1))) {
    uint64_t inner = (uint64_t)node_integer(graph, node_operand(graph, address, 1));
    offset = (int64_t)((uint64_t)offset + inner);
    address = node_operand(graph, address, 0);
    if (!offset) return address;
  }
  return make_binary(reader, OP_ADD, address,
                     make_constant(reader, value_type(graph, address), offset));
}

Value extract_lane(Reader *reader, Value vector, uint32_t lane) {
  Graph *graph = reader->body.graph;
  Type type = value_type(graph, vector);
  if (!type_is(reader->engine, type, KINDS_VECTOR)) return vector;
  Value index = graph_constant(graph, reader->pointer, lane);
  return GRAPH_OP(graph, OP_EXTRACT_VECTOR_ELT, type_info(reader->engine, type)->element, vector,
                  index);
}

Value emit(Reader *reader, Value effect) {
  function_add_effect(reader->body.function, reader->body.block, effect);
  return effect;
}
