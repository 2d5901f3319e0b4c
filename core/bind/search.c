/* Matching without rewriting, for lua/rewrite/inspect.lua. */
#include "match/search.h"

#include "bind/bind.h"

enum { GRAPH = 1, PLACE, PATTERN, WHEN, STAGE, MATCHES, LIMIT };

typedef struct Finding {
  Search search;
  lua_State *lua;
  const Match *match;
  NameList names;
  bool has_failed; /* and then Lua's error is on top of the stack */
} Finding;

/* Takes the graph, the list of matches and the finding. */
static int append_match(lua_State *lua) {
  const Finding *finding = lua_touserdata(lua, 3);
  const Match *match = finding->match;
  push_bindings(lua, 1, match, finding->names);
  push_node(lua, 1, (rw_value){match->function, match->root});
  lua_setfield(lua, -2, "root");
  if (!finding->search.query.pattern)
    bind_set_integer(lua, "rule", match->variant->form->rule->number + 1);
  lua_rawseti(lua, 2, (lua_Integer)lua_rawlen(lua, 2) + 1);
  return 0;
}

static bool found(void *data, const Match *match, NameList names) {
  Finding *finding = data;
  lua_State *lua = finding->lua;
  finding->match = match;
  finding->names = names;
  lua_pushcfunction(lua, append_match);
  lua_pushvalue(lua, GRAPH);
  lua_pushvalue(lua, MATCHES);
  lua_pushlightuserdata(lua, finding);
  finding->has_failed = lua_pcall(lua, 3, 0, 0) != LUA_OK;
  bind_enter(lua, match->engine);
  return !finding->has_failed && (lua_Integer)lua_rawlen(lua, MATCHES) != lua_tointeger(lua, LIMIT);
}

static void run(void *data) {
  const Search *search = data;
  require_unbroken_graph(search->where.function->module);
  search_run(search);
}

/* Takes a node or a function, and then the arguments from PATTERN on. */
static int search(lua_State *lua) {
  rw_value where =
      luaL_testudata(lua, 1, NODE_TYPE) ? check_node(lua, 1) : (rw_value){check_function(lua, 1)};
  lua_getiuservalue(lua, 1, 1);
  lua_insert(lua, GRAPH);
  lua_settop(lua, LIMIT);
  luaL_checktype(lua, MATCHES, LUA_TTABLE);
  rw_query query = {lua_tostring(lua, PATTERN), lua_tostring(lua, WHEN),
                    (rw_stage)check_stage(lua, STAGE, "read")};
  Finding finding = {{query, where, found, &finding}, lua};
  Engine *engine = where.function->graph.engine;
  GraphBox *graph = lua_touserdata(lua, GRAPH);
  graph->readers++;
  bool is_done = protect(&engine->context, run, &finding.search);
  graph->readers--;
  if (!is_done) return bind_raise(lua, engine);
  return finding.has_failed ? lua_error(lua) : 0;
}

void bind_open_search(lua_State *lua) {
  lua_pushcfunction(lua, search);
  lua_setfield(lua, -2, "search");
}
