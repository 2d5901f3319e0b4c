/* Instruction selection.
 *
 * Effects are taken last to first, and from each the pure values that it needs, so a pattern always
 * sees operands that are not yet selected. A result is built on those operands, and `forward`
 * remembers what replaced what until the graph is compacted. A load that was folded is simply not
 * needed when its turn comes. */
#include "match/explain.h"
#include "pass/cover.h"
#include "picture/history.h"
#include "text/text.h"

typedef enum Progress { UNNEEDED, NEEDED, OPEN, DONE } Progress;

typedef struct Task {
  Value value;
  uint32_t rank; /* orders the effects that pure values became; see timeline_place */
  bool is_exit;
} Task;

typedef struct Selector {
  Rewriter rewriter;
  Graph *graph;
  Pool *pool;
  VEC(uint8_t) progress;
  VEC(Task) tasks;
} Selector;

static const char *why_not(void *rewriter) {
  const char *refusal = rewriter_build(rewriter);
  return refusal ? refusal : "it matches when asked again, so one of its functions is not pure";
}

/* A conversion from a type that the target lacks is only there because its operand was not lowered.
 */
static Value culprit_of(const Graph *graph, Value node) {
  while (graph->engine->legal_types.count) {
    OpId op = value_op(graph, node);
    if ((op < OP_TRUNC || op > OP_ANYEXT) && op != OP_EXTRACT_ELEMENT && op != OP_BITCAST) break;
    Value operand = node_operand(graph, node, 0);
    if (type_is_legal(graph->engine, value_type(graph, operand)) ||
        !node_operands(graph, operand).count || value_op(graph, operand) == OP_BUILD_PAIR)
      break;
    node = value_node(graph, operand);
  }
  return node;
}

static _Noreturn void fail_to_select(Selector *selector, Value node) {
  enum { NEAREST = 4 };
  node = culprit_of(selector->graph, node);
  Match *match = &selector->rewriter.match;
  Engine *engine = match->engine;
  Text message = {.pool = selector->pool};
  Text notes = message;
  Type type = value_type(selector->graph, node);
  text_format(&message, "cannot select %s%s", type == TYPE_CHAIN ? "" : type_name(engine, type),
              type == TYPE_CHAIN ? "" : " ");
  write_value(&message, selector->graph, node, 3);
  if (engine->machine && type != TYPE_CHAIN && type != TYPE_GLUE && !type_is_legal(engine, type))
    text_format(&notes, "  no register of the target holds %s\n", type_name(engine, type));
  if (!explain_nearest(&notes, match, node, NEAREST, why_not, &selector->rewriter))
    text_format(&notes, "  no select rule starts with %s",
                op_name(engine, value_op(selector->graph, node)));
  fail_at_node(match->function, node, text_string(&message), text_string(&notes));
}

/* A field that is too narrow would silently drop bits. */
static void check_immediates(Selector *selector, Value node) {
  const Graph *graph = selector->graph;
  Engine *engine = graph->engine;
  const Instruction *instruction = value_op_info(graph, node)->instruction;
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; instruction && i < MIN(operands.count, instruction->ins.count); i++) {
    const Operand *in = &instruction->ins.at[i];
    if (in->kind != OPERAND_IMMEDIATE || !in->definition ||
        value_op(graph, operands.at[i]) != OP_TARGET_CONSTANT ||
        immediate_accepts(engine, in->definition, node_integer(graph, operands.at[i])) ||
        datum_field(in->definition->record, "transform"))
      continue;
    Rewriter *rewriter = &selector->rewriter;
    Text notes = {.pool = selector->pool};
    if (rewriter->fired) {
      text_add(&notes, "  the last rule to fire was ");
      rule_describe(&notes, engine, rewriter->history[(rewriter->fired - 1) % HISTORY].rule);
    }
    fail_at_node(rewriter->match.function, node,
                 format_string(selector->pool, "$%s of %s is %lld, which %s does not accept",
                               symbol_text(engine, in->name),
                               op_name(engine, value_op(graph, node)),
                               (long long)node_integer(graph, operands.at[i]),
                               symbol_text(engine, in->definition->name)),
                 text_string(&notes));
  }
}

static void adopt_new_nodes(Selector *selector, Value first) {
  rewriter_adopt_nodes(&selector->rewriter, first);
  vec_extend(selector->pool, &selector->progress, selector->rewriter.forward.count);
}

static inline void need(Selector *selector, Value value) {
  uint8_t *progress = &selector->progress.at[value];
  if (*progress == DONE) return;
  if (*progress == OPEN) rewriter_fail_loop(&selector->rewriter, value);
  if (node_is_effect(selector->graph, value))
    *progress = NEEDED;
  else
    vec_push(selector->pool, &selector->tasks, (Task){value});
}

static void replace(Selector *selector, Task task, ValueList effects) {
  Rewriter *rewriter = &selector->rewriter;
  uint32_t count = graph_at(selector->graph, task.value)->result_count;
  uint32_t rank = node_is_effect(selector->graph, task.value) ? task.rank : task.value;
  for (uint32_t i = 0; i < count; i++) {
    Value result = task.value + i;
    if (rewriter->forward.at[result]) continue; /* a rule on this result alone came first */
    rewriter->forward.at[result] = rewriter->results[i];
    /* A result that has not been asked for is selected when it is. */
    if (!i || selector->progress.at[result] != UNNEEDED) need(selector, rewriter->results[i]);
  }
  for (uint32_t i = effects.count; i--;)
    vec_push(selector->pool, &selector->tasks, (Task){effects.at[i], rank});
}

/* The back end calls a symbol directly. */
static bool encode_callee(Selector *selector, Task task) {
  Graph *graph = selector->graph;
  Operands operands = node_operands(graph, task.value);
  if (value_op(graph, task.value) != OP_CALL || value_op(graph, operands.at[0]) != OP_GLOBAL)
    return false;
  Value first_new = graph->nodes.count;
  Value *copy = pool_copy(selector->pool, operands.at, operands.count * sizeof(Value));
  copy[0] = graph_twin(graph, copy[0], OP_TARGET_GLOBAL);
  Value call = graph_remake(graph, graph, task.value, copy);
  Rewriter *rewriter = &selector->rewriter;
  rewriter_cover_new_nodes(rewriter);
  rewriter->timeline.moment_of.at[call] = rewriter->timeline.moment_of.at[task.value];
  adopt_new_nodes(selector, first_new);
  for (uint32_t i = 0; i < graph_at(graph, call)->result_count; i++)
    rewriter->results[i] = call + i;
  replace(selector, task, (ValueList){&call, 1});
  return true;
}

static void keep(Selector *selector, Task task) {
  Graph *graph = selector->graph;
  const Op *op = value_op_info(graph, task.value);
  if (op->id != OP_RESULT && !(op->properties & OP_FINAL)) fail_to_select(selector, task.value);
  check_immediates(selector, task.value);
  if (node_is_effect(graph, task.value))
    timeline_place(&selector->rewriter.timeline, task.value, task.rank);
  Operands operands = node_operands(graph, task.value);
  for (uint32_t i = 0; i < operands.count; i++) need(selector, operands.at[i]);
}

static void select_value(Selector *selector, Task task) {
  Rewriter *rewriter = &selector->rewriter;
  Value first_new = selector->graph->nodes.count;
  selector->progress.at[task.value] = OPEN;
  vec_push(selector->pool, &selector->tasks, (Task){task.value, .is_exit = true});
  if (rewriter->forward.at[task.value]) {
    need(selector, rewriter->forward.at[task.value]);
    return;
  }
  bool has_fired = rewriter_try(rewriter, task.value);
  if (selector->graph->nodes.count > first_new) adopt_new_nodes(selector, first_new);
  if (has_fired)
    replace(selector, task, rewriter->match.effects);
  else if (!encode_callee(selector, task))
    keep(selector, task);
}

static void select_effect(Selector *selector, Value effect) {
  vec_push(selector->pool, &selector->tasks, (Task){effect});
  while (selector->tasks.count) {
    Task task = vec_pop(&selector->tasks);
    if (task.is_exit)
      selector->progress.at[task.value] = DONE;
    else if (selector->progress.at[task.value] != DONE)
      select_value(selector, task);
  }
}

void select_instructions(Function *function, Application *application) {
  Graph *graph = &function->graph;
  Selector selector = {.graph = graph, .pool = pool_scratch(&graph->engine->context)};
  Rewriter *rewriter = &selector.rewriter;
  Timeline *timeline = &rewriter->timeline;
  rewriter_init(rewriter, function, STAGE_SELECT, application, selector.pool);
  for (Value value = 1; value < graph->nodes.count; value++)
    if (!node_is_effect(graph, value)) timeline_note(timeline, value);
  if (application->options.cheapest_cover) plan_cheapest_cover(rewriter);
  vec_extend(selector.pool, &selector.progress, graph->nodes.count);

  for (uint32_t moment = timeline->moments.count; --moment;) {
    Value effect = timeline->moments.at[moment].effect;
    if (effect && (selector.progress.at[effect] == NEEDED || node_is_essential(graph, effect)))
      select_effect(&selector, effect);
  }
  timeline_commit(timeline);
  uint32_t count = graph->nodes.count;
  const Value *moved = function_compact_in(function, rewriter->forward.at, selector.pool);
  if (application->options.record) history_add_moves(function, moved, count);
  pool_free(selector.pool);
}
