/* Known bits and the folder against the interpreter, on random expressions: for every input at
 * small widths, and for edge values at large ones. */
#include <stdio.h>

#include "dag/known.h"
#include "rewrite.h"
#include "run/fold.h"
#include "run/run.h"
#include "verify/sample.h"

enum { EXPRESSIONS = 4000, SAMPLES = 64 };

typedef struct Test {
  Engine *engine;
  Function *function;
  Graph *graph;
  uint64_t random;
  Type type; /* of the two arguments */
  unsigned failures, bits_known, folds;
} Test;

static uint32_t below(Test *test, uint64_t limit) {
  return (uint32_t)(next_random(&test->random) % limit);
}

static Value any_constant(Test *test, Type type) {
  return graph_constant(test->graph, type, (int64_t)edge_value(&test->random, test->engine, type));
}

static Value make_leaf(Test *test, Type type) {
  if (below(test, 3) == 0) return any_constant(test, type);
  Value argument = graph_leaf(test->graph, OP_ARG, test->type, 0, below(test, 2));
  return make_resize(test->graph, below(test, 2) ? OP_SEXT : OP_ZEXT, type, argument);
}

static Value make_expression(Test *test, Type type, unsigned depth) {
  static const OpId binary[] = {OP_ADD,  OP_SUB,  OP_MUL,  OP_MULHU, OP_MULHS, OP_SDIV,
                                OP_UDIV, OP_SREM, OP_UREM, OP_AND,   OP_AND,   OP_OR,
                                OP_OR,   OP_XOR,  OP_SHL,  OP_SRL,   OP_SRA,   OP_ROTL,
                                OP_ROTR, OP_SMIN, OP_SMAX, OP_UMIN,  OP_UMAX,  OP_SCMP};
  static const OpId unary[] = {OP_CTPOP,           OP_CTLZ,   OP_CTTZ, OP_CTLZ_ZERO_UNDEF,
                               OP_CTTZ_ZERO_UNDEF, OP_FREEZE, OP_ABS};
  static const OpId in_place[] = {OP_SEXT_INREG, OP_ASSERT_SEXT, OP_ASSERT_ZEXT};
  static const OpId extensions[] = {OP_SEXT, OP_ZEXT, OP_ANYEXT};
  if (!depth--) return make_leaf(test, type);
  Graph *graph = test->graph;
  uint32_t bits = type_bits(test->engine, type);
  Value a = make_expression(test, type, depth);
  Value b = make_expression(test, type, below(test, depth + 1));
  Type narrow = type_int(test->engine, 1 + below(test, bits));
  switch (below(test, 16)) {
  case 0: return GRAPH_OP(graph, unary[below(test, COUNT_OF(unary))], type, a);
  case 1:
    return GRAPH_OP(graph, in_place[below(test, 3)], type, a,
                    graph_leaf(graph, OP_VALUE_TYPE, TYPE_CHAIN, 0, narrow));
  case 2:
    return make_resize(graph, extensions[below(test, 3)], type,
                       make_resize(graph, OP_ZEXT, narrow, a));
  case 3: return make_select(graph, make_leaf(test, TYPE_I1), a, b);
  case 4:
    return GRAPH_OP(graph, OP_SETCC, type, a, b,
                    graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, CC_LT));
  case 5: {
    Value pair = GRAPH_OP(graph, OP_BUILD_PAIR, type_int(test->engine, 2 * bits), a, b);
    pair = make_binary(graph, OP_SRA, pair, make_leaf(test, narrow));
    return GRAPH_OP(graph, OP_EXTRACT_ELEMENT, type, pair,
                    graph_constant(graph, TYPE_I32, below(test, 2)));
  }
  case 6: return bits % 16 ? a : GRAPH_OP(graph, OP_BSWAP, type, a);
  default: {
    Value node = make_binary(graph, binary[below(test, COUNT_OF(binary))], a, b);
    if (node_is_effect(graph, node)) function_add_effect(test->function, 0, node);
    return node;
  }
  }
}

/* Returns what a value folds to once the arguments are constants, or 0. */
static Value fold_all(Test *test, Value value, const Cell *arguments) {
  Graph *graph = test->graph;
  if (value_op(graph, value) == OP_ARG)
    return graph_constant(graph, test->type, (int64_t)arguments[node_integer(graph, value)].bits);
  Value operands[3];
  uint32_t count = node_operands(graph, value).count;
  for (uint32_t i = 0; i < count; i++)
    if (!(operands[i] = fold_all(test, node_operand(graph, value, i), arguments))) return 0;
  if (!count) return value;
  return fold_constants(graph, graph_remake(graph, graph, value, operands), &value) ? value : 0;
}

static void expect(Test *test, bool holds, const char *what, Value root, const Cell *arguments) {
  if (holds || test->failures++ > 10) return;
  fprintf(stderr, "%s: %s of %s on %llu and %llu\n", what,
          op_name(test->engine, value_op(test->graph, root)), type_name(test->engine, test->type),
          (unsigned long long)arguments[0].bits, (unsigned long long)arguments[1].bits);
}

static void check(Test *test, Value root, uint64_t arbitrary, Pool *pool) {
  uint32_t bits = type_bits(test->engine, test->type);
  KnownBits known = known_bits(knowledge_new(test->function, pool), root);
  test->bits_known += (unsigned)__builtin_popcountll(known.zero | known.one);
  Interpreter *interpreter =
      interpreter_new(test->function->module, (RunOptions){.arbitrary = arbitrary}, pool);
  bool is_small = bits <= 4;
  for (uint64_t i = 0; i < (is_small ? 1U << 2 * bits : SAMPLES); i++) {
    Cell arguments[2];
    for (unsigned j = 0; j < 2; j++)
      arguments[j] = (Cell){is_small ? zero_extend((int64_t)(i >> j * bits), bits)
                                     : edge_value(&test->random, test->engine, test->type)};
    Cell result;
    Outcome outcome = interpreter_call(interpreter, test->function, arguments, &result);
    expect(test, outcome.kind != RUN_STOPPED, outcome.fault, root, arguments);
    if (outcome.kind != RUN_FINISHED || result.poison) continue;
    int64_t extended = sign_extend((int64_t)result.bits, bits);
    expect(test, !(result.bits & known.zero) && !(~result.bits & known.one), "wrong bits", root,
           arguments);
    expect(test, sign_extend(extended, bits - known.sign_bits + 1) == extended, "wrong sign bits",
           root, arguments);
    Value folded = arbitrary || i % 8 ? 0 : fold_all(test, root, arguments);
    test->folds += folded != 0;
    expect(test, !folded || node_integer(test->graph, folded) == extended, "wrong fold", root,
           arguments);
  }
}

static void run_tests(void *argument) {
  static const uint32_t widths[] = {1, 2, 3, 3, 4, 4, 7, 16, 32, 33, 64};
  Test *test = argument;
  for (unsigned i = 0; i < EXPRESSIONS; i++) {
    Module *module = module_new(test->engine);
    test->function =
        module_define_function(module, module_declare(module, intern(test->engine, "f")));
    test->graph = &test->function->graph;
    test->type = type_int(test->engine, widths[i % COUNT_OF(widths)]);
    Parameter both[] = {{test->type}, {test->type}};
    test->function->signature = signature_intern(test->engine, (Signature){both, both, 2, 1});
    function_add_block(test->function);
    Value root = make_expression(test, test->type, 1 + below(test, 3));
    function_add_effect(test->function, 0, GRAPH_OP(test->graph, OP_RET, TYPE_CHAIN, root));
    check(test, root, i % 2 ? next_random(&test->random) : 0, module->pool);
    pool_free(module->pool);
  }
}

int main(void) {
  Test test = {.engine = rw_engine_new(NULL, NULL)};
  bool has_run = rw_load(test.engine, NULL, 0) && protect(&test.engine->context, run_tests, &test);
  if (!has_run) fprintf(stderr, "%s\n", context_message(&test.engine->context));
  rw_engine_free(test.engine);
  bool is_telling = test.bits_known > 2 * EXPRESSIONS && test.folds > EXPRESSIONS;
  if (!is_telling) fprintf(stderr, "only %u bits known, %u folds\n", test.bits_known, test.folds);
  return !has_run || test.failures || !is_telling;
}
