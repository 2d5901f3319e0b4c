/* Finding where a pattern, or the rules of a stage, match. Nothing is rewritten. */
#ifndef RW_MATCH_SEARCH_H
#define RW_MATCH_SEARCH_H

#include "match/match.h"

typedef struct Search {
  rw_query query;
  rw_value where; /* one node, or with an id of 0 every live node of the function */
  /* Gets each match, which has `names` only if it is of a pattern. Returns whether to go on. */
  bool (*found)(void *data, const Match *match, NameList names);
  void *data;
} Search;

/* Reports a pattern, or each rule, at most once for each node. */
void search_run(const Search *search);

#endif
