#include "dag/type.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static Type add_type(Engine *engine, const char *name, TypeInfo info) {
  if (engine->types.count > UINT16_MAX) fail(&engine->context, "more than 65535 distinct types");
  Type type = (Type)engine->types.count;
  info.name = intern(engine, name);
  if (!info.element) info.element = type, info.lanes = 1;
  vec_push(&engine->pool, &engine->types, info);
  map_entry(&engine->pool, &engine->types_by_name, info.name)->value = type;
  return type;
}

void types_init(Engine *engine) {
  static const struct {
    const char *name;
    uint32_t bits;
  } floats[] = {{"f16", 16}, {"bf16", 16},  {"f32", 32},     {"f64", 64},
                {"f80", 80}, {"f128", 128}, {"ppcf128", 128}};
  add_type(engine, "", (TypeInfo){0});
  add_type(engine, "ch", (TypeInfo){.kind = KIND_CHAIN});
  add_type(engine, "glue", (TypeInfo){.kind = KIND_OPAQUE, .bits = 32});
  type_int(engine, 1);
  for (uint32_t bits = 8; bits <= 64; bits *= 2) type_int(engine, bits);
  for (size_t i = 0; i < COUNT_OF(floats); i++)
    add_type(engine, floats[i].name, (TypeInfo){.kind = KIND_FLOAT, .bits = floats[i].bits});
}

static MapEntry *shape_entry(Engine *engine, Type element, uint32_t size) {
  return map_entry(&engine->pool, &engine->types_by_shape, (uint64_t)element << 32 | size);
}

Type type_int(Engine *engine, uint32_t bits) {
  if (!bits || bits > MAX_INT_BITS)
    fail(&engine->context, "i%u: an integer has 1 to %d bits", bits, MAX_INT_BITS);
  MapEntry *entry = shape_entry(engine, TYPE_NONE, bits);
  if (entry->value) return (Type)entry->value;
  char name[16];
  snprintf(name, sizeof name, "i%u", bits);
  entry->value = add_type(engine, name, (TypeInfo){.kind = KIND_INT, .bits = bits});
  return (Type)entry->value;
}

Type type_vector(Engine *engine, Type element, uint32_t lanes) {
  if (!lanes || lanes > MAX_LANES || !type_is(engine, element, KIND_INT | KIND_FLOAT))
    fail(&engine->context, "a vector has 1 to %d integers or floats, not %u of %s", MAX_LANES,
         lanes, type_name(engine, element));
  MapEntry *entry = shape_entry(engine, element, lanes);
  if (entry->value) return (Type)entry->value;
  char name[32];
  snprintf(name, sizeof name, "v%u%s", lanes, type_name(engine, element));
  TypeInfo info = {.kind = type_is(engine, element, KIND_INT) ? KIND_INT_VECTOR : KIND_FLOAT_VECTOR,
                   .element = element,
                   .lanes = lanes,
                   .bits = lanes * type_bits(engine, element)};
  entry->value = add_type(engine, name, info);
  return (Type)entry->value;
}

Type type_find(Engine *engine, Symbol name) {
  Type known = (Type)map_get(&engine->types_by_name, name).value;
  const char *text = symbol_text(engine, name);
  if (known || !name || !isdigit((unsigned char)text[1]) || text[1] == '0') return known;
  char *rest;
  unsigned long size = strtoul(text + 1, &rest, 10);
  if (text[0] == 'i' && !*rest && size <= MAX_INT_BITS) return type_int(engine, (uint32_t)size);
  if (text[0] != 'v' || *rest == 'v' || size > MAX_LANES) return TYPE_NONE;
  Type element = type_find(engine, intern(engine, rest));
  if (!type_is(engine, element, KIND_INT | KIND_FLOAT)) return TYPE_NONE;
  return type_vector(engine, element, (uint32_t)size);
}

Type type_declare(Engine *engine, Symbol name) {
  Type type = type_find(engine, name);
  return type ? type : add_type(engine, symbol_text(engine, name), (TypeInfo){.kind = KIND_OPAQUE});
}

bool type_is_legal(const Engine *engine, Type type) {
  vec_each(legal, &engine->legal_types)
    if (*legal == type) return true;
  return false;
}

/* The narrowest legal integer type of at least that many bits, or TYPE_NONE. */
static Type legal_int(const Engine *engine, uint32_t bits) {
  Type best = TYPE_NONE;
  vec_each(legal, &engine->legal_types) {
    if (!type_is(engine, *legal, KIND_INT) || type_bits(engine, *legal) < bits) continue;
    if (!best || type_bits(engine, *legal) < type_bits(engine, best)) best = *legal;
  }
  return best;
}

bool type_is_split(const Engine *engine, Type type) {
  uint32_t bits = type_bits(engine, type);
  return type_is(engine, type, KIND_INT) && !(bits & (bits - 1)) && !legal_int(engine, bits) &&
         legal_int(engine, 1);
}

Type type_promoted(Engine *engine, Type type) {
  if (!type_is(engine, type, KIND_INT) || !legal_int(engine, 1)) return TYPE_NONE;
  uint32_t bits = type_bits(engine, type);
  Type promoted = legal_int(engine, bits);
  if (!promoted) promoted = type_int(engine, 1U << (32 - __builtin_clz(bits - 1)));
  return promoted == type ? TYPE_NONE : promoted;
}
