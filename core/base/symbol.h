/* Interned byte strings: equal strings have equal ids. Symbol 0 is the empty string. */
#ifndef RW_BASE_SYMBOL_H
#define RW_BASE_SYMBOL_H

#include "base/vec.h"

typedef uint32_t Symbol;

typedef struct Spelling {
  const char *bytes; /* ends in a NUL, is aligned to 8 bytes and never moves */
  uint32_t length, hash;
} Spelling;

typedef struct Symbols {
  Pool *pool;
  VEC(Spelling) spellings;
  Symbol *table;
  uint32_t table_size;
} Symbols;

void symbols_init(Symbols *symbols, Pool *pool);
Symbol symbols_intern(Symbols *symbols, const void *bytes, size_t length);

#endif
