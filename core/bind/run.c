/* The interpreter, for lua/rewrite/run.lua. */
#include "bind/bind.h"
#include "machine/machine.h"
#include "run/invoke.h"

enum { GRAPH = 1, FUNCTION, ARGUMENTS, MEMORY, MAX_STEPS, ARBITRARY, WRITE, ALLOCATED };

typedef struct Request {
  lua_State *lua;
  const Module *module;
  Invocation invocation;
} Request;

static int call_write(lua_State *lua) {
  lua_pushlstring(lua, lua_touserdata(lua, 2), (size_t)lua_tointeger(lua, 3));
  lua_replace(lua, 2);
  lua_call(lua, 2, 0);
  return 0;
}

static void write_output(void *host, const char *bytes, size_t length) {
  const Request *request = host;
  lua_State *lua = request->lua;
  lua_pushcfunction(lua, call_write);
  lua_pushvalue(lua, WRITE);
  lua_pushlightuserdata(lua, (void *)bytes);
  lua_pushinteger(lua, (lua_Integer)length);
  if (lua_pcall(lua, 3, 0, 0) != LUA_OK)
    fail(&request->module->engine->context, "cannot write the program's output");
  bind_enter(lua, request->module->engine);
}

static int do_nothing(lua_State *lua) {
  (void)lua;
  return 0;
}

/* A Lua host interrupts by a hook that raises an error, and any call lets the hook run. */
static bool is_interrupted(void *host) {
  lua_State *lua = ((Request *)host)->lua;
  lua_pushcfunction(lua, do_nothing);
  return lua_pcall(lua, 0, 0, 0) != LUA_OK;
}

/* The table keeps the strings alive. */
static StringList read_strings(lua_State *lua, int table, Pool *pool) {
  StringList strings = {0};
  for (lua_Integer i = 1; lua_rawgeti(lua, table, i) == LUA_TSTRING; i++, lua_pop(lua, 1))
    vec_push(pool, &strings, lua_tostring(lua, -1));
  lua_pop(lua, 1);
  return strings;
}

static void run(void *data, Pool *pool) {
  Request *request = data;
  require_sound_graph(request->module);
  request->invocation.arguments = read_strings(request->lua, ARGUMENTS, pool);
  request->invocation.memory = read_strings(request->lua, MEMORY, pool);
  invoke(request->module, &request->invocation, pool);
}

static int push_report(lua_State *lua) {
  const Request *request = lua_touserdata(lua, 1);
  const Invocation *invocation = &request->invocation;
  const Engine *engine = request->module->engine;
  lua_newtable(lua);
  bind_set_strings(lua, "results", invocation->results.at, invocation->results.count);
  bind_set_strings(lua, "types", invocation->types.at, invocation->types.count);
  bind_set_strings(lua, "memory", invocation->memory.at, invocation->memory.count);
  if (invocation->outcome.kind == RUN_EXITED)
    bind_set_integer(lua, "status", invocation->outcome.status);
  lua_newtable(lua);
  vec_each(op, &engine->ops) {
    uint64_t count = interpreter_count(invocation->interpreter, (*op)->id);
    Symbol name = (*op)->id < GENERIC_OP_COUNT ? (*op)->name : (*op)->line_name;
    if (count && !((*op)->properties & OP_LEAF))
      bind_set_integer(lua, symbol_text(engine, name), (lua_Integer)count);
  }
  lua_setfield(lua, -2, "counts");
  return 1;
}

static int interpret(lua_State *lua) {
  Request request = {lua, check_graph(lua, GRAPH), {luaL_optstring(lua, FUNCTION, NULL)}};
  luaL_checktype(lua, ARGUMENTS, LUA_TTABLE);
  luaL_checktype(lua, MEMORY, LUA_TTABLE);
  luaL_checktype(lua, WRITE, LUA_TFUNCTION);
  request.invocation.options = (RunOptions){(uint64_t)luaL_optinteger(lua, MAX_STEPS, 0),
                                            (uint64_t)luaL_optinteger(lua, ARBITRARY, 0), &request,
                                            write_output, is_interrupted};
  if (lua_toboolean(lua, ALLOCATED)) request.invocation.call = machine_simulate;
  push_computed(lua, request.module->engine, run, push_report, &request);
  return 1;
}

void bind_open_interpreter(lua_State *lua) {
  lua_pushcfunction(lua, interpret);
  lua_setfield(lua, -2, "interpret");
}
