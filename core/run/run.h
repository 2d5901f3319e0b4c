/* The interpreter. It runs a module at any stage, or single nodes on values that the caller keeps,
 * over one memory that holds the module's data in the module's byte order.
 *
 * Whatever a program does, right or wrong, is an Outcome rather than an error. */
#ifndef RW_RUN_RUN_H
#define RW_RUN_RUN_H

#include "dag/module.h"
#include "run/cell.h"

typedef struct RunOptions {
  uint64_t max_steps; /* how many nodes may run; 0 for any number */
  uint64_t arbitrary; /* the bits of `undef`, any-extensions, frozen poison and fresh memory */
  void *host;
  void (*write)(void *host, const char *bytes, size_t length); /* the program's output, or NULL */
  bool (*is_interrupted)(void *host);                          /* asked now and then, or NULL */
} RunOptions;

typedef enum OutcomeKind {
  RUN_FINISHED,  /* the results are set */
  RUN_BRANCHED,  /* the same, and a routine left by the edge that is its operand `edge` */
  RUN_JUMPED,    /* a routine left by `brind` to `address` */
  RUN_EXITED,    /* the program called `exit` with `status` */
  RUN_UNDEFINED, /* its behaviour is undefined, as `fault` says */
  RUN_STOPPED,   /* by a trap, a limit or a node with no meaning, as `fault` says */
} OutcomeKind;

typedef struct Outcome {
  OutcomeKind kind;
  uint32_t edge;
  uint64_t address;
  int status;
  const char *fault;
  const Function *function; /* with `node`, where the fault lies; NULL in a routine */
  Value node;
} Outcome;

typedef struct Interpreter Interpreter;

/* Lays out the module's data. All that the interpreter allocates is in `pool`. */
Interpreter *interpreter_new(const Module *module, RunOptions options, Pool *pool);
/* Runs a function of the module on values that fit its signature. */
Outcome interpreter_call(Interpreter *interpreter, const Function *function, const Cell *arguments,
                         Cell *results);
/* Calls what the module only declares: one of the C functions that docs/run.md lists. */
Outcome interpreter_call_library(Interpreter *interpreter, Symbol name, Signature signature,
                                 const Cell *arguments, Cell *results);
/* Fails with a diagnostic if the outcome has a fault. */
void outcome_check(const Interpreter *interpreter, Outcome outcome);
/* How often nodes with this operator have run. */
uint64_t interpreter_count(const Interpreter *interpreter, OpId op);
/* For a caller that runs some operators itself. */
void interpreter_add_count(Interpreter *interpreter, OpId op, int64_t change);

/* Every symbol has an address of its own: data, functions, labels and undefined ones too. */
uint64_t interpreter_address(Interpreter *interpreter, Symbol name);
/* The inverse, or 0. */
Symbol interpreter_symbol_at(const Interpreter *interpreter, uint64_t address);
/* Returns the address of fresh memory, aligned to 16 bytes, or 0 if there is no room. */
uint64_t interpreter_allocate(Interpreter *interpreter, uint64_t size);
/* Each returns false if the memory is not there to be read, or written. */
bool interpreter_load(Interpreter *interpreter, uint64_t address, Type type, Cell *value);
bool interpreter_store(Interpreter *interpreter, uint64_t address, Type type, const Cell *value);

/* The meaning of one node, prepared once to be run many times. */
typedef struct Routine Routine;

/* Whether an operand is part of a routine: a constant, a symbol, a condition code, a type or an
 * edge, or the Target twin of one. Any other operand is an input, of which only the type matters,
 * so an `undef` or `arg` leaf will do. */
bool operand_is_fixed(const Graph *graph, Value operand);
/* The graph may be any, and is not needed afterwards. */
Routine *routine_new(Interpreter *interpreter, const Graph *graph, Value node);
/* Runs it on its inputs, in the order of the operands. It counts as a step. */
Outcome routine_run(Routine *routine, const Cell *inputs, Cell *results);

#endif
