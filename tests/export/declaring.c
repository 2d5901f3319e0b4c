/* A host with a predicate and an operator of its own, whose name the generic meanings use too.
 * With EXPORT it exports rules that use them. Otherwise it is linked with that export, and fails
 * each allocation in turn while it uses it. */
#include <rewrite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_argument(void *data, const rw_value *arguments) {
  (void)data;
  return !strcmp(rw_value_op(arguments[0]), "arg");
}

static bool declare(rw_engine *engine) {
  return rw_declare_op(engine, "twice", "T:int -> T", 0, NULL) &&
         rw_declare_predicate(engine, "is_argument", 1, is_argument, NULL);
}

#ifdef EXPORT

int main(void) {
  static const char rules[] =
      "return { ops = { half = { 'T -> T' } },"
      "  combine = { { '(half (twice $x))', '$x', when = 'is_argument(x)' } },"
      "  classes = { R = { types = 'i32' } },"
      "  instructions = { { 'NEG', pattern = '(set R:$d (sub 0 R:$a))' } } }";
  rw_engine *engine = rw_engine_new(NULL, NULL);
  bool is_loaded = declare(engine) && rw_load_text(engine, "own.lua", rules);
  char *text = is_loaded ? rw_export_c(engine, NULL, NULL) : NULL;
  int status = !text;
  fputs(text ? text : rw_error(engine), stdout);
  rw_text_free(engine, text);
  rw_engine_free(engine);
  return status;
}

#else

typedef struct Budget {
  long left, live;
} Budget;

static void *allocate(void *data, void *block, size_t size) {
  Budget *budget = data;
  if (size && !budget->left--) return NULL;
  budget->live += !block - !size;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

static char *compile(rw_engine *engine) {
  static const char input[] = "(sub (mulhs 0 1) (half (twice $a)))";
  rw_graph *graph = rw_graph_parse(engine, "input", input, strlen(input));
  char *text = graph && rw_graph_apply(graph, NULL) ? rw_graph_emit(graph, "expr", NULL) : NULL;
  rw_graph_free(graph);
  return text;
}

int main(void) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  if (!rw_load_exported(engine)) puts(rw_error(engine));
  rw_engine_free(engine);

  for (long failing = 0;; failing++) {
    Budget budget = {failing, 0};
    engine = rw_engine_new(allocate, &budget);
    bool is_loaded = engine && declare(engine) && rw_load_exported(engine);
    char *text = is_loaded ? compile(engine) : NULL;
    /* What was compiled half way must not give a wrong result afterwards. */
    if (is_loaded && !text) text = compile(engine);
    bool is_wrong = text && !strstr(text, "(NEG $a)");
    if (text && budget.left >= 0) fputs(text, stdout);
    rw_text_free(engine, text);
    rw_engine_free(engine);
    if (is_wrong || budget.live) return 1;
    if (budget.left >= 0) return 0;
  }
}

#endif
