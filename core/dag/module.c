#include "dag/module.h"

const char *stage_name(Stage stage) {
  static const char *const names[STAGE_COUNT] = {"read", "combine", "lower", "select"};
  return names[stage];
}

Module *module_new(Engine *engine) {
  Pool *pool = pool_scratch(&engine->context);
  Module *module = NEW(pool, Module);
  *module = (Module){.engine = engine,
                     .pool = pool,
                     .source.name = "<graph>",
                     .pointer_type = engine->pointer_type,
                     .big_endian = engine->big_endian};
  return module;
}

Global *module_find(const Module *module, Symbol name) {
  return map_get(&module->globals_by_name, name).pointer;
}

Global *module_declare(Module *module, Symbol name) {
  Global *global = module_find(module, name);
  if (global) return global;
  global = NEW(module->pool, Global);
  global->name = name;
  vec_push(module->pool, &module->globals, global);
  map_entry(module->pool, &module->globals_by_name, name)->pointer = global;
  return global;
}

Function *module_define_function(Module *module, Global *global) {
  Function *function = NEW(module->pool, Function);
  *function = (Function){.global = global, .module = module};
  function->signature = signature_intern(module->engine, (Signature){0});
  graph_init(&function->graph, module->engine, module->pool);
  vec_push(module->pool, &module->functions, function);
  global->kind = GLOBAL_FUNCTION;
  return global->function = function;
}

/* Gives a vector that was copied by assignment items of its own. */
#define vec_detach(pool, vec)                                                                      \
  ((vec)->capacity = (vec)->count,                                                                 \
   (vec)->at = pool_copy(pool, (vec)->at, (vec)->count * sizeof *(vec)->at))

static Function *function_copy(Module *module, const Function *original) {
  Pool *pool = module->pool;
  Function *function = pool_copy(pool, original, sizeof *original);
  function->module = module;
  function->global = module_find(module, original->global->name);
  function->global->function = function;
  Graph *graph = &function->graph;
  graph->pool = pool;
  vec_detach(pool, &graph->nodes);
  vec_detach(pool, &graph->spilled);
  vec_detach(pool, &graph->lines);
  graph->table = pool_copy(pool, graph->table, graph->table_size * sizeof(Value));
  vec_detach(pool, &function->slots);
  vec_detach(pool, &graph->argument_names);
  vec_detach(pool, &function->order);
  vec_detach(pool, &function->blocks);
  vec_each(block, &function->blocks) {
    vec_detach(pool, &block->params);
    vec_detach(pool, &block->effects);
  }
  return function;
}

Module *module_copy(const Module *original) {
  Pool *pool = pool_scratch(&original->engine->context);
  Module *module = pool_copy(pool, original, sizeof *original);
  module->pool = pool;
  module->history = NULL;
  Source *source = &module->source;
  source->name = pool_copy(pool, source->name, strlen(source->name) + 1);
  if (source->bytes) source->bytes = pool_copy(pool, source->bytes, source->length + 1);
  module->globals_by_name = (Map){0};
  vec_detach(pool, &module->globals);
  vec_each(entry, &module->globals) {
    Global *global = *entry = pool_copy(pool, *entry, sizeof **entry);
    map_entry(pool, &module->globals_by_name, global->name)->pointer = global;
    vec_detach(pool, &global->pieces);
    vec_each(piece, &global->pieces)
      if (piece->bytes) piece->bytes = pool_copy(pool, piece->bytes, piece->size);
  }
  vec_detach(pool, &module->functions);
  vec_each(function, &module->functions) *function = function_copy(module, *function);
  vec_detach(pool, &module->initializers);
  vec_detach(pool, &module->descents);
  module->explanation = (rw_explanation){0};
  return module;
}

uint32_t node_line(const Function *function, Value node) {
  uint32_t line = function->graph.lines.at[node];
  return line & DESCENT_MARK ? function->module->descents.at[line - DESCENT_MARK].line : line;
}

void write_lineage(Text *out, const Function *function, Value node, const char *before,
                   const char *after) {
  enum { MOST_SHOWN = 8 };
  uint32_t line = function->graph.lines.at[node];
  if (!(line & DESCENT_MARK)) return;
  for (int shown = 0; line & DESCENT_MARK && shown < MOST_SHOWN; shown++) {
    const Descent *descent = &function->module->descents.at[line - DESCENT_MARK];
    text_format(out, "%s%s", shown ? ", after " : before,
                symbol_text(function->graph.engine, descent->rule));
    line = descent->parent;
  }
  text_format(out, "%s%s", line & DESCENT_MARK ? ", and more" : "", after);
}

void fail_at_node(const Function *function, Value value, const char *message, const char *notes) {
  Engine *engine = function->graph.engine;
  const Source *source = &function->module->source;
  uint32_t line = node_line(function, value);
  Text text = {.pool = pool_scratch(&engine->context)};
  message = format_string(text.pool, "in function '%s': %s",
                          symbol_text(engine, function->global->name), message);
  if (line && source->bytes) {
    size_t start = source_line_start(source, line);
    text_add_diagnostic(&text, source, start + strspn(source->bytes + start, " \t"), "error",
                        message);
  } else {
    text_format(&text, "%s: error: %s", source->name, message);
  }
  if (notes && *notes) text_format(&text, "\n%s", notes);
  fail_verbatim(&engine->context, text_string(&text));
}
