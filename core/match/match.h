/* Matching rules against one function, and building their results. Matching never changes the
 * graph; building only adds to it. */
#ifndef RW_MATCH_MATCH_H
#define RW_MATCH_MATCH_H

#include "dag/known.h"
#include "match/scope.h"

typedef struct Match {
  Engine *engine;
  Graph *graph;
  Function *function; /* NULL while a meaning is built */
  Pool *pool;
  Features features;
  IdList uses;          /* by value; the pass keeps it up to date */
  ValueList overused;   /* the values whose uses have stopped a rule */
  Knowledge *knowledge; /* made when first needed */

  const Automaton *automaton;
  Value root;
  Value *registers;
  uint32_t *ranks, rank_count, tried;

  /* The variant at hand. */
  const Variant *variant;
  Value *values; /* by term: a Value, or an Attr */
  Type *types;   /* by slot; see FormType */
  ValueList operands;
  ValueList effects; /* those that the result made, in order */

  /* Set by the prover, whose constants are variables. Returns what the code yields as a value of
   * the type, or for TYPE_NONE as a plain constant; or 0. */
  Value (*compute)(struct Match *match, const Code *code, Type type);
  void *prover;
} Match;

void match_init(Match *match, Function *function, Stage stage, Pool *pool);
/* Sets `uses` from the function as it stands. */
void match_count_uses(Match *match);

/* Finds the variants whose structure fits; match_next then tries them. Returns whether any does. */
static inline bool match_start(Match *match, Value root) {
  uint32_t count =
      automaton_run(match->automaton, match->graph, root, match->registers, match->ranks);
  if (!count) return false;
  match->root = root;
  match->tried = 0;
  match->rank_count = count;
  return true;
}

/* Moves to the next variant, by rank, whose features, types and conditions hold. */
bool match_next(Match *match);

/* The steps of that, for the naive matcher to take one by one. Each needs `values` to be bound. */
bool match_mask_holds(Match *match, const Binding *binding);
bool match_type_step(Match *match, const TypeStep *step);
bool match_condition_holds(Match *match, const Condition *condition);

bool match_build_steps(Match *match, const Form *form);

/* Builds the result of the form, whose pattern is bound, and stores a value for each result of the
 * root. Returns false if the rule declines. */
static inline bool match_build(Match *match, const Form *form, Value *results) {
  match->effects.count = 0;
  if (form->steps.count && !match_build_steps(match, form)) return false;
  for (uint32_t i = 0; i < form->results.count; i++)
    results[i] = match->values[form->results.at[i]->index];
  return true;
}

/* Builds the meaning of `root` likewise, allocating `values` and `types`. */
bool match_meaning(Match *match, Value *results);
/* Runs code whose outcome must be a number, such as a width. */
bool match_number(Match *match, const Code *code, int64_t *number);

bool match_has_one_use(Match *match, Value value);
KnownBits match_known_bits(Match *match, Value value);

/* The bits of a float literal in that type. Returns false unless it is f32 or f64. */
bool float_literal_bits(const Engine *engine, const Syntax *literal, Type type, int64_t *bits);

#endif
