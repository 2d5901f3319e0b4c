/* One function as machine code, and the passes over it. compile.c puts them in order.
 *
 * - Until layout, the blocks are in an order in which each loop is one run, a block follows its
 *   dominators, and the instructions of all blocks are one array in that order.
 * - No edge leads from a block with several successors to one with several predecessors, unless
 *   `has_fixed_edges`.
 * - A block ends with at most one conditional branch and then a jump, a return, a tail call or an
 *   instruction that ends blocks; or with nothing, if its end cannot be reached.
 * - A register that an operand names outright is live within one block only. */
#ifndef RW_MACHINE_CODE_H
#define RW_MACHINE_CODE_H

#include "machine/target.h"

#define NOWHERE UINT32_MAX /* no block, loop or instruction */

typedef enum ArgKind {
  ARG_VIRTUAL,  /* `id` indexes Code.virtuals */
  ARG_REGISTER, /* `id` is a Reg */
  ARG_INTEGER,
  ARG_FLOAT,  /* `id` is its Type, and `integer` its bits */
  ARG_SYMBOL, /* the address of the Symbol `id`, plus `integer` */
  ARG_SLOT,   /* the address of slot `id`; the next operand is an offset from it */
  ARG_BLOCK,
} ArgKind;

typedef enum Role { READ = 1, WRITTEN = 2, EARLY = 4 } Role;

typedef struct Arg {
  uint8_t kind, role;
  uint8_t part; /* of a virtual register; 0 for all of it */
  uint32_t id;
  int64_t integer;
} Arg;

typedef struct Inst {
  const Opcode *opcode; /* NULL once it is deleted */
  Arg *args;            /* the opcode's operands, then the registers that a call or return passes */
  uint32_t count;
  Value node;      /* of the function's graph that it was made for, or 0 */
  Attr signature;  /* of a call */
  uint8_t guard;   /* 1 + the condition of Machine.guard_branch under which it runs, or 0 */
  uint8_t role;    /* the call, tail call or return Task that it completes, or 0 */
  bool sets_flags; /* it also does the work of Machine.zero_test */
} Inst;

typedef VEC(Inst) InstList;

typedef struct CodeBlock {
  uint32_t first, end; /* its instructions */
  IdList successors, predecessors;
  Symbol label;
  float frequency; /* estimated runs for each call of the function */

  uint32_t dominator, depth;
  uint32_t enter, leave; /* its interval in a walk of the dominator tree */
  uint32_t skip;         /* a farther dominator, by which searches take logarithmic time */
  uint32_t loop;         /* the header of the innermost loop that holds it, or NOWHERE */
  uint32_t outer_loop, loop_end, loop_height; /* of a header; an innermost loop has height 0 */

  ValueList params, effects; /* in Code.graph; a jump is its bare edge */
} CodeBlock;

typedef enum SlotArea {
  AREA_LOCAL,
  AREA_INCOMING, /* `offset` is from the stack pointer on entry */
  AREA_OUTGOING, /* `offset` is from the stack pointer at a call */
} SlotArea;

typedef struct FrameSlot {
  SlotArea area;
  uint32_t align;
  uint64_t size;
  int64_t offset;
  bool is_constant; /* nothing writes it */
  bool is_spill;    /* only loads and stores of the back end know of it */
} FrameSlot;

typedef struct Code {
  const Machine *machine;
  const Function *function;
  Pool *pool;
  Features features;

  Graph graph;       /* a copy of the function's, which is changed in place and not hash-consed */
  ValueList origins; /* for each id that the copy added, the node that it stands for */

  VEC(CodeBlock) blocks;
  InstList insts;
  VEC(const RegisterClass *) virtuals;
  VEC(FrameSlot) slots; /* the function's own come first */
  IdList layout;        /* the blocks that are left, as they are printed; their edges are stale */

  Units reserved;
  uint32_t outgoing_size;
  uint32_t incoming_spill_size; /* of argument registers stored next to the stack arguments */
  bool has_fixed_edges, has_calls, has_dynamic_stack, calls_returns_twice;
  bool has_scratch, needs_scratch; /* whether Machine.scratch is reserved; has to be */
} Code;

/* The passes */

void build_blocks(Code *code);
/* Places the pure nodes, orders each block, and makes instructions on virtual registers. */
void schedule(Code *code);
void allocate_registers(Code *code);
/* Adds prologue and epilogues, and turns all tasks but jumps into instructions. */
void build_frame(Code *code);
/* Drops those whose outcome the flags already hold, or that another instruction can do. */
void remove_comparisons(Code *code);
void lay_out(Code *code);
/* Runs them all. The code lives in `pool`. */
Code *compile_function(const Function *function, Pool *pool, MachineTimes *times);

/* blocks.c */
uint32_t common_dominator(const Code *code, uint32_t a, uint32_t b);

static inline bool block_dominates(const Code *code, uint32_t a, uint32_t b) {
  const CodeBlock *blocks = code->blocks.at;
  return blocks[a].enter <= blocks[b].enter && blocks[b].enter < blocks[a].leave;
}

static inline bool loop_holds(const Code *code, uint32_t header, uint32_t block) {
  return header <= block && block < code->blocks.at[header].loop_end;
}

/* code.c */
/* Adds a copy of a node to Code.graph. */
Value code_clone_node(Code *code, Value node);
/* Appends an instruction on a copy of the operands. Their roles are taken as they are. */
Inst *code_add(Code *code, const Opcode *opcode, const Arg *args, uint32_t count);
#define CODE_TASK(code, task, ...)                                                                 \
  code_add(code, &(code)->machine->tasks[task], (Arg[]){__VA_ARGS__},                              \
           COUNT_OF(((Arg[]){__VA_ARGS__})))
Arg code_new_virtual(Code *code, const RegisterClass *class);
Arg code_new_slot(Code *code, FrameSlot slot);
/* Takes the instructions out of the code, so that a pass can put them back block by block. */
InstList code_take_insts(Code *code);
/* The registers that an instruction writes or clobbers, and those that it reads. */
Units inst_writes(const Code *code, const Inst *inst);
Units inst_reads(const Code *code, const Inst *inst);
/* The edge of a conditional branch or a jump. */
Arg *inst_target(const Inst *inst);
_Noreturn void code_fail(const Code *code, Value node, const char *format, ...) PRINTF_LIKE(3);

static inline Value code_origin(const Code *code, Value value) {
  uint32_t own = code->function->graph.nodes.count;
  return value < own ? value : code->origins.at[value - own];
}

static inline Value *code_operands(Code *code, Value node) {
  return (Value *)node_operands(&code->graph, node).at;
}

static inline bool inst_is(const Inst *inst, Task task) {
  return inst->opcode && inst->opcode->task == task;
}

static inline bool inst_has(const Inst *inst, unsigned properties) {
  return inst->opcode->op && inst->opcode->op->properties & properties;
}

static inline bool inst_is_conditional_branch(const Inst *inst) {
  return inst_has(inst, OP_BRANCHES) && !inst_has(inst, OP_ENDS_BLOCK);
}

static inline Arg arg_register(Reg reg) {
  return (Arg){.kind = ARG_REGISTER, .role = READ, .id = reg};
}

static inline Arg arg_integer(int64_t value) {
  return (Arg){.kind = ARG_INTEGER, .integer = value};
}

static inline Arg arg_block(uint32_t block) {
  return (Arg){.kind = ARG_BLOCK, .id = block};
}

static inline Arg arg_written(Arg arg) {
  arg.role = WRITTEN;
  return arg;
}

static inline bool args_equal(Arg a, Arg b) {
  return a.kind == b.kind && a.id == b.id && a.part == b.part && a.integer == b.integer;
}

/* recipe.c */
const char *recipe_key(Task task);
/* Appends the instructions that do a task on physical registers, or returns false if no way fits.
 * `scratch` is a register that they may overwrite, or 0. */
bool expand_task(Code *code, const Inst *task, Reg scratch);

#endif
