/* Uses of a target's flags after allocation: instructions that run under a condition, and
 * comparisons that need not run. */
#include "machine/layout.h"

enum { MAX_GUARDED = 4, MAX_TEST_DISTANCE = 8 };

static Units flags_of(const Machine *machine, const Opcode *reader) {
  return register_units(machine, reader->rules[reader->first_in + reader->flags_in].fixed);
}

static bool can_guard(const Code *code, const Stretch *stretch) {
  if (stretch->branch.opcode || stretch->body.count > MAX_GUARDED) return false;
  if (stretch->next == NOWHERE) {
    Task role = stretch->body.count ? vec_last(&stretch->body).role : 0;
    if (role != TASK_RETURN && role != TASK_TAIL_CALL) return false;
  }
  Units flags = flags_of(code->machine, code->machine->guard_branch);
  vec_each(inst, &stretch->body)
    if (inst->guard || !inst->opcode->text.has_guard ||
        units_overlap(inst_writes(code, inst), flags))
      return false;
  return true;
}

static void invert(Code *code, Stretch *stretch) {
  invert_branch(code, &stretch->branch);
  uint32_t *target = &inst_target(&stretch->branch)->id, other = stretch->next;
  stretch->next = *target;
  *target = other;
  stretch->taken = 1 - stretch->taken;
}

/* Moves the block that the branch leads to into the branching one, under the branch's condition. */
static void absorb_target(Code *code, Stretch *stretches, Stretch *stretch) {
  uint32_t *target = &inst_target(&stretch->branch)->id;
  Stretch *arm = &stretches[*target];
  uint32_t first = stretch->body.count;
  stretch_append(code, stretch, arm->body.at, arm->body.count);
  for (uint32_t i = first; i < stretch->body.count; i++)
    stretch->body.at[i].guard =
        (uint8_t)(stretch->branch.args[stretch->branch.opcode->condition].integer + 1);
  arm->entries--;
  *target = arm->next;
}

/* A guarded instruction takes its time whether it runs or not. Returns how many instructions fewer
 * run, for each run of the block, if the branch's target is absorbed. */
static float gain_of(const Code *code, const Stretch *stretches, const Stretch *stretch) {
  const Stretch *arm = &stretches[inst_target(&stretch->branch)->id];
  bool leaves = arm->next == NOWHERE;
  if (arm == stretch || (arm->entries > 1 && !leaves) || !can_guard(code, arm)) return -1;
  float wasted = (float)arm->body.count * (1 - stretch->taken);
  if (leaves || arm->next == stretch->next) return 1 - wasted;
  /* The branch stays, but the arm needs no jump of its own, if its successor has other ways in. */
  return (stretches[arm->next].entries > 1 ? stretch->taken : 0) - wasted;
}

static bool is_short_diamond(const Code *code, const Stretch *stretches, const Stretch *stretch) {
  const Stretch *a = &stretches[inst_target(&stretch->branch)->id], *b = &stretches[stretch->next];
  float wasted =
      (float)a->body.count * (1 - stretch->taken) + (float)b->body.count * stretch->taken;
  return a->entries == 1 && b->entries == 1 && a->next == b->next && a->next != NOWHERE &&
         wasted <= 1 + MIN(stretch->taken, 1 - stretch->taken) && can_guard(code, a) &&
         can_guard(code, b);
}

/* Returns whether it has absorbed a block. */
static bool guard_branch(Code *code, Stretch *stretches, Stretch *stretch) {
  if (is_short_diamond(code, stretches, stretch)) {
    absorb_target(code, stretches, stretch);
    invert(code, stretch);
  } else {
    float gain = gain_of(code, stretches, stretch);
    invert(code, stretch);
    float other = gain_of(code, stretches, stretch);
    if (gain >= other) invert(code, stretch);
    if (MAX(gain, other) < 0) return false;
  }
  absorb_target(code, stretches, stretch);
  uint32_t target = inst_target(&stretch->branch)->id;
  if (target == stretch->next) stretches[target].entries--;
  if (target == NOWHERE) stretch->frequency *= 1 - stretch->taken;
  if (target == NOWHERE || target == stretch->next) stretch->branch.opcode = NULL;
  return true;
}

void guard_short_blocks(Code *code, Stretch *stretches) {
  for (Stretch *stretch = stretches + code->blocks.count; stretch-- > stretches;)
    for (int round = 0; round < 2 && stretch->entries; round++)
      if (stretch->branch.opcode != code->machine->guard_branch ||
          !guard_branch(code, stretches, stretch))
        break;
}

/* Returns the instruction that makes what the test reads, if it can set the flags in its stead. */
static Inst *maker_of(const Code *code, const Inst *first, Inst *test) {
  Units flags = inst_writes(code, test), value = inst_reads(code, test);
  for (Inst *inst = test; inst-- > first && test - inst <= MAX_TEST_DISTANCE;) {
    Units written = inst_writes(code, inst);
    if (units_overlap(flags, units_join(written, inst_reads(code, inst)))) return NULL;
    if (!units_overlap(written, value)) continue;
    bool makes_it = inst->opcode->first_in == 1 && inst->args->id == test->args[1].id;
    return makes_it && inst->opcode->text.has_sets_flags ? inst : NULL;
  }
  return NULL;
}

static bool only_compares(const Inst *inst) {
  const Opcode *opcode = inst->opcode;
  return opcode->op && !inst_has(inst, OPS_EFFECT) && opcode->first_in == 1 && !opcode->first_out &&
         opcode->flags_out == 0 && opcode->flags_in == NO_OPERAND;
}

static bool repeats(const Inst *inst, const Inst *earlier) {
  if (inst->opcode != earlier->opcode || inst->count != earlier->count) return false;
  for (uint32_t i = 0; i < inst->count; i++)
    if (!args_equal(inst->args[i], earlier->args[i])) return false;
  return true;
}

/* Returns whether the instruction must stay. `compared` is the comparison whose outcome the flags
 * hold, if it has an opcode, and the block so far runs from `first` up to the instruction. */
static bool is_needed(const Code *code, Inst *first, Inst *inst, Inst *compared) {
  if (compared->opcode && repeats(inst, compared)) return false;
  if (only_compares(inst))
    *compared = *inst;
  else if (compared->opcode &&
           units_overlap(inst_writes(code, inst),
                         units_join(inst_reads(code, compared), inst_writes(code, compared))))
    compared->opcode = NULL;
  Inst *maker = inst->opcode == code->machine->zero_test ? maker_of(code, first, inst) : NULL;
  if (maker) maker->sets_flags = true;
  return !maker;
}

void remove_comparisons(Code *code) {
  Inst *insts = code->insts.at, *compared = NEW_ARRAY(code->pool, Inst, code->blocks.count);
  uint32_t kept = 0;
  for (uint32_t index = 0; index < code->blocks.count; index++) {
    CodeBlock *block = &code->blocks.at[index];
    uint32_t first = kept;
    if (block->predecessors.count == 1 && !block->label)
      compared[index] = compared[block->predecessors.at[0]];
    for (uint32_t i = block->first; i < block->end; i++) {
      insts[kept] = insts[i];
      kept += is_needed(code, insts + first, insts + kept, &compared[index]);
    }
    block->first = first;
    block->end = kept;
  }
  code->insts.count = kept;
}
