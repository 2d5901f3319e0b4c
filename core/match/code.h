/* Conditions and computed constants, compiled for a small stack machine of 64-bit integers. */
#ifndef RW_MATCH_CODE_H
#define RW_MATCH_CODE_H

#include "match/rule.h"

/* What a stack slot holds. This is known when the code is compiled. */
typedef enum Sort { SORT_INTEGER, SORT_BOOLEAN, SORT_NODE, SORT_ATTRIBUTE } Sort;

/* The operations on two integers: X(name, spelling, sort of the result). */
// clang-format off
#define BINARY_OPCODES(X)                                                                          \
  X(ADD, "+", INTEGER) X(SUB, "-", INTEGER) X(MUL, "*", INTEGER) X(DIV, "//", INTEGER)             \
  X(MOD, "%", INTEGER) X(AND, "&", INTEGER) X(OR, "|", INTEGER) X(XOR, "~", INTEGER)               \
  X(SHL, "<<", INTEGER) X(SHR, ">>", INTEGER) X(LT, "<", BOOLEAN) X(LE, "<=", BOOLEAN)             \
  X(GT, ">", BOOLEAN) X(GE, ">=", BOOLEAN) X(EQ, "==", BOOLEAN) X(NE, "~=", BOOLEAN)
// clang-format on

typedef enum Opcode {
#define X(name, spelling, sort) CODE_##name,
  BINARY_OPCODES(X)
#undef X
      CODE_PUSH,      /* `integer` */
  CODE_TERM,          /* pushes the node or attribute that `term` is bound to */
  CODE_VARIABLE,      /* pushes variable `integer`; the `v` of an immediate or transform is 0 */
  CODE_VARIABLE_BITS, /* pushes the width of `v` */
  CODE_CONSTANT,      /* node -> the integer that it holds */
  CODE_ATTRIBUTE,     /* attribute -> the integer that it is */
  CODE_REST_COUNT,    /* node -> how many operands it has from `integer` on */
  CODE_LIST_COUNT,    /* attribute -> its length */
  CODE_LIST_ITEM,     /* attribute, index from 1 -> attribute */
  CODE_NAMED_BITS,    /* attribute -> the width of the type that it is */
  CODE_BUILTIN,       /* arguments -> result */
  CODE_APPLY,         /* integer, its width -> what the immediate or transform yields */
  CODE_SKIP,          /* the next `integer` operations */
  CODE_SKIP_UNLESS,   /* the same, if the boolean that it pops is false */
} Opcode;

typedef struct Operation {
  Opcode opcode;
  Symbol name; /* of a term, for explanations */
  union {
    int64_t integer;
    const Term *term;
    const struct Builtin *builtin;
    const Definition *definition;
  };
} Operation;

/* `a and b`, `a or b` and `c and a or b` all compile to: c SKIP_UNLESS a SKIP b. */
typedef struct Code {
  VEC(Operation) operations;
  bool counts_uses;
} Code;

enum { MAX_STACK = 64, MAX_ARGUMENTS = 4 };

struct Match;

/* A function that conditions can call. It returns false where it has no value. */
typedef struct Builtin {
  const char *name;
  const char *parameters; /* a letter for each: 'i' an integer, 'n' a node */
  Sort result;
  bool (*call)(const struct Builtin *self, struct Match *match, const int64_t *arguments,
               int64_t *result);
  bool has_default; /* the last argument may be left out */
  int64_t fallback;
  bool counts_uses;
} Builtin;

/* Finds one of ours, or of the host's. Offers each name to `nearest` if there is none. */
const Builtin *builtin_find(const Engine *engine, const char *name, Suggestion *nearest);

/* What the names in a condition stand for. */
typedef struct CodeNames {
  const struct Scope *scope;
  const NameList *terms; /* may be NULL */
  const char *variables; /* space-separated; may be NULL */
} CodeNames;

const Code *code_compile(Engine *engine, const Syntax *syntax, CodeNames names, Sort sort);
/* Applies an immediate or a transform to a constant of the pattern. */
const Code *code_apply(Engine *engine, const Definition *definition, const Term *argument,
                       const Syntax *where);
/* Compiles an immediate or a transform, once. Returns NULL if it is a host function. */
const Code *definition_code(Engine *engine, const Definition *definition);

typedef struct CodeInput {
  Engine *engine;
  struct Match *match; /* NULL if the code names no term */
  const int64_t *variables;
  uint32_t variable_bits;
} CodeInput;

/* Returns false if the code has no value: it divides by zero, or reads a wide constant. */
bool code_run(const Code *code, const CodeInput *input, int64_t *result);

/* Lua's `<<`; a negative count shifts right. */
static inline int64_t shift_left(int64_t value, int64_t count) {
  if (count <= -64 || count >= 64) return 0;
  return (int64_t)(count < 0 ? (uint64_t)value >> -count : (uint64_t)value << count);
}

#endif
