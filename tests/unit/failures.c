/* Allocations fail in turn, and rule files raise errors. Each must end in a message and leak
 * nothing. Without an argument the allocations are sampled; `failures all` fails every one. */
#include <rewrite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Heap {
  long requests, live;
  long fails_at; /* the first request to fail, counted from 1; 0 for none */
  bool recovers; /* only that one fails */
} Heap;

static void *allocate(void *data, void *block, size_t size) {
  Heap *heap = data;
  if (!size) {
    heap->live -= block != NULL;
    free(block);
    return NULL;
  }
  heap->requests++;
  if (heap->fails_at && heap->requests >= heap->fails_at &&
      (heap->requests == heap->fails_at || !heap->recovers))
    return NULL;
  heap->live += !block;
  return realloc(block, size);
}

static void require(bool holds, const char *what, const Heap *heap, const char *detail) {
  if (holds) return;
  fprintf(stderr, "failing request %ld%s: %s: %s\n", heap->fails_at,
          heap->recovers ? "" : " and all later", what, detail);
  exit(1);
}

static const char small_rules[] =
    "return { immediates = { small = function(v) return v < 9 end }, combine = {\n"
    "  { '(mul $x small:$c)', function(m, f) return f:node('(shl $1 3)', m.x) end,\n"
    "    when = function(m) return m.c == 8 and #tostring(m.x) > 0 end },\n"
    "  { '(add $x 0)', '$x' } } }";

static rw_engine *load(Heap *heap, const char *rules) {
  rw_engine *engine = rw_engine_new(allocate, heap);
  if (engine && rw_declare_type(engine, "row") &&
      rw_declare_op(engine, "join", "row... -> row", 0, "key") &&
      rw_load_text(engine, "rules.lua", rules))
    return engine;
  require(heap->fails_at && strstr(rw_error(engine), "memory"), "loading", heap, rw_error(engine));
  rw_engine_free(engine);
  return NULL;
}

static bool go_on(void *data, const rw_match *match) {
  (void)data;
  return match->binding_count > 0;
}

static rw_graph *build(rw_engine *engine) {
  rw_graph *graph = rw_graph_new(engine);
  rw_function *function = rw_function_new(graph, "f");
  rw_value operands[] = {rw_make_argument(function, "i32"), rw_make_constant(function, "i32", 8)};
  rw_value product = rw_make(function, "mul", NULL, operands, 2);
  rw_query query = {"(mul $x imm:$c)", "c > 1"};
  if (rw_value_match(product, &query, go_on, NULL) && rw_make_return(function, &product, 1))
    return graph;
  rw_graph_free(graph);
  return NULL;
}

static rw_graph *parse(rw_engine *engine) {
  static const char text[] = "(store (sdiv (mul (add i64:$a 0) 8) (sextloadi8 $p)) $q)";
  return rw_graph_parse(engine, "input", text, strlen(text));
}

static rw_graph *read_file(rw_engine *engine) {
  return rw_graph_read(engine, "examples/input.dag");
}

typedef struct Job {
  rw_graph *(*make)(rw_engine *engine);
  const char *form; /* NULL to interpret it */
} Job;

static char *work(rw_engine *engine, Job job) {
  rw_graph *original = job.make(engine);
  rw_graph *graph = rw_graph_copy(original);
  char *text = NULL;
  if (rw_graph_apply(graph, NULL))
    text = job.form ? rw_graph_emit(graph, job.form, NULL)
                    : rw_graph_run(graph, &(rw_run){NULL, (const char *[]){"5"}, 1});
  rw_graph_free(original);
  rw_graph_free(graph);
  return text;
}

/* Lua tries again after collecting garbage, so one failure alone may pass unnoticed. */
static void fail_while_loading(const char *rules, long samples) {
  Heap whole = {0};
  rw_engine_free(load(&whole, rules));
  for (long at = 1, turn = 0; at <= whole.requests; at += whole.requests / samples + 1, turn++) {
    Heap heap = {.fails_at = at, .recovers = turn % 2};
    rw_engine_free(load(&heap, rules));
    require(!heap.live, "loading", &heap, "it leaked");
  }
}

/* One engine meets every failure, and must then still give what a new engine gives. */
static void fail_while_working(const char *rules, Job job, long samples) {
  Heap plenty = {0};
  rw_engine *reference = load(&plenty, rules);
  long before = plenty.requests;
  char *expected = work(reference, job);
  require(expected, "working", &plenty, rw_error(reference));
  long needed = plenty.requests - before;

  Heap heap = {0};
  rw_engine *engine = load(&heap, rules);
  for (long at = 1, stride = needed / samples + 1; at <= needed + stride; at += stride) {
    for (int recovers = 0; recovers < 2; recovers++) {
      heap = (Heap){0, heap.live, at, recovers};
      char *text = work(engine, job);
      require(text ? !strcmp(text, expected) : at <= needed && strstr(rw_error(engine), "memory"),
              job.form ? job.form : "running", &heap, text ? text : rw_error(engine));
      rw_text_free(engine, text);
    }
  }
  rw_engine_free(engine);
  require(!heap.live, "working", &heap, "it leaked");
  rw_text_free(reference, expected);
  rw_engine_free(reference);
}

static void raise_errors(void) {
  static const char *const cases[][2] = {
      {"return {", "near <eof>"},
      {"error 'on purpose'", "on purpose"},
      {"error {}", "table"},
      {"local function f() return 1 + f() end f()", "stack overflow"},
      {"coroutine.yield()", "yield"},
      {"return { combine = { { '(mul $x', '$x' } } }", "expected ')'"},
      {"return { combine = { { '(mul $x $y)', function() error 'late' end } } }", "late"},
      {"return { combine = { { '(mul $x $y)', '$x', when = function() error {} end } } }", "error"},
      {"local kept return { combine = { { '(mul $x $y)', function(m) kept = m.x end },\n"
       "  { '(mul $x $y)', function() return kept end } } }",
       "gone"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Heap heap = {0};
    rw_engine *engine = rw_engine_new(allocate, &heap);
    bool is_done =
        rw_load_text(engine, "rules.lua", cases[i][0]) && work(engine, (Job){build, "dag"});
    require(!is_done && strstr(rw_error(engine), cases[i][1]), cases[i][0], &heap,
            rw_error(engine));
    rw_engine_free(engine);
    require(!heap.live, cases[i][0], &heap, "it leaked");
  }
}

int main(int count, char **arguments) {
  static const char arm[] = "return { include = { 'arm' } }";
  static const char *const forms[] = {"dag", "expr", "json", "dot", NULL};
  long scale = count > 1 && !strcmp(arguments[1], "all") ? 1000000 : 1;
  raise_errors();
  fail_while_loading(small_rules, 150 * scale);
  fail_while_loading(arm, 20 * scale);
  for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
    fail_while_working(small_rules, (Job){build, forms[i]}, 500 * scale);
  fail_while_working(arm, (Job){parse, "asm"}, 500 * scale);
  fail_while_working(arm, (Job){read_file, "asm"}, 500 * scale);
  return 0;
}
