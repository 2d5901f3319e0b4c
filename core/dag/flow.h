/* Control flow: edges, dominators and loops. All arrays are indexed by block id. */
#ifndef RW_DAG_FLOW_H
#define RW_DAG_FLOW_H

#include "dag/module.h"

enum { NO_BLOCK = -1 };

/* Appends the edges by which the block can be left, in order. One node may appear twice. */
void block_edges(const Function *function, uint32_t block, Pool *pool, ValueList *edges);

/* Whether some block ends with this operator. */
bool function_has_exit(const Function *function, OpId op);

/* Removes the block's last effect, and returns the block in which to go on: this one, or a new one
 * if a conditional branch came before. */
uint32_t block_reopen(Function *function, uint32_t block);

/* Sets `function->order`, whose first block must be the entry: drops the blocks that cannot be
 * reached, and keeps the order of the rest if each follows its dominators. The label of a
 * dropped block becomes an alias of the function, since data may still hold it. */
void function_order_blocks(Function *function);

typedef struct FlowBlock {
  IdList successors, predecessors; /* one entry for each edge */
  uint32_t dominator;              /* the immediate one; the entry's is itself */
  uint32_t dominator_depth;
  uint32_t enter, leave; /* its interval in a walk of the dominator tree */
  uint32_t loop;         /* the header of the innermost natural loop that holds it, or NO_BLOCK */
  uint32_t outer_loop;   /* of a header: the header of the loop around its own, or NO_BLOCK */
  uint32_t loop_depth;
} FlowBlock;

typedef struct Flow {
  FlowBlock *blocks;
  IdList reverse_postorder; /* of the blocks that can be reached */
} Flow;

/* Takes near-linear time, and does not need `order` to be valid beyond its first block. */
Flow flow_analyze(const Function *function, Pool *pool);

static inline bool flow_dominates(const Flow *flow, uint32_t a, uint32_t b) {
  return flow->blocks[a].enter <= flow->blocks[b].enter &&
         flow->blocks[b].leave <= flow->blocks[a].leave;
}

#endif
