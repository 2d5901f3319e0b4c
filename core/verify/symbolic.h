/* Conditions and computed constants as graphs, in which a rule's constants are variables. */
#ifndef RW_VERIFY_SYMBOLIC_H
#define RW_VERIFY_SYMBOLIC_H

#include "match/match.h"
#include "verify/logic.h"

typedef struct Symbolic {
  Graph *graph;
  Value defined;       /* whether all the code so far has a value */
  Map facts;           /* the variable for what a function says of a node */
  Map uses;            /* by value: the variable that says whether anything uses it */
  bool has_any_parent; /* the node is a complex pattern's, apart from any rule */
  bool is_stuck;       /* some code needed a number where it had a variable */
} Symbolic;

/* Whether the code calls nothing that needs numbers. */
bool code_is_symbolic(const Engine *engine, const Code *code);
/* Returns the i64 that the code yields for a match whose constants may be any values. */
Value symbolic_run(Symbolic *symbolic, Match *match, const Code *code);
/* The same for an immediate or a transform, on an i64 that stands for `bits` bits. */
Value symbolic_apply(Symbolic *symbolic, const Definition *definition, Value argument,
                     uint32_t bits);
/* An integer or the bits of a float, as the i64 that code would read. */
Value symbolic_constant(Graph *graph, Value constant);

/* Private. One call of a built-in function; `domain` starts true. */
typedef struct BuiltinCall {
  Symbolic *symbolic;
  Graph *graph;
  Match *match;
  const Builtin *builtin;
  const Value *in; /* nodes, and i64s */
  Value domain;
} BuiltinCall;

typedef Value (*BuiltinModel)(BuiltinCall *call);
/* Returns NULL if the function can only be called. */
BuiltinModel builtin_model(const Engine *engine, const Builtin *builtin);
/* Lua's `<<`, or with `OP_SRL` its `>>`. */
Value symbolic_shift(Graph *graph, OpId op, Value value, Value count);

#endif
