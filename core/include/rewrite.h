/* rewrite: a pattern rewriting engine for compiler DAGs.
 *
 * An engine holds one rule set; graphs belong to the engine that made them. Nothing here prints,
 * exits or keeps global state. One engine and its graphs are for one thread at a time.
 *
 * A function that fails returns false, NULL or a value whose `function` is NULL, and rw_error says
 * why. Such a graph, function or value may be passed on to any function that can fail, which then
 * fails with the same message, so a run of calls needs one check at its end. */
#ifndef RW_REWRITE_H
#define RW_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RW_VERSION "0.1.0"

#define RW_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rw_engine rw_engine;
/* Functions, each a DAG, and global data. */
typedef struct rw_graph rw_graph;
/* Lives as long as its graph. */
typedef struct rw_function rw_function;

/* One result of one node. It is valid until its graph is freed or has rules applied to it. */
typedef struct rw_value {
  rw_function *function;
  uint32_t id; /* equal values of one function have equal ids */
} rw_value;

typedef enum rw_stage { RW_READ, RW_COMBINE, RW_LOWER, RW_SELECT } rw_stage;

/* Engines */

/* Acts as realloc, and as free when `size` is 0. */
typedef void *(*rw_allocator)(void *data, void *block, size_t size);

/* `allocator` may be NULL. Returns NULL if memory runs out. */
RW_API rw_engine *rw_engine_new(rw_allocator allocator, void *data);
/* The engine stays until its last graph is freed too. Takes NULL. */
RW_API void rw_engine_free(rw_engine *engine);
/* The diagnostic of the last call that failed. It is valid until the next failure. Takes NULL. */
RW_API const char *rw_error(const rw_engine *engine);

/* Rules. Declare first, then load once. After a failure here, the engine can only be freed. */

enum {
  RW_COMMUTATIVE = 1,
  RW_ASSOCIATIVE = 2,
  RW_READS = 32,  /* memory */
  RW_WRITES = 64, /* memory, or has another side effect */
  RW_TRAPS = 128, /* is undefined on some operands */
};

RW_API bool rw_declare_type(rw_engine *engine, const char *name);
/* `signature` is as in a rule file, such as "T, T -> T"; `attributes` is space-separated or NULL.
 */
RW_API bool rw_declare_op(rw_engine *engine, const char *name, const char *signature,
                          unsigned properties, const char *attributes);

/* It may inspect its arguments, but not build or apply anything. */
typedef bool (*rw_predicate)(void *data, const rw_value *arguments);
/* Lets conditions call `name` on one to four bindings. */
RW_API bool rw_declare_predicate(rw_engine *engine, const char *name, unsigned arity,
                                 rw_predicate predicate, void *data);

/* Loads rule files, each a path or the name of a shipped set. Each includes those before it. With
 * none, it loads the standard fragments alone. Rule files are programs, and are run. */
RW_API bool rw_load(rw_engine *engine, const char *const *rules, size_t count);
/* Loads one rule file from memory. */
RW_API bool rw_load_text(rw_engine *engine, const char *name, const char *lua);
/* Takes "+a,-b", which overrides both the defaults and what an input asks for. */
RW_API bool rw_set_features(rw_engine *engine, const char *features);
RW_API bool rw_has_target(const rw_engine *engine);

/* Returns the loaded rules as a C file, which defines a function `name` like the one below, or if
 * `name` is NULL that one. Fails if they hold a Lua function. Free it with rw_text_free. */
RW_API char *rw_export_c(rw_engine *engine, const char *name, size_t *length);
/* As rw_load, but with no Lua. It is defined by that file, and not by the library. */
bool rw_load_exported(rw_engine *engine);

typedef struct rw_rule {
  const char *name, *file;
  uint32_t line; /* 0 if it came from no file */
  rw_stage stage;
  bool is_disabled;
  uint64_t fired; /* since it was loaded */
} rw_rule;

RW_API size_t rw_rule_count(const rw_engine *engine);
RW_API bool rw_rule_get(rw_engine *engine, size_t index, rw_rule *rule);
/* The tests by which a stage finds its rules, for people to read: all, or with `root` those under
 * that operator. Free it with rw_text_free. */
RW_API char *rw_automaton_text(rw_engine *engine, rw_stage stage, const char *root);

/* Graphs */

/* Reads `.dag` text, or LLVM IR if `name` ends in ".ll" or ".bc". */
RW_API rw_graph *rw_graph_parse(rw_engine *engine, const char *name, const char *bytes,
                                size_t length);
/* The same from a file; "-" is `.dag` text on standard input. */
RW_API rw_graph *rw_graph_read(rw_engine *engine, const char *path);
RW_API rw_graph *rw_graph_new(rw_engine *engine);
RW_API rw_graph *rw_graph_copy(const rw_graph *graph);
/* Takes NULL. */
RW_API void rw_graph_free(rw_graph *graph);
RW_API rw_stage rw_graph_stage(const rw_graph *graph);

typedef struct rw_rewrite {
  size_t rule;     /* for rw_rule_get */
  rw_value before; /* the root that matched */
  rw_value after;  /* its first result or last effect; `function` is NULL if it was deleted */
} rw_rewrite;

/* Zeroed options run every stage, without limit. */
typedef struct rw_options {
  rw_stage skip_from; /* the first stage that is not to run, if not RW_READ */
  bool has_limit;
  uint64_t max_rewrites; /* in `combine` */
  /* Called after each rewrite. Returning false fails the run. It may inspect the values. */
  bool (*on_rewrite)(void *data, const rw_rewrite *rewrite);
  void *data;
  const volatile int *interrupt; /* fails the run once it is not 0 */
  bool record; /* keeps each stage and rewrite for "html"; a copy of the graph starts afresh */
  const char *explain; /* the name of a rule to watch; see rw_graph_explanation */
  bool annotate;       /* "asm" and "dag" will say which rules made each instruction */
  bool cheapest_cover; /* select by the instructions' costs, not by the first match */
} rw_options;

/* Applies the rules in place, from the stage that the graph has reached. `options` may be NULL.
 * After a failure, the graph can only be freed. */
RW_API bool rw_graph_apply(rw_graph *graph, const rw_options *options);

/* Returns the graph as "asm", "dag", "expr", "json", "dot" or "html". Free it with rw_text_free. */
RW_API char *rw_graph_emit(rw_graph *graph, const char *form, size_t *length);
/* Takes NULL. The engine must still be alive, or have a graph. */
RW_API void rw_text_free(rw_engine *engine, char *text);

/* Zeroed, it runs the only function, or `main`, with no arguments and no limit. */
typedef struct rw_run {
  const char *function;
  const char *const *arguments; /* as `rewrite run` takes them */
  size_t argument_count;
  uint64_t max_steps;
  void (*write)(void *data, const char *bytes, size_t length); /* gets what the program prints */
  void *data;
  const volatile int *interrupt; /* fails the run once it is not 0 */
  bool has_exited;               /* is set, with `status`, if the program called `exit` */
  int status;
} rw_run;

/* Interprets the graph, and returns a line for each result. Free it with rw_text_free. Undefined
 * behaviour is a failure. */
RW_API char *rw_graph_run(const rw_graph *graph, rw_run *run);

typedef struct rw_stats {
  double stage_ms[4]; /* by rw_stage */
  double schedule_ms, allocate_ms, emit_ms;
  uint64_t rewrites[4];
} rw_stats;

/* What has been spent on the graph, and on those that it was copied from. */
RW_API rw_stats rw_graph_stats(const rw_graph *graph);

/* Diagnosing rules */

enum { RW_MAX_MISSES = 5 };

/* A node on which the watched rule did not fire. */
typedef struct rw_miss {
  size_t rule; /* a name may stand for several */
  const char *function;
  uint32_t line; /* in the input, or 0 */
  const char *node, *reason;
} rw_miss;

typedef struct rw_explanation {
  size_t rule;      /* for rw_rule_get */
  const char *root; /* the operator that its pattern starts with */
  uint64_t tried, fired;
  uint64_t matches_in_input; /* before any rule was applied */
  size_t miss_count;
  rw_miss misses[RW_MAX_MISSES]; /* the nearest first */
} rw_explanation;

/* How the rule that rw_options.explain named fared, even if the run failed; or NULL. */
RW_API const rw_explanation *rw_graph_explanation(const rw_graph *graph);

typedef struct rw_finding {
  const char *kind; /* "shadowed", "impossible", "loop", "tie", "unused" or "gap" */
  bool is_error;
  const char *rule; /* or NULL */
  const char *file;
  uint32_t line;
  const char *message;
  const char *input;      /* an expression that shows it, or NULL */
  const char *diagnostic; /* all of it, as the command line prints it */
} rw_finding;

/* Visits what lint finds; returning false fails the call. A finding lasts for its visit. */
RW_API bool rw_lint(rw_engine *engine, bool (*visit)(void *data, const rw_finding *finding),
                    void *data);

/* Building. A new function is one block: make its arguments and nodes, then return. */

RW_API rw_function *rw_function_new(rw_graph *graph, const char *name);
/* Adds the function's next argument. */
RW_API rw_value rw_make_argument(rw_function *function, const char *type);
/* An integer, cut to its type, or the bits of a float. */
RW_API rw_value rw_make_constant(rw_function *function, const char *type, int64_t value);
/* `op` is an operator, fragment or instruction with any attributes and flags, as in "add nsw" or
 * "concat<axis=1>"; or a whole expression over $1, $2 and so on. `type` is that of the result, or
 * NULL to infer it. Side effects happen in the order in which they are made. */
RW_API rw_value rw_make(rw_function *function, const char *op, const char *type,
                        const rw_value *operands, size_t count);
RW_API bool rw_make_return(rw_function *function, const rw_value *values, size_t count);

/* Walking. Strings live as long as the engine. An index past the end gives NULL or no value, and
 * no value has no operator, operands or results. */

RW_API size_t rw_function_count(const rw_graph *graph);
RW_API rw_function *rw_function_get(const rw_graph *graph, size_t index);
RW_API const char *rw_function_name(const rw_function *function);
/* Visits every live node, operands first, until `visit` returns false. The last is a return or
 * another end of a block. `visit` must not change the graph. */
RW_API bool rw_function_walk(rw_function *function, bool (*visit)(void *data, rw_value node),
                             void *data);

/* The operator of the value's node, as patterns name it. */
RW_API const char *rw_value_op(rw_value value);
RW_API const char *rw_value_type(rw_value value);
RW_API size_t rw_value_operand_count(rw_value value);
RW_API rw_value rw_value_operand(rw_value value, size_t index);
/* Which result of its node the value is; how many there are; another of them. */
RW_API size_t rw_value_index(rw_value value);
RW_API size_t rw_value_result_count(rw_value value);
RW_API rw_value rw_value_result(rw_value value, size_t index);
/* What a leaf holds: a constant, sign-extended, or the number of an argument, and so on. Returns
 * false for other nodes, and for a constant that needs more than 64 bits. */
RW_API bool rw_value_integer(rw_value value, int64_t *integer);
/* Takes a flag such as "nsw". */
RW_API bool rw_value_has_flag(rw_value value, const char *name);
/* An attribute as patterns spell it, or NULL if it is absent. */
RW_API const char *rw_value_attribute(rw_value value, const char *name);
/* The value as an expression, `depth` levels deep. Free it with rw_text_free. */
RW_API char *rw_value_text(rw_value value, unsigned depth);

/* Matching, which changes nothing. It needs loaded rules, if only the standard fragments. */

typedef struct rw_query {
  const char *pattern, *when; /* as in a rule; `when` may be NULL */
  rw_stage stage;             /* if there is no pattern: whose rules to match */
} rw_query;

typedef struct rw_binding {
  const char *name;       /* without its `$` */
  const rw_value *values; /* one; for `$xs...` any number; for an attribute none */
  size_t count;
  const char *attribute; /* as patterns spell it, or NULL */
} rw_binding;

/* It is valid during the visit. */
typedef struct rw_match {
  rw_value root;
  size_t rule;                /* of a stage: for rw_rule_get */
  const rw_binding *bindings; /* of a pattern: its names, and `root` */
  size_t binding_count;
} rw_match;

/* Returns whether to go on. It must not change the graph. */
typedef bool (*rw_match_visitor)(void *data, const rw_match *match);

/* Visits the pattern's match with this root, if there is one; or each of the stage's rules whose
 * pattern and conditions hold there, in the order in which they are tried. */
RW_API bool rw_value_match(rw_value value, const rw_query *query, rw_match_visitor visit,
                           void *data);
/* The same at every live node, operands first. */
RW_API bool rw_function_match(rw_function *function, const rw_query *query, rw_match_visitor visit,
                              void *data);

#ifdef __cplusplus
}
#endif

#endif
