/* The interpreter's insides. A function is compiled, when it is first called, to straight code over
 * the cells of a frame: for each node a step that counts it, then the steps of its expansion. */
#ifndef RW_RUN_INTERPRETER_H
#define RW_RUN_INTERPRETER_H

#include "run/expand.h"
#include "run/memory.h"
#include "run/primitive.h"
#include "run/run.h"

typedef enum StepKind {
  STEP_NODE,       /* node `number`, whose operator is primitive.op, starts here */
  STEP_PRIMITIVE,  /* to = primitive(in...) */
  STEP_CONSTANT,   /* to = {number, in[0] says poison} */
  STEP_SLOT,       /* to = the address `number` bytes into the frame's stack slots */
  STEP_MOVE,       /* `number` cells from in[0] */
  STEP_LOAD,       /* `number` bytes at in[0] */
  STEP_STORE,      /* `number` bytes of in[0] at in[1] */
  STEP_JUMP,       /* to step `number` */
  STEP_SKIP,       /* to step `number`, unless in[0] holds */
  STEP_CALL,       /* in[0], on the cells from in[1], with signature `number` */
  STEP_RETURN,     /* the cells from in[0]; from a routine, as outcome in[1] with edge `number` */
  STEP_EFFECT,     /* primitive.op on in...; `number` is its alignment */
  STEP_IMPOSSIBLE, /* `reason` says why */
} StepKind;

typedef struct Step {
  StepKind kind;
  uint32_t to, in[3];
  Primitive primitive;
  union {
    uint64_t number;
    const char *reason;
  };
} Step;

typedef struct Code {
  const Function *function; /* NULL for a routine */
  VEC(Step) steps;
  uint32_t cell_count; /* the arguments come first */
  uint32_t argument_cells, result_cells;
  uint64_t *slot_offsets, slots_size, slots_align;
} Code;

struct Routine {
  Interpreter *interpreter;
  Code code;
};

typedef struct Frame {
  const Code *code;
  const Step *next;
  uint32_t base; /* of its cells */
  uint64_t slots, variadic_arguments, outer_stack;
} Frame;

/* Arguments laid out in memory, each aligned to its size, as `va_arg` walks them. */
typedef struct Arguments {
  Interpreter *interpreter;
  uint64_t next;
} Arguments;

struct Interpreter {
  const Module *module;
  Engine *engine;
  Pool *pool;
  RunOptions options;

  Memory memory;
  uint32_t pointer_bits;
  uint64_t heap, heap_end, stack, stack_end; /* the heap grows up, and the stack down */
  Map addresses, symbols;                    /* each the inverse of the other */
  Map block_sizes, free_blocks;              /* of `malloc`: by address; lists by size */

  Graph expansions;
  Expander expander;
  VEC(struct Placed) placed; /* for the compiler, by value of the expander */
  uint32_t placing;
  Map codes; /* by name */

  VEC(Frame) frames;
  VEC(Cell) cells;
  VEC(uint64_t) counts;
  uint64_t steps;
  Outcome outcome;
};

/* space.c */
void space_init(Interpreter *interpreter);
/* Returns the start of an unused range, or 0 if there is none. Nothing is mapped. */
uint64_t heap_reserve(Interpreter *interpreter, uint64_t size, uint64_t align);
/* Moves the stack pointer down. Returns it, or 0 if the stack is full. Nothing is mapped. */
uint64_t stack_reserve(Interpreter *interpreter, uint64_t size, uint64_t align);
/* The same, and the bytes are fresh memory with a gap above them. */
uint64_t stack_allocate(Interpreter *interpreter, uint64_t size, uint64_t align);
void stack_release(Interpreter *interpreter, uint64_t outer);
void make_fresh(Interpreter *interpreter, uint64_t address, uint64_t size);

/* compile.c */
const Code *function_code(Interpreter *interpreter, const Function *function);

/* schedule.c. For each block, by id, the nodes to run in it, in order. */
ValueList *schedule_late(const Function *function, Pool *pool);

/* execute.c. These set the outcome, and return false. */
bool run_stop(Interpreter *interpreter, OutcomeKind kind, const char *format, ...) PRINTF_LIKE(3);
bool run_bad_access(Interpreter *interpreter, const char *verb, uint64_t address, uint64_t size);
bool run_out_of_stack(Interpreter *interpreter);

/* library.c. Those that return a boolean return false when the run is over. */
/* Lays out the arguments from number `first` on the stack. Returns where, or 0 if it is full. */
uint64_t push_arguments(Interpreter *interpreter, Signature signature, uint32_t first,
                        const Cell *cells);
bool take_argument(Arguments *arguments, uint32_t bits, uint64_t *value);
/* Reads a string of at most `limit` bytes. */
bool read_string(Interpreter *interpreter, uint64_t address, uint64_t limit, Text *out);
bool call_library(Interpreter *interpreter, Symbol name, Signature signature, const Cell *arguments,
                  Cell *results);
bool copy_memory(Interpreter *interpreter, uint64_t to, uint64_t from, uint64_t size);

/* printf.c */
bool format_arguments(Arguments *arguments, Text *out);

#endif
