/* Watching one rule while the others run, to say why it did not fire. */
#ifndef RW_PASS_WATCH_H
#define RW_PASS_WATCH_H

#include "match/match.h"

typedef struct Watch Watch;
struct Rewriter;

/* Watches the rules of that name, or else those that make that instruction, and fills
 * `module->explanation`. Fails if there is none. */
Watch *watch_new(Module *module, const char *name, Pool *pool);

/* Does the work of rewriter_try, and notes how the watched rules fared on the node. */
bool watch_try(Watch *watch, struct Rewriter *rewriter, Value node);
/* Says that a rule matched the node at hand but was not applied. */
void watch_refusal(Watch *watch, const Rule *rule, const char *reason);

#endif
