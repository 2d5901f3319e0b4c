/* What the names in a rule set stand for. The back end reads instructions and classes from here,
 * and takes the keys that only it understands from each definition's `record`. */
#ifndef RW_MATCH_DEFINITION_H
#define RW_MATCH_DEFINITION_H

#include "base/datum.h"
#include "dag/module.h"

typedef enum DefinitionKind {
  DEFINES_OP, /* an operator or an instruction */
  DEFINES_FRAGMENT,
  DEFINES_IMMEDIATE,
  DEFINES_TRANSFORM,
  DEFINES_COMPLEX,
  DEFINES_CLASS,
  DEFINES_REGISTER,
  DEFINES_COND_CODE,
} DefinitionKind;

typedef enum OperandKind {
  OPERAND_REGISTER,
  OPERAND_IMMEDIATE, /* a Target leaf or a condition code */
  OPERAND_EDGE,
} OperandKind;

/* One operand or result of an instruction's node. */
typedef struct Operand {
  Symbol name;
  OperandKind kind;
  /* The class, fixed register or immediate that it was declared with. NULL for an edge, or for a
   * bare `imm`, `globaladdr` and the like. */
  const struct Definition *definition;
  /* A complex operand takes one Operand for each of its `outs`. Those have `group` set to the
   * complex operand's name, and `name` to that of the out. */
  Symbol group;
  const struct Definition *complex;
  OpId leaf; /* of an immediate or an edge: the kind of leaf that it was declared as */
} Operand;

typedef VEC(Operand) OperandList;
typedef VEC(Type) TypeList;

typedef struct Definition {
  DefinitionKind kind;
  Symbol name;
  const Datum *record;       /* NULL if it is built in */
  const struct Scope *scope; /* where the names that it uses are looked up */
  uint32_t index;            /* an OpId, a CondCode, or a class's place in RuleSet.classes */
  TypeList types;            /* that a class or a register holds */
  OperandList outs;          /* of a complex pattern */
  const struct Definition *shadowed; /* the one before it that had this name */
  struct Body *body;                 /* what its record compiles to; see match/scope.h */
} Definition;

/* All that must be on, or if negative off, for something to apply: 1 + a feature's number. */
typedef VEC(int32_t) Requirements;

typedef struct Instruction {
  const Definition *definition;
  OperandList outs, ins; /* in the order of the node's results and operands */
  Requirements needs;
  int32_t cost, size;
} Instruction;

typedef enum AliasOperandKind { ALIAS_NAME, ALIAS_INTEGER, ALIAS_REGISTER } AliasOperandKind;

typedef struct AliasOperand {
  AliasOperandKind kind;
  Symbol name;     /* a name that is used twice demands equal operands */
  int64_t integer; /* for a name given to a complex operand: which of its outs this is */
  /* The register; or the class or immediate that a name is restricted to, if any. */
  const Definition *definition;
} AliasOperand;

typedef struct Alias {
  const Datum *record; /* item 0 is the assembly text */
  const struct Scope *scope;
  OpId op;
  VEC(AliasOperand) operands; /* one for each out, then each in */
  Requirements needs;
  int32_t priority;
} Alias;

/* Which features are on, by number. */
typedef struct Features {
  const bool *on;
} Features;

static inline bool features_allow(Features features, const Requirements *needs) {
  vec_each(required, needs)
    if (*required > 0 ? !features.on[*required - 1] : features.on[-*required - 1]) return false;
  return true;
}

/* A formula that the back end wrote in the language of conditions. */
typedef struct Formula Formula;

typedef struct RuleSet RuleSet;

/* Looks a name up as the last rule file sees it. Returns NULL if it is not defined. */
const Definition *rules_find(const Engine *engine, Symbol name);
/* Every definition of every file, in the order of loading, the shadowed ones included. */
const Definition *const *rules_definitions(const Engine *engine, uint32_t *count);
/* In the order in which they were defined. */
const Alias *rules_aliases(const Engine *engine, uint32_t *count);
/* Reads a `requires` key: a feature's name, or "!name", or a list of those. Takes NULL. */
Requirements rules_requirements(Engine *engine, const Datum *needs);
/* The defaults, overridden by the function's own features, overridden by the user's. */
Features rules_features(const Function *function);
/* False if the rules do not declare it. */
bool rules_feature_is_on(const Function *function, const char *name);
/* Whether an integer, of the immediate's type, satisfies the immediate's condition. */
bool immediate_accepts(Engine *engine, const Definition *immediate, int64_t value);

/* Compiles a string over the integer variables that the space-separated `names` lists. Only valid
 * while rules are being loaded. */
const Formula *formula_compile(Engine *engine, const Datum *text, const char *names,
                               bool is_condition);
/* Returns false if it divides by zero. A condition yields 0 or 1. */
bool formula_evaluate(Engine *engine, const Formula *formula, const int64_t *values,
                      int64_t *result);

#endif
