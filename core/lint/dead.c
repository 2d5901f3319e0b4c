/* Rules that can never fire: what they match does not occur, or an earlier rule always takes it. */
#include "lint/lint.h"

static bool has_requirement(const Form *form, int32_t requirement) {
  vec_each(own, &form->needs)
    if (*own == requirement) return true;
  return false;
}

static bool is_folded(const Engine *engine, const Term *term) {
  const Op *op = op_info(engine, term->op);
  bool has_constant = false;
  if (term->kind != TERM_NODE || op->instruction || op->properties & OPS_EFFECT ||
      (term->op >= GENERIC_OP_COUNT && !op->meaning) || op->results.count != 1 ||
      !(op->results.at[0].kinds & KIND_INT) || op->results.at[0].kinds & KIND_OPAQUE)
    return false;
  for (uint32_t i = 0; i < term->operand_count; i++) {
    OpId operand = term->operands[i]->op;
    if (operand != OP_CONSTANT && operand != OP_COND_CODE && operand != OP_VALUE_TYPE) return false;
    has_constant |= operand == OP_CONSTANT;
  }
  return has_constant;
}

/* Why no graph ever has the form's shape in its stage, or NULL. */
static const char *impossibility(Linter *linter, const Form *form) {
  Engine *engine = linter->engine;
  vec_each(required, &form->needs)
    if (*required > 0 && has_requirement(form, -*required))
      return format_string(linter->pool, "it needs the feature %s both on and off",
                           symbol_text(engine, engine->rules->features.at[*required - 1].name));
  vec_each(entry, &form->pattern) {
    const Term *term = *entry;
    Type type = term->kind == TERM_NODE || term->kind == TERM_ANY ? form->types[term->type].fixed
                                                                  : TYPE_NONE;
    if (form->rule->stage == STAGE_SELECT && engine->machine && type_is(engine, type, KIND_INT) &&
        !type_is_legal(engine, type) && term->op != OP_TARGET_CONSTANT)
      return format_string(linter->pool,
                           "it matches %s, which the target does not have once it is lowered",
                           type_name(engine, type));
    if (is_folded(engine, term))
      return format_string(linter->pool, "it matches %s of constants, which is folded first",
                           op_name(engine, term->op));
    if (!form->rule->has_variants && term->kind == TERM_NODE && term->operand_count > 1 &&
        op_info(engine, term->op)->properties & OP_COMMUTATIVE &&
        term_is_constant(term->operands[0]) && !term_is_constant(term->operands[1]))
      return "it has a constant on the left, which is moved to the right first";
  }
  return NULL;
}

/* A variant as a tree, on which another is matched as if on a graph. */
typedef struct Subject {
  Linter *linter;
  const Form *form;
  Spot *root;
  Spot **own, **other; /* by term, of its form and of the one being tried */
} Subject;

static bool has_shape(const Subject *subject, const Term *term, const Spot *spot) {
  if (term->kind == TERM_ANY) return true;
  const Term *found = spot->term;
  if (found->op != term->op || found->operand_count != term->operand_count ||
      term->flags & ~spot->flags ||
      (term->has_integer && (!spot->literal || spot->literal->integer != term->integer)) ||
      found->is_mask > term->is_mask)
    return false;
  for (uint32_t i = 0; i < term->operand_count; i++)
    if ((term->operands[i]->kind == TERM_REST) < (found->operands[i]->kind == TERM_REST))
      return false;
  for (uint32_t i = 0;
       term->attrs && i < op_info(subject->linter->engine, term->op)->attr_names.count; i++)
    if (term->attrs[i] && (term->attrs[i]->has_integer ? spot->attrs[i] != term->attrs[i]->integer
                                                       : term->attrs[i]->is_shared))
      return false;
  return true;
}

static bool covers_shape(const Subject *subject, const Variant *variant) {
  const Form *form = variant->form;
  Spot **bound = subject->other;
  if (!has_shape(subject, form->root, bound[form->root->index] = spot_find(subject->root)))
    return false;
  for (uint32_t i = 0; i < variant->binding_count; i++) {
    const Binding *binding = &variant->bindings[i];
    Spot **slot = &bound[binding->term->index];
    if (binding->is_attribute || binding->term->kind == TERM_REST) {
      *slot = NULL;
      continue;
    }
    Spot *spot = spot_find(bound[binding->parent->index]->operands.at[binding->operand]);
    if (binding->is_repeat ? *slot != spot : !has_shape(subject, binding->term, spot)) return false;
    *slot = spot;
  }
  vec_each(test, &form->type_tests) {
    const Spot *spot = bound[test->term->index];
    if (spot->form->types[spot->term->type + test->result].fixed != test->type) return false;
  }
  return true;
}

static bool is_same_code(const Subject *subject, const Code *own, const Code *other) {
  if (!own || own->operations.count != other->operations.count) return false;
  for (uint32_t i = 0; i < own->operations.count; i++) {
    const Operation *a = &own->operations.at[i];
    const Operation *b = &other->operations.at[i];
    if (a->opcode != b->opcode) return false;
    if (a->opcode != CODE_TERM
            ? a->integer != b->integer
            : !subject->other[b->term->index] || !subject->own[a->term->index] ||
                  spot_find(subject->own[a->term->index]) != subject->other[b->term->index])
      return false;
  }
  return true;
}

static bool implies_condition(const Subject *subject, const Condition *condition) {
  if (!condition->code) return false;
  const Spot *constant = condition->subject ? subject->other[condition->subject->index] : NULL;
  if (constant && constant->literal && constant->type && !constant->literal->is_mask)
    return immediate_accepts(subject->linter->engine,
                             vec_last(&condition->code->operations).definition,
                             constant->literal->integer);
  vec_each(own, &subject->form->conditions)
    if (is_same_code(subject, own->code, condition->code)) return true;
  return false;
}

/* Whether the two check their types by the same steps, on the same values. */
static bool has_same_type_steps(const Subject *subject, const Form *other) {
  if (subject->form->type_steps.count != other->type_steps.count) return false;
  for (uint32_t i = 0; i < other->type_steps.count; i++) {
    const TypeStep *a = &subject->form->type_steps.at[i];
    const TypeStep *b = &other->type_steps.at[i];
    if (memcmp(a, b, offsetof(TypeStep, term)) != 0) return false;
    if (a->action != TYPE_OF_VALUE
            ? a->term != b->term
            : spot_find(subject->own[a->term->index]) != subject->other[b->term->index])
      return false;
  }
  return true;
}

static bool always_wins(const Subject *subject, const Variant *variant) {
  const Form *form = variant->form;
  if (!covers_shape(subject, variant) || form->counts_uses > subject->form->counts_uses)
    return false;
  vec_each(required, &form->needs)
    if (!has_requirement(subject->form, *required)) return false;
  vec_each(step, &form->steps)
    if ((*step)->kind == TERM_FUNCTION) return false;
  vec_each(condition, &form->conditions)
    if (!implies_condition(subject, condition)) return false;
  return !form->has_type_checks || has_same_type_steps(subject, form);
}

/* An earlier rule of the same file or an included one that always takes what this variant would. A
 * file that overrides what it includes means to. */
static const Rule *shadow_of(Linter *linter, const Variant *variant, const IdList *same_root) {
  Engine *engine = linter->engine;
  const Rule *rule = variant->form->rule;
  const Variant *all = engine->rules->automata[rule->stage].variants.at;
  Pool *pool = pool_new(linter->pool);
  Subject subject = {linter, variant->form, spot_new(pool),
                     NEW_ARRAY(pool, Spot *, engine->rules->most_terms),
                     NEW_ARRAY(pool, Spot *, engine->rules->most_terms)};
  const Rule *shadow = NULL;
  bool is_sound =
      variant->form->root->op && spot_require(pool, engine, subject.root, variant, subject.own);
  for (const uint32_t *rank = same_root->at; is_sound && !shadow && *rank < variant->rank; rank++) {
    const Rule *other = all[*rank].form->rule;
    if (other != rule && other->scope->number <= rule->scope->number &&
        always_wins(&subject, &all[*rank]))
      shadow = other;
  }
  pool_free(pool);
  return shadow;
}

typedef struct Fate {
  bool can_fire;
  const char *impossibility;
  const Rule *shadow;
} Fate;

void lint_dead_rules(Linter *linter) {
  const RuleSet *rules = linter->engine->rules;
  Fate *fates = NEW_ARRAY(linter->pool, Fate, rules->rules.count);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    IdList *by_root = NEW_ARRAY(linter->pool, IdList, linter->engine->ops.count);
    vec_each(variant, &rules->automata[stage].variants) {
      Fate *fate = &fates[variant->form->rule->number];
      vec_push(linter->pool, &by_root[variant->root_op], variant->rank);
      if (fate->can_fire) continue;
      const char *reason = impossibility(linter, variant->form);
      const Rule *shadow = reason ? NULL : shadow_of(linter, variant, &by_root[variant->root_op]);
      *fate = (Fate){!reason && !shadow, reason, fate->shadow ? fate->shadow : shadow};
    }
  }
  for (uint32_t i = 0; i < rules->rules.count; i++) {
    const Rule *rule = rules->rules.at[i];
    Fate fate = fates[i];
    if (fate.can_fire || (!fate.shadow && !fate.impossibility)) continue;
    const char *reason =
        fate.shadow
            ? format_string(linter->pool,
                            "it is shadowed by %s, which comes first and matches all that it does",
                            lint_name(linter, fate.shadow))
            : fate.impossibility;
    linter->is_dead[i] = true;
    vec_push(linter->pool, &linter->findings,
             (Finding){fate.shadow ? "shadowed" : "impossible", true, rule->record, rule,
                       format_string(linter->pool, "%s can never fire: %s", lint_name(linter, rule),
                                     reason)});
  }
}
