/* The stages, in order. */
#include "base/clock.h"
#include "machine/machine.h"
#include "match/scope.h"
#include "pass/pass.h"
#include "pass/watch.h"
#include "picture/history.h"

/* Each round needs the last to have removed a branch or a parameter, or to have made a call. */
enum { MAX_ROUNDS = 16 };

static void combine(Function *function, Application *application) {
  simplify_flow(function);
  for (int round = 0; round < MAX_ROUNDS; round++)
    if (!rewrite_to_fixpoint(function, STAGE_COMBINE, application) || !simplify_flow(function))
      break;
}

static void lower(Function *function, Application *application) {
  Engine *engine = function->graph.engine;
  if (!engine->legal_types.count) {
    rewrite_to_fixpoint(function, STAGE_LOWER, application);
    return;
  }
  expand_switches(function,
                  automaton_entry(&engine->rules->automata[STAGE_SELECT], OP_BR_TABLE) ||
                      automaton_entry(&engine->rules->automata[STAGE_LOWER], OP_BR_TABLE));
  split_branches(function);
  legalize_types(function);
  for (int round = 0; round < MAX_ROUNDS; round++)
    if (!rewrite_to_fixpoint(function, STAGE_LOWER, application) || !legalize_types(function))
      break;
  if (reduce_strength(function)) rewrite_to_fixpoint(function, STAGE_LOWER, application);
  if (automaton_entry(&engine->rules->automata[STAGE_SELECT], OP_INDEXED_LOAD))
    form_indexed_accesses(function);
}

/* Without a target, the stages end with the last that has rules. */
static Stage last_stage(const Engine *engine) {
  const RuleSet *rules = engine->rules;
  if (engine->machine || rules->automata[STAGE_SELECT].variants.count) return STAGE_SELECT;
  return rules->automata[STAGE_LOWER].variants.count ? STAGE_LOWER : STAGE_COMBINE;
}

void run_pipeline(Module *module, const rw_options *options) {
  static void (*const passes[STAGE_COUNT])(Function *, Application *) = {
      [STAGE_COMBINE] = combine, [STAGE_LOWER] = lower, [STAGE_SELECT] = select_instructions};
  Application application = {*options};
  Stage last = last_stage(module->engine);
  if (options->skip_from) last = MIN(last, (Stage)(options->skip_from - 1));
  if (module->engine->machine && last > STAGE_READ) machine_check_module(module);
  if (options->explain)
    application.watch = watch_new(module, options->explain, pool_scratch(&module->engine->context));
  module_set_recording(module, options->record);

  /* The stage that it has reached runs again, as other rules may have brought it there. */
  for (Stage stage = MAX(module->stage, STAGE_COMBINE); stage <= last; stage++) {
    double start = clock_ms();
    vec_each(function, &module->functions) passes[stage](*function, &application);
    module->stage = stage;
    module->stats.stage_ms[stage] += clock_ms() - start;
    module->stats.rewrites[stage] += application.rewrites[stage];
    if (options->record) history_add_stage(module);
  }
}
