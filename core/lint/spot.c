/* Laying patterns over one another. */
#include "lint/lint.h"

Spot *spot_new(Pool *pool) {
  return NEW(pool, Spot);
}

Spot *spot_find(Spot *spot) {
  while (spot->same) spot = spot->same;
  return spot;
}

static bool agree(uint32_t a, uint32_t b) {
  return !a || !b || a == b;
}

static bool has_rest(const Term *term) {
  return term->operand_count && term->operands[term->operand_count - 1]->kind == TERM_REST;
}

static bool fits_operands(const Term *term, uint32_t count) {
  return count <= term->operand_count || has_rest(term);
}

static bool merge(Pool *pool, Spot *into, Spot *from) {
  into = spot_find(into);
  from = spot_find(from);
  if (into == from) return true;
  OpId op = into->term ? into->term->op : OP_NONE;
  OpId other = from->term ? from->term->op : OP_NONE;
  if (!agree(op, other) || !agree(into->type, from->type) ||
      (into->literal && from->literal && into->literal->integer != from->literal->integer) ||
      (op && other &&
       !(fits_operands(into->term, from->operands.count) &&
         fits_operands(from->term, into->operands.count))))
    return false;
  from->same = into;
  if (!op && from->term) into->term = from->term, into->form = from->form;
  if (!into->literal) into->literal = from->literal;
  into->type |= from->type;
  into->flags |= from->flags;
  for (size_t i = 0; i < COUNT_OF(into->attrs); i++) {
    if (!agree(into->attrs[i], from->attrs[i])) return false;
    into->attrs[i] |= from->attrs[i];
  }
  vec_each(immediate, &from->immediates) vec_push(pool, &into->immediates, *immediate);
  for (uint32_t i = 0; i < from->operands.count; i++) {
    if (i == into->operands.count)
      vec_push(pool, &into->operands, from->operands.at[i]);
    else if (!merge(pool, into->operands.at[i], from->operands.at[i]))
      return false;
  }
  return true;
}

static Spot *spot_for(Pool *pool, const Engine *engine, const Form *form, const Term *term) {
  Spot *spot = spot_new(pool);
  *spot = (Spot){
      .term = term, .form = form, .literal = term->has_integer ? term : NULL, .flags = term->flags};
  if (term->result_count) spot->type = form->types[term->type].fixed;
  for (uint32_t i = has_rest(term); i < term->operand_count; i++)
    vec_push(pool, &spot->operands, spot_new(pool));
  for (uint32_t i = 0; term->attrs && i < op_info(engine, term->op)->attr_names.count; i++)
    if (term->attrs[i] && term->attrs[i]->has_integer)
      spot->attrs[i] = (Attr)term->attrs[i]->integer;
  vec_each(condition, &form->conditions)
    if (condition->subject && condition->subject->index == term->index)
      vec_push(pool, &spot->immediates, vec_last(&condition->code->operations).definition);
  return spot;
}

bool spot_require(Pool *pool, const Engine *engine, Spot *root, const Variant *variant,
                  Spot **spots) {
  const Form *form = variant->form;
  spots[form->root->index] = root;
  if (!merge(pool, root, spot_for(pool, engine, form, form->root))) return false;
  for (uint32_t i = 0; i < variant->binding_count; i++) {
    const Binding *binding = &variant->bindings[i];
    if (binding->is_attribute || binding->term->kind == TERM_REST) continue;
    Spot *spot = spot_find(spots[binding->parent->index])->operands.at[binding->operand];
    Spot **bound = &spots[binding->term->index];
    if (!merge(pool, spot,
               binding->is_repeat ? *bound : spot_for(pool, engine, form, binding->term)))
      return false;
    *bound = spot;
  }
  return true;
}
