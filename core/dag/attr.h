/* Attributes: the interned, immutable data that is part of a node's identity. Equal attributes
 * have equal ids. Attr 0 is "absent", and also the empty list. */
#ifndef RW_DAG_ATTR_H
#define RW_DAG_ATTR_H

#include "dag/type.h"

typedef enum AttrKind {
  ATTR_ABSENT,
  ATTR_INT,
  ATTR_TEXT,      /* a Symbol */
  ATTR_TYPE,      /* a Type */
  ATTR_LIST,      /* a Symbol whose bytes are Attrs */
  ATTR_WORDS,     /* a Symbol whose bytes are the 64-bit words of a wide constant, lowest first */
  ATTR_SIGNATURE, /* a Symbol whose bytes are a Signature */
} AttrKind;

typedef struct AttrInfo {
  AttrKind kind;
  int64_t value;
} AttrInfo;

typedef struct AttrList {
  const Attr *at;
  uint32_t count;
} AttrList;

void attrs_init(Engine *engine);
Attr attr_make(Engine *engine, AttrKind kind, int64_t value);
Attr attr_list(Engine *engine, const Attr *items, uint32_t count);

static inline AttrInfo attr_info(const Engine *engine, Attr attr) {
  return engine->attrs.at[attr];
}

/* Anything but a list has no items. */
static inline AttrList attr_items(const Engine *engine, Attr list) {
  AttrInfo info = attr_info(engine, list);
  Symbol bytes = info.kind == ATTR_LIST ? (Symbol)info.value : 0;
  return (AttrList){(const Attr *)symbol_text(engine, bytes), symbol_length(engine, bytes) / 4};
}

static inline Attr attr_item(const Engine *engine, Attr list, uint32_t index) {
  AttrList items = attr_items(engine, list);
  return index < items.count ? items.at[index] : 0;
}

/* Memory operands: the attributes of every operator with the property OP_MEMORY. */

typedef enum Extension { EXT_NONE, EXT_ANY, EXT_SIGN, EXT_ZERO, EXT_TRUNC } Extension;
typedef enum Indexing { INDEX_NONE, INDEX_PRE, INDEX_POST } Indexing;
typedef enum Ordering {
  ORDER_NONE,
  ORDER_UNORDERED,
  ORDER_MONOTONIC,
  ORDER_ACQUIRE,
  ORDER_RELEASE,
  ORDER_ACQ_REL,
  ORDER_SEQ_CST,
} Ordering;

/* Their positions in the list, and their names in patterns. */
typedef enum MemoryField {
  MEMORY_TYPE,
  MEMORY_EXTENSION,
  MEMORY_INDEXING,
  MEMORY_ALIGN,
  MEMORY_VOLATILE,
  MEMORY_ORDERING,
  MEMORY_NONTEMPORAL,
  MEMORY_DETAILS,
  MEMORY_FIELDS,
} MemoryField;
#define MEMORY_FIELD_NAMES "mem ext mode align volatile ordering nontemporal details"

typedef struct MemoryAccess {
  Type type; /* as it lies in memory; TYPE_NONE if unknown */
  Extension extension;
  Indexing indexing;
  uint32_t align; /* in bytes */
  bool is_volatile;
  Ordering ordering;
  bool nontemporal;
  Symbol details; /* what else a dump said of it; printed back, never interpreted */
} MemoryAccess;

Attr memory_intern(Engine *engine, MemoryAccess access);
MemoryAccess memory_access(const Engine *engine, Attr attrs);
/* Whether the attribute is a possible value of the field. */
bool memory_field_accepts(const Engine *engine, MemoryField field, Attr attr);
const char *ordering_name(Ordering ordering);

/* Signatures: how the operands and results of a call, or a function's own, meet the ABI. There is
 * one Parameter for each value in the graph. */

typedef enum ParameterFlag {
  PARAM_SEXT = 1,
  PARAM_ZEXT = 2,
  PARAM_BYVAL = 4,      /* the value is the address of `size` bytes, which are what is passed */
  PARAM_SRET = 8,       /* the address where the result goes */
  PARAM_VARIADIC = 16,  /* passed through `...` */
  PARAM_AGGREGATE = 32, /* a member of an array or structure that is passed as values */
  PARAM_CONTINUES = 64, /* belongs to the same source-level argument as the one before */
} ParameterFlag;

typedef struct Parameter {
  Type type;
  Type whole;     /* the type that this is a piece of, pieces in memory order; else TYPE_NONE */
  uint16_t flags; /* ParameterFlags */
  uint16_t align; /* of the source-level argument, in bytes; 0 for that of its type */
  uint32_t size;  /* for PARAM_BYVAL */
} Parameter;

typedef enum SignatureFlag {
  SIGNATURE_VARIADIC = 1,
  SIGNATURE_TAIL = 2, /* the callee does not use the caller's frame */
  SIGNATURE_MUST_TAIL = 4,
  SIGNATURE_RETURNS_TWICE = 8,
} SignatureFlag;

typedef struct Signature {
  const Parameter *arguments, *results;
  uint32_t argument_count, result_count;
  uint32_t flags;    /* SignatureFlags */
  Symbol convention; /* 0 for the target's C convention */
} Signature;

Attr signature_intern(Engine *engine, Signature signature);
/* Its arrays live as long as the engine. */
Signature signature_of(const Engine *engine, Attr attr);

#endif
