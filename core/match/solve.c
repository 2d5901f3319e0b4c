/* Solving type constraints: each class of variables gets a fixed type, or the steps that find its
 * type in a match. */
#include "match/type_class.h"

static bool is_known(const TypeClass *class) {
  return class->fixed || class->source || class->derivation;
}

/* Whether the relation leaves its `a` no choice. */
static bool is_exact(const Constraint *constraint) {
  return constraint->width || constraint->kind == RELATION_HALF ||
         constraint->kind == RELATION_PROMOTED || constraint->kind == RELATION_LANE;
}

static bool suggests(const Constraint *constraint) {
  return is_exact(constraint) || constraint->kind == RELATION_ELEMENT ||
         constraint->kind == RELATION_TEST || constraint->kind == RELATION_LIKE;
}

static void fix_by(Inference *inference, TypeVariable variable, Type type,
                   const Constraint *constraint, Type other) {
  if (type)
    infer_type(inference, variable, type, (Reason){constraint->reason.where});
  else
    infer_conflict(inference, constraint->reason.where, "type mismatch: no type %s %s",
                   relation_words(constraint->kind), type_name(inference->engine, other));
}

/* A vector of known elements is decided once it has as many lanes as a fixed type. */
static bool derive_vector(Inference *inference, const Constraint *lane) {
  Engine *engine = inference->engine;
  Type element = class_of(inference, lane->a)->fixed;
  vec_each(other, &inference->constraints) {
    Type shape = class_of(inference, other->b)->fixed;
    if (other->kind != RELATION_SAME_LANES || !type_is(engine, element, KIND_INT | KIND_FLOAT) ||
        class_of(inference, other->a) != class_of(inference, lane->b) ||
        !type_is(engine, shape, KINDS_VECTOR))
      continue;
    fix_by(inference, lane->b, type_vector(engine, element, type_info(engine, shape)->lanes), lane,
           element);
    return true;
  }
  return false;
}

/* Decides one side of the constraint from the other, if it can. */
static bool derive(Inference *inference, const Constraint *constraint) {
  Engine *engine = inference->engine;
  TypeClass *a = class_of(inference, constraint->a);
  TypeClass *b = class_of(inference, constraint->b);
  if (!is_known(a) && (constraint->width || is_known(b))) {
    if (!b->fixed)
      a->derivation = constraint;
    else
      fix_by(inference, constraint->a, relation_default(engine, constraint->kind, b->fixed),
             constraint, b->fixed);
    return true;
  }
  if (constraint->width || is_known(b) || !is_known(a)) return false;
  if (constraint->kind == RELATION_LANE) return derive_vector(inference, constraint);
  if (constraint->kind != RELATION_HALF) return false;
  uint32_t bits = 2 * type_bits(engine, a->fixed);
  if (!a->fixed)
    b->derivation = constraint;
  else
    fix_by(inference, constraint->b,
           bits && bits <= MAX_INT_BITS ? type_int(engine, bits) : TYPE_NONE, constraint, a->fixed);
  return true;
}

static void derive_all(Inference *inference, bool (*applies)(const Constraint *)) {
  uint32_t count = inference->constraints.count;
  for (bool has_changed = true, is_backward = false; has_changed && !inference->conflict;
       is_backward = !is_backward) {
    has_changed = false;
    for (uint32_t i = 0; i < count; i++) {
      const Constraint *constraint = &inference->constraints.at[is_backward ? count - 1 - i : i];
      if (applies(constraint)) has_changed |= derive(inference, constraint);
    }
  }
}

/* A suggestion, such as that a comparison is i1, yields to what the rule states outright. */
static void propagate(Inference *inference) {
  derive_all(inference, is_exact);
  derive_all(inference, suggests);
}

static Type default_type(const Engine *engine, const TypeClass *class) {
  if (class->allowed) return class->allowed->at[0];
  if (class->is_address) return engine->pointer_type;
  return class->kinds & KIND_INT ? TYPE_I32 : class->kinds & KIND_FLOAT ? TYPE_F32 : TYPE_NONE;
}

static void apply_default(Inference *inference, TypeVariable variable, const Form *form) {
  TypeClass *class = class_of(inference, variable);
  Type type = default_type(inference->engine, class);
  bool may_guess = !form->rule || !class->needs_evidence || (class->is_address && !class->allowed);
  if (type && may_guess)
    infer_type(inference, variable, type, (Reason){0});
  else if (class->needs_evidence)
    infer_conflict(inference, class->needs_evidence,
                   "the type of this is left open; give it one, as in (i32 ...)");
  else
    class->fixed = TYPE_CHAIN; /* nothing is made of this type */
}

static void apply_defaults(Inference *inference, const Form *form) {
  vec_each(constraint, &inference->constraints) {
    TypeClass *a = class_of(inference, constraint->a);
    a->is_derivable |= suggests(constraint) && a != class_of(inference, constraint->b);
  }
  for (int round = 0; round < 2; round++) {
    for (TypeVariable variable = 1; variable < inference->classes.count; variable++) {
      const TypeClass *class = class_of(inference, variable);
      if (!is_known(class) && (round || !class->is_derivable))
        apply_default(inference, variable, form);
    }
    propagate(inference);
  }
}

static void offer_source(Inference *inference, const Term *term, TypeVariable variable) {
  TypeClass *class = class_of(inference, variable);
  if (is_known(class)) return;
  class->source = term;
  class->source_variable = variable;
}

typedef struct Solver {
  Inference *inference;
  Form *form;
  Pool *pool;
} Solver;

static void add_step(Solver *solver, TypeStep step) {
  vec_push(solver->pool, &solver->form->type_steps, step);
  solver->form->has_type_checks |= step.action != TYPE_IS && step.action != TYPE_OF_VALUE;
}

static uint16_t new_slot(Solver *solver) {
  if (solver->form->slot_count == UINT16_MAX)
    fail(&solver->inference->engine->context, "a rule has too many types");
  return (uint16_t)solver->form->slot_count++;
}

static uint16_t read_from(Solver *solver, const Term *term, TypeVariable variable) {
  bool is_named = variable == term->named_type;
  TypeStep step = {is_named ? TYPE_NAMED_BY : TYPE_OF_VALUE, .a = new_slot(solver),
                   .b = (uint16_t)(is_named ? 0 : variable - term->type), .term = term};
  add_step(solver, step);
  return step.a;
}

/* Returns the slot that holds the variable's type, adding the steps that fill it. */
static uint16_t slot_of(Solver *solver, TypeVariable variable) {
  TypeClass *class = class_of(solver->inference, variable);
  if (class->slot) return class->slot;
  if (class->source) return class->slot = read_from(solver, class->source, class->source_variable);
  const Constraint *derivation = class->derivation;
  TypeStep step = {TYPE_IS, .type = class->fixed};
  if (derivation && derivation->width) {
    step = (TypeStep){TYPE_OF_WIDTH, .code = derivation->width};
  } else if (derivation) {
    bool is_forward = class_of(solver->inference, derivation->a) == class;
    step = (TypeStep){is_forward ? TYPE_BY_RELATION : TYPE_TWICE, derivation->kind,
                      .b = slot_of(solver, is_forward ? derivation->b : derivation->a)};
  }
  step.a = class->slot = new_slot(solver);
  add_step(solver, step);
  return class->slot;
}

/* Tests what the rule asks of one type in the pattern, beyond what is implied. */
static void test_source(Solver *solver, const Term *term, TypeVariable variable) {
  TypeClass *implied = implied_class_of(solver->inference, variable);
  const TypeClass *class = class_of(solver->inference, variable);
  if (implied->is_visited || implied->implied_fixed) return;
  implied->is_visited = true;
  if (class->fixed && variable != term->named_type) {
    vec_push(solver->pool, &solver->form->type_tests,
             (TypeTest){term, (uint16_t)(variable - term->type), class->fixed});
  } else if (!class->source || class->source_variable != variable) {
    uint16_t wanted = slot_of(solver, variable);
    add_step(solver,
             (TypeStep){TYPE_CHECK_SAME, .a = wanted, .b = read_from(solver, term, variable)});
  }
}

static void offer_as_source(Solver *solver, const Term *term, TypeVariable variable) {
  offer_source(solver->inference, term, variable);
}

static void each_source(Solver *solver, void (*visit)(Solver *, const Term *, TypeVariable)) {
  vec_each(entry, &solver->form->pattern) {
    const Term *term = *entry;
    bool has_value = term->kind != TERM_ATTRIBUTE && term->kind != TERM_REST;
    for (uint32_t i = 0; has_value && i < term->result_count; i++)
      visit(solver, term, term->type + i);
    if (term->named_type) visit(solver, term, term->named_type);
  }
}

static void check_kinds(Solver *solver, TypeVariable variable) {
  const TypeClass *class = &solver->inference->classes.at[variable];
  if (class->parent != variable || class->fixed) return;
  unsigned given = class->source
                       ? implied_class_of(solver->inference, class->source_variable)->implied_kinds
                       : KINDS_ANY;
  if (class->allowed || given & ~class->kinds)
    add_step(solver, (TypeStep){TYPE_CHECK_KINDS, .kinds = class->kinds,
                                .a = slot_of(solver, variable), .allowed = class->allowed});
}

static const char *fixed_words(Inference *inference, const TypeClass *class) {
  return format_string(inference->pool, "%s (by %s)", type_name(inference->engine, class->fixed),
                       reason_words(inference, class->fixed_why));
}

static void check_constraint(Solver *solver, const Constraint *constraint) {
  Inference *inference = solver->inference;
  const TypeClass *a = class_of(inference, constraint->a);
  const TypeClass *b = class_of(inference, constraint->b);
  if (a->derivation == constraint || b->derivation == constraint) return;
  if (constraint->width) {
    TypeStep width = {TYPE_OF_WIDTH, .a = new_slot(solver), .code = constraint->width};
    add_step(solver, width);
    add_step(solver,
             (TypeStep){TYPE_CHECK_SAME, .a = slot_of(solver, constraint->a), .b = width.a});
  } else if (a->fixed && b->fixed) {
    if (!relation_holds(inference->engine, constraint->kind, a->fixed, b->fixed))
      infer_conflict(inference, constraint->reason.where,
                     "type mismatch: %s needs a type that %s %s, but that type is %s",
                     reason_words(inference, (Reason){constraint->reason.where}),
                     relation_words(constraint->kind), fixed_words(inference, b),
                     fixed_words(inference, a));
  } else if (a == b &&
             (constraint->kind == RELATION_NARROWER || constraint->kind == RELATION_HALF)) {
    infer_conflict(inference, constraint->reason.where,
                   "type mismatch: %s changes the width, but its operand and its result must have "
                   "the same type here",
                   reason_words(inference, (Reason){constraint->reason.where}));
  } else if (!constraint->reason.is_implied && constraint->kind != RELATION_LIKE) {
    uint16_t first = slot_of(solver, constraint->a);
    add_step(solver, (TypeStep){TYPE_CHECK_RELATION, constraint->kind, .a = first,
                                .b = slot_of(solver, constraint->b)});
  }
}

static void need_type(Solver *solver, TypeVariable variable) {
  if (!class_of(solver->inference, variable)->fixed) slot_of(solver, variable);
}

static bool is_static_half(const Constraint *constraint) {
  return !constraint->width && constraint->kind == RELATION_HALF;
}

void infer_solve(Inference *inference, Form *form, Pool *pool) {
  Solver solver = {inference, form, pool};
  form->slot_count = 1;
  derive_all(inference, is_static_half);
  each_source(&solver, offer_as_source);
  propagate(inference);
  apply_defaults(inference, form);
  if (inference->conflict) return;

  each_source(&solver, test_source);
  for (TypeVariable variable = 1; variable < inference->classes.count; variable++)
    check_kinds(&solver, variable);
  vec_each(constraint, &inference->constraints) check_constraint(&solver, constraint);
  vec_each(step, &form->steps) {
    for (uint32_t i = 0; i < (*step)->result_count; i++) need_type(&solver, (*step)->type + i);
    if ((*step)->named_type) need_type(&solver, (*step)->named_type);
  }
  form->types = NEW_ARRAY(pool, FormType, inference->classes.count);
  for (TypeVariable variable = 1; variable < inference->classes.count; variable++) {
    const TypeClass *class = class_of(inference, variable);
    form->types[variable] = (FormType){class->fixed, class->slot};
  }
}
