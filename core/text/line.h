/* The syntax of one node line, in the notation of any release of LLVM. Nothing here knows what an
 * operator means, and payloads are only delimited. */
#ifndef RW_TEXT_LINE_H
#define RW_TEXT_LINE_H

#include "text/scan.h"

/* N for `tN`; for `0x...`, the address with the top bit set. */
typedef uint64_t NodeId;
#define ADDRESS_ID (UINT64_C(1) << 63)

/* Follows the payload of a node that has the name of a known operator, but is not one. */
#define OPAQUE_MARK " [opaque]"

/* A node without its operands. */
typedef struct Head {
  Span text, payload;
  Symbol name, unknown_flags;
  uint32_t first_type, type_count; /* in LineStore.types */
  uint16_t flags;
  bool is_opaque;
} Head;

typedef enum TermKind {
  TERM_REFERENCE, /* to result `number` of `id` */
  TERM_LEAF,      /* `number` in LineStore.leaves */
  TERM_EDGE,      /* to block `id`, with the `number` terms before it as its values */
  /* What a reference to a node that a dump left out is replaced with. */
  TERM_CHAIN,
  TERM_VALUE, /* the Value `number` */
} TermKind;

typedef struct Term {
  TermKind kind;
  uint32_t number;
  NodeId id;
  const char *start;
} Term;

typedef struct NodeLine {
  NodeId id;
  Span text;
  uint32_t line;
  Head head;
  uint32_t first_term, term_count; /* in LineStore.terms */
} NodeLine;

/* The parts of lines that vary in length. */
typedef struct LineStore {
  VEC(Type) types;
  VEC(Head) leaves;
  VEC(Term) terms;
} LineStore;

/* Returns the end of the id that starts here, or NULL if none does. */
const char *parse_id(const char *at, NodeId *id);
/* Reads from the id to the end of the line. */
void read_node_line(Scanner *scanner, LineStore *store, NodeLine *line);

#endif
