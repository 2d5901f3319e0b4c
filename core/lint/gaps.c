/* Operators that a target can neither lower nor select, at the types that C programs use. */
#include "lint/lint.h"

static const Type usual_types[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};

static bool is_probed(const Op *op) {
  bool has_carry = op->id >= OP_ADDC && op->id <= OP_SUBE;
  bool is_indexed = op->id == OP_INDEXED_LOAD || op->id == OP_INDEXED_STORE;
  bool is_a_piece = op->id == OP_BUILD_PAIR || op->id == OP_EXTRACT_ELEMENT;
  return op->id > OP_RESULT && op->id <= OP_ATOMIC_CMP_SWAP && !(op->properties & OP_LEAF) &&
         !has_carry && !is_indexed && !is_a_piece && op->id != OP_CVT;
}

/* `chosen` has the type of each of the signature's first variables. */
static Type type_in(Slot slot, const Type *chosen) {
  return slot.is_address || !slot.variable || slot.variable > 2 ? TYPE_NONE : chosen[slot.variable];
}

static const char *probe_text(Linter *linter, const Op *op, const Type *chosen) {
  Engine *engine = linter->engine;
  Text text = {.pool = linter->pool};
  Type result = op->results.count ? type_in(op->results.at[0], chosen) : TYPE_NONE;
  if (result) text_format(&text, "(%s ", type_name(engine, result));
  text_format(&text, "(%s", op_name(engine, op->id));
  for (uint32_t i = 0; i < op->operands.count; i++) {
    Type type = type_in(op->operands.at[i], chosen);
    if (op->operands.at[i].type != TYPE_CHAIN)
      text_format(&text, " %s%s$%c", type_name(engine, type), type ? ":" : "", 'a' + i);
    else if (op->id == OP_SETCC || op->id == OP_SELECT_CC)
      text_add(&text, type_is(engine, chosen[1], KIND_FLOAT) ? " SETOLT" : " SETLT");
    else
      text_add(&text, " i8");
  }
  text_add(&text, result ? "))" : ")");
  return text_string(&text);
}

/* Whether the signature leaves the variable free, so that its type must be varied. */
static bool is_free(const Op *op, uint8_t variable) {
  bool occurs = false;
  vec_each(slot, &op->operands) occurs |= slot->variable == variable && !slot->is_address;
  vec_each(slot, &op->results) occurs |= slot->variable == variable && !slot->is_address;
  vec_each(relation, &op->relations)
    if (relation->a == variable &&
        (relation->kind == RELATION_LIKE || relation->kind == RELATION_TEST))
      return false;
  return occurs;
}

static bool cannot_select(Linter *linter, const char *input) {
  Witness witness = witness_read(linter->engine, input);
  if (!witness.text) return false;
  const char *error = witness_run(witness, STAGE_LOWER, STAGE_SELECT);
  pool_free(witness.module->pool);
  return error && strstr(error, ": cannot select ");
}

static void probe(Linter *linter, const Op *op, const Datum *target) {
  Engine *engine = linter->engine;
  size_t counts[] = {0, is_free(op, 1) ? COUNT_OF(usual_types) : 1,
                     is_free(op, 2) ? COUNT_OF(usual_types) : 1};
  Text types = {.pool = linter->pool};
  const char *first = NULL;
  for (size_t i = 0; i < counts[1] * counts[2]; i++) {
    Type chosen[] = {TYPE_NONE, counts[1] > 1 ? usual_types[i / counts[2]] : TYPE_NONE,
                     counts[2] > 1 ? usual_types[i % counts[2]] : TYPE_NONE};
    bool is_for_integers = op->id > OP_ATOMIC_SWAP && type_is(engine, chosen[2], KIND_FLOAT);
    if (is_for_integers || (op->id == OP_BITCAST && chosen[1] == chosen[2])) continue;
    const char *input = probe_text(linter, op, chosen);
    if (!cannot_select(linter, input)) continue;
    text_format(&types, "%s%s%s%s", first ? ", " : "", type_name(engine, chosen[1]),
                chosen[1] && chosen[2] ? " with " : "", type_name(engine, chosen[2]));
    if (!first) first = input;
  }
  if (first)
    vec_push(linter->pool, &linter->findings,
             (Finding){"gap", false, target,
                       .message = format_string(linter->pool,
                                                "the target can neither lower nor select %s on %s",
                                                op_name(engine, op->id), text_string(&types)),
                       first});
}

void lint_gaps(Linter *linter) {
  Engine *engine = linter->engine;
  const Datum *target = NULL;
  vec_each(scope, &engine->rules->scopes)
    if (datum_field((*scope)->table, "target")) target = datum_field((*scope)->table, "target");
  for (OpId op = 0; target && op < GENERIC_OP_COUNT; op++)
    if (is_probed(op_info(engine, op))) probe(linter, op_info(engine, op), target);
}
