#include "picture/history.h"

#include "text/spell.h"
#include "text/text.h"

enum { TRAIT_EFFECT = 1, TRAIT_INLINE = 2, TRAIT_INSTRUCTION = 4, TRAIT_EDGE = 8 };

History *history_new(Pool *parent) {
  Pool *pool = pool_new(parent);
  History *history = NEW(pool, History);
  *history = (History){pool, .spelling = {pool}};
  symbols_init(&history->strings, pool);
  return history;
}

static Text *start_event(History *history, const Function *function) {
  MapEntry *entry = map_entry(history->pool, &history->events_by_function, (uintptr_t)function);
  if (entry->pointer)
    text_add(entry->pointer, ",\n");
  else
    entry->pointer = pool_copy(history->pool, &(Text){history->pool}, sizeof(Text));
  return entry->pointer;
}

static void add_comma(Text *out) {
  if (out->bytes[out->length - 1] != '[') text_add_char(out, ',');
}

static void add_number(Text *out, uint32_t number) {
  add_comma(out);
  text_add_int(out, number);
}

static void add_ids(Text *out, const char *opening, ValueList ids) {
  text_add(out, opening);
  vec_each(id, &ids) add_number(out, *id);
  text_add_char(out, ']');
}

static void add_spelling(Text *out, History *history) {
  Text *spelling = &history->spelling;
  add_number(out, symbols_intern(&history->strings, spelling->bytes, spelling->length));
  spelling->length = 0;
}

static void add_operand(Text *out, const Graph *graph, Value value) {
  Value node = value_node(graph, value);
  bool is_glue = value_type(graph, value) == TYPE_GLUE;
  add_comma(out);
  if (node == value && !is_glue)
    text_add_int(out, node);
  else
    text_format(out, "[%u,%u,%d]", node, value - node, is_glue);
}

static void add_node(Text *out, History *history, const Graph *graph, Value node,
                     bool with_operands) {
  const Op *op = value_op_info(graph, node);
  Text *spelling = &history->spelling;
  bool is_leaf = op->properties & OP_LEAF && op->id != OP_PARAM;
  add_comma(out);
  text_format(out, "[%u", node);
  if (is_leaf)
    write_value(spelling, graph, node, 1);
  else
    text_add(spelling, node_line_name(graph, node));
  write_flags(spelling, graph, node);
  add_spelling(out, history);
  if (op->id == OP_EDGE) {
    add_number(out, edge_target(graph, node));
  } else {
    if (!is_leaf) write_payload(spelling, graph, node);
    add_spelling(out, history);
  }
  write_types(spelling, graph, node);
  add_spelling(out, history);
  add_number(out, (node_is_effect(graph, node) ? TRAIT_EFFECT : 0) |
                      (node_is_inline(graph, node) ? TRAIT_INLINE : 0) |
                      (op->instruction ? TRAIT_INSTRUCTION : 0) |
                      (op->id == OP_EDGE ? TRAIT_EDGE : 0));
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; with_operands && i < operands.count; i++)
    add_operand(out, graph, operands.at[i]);
  text_add_char(out, ']');
}

static void add_graph(History *history, const Function *function) {
  const Graph *graph = &function->graph;
  Text *out = start_event(history, function);
  text_format(out, "{\"stage\":\"%s\",\"blocks\":[", stage_name(function->module->stage));
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    add_comma(out);
    text_format(out, "[%u", *id);
    text_add(&history->spelling, symbol_text(graph->engine, block->name));
    add_spelling(out, history);
    add_ids(out, ",[", block->params);
    add_ids(out, ",[", block->effects);
    text_add_char(out, ']');
  }
  text_add(out, "],\"nodes\":[");
  Pool *scratch = pool_scratch(&graph->engine->context);
  ValueList live = function_postorder(function, NULL, scratch);
  vec_each(node, &live) add_node(out, history, graph, *node, true);
  text_add(out, "]}");
  pool_free(scratch);
}

const Text *history_events(History *history, const Function *function) {
  if (!map_get(&history->events_by_function, (uintptr_t)function).pointer)
    add_graph(history, function);
  return map_get(&history->events_by_function, (uintptr_t)function).pointer;
}

void module_set_recording(Module *module, bool is_on) {
  if (is_on) {
    if (!module->history) module->history = history_new(module->pool);
    vec_each(function, &module->functions) history_events(module->history, *function);
  } else if (module->history) {
    pool_free(module->history->pool);
    module->history = NULL;
  }
}

void history_add_stage(const Module *module) {
  vec_each(function, &module->functions) add_graph(module->history, *function);
}

/* The nodes that one rewrite concerns. */

typedef enum Role { ROLE_NONE, ROLE_GIVEN, ROLE_COVERED, ROLE_MADE } Role;

typedef struct Scene {
  const Graph *graph;
  Pool *pool;
  Map roles;
  ValueList nodes[ROLE_MADE + 1];
} Scene;

/* A node keeps the first role that it gets. */
static void cast(Scene *scene, Value value, Role role) {
  Value node = value_node(scene->graph, value);
  MapEntry *entry = map_entry(scene->pool, &scene->roles, node);
  if (entry->value) return;
  entry->value = role;
  vec_push(scene->pool, &scene->nodes[role], node);
}

static void cast_operands(Scene *scene, Value node, Role role) {
  Operands operands = node_operands(scene->graph, node);
  for (uint32_t i = 0; i < operands.count; i++) cast(scene, operands.at[i], role);
}

static void cast_pattern(Scene *scene, const Match *match) {
  const TermList *pattern = &match->variant->form->pattern;
  cast(scene, match->root, ROLE_COVERED);
  vec_each(term, pattern)
    if ((*term)->kind == TERM_NODE && !(*term)->is_kept && (*term)->operand_count)
      cast(scene, match->values[(*term)->index], ROLE_COVERED);
  vec_each(node, &scene->nodes[ROLE_COVERED]) cast_operands(scene, *node, ROLE_GIVEN);
  vec_each(term, pattern)
    if ((*term)->kind != TERM_ATTRIBUTE) cast(scene, match->values[(*term)->index], ROLE_GIVEN);
}

/* A result function may reach past its bindings, into any amount of the graph. */
static void cast_result(Scene *scene, ValueList results) {
  enum { MOST_MADE = 256 };
  const ValueList *made = &scene->nodes[ROLE_MADE];
  vec_each(result, &results) cast(scene, *result, ROLE_MADE);
  for (uint32_t i = 0; i < made->count; i++)
    cast_operands(scene, made->at[i], made->count < MOST_MADE ? ROLE_MADE : ROLE_GIVEN);
}

void history_add_rewrite(const Match *match, const Value *results) {
  History *history = match->function->module->history;
  const Form *form = match->variant->form;
  Scene scene = {match->graph, pool_scratch(&match->engine->context)};
  ValueList ends = {0};
  for (uint32_t i = 0; i < form->results.count; i++)
    vec_push(scene.pool, &ends, value_node(match->graph, results[i]));
  vec_each(effect, &match->effects) vec_push(scene.pool, &ends, *effect);
  cast_pattern(&scene, match);
  cast_result(&scene, ends);

  map_entry(history->pool, &history->fired, form->rule->number)->value = true;
  Text *out = start_event(history, match->function);
  text_format(out, "{\"rule\":%u,\"root\":%u", form->rule->number,
              value_node(match->graph, match->root));
  add_ids(out, ",\"covered\":[", scene.nodes[ROLE_COVERED]);
  add_ids(out, ",\"made\":[", scene.nodes[ROLE_MADE]);
  add_ids(out, ",\"results\":[", ends);
  text_add(out, ",\"nodes\":[");
  for (Role role = ROLE_GIVEN; role <= ROLE_MADE; role++)
    vec_each(node, &scene.nodes[role])
      add_node(out, history, match->graph, *node, role != ROLE_GIVEN);
  text_add(out, "]}");
  pool_free(scene.pool);
}

void history_add_moves(const Function *function, const Value *moved, uint32_t count) {
  Text *out = start_event(function->module->history, function);
  text_add(out, "{\"moved\":[");
  for (Value old = 1; old < count; old++) {
    if (!moved[old] || !value_op_info(&function->graph, moved[old])->instruction) continue;
    add_number(out, old);
    add_number(out, moved[old]);
  }
  text_add(out, "]}");
}
