#include "dag/attr.h"

/* Interned first and in this order, so that a word's id is its enum's base plus its value. */
static const char *const memory_words[] = {
    "none",  "anyext",    "sext",      "zext",    "trunc",   "unindexed", "pre",    "post",
    "plain", "unordered", "monotonic", "acquire", "release", "acq_rel",   "seq_cst"};
enum { FIRST_EXTENSION = 1, FIRST_INDEXING = 6, FIRST_ORDERING = 9 };

void attrs_init(Engine *engine) {
  vec_push(&engine->pool, &engine->attrs, (AttrInfo){0});
  for (size_t i = 0; i < COUNT_OF(memory_words); i++)
    attr_make(engine, ATTR_TEXT, intern(engine, memory_words[i]));
}

Attr attr_make(Engine *engine, AttrKind kind, int64_t value) {
  for (uint64_t key = hash_mix(hash_mix(0, kind), (uint64_t)value) >> 1;; key++) {
    MapEntry *entry = map_entry(&engine->pool, &engine->attrs_by_value, key);
    if (!entry->value) {
      vec_push(&engine->pool, &engine->attrs, (AttrInfo){kind, value});
      entry->value = engine->attrs.count - 1;
    }
    AttrInfo found = attr_info(engine, (Attr)entry->value);
    if (found.kind == kind && found.value == value) return (Attr)entry->value;
  }
}

Attr attr_list(Engine *engine, const Attr *items, uint32_t count) {
  while (count && !items[count - 1]) count--;
  if (!count) return 0;
  return attr_make(engine, ATTR_LIST, intern_bytes(engine, items, count * sizeof *items));
}

Attr memory_intern(Engine *engine, MemoryAccess access) {
  Attr fields[MEMORY_FIELDS] = {
      [MEMORY_TYPE] = attr_make(engine, ATTR_TYPE, access.type),
      [MEMORY_EXTENSION] = FIRST_EXTENSION + access.extension,
      [MEMORY_INDEXING] = FIRST_INDEXING + access.indexing,
      [MEMORY_ALIGN] = attr_make(engine, ATTR_INT, access.align),
      [MEMORY_VOLATILE] = attr_make(engine, ATTR_INT, access.is_volatile),
      [MEMORY_ORDERING] = FIRST_ORDERING + access.ordering,
      [MEMORY_NONTEMPORAL] = attr_make(engine, ATTR_INT, access.nontemporal),
      [MEMORY_DETAILS] = access.details ? attr_make(engine, ATTR_TEXT, access.details) : 0,
  };
  return attr_list(engine, fields, MEMORY_FIELDS);
}

MemoryAccess memory_access(const Engine *engine, Attr attrs) {
  AttrList fields = attr_items(engine, attrs);
  if (fields.count < MEMORY_DETAILS) return (MemoryAccess){.align = 1};
  return (MemoryAccess){
      .type = (Type)attr_info(engine, fields.at[MEMORY_TYPE]).value,
      .extension = fields.at[MEMORY_EXTENSION] - FIRST_EXTENSION,
      .indexing = fields.at[MEMORY_INDEXING] - FIRST_INDEXING,
      .align = (uint32_t)attr_info(engine, fields.at[MEMORY_ALIGN]).value,
      .is_volatile = attr_info(engine, fields.at[MEMORY_VOLATILE]).value,
      .ordering = fields.at[MEMORY_ORDERING] - FIRST_ORDERING,
      .nontemporal = attr_info(engine, fields.at[MEMORY_NONTEMPORAL]).value,
      .details = (Symbol)attr_info(engine, attr_item(engine, attrs, MEMORY_DETAILS)).value,
  };
}

bool memory_field_accepts(const Engine *engine, MemoryField field, Attr attr) {
  AttrInfo info = attr_info(engine, attr);
  switch (field) {
  case MEMORY_TYPE: return info.kind == ATTR_TYPE;
  case MEMORY_EXTENSION: return attr >= FIRST_EXTENSION && attr < FIRST_INDEXING;
  case MEMORY_INDEXING: return attr >= FIRST_INDEXING && attr < FIRST_ORDERING;
  case MEMORY_ORDERING: return attr >= FIRST_ORDERING && attr <= COUNT_OF(memory_words);
  case MEMORY_ALIGN:
    return info.kind == ATTR_INT && info.value > 0 && info.value <= UINT32_MAX &&
           !(info.value & (info.value - 1));
  case MEMORY_DETAILS: return !attr || info.kind == ATTR_TEXT;
  default: return info.kind == ATTR_INT && (info.value == 0 || info.value == 1);
  }
}

const char *ordering_name(Ordering ordering) {
  return memory_words[FIRST_ORDERING - 1 + ordering];
}

typedef struct PackedSignature {
  uint32_t argument_count, result_count, flags;
  Symbol convention;
  Parameter parameters[];
} PackedSignature;

Attr signature_intern(Engine *engine, Signature signature) {
  Text bytes = {.pool = pool_scratch(&engine->context)};
  PackedSignature head = {signature.argument_count, signature.result_count, signature.flags,
                          signature.convention};
  text_add_bytes(&bytes, &head, sizeof head);
  if (head.argument_count)
    text_add_bytes(&bytes, signature.arguments, head.argument_count * sizeof(Parameter));
  if (head.result_count)
    text_add_bytes(&bytes, signature.results, head.result_count * sizeof(Parameter));
  Symbol packed = intern_bytes(engine, bytes.bytes, bytes.length);
  pool_free(bytes.pool);
  return attr_make(engine, ATTR_SIGNATURE, packed);
}

Signature signature_of(const Engine *engine, Attr attr) {
  const PackedSignature *packed =
      (const PackedSignature *)symbol_text(engine, (Symbol)attr_info(engine, attr).value);
  return (Signature){.arguments = packed->parameters,
                     .results = packed->parameters + packed->argument_count,
                     .argument_count = packed->argument_count,
                     .result_count = packed->result_count,
                     .flags = packed->flags,
                     .convention = packed->convention};
}
