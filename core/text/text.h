/* Modules as text: the `.dag` reader and the writers. */
#ifndef RW_TEXT_TEXT_H
#define RW_TEXT_TEXT_H

#include "dag/module.h"

/* Fills an empty module from its `source`, in any of the three forms, and checks it. */
void read_dag(Module *module);

/* Reads the expression that starts at byte `offset` of the module's source and runs to its end. */
void read_expression(Module *module, size_t offset);

void write_dag(Text *out, const Module *module);
void write_expression(Text *out, const Module *module);
void write_json(Text *out, const Module *module);
void write_dot(Text *out, const Module *module);

/* Adds a value in pattern notation, for messages and traces. Nodes more than `depth` levels down
 * are shown by their ids. */
void write_value(Text *out, const Graph *graph, Value value, unsigned depth);
/* Adds an attribute as patterns spell it. */
void write_attr(Text *out, const Engine *engine, Attr attr);

#endif
