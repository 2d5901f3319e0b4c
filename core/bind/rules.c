/* Rules objects: an engine each. */
#include "bind/bind.h"
#include "export/export.h"

Engine *check_rules(lua_State *lua, int index) {
  Engine *engine = ((RulesBox *)luaL_checkudata(lua, index, RULES_TYPE))->engine;
  if (!engine)
    luaL_error(lua, "these rules are gone");
  else
    bind_enter(lua, engine);
  return engine;
}

RulesBox *push_rules(lua_State *lua) {
  RulesBox *box = lua_newuserdatauv(lua, sizeof *box, 1);
  *box = (RulesBox){0};
  luaL_setmetatable(lua, RULES_TYPE);
  return box;
}

/* The loader gives its files as lists, which can be read without allocating. */
enum { FILE_NAME = 1, FILE_TEXT, FILE_TABLE, FILE_INCLUDES };
enum { LOAD_FILES = 1, LOAD_MEANINGS, LOAD_FUNCTIONS, LOAD_ACCEPTS_UNKNOWN };

/* Pops the file. */
static RuleFile convert_file(lua_State *lua, int functions, Engine *engine) {
  int file = lua_gettop(lua);
  for (int i = FILE_NAME; i <= FILE_INCLUDES; i++) lua_rawgeti(lua, file, i);
  Source source = {lua_tostring(lua, file + FILE_NAME)};
  source.bytes = lua_tolstring(lua, file + FILE_TEXT, &source.length);
  RuleFile converted = {datum_from_lua(lua, file + FILE_TABLE, functions, engine, source)};
  for (lua_Integer i = 1; lua_rawgeti(lua, file + FILE_INCLUDES, i) == LUA_TNUMBER;
       i++, lua_pop(lua, 1))
    vec_push(&engine->pool, &converted.includes, (uint32_t)lua_tointeger(lua, -1) - 1);
  lua_settop(lua, file - 1);
  return converted;
}

/* The loader's list lies unpacked above `base`. */
static bool try_load(lua_State *lua, int base, Engine *engine) {
  API_BEGIN(engine, false);
  uint32_t count = (uint32_t)lua_rawlen(lua, base + LOAD_FILES);
  RuleFile *files = NEW_ARRAY(pool_scratch(&engine->context), RuleFile, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(lua, base + LOAD_FILES, i + 1);
    files[i] = convert_file(lua, base + LOAD_FUNCTIONS, engine);
  }
  lua_pushvalue(lua, base + LOAD_MEANINGS);
  const Datum *meanings = convert_file(lua, base + LOAD_FUNCTIONS, engine).table;
  rules_load(engine, &lua_host_new(engine, lua)->host, files, count, meanings);
  engine->rules->accepts_unknown = lua_toboolean(lua, base + LOAD_ACCEPTS_UNKNOWN);
  API_END(engine);
  return true;
}

bool bind_load(lua_State *lua, int rules, int index) {
  Engine *engine = check_rules(lua, rules);
  luaL_checkstack(lua, 2 * LUA_MINSTACK, NULL);
  int base = lua_gettop(lua);
  for (int i = LOAD_FILES; i <= LOAD_ACCEPTS_UNKNOWN; i++) lua_rawgeti(lua, index, i);
  lua_pushvalue(lua, base + LOAD_FUNCTIONS);
  lua_setiuservalue(lua, rules, 1);
  lua_pushvalue(lua, base + LOAD_FUNCTIONS);
  bind_remember(lua, engine);
  bool is_loaded = try_load(lua, base, engine);
  lua_settop(lua, base);
  return is_loaded;
}

static int load(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 1);
  RulesBox *box = push_rules(lua);
  *box = (RulesBox){rw_engine_new(NULL, NULL), true};
  if (!box->engine) return luaL_error(lua, "error: out of memory");
  return bind_load(lua, 2, 1) ? 1 : bind_raise(lua, box->engine);
}

static int collect(lua_State *lua) {
  RulesBox *box = luaL_checkudata(lua, 1, RULES_TYPE);
  if (box->is_owner) rw_engine_free(box->engine);
  box->engine = NULL;
  return 0;
}

static int set_features(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  return rw_set_features(engine, luaL_checkstring(lua, 2)) ? 0 : bind_raise(lua, engine);
}

static int has_target(lua_State *lua) {
  lua_pushboolean(lua, rw_has_target(check_rules(lua, 1)));
  return 1;
}

static int count_rules(lua_State *lua) {
  lua_pushinteger(lua, (lua_Integer)rw_rule_count(check_rules(lua, 1)));
  return 1;
}

static int owns(lua_State *lua) {
  lua_pushboolean(lua, check_rules(lua, 1) == check_graph(lua, 2)->engine);
  return 1;
}

typedef struct Export {
  Engine *engine;
  const char *name;
} Export;

static void write_export(Text *out, void *data) {
  const Export *export = data;
  write_c(out, export->engine, export->name);
}

static int export_c(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  push_text(lua, engine, write_export, &(Export){engine, luaL_optstring(lua, 2, NULL)});
  return 1;
}

/* Gives the first object the engine of the second, with the features that the first had set. */
static int exchange(lua_State *lua) {
  Engine *old = check_rules(lua, 1);
  Engine *fresh = check_rules(lua, 2);
  if (old->context.guard) return luaL_error(lua, "rules cannot be changed while they are running");
  if (!rw_set_features(fresh, symbol_text(old, old->rules->feature_overrides)))
    return bind_raise(lua, fresh);
  ((RulesBox *)lua_touserdata(lua, 1))->engine = fresh;
  ((RulesBox *)lua_touserdata(lua, 2))->engine = old;
  lua_getiuservalue(lua, 1, 1);
  lua_getiuservalue(lua, 2, 1);
  lua_setiuservalue(lua, 1, 1);
  lua_setiuservalue(lua, 2, 1);
  return 0;
}

void bind_open_rules(lua_State *lua) {
  static const luaL_Reg metamethods[] = {{"__gc", collect}, {"__len", count_rules}, {0}};
  static const luaL_Reg methods[] = {{"set_features", set_features},
                                     {"has_target", has_target},

                                     {"export_c", export_c},
                                     {0}};
  bind_new_class(lua, RULES_TYPE, metamethods, methods);
  luaL_setfuncs(lua, (luaL_Reg[]){{"load", load}, {"exchange", exchange}, {"owns", owns}, {0}}, 0);
}
