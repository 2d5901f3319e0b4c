/* Effects are not hash-consed. These tell which would be one node if they were. */
#ifndef RW_DAG_ALIKE_H
#define RW_DAG_ALIKE_H

#include "dag/graph.h"

uint64_t node_hash(const Graph *graph, Value value);
bool nodes_are_alike(const Graph *graph, Value a, Value b);

#endif
