/* Compiles a file with exported rules, and gives the milliseconds of each stage as JSON. */
#include <rewrite.h>
#include <stdio.h>
#include <time.h>

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int count, char **arguments) {
  double start = now_ms();
  rw_engine *engine = rw_engine_new(NULL, NULL);
  bool is_loaded = rw_load_exported(engine);
  double load_ms = now_ms() - start;
  rw_graph *graph = is_loaded ? rw_graph_read(engine, arguments[count - 1]) : NULL;
  char *text = graph && rw_graph_apply(graph, NULL) ? rw_graph_emit(graph, "asm", NULL) : NULL;
  if (!text) {
    fprintf(stderr, "%s\n", rw_error(engine));
    return 1;
  }
  fputs(text, stdout);
  rw_stats stats = rw_graph_stats(graph);
  fprintf(stderr, "{\"load\": %f, \"combine\": %f, \"lower\": %f, \"select\": %f}\n", load_ms,
          stats.stage_ms[RW_COMBINE], stats.stage_ms[RW_LOWER], stats.stage_ms[RW_SELECT]);
  return 0;
}
