/* Live intervals, and the coalescing of those that a copy links and that do not overlap. */
#include <stdlib.h>

#include "machine/allocate.h"

enum {
  /* A value that would be one too many on entry to a block is taken to be live everywhere. That is
   * safe, as good for a value that must be in memory anyway, and keeps the work linear. */
  MAX_LIVE_IN = 200,
  MAX_JOINED_RANGES = 2000,
};

typedef struct BlockMarks {
  uint32_t written, live_in, live_out; /* 1 + the last interval of which that was true */
  uint32_t live_in_count;
} BlockMarks;

typedef struct Liveness {
  Allocation *a;
  BlockMarks *marks;
  uint64_t *touched; /* a bit for each block in which the present interval is live */
  uint32_t lowest, highest;
  IdList work;
  VEC(Range) ranges;
} Liveness;

const Range *range_after(const Interval *interval, uint32_t point) {
  uint32_t low = 0, high = interval->range_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (interval->ranges[middle].end <= point)
      low = middle + 1;
    else
      high = middle;
  }
  return interval->ranges + low;
}

bool is_live_at(const Interval *interval, uint32_t point) {
  const Range *range = range_after(interval, point);
  return range < interval->ranges + interval->range_count && range->start <= point;
}

static void collect_refs(Allocation *a) {
  const InstList *insts = &a->code->insts;
  size_t total = 0;
  vec_each(interval, &a->intervals) interval->ref_count = 0;
  vec_each(inst, insts)
    for (const Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
      if (arg->kind == ARG_VIRTUAL) a->intervals.at[arg->id].ref_count++;
  vec_each(interval, &a->intervals) total += interval->ref_count;
  Ref *refs = NEW_ARRAY(a->code->pool, Ref, total);
  vec_each(interval, &a->intervals) {
    interval->refs = refs;
    refs += interval->ref_count;
    interval->ref_count = 0;
  }
  for (uint32_t i = 0; i < insts->count; i++)
    for (const Arg *arg = insts->at[i].args; arg < insts->at[i].args + insts->at[i].count; arg++) {
      if (arg->kind != ARG_VIRTUAL) continue;
      Interval *interval = &a->intervals.at[arg->id];
      if (!interval->ref_count || interval->refs[interval->ref_count - 1].inst != i)
        interval->refs[interval->ref_count++] = (Ref){i};
      interval->refs[interval->ref_count - 1].role |= arg->role;
    }
}

static void touch(Liveness *l, uint32_t block) {
  l->touched[block / 64] |= UINT64_C(1) << block % 64;
  l->lowest = MIN(l->lowest, block / 64);
  l->highest = MAX(l->highest, block / 64);
}

/* Marks the blocks that the value is live into and out of. Returns false if one is too crowded. */
static bool mark_blocks(Liveness *l, const Interval *interval, uint32_t stamp) {
  const Code *code = l->a->code;
  uint32_t last = NOWHERE;
  l->work.count = 0;
  for (const Ref *ref = interval->refs; ref < interval->refs + interval->ref_count; ref++) {
    uint32_t block = l->a->block_of[ref->inst];
    if (block != last && ref->role & READ) vec_push(code->pool, &l->work, block);
    if (ref->role & WRITTEN) l->marks[block].written = stamp;
    touch(l, last = block);
  }
  while (l->work.count) {
    uint32_t block = vec_pop(&l->work);
    if (l->marks[block].live_in == stamp) continue;
    l->marks[block].live_in = stamp;
    if (l->marks[block].live_in_count++ > MAX_LIVE_IN) return false;
    vec_each(from, &code->blocks.at[block].predecessors) {
      BlockMarks *marks = &l->marks[*from];
      if (marks->live_out == stamp) continue;
      marks->live_out = stamp;
      touch(l, *from);
      if (marks->written != stamp) vec_push(code->pool, &l->work, *from);
    }
  }
  return true;
}

static void add_range(Liveness *l, Range range) {
  if (range.start == range.end) return;
  if (l->ranges.count && vec_last(&l->ranges).end == range.start)
    vec_last(&l->ranges).end = range.end;
  else
    vec_push(l->a->code->pool, &l->ranges, range);
}

/* Returns the first of the references that lies past the block. */
static const Ref *add_block_ranges(Liveness *l, uint32_t index, uint32_t stamp, const Ref *ref,
                                   const Ref *end) {
  const CodeBlock *block = &l->a->code->blocks.at[index];
  Range range = {2 * block->first, 2 * block->first};
  for (; ref < end && ref->inst < block->end; ref++) {
    if (!(ref->role & READ)) {
      add_range(l, range);
      range.start = ref_start(*ref);
    }
    range.end = ref_end(*ref);
  }
  if (l->marks[index].live_out == stamp) range.end = 2 * block->end;
  add_range(l, range);
  return ref;
}

static void find_ranges(Liveness *l, Interval *interval, uint32_t stamp) {
  const Ref *ref = interval->refs, *end = ref + interval->ref_count;
  uint32_t first_block = l->a->block_of[ref->inst];
  l->ranges.count = 0;
  if (!(ref->role & READ) && first_block == l->a->block_of[end[-1].inst]) {
    add_block_ranges(l, first_block, stamp, ref, end);
  } else {
    l->lowest = NOWHERE;
    l->highest = 0;
    bool is_exact = mark_blocks(l, interval, stamp);
    for (uint32_t word = l->lowest; word <= l->highest; l->touched[word++] = 0)
      for (uint64_t bits = l->touched[word]; bits && is_exact; bits &= bits - 1)
        ref = add_block_ranges(l, word * 64 + (uint32_t)__builtin_ctzll(bits), stamp, ref, end);
    if (!is_exact) add_range(l, (Range){0, 2 * l->a->code->insts.count});
  }
  interval->range_count = l->ranges.count;
  interval->ranges = pool_copy(l->a->code->pool, l->ranges.at, l->ranges.count * sizeof(Range));
}

static bool overlap(const Interval *x, const Interval *y) {
  if (x->range_count > y->range_count) return overlap(y, x);
  for (const Range *range = x->ranges; range < x->ranges + x->range_count; range++) {
    const Range *other = range_after(y, range->start);
    if (other < y->ranges + y->range_count && other->start < range->end) return true;
  }
  return false;
}

static void join(Liveness *l, Interval *into, Interval *from) {
  const Range *x = into->ranges, *x_end = x + into->range_count;
  const Range *y = from->ranges, *y_end = y + from->range_count;
  l->ranges.count = 0;
  while (x < x_end || y < y_end)
    add_range(l, y == y_end || (x < x_end && x->start < y->start) ? *x++ : *y++);
  Pool *pool = l->a->code->pool;
  pool_release(pool, into->ranges, into->range_count * sizeof(Range));
  pool_release(pool, from->ranges, from->range_count * sizeof(Range));
  into->ranges = pool_copy(pool, l->ranges.at, l->ranges.count * sizeof(Range));
  into->range_count = l->ranges.count;
  from->range_count = 0;
  from->web = into->web;
}

static uint32_t web_of(Interval *intervals, uint32_t id) {
  while (intervals[id].web != id) id = intervals[id].web = intervals[intervals[id].web].web;
  return id;
}

typedef struct Copy {
  float frequency;
  uint32_t inst;
} Copy;

static int compare_copies(const void *a, const void *b) {
  const Copy *x = a, *y = b;
  if (x->frequency != y->frequency) return x->frequency > y->frequency ? -1 : 1;
  return x->inst < y->inst ? -1 : 1;
}

static bool coalesce(Liveness *l, Inst *copy) {
  Code *code = l->a->code;
  Interval *intervals = l->a->intervals.at;
  uint32_t to = web_of(intervals, copy->args[0].id), from = web_of(intervals, copy->args[1].id);
  if (to != from) {
    const RegisterClass *a = code->virtuals.at[to], *b = code->virtuals.at[from];
    const RegisterClass *meet = a->meets[b->definition->index];
    if (!meet || 2 * meet->order.count < MAX(a->order.count, b->order.count) ||
        intervals[to].range_count + intervals[from].range_count > MAX_JOINED_RANGES ||
        overlap(&intervals[to], &intervals[from]))
      return false;
    join(l, &intervals[from], &intervals[to]);
    code->virtuals.at[from] = meet;
  }
  *copy = (Inst){0};
  return true;
}

static void coalesce_copies(Liveness *l) {
  Allocation *a = l->a;
  Code *code = a->code;
  VEC(Copy) copies = {0};
  for (uint32_t i = 0; i < code->insts.count; i++) {
    const Arg *args = code->insts.at[i].args;
    if (inst_is(&code->insts.at[i], TASK_COPY) && args[0].kind == ARG_VIRTUAL &&
        args[1].kind == ARG_VIRTUAL && !args[0].part && !args[1].part)
      vec_push(code->pool, &copies, (Copy){inst_frequency(a, i), i});
  }
  if (!copies.count) return;
  qsort(copies.at, copies.count, sizeof(Copy), compare_copies);
  bool has_joined = false;
  vec_each(copy, &copies) has_joined |= coalesce(l, &code->insts.at[copy->inst]);
  if (!has_joined) return;
  vec_each(inst, &code->insts)
    for (Arg *arg = inst->args; arg < inst->args + inst->count; arg++)
      if (arg->kind == ARG_VIRTUAL) arg->id = web_of(a->intervals.at, arg->id);
  collect_refs(a);
}

/* Deletes a copy from a physical register that nothing reads, such as an unused result. */
static void drop_if_unread(Allocation *a, Interval *interval) {
  if (interval->ref_count != 1 || interval->refs->role != WRITTEN) return;
  Inst *inst = &a->code->insts.at[interval->refs->inst];
  if (!inst_is(inst, TASK_COPY) || inst->args[1].kind != ARG_REGISTER) return;
  *inst = (Inst){0};
  interval->ref_count = 0;
}

void find_intervals(Allocation *a) {
  Code *code = a->code;
  Liveness liveness = {a, NEW_ARRAY(code->pool, BlockMarks, code->blocks.count),
                       NEW_ARRAY(code->pool, uint64_t, code->blocks.count / 64 + 1)};
  a->block_of = NEW_ARRAY(code->pool, uint32_t, code->insts.count);
  for (uint32_t i = 0; i < code->blocks.count; i++)
    for (uint32_t inst = code->blocks.at[i].first; inst < code->blocks.at[i].end; inst++)
      a->block_of[inst] = i;
  vec_extend(code->pool, &a->intervals, code->virtuals.count);
  collect_refs(a);
  for (uint32_t id = 0; id < a->intervals.count; id++) {
    Interval *interval = &a->intervals.at[id];
    interval->web = id;
    interval->loop = NOWHERE;
    drop_if_unread(a, interval);
    if (interval->ref_count) find_ranges(&liveness, interval, id + 1);
  }
  /* After a second return, a web would hold a later value than the one that is wanted. */
  if (!code->calls_returns_twice) coalesce_copies(&liveness);
}
