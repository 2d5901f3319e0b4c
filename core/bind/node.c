/* Function and node objects. They keep their graph alive, and know when it has moved on. */
#include "bind/bind.h"
#include "text/text.h"

static void push_box(lua_State *lua, int graph, rw_value value, const char *type) {
  graph = lua_absindex(lua, graph);
  NodeBox *box = lua_newuserdatauv(lua, sizeof *box, 1);
  *box = (NodeBox){value, value.function->generation};
  luaL_setmetatable(lua, type);
  lua_pushvalue(lua, graph);
  lua_setiuservalue(lua, -2, 1);
}

void push_function_object(lua_State *lua, int graph, Function *function) {
  push_box(lua, graph, (rw_value){function}, FUNCTION_TYPE);
}

void push_node(lua_State *lua, int graph, rw_value value) {
  if (value.function)
    push_box(lua, graph, value, NODE_TYPE);
  else
    lua_pushnil(lua);
}

static const NodeBox *check_box(lua_State *lua, int index, const char *type) {
  const NodeBox *box = luaL_checkudata(lua, index, type);
  lua_getiuservalue(lua, index, 1);
  check_graph(lua, lua_gettop(lua));
  lua_pop(lua, 1);
  return box;
}

Function *check_function(lua_State *lua, int index) {
  return check_box(lua, index, FUNCTION_TYPE)->value.function;
}

rw_value check_node(lua_State *lua, int index) {
  const NodeBox *box = check_box(lua, index, NODE_TYPE);
  if (box->generation != box->value.function->generation)
    luaL_error(lua, "this node is from an earlier stage of its graph, and is gone");
  return box->value;
}

/* Pushes a value of the same graph as argument 1, or raises the error that left none. */
static int push_made(lua_State *lua, const Function *function, rw_value value) {
  if (!value.function) return bind_raise(lua, function->graph.engine);
  lua_getiuservalue(lua, 1, 1);
  push_node(lua, -1, value);
  return 1;
}

static int make_argument(lua_State *lua) {
  Function *function = check_function(lua, 1);
  return push_made(lua, function, rw_make_argument(function, luaL_optstring(lua, 2, "i32")));
}

static int make_constant(lua_State *lua) {
  Function *function = check_function(lua, 1);
  return push_made(
      lua, function,
      rw_make_constant(function, luaL_optstring(lua, 3, "i32"), luaL_checkinteger(lua, 2)));
}

static int make_node(lua_State *lua) {
  Function *function = check_function(lua, 1);
  Template template = {luaL_checkstring(lua, 2), .count = (uint32_t)lua_gettop(lua) - 2};
  HostValue *operands = lua_newuserdatauv(lua, template.count * sizeof *operands, 0);
  for (int i = 0; i < (int)template.count; i++) {
    if (lua_type(lua, i + 3) == LUA_TNUMBER) {
      operands[i] = (HostValue){.integer = luaL_checkinteger(lua, i + 3)};
      continue;
    }
    rw_value operand = check_node(lua, i + 3);
    luaL_argcheck(lua, operand.function == function, i + 3, "a node of another function");
    operands[i] = (HostValue){operand.id};
  }
  template.operands = operands;
  return push_made(lua, function, function_make(function, template));
}

static int make_return(lua_State *lua) {
  Function *function = check_function(lua, 1);
  int count = lua_gettop(lua) - 1;
  rw_value *values = lua_newuserdatauv(lua, (size_t)count * sizeof *values, 0);
  for (int i = 0; i < count; i++) values[i] = check_node(lua, i + 2);
  return rw_make_return(function, values, (size_t)count) ? 0
                                                         : bind_raise(lua, function->graph.engine);
}

static int get_name(lua_State *lua) {
  lua_pushstring(lua, rw_function_name(check_function(lua, 1)));
  return 1;
}

static bool append_id(void *data, rw_value node) {
  ValueList *list = data;
  list->at[list->count++] = node.id;
  return true;
}

static int get_nodes(lua_State *lua) {
  Function *function = check_function(lua, 1);
  lua_getiuservalue(lua, 1, 1);
  ValueList ids = {lua_newuserdatauv(lua, function->graph.nodes.count * sizeof(Value), 0)};
  if (!rw_function_walk(function, append_id, &ids)) return bind_raise(lua, function->graph.engine);
  lua_createtable(lua, (int)ids.count, 0);
  for (uint32_t i = 0; i < ids.count; i++) {
    push_node(lua, -3, (rw_value){function, ids.at[i]});
    lua_rawseti(lua, -2, i + 1);
  }
  return 1;
}

typedef struct Attribute {
  const Engine *engine;
  Attr id;
} Attribute;

static void write_attribute(Text *out, void *data) {
  const Attribute *attribute = data;
  write_attr(out, attribute->engine, attribute->id);
}

void push_attribute(lua_State *lua, const Engine *engine, Attr attribute) {
  AttrInfo info = attr_info(engine, attribute);
  AttrList items = attr_items(engine, attribute);
  luaL_checkstack(lua, LUA_MINSTACK, NULL);
  switch (info.kind) {
  case ATTR_ABSENT: lua_pushnil(lua); break;
  case ATTR_INT: lua_pushinteger(lua, info.value); break;
  case ATTR_TYPE: lua_pushstring(lua, type_name(engine, (Type)info.value)); break;
  case ATTR_TEXT:
    lua_pushlstring(lua, symbol_text(engine, (Symbol)info.value),
                    symbol_length(engine, (Symbol)info.value));
    break;
  case ATTR_LIST:
    lua_createtable(lua, (int)items.count, 0);
    for (uint32_t i = 0; i < items.count; i++) {
      push_attribute(lua, engine, items.at[i]);
      lua_rawseti(lua, -2, i + 1);
    }
    break;
  default: push_text(lua, (Engine *)engine, write_attribute, &(Attribute){engine, attribute});
  }
}

static void push_attributes(lua_State *lua, rw_value value) {
  const Graph *graph = &value.function->graph;
  lua_newtable(lua);
  vec_each(name, &value_op_info(graph, value_node(graph, value.id))->attr_names) {
    const char *key = symbol_text(graph->engine, *name);
    push_attribute(lua, graph->engine, value_attribute(value, key));
    lua_setfield(lua, -2, key);
  }
}

static void push_flags(lua_State *lua, rw_value value) {
  lua_newtable(lua);
  for (unsigned i = 0; i < NAMED_FLAG_COUNT; i++) {
    if (!rw_value_has_flag(value, flag_name(i))) continue;
    lua_pushboolean(lua, true);
    lua_setfield(lua, -2, flag_name(i));
  }
}

static void push_related(lua_State *lua, rw_value value, size_t count,
                         rw_value (*get)(rw_value, size_t)) {
  lua_getiuservalue(lua, 1, 1);
  lua_createtable(lua, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    push_node(lua, -2, get(value, i));
    lua_rawseti(lua, -2, (lua_Integer)i + 1);
  }
}

static void push_leaf_value(lua_State *lua, rw_value value) {
  const Graph *graph = &value.function->graph;
  OpId op = value_op(graph, value.id);
  int64_t integer;
  if (!rw_value_integer(value, &integer))
    lua_pushnil(lua);
  else if (op == OP_COND_CODE)
    lua_pushstring(lua, cond_code_name((CondCode)integer));
  else if (op == OP_VALUE_TYPE)
    lua_pushstring(lua, type_name(graph->engine, (Type)integer));
  else
    lua_pushinteger(lua, integer);
}

static int index_node(lua_State *lua) {
  rw_value value = check_node(lua, 1);
  if (lua_isinteger(lua, 2)) {
    lua_getiuservalue(lua, 1, 1);
    push_node(lua, -1, rw_value_operand(value, (size_t)lua_tointeger(lua, 2) - 1));
    return 1;
  }
  const char *key = luaL_checkstring(lua, 2);
  if (!strcmp(key, "op"))
    lua_pushstring(lua, rw_value_op(value));
  else if (!strcmp(key, "type"))
    lua_pushstring(lua, rw_value_type(value));
  else if (!strcmp(key, "id"))
    lua_pushinteger(lua, value.id);
  else if (!strcmp(key, "index"))
    lua_pushinteger(lua, (lua_Integer)rw_value_index(value));
  else if (!strcmp(key, "value"))
    push_leaf_value(lua, value);
  else if (!strcmp(key, "attrs"))
    push_attributes(lua, value);
  else if (!strcmp(key, "flags"))
    push_flags(lua, value);
  else if (!strcmp(key, "operands"))
    push_related(lua, value, rw_value_operand_count(value), rw_value_operand);
  else if (!strcmp(key, "results"))
    push_related(lua, value, rw_value_result_count(value), rw_value_result);
  else
    lua_getfield(lua, lua_upvalueindex(1), key);
  return 1;
}

static int count_operands(lua_State *lua) {
  lua_pushinteger(lua, (lua_Integer)rw_value_operand_count(check_node(lua, 1)));
  return 1;
}

static int are_equal(lua_State *lua) {
  const NodeBox *a = luaL_testudata(lua, 1, NODE_TYPE);
  const NodeBox *b = luaL_testudata(lua, 2, NODE_TYPE);
  lua_pushboolean(lua, a && b && a->value.function == b->value.function &&
                           a->value.id == b->value.id && a->generation == b->generation);
  return 1;
}

typedef struct Picture {
  rw_value value;
  unsigned depth;
} Picture;

static void write_picture(Text *out, void *data) {
  const Picture *picture = data;
  write_value(out, &picture->value.function->graph, picture->value.id, picture->depth);
}

static int show(lua_State *lua) {
  enum { USUAL_DEPTH = 3, MAX_DEPTH = 16 };
  Picture picture = {check_node(lua, 1), (unsigned)luaL_optinteger(lua, 2, USUAL_DEPTH)};
  luaL_argcheck(lua, picture.depth <= MAX_DEPTH, 2, "at most 16 levels");
  push_text(lua, picture.value.function->graph.engine, write_picture, &picture);
  return 1;
}

typedef struct Query {
  const Builtin *builtin;
  Match *match;
  int64_t node, answer;
  bool has_answer;
} Query;

static void answer_query(void *data) {
  Query *query = data;
  query->has_answer =
      query->builtin->call(query->builtin, query->match, &query->node, &query->answer);
}

/* A function of the condition language, whose name is the upvalue, as a method. */
static int ask(lua_State *lua) {
  rw_value value = check_node(lua, 1);
  Engine *engine = value.function->graph.engine;
  const char *name = lua_tostring(lua, lua_upvalueindex(1));
  Query query = {builtin_find(engine, name, NULL), ((LuaHost *)engine->rules->host)->match,
                 value.id};
  if (!query.match || query.match->function != value.function)
    return luaL_error(lua, "%s can only be asked of the graph that a rule's function is called for",
                      name);
  if (!protect(&engine->context, answer_query, &query)) return bind_raise(lua, engine);
  if (!query.has_answer)
    lua_pushnil(lua);
  else if (query.builtin->result == SORT_BOOLEAN)
    lua_pushboolean(lua, query.answer != 0);
  else
    lua_pushinteger(lua, query.answer);
  return 1;
}

void bind_open_nodes(lua_State *lua) {
  static const luaL_Reg function_methods[] = {{"name", get_name},
                                              {"nodes", get_nodes},
                                              {"argument", make_argument},
                                              {"constant", make_constant},
                                              {"node", make_node},
                                              {"ret", make_return},
                                              {0}};
  static const luaL_Reg metamethods[] = {{"__index", index_node},
                                         {"__len", count_operands},
                                         {"__eq", are_equal},
                                         {"__tostring", show},
                                         {0}};
  static const char *const queries[] = {"width", "one_use", "known_zero", "known_one", "sign_bits"};
  bind_new_class(lua, FUNCTION_TYPE, (luaL_Reg[]){{0}}, function_methods);
  bind_new_class(lua, NODE_TYPE, metamethods, (luaL_Reg[]){{"show", show}, {0}});
  lua_getfield(lua, -1, "node");
  for (size_t i = 0; i < COUNT_OF(queries); i++) {
    lua_pushstring(lua, queries[i]);
    lua_pushcclosure(lua, ask, 1);
    lua_setfield(lua, -2, queries[i]);
  }
  lua_pop(lua, 1);
}
