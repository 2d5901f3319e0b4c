/* The tokens of an input expression. Inputs are data, and are read without Lua or LPeg. Their
 * notation is that of results, less computed constants, with `;` comments and no limit on depth. */
#ifndef RW_MATCH_TOKENIZE_H
#define RW_MATCH_TOKENIZE_H

#include "match/syntax.h"

/* Returns the tokens of the one expression that runs from `offset` to the end of the source. */
TokenList tokenize_expression(Engine *engine, Pool *pool, const Source *source, size_t offset);

#endif
