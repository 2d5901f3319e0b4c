/* Turns node lines, operands first, into a function's graph. Chains are dropped: effects are
 * listed in the order in which they are built. */
#ifndef RW_TEXT_BUILD_H
#define RW_TEXT_BUILD_H

#include "text/attribute.h"
#include "text/line.h"

enum { MAX_ARGUMENTS = 1 << 20 };

/* What an operator's name is to the reader. */
typedef enum Role {
  ROLE_OPERATOR = 1,
  ROLE_COND_CODE,
  ROLE_MARKER, /* a leaf whose type `ch` is no chain */
  ROLE_CHAIN,  /* it only starts or joins chains */
  ROLE_COPY_FROM_REGISTER,
  ROLE_COPY_TO_REGISTER,
} Role;

typedef struct NameInfo {
  uint8_t role, cond_code;
  OpId op;
} NameInfo;

/* What an id stands for. Its results are those of `node`, with a chain put in at `chain_index`. */
typedef struct Binding {
  Value node;
  uint16_t chain_index;
  uint16_t used; /* a bit for each result of the node; the last also for those above it */
} Binding;

enum { NO_CHAIN = UINT16_MAX, ONLY_CHAINS = UINT16_MAX - 1 };

typedef struct Builder {
  Scanner *scanner;
  LineStore store;
  VEC(NameInfo) names; /* by Symbol */
  /* In a dump, a node that does not fit its operator becomes opaque. Elsewhere it is an error. */
  bool is_dump;

  Function *function;
  uint32_t block;
  VEC(Binding) bindings; /* in the order of definition, from 1 */
  IdList near_ids;       /* the bindings of small ids */
  Map far_ids, effect_leaves;
  ParameterList arguments; /* as far as known; TYPE_NONE for one that was not seen */
  Term farthest_edge;      /* its `start` is NULL if there is no edge */
  ValueList values;
} Builder;

NameInfo builder_name(Builder *builder, Symbol name);
/* Starts on the entry block of a function that has none, and forgets all ids. */
void builder_start(Builder *builder, Function *function);
void builder_bind(Builder *builder, const NodeLine *line, Value node, uint16_t chain_index);
Value builder_argument(Builder *builder, const char *at, uint32_t index, Type type);
/* Sets `values` to the operands of a line, and returns whether it has a chain beside them. */
bool builder_resolve(Builder *builder, const Term *terms, uint32_t count);
void build_line(Builder *builder, const NodeLine *line);
/* Reads the line at the scanner, builds it and keeps nothing of its text. */
void build_next_line(Builder *builder);

bool builder_block_has_ended(const Builder *builder);
/* Ends the block with a `ret` of `values`. */
void builder_return(Builder *builder);
/* Sets `values` to the results that nothing uses. In a dump, only of nodes that are not used. */
void builder_find_unused(Builder *builder);
/* Gives a function of one block the signature that its `arg` and `ret` nodes imply. */
void builder_infer_signature(Builder *builder);

/* Makes the node of a head on `count` values, and lists it if it is an effect (operator.c). */
Binding build_node(Builder *builder, const Head *head, Value *operands, uint32_t count,
                   bool has_chain);

#endif
