#include "dag/check.h"

#include "dag/flow.h"

/* One node against its operator. */

typedef struct Fit {
  const Graph *graph;
  Engine *engine;
  Pool *pool;
  Value node;
  const Op *op;
  Operands operands;
  Type bound[MAX_TYPE_VARIABLES];
} Fit;

PRINTF_LIKE(2) static const char *misfit(const Fit *fit, const char *format, ...) {
  Text text = {.pool = fit->pool};
  text_format(&text, "'%s' ", symbol_text(fit->engine, fit->op->line_name));
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&text, format, arguments);
  va_end(arguments);
  return text_string(&text);
}

static const char *plural(uint32_t count) {
  return count == 1 ? "" : "s";
}

/* Returns NULL, or words for what the slot wants in place of `type`. */
static inline const char *fill_slot(Fit *fit, Slot slot, Type type) {
  Type wanted = slot.type ? slot.type : fit->bound[slot.variable];
  if (wanted) return wanted == type ? NULL : type_name(fit->engine, wanted);
  if (!type_is(fit->engine, type, slot.kinds)) return kinds_words(slot.kinds);
  if (type == TYPE_CHAIN) return "a value";
  if (slot.variable) fit->bound[slot.variable] = type;
  return NULL;
}

static const char *count_fault(const Fit *fit, const char *what, const SlotList *slots,
                               bool variadic, uint32_t count) {
  uint32_t least = slots->count - variadic;
  if (variadic ? count >= least : count == least) return NULL;
  return misfit(fit, "has %s%u %s%s, not %u", variadic ? "at least " : "", least, what,
                plural(least), count);
}

static const char *signature_fault(Fit *fit) {
  const Op *op = fit->op;
  uint32_t result_count = graph_at(fit->graph, fit->node)->result_count;
  const char *fault = count_fault(fit, "operand", &op->operands, op->variadic, fit->operands.count);
  if (!fault) fault = count_fault(fit, "result", &op->results, op->variadic_results, result_count);
  if (fault) return fault;
  for (uint32_t i = 0; i < fit->operands.count; i++) {
    Slot slot = op_operand_slot(op, i);
    Type type = value_type(fit->graph, fit->operands.at[i]);
    bool may_be_chain = op->id == OP_SWITCH || op->instruction;
    if (type == TYPE_CHAIN && may_be_chain && !slot.type && slot.kinds == KINDS_ANY) continue;
    const char *wanted = fill_slot(fit, slot, type);
    if (wanted)
      return misfit(fit, "needs operand %u to be %s, not %s", i + 1, wanted,
                    type_name(fit->engine, type));
  }
  for (uint32_t i = 0; i < result_count; i++) {
    Type type = value_type(fit->graph, fit->node + i);
    const char *wanted = fill_slot(fit, op_result_slot(op, i), type);
    if (wanted) return misfit(fit, "yields %s here, not %s", wanted, type_name(fit->engine, type));
  }
  vec_each(relation, &op->relations) {
    Type a = fit->bound[relation->a];
    Type b = fit->bound[relation->b];
    if (a && b && !relation_holds(fit->engine, relation->kind, a, b))
      return misfit(fit, "needs a type that %s %s, not %s", relation_words(relation->kind),
                    type_name(fit->engine, b), type_name(fit->engine, a));
  }
  return NULL;
}

/* What a generic operator's `ch` operands are. */
static const char *marker_fault(const Fit *fit, OpId wanted, const char *words) {
  for (uint32_t i = 0; i < fit->operands.count; i++) {
    Value operand = fit->operands.at[i];
    if (value_type(fit->graph, operand) == TYPE_CHAIN && value_op(fit->graph, operand) != wanted)
      return misfit(fit, "needs operand %u to be %s", i + 1, words);
  }
  return NULL;
}

static const char *inner_type_fault(const Fit *fit) {
  const char *fault = marker_fault(fit, OP_VALUE_TYPE, "a ValueType");
  if (fault) return fault;
  Type outer = type_info(fit->engine, value_type(fit->graph, fit->node))->element;
  Type inner = (Type)node_integer(fit->graph, fit->operands.at[1]);
  Type element = type_info(fit->engine, inner)->element;
  if (type_is(fit->engine, element, KIND_INT) &&
      type_bits(fit->engine, element) <= type_bits(fit->engine, outer))
    return NULL;
  return misfit(fit, "needs an integer type no wider than %s, not %s",
                type_name(fit->engine, outer), type_name(fit->engine, inner));
}

static const char *switch_fault(const Fit *fit) {
  const Value *operands = fit->operands.at;
  Type type = value_type(fit->graph, operands[0]);
  bool is_sound = fit->operands.count % 2 == 0;
  for (uint32_t i = 1; is_sound && i < fit->operands.count; i++)
    is_sound = i % 2 ? value_op(fit->graph, operands[i]) == OP_EDGE
                     : value_op(fit->graph, operands[i]) == OP_CONSTANT &&
                           value_type(fit->graph, operands[i]) == type;
  if (is_sound) return NULL;
  return misfit(fit, "takes a value, an edge, and then pairs of an %s constant and an edge",
                type_name(fit->engine, type));
}

static const char *shuffle_fault(const Fit *fit) {
  Engine *engine = fit->engine;
  TypeInfo from = *type_info(engine, value_type(fit->graph, fit->operands.at[0]));
  TypeInfo to = *type_info(engine, value_type(fit->graph, fit->node));
  AttrList mask = attr_items(engine, node_attr(fit->graph, fit->node, 0));
  bool is_sound = mask.count == to.lanes && from.element == to.element;
  for (uint32_t i = 0; is_sound && i < mask.count; i++) {
    AttrInfo lane = attr_info(engine, mask.at[i]);
    is_sound = lane.kind == ATTR_INT && lane.value >= -1 && lane.value < 2 * (int64_t)from.lanes;
  }
  if (is_sound) return NULL;
  return misfit(fit, "needs a mask of %u lanes below %u, and one element type", to.lanes,
                2 * from.lanes);
}

static const char *comparison_fault(const Fit *fit) {
  const char *fault = marker_fault(fit, OP_COND_CODE, "a condition code");
  if (fault) return fault;
  CondCode code = (CondCode)node_integer(fit->graph, fit->operands.at[fit->operands.count - 1]);
  Type type = value_type(fit->graph, fit->operands.at[0]);
  if (!cond_code_needs_floats(code) || !type_is(fit->engine, type, KIND_INT | KIND_INT_VECTOR))
    return NULL;
  return misfit(fit, "with %s compares floats, not %s", cond_code_name(code),
                type_name(fit->engine, type));
}

static const char *access_fault(const Fit *fit, Value value, bool is_store) {
  MemoryAccess access = memory_access(fit->engine, graph_at(fit->graph, fit->node)->attrs);
  Type type = value_type(fit->graph, value);
  if (!access.type) return NULL;
  const char *in_memory = type_name(fit->engine, access.type);
  const char *in_register = type_name(fit->engine, type);
  if (!access.extension && access.type != type)
    return misfit(fit, "of %s in memory as %s must %s", in_memory, in_register,
                  is_store ? "truncate" : "extend");
  if (access.extension && ((access.extension == EXT_TRUNC) != is_store ||
                           !relation_holds(fit->engine, RELATION_NARROWER, access.type, type)))
    return misfit(fit, "cannot %s between %s in memory and %s",
                  access.extension == EXT_TRUNC ? "truncate" : "extend", in_memory, in_register);
  return NULL;
}

static bool values_fit(const Graph *graph, const Value *values, uint32_t count,
                       const Parameter *parameters, uint32_t parameter_count) {
  if (count != parameter_count) return false;
  for (uint32_t i = 0; i < count; i++)
    if (value_type(graph, values[i]) != parameters[i].type) return false;
  return true;
}

static const char *call_fault(const Fit *fit) {
  Attr attr = node_attr(fit->graph, fit->node, 0);
  if (!attr) return NULL;
  if (attr_info(fit->engine, attr).kind != ATTR_SIGNATURE)
    return misfit(fit, "needs a signature, such as (i32) -> (i32)");
  Signature signature = signature_of(fit->engine, attr);
  bool fits = signature.result_count == graph_at(fit->graph, fit->node)->result_count &&
              values_fit(fit->graph, fit->operands.at + 1, fit->operands.count - 1,
                         signature.arguments, signature.argument_count);
  for (uint32_t i = 0; fits && i < signature.result_count; i++)
    fits = value_type(fit->graph, fit->node + i) == signature.results[i].type;
  return fits ? NULL : misfit(fit, "has operands or results that do not fit its signature");
}

/* What a signature cannot say. */
static const char *generic_fault(const Fit *fit) {
  switch (fit->op->id) {
  case OP_SETCC:
  case OP_SELECT_CC: return comparison_fault(fit);
  case OP_SEXT_INREG:
  case OP_ASSERT_SEXT:
  case OP_ASSERT_ZEXT: return inner_type_fault(fit);
  case OP_CVT: return marker_fault(fit, OP_VALUE_TYPE, "a ValueType");
  case OP_BR:
  case OP_BRCOND:
  case OP_BR_TABLE:
  case OP_BRIND: return marker_fault(fit, OP_EDGE, "an edge");
  case OP_SWITCH: return switch_fault(fit);
  case OP_VECTOR_SHUFFLE: return shuffle_fault(fit);
  case OP_BUILD_VECTOR: {
    uint32_t lanes = type_info(fit->engine, value_type(fit->graph, fit->node))->lanes;
    if (lanes == fit->operands.count) return NULL;
    return misfit(fit, "has %u operand%s here, not %u", lanes, plural(lanes), fit->operands.count);
  }
  case OP_LOAD:
  case OP_INDEXED_LOAD: return access_fault(fit, fit->node, false);
  case OP_STORE:
  case OP_INDEXED_STORE: return access_fault(fit, fit->operands.at[0], true);
  case OP_CALL: return call_fault(fit);
  default: return NULL;
  }
}

const char *node_fault(const Graph *graph, Value node, Pool *pool) {
  const Op *op = value_op_info(graph, node);
  if (op->properties & OP_OPAQUE) return NULL;
  Fit fit = {graph, graph->engine, pool, node, op, node_operands(graph, node), {0}};
  const char *fault = signature_fault(&fit);
  return fault ? fault : generic_fault(&fit);
}

/* A whole function. */

/* The point from which a value can be used: after `position` - 1 effects of the block. Position 0
 * is for a value that is available everywhere. */
typedef struct Point {
  uint32_t block, position;
} Point;

typedef struct Checker {
  const Function *function;
  const Graph *graph;
  Pool *pool;
  Signature signature;
  Flow flow;
  Point *available; /* by id */
} Checker;

static _Noreturn void reject(const Checker *checker, Value node, const char *message) {
  fail_at_node(checker->function, node, message, NULL);
}

static void check_edge(const Checker *checker, Value edge) {
  const Function *function = checker->function;
  uint32_t target = edge_target(checker->graph, edge);
  if (target >= function->blocks.count) reject(checker, edge, "an edge goes to no block");
  if (target == function->order.at[0]) reject(checker, edge, "an edge goes to the entry block");
  const ValueList *params = &function->blocks.at[target].params;
  Operands arguments = node_operands(checker->graph, edge);
  bool fits = arguments.count == params->count;
  for (uint32_t i = 0; fits && i < arguments.count; i++)
    fits = value_type(checker->graph, arguments.at[i]) == value_type(checker->graph, params->at[i]);
  if (!fits) reject(checker, edge, "an edge's values do not fit the parameters of its block");
}

static void check_node(const Checker *checker, Value node) {
  const Graph *graph = checker->graph;
  const Signature *signature = &checker->signature;
  const char *fault = node_fault(graph, node, checker->pool);
  if (fault) reject(checker, node, fault);
  Operands operands = node_operands(graph, node);
  OpId op = value_op(graph, node);
  if (op == OP_EDGE) check_edge(checker, node);
  if (op == OP_RET &&
      !values_fit(graph, operands.at, operands.count, signature->results, signature->result_count))
    reject(checker, node, "'ret' does not fit the function's results");
  if (op == OP_ARG) {
    uint64_t index = (uint64_t)node_integer(graph, node);
    if (index >= signature->argument_count ||
        signature->arguments[index].type != value_type(graph, node))
      reject(checker, node, "'arg' does not fit the function's arguments");
  }
}

static void place(Checker *checker, Value node, Point point) {
  if (checker->available[node].position) reject(checker, node, "a node is listed twice");
  for (uint32_t i = 0; i < node_span(checker->graph, node); i++)
    checker->available[node + i] = point;
}

static void check_block(Checker *checker, uint32_t id) {
  const Graph *graph = checker->graph;
  const Block *block = &checker->function->blocks.at[id];
  Point point = {id, 1};
  if (block->params.count && id == checker->function->order.at[0])
    reject(checker, block->params.at[0], "the entry block has parameters");
  vec_each(param, &block->params) place(checker, *param, point);
  unsigned before = 0;
  vec_each(effect, &block->effects) {
    unsigned properties = value_op_info(graph, *effect)->properties;
    if (!node_is_effect(graph, *effect)) reject(checker, *effect, "a block lists a pure node");
    if (before & OP_ENDS_BLOCK) reject(checker, *effect, "this comes after the end of its block");
    if (before & OP_BRANCHES && !(properties & (OP_BRANCHES | OP_ENDS_BLOCK)))
      reject(checker, *effect, "only a branch or the block's end may follow a branch");
    before = properties;
    point.position++;
    place(checker, *effect, point);
  }
  if (!(before & OP_ENDS_BLOCK))
    reject(checker, block->effects.count ? vec_last(&block->effects) : 0,
           "a block must end with ret, br, switch, br_table, brind or unreachable");
}

static bool comes_by(const Checker *checker, Point a, Point b) {
  if (!a.position || !b.position) return !a.position;
  if (a.block == b.block) return a.position <= b.position;
  return flow_dominates(&checker->flow, a.block, b.block);
}

/* A pure node is available where its latest operand is; an effect needs that to be before it. */
static void check_availability(Checker *checker, Value node) {
  const Graph *graph = checker->graph;
  static const char *const not_dominated =
      "an operand depends on an effect or a parameter that is not on every path to here";
  Operands operands = node_operands(graph, node);
  Point latest = {0};
  for (uint32_t i = 0; i < operands.count; i++) {
    Point point = checker->available[operands.at[i]];
    if (comes_by(checker, point, latest)) continue;
    if (!comes_by(checker, latest, point)) reject(checker, node, not_dominated);
    latest = point;
  }
  Point own = checker->available[node];
  if (own.position) {
    if (!comes_by(checker, latest, own)) reject(checker, node, not_dominated);
  } else if (node_is_effect(graph, node) || value_op(graph, node) == OP_PARAM) {
    reject(checker, node, "this is used, but is in no block that can be reached");
  } else if (latest.position) {
    place(checker, node, latest);
  }
}

void function_check(const Function *function) {
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Checker checker = {.function = function,
                     .graph = graph,
                     .pool = pool,
                     .signature = signature_of(graph->engine, function->signature)};
  if (!function->order.count) reject(&checker, 0, "there is no block");
  ValueList live = function_postorder(function, NULL, pool);
  checker.available = NEW_ARRAY(pool, Point, graph->nodes.count);
  vec_each(id, &function->order) check_block(&checker, *id);
  vec_each(node, &live) check_node(&checker, *node);
  if (function->order.count > 1) checker.flow = flow_analyze(function, pool);
  vec_each(node, &live) check_availability(&checker, *node);
  pool_free(pool);
}
