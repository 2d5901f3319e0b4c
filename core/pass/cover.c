/* Each rule that applies to a node is an *option*: the values that its result needs. An instruction
 * has one option, its operands. Choosing among them is dynamic programming, exact on a tree.
 *
 * Shared values are settled as in NOLTIS. A first round lets each user pay its share of one. Then,
 * for each that the chosen options overlap, the cost of computing it once is set against what its
 * users would save by it; if that pays, it is *fixed*, and free in a second round. */
#include "pass/cover.h"

#include <math.h>

typedef struct Option {
  uint32_t rank; /* plus one; 0 if the node stays as it is */
  uint32_t first, overlaps,
      end; /* in `values`: what it needs, then the shared nodes that it covers */
} Option;

typedef struct Entry {
  uint32_t first_option, end_option, chosen;
  enum { UNSEEN, OPEN, EXPLORED } state : 8;
  bool is_fixed, is_computed;
  double cost;   /* of its cheapest option, with all that it needs */
  double saving; /* what its overlapping users would gain if it were free */
} Entry;

typedef struct Planner {
  Rewriter *rewriter;
  Graph *graph;
  Pool *pool;
  Value first_made; /* nodes from here on are rules' results */
  VEC(Entry) entries;
  VEC(Option) options;
  ValueList values, roots;
  ValueList order; /* each after all that its options need */
  bool is_second_round;
} Planner;

static uint32_t uses_of(const Planner *planner, Value value) {
  uint32_t uses = 0;
  for (uint32_t i = 0; i < node_span(planner->graph, value); i++)
    uses += planner->rewriter->match.uses.at[value + i];
  return MAX(uses, 1U);
}

static void add_need(Planner *planner, uint32_t first, Value value) {
  enum { NEIGHBOURS = 8 }; /* a repeat farther back, among very many operands, counts twice */
  for (uint32_t i = planner->values.count; i > first && planner->values.count - i < NEIGHBOURS; i--)
    if (planner->values.at[i - 1] == value) return;
  vec_push(planner->pool, &planner->values, value);
}

static void add_rule_option(Planner *planner, Value node) {
  Rewriter *rewriter = planner->rewriter;
  const Match *match = &rewriter->match;
  const Form *form = match->variant->form;
  Option option = {match->variant->rank + 1, planner->values.count};
  for (uint32_t i = 0; i < form->results.count; i++)
    if (!i || match->uses.at[node + i]) add_need(planner, option.first, rewriter->results[i]);
  vec_each(effect, &match->effects) {
    rewriter->timeline.moment_of.at[*effect] = rewriter->timeline.moment_of.at[node];
    if (node_is_essential(planner->graph, *effect)) add_need(planner, option.first, *effect);
  }
  option.overlaps = planner->values.count;
  vec_each(term, &form->pattern) {
    Value inner = match->values[(*term)->index];
    if ((*term)->kind == TERM_NODE && inner != node && uses_of(planner, inner) > 1)
      vec_push(planner->pool, &planner->values, inner);
  }
  option.end = planner->values.count;
  vec_push(planner->pool, &planner->options, option);
}

static void add_options(Planner *planner, Value node) {
  Rewriter *rewriter = planner->rewriter;
  Graph *graph = planner->graph;
  uint32_t first_option = planner->options.count;
  for (bool any = match_start(&rewriter->match, node); any && match_next(&rewriter->match);) {
    Value first_new = graph->nodes.count;
    if (!rewriter_build(rewriter)) add_rule_option(planner, node);
    rewriter_adopt_nodes(rewriter, first_new);
  }
  bool can_stay =
      value_op(graph, node) == OP_RESULT || value_op_info(graph, node)->properties & OP_FINAL;
  if (planner->options.count == first_option && can_stay) {
    uint32_t first = planner->values.count;
    Operands operands = node_operands(graph, node);
    bool calls_symbol =
        value_op(graph, node) == OP_CALL && value_op(graph, operands.at[0]) == OP_GLOBAL;
    for (uint32_t i = calls_symbol; i < operands.count; i++)
      add_need(planner, first, operands.at[i]);
    vec_push(planner->pool, &planner->options,
             (Option){0, first, planner->values.count, planner->values.count});
  }
  vec_extend(planner->pool, &planner->entries, rewriter->forward.count);
  planner->entries.at[node] =
      (Entry){first_option, planner->options.count, first_option, OPEN, .cost = INFINITY};
}

static void explore(Planner *planner, Value root, ValueList *stack) {
  vec_push(planner->pool, stack, root);
  while (stack->count) {
    Value node = vec_last(stack);
    if (planner->entries.at[node].state != UNSEEN) {
      if (planner->entries.at[node].state == OPEN) vec_push(planner->pool, &planner->order, node);
      planner->entries.at[node].state = EXPLORED;
      stack->count--;
      continue;
    }
    add_options(planner, node);
    const Entry *entry = &planner->entries.at[node];
    for (uint32_t i = entry->first_option; i < entry->end_option; i++)
      for (uint32_t j = planner->options.at[i].first; j < planner->options.at[i].overlaps; j++)
        if (planner->entries.at[planner->values.at[j]].state == UNSEEN)
          vec_push(planner->pool, stack, planner->values.at[j]);
  }
}

static double own_cost(const Planner *planner, Value node) {
  const Instruction *instruction = value_op_info(planner->graph, node)->instruction;
  return instruction ? instruction->cost : 0;
}

/* What a user pays for the value. One not yet costed would close a cycle, and is infinite. */
static double price(const Planner *planner, Value value) {
  const Entry *entry = &planner->entries.at[value];
  if (isinf(entry->cost)) return INFINITY;
  bool runs_anyway = value < planner->first_made && node_is_essential(planner->graph, value);
  if (runs_anyway || (planner->is_second_round && entry->is_fixed)) return 0;
  return entry->cost / uses_of(planner, value);
}

/* With `free` taken as given, wherever the option's own instructions need it. */
static double option_cost(const Planner *planner, const Option *option, Value free) {
  double cost = 0;
  for (uint32_t i = option->first; i < option->overlaps; i++) {
    Value need = planner->values.at[i];
    const Entry *entry = &planner->entries.at[need];
    if (need == free) continue;
    if (free && need >= planner->first_made && !isinf(entry->cost))
      cost +=
          own_cost(planner, need) + option_cost(planner, &planner->options.at[entry->chosen], free);
    else
      cost += price(planner, need);
  }
  return cost;
}

static void choose_options(Planner *planner) {
  static const double MARGIN = 1e-6; /* so that rounding does not overturn the order of rules */
  vec_each(node, &planner->order) planner->entries.at[*node].cost = INFINITY;
  vec_each(node, &planner->order) {
    Entry *entry = &planner->entries.at[*node];
    double least = INFINITY;
    for (uint32_t i = entry->first_option; i < entry->end_option; i++) {
      double cost = option_cost(planner, &planner->options.at[i], 0);
      if (cost < least - MARGIN) least = cost, entry->chosen = i;
    }
    entry->cost = least + own_cost(planner, *node);
  }
}

/* Marks what the chosen options compute, and returns its true cost. */
static double mark_cover(Planner *planner) {
  double total = 0;
  vec_each(node, &planner->order) planner->entries.at[*node].is_computed = false;
  vec_each(root, &planner->roots) planner->entries.at[*root].is_computed = true;
  for (uint32_t i = planner->order.count; i--;) {
    const Entry *entry = &planner->entries.at[planner->order.at[i]];
    if (!entry->is_computed) continue;
    if (entry->first_option == entry->end_option) return INFINITY;
    const Option *option = &planner->options.at[entry->chosen];
    total += own_cost(planner, planner->order.at[i]);
    for (uint32_t j = option->first; j < option->overlaps; j++)
      planner->entries.at[planner->values.at[j]].is_computed = true;
  }
  return total;
}

static void fix_shared_values(Planner *planner) {
  vec_each(node, &planner->order) {
    const Entry *entry = &planner->entries.at[*node];
    if (!entry->is_computed || isinf(entry->cost)) continue;
    const Option *chosen = &planner->options.at[entry->chosen];
    for (uint32_t i = chosen->overlaps; i < chosen->end; i++) {
      Value shared = planner->values.at[i];
      double least = entry->cost;
      for (uint32_t j = entry->first_option; j < entry->end_option; j++)
        least = MIN(least, option_cost(planner, &planner->options.at[j], shared));
      planner->entries.at[shared].saving += entry->cost - least;
    }
  }
  vec_each(node, &planner->order) {
    Entry *entry = &planner->entries.at[*node];
    entry->is_fixed =
        uses_of(planner, *node) > 1 && (entry->is_computed || entry->saving > entry->cost);
  }
}

/* Makes the chosen options the plan, if they cost less than `best`. */
static void keep_if_better(Planner *planner, double *best) {
  double total = mark_cover(planner);
  if (total >= *best) return;
  *best = total;
  IdList *plan = &planner->rewriter->plan;
  vec_extend(planner->pool, plan, planner->entries.count);
  vec_each(node, &planner->order) {
    const Entry *entry = &planner->entries.at[*node];
    plan->at[*node] = entry->is_computed ? planner->options.at[entry->chosen].rank : 0;
  }
}

void plan_cheapest_cover(Rewriter *rewriter) {
  Graph *graph = rewriter->match.graph;
  Planner planner = {rewriter, graph, rewriter->match.pool, graph->nodes.count};
  ValueList stack = {0};
  vec_extend(planner.pool, &planner.entries, graph->nodes.count);
  vec_each(moment, &rewriter->timeline.moments) {
    if (!moment->effect || !node_is_essential(graph, moment->effect)) continue;
    vec_push(planner.pool, &planner.roots, moment->effect);
    explore(&planner, moment->effect, &stack);
  }
  /* The first options are the first matches, so the plan is never worse than no plan. */
  double best = mark_cover(&planner);
  choose_options(&planner);
  keep_if_better(&planner, &best);
  fix_shared_values(&planner);
  planner.is_second_round = true;
  choose_options(&planner);
  keep_if_better(&planner, &best);
}
