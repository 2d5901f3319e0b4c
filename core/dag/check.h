/* Well-formedness. Readers and the public API check what they are given; passes then rely on it. */
#ifndef RW_DAG_CHECK_H
#define RW_DAG_CHECK_H

#include "dag/module.h"

/* Returns NULL if the node fits its operator's signature, else what is wrong, in `pool`. */
const char *node_fault(const Graph *graph, Value node, Pool *pool);

/* Fails unless every live node fits its signature, every block ends properly, edges and returns
 * fit what they go to, and every effect and parameter dominates its uses. */
void function_check(const Function *function);

/* Whether the code speaks of NaNs, so that it means nothing for integers. */
static inline bool cond_code_needs_floats(CondCode code) {
  return (code >= CC_OEQ && code <= CC_UEQ) || code == CC_UNE;
}

#endif
