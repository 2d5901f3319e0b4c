/* The readers that read_dag chooses between. */
#ifndef RW_TEXT_READ_H
#define RW_TEXT_READ_H

#include "text/build.h"

/* Whether a module's first statement starts here. */
bool starts_module(Scanner scanner);
void read_module(Builder *builder, Module *module);

/* Reads every DAG in a log, and returns false if it has none. If `in_comments`, a `;` is a prefix
 * like any other. */
bool read_dumps(Builder *builder, Module *module, bool in_comments);

#endif
