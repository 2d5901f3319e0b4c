/* Finds the DAGs in a log, whatever surrounds them or comes before the node on each line. */
#ifndef RW_TEXT_LOG_H
#define RW_TEXT_LOG_H

#include "text/line.h"

typedef enum Layout {
  LAYOUT_WHOLE, /* under "SelectionDAG has N nodes:" */
  LAYOUT_TREE,  /* under "Cannot select:"; the root is first, and chains are not followed */
  LAYOUT_BARE,  /* node lines with no heading */
  LAYOUT_TRACE, /* single nodes after labels such as "Combining:" */
} Layout;

typedef struct Listing {
  Layout layout;
  Symbol function;     /* 0 if the log does not name it */
  VEC(NodeLine) lines; /* one for each id */
  Map places;          /* from an id to 1 + the place of its line */
} Listing;

typedef VEC(Listing) ListingList;

/* Bare lines count only in a log with no heading, and trace lines only if there is nothing else. */
ListingList find_listings(Scanner *scanner, LineStore *store, bool in_comments);

#endif
