/* The state of type inference, shared by the gathering of constraints and their solving. */
#ifndef RW_MATCH_TYPE_CLASS_H
#define RW_MATCH_TYPE_CLASS_H

#include "match/infer.h"

/* A set of variables that have the same type. The fields are valid in its representative. */
typedef struct TypeClass {
  TypeVariable parent;
  Type fixed;
  uint8_t kinds;
  bool is_address;
  const TypeList *allowed;
  Reason fixed_why, kinds_why, allowed_why;
  const Syntax *needs_evidence;

  /* The same for the finer classes that the implied constraints alone make. */
  TypeVariable implied_parent;
  Type implied_fixed;
  uint8_t implied_kinds;

  /* Where a type that is not fixed comes from: a term of the pattern, or a constraint. */
  const Term *source;
  TypeVariable source_variable;
  const struct Constraint *derivation;
  bool is_derivable, is_visited;
  uint16_t slot;
} TypeClass;

typedef struct Constraint {
  RelationKind kind;
  TypeVariable a, b;
  const struct Code *width; /* if set, gives a's width, and `kind` and `b` mean nothing */
  Reason reason;
} Constraint;

TypeClass *class_of(Inference *inference, TypeVariable variable);
TypeClass *implied_class_of(Inference *inference, TypeVariable variable);

/* Records the conflict, unless there is one already. */
void infer_conflict(Inference *inference, const Syntax *where, const char *format, ...)
    PRINTF_LIKE(3);
/* Words such as "operand 2 of add". */
const char *reason_words(Inference *inference, Reason reason);

#endif
