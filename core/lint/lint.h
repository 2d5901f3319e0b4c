/* Finding faults in a rule set. Where it can, lint makes an input for a rule and runs the engine on
 * it, so that what it reports is what would happen. */
#ifndef RW_LINT_LINT_H
#define RW_LINT_LINT_H

#include "match/match.h"

typedef struct Finding {
  const char *kind;
  bool is_error;
  const Datum *where;
  const Rule *rule; /* that it is about, or NULL */
  const char *message;
  const char *input; /* an expression that shows it, or NULL */
} Finding;

typedef struct Linter {
  Engine *engine;
  Pool *pool;
  VEC(Finding) findings;
  bool *is_dead; /* by rule number: it has been found never to fire */
  uint64_t random;
} Linter;

/* Returns with the findings, in `pool`, by kind and then in the order of the rules. */
Linter lint_rules(Engine *engine, Pool *pool);

void lint_dead_rules(Linter *linter);
void lint_ties(Linter *linter);
void lint_loops(Linter *linter);
void lint_unused(Linter *linter);
void lint_gaps(Linter *linter);

/* "name (file:line)" */
const char *lint_name(const Linter *linter, const Rule *rule);

/* A tree of what patterns ask for. Laying a second variant over it makes what both would match. */
typedef struct Spot {
  struct Spot *same; /* the spot that it was merged into, or NULL */
  const Term *term;  /* the first that asked for an operator here, or else for anything */
  const Form *form;  /* of that term */
  const Term *literal;
  Type type;
  uint16_t flags;
  VEC(struct Spot *) operands;
  Attr attrs[MEMORY_FIELDS + MAX_OP_ATTRS];
  VEC(const Definition *) immediates;
  uint32_t name; /* once it has been written */
  bool is_open;  /* it is being written, so meeting it again is a cycle */
} Spot;

Spot *spot_new(Pool *pool);
Spot *spot_find(Spot *spot);
/* Returns false if nothing can match both the spot and the variant. `spots`, by term, is filled. */
bool spot_require(Pool *pool, const Engine *engine, Spot *root, const Variant *variant,
                  Spot **spots);

/* An input on which some variants all match. */
typedef struct Witness {
  const char *text;
  Module *module; /* in a scratch pool of its own */
  Function *function;
  Value root;
} Witness;

/* Looks for one by trying constants and types. Its `text` is NULL if none was found. */
Witness witness_find(Linter *linter, const Variant *const *variants, uint32_t count);
/* Reads an expression. The witness has no `text` if that fails. */
Witness witness_read(Engine *engine, const char *text);
/* Takes it through the stages from `first` to `last`. Returns NULL, or the error. */
const char *witness_run(Witness witness, Stage first, Stage last);

#endif
