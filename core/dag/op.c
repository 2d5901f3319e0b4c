#include "dag/op.h"

#include "dag/attr.h"

const char *cond_code_name(CondCode code) {
  static const char *const names[COND_CODE_COUNT] = {
      "setfalse",  "setoeq", "setogt", "setoge", "setolt", "setole", "setone", "seto",
      "setuo",     "setueq", "setugt", "setuge", "setult", "setule", "setune", "settrue",
      "setfalse2", "seteq",  "setgt",  "setge",  "setlt",  "setle",  "setne",  "settrue2"};
  return names[code];
}

void op_add_attr_names(Engine *engine, Op *op, const char *names) {
  for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' '))
    vec_push(&engine->pool, &op->attr_names, intern_bytes(engine, names, length));
}

static void give_name(Engine *engine, const Op *op, Symbol name) {
  map_entry(&engine->pool, &engine->ops_by_name, name)->value = op->id;
}

static void rename_shadowed(Engine *engine, Op *op) {
  Pool *scratch = pool_scratch(&engine->context);
  const char *stem = symbol_text(engine, op->line_name);
  for (unsigned n = 1; op_find(engine, op->line_name); n++)
    op->line_name = intern(engine, format_string(scratch, "%s.%u", stem, n));
  give_name(engine, op, op->line_name);
  pool_free(scratch);
}

void op_add_properties(Engine *engine, Op *op, unsigned properties) {
  if (properties & ~op->properties & OP_MEMORY) op_add_attr_names(engine, op, MEMORY_FIELD_NAMES);
  op->properties |= properties;
}

static bool have_same_type(Slot a, Slot b) {
  return a.type == b.type && a.variable == b.variable;
}

const char *op_settle_properties(Op *op) {
  /* With no result, it can only be there for an effect. */
  if (!op->results.count) op->properties |= OP_WRITES;
  if (!(op->properties & (OP_COMMUTATIVE | OP_ASSOCIATIVE))) return NULL;
  if ((op->operands.count < 2 && !op->variadic) ||
      !have_same_type(op_operand_slot(op, 0), op_operand_slot(op, 1)))
    return "to be commutative or associative, it needs two operands of one type";
  if (op->properties & OP_ASSOCIATIVE &&
      (op->results.count != 1 || !have_same_type(op->operands.at[0], op->results.at[0])))
    return "to be associative, it needs one result of its operands' type";
  return NULL;
}

Op *op_new(Engine *engine, Symbol name, unsigned properties) {
  if (engine->ops.count > UINT16_MAX) fail(&engine->context, "more than 65535 distinct operators");
  OpId shadowed = op_find(engine, name);
  if (shadowed && op_info(engine, shadowed)->line_name == name)
    rename_shadowed(engine, engine->ops.at[shadowed]);
  Op *op = NEW(&engine->pool, Op);
  *op = (Op){.id = (OpId)engine->ops.count, .name = name, .line_name = name};
  op_add_properties(engine, op, properties);
  vec_push(&engine->pool, &engine->ops, op);
  give_name(engine, op, name);
  return op;
}

OpId op_find(const Engine *engine, Symbol name) {
  OpId op = (OpId)map_get(&engine->ops_by_name, name).value;
  return op < GENERIC_OP_COUNT ? op : op_finished(engine, op)->id;
}

void ops_init(Engine *engine) {
  static const struct {
    const char *name, *line_name, *signature;
    unsigned properties;
    const char *attr_names;
  } generic[] = {
#define OP(id, ...) {__VA_ARGS__},
#include "dag/generic.def"
  };
  for (size_t i = 0; i < COUNT_OF(generic); i++) {
    Op *op = op_new(engine, intern(engine, generic[i].line_name), generic[i].properties);
    op->name = intern(engine, generic[i].name);
    give_name(engine, op, op->name);
    op_add_attr_names(engine, op, generic[i].attr_names);
    size_t offset;
    const char *fault = op_parse_signature(engine, op, generic[i].signature, &offset);
    if (fault) fail(&engine->context, "the signature of %s: %s", generic[i].name, fault);
  }
}
