/* Automata as indented text, for people. */
#ifndef RW_MATCH_OUTLINE_H
#define RW_MATCH_OUTLINE_H

#include "match/scope.h"

/* Adds the tests under each root operator, or under the one named `root` if that is not NULL. */
void automaton_outline(Text *out, Engine *engine, Stage stage, const char *root);

#endif
