/* The interpreter in the public interface. */
#include "api/api.h"
#include "run/invoke.h"

static void write_output(void *host, const char *bytes, size_t length) {
  const rw_run *run = host;
  if (run->write) run->write(run->data, bytes, length);
}

static bool is_interrupted(void *host) {
  const rw_run *run = host;
  return run->interrupt && *run->interrupt;
}

char *rw_graph_run(const rw_graph *graph, rw_run *run) {
  if (!graph) return NULL;
  Engine *engine = graph->engine;
  API_BEGIN(engine, NULL);
  require_sound_graph(graph);
  Pool *pool = pool_scratch(&engine->context);
  Invocation invocation = {run->function,
                           .options = {run->max_steps, 0, run, write_output, is_interrupted}};
  for (size_t i = 0; i < run->argument_count; i++)
    vec_push(pool, &invocation.arguments, run->arguments[i]);
  invoke(graph, &invocation, pool);
  run->has_exited = invocation.outcome.kind == RUN_EXITED;
  run->status = invocation.outcome.status;
  Text text = {.pool = pool};
  vec_each(result, &invocation.results) text_format(&text, "%s\n", *result);
  char *exported = text_export(engine, &text);
  API_END(engine);
  return exported;
}
