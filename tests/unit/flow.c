/* Dominators and loops of random graphs, against their definitions. */
#include "dag/flow.h"

#include <stdio.h>
#include <stdlib.h>

enum { GRAPHS = 3000, MOST_BLOCKS = 14 };

typedef struct Trial {
  Engine *engine;
  uint64_t state;
  uint32_t count;
  uint32_t successors[MOST_BLOCKS]; /* a bit for each */
} Trial;

static uint32_t below(Trial *trial, uint32_t limit) {
  return (uint32_t)(hash_mix(hash_mix(0, ++trial->state), 1) % limit);
}

static Function *random_function(Trial *trial) {
  Module *module = module_new(trial->engine);
  Function *function = module_define_function(module, module_declare(module, 1));
  Graph *graph = &function->graph;
  trial->count = 2 + below(trial, MOST_BLOCKS - 1);
  for (uint32_t block = 0; block < trial->count; block++) {
    Value operands[4] = {graph_constant(graph, TYPE_I32, 0)};
    uint32_t count = 2 + below(trial, 3);
    for (uint32_t i = 1; i < count; i++) {
      uint32_t target = 1 + below(trial, trial->count - 1);
      trial->successors[block] |= 1U << target;
      operands[i] = graph_edge(graph, target, NULL, 0);
    }
    function_add_effect(function, function_add_block(function),
                        graph_node(graph, OP_BR_TABLE, TYPE_CHAIN, 0, operands, count));
  }
  return function;
}

static uint32_t reached(const Trial *trial, uint32_t from, uint32_t avoided) {
  uint32_t set = 1U << from & ~avoided;
  for (uint32_t round = 0; round < trial->count; round++)
    for (uint32_t block = 0; block < trial->count; block++)
      if (set >> block & 1) set |= trial->successors[block] & ~avoided;
  return set;
}

static bool dominates(const Trial *trial, uint32_t a, uint32_t b) {
  return !(reached(trial, 0, 1U << a) >> b & 1);
}

static bool is_in_loop(const Trial *trial, uint32_t header, uint32_t block) {
  uint32_t ahead = reached(trial, block, block == header ? 0 : 1U << header);
  for (uint32_t latch = 0; latch < trial->count; latch++)
    if (ahead >> latch & 1 && trial->successors[latch] >> header & 1 &&
        dominates(trial, header, latch))
      return true;
  return false;
}

static void try_seed(void *argument) {
  Trial *trial = argument;
  Context *context = &trial->engine->context;
  Function *function = random_function(trial);
  Flow flow = flow_analyze(function, pool_scratch(context));
  function_order_blocks(function);
  if (function->order.count != (uint32_t)__builtin_popcount(reached(trial, 0, 0)))
    fail(context, "the wrong blocks are reached");
  vec_each(b, &function->order) {
    uint32_t dominators = 0;
    uint32_t loops = 0;
    vec_each(a, &function->order) {
      bool expected = dominates(trial, *a, *b);
      if (flow_dominates(&flow, *a, *b) != expected || (expected && a > b))
        fail(context, "dominance of %u over %u is wrong", *a, *b);
      dominators += expected;
      loops += is_in_loop(trial, *a, *b);
    }
    const FlowBlock *block = &flow.blocks[*b];
    if (block->dominator_depth + 1 != dominators || block->loop_depth != loops ||
        (loops && !is_in_loop(trial, block->loop, *b)))
      fail(context, "the depths or the loop of %u are wrong", *b);
  }
}

int main(void) {
  Engine *engine = engine_new(NULL, NULL);
  int status = EXIT_SUCCESS;
  for (uint64_t seed = 1; seed <= GRAPHS && status == EXIT_SUCCESS; seed++) {
    if (protect(&engine->context, try_seed, &(Trial){engine, seed << 32})) continue;
    fprintf(stderr, "seed %u: %s\n", (unsigned)seed, context_message(&engine->context));
    status = EXIT_FAILURE;
  }
  engine_release(engine);
  return status;
}
