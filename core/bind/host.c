/* Calling Lua from the core: LPeg, and the functions in rules. */
#include <stdlib.h>

#include "bind/bind.h"

enum { PARSER_INDEX = 1 };

typedef struct Call {
  LuaHost *host;
  const Datum *datum;
  Grammar grammar;
  const NameList *names;
  Match *match;
  GraphBox *borrowed;
  HostValue *values;
  uint32_t count;
  int64_t integer;
  bool is_condition, outcome;
} Call;

/* Returns NULL, or the error, which is then on top of the stack. */
static const char *try_call(Call *call, lua_CFunction body) {
  LuaHost *host = call->host;
  lua_State *lua = host->lua;
  if (!lua_checkstack(lua, LUA_MINSTACK)) return "not enough memory";
  lua_pushcfunction(lua, body);
  lua_pushlightuserdata(lua, call);
  int status = lua_pcall(lua, 1, LUA_MULTRET, 0);
  host->lua = lua;
  if (status == LUA_OK) return NULL;
  return lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error that is not a string";
}

/* Returns a copy of the error, and cuts Lua's stack back to `top`. Fails if memory ran out. */
static const char *take_error(const LuaHost *host, const char *error, int top) {
  Context *context = &host->engine->context;
  if (!strcmp(error, "not enough memory")) fail_out_of_memory(context);
  error = pool_copy(pool_scratch(context), error, strlen(error) + 1);
  lua_settop(host->lua, top);
  return error;
}

static void push_function(lua_State *lua, const Call *call, lua_Integer index) {
  /* Only a finalizer can still hold rules that the collector has forgotten. */
  if (bind_recall(lua, call->host->engine) == LUA_TNIL) luaL_error(lua, "these rules are gone");
  lua_rawgeti(lua, -1, index);
  lua_remove(lua, -2);
}

static int call_parser(lua_State *lua) {
  const Call *call = lua_touserdata(lua, 1);
  push_function(lua, call, PARSER_INDEX);
  lua_pushlstring(lua, call->datum->string,
                  symbol_length(call->host->engine, datum_symbol(call->datum)));
  lua_pushboolean(lua, call->grammar == GRAMMAR_CONDITION);
  lua_call(lua, 2, LUA_MULTRET);
  return lua_gettop(lua) - 1;
}

/* lua/rewrite/grammar.lua says what the parser returns. */
static void parse(Host *base, const Datum *string, Grammar grammar, Pool *pool, TokenList *tokens) {
  LuaHost *host = (LuaHost *)base;
  lua_State *lua = host->lua;
  int below = lua_gettop(lua);
  const char *error = try_call(&(Call){host, string, grammar}, call_parser);
  if (error) {
    char *message;
    error = take_error(host, error, below);
    size_t position = strtoul(error, &message, 10);
    if (position) datum_fail_at(string, position - 1, "%s", message + 1);
    datum_fail(string, "this is too large or too deeply nested to parse: %s", error);
  }
  for (int i = below + 1, top = lua_gettop(lua); i <= top; i++) {
    lua_Integer kind = lua_tointeger(lua, i);
    Token token = {(SyntaxKind)llabs(kind)};
    if (kind > 0 && i == top) break; /* with no token, LPeg returns where the match ended */
    if (kind > 0) token.start = (uint32_t)lua_tointeger(lua, ++i) - 1;
    if (kind > 0) token.end = (uint32_t)lua_tointeger(lua, ++i) - 1;
    vec_push(pool, tokens, token);
  }
  lua_settop(lua, below);
}

static _Noreturn void fail_call(const Call *call, const char *cause) {
  const Match *match = call->match;
  const Rule *rule = match && match->variant ? match->variant->form->rule : NULL;
  if (!rule) datum_fail(call->datum, "this function failed: %s", cause);
  datum_fail(call->datum, "this function of rule %s failed: %s",
             symbol_text(match->engine, rule->name), cause);
}

static void run(Call *call, lua_CFunction body) {
  LuaHost *host = call->host;
  Match *outer = host->match;
  int top = lua_gettop(host->lua);
  Function *function = call->match ? call->match->function : &(Function){0};
  bool was_being_matched = function->is_being_matched;
  bool took_result = function->takes_result;
  host->match = call->match;
  function->is_being_matched = call->is_condition;
  function->takes_result = !call->is_condition;
  const char *error = try_call(call, body);
  function->is_being_matched = was_being_matched;
  function->takes_result = took_result;
  host->match = outer;
  if (call->borrowed) call->borrowed->module = NULL;
  if (error) fail_call(call, take_error(host, error, top));
  lua_settop(host->lua, top);
}

static bool truth_of(lua_State *lua) {
  if (!lua_isnil(lua, -1) && !lua_isboolean(lua, -1))
    luaL_error(lua, "a condition must return a boolean, not a %s", luaL_typename(lua, -1));
  return lua_toboolean(lua, -1);
}

static int64_t integer_of(lua_State *lua, const char *expected) {
  int is_integer = 0;
  int64_t integer = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointegerx(lua, -1, &is_integer) : 0;
  if (!is_integer)
    luaL_error(lua, "it must return %s, not %s", expected, luaL_tolstring(lua, -1, NULL));
  return integer;
}

static int call_on_integer(lua_State *lua) {
  Call *call = lua_touserdata(lua, 1);
  push_function(lua, call, call->datum->integer);
  lua_pushinteger(lua, call->integer);
  lua_call(lua, 1, 1);
  call->integer = call->is_condition ? truth_of(lua) : integer_of(lua, "an integer");
  return 0;
}

static int64_t apply(Host *host, const Datum *function, int64_t argument, bool is_condition) {
  Call call = {(LuaHost *)host, function, .integer = argument, .is_condition = is_condition};
  run(&call, call_on_integer);
  return call.integer;
}

/* A graph that a C host owns is lent to Lua for one call. The registry keeps the loan alive until
 * it is ended, whatever the function does. */
static void push_graph_of(lua_State *lua, Call *call) {
  Module *module = call->match->function->module;
  if (bind_recall(lua, module) != LUA_TNIL) return;
  lua_rawgetp(lua, LUA_REGISTRYINDEX, call->host->engine); /* the rules object; see embed.c */
  GraphBox *loan = push_graph(lua, -1);
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, call->host);
  loan->module = module;
  call->borrowed = loan;
}

static void push_binding(lua_State *lua, int graph, const Match *match, const Term *term) {
  Value value = match->values[term->index];
  if (term->kind == TERM_ATTRIBUTE) {
    push_attribute(lua, match->engine, value);
  } else if (term->kind == TERM_REST) {
    lua_newtable(lua);
    for (uint32_t i = (uint32_t)term->integer; i < node_operands(match->graph, value).count; i++) {
      push_node(lua, graph, (rw_value){match->function, node_operand(match->graph, value, i)});
      lua_rawseti(lua, -2, i - term->integer + 1);
    }
  } else if (op_plain_twin(value_op(match->graph, value)) == OP_CONSTANT &&
             type_bits(match->engine, value_type(match->graph, value)) <= 64) {
    lua_pushinteger(lua, node_integer(match->graph, value));
  } else {
    push_node(lua, graph, (rw_value){match->function, value});
  }
}

void push_bindings(lua_State *lua, int graph, const Match *match, NameList names) {
  lua_createtable(lua, 0, (int)names.count);
  vec_each(name, &names) {
    push_binding(lua, graph, match, name->term);
    lua_setfield(lua, -2, symbol_text(match->engine, name->name));
  }
}

/* The function gets the bindings, and the function object in which to build. */
static void call_on_bindings(lua_State *lua, Call *call) {
  const Match *match = call->match;
  push_graph_of(lua, call);
  int graph = lua_gettop(lua);
  push_function(lua, call, call->datum->integer);
  push_bindings(lua, graph, match, *call->names);
  push_function_object(lua, graph, match->function);
  lua_call(lua, 2, 1);
}

static int call_condition(lua_State *lua) {
  Call *call = lua_touserdata(lua, 1);
  call_on_bindings(lua, call);
  call->outcome = truth_of(lua);
  return 0;
}

/* A rule that reads a constant wider than 64 bits does not match. */
static bool reads_wide_constant(const Match *match, const HostFunction *function) {
  vec_each(name, &function->names)
    if (term_is_constant(name->term) &&
        type_bits(match->engine, value_type(match->graph, match->values[name->term->index])) > 64)
      return true;
  return false;
}

static bool test(Host *host, const HostFunction *function, Match *match) {
  if (reads_wide_constant(match, function)) return false;
  Call call = {(LuaHost *)host, function->datum, .names = &function->names, match,
               .is_condition = true};
  run(&call, call_condition);
  return call.outcome;
}

static HostValue returned_value(lua_State *lua, const Call *call) {
  if (!luaL_testudata(lua, -1, NODE_TYPE))
    return (HostValue){.integer = integer_of(lua, "a node, an integer, a list of those, or nil")};
  rw_value value = check_node(lua, -1);
  if (value.function != call->match->function)
    luaL_error(lua, "it returned a node of another graph");
  return (HostValue){value.id};
}

static int call_result(lua_State *lua) {
  Call *call = lua_touserdata(lua, 1);
  call_on_bindings(lua, call);
  call->outcome = lua_toboolean(lua, -1);
  if (!call->outcome || !call->count) return 0;
  if (lua_istable(lua, -1)) {
    if (lua_rawlen(lua, -1) != call->count)
      luaL_error(lua, "it must return %d values", (int)call->count);
    for (uint32_t i = 0; i < call->count; i++, lua_pop(lua, 1)) {
      lua_rawgeti(lua, -1, i + 1);
      call->values[i] = returned_value(lua, call);
    }
    return 0;
  }
  HostValue first = returned_value(lua, call);
  if (call->count > 1 &&
      (!first.node || graph_at(call->match->graph, first.node)->result_count < call->count))
    luaL_error(lua, "it must return a list of %d values", (int)call->count);
  for (uint32_t i = 0; i < call->count; i++)
    call->values[i] = (HostValue){first.node + i, first.integer};
  return 0;
}

static bool make(Host *host, const HostFunction *function, Match *match, HostValue *values,
                 uint32_t count) {
  if (reads_wide_constant(match, function)) return false;
  Call call = {(LuaHost *)host, function->datum,  .names = &function->names,
               match,           .values = values, count};
  run(&call, call_result);
  return call.outcome;
}

LuaHost *lua_host_new(Engine *engine, lua_State *lua) {
  LuaHost *host = NEW(&engine->pool, LuaHost);
  *host = (LuaHost){{parse, apply, test, make}, engine, lua};
  return host;
}
