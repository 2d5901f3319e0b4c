/* A hash map from 64-bit keys to 64-bit values. A zeroed map is empty; absent keys read as 0. */
#ifndef RW_BASE_MAP_H
#define RW_BASE_MAP_H

#include "base/context.h"

typedef struct MapEntry {
  uint64_t key;
  union {
    uint64_t value;
    void *pointer;
  };
} MapEntry;

typedef struct Map {
  MapEntry *entries;
  uint32_t count, capacity;
} Map;

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

/* Returns a copy of the key's entry. UINT64_MAX is not a valid key. */
MapEntry map_get(const Map *map, uint64_t key);
/* Returns the key's entry, adding it if need be. It is valid until the next addition. */
MapEntry *map_entry(Pool *pool, Map *map, uint64_t key);

#endif
