/* Gives each interval a register.
 *
 * Long intervals choose first. One that finds no free register evicts others that are used less
 * densely. If it cannot, it waits for the rest to choose, and is then split: into loops, then into
 * runs of references, and at last into single instructions, which can evict anything else. */
#include <float.h>
#include <stdlib.h>

#include "machine/allocate.h"

enum {
  MAX_LOOP_HEIGHT = 3,  /* of the loops that get pieces of their own */
  MAX_RUN_BLOCKS = 32,  /* between two references of one run */
  WORK_PER_POINT = 400, /* of searching for evictions; past that, only single instructions evict */
  SIZE_BIAS = 40,       /* keeps chance from deciding between short intervals */
  MAX_HINTS = 8,
};

#define SINGLE_WEIGHT FLT_MAX
#define ADJACENT_WEIGHT (FLT_MAX / 2)

typedef struct Chooser {
  Allocation *a;
  const Machine *machine;
  Units *busy, *fixed;         /* by point; `fixed` is what the code itself takes */
  uint32_t *owners[MAX_UNITS]; /* by unit and point: 1 + an interval, or 0 */
  IdList queue;
  int64_t work_left;
} Chooser;

static Interval *interval_at(const Chooser *c, uint32_t id) {
  return &c->a->intervals.at[id];
}

static const RegisterClass *class_of(const Chooser *c, const Interval *interval) {
  return c->a->code->virtuals.at[interval->web];
}

/* Marks the registers that the code names, from where each is written to where it is last read. */
static void mark_fixed(Chooser *c) {
  const Code *code = c->a->code;
  vec_each(block, &code->blocks) {
    Units live = {0};
    for (uint32_t i = block->end; i-- > block->first;) {
      const Inst *inst = &code->insts.at[i];
      Units written = inst->opcode ? inst->opcode->clobbers : (Units){0}, read = {0};
      for (const Arg *arg = inst->args; arg < inst->args + inst->count; arg++) {
        if (arg->kind != ARG_REGISTER) continue;
        Units units = register_units(c->machine, (Reg)arg->id);
        if (arg->role & WRITTEN) written = units_join(written, units);
        if (arg->role & (READ | EARLY)) read = units_join(read, units);
      }
      c->busy[2 * i + 1] = units_join(live, written);
      c->busy[2 * (size_t)i] = live = units_join(units_without(live, written), read);
    }
  }
}

static void occupy(Chooser *c, const Interval *interval, uint32_t owner) {
  const Register *reg = machine_register(c->machine, interval->reg);
  const Range *end = interval->ranges + interval->range_count;
  vec_each(unit, &reg->unit_list) {
    uint32_t **owners = &c->owners[*unit];
    if (!*owners) *owners = NEW_ARRAY(c->a->code->pool, uint32_t, 2 * c->a->code->insts.count);
    for (const Range *range = interval->ranges; range < end; range++)
      for (uint32_t point = range->start; point < range->end; point++) (*owners)[point] = owner;
  }
  for (const Range *range = interval->ranges; range < end; range++)
    for (Units *busy = c->busy + range->start; busy < c->busy + range->end; busy++)
      *busy = owner ? units_join(*busy, reg->units) : units_without(*busy, reg->units);
}

static void assign(Chooser *c, uint32_t id, Reg reg) {
  interval_at(c, id)->reg = reg;
  occupy(c, interval_at(c, id), id + 1);
}

/* Adds what is busy wherever the interval is live within `span`, until that is all of its class. */
static Units add_busy(const Chooser *c, const Units *by_point, const Interval *interval, Range span,
                      Units busy) {
  Units all = class_of(c, interval)->units;
  const Range *end = interval->ranges + interval->range_count;
  for (const Range *range = range_after(interval, span.start);
       range < end && range->start < span.end; range++) {
    uint32_t stop = MIN(range->end, span.end);
    for (uint32_t point = MAX(range->start, span.start); point < stop;) {
      for (uint32_t pause = MIN(stop, point + 32); point < pause; point++)
        busy = units_join(busy, by_point[point]);
      if (units_include(busy, all)) return busy;
    }
  }
  return busy;
}

static Reg first_free(const Chooser *c, const RegisterClass *class, Units busy) {
  vec_each(reg, &class->order)
    if (!units_overlap(busy, register_units(c->machine, *reg))) return *reg;
  return 0;
}

/* The register that would make a copy to or from the interval vanish, or 0. */
static Reg hint_of(const Chooser *c, const Interval *interval, Ref ref) {
  const Inst *inst = &c->a->code->insts.at[ref.inst];
  if (!inst_is(inst, TASK_COPY)) return 0;
  bool is_target = ref.role & WRITTEN;
  Arg own = inst->args[!is_target], other = inst->args[is_target];
  Reg reg = other.kind == ARG_REGISTER ? (Reg)other.id : interval_at(c, other.id)->reg;
  if (reg) reg = register_part(c->machine, reg, other.part);
  if (!reg || !own.part) return reg;
  vec_each(whole, &class_of(c, interval)->order)
    if (register_part(c->machine, *whole, own.part) == reg) return *whole;
  return 0;
}

static Reg best_hint(const Chooser *c, const Interval *interval, Units busy) {
  Reg hints[MAX_HINTS], best = 0;
  float gains[MAX_HINTS] = {0}, most = 0;
  uint32_t count = 0;
  for (const Ref *ref = interval->refs; ref < interval->refs + interval->ref_count; ref++) {
    Reg reg = hint_of(c, interval, *ref);
    if (!reg || !class_of(c, interval)->has[reg] ||
        units_overlap(busy, register_units(c->machine, reg)))
      continue;
    uint32_t i = 0;
    while (i < count && hints[i] != reg) i++;
    if (i == MAX_HINTS) continue;
    count += i == count;
    hints[i] = reg;
    gains[i] += inst_frequency(c->a, ref->inst);
    if (gains[i] <= most) continue;
    most = gains[i];
    best = reg;
  }
  return best;
}

static bool take_free(Chooser *c, uint32_t id) {
  const Interval *interval = interval_at(c, id);
  Units busy = add_busy(c, c->busy, interval, (Range){0, NOWHERE}, c->a->code->reserved);
  Reg reg = first_free(c, class_of(c, interval), busy);
  if (!reg) return false;
  Reg hint = best_hint(c, interval, busy);
  assign(c, id, hint ? hint : reg);
  return true;
}

static void evict(Chooser *c, uint32_t id) {
  Interval *interval = interval_at(c, id);
  occupy(c, interval, 0);
  interval->reg = 0;
  c->work_left -= interval->size;
  vec_push(c->a->code->pool, &c->queue, id);
}

/* Returns the weight of the heaviest interval that holds the register where this one needs it, but
 * stops at `limit`. If `evicts`, those go back to the queue. */
static float conflicts(Chooser *c, const Interval *interval, Reg reg, float limit, bool evicts) {
  float heaviest = 0;
  vec_each(unit, &machine_register(c->machine, reg)->unit_list) {
    const uint32_t *owners = c->owners[*unit];
    for (uint32_t i = 0, point = 0; owners && i < interval->range_count; i++) {
      uint32_t end = interval->ranges[i].end;
      for (point = MAX(point, interval->ranges[i].start); point < end;) {
        uint32_t start = point;
        while (point < end && !owners[point]) point++;
        c->work_left -= point - start + 1;
        if (point == end) break;
        uint32_t id = owners[point] - 1;
        const Interval *other = interval_at(c, id);
        if (other->weight >= limit) return limit;
        heaviest = MAX(heaviest, other->weight);
        point = range_after(other, point)->end;
        if (evicts) evict(c, id);
      }
    }
  }
  return heaviest;
}

static bool take_by_eviction(Chooser *c, uint32_t id) {
  const Interval *interval = interval_at(c, id);
  if (c->work_left < 0 && interval->weight < ADJACENT_WEIGHT) return false;
  Units fixed = add_busy(c, c->fixed, interval, (Range){0, NOWHERE}, c->a->code->reserved);
  c->work_left -= interval->size;
  float lightest = interval->weight;
  Reg best = 0;
  vec_each(reg, &class_of(c, interval)->order) {
    if (units_overlap(fixed, register_units(c->machine, *reg))) continue;
    float weight = conflicts(c, interval, *reg, lightest, false);
    if (weight >= lightest) continue;
    lightest = weight;
    best = *reg;
  }
  if (!best) return false;
  conflicts(c, interval, best, interval->weight, true);
  assign(c, id, best);
  return true;
}

static float total_frequency(const Chooser *c, const Ref *ref, const Ref *end) {
  float total = 0;
  for (; ref < end; ref++)
    total +=
        inst_frequency(c->a, ref->inst) * (ref->role & READ && ref->role & WRITTEN ? 2.F : 1.F);
  return total;
}

static void weigh(const Chooser *c, Interval *interval) {
  interval->size = 0;
  for (uint32_t i = 0; i < interval->range_count; i++)
    interval->size += interval->ranges[i].end - interval->ranges[i].start;
  interval->weight = total_frequency(c, interval->refs, interval->refs + interval->ref_count) /
                     (float)(interval->size + SIZE_BIAS);
  if (remaking_inst(c->a, interval_at(c, interval->web))) interval->weight /= 2;
  if (interval->size <= 2 && interval->extent != EXTENT_LOOP)
    interval->weight = interval->ref_count == 1 && interval->extent == EXTENT_RUN ? SINGLE_WEIGHT
                                                                                  : ADJACENT_WEIGHT;
}

/* Makes a piece of the references from `ref` to `end`, for a loop or, if that is NOWHERE, a run. */
static uint32_t add_piece(Chooser *c, uint32_t parent, Ref *ref, const Ref *end, uint32_t loop) {
  Code *code = c->a->code;
  const Interval *whole = interval_at(c, parent);
  Range span = {ref_start(*ref), ref_end(end[-1])};
  if (loop != NOWHERE) {
    const CodeBlock *header = &code->blocks.at[loop];
    span = (Range){2 * header->first, 2 * code->blocks.at[header->loop_end - 1].end};
  }
  const Range *first = range_after(whole, span.start), *last = first;
  while (last < whole->ranges + whole->range_count && last->start < span.end) last++;
  Interval piece = {pool_copy(code->pool, first, (size_t)(last - first) * sizeof(Range)),
                    ref,
                    (uint32_t)(last - first),
                    (uint32_t)(end - ref),
                    whole->web,
                    loop,
                    .extent = loop == NOWHERE ? EXTENT_RUN : EXTENT_LOOP,
                    .has_waited = true};
  piece.ranges[0].start = MAX(first->start, span.start);
  piece.ranges[piece.range_count - 1].end = MIN(last[-1].end, span.end);
  weigh(c, &piece);
  uint32_t id = c->a->intervals.count;
  vec_push(code->pool, &c->a->intervals, piece);
  for (; ref < end; ref++) {
    Inst *inst = &code->insts.at[ref->inst];
    for (Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
      if (arg->kind == ARG_VIRTUAL && arg->id == parent) arg->id = id;
  }
  return id;
}

/* The outermost loop around a reference that is worth a piece of the interval, or NOWHERE. It is
 * not one that the interval lies within. */
static uint32_t loop_for(const Chooser *c, const Interval *interval, Ref ref) {
  const Code *code = c->a->code;
  uint32_t best = NOWHERE, start = interval->ranges->start;
  uint32_t stop = interval->ranges[interval->range_count - 1].end;
  if (code->has_fixed_edges || interval->extent == EXTENT_RUN) return NOWHERE;
  for (uint32_t loop = code->blocks.at[c->a->block_of[ref.inst]].loop; loop != NOWHERE;) {
    const CodeBlock *header = &code->blocks.at[loop];
    if (header->loop_height > MAX_LOOP_HEIGHT ||
        (start >= 2 * header->first && stop <= 2 * code->blocks.at[header->loop_end - 1].end))
      break;
    best = loop;
    loop = header->outer_loop;
  }
  return best;
}

/* Whether the blocks after `from`, up to `to`, are entered only from `start` or later ones. */
static bool is_straight(const Code *code, uint32_t start, uint32_t from, uint32_t to) {
  if (to - from > MAX_RUN_BLOCKS) return false;
  for (uint32_t block = from + 1; block <= to; block++) {
    const IdList *predecessors = &code->blocks.at[block].predecessors;
    if (predecessors->count > MAX_RUN_BLOCKS) return false;
    vec_each(other, predecessors)
      if (*other < start || *other >= block) return false;
  }
  return true;
}

/* Whether a run from `first` that has come as far as the reference before `ref` can go on to it. */
static bool continues_run(const Chooser *c, const Ref *first, const Ref *ref) {
  const uint32_t *block_of = c->a->block_of;
  return is_straight(c->a->code, block_of[first->inst], block_of[ref[-1].inst],
                     block_of[ref->inst]);
}

static Ref *end_of_run(const Chooser *c, const Interval *interval, Ref *first) {
  Ref *ref = first + 1, *end = interval->refs + interval->ref_count;
  while (ref < end && loop_for(c, interval, *ref) == NOWHERE && continues_run(c, first, ref)) ref++;
  return ref;
}

/* Splits by the flow of control. Returns false if that would make one run of it all. */
static bool split_by_flow(Chooser *c, uint32_t id) {
  Code *code = c->a->code;
  const Interval whole = *interval_at(c, id);
  for (Ref *ref = whole.refs, *end = ref + whole.ref_count, *next; ref < end; ref = next) {
    uint32_t loop = loop_for(c, &whole, *ref);
    for (next = ref + 1;
         loop != NOWHERE && next < end && loop_holds(code, loop, c->a->block_of[next->inst]);)
      next++;
    if (loop == NOWHERE) next = end_of_run(c, &whole, ref);
    if (whole.extent == EXTENT_RUN && next - ref == whole.ref_count) return false;
    uint32_t piece = add_piece(c, id, ref, next, loop);
    /* A loop that rarely uses the value is not worth a load on every entry. */
    if (loop != NOWHERE && total_frequency(c, ref, next) <
                               code->blocks.at[code->blocks.at[loop].dominator].frequency) {
      split_by_flow(c, piece);
      interval_at(c, piece)->extent = EXTENT_SPLIT;
    } else {
      vec_push(code->pool, &c->queue, piece);
    }
  }
  return true;
}

/* Cuts a run into the longest parts that are runs themselves and for which a register is free. */
static void split_by_room(Chooser *c, uint32_t id) {
  const Interval whole = *interval_at(c, id);
  for (Ref *ref = whole.refs, *end = ref + whole.ref_count, *next; ref < end; ref = next) {
    Range span = {0, ref_start(*ref)};
    Units busy = c->a->code->reserved;
    for (next = ref; next < end && (next == ref || continues_run(c, ref, next)); next++) {
      span = (Range){span.end, ref_end(*next)};
      busy = add_busy(c, c->busy, &whole, span, busy);
      if (!first_free(c, class_of(c, &whole), busy)) break;
    }
    if (next == ref) next++;
    uint32_t piece = add_piece(c, id, ref, next, NOWHERE);
    if (next - ref == 1 || !take_free(c, piece)) vec_push(c->a->code->pool, &c->queue, piece);
  }
}

/* A piece that is only the target of a copy is stored straight from the source. */
static bool needs_register(const Chooser *c, const Interval *interval) {
  const Inst *inst = &c->a->code->insts.at[interval->refs->inst];
  if (interval->weight != SINGLE_WEIGHT || interval->refs->role != WRITTEN ||
      !inst_is(inst, TASK_COPY) || inst->args[0].part || inst->args[1].part)
    return true;
  Arg from = inst->args[1];
  const RegisterClass *class = class_of(c, interval);
  if (from.kind == ARG_VIRTUAL) return class != class_of(c, interval_at(c, from.id));
  return !class->has[from.id] ||
         units_overlap(c->a->code->reserved, register_units(c->machine, (Reg)from.id));
}

static void choose(Chooser *c, uint32_t id) {
  Code *code = c->a->code;
  Interval *interval = interval_at(c, id);
  if (!needs_register(c, interval) || take_free(c, id) || take_by_eviction(c, id)) return;
  if (interval->weight == SINGLE_WEIGHT)
    code_fail(code, code->insts.at[interval->refs->inst].node,
              "this needs more registers of the class %s than there are",
              symbol_text(c->machine->engine, class_of(c, interval)->definition->name));
  if (!interval->has_waited) {
    interval->has_waited = true;
    vec_push(code->pool, &c->queue, id);
    return;
  }
  if (!split_by_flow(c, id)) split_by_room(c, id);
  interval_at(c, id)->extent = EXTENT_SPLIT;
}

static bool wants_fixed_register(const Chooser *c, const Interval *interval) {
  for (const Ref *ref = interval->refs; ref < interval->refs + interval->ref_count; ref++)
    if (hint_of(c, interval, *ref)) return true;
  return false;
}

static int compare_descending(const void *a, const void *b) {
  return *(const uint64_t *)a > *(const uint64_t *)b ? -1 : 1;
}

/* Those with a wish for a certain register come first, and those within one block last, in the
 * order of the code. */
static void fill_queue(Chooser *c) {
  Pool *pool = c->a->code->pool;
  VEC(uint64_t) keys = {0};
  IdList local = {0};
  for (uint32_t id = 0; id < c->a->intervals.count; id++) {
    Interval *interval = interval_at(c, id);
    if (!interval->ref_count) continue;
    weigh(c, interval);
    uint32_t last = interval->ranges[interval->range_count - 1].end - 1;
    bool is_local = c->a->block_of[interval->ranges->start / 2] == c->a->block_of[last / 2];
    bool has_wish = wants_fixed_register(c, interval);
    if (is_local && has_wish && interval->size <= 8)
      vec_push(pool, &c->queue, id);
    else if (has_wish || !is_local)
      vec_push(pool, &keys, (uint64_t)has_wish << 63 | (uint64_t)interval->size << 32 | ~id);
    else
      vec_push(pool, &local, id);
  }
  if (keys.count) qsort(keys.at, keys.count, sizeof *keys.at, compare_descending);
  vec_each(key, &keys) vec_push(pool, &c->queue, ~(uint32_t)*key);
  vec_each(id, &local) vec_push(pool, &c->queue, *id);
}

void allocate_registers(Code *code) {
  Allocation allocation = {code};
  find_intervals(&allocation);
  uint32_t points = 2 * code->insts.count;
  Chooser chooser = {&allocation, code->machine, NEW_ARRAY(code->pool, Units, points),
                     .work_left = (int64_t)WORK_PER_POINT * points};
  mark_fixed(&chooser);
  chooser.fixed = pool_copy(code->pool, chooser.busy, points * sizeof(Units));
  fill_queue(&chooser);
  for (uint32_t i = 0; i < chooser.queue.count; i++) choose(&chooser, chooser.queue.at[i]);
  for (uint32_t unit = 0; unit < code->machine->unit_count; unit++)
    if (chooser.owners[unit])
      pool_release(code->pool, chooser.owners[unit], points * sizeof(uint32_t));
  pool_release(code->pool, chooser.busy, points * sizeof(Units));
  pool_release(code->pool, chooser.fixed, points * sizeof(Units));
  rewrite_code(&allocation);
}
