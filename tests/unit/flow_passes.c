/* simplify_flow and expand_switches keep what random functions compute, finish their jobs, and
 * cope with very large functions. */
#include <stdio.h>
#include <stdlib.h>

#include "dag/check.h"
#include "dag/flow.h"
#include "pass/pass.h"
#include "run/run.h"

#define REQUIRE(holds)                                                                             \
  ((holds) ? (void)0 : (printf("line %d, seed %u: %s\n", __LINE__, seed, #holds), exit(1)))

enum { BLOCKS = 10, MOST_TARGETS = 4, LARGE = 50000 };

static unsigned seed;
static uint64_t random_state;

static uint64_t random_below(uint64_t limit) {
  random_state = hash_mix(random_state, 0x1234567);
  return random_state % limit;
}

static Function *new_function(Engine *engine, Type argument) {
  Module *module = module_new(engine);
  Function *function = module_define_function(module, module_declare(module, intern(engine, "f")));
  Parameter types[] = {{argument}, {TYPE_I32}};
  function->signature = signature_intern(engine, (Signature){types, types + 1, 1, 1});
  return function;
}

static Value add_effect(Function *function, uint32_t block, OpId op, const Value *operands,
                        uint32_t count) {
  Value effect = graph_node(&function->graph, op, TYPE_CHAIN, 0, operands, count);
  function_add_effect(function, block, effect);
  return effect;
}

/* Returns -1 if the function does not finish. */
static int64_t run(const Function *function, uint64_t argument, uint64_t max_steps) {
  Pool *pool = pool_scratch(&function->graph.engine->context);
  Cell result = {0};
  Interpreter *interpreter = interpreter_new(function->module, (RunOptions){max_steps}, pool);
  Outcome outcome = interpreter_call(interpreter, function, &(Cell){argument}, &result);
  REQUIRE(outcome.kind != RUN_UNDEFINED && !result.poison);
  pool_free(pool);
  return outcome.kind == RUN_FINISHED ? (int64_t)result.bits : -1;
}

static uint32_t count_exits(const Function *function, OpId op) {
  uint32_t count = 0;
  vec_each(block, &function->order)
    count += value_op(&function->graph, vec_last(&function->blocks.at[*block].effects)) == op;
  return count;
}

static void expand(Function *function, bool use_tables) {
  expand_switches(function, use_tables);
  function_check(function);
  REQUIRE(!count_exits(function, OP_SWITCH) && (use_tables || !count_exits(function, OP_BR_TABLE)));
  const Graph *graph = &function->graph;
  for (Value node = 1; node < graph->nodes.count; node++) {
    if (value_op(graph, node) != OP_BR_TABLE && value_op(graph, node) != OP_BRIND) continue;
    for (uint32_t i = 1; i < node_operands(graph, node).count; i++)
      REQUIRE(!node_operands(graph, node_operand(graph, node, i)).count);
  }
}

/* Random control flow */

typedef struct Sketch {
  Function *function;
  uint32_t targets[BLOCKS][MOST_TARGETS], target_count[BLOCKS];
  uint32_t dominators[BLOCKS]; /* as masks */
} Sketch;

static void sketch_blocks(Sketch *sketch) {
  for (uint32_t block = 0; block < BLOCKS; block++) {
    function_add_block(sketch->function);
    for (uint64_t i = block ? random_below(3) : 0; i--;)
      function_add_param(sketch->function, block, TYPE_I32);
    uint32_t later = BLOCKS - 1 - block;
    sketch->target_count[block] = !later            ? 0
                                  : random_below(2) ? 1
                                                    : 2 + random_below(MOST_TARGETS - 1);
    for (uint32_t i = 0; i < sketch->target_count[block]; i++)
      sketch->targets[block][i] =
          random_below(6) ? block + 1 + random_below(MIN(later, 3)) : 1 + random_below(BLOCKS - 1);
    sketch->dominators[block] = block ? UINT32_MAX : 1;
  }
  for (uint32_t round = 0; round < BLOCKS * BLOCKS; round++) {
    uint32_t from = round % BLOCKS;
    for (uint32_t i = 0; i < sketch->target_count[from]; i++)
      sketch->dominators[sketch->targets[from][i]] &=
          sketch->dominators[from] | 1U << sketch->targets[from][i];
  }
}

static Value random_value(const Sketch *sketch, uint32_t block) {
  Graph *graph = &sketch->function->graph;
  if (!random_below(8)) return graph_constant(graph, TYPE_I32, (int64_t)random_below(3));
  if (!random_below(4)) {
    Value first = random_value(sketch, block);
    return GRAPH_OP(graph, OP_SUB, TYPE_I32, first, random_value(sketch, block));
  }
  for (uint32_t owner = block; owner; owner--) {
    const ValueList *params = &sketch->function->blocks.at[owner].params;
    if (sketch->dominators[block] >> owner & 1 && params->count && random_below(3))
      return params->at[random_below(params->count)];
  }
  return graph_leaf(graph, OP_ARG, TYPE_I32, 0, 0);
}

static Value random_edge(const Sketch *sketch, uint32_t block, uint32_t index) {
  uint32_t target = sketch->targets[block][index];
  uint32_t count = sketch->function->blocks.at[target].params.count;
  Value values[2];
  for (uint32_t i = 0; i < count; i++) values[i] = random_value(sketch, block);
  return graph_edge(&sketch->function->graph, target, values, count);
}

static Value random_condition(const Sketch *sketch, uint32_t block) {
  Graph *graph = &sketch->function->graph;
  if (!random_below(4)) return graph_constant(graph, TYPE_I1, (int64_t)random_below(2));
  if (random_below(3)) return GRAPH_OP(graph, OP_TRUNC, TYPE_I1, random_value(sketch, block));
  Value inner = random_condition(sketch, block);
  return GRAPH_OP(graph, OP_XOR, TYPE_I1, inner, graph_constant(graph, TYPE_I1, 1));
}

static Value label_address(Function *function, uint32_t block) {
  Engine *engine = function->graph.engine;
  Symbol label = function->blocks.at[block].label =
      intern(engine, format_string(function->graph.pool, "label%u", block));
  return graph_global(&function->graph, TYPE_I32, label, 0);
}

static void add_random_exit(const Sketch *sketch, uint32_t block) {
  Function *function = sketch->function;
  Graph *graph = &function->graph;
  uint32_t count = sketch->target_count[block];
  Value edges[MOST_TARGETS] = {0};
  for (uint32_t i = 0; i < count; i++) edges[i] = random_edge(sketch, block, i);
  Value value = random_value(sketch, block);
  Value condition = random_condition(sketch, block);
  if (count == 2 || count == 4)
    add_effect(function, block, OP_BRCOND, (Value[]){condition, edges[count - 1]}, 2);
  if (count < 3) {
    add_effect(function, block, count ? OP_BR : OP_RET, count ? edges : &value, 1);
  } else if (random_below(3) || sketch->targets[block][0] == sketch->targets[block][1]) {
    Value zero = graph_constant(graph, TYPE_I32, 0);
    Value one = graph_constant(graph, TYPE_I32, 1);
    add_effect(function, block, OP_SWITCH,
               (Value[]){value, edges[0], one, edges[1], zero, edges[2]}, 6);
  } else {
    Value first = label_address(function, sketch->targets[block][0]);
    Value second = label_address(function, sketch->targets[block][1]);
    Value address = GRAPH_OP(graph, OP_SELECT, TYPE_I32, GRAPH_OP(graph, OP_TRUNC, TYPE_I1, value),
                             first, second);
    add_effect(function, block, OP_BRIND, (Value[]){address, edges[0], edges[1]}, 3);
  }
}

static Function *copy_of(const Function *function) {
  return module_copy(function->module)->functions.at[0];
}

/* Returns how many of the runs finished. */
static unsigned check_random_flow(Engine *engine) {
  Sketch sketch = {new_function(engine, TYPE_I32)};
  sketch_blocks(&sketch);
  for (uint32_t block = 0; block < BLOCKS; block++) add_random_exit(&sketch, block);
  function_order_blocks(sketch.function);
  function_compact(sketch.function, NULL);
  function_check(sketch.function);
  Function *changed = copy_of(sketch.function);
  simplify_flow(changed);
  function_check(changed);
  expand(changed, true);
  for (int round = 0; simplify_flow(changed); round++) REQUIRE(round < 2 * BLOCKS);
  function_check(changed);
  unsigned finished = 0;
  for (uint64_t input = 0; input < 4; input++) {
    int64_t expected = run(sketch.function, input, 300);
    finished += expected >= 0;
    REQUIRE(expected < 0 || run(changed, input, 10000) == expected);
  }
  pool_free(changed->module->pool);
  pool_free(sketch.function->module->pool);
  return finished;
}

/* Switches */

/* Returns the outcome for the key that is its argument, or 0. */
static Function *new_switch(Engine *engine, Type type, const uint64_t *keys,
                            const uint32_t *outcomes, uint32_t count) {
  Function *function = new_function(engine, type);
  Graph *graph = &function->graph;
  function_add_block(function);
  Value result = function_add_param(function, function_add_block(function), TYPE_I32);
  add_effect(function, 1, OP_RET, &result, 1);
  Value *operands = NEW_ARRAY(graph->pool, Value, 2 * count + 2);
  for (uint32_t i = 0; i <= count; i++) {
    operands[2 * i] = i ? graph_constant(graph, type, (int64_t)keys[i - 1])
                        : graph_leaf(graph, OP_ARG, type, 0, 0);
    Value outcome = graph_constant(graph, TYPE_I32, i ? outcomes[i - 1] : 0);
    operands[2 * i + 1] = graph_edge(graph, 1, &outcome, 1);
  }
  add_effect(function, 0, OP_SWITCH, operands, 2 * count + 2);
  return function;
}

/* Returns how many tables it made. */
static uint32_t check_random_switch(Engine *engine) {
  static const uint32_t widths[] = {3, 8, 16, 32, 32, 40, 64};
  uint32_t bits = widths[random_below(COUNT_OF(widths))];
  uint64_t starts[] = {
      0, 3, -9ULL, (1ULL << (bits - 1)) - 9, 1ULL << (bits - 1), random_below(UINT64_MAX)};
  uint64_t keys[40];
  uint32_t outcomes[COUNT_OF(keys)];
  uint32_t count = random_below(COUNT_OF(keys));
  uint64_t kinds = 2 + random_below(6);
  uint64_t stride = 1 + random_below(2) * random_below(20);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t key = i && random_below(12) ? keys[i - 1] + 1 + random_below(stride)
                                         : starts[random_below(COUNT_OF(starts))];
    keys[i] = zero_extend((int64_t)key, bits);
    outcomes[i] = random_below(kinds);
  }
  Function *function = new_switch(engine, type_int(engine, bits), keys, outcomes, count);
  expand(function, seed % 3);
  for (uint32_t i = 0; i < 3 * count + COUNT_OF(starts); i++) {
    uint64_t input = zero_extend(
        (int64_t)(i < 3 * count ? keys[i / 3] + i % 3 - 1 : starts[i - 3 * count]), bits);
    uint32_t match = 0;
    while (match < count && keys[match] != input) match++;
    REQUIRE(run(function, input, 1000) == (match < count ? outcomes[match] : 0));
  }
  uint32_t tables = count_exits(function, OP_BR_TABLE);
  pool_free(function->module->pool);
  return tables;
}

static void check_large_switch(Engine *engine, uint64_t stride, uint32_t tables) {
  static uint64_t keys[LARGE];
  static uint32_t outcomes[LARGE];
  for (uint32_t i = 0; i < LARGE; i++) keys[i] = i * stride, outcomes[i] = i + 1;
  keys[LARGE - 1] = INT32_MAX;
  Function *function = new_switch(engine, TYPE_I32, keys, outcomes, LARGE);
  expand(function, true);
  simplify_flow(function);
  REQUIRE(count_exits(function, OP_BR_TABLE) == tables);
  REQUIRE(run(function, 31234 * stride, 200) == 31235);
}

/* A nest of loops that hand on one value unchanged and one that nothing needs. */
static void check_large_nest(Engine *engine) {
  Function *function = new_function(engine, TYPE_I32);
  Graph *graph = &function->graph;
  Value argument = graph_leaf(graph, OP_ARG, TYPE_I32, 0, 0);
  Value values[2] = {argument, argument};
  for (uint32_t block = 0; block < LARGE; block++) {
    function_add_block(function);
    for (uint32_t i = 0; block && i < 2; i++)
      values[i] = function_add_param(function, block, TYPE_I32);
    values[1] = GRAPH_OP(graph, OP_ADD, TYPE_I32, values[1], argument);
    if (block > 1)
      add_effect(function, block, OP_BRCOND,
                 (Value[]){argument, graph_edge(graph, block - 1, values, 2)}, 2);
    if (block + 1 < LARGE)
      add_effect(function, block, OP_BR, (Value[]){graph_edge(graph, block + 1, values, 2)}, 1);
  }
  add_effect(function, LARGE - 1, OP_RET, values, 1);
  REQUIRE(simplify_flow(function));
  function_check(function);
  vec_each(block, &function->order) REQUIRE(!function->blocks.at[*block].params.count);
}

static void check_all(void *engine) {
  unsigned finished = 0;
  unsigned tables = 0;
  for (seed = 1; seed <= 2000; seed++) {
    random_state = seed;
    finished += check_random_flow(engine);
    if (seed <= 500) tables += check_random_switch(engine);
  }
  REQUIRE(finished > 4000 && tables > 200);
  check_large_switch(engine, 2, 1);
  check_large_switch(engine, 1000, 0);
  check_large_nest(engine);
}

int main(void) {
  Engine *engine = engine_new(NULL, NULL);
  bool passed = protect(&engine->context, check_all, engine);
  if (!passed) printf("seed %u: %s\n", seed, context_message(&engine->context));
  engine_release(engine);
  return !passed;
}
