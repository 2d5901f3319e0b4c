/* What the files that `rewrite export-c` writes need of the core. Nothing else should include this:
 * it changes with the core, and rw_load_export refuses a file that was written for another. */
#ifndef RW_REWRITE_EXPORT_H
#define RW_REWRITE_EXPORT_H

#include "rewrite.h"

#define RW_EXPORT_FORMAT 1

#ifdef __cplusplus
extern "C" {
#endif

/* Automata */

/* A view of the core's node, which checks that the two agree. */
typedef struct __attribute__((may_alias)) rw_node {
  uint16_t op, type, flags;
  uint8_t inline_count, result_count;
  uint32_t attrs, words[3], reserved[2];
} rw_node;

/* One run of an automaton, which collects the ranks of the variants whose structure fits. */
typedef struct rw_search {
  const rw_node *nodes;
  const uint32_t *spilled;
  uint32_t *ranks, count;
} rw_search;

static inline unsigned rw_node_op(const rw_search *s, uint32_t node) {
  return s->nodes[node].op;
}

static inline unsigned rw_node_type(const rw_search *s, uint32_t node, uint32_t result) {
  return s->nodes[node + result].type;
}

static inline unsigned rw_node_result_count(const rw_search *s, uint32_t node) {
  return s->nodes[node].result_count;
}

static inline bool rw_node_has_flags(const rw_search *s, uint32_t node, unsigned flags) {
  return (s->nodes[node].flags & flags) == flags;
}

static inline uint32_t rw_node_operand_count(const rw_search *s, uint32_t node) {
  const rw_node *at = &s->nodes[node];
  return at->inline_count <= 3 ? at->inline_count : at->words[1];
}

static inline uint32_t rw_node_operand(const rw_search *s, uint32_t node, uint32_t index) {
  const rw_node *at = &s->nodes[node];
  return (at->inline_count <= 3 ? at->words : s->spilled + at->words[0])[index];
}

static inline int64_t rw_node_integer(const rw_search *s, uint32_t node) {
  return (int64_t)((uint64_t)s->nodes[node].words[2] << 32 | s->nodes[node].words[1]);
}

/* Whether it is a constant that rw_node_integer does not give in full. */
RW_API bool rw_node_is_wide(const rw_search *s, uint32_t node);
/* Equal attributes have equal ids. */
RW_API uint32_t rw_node_attribute(const rw_search *s, uint32_t node, uint32_t index);
/* Its place, from 1, among the export's `attributes`; 0 if it is none of them. */
RW_API uint32_t rw_node_attribute_number(const rw_search *s, uint32_t node, uint32_t index);

static inline void rw_accept(rw_search *s, uint32_t rank) {
  uint32_t place = s->count++;
  for (; place && s->ranks[place - 1] > rank; place--) s->ranks[place] = s->ranks[place - 1];
  s->ranks[place] = rank;
}

/* Tables. They refer to each other by index, so that they need no relocation. */

typedef struct rw_export_string {
  uint32_t offset, length; /* in `text`, where a NUL follows it */
} rw_export_string;

/* A value of a rule file, or an attribute. A table's items, and then its fields, follow it. */
typedef struct rw_export_datum {
  uint32_t kind, field_count, key;
  int64_t value; /* an integer, a string, or how many items and fields there are */
} rw_export_datum;

typedef struct rw_export_token {
  uint32_t kind, start, end;
} rw_export_token;

/* A pattern or a condition as the parser read it. They are sorted by length, text and grammar. */
typedef struct rw_export_parse {
  uint32_t string, grammar, first_token, token_count;
} rw_export_parse;

typedef struct rw_export_file {
  uint32_t name, table, first_include, include_count;
} rw_export_file;

typedef struct rw_export_rule {
  uint32_t name, file;
  uint32_t source, line; /* where it was written, which `file` may have imported */
  uint32_t record;       /* in `data`; 0 for the pattern of an instruction */
  rw_stage stage;
  bool is_disabled;
} rw_export_rule;

typedef struct rw_export_variant {
  uint32_t rule, root_op;
  uint64_t shape; /* tells it from the rule's other variants */
} rw_export_variant;

typedef struct rw_export_op {
  uint32_t id, name;
} rw_export_op;

typedef struct rw_export_automaton {
  void (*run)(rw_search *s, uint32_t root);
  const rw_export_variant *variants; /* by rank */
  uint32_t variant_count;
  bool counts_uses, has_effects;
} rw_export_automaton;

typedef struct rw_export {
  uint32_t format;     /* these two stay first */
  const char *version; /* of the program that wrote it */
  const char *text;
  const rw_export_string *strings;
  const rw_export_datum *data, *attributes;
  const rw_export_token *tokens;
  const rw_export_parse *parses;
  const rw_export_file *files; /* the last holds the meanings of the generic operators */
  const uint32_t *includes, *types;
  const rw_export_op *ops; /* those that the automata name */
  const rw_export_rule *rules;
  uint32_t string_count, attribute_count, parse_count, file_count, type_count, op_count, rule_count;
  uint32_t most_terms, most_types, features;
  rw_export_automaton automata[4]; /* by rw_stage */
} rw_export;

/* As rw_load. The export must outlive the engine, and may serve many at once. */
RW_API bool rw_load_export(rw_engine *engine, const rw_export *exported);

#ifdef __cplusplus
}
#endif

#endif
