/* Reduced ordered binary decision diagrams. Equal functions have equal ids. Once a limit on work is
 * passed, `is_exhausted` is set and all results are meaningless. */
#ifndef RW_VERIFY_BDD_H
#define RW_VERIFY_BDD_H

#include "base/vec.h"

typedef uint32_t Bit;

enum { BIT_FALSE, BIT_TRUE };

typedef struct Decision {
  uint32_t level; /* of the variable that it tests; the root's is the lowest */
  Bit low, high;
  Bit next; /* in its bucket */
} Decision;

typedef struct Diagrams {
  Pool *pool;
  VEC(Decision) nodes;
  Bit *buckets;
  struct Memo *memos;
  uint32_t size; /* of both tables */
  uint64_t work_left;
  bool is_exhausted;
} Diagrams;

Diagrams diagrams_new(Pool *pool, uint64_t work);
Bit bit_variable(Diagrams *diagrams, uint32_t level);
Bit bit_select(Diagrams *diagrams, Bit condition, Bit a, Bit b);
/* A function that equals `bit` wherever `care` holds, and elsewhere takes its value at the nearest
 * point where it does. This commutes with every operation, and gives false only if `bit` and `care`
 * cannot both hold. `care` must not be false. */
Bit bit_constrain(Diagrams *diagrams, Bit bit, Bit care);

static inline Bit bit_not(Diagrams *diagrams, Bit a) {
  return bit_select(diagrams, a, BIT_FALSE, BIT_TRUE);
}

static inline Bit bit_and(Diagrams *diagrams, Bit a, Bit b) {
  return bit_select(diagrams, MIN(a, b), MAX(a, b), BIT_FALSE);
}

static inline Bit bit_or(Diagrams *diagrams, Bit a, Bit b) {
  return bit_select(diagrams, MIN(a, b), BIT_TRUE, MAX(a, b));
}

static inline Bit bit_xor(Diagrams *diagrams, Bit a, Bit b) {
  if (a == b) return BIT_FALSE;
  return bit_select(diagrams, MAX(a, b), bit_not(diagrams, MIN(a, b)), MIN(a, b));
}

#endif
