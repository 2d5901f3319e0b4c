/* Lua tables as plain data. Nothing here can raise a Lua error, as it runs under a guard. */
#include <stdlib.h>

#include "bind/bind.h"

enum { MAX_DEPTH = 100 };

typedef struct Converter {
  lua_State *lua;
  Engine *engine;
  int functions;
  Map *origins; /* the files that rules were imported from, by the address of their Lua table */
} Converter;

static void convert(const Converter *converter, Datum *datum, unsigned depth);

static Symbol string_at(const Converter *converter, int index) {
  size_t length;
  const char *bytes = lua_tolstring(converter->lua, index, &length);
  return intern_bytes(converter->engine, bytes, length);
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const Datum *)a)->key, ((const Datum *)b)->key);
}

static DatumFile *keep_file(Engine *engine, Source file) {
  Pool *pool = &engine->pool;
  file.name = pool_copy(pool, file.name, strlen(file.name) + 1);
  if (file.bytes) file.bytes = pool_copy(pool, file.bytes, file.length + 1);
  DatumFile *kept = NEW(pool, DatumFile);
  *kept = (DatumFile){&engine->context, file, pool, NEW(pool, struct WordIndex *)};
  return kept;
}

/* The file whose name and text are listed in the table on top of the stack. */
static const DatumFile *origin_file(const Converter *converter, const Datum *record) {
  lua_State *lua = converter->lua;
  Engine *engine = converter->engine;
  MapEntry *entry = map_entry(&engine->pool, converter->origins, (uintptr_t)lua_topointer(lua, -1));
  if (entry->pointer) return entry->pointer;
  if (!lua_istable(lua, -1) || lua_rawgeti(lua, -1, 1) != LUA_TSTRING ||
      lua_rawgeti(lua, -2, 2) != LUA_TSTRING)
    datum_fail(record, "a key must be a name or a position in a list");
  Source source = {lua_tostring(lua, -2)};
  source.bytes = lua_tolstring(lua, -1, &source.length);
  entry->pointer = keep_file(engine, source);
  lua_pop(lua, 2);
  return entry->pointer;
}

/* Counts the entries. A multiclass leaves the line of its call under the key `true`, and an import
 * the rule's own file under `false`. */
static void measure(const Converter *converter, Datum *table) {
  lua_State *lua = converter->lua;
  lua_Integer last_item = 0;
  uint32_t items = 0;
  uint32_t fields = 0;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    if (lua_type(lua, -2) == LUA_TSTRING) {
      fields++;
    } else if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) > 0) {
      items++;
      last_item = MAX(last_item, lua_tointeger(lua, -2));
    } else if (lua_isboolean(lua, -2) && lua_toboolean(lua, -2)) {
      table->line = (uint32_t)lua_tointeger(lua, -1);
    } else if (lua_isboolean(lua, -2)) {
      table->file = origin_file(converter, table);
    } else {
      datum_fail(table, "a key must be a name or a position in a list");
    }
  }
  for (lua_Integer i = 1; i < last_item && last_item != items; i++, lua_pop(lua, 1))
    if (lua_rawgeti(lua, -1, i) == LUA_TNIL)
      datum_fail(table, "item %lld of this list is nil; is a name misspelt?", (long long)i);
  table->item_count = items;
  table->field_count = fields;
}

static int append_function(lua_State *lua) {
  lua_rawseti(lua, 1, (lua_Integer)lua_rawlen(lua, 1) + 1);
  return 0;
}

static void keep_function(const Converter *converter, Datum *datum) {
  lua_State *lua = converter->lua;
  lua_pushcfunction(lua, append_function);
  lua_pushvalue(lua, converter->functions);
  lua_pushvalue(lua, -3);
  if (lua_pcall(lua, 2, 0, 0) != LUA_OK) fail_out_of_memory(&converter->engine->context);
  datum->integer = (int64_t)lua_rawlen(lua, converter->functions);
}

/* Gives the fields their keys, in order, and leaves each one's value on the stack, at `integer`. */
static void push_fields(const Converter *converter, const Datum *table, Datum *fields) {
  enum { FEW = 16 };
  lua_State *lua = converter->lua;
  int index = lua_gettop(lua);
  if (table->field_count > INT32_MAX / 2 ||
      !lua_checkstack(lua, (int)table->field_count + LUA_MINSTACK))
    fail_out_of_memory(&converter->engine->context);
  Datum *next = fields;
  for (lua_pushnil(lua); lua_next(lua, index);) {
    if (lua_type(lua, -2) != LUA_TSTRING) {
      lua_pop(lua, 1);
      continue;
    }
    const char *key = symbol_text(converter->engine, string_at(converter, -2));
    lua_insert(lua, -2);
    Datum *field = next++;
    for (; table->field_count <= FEW && field > fields && strcmp(field[-1].key, key) > 0; field--)
      *field = field[-1];
    field->key = key;
    field->integer = lua_gettop(lua) - 1;
  }
  if (table->field_count > FEW) qsort(fields, table->field_count, sizeof *fields, compare_keys);
}

/* The fields are sorted before their values are converted, as those point back at them. */
static void convert_table(const Converter *converter, Datum *table, unsigned depth) {
  lua_State *lua = converter->lua;
  Engine *engine = converter->engine;
  if (depth > MAX_DEPTH) datum_fail(table, "this table holds itself, or is nested too deeply");
  if (!lua_checkstack(lua, LUA_MINSTACK)) fail_out_of_memory(&engine->context);
  measure(converter, table);
  uint32_t count = table->item_count + table->field_count;
  Datum *items = NEW_ARRAY(&engine->pool, Datum, count);
  Datum *fields = items + table->item_count;
  for (uint32_t i = 0; i < count; i++)
    items[i] = (Datum){DATUM_BOOLEAN, .file = table->file, .parent = table};
  table->items = items;
  int first_value = lua_gettop(lua) + 1;
  if (table->field_count) push_fields(converter, table, fields);
  for (uint32_t i = 0; i < count; i++) {
    if (i < table->item_count)
      lua_rawgeti(lua, first_value - 1, i + 1);
    else
      lua_pushvalue(lua, (int)items[i].integer);
    items[i].integer = 0;
    convert(converter, &items[i], depth + 1);
    lua_pop(lua, 1);
  }
  lua_settop(lua, first_value - 1);
}

static void convert(const Converter *converter, Datum *datum, unsigned depth) {
  lua_State *lua = converter->lua;
  int is_integer;
  switch (lua_type(lua, -1)) {
  case LUA_TBOOLEAN: datum->integer = lua_toboolean(lua, -1); break;
  case LUA_TNUMBER:
    datum->integer = lua_tointegerx(lua, -1, &is_integer);
    if (!is_integer) datum_fail(datum, "expected an integer, not %g", lua_tonumber(lua, -1));
    datum->kind = DATUM_INTEGER;
    break;
  case LUA_TSTRING:
    datum->integer = string_at(converter, -1);
    datum->string = symbol_text(converter->engine, (Symbol)datum->integer);
    datum->kind = DATUM_STRING;
    break;
  case LUA_TFUNCTION:
    keep_function(converter, datum);
    datum->kind = DATUM_FUNCTION;
    break;
  case LUA_TTABLE:
    datum->kind = DATUM_TABLE;
    convert_table(converter, datum, depth);
    break;
  default: datum_fail(datum, "a rule file cannot hold a %s", luaL_typename(lua, -1));
  }
}

const Datum *datum_from_lua(lua_State *lua, int index, int functions, Engine *engine, Source file) {
  Datum *datum = NEW(&engine->pool, Datum);
  *datum = (Datum){DATUM_BOOLEAN, .file = keep_file(engine, file)};
  Converter converter = {lua, engine, lua_absindex(lua, functions), &(Map){0}};
  lua_pushvalue(lua, index);
  convert(&converter, datum, 0);
  lua_pop(lua, 1);
  return datum;
}
