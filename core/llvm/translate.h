/* What the parts of the LLVM reader share. Only this folder includes it. */
#ifndef RW_LLVM_TRANSLATE_H
#define RW_LLVM_TRANSLATE_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>

#include "dag/module.h"

/* Types and constants are read by recursion, so their depth is limited. */
enum { MAX_NESTING = 1000, MAX_MEMBERS = 1 << 16 };

/* The attributes that matter to us. */
typedef enum Trait {
  TRAIT_OTHER,
  TRAIT_SIGNEXT,
  TRAIT_ZEROEXT,
  TRAIT_BYVAL,
  TRAIT_SRET,
  TRAIT_ALIGN,
  TRAIT_ALIGNSTACK,
  TRAIT_RETURNS_TWICE,
  TRAIT_INREG, /* this and the rest are refused */
  TRAIT_NEST,
  TRAIT_INALLOCA,
  TRAIT_PREALLOCATED,
  TRAIT_SWIFTSELF,
  TRAIT_SWIFTASYNC,
  TRAIT_SWIFTERROR,
  TRAIT_COUNT,
} Trait;

typedef VEC(Parameter) ParameterList;

/* The state of one function's translation. */
typedef struct Body {
  LLVMValueRef source;
  Function *function;
  Graph *graph;
  Map values;       /* a scalar's or vector's Value, an aggregate's Value array, a block's id */
  Map phi_inputs;   /* by the ids of an edge's ends: an LLVMValueRef for each phi */
  ValueList stack;  /* operands being gathered */
  IdList reached;   /* the blocks to translate, each after its dominators */
  uint32_t current; /* the id of the LLVM block being translated */
  uint32_t block;   /* where effects go: `current`, or a block that continues it */
  bool allows_tail_calls;
  VEC(struct SourceBlock) blocks;
  VEC(LLVMAttributeRef) attributes;
  ParameterList parameters;
} Body;

typedef struct Reader {
  Engine *engine;
  Module *module;
  Pool *pool;      /* lives while the module is read */
  Pool *body_pool; /* is cleared after each function */

  LLVMContextRef context;
  LLVMModuleRef source;
  LLVMTargetDataRef layout;
  LLVMBuilderRef folder; /* has no place to insert, and only ever gets constants */
  char *message;         /* the last string that LLVM gave us to dispose of */

  Type pointer;
  bool is_shared_library;
  Map shapes, globals; /* by LLVM's type; by its global value or block */
  Map intrinsics;      /* by LLVM's id */
  Map conventions;     /* their names, by LLVM's number */
  Map accesses;        /* their attributes */
  unsigned trait_kinds[TRAIT_COUNT], nontemporal_kind;
  Map definition_lines; /* by function name: an index into `lines` */
  IdList lines;         /* for each `define`, its line, those of its instructions, and a 0 */

  LLVMValueRef subject; /* the global that messages name */
  uint32_t line;        /* where they point, or 0 */
  uint32_t depth, made_names;
  Body body;
} Reader;

static inline uint64_t key_of(const void *reference) {
  return (uintptr_t)reference;
}

/* reader.c */

/* Returns `message`, which the reader disposes of later. */
const char *keep_message(Reader *reader, char *message);
/* Fails with "WHAT is not supported", naming the subject. */
_Noreturn void refuse(Reader *reader, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void refuse_value(Reader *reader, const char *what, LLVMValueRef value);
/* Counts a level of recursion; the caller decrements `depth` on its way out. */
void descend(Reader *reader);

/* lines.c */

void scan_lines(Reader *reader);
/* Returns the function's part of `reader->lines`, or NULL. */
const uint32_t *function_lines(Reader *reader, LLVMValueRef function);
/* The line that defines a variable or an alias, or 0. Searches the whole text. */
uint32_t global_line(Reader *reader, LLVMValueRef global);

/* types.c */

typedef struct Member {
  Type type;
  uint64_t offset;
} Member;

/* An LLVM type as a list of values. Only an array, a structure or void is an aggregate. */
typedef struct Shape {
  bool is_aggregate;
  VEC(Member) members;
} Shape;

const Shape *shape_of(Reader *reader, LLVMTypeRef type);
/* Of a scalar or a vector. */
Type type_of(Reader *reader, LLVMValueRef value);
/* Of an array, a vector or a structure. */
uint64_t element_count(LLVMTypeRef type);
LLVMTypeRef element_type(LLVMTypeRef type, uint64_t index);
uint64_t element_offset(const Reader *reader, LLVMTypeRef type, uint64_t index);
/* `element`, in a vector if `like` is one. */
Type type_with_lanes(Reader *reader, Type element, Type like);

/* globals.c */

void read_globals(Reader *reader);
/* The global that a global value or a block address stands for. */
const Global *global_of(Reader *reader, LLVMValueRef value);
Global *block_label(Reader *reader, LLVMBasicBlockRef block);

/* data.c */

typedef struct Address {
  Symbol symbol, minus;
  uint64_t addend;
} Address;

/* Writes the words of an integer or floating constant, lowest first. */
void read_constant_words(Reader *reader, LLVMValueRef constant, uint64_t *words);
Address read_address(Reader *reader, LLVMValueRef constant);
void read_initializer(Reader *reader, Global *global, LLVMValueRef constant);

/* values.c */

Value value_of(Reader *reader, LLVMValueRef value);
Value operand_of(Reader *reader, LLVMValueRef user, unsigned index);
/* Pushes the members of a value of any type on the stack. */
void push_members(Reader *reader, LLVMValueRef value);
/* Pops the stack down to `base`, making what was there the members of `value`. */
void define_members(Reader *reader, LLVMValueRef value, uint32_t base);
void define_value(Reader *reader, LLVMValueRef value, Value translated);
void push_value(Reader *reader, Value value);
/* Pops the stack down to `base`, making what was there the operands of a node. */
Value pop_node(Reader *reader, OpId op, Type type, Attr attrs, uint32_t base);

Value splat(Reader *reader, Type type, Value scalar);
Value make_constant(Reader *reader, Type type, int64_t value);
/* An operator whose result has the type of its first operand. */
Value make_binary(Reader *reader, OpId op, Value a, Value b);
Value make_comparison(Reader *reader, CondCode code, Value a, Value b, uint16_t flags);
Value make_select(Reader *reader, Value condition, Value a, Value b, uint16_t flags);
Value make_flagged(Reader *reader, OpId op, Type type, uint16_t flags, const Value *operands,
                   uint32_t count);
/* Truncates, or extends by `extension`. */
Value resize(Reader *reader, Value value, Type type, OpId extension);
Value reinterpret(Reader *reader, Value value, Type type);
Value add_offset(Reader *reader, Value address, int64_t offset);
Value extract_lane(Reader *reader, Value vector, uint32_t lane);
/* Appends an effect to the block, and returns it. */
Value emit(Reader *reader, Value effect);
#define EMIT(reader, op, type, attrs, ...)                                                         \
  emit(reader, graph_node((reader)->body.graph, op, type, attrs, (Value[]){__VA_ARGS__},           \
                          COUNT_OF(((Value[]){__VA_ARGS__}))))

/* instructions.c */

uint16_t fast_math_flags(LLVMValueRef instruction);
/* Translates a constant expression, or any instruction but a phi or a terminator. */
void read_operation(Reader *reader, LLVMValueRef operation, LLVMOpcode opcode);

/* memory.c */

/* Returns the slot's address. */
Value add_stack_slot(Reader *reader, uint64_t size, uint32_t align);
Value emit_load(Reader *reader, Value address, MemoryAccess access);
void emit_fence(Reader *reader, Ordering ordering);
Value read_alloca(Reader *reader, LLVMValueRef alloca);
Value read_element_address(Reader *reader, LLVMValueRef gep);
void read_load(Reader *reader, LLVMValueRef load);
void read_store(Reader *reader, LLVMValueRef store);
void read_fence(Reader *reader, LLVMValueRef fence);
void read_compare_exchange(Reader *reader, LLVMValueRef exchange);
Value read_atomic_update(Reader *reader, LLVMValueRef update);

/* calls.c */

void traits_init(Reader *reader);
/* Returns the value of a function's string attribute, or 0. */
Symbol string_attribute(Reader *reader, LLVMValueRef function, const char *name);
Attr read_signature(Reader *reader, LLVMValueRef function);
void read_call(Reader *reader, LLVMValueRef call);
/* Pops the stack down to `base`, passing what was there to a C function. */
Value emit_library_call(Reader *reader, const char *name, Type result, uint32_t base);

/* intrinsics.c */

void intrinsics_init(Reader *reader);
void read_intrinsic(Reader *reader, LLVMValueRef call, LLVMValueRef callee);

/* float_class.c */

/* `classes` is the mask that llvm.is.fpclass takes. */
Value test_float_class(Reader *reader, Value value, unsigned classes);

/* blocks.c */

void read_function(Reader *reader, LLVMValueRef source, Global *global);

#endif
