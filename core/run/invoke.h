/* Running a function as its user sees it: arguments and results are text, and have the types that
 * they had before legalisation cut them up. */
#ifndef RW_RUN_INVOKE_H
#define RW_RUN_INVOKE_H

#include "run/run.h"

typedef VEC(const char *) StringList;

typedef struct Invocation {
  const char *function; /* NULL for the module's only one, or else `main` */
  StringList arguments;
  StringList memory; /* each "ADDRESS=HEX"; the run replaces each by what is there afterwards */
  RunOptions options;
  /* What runs the function in place of interpreter_call, or NULL. */
  Outcome (*call)(Interpreter *, const Function *, const Cell *arguments, Cell *results);

  StringList results, types;
  Outcome outcome; /* RUN_FINISHED or RUN_EXITED */
  const Interpreter *interpreter;
} Invocation;

/* Fills in the second half, from `pool`. Fails if the program has a fault. */
void invoke(const Module *module, Invocation *invocation, Pool *pool);

#endif
