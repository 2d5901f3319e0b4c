/* Checking rules against their meanings. This part splits a rule into cases, tests each, and writes
 * the questions for a solver; lua/rewrite/verify asks them and gives the verdicts. */
#ifndef RW_VERIFY_VERIFY_H
#define RW_VERIFY_VERIFY_H

#include "run/invoke.h"
#include "verify/shape.h"

/* A rule, an alternative of a complex pattern, or an alias. */
typedef struct Subject {
  const char *name, *kind;
  const Datum *record;
  const struct Scope *scope;
  const Rule *rule;   /* what is proved; for an alias, its `means` or NULL */
  const Alias *alias; /* NULL for the rest */
} Subject;

typedef VEC(Subject) SubjectList;

SubjectList verify_subjects(Engine *engine, Pool *pool);

typedef struct WitnessInput {
  const char *name, *type, *value;
} WitnessInput;

/* Values for which a rule is wrong. All are text, as `rewrite run` takes and prints them. */
typedef struct Witness {
  const char *what;
  VEC(WitnessInput) inputs;
  StringList memory, expected, actual;
  const char *pattern; /* an input that the rule matches, to be run on `arguments`; or NULL */
  const char *result;  /* one that does what the result does, and takes no arguments */
  StringList arguments;
  uint64_t arbitrary;
} Witness;

typedef enum CaseStatus {
  CASE_VOID, /* the rule cannot match */
  CASE_PROVED,
  CASE_OPEN,
  CASE_REFUTED,
} CaseStatus;

/* Says which case of a subject is meant. */
typedef struct CaseId {
  uint32_t form, number;
  unsigned options; /* ShapeOptions */
} CaseId;

typedef struct Finding {
  CaseId id;
  CaseStatus status;
  const char *label; /* its types and codes */
  uint32_t bits;     /* of its widest type */
  bool is_key;       /* the key cases hold every choice of every dimension at least once */
  uint32_t tests;    /* how many met the rule's conditions */
  uint32_t products; /* and quotients, of variables more than a byte wide */
  bool is_suspect;   /* one of them failed, but that may not show the rule wrong */
  const char *doubt; /* why a failure does not, or why an open case has no question */
  /* Scripts for a solver, each NULL if it is not needed. The case is proved if either of the first
   * two is unsatisfiable, and a model of the last of those that is given refutes it. */
  const char *question, *exact_question;
  const char *applies; /* satisfiable if the conditions can hold */
  Witness witness;
} Finding;

typedef struct Plan {
  uint32_t most_cases;
  VEC(Finding) cases; /* none is void; if one is refuted, it is the last */
  bool is_sampled;    /* there were too many, so some but the key ones were left out */
  const char *gap;    /* why proving them all does not prove the rule, or NULL */
} Plan;

/* Tests the cases briefly. Beyond `most_cases`, only key ones are taken. */
Plan verify_plan(Engine *engine, const Subject *subject, uint32_t most_cases, Pool *pool);
/* Tests one at length, and if `persists` tries harder to prove it. */
Finding verify_test(Engine *engine, const Subject *subject, CaseId id, bool persists, Pool *pool);
/* Returns a longer question that may be easier, or NULL. Only if it is unsatisfiable does it say
 * anything. */
const char *verify_split(Engine *engine, const Subject *subject, CaseId id, Pool *pool);
/* Tries a solver's model, given as it printed the values of the variables. */
Finding verify_model(Engine *engine, const Subject *subject, CaseId id, const char *model,
                     Pool *pool);

/* The type that an instruction's operand has, or has first if it may have several. */
Type operand_type(const Engine *engine, Slot slot, const Operand *operand);
/* Constants that an immediate accepts: the small ones in ascending order, then edge values. */
IntegerList operand_examples(Engine *engine, const Operand *operand, Type type, Pool *pool);

#endif
