/* What the rules did to a module, kept as the JSON that page.js draws.
 *
 * Each function has a list of events, in order. Texts are indexes into one list of strings.
 *   a graph    {stage, blocks: [[id, name, params, effects]], nodes}
 *   a rewrite  {rule, root, covered, made, results, nodes}
 *   {moved}    pairs of an instruction's id in the rewrites of `select`, and in the next graph
 *   a node     [id, name, detail, types, traits, operand...]; an edge's detail is its block's id
 *   an operand id, or [id, result, whether it is glue]
 * The ids in the rewrites of `select` are those of the graph before them. */
#ifndef RW_PICTURE_HISTORY_H
#define RW_PICTURE_HISTORY_H

#include "match/match.h"

typedef struct History {
  Pool *pool;
  Symbols strings;
  Map events_by_function; /* each a Text */
  Map fired;              /* by a rule's number */
  Text spelling;
} History;

History *history_new(Pool *parent);
/* Returns the function's events, first adding it as it is if it has none. */
const Text *history_events(History *history, const Function *function);

/* Starts the module's history or goes on with it; or drops it, as it would have a gap. */
void module_set_recording(Module *module, bool is_on);

/* These add to the history of a module that is being recorded. */

void history_add_stage(const Module *module);
/* The match has just built its result. */
void history_add_rewrite(const Match *match, const Value *results);
/* `moved` gives the id after compaction for each of the `count` ids before it. */
void history_add_moves(const Function *function, const Value *moved, uint32_t count);

/* Adds a page that shows the module's history, or without one the module as it is. `assembly` may
 * be empty. */
void write_html(Text *out, const Module *module, const char *assembly);

#endif
