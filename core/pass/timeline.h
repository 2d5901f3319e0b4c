/* When a function's effects happen, while a pass replaces them.
 *
 * Each block's start and each effect that it listed is a *moment*; they are numbered so that a
 * block comes after its dominators. Whatever replaces an effect takes over its moment. A pure value
 * has the latest moment that it depends on, which is where a load folded into it must run. */
#ifndef RW_PASS_TIMELINE_H
#define RW_PASS_TIMELINE_H

#include "match/match.h"

typedef struct Moment {
  uint32_t block;
  Value effect;    /* 0 for the start of a block */
  uint32_t writes; /* how many effects that a load cannot pass there are, up to this one included */
} Moment;

typedef struct Placement {
  uint32_t moment, rank, sequence;
  Value effect;
} Placement;

typedef struct Timeline {
  Function *function;
  Pool *pool;
  VEC(Moment) moments;
  IdList moment_of; /* by value; 0 for an effect that is not to run */
  VEC(Placement) placed;
  Map repeatable; /* the latest load or trapping node of each kind, block and memory state */
  uint32_t placed_writes; /* rules may write where no moment says so */
} Timeline;

void timeline_init(Timeline *timeline, Function *function, Pool *pool);

/* Gives a pure value its moment. Its operands must have theirs. */
static inline void timeline_note(Timeline *timeline, Value value) {
  const Graph *graph = &timeline->function->graph;
  uint32_t *moment_of = timeline->moment_of.at;
  Operands operands = node_operands(graph, value);
  uint32_t latest = MAX(moment_of[value], 1U);
  for (uint32_t i = 0; i < operands.count; i++) latest = MAX(latest, moment_of[operands.at[i]]);
  moment_of[value] = latest;
}

/* Whether the result just built makes this volatile or atomic access, and no other. */
bool result_repeats_access(const Match *match, Value access);
/* Says why the result just built for the match must not replace its root, or returns NULL. */
const char *timeline_hazard(const Timeline *timeline, Match *match);
/* Gives the result's effects the root's moment, and cancels the accesses that they take over. */
void timeline_accept(Timeline *timeline, const Match *match);

/* Returns an effect that has already yielded what this one would, or else 0; this one must then be
 * placed next. */
Value timeline_earlier_like(Timeline *timeline, Value effect);
/* Lists an effect at its moment. Within one moment they run by rank, and then as they were placed.
 */
void timeline_place(Timeline *timeline, Value effect, uint32_t rank);
/* Replaces the blocks' effects by those that were placed. */
void timeline_commit(Timeline *timeline);

#endif
