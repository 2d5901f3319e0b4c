/* Instructions and constant expressions as nodes.
 *
 * A node keeps exactly the flags of its instruction. That is sound although nodes are shared and
 * float, because flags are part of a node's identity and breaking one only yields poison. What can
 * be undefined behaviour, as a division can, is an effect and stays where it was. */
#include "llvm/translate.h"

typedef enum FlagFamily { PLAIN, WRAPS, EXACT, DISJOINT, NON_NEGATIVE, FAST_MATH } FlagFamily;

/* The instructions that are one operator on the same operands. */
static const struct {
  OpId op;
  FlagFamily flags;
} operators[] = {
    [LLVMAdd] = {OP_ADD, WRAPS},
    [LLVMSub] = {OP_SUB, WRAPS},
    [LLVMMul] = {OP_MUL, WRAPS},
    [LLVMUDiv] = {OP_UDIV, EXACT},
    [LLVMSDiv] = {OP_SDIV, EXACT},
    [LLVMURem] = {OP_UREM},
    [LLVMSRem] = {OP_SREM},
    [LLVMShl] = {OP_SHL, WRAPS},
    [LLVMLShr] = {OP_SRL, EXACT},
    [LLVMAShr] = {OP_SRA, EXACT},
    [LLVMAnd] = {OP_AND},
    [LLVMOr] = {OP_OR, DISJOINT},
    [LLVMXor] = {OP_XOR},
    [LLVMFNeg] = {OP_FNEG, FAST_MATH},
    [LLVMFAdd] = {OP_FADD, FAST_MATH},
    [LLVMFSub] = {OP_FSUB, FAST_MATH},
    [LLVMFMul] = {OP_FMUL, FAST_MATH},
    [LLVMFDiv] = {OP_FDIV, FAST_MATH},
    [LLVMFRem] = {OP_FREM, FAST_MATH},
    [LLVMTrunc] = {OP_TRUNC, WRAPS},
    [LLVMZExt] = {OP_ZEXT, NON_NEGATIVE},
    [LLVMSExt] = {OP_SEXT},
    [LLVMFPToUI] = {OP_FP_TO_UINT},
    [LLVMFPToSI] = {OP_FP_TO_SINT},
    [LLVMUIToFP] = {OP_UINT_TO_FP, NON_NEGATIVE},
    [LLVMSIToFP] = {OP_SINT_TO_FP},
    [LLVMFPTrunc] = {OP_FPROUND},
    [LLVMFPExt] = {OP_FPEXTEND},
};

uint16_t fast_math_flags(LLVMValueRef instruction) {
  static const struct {
    LLVMFastMathFlags theirs;
    NodeFlag ours;
  } pairs[] = {{LLVMFastMathAllowReassoc, FLAG_REASSOC}, {LLVMFastMathNoNaNs, FLAG_NNAN},
               {LLVMFastMathNoInfs, FLAG_NINF},          {LLVMFastMathNoSignedZeros, FLAG_NSZ},
               {LLVMFastMathAllowReciprocal, FLAG_ARCP}, {LLVMFastMathAllowContract, FLAG_CONTRACT},
               {LLVMFastMathApproxFunc, FLAG_AFN}};
  if (!LLVMCanValueUseFastMathFlags(instruction)) return 0;
  LLVMFastMathFlags given = LLVMGetFastMathFlags(instruction);
  uint16_t flags = 0;
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    if (given & pairs[i].theirs) flags |= pairs[i].ours;
  return flags;
}

static uint16_t flags_of(LLVMValueRef operation, FlagFamily family) {
  if (family == PLAIN || !LLVMIsAInstruction(operation)) return 0;
  switch (family) {
  case WRAPS:
    return (LLVMGetNUW(operation) ? FLAG_NUW : 0) | (LLVMGetNSW(operation) ? FLAG_NSW : 0);
  case EXACT: return LLVMGetExact(operation) ? FLAG_EXACT : 0;
  case DISJOINT: return LLVMGetIsDisjoint(operation) ? FLAG_DISJOINT : 0;
  case NON_NEGATIVE: return LLVMGetNNeg(operation) ? FLAG_NNEG : 0;
  default: return fast_math_flags(operation);
  }
}

static Value read_operator(Reader *reader, LLVMValueRef operation, LLVMOpcode opcode) {
  OpId op = operators[opcode].op;
  uint32_t count = op_info(reader->engine, op)->operands.count;
  Value operands[2];
  for (uint32_t i = 0; i < count; i++) operands[i] = operand_of(reader, operation, i);
  Type type = count == 2 ? value_type(reader->body.graph, operands[0]) : type_of(reader, operation);
  return make_flagged(reader, op, type, flags_of(operation, operators[opcode].flags), operands,
                      count);
}

static Value read_comparison(Reader *reader, LLVMValueRef comparison, LLVMOpcode opcode) {
  static const CondCode integer_codes[] = {CC_EQ,  CC_NE, CC_UGT, CC_UGE, CC_ULT,
                                           CC_ULE, CC_GT, CC_GE,  CC_LT,  CC_LE};
  Value a = operand_of(reader, comparison, 0);
  Value b = operand_of(reader, comparison, 1);
  if (opcode == LLVMICmp)
    return make_comparison(reader, integer_codes[LLVMGetICmpPredicate(comparison) - LLVMIntEQ], a,
                           b, 0);
  return make_comparison(reader, (CondCode)LLVMGetFCmpPredicate(comparison), a, b,
                         fast_math_flags(comparison));
}

static Value read_lane_access(Reader *reader, LLVMValueRef access, OpId op) {
  uint32_t base = reader->body.stack.count;
  unsigned last = (unsigned)LLVMGetNumOperands(access) - 1;
  for (unsigned i = 0; i < last; i++) push_value(reader, operand_of(reader, access, i));
  push_value(reader, resize(reader, operand_of(reader, access, last), reader->pointer, OP_ZEXT));
  return pop_node(reader, op, type_of(reader, access), 0, base);
}

static Value read_shuffle(Reader *reader, LLVMValueRef shuffle) {
  Engine *engine = reader->engine;
  if (!LLVMIsAInstruction(shuffle)) refuse_value(reader, "the constant", shuffle);
  unsigned count = LLVMGetNumMaskElements(shuffle);
  Attr *lanes = NEW_ARRAY(reader->body_pool, Attr, count);
  for (unsigned i = 0; i < count; i++) {
    int lane = LLVMGetMaskValue(shuffle, i);
    lanes[i] = attr_make(engine, ATTR_INT, lane == LLVMGetUndefMaskElem() ? -1 : lane);
  }
  Attr mask = attr_list(engine, lanes, count);
  uint32_t base = reader->body.stack.count;
  for (unsigned i = 0; i < 2; i++) push_value(reader, operand_of(reader, shuffle, i));
  return pop_node(reader, OP_VECTOR_SHUFFLE, type_of(reader, shuffle), attr_list(engine, &mask, 1),
                  base);
}

static void read_select(Reader *reader, LLVMValueRef select) {
  ValueList *stack = &reader->body.stack;
  Value condition = operand_of(reader, select, 0);
  uint32_t base = stack->count;
  push_members(reader, LLVMGetOperand(select, 1));
  uint32_t count = stack->count - base;
  push_members(reader, LLVMGetOperand(select, 2));
  for (uint32_t i = base; i < base + count; i++)
    stack->at[i] =
        make_select(reader, condition, stack->at[i], stack->at[i + count], fast_math_flags(select));
  stack->count = base + count;
  define_members(reader, select, base);
}

static void read_freeze(Reader *reader, LLVMValueRef freeze) {
  Graph *graph = reader->body.graph;
  ValueList *stack = &reader->body.stack;
  uint32_t base = stack->count;
  push_members(reader, LLVMGetOperand(freeze, 0));
  for (uint32_t i = base; i < stack->count; i++)
    stack->at[i] = GRAPH_OP(graph, OP_FREEZE, value_type(graph, stack->at[i]), stack->at[i]);
  define_members(reader, freeze, base);
}

/* Where the part that an extractvalue or insertvalue names begins among the members. */
static uint32_t first_member(Reader *reader, LLVMValueRef access) {
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(access, 0));
  uint32_t first = 0;
  for (unsigned level = 0; level < LLVMGetNumIndices(access); level++) {
    unsigned index = LLVMGetIndices(access)[level];
    for (unsigned i = 0; i < index; i++)
      first += shape_of(reader, element_type(type, i))->members.count;
    type = element_type(type, index);
  }
  return first;
}

static void read_member_access(Reader *reader, LLVMValueRef access, LLVMOpcode opcode) {
  ValueList *stack = &reader->body.stack;
  uint32_t base = stack->count;
  push_members(reader, LLVMGetOperand(access, 0));
  uint32_t part = base + first_member(reader, access);
  uint32_t end = stack->count;
  if (opcode == LLVMExtractValue) {
    stack->count = part + shape_of(reader, LLVMTypeOf(access))->members.count;
    define_members(reader, access, part);
    stack->count = base;
    return;
  }
  push_members(reader, LLVMGetOperand(access, 1));
  for (uint32_t i = end; i < stack->count; i++) stack->at[part++] = stack->at[i];
  stack->count = end;
  define_members(reader, access, base);
}

static Value read_single_value(Reader *reader, LLVMValueRef operation, LLVMOpcode opcode) {
  if (opcode < COUNT_OF(operators) && operators[opcode].op)
    return read_operator(reader, operation, opcode);
  switch (opcode) {
  case LLVMGetElementPtr: return read_element_address(reader, operation);
  case LLVMICmp:
  case LLVMFCmp: return read_comparison(reader, operation, opcode);
#if LLVM_VERSION_MAJOR >= 22
  case LLVMPtrToAddr:
#endif
  case LLVMPtrToInt:
  case LLVMIntToPtr:
    return resize(reader, operand_of(reader, operation, 0), type_of(reader, operation), OP_ZEXT);
  case LLVMBitCast:
    return reinterpret(reader, operand_of(reader, operation, 0), type_of(reader, operation));
  case LLVMExtractElement: return read_lane_access(reader, operation, OP_EXTRACT_VECTOR_ELT);
  case LLVMInsertElement: return read_lane_access(reader, operation, OP_INSERT_VECTOR_ELT);
  case LLVMShuffleVector: return read_shuffle(reader, operation);
  case LLVMAlloca: return read_alloca(reader, operation);
  case LLVMAtomicRMW: return read_atomic_update(reader, operation);
  case LLVMInvoke:
  case LLVMResume:
  case LLVMLandingPad: refuse(reader, "exception handling");
  default: refuse_value(reader, "the instruction", operation);
  }
}

void read_operation(Reader *reader, LLVMValueRef operation, LLVMOpcode opcode) {
  switch (opcode) {
  case LLVMLoad: read_load(reader, operation); break;
  case LLVMStore: read_store(reader, operation); break;
  case LLVMCall: read_call(reader, operation); break;
  case LLVMSelect: read_select(reader, operation); break;
  case LLVMFreeze: read_freeze(reader, operation); break;
  case LLVMFence: read_fence(reader, operation); break;
  case LLVMAtomicCmpXchg: read_compare_exchange(reader, operation); break;
  case LLVMExtractValue:
  case LLVMInsertValue: read_member_access(reader, operation, opcode); break;
  default: define_value(reader, operation, read_single_value(reader, operation, opcode));
  }
}
