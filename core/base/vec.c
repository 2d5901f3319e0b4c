#include "base/vec.h"

void *vec_grow(Pool *pool, void *items, uint32_t *capacity, size_t wanted, size_t item_size) {
  if (wanted > UINT32_MAX) fail(pool->context, "a table needs more than 2^32 entries");
  size_t grown = MIN(MAX(MAX(wanted, item_size <= 8 ? 8 : 4), 2 * (size_t)*capacity), UINT32_MAX);
  items = pool_grow(pool, items, *capacity * item_size, grown * item_size);
  *capacity = (uint32_t)grown;
  return items;
}
