/* The naive matcher: one variant at a time, straight from its terms, with no automaton. It says why
 * a rule does not match, and is the oracle that the automata are tested against. */
#ifndef RW_MATCH_EXPLAIN_H
#define RW_MATCH_EXPLAIN_H

#include "match/match.h"

typedef struct Attempt {
  const Variant *variant;
  bool holds;
  uint32_t passed; /* how many of its tests */
} Attempt;

/* Tries the variant on `root`, binding `match` to it. If it fails and `why` is given, says why. */
Attempt match_naively(Match *match, const Variant *variant, Value root, Text *why);

/* Adds two lines for each of the rules, at most `limit`, that come nearest to matching `root`.
 * `last_word` is asked about one that matches, with `match` bound to it. Returns how many. */
uint32_t explain_nearest(Text *out, Match *match, Value root, uint32_t limit,
                         const char *(*last_word)(void *data), void *data);

#endif
