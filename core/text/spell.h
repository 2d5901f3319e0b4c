/* What the writers share: the numbering of nodes, and their spelling in node lines. */
#ifndef RW_TEXT_SPELL_H
#define RW_TEXT_SPELL_H

#include "text/scan.h"

/* It depends on the function's structure alone. */
typedef struct Numbering {
  const Graph *graph;
  ValueList live;   /* in the order of function_postorder */
  uint32_t *nodes;  /* by id, from 1: first the nodes that get lines, then the inline ones */
  uint32_t *blocks; /* by id: the place in the function's order */
  const Function *function;
} Numbering;

Numbering number_function(const Function *function, Pool *pool);

/* Whether the node is written where it is used, and gets no line. */
bool node_is_inline(const Graph *graph, Value node);
/* Whether `ch` is written among the node's types. */
bool node_has_chain(const Graph *graph, Value node);
/* Its place among them, or UINT32_MAX. */
uint32_t node_chain_index(const Graph *graph, Value node);

/* `i32,ch` */
void write_types(Text *out, const Graph *graph, Value node);
/* `load`; of a condition code, `seteq`. */
const char *node_line_name(const Graph *graph, Value node);
/* Each after a space. */
void write_flags(Text *out, const Graph *graph, Value node);
/* What follows the flags: a leaf's value, or the attributes. */
void write_payload(Text *out, const Graph *graph, Value node);

/* Adds text, which a NUL follows, as valid UTF-8. Each ASCII character goes through `escape`. */
void write_escaped(Text *out, const char *bytes, size_t length, void (*escape)(Text *, char));

#endif
