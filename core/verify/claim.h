/* One case of a rule: its pattern and its result side by side in a graph, and the formulas that say
 * when the result is wrong. */
#ifndef RW_VERIFY_CLAIM_H
#define RW_VERIFY_CLAIM_H

#include "verify/sample.h"
#include "verify/shape.h"
#include "verify/symbolic.h"
#include "verify/verify.h"

typedef struct Side {
  ValueList values, effects;
  ValueList expanded_effects;
  Trace trace; /* of the pattern, with every arbitrary bit 0 */
} Side;

typedef enum CheckKind {
  CHECK_OUTCOME,
  CHECK_ACCESS,    /* the result touches memory that may not be there */
  CHECK_IMMEDIATE, /* it is wrong even where the pattern is undefined */
} CheckKind;

/* One way of being wrong. */
typedef struct Check {
  Value fails;
  const char *what;
  Value number; /* a formula to show after `what`, or 0 */
  CheckKind kind;
} Check;

typedef VEC(Check) CheckList;

typedef struct Input {
  const char *name;
  Value value;
} Input;

typedef struct Claim {
  Match match;
  Engine *engine;
  Graph *graph;
  Pool *pool;
  Symbolic symbolic;
  Expander expander;
  World world;
  Side pattern, result;
  VEC(Input) inputs;
  uint32_t edge_count;
  ValueList constants; /* the values that stand for constants but are not literal */

  Value applies; /* the rule's conditions hold */
  /* The result is wrong for a few likely choices of the pattern's arbitrary bits. If it has any,
   * only `wrong_if_always` for all values of `choices` refutes the rule. */
  Value wrong, wrong_if_always;
  ValueList choices;
  CheckList checks;  /* what `wrong` is made of */
  const char *doubt; /* why a counterexample would not show the rule wrong, or NULL */
  const char *gap;   /* why the two sides cannot be compared at all, or NULL */
} Claim;

/* Returns an empty claim, with all it holds in the pool of its module. */
Claim *claim_new(Engine *engine);
/* Builds both sides of a case. Returns false if the rule cannot match in it. */
bool claim_of_case(Claim *claim, const Shape *shape, const int64_t *choices);
/* Makes a value that may be anything; or with OP_CONSTANT, any constant. */
Value claim_input(Claim *claim, OpId kind, Type type, const char *name);
bool claim_is_constant(const Claim *claim, Value value);
/* Makes the formulas, once both sides are built. */
void claim_compare(Claim *claim);

/* How many products and quotients of variables `wrong` has. */
uint32_t claim_products(const Claim *claim);
/* Returns a formula that holds wherever `applies` and `wrong` do, and may be easier; or 0. */
Value claim_split(Claim *claim);
/* Describes the sample, which makes the claim wrong, in `pool`. */
Witness claim_witness(Claim *claim, Sample *sample, Pool *pool);

/* Returns what is wrong with the operands of an alias, or NULL. */
const char *alias_fault(Engine *engine, const Alias *alias, Pool *pool);
/* Builds the claim that an alias does what the instruction does that its text spells. Returns false
 * if the text is that of no instruction. */
bool claim_of_alias(Claim *claim, const Alias *alias);

/* Private. Adds the checks that the immediates of the result's instructions fit. */
void check_immediates(Claim *claim, Value first, Value end);

#endif
