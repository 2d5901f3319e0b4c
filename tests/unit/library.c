/* The whole public header. tests/api/library_spec.lua compiles this as C++ too. */
#include <rewrite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool holds, const char *claim, int line) {
  if (holds) return;
  fprintf(stderr, "library.c:%d: not so: %s\n", line, claim);
  exit(1);
}

#define CHECK(claim) check(claim, #claim, __LINE__)
#define FAILS(call, words) CHECK(!(call) && strstr(rw_error(engine), words))

static bool same(const char *text, const char *expected) {
  if (text && strcmp(text, expected) != 0) fprintf(stderr, "got: %s\n", text);
  return text && !strcmp(text, expected);
}

static bool was(rw_engine *engine, char *text, const char *expected) {
  bool is_same = same(text ? text : rw_error(engine), expected);
  rw_text_free(engine, text);
  return is_same;
}

static rw_graph *parse(rw_engine *engine, const char *text) {
  return rw_graph_parse(engine, "input", text, strlen(text));
}

static bool is_argument(void *calls, const rw_value *arguments) {
  ++*(int *)calls;
  return !strcmp(rw_value_op(arguments[0]), "arg");
}

static rw_engine *new_engine(int *calls) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  CHECK(rw_declare_type(engine, "row"));
  CHECK(rw_declare_op(engine, "join", "row... -> row", 0, "key"));
  CHECK(rw_declare_op(engine, "either", "row, row -> row", RW_COMMUTATIVE, NULL));
  CHECK(rw_declare_predicate(engine, "is_argument", 1, is_argument, calls));
  CHECK(rw_load_text(
      engine, "own.lua",
      "return { features = { fast = true },\n"
      "  combine = { { name = 'single', '(join $x)', '$x', when = 'is_argument(x)' },\n"
      "    { name = 'double', '(add $x $x)', '(shl $x 1)', requires = 'fast' } },\n"
      "  lower = { { '(shl $x 1)', '(mul $x 2)' } } }"));
  return engine;
}

static bool keep_node(void *last, rw_value node) {
  *(rw_value *)last = node;
  return true;
}

static rw_value returned_by(rw_graph *graph) {
  rw_value last = {NULL, 0};
  CHECK(rw_function_walk(rw_function_get(graph, 0), keep_node, &last));
  return rw_value_operand(last, 0);
}

static void test_building_and_walking(rw_engine *engine) {
  rw_graph *graph = rw_graph_new(engine);
  rw_function *function = rw_function_new(graph, "sum");
  rw_value operands[] = {rw_make_argument(function, "i8"), rw_make_constant(function, "i8", 255)};
  rw_value sum = rw_make(function, "add nsw", NULL, operands, 2);
  rw_value pair = rw_make(function, "umul_lohi", NULL, operands, 2);
  int64_t integer = 0;
  CHECK(sum.id == rw_make(function, "(add nsw $1 $2)", "i8", operands, 2).id);
  CHECK(same(rw_value_op(sum), "add") && same(rw_value_type(sum), "i8"));
  CHECK(rw_value_has_flag(sum, "nsw") && !rw_value_has_flag(sum, "nuw"));
  CHECK(rw_value_integer(rw_value_operand(sum, 1), &integer) && integer == -1);
  CHECK(!rw_value_integer(sum, &integer) && rw_value_operand_count(sum) == 2);
  CHECK(rw_value_result_count(pair) == 2 && rw_value_index(rw_value_result(pair, 1)) == 1);
  CHECK(!rw_value_op(rw_value_operand(rw_value_result(pair, 2), 0)));
  CHECK(was(engine, rw_value_text(sum, 2), "(add nsw $arg0 -1)"));

  rw_value wrong = rw_make(function, "ad", NULL, operands, 2);
  FAILS(rw_make(function, "abs", NULL, &wrong, 1).function, "did you mean 'add'");
  wrong = rw_value_operand(sum, 2);
  FAILS(rw_make_return(function, &wrong, 1), "not a value of function 'sum'");
  FAILS(rw_graph_apply(graph, NULL), "has no return yet");
  CHECK(rw_make_return(function, &sum, 1));
  FAILS(rw_make_argument(function, "i8").function, "has returned");
  FAILS(rw_function_new(graph, "sum"), "already defined");
  CHECK(rw_function_count(graph) == 1 && !rw_function_get(graph, 1));
  CHECK(same(rw_function_name(rw_function_get(graph, 0)), "sum"));

  const char *const arguments[] = {"43"};
  rw_run run;
  memset(&run, 0, sizeof run);
  run.arguments = arguments;
  run.argument_count = 1;
  CHECK(was(engine, rw_graph_run(graph, &run), "42\n"));
  rw_graph_free(graph);
}

static bool count_rewrite(void *budget, const rw_rewrite *rewrite) {
  CHECK(same(rw_value_op(rewrite->before), "add") && same(rw_value_op(rewrite->after), "shl"));
  return rewrite->rule == 1 && (*(int *)budget)-- > 0;
}

static void test_stages(rw_engine *engine) {
  rw_graph *graph = parse(engine, "(add $a $a)");
  rw_graph *stopped = rw_graph_copy(graph);
  rw_graph *interrupted = rw_graph_copy(graph);
  rw_graph *slow = rw_graph_copy(graph);
  int budget = 1;
  rw_options options;
  memset(&options, 0, sizeof options);
  options.skip_from = RW_LOWER;
  options.on_rewrite = count_rewrite;
  options.data = &budget;
  CHECK(rw_graph_apply(graph, &options) && rw_graph_stage(graph) == RW_COMBINE);
  CHECK(was(engine, rw_graph_emit(graph, "expr", NULL), "(shl $a 1)\n"));
  FAILS(rw_graph_apply(stopped, &options), "stopped by the rewrite hook");
  FAILS(rw_graph_emit(stopped, "dag", NULL), "half rewritten");
  const volatile int interrupt = 1;
  options.interrupt = &interrupt;
  FAILS(rw_graph_apply(interrupted, &options), "interrupted");

  size_t length = 0;
  CHECK(rw_graph_apply(graph, NULL) && rw_graph_stage(graph) == RW_LOWER);
  CHECK(was(engine, rw_graph_emit(graph, "expr", &length), "(mul $a 2)\n") && length == 11);
  CHECK(rw_graph_stats(graph).rewrites[RW_COMBINE] == 1);
  FAILS(rw_graph_emit(graph, "asm", NULL), "a target");
  FAILS(rw_set_features(engine, "-fats"), "fast");
  CHECK(rw_set_features(engine, "-fast") && rw_graph_apply(slow, NULL));
  CHECK(was(engine, rw_graph_emit(slow, "expr", NULL), "(add $a $a)\n"));
  rw_graph_free(graph);
  rw_graph_free(stopped);
  rw_graph_free(interrupted);
  rw_graph_free(slow);
}

/* Spells each binding as name=attribute or name*count, or else the rule. */
static bool note_match(void *data, const rw_match *match) {
  char *notes = (char *)data;
  if (!match->binding_count) sprintf(notes + strlen(notes), "rule%zu ", match->rule);
  for (size_t i = 0; i < match->binding_count; i++) {
    rw_binding binding = match->bindings[i];
    if (binding.attribute)
      sprintf(notes + strlen(notes), "%s=%s ", binding.name, binding.attribute);
    else
      sprintf(notes + strlen(notes), "%s*%zu ", binding.name, binding.count);
  }
  return true;
}

static void test_own_operators(rw_engine *engine, const int *calls) {
  rw_graph *graph = parse(engine, "(join<key=7> (join<key=1> $a) $b $b)");
  CHECK(same(rw_value_attribute(returned_by(graph), "key"), "7"));
  CHECK(!rw_value_attribute(returned_by(graph), "axis"));
  char notes[256] = "";
  rw_query pattern = {"(join<key=$k> $first $rest...)", "k > 0", RW_READ};
  rw_query rules = {NULL, NULL, RW_COMBINE};
  rw_query wrong = {"(jion $x)", NULL, RW_READ};
  CHECK(rw_value_match(returned_by(graph), &pattern, note_match, notes));
  CHECK(rw_function_match(rw_function_get(graph, 0), &rules, note_match, notes));
  CHECK(same(notes, "first*1 rest*2 k=7 root*1 rule0 "));
  FAILS(rw_value_match(returned_by(graph), &wrong, note_match, notes), "did you mean 'join'");

  rw_rule rule;
  CHECK(rw_graph_apply(graph, NULL) && *calls > 0);
  CHECK(was(engine, rw_graph_emit(graph, "expr", NULL), "(join<key=7> $a $b $b)\n"));
  CHECK(rw_rule_count(engine) == 3 && rw_rule_get(engine, 0, &rule));
  CHECK(same(rule.name, "single") && same(rule.file, "own.lua") && rule.line == 2);
  CHECK(rule.stage == RW_COMBINE && rule.fired == 1 && !rule.is_disabled);
  FAILS(rw_rule_get(engine, 3, &rule), "no rule 3");
  CHECK(was(engine, rw_automaton_text(engine, RW_COMBINE, "add"),
            "root is add\n  root.2 = root.1\n    try double (own.lua:3)\n"));
  rw_graph_free(graph);
}

static bool count_finding(void *count, const rw_finding *finding) {
  *(int *)count += !strcmp(finding->kind, "shadowed");
  return true;
}

static void test_diagnosis_and_export(void) {
  rw_engine *engine = rw_engine_new(NULL, NULL);
  CHECK(rw_load_text(engine, "two.lua",
                     "return { combine = { { name = 'a', '(add $x 0)', '$x' }, { name = 'b', '(add "
                     "$y 0)', '$y' } } }"));
  int shadowed = 0;
  CHECK(rw_lint(engine, count_finding, &shadowed) && shadowed == 1);
  rw_graph *graph = parse(engine, "(add (add $a 0) 1)");
  rw_options options;
  memset(&options, 0, sizeof options);
  options.explain = "a";
  CHECK(rw_graph_apply(graph, &options) && rw_graph_explanation(graph)->fired == 1);
  char *source = rw_export_c(engine, "load_two", NULL);
  CHECK(source && strstr(source, "load_two("));
  rw_text_free(engine, source);
  rw_graph_free(graph);
  rw_engine_free(engine);
}

static void test_errors(rw_engine *engine) {
  FAILS(rw_declare_type(engine, "late"), "before the rules are loaded");
  FAILS(rw_load(engine, NULL, 0), "has its rules already");
  FAILS(rw_graph_read(engine, "no such file.dag"), "no such file.dag: error: cannot read it");
  FAILS(rw_graph_apply(parse(engine, "(add $a"), NULL), "input:1:");
  FAILS(rw_graph_emit(rw_graph_copy(NULL), "dag", NULL), "input:1:");
  CHECK(!rw_load(NULL, NULL, 0) && same(rw_error(NULL), "error: out of memory"));
}

static void test_graph_outliving_its_engine(void) {
  const char *const rules[] = {"arm"};
  rw_engine *engine = rw_engine_new(NULL, NULL);
  CHECK(rw_load(engine, rules, 1) && rw_has_target(engine));
  rw_graph *graph = parse(engine, "(add $a (shl $b 2))");
  rw_engine_free(engine);
  char *assembly = rw_graph_apply(graph, NULL) ? rw_graph_emit(graph, "asm", NULL) : NULL;
  CHECK(assembly && strstr(assembly, "add r0, r0, r1, lsl #2"));
  rw_text_free(engine, assembly);
  rw_graph_free(graph);
}

int main(void) {
  int calls = 0;
  rw_engine *engine = new_engine(&calls);
  CHECK(!rw_has_target(engine));
  test_building_and_walking(engine);
  test_stages(engine);
  test_own_operators(engine, &calls);
  test_errors(engine);
  rw_engine_free(engine);
  test_graph_outliving_its_engine();
  test_diagnosis_and_export();
  return 0;
}
