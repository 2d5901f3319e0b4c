/* Block layout: the order that runs the fewest jumps, and branches that reach their targets. */
#include "machine/layout.h"

#include <stdlib.h>

enum { MAX_COPIED = 4 }; /* instructions that are worth repeating to save a jump */

typedef struct Fall {
  float gain, frequency;
  uint32_t from, to;
} Fall;

bool invert_branch(Code *code, Inst *branch) {
  const Opcode *opcode = branch->opcode;
  if (!opcode->inverse) return false;
  branch->opcode = opcode->inverse;
  branch->args = pool_copy(code->pool, branch->args, branch->count * sizeof(Arg));
  if (!opcode->inverse_condition) return true;
  int64_t *condition = &branch->args[opcode->condition].integer;
  return formula_evaluate(code->machine->engine, opcode->inverse_condition, &(int64_t){*condition},
                          condition);
}

void stretch_append(Code *code, Stretch *stretch, const Inst *insts, uint32_t count) {
  InstList *body = &stretch->body;
  if (!count) return;
  if (!body->capacity) {
    body->at = pool_copy(code->pool, body->at, body->count * sizeof(Inst));
    body->capacity = body->count;
  }
  vec_reserve(code->pool, body, body->count + count);
  memcpy(body->at + body->count, insts, count * sizeof(Inst));
  body->count += count;
}

static Stretch take_apart(const Code *code, const CodeBlock *block) {
  Stretch stretch = {{code->insts.at + block->first, block->end - block->first},
                     .next = NOWHERE,
                     .frequency = block->frequency,
                     .before = NOWHERE,
                     .after = NOWHERE,
                     .other_end = (uint32_t)(block - code->blocks.at)};
  InstList *body = &stretch.body;
  if (body->count && inst_is(&vec_last(body), TASK_JUMP)) stretch.next = vec_pop(body).args->id;
  if (stretch.next != NOWHERE && body->count && inst_is_conditional_branch(&vec_last(body))) {
    stretch.branch = vec_pop(body);
    float taken = code->blocks.at[inst_target(&stretch.branch)->id].frequency;
    stretch.taken = taken / (taken + code->blocks.at[stretch.next].frequency);
  }
  return stretch;
}

static bool only_jumps(const Stretch *stretch) {
  return !stretch->body.count && !stretch->branch.opcode && stretch->next != NOWHERE;
}

/* Returns the first block from this one on that does something, or is in a cycle of empty ones. */
static uint32_t skip_empty(Stretch *stretches, uint32_t start) {
  uint32_t end = start;
  for (uint32_t lap = 1, steps = 0, mark = start; only_jumps(&stretches[end]);) {
    end = stretches[end].next;
    if (end == mark) return end;
    if (++steps < lap) continue;
    mark = end;
    lap *= 2;
    steps = 0;
  }
  for (uint32_t at = start, next; at != end; at = next) {
    next = stretches[at].next;
    stretches[at].next = end;
  }
  return end;
}

static void enter(Code *code, Stretch *stretches, IdList *work, uint32_t *target) {
  *target = skip_empty(stretches, *target);
  if (!stretches[*target].entries++) vec_push(code->pool, work, *target);
}

/* Sends every edge past empty blocks, and counts the ways into each block that is still reached. */
static void thread_jumps(Code *code, Stretch *stretches) {
  IdList work = {0};
  for (uint32_t i = 0; i < code->blocks.count; i++) {
    stretches[i].entries = !i || code->blocks.at[i].label ? 2 : 0;
    if (stretches[i].entries) vec_push(code->pool, &work, i);
  }
  while (work.count) {
    Stretch *stretch = &stretches[vec_pop(&work)];
    if (stretch->next != NOWHERE) enter(code, stretches, &work, &stretch->next);
    if (stretch->branch.opcode) {
      uint32_t *target = &inst_target(&stretch->branch)->id;
      if (skip_empty(stretches, *target) == stretch->next && !inst_has(&stretch->branch, OP_WRITES))
        stretch->branch.opcode = NULL;
      else
        enter(code, stretches, &work, target);
    }
    for (uint32_t i = MAX(stretch->body.count, 2U) - 2; i < stretch->body.count; i++) {
      const Inst *inst = &stretch->body.at[i];
      for (Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
        if (arg->kind == ARG_BLOCK) enter(code, stretches, &work, &arg->id);
    }
  }
}

static int compare_falls(const void *a, const void *b) {
  const Fall *x = a, *y = b;
  if (x->gain != y->gain) return x->gain > y->gain ? -1 : 1;
  if (x->frequency != y->frequency) return x->frequency > y->frequency ? -1 : 1;
  return x->from != y->from ? (x->from < y->from ? -1 : 1) : x->to < y->to ? -1 : 1;
}

/* Whether a jump to the block is better replaced by a copy of it. */
static bool is_short_ending(const Stretch *stretch) {
  if (stretch->next != NOWHERE || !stretch->body.count || stretch->body.count > MAX_COPIED)
    return false;
  const Inst *last = &vec_last(&stretch->body);
  return last->role == TASK_RETURN || last->role == TASK_TAIL_CALL;
}

/* A block that falls into either successor saves a jump on its rarer way out. */
static void form_chains(Code *code, Stretch *stretches) {
  VEC(Fall) falls = {0};
  for (uint32_t i = 0; i < code->blocks.count; i++) {
    const Stretch *stretch = &stretches[i];
    if (!stretch->entries || stretch->next == NOWHERE) continue;
    float taken = stretch->branch.opcode ? stretch->frequency * stretch->taken : 0;
    float rest = stretch->frequency - taken;
    float gain = stretch->branch.opcode ? MIN(taken, rest) : rest;
    if (!stretch->branch.opcode && is_short_ending(&stretches[stretch->next])) gain = 0;
    vec_push(code->pool, &falls, (Fall){gain, rest, i, stretch->next});
    if (stretch->branch.opcode && stretch->branch.opcode->inverse)
      vec_push(code->pool, &falls, (Fall){gain, taken, i, inst_target(&stretch->branch)->id});
  }
  if (falls.count) qsort(falls.at, falls.count, sizeof(Fall), compare_falls);
  vec_each(fall, &falls) {
    Stretch *from = &stretches[fall->from], *to = &stretches[fall->to];
    if (!fall->to || from->after != NOWHERE || to->before != NOWHERE || from->other_end == fall->to)
      continue;
    uint32_t head = from->other_end, tail = to->other_end;
    from->after = fall->to;
    to->before = fall->from;
    stretches[head].other_end = tail;
    stretches[tail].other_end = head;
  }
}

static void add_insts(Code *code, const InstList *insts) {
  vec_reserve(code->pool, &code->insts, code->insts.count + insts->count);
  vec_each(inst, insts) code->insts.at[code->insts.count++] = *inst;
}

static void add_jump(Code *code, uint32_t target) {
  Inst jump = {&code->machine->tasks[TASK_JUMP], &(Arg){.kind = ARG_BLOCK, .id = target}, 1};
  if (!expand_task(code, &jump, 0)) code_fail(code, 0, "the target has no 'jump' recipe that fits");
}

static void put_together(Code *code, Stretch *stretches, uint32_t index, uint32_t follower) {
  Stretch stretch = stretches[index];
  code->blocks.at[index].first = code->insts.count;
  add_insts(code, &stretch.body);
  if (stretch.branch.opcode) {
    uint32_t target = inst_target(&stretch.branch)->id;
    bool swaps = stretch.next != follower && (target == follower || stretch.taken < 0.5F);
    if (swaps && invert_branch(code, &stretch.branch)) {
      inst_target(&stretch.branch)->id = stretch.next;
      stretch.next = target;
    }
    vec_push(code->pool, &code->insts, stretch.branch);
  }
  if (stretch.next != NOWHERE && stretch.next != follower) {
    if (is_short_ending(&stretches[stretch.next]))
      add_insts(code, &stretches[stretch.next].body);
    else
      add_jump(code, stretch.next);
  }
  code->blocks.at[index].end = code->insts.count;
}

static uint64_t inst_size(const Inst *inst) {
  uint64_t size = inst->opcode->size;
  return inst->opcode->op->variadic && inst_target(inst) ? size * inst->count : size;
}

/* Rebuilds the code so that each branch that may not reach goes the other way round a jump.
 * Returns whether there was one. */
static bool extend_far_branches(Code *code) {
  uint64_t *addresses = NEW_ARRAY(code->pool, uint64_t, code->insts.count + 1);
  for (uint32_t i = 0; i < code->insts.count; i++)
    addresses[i + 1] = addresses[i] + inst_size(&code->insts.at[i]);
  uint64_t *starts = NEW_ARRAY(code->pool, uint64_t, code->blocks.count);
  vec_each(id, &code->layout) starts[*id] = addresses[code->blocks.at[*id].first];
  InstList old = code_take_insts(code);
  IdList layout = code->layout;
  code->layout = (IdList){0};
  vec_each(id, &layout) {
    uint32_t block = *id, first = code->blocks.at[block].first, end = code->blocks.at[block].end;
    vec_push(code->pool, &code->layout, block);
    code->blocks.at[block].first = code->insts.count;
    for (uint32_t i = first; i < end; i++) {
      Inst inst = old.at[i];
      uint32_t target = inst.opcode->reach && inst_target(&inst) ? inst_target(&inst)->id : NOWHERE;
      if (target == NOWHERE ||
          MAX(starts[target], addresses[i]) - MIN(starts[target], addresses[i]) <
              inst.opcode->reach) {
        vec_push(code->pool, &code->insts, inst);
        continue;
      }
      if (!inst_is_conditional_branch(&inst) || !invert_branch(code, &inst))
        code_fail(code, inst.node, "the function is too large for the target's jumps");
      inst_target(&inst)->id = code->blocks.count;
      vec_push(code->pool, &code->insts, inst);
      add_jump(code, target);
      code->blocks.at[block].end = code->insts.count;
      block = code->blocks.count;
      vec_push(code->pool, &code->blocks, (CodeBlock){.first = code->insts.count});
      vec_push(code->pool, &code->layout, block);
    }
    code->blocks.at[block].end = code->insts.count;
  }
  return code->layout.count > layout.count;
}

static bool may_not_reach(const Code *code) {
  uint64_t size = 0, reach = UINT64_MAX;
  vec_each(inst, &code->insts) {
    size += inst_size(inst);
    if (inst->opcode->reach) reach = MIN(reach, inst->opcode->reach);
  }
  return size >= reach;
}

void lay_out(Code *code) {
  Stretch *stretches = NEW_ARRAY(code->pool, Stretch, code->blocks.count);
  for (uint32_t i = 0; i < code->blocks.count; i++)
    stretches[i] = take_apart(code, &code->blocks.at[i]);
  thread_jumps(code, stretches);
  if (code->machine->guard_branch) guard_short_blocks(code, stretches);
  form_chains(code, stretches);
  for (uint32_t head = 0; head < code->blocks.count; head++)
    if (stretches[head].entries && stretches[head].before == NOWHERE)
      for (uint32_t i = head; i != NOWHERE; i = stretches[i].after)
        vec_push(code->pool, &code->layout, i);
  code_take_insts(code);
  for (uint32_t i = 0; i < code->layout.count; i++)
    put_together(code, stretches, code->layout.at[i],
                 i + 1 < code->layout.count ? code->layout.at[i + 1] : NOWHERE);
  if (may_not_reach(code))
    while (extend_far_branches(code)) continue;
}
