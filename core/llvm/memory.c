/* Addresses, stack slots, loads, stores and atomics. */
#include "llvm/translate.h"

Value add_stack_slot(Reader *reader, uint64_t size, uint32_t align) {
  Function *function = reader->body.function;
  vec_push(function->graph.pool, &function->slots, (StackSlot){MAX(size, 1), align});
  return graph_leaf(&function->graph, OP_FRAME_INDEX, reader->pointer, 0,
                    function->slots.count - 1);
}

static Value scale(Reader *reader, Value index, uint64_t size) {
  Type type = value_type(reader->body.graph, index);
  if (size == 1) return index;
  if (!size || size & (size - 1))
    return make_binary(reader, OP_MUL, index, make_constant(reader, type, (int64_t)size));
  return make_binary(reader, OP_SHL, index, make_constant(reader, type, __builtin_ctzll(size)));
}

Value read_alloca(Reader *reader, LLVMValueRef alloca) {
  Graph *graph = reader->body.graph;
  Type type = type_of(reader, alloca);
  uint64_t size = LLVMABISizeOfType(reader->layout, LLVMGetAllocatedType(alloca));
  uint32_t align = LLVMGetAlignment(alloca);
  Value count = resize(reader, operand_of(reader, alloca, 0), type, OP_ZEXT);
  if (reader->body.current == 0 && value_is_small_constant(graph, count)) {
    uint32_t bits = type_bits(reader->engine, type);
    if (__builtin_mul_overflow(size, zero_extend(node_integer(graph, count), bits), &size) ||
        size >> (bits - 1))
      refuse(reader, "a stack object of half the address space or more");
    return add_stack_slot(reader, size, align);
  }
  Attr attr = attr_make(reader->engine, ATTR_INT, align);
  return EMIT(reader, OP_ALLOCA, type, attr_list(reader->engine, &attr, 1),
              scale(reader, count, size));
}

/* A vector of addresses chooses a field by a vector of equal constants. */
static uint64_t field_number(LLVMValueRef index) {
  bool is_vector = element_count(LLVMTypeOf(index));
  return LLVMConstIntGetZExtValue(is_vector ? LLVMGetAggregateElement(index, 0) : index);
}

/* Gives (base + scaled indexes) + constant, since addressing modes want the constant outermost.
 * That reorders the additions, so they promise nothing about wrapping. */
Value read_element_address(Reader *reader, LLVMValueRef gep) {
  Graph *graph = reader->body.graph;
  Type type = type_of(reader, gep);
  Value address = splat(reader, type, operand_of(reader, gep, 0));
  LLVMTypeRef indexed = LLVMGetGEPSourceElementType(gep);
  uint64_t offset = 0;
  unsigned count = (unsigned)LLVMGetNumOperands(gep);
  for (unsigned i = 1; i < count; i++) {
    if (i > 1 && LLVMGetTypeKind(indexed) == LLVMStructTypeKind) {
      uint64_t field = field_number(LLVMGetOperand(gep, i));
      offset += element_offset(reader, indexed, field);
      indexed = element_type(indexed, field);
      continue;
    }
    if (i > 1) indexed = LLVMGetElementType(indexed);
    if (LLVMGetTypeKind(indexed) == LLVMScalableVectorTypeKind) refuse(reader, "a scalable vector");
    uint64_t size = LLVMABISizeOfType(reader->layout, indexed);
    Value index = operand_of(reader, gep, i);
    if (value_is_small_constant(graph, index)) {
      offset += size * (uint64_t)node_integer(graph, index);
    } else if (size) {
      Type wide = type_with_lanes(reader, reader->pointer, value_type(graph, index));
      index = scale(reader, resize(reader, index, wide, OP_SEXT), size);
      address = make_binary(reader, OP_ADD, address, splat(reader, type, index));
    }
  }
  return add_offset(reader, address, (int64_t)offset);
}

static Ordering ordering_of(LLVMAtomicOrdering ordering) {
  static const Ordering orderings[] = {
      [LLVMAtomicOrderingUnordered] = ORDER_UNORDERED,
      [LLVMAtomicOrderingMonotonic] = ORDER_MONOTONIC,
      [LLVMAtomicOrderingAcquire] = ORDER_ACQUIRE,
      [LLVMAtomicOrderingRelease] = ORDER_RELEASE,
      [LLVMAtomicOrderingAcquireRelease] = ORDER_ACQ_REL,
      [LLVMAtomicOrderingSequentiallyConsistent] = ORDER_SEQ_CST,
  };
  return orderings[ordering];
}

/* An atomic access is always made as an integer. */
static MemoryAccess access_of(Reader *reader, LLVMValueRef instruction, Member member,
                              Ordering ordering) {
  uint64_t alignments = LLVMGetAlignment(instruction) | member.offset;
  MemoryAccess access = {.type = member.type,
                         .align = (uint32_t)(alignments & -alignments),
                         .is_volatile = LLVMGetVolatile(instruction),
                         .ordering = ordering,
                         .nontemporal = LLVMGetMetadata(instruction, reader->nontemporal_kind)};
  if (!ordering) return access;
  access.type = type_int(reader->engine, type_bits(reader->engine, member.type));
  if (access.align < type_bytes(reader->engine, access.type))
    refuse(reader, "an atomic access that is not aligned to its size");
  return access;
}

/* Interning an access takes several look-ups, and a module has few distinct ones. */
static Attr access_attrs(Reader *reader, MemoryAccess access) {
  uint64_t key = (uint64_t)access.align << 32 | (uint64_t)access.type << 16 | access.ordering << 2 |
                 (unsigned)access.is_volatile << 1 | access.nontemporal;
  MapEntry *entry = map_entry(reader->pool, &reader->accesses, key);
  if (!entry->value) entry->value = memory_intern(reader->engine, access);
  return (Attr)entry->value;
}

Value emit_load(Reader *reader, Value address, MemoryAccess access) {
  return EMIT(reader, access.ordering ? OP_ATOMIC_LOAD : OP_LOAD, access.type,
              access_attrs(reader, access), address);
}

void read_load(Reader *reader, LLVMValueRef load) {
  Value address = operand_of(reader, load, 0);
  Ordering ordering = ordering_of(LLVMGetOrdering(load));
  uint32_t base = reader->body.stack.count;
  const Shape *shape = shape_of(reader, LLVMTypeOf(load));
  vec_each(member, &shape->members) {
    Value loaded = emit_load(reader, add_offset(reader, address, (int64_t)member->offset),
                             access_of(reader, load, *member, ordering));
    push_value(reader, reinterpret(reader, loaded, member->type));
  }
  define_members(reader, load, base);
}

void read_store(Reader *reader, LLVMValueRef store) {
  LLVMValueRef stored = LLVMGetOperand(store, 0);
  Value address = operand_of(reader, store, 1);
  Ordering ordering = ordering_of(LLVMGetOrdering(store));
  ValueList *stack = &reader->body.stack;
  uint32_t base = stack->count;
  push_members(reader, stored);
  const Shape *shape = shape_of(reader, LLVMTypeOf(stored));
  for (uint32_t i = 0; i < shape->members.count; i++) {
    Member member = shape->members.at[i];
    MemoryAccess access = access_of(reader, store, member, ordering);
    Value value = reinterpret(reader, stack->at[base + i], access.type);
    EMIT(reader, ordering ? OP_ATOMIC_STORE : OP_STORE, TYPE_CHAIN, access_attrs(reader, access),
         value, add_offset(reader, address, (int64_t)member.offset));
  }
  stack->count = base;
}

void emit_fence(Reader *reader, Ordering ordering) {
  Engine *engine = reader->engine;
  Attr name = attr_make(engine, ATTR_TEXT, intern(engine, ordering_name(ordering)));
  emit(reader, graph_node(reader->body.graph, OP_ATOMIC_FENCE, TYPE_CHAIN,
                          attr_list(engine, &name, 1), NULL, 0));
}

void read_fence(Reader *reader, LLVMValueRef fence) {
  emit_fence(reader, ordering_of(LLVMGetOrdering(fence)));
}

/* Pushes the old value and whether it was replaced. */
static void push_exchange(Reader *reader, MemoryAccess access, Value address, Value expected,
                          Value replacement) {
  Value old = EMIT(reader, OP_ATOMIC_CMP_SWAP, access.type, access_attrs(reader, access), address,
                   expected, replacement);
  push_value(reader, old);
  push_value(reader, make_comparison(reader, CC_EQ, old, expected, 0));
}

void read_compare_exchange(Reader *reader, LLVMValueRef exchange) {
  Ordering success = ordering_of(LLVMGetCmpXchgSuccessOrdering(exchange));
  Ordering failure = ordering_of(LLVMGetCmpXchgFailureOrdering(exchange));
  Ordering both =
      success == ORDER_RELEASE && failure == ORDER_ACQUIRE ? ORDER_ACQ_REL : MAX(success, failure);
  Value operands[3];
  for (unsigned i = 0; i < 3; i++) operands[i] = operand_of(reader, exchange, i);
  Member member = {.type = value_type(reader->body.graph, operands[1])};
  uint32_t base = reader->body.stack.count;
  push_exchange(reader, access_of(reader, exchange, member, both), operands[0], operands[1],
                operands[2]);
  define_members(reader, exchange, base);
}

/* Applies a pure operator to memory by trying until no other thread has come between. */
static Value update_in_loop(Reader *reader, OpId op, MemoryAccess access, Value address,
                            Value operand) {
  Body *body = &reader->body;
  MemoryAccess relaxed = access;
  relaxed.ordering = ORDER_MONOTONIC;
  Value first = emit_load(reader, address, relaxed);
  uint32_t loop = function_add_block(body->function);
  uint32_t after = function_add_block(body->function);
  EMIT(reader, OP_BR, TYPE_CHAIN, 0, graph_edge(body->graph, loop, &first, 1));

  body->block = loop;
  Value guess = function_add_param(body->function, loop, access.type);
  Value updated = make_binary(
      reader, op, reinterpret(reader, guess, value_type(body->graph, operand)), operand);
  push_exchange(reader, access, address, guess, reinterpret(reader, updated, access.type));
  Value succeeded = vec_pop(&body->stack);
  Value old = vec_pop(&body->stack);
  EMIT(reader, OP_BRCOND, TYPE_CHAIN, 0, succeeded, graph_edge(body->graph, after, NULL, 0));
  EMIT(reader, OP_BR, TYPE_CHAIN, 0, graph_edge(body->graph, loop, &old, 1));
  body->block = after;
  return old;
}

Value read_atomic_update(Reader *reader, LLVMValueRef update) {
  static const OpId operators[] = {
      [LLVMAtomicRMWBinOpXchg] = OP_ATOMIC_SWAP, [LLVMAtomicRMWBinOpAdd] = OP_ATOMIC_ADD,
      [LLVMAtomicRMWBinOpSub] = OP_ATOMIC_SUB,   [LLVMAtomicRMWBinOpAnd] = OP_ATOMIC_AND,
      [LLVMAtomicRMWBinOpNand] = OP_ATOMIC_NAND, [LLVMAtomicRMWBinOpOr] = OP_ATOMIC_OR,
      [LLVMAtomicRMWBinOpXor] = OP_ATOMIC_XOR,   [LLVMAtomicRMWBinOpMax] = OP_ATOMIC_MAX,
      [LLVMAtomicRMWBinOpMin] = OP_ATOMIC_MIN,   [LLVMAtomicRMWBinOpUMax] = OP_ATOMIC_UMAX,
      [LLVMAtomicRMWBinOpUMin] = OP_ATOMIC_UMIN, [LLVMAtomicRMWBinOpFAdd] = OP_FADD,
      [LLVMAtomicRMWBinOpFSub] = OP_FSUB,        [LLVMAtomicRMWBinOpFMax] = OP_FMAXNUM,
      [LLVMAtomicRMWBinOpFMin] = OP_FMINNUM,
  };
  LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(update);
  if (kind >= COUNT_OF(operators)) refuse_value(reader, "the instruction", update);
  OpId op = operators[kind];
  Value address = operand_of(reader, update, 0);
  Value operand = operand_of(reader, update, 1);
  Member member = {.type = type_of(reader, update)};
  MemoryAccess access = access_of(reader, update, member, ordering_of(LLVMGetOrdering(update)));
  Value old = op_info(reader->engine, op)->properties & OP_MEMORY
                  ? EMIT(reader, op, access.type, access_attrs(reader, access), address,
                         reinterpret(reader, operand, access.type))
                  : update_in_loop(reader, op, access, address, operand);
  return reinterpret(reader, old, member.type);
}
