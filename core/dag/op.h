/* Operators: the generic ones, those that rules declare, instructions, and the opaque ones that a
 * reader met. */
#ifndef RW_DAG_OP_H
#define RW_DAG_OP_H

#include "dag/type.h"

typedef enum OpProperty {
  OP_COMMUTATIVE = 1 << 0, /* in its first two operands */
  OP_ASSOCIATIVE = 1 << 1,
  OP_LEAF = 1 << 2,     /* has no operands, and holds an integer in their place */
  OP_FINAL = 1 << 3,    /* may stay in a selected graph */
  OP_MEMORY = 1 << 4,   /* its attributes are a memory operand */
  OP_READS = 1 << 5,    /* memory */
  OP_WRITES = 1 << 6,   /* memory, or has any other effect that must happen */
  OP_TRAPS = 1 << 7,    /* is undefined on some operands, so must not run early */
  OP_BRANCHES = 1 << 8, /* may leave the block */
  OP_ENDS_BLOCK = 1 << 9,
  OP_OPAQUE = 1 << 10, /* nothing is known of it: it has no signature */
  OPS_ESSENTIAL = OP_WRITES | OP_BRANCHES | OP_ENDS_BLOCK,
  OPS_EFFECT = OPS_ESSENTIAL | OP_READS | OP_TRAPS,
} OpProperty;

enum {
#define OP(id, ...) OP_##id,
#include "dag/generic.def"
  GENERIC_OP_COUNT
};

/* Numbered as LLVM's: bits 0 to 3 are equal, greater, less and unordered (for integers, unsigned);
 * bit 4 says that NaNs do not occur (for integers, signed). */
typedef enum CondCode {
  CC_FALSE,
  CC_OEQ,
  CC_OGT,
  CC_OGE,
  CC_OLT,
  CC_OLE,
  CC_ONE,
  CC_O,
  CC_UO,
  CC_UEQ,
  CC_UGT,
  CC_UGE,
  CC_ULT,
  CC_ULE,
  CC_UNE,
  CC_TRUE,
  CC_FALSE2,
  CC_EQ,
  CC_GT,
  CC_GE,
  CC_LT,
  CC_LE,
  CC_NE,
  CC_TRUE2,
  COND_CODE_COUNT
} CondCode;

/* "seteq" and so on. */
const char *cond_code_name(CondCode code);

/* The type of one operand or result: `type` if that is set, else one of `kinds`. Slots with the
 * same `variable` have the same type; variable 0 is not shared. */
typedef struct Slot {
  Type type;
  uint8_t variable, kinds;
  bool is_address; /* left open, it is the pointer type */
} Slot;

typedef VEC(Slot) SlotList;

typedef enum RelationKind {
  RELATION_NARROWER,   /* a has narrower elements than b, and as many */
  RELATION_SAME_SIZE,  /* in bits */
  RELATION_SAME_LANES, /* both scalars, or vectors of one length */
  RELATION_ELEMENT,    /* a is b's element type, or an integer wider than it */
  RELATION_HALF,       /* a is an integer half as wide as b */
  RELATION_TEST,       /* a holds the outcome of comparing b; left open, its elements are i1 */
  RELATION_LIKE,       /* left open, a is b */
  RELATION_PROMOTED,   /* a is type_promoted(b) */
  RELATION_LANE,       /* a is exactly the element type of the vector b */
} RelationKind;

typedef struct Relation {
  RelationKind kind;
  uint8_t a, b; /* variables */
} Relation;

enum { MAX_TYPE_VARIABLES = 16, MAX_OP_ATTRS = 16, MAX_RESULTS = 255 };

typedef struct Op {
  OpId id;
  Symbol name;      /* in patterns and expressions */
  Symbol line_name; /* in node lines; no other operator has it */
  unsigned properties;

  /* The last operand or result slot of a variadic list stands for any number, none included. */
  SlotList operands, results;
  bool variadic, variadic_results;
  VEC(Relation) relations;
  const char *signature;  /* as it was written; NULL for an instruction */
  VEC(Symbol) attr_names; /* a node's attributes are a list in this order */

  const struct Instruction *instruction; /* match/definition.h; NULL for other operators */
  const struct Form *meaning;            /* see dag/meaning.h; NULL if none was given */
  /* The meaning of a generic operator, or an instruction of exported rules, is compiled from
   * this when it is first needed. Looking the instruction up does that, and so does op_meaning. */
  const struct Datum *deferred;
} Op;

void ops_init(Engine *engine);
/* Adds an operator with no operands or results. One that had this name in node lines is from then
 * on called "NAME.1", or the first free such name. */
Op *op_new(Engine *engine, Symbol name, unsigned properties);
/* Sets the operands, results and relations from text such as "T:int, T -> T". Returns NULL, or
 * what is wrong with it and in `offset` where. The operator keeps the text. */
const char *op_parse_signature(Engine *engine, Op *op, const char *text, size_t *offset);
/* `names` is space-separated. */
void op_add_attr_names(Engine *engine, Op *op, const char *names);
void op_add_properties(Engine *engine, Op *op, unsigned properties);
/* Completes the properties from the signature. Returns NULL, or how the two disagree. */
const char *op_settle_properties(Op *op);
/* Finds an operator by its name in node lines, or else in patterns. Returns OP_NONE if there is
 * none. */
OpId op_find(const Engine *engine, Symbol name);

bool relation_holds(Engine *engine, RelationKind kind, Type a, Type b);
/* Returns the `a` that the relation gives for this `b` when `a` is left open, or TYPE_NONE. */
Type relation_default(Engine *engine, RelationKind kind, Type b);
/* Words such that "a WORDS b" states the relation. */
const char *relation_words(RelationKind kind);
/* Words such as "an integer". */
const char *kinds_words(unsigned kinds);
/* Returns the set that a word such as "ints" names, or 0. */
unsigned kinds_named(const char *word);

static inline const Op *op_info(const Engine *engine, OpId op) {
  return engine->ops.at[op];
}

static inline const Op *op_finished(const Engine *engine, OpId op) {
  if (op_info(engine, op)->deferred) engine->finish_op((Engine *)engine, engine->ops.at[op]);
  return op_info(engine, op);
}

static inline const struct Form *op_meaning(const Engine *engine, OpId op) {
  return op_finished(engine, op)->meaning;
}

static inline const char *op_name(const Engine *engine, OpId op) {
  return symbol_text(engine, op_info(engine, op)->name);
}

static inline Slot op_operand_slot(const Op *op, uint32_t index) {
  return op->operands.at[MIN(index, op->operands.count - 1)];
}

static inline Slot op_result_slot(const Op *op, uint32_t index) {
  return op->results.at[MIN(index, op->results.count - 1)];
}

static inline bool op_takes(const Op *op, uint32_t operand_count) {
  return op->variadic ? operand_count + 1 >= op->operands.count
                      : operand_count == op->operands.count;
}

/* Which operand of a generic access is the address: it follows the value, if one is stored. */
static inline uint32_t op_address_index(OpId op) {
  return op == OP_STORE || op == OP_INDEXED_STORE || op == OP_ATOMIC_STORE;
}

/* The Target twin of a constant, symbol or frame index; any other operator is returned as is. */
static inline OpId op_target_twin(OpId op) {
  bool has_twin = op >= OP_CONSTANT && op <= OP_FRAME_INDEX && (op - OP_CONSTANT) % 2 == 0;
  return (OpId)(op + has_twin);
}

/* The inverse of op_target_twin. */
static inline OpId op_plain_twin(OpId op) {
  return op && op_target_twin((OpId)(op - 1)) == op ? (OpId)(op - 1) : op;
}

#endif
