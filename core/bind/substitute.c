/* The inner loops of multiclasses. They are in C because every start-up runs them thousands of
 * times; lua/rewrite/multiclass.lua has the rest. */
#include <ctype.h>

#include "bind/bind.h"

/* `arguments` maps each parameter to its value, or to itself if the value is nil. */
enum { VALUE = 1, ARGUMENTS, MAX_DEPTH = 100 };

/* If a declared `<param>` starts here, pushes its argument and returns its end. */
static const char *push_argument(lua_State *lua, const char *opening) {
  const char *end = opening + 1;
  while (isalnum((unsigned char)*end) || *end == '_') end++;
  if (*end != '>') return NULL;
  lua_pushlstring(lua, opening + 1, (size_t)(end - opening - 1));
  if (lua_rawget(lua, ARGUMENTS) != LUA_TNIL) return end + 1;
  lua_pop(lua, 1);
  return NULL;
}

/* Turns the argument on top of the stack into text. */
static void spell_argument(lua_State *lua, const char *opening, const char *end) {
  if (lua_istable(lua, -1) || lua_isfunction(lua, -1)) {
    const char *fault = lua_rawequal(lua, -1, ARGUMENTS)
                            ? "was given no value"
                            : "is not text, so it must be a whole string";
    lua_pushfstring(lua, "the multiclass's %s %s",
                    lua_pushlstring(lua, opening, (size_t)(end - opening)), fault);
    lua_error(lua);
  }
  luaL_tolstring(lua, -1, NULL);
  lua_remove(lua, -2);
}

/* These replace the value on top of the stack by its instance. */

static void substitute_string(lua_State *lua) {
  size_t length;
  const char *text = lua_tolstring(lua, -1, &length);
  const char *rest = text;
  int pieces = 0;
  for (const char *opening = strchr(text, '<'); opening; opening = strchr(opening + 1, '<')) {
    const char *end = push_argument(lua, opening);
    if (!end) continue;
    if (opening == text && end == text + length) {
      if (lua_rawequal(lua, -1, ARGUMENTS)) lua_pop(lua, 1), lua_pushnil(lua);
      lua_remove(lua, -2);
      return;
    }
    spell_argument(lua, opening, end);
    lua_pushlstring(lua, rest, (size_t)(opening - rest));
    lua_insert(lua, -2);
    luaL_checkstack(lua, 4, "too many parameters in one string");
    pieces += 2;
    rest = end;
  }
  if (!pieces) return;
  lua_pushlstring(lua, rest, (size_t)(text + length - rest));
  lua_concat(lua, pieces + 1);
  lua_remove(lua, -2);
}

static void substitute_value(lua_State *lua, int depth);

static void substitute_table(lua_State *lua, int depth) {
  enum { USUAL_FIELDS = 4 };
  luaL_checkstack(lua, LUA_MINSTACK, NULL);
  int original = lua_gettop(lua);
  lua_createtable(lua, (int)lua_rawlen(lua, original), depth == 1 ? USUAL_FIELDS : 0);
  for (lua_pushnil(lua); lua_next(lua, original);) {
    substitute_value(lua, depth + 1);
    lua_pushvalue(lua, -2);
    substitute_value(lua, depth + 1);
    lua_insert(lua, -2);
    lua_rawset(lua, original + 1);
  }
  lua_remove(lua, original);
}

static void substitute_value(lua_State *lua, int depth) {
  if (lua_type(lua, -1) == LUA_TSTRING)
    substitute_string(lua);
  else if (!lua_istable(lua, -1))
    return;
  else if (depth > MAX_DEPTH)
    luaL_error(lua, "a multiclass holds itself, or is nested too deeply");
  else
    substitute_table(lua, depth);
}

static int substitute(lua_State *lua) {
  luaL_checktype(lua, ARGUMENTS, LUA_TTABLE);
  lua_pushvalue(lua, VALUE);
  substitute_value(lua, 0);
  return 1;
}

/* The line that the main function of the named chunk has reached, if it is running. */
static int get_top_level_line(lua_State *lua) {
  const char *source = luaL_optstring(lua, 1, NULL);
  lua_Debug frame;
  for (int level = 1; source && lua_getstack(lua, level, &frame); level++) {
    if (!lua_getinfo(lua, "S", &frame) || frame.linedefined || strcmp(frame.source, source) != 0)
      continue;
    lua_getinfo(lua, "l", &frame);
    lua_pushinteger(lua, frame.currentline);
    return 1;
  }
  return 0;
}

void bind_open_multiclasses(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"substitute", substitute}, {"top_level_line", get_top_level_line}, {0}};
  luaL_setfuncs(lua, functions, 0);
}
