#include "base/symbol.h"

#include <string.h>

#include "base/map.h"

static uint32_t hash_bytes(const char *bytes, size_t length) {
  uint64_t hash = length;
  uint64_t word = 0;
  for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = hash_mix(hash, word);
  }
  uint32_t ends[2] = {0}; /* of the last bytes; they may overlap */
  if (length >= sizeof *ends) {
    memcpy(&ends[0], bytes, sizeof *ends);
    memcpy(&ends[1], bytes + length - sizeof *ends, sizeof *ends);
  } else if (length) {
    ends[0] =
        (uint8_t)bytes[0] << 16 | (uint8_t)bytes[length / 2] << 8 | (uint8_t)bytes[length - 1];
  }
  return (uint32_t)hash_mix(hash_mix(hash, (uint64_t)ends[1] << 32 | ends[0]), 0);
}

static Symbol *probe(const Symbols *symbols, Spelling wanted) {
  for (uint32_t slot = wanted.hash;; slot++) {
    Symbol *entry = &symbols->table[slot & (symbols->table_size - 1)];
    const Spelling *found = &symbols->spellings.at[*entry];
    if (!*entry || (found->hash == wanted.hash && found->length == wanted.length &&
                    !memcmp(found->bytes, wanted.bytes, wanted.length)))
      return entry;
  }
}

static void resize_table(Symbols *symbols, uint32_t size) {
  Symbol *table = NEW_ARRAY(symbols->pool, Symbol, size);
  pool_release(symbols->pool, symbols->table, symbols->table_size * sizeof(Symbol));
  symbols->table = table;
  symbols->table_size = size;
  for (Symbol symbol = 1; symbol < symbols->spellings.count; symbol++)
    *probe(symbols, symbols->spellings.at[symbol]) = symbol;
}

void symbols_init(Symbols *symbols, Pool *pool) {
  *symbols = (Symbols){.pool = pool};
  vec_push(pool, &symbols->spellings, (Spelling){.bytes = pool_alloc(pool, 1)});
  resize_table(symbols, 8192);
}

Symbol symbols_intern(Symbols *symbols, const void *bytes, size_t length) {
  if (!length) return 0;
  if (length >= UINT32_MAX) fail(symbols->pool->context, "a string is longer than 4 GiB");
  if (2 * symbols->spellings.count > symbols->table_size)
    resize_table(symbols, 2 * symbols->table_size);
  Spelling spelling = {bytes, (uint32_t)length, hash_bytes(bytes, length)};
  Symbol *entry = probe(symbols, spelling);
  if (*entry) return *entry;
  spelling.bytes = memcpy(pool_alloc(symbols->pool, length + 1), bytes, length);
  vec_push(symbols->pool, &symbols->spellings, spelling);
  return *entry = symbols->spellings.count - 1;
}
