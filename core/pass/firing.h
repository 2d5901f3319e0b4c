/* What the fixpoint and selection share: trying the rules on a node, and watching them run. */
#ifndef RW_PASS_FIRING_H
#define RW_PASS_FIRING_H

#include "pass/pass.h"
#include "pass/timeline.h"
#include "pass/watch.h"

enum { HISTORY = 256 };

typedef struct Firing {
  const Rule *rule;
  Value root;
} Firing;

typedef struct Rewriter {
  Application *application;
  Watch *watch;
  Stage stage;
  Match match;
  Timeline timeline;
  IdList forward; /* by value; each pass gives it its own marks */
  IdList plan;    /* by value, or empty: one more than the rank of the variant to try first, or 0 */
  Value results[MAX_RESULTS];

  uint64_t fired, fuel; /* the fuel is a limit on firings plus nodes */
  Firing history[HISTORY];
} Rewriter;

/* Allocates in `pool`, and counts the uses. */
void rewriter_init(Rewriter *rewriter, Function *function, Stage stage, Application *application,
                   Pool *pool);
/* Starts over on the function as it now is, but keeps the history and the fuel. */
void rewriter_reset(Rewriter *rewriter, Pool *pool);

void rewriter_grow(Rewriter *rewriter);

/* Makes room in the side tables for the nodes that have been made. */
static inline void rewriter_cover_new_nodes(Rewriter *rewriter) {
  if (rewriter->match.graph->nodes.count > rewriter->forward.count) rewriter_grow(rewriter);
}

/* In selection: gives the nodes from `first` on a use and a moment, as the original ones have. */
void rewriter_adopt_nodes(Rewriter *rewriter, Value first);

/* After match_start, fires the first rule that applies and changes something. It leaves `results`
 * and `match.effects` for the pass to put in the root's place. */
bool rewriter_fire(Rewriter *rewriter);

/* The same, from the start. */
static inline bool rewriter_try(Rewriter *rewriter, Value node) {
  if (rewriter->watch) return watch_try(rewriter->watch, rewriter, node);
  return match_start(&rewriter->match, node) && rewriter_fire(rewriter);
}

/* Builds the result for the variant at hand. Returns NULL if it can take the root's place, else why
 * not. */
const char *rewriter_build(Rewriter *rewriter);

/* Fails, naming the rules that have fired since one of them replaced `start`. */
_Noreturn void rewriter_fail_loop(Rewriter *rewriter, Value start);

#endif
