/* What is known of a value's bits wherever it is not poison. No branch is taken into account. */
#ifndef RW_DAG_KNOWN_H
#define RW_DAG_KNOWN_H

#include "dag/module.h"

/* Both masks are zero above the type's width. Nothing is known of vectors, floats, or integers
 * wider than 64 bits. */
typedef struct KnownBits {
  uint64_t zero, one;
  uint32_t sign_bits; /* how many of the top bits are copies of the sign, itself included */
} KnownBits;

/* Remembers its answers, which hold until the function is compacted. The graph may grow. */
typedef struct Knowledge Knowledge;

Knowledge *knowledge_new(const Function *function, Pool *pool);
KnownBits known_bits(Knowledge *knowledge, Value value);

#endif
