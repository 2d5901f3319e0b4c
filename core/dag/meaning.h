/* What operators and instructions mean.
 *
 * A few operators are primitive. Every other has a `means` pattern over simpler ones, and the
 * interpreter and the folder both get at it by building that pattern in a graph. */
#ifndef RW_DAG_MEANING_H
#define RW_DAG_MEANING_H

#include "dag/graph.h"

/* Builds the meaning of `node` on that node's operands, one level deep: the nodes it makes may have
 * meanings themselves. Target twins among the operands stand for their plain leaves. Stores a value
 * for each result, and appends the effects that it made, in order, to `effects`, which grows in
 * `pool`. Returns false if the node has no meaning. */
bool meaning_expand(Graph *graph, Value node, Value *results, Pool *pool, ValueList *effects);

#endif
