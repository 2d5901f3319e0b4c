#include "pass/watch.h"

#include "match/explain.h"
#include "pass/firing.h"
#include "text/text.h"

/* How near a rule came when all that stopped it was another rule, or a hazard. */
enum { MATCHED = UINT32_MAX };

struct Watch {
  Module *module;
  bool *is_watched; /* by rule number */
  Pool *pool;
  VEC(const Variant *) variants;
  uint32_t nearness[RW_MAX_MISSES];
  const char *refusal;
};

/* A match with room of its own, which leaves the pass's bindings alone. */
static Match side_match(const Match *match) {
  const RuleSet *rules = match->engine->rules;
  Match side = *match;
  side.pool = pool_scratch(&match->engine->context);
  side.overused = side.operands = side.effects = (ValueList){0};
  side.values = NEW_ARRAY(side.pool, Value, rules->most_terms);
  side.types = NEW_ARRAY(side.pool, Type, rules->most_types);
  return side;
}

static bool is_watched_op(const Watch *watch, OpId op) {
  vec_each(variant, &watch->variants)
    if ((*variant)->root_op == op) return true;
  return false;
}

/* The variant that comes nearest, among those of `stage` or later. */
static Attempt best_attempt(const Watch *watch, Match *match, Stage stage, Value node) {
  Attempt best = {0};
  vec_each(variant, &watch->variants) {
    if ((*variant)->root_op != value_op(match->graph, node) ||
        (*variant)->form->rule->stage < stage)
      continue;
    Attempt attempt = match_naively(match, *variant, node, NULL);
    if (attempt.holds) attempt.passed = MATCHED;
    if (!best.variant || attempt.passed > best.passed) best = attempt;
  }
  return best;
}

static bool would_keep(const Watch *watch, uint32_t nearness) {
  return watch->module->explanation.miss_count < RW_MAX_MISSES ||
         nearness > watch->nearness[RW_MAX_MISSES - 1];
}

static const char *keep_text(const Watch *watch, Text *text) {
  return pool_copy(watch->module->pool, text_string(text), text->length + 1);
}

/* Keeps the nearest misses, the earliest among equals, and no reason twice. */
static void add_miss(Watch *watch, const Match *match, Value node, Attempt attempt, Text *reason) {
  uint32_t nearness = attempt.passed;
  rw_explanation *explanation = &watch->module->explanation;
  if (!would_keep(watch, nearness)) return;
  for (size_t i = 0; i < explanation->miss_count; i++)
    if (!strcmp(explanation->misses[i].reason, text_string(reason))) return;
  Text picture = {.pool = reason->pool};
  write_value(&picture, match->graph, node, 3);
  size_t at = MIN(explanation->miss_count, RW_MAX_MISSES - 1);
  explanation->miss_count = at + 1;
  for (; at && watch->nearness[at - 1] < nearness; at--) {
    explanation->misses[at] = explanation->misses[at - 1];
    watch->nearness[at] = watch->nearness[at - 1];
  }
  watch->nearness[at] = nearness;
  explanation->misses[at] = (rw_miss){attempt.variant->form->rule->number,
                                      symbol_text(match->engine, match->function->global->name),
                                      node_line(match->function, node), keep_text(watch, &picture),
                                      keep_text(watch, reason)};
}

static void add_precedence(Text *out, const Variant *winner, const Variant *loser) {
  const Form *a = winner->form;
  const Form *b = loser->form;
  switch (variant_precedence(winner, loser).key) {
  case BY_PRIORITY:
    text_format(out, "its priority is %d, against %d", a->rule->priority, b->rule->priority);
    break;
  case BY_COMPLEXITY:
    if (a->rule->stage == STAGE_SELECT && (a->rule->priority || b->rule->priority))
      text_format(out, "its complexity plus priority is %d + %d, against %d + %d", a->complexity,
                  a->rule->priority, b->complexity, b->rule->priority);
    else
      text_format(out, "its complexity is %d, against %d", a->complexity, b->complexity);
    break;
  case BY_COST: text_format(out, "its result costs %d, against %d", a->cost, b->cost); break;
  case BY_FILE: text_add(out, "its file is loaded later"); break;
  case BY_SIZE: text_format(out, "its result has size %d, against %d", a->size, b->size); break;
  case BY_VARIANT:
    text_add(out, "it matches as written, and this only commuted or regrouped");
    break;
  case BY_POSITION: text_add(out, "they are otherwise equal, and it is written first"); break;
  }
}

/* The watched rule matches `node`, but the rule that `match` holds has fired on it or above it. */
static void note_loss(Watch *watch, const Match *match, Value node, const Variant *watched,
                      Pool *pool) {
  const Rule *winner = match->variant->form->rule;
  Text reason = {.pool = pool};
  text_add(&reason, "it matches, but ");
  rule_describe(&reason, match->engine, winner);
  if (node != match->root) {
    text_format(&reason, " took the node into its own pattern, rooted at %s",
                op_name(match->engine, value_op(match->graph, match->root)));
  } else if (winner->stage != watched->form->rule->stage) {
    text_format(&reason, " rewrote the node in %s", stage_name(winner->stage));
  } else if (match->variant->rank > watched->rank) {
    text_add(&reason, " won: it makes the cheaper cover");
  } else {
    text_add(&reason, " won: ");
    add_precedence(&reason, match->variant, watched);
  }
  add_miss(watch, match, node, (Attempt){watched, true, MATCHED}, &reason);
}

/* In selection, a node inside a pattern is never a root, unless something else uses it. */
static void note_covered_nodes(Watch *watch, const Match *match) {
  vec_each(term, &match->variant->form->pattern) {
    Value node = match->values[(*term)->index];
    if ((*term)->kind != TERM_NODE || (*term)->is_kept || node == match->root ||
        !is_watched_op(watch, (*term)->op) || match->uses.at[node] != 1)
      continue;
    Match side = side_match(match);
    Attempt attempt = best_attempt(watch, &side, STAGE_SELECT, node);
    if (attempt.holds) note_loss(watch, match, node, attempt.variant, side.pool);
    pool_free(side.pool);
  }
}

void watch_refusal(Watch *watch, const Rule *rule, const char *reason) {
  if (watch->is_watched[rule->number] && !watch->refusal) watch->refusal = reason;
}

static bool fire(Watch *watch, Rewriter *rewriter, Value node) {
  watch->refusal = NULL;
  if (!match_start(&rewriter->match, node) || !rewriter_fire(rewriter)) return false;
  if (watch->is_watched[rewriter->match.variant->form->rule->number])
    watch->module->explanation.fired++;
  else if (rewriter->stage == STAGE_SELECT)
    note_covered_nodes(watch, &rewriter->match);
  return true;
}

bool watch_try(Watch *watch, Rewriter *rewriter, Value node) {
  Match *match = &rewriter->match;
  if (!is_watched_op(watch, value_op(match->graph, node))) return fire(watch, rewriter, node);
  match_known_bits(match, node); /* so that both matches share one store of them */
  Match side = side_match(match);
  Attempt attempt = best_attempt(watch, &side, rewriter->stage, node);
  bool is_its_stage = attempt.variant && attempt.variant->form->rule->stage == rewriter->stage;
  Text reason = {.pool = side.pool};
  if (is_its_stage && !attempt.holds && would_keep(watch, attempt.passed))
    match_naively(&side, attempt.variant, node, &reason);
  watch->module->explanation.tried += is_its_stage;

  bool has_fired = fire(watch, rewriter, node);
  bool is_another = has_fired && !watch->is_watched[match->variant->form->rule->number];
  if (watch->refusal && (is_another || !has_fired))
    text_format(&reason, "it matches, but %s", watch->refusal);
  if (reason.length)
    add_miss(watch, match, node, attempt, &reason);
  else if (attempt.holds && is_another)
    note_loss(watch, match, node, attempt.variant, side.pool);
  pool_free(side.pool);
  return has_fired;
}

/* Earlier rewrites may take a match apart from below, before its root is ever tried. */
static void count_matches_in_input(Watch *watch, Function *function) {
  Pool *pool = pool_new(watch->pool);
  Match match;
  match_init(&match, function, STAGE_COMBINE, pool);
  match_count_uses(&match);
  ValueList nodes = function_postorder(function, NULL, pool);
  vec_each(node, &nodes)
    watch->module->explanation.matches_in_input +=
        best_attempt(watch, &match, STAGE_READ, *node).holds;
  pool_free(pool);
}

static _Noreturn void fail_no_rule(Engine *engine, const char *name, Pool *pool) {
  Suggestion nearest = {.word = name};
  vec_each(rule, &engine->rules->rules) {
    const char *other = symbol_text(engine, (*rule)->name);
    if (!strcmp(other, name))
      fail(&engine->context, "the rule '%s' %s", name,
           (*rule)->is_disabled ? "is disabled" : "was dropped, as its pattern holds null_frag");
    suggestion_offer(&nearest, other);
  }
  fail(&engine->context, "no rule is called '%s'%s", name, suggestion_hint(&nearest, pool));
}

static bool makes_instruction(const Engine *engine, const Form *form, Symbol name) {
  vec_each(step, &form->steps) {
    const Op *op = op_info(engine, (*step)->op);
    if (op->instruction && op->name == name) return true;
  }
  return false;
}

static void choose_rules(Watch *watch, Symbol name, bool by_instruction) {
  const Engine *engine = watch->module->engine;
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    vec_each(variant, &engine->rules->automata[stage].variants) {
      const Form *form = variant->form;
      if (by_instruction ? !makes_instruction(engine, form, name) : form->rule->name != name)
        continue;
      vec_push(watch->pool, &watch->variants, variant);
      watch->is_watched[variant->form->rule->number] = true;
    }
  }
}

Watch *watch_new(Module *module, const char *name, Pool *pool) {
  Engine *engine = module->engine;
  Watch *watch = NEW(pool, Watch);
  *watch = (Watch){module, NEW_ARRAY(pool, bool, engine->rules->rules.count), pool};
  rules_complete(engine);
  choose_rules(watch, intern(engine, name), false);
  if (!watch->variants.count) choose_rules(watch, intern(engine, name), true);
  if (!watch->variants.count) fail_no_rule(engine, name, pool);
  const Variant *first = watch->variants.at[0];
  module->explanation =
      (rw_explanation){first->form->rule->number, op_name(engine, first->root_op)};
  vec_each(function, &module->functions) count_matches_in_input(watch, *function);
  return watch;
}
