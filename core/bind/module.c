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
  lua_pop(lua, 1);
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

static int push_bytes(lua_State *lua) {
  const Text *text = lua_touserdata(lua, 1);
  lua_pushlstring(lua, text->bytes, text->length);
  return 1;
}

static bool try_push_text(lua_State *lua, Engine *engine, void (*write)(Text *, void *),
                          void *data) {
  API_BEGIN(engine, false);
  Text text = {.pool = pool_scratch(&engine->context)};
  write(&text, data);
  lua_pushcfunction(lua, push_bytes);
  lua_pushlightuserdata(lua, &text);
  if (lua_pcall(lua, 1, 1, 0) != LUA_OK) fail_out_of_memory(&engine->context);
  API_END(engine);
  return true;
}

void push_text(lua_State *lua, Engine *engine, void (*write)(Text *out, void *data), void *data) {
  if (!try_push_text(lua, engine, write, data)) bind_raise(lua, engine);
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
  bind_open_system(lua);
  return 1;
}
