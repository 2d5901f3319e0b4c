/* A compiler with its rules built in, and no Lua:
 *
 *     rewrite export-c --rules arm -o matcher.c
 *     cc exported.c matcher.c -lrewrite-core -lm -o armc
 *     ./armc input.dag
 */
#include <rewrite.h>
#include <stdio.h>

int main(int count, char **arguments) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  if (!engine) return 1;
  rw_graph *graph = NULL;
  char *text = NULL;
  if (rw_load_exported(engine)) graph = rw_graph_read(engine, count > 1 ? arguments[1] : "-");
  if (graph && rw_graph_apply(graph, NULL))
    text = rw_graph_emit(graph, rw_has_target(engine) ? "asm" : "dag", NULL);
  int status = text ? fputs(text, stdout) < 0 : 1;
  if (!text) fprintf(stderr, "%s\n", rw_error(engine));
  rw_text_free(engine, text);
  rw_graph_free(graph);
  rw_engine_free(engine);
  return status;
}
