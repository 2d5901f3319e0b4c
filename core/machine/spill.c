/* Rewrites the code with the registers that were chosen, and loads and stores the pieces. */
#include "machine/allocate.h"

/* A load or a store of a piece, which goes before some instruction. Stores go before loads. */
typedef struct Transfer {
  uint32_t piece, next;
} Transfer;

typedef struct Rewriter {
  Allocation *a;
  Code *code;
  uint32_t *first_transfer; /* at 2i the stores before instruction i, and at 2i + 1 the loads */
  VEC(Transfer) transfers;
  const Inst **remakers; /* by web, of those that were split */
  Arg *slots;            /* likewise */
} Rewriter;

const Inst *remaking_inst(const Allocation *a, const Interval *web) {
  if (web->refs->role != WRITTEN) return NULL;
  const Inst *inst = &a->code->insts.at[web->refs->inst];
  bool is_in_frame = inst->count == 3 && inst->args[1].kind == ARG_SLOT;
  if (!inst->opcode->is_constant && !inst_is(inst, TASK_DEFINE) &&
      !(is_in_frame && inst_is(inst, TASK_ADD)) &&
      !(is_in_frame && inst_is(inst, TASK_LOAD) && a->code->slots.at[inst->args[1].id].is_constant))
    return NULL;
  for (uint32_t i = 1; i < web->ref_count; i++)
    if (web->refs[i].role & WRITTEN) return NULL;
  return inst;
}

static void add_transfer(Rewriter *r, uint32_t piece, uint32_t before, bool is_load) {
  uint32_t *first = &r->first_transfer[2 * before + is_load];
  vec_push(r->code->pool, &r->transfers, (Transfer){piece, *first});
  *first = r->transfers.count - 1;
}

static void plan_loop(Rewriter *r, uint32_t id) {
  const Interval *piece = &r->a->intervals.at[id], *web = &r->a->intervals.at[piece->web];
  const CodeBlock *blocks = r->code->blocks.at, *header = &blocks[piece->loop];
  if (is_live_at(piece, 2 * header->first))
    vec_each(from, &header->predecessors)
      if (!loop_holds(r->code, piece->loop, *from))
        add_transfer(r, id, blocks[*from].end - 1, true);
  bool is_written = false;
  for (uint32_t i = 0; i < piece->ref_count; i++) is_written |= piece->refs[i].role & WRITTEN;
  if (!is_written || r->remakers[piece->web]) return;
  for (const CodeBlock *block = header; block < blocks + header->loop_end; block++)
    vec_each(to, &block->successors)
      if (!loop_holds(r->code, piece->loop, *to) && is_live_at(web, 2 * blocks[*to].first))
        add_transfer(r, id, blocks[*to].first, false);
}

/* Whether something may look in memory for what a reference of a run writes. */
static bool must_store(const Rewriter *r, const Interval *piece, const Ref *ref) {
  const Ref *end = piece->refs + piece->ref_count;
  uint32_t block_end = r->code->blocks.at[r->a->block_of[ref->inst]].end;
  for (const Ref *later = ref + 1; later < end && later->inst < block_end; later++)
    if (later->role & WRITTEN) return false;
  uint32_t death = range_after(&r->a->intervals.at[piece->web], 2 * ref->inst + 1)->end;
  return death > ref_end(end[-1]) || death >= 2 * block_end;
}

static void plan_run(Rewriter *r, uint32_t id) {
  const Interval *piece = &r->a->intervals.at[id];
  if (piece->refs->role & READ) add_transfer(r, id, piece->refs->inst, true);
  if (r->remakers[piece->web]) return;
  for (const Ref *ref = piece->refs; ref < piece->refs + piece->ref_count; ref++)
    if (ref->role & WRITTEN && must_store(r, piece, ref)) add_transfer(r, id, ref->inst + 1, false);
}

static void plan_transfers(Rewriter *r) {
  Code *code = r->code;
  r->first_transfer = NEW_ARRAY(code->pool, uint32_t, 2 * code->insts.count + 2);
  r->remakers = NEW_ARRAY(code->pool, const Inst *, code->virtuals.count);
  r->slots = NEW_ARRAY(code->pool, Arg, code->virtuals.count);
  vec_push(code->pool, &r->transfers, (Transfer){0});
  for (uint32_t id = 0; id < code->virtuals.count; id++)
    if (r->a->intervals.at[id].extent == EXTENT_SPLIT)
      r->remakers[id] = remaking_inst(r->a, &r->a->intervals.at[id]);
  for (uint32_t id = code->virtuals.count; id < r->a->intervals.count; id++) {
    const Interval *piece = &r->a->intervals.at[id];
    if (piece->extent == EXTENT_LOOP) plan_loop(r, id);
    if (piece->extent == EXTENT_RUN && piece->reg) plan_run(r, id);
  }
}

static Arg slot_of(Rewriter *r, uint32_t web) {
  if (r->slots[web].kind != ARG_SLOT) {
    uint32_t size = r->code->virtuals.at[web]->size;
    uint32_t align = MIN(size & -size, r->code->machine->stack_align);
    r->slots[web] = code_new_slot(r->code, (FrameSlot){AREA_LOCAL, align, size, .is_spill = true});
  }
  return r->slots[web];
}

static void add_transfers(Rewriter *r, uint32_t position) {
  for (uint32_t i = r->first_transfer[position]; i; i = r->transfers.at[i].next) {
    const Interval *piece = &r->a->intervals.at[r->transfers.at[i].piece];
    const Inst *remaker = r->remakers[piece->web];
    Arg reg = arg_register(piece->reg);
    if (position % 2 == 0) {
      CODE_TASK(r->code, TASK_STORE, reg, slot_of(r, piece->web), arg_integer(0));
    } else if (remaker) {
      Inst *again = code_add(r->code, remaker->opcode, remaker->args, remaker->count);
      again->args[0] = arg_written(reg);
      again->node = remaker->node;
    } else {
      CODE_TASK(r->code, TASK_LOAD, arg_written(reg), slot_of(r, piece->web), arg_integer(0));
    }
  }
}

static void rewrite_inst(Rewriter *r, const Inst *inst) {
  Code *code = r->code;
  const Interval *intervals = r->a->intervals.at;
  const Interval *target =
      inst->count && inst->args->kind == ARG_VIRTUAL ? &intervals[inst->args->id] : NULL;
  if (target && target->ref_count == 1 && r->remakers && r->remakers[target->web] == inst) return;
  for (Arg *arg = inst->args; arg < inst->args + inst->count; arg++) {
    if (arg->kind != ARG_VIRTUAL || !intervals[arg->id].reg) continue;
    Reg reg = register_part(code->machine, intervals[arg->id].reg, arg->part);
    if (!reg) code_fail(code, inst->node, "a register here has no part %u", arg->part);
    *arg = (Arg){ARG_REGISTER, arg->role, .id = reg};
  }
  if (target && !target->reg)
    CODE_TASK(code, TASK_STORE, inst->args[1], slot_of(r, target->web), arg_integer(0));
  else if (!inst_is(inst, TASK_COPY) || inst->args[0].id != inst->args[1].id)
    vec_push(code->pool, &code->insts, *inst);
}

void rewrite_code(Allocation *a) {
  Code *code = a->code;
  Rewriter rewriter = {a, code};
  bool has_pieces = a->intervals.count > code->virtuals.count;
  if (has_pieces) plan_transfers(&rewriter);
  InstList old = code_take_insts(code);
  vec_each(block, &code->blocks) {
    uint32_t first = code->insts.count;
    for (uint32_t i = block->first; i < block->end; i++) {
      for (uint32_t k = 0; k < 2 && has_pieces; k++) add_transfers(&rewriter, 2 * i + k);
      if (old.at[i].opcode) rewrite_inst(&rewriter, &old.at[i]);
    }
    block->first = first;
    block->end = code->insts.count;
  }
  vec_release(code->pool, &old);
}
