/* Follows match/vm.c, with formulas on its stack in place of numbers. Both arms of a choice are
 * run. Integers and truth values are i64s, so what is known folds to the number that the matcher
 * has. */
#include "verify/symbolic.h"

typedef struct Run {
  Symbolic *symbolic;
  Graph *graph;
  Match *match;
  Value variable; /* the `v` of an immediate or a transform */
  uint32_t variable_bits;
  Value reached; /* the condition under which the current arm runs */
  Value stack[MAX_STACK + 1], *top;
} Run;

static Value number(Graph *graph, int64_t value) {
  return graph_constant(graph, TYPE_I64, value);
}

static void require(Run *run, Value condition) {
  Graph *graph = run->graph;
  Value holds = logic_or(graph, logic_not(graph, run->reached), condition);
  run->symbolic->defined = logic_and(graph, run->symbolic->defined, holds);
}

Value symbolic_constant(Graph *graph, Value constant) {
  if (value_op_info(graph, constant)->properties & OP_LEAF && value_op(graph, constant) != OP_PARAM)
    return number(graph, node_integer(graph, constant));
  return logic_resize(graph, OP_SEXT, TYPE_I64, as_integer(graph, constant));
}

static Value bounded_shift(Graph *graph, OpId op, Value value, Value count) {
  return logic_select(graph, logic_test_with(graph, CC_ULT, count, 64),
                      logic_binary(graph, op, value, count), number(graph, 0));
}

Value symbolic_shift(Graph *graph, OpId op, Value value, Value count) {
  Value opposite = bounded_shift(graph, op == OP_SHL ? OP_SRL : OP_SHL, value,
                                 logic_binary(graph, OP_SUB, number(graph, 0), count));
  return logic_select(graph, logic_test_with(graph, CC_LT, count, 0), opposite,
                      bounded_shift(graph, op, value, count));
}

static Value floor_division(Run *run, Opcode opcode, Value a, Value b) {
  Graph *graph = run->graph;
  require(run, logic_test_with(graph, CC_NE, b, 0));
  int64_t known = value_is_small_constant(graph, b) ? node_integer(graph, b) : 0;
  if (known > 0 && !(known & (known - 1)))
    return opcode == CODE_DIV
               ? logic_binary(graph, OP_SRA, a, number(graph, __builtin_ctzll((uint64_t)known)))
               : logic_and(graph, a, number(graph, known - 1));
  /* By 0 or -1 the primitive may be undefined, and by 1 it is not. */
  Value is_trivial =
      logic_test_with(graph, CC_ULE, logic_binary(graph, OP_ADD, b, number(graph, 1)), 1);
  Value divisor = logic_select(graph, is_trivial, number(graph, 1), b);
  Value remainder = logic_binary(graph, OP_SREM, a, divisor);
  Value rounds_down =
      logic_and(graph, logic_test_with(graph, CC_NE, remainder, 0),
                logic_test_with(graph, CC_LT, logic_binary(graph, OP_XOR, remainder, b), 0));
  if (opcode == CODE_MOD)
    return logic_select(graph, rounds_down, logic_binary(graph, OP_ADD, remainder, b), remainder);
  Value quotient = logic_binary(graph, OP_SUB, logic_binary(graph, OP_SDIV, a, divisor),
                                logic_resize(graph, OP_ZEXT, TYPE_I64, rounds_down));
  return logic_select(graph, is_trivial, logic_binary(graph, OP_SUB, number(graph, 0), a),
                      quotient);
}

static Value apply_binary(Run *run, Opcode opcode, Value a, Value b) {
  static const OpId ops[] = {[CODE_ADD] = OP_ADD, [CODE_SUB] = OP_SUB, [CODE_MUL] = OP_MUL,
                             [CODE_AND] = OP_AND, [CODE_OR] = OP_OR,   [CODE_XOR] = OP_XOR};
  static const CondCode codes[] = {[CODE_LT] = CC_LT, [CODE_LE] = CC_LE, [CODE_GT] = CC_GT,
                                   [CODE_GE] = CC_GE, [CODE_EQ] = CC_EQ, [CODE_NE] = CC_NE};
  Graph *graph = run->graph;
  if (opcode == CODE_DIV || opcode == CODE_MOD) return floor_division(run, opcode, a, b);
  if (opcode == CODE_SHL || opcode == CODE_SHR)
    return symbolic_shift(graph, opcode == CODE_SHL ? OP_SHL : OP_SRL, a, b);
  if (opcode < CODE_LT) return logic_binary(graph, ops[opcode], a, b);
  return logic_resize(graph, OP_ZEXT, TYPE_I64, logic_test(graph, codes[opcode], a, b));
}

/* Has the matcher's own machine do an operation on the top `count` values, which must be numbers.
 */
static void run_on_numbers(Run *run, Operation operation, uint32_t count) {
  Operation operations[MAX_ARGUMENTS + 1];
  bool is_known = true;
  run->top -= (ptrdiff_t)count - 1;
  for (uint32_t i = 0; i < count; i++) {
    is_known &= value_is_small_constant(run->graph, run->top[i]);
    operations[i] = (Operation){CODE_PUSH, .integer = node_integer(run->graph, run->top[i])};
  }
  operations[count] = operation;
  Code code = {{operations, count + 1}};
  int64_t result = 0;
  bool is_defined =
      is_known && code_run(&code, &(CodeInput){run->graph->engine, run->match}, &result);
  run->symbolic->is_stuck |= !is_known;
  require(run, logic_truth(run->graph, is_defined));
  *run->top = number(run->graph, result);
}

static void call_builtin(Run *run, const Operation *operation) {
  Graph *graph = run->graph;
  const char *parameters = operation->builtin->parameters;
  uint32_t count = (uint32_t)strlen(parameters);
  Value in[MAX_ARGUMENTS];
  bool is_known = true;
  for (uint32_t i = 0; i < count; i++) {
    in[i] = run->top[(ptrdiff_t)i + 1 - count];
    is_known &= parameters[i] == 'i' && value_is_small_constant(graph, in[i]);
    if (parameters[i] == 'n') in[i] = (Value)node_integer(graph, in[i]);
  }
  BuiltinModel model = is_known ? NULL : builtin_model(graph->engine, operation->builtin);
  BuiltinCall call = {run->symbolic,      graph, run->match,
                      operation->builtin, in,    logic_truth(graph, true)};
  Value result = model ? model(&call) : 0;
  if (!result) {
    run_on_numbers(run, *operation, count);
    return;
  }
  require(run, call.domain);
  run->top -= (ptrdiff_t)count - 1;
  *run->top = logic_resize(graph, OP_ZEXT, TYPE_I64, result);
}

static void run_operations(Run *run, const Operation *at, const Operation *end);

static Value run_code(Run run, const Code *code) {
  run.top = run.stack;
  run_operations(&run, code->operations.at, code->operations.at + code->operations.count);
  return *run.top;
}

static void apply_definition(Run *run, const Operation *operation) {
  const Code *code = definition_code(run->graph->engine, operation->definition);
  if (!code || value_is_small_constant(run->graph, run->top[-1])) {
    run_on_numbers(run, *operation, 2);
    return;
  }
  run->top--;
  uint32_t bits = (uint32_t)node_integer(run->graph, run->top[1]);
  *run->top = run_code((Run){run->symbolic, run->graph, NULL, *run->top, bits, run->reached}, code);
}

static Value as_truth(Graph *graph, Value value) {
  if (value_op(graph, value) == OP_ZEXT &&
      value_type(graph, node_operand(graph, value, 0)) == TYPE_I1)
    return node_operand(graph, value, 0);
  return logic_test_with(graph, CC_NE, value, 0);
}

static bool is_truth(const Graph *graph, Value value) {
  if (value_is_small_constant(graph, value)) return (uint64_t)node_integer(graph, value) <= 1;
  return value_op(graph, value) == OP_ZEXT &&
         value_type(graph, node_operand(graph, value, 0)) == TYPE_I1;
}

/* Runs `SKIP_UNLESS a SKIP b`, and returns its last operation. */
static const Operation *choose(Run *run, const Operation *start) {
  Graph *graph = run->graph;
  const Operation *skip = start + start->integer;
  const Operation *bounds[][2] = {{start + 1, skip}, {skip + 1, skip + 1 + skip->integer}};
  Value condition = as_truth(graph, *run->top--);
  Value outer = run->reached;
  Value arms[2] = {0};
  for (int i = 0; i < 2; i++) {
    if (logic_is(graph, condition, i)) continue;
    run->reached = logic_and(graph, outer, i ? logic_not(graph, condition) : condition);
    run_operations(run, bounds[i][0], bounds[i][1]);
    arms[i] = *run->top--;
  }
  run->reached = outer;
  if (!arms[0] || !arms[1])
    *++run->top = arms[0] | arms[1];
  else if (!is_truth(graph, arms[0]) || !is_truth(graph, arms[1]))
    *++run->top = logic_select(graph, condition, arms[0], arms[1]);
  else
    *++run->top = logic_resize(
        graph, OP_ZEXT, TYPE_I64,
        logic_select(graph, condition, as_truth(graph, arms[0]), as_truth(graph, arms[1])));
  return bounds[1][1] - 1;
}

static void run_operations(Run *run, const Operation *at, const Operation *end) {
  Graph *graph = run->graph;
  for (; at < end; at++) {
    switch (at->opcode) {
    case CODE_PUSH: *++run->top = number(graph, at->integer); break;
    case CODE_TERM: *++run->top = number(graph, run->match->values[at->term->index]); break;
    case CODE_VARIABLE: *++run->top = run->variable; break;
    case CODE_VARIABLE_BITS: *++run->top = number(graph, run->variable_bits); break;
    case CODE_CONSTANT: {
      Value constant = (Value)node_integer(graph, *run->top);
      require(run, logic_truth(graph, value_bits(graph, constant) <= 64));
      *run->top = symbolic_constant(graph, constant);
      break;
    }
    case CODE_LIST_ITEM: run_on_numbers(run, *at, 2); break;
    case CODE_ATTRIBUTE:
    case CODE_REST_COUNT:
    case CODE_LIST_COUNT:
    case CODE_NAMED_BITS: run_on_numbers(run, *at, 1); break;
    case CODE_BUILTIN: call_builtin(run, at); break;
    case CODE_APPLY: apply_definition(run, at); break;
    case CODE_SKIP_UNLESS: at = choose(run, at); break;
    default: run->top--; *run->top = apply_binary(run, at->opcode, run->top[0], run->top[1]);
    }
  }
}

Value symbolic_run(Symbolic *symbolic, Match *match, const Code *code) {
  Graph *graph = symbolic->graph;
  return run_code((Run){symbolic, graph, match, .reached = logic_truth(graph, true)}, code);
}

Value symbolic_apply(Symbolic *symbolic, const Definition *definition, Value argument,
                     uint32_t bits) {
  Graph *graph = symbolic->graph;
  Operation operations[] = {
      {CODE_VARIABLE}, {CODE_VARIABLE_BITS}, {CODE_APPLY, .definition = definition}};
  return run_code((Run){symbolic, graph, NULL, argument, bits, logic_truth(graph, true)},
                  &(Code){{operations, COUNT_OF(operations)}});
}

bool code_is_symbolic(const Engine *engine, const Code *code) {
  vec_each(operation, &code->operations) {
    if (operation->opcode == CODE_BUILTIN && !builtin_model(engine, operation->builtin))
      return false;
    if (operation->opcode != CODE_APPLY) continue;
    const Code *applied = operation->definition->body->code;
    if (!applied || !code_is_symbolic(engine, applied)) return false;
  }
  return true;
}
