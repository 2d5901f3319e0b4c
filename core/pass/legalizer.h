/* What the parts of legalize_types share. It copies a function into a fresh graph, operands first.
 * There, a vector of an illegal type is always a build_vector of its lanes, unless it comes from an
 * operator that is not generic. */
#ifndef RW_PASS_LEGALIZER_H
#define RW_PASS_LEGALIZER_H

#include "dag/module.h"

typedef struct Legalizer {
  Engine *engine;
  Pool *pool;
  Function *function;
  const Graph *old;
  Graph *graph;       /* the fresh one */
  Value *moved;       /* for each old value, what stands for it */
  ValueList operands; /* of the old node at hand, moved */
  ValueList *effects; /* of the block at hand */
} Legalizer;

/* legalize_pieces.c: integers, bits and registers. */

/* Whether the type is neither legal nor opaque. */
bool type_is_illegal(const Engine *engine, Type type);
/* Makes a node, and lists it in the block at hand if it is an effect. */
Value legalizer_emit(Legalizer *legalizer, const NodeSpec *spec);
/* A constant of the pointer type, which also serves as an index or a shift amount. */
Value legalizer_number(Legalizer *legalizer, int64_t number);
/* Cuts an integer to the type, or widens it with the operator `extend`. */
Value legalizer_resize(Legalizer *legalizer, Value value, Type type, OpId extend);
/* A bitcast between scalars. */
Value legalizer_cast(Legalizer *legalizer, Value value, Type type);
/* Returns the integer `into`, which may be 0 for no bits yet, with the bits of the scalar `value`
 * added at `position`. Those that fall outside the type, at either end, are lost. */
Value legalizer_deposit(Legalizer *legalizer, Value into, Type type, Value value, int64_t position);

typedef struct Pieces {
  Type type;
  uint32_t count;
} Pieces;

/* The legal values that carry a value of this type across a boundary. */
Pieces pieces_of(Engine *engine, Type type);
/* Appends them in memory order. Spare bits are filled by the operator `extend`. */
void pieces_take(Legalizer *legalizer, Value value, OpId extend, ValueList *pieces);
/* The inverse. */
Value pieces_join(Legalizer *legalizer, const Value *pieces, Type type);

/* legalize_memory.c: loads and stores that no rule may take apart. */

/* Whether the node is a volatile load or store that has to become another access, or several. */
bool access_needs_cutting(const Function *function, const Graph *graph, Value node);
/* These take illegal vectors and such volatile accesses apart. */
Value legalizer_load(Legalizer *legalizer, Type type, Value address, MemoryAccess access);
void legalizer_store(Legalizer *legalizer, Value value, Value address, MemoryAccess access);

/* scalarize.c: vectors. */

Value legalizer_lane(Legalizer *legalizer, Value vector, uint32_t index);
Value legalizer_vector(Legalizer *legalizer, Type type, const Value *lanes);
/* A bitcast between any types. */
Value legalizer_bitcast(Legalizer *legalizer, Value value, Type type);
/* Moves an old node that reads or yields an illegal vector, lane by lane. Returns false if what it
 * does to lanes is not known. */
bool scalarize(Legalizer *legalizer, Value node);

#endif
