/* Completing a form once its pattern and its results have been elaborated. */
#include "match/elaborate.h"

void elaborator_init(Elaborator *elaborator, Engine *engine, Pool *pool, Pool *scratch) {
  *elaborator =
      (Elaborator){engine, pool, scratch, .types = {engine, scratch}, .choices = {scratch}};
}

void elaborator_start(Elaborator *elaborator, Rule *rule, Mode mode) {
  elaborator->form = NEW(elaborator->pool, Form);
  elaborator->form->rule = rule;
  elaborator->mode = mode;
  elaborator->terms.count = elaborator->pending.count = 0;
  elaborator->call_results = 1;
  elaborator->is_void = false;
  inference_reset(&elaborator->types);
}

void elaborator_fail_conflict(Elaborator *elaborator) {
  syntax_fail(elaborator->engine, elaborator->types.conflict_at, "%s", elaborator->types.conflict);
}

static uint32_t attribute_count(const Engine *engine, const Term *term) {
  return term->attrs ? op_info(engine, term->op)->attr_names.count : 0;
}

/* A term's operands and then its attributes; absent attributes are NULL. */
static Term *child_of(const Term *term, uint32_t index) {
  return index < term->operand_count ? term->operands[index]
                                     : term->attrs[index - term->operand_count];
}

static uint32_t child_count(const Engine *engine, const Term *term) {
  return term->operand_count + attribute_count(engine, term);
}

/* Terms that share a name were merged one by one; this points every reference at the survivor. */
static void resolve_merges(Elaborator *elaborator) {
  vec_each(entry, &elaborator->terms) {
    Term *term = *entry;
    term->index = term_subject(term)->index;
    for (uint32_t i = 0; i < term->operand_count; i++)
      term->operands[i] = term_subject(term->operands[i]);
  }
}

static void check_result_stub(Elaborator *elaborator, const Term *stub) {
  const Term *node = stub->operands[0];
  if (stub->integer >= node->result_count)
    syntax_fail(elaborator->engine, stub->syntax,
                "the pattern does not show that this has a result %lld", (long long)stub->integer);
  infer_same(&elaborator->types, node->type + (TypeVariable)stub->integer, stub->type,
             (Reason){stub->syntax, .is_implied = stub->in_pattern});
}

static int32_t own_complexity(const Term *term) {
  if (term->kind != TERM_NODE) return term->kind == TERM_ANY && term->has_predicate;
  bool is_literal =
      term_is_constant(term) && (term->has_integer || term->syntax->kind == SYNTAX_FLOAT);
  bool is_free = term->op == OP_COND_CODE || term->op == OP_VALUE_TYPE || term->op == OP_EDGE ||
                 term->op == OP_REGISTER;
  return (is_literal ? 5 : is_free ? 0 : 3) + (term->has_predicate || term->flags);
}

/* Lists the pattern's terms, and returns the complexity of this one. */
static int32_t bind_pattern(Elaborator *elaborator, Term *term) {
  if (term->is_bound) {
    term->is_shared = true;
    return term->complexity ? term->complexity : term->operand_count ? 0 : own_complexity(term);
  }
  if (!term->in_pattern)
    syntax_fail(elaborator->engine, term->syntax,
                "this is made by the rule, so it cannot be matched");
  term->is_bound = true;
  vec_push(elaborator->pool, &elaborator->form->pattern, term);
  int32_t complexity = own_complexity(term);
  for (uint32_t i = 0; i < child_count(elaborator->engine, term); i++) {
    Term *child = child_of(term, i);
    if (child && (child->kind != TERM_ATTRIBUTE || !child->has_integer))
      complexity += bind_pattern(elaborator, child);
  }
  return term->complexity ? term->complexity : complexity;
}

static void require_bound(Elaborator *elaborator, const Term *term) {
  term = term_subject((Term *)term);
  if (term->in_pattern && !term->is_bound)
    syntax_fail(elaborator->engine, term->syntax,
                "this is used, but a fragment leaves it unmatched");
}

static void require_bound_in(Elaborator *elaborator, const Code *code) {
  vec_each(operation, &code->operations)
    if (operation->opcode == CODE_TERM) require_bound(elaborator, operation->term);
}

static void keep(Term *term) {
  if (term->is_kept) return;
  term->is_kept = true;
  for (uint32_t i = 0; i < term->operand_count; i++) keep(term->operands[i]);
}

static bool is_effect(const Engine *engine, const Term *term) {
  return term->kind == TERM_FUNCTION ||
         (term->kind == TERM_NODE && op_info(engine, term->op)->properties & OPS_EFFECT);
}

static void need(Elaborator *elaborator, bool *is_needed, Term *term) {
  require_bound(elaborator, term);
  term->is_direct = true;
  if (term->in_pattern)
    keep(term);
  else
    is_needed[term->index] = true;
}

/* Lists what the results need, and every effect. */
static void list_steps(Elaborator *elaborator) {
  Form *form = elaborator->form;
  bool *is_needed = NEW_ARRAY(elaborator->scratch, bool, elaborator->terms.count);
  vec_each(result, &form->results) need(elaborator, is_needed, *result = term_subject(*result));
  uint32_t count = 0;
  for (uint32_t i = elaborator->terms.count; i--;) {
    const Term *term = elaborator->terms.at[i];
    if (term->in_pattern || !(is_needed[i] |= is_effect(elaborator->engine, term))) continue;
    count++;
    if (term->kind == TERM_COMPUTED) require_bound_in(elaborator, term->code);
    for (uint32_t j = 0; j < child_count(elaborator->engine, term); j++)
      if (child_of(term, j)) need(elaborator, is_needed, child_of(term, j));
  }
  vec_reserve(elaborator->pool, &form->steps, count);
  for (uint32_t i = 0; i < elaborator->terms.count; i++)
    if (is_needed[i]) form->steps.at[form->steps.count++] = elaborator->terms.at[i];
}

static Term *parent_of(const Form *form, const Term *term) {
  vec_each(parent, &form->pattern) {
    for (uint32_t i = 0; i < (*parent)->operand_count; i++)
      if ((*parent)->operands[i] == term) return *parent;
  }
  return form->root;
}

static void offer_name(Elaborator *elaborator, NameList *names, const char *name, Term *term) {
  Symbol symbol = intern(elaborator->engine, name);
  if (!frame_find(&(Frame){.names = *names}, symbol))
    vec_push(elaborator->scratch, names, (Name){symbol, term});
}

NameList bound_names(Pool *pool, NameList names) {
  NameList visible = {0};
  vec_each(name, &names) {
    Term *term = term_subject(name->term);
    if (term->is_bound) vec_push(pool, &visible, (Name){name->name, term});
  }
  return visible;
}

static void compile_condition(Elaborator *elaborator, const PendingCondition *pending) {
  Engine *engine = elaborator->engine;
  Form *form = elaborator->form;
  NameList names = {0};
  vec_each(name, &pending->frame.names) vec_push(elaborator->scratch, &names, *name);
  offer_name(elaborator, &names, "root", pending->root);
  if (pending->sees_parent) {
    offer_name(elaborator, &names, "parent", parent_of(form, term_subject(pending->root)));
    offer_name(elaborator, &names, "top", form->root);
  }
  Condition condition = {0};
  if (pending->when->kind == DATUM_FUNCTION) {
    HostFunction function = {pending->when, bound_names(elaborator->pool, names)};
    condition.function = pool_copy(elaborator->pool, &function, sizeof function);
    form->counts_uses = true;
  } else {
    condition.syntax = rules_parse_one(engine, pending->when, GRAMMAR_CONDITION);
    condition.code = code_compile(engine, condition.syntax,
                                  (CodeNames){pending->frame.scope, &names}, SORT_BOOLEAN);
    form->counts_uses |= condition.code->counts_uses;
  }
  vec_push(elaborator->pool, &form->conditions, condition);
}

static void compile_conditions(Elaborator *elaborator) {
  Form *form = elaborator->form;
  vec_each(pending, &elaborator->pending)
    if (pending->when->kind != DATUM_FUNCTION) compile_condition(elaborator, pending);
  vec_each(pending, &elaborator->pending)
    if (pending->when->kind == DATUM_FUNCTION) compile_condition(elaborator, pending);
  vec_each(condition, &form->conditions)
    if (condition->code) require_bound_in(elaborator, condition->code);
  vec_each(step, &form->steps) {
    if ((*step)->kind != TERM_FUNCTION) continue;
    HostFunction *function = (HostFunction *)(*step)->function;
    offer_name(elaborator, &function->names, "root", form->root);
    function->names =
        bound_names(elaborator->pool, function->names); /* moves them out of scratch */
    form->counts_uses = true;
  }
}

/* Sign-extends a literal from its type, where the rule fixes that. */
static void settle_literal(Elaborator *elaborator, Term *term) {
  Engine *engine = elaborator->engine;
  const Syntax *literal = term->syntax;
  Type type = elaborator->form->types[term->type].fixed;
  if (literal->kind == SYNTAX_FLOAT && type && type != TYPE_F32 && type != TYPE_F64)
    syntax_fail(engine, literal, "only f32 and f64 have literals; use a bitcast of the bits");
  if (literal->kind != SYNTAX_INTEGER) return;
  uint32_t bits = type ? type_bits(engine, type) : 64;
  bool fits = literal->is_large || bits >= 64
                  ? !literal->is_large || syntax_integer_words(engine, literal, bits,
                                                               NEW_ARRAY(elaborator->scratch,
                                                                         uint64_t, bits / 64 + 1))
                  : sign_extend(literal->integer, bits) == literal->integer ||
                        zero_extend(literal->integer, bits) == (uint64_t)literal->integer;
  if (!fits)
    syntax_fail(engine, literal, "%s does not fit %s, signed or unsigned",
                symbol_text(engine, literal->text), type ? type_name(engine, type) : "64 bits");
  if (literal->is_large && term->in_pattern && type != TYPE_I64)
    syntax_fail(engine, literal, "a literal this large can only be matched as (i64 ...)");
  term->integer = sign_extend(term->integer, bits);
}

/* In selection, a mask may leave out bits that are known. */
static void mark_mask(Form *form, const Term *node) {
  if (node->kind != TERM_NODE || (node->op != OP_AND && node->op != OP_OR)) return;
  Term *mask = node->operands[1];
  if (mask->op != OP_CONSTANT || !mask->has_integer || mask->is_named || mask->is_shared ||
      mask->is_kept || __builtin_popcountll((uint64_t)mask->integer) <= 1)
    return;
  mask->is_mask = form->has_masks = true;
}

static void note_effects(Elaborator *elaborator) {
  Form *form = elaborator->form;
  bool makes_effects = false;
  vec_each(step, &form->steps) makes_effects |= is_effect(elaborator->engine, *step);
  form->has_effects = makes_effects;
  vec_each(term, &form->pattern) {
    if (!is_effect(elaborator->engine, *term)) continue;
    form->has_effects = true;
    form->counts_uses |= makes_effects && *term != form->root;
  }
}

bool elaborator_finish(Elaborator *elaborator) {
  Form *form = elaborator->form;
  RuleSet *rules = elaborator->engine->rules;
  resolve_merges(elaborator);
  vec_each(term, &elaborator->terms)
    if ((*term)->kind == TERM_RESULT) check_result_stub(elaborator, *term);
  if (elaborator->types.conflict) return false;
  if (form->root)
    form->complexity = bind_pattern(elaborator, form->root = term_subject(form->root));
  list_steps(elaborator);
  infer_solve(&elaborator->types, form, elaborator->pool);
  if (elaborator->types.conflict) return false;
  vec_each(term, &elaborator->terms)
    if ((*term)->kind == TERM_NODE && term_is_constant(*term)) settle_literal(elaborator, *term);
  form->term_count = elaborator->terms.count;
  if (!form->rule) return true;

  compile_conditions(elaborator);
  note_effects(elaborator);
  vec_each(term, &form->pattern)
    if (form->rule->stage == STAGE_SELECT) mark_mask(form, *term);
  rules->most_terms = MAX(rules->most_terms, form->term_count);
  rules->most_types = MAX(rules->most_types, form->slot_count);
  return true;
}
