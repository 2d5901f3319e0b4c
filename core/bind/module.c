/* The module `rewrite.core`, and what its parts share. */
#include "bind/bind.h"

#define OBJECTS "rewrite.objects"

void bind_new_class(lua_State *lua, const char *name, const luaL_Reg *metamethods,
                    const luaL_Reg *methods) {
  luaL_newmetatable(lua, name);
  lua_newtable(lua);
  luaL_setfuncs(lua, methods, 0);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -3, "__index");
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -4, strchr(name, '.') + 1);
  luaL_setfuncs(lua, metamethods, 1);
  luaL_getsubtable(lua, -2, "metatables");
  lua_insert(lua, -2);
  lua_setfield(lua, -2, strchr(name, '.') + 1);
  lua_pop(lua, 1);
}

void bind_enter(lua_State *lua, const Engine *engine) {
  if (engine->rules->host) ((LuaHost *)engine->rules->host)->lua = lua;
}

Stage check_stage(lua_State *lua, int index, const char *fallback) {
  static const char *const stages[] = {"read", "combine", "lower", "select", NULL};
  return (Stage)luaL_checkoption(lua, index, fallback, stages);
}

void bind_remember(lua_State *lua, const void *pointer) {
  lua_getfield(lua, LUA_REGISTRYINDEX, OBJECTS);
  lua_insert(lua, -2);
  lua_rawsetp(lua, -2, pointer);
  lua_pop(lua, 1);
}

int bind_recall(lua_State *lua, const void *pointer) {
  lua_getfield(lua, LUA_REGISTRYINDEX, OBJECTS);
  int type = lua_rawgetp(lua, -1, pointer);
  lua_remove(lua, -2);
  return type;
}

int bind_raise(lua_State *lua, const Engine *engine) {
  luaL_checkstack(lua, 1, NULL);
  lua_pushstring(lua, rw_error(engine));
  return lua_error(lua);
}

static bool try_push(lua_State *lua, Engine *engine, void (*compute)(void *, Pool *),
                     lua_CFunction push, void *data) {
  API_BEGIN(engine, false);
  compute(data, pool_scratch(&engine->context));
  lua_pushcfunction(lua, push);
  lua_pushlightuserdata(lua, data);
  int status = lua_pcall(lua, 1, 1, 0);
  if (status == LUA_ERRRUN && lua_type(lua, -1) == LUA_TSTRING)
    fail_verbatim(&engine->context, lua_tostring(lua, -1));
  if (status != LUA_OK) fail_out_of_memory(&engine->context);
  API_END(engine);
  return true;
}

void push_computed(lua_State *lua, Engine *engine, void (*compute)(void *data, Pool *pool),
                   lua_CFunction push, void *data) {
  GraphBox *graph = luaL_testudata(lua, 1, GRAPH_TYPE);
  if (graph) graph->readers++;
  bool is_pushed = try_push(lua, engine, compute, push, data);
  if (graph) graph->readers--;
  if (!is_pushed) bind_raise(lua, engine);
}

typedef struct Writing {
  void (*write)(Text *out, void *data);
  void *data;
  Text text;
} Writing;

static void write_text(void *data, Pool *pool) {
  Writing *writing = data;
  writing->text.pool = pool;
  writing->write(&writing->text, writing->data);
}

static int push_bytes(lua_State *lua) {
  const Writing *writing = lua_touserdata(lua, 1);
  lua_pushlstring(lua, writing->text.bytes, writing->text.length);
  return 1;
}

void push_text(lua_State *lua, Engine *engine, void (*write)(Text *out, void *data), void *data) {
  push_computed(lua, engine, write_text, push_bytes, &(Writing){write, data});
}

void bind_set_strings(lua_State *lua, const char *key, const char *const *strings, uint32_t count) {
  lua_createtable(lua, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    lua_pushstring(lua, strings[i]);
    lua_rawseti(lua, -2, i + 1);
  }
  lua_setfield(lua, -2, key);
}

int luaopen_rewrite_core(lua_State *lua) {
  luaL_checkversion(lua);
  if (!luaL_getsubtable(lua, LUA_REGISTRYINDEX, OBJECTS)) {
    lua_createtable(lua, 0, 1);
    bind_set_string(lua, "__mode", "v");
    lua_setmetatable(lua, -2);
  }
  lua_newtable(lua);
  bind_set_string(lua, "version", RW_VERSION);
  bind_open_rules(lua);
  bind_open_graphs(lua);
  bind_open_nodes(lua);
  bind_open_multiclasses(lua);
  bind_open_diagnostics(lua);
  bind_open_system(lua);
  bind_open_interpreter(lua);
  bind_open_verifier(lua);
  bind_open_instructions(lua);
  bind_open_descriptions(lua);
  bind_open_search(lua);
  return 1;
}
