/* The program. All that it does is in lua/rewrite/cli. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "bind/bind.h"

static int run(lua_State *lua) {
  char **arguments = lua_touserdata(lua, 1);
  bind_prepare_state(lua);
  lua_getglobal(lua, "require");
  lua_pushliteral(lua, "rewrite.cli");
  lua_call(lua, 1, 1);
  lua_newtable(lua);
  for (int i = 1; arguments[0] && arguments[i]; i++) {
    lua_pushstring(lua, arguments[i]);
    lua_rawseti(lua, -2, i);
  }
  lua_call(lua, 1, 1);
  return 1;
}

int main(int count, char **arguments) {
  (void)count;
  signal(SIGXFSZ, SIG_IGN); /* a write then fails, and is reported */
  /* The state is never closed, as exiting frees it faster. */
  static lua_State *volatile lua;
  lua = luaL_newstate();
  if (!lua) return EXIT_FAILURE;
  lua_pushcfunction(lua, run);
  lua_pushlightuserdata(lua, (void *)arguments);
  if (lua_pcall(lua, 1, 1, 0) == LUA_OK) return (int)lua_tointeger(lua, -1);
  fprintf(stderr, "rewrite: error: %s\n", lua_tostring(lua, -1));
  return EXIT_FAILURE;
}
