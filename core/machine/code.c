/* Building and inspecting machine code. */
#include "machine/code.h"

Value code_clone_node(Code *code, Value node) {
  Graph *graph = &code->graph;
  Value clone = graph->nodes.count;
  for (uint32_t i = 0, span = node_span(graph, node); i < span; i++) {
    vec_push(code->pool, &code->origins, code_origin(code, node + i));
    vec_push(code->pool, &graph->nodes, graph->nodes.at[node + i]);
    if (i) vec_last(&graph->nodes).operands[0] = clone;
  }
  Node *copy = &graph->nodes.at[clone];
  if (copy->inline_count <= INLINE_OPERANDS) return clone;
  uint32_t start = graph->spilled.count;
  for (uint32_t i = 0; i < copy->spilled.count; i++)
    vec_push(code->pool, &graph->spilled, graph->spilled.at[copy->spilled.start + i]);
  copy->spilled.start = start;
  return clone;
}

Inst *code_add(Code *code, const Opcode *opcode, const Arg *args, uint32_t count) {
  Arg *copy = pool_copy(code->pool, args, count * sizeof *args);
  vec_push(code->pool, &code->insts, (Inst){opcode, copy, count});
  return &vec_last(&code->insts);
}

Arg code_new_virtual(Code *code, const RegisterClass *class) {
  vec_push(code->pool, &code->virtuals, class);
  return (Arg){.kind = ARG_VIRTUAL, .role = READ, .id = code->virtuals.count - 1};
}

Arg code_new_slot(Code *code, FrameSlot slot) {
  vec_push(code->pool, &code->slots, slot);
  return (Arg){.kind = ARG_SLOT, .id = code->slots.count - 1};
}

InstList code_take_insts(Code *code) {
  InstList insts = code->insts;
  code->insts = (InstList){0};
  vec_reserve(code->pool, &code->insts, insts.count + insts.count / 4 + 8);
  return insts;
}

static Units units_with_role(const Code *code, const Inst *inst, Role role) {
  Units units = {0};
  for (const Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
    if (arg->kind == ARG_REGISTER && arg->role & role)
      units = units_join(units, register_units(code->machine, (Reg)arg->id));
  return units;
}

Units inst_writes(const Code *code, const Inst *inst) {
  Units units = units_join(inst->opcode->clobbers, units_with_role(code, inst, WRITTEN));
  if (inst->role == TASK_CALL) units = units_join(units, code->machine->tasks[TASK_CALL].clobbers);
  if (!inst->sets_flags) return units;
  return units_join(units, register_units(code->machine, code->machine->zero_test->rules->fixed));
}

Units inst_reads(const Code *code, const Inst *inst) {
  return units_with_role(code, inst, READ);
}

Arg *inst_target(const Inst *inst) {
  for (Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
    if (arg->kind == ARG_BLOCK) return arg;
  return NULL;
}

void code_fail(const Code *code, Value node, const char *format, ...) {
  Text message = {.pool = code->pool};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  fail_at_node(code->function, code_origin(code, node), text_string(&message), "");
}
