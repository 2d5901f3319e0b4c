/* Memory operands in LLVM's notation, without the angle brackets around them:
 *     (volatile load (s8) from %ir.p, align 2), sext from i8, <post-inc>
 * The notations of earlier releases are read too. */
#ifndef RW_TEXT_MEMORY_H
#define RW_TEXT_MEMORY_H

#include "text/scan.h"

/* The type of what a node loads or stores, as it is outside memory. Either of the types of its
 * first operand and first result may be TYPE_NONE. */
Type accessed_type(const Op *op, Type first_operand, Type first_result);
Type node_accessed_type(const Graph *graph, Value node);
/* The alignment that goes without saying. */
uint32_t natural_alignment(uint32_t bytes);

/* Sets `*decrements` if the offset of an indexed access is to be subtracted. */
MemoryAccess read_memory_operand(Scanner *scanner, const Op *op, Type accessed, bool *decrements);
void write_memory_operand(Text *out, const Graph *graph, Value node);

#endif
