/* What the parts of register allocation share: liveness.c finds and joins the intervals, allocate.c
 * gives them registers, splitting those that get none, and spill.c rewrites the code.
 *
 * - Instruction i reads at point 2i and writes at point 2i + 1.
 * - Each virtual register starts as a web: one interval, from which copies may have been removed.
 * - A web that is split lives in memory, and its pieces are intervals that cache it for a while.
 *   Between pieces, memory is always up to date. */
#ifndef RW_MACHINE_ALLOCATE_H
#define RW_MACHINE_ALLOCATE_H

#include "machine/code.h"

typedef struct Range {
  uint32_t start, end;
} Range;

/* All that one instruction does to one interval. */
typedef struct Ref {
  uint32_t inst, role;
} Ref;

typedef enum Extent {
  EXTENT_WEB,
  EXTENT_LOOP,  /* loaded before a loop, and stored where that is left */
  EXTENT_RUN,   /* from one reference to a later one that it dominates */
  EXTENT_SPLIT, /* its pieces have replaced it */
} Extent;

typedef struct Interval {
  Range *ranges; /* ascending, disjoint and not adjacent */
  Ref *refs;     /* ascending */
  uint32_t range_count, ref_count;
  uint32_t web, loop;
  uint32_t size; /* in points */
  float weight;
  Reg reg;
  uint8_t extent;
  bool has_waited;
} Interval;

typedef struct Allocation {
  Code *code;
  VEC(Interval) intervals; /* by virtual register, and then the pieces */
  uint32_t *block_of;      /* by instruction */
} Allocation;

static inline uint32_t ref_start(Ref ref) {
  return 2 * ref.inst + !(ref.role & (READ | EARLY));
}

static inline uint32_t ref_end(Ref ref) {
  return 2 * ref.inst + 1 + ((ref.role & WRITTEN) != 0);
}

static inline float inst_frequency(const Allocation *a, uint32_t inst) {
  return a->code->blocks.at[a->block_of[inst]].frequency;
}

/* liveness.c */
void find_intervals(Allocation *a);
/* Returns the first range that ends after the point, or the end of the ranges. */
const Range *range_after(const Interval *interval, uint32_t point);
bool is_live_at(const Interval *interval, uint32_t point);

/* spill.c */
/* The instruction that makes a web's only value and can be run again anywhere, or NULL. */
const Inst *remaking_inst(const Allocation *a, const Interval *web);
void rewrite_code(Allocation *a);

#endif
