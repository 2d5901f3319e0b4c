/* A Lua state of our own, for the program and for hosts written in C. */
#include <limits.h>
#include <lualib.h>

#include "bind/bind.h"

int luaopen_lpeg(lua_State *lua);

void bind_prepare_state(lua_State *lua) {
  static const char entry[] = "rewrite/init.lua";
  static const char *const names[] = {"lua/rewrite/init.lua", "share/lua/5.4/rewrite/init.lua",
                                      NULL};
  luaL_openlibs(lua);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  /* Not a static table: a sanitizer would keep that, and so LPeg, in the module for stock Lua. */
  lua_pushcfunction(lua, luaopen_lpeg);
  lua_setfield(lua, -2, "lpeg");
  lua_pushcfunction(lua, luaopen_rewrite_core);
  lua_setfield(lua, -2, "rewrite.core");
  lua_pop(lua, 1);

  char path[PATH_MAX];
  if (!find_own_file(NULL, names, path)) return;
  path[strlen(path) - strlen(entry)] = '\0';
  lua_getglobal(lua, "package");
  lua_pushfstring(lua, "%s?.lua;%s?/init.lua;", path, path);
  lua_getfield(lua, -2, "path");
  lua_concat(lua, 2);
  lua_setfield(lua, -2, "path");
  lua_pop(lua, 1);
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  (void)old_size;
  const Context *context = data;
  return block || size ? context->allocator(context->allocator_data, block, size) : NULL;
}

static void close_state(Engine *engine) {
  lua_close(engine->owned);
}

typedef struct Request {
  Engine *engine;
  const char *const *rules;
  size_t count;
  const char *text; /* of the one file, if it is in memory */
} Request;

static int load_request(lua_State *lua) {
  const Request *request = lua_touserdata(lua, 1);
  bind_prepare_state(lua);
  lua_getglobal(lua, "require");
  lua_pushliteral(lua, "rewrite.loader");
  lua_call(lua, 1, 2);
  request->engine->loader_path = lua_tostring(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &request->engine->loader_path); /* keeps the string */
  lua_getfield(lua, -1, "read");
  lua_newtable(lua);
  for (size_t i = 0; i < request->count; i++) {
    lua_pushstring(lua, request->rules[i]);
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
  lua_pushstring(lua, request->text);
  lua_call(lua, 2, 1);
  int files = lua_gettop(lua);
  push_rules(lua)->engine = request->engine;
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, request->engine);
  return bind_load(lua, files + 1, files) ? 0 : bind_raise(lua, request->engine);
}

static bool load(Request *request) {
  Engine *engine = request->engine;
  if (!engine) return false;
  API_BEGIN(engine, false);
  if (engine->owned || engine->rules->host)
    fail(&engine->context, "this engine has its rules already");
  lua_State *lua = engine->owned = lua_newstate(allocate, &engine->context);
  if (!lua) fail_out_of_memory(&engine->context);
  engine->finalize = close_state;
  lua_pushcfunction(lua, load_request);
  lua_pushlightuserdata(lua, request);
  int status = lua_pcall(lua, 1, 0, 0);
  if (status != LUA_OK && (status == LUA_ERRMEM || lua_type(lua, -1) != LUA_TSTRING))
    fail_out_of_memory(&engine->context);
  if (status != LUA_OK) fail_verbatim(&engine->context, lua_tostring(lua, -1));
  API_END(engine);
  return true;
}

bool rw_load(rw_engine *engine, const char *const *rules, size_t count) {
  return load(&(Request){engine, rules, count});
}

bool rw_load_text(rw_engine *engine, const char *name, const char *lua) {
  return load(&(Request){engine, &name, 1, lua});
}
