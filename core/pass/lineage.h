/* Noting which rules made a node; see Descent in dag/module.h. */
#ifndef RW_PASS_LINEAGE_H
#define RW_PASS_LINEAGE_H

#include "match/match.h"

/* Marks the nodes from `first_new` on as made by the rule that `match` holds. */
void lineage_note(const Match *match, Value first_new);

#endif
