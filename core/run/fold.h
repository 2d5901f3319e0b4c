/* Constant folding. */
#ifndef RW_RUN_FOLD_H
#define RW_RUN_FOLD_H

#include "dag/graph.h"

/* If every operand of `node` is a constant, a condition code or a type, and the node has a defined
 * value, stores a constant for each result and returns true. Never folds away undefined behaviour,
 * an access to memory or an instruction. */
bool fold_constants(Graph *graph, Value node, Value *results);

#endif
