/* Building automata. Each variant becomes a list of tests in a canonical order; sorting those lists
 * puts the variants with common first tests side by side, and the trie is read off the result. */
#include <stdlib.h>

#include "match/scope.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

Precedence variant_precedence(const Variant *a, const Variant *b) {
  const Form *x = a->form;
  const Form *y = b->form;
  bool is_selection = x->rule->stage == STAGE_SELECT;
  Precedence by_file = {BY_FILE, COMPARE(y->rule->scope->number, x->rule->scope->number)};
  Precedence by = {BY_PRIORITY, COMPARE(y->rule->priority, x->rule->priority)};
  if (is_selection) {
    by = (Precedence){BY_COMPLEXITY, COMPARE((int64_t)y->complexity + y->rule->priority,
                                             (int64_t)x->complexity + x->rule->priority)};
    if (!by.order) by = (Precedence){BY_COST, COMPARE(x->cost, y->cost)};
  }
  if (!by.order) by = by_file;
  if (!by.order)
    by = is_selection ? (Precedence){BY_SIZE, COMPARE(x->size, y->size)}
                      : (Precedence){BY_COMPLEXITY, COMPARE(y->complexity, x->complexity)};
  if (by.order) return by;
  if (a->is_written != b->is_written) return (Precedence){BY_VARIANT, a->is_written ? -1 : 1};
  return (Precedence){BY_POSITION, COMPARE(a->rank, b->rank)};
}

static int compare_variants(const void *a, const void *b) {
  return variant_precedence(a, b).order;
}

static void rank_variants(Engine *engine, Stage stage, Automaton *automaton) {
  VariantList *variants = &automaton->variants;
  vec_each(rule, &engine->rules->rules) {
    if ((*rule)->stage != stage || (*rule)->is_disabled) continue;
    vec_each(form, &(*rule)->forms) {
      form_add_variants(engine, &engine->pool, *form, variants);
      automaton->counts_uses |= (*form)->counts_uses;
      automaton->has_effects |= (*form)->has_effects;
    }
  }
  if (!variants->count) return;
  for (uint32_t i = 0; i < variants->count; i++) variants->at[i].rank = i;
  qsort(variants->at, variants->count, sizeof(Variant), compare_variants);
  for (uint32_t i = 0; i < variants->count; i++) variants->at[i].rank = i;
}

typedef struct Test {
  uint32_t place, argument;
  Question question;
  int64_t answer;
} Test;

/* A variant's tests. The first asks for the root's operator. */
typedef struct Path {
  const Test *tests;
  uint32_t count, rank;
} Path;

typedef struct Builder {
  Engine *engine;
  Automaton *automaton;
  Pool *scratch;
  Map places_by_position;
  uint32_t *place_of; /* by term, for the variant at hand */
  VEC(Test) tests, late_tests;
} Builder;

static uint32_t place_at(Builder *builder, Position position) {
  uint64_t key = (uint64_t)position.parent << 32 | position.operand << 1 | position.is_attribute;
  MapEntry *entry = map_entry(builder->scratch, &builder->places_by_position, key);
  if (!entry->value) {
    entry->value = builder->automaton->places.count;
    vec_push(&builder->engine->pool, &builder->automaton->places, position);
  }
  return (uint32_t)entry->value;
}

static void ask(Builder *builder, Question question, uint32_t place, uint32_t argument,
                int64_t answer) {
  Test test = {place, argument, question, answer};
  /* These rarely fail, so they wait until the operators have told the rules apart. */
  if (question >= ASK_HAS_FLAGS)
    vec_push(builder->scratch, &builder->late_tests, test);
  else
    vec_push(builder->scratch, &builder->tests, test);
}

static void ask_about_term(Builder *builder, const Term *term, OpId op_id, uint32_t place) {
  builder->place_of[term->index] = place;
  if (!op_id) return;
  ask(builder, ASK_OP, place, 0, op_id);
  if (term->kind == TERM_ANY) return;
  if (term->has_integer && !term->is_mask) ask(builder, ASK_INTEGER, place, 0, term->integer);
  if (term->kind == TERM_RESULT) return;
  const Op *op = op_info(builder->engine, op_id);
  uint32_t count = term->operand_count;
  bool has_rest = count && term->operands[count - 1]->kind == TERM_REST;
  if (has_rest && count > 1) ask(builder, ASK_HAS_OPERANDS, place, count - 1, true);
  if (op->variadic && !has_rest && op_id != OP_EDGE)
    ask(builder, ASK_OPERAND_COUNT, place, 0, count);
  if (op->variadic_results) ask(builder, ASK_RESULT_COUNT, place, 0, term->result_count);
  for (uint32_t i = 0; term->attrs && i < op->attr_names.count; i++)
    if (term->attrs[i] && term->attrs[i]->has_integer)
      ask(builder, ASK_ATTRIBUTE, place, i, term->attrs[i]->integer);
  if (term->flags) ask(builder, ASK_HAS_FLAGS, place, term->flags, true);
}

static Path path_of(Builder *builder, const Variant *variant) {
  const Form *form = variant->form;
  builder->tests.count = builder->late_tests.count = 0;
  ask_about_term(builder, form->root, variant->root_op, 0);
  for (uint32_t i = 0; i < variant->binding_count; i++) {
    const Binding *binding = &variant->bindings[i];
    const Term *term = binding->term;
    if (term->kind == TERM_REST) continue;
    uint32_t place = place_at(builder, (Position){builder->place_of[binding->parent->index],
                                                  binding->operand, binding->is_attribute});
    if (binding->is_repeat)
      ask(builder, ASK_SAME, place, builder->place_of[term->index], true);
    else
      ask_about_term(builder, term, term->op, place);
  }
  vec_each(test, &form->type_tests)
    ask(builder, ASK_TYPE, builder->place_of[test->term->index], test->result, test->type);
  vec_each(test, &builder->late_tests) vec_push(builder->scratch, &builder->tests, *test);
  return (Path){pool_copy(builder->scratch, builder->tests.at, builder->tests.count * sizeof(Test)),
                builder->tests.count, variant->rank};
}

static int compare_questions(const Test *a, const Test *b) {
  if (a->question != b->question) return COMPARE(a->question, b->question);
  return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a->argument, b->argument);
}

static int compare_paths(const void *first, const void *second) {
  const Path *a = first;
  const Path *b = second;
  for (uint32_t i = 0; i < a->count && i < b->count; i++) {
    int order = compare_questions(&a->tests[i], &b->tests[i]);
    if (!order) order = COMPARE(a->tests[i].answer, b->tests[i].answer);
    if (order) return order;
  }
  return a->count != b->count ? COMPARE(a->count, b->count) : COMPARE(a->rank, b->rank);
}

static bool is_unconditional(const Form *form) {
  return !form->conditions.count && !form->has_type_checks && !form->has_masks &&
         !form->needs.count;
}

/* Whether a generated variant adds nothing to `other`, which has the same shape. */
static bool is_redundant(const Variant *variant, const Variant *other) {
  const Form *form = variant->form;
  if (form == other->form) {
    vec_each(step, &form->steps)
      if ((*step)->kind == TERM_FUNCTION || (*step)->kind == TERM_COMPUTED) return false;
    return other->rank < variant->rank && !form->conditions.count && !form->has_type_checks &&
           !form->has_masks && !form->has_effects;
  }
  return other->is_written && other->form->rule->scope == form->rule->scope &&
         form->rule->stage == STAGE_SELECT && is_unconditional(form) &&
         is_unconditional(other->form) && other->form->rule != form->rule;
}

static uint32_t add_step(Builder *builder, Step step) {
  vec_push(&builder->engine->pool, &builder->automaton->steps, step);
  return builder->automaton->steps.count - 1;
}

static uint32_t add_acceptance(Builder *builder, const Path *begin, const Path *end,
                               uint32_t next) {
  enum { NEIGHBOURS = 64 }; /* bounds the search among many rules of one shape */
  Automaton *automaton = builder->automaton;
  Step step = {ASK_NOTHING, .first = automaton->accepted.count, .next = next};
  for (const Path *path = begin; path < end; path++) {
    const Variant *variant = &automaton->variants.at[path->rank];
    bool is_dropped = false;
    for (const Path *other = begin;
         !variant->is_written && other < end && other - begin < NEIGHBOURS; other++)
      is_dropped |= is_redundant(variant, &automaton->variants.at[other->rank]);
    if (!is_dropped) vec_push(&builder->engine->pool, &automaton->accepted, path->rank);
  }
  step.count = automaton->accepted.count - step.first;
  return add_step(builder, step);
}

static const Path *end_of_answer(const Path *path, const Path *end, uint32_t depth) {
  int64_t answer = path->tests[depth].answer;
  while (path < end && path->tests[depth].answer == answer) path++;
  return path;
}

static uint32_t add_trie(Builder *builder, const Path *begin, const Path *end, uint32_t depth,
                         uint32_t next);

/* Fills the step's table with the answers, each leading for now to its place among them plus one.
 */
static void hash_answers(Step *step, Case *table, const Path *begin, const Path *end,
                         uint32_t depth) {
  memset(table, 0, step->count * sizeof *table);
  step->probes = 0;
  for (const Path *path = begin; path < end; path = end_of_answer(path, end, depth)) {
    int64_t answer = path->tests[depth].answer;
    uint32_t distance = 0;
    while (table[(step_home(step, answer) + distance) & (step->count - 1)].step) distance++;
    table[(step_home(step, answer) + distance) & (step->count - 1)] =
        (Case){answer, (uint32_t)(path - begin) + 1};
    step->probes = MAX(step->probes, distance);
  }
}

/* The paths all ask the same question at `depth`. */
static uint32_t add_switch(Builder *builder, const Path *begin, const Path *end, uint32_t depth,
                           uint32_t next) {
  enum { ATTEMPTS = 16 }; /* at a multiplier that gives every answer a home of its own */
  Automaton *automaton = builder->automaton;
  const Test *test = &begin->tests[depth];
  Step step = {test->question,
               .position = automaton->places.at[test->place],
               .place = test->place,
               .argument = test->argument,
               .first = automaton->cases.count,
               .count = 1,
               .next = next};
  uint32_t answers = 0;
  for (const Path *path = begin; path < end; path = end_of_answer(path, end, depth)) answers++;
  while (step.count < 2 * answers - 1) step.count *= 2;
  vec_extend(&builder->engine->pool, &automaton->cases, (size_t)step.first + step.count);
  for (uint64_t attempt = 1; attempt == 1 || (step.probes && attempt <= ATTEMPTS); attempt++) {
    step.multiplier = hash_mix(0, attempt) | 1;
    hash_answers(&step, &automaton->cases.at[step.first], begin, end, depth);
  }
  uint32_t id = add_step(builder, step);
  for (uint32_t i = step.first; i < step.first + step.count; i++) {
    uint32_t taken = automaton->cases.at[i].step;
    const Path *path = begin + (taken ? taken - 1 : 0);
    uint32_t target =
        taken ? add_trie(builder, path, end_of_answer(path, end, depth), depth + 1, next) : next;
    automaton->cases.at[i].step = target;
  }
  return id;
}

/* The paths agree before `depth`. Returns the first of their steps, which end by going to `next`.
 */
static uint32_t add_trie(Builder *builder, const Path *begin, const Path *end, uint32_t depth,
                         uint32_t next) {
  while (begin < end && end[-1].count > depth) {
    const Path *group = end - 1;
    while (group > begin && group[-1].count > depth &&
           !compare_questions(&group[-1].tests[depth], &end[-1].tests[depth]))
      group--;
    next = add_switch(builder, group, end, depth, next);
    end = group;
  }
  return begin < end ? add_acceptance(builder, begin, end, next) : next;
}

void automaton_build(Engine *engine, Stage stage) {
  Automaton *automaton = &engine->rules->automata[stage];
  *automaton = (Automaton){0};
  rank_variants(engine, stage, automaton);
  uint32_t count = automaton->variants.count;
  if (!count) return;
  Builder builder = {engine, automaton, pool_scratch(&engine->context)};
  builder.place_of = NEW_ARRAY(builder.scratch, uint32_t, engine->rules->most_terms);
  vec_extend(&engine->pool, &automaton->places, 1);
  place_at(&builder, (Position){.operand = 0});
  place_at(&builder, (Position){.operand = 1});
  automaton->shortcuts = NEW_ARRAY(&engine->pool, Shortcut, 1 << SHORTCUT_BITS);
  vec_extend(&engine->pool, &automaton->steps, 1);
  vec_extend(&engine->pool, &automaton->entries, engine->ops.count);
  Path *paths = NEW_ARRAY(builder.scratch, Path, count);
  for (uint32_t i = 0; i < count; i++) paths[i] = path_of(&builder, &automaton->variants.at[i]);
  qsort(paths, count, sizeof *paths, compare_paths);
  for (const Path *begin = paths, *end; begin < paths + count; begin = end) {
    end = end_of_answer(begin, paths + count, 0);
    automaton->entries.at[begin->tests->answer] = add_trie(&builder, begin, end, 1, 0);
  }
  pool_free(builder.scratch);
}

static int compare_answers(const void *first, const void *second) {
  return COMPARE(((const Case *)first)->answer, ((const Case *)second)->answer);
}

CaseList step_cases(const Automaton *automaton, const Step *step, Pool *pool) {
  CaseList cases = {0};
  for (uint32_t i = 0; i < step->count; i++) {
    Case entry = automaton->cases.at[step->first + i];
    if (entry.step != step->next) vec_push(pool, &cases, entry);
  }
  qsort(cases.at, cases.count, sizeof(Case), compare_answers);
  return cases;
}
