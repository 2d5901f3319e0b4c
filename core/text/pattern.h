/* Nodes in the notation of patterns. */
#ifndef RW_TEXT_PATTERN_H
#define RW_TEXT_PATTERN_H

#include "text/scan.h"

/* Whether the node is spelled out at each use, so that each use has a type of its own. */
bool node_is_literal(const Graph *graph, Value node);
void write_literal(Text *out, const Graph *graph, Value literal);

/* Adds a node's operator or the standard fragment for it, its attributes and its flags. Returns how
 * many of its operands are still to be written. */
uint32_t write_operator(Text *out, const Graph *graph, Value node);

/* The places where an expression must say a type, because inference would give it another. A place
 * is a value, or for a literal, one use of it. */
typedef struct Annotations {
  const Graph *graph;
  uint32_t *first_use; /* by id: the place of the node's first operand */
  struct TypeClass *classes;
} Annotations;

Annotations annotations_find(const Graph *graph, const ValueList *nodes, Pool *pool);
uint32_t annotations_place(const Annotations *annotations, Value user, uint32_t operand);
/* Returns true for the first place that is asked about of those that must have the same type. */
bool annotations_take(Annotations *annotations, uint32_t place);

#endif
