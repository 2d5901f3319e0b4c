/* The prover's three readings of a formula must agree, and its reading of conditions must agree
 * with the matcher's: decision diagrams and z3 against the evaluator, and formulas against the
 * machine. */
#include <stdio.h>

#include "rewrite.h"
#include "verify/circuit.h"
#include "verify/claim.h"
#include "verify/smt.h"

/* `v` is taken apart into a value and two counts that stray a little beyond 0 to 64. */
static const char rules[] =
    "local transforms = {}\n"
    "for i, text in ipairs { 'A + B * C - A', 'A // B', 'A % B', 'A // 8 + A % 4', 'A << B', 'A >> "
    "B',\n"
    "  'is_int(A, B) and 1 or 2', 'is_uint(A, B) and 1 or 2', 'is_pow2(A) and 1 or is_mask(A) and "
    "2 or 3',\n"
    "  'log2(A)', 'popcount(A) - ctz(A)', 'clz(A, B)', 'rotr(A, B, C)', 'rotl(A, B, C)', 'rotl(A, "
    "B, 32)',\n"
    "  'sra(A, B)', 'sext(A, B)', 'zext(A, B)', 'abs(A)', 'min(A, B) ~ max(A, C)', 'reciprocal(A, "
    "2 * B)',\n"
    "  '(ult(A, B) or A >= C and not (B == 0)) and ~A or -A', 'B ~= 0 and A // B or 7' } do\n"
    "  transforms['t' .. i] = text:gsub('%u', { A = 'v', B = '((v * 1021 >> 7) % 71 - 3)',\n"
    "                                            C = '((v * 7919 >> 5) % 71 - 3)' })\n"
    "end\n"
    "return { transforms = transforms }\n";

typedef struct Test {
  Engine *engine;
  uint64_t random;
  unsigned failures, decided;
  FILE *z3;
} Test;

static void expect(Test *test, bool holds, const char *what, const char *name) {
  if (!holds && test->failures++ < 10) fprintf(stderr, "%s: %s\n", name, what);
}

static void check_transform(Test *test, const Definition *transform) {
  Claim *claim = claim_new(test->engine);
  Graph *graph = claim->graph;
  Trace trace = {&claim->world};
  trace_run(&trace, (ValueList){0});
  Value variable = logic_variable(graph, TYPE_I64);
  Value value = symbolic_apply(&claim->symbolic, transform, variable, 64);
  Scalar formula = trace_value(&trace, expand(&claim->expander, value));
  Value defined = trace_value(&trace, expand(&claim->expander, claim->symbolic.defined)).bits;
  const char *name = symbol_text(test->engine, transform->name);
  Sample sample = {graph};
  for (int i = 0; i < 400; i++) {
    int64_t argument = (int64_t)edge_value(&test->random, test->engine, TYPE_I64);
    int64_t result;
    bool is_defined =
        code_run(transform->body->code, &(CodeInput){test->engine, NULL, &argument, 64}, &result);
    sample_cells(&sample, variable)->bits = (uint64_t)argument;
    expect(test, sample_evaluate(&sample, defined)->bits == is_defined, "wrong domain", name);
    if (!is_defined) continue;
    expect(test, sample_evaluate(&sample, formula.bits)->bits == (uint64_t)result, "wrong value",
           name);
    expect(test, !sample_evaluate(&sample, formula.poison)->bits, "poison", name);
  }
  pool_free(claim->pool);
}

/* Fixes the operands by a premise, and asks whether the node can differ from what it folds to. */
static void check_primitive(Test *test, OpId op, Type from, Type type) {
  Claim *claim = claim_new(test->engine);
  Graph *graph = claim->graph;
  uint32_t count = op_info(test->engine, op)->operands.count;
  Value variables[3];
  Value constants[3];
  Value premise = logic_truth(graph, true);
  for (uint32_t i = 0; i < count; i++) {
    Type own = op == OP_SELECT && !i ? TYPE_I1 : from;
    variables[i] = logic_variable(graph, own);
    constants[i] =
        graph_constant(graph, own, (int64_t)edge_value(&test->random, test->engine, own));
    premise = logic_and(
        graph, premise,
        make_test(graph, CC_EQ, as_integer(graph, variables[i]), as_integer(graph, constants[i])));
    vec_push(claim->pool, &claim->constants, variables[i]);
  }
  uint64_t codes = type_is(test->engine, from, KIND_INT) ? COND_CODE_COUNT : CODE_IS_SIGNED;
  if (op == OP_SETCC)
    variables[2] = constants[2] = graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0,
                                             (int64_t)(next_random(&test->random) % codes));
  Value expected = simplify(graph, graph_node(graph, op, type, 0, constants, count));
  Value node = as_integer(graph, graph_node(graph, op, type, 0, variables, count));
  if (value_op_info(graph, expected)->properties & OP_LEAF) {
    const char *name = op_name(test->engine, op);
    Value is_same = make_test(graph, CC_EQ, node, as_integer(graph, expected));
    Value is_wrong = logic_and(graph, premise, logic_not(graph, is_same));
    expect(test,
           !is_impossible(graph, logic_and(graph, premise, is_same), claim->constants, 100000),
           "wrong circuit", name);
    test->decided += is_impossible(graph, is_wrong, claim->constants, 100000);
    Text question = {.pool = claim->pool};
    expect(test, smt_write(&question, graph, is_wrong, (ValueList){0}), "no SMT-LIB", name);
    fprintf(test->z3,
            "(push)%s(echo \"%s\")(check-sat-using (then simplify solve-eqs simplify smt))(pop)\n",
            text_string(&question), name);
  }
  pool_free(claim->pool);
}

static void check_primitives(Test *test, Type integer, Type real) {
  static const OpId on_integers[] = {OP_ADD,  OP_SUB,   OP_MUL,  OP_SDIV,       OP_UDIV,  OP_SREM,
                                     OP_UREM, OP_AND,   OP_OR,   OP_XOR,        OP_SHL,   OP_SRL,
                                     OP_SRA,  OP_CTPOP, OP_CTLZ, OP_BITREVERSE, OP_SELECT};
  static const OpId on_floats[] = {OP_FADD,   OP_FSUB,   OP_FMUL,      OP_FDIV,
                                   OP_FMA,    OP_FSQRT,  OP_FFLOOR,    OP_FCEIL,
                                   OP_FTRUNC, OP_FROUND, OP_FROUNDEVEN};
  Type wider = type_int(test->engine, type_bits(test->engine, integer) + 3);
  for (size_t i = 0; i < COUNT_OF(on_integers); i++)
    check_primitive(test, on_integers[i], integer, integer);
  for (size_t i = 0; i < COUNT_OF(on_floats); i++) check_primitive(test, on_floats[i], real, real);
  const struct {
    OpId op;
    Type from, to;
  } others[] = {{OP_SETCC, integer, TYPE_I1},     {OP_SETCC, real, TYPE_I1},
                {OP_BSWAP, TYPE_I32, TYPE_I32},   {OP_ZEXT, integer, wider},
                {OP_SEXT, integer, wider},        {OP_TRUNC, wider, integer},
                {OP_FPROUND, TYPE_F64, TYPE_F32}, {OP_FPEXTEND, TYPE_F16, TYPE_F64},
                {OP_SINT_TO_FP, integer, real},   {OP_UINT_TO_FP, integer, real},
                {OP_FP_TO_SINT, real, integer},   {OP_FP_TO_UINT, real, integer}};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    check_primitive(test, others[i].op, others[i].from, others[i].to);
}

static void run_tests(void *argument) {
  static const uint32_t widths[] = {1, 3, 7, 8, 32, 65};
  Test *test = argument;
  vec_each(definition, &test->engine->rules->definitions)
    if ((*definition)->kind == DEFINES_TRANSFORM) check_transform(test, *definition);
  for (unsigned i = 0; i < 24; i++)
    check_primitives(test, type_int(test->engine, widths[i % COUNT_OF(widths)]),
                     i % 5 < 2 ? TYPE_F32 : TYPE_F64);
}

int main(void) {
  /* Fails unless many answers came, and all were "unsat". */
  const char *command =
      "z3 -in | awk '/^unsat$/ { n++ } /^(sat|unknown|.error)/ { print last, $0; bad = 1 } "
      "{ last = $0 } END { exit bad || n < 700 }' >&2";
  Test test = {rw_engine_new(NULL, NULL), .z3 = popen(command, "w")}; /* NOLINT(cert-env33-c) */
  if (!test.z3) return 1;
  bool has_run = rw_load_text(test.engine, "rules.lua", rules) &&
                 protect(&test.engine->context, run_tests, &test);
  if (!has_run) fprintf(stderr, "%s\n", rw_error(test.engine));
  expect(&test, test.decided > 400, "too few were decided", "decision diagrams");
  expect(&test, !pclose(test.z3), "it disagrees", "z3");
  rw_engine_free(test.engine);
  return !has_run || test.failures;
}
