/* The Lua binding.
 *
 * Lua and the core both raise errors by longjmp, and neither may jump over the other's frames. So
 * the core calls Lua only through lua_pcall, and Lua calls the core only under a guard. */
#ifndef RW_BIND_BIND_H
#define RW_BIND_BIND_H

#include <lauxlib.h>
#include <lua.h>

#include "api/api.h"
#include "bind/interrupt.h"
#include "match/match.h"

#define RULES_TYPE "rewrite.rules"
#define GRAPH_TYPE "rewrite.graph"
#define FUNCTION_TYPE "rewrite.function"
#define NODE_TYPE "rewrite.node"
/* These are tables. */
#define RULE_TYPE "rewrite.rule"
#define DEFINITION_TYPE "rewrite.definition"
#define STATS_TYPE "rewrite.stats"

typedef struct LuaHost {
  Host host;
  Engine *engine;
  lua_State *lua; /* the thread that last called in */
  Match *match;   /* that a function is being called for, or NULL */
} LuaHost;

/* The user value of a rules object is the list of its engine's Lua functions, the parser first.
 * When the rules are changed, the object gets another engine and another list. */
typedef struct RulesBox {
  Engine *engine;
  bool is_owner;
} RulesBox;

/* The user values of a graph are its rules object, and the Lua functions of its own engine. */
typedef struct GraphBox {
  Module *module; /* NULL once it is gone */
  bool is_owner;
  uint32_t readers; /* the calls in progress that need it to stay as it is */
} GraphBox;

/* A function, or a value in one. The user value is the graph. */
typedef struct NodeBox {
  rw_value value;
  uint32_t generation;
} NodeBox;

RW_API int luaopen_rewrite_core(lua_State *lua);
/* Opens the standard libraries, and lets `require` find ours. It may raise an error. */
void bind_prepare_state(lua_State *lua);

/* Each adds the methods of its objects, and any functions of its own to the module on the stack. */
void bind_open_rules(lua_State *lua);
void bind_open_graphs(lua_State *lua);
void bind_open_nodes(lua_State *lua);
void bind_open_multiclasses(lua_State *lua);
void bind_open_diagnostics(lua_State *lua);
void bind_open_system(lua_State *lua);
void bind_open_interpreter(lua_State *lua);
void bind_open_verifier(lua_State *lua);
void bind_open_instructions(lua_State *lua);
void bind_open_descriptions(lua_State *lua);
void bind_open_search(lua_State *lua);
/* Makes the metatable "rewrite.NAME". The methods, to which Lua code may add, are the field NAME of
 * the module on the stack, and the upvalue of each metamethod. The metatable is `metatables.NAME`.
 */
void bind_new_class(lua_State *lua, const char *name, const luaL_Reg *metamethods,
                    const luaL_Reg *methods);

/* Makes `lua` the thread on which the engine calls Lua back. Any Lua code may have changed that. */
void bind_enter(lua_State *lua, const Engine *engine);
/* Each does that too. */
Engine *check_rules(lua_State *lua, int index);
Module *check_graph(lua_State *lua, int index);
Function *check_function(lua_State *lua, int index);
rw_value check_node(lua_State *lua, int index);

/* `fallback` is NULL if the argument must be given. */
Stage check_stage(lua_State *lua, int index, const char *fallback);

/* Pushes a new object, with nothing in it yet. */
RulesBox *push_rules(lua_State *lua);
GraphBox *push_graph(lua_State *lua, int rules);
void push_function_object(lua_State *lua, int graph, Function *function);
void push_node(lua_State *lua, int graph, rw_value value);
void push_attribute(lua_State *lua, const Engine *engine, Attr attribute);
/* Pushes a table of what the names are bound to. */
void push_bindings(lua_State *lua, int graph, const Match *match, NameList names);

/* Pops an object, and records it as the one for `pointer` without keeping it alive: a graph for a
 * module, and the list of Lua functions for an engine. */
void bind_remember(lua_State *lua, const void *pointer);
/* Pushes that object, or nil. */
int bind_recall(lua_State *lua, const void *pointer);

/* Raises the engine's last error. */
int bind_raise(lua_State *lua, const Engine *engine);
/* Runs `compute` in the core, then pushes what `push` returns, which gets `data` as its argument
 * while the pool is still alive. Raises the error of either. If argument 1 is a graph, nothing can
 * change or free it meanwhile. */
void push_computed(lua_State *lua, Engine *engine, void (*compute)(void *data, Pool *pool),
                   lua_CFunction push, void *data);
/* Pushes the text that `write` adds, or raises its error. */
void push_text(lua_State *lua, Engine *engine, void (*write)(Text *out, void *data), void *data);

/* Loads the files that rewrite.loader read, at `index`, into the rules object at `rules`. */
bool bind_load(lua_State *lua, int rules, int index);
/* Converts the value at `index`, appending its functions to the list at `functions`. `file` is the
 * name and text of where it was written. */
const Datum *datum_from_lua(lua_State *lua, int index, int functions, Engine *engine, Source file);
LuaHost *lua_host_new(Engine *engine, lua_State *lua);

/* Each sets a field of the table on top of the stack. */

void bind_set_strings(lua_State *lua, const char *key, const char *const *strings, uint32_t count);

static inline void bind_set_string(lua_State *lua, const char *key, const char *value) {
  lua_pushstring(lua, value);
  lua_setfield(lua, -2, key);
}

static inline void bind_set_boolean(lua_State *lua, const char *key, bool value) {
  lua_pushboolean(lua, value);
  lua_setfield(lua, -2, key);
}

static inline void bind_set_integer(lua_State *lua, const char *key, lua_Integer value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, key);
}

static inline void bind_set_number(lua_State *lua, const char *key, lua_Number value) {
  lua_pushnumber(lua, value);
  lua_setfield(lua, -2, key);
}

#endif
