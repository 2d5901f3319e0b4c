/* Runs scripts/precompile.lua, so that building needs Lua's library but not its interpreter. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int main(int count, char **arguments) {
  lua_State *lua = luaL_newstate();
  if (count < 2 || !lua) return 2;
  luaL_openlibs(lua);
  int status = luaL_loadfile(lua, "scripts/precompile.lua");
  lua_pushstring(lua, arguments[1]);
  lua_newtable(lua);
  for (int i = 2; i < count; i++) {
    lua_pushstring(lua, arguments[i]);
    lua_rawseti(lua, -2, i - 1);
  }
  status = status == LUA_OK ? lua_pcall(lua, 2, 0, 0) : (lua_pop(lua, 2), status);
  if (status != LUA_OK) fprintf(stderr, "precompile: %s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return status != LUA_OK || fflush(stdout);
}
