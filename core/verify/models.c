/* The functions of match/builtins.c as formulas. A model that returns 0 leaves the answer to the
 * function itself. */
#include "verify/symbolic.h"

#define MODEL(name) static Value model_##name(BuiltinCall *call)

static Value number(const BuiltinCall *call, int64_t value) {
  return graph_constant(call->graph, TYPE_I64, value);
}

static Value apply(const BuiltinCall *call, OpId op, Value a, Value b) {
  return logic_binary(call->graph, op, a, b);
}

static Value unary(const BuiltinCall *call, OpId op, Value a) {
  return simplify(call->graph, GRAPH_OP(call->graph, op, value_type(call->graph, a), a));
}

static Value test(const BuiltinCall *call, CondCode code, Value a, int64_t b) {
  return logic_test_with(call->graph, code, a, b);
}

static Value plus(const BuiltinCall *call, Value a, int64_t b) {
  return apply(call, OP_ADD, a, number(call, b));
}

static Value from(const BuiltinCall *call, int64_t a, Value b) {
  return apply(call, OP_SUB, number(call, a), b);
}

/* Functions of integers. */

static Value low_bits(const BuiltinCall *call, Value value, Value bits) {
  Value above = symbolic_shift(call->graph, OP_SHL, number(call, -1), bits);
  return apply(call, OP_AND, value, logic_not(call->graph, above));
}

static Value sign_extended(const BuiltinCall *call, Value value, Value bits) {
  Value spare = logic_select(call->graph, test(call, CC_ULT, plus(call, bits, -1), 64),
                             from(call, 64, bits), number(call, 0));
  return apply(call, OP_SRA, apply(call, OP_SHL, value, spare), spare);
}

/* Limits the domain to widths from 1 to 64, and returns one of those. */
static Value width_argument(BuiltinCall *call, Value bits) {
  call->domain = test(call, CC_ULT, plus(call, bits, -1), 64);
  return logic_select(call->graph, call->domain, bits, number(call, 64));
}

static Value rotated(BuiltinCall *call, OpId op) {
  Graph *graph = call->graph;
  Value bits = width_argument(call, call->in[2]);
  if (value_is_small_constant(graph, bits) &&
      __builtin_popcountll((uint64_t)node_integer(graph, bits)) == 1) {
    Value narrow = logic_resize(
        graph, OP_ZEXT, type_int(graph->engine, (uint32_t)node_integer(graph, bits)), call->in[0]);
    return apply(call, op == OP_SHL ? OP_ROTL : OP_ROTR, narrow, call->in[1]);
  }
  Value count = apply(call, OP_SREM,
                      apply(call, OP_ADD, apply(call, OP_SREM, call->in[1], bits), bits), bits);
  Value low = low_bits(call, call->in[0], bits);
  Value wrapped = symbolic_shift(graph, op, low, apply(call, OP_SUB, count, bits));
  return low_bits(call, apply(call, OP_OR, symbolic_shift(graph, op, low, count), wrapped), bits);
}

MODEL(is_int) {
  Value fits =
      logic_test(call->graph, CC_EQ, sign_extended(call, call->in[0], call->in[1]), call->in[0]);
  return apply(call, OP_AND, test(call, CC_GE, call->in[1], 1), fits);
}

MODEL(is_uint) {
  Value fits =
      logic_test(call->graph, CC_EQ, low_bits(call, call->in[0], call->in[1]), call->in[0]);
  return apply(call, OP_AND, test(call, CC_GE, call->in[1], 0), fits);
}

static Value is_apart_from_neighbour(const BuiltinCall *call, int64_t step) {
  Value common = apply(call, OP_AND, call->in[0], plus(call, call->in[0], step));
  return apply(call, OP_AND, test(call, CC_NE, call->in[0], 0), test(call, CC_EQ, common, 0));
}

MODEL(is_pow2) {
  return is_apart_from_neighbour(call, -1);
}

MODEL(is_mask) {
  return is_apart_from_neighbour(call, 1);
}

MODEL(log2) {
  return from(call, 63, unary(call, OP_CTLZ, call->in[0]));
}

MODEL(popcount) {
  return unary(call, OP_CTPOP, call->in[0]);
}

MODEL(ctz) {
  return unary(call, OP_CTTZ, call->in[0]);
}

MODEL(clz) {
  Value bits = width_argument(call, call->in[1]);
  return apply(call, OP_SUB, unary(call, OP_CTLZ, low_bits(call, call->in[0], bits)),
               from(call, 64, bits));
}

MODEL(rotr) {
  return rotated(call, OP_SRL);
}

MODEL(rotl) {
  return rotated(call, OP_SHL);
}

MODEL(sra) {
  call->domain = test(call, CC_GE, call->in[1], 0);
  return apply(call, OP_SRA, call->in[0], apply(call, OP_UMIN, call->in[1], number(call, 63)));
}

MODEL(sext) {
  call->domain = test(call, CC_GE, call->in[1], 1);
  return sign_extended(call, call->in[0], call->in[1]);
}

MODEL(zext) {
  call->domain = test(call, CC_GE, call->in[1], 0);
  return low_bits(call, call->in[0], call->in[1]);
}

MODEL(abs) {
  return unary(call, OP_ABS, call->in[0]);
}

MODEL(min) {
  return apply(call, OP_SMIN, call->in[0], call->in[1]);
}

MODEL(max) {
  return apply(call, OP_SMAX, call->in[0], call->in[1]);
}

MODEL(ult) {
  return logic_test(call->graph, CC_ULT, call->in[0], call->in[1]);
}

MODEL(reciprocal) {
  Graph *graph = call->graph;
  Type wide = type_int(graph->engine, 128);
  call->domain =
      apply(call, OP_AND, test(call, CC_NE, call->in[0], 0), test(call, CC_ULT, call->in[1], 128));
  Value divisor = logic_select(graph, call->domain, call->in[0], number(call, 1));
  Value power = apply(call, OP_SHL, graph_constant(graph, wide, 1),
                      apply(call, OP_AND, call->in[1], number(call, 127)));
  return apply(call, OP_UDIV, power, logic_resize(graph, OP_ZEXT, wide, divisor));
}

/* Functions of nodes. What depends on the rest of the graph is a variable, and what the engine may
 * know of a value is anything that is true of it. */

static Value fact(const BuiltinCall *call, Type type) {
  Graph *graph = call->graph;
  uint64_t key = (uint64_t)intern(graph->engine, call->builtin->name) << 32 | call->in[0];
  Value variable = (Value)map_get(&call->symbolic->facts, key).value;
  if (!variable) variable = logic_variable(graph, type);
  map_entry(graph->pool, &call->symbolic->facts, key)->value = variable;
  return variable;
}

/* Whether the node is a constant that the pattern bound. */
static bool is_constant(const BuiltinCall *call) {
  OpId op = op_plain_twin(value_op(call->graph, call->in[0]));
  return op == OP_PARAM || op == OP_CONSTANT || op == OP_CONSTANT_FP;
}

static bool is_tracked(const BuiltinCall *call) {
  const Graph *graph = call->graph;
  return type_is(graph->engine, value_type(graph, call->in[0]), KIND_INT) &&
         value_bits(graph, call->in[0]) <= 64;
}

/* Nothing that is known holds of poison, so that stands for any bits. */
static Value subject(const BuiltinCall *call) {
  return is_constant(call) ? call->in[0] : unary(call, OP_FREEZE, call->in[0]);
}

/* A count that is at most the true one. */
static Value lower_bound(const BuiltinCall *call, Value count) {
  if (is_constant(call)) return count;
  Graph *graph = call->graph;
  Type small = type_int(graph->engine, 32 - (uint32_t)__builtin_clz(value_bits(graph, count)));
  return apply(call, OP_UMIN, logic_resize(graph, OP_ZEXT, small, count),
               logic_not(graph, fact(call, small)));
}

static Value known_among(const BuiltinCall *call, Value bits) {
  if (is_constant(call)) return bits;
  return apply(call, OP_AND, bits,
               logic_not(call->graph, fact(call, value_type(call->graph, bits))));
}

MODEL(known_zero) {
  return is_tracked(call) ? known_among(call, logic_not(call->graph, subject(call))) : 0;
}

MODEL(known_one) {
  return is_tracked(call) ? known_among(call, subject(call)) : 0;
}

MODEL(leading_zeros) {
  if (!is_tracked(call)) return 0;
  return lower_bound(call, unary(call, OP_CTLZ, subject(call)));
}

MODEL(sign_bits) {
  if (!is_tracked(call)) return 0;
  Graph *graph = call->graph;
  Value x = subject(call);
  Value sign = apply(call, OP_SRA, x, constant_like(graph, x, value_bits(graph, x) - 1));
  Value count = lower_bound(call, unary(call, OP_CTLZ, apply(call, OP_XOR, x, sign)));
  return apply(call, OP_UMAX, count, constant_like(graph, count, 1));
}

MODEL(any_truth) {
  return fact(call, TYPE_I1);
}

MODEL(any_integer) {
  OpId op = op_plain_twin(value_op(call->graph, call->in[0]));
  if (op != OP_GLOBAL && op != OP_GLOBAL_TLS) return 0;
  return fact(call, call->builtin->result == SORT_BOOLEAN ? TYPE_I1 : TYPE_I64);
}

MODEL(is_used) {
  Graph *graph = call->graph;
  Value node = value_node(graph, call->in[0]);
  uint64_t result = (uint64_t)node_integer(graph, call->in[1]);
  if (!value_is_small_constant(graph, call->in[1]) || result >= graph_at(graph, node)->result_count)
    return 0;
  MapEntry *use = map_entry(graph->pool, &call->symbolic->uses, node + result);
  if (!use->value) use->value = logic_variable(graph, TYPE_I1);
  return (Value)use->value;
}

MODEL(is_constant) {
  if (value_op(call->graph, call->in[0]) == OP_ARG) return fact(call, TYPE_I1);
  return logic_truth(call->graph, is_constant(call));
}

static Value is_filled_with(const BuiltinCall *call, int64_t bits) {
  Graph *graph = call->graph;
  if (!value_bits(graph, call->in[0])) return 0;
  Value is_filled = test(call, CC_EQ, as_integer(graph, call->in[0]), bits);
  return is_constant(call)
             ? is_filled
             : logic_select(graph, fact(call, TYPE_I1), is_filled, logic_truth(graph, false));
}

MODEL(is_all_ones) {
  return is_filled_with(call, -1);
}

MODEL(is_all_zeros) {
  return is_filled_with(call, 0);
}

/* An operand that is checked apart from its users may be part of any access. */
MODEL(size_or_align) {
  if (!call->symbolic->has_any_parent ||
      value_op_info(call->graph, call->in[0])->properties & OP_MEMORY)
    return 0;
  Value power =
      logic_resize(call->graph, OP_ZEXT, TYPE_I64, fact(call, type_int(call->graph->engine, 2)));
  return apply(call, OP_SHL, number(call, 1), power);
}

MODEL(decided_by_types) {
  (void)call;
  return 0;
}

#define OWN(name) {#name, model_##name}

BuiltinModel builtin_model(const Engine *engine, const Builtin *builtin) {
  static const struct {
    const char *name;
    BuiltinModel model;
  } models[] = {
      OWN(is_int),
      OWN(is_uint),
      OWN(is_pow2),
      OWN(is_mask),
      OWN(log2),
      OWN(popcount),
      OWN(ctz),
      OWN(clz),
      OWN(rotr),
      OWN(rotl),
      OWN(sra),
      OWN(sext),
      OWN(zext),
      OWN(abs),
      OWN(min),
      OWN(max),
      OWN(ult),
      OWN(reciprocal),
      OWN(known_zero),
      OWN(known_one),
      OWN(leading_zeros),
      OWN(sign_bits),
      OWN(is_used),
      OWN(is_constant),
      OWN(is_all_ones),
      OWN(is_all_zeros),
      {"one_use", model_any_truth},
      {"offset", model_any_integer},
      {"is_local", model_any_integer},
      {"thread_model", model_any_integer},
      {"align", model_size_or_align},
      {"size", model_size_or_align},
      {"width", model_decided_by_types},
      {"lanes", model_decided_by_types},
      {"is_legal", model_decided_by_types},
      {"is_promoted", model_decided_by_types},
      {"is_split", model_decided_by_types},
  };
  vec_each(hosted, &engine->rules->host_builtins)
    if (*hosted == builtin) return NULL;
  for (size_t i = 0; i < COUNT_OF(models); i++)
    if (!strcmp(models[i].name, builtin->name)) return models[i].model;
  return NULL;
}
