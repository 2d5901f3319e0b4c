/* Building and walking functions node by node. */
#include "api/api.h"
#include "text/text.h"

rw_function *rw_function_new(rw_graph *graph, const char *name) {
  if (!graph) return NULL;
  Engine *engine = graph->engine;
  API_BEGIN(engine, NULL);
  if (graph->is_busy || graph->stage != STAGE_READ)
    fail(&engine->context, "functions can only be added before rules are applied");
  if (!*name) fail(&engine->context, "a function needs a name");
  Global *global = module_declare(graph, intern(engine, name));
  if (global->kind != GLOBAL_DECLARATION) fail(&engine->context, "'%s' is already defined", name);
  Function *function = module_define_function(graph, global);
  function->is_open = true;
  function_add_block(function);
  API_END(engine);
  return function;
}

static void require_open(const Function *function) {
  if (!function->is_open)
    fail(&function->graph.engine->context,
         "function '%s' has returned, so nothing can be added to it", rw_function_name(function));
}

static void require_growing(const Function *function) {
  if (function->is_being_matched)
    fail(&function->graph.engine->context, "a condition cannot change the graph");
  if (!function->takes_result) require_open(function);
}

static Type type_named(Engine *engine, const char *name) {
  Type type = type_find(engine, intern(engine, name));
  if (!type || type == TYPE_CHAIN) fail(&engine->context, "unknown type '%s'", name);
  return type;
}

rw_value rw_make_argument(rw_function *function, const char *type) {
  if (!function) return failed_value;
  Engine *engine = function->graph.engine;
  API_BEGIN(engine, failed_value);
  require_open(function);
  Parameter parameter = {type_named(engine, type)};
  vec_push(function->graph.pool, &function->new_arguments, parameter);
  Value argument =
      graph_leaf(&function->graph, OP_ARG, parameter.type, 0, function->new_arguments.count - 1);
  API_END(engine);
  return (rw_value){function, argument};
}

rw_value rw_make_constant(rw_function *function, const char *type, int64_t value) {
  if (!function) return failed_value;
  Engine *engine = function->graph.engine;
  API_BEGIN(engine, failed_value);
  require_growing(function);
  Type found = type_named(engine, type);
  if (!type_is(engine, found, KIND_INT | KIND_FLOAT))
    fail(&engine->context, "%s has no constants", type);
  Value constant = graph_constant(&function->graph, found, value);
  API_END(engine);
  return (rw_value){function, constant};
}

static Value own_value(const Function *function, rw_value value) {
  Context *context = &function->graph.engine->context;
  if (!value.function && value.id == failed_value.id) fail_again(context);
  if (value.function != function || !value.id || value.id >= function->graph.nodes.count)
    fail(context, "an operand is not a value of function '%s'", rw_function_name(function));
  if (!graph_at(&function->graph, value.id)->result_count)
    fail(context, "%s yields no value, so it cannot be an operand", rw_value_op(value));
  return value.id;
}

static void require_own_operands(Function *function, Template template) {
  for (uint32_t i = 0; i < template.count; i++)
    if (template.operands[i].node)
      own_value(function, (rw_value){function, template.operands[i].node});
}

rw_value function_make(Function *function, Template template) {
  Graph *graph = &function->graph;
  API_BEGIN(graph->engine, failed_value);
  require_growing(function);
  require_own_operands(function, template);
  Value first_new = graph->nodes.count;
  Value value = graph_make_from(graph, template);
  for (Value made = first_new; made < graph->nodes.count; made++) {
    if (!node_is_effect(graph, made) || !function->is_open) continue;
    if (value_op_info(graph, made)->properties & (OP_BRANCHES | OP_ENDS_BLOCK))
      fail(&graph->engine->context, "a function that is built node by node has one block");
    function_add_effect(function, function->order.at[0], made);
  }
  API_END(graph->engine);
  return (rw_value){function, value};
}

rw_value rw_make(rw_function *function, const char *op, const char *type, const rw_value *operands,
                 size_t count) {
  if (!function) return failed_value;
  Engine *engine = function->graph.engine;
  API_BEGIN(engine, failed_value);
  HostValue *nodes = NEW_ARRAY(pool_scratch(&engine->context), HostValue, count);
  for (size_t i = 0; i < count; i++) nodes[i].node = own_value(function, operands[i]);
  rw_value value = function_make(function, (Template){op, type, nodes, (uint32_t)count});
  API_END(engine);
  return value;
}

bool rw_make_return(rw_function *function, const rw_value *values, size_t count) {
  if (!function) return false;
  Engine *engine = function->graph.engine;
  API_BEGIN(engine, false);
  require_open(function);
  Value *ids = NEW_ARRAY(pool_scratch(&engine->context), Value, count);
  for (size_t i = 0; i < count; i++) ids[i] = own_value(function, values[i]);
  function->signature =
      signature_intern(engine, (Signature){function->new_arguments.at,
                                           .argument_count = function->new_arguments.count});
  function_return(function, ids, (uint32_t)count);
  function->is_open = false;
  API_END(engine);
  return true;
}

size_t rw_function_count(const rw_graph *graph) {
  return graph->functions.count;
}

rw_function *rw_function_get(const rw_graph *graph, size_t index) {
  return index < graph->functions.count ? graph->functions.at[index] : NULL;
}

const char *rw_function_name(const rw_function *function) {
  return symbol_text(function->graph.engine, function->global->name);
}

bool rw_function_walk(rw_function *function, bool (*visit)(void *data, rw_value node), void *data) {
  if (!function) return false;
  Engine *engine = function->graph.engine;
  API_BEGIN(engine, false);
  require_unbroken_graph(function->module);
  ValueList nodes = function_postorder(function, NULL, pool_scratch(&engine->context));
  rw_value value = {function};
  vec_each(node, &nodes) {
    value.id = *node;
    if (!visit(data, value)) break;
  }
  API_END(engine);
  return true;
}

static const Graph *graph_of(rw_value value) {
  return &value.function->graph;
}

static Value node_of(rw_value value) {
  return value_node(graph_of(value), value.id);
}

const char *rw_value_op(rw_value value) {
  if (!value.function) return NULL;
  return op_name(graph_of(value)->engine, value_op(graph_of(value), node_of(value)));
}

const char *rw_value_type(rw_value value) {
  if (!value.function) return NULL;
  return type_name(graph_of(value)->engine, value_type(graph_of(value), value.id));
}

size_t rw_value_operand_count(rw_value value) {
  return value.function ? node_operands(graph_of(value), node_of(value)).count : 0;
}

rw_value rw_value_operand(rw_value value, size_t index) {
  if (!value.function) return value;
  if (index >= rw_value_operand_count(value)) return NO_VALUE;
  return (rw_value){value.function, node_operand(graph_of(value), node_of(value), (uint32_t)index)};
}

size_t rw_value_index(rw_value value) {
  return value.function ? value.id - node_of(value) : 0;
}

size_t rw_value_result_count(rw_value value) {
  return value.function ? graph_at(graph_of(value), node_of(value))->result_count : 0;
}

rw_value rw_value_result(rw_value value, size_t index) {
  if (!value.function) return value;
  if (index >= rw_value_result_count(value)) return NO_VALUE;
  return (rw_value){value.function, node_of(value) + (Value)index};
}

bool rw_value_integer(rw_value value, int64_t *integer) {
  if (!value.function) return false;
  const Graph *graph = graph_of(value);
  *integer = node_integer(graph, value.id);
  return value_op_info(graph, value.id)->properties & OP_LEAF &&
         attr_info(graph->engine, graph_at(graph, value.id)->attrs).kind != ATTR_WORDS;
}

bool rw_value_has_flag(rw_value value, const char *name) {
  for (unsigned i = 0; value.function && i < NAMED_FLAG_COUNT; i++)
    if (!strcmp(flag_name(i), name))
      return graph_at(graph_of(value), node_of(value))->flags >> i & 1;
  return false;
}

const char *attribute_spelling(Engine *engine, Attr attribute) {
  Text text = {.pool = pool_scratch(&engine->context)};
  write_attr(&text, engine, attribute);
  Symbol spelling = intern(engine, text_string(&text));
  pool_free(text.pool);
  return symbol_text(engine, spelling);
}

Attr value_attribute(rw_value value, const char *name) {
  const Graph *graph = graph_of(value);
  const Op *op = value_op_info(graph, node_of(value));
  for (uint32_t i = 0; i < op->attr_names.count; i++)
    if (!strcmp(symbol_text(graph->engine, op->attr_names.at[i]), name))
      return node_attr(graph, node_of(value), i);
  return 0;
}

const char *rw_value_attribute(rw_value value, const char *name) {
  if (!value.function || !value_attribute(value, name)) return NULL;
  Engine *engine = graph_of(value)->engine;
  API_BEGIN(engine, NULL);
  const char *spelling = attribute_spelling(engine, value_attribute(value, name));
  API_END(engine);
  return spelling;
}

char *rw_value_text(rw_value value, unsigned depth) {
  if (!value.function) return NULL;
  Engine *engine = graph_of(value)->engine;
  API_BEGIN(engine, NULL);
  Text text = {.pool = pool_scratch(&engine->context)};
  write_value(&text, graph_of(value), value.id, depth);
  char *exported = text_export(engine, &text);
  API_END(engine);
  return exported;
}
