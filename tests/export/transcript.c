/* Prints all that the rules do to each input: the rewrites, the graph after each stage, the
 * assembly, and any error. It is linked once with exported rules and once with loaded.c. */
#include <rewrite.h>
#include <stdio.h>

static bool print_rewrite(void *data, const rw_rewrite *rewrite) {
  (void)data;
  return printf("rule %zu at %u\n", rewrite->rule, rewrite->before.id) > 0;
}

static bool print_graph(rw_engine *engine, rw_graph *graph, const char *form) {
  char *text = rw_graph_emit(graph, form, NULL);
  bool is_printed = text && fputs(text, stdout) >= 0;
  rw_text_free(engine, text);
  return is_printed;
}

static bool print_stages(rw_engine *engine, rw_graph *graph) {
  static const rw_stage ends[] = {RW_LOWER, RW_SELECT, RW_READ};
  for (int i = 0; i < 3; i++) {
    rw_options options = {.skip_from = ends[i], .on_rewrite = print_rewrite};
    if (!rw_graph_apply(graph, &options) || !print_graph(engine, graph, "dag")) return false;
  }
  return !rw_has_target(engine) || print_graph(engine, graph, "asm");
}

int main(int count, char **arguments) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  bool is_loaded = rw_load_exported(engine);
  if (!is_loaded) fprintf(stderr, "%s\n", rw_error(engine));
  for (int i = 1; is_loaded && i < count; i++) {
    rw_graph *graph = rw_graph_read(engine, arguments[i]);
    if (!graph || !print_stages(engine, graph)) puts(rw_error(engine));
    rw_graph_free(graph);
  }
  rw_rule rule;
  for (size_t i = 0; is_loaded && i < rw_rule_count(engine) && rw_rule_get(engine, i, &rule); i++)
    printf("%s %s:%u %d %d fired %ju\n", rule.name, rule.file, rule.line, rule.stage,
           rule.is_disabled, (uintmax_t)rule.fired);
  rw_engine_free(engine);
  return !is_loaded;
}
