/* Compiled rules.
 *
 * A Rule is what was written. It has a Form for each way of choosing among the alternatives of its
 * fragments and complex patterns, and each Form has a Variant for each way of commuting and
 * regrouping its pattern. The automata find Variants. */
#ifndef RW_MATCH_RULE_H
#define RW_MATCH_RULE_H

#include "match/definition.h"
#include "match/syntax.h"

typedef uint32_t TypeVariable; /* an index into Form.types */

typedef enum TermKind {
  /* In patterns and results. */
  TERM_NODE,      /* `op` on `operands` and `attrs`; a leaf holds `integer` if `has_integer` */
  TERM_RESULT,    /* result `integer` of its operand */
  TERM_ATTRIBUTE, /* the Attr `integer`, or if not `has_integer` any */
  /* In patterns. */
  TERM_ANY,
  TERM_REST, /* its parent's operands from `integer` on; its value is the parent */
  /* In results. */
  TERM_COMPUTED, /* the constant that `code` yields; with no `op`, an attribute */
  TERM_TYPE,     /* `named_type` as a ValueType leaf; with no `op`, as an attribute */
  TERM_LIST,     /* the attribute that lists its operands */
  TERM_ENCODED,  /* the Target twin of its operand */
  TERM_FUNCTION, /* calls `function`, which yields the values of its operands */
  TERM_RETURNED, /* set by a TERM_FUNCTION */
  TERM_GROUP,    /* the outs of a complex pattern; it is gone once the rule is compiled */
} TermKind;

typedef struct Term Term;
typedef VEC(Term *) TermList;

typedef struct Name {
  Symbol name;
  Term *term;
} Name;

typedef VEC(Name) NameList;

/* A function of the host's, and the bindings that it is given. */
typedef struct HostFunction {
  const Datum *datum;
  NameList names;
} HostFunction;

/* Terms form a DAG: a name that is used twice is one term. */
struct Term {
  TermKind kind : 8;
  bool in_pattern : 1;
  bool has_integer : 1;
  bool has_predicate : 1; /* a condition or an attribute narrows it */
  bool is_named : 1;
  bool is_bound : 1;  /* the pattern's root reaches it */
  bool is_shared : 1; /* in more than one way */
  bool is_kept : 1;   /* it is in the pattern, and the result uses it or a node above it */
  bool is_direct : 1; /* the result uses this very term */
  bool is_mask : 1;   /* a literal that may differ in bits that are known */
  OpId op;
  uint16_t flags;
  uint16_t result_count;
  int32_t complexity; /* if set, stands for the whole subtree: that of a complex pattern */
  uint32_t index;     /* into Match.values */
  uint32_t operand_count;
  TypeVariable type;       /* of result 0; the other results' follow */
  TypeVariable named_type; /* the type that a `vt` or an attribute names, or 0 */
  Term **operands;
  Term **attrs; /* NULL, or one for each attribute of `op`: NULL where none is written */
  union {
    int64_t integer;
    const struct Code *code;
    const HostFunction *function;
    Term *same; /* what a TERM_ANY turned out to be; what a TERM_GROUP matched */
  };
  const Definition *complex; /* of a TERM_GROUP */
  const Syntax *syntax;
};

/* A type that the rule fixes, or else where in Match.types each match puts it. */
typedef struct FormType {
  Type fixed;
  uint16_t slot;
} FormType;

/* Works out one type of a match, or checks one. `a` and `b` are slots. */
typedef enum TypeAction {
  TYPE_IS,          /* a = type */
  TYPE_OF_VALUE,    /* a = the type of result b of term */
  TYPE_NAMED_BY,    /* a = the type that term names */
  TYPE_BY_RELATION, /* a = relation_default(relation, b) */
  TYPE_TWICE,       /* a = the integer type twice as wide as b */
  TYPE_OF_WIDTH,    /* a = the integer type of the width that code yields */
  TYPE_CHECK_SAME,  /* a == b */
  TYPE_CHECK_KINDS, /* a is of kinds, and among `allowed` if that is set */
  TYPE_CHECK_RELATION,
} TypeAction;

typedef struct TypeStep {
  TypeAction action : 8;
  RelationKind relation : 8;
  uint8_t kinds;
  Type type;
  uint16_t a, b;
  union {
    const Term *term;
    const struct Code *code;
    const TypeList *allowed;
  };
} TypeStep;

/* Result `result` of the term must have this type. The automaton tests it. */
typedef struct TypeTest {
  const Term *term;
  uint16_t result;
  Type type;
} TypeTest;

/* One of the three kinds of condition. */
typedef struct Condition {
  const struct Code *code;
  const HostFunction *function;
  const Term *float_literal;
  const Syntax *syntax; /* NULL for a function */
  const Term *subject;  /* set if the code applies the immediate that `syntax` names */
} Condition;

typedef struct Form {
  struct Rule *rule;
  Term *root;
  TermList pattern; /* the terms that matching binds */
  TermList steps;   /* the terms to build, operands first */
  TermList results; /* one for each result of the root */
  uint32_t term_count, slot_count;
  FormType *types;
  VEC(TypeTest) type_tests;
  VEC(TypeStep) type_steps;
  VEC(Condition) conditions; /* functions last */
  Requirements needs;
  int32_t complexity, cost, size;
  bool has_masks, has_type_checks;
  bool has_effects;                /* in its pattern or, perhaps, its result */
  bool counts_uses;                /* whether it matches may depend on how often a value is used */
  const Definition *whole_complex; /* the complex pattern that is the whole pattern, if one is */
} Form;

typedef struct Rule {
  Symbol name;
  Stage stage; /* STAGE_READ for a meaning, or a pattern that is searched for */
  const Datum *record;
  const struct Scope *scope;
  uint32_t number; /* its place in RuleSet.rules */
  int32_t priority;
  bool has_variants, is_disabled;
  VEC(Form *) forms;
  uint32_t line;  /* once it has been asked for */
  uint64_t fired; /* over all runs */
} Rule;

/* The term is operand `operand` of `parent`; or with `is_attribute`, that attribute. */
typedef struct Binding {
  const Term *term, *parent;
  uint16_t operand;
  bool is_attribute;
  bool is_repeat; /* it is bound already, and must be the same here */
} Binding;

typedef struct Variant {
  const Form *form;
  const Binding *bindings; /* of all but the root, parents first */
  uint32_t binding_count;
  uint32_t rank; /* in its stage; the lowest is tried first */
  OpId root_op;
  bool is_written;
} Variant;

typedef VEC(Variant) VariantList;

/* Appends the form's variants, the written one first. */
void form_add_variants(Engine *engine, Pool *pool, const Form *form, VariantList *variants);

static inline uint32_t rule_line(const Rule *rule) {
  return rule->line ? rule->line : datum_line(rule->record);
}

/* Adds "name (file:line)". */
void rule_describe(Text *out, const Engine *engine, const Rule *rule);

/* The term in the pattern that a name stands for. */
static inline Term *term_subject(Term *term) {
  while ((term->kind == TERM_ANY || term->kind == TERM_GROUP) && term->same) term = term->same;
  return term;
}

static inline bool term_is_constant(const Term *term) {
  OpId op = op_plain_twin(term->op);
  return op == OP_CONSTANT || op == OP_CONSTANT_FP;
}

#endif
