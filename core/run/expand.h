/* Rewriting any node in terms of primitives. The interpreter, the folder and the prover all start
 * from what this yields, so they cannot disagree on what an operator means.
 *
 * What is left afterwards:
 * - the primitives of run/primitive.h, and scalar leaves;
 * - `ld` and `st` of scalars that are whole bytes, with no extension;
 * - the operators on control, calls and the stack, less `switch` and `br_table`; `brcond` on an i1;
 * - where a vector enters or leaves, `extractelt` by a constant and `build_vector`;
 * - nodes that have no meaning. */
#ifndef RW_RUN_EXPAND_H
#define RW_RUN_EXPAND_H

#include "run/compose.h"

struct Expansion;

/* Start one with its first two fields, or four. */
typedef struct Expander {
  Graph *graph;
  bool big_endian;
  bool (*build_meaning)(struct Expansion *); /* in place of meaning_expand, if set */
  void *host;
  ValueList effects; /* those of the expansions so far, in order; the user may empty it */
  ValueList expansions;
  unsigned depth;
} Expander;

/* Returns what a value of the expander's graph becomes. An effect is expanded, and so listed, the
 * first time that it is met. This recurses, so the graph must be a small one. */
Value expand(Expander *expander, Value value);

/* Private to the expander. Each defines a node, whose operands are expanded, by simpler nodes,
 * or returns false. */
typedef struct Expansion {
  Expander *expander;
  Graph *graph;
  Value node;
  OpId op;
  Type type;
  const Value *in; /* a copy of the operands */
  uint32_t count;
  Value *results;
  ValueList effects;
} Expansion;

Value expansion_add_effect(Expansion *expansion, Value effect);
bool expand_flags(Expansion *expansion);
bool expand_memory(Expansion *expansion);
bool expand_vector(Expansion *expansion);
/* One lane of a vector; any other value is returned as it is. */
Value lane_of(Graph *graph, Value vector, uint32_t lane);

#endif
