/* Embedding the engine: our own operator and predicate, rules from a string, and a graph that is
 * built and read without going through text.
 *
 *     cc embed.c $(pkg-config --cflags --libs rewrite) -o embed && ./embed
 */
#include <rewrite.h>
#include <stdio.h>
#include <string.h>

static const char rules[] =
    "return { combine = {\n"
    "  { name = 'fuse', '(add (mul $a $b) $c)', '(madd $a $b $c)', when = 'is_input(a)' },\n"
    "  { name = 'mul-one', '(mul $x 1)', '$x' },\n"
    "} }\n";

static bool is_input(void *data, const rw_value *arguments) {
  (void)data;
  return rw_value_operand_count(arguments[0]) == 0;
}

/* f(x, y) = x * y + y * 1 */
static rw_graph *build(rw_engine *engine) {
  rw_graph *graph = rw_graph_new(engine);
  rw_function *f = rw_function_new(graph, "f");
  rw_value x = rw_make_argument(f, "i32");
  rw_value y = rw_make_argument(f, "i32");
  rw_value one = rw_make_constant(f, "i32", 1);
  rw_value terms[] = {rw_make(f, "mul", NULL, (rw_value[]){x, y}, 2),
                      rw_make(f, "mul", NULL, (rw_value[]){y, one}, 2)};
  rw_value sum = rw_make(f, "add", NULL, terms, 2);
  /* A failure anywhere above shows here. */
  if (rw_make_return(f, &sum, 1)) return graph;
  rw_graph_free(graph);
  return NULL;
}

static bool print_rewrite(void *engine, const rw_rewrite *rewrite) {
  rw_rule rule;
  if (!rw_rule_get(engine, rewrite->rule, &rule)) return false;
  printf("%s rewrote %s\n", rule.name, rw_value_op(rewrite->before));
  return true;
}

static void print_value(rw_value value) {
  int64_t number;
  printf("%s", rw_value_op(value));
  if (rw_value_integer(value, &number)) printf("%lld", (long long)number);
  for (size_t i = 0, count = rw_value_operand_count(value); i < count; i++) {
    printf("%s", i ? ", " : "(");
    print_value(rw_value_operand(value, i));
    if (i + 1 == count) printf(")");
  }
}

static bool print_return(void *data, rw_value node) {
  (void)data;
  if (strcmp(rw_value_op(node), "ret") != 0) return true;
  print_value(node);
  printf("\n");
  return false;
}

int main(void) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  bool is_loaded = engine && rw_declare_op(engine, "madd", "T, T, T -> T", 0, NULL) &&
                   rw_declare_predicate(engine, "is_input", 1, is_input, NULL) &&
                   rw_load_text(engine, "embed", rules);
  rw_graph *graph = is_loaded ? build(engine) : NULL;
  bool is_done =
      rw_graph_apply(graph, &(rw_options){.on_rewrite = print_rewrite, .data = engine}) &&
      rw_function_walk(rw_function_get(graph, 0), print_return, NULL);
  if (!is_done) fprintf(stderr, "%s\n", rw_error(engine));
  rw_graph_free(graph);
  rw_engine_free(engine);
  return !is_done;
}
