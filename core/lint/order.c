/* Rules that fight: those that tie, and those that undo one another. */
#include "lint/lint.h"
#include "match/explain.h"
#include "match/expression.h"
#include "text/text.h"

/* Where a witness ends up if one given rule is applied to it first. */
typedef struct Outcome {
  const char *text; /* NULL if that is not known */
  int64_t cost;
} Outcome;

typedef struct Trial {
  Witness witness;
  const Variant *variant;
  bool is_applied;
} Trial;

/* Makes the witness return the rule's result. The effects that only its root used are then dead. */
static void run_trial(void *argument) {
  Trial *trial = argument;
  Function *function = trial->witness.function;
  const Form *form = trial->variant->form;
  Match match;
  Value results[MAX_RESULTS];
  match_init(&match, function, form->rule->stage, trial->witness.module->pool);
  match_count_uses(&match);
  if (!match_naively(&match, trial->variant, trial->witness.root, NULL).holds ||
      !match_build(&match, form, results))
    return;
  ValueList *effects = &function->blocks.at[0].effects;
  effects->count -= 1 + node_is_effect(match.graph, trial->witness.root);
  vec_each(effect, &match.effects) function_add_effect(function, 0, *effect);
  function_return(function, results, form->results.count);
  trial->is_applied = true;
}

static Outcome outcome_of(Linter *linter, const char *input, const Variant *variant) {
  Engine *engine = linter->engine;
  Stage stage = variant->form->rule->stage;
  Trial trial = {witness_read(engine, input), variant};
  Outcome outcome = {0};
  if (!trial.witness.text) fail_again(&engine->context);
  if (protect(&engine->context, run_trial, &trial) && trial.is_applied &&
      !witness_run(trial.witness, stage, stage)) {
    const Function *function = trial.witness.function;
    Text text = {.pool = linter->pool};
    write_dag(&text, trial.witness.module);
    outcome.text = text_string(&text);
    ValueList nodes = function_postorder(function, NULL, trial.witness.module->pool);
    vec_each(node, &nodes) {
      const Instruction *instruction = value_op_info(&function->graph, *node)->instruction;
      outcome.cost += instruction ? instruction->cost : 0;
    }
  }
  pool_free(trial.witness.module->pool);
  return outcome;
}

static bool have_same_shape(const Variant *a, const Variant *b) {
  if (a->binding_count != b->binding_count) return false;
  for (uint32_t i = 0; i < a->binding_count; i++)
    if (a->bindings[i].term->op != b->bindings[i].term->op ||
        a->bindings[i].is_repeat != b->bindings[i].is_repeat)
      return false;
  return true;
}

/* A tie is harmless if both ways lead to the same graph, or, for two rules that cover different
 * parts of the input, if the winner's code costs no more. */
static bool tie_matters(Linter *linter, const char *input, const Variant *a, const Variant *b) {
  Outcome first = outcome_of(linter, input, a);
  Outcome second = outcome_of(linter, input, b);
  bool is_selection = a->form->rule->stage == STAGE_SELECT;
  if (!first.text || !second.text) return is_selection && have_same_shape(a, b);
  if (!strcmp(first.text, second.text)) return false;
  return !is_selection || first.cost > second.cost || have_same_shape(a, b);
}

/* Whether the input reaches the stage as it is, and there the variant is the first to match. */
static bool is_first_on(Witness witness, const Variant *variant) {
  Stage stage = variant->form->rule->stage;
  const Graph *graph = &witness.function->graph;
  Match match;
  match_init(&match, witness.function, stage, witness.module->pool);
  match_count_uses(&match);
  for (Value node = 1; node < witness.root; node++) {
    bool is_misplaced = value_op_info(graph, node)->properties & OP_COMMUTATIVE &&
                        value_op(graph, node_operand(graph, node, 0)) == OP_CONSTANT;
    if (is_misplaced || (stage != STAGE_SELECT && match_start(&match, node) && match_next(&match)))
      return false;
  }
  return match_start(&match, witness.root) && match_next(&match) &&
         match.variant->form->rule == variant->form->rule;
}

static void check_tie(Linter *linter, const Variant *winner, const Variant *loser, Map *reported) {
  const Rule *rule = loser->form->rule;
  const Rule *other = winner->form->rule;
  uint64_t pair =
      (uint64_t)MIN(rule->number, other->number) << 32 | MAX(rule->number, other->number);
  if (rule == other || linter->is_dead[rule->number] || map_get(reported, pair).value) return;
  Witness witness = witness_find(linter, (const Variant *[]){winner, loser}, 2);
  if (!witness.text) return;
  if (is_first_on(witness, winner) && tie_matters(linter, witness.text, winner, loser)) {
    map_entry(linter->pool, reported, pair)->value = true;
    vec_push(
        linter->pool, &linter->findings,
        (Finding){"tie", false, rule->record, rule,
                  format_string(linter->pool,
                                "%s ties with %s, which wins only by the order in which they are "
                                "written; give one a priority",
                                lint_name(linter, rule), lint_name(linter, other)),
                  witness.text});
  }
  pool_free(witness.module->pool);
}

void lint_ties(Linter *linter) {
  Map reported = {0};
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    const VariantList *variants = &linter->engine->rules->automata[stage].variants;
    vec_each(loser, variants) {
      for (const Variant *winner = loser;
           winner-- > variants->at && variant_precedence(winner, loser).key >= BY_VARIANT;)
        if (winner->root_op == loser->root_op) check_tie(linter, winner, loser, &reported);
    }
  }
}

/* The engine's error has a line for each rule, after the input and its caret. */
static const char *rules_in_loop(const char *error) {
  if (!error || (!strstr(error, " rules loop: ") && !strstr(error, " rules do not stop: ")))
    return NULL;
  return strstr(error, "^\n") + 1;
}

void lint_loops(Linter *linter) {
  Text named = {.pool = linter->pool};
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    vec_each(variant, &linter->engine->rules->automata[stage].variants) {
      const Rule *rule = variant->form->rule;
      if (!variant->is_written ||
          (named.length && strstr(text_string(&named), lint_name(linter, rule))))
        continue;
      Witness witness = witness_find(linter, &(const Variant *){variant}, 1);
      if (!witness.text) continue;
      const char *steps = rules_in_loop(witness_run(witness, stage, stage));
      if (steps && strstr(steps, lint_name(linter, rule))) {
        text_add(&named, steps);
        vec_push(linter->pool, &linter->findings,
                 (Finding){"loop", true, rule->record, rule,
                           format_string(linter->pool,
                                         "these rules undo one another or never stop:%s", steps),
                           witness.text});
      }
      pool_free(witness.module->pool);
    }
  }
}
