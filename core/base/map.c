#include "base/map.h"

/* Keys are stored plus one, so that zeroed entries are free. */
static MapEntry *probe(const Map *map, uint64_t stored_key) {
  for (uint64_t slot = hash_mix(0, stored_key);; slot++) {
    MapEntry *entry = &map->entries[slot & (map->capacity - 1)];
    if (entry->key == stored_key || !entry->key) return entry;
  }
}

static void grow(Pool *pool, Map *map) {
  Map grown = {.count = map->count, .capacity = MAX(16, 2 * map->capacity)};
  grown.entries = NEW_ARRAY(pool, MapEntry, grown.capacity);
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->entries[i].key) *probe(&grown, map->entries[i].key) = map->entries[i];
  pool_release(pool, map->entries, map->capacity * sizeof(MapEntry));
  *map = grown;
}

MapEntry map_get(const Map *map, uint64_t key) {
  return map->count ? *probe(map, key + 1) : (MapEntry){0};
}

MapEntry *map_entry(Pool *pool, Map *map, uint64_t key) {
  if (2 * map->count >= map->capacity) grow(pool, map);
  MapEntry *entry = probe(map, key + 1);
  map->count += !entry->key;
  entry->key = key + 1;
  return entry;
}
