/* Rewriting to a fixpoint.
 *
 * One sweep normalises every live node, operands first, and remembers each answer. What a rule
 * makes is normalised at once, so another sweep is needed only if a value that a rule found to have
 * too many uses has lost some since. Meeting a node that is being normalised is an exact loop. */
#include "dag/plain.h"
#include "pass/firing.h"
#include "run/fold.h"

/* `forward` holds one of these, or the value itself once it is normal, or what replaced it. */
enum { UNSEEN = 0 };
#define IN_PROGRESS UINT32_MAX

typedef struct UseChange {
  Value value;
  int32_t amount;
} UseChange;

typedef struct Sweep {
  Rewriter *rewriter;
  Graph *graph;
  Pool *pool;
  ValueList stack, operands;
  VEC(UseChange) changes;
  uint64_t limit; /* on the rewriter's firings */
  bool counts_uses, tracks_moments;
  bool has_changed, has_optional_effects;
} Sweep;

static inline Value resolve(const Sweep *sweep, Value value) {
  Value *forward = sweep->rewriter->forward.at;
  Value end = forward[value];
  if (end != UNSEEN && end != IN_PROGRESS && forward[end] == end) return end;
  end = value;
  while (forward[end] != end && forward[end] != UNSEEN && forward[end] != IN_PROGRESS)
    end = forward[end];
  if (end != value) forward[value] = end;
  return end;
}

static inline bool is_live(const Sweep *sweep, Value node) {
  const uint32_t *uses = sweep->rewriter->match.uses.at;
  if (uses[node]) return true;
  for (uint32_t i = 1; i < graph_at(sweep->graph, node)->result_count; i++)
    if (uses[node + i]) return true;
  return node_is_effect(sweep->graph, node) && sweep->rewriter->timeline.moment_of.at[node] &&
         node_is_essential(sweep->graph, node);
}

static void change_operand_uses(Sweep *sweep, Value node, int32_t amount) {
  Operands operands = node_operands(sweep->graph, node);
  for (uint32_t i = 0; i < operands.count; i++)
    vec_push(sweep->pool, &sweep->changes, (UseChange){operands.at[i], amount});
}

/* A node that comes to life uses its operands, and one that dies lets go of them. */
static void settle_uses(Sweep *sweep) {
  while (sweep->changes.count) {
    UseChange change = vec_pop(&sweep->changes);
    Value value = resolve(sweep, change.value);
    Value node = value_node(sweep->graph, value);
    bool was_live = is_live(sweep, node);
    sweep->rewriter->match.uses.at[value] += (uint32_t)change.amount;
    if (is_live(sweep, node) != was_live) change_operand_uses(sweep, node, was_live ? -1 : 1);
  }
}

/* Gains come before losses, so that what both old and new nodes use does not die in between. */
static void move_uses(Sweep *sweep, Value node, uint32_t count, bool was_live, ValueList effects) {
  uint32_t *uses = sweep->rewriter->match.uses.at;
  if (was_live && value_op(sweep->graph, node) != OP_RESULT) change_operand_uses(sweep, node, -1);
  for (uint32_t i = 0; i < count; i++) {
    if (uses[node + i])
      vec_push(sweep->pool, &sweep->changes, (UseChange){node + i, (int32_t)uses[node + i]});
    uses[node + i] = 0;
  }
  vec_each(effect, &effects)
    if (node_is_essential(sweep->graph, *effect)) change_operand_uses(sweep, *effect, 1);
  settle_uses(sweep);
}

/* Puts `rewriter->results` in the node's place, and what is not yet normal of them on the stack. */
static void replace(Sweep *sweep, Value node, ValueList effects) {
  Rewriter *rewriter = sweep->rewriter;
  uint32_t count = graph_at(sweep->graph, node)->result_count;
  bool was_live = sweep->counts_uses && is_live(sweep, node);
  sweep->has_changed = true;
  rewriter->forward.at[node] = node;
  for (uint32_t i = 0; i < count; i++) {
    if (rewriter->results[i] == node + i && !node_is_effect(sweep->graph, node)) {
      rewriter->forward.at[node + i] =
          node + i; /* the rule keeps this result, and replaces another */
      rewriter->timeline.moment_of.at[node + i] = rewriter->timeline.moment_of.at[node];
      continue;
    }
    Value result = resolve(sweep, rewriter->results[i]);
    if (result - node < count) rewriter_fail_loop(rewriter, rewriter->results[i]);
    if (rewriter->forward.at[result] != result) vec_push(sweep->pool, &sweep->stack, result);
    rewriter->forward.at[node + i] = result;
  }
  for (uint32_t i = effects.count; i--;) vec_push(sweep->pool, &sweep->stack, effects.at[i]);
  if (sweep->counts_uses) move_uses(sweep, node, count, was_live, effects);
}

/* Replaces the node by its like on `sweep->operands`. */
static void rebuild(Sweep *sweep, Value node) {
  Rewriter *rewriter = sweep->rewriter;
  Value copy = graph_remake(sweep->graph, sweep->graph, node, sweep->operands.at);
  rewriter_cover_new_nodes(rewriter);
  for (uint32_t i = 0; i < graph_at(sweep->graph, node)->result_count; i++)
    rewriter->results[i] = copy + i;
  bool is_effect = node_is_effect(sweep->graph, node);
  if (is_effect) rewriter->timeline.moment_of.at[copy] = rewriter->timeline.moment_of.at[node];
  replace(sweep, node, (ValueList){&copy, is_effect});
}

static inline bool is_constant(const Graph *graph, Value value) {
  return value_op(graph, value) == OP_CONSTANT || value_op(graph, value) == OP_CONSTANT_FP;
}

/* The two rewrites that are built in. The node's first operand is a constant. */
static bool fold_or_commute(Sweep *sweep, Value node) {
  Graph *graph = sweep->graph;
  Operands operands = node_operands(graph, node);
  if (value_op_info(graph, node)->properties & OP_COMMUTATIVE && operands.count > 1 &&
      !is_constant(graph, operands.at[1])) {
    vec_reserve(sweep->pool, &sweep->operands, operands.count);
    for (uint32_t i = 0; i < operands.count; i++)
      sweep->operands.at[i] = operands.at[i < 2 ? 1 - i : i];
    rebuild(sweep, node);
    return true;
  }
  graph->line = graph->lines.at[node];
  bool is_folded = fold_constants(graph, node, sweep->rewriter->results);
  rewriter_cover_new_nodes(sweep->rewriter);
  if (is_folded) replace(sweep, node, (ValueList){0});
  return is_folded;
}

/* Hash-consing, for the effects that allow it. */
static bool share_effect(Sweep *sweep, Value effect) {
  Rewriter *rewriter = sweep->rewriter;
  Value earlier = timeline_earlier_like(&rewriter->timeline, effect);
  if (!earlier) return false;
  for (uint32_t i = 0; i < graph_at(sweep->graph, effect)->result_count; i++)
    rewriter->results[i] = earlier + i;
  replace(sweep, effect, (ValueList){0});
  return true;
}

/* Replaces a node whose operands are normal, or finds that it is normal too. */
__attribute__((always_inline)) static inline void
rewrite(Sweep *sweep, Value node, bool starts_with_constant, bool is_effect) {
  Rewriter *rewriter = sweep->rewriter;
  if (sweep->tracks_moments && !is_effect) timeline_note(&rewriter->timeline, node);
  if (rewriter->fired < sweep->limit) {
    if (starts_with_constant && fold_or_commute(sweep, node)) return;
    if (rewriter_try(rewriter, node)) {
      replace(sweep, node, rewriter->match.effects);
      return;
    }
    if (is_effect && share_effect(sweep, node)) return;
  }
  rewriter->forward.at[node] = node;
  if (!is_effect) return;
  timeline_place(&rewriter->timeline, node, 0);
  sweep->has_optional_effects |= !node_is_essential(sweep->graph, node);
}

static inline void visit(Sweep *sweep, Value node) {
  Value *forward = sweep->rewriter->forward.at;
  Operands operands = node_operands(sweep->graph, node);
  uint32_t height = sweep->stack.count;
  bool has_new_operands = false;
  forward[node] = IN_PROGRESS;
  vec_reserve(sweep->pool, &sweep->operands, operands.count);
  for (uint32_t i = operands.count; i--;) {
    Value operand = sweep->operands.at[i] = resolve(sweep, operands.at[i]);
    has_new_operands |= operand != operands.at[i];
    if (forward[operand] == operand) continue;
    if (forward[operand] == IN_PROGRESS) rewriter_fail_loop(sweep->rewriter, operands.at[i]);
    vec_push(sweep->pool, &sweep->stack, operand);
  }
  if (sweep->stack.count > height) return;
  sweep->stack.count--;
  if (has_new_operands)
    rebuild(sweep, node);
  else
    rewrite(sweep, node, operands.count && is_constant(sweep->graph, operands.at[0]),
            node_is_effect(sweep->graph, node));
}

/* Works off the stack. */
static void normalize(Sweep *sweep) {
  while (sweep->stack.count) {
    Value node = vec_last(&sweep->stack);
    Value state = sweep->rewriter->forward.at[node];
    if (state == UNSEEN || state == IN_PROGRESS)
      visit(sweep, node);
    else
      sweep->stack.count--;
  }
}

/* The short way through `visit`, for a plain node of the graph as it was. Its operands have had
 * their turn, so each leads straight to its normal form. */
static inline void visit_plain(Sweep *sweep, Value node) {
  Rewriter *rewriter = sweep->rewriter;
  Graph *graph = sweep->graph;
  const Value *before = graph_at(graph, node)->operands;
  const Value *forward = rewriter->forward.at;
  Value first = forward[before[0]];
  Value second = forward[before[1]];
  Value third = forward[before[2]];
  Value current = node;
  if ((first ^ before[0]) | (second ^ before[1]) | (third ^ before[2])) {
    current = graph_remake_plain(graph, graph, node, first, second, third);
    rewriter_cover_new_nodes(rewriter);
    rewriter->forward.at[node] = current;
    if (sweep->counts_uses) move_uses(sweep, node, 1, true, (ValueList){0});
    if (rewriter->forward.at[current] != UNSEEN) return;
  }
  rewrite(sweep, current, is_constant(graph, first), false);
}

static void drop_unused_effects(Sweep *sweep) {
  Function *function = sweep->rewriter->match.function;
  vec_each(id, &function->order) {
    ValueList *effects = &function->blocks.at[*id].effects;
    uint32_t kept = 0;
    vec_each(effect, effects)
      if (is_live(sweep, *effect)) effects->at[kept++] = *effect;
    effects->count = kept;
  }
}

/* Returns whether another sweep may find more. */
static bool sweep_function(Sweep *sweep) {
  Rewriter *rewriter = sweep->rewriter;
  Match *match = &rewriter->match;
  vec_reserve(sweep->pool, &sweep->stack, 1);
  for (Value node = 1, end = sweep->graph->nodes.count; node < end; node++) {
    if (rewriter->forward.at[node] == UNSEEN && is_live(sweep, node)) {
      if (node_is_plain(graph_at(sweep->graph, node)))
        visit_plain(sweep, node);
      else
        sweep->stack.at[sweep->stack.count++] = node;
      if (sweep->stack.count) normalize(sweep);
    }
    Value *forward = rewriter->forward.at;
    Value next = forward[forward[node]];
    if (forward[next] == next)
      forward[node] = next;
    else
      resolve(sweep, node);
  }
  timeline_commit(&rewriter->timeline);
  if (!sweep->has_changed) return false;
  if (sweep->has_optional_effects) {
    if (!sweep->counts_uses) match_count_uses(match);
    drop_unused_effects(sweep);
  }
  vec_each(value, &match->overused)
    if (match->uses.at[*value] <= 1 && is_live(sweep, value_node(sweep->graph, *value)))
      return true;
  return false;
}

bool rewrite_to_fixpoint(Function *function, Stage stage, Application *application) {
  Pool *pool = pool_scratch(&function->graph.engine->context);
  Rewriter rewriter;
  rewriter_init(&rewriter, function, stage, application, pool);
  const Automaton *automaton = rewriter.match.automaton;
  const rw_options *options = &application->options;
  uint64_t limit = options->has_limit && stage == STAGE_COMBINE
                       ? options->max_rewrites - application->rewrites[STAGE_COMBINE]
                       : UINT64_MAX;
  bool has_changed = false;
  for (;;) {
    Sweep sweep = {&rewriter,
                   &function->graph,
                   pool,
                   .limit = limit,
                   .counts_uses = automaton->counts_uses,
                   .tracks_moments = automaton->has_effects};
    bool may_find_more = sweep_function(&sweep);
    has_changed |= sweep.has_changed;
    if (!may_find_more) break;
    pool_clear(pool);
    rewriter_reset(&rewriter, pool);
  }
  pool_free(pool);
  return has_changed;
}
