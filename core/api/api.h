/* What the files that implement the public header share, with each other and with the binding. */
#ifndef RW_API_API_H
#define RW_API_API_H

#include "match/expression.h"
#include "match/scope.h"
#include "rewrite.h"

/* Opens a public function: from here to API_END, a failure makes it return `failed`. */
#define API_BEGIN(engine, failed)                                                                  \
  Guard guard;                                                                                     \
  if (setjmp(guard_enter(&(engine)->context, &guard)->jump)) return failed
#define API_END(engine) guard_leave(&(engine)->context)

#define NO_VALUE ((rw_value){0})
/* No value, for the reason that rw_error gives. */
extern const rw_value failed_value;

/* Fails if loading rules into the engine has failed. */
void require_sound_engine(Engine *engine);
/* Fails if applying rules to the graph has failed. */
void require_unbroken_graph(const Module *module);
/* Also fails if rules are being applied to it, or a function has yet to return. */
void require_sound_graph(const Module *module);

/* Copies text into memory that rw_text_free takes. */
char *text_export(Engine *engine, Text *text);
/* Adds the graph in the form of that name. */
void graph_write(Module *module, const char *form, Text *out);

/* As patterns spell it. It lives as long as the engine. */
const char *attribute_spelling(Engine *engine, Attr attribute);
/* Returns 0 if the node has no such attribute. */
Attr value_attribute(rw_value value, const char *name);
/* rw_make, for operands that may be integers. */
rw_value function_make(Function *function, Template template);

/* Looks for a file in the folders above the file `start`, nearest first, or if that is NULL above
 * the program or library that holds this code. `names` ends with NULL. Writes the path, in at most
 * PATH_MAX bytes, and returns whether there is one. */
bool find_own_file(const char *start, const char *const *names, char *path);
/* Fills the module from its source, which is LLVM IR. */
void read_llvm(Module *module);

#endif
