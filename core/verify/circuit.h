/* The primitives as circuits of decision diagrams, and the proofs that those give. */
#ifndef RW_VERIFY_CIRCUIT_H
#define RW_VERIFY_CIRCUIT_H

#include "run/primitive.h"
#include "verify/bdd.h"

/* Returns the bits of a primitive other than arithmetic on floats, lowest first, from those of its
 * operands.
 */
const Bit *circuit_of(Diagrams *diagrams, const Primitive *primitive, const Bit *const *in);

/* Returns true if the formula can never hold, and false if it can or that is too much work to tell.
 * `constants` are the variables that, in a product or a quotient, may have few values. */
bool is_impossible(const Graph *graph, Value formula, ValueList constants, uint64_t work);

#endif
