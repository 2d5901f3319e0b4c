/* On random rules and graphs, the automaton finds the forms that the naive matcher finds, and the
 * same variant first. */
#include <stdio.h>

#include "api/api.h"
#include "match/explain.h"

enum { SEEDS = 40, RULES = 60, NODES = 300 };

static uint64_t state;

static uint32_t below(uint32_t limit) {
  state = hash_mix(state, 0x1234567);
  return (uint32_t)(state >> 20) % limit;
}

#define ONE_OF(...)                                                                                \
  ((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))]

static const struct {
  const char *head;
  uint32_t arity;
} shapes[] = {{"add", 2},  {"add", 2},   {"add nsw", 2},   {"xor", 2},       {"sub", 2},
              {"shl", 2},  {"ctpop", 1}, {"not", 1},       {"either", 2},    {"join", 1},
              {"join", 3}, {"join", 5},  {"join<k=1>", 2}, {"join<k=2>", 2}, {"freeze", 1}};

static void add_pattern(Text *text, unsigned depth, bool is_root) {
  if (!is_root && (!depth || !below(3))) {
    text_add(text,
             ONE_OF("$x", "$y", "$z", "$x", "i8:$x", "i32:$y", "0", "1", "-1", "imm:$c", "odd:$d"));
    return;
  }
  uint32_t shape = below(COUNT_OF(shapes));
  bool is_second = !below(12);
  text_format(text, "(%s", is_second ? "umul_lohi" : shapes[shape].head);
  for (uint32_t i = 0; i < (is_second ? 2 : shapes[shape].arity); i++) {
    text_add_char(text, ' ');
    add_pattern(text, shapes[shape].arity > 2 ? 0 : depth - 1, false);
  }
  if (is_root && !is_second && *shapes[shape].head == 'j' && below(2)) text_add(text, " $rest...");
  text_add(text, is_second ? "):1" : ")");
}

static const char *random_rules(Pool *pool) {
  Text text = {.pool = pool};
  text_add(&text,
           "return { ops = { join = { 'T... -> T', attrs = { 'k' } } },"
           "immediates = { odd = 'v & 1 == 1' },"
           "fragments = { either = { '$a $b', '(add $a $b)', '(sub $b $a)' } }, combine = {");
  for (int i = 0; i < RULES; i++) {
    Text pattern = {.pool = pool};
    add_pattern(&pattern, 1 + below(3), true);
    /* A pattern that asks for both types does not load. */
    if (strstr(text_string(&pattern), "i8") && strstr(text_string(&pattern), "i32")) continue;
    text_format(&text, "{ '%s', '$root', priority = %u%s },\n", text_string(&pattern), below(3),
                below(4) ? "" : ", when = 'one_use(root)'");
  }
  text_add(&text, "} }");
  return text_string(&text);
}

static rw_function *random_function(rw_graph *graph) {
  rw_function *function = rw_function_new(graph, "f");
  rw_value values[NODES];
  for (uint32_t count = 0; count < NODES;) {
    const char *type = count < NODES / 2 ? "i8" : "i32";
    uint32_t first = count;
    for (int64_t value = -1; value < 3; value++)
      values[count++] = rw_make_constant(function, type, value);
    values[count++] = rw_make_argument(function, type);
    for (; count < first + NODES / 2; count++) {
      rw_value operands[5];
      for (int i = 0; i < 5; i++) operands[i] = values[first + below(1 + below(count - first))];
      uint32_t shape = below(COUNT_OF(shapes));
      values[count] =
          below(10) ? rw_make(function, shapes[shape].head, NULL, operands, shapes[shape].arity)
                    : rw_make(function, "(umul_lohi $1 $2):1", NULL, operands, 2);
    }
  }
  return rw_make_return(function, values + NODES / 4, NODES / 2) ? function : NULL;
}

typedef struct Round {
  Engine *engine;
  unsigned matches, disagreements;
} Round;

static void compare_at(Round *round, Match *match, Value node) {
  Map balance = {0}; /* by form: 1 if the automaton found it, plus 2 if the naive matcher did */
  const Variant *first = NULL;
  const Variant *first_naive = NULL;
  for (bool more = match_start(match, node); more && match_next(match);) {
    map_entry(match->pool, &balance, (uintptr_t)match->variant->form)->value |= 1;
    if (!first) first = match->variant;
  }
  vec_each(variant, &match->automaton->variants) {
    if (!match_naively(match, variant, node, NULL).holds) continue;
    map_entry(match->pool, &balance, (uintptr_t)variant->form)->value |= 2;
    if (!first_naive) first_naive = variant;
    round->matches++;
  }
  round->disagreements += first != first_naive;
  for (uint32_t i = 0; i < balance.capacity; i++)
    round->disagreements += balance.entries[i].value % 3 != 0;
}

static void play(void *argument) {
  Round *round = argument;
  Engine *engine = round->engine;
  Pool *pool = pool_scratch(&engine->context);
  if (!rw_load_text(engine, "random.lua", random_rules(pool))) fail_again(&engine->context);
  rw_graph *graph = rw_graph_new(engine);
  Function *function = random_function(graph);
  if (!function) fail_again(&engine->context);
  Match match;
  match_init(&match, function, STAGE_COMBINE, pool);
  match_count_uses(&match);
  for (Value node = 1; node < function->graph.nodes.count; node++) compare_at(round, &match, node);
  rw_graph_free(graph);
}

int main(void) {
  unsigned matches = 0;
  for (uint64_t seed = 1; seed <= SEEDS; seed++) {
    state = seed;
    Round round = {rw_engine_new(NULL, NULL)};
    bool is_done = protect(&round.engine->context, play, &round);
    if (!is_done || round.disagreements) {
      printf("seed %u: %s\n", (unsigned)seed,
             is_done ? "the matchers disagree" : rw_error(round.engine));
      return 1;
    }
    matches += round.matches;
    rw_engine_free(round.engine);
  }
  printf("%u matches\n", matches);
  return matches < SEEDS * NODES / 2;
}
