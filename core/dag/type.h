/* Value types. Pointers are integers. */
#ifndef RW_DAG_TYPE_H
#define RW_DAG_TYPE_H

#include "dag/engine.h"

enum {
  TYPE_NONE,
  TYPE_CHAIN, /* `ch`: of a node that yields no value, and of condition codes, types and edges */
  TYPE_GLUE,  /* condition flags; a meaning reads and writes them by `bitcast` with i32 */
  TYPE_I1,
  TYPE_I8,
  TYPE_I16,
  TYPE_I32,
  TYPE_I64,
  TYPE_F16,
  TYPE_BF16,
  TYPE_F32,
  TYPE_F64,
  TYPE_F80,
  TYPE_F128,
  TYPE_PPCF128,
};

enum { MAX_INT_BITS = 1 << 16, MAX_LANES = 1 << 12 };

/* Every type is of one kind; a mask of kinds is a set of types. */
typedef enum TypeKind {
  KIND_INT = 1,
  KIND_FLOAT = 2,
  KIND_INT_VECTOR = 4,
  KIND_FLOAT_VECTOR = 8,
  KIND_OPAQUE = 16,
  KIND_CHAIN = 32,
  KINDS_VECTOR = KIND_INT_VECTOR | KIND_FLOAT_VECTOR,
  KINDS_ANY = 63,
} TypeKind;

typedef struct TypeInfo {
  Symbol name;
  TypeKind kind;
  Type element;   /* the type itself, unless it is a vector */
  uint32_t lanes; /* 1, unless it is a vector */
  uint32_t bits;  /* of the whole value; 0 if unknown */
} TypeInfo;

void types_init(Engine *engine);
Type type_int(Engine *engine, uint32_t bits);
Type type_vector(Engine *engine, Type element, uint32_t lanes);
/* Returns the type of that name, or TYPE_NONE. */
Type type_find(Engine *engine, Symbol name);
/* Returns the type of that name, making it an opaque type if there is none. */
Type type_declare(Engine *engine, Symbol name);

bool type_is_legal(const Engine *engine, Type type);
/* What the target widens an integer type to: the next legal type, or above those the next power of
 * two. TYPE_NONE if the type is legal, is to be split, or is no integer. */
Type type_promoted(Engine *engine, Type type);
/* Whether the target holds this integer type as two halves. */
bool type_is_split(const Engine *engine, Type type);

/* The pointer is valid until the next type is made. */
static inline const TypeInfo *type_info(const Engine *engine, Type type) {
  return &engine->types.at[type];
}

static inline uint32_t type_bits(const Engine *engine, Type type) {
  return type_info(engine, type)->bits;
}

static inline uint32_t type_bytes(const Engine *engine, Type type) {
  return (type_bits(engine, type) + 7) / 8;
}

static inline bool type_is(const Engine *engine, Type type, unsigned kinds) {
  return type_info(engine, type)->kind & kinds;
}

static inline const char *type_name(const Engine *engine, Type type) {
  return symbol_text(engine, type_info(engine, type)->name);
}

static inline int64_t sign_extend(int64_t value, uint32_t bits) {
  return bits && bits < 64 ? (int64_t)((uint64_t)value << (64 - bits)) >> (64 - bits) : value;
}

static inline uint64_t zero_extend(int64_t value, uint32_t bits) {
  return bits < 64 ? (uint64_t)value & ((UINT64_C(1) << bits) - 1) : (uint64_t)value;
}

#endif
