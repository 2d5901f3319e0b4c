/* Choosing the cases of a rule, and taking each as far as it goes without a solver. */
#include <stdlib.h>

#include "verify/circuit.h"
#include "verify/claim.h"
#include "verify/smt.h"

enum {
  MOST_BUILT = 12000, /* of a form, void ones included */
  MOST_CONSIDERED = 1 << 18,
  MOST_FAILURES = 8, /* of decision diagrams, before only key cases get them */
};

typedef struct Effort {
  uint32_t tries, exhaustive_bits;
  uint64_t work; /* for decision diagrams */
} Effort;

static const Effort brief = {32, 6, 100000};
static const Effort lengthy = {2000, 14, 2000000};

static const char *question(Claim *claim, Value formula, ValueList bound, Pool *pool) {
  Text text = {.pool = claim->pool};
  if (!smt_write(&text, claim->graph, formula, bound)) return NULL;
  return pool_copy(pool, text_string(&text), text.length + 1);
}

static const char *kept(Pool *pool, const char *text) {
  return text ? format_string(pool, "%s", text) : NULL;
}

static void ask(Claim *claim, Finding *found, Pool *pool) {
  Graph *graph = claim->graph;
  if (!found->tests) found->applies = question(claim, claim->applies, (ValueList){0}, pool);
  if (found->status == CASE_PROVED) return;
  found->products = found->bits > 8 || !found->bits ? claim_products(claim) : 0;
  if (!found->is_suspect)
    found->question =
        question(claim, logic_and(graph, claim->applies, claim->wrong), (ValueList){0}, pool);
  if (claim->wrong_if_always && !claim->doubt)
    found->exact_question = question(
        claim, logic_and(graph, claim->applies, claim->wrong_if_always), claim->choices, pool);
  if (!found->question && !found->exact_question && !found->doubt)
    found->doubt = "SMT-LIB has no frem";
}

static void refute(Claim *claim, Sample *sample, Finding *found, Pool *pool) {
  found->status = CASE_REFUTED;
  found->witness = claim_witness(claim, sample, pool);
  found->witness.what = kept(pool, found->witness.what);
}

/* Each way of being wrong is tried by itself, as each has its own premises. */
static bool is_never(Claim *claim, Value premise, Value wrong, uint64_t work) {
  Graph *graph = claim->graph;
  OpId op = value_op(graph, wrong);
  if (op == OP_OR)
    return is_never(claim, premise, node_operand(graph, wrong, 0), work) &&
           is_never(claim, premise, node_operand(graph, wrong, 1), work);
  if (op == OP_AND && value_op(graph, node_operand(graph, wrong, 1)) != OP_XOR)
    return is_never(claim, logic_and(graph, premise, node_operand(graph, wrong, 0)),
                    node_operand(graph, wrong, 1), work);
  return is_impossible(graph, logic_and(graph, premise, wrong), claim->constants, work);
}

static void examine(Claim *claim, Effort effort, Finding *found, Pool *pool) {
  found->status = CASE_OPEN;
  found->doubt = kept(pool, claim->gap ? claim->gap : claim->doubt);
  if (claim->gap) return;
  bool is_trivial = logic_is(claim->graph, claim->wrong, false);
  Sample sample = {claim->graph};
  Search search = is_trivial ? sample_search(&sample, logic_truth(claim->graph, true),
                                             claim->applies, 8 * effort.tries, 0)
                             : sample_search(&sample, claim->applies, claim->wrong, effort.tries,
                                             effort.exhaustive_bits);
  found->tests = is_trivial ? search.is_found : search.hits;
  found->is_suspect = search.is_found && !is_trivial;
  if (found->is_suspect && !claim->doubt && !claim->wrong_if_always) {
    refute(claim, &sample, found, pool);
    return;
  }
  if (is_trivial || (search.is_exhaustive && !search.is_found)) found->status = CASE_PROVED;
  if (found->status == CASE_OPEN && !found->is_suspect && effort.work &&
      is_never(claim, claim->applies, claim->wrong, effort.work))
    found->status = CASE_PROVED;
  if (search.is_exhaustive && !found->tests) found->status = CASE_VOID;
  if (found->status != CASE_VOID) ask(claim, found, pool);
}

static void describe(const Engine *engine, const Shape *shape, const int64_t *choices,
                     Finding *found, Pool *pool) {
  Text label = {.pool = pool};
  for (uint32_t i = 0; i < shape->dimensions.count; i++) {
    const Dimension *dimension = &shape->dimensions.at[i];
    bool is_type = dimension->kind == DIMENSION_TYPE;
    if (is_type)
      found->bits =
          MAX(found->bits, dimension->choices.count > 1 ? type_bits(engine, (Type)choices[i]) : 0);
    if (dimension->choices.count == 1 || (!is_type && dimension->kind != DIMENSION_COND_CODE))
      continue;
    text_format(&label, "%s%s", label.length ? " " : "",
                is_type ? type_name(engine, (Type)choices[i])
                        : cond_code_name((CondCode)choices[i]));
  }
  found->label = text_string(&label);
}

typedef struct Planner {
  Engine *engine;
  Pool *pool;
  Plan *plan;
  CaseId id;
  Shape shape;
  int64_t *choices;
  Map covered; /* by dimension and choice */
  uint32_t taken, built, failures;
  bool is_stuck;
} Planner;

static uint64_t coverage_key(const Planner *planner, uint32_t dimension) {
  return (uint64_t)dimension << 32 | (uint32_t)planner->choices[dimension];
}

/* Constants are too many to be covered. */
static bool covers_more(const Planner *planner) {
  for (uint32_t i = 0; i < planner->shape.dimensions.count; i++)
    if (planner->shape.dimensions.at[i].kind != DIMENSION_CONSTANT &&
        !map_get(&planner->covered, coverage_key(planner, i)).value)
      return true;
  return !planner->taken;
}

/* Whether the types that can vary are all the same, as they mostly are in real code. */
static bool is_diagonal(const Planner *planner) {
  int64_t first = 0;
  for (uint32_t i = 0; i < planner->shape.dimensions.count; i++) {
    const Dimension *dimension = &planner->shape.dimensions.at[i];
    if (dimension->choices.count == 1) continue;
    if (dimension->kind != DIMENSION_TYPE || (first && planner->choices[i] != first)) return false;
    first = planner->choices[i];
  }
  return true;
}

static bool is_over(const Planner *planner) {
  return planner->is_stuck ||
         (planner->plan->cases.count && vec_last(&planner->plan->cases).status == CASE_REFUTED);
}

static void take_case(Planner *planner, bool is_key) {
  Claim *claim = claim_new(planner->engine);
  Finding found = {planner->id, .is_key = is_key};
  planner->built++;
  Effort effort = brief;
  if (!is_key) effort.work = planner->failures < MOST_FAILURES ? effort.work / 5 : 0;
  bool can_match = claim_of_case(claim, &planner->shape, planner->choices);
  if (can_match) claim_compare(claim);
  if (can_match)
    describe(planner->engine, &planner->shape, planner->choices, &found, planner->pool);
  planner->is_stuck = claim->symbolic.is_stuck;
  if (can_match && !planner->is_stuck) examine(claim, effort, &found, planner->pool);
  planner->failures += found.status == CASE_OPEN && !is_key;
  pool_free(claim->pool);
  if (found.status == CASE_VOID) return;

  vec_push(planner->pool, &planner->plan->cases, found);
  planner->taken++;
  for (uint32_t i = 0; i < planner->shape.dimensions.count; i++)
    map_entry(planner->pool, &planner->covered, coverage_key(planner, i))->value = true;
}

/* Goes through the cases in order if they are few, and else in strides that visit each once. */
static void take_cases(Planner *planner) {
  uint64_t count = shape_case_count(&planner->shape);
  uint64_t stride =
      count <= planner->plan->most_cases ? 1 : 4294967291U; /* the last prime below 2^32 */
  planner->plan->is_sampled |= count > MOST_CONSIDERED;
  for (int wants_diagonal = 1; wants_diagonal >= 0; wants_diagonal--) {
    for (uint64_t i = 0; i < MIN(count, MOST_CONSIDERED) && !is_over(planner); i++) {
      planner->id.number = (uint32_t)(i * stride % count);
      shape_case(&planner->shape, planner->id.number, planner->choices);
      if (is_diagonal(planner) != wants_diagonal) continue;
      bool is_key = wants_diagonal || covers_more(planner);
      if (planner->built < MOST_BUILT &&
          (is_key || planner->plan->cases.count < planner->plan->most_cases))
        take_case(planner, is_key);
      else
        planner->plan->is_sampled = true;
    }
  }
}

static void plan_form(Engine *engine, const Form *form, CaseId id, Plan *plan, Pool *pool) {
  uint32_t first = plan->cases.count;
  Planner planner = {engine, pool, plan, id, shape_of_form(engine, form, id.options, pool)};
  planner.choices = NEW_ARRAY(pool, int64_t, planner.shape.dimensions.count);
  take_cases(&planner);
  if (planner.shape.gap) plan->gap = planner.shape.gap;
  unsigned more = planner.is_stuck ? SHAPE_PINNED : planner.taken ? 0 : SHAPE_RARE_WIDTHS;
  if (id.options & more && planner.is_stuck)
    plan->gap = "its code needs numbers that are not constants";
  if (!more || id.options & more) return;
  plan->cases.count = first;
  id.options |= more;
  plan_form(engine, form, id, plan, pool);
}

/* An alias's own case comes after those of its `means`. */
static bool is_alias_case(const Subject *subject, CaseId id) {
  return id.form == (subject->rule ? subject->rule->forms.count : 0);
}

static Claim *rebuild(Engine *engine, const Subject *subject, Finding *found, Pool *pool) {
  Claim *claim = claim_new(engine);
  found->label = "";
  if (is_alias_case(subject, found->id)) {
    if (!claim_of_alias(claim, subject->alias)) return NULL;
  } else {
    Shape shape = shape_of_form(engine, subject->rule->forms.at[found->id.form], found->id.options,
                                claim->pool);
    int64_t *choices = NEW_ARRAY(claim->pool, int64_t, shape.dimensions.count);
    shape_case(&shape, found->id.number, choices);
    describe(engine, &shape, choices, found, pool);
    claim_of_case(claim, &shape, choices);
  }
  claim_compare(claim);
  return claim;
}

static void plan_alias(Engine *engine, const Subject *subject, CaseId id, Plan *plan, Pool *pool) {
  Finding found = {id, .label = "", .is_key = true,
                   .witness.what = alias_fault(engine, subject->alias, pool)};
  Claim *claim = found.witness.what ? NULL : rebuild(engine, subject, &found, pool);
  if (found.witness.what) found.status = CASE_REFUTED;
  if (claim && !claim->symbolic.is_stuck) examine(claim, brief, &found, pool);
  if (found.status != CASE_VOID) vec_push(pool, &plan->cases, found);
  if (!plan->cases.count)
    plan->gap = "no meaning is given, so only an assembler can tell what its text does";
}

Plan verify_plan(Engine *engine, const Subject *subject, uint32_t most_cases, Pool *pool) {
  Plan plan = {most_cases};
  CaseId id = {0};
  for (; !is_alias_case(subject, id); id.form++) {
    plan_form(engine, subject->rule->forms.at[id.form], id, &plan, pool);
    if (plan.cases.count && vec_last(&plan.cases).status == CASE_REFUTED) return plan;
  }
  if (subject->alias)
    plan_alias(engine, subject, id, &plan, pool);
  else if (!subject->rule && !id.form)
    plan.gap = "no meaning is given for the complex pattern";
  return plan;
}

Finding verify_test(Engine *engine, const Subject *subject, CaseId id, bool persists, Pool *pool) {
  Finding found = {id};
  Claim *claim = rebuild(engine, subject, &found, pool);
  Effort effort = lengthy;
  if (claim_products(claim)) effort.work = 4 * brief.work;
  if (!persists) effort.work = 0;
  examine(claim, effort, &found, pool);
  return found;
}

const char *verify_split(Engine *engine, const Subject *subject, CaseId id, Pool *pool) {
  Claim *claim = rebuild(engine, subject, &(Finding){id}, pool);
  Value formula = claim_split(claim);
  return formula ? question(claim, formula, (ValueList){0}, pool) : NULL;
}

/* Reads each "vN ... #bBITS" or "vN ... #xDIGITS". */
static void read_model(Sample *sample, const char *model) {
  const Graph *graph = sample->graph;
  for (const char *at = model; (at = strstr(at, " v"));) {
    char *end;
    unsigned long variable = strtoul(at + 2, &end, 10);
    at = end + strcspn(end, "#");
    if (!*at || variable >= graph->nodes.count || value_op(graph, (Value)variable) != OP_PARAM)
      continue;
    unsigned step = at[1] == 'x' ? 4 : 1;
    size_t length = strspn(at + 2, "0123456789abcdef");
    Cell *cells = sample_cells(sample, (Value)variable);
    for (size_t i = 0; i < length && i * step < value_bits(graph, (Value)variable); i++)
      cells[i * step / 64].bits |= strtoull((char[]){at[1 + length - i], 0}, NULL, 16)
                                   << i * step % 64;
  }
}

Finding verify_model(Engine *engine, const Subject *subject, CaseId id, const char *model,
                     Pool *pool) {
  Finding found = {id, CASE_OPEN};
  Claim *claim = rebuild(engine, subject, &found, pool);
  Sample sample = {claim->graph};
  read_model(&sample, model);
  /* Simpler values might be excused by a choice of the pattern's arbitrary bits. */
  bool is_confirmed =
      claim->wrong_if_always
          ? sample_evaluate(&sample, logic_and(claim->graph, claim->applies, claim->wrong))->bits
          : sample_confirm(&sample, claim->applies, claim->wrong).is_found;
  if (is_confirmed)
    refute(claim, &sample, &found, pool);
  else
    found.doubt = "z3's counterexample does not fail when it is run";
  return found;
}
