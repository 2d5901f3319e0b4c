/* Writes Lua modules as bytecode in C source, so that the program need not compile them at each
 * start. Usage: precompile PATH MODULE..., where PATH is searched before Lua's own. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static int write_bytes(lua_State *lua, const void *bytes, size_t size, void *data) {
  (void)lua, (void)data;
  for (size_t i = 0; i < size; i++) printf("\\%o", ((const unsigned char *)bytes)[i]);
  return 0;
}

static int precompile(lua_State *lua) {
  char **arguments = lua_touserdata(lua, 1);
  luaL_openlibs(lua);
  lua_getglobal(lua, "package");
  lua_getfield(lua, 2, "path");
  lua_pushfstring(lua, "%s;%s", arguments[1], lua_tostring(lua, 3));
  puts("#include \"bind/precompiled.h\"\nconst Precompiled precompiled_modules[] = {");
  for (char **name = arguments + 2; *name; name++, lua_settop(lua, 4)) {
    lua_getfield(lua, 2, "searchpath");
    lua_pushstring(lua, *name);
    lua_pushvalue(lua, 4);
    lua_call(lua, 2, 1);
    if (lua_isnil(lua, -1)) return luaL_error(lua, "cannot find the module %s", *name);
    if (luaL_loadfile(lua, lua_tostring(lua, -1)) != LUA_OK) return lua_error(lua);
    printf("PRECOMPILED(\"%s\", \"", *name);
    lua_dump(lua, write_bytes, NULL, 0);
    puts("\"),");
  }
  puts("{0}};");
  return 0;
}

int main(int count, char **arguments) {
  lua_State *lua = luaL_newstate();
  if (count < 2 || !lua) return 2;
  lua_pushcfunction(lua, precompile);
  lua_pushlightuserdata(lua, (void *)arguments);
  int status = lua_pcall(lua, 1, 0, 0);
  if (status != LUA_OK) fprintf(stderr, "precompile: %s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return status != LUA_OK || fflush(stdout);
}
