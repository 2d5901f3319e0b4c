/* Graph objects. */
#include "bind/bind.h"

Module *check_graph(lua_State *lua, int index) {
  Module *module = ((GraphBox *)luaL_checkudata(lua, index, GRAPH_TYPE))->module;
  if (!module)
    luaL_error(lua, "this graph is gone");
  else
    bind_enter(lua, module->engine);
  return module;
}

static Module *check_unread_graph(lua_State *lua, int index) {
  Module *module = check_graph(lua, index);
  if (((GraphBox *)lua_touserdata(lua, index))->readers) luaL_error(lua, "the graph is being read");
  return module;
}

GraphBox *push_graph(lua_State *lua, int rules) {
  rules = lua_absindex(lua, rules);
  GraphBox *box = lua_newuserdatauv(lua, sizeof *box, 2);
  *box = (GraphBox){0};
  luaL_setmetatable(lua, GRAPH_TYPE);
  lua_pushvalue(lua, rules);
  lua_setiuservalue(lua, -2, 1);
  return box;
}

/* Fills the new object on top of the stack. */
static int own(lua_State *lua, const Engine *engine, Module *module) {
  if (!module) return bind_raise(lua, engine);
  *(GraphBox *)lua_touserdata(lua, -1) = (GraphBox){module, true};
  bind_recall(lua, engine);
  lua_setiuservalue(lua, -2, 2);
  lua_pushvalue(lua, -1);
  bind_remember(lua, module);
  /* The collector cannot see the graph's memory, so it is told to work as if it could. */
  size_t nodes = 0;
  vec_each(function, &module->functions) nodes += (*function)->graph.nodes.count;
  if (lua_gc(lua, LUA_GCISRUNNING))
    lua_gc(lua, LUA_GCSTEP, (int)MIN(8 + nodes * sizeof(Node) / 1024, 1U << 20));
  return 1;
}

static int parse(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  size_t length;
  const char *bytes = luaL_checklstring(lua, 2, &length);
  const char *name = luaL_optstring(lua, 3, "<input>");
  push_graph(lua, 1);
  return own(lua, engine, rw_graph_parse(engine, name, bytes, length));
}

static int read_file(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  const char *path = luaL_checkstring(lua, 2);
  push_graph(lua, 1);
  return own(lua, engine, rw_graph_read(engine, path));
}

static int new_graph(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  push_graph(lua, 1);
  return own(lua, engine, rw_graph_new(engine));
}

static int get_rules(lua_State *lua) {
  check_graph(lua, 1);
  lua_getiuservalue(lua, 1, 1);
  return 1;
}

static int copy(lua_State *lua) {
  const Module *module = check_graph(lua, 1);
  get_rules(lua);
  push_graph(lua, -1);
  return own(lua, module->engine, rw_graph_copy(module));
}

static int release(lua_State *lua) {
  GraphBox *box = luaL_checkudata(lua, 1, GRAPH_TYPE);
  if (!box->is_owner || !box->module) return 0;
  Module *module = check_unread_graph(lua, 1);
  if (module->is_busy) return luaL_error(lua, "the graph is being rewritten");
  box->module = NULL;
  lua_pushnil(lua);
  bind_remember(lua, module);
  rw_graph_free(module);
  return 0;
}

typedef struct Hook {
  lua_State *lua;
  const rw_rewrite *rewrite;
  bool has_failed;
} Hook;

enum {
  GRAPH_ARGUMENT = 1,
  STAGE_ARGUMENT,
  LIMIT_ARGUMENT,
  HOOK_ARGUMENT,
  RECORD_ARGUMENT,
  EXPLAIN_ARGUMENT,
  ANNOTATE_ARGUMENT,
  COVER_ARGUMENT,
  HOOK_ERROR
};

static int call_hook(lua_State *lua) {
  const rw_rewrite *rewrite = ((const Hook *)lua_touserdata(lua, 1))->rewrite;
  lua_pushinteger(lua, (lua_Integer)rewrite->rule + 1);
  push_node(lua, 2, rewrite->before);
  push_node(lua, 2, rewrite->after);
  lua_call(lua, 3, 0);
  return 0;
}

static bool on_rewrite(void *data, const rw_rewrite *rewrite) {
  Hook *hook = data;
  lua_State *lua = hook->lua;
  hook->rewrite = rewrite;
  lua_pushcfunction(lua, call_hook);
  lua_pushlightuserdata(lua, hook);
  lua_pushvalue(lua, GRAPH_ARGUMENT);
  lua_pushvalue(lua, HOOK_ARGUMENT);
  hook->has_failed = lua_pcall(lua, 3, 0, 0) != LUA_OK;
  if (hook->has_failed) lua_replace(lua, HOOK_ERROR);
  bind_enter(lua, rewrite->before.function->graph.engine);
  return !hook->has_failed;
}

static int advance(lua_State *lua) {
  static const char *const covers[] = {"first", "cheapest", NULL};
  Module *module = check_unread_graph(lua, GRAPH_ARGUMENT);
  Stage last = check_stage(lua, STAGE_ARGUMENT, "select");
  lua_settop(lua, HOOK_ERROR);
  lua_getfield(lua, LUA_REGISTRYINDEX, INTERRUPT_KEY);
  Hook hook = {lua};
  rw_options options = {.skip_from = (rw_stage)((last + 1) % STAGE_COUNT),
                        .has_limit = !lua_isnil(lua, LIMIT_ARGUMENT),
                        .record = lua_toboolean(lua, RECORD_ARGUMENT),
                        .explain = luaL_optstring(lua, EXPLAIN_ARGUMENT, NULL),
                        .annotate = lua_toboolean(lua, ANNOTATE_ARGUMENT),
                        .cheapest_cover = luaL_checkoption(lua, COVER_ARGUMENT, "first", covers),
                        .max_rewrites = (uint64_t)luaL_optinteger(lua, LIMIT_ARGUMENT, 0),
                        .on_rewrite = lua_isnil(lua, HOOK_ARGUMENT) ? NULL : on_rewrite,
                        .data = &hook,
                        .interrupt = lua_touserdata(lua, -1)};
  if (rw_graph_apply(module, &options)) return 0;
  lua_settop(lua, HOOK_ERROR);
  return hook.has_failed ? lua_error(lua) : bind_raise(lua, module->engine);
}

typedef struct Emission {
  Module *module;
  const char *form;
} Emission;

static void write_emission(Text *out, void *data) {
  const Emission *emission = data;
  graph_write(emission->module, emission->form, out);
}

static int emit(lua_State *lua) {
  Module *module = check_graph(lua, 1);
  push_text(lua, module->engine, write_emission,
            &(Emission){module, luaL_optstring(lua, 2, "dag")});
  return 1;
}

static int get_stage(lua_State *lua) {
  lua_pushstring(lua, stage_name(check_graph(lua, 1)->stage));
  return 1;
}

static int get_stats(lua_State *lua) {
  rw_stats stats = rw_graph_stats(check_graph(lua, 1));
  lua_newtable(lua);
  luaL_setmetatable(lua, STATS_TYPE);
  lua_newtable(lua);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    bind_set_number(lua, stage_name(stage), stats.stage_ms[stage]);
  bind_set_number(lua, "schedule", stats.schedule_ms);
  bind_set_number(lua, "allocate", stats.allocate_ms);
  bind_set_number(lua, "emit", stats.emit_ms);
  lua_setfield(lua, -2, "ms");
  lua_newtable(lua);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++)
    bind_set_integer(lua, stage_name(stage), (lua_Integer)stats.rewrites[stage]);
  lua_setfield(lua, -2, "rewrites");
  return 1;
}

static int get_functions(lua_State *lua) {
  const Module *module = check_graph(lua, 1);
  lua_createtable(lua, (int)rw_function_count(module), 0);
  for (size_t i = 0; i < rw_function_count(module); i++) {
    push_function_object(lua, 1, rw_function_get(module, i));
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int add_function(lua_State *lua) {
  Module *module = check_unread_graph(lua, 1);
  Function *function = rw_function_new(module, luaL_optstring(lua, 2, "f"));
  if (!function) return bind_raise(lua, module->engine);
  push_function_object(lua, 1, function);
  return 1;
}

void bind_open_graphs(lua_State *lua) {
  static const luaL_Reg metamethods[] = {
      {"__gc", release}, {"__close", release}, {"__tostring", emit}, {0}};
  static const luaL_Reg methods[] = {{"copy", copy},
                                     {"emit", emit},
                                     {"stage", get_stage},
                                     {"stats", get_stats},
                                     {"rules", get_rules},
                                     {"functions", get_functions},
                                     {"add_function", add_function},
                                     {0}};
  static const luaL_Reg rules_methods[] = {
      {"parse", parse}, {"read", read_file}, {"new_graph", new_graph}, {0}};
  bind_new_class(lua, GRAPH_TYPE, metamethods, methods);
  bind_new_class(lua, STATS_TYPE, (luaL_Reg[]){{0}}, (luaL_Reg[]){{0}});
  lua_pushcfunction(lua, advance);
  lua_setfield(lua, -2, "advance");
  lua_getfield(lua, -1, "rules");
  luaL_setfuncs(lua, rules_methods, 0);
  lua_pop(lua, 1);
}
