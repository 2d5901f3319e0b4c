/* Building nodes for a host, with the names and the type inference of expressions. */
#ifndef RW_MATCH_EXPRESSION_H
#define RW_MATCH_EXPRESSION_H

#include "match/host.h"

/* As the arguments of rw_make. An integer operand gets the type that inference gives it. */
typedef struct Template {
  const char *op, *type;
  const HostValue *operands;
  uint32_t count;
} Template;

/* A template is compiled once for each list of operand types. Its effects are not listed. */
Value graph_make_from(Graph *graph, Template template);

/* Ends a function of one block, and sets the results in its signature. */
void function_return(Function *function, const Value *values, uint32_t count);

#endif
