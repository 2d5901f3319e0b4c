/* What the parts of scheduling share: place.c chooses blocks, schedule.c orders each one, and
 * translate.c and calls.c make the instructions. All work on Code.graph. */
#ifndef RW_MACHINE_SCHEDULE_H
#define RW_MACHINE_SCHEDULE_H

#include "machine/code.h"

/* There is one for each id. All but `home` are about whole nodes. */
typedef struct Item {
  uint32_t block, earliest;
  Value next; /* among the pure nodes of its block, operands first */
  uint32_t first_use, use_count;
  Value flags_user; /* a pure node in the same block that reads the flags that it writes */

  uint32_t ready; /* how many effects of its block it depends on */
  uint32_t height;
  Value next_eager;
  uint32_t home; /* 1 + the virtual register that holds the value, or 0 */

  uint8_t frees;      /* how many registers die when it runs, with what only it uses */
  bool floats;        /* it is a pure node that takes an instruction */
  bool is_cheap;      /* a constant that is as quickly made as copied */
  bool has_value_use; /* something reads it other than as flags */
  bool saves_flags;   /* its flags are among what is so read */
  bool escapes;       /* an effect or another block uses it */
  bool is_eager, is_done, has_yielded;
} Item;

typedef struct Scheduler {
  Code *code;
  const Machine *machine;
  Graph *graph;
  VEC(Item) items;
  Value *first_pure; /* by block */

  Signature signature;
  CallLayout layout;
  Arg *aligned_slots; /* for each slot that the stack cannot align, the register with its address */
  Arg variadic_area;
  Value node; /* being translated */
} Scheduler;

static inline const Opcode *node_opcode(const Scheduler *s, Value node) {
  return machine_opcode(s->machine, value_op(s->graph, node));
}

static inline const OperandRule *in_rule(const Opcode *opcode, uint32_t operand) {
  return opcode_rule(opcode, opcode->first_in + operand);
}

/* Whether the user makes this operand itself, straight into the register where it needs it.
 * `opcode` is the user's. */
static inline bool operand_is_remade(const Scheduler *s, const Opcode *opcode, uint32_t index,
                                     Value operand) {
  if (!s->items.at[operand].is_cheap) return false;
  return !opcode || in_rule(opcode, index)->tied || in_rule(opcode, index)->fixed;
}

/* place.c */
void place_nodes(Scheduler *s);

/* translate.c */
/* Appends the instructions for a node. Unless `keeps_results`, it runs only for its flags. */
void translate_node(Scheduler *s, Value node, bool keeps_results);
/* The register that holds a value, of whatever class. */
Arg value_register(Scheduler *s, Value value);
Arg value_in_class(Scheduler *s, Value value, const RegisterClass *class);
void move_value(Scheduler *s, Arg to, Value value);
const RegisterClass *value_class(const Scheduler *s, Value value);
/* Gives each slot that needs it an address that is aligned at run time. */
void align_slots(Scheduler *s);
#define TASK(s, task, ...) (CODE_TASK((s)->code, task, __VA_ARGS__)->node = (s)->node)

/* calls.c */
void translate_entry(Scheduler *s);
void translate_call(Scheduler *s, Value call);
/* Translates a call together with the return that follows it, or returns false. */
bool translate_tail_call(Scheduler *s, Value call, Value next);
void translate_return(Scheduler *s, Value ret);

#endif
