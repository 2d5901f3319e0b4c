/* The driver of type legalisation. It changes what no rule can: how many values cross a boundary
 * (arguments, parameters, edges, calls and returns), and their types. */
#include "pass/legalizer.h"
#include "pass/pass.h"

typedef struct Driver {
  Legalizer legalizer;
  const Block *old_blocks;
  Signature signature;    /* the function's old one */
  uint32_t *first_pieces; /* for each old argument, the number of its first piece */
  bool *is_ragged;        /* for each old parameter: are its spare bits left unspecified? */
  ValueList pieces;
} Driver;

static bool is_illegal_vector(const Graph *graph, Value value) {
  Type type = value_type(graph, value);
  return type_is(graph->engine, type, KINDS_VECTOR) && !type_is_legal(graph->engine, type);
}

static bool is_illegal(const Graph *graph, Value value) {
  return type_is_illegal(graph->engine, value_type(graph, value));
}

/* Whether any operand or result of the node passes the test. */
static bool touches(const Graph *graph, Value node, bool (*test)(const Graph *, Value)) {
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++)
    if (test(graph, operands.at[i])) return true;
  for (uint32_t i = 0; i < node_span(graph, node); i++)
    if (test(graph, node + i)) return true;
  return false;
}

static bool any_illegal(const Engine *engine, const Parameter *parameters, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (type_is_illegal(engine, parameters[i].type)) return true;
  return false;
}

static bool block_needs_work(const Function *function, const Block *block) {
  const Graph *graph = &function->graph;
  vec_each(param, &block->params)
    if (is_illegal(graph, *param)) return true;
  vec_each(effect, &block->effects) {
    if (value_op(graph, *effect) == OP_CALL ? touches(graph, *effect, is_illegal)
                                            : access_needs_cutting(function, graph, *effect))
      return true;
  }
  return false;
}

static bool boundaries_need_work(const Function *function) {
  const Engine *engine = function->graph.engine;
  Signature signature = signature_of(engine, function->signature);
  if (any_illegal(engine, signature.arguments, signature.argument_count) ||
      any_illegal(engine, signature.results, signature.result_count))
    return true;
  vec_each(id, &function->order)
    if (block_needs_work(function, &function->blocks.at[*id])) return true;
  return false;
}

static bool has_illegal_vectors(const Graph *graph) {
  for (Value value = 1; value < graph->nodes.count; value++)
    if (is_illegal_vector(graph, value)) return true;
  return false;
}

/* Signatures. */

/* What the sender of a value makes of its spare bits. A truth value leaves as 0 or 1 even if the
 * signature does not promise it. What it does promise, the receiver's known bits read from there.
 */
static OpId given_extension(Parameter parameter) {
  if (parameter.flags & PARAM_SEXT) return OP_SEXT;
  return parameter.flags & PARAM_ZEXT || parameter.type == TYPE_I1 ? OP_ZEXT : OP_ANYEXT;
}

static const Parameter *legal_parameters(Legalizer *legalizer, const Parameter *parameters,
                                         uint32_t *count) {
  VEC(Parameter) legal = {0};
  for (uint32_t i = 0; i < *count; i++) {
    Parameter piece = parameters[i];
    Pieces pieces = pieces_of(legalizer->engine, piece.type);
    if (pieces.type != piece.type) piece.whole = piece.type;
    piece.type = pieces.type;
    for (uint32_t k = 0; k < pieces.count; k++, piece.flags |= PARAM_CONTINUES)
      vec_push(legalizer->pool, &legal, piece);
  }
  *count = legal.count;
  return legal.at;
}

static Signature legal_signature(Legalizer *legalizer, Signature signature) {
  signature.arguments = legal_parameters(legalizer, signature.arguments, &signature.argument_count);
  signature.results = legal_parameters(legalizer, signature.results, &signature.result_count);
  return signature;
}

static Signature call_signature(Legalizer *legalizer, Value call) {
  const Graph *old = legalizer->old;
  if (node_attr(old, call, 0)) return signature_of(legalizer->engine, node_attr(old, call, 0));
  uint32_t arguments = node_operands(old, call).count - 1;
  uint32_t results = graph_at(old, call)->result_count;
  Parameter *plain = NEW_ARRAY(legalizer->pool, Parameter, arguments + results);
  for (uint32_t i = 0; i < arguments; i++)
    plain[i].type = value_type(old, node_operand(old, call, i + 1));
  for (uint32_t i = 0; i < results; i++) plain[arguments + i].type = value_type(old, call + i);
  return (Signature){plain, plain + arguments, arguments, results};
}

/* Boundaries. */

static void send(Driver *driver, const Value *values, const Parameter *parameters, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    pieces_take(&driver->legalizer, values[i], given_extension(parameters[i]), &driver->pieces);
}

static Value move_argument(Driver *driver, Value argument) {
  Legalizer *legalizer = &driver->legalizer;
  int64_t index = node_integer(legalizer->old, argument);
  Parameter parameter = driver->signature.arguments[index];
  Pieces pieces = pieces_of(legalizer->engine, parameter.type);
  for (uint32_t i = 0; i < pieces.count; i++)
    vec_push(legalizer->pool, &driver->pieces,
             graph_leaf(legalizer->graph, OP_ARG, pieces.type, 0, driver->first_pieces[index] + i));
  return pieces_join(legalizer, driver->pieces.at, parameter.type);
}

static void move_return(Driver *driver) {
  Legalizer *legalizer = &driver->legalizer;
  send(driver, legalizer->operands.at, driver->signature.results, legalizer->operands.count);
  legalizer_emit(legalizer, &(NodeSpec){.op = OP_RET,
                                        .operands = driver->pieces.at,
                                        .operand_count = driver->pieces.count});
}

static void move_call(Driver *driver, Value call) {
  Legalizer *legalizer = &driver->legalizer;
  Engine *engine = legalizer->engine;
  Signature before = call_signature(legalizer, call);
  Signature after = legal_signature(legalizer, before);
  Attr signature = signature_intern(engine, after);
  Type *types = NEW_ARRAY(legalizer->pool, Type, after.result_count);
  for (uint32_t i = 0; i < after.result_count; i++) types[i] = after.results[i].type;
  vec_push(legalizer->pool, &driver->pieces, legalizer->operands.at[0]);
  send(driver, legalizer->operands.at + 1, before.arguments, before.argument_count);
  Value result =
      legalizer_emit(legalizer, &(NodeSpec){.op = OP_CALL,
                                            .flags = graph_at(legalizer->old, call)->flags,
                                            .attrs = attr_list(engine, &signature, 1),
                                            .operands = driver->pieces.at,
                                            .operand_count = driver->pieces.count,
                                            .types = types,
                                            .result_count = after.result_count});
  for (uint32_t i = 0; i < before.result_count; i++) {
    Parameter whole = before.results[i];
    driver->pieces.count = 0;
    for (uint32_t left = pieces_of(engine, whole.type).count; left; left--)
      vec_push(legalizer->pool, &driver->pieces, result++);
    legalizer->moved[call + i] = pieces_join(legalizer, driver->pieces.at, whole.type);
  }
}

/* A narrow parameter is passed zero-extended, which spares its users the work, unless that would
 * probably cost an instruction on some edge. */
static bool is_cheap_to_extend(const Graph *graph, Value value) {
  switch (value_op(graph, value)) {
  case OP_CONSTANT:
  case OP_UNDEF:
  case OP_POISON:
  case OP_PARAM:
  case OP_LOAD:
  case OP_ZEXT:
  case OP_AND:
  case OP_SRL: return true;
  default: return value_type(graph, value) == TYPE_I1;
  }
}

static void find_ragged_params(Driver *driver, ValueList live) {
  const Graph *old = driver->legalizer.old;
  vec_each(node, &live) {
    if (value_op(old, *node) != OP_EDGE) continue;
    const Value *params = driver->old_blocks[edge_target(old, *node)].params.at;
    Operands values = node_operands(old, *node);
    for (uint32_t i = 0; i < values.count; i++)
      driver->is_ragged[params[i]] |= !is_cheap_to_extend(old, values.at[i]);
  }
}

static Value move_edge(Driver *driver, Value edge) {
  Legalizer *legalizer = &driver->legalizer;
  uint32_t target = edge_target(legalizer->old, edge);
  const Value *params = driver->old_blocks[target].params.at;
  for (uint32_t i = 0; i < legalizer->operands.count; i++)
    pieces_take(legalizer, legalizer->operands.at[i],
                driver->is_ragged[params[i]] ? OP_ANYEXT : OP_ZEXT, &driver->pieces);
  return graph_edge(legalizer->graph, target, driver->pieces.at, driver->pieces.count);
}

static Value move_param(Driver *driver, uint32_t block, Value param) {
  Legalizer *legalizer = &driver->legalizer;
  Type type = value_type(legalizer->old, param);
  Pieces pieces = pieces_of(legalizer->engine, type);
  for (uint32_t i = 0; i < pieces.count; i++)
    vec_push(legalizer->pool, &driver->pieces,
             function_add_param(driver->legalizer.function, block, pieces.type));
  Value *first = driver->pieces.at;
  if (pieces.count == 1 && type_promoted(legalizer->engine, type) && !driver->is_ragged[param])
    *first = GRAPH_OP(legalizer->graph, OP_ASSERT_ZEXT, pieces.type, *first,
                      graph_leaf(legalizer->graph, OP_VALUE_TYPE, TYPE_CHAIN, 0, type));
  return pieces_join(legalizer, first, type);
}

/* The walk. */

static bool move_access(Legalizer *legalizer, Value node) {
  const Node *old = graph_at(legalizer->old, node);
  const Value *operands = legalizer->operands.at;
  if (old->op != OP_LOAD && old->op != OP_STORE) return false;
  MemoryAccess access = memory_access(legalizer->engine, old->attrs);
  if (!access.type || access.ordering != ORDER_NONE) return false;
  if (old->op == OP_STORE)
    legalizer_store(legalizer, operands[0], operands[1], access);
  else
    legalizer->moved[node] = legalizer_load(legalizer, old->type, operands[0], access);
  return true;
}

/* Returns false if the node is to be copied as it is. */
static bool move_changed(Driver *driver, uint32_t block, Value node) {
  Legalizer *legalizer = &driver->legalizer;
  const Graph *old = legalizer->old;
  switch (value_op(old, node)) {
  case OP_ARG: legalizer->moved[node] = move_argument(driver, node); return true;
  case OP_PARAM: legalizer->moved[node] = move_param(driver, block, node); return true;
  case OP_EDGE: legalizer->moved[node] = move_edge(driver, node); return true;
  case OP_RET:
    if (!touches(old, node, is_illegal)) return false;
    move_return(driver);
    return true;
  case OP_CALL:
    if (!touches(old, node, is_illegal)) return false;
    move_call(driver, node);
    return true;
  default:
    if (!touches(old, node, is_illegal_vector) &&
        !access_needs_cutting(legalizer->function, old, node))
      return false;
    return move_access(legalizer, node) || scalarize(legalizer, node);
  }
}

static void move_node(Driver *driver, uint32_t block, Value node) {
  Legalizer *legalizer = &driver->legalizer;
  Operands operands = node_operands(legalizer->old, node);
  vec_reserve(legalizer->pool, &legalizer->operands, operands.count);
  legalizer->operands.count = operands.count;
  for (uint32_t i = 0; i < operands.count; i++)
    legalizer->operands.at[i] = legalizer->moved[operands.at[i]];
  legalizer->graph->line = legalizer->old->lines.at[node];
  driver->pieces.count = 0;
  if (move_changed(driver, block, node)) return;
  Value copy = graph_remake(legalizer->graph, legalizer->old, node, legalizer->operands.at);
  if (node_is_effect(legalizer->graph, copy))
    function_add_effect(driver->legalizer.function, block, copy);
  for (uint32_t i = 0; i < node_span(legalizer->old, node); i++)
    legalizer->moved[node + i] = copy + i;
}

static void move_blocks(Driver *driver, ValueList live) {
  Function *function = driver->legalizer.function;
  vec_each(block, &function->blocks) block->params = block->effects = (ValueList){0};
  const Value *node = live.at;
  vec_each(id, &function->order) {
    driver->legalizer.effects = &function->blocks.at[*id].effects;
    Value last = vec_last(&driver->old_blocks[*id].effects);
    do move_node(driver, *id, *node);
    while (*node++ != last);
  }
}

static uint32_t *number_pieces(Engine *engine, Signature signature, Pool *pool) {
  uint32_t *first = NEW_ARRAY(pool, uint32_t, signature.argument_count + 1);
  for (uint32_t i = 0; i < signature.argument_count; i++)
    first[i + 1] = first[i] + pieces_of(engine, signature.arguments[i].type).count;
  return first;
}

bool legalize_types(Function *function) {
  bool boundaries_change = boundaries_need_work(function);
  if (!boundaries_change && !has_illegal_vectors(&function->graph)) return false;
  Graph old = function->graph;
  Engine *engine = old.engine;
  Pool *pool = pool_scratch(&engine->context);
  ValueList live = function_postorder(function, NULL, pool);
  Signature signature = signature_of(engine, function->signature);
  Driver driver = {
      .legalizer = {engine, pool, function, &old, &function->graph,
                    NEW_ARRAY(pool, Value, old.nodes.count)},
      .old_blocks = pool_copy(pool, function->blocks.at, function->blocks.count * sizeof(Block)),
      .signature = signature,
      .first_pieces = number_pieces(engine, signature, pool),
      .is_ragged = NEW_ARRAY(pool, bool, old.nodes.count),
  };
  find_ragged_params(&driver, live);
  graph_init(&function->graph, engine, old.pool);
  move_blocks(&driver, live);
  function->signature = signature_intern(engine, legal_signature(&driver.legalizer, signature));
  if (signature_of(engine, function->signature).argument_count == signature.argument_count)
    function->graph.argument_names = old.argument_names;
  graph_release(&old);
  pool_free(pool);
  return boundaries_change;
}
