#include "pass/firing.h"

#include "pass/lineage.h"
#include "picture/history.h"
#include "text/text.h"

/* Real rule sets use a few units of fuel for each node. */
enum { BASE_FUEL = 2000000, FUEL_PER_NODE = 64 };

void rewriter_reset(Rewriter *rewriter, Pool *pool) {
  Function *function = rewriter->match.function;
  match_init(&rewriter->match, function, rewriter->stage, pool);
  match_count_uses(&rewriter->match);
  timeline_init(&rewriter->timeline, function, pool);
  rewriter->forward = rewriter->plan = (IdList){0};
  vec_extend(pool, &rewriter->forward, function->graph.nodes.count);
}

void rewriter_init(Rewriter *rewriter, Function *function, Stage stage, Application *application,
                   Pool *pool) {
  rewriter->application = application;
  rewriter->watch = application->watch;
  rewriter->stage = stage;
  rewriter->match.function = function;
  rewriter->fired = 0;
  rewriter->fuel = BASE_FUEL + FUEL_PER_NODE * (uint64_t)function->graph.nodes.count;
  /* Room that is never touched costs nothing, and growing later would copy. */
  Graph *graph = &function->graph;
  vec_reserve(graph->pool, &graph->nodes, 2 * (size_t)graph->nodes.count);
  vec_reserve(graph->pool, &graph->lines, 2 * (size_t)graph->nodes.count);
  rewriter_reset(rewriter, pool);
}

void rewriter_grow(Rewriter *rewriter) {
  Pool *pool = rewriter->match.pool;
  size_t size = rewriter->match.graph->nodes.count;
  size += size / 4 + 16;
  vec_extend(pool, &rewriter->forward, size);
  vec_extend(pool, &rewriter->match.uses, size);
  vec_extend(pool, &rewriter->timeline.moment_of, size);
}

void rewriter_adopt_nodes(Rewriter *rewriter, Value first) {
  const Graph *graph = rewriter->match.graph;
  rewriter_cover_new_nodes(rewriter);
  for (Value value = first; value < graph->nodes.count; value++) {
    rewriter->match.uses.at[value] = 1;
    if (!node_is_effect(graph, value)) timeline_note(&rewriter->timeline, value);
  }
}

static _Noreturn void fail_naming_rules(Rewriter *rewriter, uint64_t since, const char *what) {
  Match *match = &rewriter->match;
  Text notes = {.pool = match->pool};
  for (uint64_t i = since; i < rewriter->fired; i++) {
    const Firing *firing = &rewriter->history[i % HISTORY];
    bool is_named = false;
    for (uint64_t j = since; j < i; j++)
      is_named |= rewriter->history[j % HISTORY].rule == firing->rule;
    if (is_named) continue;
    text_add(&notes, notes.length ? "\n  " : "  ");
    rule_describe(&notes, match->engine, firing->rule);
    text_add(&notes, " rewrote ");
    write_value(&notes, match->graph, firing->root, 3);
  }
  fail_at_node(match->function, match->root,
               format_string(match->pool, "the %s rules %s", stage_name(rewriter->stage), what),
               text_string(&notes));
}

static uint64_t oldest_firing(const Rewriter *rewriter) {
  return rewriter->fired - MIN(rewriter->fired, HISTORY);
}

void rewriter_fail_loop(Rewriter *rewriter, Value start) {
  uint64_t since = rewriter->fired;
  const IdList *forward = &rewriter->forward;
  for (uint32_t steps = 0; start && start < forward->count && steps < HISTORY; steps++) {
    for (uint64_t i = oldest_firing(rewriter); i < since; i++)
      if (rewriter->history[i % HISTORY].root == start) since = i;
    start = forward->at[start] == start ? 0 : forward->at[start];
  }
  fail_naming_rules(rewriter, since < rewriter->fired ? since : oldest_firing(rewriter),
                    "loop: they lead back to a node that they started from");
}

static void report(Rewriter *rewriter, Rule *rule) {
  Match *match = &rewriter->match;
  const rw_options *options = &rewriter->application->options;
  rule->fired++;
  rewriter->application->rewrites[rewriter->stage]++;
  rewriter->history[rewriter->fired++ % HISTORY] = (Firing){rule, match->root};
  if (rewriter->fired + match->graph->nodes.count > rewriter->fuel)
    fail_naming_rules(rewriter, oldest_firing(rewriter),
                      format_string(match->pool,
                                    "do not stop: they are still going after %llu rewrites",
                                    (unsigned long long)rewriter->fired));
  if (options->interrupt && *options->interrupt) fail(&match->engine->context, "interrupted");
  if (options->record) history_add_rewrite(match, rewriter->results);
  if (!options->on_rewrite) return;
  Value after = match->variant->form->results.count ? rewriter->results[0]
                : match->effects.count              ? vec_last(&match->effects)
                                                    : 0;
  rw_rewrite rewrite = {
      rule->number, {match->function, match->root}, {after ? match->function : NULL, after}};
  if (!options->on_rewrite(options->data, &rewrite))
    fail(&match->engine->context, "stopped by the rewrite hook");
}

static bool changes_something(const Rewriter *rewriter) {
  const Match *match = &rewriter->match;
  uint32_t count = match->variant->form->results.count;
  for (uint32_t i = 0; i < count; i++)
    if (rewriter->results[i] != match->root + i) return true;
  return !count;
}

static inline bool involves_effects(const Match *match) {
  return match->variant->form->has_effects || node_is_effect(match->graph, match->root);
}

static inline const char *build_result(Rewriter *rewriter) {
  Match *match = &rewriter->match;
  bool is_built = match_build(match, match->variant->form, rewriter->results);
  rewriter_cover_new_nodes(rewriter);
  if (!is_built) return "its result declined, or has no value at these types and constants";
  if (!changes_something(rewriter)) return "its result is the node itself";
  return involves_effects(match) ? timeline_hazard(&rewriter->timeline, match) : NULL;
}

const char *rewriter_build(Rewriter *rewriter) {
  return build_result(rewriter);
}

static void follow_plan(Match *match, uint32_t planned) {
  for (uint32_t i = match->rank_count; --i;) {
    if (match->ranks[i] + 1 != planned) continue;
    match->ranks[i] = match->ranks[i - 1];
    match->ranks[i - 1] = planned - 1;
  }
}

bool rewriter_fire(Rewriter *rewriter) {
  Match *match = &rewriter->match;
  if (match->root < rewriter->plan.count) follow_plan(match, rewriter->plan.at[match->root]);
  while (match_next(match)) {
    Rule *rule = match->variant->form->rule;
    Value first_new = match->graph->nodes.count;
    const char *refusal = build_result(rewriter);
    if (refusal) {
      if (rewriter->watch) watch_refusal(rewriter->watch, rule, refusal);
      continue;
    }
    if (involves_effects(match)) timeline_accept(&rewriter->timeline, match);
    if (rewriter->application->options.annotate) lineage_note(match, first_new);
    report(rewriter, rule);
    return true;
  }
  return false;
}
