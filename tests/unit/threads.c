/* Separate engines on separate threads. tests/api/library_spec.lua runs this under
 * ThreadSanitizer. */
#include <pthread.h>
#include <rewrite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 10 };

static const char rules[] =
    "return { include = { 'arm' }, combine = {\n"
    "  { '(mul $x imm:$c)', function(m, f) return f:node('shl', m.x, 3) end,\n"
    "    when = function(m) return m.c == 8 end, priority = 1 } } }";

/* Returns the assembly, from malloc, or NULL. */
static void *compile(void *unused) {
  (void)unused;
  rw_engine *engine = rw_engine_new(NULL, NULL);
  bool is_done = rw_load_text(engine, "rules.lua", rules);
  char *assembly = NULL;
  for (int round = 0; is_done && round < ROUNDS; round++) {
    rw_text_free(engine, assembly);
    rw_graph *graph = rw_graph_read(engine, "examples/input.dag");
    assembly = rw_graph_apply(graph, NULL) ? rw_graph_emit(graph, "asm", NULL) : NULL;
    is_done = assembly && !rw_graph_parse(engine, "input", "(ad 1 2)", 8);
    rw_graph_free(graph);
  }
  if (!is_done) fprintf(stderr, "%s\n", rw_error(engine));
  char *copy = is_done ? strdup(assembly) : NULL;
  rw_text_free(engine, assembly);
  rw_engine_free(engine);
  return copy;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, compile, NULL)) return 1;
  char *expected = compile(NULL);
  bool agree = expected;
  for (int i = 0; i < THREADS; i++) {
    void *assembly = NULL;
    pthread_join(threads[i], &assembly);
    agree = agree && assembly && !strcmp(assembly, expected);
    free(assembly);
  }
  free(expected);
  return !agree;
}
