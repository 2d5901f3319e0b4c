/* Explanations and lint findings as Lua tables. */
#include "bind/bind.h"

static int get_explanation(lua_State *lua) {
  const rw_explanation *explanation = rw_graph_explanation(check_graph(lua, 1));
  if (!explanation) return 0;
  lua_newtable(lua);
  bind_set_integer(lua, "rule", (lua_Integer)explanation->rule + 1);
  bind_set_string(lua, "root", explanation->root);
  bind_set_integer(lua, "tried", (lua_Integer)explanation->tried);
  bind_set_integer(lua, "fired", (lua_Integer)explanation->fired);
  bind_set_integer(lua, "matches_in_input", (lua_Integer)explanation->matches_in_input);
  lua_newtable(lua);
  for (size_t i = 0; i < explanation->miss_count; i++) {
    const rw_miss *miss = &explanation->misses[i];
    lua_newtable(lua);
    bind_set_integer(lua, "rule", (lua_Integer)miss->rule + 1);
    bind_set_string(lua, "function", miss->function);
    if (miss->line) bind_set_integer(lua, "line", miss->line);
    bind_set_string(lua, "node", miss->node);
    bind_set_string(lua, "reason", miss->reason);
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
  lua_setfield(lua, -2, "misses");
  return 1;
}

static int append_finding(lua_State *lua) {
  const rw_finding *finding = lua_touserdata(lua, 2);
  lua_newtable(lua);
  bind_set_string(lua, "kind", finding->kind);
  bind_set_string(lua, "severity", finding->is_error ? "error" : "warning");
  bind_set_string(lua, "rule", finding->rule);
  bind_set_string(lua, "file", finding->file);
  if (finding->line) bind_set_integer(lua, "line", finding->line);
  bind_set_string(lua, "message", finding->message);
  bind_set_string(lua, "input", finding->input);
  bind_set_string(lua, "diagnostic", finding->diagnostic);
  lua_rawseti(lua, 1, (lua_Integer)lua_rawlen(lua, 1) + 1);
  return 0;
}

static bool visit_finding(void *lua, const rw_finding *finding) {
  lua_pushcfunction(lua, append_finding);
  lua_pushvalue(lua, 2);
  lua_pushlightuserdata(lua, (void *)finding);
  return lua_pcall(lua, 2, 0, 0) == LUA_OK;
}

static int lint(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  lua_settop(lua, 1);
  lua_newtable(lua);
  if (!rw_lint(engine, visit_finding, lua)) return bind_raise(lua, engine);
  lua_settop(lua, 2);
  return 1;
}

void bind_open_diagnostics(lua_State *lua) {
  lua_pushcfunction(lua, get_explanation);
  lua_setfield(lua, -2, "explanation");
  lua_getfield(lua, -1, "rules");
  lua_pushcfunction(lua, lint);
  lua_setfield(lua, -2, "lint");
  lua_pop(lua, 1);
}
