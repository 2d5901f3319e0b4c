/* Counterexamples, as values and as inputs for `rewrite run`. */
#include <inttypes.h>
#include <stdlib.h>

#include "text/text.h"
#include "verify/claim.h"

typedef struct Reporter {
  Claim *claim;
  Sample *sample;
  Pool *pool;
  Witness *witness;
} Reporter;

static uint64_t number_of(Reporter *reporter, Value formula) {
  return sample_evaluate(reporter->sample, formula)->bits;
}

static Cell *cells_of(Reporter *reporter, Trace *trace, Value value) {
  Claim *claim = reporter->claim;
  TypeInfo info = *type_info(claim->engine, value_type(claim->graph, value));
  uint32_t each = type_cells(claim->engine, info.element);
  Cell *cells = NEW_ARRAY(claim->pool, Cell, info.lanes * each);
  value = expand(&claim->expander, value);
  for (size_t lane = 0; each && lane < info.lanes; lane++) {
    Scalar scalar = trace_value(trace, lane_of(claim->graph, value, (uint32_t)lane));
    memcpy(cells + lane * each, sample_evaluate(reporter->sample, scalar.bits),
           each * sizeof(Cell));
    cells[lane * each].poison = number_of(reporter, scalar.poison);
  }
  return cells;
}

static const char *text_of(Reporter *reporter, Trace *trace, Value value) {
  Claim *claim = reporter->claim;
  Text text = {.pool = reporter->pool};
  cells_write(&text, claim->engine, value_type(claim->graph, value),
              cells_of(reporter, trace, value));
  return text_string(&text);
}

/* Memory, as ranges of adjacent bytes. */

typedef struct KnownByte {
  uint64_t address;
  int content; /* negative for poison */
} KnownByte;

static int compare_bytes(const void *a, const void *b) {
  uint64_t x = ((const KnownByte *)a)->address;
  uint64_t y = ((const KnownByte *)b)->address;
  return (x > y) - (x < y);
}

static void add_byte(Text *text, KnownByte byte) {
  if (byte.content < 0)
    text_add(text, "??");
  else
    text_format(text, "%02x", byte.content);
}

/* Lists the bytes that the pattern uses: as they start, or else as a trace leaves them. */
static void add_ranges(Reporter *reporter, Trace *trace, StringList *ranges) {
  Claim *claim = reporter->claim;
  const Trace *pattern = &claim->pattern.trace;
  uint32_t count = pattern->read.count + pattern->written.count;
  KnownByte *bytes = NEW_ARRAY(claim->pool, KnownByte, count);
  for (uint32_t i = 0; i < count; i++) {
    Value address = i < pattern->read.count ? pattern->read.at[i]
                                            : pattern->written.at[i - pattern->read.count].address;
    Scalar content = trace_byte(trace ? trace : &(Trace){&claim->world}, address);
    bytes[i] = (KnownByte){
        number_of(reporter, address),
        number_of(reporter, content.poison) ? -1 : (int)number_of(reporter, content.bits)};
  }
  if (count) qsort(bytes, count, sizeof *bytes, compare_bytes);
  for (uint32_t i = 0; i < count;) {
    Text text = {.pool = reporter->pool};
    text_format(&text, "0x%" PRIx64 "=", bytes[i].address);
    for (uint64_t next = bytes[i].address; i < count && bytes[i].address <= next; i++) {
      if (bytes[i].address < next) continue;
      add_byte(&text, bytes[i]);
      next++;
    }
    vec_push(reporter->pool, ranges, text_string(&text));
  }
}

static bool branches(const Claim *claim) {
  return !logic_is(claim->graph, claim->pattern.trace.exit, false);
}

static StringList outcome_of(Reporter *reporter, Side *side, bool strays) {
  StringList lines = {0};
  if (strays || number_of(reporter, side->trace.undefined)) {
    vec_push(reporter->pool, &lines, "undefined behaviour");
    return lines;
  }
  vec_each(value, &side->values)
    vec_push(reporter->pool, &lines, text_of(reporter, &side->trace, *value));
  if (branches(reporter->claim))
    vec_push(reporter->pool, &lines,
             format_string(reporter->pool, "%" PRIu64, number_of(reporter, side->trace.exit)));
  add_ranges(reporter, &side->trace, &lines);
  return lines;
}

/* One side as a module. An edge goes to a block that returns the number that a Trace gives it. */

typedef struct Copier {
  Reporter *reporter;
  Side *side;
  Function *function;
  Map copies;
  VEC(Parameter) parameters;
} Copier;

static Value copy_as_constant(Copier *copier, Value value) {
  Graph *graph = &copier->function->graph;
  Type type = value_type(copier->reporter->claim->graph, value);
  TypeInfo info = *type_info(graph->engine, type);
  const Cell *cells = cells_of(copier->reporter, &copier->side->trace, value);
  Value *lanes = NEW_ARRAY(graph->pool, Value, info.lanes);
  Type element = type == TYPE_GLUE ? TYPE_I32 : info.element;
  for (uint32_t i = 0; i < info.lanes; i++, cells += type_cells(graph->engine, element))
    lanes[i] =
        cells->poison ? make_poison(graph, element) : constant_of_cells(graph, element, cells);
  if (info.element == type) return make_cast(graph, OP_BITCAST, type, lanes[0]);
  return graph_node(graph, OP_BUILD_VECTOR, type, 0, lanes, info.lanes);
}

/* The rule's own name for an input, unless that is taken or there is none. */
static Symbol argument_name(const Copier *copier, Value value) {
  const Claim *claim = copier->reporter->claim;
  const char *name = claim->inputs.at[node_integer(claim->graph, value)].name;
  bool is_usable = *name++ == '$';
  vec_each(taken, &copier->function->graph.argument_names)
    is_usable &= *taken != intern(claim->engine, name);
  return intern(claim->engine, is_usable ? name : format_string(claim->pool, "input%u", value));
}

static Value copy_as_argument(Copier *copier, Value value) {
  Reporter *reporter = copier->reporter;
  Type type = value_type(reporter->claim->graph, value);
  vec_push(reporter->pool, &reporter->witness->arguments,
           text_of(reporter, &copier->side->trace, value));
  vec_push(copier->function->graph.pool, &copier->function->graph.argument_names,
           argument_name(copier, value));
  vec_push(copier->function->graph.pool, &copier->parameters, (Parameter){type});
  return graph_leaf(&copier->function->graph, OP_ARG, type, 0, copier->parameters.count - 1);
}

static Value edge_returning(Function *function, uint32_t number) {
  Graph *graph = &function->graph;
  uint32_t block = function_add_block(function);
  function_add_effect(function, block,
                      GRAPH_OP(graph, OP_RET, TYPE_CHAIN, graph_constant(graph, TYPE_I32, number)));
  return graph_edge(graph, block, NULL, 0);
}

static Value copy(Copier *copier, Value value);

static Value copy_node(Copier *copier, Value node) {
  Claim *claim = copier->reporter->claim;
  Graph *graph = &copier->function->graph;
  OpId op = op_plain_twin(value_op(claim->graph, node));
  if (op == OP_ARG && copier->side == &claim->pattern) return copy_as_argument(copier, node);
  if (op == OP_EDGE) return edge_returning(copier->function, 1 + edge_target(claim->graph, node));
  /* The interpreter has one setting for all arbitrary bits, so several are spelt out. */
  bool is_arbitrary = op == OP_UNDEF || op == OP_ANYEXT || op == OP_FREEZE;
  if (is_arbitrary && copier->side == &claim->result && claim->result.trace.choice_count > 1)
    return copy_as_constant(copier, node);
  if (op == OP_UNDEF) return make_arbitrary(graph, value_type(claim->graph, node), 0);
  bool is_input = (op >= OP_GLOBAL && op <= OP_FRAME_INDEX) || op == OP_ARG || op == OP_REGISTER;
  if (is_input || claim_is_constant(claim, node)) return copy_as_constant(copier, node);
  const Instruction *instruction = op_info(claim->engine, op)->instruction;
  uint32_t count = node_operands(claim->graph, node).count;
  Value *operands = NEW_ARRAY(graph->pool, Value, count);
  for (uint32_t i = 0; i < count; i++) {
    Value operand = operands[i] = copy(copier, node_operand(claim->graph, node, i));
    OpId twin = op_target_twin(value_op(graph, operand));
    if (instruction &&
        instruction->ins.at[MIN(i, instruction->ins.count - 1)].kind == OPERAND_IMMEDIATE)
      operands[i] =
          graph_leaf(graph, twin, value_type(graph, operand), 0, node_integer(graph, operand));
  }
  return graph_remake(graph, claim->graph, node, operands);
}

static Value copy(Copier *copier, Value value) {
  Value node = value_node(copier->reporter->claim->graph, value);
  Value copied = (Value)map_get(&copier->copies, node).value;
  if (!copied) copied = copy_node(copier, node);
  map_entry(copier->function->graph.pool, &copier->copies, node)->value = copied;
  return copied + (value - node);
}

static void end_function(Copier *copier, const Value *results, uint32_t count) {
  Function *function = copier->function;
  Graph *graph = &function->graph;
  ValueList effects = function->blocks.at[0].effects;
  bool is_ended =
      effects.count && value_op_info(graph, vec_last(&effects))->properties & OP_ENDS_BLOCK;
  bool has_edges = function->blocks.count > 1;
  if (!is_ended)
    function_add_effect(function, 0,
                        has_edges ? GRAPH_OP(graph, OP_BR, TYPE_CHAIN, edge_returning(function, 0))
                                  : graph_node(graph, OP_RET, TYPE_CHAIN, 0, results, count));
  Parameter *returned = NEW_ARRAY(graph->pool, Parameter, count + 1);
  returned->type = TYPE_I32;
  for (uint32_t i = 0; i < count && !has_edges; i++)
    returned[i].type = value_type(graph, results[i]);
  function->signature =
      signature_intern(graph->engine, (Signature){copier->parameters.at, returned,
                                                  copier->parameters.count, has_edges ? 1 : count});
}

static const char *side_as_input(Reporter *reporter, Side *side) {
  Engine *engine = reporter->claim->engine;
  Module *module = module_new(engine);
  module->big_endian = reporter->claim->world.big_endian;
  Copier copier = {reporter, side,
                   module_define_function(module, module_declare(module, intern(engine, "f")))};
  function_add_block(copier.function);
  /* Users first, which numbers the arguments as an expression does. */
  Value results[MAX_RESULTS];
  for (uint32_t i = 0; i < side->values.count; i++) results[i] = copy(&copier, side->values.at[i]);
  for (uint32_t i = side->effects.count; i--;) copy(&copier, side->effects.at[i]);
  vec_each(effect, &side->effects)
    if (node_is_effect(&copier.function->graph, copy(&copier, *effect)))
      function_add_effect(copier.function, 0, copy(&copier, *effect));
  end_function(&copier, results, side->values.count);

  Text text = {.pool = reporter->pool};
  bool is_expression = side->values.count <= 1 && side->values.count + side->effects.count &&
                       copier.function->blocks.count == 1 &&
                       module->big_endian == engine->big_endian;
  (is_expression ? write_expression : write_dag)(&text, module);
  pool_free(module->pool);
  while (text.length && text.bytes[text.length - 1] == '\n') text.length--;
  return text_string(&text);
}

static const Check *failing_check(Reporter *reporter) {
  vec_each(check, &reporter->claim->checks)
    if (number_of(reporter, check->fails)) return check;
  return NULL;
}

static uint64_t arbitrary_bits(Reporter *reporter) {
  const Map *choices = &reporter->claim->world.choices;
  uint64_t bits = 0;
  for (uint32_t i = 0; i < choices->capacity && !bits; i++)
    if (choices->entries[i].value) bits = number_of(reporter, (Value)choices->entries[i].value);
  return bits;
}

Witness claim_witness(Claim *claim, Sample *sample, Pool *pool) {
  Witness witness = {0};
  Reporter reporter = {claim, sample, pool, &witness};
  const Check *check = failing_check(&reporter);
  uint64_t number = check->number ? number_of(&reporter, check->number) : 0;
  witness.what = !check->number ? check->what
                 : check->kind == CHECK_IMMEDIATE
                     ? format_string(pool, "%s %" PRId64, check->what, (int64_t)number)
                     : format_string(pool, "%s 0x%" PRIx64, check->what, number);
  vec_each(input, &claim->inputs)
    vec_push(pool, &witness.inputs,
             (WitnessInput){format_string(pool, "%s", input->name),
                            type_name(claim->engine, value_type(claim->graph, input->value)),
                            text_of(&reporter, &claim->pattern.trace, input->value)});
  add_ranges(&reporter, NULL, &witness.memory);
  witness.expected = outcome_of(&reporter, &claim->pattern, false);
  witness.pattern = side_as_input(&reporter, &claim->pattern);
  if (check->kind == CHECK_IMMEDIATE) return witness;
  witness.actual = outcome_of(&reporter, &claim->result, check->kind == CHECK_ACCESS);
  witness.result = side_as_input(&reporter, &claim->result);
  witness.arbitrary = arbitrary_bits(&reporter);
  return witness;
}
