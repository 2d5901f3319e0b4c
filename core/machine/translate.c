/* From nodes to instructions on virtual registers. Whatever constrains a register, be it a tie, a
 * fixed register, a class or an edge, is met by a copy, which allocation then tries to remove. */
#include "machine/schedule.h"

/* A value is not confined to a class with fewer registers than this for the sake of one use. */
enum { ROOMY_CLASS = 4 };

static const Engine *engine_of(const Scheduler *s) {
  return s->machine->engine;
}

const RegisterClass *value_class(const Scheduler *s, Value value) {
  Type type = value_type(s->graph, value);
  const RegisterClass *class = class_for_type(s->machine, type == TYPE_GLUE ? TYPE_I32 : type);
  if (!class)
    code_fail(s->code, s->node, "the target has no register for a value of type %s",
              type_name(engine_of(s), type));
  return class;
}

static Arg named_register(const Scheduler *s, Value leaf) {
  Symbol name = node_symbol(s->graph, leaf);
  Reg reg = (Reg)map_get(&s->machine->registers_by_name, name).value;
  for (uint32_t i = 1; !reg && i < s->machine->registers.count; i++)
    if (s->machine->registers.at[i].spelling == name) reg = (Reg)i;
  if (!reg)
    code_fail(s->code, s->node, "the target has no register '%s'", symbol_text(engine_of(s), name));
  return arg_register(reg);
}

static Arg slot_base(const Scheduler *s, Value leaf) {
  int64_t slot = node_integer(s->graph, leaf);
  if (slot < 0 || slot >= s->code->function->slots.count)
    code_fail(s->code, s->node, "there is no stack slot %lld", (long long)slot);
  return s->aligned_slots[slot].role ? s->aligned_slots[slot]
                                     : (Arg){.kind = ARG_SLOT, .id = (uint32_t)slot};
}

void align_slots(Scheduler *s) {
  Code *code = s->code;
  uint32_t stack_align = s->machine->stack_align;
  s->aligned_slots = NEW_ARRAY(code->pool, Arg, code->function->slots.count);
  for (uint32_t i = 0; i < code->function->slots.count; i++) {
    FrameSlot *slot = &code->slots.at[i];
    if (slot->align <= stack_align) continue;
    Arg end = code_new_virtual(code, s->machine->pointer_class);
    s->aligned_slots[i] = code_new_virtual(code, s->machine->pointer_class);
    uint32_t slack = slot->align - stack_align;
    TASK(s, TASK_ADD, arg_written(end), {.kind = ARG_SLOT, .id = i}, arg_integer(slack));
    TASK(s, TASK_ALIGN, arg_written(s->aligned_slots[i]), end, arg_integer(slot->align));
    slot->size += slack;
    slot->align = stack_align;
  }
}

Arg value_register(Scheduler *s, Value value) {
  Item *item = &s->items.at[value];
  if (item->home) return (Arg){.kind = ARG_VIRTUAL, .role = READ, .id = item->home - 1};
  OpId op = value_op(s->graph, value);
  if (op == OP_REGISTER) return named_register(s, value);
  Arg reg = code_new_virtual(s->code, value_class(s, value));
  if (op == OP_TARGET_FRAME_INDEX)
    TASK(s, TASK_ADD, arg_written(reg), slot_base(s, value), arg_integer(0));
  else if (op == OP_PARAM)
    item->home = reg.id + 1;
  else
    code_fail(s->code, s->node, "its operand '%s' is in no register: no rule selected it",
              op_name(engine_of(s), op));
  return reg;
}

Arg value_in_class(Scheduler *s, Value value, const RegisterClass *class) {
  Arg reg = value_register(s, value);
  if (reg.kind == ARG_REGISTER && class->has[reg.id]) return reg;
  if (reg.kind == ARG_VIRTUAL) {
    const RegisterClass **own = &s->code->virtuals.at[reg.id];
    const RegisterClass *meet = (*own)->meets[class->definition->index];
    if (meet && (meet == *own || meet->order.count >= ROOMY_CLASS)) {
      *own = meet;
      return reg;
    }
  }
  Arg copy = code_new_virtual(s->code, class);
  TASK(s, TASK_COPY, arg_written(copy), reg);
  return copy;
}

static Arg immediate(const Scheduler *s, Value leaf) {
  const Graph *graph = s->graph;
  switch (op_plain_twin(value_op(graph, leaf))) {
  case OP_CONSTANT:
    if (graph_at(graph, leaf)->attrs) break;
    return arg_integer(node_integer(graph, leaf));
  case OP_COND_CODE:
  case OP_VALUE_TYPE: return arg_integer(node_integer(graph, leaf));
  case OP_CONSTANT_FP:
    if (graph_at(graph, leaf)->attrs) break;
    return (Arg){ARG_FLOAT, .id = value_type(graph, leaf), .integer = node_integer(graph, leaf)};
  case OP_GLOBAL:
  case OP_GLOBAL_TLS:
    return (Arg){ARG_SYMBOL, .id = node_symbol(graph, leaf), .integer = node_integer(graph, leaf)};
  case OP_EDGE: return arg_block(edge_target(graph, leaf));
  default: break;
  }
  code_fail(s->code, s->node, "its operand '%s' cannot be encoded in an instruction",
            op_name(engine_of(s), value_op(graph, leaf)));
}

static void remake(Scheduler *s, Arg to, Value constant) {
  const Opcode *opcode = node_opcode(s, constant);
  if (!opcode) {
    TASK(s, TASK_DEFINE, arg_written(to));
    return;
  }
  const RegisterClass *class = opcode->rules[0].class;
  bool fits = to.kind == ARG_REGISTER
                  ? class->has[to.id]
                  : class->meets[s->code->virtuals.at[to.id]->definition->index] ==
                        s->code->virtuals.at[to.id];
  Operands operands = node_operands(s->graph, constant);
  Arg *args = NEW_ARRAY(s->code->pool, Arg, operands.count + 1);
  args[0] = arg_written(fits ? to : code_new_virtual(s->code, class));
  for (uint32_t i = 0; i < operands.count; i++) args[i + 1] = immediate(s, operands.at[i]);
  vec_push(s->code->pool, &s->code->insts,
           (Inst){opcode, args, operands.count + 1, code_origin(s->code, constant)});
  if (!fits) TASK(s, TASK_COPY, arg_written(to), {ARG_VIRTUAL, READ, .id = args[0].id});
}

void move_value(Scheduler *s, Arg to, Value value) {
  if (s->items.at[value].is_cheap)
    remake(s, to, value);
  else
    TASK(s, TASK_COPY, arg_written(to), value_register(s, value));
}

static bool precedes_offset(const Scheduler *s, const Opcode *opcode, Operands operands,
                            uint32_t index) {
  return index + 1 < operands.count && !in_rule(opcode, index + 1)->class &&
         op_plain_twin(value_op(s->graph, operands.at[index + 1])) == OP_CONSTANT;
}

static Arg translate_in(Scheduler *s, const Opcode *opcode, Arg *args, Operands operands,
                        uint32_t index) {
  const OperandRule *rule = in_rule(opcode, index);
  Value value = operands.at[index];
  if (!rule->class) return immediate(s, value);
  if (rule->fixed) {
    if (index != opcode->flags_in) move_value(s, arg_register(rule->fixed), value);
    return arg_register(rule->fixed);
  }
  if (rule->tied) {
    Arg out = args[rule->tied - 1];
    s->code->virtuals.at[out.id] =
        s->code->virtuals.at[out.id]->meets[rule->class->definition->index];
    move_value(s, out, value);
    out.role = READ;
    return out;
  }
  if (value_op(s->graph, value) == OP_TARGET_FRAME_INDEX &&
      precedes_offset(s, opcode, operands, index))
    return slot_base(s, value);
  return value_in_class(s, value, rule->class);
}

/* A value that a tie has copied is read from the copy, so that the original can die there. */
static void share_tied_copy(const Scheduler *s, const Opcode *opcode, Arg *args, Operands operands,
                            uint32_t tied) {
  Arg *ins = args + opcode->first_in;
  const RegisterClass *class = s->code->virtuals.at[ins[tied].id];
  if (opcode->rules[in_rule(opcode, tied)->tied - 1].is_early) return;
  for (uint32_t i = 0; i < operands.count; i++)
    if (operands.at[i] == operands.at[tied] && ins[i].kind == ARG_VIRTUAL &&
        !in_rule(opcode, i)->tied && in_rule(opcode, i)->class == class)
      ins[i] = ins[tied];
}

static void keep_results(Scheduler *s, Value node, const Opcode *opcode, const Arg *outs) {
  const Item *item = &s->items.at[node];
  for (uint32_t i = 0; i < opcode->first_in - opcode->first_out; i++) {
    Arg out = outs[i];
    if (i == opcode->flags_out && item->floats && !item->saves_flags) continue;
    if (out.kind == ARG_REGISTER) {
      out = code_new_virtual(s->code, value_class(s, node + i));
      TASK(s, TASK_COPY, arg_written(out), arg_register((Reg)outs[i].id));
    }
    s->items.at[node + i].home = out.id + 1;
  }
}

/* An instruction that only gathers or takes apart registers becomes copies of their parts. */
static void translate_copies(Scheduler *s, const Opcode *opcode, Arg *args, uint32_t count) {
  args[1].part = (uint8_t)opcode->copied;
  for (uint32_t i = 1; i < count; i++) {
    Arg to = args[0];
    to.part = count == 2 ? 0 : (uint8_t)i;
    to.role = i == 1 ? WRITTEN : WRITTEN | READ;
    TASK(s, TASK_COPY, to, args[i]);
  }
}

static void translate_instruction(Scheduler *s, Value node, const Opcode *opcode,
                                  bool keeps_results) {
  Code *code = s->code;
  Operands operands = node_operands(s->graph, node);
  uint32_t count = opcode->first_in + operands.count;
  Arg *args = NEW_ARRAY(code->pool, Arg, count);
  if (opcode->first_in > opcode->first_out &&
      opcode->op->properties & (OP_BRANCHES | OP_ENDS_BLOCK))
    code_fail(code, node, "an instruction that branches cannot have results");
  for (uint32_t i = 0; i < opcode->first_in; i++) {
    const OperandRule *rule = &opcode->rules[i];
    args[i] = rule->fixed ? arg_register(rule->fixed) : code_new_virtual(code, rule->class);
    args[i].role = rule->is_early ? WRITTEN | EARLY : WRITTEN;
  }
  for (uint32_t i = 0; i < operands.count; i++)
    args[opcode->first_in + i] = translate_in(s, opcode, args, operands, i);
  for (uint32_t i = 0; i < operands.count; i++)
    if (in_rule(opcode, i)->tied) share_tied_copy(s, opcode, args, operands, i);
  code->has_calls |= opcode->calls;
  if (opcode->is_copy)
    translate_copies(s, opcode, args, count);
  else
    vec_push(code->pool, &code->insts, (Inst){opcode, args, count, s->node});
  if (keeps_results) keep_results(s, node, opcode, args + opcode->first_out);
}

/* The parameters are all set at once, so those that are passed on are first set aside. */
static void translate_jump(Scheduler *s, Value edge) {
  Code *code = s->code;
  uint32_t target = edge_target(s->graph, edge);
  const Value *params = code->blocks.at[target].params.at;
  Operands values = node_operands(s->graph, edge);
  Arg *aside = NEW_ARRAY(code->pool, Arg, values.count);
  for (uint32_t i = 0; i < values.count; i++) {
    Value value = values.at[i];
    if (value == params[i] || value_op(s->graph, value) != OP_PARAM ||
        s->items.at[value].block != target)
      continue;
    aside[i] = code_new_virtual(code, value_class(s, value));
    move_value(s, aside[i], value);
  }
  for (int constants = 0; constants < 2; constants++)
    for (uint32_t i = 0; i < values.count; i++) {
      if (values.at[i] == params[i] || s->items.at[values.at[i]].is_cheap != constants) continue;
      Arg param = value_register(s, params[i]);
      if (aside[i].role)
        TASK(s, TASK_COPY, arg_written(param), aside[i]);
      else
        move_value(s, param, values.at[i]);
    }
  TASK(s, TASK_JUMP, arg_block(target));
}

static Arg define_result(Scheduler *s, Value node) {
  Arg result = code_new_virtual(s->code, value_class(s, node));
  s->items.at[node].home = result.id + 1;
  return result;
}

static void translate_alloca(Scheduler *s, Value node) {
  Code *code = s->code;
  Arg stack = arg_register(s->machine->stack_pointer);
  Arg size = code_new_virtual(code, s->machine->pointer_class);
  Arg end = code_new_virtual(code, s->machine->pointer_class);
  int64_t align = attr_info(engine_of(s), node_attr(s->graph, node, 0)).value;
  move_value(s, size, node_operand(s->graph, node, 0));
  TASK(s, TASK_SUBTRACT, arg_written(end), stack, size);
  Arg result = define_result(s, node);
  TASK(s, TASK_ALIGN, arg_written(result), end, arg_integer(MAX(align, s->machine->stack_align)));
  TASK(s, TASK_COPY, arg_written(stack), result);
  TASK(s, TASK_RESERVE, stack);
}

static void translate_va_start(Scheduler *s, Value node) {
  if (!(s->signature.flags & SIGNATURE_VARIADIC))
    code_fail(s->code, node, "va_start is used, but the function is not variadic");
  Arg list = code_new_virtual(s->code, s->machine->pointer_class);
  Arg area = code_new_virtual(s->code, s->machine->pointer_class);
  move_value(s, list, node_operand(s->graph, node, 0));
  TASK(s, TASK_ADD, arg_written(area), s->variadic_area, arg_integer(0));
  TASK(s, TASK_STORE, area, list, arg_integer(0));
}

void translate_node(Scheduler *s, Value node, bool keeps_results) {
  const Opcode *opcode = node_opcode(s, node);
  Arg stack = arg_register(s->machine->stack_pointer);
  s->node = code_origin(s->code, node);
  if (opcode) {
    translate_instruction(s, node, opcode, keeps_results);
    return;
  }
  switch (value_op(s->graph, node)) {
  case OP_EDGE: translate_jump(s, node); break;
  case OP_CALL: translate_call(s, node); break;
  case OP_RET: translate_return(s, node); break;
  case OP_UNDEF:
  case OP_POISON: TASK(s, TASK_DEFINE, arg_written(define_result(s, node))); break;
  case OP_UNREACHABLE: TASK(s, TASK_DEFINE, stack); break;
  case OP_ALLOCA: translate_alloca(s, node); break;
  case OP_STACK_SAVE: TASK(s, TASK_COPY, arg_written(define_result(s, node)), stack); break;
  case OP_STACK_RESTORE: move_value(s, stack, node_operand(s->graph, node, 0)); break;
  case OP_VA_START: translate_va_start(s, node); break;
  default:
    code_fail(s->code, node, "'%s' is not an instruction of the target",
              op_name(engine_of(s), value_op(s->graph, node)));
  }
}
