/* Formulas as SMT-LIB. Every value is a bit vector: a truth value has one bit, a float its own. */
#ifndef RW_VERIFY_SMT_H
#define RW_VERIFY_SMT_H

#include "verify/logic.h"

/* Adds the declarations and the assertion that `formula` holds for all values of the `bound`
 * variables. Variable N, by its id, is called vN. Returns false if SMT-LIB lacks an operator. */
bool smt_write(Text *out, const Graph *graph, Value formula, ValueList bound);

#endif
