/* What a rule set holds, as Lua values: its rules, its names and its automata. */
#include "bind/bind.h"
#include "match/outline.h"

/* The rules object is argument 1. */
static void push_datum(lua_State *lua, const Datum *datum) {
  luaL_checkstack(lua, LUA_MINSTACK, NULL);
  switch (datum->kind) {
  case DATUM_BOOLEAN: lua_pushboolean(lua, datum->integer != 0); break;
  case DATUM_INTEGER: lua_pushinteger(lua, datum->integer); break;
  case DATUM_STRING: lua_pushstring(lua, datum->string); break;
  case DATUM_FUNCTION:
    lua_getiuservalue(lua, 1, 1);
    lua_rawgeti(lua, -1, datum->integer);
    lua_remove(lua, -2);
    break;
  case DATUM_TABLE:
    lua_createtable(lua, (int)datum->item_count, (int)datum->field_count);
    datum_each_item(item, datum) {
      push_datum(lua, item);
      lua_rawseti(lua, -2, item - datum->items + 1);
    }
    datum_each_field(field, datum) {
      push_datum(lua, field);
      lua_setfield(lua, -2, field->key);
    }
  }
}

static void set_origin(lua_State *lua, const Datum *record, uint32_t line) {
  bind_set_string(lua, "file", record->file->source.name);
  if (line) bind_set_integer(lua, "line", line);
  push_datum(lua, record);
  lua_setfield(lua, -2, "record");
}

static int get_rule(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  lua_Integer number = luaL_checkinteger(lua, 2);
  luaL_argcheck(lua, number > 0 && (size_t)number <= rw_rule_count(engine), 2, "no such rule");
  rw_rule rule;
  if (!rw_rule_get(engine, (size_t)number - 1, &rule)) return bind_raise(lua, engine);
  lua_createtable(lua, 0, 7);
  luaL_setmetatable(lua, RULE_TYPE);
  bind_set_string(lua, "name", rule.name);
  bind_set_string(lua, "stage", stage_name((Stage)rule.stage));
  bind_set_integer(lua, "fired", (lua_Integer)rule.fired);
  lua_pushboolean(lua, rule.is_disabled);
  lua_setfield(lua, -2, "disabled");
  set_origin(lua, engine->rules->rules.at[number - 1]->record, rule.line);
  return 1;
}

static const char *kind_of(const Engine *engine, const Definition *definition) {
  static const char *const kinds[] = {
      [DEFINES_OP] = "operator",         [DEFINES_FRAGMENT] = "fragment",
      [DEFINES_IMMEDIATE] = "immediate", [DEFINES_TRANSFORM] = "transform",
      [DEFINES_COMPLEX] = "complex",     [DEFINES_CLASS] = "class",
      [DEFINES_REGISTER] = "register",   [DEFINES_COND_CODE] = "condition"};
  bool is_instruction =
      definition->kind == DEFINES_OP && op_info(engine, (OpId)definition->index)->instruction;
  return is_instruction ? "instruction" : kinds[definition->kind];
}

static int get_names(lua_State *lua) {
  const Engine *engine = check_rules(lua, 1);
  lua_newtable(lua);
  vec_each(type, &engine->types)
    if (symbol_length(engine, type->name))
      bind_set_string(lua, symbol_text(engine, type->name), "type");
  vec_each(definition, &engine->rules->definitions)
    if (rules_find(engine, (*definition)->name) == *definition)
      bind_set_string(lua, symbol_text(engine, (*definition)->name), kind_of(engine, *definition));
  return 1;
}

typedef struct Lookup {
  Engine *engine;
  const char *name;
  const Definition *definition;
  uint32_t line;
} Lookup;

static void look_up(void *data) {
  Lookup *lookup = data;
  const Definition *found = rules_find(lookup->engine, intern(lookup->engine, lookup->name));
  lookup->definition = found;
  lookup->line = found && found->record ? datum_line(found->record) : 0;
}

static void set_operator_fields(lua_State *lua, const Engine *engine, const Op *op) {
  const char *attributes[MAX_OP_ATTRS];
  for (uint32_t i = 0; i < op->attr_names.count; i++)
    attributes[i] = symbol_text(engine, op->attr_names.at[i]);
  bind_set_strings(lua, "attrs", attributes, op->attr_names.count);
  bind_set_string(lua, "signature", op->signature);
}

static int get_definition(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  Lookup lookup = {engine, luaL_checkstring(lua, 2)};
  if (!protect(&engine->context, look_up, &lookup)) return bind_raise(lua, engine);
  const Definition *definition = lookup.definition;
  if (!definition) {
    lua_pushnil(lua);
    return 1;
  }
  lua_newtable(lua);
  luaL_setmetatable(lua, DEFINITION_TYPE);
  bind_set_string(lua, "name", lookup.name);
  bind_set_string(lua, "kind", kind_of(engine, definition));
  if (definition->record) set_origin(lua, definition->record, lookup.line);
  if (definition->kind == DEFINES_OP)
    set_operator_fields(lua, engine, op_info(engine, (OpId)definition->index));
  return 1;
}

typedef struct Request {
  Engine *engine;
  Stage stage;
  const char *root;
} Request;

static void write_automaton(Text *out, void *data) {
  const Request *request = data;
  automaton_outline(out, request->engine, request->stage, request->root);
}

static int get_automaton(lua_State *lua) {
  Request request = {check_rules(lua, 1), check_stage(lua, 2, NULL), luaL_optstring(lua, 3, NULL)};
  push_text(lua, request.engine, write_automaton, &request);
  return 1;
}

void bind_open_descriptions(lua_State *lua) {
  static const luaL_Reg none[] = {{0}};
  static const luaL_Reg methods[] = {{"rule", get_rule},
                                     {"names", get_names},
                                     {"definition", get_definition},
                                     {"automaton", get_automaton},
                                     {0}};
  bind_new_class(lua, RULE_TYPE, none, none);
  bind_new_class(lua, DEFINITION_TYPE, none, none);
  lua_getfield(lua, -1, "rules");
  luaL_setfuncs(lua, methods, 0);
  lua_pop(lua, 1);
}
