/* Gathering type constraints. */
#include "dag/check.h"
#include "match/type_class.h"

void inference_reset(Inference *inference) {
  inference->classes.count = inference->constraints.count = 0;
  inference->conflict = NULL;
  inference->use = NULL;
  infer_variables(inference, 1);
}

TypeVariable infer_variables(Inference *inference, uint32_t count) {
  TypeVariable first = inference->classes.count;
  for (TypeVariable variable = first; variable < first + count; variable++)
    vec_push(inference->pool, &inference->classes,
             (TypeClass){.parent = variable,
                         .kinds = KINDS_ANY,
                         .implied_parent = variable,
                         .implied_kinds = KINDS_ANY});
  return first;
}

TypeClass *class_of(Inference *inference, TypeVariable variable) {
  TypeClass *classes = inference->classes.at;
  while (classes[variable].parent != variable)
    variable = classes[variable].parent = classes[classes[variable].parent].parent;
  return &classes[variable];
}

TypeClass *implied_class_of(Inference *inference, TypeVariable variable) {
  TypeClass *classes = inference->classes.at;
  while (classes[variable].implied_parent != variable) variable = classes[variable].implied_parent;
  return &classes[variable];
}

void infer_conflict(Inference *inference, const Syntax *where, const char *format, ...) {
  if (inference->conflict) return;
  Text message = {.pool = inference->pool};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  inference->conflict = text_string(&message);
  inference->conflict_at = inference->use ? inference->use : where;
}

const char *reason_words(Inference *inference, Reason reason) {
  if (reason.op)
    return format_string(inference->pool, "%s %d of %s", reason.slot > 0 ? "operand" : "result",
                         reason.slot > 0 ? reason.slot : -reason.slot,
                         op_name(inference->engine, reason.op));
  if (reason.text || !reason.where) return reason.text ? reason.text : "the default";
  Text text = {.pool = inference->pool};
  const Syntax *written = reason.where;
  while (written->kind == SYNTAX_NODE) written = written->children[0];
  text_add_char(&text, '\'');
  syntax_write(&text, inference->engine, written);
  text_add_char(&text, '\'');
  return text_string(&text);
}

static const char *list_words(Inference *inference, const TypeList *types) {
  Text text = {.pool = inference->pool};
  vec_each(type, types)
    text_format(&text, "%s%s", text.length ? " or " : "", type_name(inference->engine, *type));
  return text_string(&text);
}

static void disagree(Inference *inference, const Syntax *where, const char *first, Reason first_why,
                     const char *second, Reason second_why) {
  infer_conflict(inference, where ? where : first_why.where,
                 "type mismatch: a value must be %s (by %s) and also %s (by %s)", first,
                 reason_words(inference, first_why), second, reason_words(inference, second_why));
}

/* Those of `types` that are of `kinds` and, unless it is NULL, among `others`. */
static const TypeList *filter(Inference *inference, const TypeList *types, unsigned kinds,
                              const TypeList *others) {
  Engine *engine = inference->engine;
  TypeList kept = {0};
  vec_each(type, types) {
    bool is_common = !others;
    for (uint32_t i = 0; others && i < others->count; i++) is_common |= others->at[i] == *type;
    if (is_common && type_is(engine, *type, kinds)) vec_push(&engine->pool, &kept, *type);
  }
  return kept.count == types->count ? types : pool_copy(&engine->pool, &kept, sizeof kept);
}

/* Adds what `other` knows to `class`, or reports which two constraints disagree. */
static void narrow(Inference *inference, TypeClass *class, const TypeClass *other,
                   const Syntax *where) {
  Engine *engine = inference->engine;
  if (class->fixed && other->fixed && class->fixed != other->fixed)
    disagree(inference, where, type_name(engine, class->fixed), class->fixed_why,
             type_name(engine, other->fixed), other->fixed_why);
  if (!(class->kinds & other->kinds))
    disagree(inference, where, kinds_words(class->kinds), class->kinds_why,
             kinds_words(other->kinds), other->kinds_why);
  if (!class->fixed) class->fixed = other->fixed, class->fixed_why = other->fixed_why;
  if (class->kinds & ~other->kinds) class->kinds_why = other->kinds_why;
  class->kinds &= other->kinds;
  if (class->fixed && !type_is(engine, class->fixed, class->kinds))
    disagree(inference, where, type_name(engine, class->fixed), class->fixed_why,
             kinds_words(class->kinds), class->kinds_why);
  if (!class->allowed && !other->allowed) return;

  const TypeList *before = class->allowed ? class->allowed : other->allowed;
  if (!class->allowed) class->allowed_why = other->allowed_why;
  const TypeList *only = class->fixed ? &(TypeList){&class->fixed, 1, 1} : NULL;
  class->allowed =
      before == other->allowed ? before : filter(inference, before, KINDS_ANY, other->allowed);
  if (!class->allowed->count) {
    disagree(inference, where, list_words(inference, before), class->allowed_why,
             other->allowed ? list_words(inference, other->allowed) : "", other->allowed_why);
    return;
  }
  before = class->allowed;
  class->allowed = filter(inference, before, class->kinds, only);
  if (!class->allowed->count)
    disagree(inference, where, list_words(inference, before), class->allowed_why,
             only ? type_name(engine, class->fixed) : kinds_words(class->kinds),
             only ? class->fixed_why : class->kinds_why);
  if (class->allowed->count != 1) return;
  if (!class->fixed) class->fixed = class->allowed->at[0], class->fixed_why = class->allowed_why;
  class->allowed = NULL;
}

void infer_same(Inference *inference, TypeVariable a, TypeVariable b, Reason reason) {
  TypeClass *x = class_of(inference, a);
  TypeClass *y = class_of(inference, b);
  if (x != y) {
    narrow(inference, x, y, reason.where);
    x->is_address |= y->is_address;
    if (!x->needs_evidence) x->needs_evidence = y->needs_evidence;
    y->parent = x->parent;
  }
  if (!reason.is_implied) return;
  x = implied_class_of(inference, a);
  y = implied_class_of(inference, b);
  x->implied_kinds &= y->implied_kinds;
  if (!x->implied_fixed) x->implied_fixed = y->implied_fixed;
  y->implied_parent = x->implied_parent;
}

void infer_type(Inference *inference, TypeVariable variable, Type type, Reason reason) {
  TypeClass *class = class_of(inference, variable);
  if (class->fixed != type)
    narrow(inference, class, &(TypeClass){.fixed = type, .kinds = KINDS_ANY, .fixed_why = reason},
           reason.where);
  if (reason.is_implied) implied_class_of(inference, variable)->implied_fixed = type;
}

void infer_kinds(Inference *inference, TypeVariable variable, unsigned kinds, Reason reason) {
  TypeClass *class = class_of(inference, variable);
  if (class->kinds & ~kinds)
    narrow(inference, class, &(TypeClass){.kinds = (uint8_t)kinds, .kinds_why = reason},
           reason.where);
  if (reason.is_implied) implied_class_of(inference, variable)->implied_kinds &= (uint8_t)kinds;
}

void infer_among(Inference *inference, TypeVariable variable, const TypeList *types,
                 Reason reason) {
  if (types->count == 1) infer_type(inference, variable, types->at[0], reason);
  if (types->count <= 1) return;
  narrow(inference, class_of(inference, variable),
         &(TypeClass){.kinds = KINDS_ANY, .allowed = types, .allowed_why = reason}, reason.where);
}

void infer_relation(Inference *inference, RelationKind kind, TypeVariable a, TypeVariable b,
                    Reason reason) {
  vec_push(inference->pool, &inference->constraints, (Constraint){kind, a, b, .reason = reason});
}

void infer_width(Inference *inference, TypeVariable variable, const struct Code *width,
                 Reason reason) {
  infer_kinds(inference, variable, KIND_INT, reason);
  vec_push(inference->pool, &inference->constraints,
           (Constraint){.a = variable, .width = width, .reason = reason});
}

void infer_needs_evidence(Inference *inference, TypeVariable variable, const Syntax *where) {
  class_of(inference, variable)->needs_evidence = where;
}

static void infer_slot(Inference *inference, TypeVariable variable, Slot slot, TypeVariable *shared,
                       Reason reason) {
  if (slot.type)
    infer_type(inference, variable, slot.type, reason);
  else
    infer_kinds(inference, variable, slot.kinds, reason);
  class_of(inference, variable)->is_address |= slot.is_address;
  if (!slot.variable) return;
  if (shared[slot.variable])
    infer_same(inference, shared[slot.variable], variable, reason);
  else
    shared[slot.variable] = variable;
}

static void infer_class(Inference *inference, TypeVariable variable, const OperandList *operands,
                        uint32_t index, Reason reason) {
  const Definition *definition = operands->at[MIN(index, operands->count - 1)].definition;
  reason.is_implied = false;
  if (definition) infer_among(inference, variable, &definition->types, reason);
}

static void infer_comparison(Inference *inference, const Term *node) {
  const Term *code = node->operands[node->operand_count - 1];
  CondCode which = (CondCode)code->integer;
  if (code->op == OP_COND_CODE && code->has_integer && cond_code_needs_floats(which))
    infer_kinds(inference, node->operands[0]->type, KIND_FLOAT | KIND_FLOAT_VECTOR,
                (Reason){node->syntax, .text = cond_code_name(which)});
}

void infer_signature(Inference *inference, const Term *node) {
  const Op *op = op_info(inference->engine, node->op);
  TypeVariable shared[MAX_TYPE_VARIABLES] = {0};
  Reason reason = {.op = node->op, .is_implied = node->in_pattern};
  for (uint32_t i = 0; i < node->operand_count && op->operands.count; i++) {
    const Term *operand = node->operands[i];
    reason.where = operand->syntax;
    reason.slot = (int16_t)MIN(i + 1, INT16_MAX);
    infer_slot(inference, operand->type, op_operand_slot(op, i), shared, reason);
    if (op->instruction) infer_class(inference, operand->type, &op->instruction->ins, i, reason);
  }
  reason.where = node->syntax;
  for (uint32_t i = 0; i < node->result_count && op->results.count; i++) {
    reason.slot = (int16_t)(-1 - (int)i);
    infer_slot(inference, node->type + i, op_result_slot(op, i), shared, reason);
    if (op->instruction) infer_class(inference, node->type + i, &op->instruction->outs, i, reason);
  }
  if (!node->result_count) infer_type(inference, node->type, TYPE_CHAIN, reason);
  if (node->op == OP_SETCC || node->op == OP_SELECT_CC) infer_comparison(inference, node);
  const Term *in_memory =
      op->properties & OP_MEMORY && node->attrs ? node->attrs[MEMORY_TYPE] : NULL;
  if (in_memory && in_memory->kind == TERM_TYPE && node->op < GENERIC_OP_COUNT)
    infer_relation(inference, RELATION_SAME_LANES, in_memory->named_type,
                   op_address_index(node->op) ? node->operands[0]->type : node->type, reason);
  vec_each(relation, &op->relations)
    if (shared[relation->a] && shared[relation->b])
      infer_relation(inference, relation->kind, shared[relation->a], shared[relation->b], reason);
}
