/* A description of each instruction, from which a test can try it on the machine itself. */
#include "bind/bind.h"
#include "verify/verify.h"

typedef struct Request {
  Engine *engine;
  Map examples; /* IntegerLists, by immediate and type */
} Request;

static bool is_constant(const Operand *operand) {
  return operand->leaf == OP_CONSTANT || operand->leaf == OP_CONSTANT_FP;
}

static uint64_t key_of(const Engine *engine, const Op *op, uint32_t index) {
  const Operand *operand = &op->instruction->ins.at[index];
  return (uint64_t)(uintptr_t)operand->definition << 16 |
         operand_type(engine, op->operands.at[index], operand);
}

static void find_examples(void *data, Pool *pool) {
  Request *request = data;
  Engine *engine = request->engine;
  vec_each(entry, &engine->ops) {
    const Op *op = *entry;
    for (uint32_t i = 0; op->instruction && i < op->instruction->ins.count; i++) {
      uint64_t key = key_of(engine, op, i);
      if (!is_constant(&op->instruction->ins.at[i]) || map_get(&request->examples, key).pointer)
        continue;
      IntegerList examples = operand_examples(engine, &op->instruction->ins.at[i], (Type)key, pool);
      map_entry(pool, &request->examples, key)->pointer =
          pool_copy(pool, &examples, sizeof examples);
    }
  }
}

/* Operands of one kind share a list, which is kept in the table at index 2. */
static void push_examples(lua_State *lua, const IntegerList *examples) {
  if (lua_rawgetp(lua, 2, examples) != LUA_TNIL) return;
  lua_pop(lua, 1);
  lua_createtable(lua, (int)examples->count, 0);
  for (uint32_t i = 0; i < examples->count; i++) {
    lua_pushinteger(lua, examples->at[i]);
    lua_rawseti(lua, -2, i + 1);
  }
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, 2, examples);
}

static void set_operands(lua_State *lua, const Request *request, const Op *op, bool are_ins) {
  const Engine *engine = request->engine;
  const OperandList *operands = are_ins ? &op->instruction->ins : &op->instruction->outs;
  lua_newtable(lua);
  for (uint32_t i = 0; i < operands->count; i++) {
    const Operand *operand = &operands->at[i];
    Slot slot = are_ins ? op->operands.at[i] : op->results.at[i];
    lua_newtable(lua);
    bind_set_string(lua, "name",
                    symbol_text(engine, operand->group ? operand->group : operand->name));
    bind_set_string(lua, "type", type_name(engine, operand_type(engine, slot, operand)));
    bind_set_string(lua, "kind", operand->leaf ? op_name(engine, operand->leaf) : "register");
    if (is_constant(operand)) {
      push_examples(lua, map_get(&request->examples, key_of(engine, op, i)).pointer);
      lua_setfield(lua, -2, "values");
    }
    lua_rawseti(lua, -2, i + 1);
  }
  lua_setfield(lua, -2, are_ins ? "ins" : "outs");
}

static int push_instructions(lua_State *lua) {
  const Request *request = lua_touserdata(lua, 1);
  const Engine *engine = request->engine;
  lua_newtable(lua);
  lua_newtable(lua);
  vec_each(entry, &engine->ops) {
    const Op *op = *entry;
    if (!op->instruction) continue;
    const Datum *text = datum_field(op->instruction->definition->record, "asm");
    bool has_alias = false;
    vec_each(alias, &engine->rules->aliases) has_alias |= alias->op == op->id;
    lua_newtable(lua);
    bind_set_string(lua, "name", symbol_text(engine, op->line_name));
    bind_set_string(lua, "asm", text && text->kind == DATUM_STRING ? text->string : NULL);
    bind_set_boolean(lua, "has_meaning", op->meaning);
    bind_set_boolean(lua, "has_alias", has_alias);
    set_operands(lua, request, op, false);
    set_operands(lua, request, op, true);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
  }
  return 1;
}

static int describe_instructions(lua_State *lua) {
  Request request = {check_rules(lua, 1)};
  push_computed(lua, request.engine, find_examples, push_instructions, &request);
  return 1;
}

void bind_open_instructions(lua_State *lua) {
  lua_pushcfunction(lua, describe_instructions);
  lua_setfield(lua, -2, "describe_instructions");
}
