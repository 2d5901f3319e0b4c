/* Functions, their blocks and the edges between them.
 *
 * A block's id is its position in the LLVM function. It is translated only after some predecessor,
 * and so after all its dominators: every value is defined before it is used, and blocks that cannot
 * be reached are never looked at. */
#include "dag/flow.h"
#include "llvm/translate.h"

typedef struct SourceBlock {
  LLVMBasicBlockRef source;
  const uint32_t *lines; /* of its instructions, or NULL */
  uint32_t phi_count;
  bool is_reached;
} SourceBlock;

static uint32_t block_id(const Reader *reader, LLVMBasicBlockRef block) {
  return (uint32_t)map_get(&reader->body.values, key_of(block)).value;
}

static uint64_t edge_key(uint32_t from, uint32_t to) {
  return (uint64_t)from << 32 | to;
}

/* Makes parameters for a phi, and files its inputs by edge, since searching a phi for each of its
 * predecessors would take quadratic time. */
static void read_phi(Reader *reader, uint32_t block, LLVMValueRef phi, uint32_t position) {
  Body *body = &reader->body;
  uint32_t base = body->stack.count;
  const Shape *shape = shape_of(reader, LLVMTypeOf(phi));
  vec_each(member, &shape->members)
    push_value(reader, function_add_param(body->function, block, member->type));
  define_members(reader, phi, base);
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    uint64_t key = edge_key(block_id(reader, LLVMGetIncomingBlock(phi, i)), block);
    MapEntry *inputs = map_entry(reader->body_pool, &body->phi_inputs, key);
    if (!inputs->pointer)
      inputs->pointer =
          NEW_ARRAY(reader->body_pool, LLVMValueRef, body->blocks.at[block].phi_count);
    ((LLVMValueRef *)inputs->pointer)[position] = LLVMGetIncomingValue(phi, i);
  }
}

static void reach(Reader *reader, uint32_t id) {
  SourceBlock *block = &reader->body.blocks.at[id];
  if (block->is_reached) return;
  block->is_reached = true;
  vec_push(reader->body_pool, &reader->body.reached, id);
  LLVMValueRef first = LLVMGetFirstInstruction(block->source);
  for (LLVMValueRef phi = first; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
    block->phi_count++;
  for (uint32_t i = 0; i < block->phi_count; i++, first = LLVMGetNextInstruction(first))
    read_phi(reader, id, first, i);
}

static Value read_edge(Reader *reader, LLVMValueRef terminator, unsigned successor) {
  Body *body = &reader->body;
  uint32_t target = block_id(reader, LLVMGetSuccessor(terminator, successor));
  reach(reader, target);
  uint32_t base = body->stack.count;
  uint32_t count = body->blocks.at[target].phi_count;
  LLVMValueRef *inputs =
      count ? map_get(&body->phi_inputs, edge_key(body->current, target)).pointer : NULL;
  for (uint32_t i = 0; i < count; i++) push_members(reader, inputs[i]);
  return pop_node(reader, OP_EDGE, TYPE_CHAIN, target, base);
}

static LLVMValueRef case_value(LLVMValueRef terminator, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
  return LLVMGetSwitchCaseValue(terminator, successor);
#else
  return LLVMGetOperand(terminator, 2 * successor);
#endif
}

static void read_branch(Reader *reader, LLVMValueRef branch) {
  bool is_conditional = LLVMIsConditional(branch);
  if (is_conditional) {
    Value condition = value_of(reader, LLVMGetCondition(branch));
    EMIT(reader, OP_BRCOND, TYPE_CHAIN, 0, condition, read_edge(reader, branch, 0));
  }
  EMIT(reader, OP_BR, TYPE_CHAIN, 0, read_edge(reader, branch, is_conditional));
}

/* A terminator whose operands are its first, if it has one, and then its edges. */
static void read_exit(Reader *reader, LLVMValueRef terminator, OpId op) {
  uint32_t base = reader->body.stack.count;
  if (LLVMGetNumOperands(terminator)) push_members(reader, LLVMGetOperand(terminator, 0));
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    if (op == OP_SWITCH && i) push_value(reader, value_of(reader, case_value(terminator, i)));
    push_value(reader, read_edge(reader, terminator, i));
  }
  emit(reader, pop_node(reader, op, TYPE_CHAIN, 0, base));
}

static void read_block(Reader *reader, uint32_t id) {
  Body *body = &reader->body;
  body->current = body->block = id;
  const uint32_t *lines = body->blocks.at[id].lines;
  for (LLVMValueRef each = LLVMGetFirstInstruction(body->blocks.at[id].source); each;
       each = LLVMGetNextInstruction(each)) {
    if (lines) body->graph->line = reader->line = *lines++;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(each);
    switch (opcode) {
    case LLVMPHI: break;
    case LLVMBr: read_branch(reader, each); break;
    case LLVMRet: read_exit(reader, each, OP_RET); break;
    case LLVMSwitch: read_exit(reader, each, OP_SWITCH); break;
    case LLVMIndirectBr: read_exit(reader, each, OP_BRIND); break;
    case LLVMUnreachable: read_exit(reader, each, OP_UNREACHABLE); break;
    default: read_operation(reader, each, opcode);
    }
  }
}

static bool has_address_taken(LLVMBasicBlockRef block) {
  for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
       use = LLVMGetNextUse(use))
    if (LLVMIsABlockAddress(LLVMGetUser(use))) return true;
  return false;
}

static void add_blocks(Reader *reader) {
  Body *body = &reader->body;
  for (LLVMBasicBlockRef source = LLVMGetFirstBasicBlock(body->source); source;
       source = LLVMGetNextBasicBlock(source)) {
    uint32_t id = function_add_block(body->function);
    Block *block = &body->function->blocks.at[id];
    block->name = intern(reader->engine, LLVMGetBasicBlockName(source));
    if (has_address_taken(source)) block->label = block_label(reader, source)->name;
    map_entry(reader->body_pool, &body->values, key_of(source))->value = id;
    vec_push(reader->body_pool, &body->blocks, (SourceBlock){.source = source});
  }
}

/* Deals out the lines, unless they do not match the instructions one to one. */
static void assign_lines(Body *body, const uint32_t *lines) {
  bool is_short = false;
  vec_each(block, &body->blocks) {
    block->lines = lines;
    for (LLVMValueRef each = LLVMGetFirstInstruction(block->source); each && !is_short;
         each = LLVMGetNextInstruction(each)) {
      is_short = !*lines;
      lines += !is_short;
    }
  }
  if (is_short || *lines)
    vec_each(block, &body->blocks) block->lines = NULL;
}

static void add_arguments(Reader *reader) {
  Body *body = &reader->body;
  uint32_t number = 0;
  for (LLVMValueRef argument = LLVMGetFirstParam(body->source); argument;
       argument = LLVMGetNextParam(argument)) {
    const Shape *shape = shape_of(reader, LLVMTypeOf(argument));
    vec_each(member, &shape->members)
      push_value(reader, graph_leaf(body->graph, OP_ARG, member->type, 0, number++));
    define_members(reader, argument, 0);
  }
}

static void read_attributes(Reader *reader) {
  Body *body = &reader->body;
  LLVMValueRef source = body->source;
  if (LLVMHasPrefixData(source) || LLVMHasPrologueData(source))
    refuse(reader, "prefix or prologue data");
  if (LLVMGetGC(source)) refuse(reader, "garbage collection");
  if (LLVMGetStringAttributeAtIndex(source, LLVMAttributeFunctionIndex, "interrupt",
                                    strlen("interrupt")))
    refuse(reader, "an interrupt handler");
  body->function->signature = read_signature(reader, source);
  body->function->features = string_attribute(reader, source, "target-features");
  body->allows_tail_calls =
      string_attribute(reader, source, "disable-tail-calls") != intern(reader->engine, "true");
}

void read_function(Reader *reader, LLVMValueRef source, Global *global) {
  Function *function = module_define_function(reader->module, global);
  Body *body = &reader->body;
  *body = (Body){.source = source, .function = function, .graph = &function->graph};
  vec_reserve(reader->body_pool, &body->stack, 1);
  const uint32_t *lines = function_lines(reader, source);
  body->graph->line = reader->line = lines ? *lines : 0;
  read_attributes(reader);
  add_arguments(reader);
  add_blocks(reader);
  if (lines) assign_lines(body, lines + 1);
  reach(reader, 0);
  for (uint32_t i = 0; i < body->reached.count; i++) read_block(reader, body->reached.at[i]);
  function_order_blocks(function);
  function_compact(function, NULL);
  pool_clear(reader->body_pool);
  reader->line = 0;
}
