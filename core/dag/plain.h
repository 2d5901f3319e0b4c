/* The short way to copy a plain node, for the loops that do little else. */
#ifndef RW_DAG_PLAIN_H
#define RW_DAG_PLAIN_H

#include "dag/graph.h"

/* As graph_remake, where the operands that the node lacks are 0. Its identity is compared as three
 * words that stay in registers. */
static inline Value graph_remake_plain(Graph *graph, const Graph *from, Value value, Value first,
                                       Value second, Value third) {
  const Node *like = graph_at(from, value);
  uint64_t head;
  uint64_t middle;
  uint64_t tail;
  memcpy(&head, like, sizeof head);
  memcpy(&middle, (uint32_t[]){like->attrs, first}, sizeof middle);
  memcpy(&tail, (uint32_t[]){second, third}, sizeof tail);
  Node *nodes = graph->nodes.at;
  Node *youngest = &nodes[MAX(MAX(first, second), third)];
  unsigned length = 0;
  for (Value user = youngest->first_user; user; user = nodes[user].next_user, length++) {
    uint64_t found[3];
    memcpy(found, &nodes[user], sizeof found);
    if (found[2] == tail && found[1] == middle && found[0] == head) return user;
  }
  Value id = graph->nodes.count;
  if (length == LONGEST_USER_LIST || id == graph->nodes.capacity || id == graph->lines.capacity)
    return graph_remake(graph, from, value, (Value[]){first, second, third});
  memcpy(&nodes[id], (uint64_t[]){head, middle, tail}, 3 * sizeof head);
  nodes[id].first_user = 0;
  nodes[id].next_user = youngest->first_user;
  graph->lines.at[id] = from->lines.at[value];
  graph->nodes.count = graph->lines.count = id + 1;
  return youngest->first_user = id;
}

#endif
