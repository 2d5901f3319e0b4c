/* An engine is one vocabulary (symbols, types, attributes, operators) and at most one rule set.
 * Ids are only meaningful within their engine. Engines share nothing. */
#ifndef RW_DAG_ENGINE_H
#define RW_DAG_ENGINE_H

#include "base/map.h"
#include "base/symbol.h"
#include "base/text.h"

typedef uint16_t Type; /* dag/type.h */
typedef uint16_t OpId; /* dag/op.h */
typedef uint32_t Attr; /* dag/attr.h */

typedef struct rw_engine {
  Context context;
  Pool pool;
  uint32_t references; /* the owner's, and one for each module */

  Symbols symbols;
  VEC(struct TypeInfo) types;
  Map types_by_name, types_by_shape;
  VEC(struct AttrInfo) attrs;
  Map attrs_by_value;
  VEC(struct Op *) ops;
  Map ops_by_name;
  void (*finish_op)(struct rw_engine *engine, struct Op *op); /* see Op.deferred */

  Type pointer_type; /* the target's, else i32 */
  bool big_endian;
  VEC(Type) legal_types; /* those that the target's register classes hold */

  struct RuleSet *rules;   /* NULL until rules are loaded */
  struct Machine *machine; /* NULL unless they have a target */
  void *owned; /* something of the binding's, which `finalize` frees before the engine goes */
  void (*finalize)(struct rw_engine *engine);
  /* Where Lua found the rule loader, which leads a statically linked host to the other files. */
  const char *loader_path;
} Engine;

/* Returns NULL if memory ran out. A NULL allocator stands for realloc. */
Engine *engine_new(Allocator allocator, void *allocator_data);
void engine_release(Engine *engine);

static inline Symbol intern_bytes(Engine *engine, const void *bytes, size_t length) {
  return symbols_intern(&engine->symbols, bytes, length);
}

static inline Symbol intern(Engine *engine, const char *string) {
  return intern_bytes(engine, string, strlen(string));
}

static inline const char *symbol_text(const Engine *engine, Symbol symbol) {
  return engine->symbols.spellings.at[symbol].bytes;
}

static inline uint32_t symbol_length(const Engine *engine, Symbol symbol) {
  return engine->symbols.spellings.at[symbol].length;
}

#endif
