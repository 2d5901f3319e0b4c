/* Type inference for one form of a rule, or for an input expression.
 *
 * Constraints are gathered by unification. Some are *implied*: every well-formed graph that has the
 * pattern's shape meets them. What the others add is exactly what the matcher has to test. */
#ifndef RW_MATCH_INFER_H
#define RW_MATCH_INFER_H

#include "match/rule.h"

/* Why a constraint holds: what was written at `where`, or a slot of the operator there. */
typedef struct Reason {
  const Syntax *where;
  OpId op;
  int16_t slot; /* operand N is N + 1, result N is -N - 1 */
  bool is_implied;
  const char *text; /* in so many words, if it is neither */
} Reason;

typedef struct Inference {
  Engine *engine;
  Pool *pool;
  VEC(struct TypeClass) classes; /* by TypeVariable */
  VEC(struct Constraint) constraints;
  const char *conflict; /* the first, or NULL */
  const Syntax *conflict_at;
  const Syntax *use; /* of the fragment being expanded: a conflict inside it is shown there */
} Inference;

void inference_reset(Inference *inference);
/* Returns the first of `count` new variables. */
TypeVariable infer_variables(Inference *inference, uint32_t count);

void infer_same(Inference *inference, TypeVariable a, TypeVariable b, Reason reason);
void infer_type(Inference *inference, TypeVariable variable, Type type, Reason reason);
void infer_kinds(Inference *inference, TypeVariable variable, unsigned kinds, Reason reason);
/* An empty list allows any type. */
void infer_among(Inference *inference, TypeVariable variable, const TypeList *types, Reason reason);
void infer_relation(Inference *inference, RelationKind kind, TypeVariable a, TypeVariable b,
                    Reason reason);
void infer_width(Inference *inference, TypeVariable variable, const struct Code *width,
                 Reason reason);
/* Constrains a node's operands and results by its operator's signature. */
void infer_signature(Inference *inference, const Term *node);
/* Says that a default must not decide this variable. */
void infer_needs_evidence(Inference *inference, TypeVariable variable, const Syntax *where);

/* Sets the form's types, type tests and type steps, in `pool`, or else sets `conflict`. */
void infer_solve(Inference *inference, Form *form, Pool *pool);

#endif
