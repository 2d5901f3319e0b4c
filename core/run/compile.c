/* From nodes to steps. Each node is copied to the expander's graph, on `arg` leaves in place of its
 * inputs, so nodes of one shape share an expansion. There an edge holds only its place among the
 * node's operands. */
#include "run/interpreter.h"

enum { SLOT_GAP = 16, MOST_CELLS = 1 << 26 };

/* The cell of a value of the expander, which holds if `placing` is the interpreter's. */
struct Placed {
  uint32_t cell, placing;
};

typedef struct Compiler {
  Interpreter *interpreter;
  Code *code;
  Pool *scratch;
  const Graph *source;
  Graph *graph;     /* the expander's */
  uint32_t *cells;  /* of the source's values */
  Value node, copy; /* the one being compiled */
  IdList jumps;     /* the steps whose `number` is still a block's id */
} Compiler;

static void emit(Compiler *compiler, Step step) {
  vec_push(compiler->interpreter->pool, &compiler->code->steps, step);
}

static uint32_t take_cells(Compiler *compiler, uint32_t count) {
  if (count > MOST_CELLS - compiler->code->cell_count)
    fail(&compiler->graph->engine->context, "a function has too many values to be interpreted");
  compiler->code->cell_count += count;
  return compiler->code->cell_count - count;
}

static uint32_t cells_of(const Graph *graph, Value value) {
  return type_cells(graph->engine, value_type(graph, value));
}

static void emit_move(Compiler *compiler, uint32_t to, uint32_t from, uint32_t count) {
  emit(compiler, (Step){STEP_MOVE, to, {from}, .number = count});
}

static void set_place(Compiler *compiler, Value value, uint32_t cell) {
  Interpreter *interpreter = compiler->interpreter;
  vec_extend(interpreter->pool, &interpreter->placed, compiler->graph->nodes.count);
  interpreter->placed.at[value] = (struct Placed){cell, interpreter->placing};
}

bool operand_is_fixed(const Graph *graph, Value operand) {
  OpId op = op_plain_twin(value_op(graph, operand));
  return (op >= OP_CONSTANT && op <= OP_GLOBAL_TLS) || value_type(graph, operand) == TYPE_CHAIN;
}

static uint32_t emit_cells(Compiler *compiler, const Cell *cells, uint32_t count) {
  uint32_t to = take_cells(compiler, count);
  for (uint32_t i = 0; i < count; i++)
    emit(compiler, (Step){STEP_CONSTANT, to + i, {cells[i].poison}, .number = cells[i].bits});
  return to;
}

/* Places a scalar constant or the address of a symbol, of either graph. */
static uint32_t place_constant(Compiler *compiler, const Graph *graph, Value leaf) {
  Cell cells[MAX_CELLS];
  uint32_t bits = value_bits(graph, leaf);
  if (!bits) return 0;
  OpId op = op_plain_twin(value_op(graph, leaf));
  if (op == OP_CONSTANT || op == OP_CONSTANT_FP) {
    wide_set_constant(cells, graph, leaf);
  } else if (op == OP_UNDEF || op == OP_POISON) {
    wide_fill(cells, bits, compiler->interpreter->options.arbitrary);
    cells->poison = op == OP_POISON;
  } else {
    wide_fill(cells, bits, 0);
    cells->bits = interpreter_address(compiler->interpreter, node_symbol(graph, leaf)) +
                  (uint64_t)node_integer(graph, leaf);
    wide_trim(cells, bits);
  }
  return emit_cells(compiler, cells, cells_for_bits(bits));
}

static uint32_t place_source(Compiler *compiler, Value value) {
  if (!operand_is_fixed(compiler->source, value)) return compiler->cells[value];
  return place_constant(compiler, compiler->source, value);
}

static uint32_t place(Compiler *compiler, Value value);

static uint32_t place_operand(Compiler *compiler, Value node, uint32_t index) {
  return place(compiler, node_operand(compiler->graph, node, index));
}

/* Copies values, of the source or else of the expander, to consecutive cells. */
static uint32_t gather(Compiler *compiler, const Graph *graph, const Value *values,
                       uint32_t count) {
  uint32_t size = 0;
  for (uint32_t i = 0; i < count; i++) size += cells_of(graph, values[i]);
  uint32_t first = take_cells(compiler, size);
  for (uint32_t i = 0, to = first; i < count; to += cells_of(graph, values[i++])) {
    uint32_t from =
        graph == compiler->graph ? place(compiler, values[i]) : place_source(compiler, values[i]);
    emit_move(compiler, to, from, cells_of(graph, values[i]));
  }
  return first;
}

static uint32_t gather_operands(Compiler *compiler, Value node, uint32_t first) {
  Operands operands = node_operands(compiler->graph, node);
  return gather(compiler, compiler->graph, operands.at + first, operands.count - first);
}

static void emit_routine_end(Compiler *compiler, OutcomeKind kind, uint64_t edge) {
  Value results[MAX_RESULTS];
  uint32_t count = graph_at(compiler->graph, compiler->copy)->result_count;
  for (uint32_t i = 0; i < count; i++)
    results[i] = expand(&compiler->interpreter->expander, compiler->copy + i);
  uint32_t first = gather(compiler, compiler->graph, results, count);
  emit(compiler, (Step){STEP_RETURN, .in = {first, kind}, .number = edge});
}

static Value source_edge(const Compiler *compiler, Value edge) {
  return node_operand(compiler->source, compiler->node, edge_target(compiler->graph, edge));
}

/* The arguments are gathered first, as they may be the parameters that they are to replace. */
static void emit_edge(Compiler *compiler, Value edge) {
  const Function *function = compiler->code->function;
  if (!function) {
    emit_routine_end(compiler, RUN_BRANCHED, edge_target(compiler->graph, edge));
    return;
  }
  edge = source_edge(compiler, edge);
  uint32_t target = edge_target(compiler->source, edge);
  Operands arguments = node_operands(compiler->source, edge);
  if (arguments.count) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < arguments.count; i++)
      size += cells_of(compiler->source, arguments.at[i]);
    emit_move(compiler, compiler->cells[function->blocks.at[target].params.at[0]],
              gather(compiler, compiler->source, arguments.at, arguments.count), size);
  }
  vec_push(compiler->scratch, &compiler->jumps, compiler->code->steps.count);
  emit(compiler, (Step){STEP_JUMP, .number = target});
}

static void emit_edge_if(Compiler *compiler, uint32_t condition, Value edge) {
  uint32_t skip = compiler->code->steps.count;
  emit(compiler, (Step){STEP_SKIP, .in = {condition}});
  emit_edge(compiler, edge);
  compiler->code->steps.at[skip].number = compiler->code->steps.count;
}

static void emit_indirect_branch(Compiler *compiler, Value node) {
  Graph *graph = compiler->graph;
  const Function *function = compiler->code->function;
  Value address = node_operand(graph, node, 0);
  for (uint32_t i = 1; function && i < node_operands(graph, node).count; i++) {
    Value edge = node_operand(graph, node, i);
    Symbol label =
        function->blocks.at[edge_target(compiler->source, source_edge(compiler, edge))].label;
    Value known = graph_global(graph, value_type(graph, address), label, 0);
    if (label)
      emit_edge_if(compiler, place(compiler, make_test(graph, CC_EQ, address, known)), edge);
  }
  emit(compiler, (Step){STEP_EFFECT, .in = {place(compiler, address)}, {OP_BRIND, .arity = 1}});
}

/* A call with no signature passes and returns its values as they are. */
static Attr call_signature(Compiler *compiler, Value call) {
  const Graph *graph = compiler->graph;
  if (node_attr(graph, call, 0)) return node_attr(graph, call, 0);
  uint32_t arguments = node_operands(graph, call).count - 1;
  uint32_t results = graph_at(graph, call)->result_count;
  Parameter *all = NEW_ARRAY(compiler->scratch, Parameter, arguments + results);
  for (uint32_t i = 0; i < arguments + results; i++)
    all[i].type =
        value_type(graph, i < arguments ? node_operand(graph, call, i + 1) : call + i - arguments);
  return signature_intern(graph->engine, (Signature){all, all + arguments, arguments, results});
}

static Step meaningless(Compiler *compiler, Value node) {
  const Graph *graph = compiler->graph;
  Text text = {.pool = compiler->interpreter->pool};
  text_format(&text, "cannot run '%s'", op_name(graph->engine, value_op(graph, node)));
  if (value_op(graph, node) < GENERIC_OP_COUNT && value_bits(graph, node))
    text_format(&text, " of type %s", type_name(graph->engine, value_type(graph, node)));
  text_add(&text, ": it has no meaning");
  if (value_op(graph, node) >= GENERIC_OP_COUNT)
    text_add(&text, "; a rule file gives one by 'means'");
  return (Step){STEP_IMPOSSIBLE, .reason = text_string(&text)};
}

/* Returns the one step that an operator takes, with its operands placed. */
static Step make_step(Compiler *compiler, Value node) {
  const Graph *graph = compiler->graph;
  const Engine *engine = graph->engine;
  OpId op = value_op(graph, node);
  Step step = {STEP_PRIMITIVE};
  if (op == OP_CALL)
    return (Step){STEP_CALL,
                  .in = {place_operand(compiler, node, 0), gather_operands(compiler, node, 1)},
                  .number = call_signature(compiler, node)};
  if (op == OP_RET) return (Step){STEP_RETURN, .in = {gather_operands(compiler, node, 0)}};
  if (op == OP_LOAD || op == OP_STORE) {
    Value value = op == OP_LOAD ? node : node_operand(graph, node, 0);
    step = (Step){op == OP_LOAD ? STEP_LOAD : STEP_STORE, .number = value_bits(graph, value) / 8};
    if (!step.number) return meaningless(compiler, node);
  } else if (op >= OP_ATOMIC_FENCE && op <= OP_TRAP) {
    step = (Step){STEP_EFFECT, .primitive.op = op};
    if (op == OP_ALLOCA) step.number = (uint64_t)attr_info(engine, node_attr(graph, node, 0)).value;
  } else if (!primitive_of(graph, node, &step.primitive)) {
    return meaningless(compiler, node);
  }
  if (step.kind != STEP_PRIMITIVE) step.primitive.arity = (uint8_t)node_operands(graph, node).count;
  for (unsigned i = 0; i < step.primitive.arity; i++) step.in[i] = place_operand(compiler, node, i);
  return step;
}

static uint32_t place_results(Compiler *compiler, Value node, Step step) {
  step.to = compiler->code->cell_count;
  for (uint32_t i = 0; i < node_span(compiler->graph, node); i++)
    set_place(compiler, node + i, take_cells(compiler, cells_of(compiler->graph, node + i)));
  emit(compiler, step);
  return step.to;
}

static uint32_t place_node(Compiler *compiler, Value node) {
  const Graph *graph = compiler->graph;
  const Function *function = compiler->code->function;
  switch (op_plain_twin(value_op(graph, node))) {
  case OP_CONSTANT:
  case OP_CONSTANT_FP:
  case OP_GLOBAL:
  case OP_GLOBAL_TLS:
  case OP_UNDEF:
  case OP_POISON: return place_constant(compiler, graph, node);
  case OP_FRAME_INDEX: {
    uint64_t slot = (uint64_t)node_integer(graph, node);
    if (!function || slot >= function->slots.count) break;
    return place_results(compiler, node,
                         (Step){STEP_SLOT, .number = compiler->code->slot_offsets[slot]});
  }
  case OP_BUILD_VECTOR: return gather_operands(compiler, node, 0);
  case OP_EXTRACT_VECTOR_ELT:
    return place_operand(compiler, node, 0) +
           (uint32_t)node_integer(graph, node_operand(graph, node, 1)) * cells_of(graph, node);
  case OP_BRCOND:
    emit_edge_if(compiler, place_operand(compiler, node, 0), node_operand(graph, node, 1));
    return 0;
  case OP_BR: emit_edge(compiler, node_operand(graph, node, 0)); return 0;
  case OP_BRIND: emit_indirect_branch(compiler, node); return 0;
  default: break;
  }
  return place_results(compiler, node, make_step(compiler, node));
}

/* Returns the first cell of a value of the expander, emitting the steps that compute it. */
static uint32_t place(Compiler *compiler, Value value) {
  Interpreter *interpreter = compiler->interpreter;
  if (value >= interpreter->placed.count ||
      interpreter->placed.at[value].placing != interpreter->placing) {
    Value node = value_node(compiler->graph, value);
    set_place(compiler, node, place_node(compiler, node));
  }
  return interpreter->placed.at[value].cell;
}

static Value copy_operand(Compiler *compiler, uint32_t index) {
  const Graph *source = compiler->source;
  Graph *graph = compiler->graph;
  Value operand = node_operand(source, compiler->node, index);
  if (value_op(source, operand) == OP_EDGE) return graph_edge(graph, index, NULL, 0);
  if (operand_is_fixed(source, operand)) return graph_remake(graph, source, operand, NULL);
  Value input = graph_leaf(graph, OP_ARG, value_type(source, operand), 0, index);
  bool is_routine = !compiler->code->function;
  set_place(compiler, input,
            is_routine ? take_cells(compiler, cells_of(graph, input)) : compiler->cells[operand]);
  return input;
}

/* Copies and expands a node. Its results are yet to be placed. */
static void begin_node(Compiler *compiler, Value node) {
  Expander *expander = &compiler->interpreter->expander;
  const Graph *source = compiler->source;
  compiler->interpreter->placing++;
  compiler->node = node;
  uint32_t count = node_operands(source, node).count;
  Value *operands = NEW_ARRAY(compiler->scratch, Value, count);
  for (uint32_t i = 0; i < count; i++) operands[i] = copy_operand(compiler, i);
  if (!compiler->code->function) compiler->code->argument_cells = compiler->code->cell_count;
  compiler->copy = graph_remake(compiler->graph, source, node, operands);
  expander->effects.count = 0;
  expand(expander, compiler->copy);
  emit(compiler, (Step){STEP_NODE, .primitive.op = value_op(source, node), .number = node});
  for (uint32_t i = 0; i < expander->effects.count; i++) {
    Value effect = expander->effects.at[i];
    /* What a branch yields is there whichever way it goes. */
    if (value_op_info(compiler->graph, effect)->properties & (OP_BRANCHES | OP_ENDS_BLOCK))
      for (uint32_t j = 0; j < graph_at(source, node)->result_count; j++)
        place(compiler, expand(expander, compiler->copy + j));
    place(compiler, effect);
  }
}

static void compile_node(Compiler *compiler, Value node) {
  const Graph *source = compiler->source;
  OpId op = value_op(source, node);
  bool is_passive = !node_is_effect(source, node) && operand_is_fixed(source, node);
  if (is_passive || op == OP_ARG || op == OP_PARAM) return;
  begin_node(compiler, node);
  for (uint32_t i = 0; i < graph_at(source, node)->result_count; i++)
    compiler->cells[node + i] =
        place(compiler, expand(&compiler->interpreter->expander, compiler->copy + i));
}

static void place_slots(Compiler *compiler) {
  Code *code = compiler->code;
  const Function *function = code->function;
  code->slot_offsets = NEW_ARRAY(compiler->interpreter->pool, uint64_t, function->slots.count);
  for (uint32_t i = 0; i < function->slots.count; i++) {
    uint64_t align = MAX(function->slots.at[i].align, 1);
    code->slots_align = MAX(code->slots_align, align);
    code->slot_offsets[i] = (code->slots_size + align - 1) / align * align;
    code->slots_size =
        code->slot_offsets[i] + MIN(function->slots.at[i].size, UINT32_MAX) + SLOT_GAP;
  }
}

static void place_inputs(Compiler *compiler) {
  Code *code = compiler->code;
  const Graph *source = compiler->source;
  Signature signature = signature_of(source->engine, code->function->signature);
  uint32_t *arguments = NEW_ARRAY(compiler->scratch, uint32_t, signature.argument_count);
  for (uint32_t i = 0; i < signature.argument_count; i++)
    arguments[i] = take_cells(compiler, type_cells(source->engine, signature.arguments[i].type));
  for (Value value = 1; value < source->nodes.count; value++)
    if (value_op(source, value) == OP_ARG &&
        (uint64_t)node_integer(source, value) < signature.argument_count)
      compiler->cells[value] = arguments[node_integer(source, value)];
  vec_each(block, &code->function->blocks) {
    vec_each(param, &block->params)
      compiler->cells[*param] = take_cells(compiler, cells_of(source, *param));
  }
}

static Compiler start_compiler(Interpreter *interpreter, Code *code, const Graph *source) {
  return (Compiler){.interpreter = interpreter,
                    .code = code,
                    .scratch = pool_scratch(&interpreter->engine->context),
                    .source = source,
                    .graph = &interpreter->expansions};
}

const Code *function_code(Interpreter *interpreter, const Function *function) {
  Code *code = map_get(&interpreter->codes, function->global->name).pointer;
  if (code) return code;
  code = NEW(interpreter->pool, Code);
  code->function = function;
  Compiler compiler = start_compiler(interpreter, code, &function->graph);
  compiler.cells = NEW_ARRAY(compiler.scratch, uint32_t, function->graph.nodes.count);
  place_inputs(&compiler);
  place_slots(&compiler);
  const ValueList *schedule = schedule_late(function, compiler.scratch);
  uint32_t *starts = NEW_ARRAY(compiler.scratch, uint32_t, function->blocks.count);
  vec_each(id, &function->order) {
    starts[*id] = code->steps.count;
    vec_each(node, &schedule[*id]) compile_node(&compiler, *node);
    emit(&compiler, (Step){STEP_EFFECT, .primitive.op = OP_UNREACHABLE});
  }
  vec_each(jump, &compiler.jumps)
    code->steps.at[*jump].number = starts[code->steps.at[*jump].number];
  pool_free(compiler.scratch);
  return map_entry(interpreter->pool, &interpreter->codes, function->global->name)->pointer = code;
}

Routine *routine_new(Interpreter *interpreter, const Graph *graph, Value node) {
  Routine *routine = NEW(interpreter->pool, Routine);
  routine->interpreter = interpreter;
  Compiler compiler = start_compiler(interpreter, &routine->code, graph);
  begin_node(&compiler, node);
  emit_routine_end(&compiler, RUN_FINISHED, 0);
  for (uint32_t i = 0; i < graph_at(graph, node)->result_count; i++)
    routine->code.result_cells += cells_of(graph, node + i);
  pool_free(compiler.scratch);
  return routine;
}
