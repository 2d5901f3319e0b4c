/* Stack frames, from high addresses to low:
 *
 *     arguments on the stack
 *     argument registers that are stored next to them
 *     pushed registers
 *     the function's own slots, large ones first
 *     spilled and saved registers
 *     outgoing arguments                      <- stack pointer, and frame pointer if there is one
 *     dynamic allocations, each followed by new room for outgoing arguments */
#include <stdlib.h>

#include "machine/code.h"

typedef struct Saved {
  Reg reg;
  Arg slot;
} Saved;

typedef VEC(Arg) ArgList;

typedef struct Frame {
  Code *code;
  const Machine *machine;
  ArgList *pushed; /* by push group */
  VEC(Saved) saved;
  uint64_t top_size, pushed_size, lower_size;
} Frame;

static Units written_units(const Code *code) {
  Units written = {0};
  vec_each(inst, &code->insts)
    if (inst->opcode) written = units_join(written, inst_writes(code, inst));
  if (code->has_dynamic_stack)
    written = units_join(written, register_units(code->machine, code->machine->frame_pointer));
  return written;
}

static void choose_pushed(Frame *f, const PushGroup *group, ArgList *list, Units *unsaved) {
  uint32_t first = NOWHERE, last = 0;
  for (uint32_t i = 0; i < group->registers.count; i++)
    if (units_overlap(*unsaved, register_units(f->machine, group->registers.at[i]))) {
      first = MIN(first, i);
      last = i;
    }
  /* A pop that returns needs some register beside the link. */
  if (group->pop_and_return && first == last && group->registers.at[last] == f->machine->link) {
    first = 0;
    *unsaved = units_join(*unsaved, register_units(f->machine, group->registers.at[0]));
  }
  for (uint32_t i = first; i <= last; i++) {
    const Register *reg = machine_register(f->machine, group->registers.at[i]);
    if (!group->is_contiguous && !units_overlap(*unsaved, reg->units)) continue;
    vec_push(f->code->pool, list, arg_register(group->registers.at[i]));
    *unsaved = units_without(*unsaved, reg->units);
    f->pushed_size += reg->size;
  }
}

static void save_if_needed(Frame *f, Reg reg, Units *unsaved) {
  const Register *info = machine_register(f->machine, reg);
  if (!units_overlap(*unsaved, info->units)) return;
  *unsaved = units_without(*unsaved, info->units);
  uint32_t align = MIN(info->size & -info->size, f->machine->stack_align);
  vec_push(f->code->pool, &f->saved,
           (Saved){reg, code_new_slot(f->code, (FrameSlot){AREA_LOCAL, align, info->size})});
}

static void choose_saved(Frame *f) {
  const Machine *machine = f->machine;
  Units kept =
      units_join(units_of(machine, &machine->preserved), register_units(machine, machine->link));
  Units unsaved = units_without(kept, units_without(kept, written_units(f->code)));
  f->pushed = NEW_ARRAY(f->code->pool, ArgList, machine->push_groups.count);
  for (uint32_t i = 0; i < machine->push_groups.count; i++)
    choose_pushed(f, &machine->push_groups.at[i], &f->pushed[i], &unsaved);
  save_if_needed(f, machine->link, &unsaved);
  vec_each(reg, &machine->preserved) save_if_needed(f, *reg, &unsaved);
}

/* Pushing one more register aligns the stack without an instruction of its own. */
static void pad_with_register(Frame *f) {
  if (!f->machine->push_groups.count || !f->pushed->count) return;
  const PushGroup *group = f->machine->push_groups.at;
  ArgList *list = f->pushed;
  uint32_t at = 0;
  while (at < list->count && list->at[at].id == group->registers.at[at]) at++;
  if (at == group->registers.count ||
      machine_register(f->machine, group->registers.at[at])->size != f->lower_size)
    return;
  vec_push(f->code->pool, list, (Arg){0});
  memmove(list->at + at + 1, list->at + at, (list->count - 1 - at) * sizeof(Arg));
  list->at[at] = arg_register(group->registers.at[at]);
  f->pushed_size += f->lower_size;
  f->lower_size = 0;
}

static int compare_sizes(const void *a, const void *b) {
  const FrameSlot *x = *(FrameSlot *const *)a, *y = *(FrameSlot *const *)b;
  return x->size != y->size ? (x->size < y->size ? -1 : 1) : x < y ? -1 : 1;
}

/* Returns where the local slots end. Only those that the code refers to get room. */
static uint64_t place_locals(Frame *f) {
  Code *code = f->code;
  bool *is_used = NEW_ARRAY(code->pool, bool, code->slots.count);
  vec_each(saved, &f->saved) is_used[saved->slot.id] = true;
  for (uint32_t i = 0; code->slots.count && i < code->insts.count; i++)
    for (uint32_t k = 0; k < code->insts.at[i].count; k++)
      if (code->insts.at[i].args[k].kind == ARG_SLOT) is_used[code->insts.at[i].args[k].id] = true;
  VEC(FrameSlot *) locals = {0};
  for (uint32_t i = 0; i < code->slots.count; i++)
    if (is_used[i] && code->slots.at[i].area == AREA_LOCAL)
      vec_push(code->pool, &locals, &code->slots.at[i]);
  if (locals.count) qsort(locals.at, locals.count, sizeof(FrameSlot *), compare_sizes);
  uint64_t end = code->outgoing_size, limit = INT32_MAX - (1 << 16);
  vec_each(slot, &locals) {
    (*slot)->offset = (int64_t)align_up(end, MAX((*slot)->align, 1U));
    end = (uint64_t)(*slot)->offset + MAX((*slot)->size, 1U);
    if ((*slot)->size > limit || end > limit) code_fail(code, 0, "the frame takes 2 GiB or more");
  }
  return end;
}

static void lay_out_frame(Frame *f) {
  Code *code = f->code;
  uint32_t align = f->machine->stack_align;
  code->outgoing_size = (uint32_t)align_up(code->outgoing_size, align);
  choose_saved(f);
  uint64_t end = place_locals(f);
  f->top_size = align_up(code->incoming_spill_size, f->machine->word_size);
  uint64_t above = f->top_size + f->pushed_size;
  if (end || code->has_calls) f->lower_size = align_up(above + end, align) - above;
  if (!end && f->lower_size) pad_with_register(f);
  vec_each(slot, &code->slots)
    if (slot->area == AREA_INCOMING)
      slot->offset += (int64_t)(f->top_size + f->pushed_size + f->lower_size);
}

static _Noreturn void fail_task(const Frame *f, const Inst *task) {
  const Engine *engine = f->machine->engine;
  Text text = {.pool = f->code->pool};
  for (const Arg *arg = task->args; arg < task->args + task->count; arg++) {
    if (arg->kind == ARG_INTEGER) text_format(&text, " %lld", (long long)arg->integer);
    if (arg->kind != ARG_REGISTER) continue;
    text_format(&text, " %s",
                symbol_text(engine, machine_register(f->machine, (Reg)arg->id)->name));
  }
  code_fail(f->code, task->node, "the target's '%s' recipe has no way that fits%s",
            recipe_key(task->opcode->task), text_string(&text));
}

/* Returns a register that may be overwritten before the instruction. If that must be the target's
 * scratch register and it was not set aside, the function will be compiled again. */
static Reg scratch_for(Frame *f, const Inst *inst) {
  const Arg *out = inst->args;
  if (inst->count && out->kind == ARG_REGISTER && out->role == WRITTEN &&
      f->machine->pointer_class->has[out->id] &&
      !units_overlap(units_join(f->code->reserved, inst_reads(f->code, inst)),
                     register_units(f->machine, (Reg)out->id)))
    return (Reg)out->id;
  if (!f->machine->scratch) code_fail(f->code, inst->node, "this frame needs a 'scratch' register");
  f->code->needs_scratch = true;
  return f->machine->scratch;
}

static void expand(Frame *f, Task task, Value node, const Arg *args, uint32_t count);
#define EXPAND(f, task, node, ...)                                                                 \
  expand(f, task, node, (Arg[]){__VA_ARGS__}, COUNT_OF(((Arg[]){__VA_ARGS__})))

static void expand(Frame *f, Task task, Value node, const Arg *args, uint32_t count) {
  const Inst inst = {&f->machine->tasks[task], (Arg *)args, count, node};
  if (task == TASK_ADD && !args[2].integer) {
    if (args[0].id != args[1].id) expand(f, TASK_COPY, node, args, 2);
    return;
  }
  if (expand_task(f->code, &inst, 0)) return;
  Reg scratch = scratch_for(f, &inst);
  if (expand_task(f->code, &inst, scratch)) return;
  if ((task != TASK_LOAD && task != TASK_STORE) || !args[2].integer) fail_task(f, &inst);
  EXPAND(f, TASK_ADD, node, arg_written(arg_register(scratch)), args[1], args[2]);
  EXPAND(f, task, node, args[0], arg_register(scratch), arg_integer(0));
}

static void move_stack(Frame *f, int64_t bytes) {
  Arg stack = arg_register(f->machine->stack_pointer);
  EXPAND(f, TASK_ADD, 0, arg_written(stack), stack, arg_integer(bytes));
}

static void add_list(Frame *f, const Opcode *opcode, const ArgList *list, Role role) {
  if (!list->count) return;
  Inst *inst = code_add(f->code, opcode, list->at, list->count);
  for (uint32_t i = 0; i < inst->count; i++) inst->args[i].role = (uint8_t)role;
}

static void add_prologue(Frame *f) {
  Arg stack = arg_register(f->machine->stack_pointer);
  move_stack(f, -(int64_t)f->top_size);
  for (uint32_t i = 0; i < f->machine->push_groups.count; i++)
    add_list(f, f->machine->push_groups.at[i].push, &f->pushed[i], READ);
  move_stack(f, -(int64_t)f->lower_size);
  vec_each(saved, &f->saved)
    EXPAND(f, TASK_STORE, 0, arg_register(saved->reg), stack,
           arg_integer(f->code->slots.at[saved->slot.id].offset));
  if (f->code->has_dynamic_stack)
    EXPAND(f, TASK_COPY, 0, arg_written(arg_register(f->machine->frame_pointer)), stack);
}

/* Returns whether it has returned as well, which it may if `returns`. */
static bool add_epilogue(Frame *f, bool returns) {
  const Machine *machine = f->machine;
  Arg stack = arg_register(machine->stack_pointer);
  if (f->code->has_dynamic_stack)
    EXPAND(f, TASK_COPY, 0, arg_written(stack), arg_register(machine->frame_pointer));
  vec_each(saved, &f->saved)
    EXPAND(f, TASK_LOAD, 0, arg_written(arg_register(saved->reg)), stack,
           arg_integer(f->code->slots.at[saved->slot.id].offset));
  move_stack(f, (int64_t)f->lower_size);
  for (uint32_t i = machine->push_groups.count; i--;) {
    const PushGroup *group = &machine->push_groups.at[i];
    ArgList list = f->pushed[i];
    if (returns && !i && !f->top_size && group->pop_and_return && list.count > 1 &&
        vec_last(&list).id == machine->link) {
      list.count--;
      add_list(f, group->pop_and_return, &list, WRITTEN);
      vec_last(&f->code->insts).role = TASK_RETURN;
      return true;
    }
    add_list(f, group->pop, &list, WRITTEN);
  }
  move_stack(f, (int64_t)f->top_size);
  return false;
}

static bool adds_offset(const Machine *machine, const Inst *inst) {
  const Recipe *add = &machine->recipes[TASK_ADD];
  return inst->count == 3 && add->count && add->at->steps.count == 1 &&
         add->at->steps.at->opcode == inst->opcode;
}

/* Turns a slot and the offset after it into a register and an offset. */
static void resolve_slot(Frame *f, Inst *inst, uint32_t index) {
  const Machine *machine = f->machine;
  const FrameSlot *slot = &f->code->slots.at[inst->args[index].id];
  bool moves = f->code->has_dynamic_stack && slot->area != AREA_OUTGOING;
  Arg base = arg_register(moves ? machine->frame_pointer : machine->stack_pointer);
  Arg *offset = &inst->args[index + 1];
  inst->args[index] = base;
  offset->integer += slot->offset;
  if (adds_offset(machine, inst)) inst->opcode = &machine->tasks[TASK_ADD];
  if (!inst->opcode->op ||
      (rule_accepts_register(opcode_rule(inst->opcode, index), (Reg)base.id) &&
       rule_accepts_integer(machine, opcode_rule(inst->opcode, index + 1), offset->integer)))
    return;
  Arg scratch = arg_register(scratch_for(f, inst));
  if (units_overlap(inst_reads(f->code, inst), register_units(machine, (Reg)scratch.id)) &&
      f->code->has_scratch)
    code_fail(f->code, inst->node, "this cannot reach its stack slots with one scratch register");
  EXPAND(f, TASK_ADD, inst->node, arg_written(scratch), base, *offset);
  inst->args[index] = scratch;
  offset->integer = 0;
}

/* The last instruction of a call or return takes over the callee and the registers it passes. */
static void complete_task(Code *code, const Inst *task) {
  Inst *last = &vec_last(&code->insts);
  Arg *args = NEW_ARRAY(code->pool, Arg, last->count + task->count);
  for (uint32_t i = 0; i < last->count + task->count; i++)
    args[i] = i < last->count ? last->args[i] : task->args[i - last->count];
  *last = (Inst){last->opcode,
                 args,
                 last->count + task->count,
                 task->node,
                 task->signature,
                 .role = (uint8_t)task->opcode->task};
}

static void finish_inst(Frame *f, Inst inst) {
  Code *code = f->code;
  for (uint32_t i = 0; i < inst.count; i++)
    if (inst.args[i].kind == ARG_SLOT) resolve_slot(f, &inst, i);
  Task task = inst.opcode->task;
  if (task == TASK_NONE || task == TASK_JUMP) {
    vec_push(code->pool, &code->insts, inst);
  } else if (task == TASK_RESERVE) {
    move_stack(f, -(int64_t)code->outgoing_size);
  } else if (task != TASK_DEFINE) {
    bool leaves = task == TASK_RETURN || task == TASK_TAIL_CALL;
    if (leaves && add_epilogue(f, task == TASK_RETURN)) return;
    expand(f, task, inst.node, inst.args, inst.count);
    if (leaves || task == TASK_CALL) complete_task(code, &inst);
  }
}

void build_frame(Code *code) {
  Frame frame = {code, code->machine};
  lay_out_frame(&frame);
  InstList old = code_take_insts(code);
  add_prologue(&frame);
  vec_each(block, &code->blocks) {
    uint32_t first = block == code->blocks.at ? 0 : code->insts.count;
    for (uint32_t i = block->first; i < block->end; i++)
      if (old.at[i].opcode) finish_inst(&frame, old.at[i]);
    block->first = first;
    block->end = code->insts.count;
  }
  vec_release(code->pool, &old);
}
