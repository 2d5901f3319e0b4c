/* Planning the cheapest cover. */
#ifndef RW_PASS_COVER_H
#define RW_PASS_COVER_H

#include "pass/firing.h"

/* Sets `rewriter->plan`. It builds the result of every rule that applies; those not chosen are
 * dead. */
void plan_cheapest_cover(Rewriter *rewriter);

#endif
