/* A target's tables, compiled. docs/targets.md describes the keys that they come from. */
#ifndef RW_MACHINE_TARGET_H
#define RW_MACHINE_TARGET_H

#include "machine/machine.h"

/* Registers */

typedef uint16_t Reg; /* 0 is no register */
typedef VEC(Reg) RegList;

/* A unit is a register without parts. Two registers overlap if they share one. */
enum { MAX_UNITS = 128 };
typedef struct Units {
  uint64_t low, high;
} Units;

static inline Units units_join(Units a, Units b) {
  return (Units){a.low | b.low, a.high | b.high};
}

static inline Units units_without(Units a, Units b) {
  return (Units){a.low & ~b.low, a.high & ~b.high};
}

static inline bool units_overlap(Units a, Units b) {
  return (a.low & b.low) | (a.high & b.high);
}

static inline bool units_has(Units units, uint32_t unit) {
  return (unit < 64 ? units.low : units.high) >> unit % 64 & 1;
}

static inline bool units_include(Units all, Units some) {
  return !((some.low & ~all.low) | (some.high & ~all.high));
}

typedef struct Register {
  Symbol name, spelling;
  uint32_t size; /* in bytes */
  Type type;     /* the widest that it holds */
  RegList parts; /* lowest first */
  Units units;
  VEC(uint8_t) unit_list; /* the same, lowest part first */
  bool is_zero;           /* it always reads as 0 */
} Register;

typedef struct RegisterClass {
  const Definition *definition;
  RegList order; /* those that may be allocated, the most preferred first */
  Units units;   /* of those */
  bool *has;     /* by Reg */
  uint32_t size;
  Reg flags;                          /* its one register, if it holds condition flags */
  const struct RegisterClass **meets; /* by class: the largest that is within both, or NULL */
} RegisterClass;

/* Assembly text with holes. Of several forms, the first whose condition holds is printed. */

typedef enum HoleKind {
  HOLE_NONE,
  HOLE_OPERAND,
  HOLE_FORMULA,
  HOLE_NESTED, /* the template of an immediate or a complex operand */
  HOLE_NAME,   /* an immediate that indexes `names` */
  HOLE_LIST,   /* this operand and the rest */
  HOLE_GUARD,
  HOLE_SETS_FLAGS,
} HoleKind;

typedef struct Piece {
  const char *text; /* what comes before the hole */
  uint32_t length;
  HoleKind hole;
  uint32_t operand, part;
  union {
    const Formula *formula;
    const struct Template *nested;
    const Datum *names;
  };
} Piece;

typedef struct Line {
  VEC(Piece) pieces;
  bool is_label;
  uint32_t repeats_from; /* 1 + the operand from which it is printed once for each edge, or 0 */
} Line;

typedef struct Form {
  const Formula *when;
  VEC(Line) lines;
} Form;

enum { MAX_TEMPLATE_OPERANDS = 32 };

typedef struct Template {
  VEC(Form) forms;
  uint32_t operand_count;
  bool has_guard, has_sets_flags; /* on every line */
} Template;

/* Instructions */

/* What the back end itself needs done, and the variables of the recipe that says how. */
#define RECIPES(X)                                                                                 \
  X(COPY, "copy", "to from")                                                                       \
  X(LOAD, "load", "to base offset")                                                                \
  X(STORE, "store", "from base offset")                                                            \
  X(CONSTANT, "constant", "to value")                                                              \
  X(ADD, "add", "to base offset")                                                                  \
  X(SUBTRACT, "subtract", "to from amount")                                                        \
  X(ALIGN, "align", "to from alignment")                                                           \
  X(JUMP, "jump", "to")                                                                            \
  X(CALL, "call", "callee")                                                                        \
  X(TAIL_CALL, "tail_call", "callee")                                                              \
  X(RETURN, "ret", "")

/* An Opcode is an instruction of the target, or a task that becomes such after allocation. */
typedef enum Task {
#define X(id, ...) TASK_##id,
  RECIPES(X)
#undef X
      RECIPE_COUNT,
  TASK_DEFINE = RECIPE_COUNT, /* gives a register any value, and takes no instruction */
  TASK_RESERVE,               /* moves the stack pointer past the room for outgoing arguments */
  TASK_COUNT,
  TASK_NONE = TASK_COUNT,
} Task;

typedef struct OperandRule {
  const RegisterClass *class; /* NULL unless it is a register */
  Reg fixed;
  const Definition *immediate;
  uint32_t tied; /* of an in: 1 + the operand that is written in its place, or 0 */
  bool is_early; /* of an out: it is written before the ins are read */
} OperandRule;

typedef struct Spelled {
  const Alias *alias;
  Template text;
} Spelled;

enum { NO_OPERAND = UINT8_MAX };

/* The operands are the scratch registers, the outs and the ins, in that order. */
typedef struct Opcode {
  Task task;
  const Op *op; /* NULL for a task */
  uint32_t first_out, first_in, count;
  Operand *operands;
  OperandRule *rules;
  uint8_t flags_in, flags_out; /* among the ins and the outs, or NO_OPERAND */
  Units clobbers;
  bool calls;
  bool is_copy;     /* it moves the parts of registers, which copies can do */
  uint32_t copied;  /* the part of its in that it copies; 0 if its ins together are its out */
  bool is_constant; /* pure, with one out and no register among its ins: it can run anywhere */
  int32_t cost;
  uint32_t size, reach;

  /* A conditional branch is inverted by another opcode, or by changing an operand. */
  const struct Opcode *inverse;
  const Formula *inverse_condition;
  uint32_t condition;

  Template text;
  VEC(Spelled) aliases; /* the best first */
} Opcode;

static inline const OperandRule *opcode_rule(const Opcode *opcode, uint32_t index) {
  return &opcode->rules[MIN(index, opcode->count - 1)];
}

/* Recipes */

typedef enum SourceKind { FROM_VARIABLE, FROM_SCRATCH, FROM_REGISTER, FROM_FORMULA } SourceKind;

typedef struct StepOperand {
  SourceKind kind;
  uint32_t index, part; /* the variable or the register */
  const Formula *formula;
} StepOperand;

typedef struct Step {
  const Opcode *opcode;
  StepOperand *operands;
} Step;

typedef struct Way {
  VEC(Step) steps;
  const Formula *when;
  Requirements requirements;
  bool uses_scratch;
} Way;

/* The first way whose instructions accept their operands is taken. */
typedef VEC(Way) Recipe;

/* Calls and frames */

/* One way to pass arguments or results. */
typedef struct PassingRule {
  TypeList types;
  RegList registers;
  const Formula *when;
  bool aligns, backfills, splits, falls_back;
} PassingRule;

typedef VEC(PassingRule) PassingRules;

typedef struct Convention {
  const Datum *names;
  PassingRules arguments, results;
  uint32_t stack_offset; /* of the first argument on the stack */
  bool byval_by_reference;
} Convention;

/* Registers that one instruction saves and one restores. */
typedef struct PushGroup {
  RegList registers; /* from the lowest address up */
  const Opcode *push, *pop, *pop_and_return;
  bool is_contiguous;
} PushGroup;

typedef struct Syntax {
  const char *type_prefix, *local_prefix;
  const char *guard_prefix; /* starts a line that announces a guarded instruction, or is NULL */
  const Datum *header, *function_header;
  uint32_t function_align;
} Syntax;

struct Machine {
  Engine *engine;
  const Datum *record;

  VEC(Register) registers;
  Map registers_by_name;
  uint32_t unit_count;
  Units reserved;
  VEC(RegisterClass) classes;
  const RegisterClass *pointer_class;

  Opcode **opcodes; /* by OpId; NULL for what is no instruction */
  uint32_t op_count;
  Opcode tasks[TASK_COUNT];
  Recipe recipes[RECIPE_COUNT];
  Map nested_templates; /* by definition */

  VEC(Convention) conventions; /* the first is C's */
  RegList preserved;
  Reg stack_pointer, frame_pointer, link, scratch;
  uint32_t stack_align, word_size;
  VEC(PushGroup) push_groups;

  const Opcode *guard_branch; /* whose condition can guard any instruction, or NULL */
  const Opcode *zero_test;    /* whose work an instruction can do for its result, or NULL */
  const char *sets_flags_suffix;
  Syntax syntax;
};

static inline const Register *machine_register(const Machine *machine, Reg reg) {
  return &machine->registers.at[reg];
}

static inline Units register_units(const Machine *machine, Reg reg) {
  return machine->registers.at[reg].units;
}

/* Part 0 is the whole. Returns 0 if there is no such part. */
static inline Reg register_part(const Machine *machine, Reg reg, uint32_t part) {
  const RegList *parts = &machine_register(machine, reg)->parts;
  return !part ? reg : part <= parts->count ? parts->at[part - 1] : 0;
}

static inline const Opcode *machine_opcode(const Machine *machine, OpId op) {
  return op < machine->op_count ? machine->opcodes[op] : NULL;
}

/* registers.c */
void load_registers(Machine *machine);
/* Each fails if the datum names no such thing, and takes NULL. */
Reg read_register(const Machine *machine, const Datum *name);
RegList read_registers(const Machine *machine, const Datum *names);
Units units_of(const Machine *machine, const RegList *registers);
/* The largest class that holds the type, or NULL. */
const RegisterClass *class_for_type(const Machine *machine, Type type);
/* The largest class that has the register. */
const RegisterClass *class_of_register(const Machine *machine, Reg reg);

/* opcodes.c */
void load_opcodes(Machine *machine);
const Opcode *read_opcode(const Machine *machine, const Datum *name);
/* Whether a register or an integer may be that operand. */
bool rule_accepts_register(const OperandRule *rule, Reg reg);
bool rule_accepts_integer(const Machine *machine, const OperandRule *rule, int64_t value);

/* template.c */
Template template_compile(Machine *machine, const Datum *text, const Operand *operands,
                          uint32_t count, bool is_variadic);
/* Compiles a part of a string as a formula over the space-separated `names`. */
const Formula *formula_within(Engine *engine, const Datum *string, const char *start, size_t length,
                              const char *names);
size_t identifier_length(const char *text);

/* recipe.c */
void load_recipes(Machine *machine);
/* The class of a variable, in the first way that takes a register for it; or NULL. */
const RegisterClass *recipe_class(const Recipe *recipe, uint32_t variable);

/* convention.c */
void load_conventions(Machine *machine);

/* Where one value is passed: its first bytes in `registers`, and `size` more on the stack. */
typedef struct Passing {
  const Reg *registers;
  uint32_t register_count;
  uint32_t offset, size;
} Passing;

typedef struct CallLayout {
  const Convention *convention;
  Passing *arguments, *results;
  uint32_t stack_size;
  Passing rest; /* where integers after the last argument would go */
} CallLayout;

/* Fails at `node` of `function` if the signature cannot be met. */
CallLayout call_layout(const Function *function, Value node, Signature signature, Pool *pool);

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

#endif
