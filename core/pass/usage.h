/* Who uses each value, and where: a temporary index for the passes that reshape addresses. It
 * describes the function as it was, while their replacements are collected. */
#ifndef RW_PASS_USAGE_H
#define RW_PASS_USAGE_H

#include "dag/flow.h"

/* A block's number in a walk of the dominator tree, in the high half, and an effect's in that
 * block, from 1. Of two places on one path from the entry, the earlier is the lower. */
typedef uint64_t Place;

typedef struct Facts {
  Place first_need, last_need; /* of the effects that use the value, through pure nodes or not */
  Place made;                  /* of the last effect or parameter that it depends on, or itself */
  uint32_t block;              /* of an effect */
  uint32_t first_user;
  bool is_kept; /* it is used as something other than an address */
} Facts;

typedef struct User {
  Value node;
  uint32_t next;
} User;

typedef struct Usage {
  Function *function;
  Pool *pool;
  Flow flow;
  Facts *facts; /* by value; NULL until they are gathered */
  VEC(User) users;
  ValueList forward;
} Usage;

#define each_user(usage, user, value)                                                              \
  for (const User *user = &(usage)->users.at[(usage)->facts[value].first_user]; (user)->node;      \
       (user) = &(usage)->users.at[(user)->next])

/* Analyses the flow of control, in a scratch pool. */
Usage *usage_new(Function *function);
void usage_gather(Usage *usage);
void usage_forward(Usage *usage, Value old, Value replacement);
/* Makes the replacements and frees the index. Returns whether there were any. */
bool usage_finish(Usage *usage);

/* Whether the node is a plain load or store that uses the value as its address, and only so. */
static inline bool is_address_of(const Graph *graph, Value access, Value address) {
  Operands operands = node_operands(graph, access);
  if (value_op(graph, access) == OP_LOAD) return operands.at[0] == address;
  return value_op(graph, access) == OP_STORE && operands.at[1] == address &&
         operands.at[0] != address;
}

static inline bool is_offset_from(const Graph *graph, Value node, Value base) {
  return value_op(graph, node) == OP_ADD && node_operand(graph, node, 0) == base &&
         value_is_small_constant(graph, node_operand(graph, node, 1));
}

static inline int64_t constant_operand(const Graph *graph, Value node) {
  return node_integer(graph, node_operand(graph, node, 1));
}

#endif
