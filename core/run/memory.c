#include "run/memory.h"

/* Returns NULL if nothing was ever put in the address's page. */
static inline Page *find_page(Memory *memory, uint64_t address) {
  uint64_t number = address / PAGE_SIZE;
  if (memory->recent.key != number || !memory->recent.pointer)
    memory->recent = (MapEntry){number, .pointer = map_get(&memory->pages, number).pointer};
  return memory->recent.pointer;
}

/* Sets the states of a range and, unless `fill` is negative, its bytes. */
static void set_range(Memory *memory, uint64_t address, uint64_t size, ByteState state, int fill) {
  for (uint64_t length; size; address += length, size -= length) {
    uint64_t offset = address % PAGE_SIZE;
    length = MIN(size, PAGE_SIZE - offset);
    Page *page = find_page(memory, address);
    if (!page) {
      page = NEW(memory->pool, Page);
      map_entry(memory->pool, &memory->pages, address / PAGE_SIZE)->pointer = page;
    }
    memset(page->states + offset, (int)state, length);
    if (fill >= 0) memset(page->bytes + offset, fill, length);
  }
}

void memory_fill(Memory *memory, uint64_t address, uint64_t size, ByteState state, uint8_t fill) {
  set_range(memory, address, size, state, fill);
}

void memory_mark(Memory *memory, uint64_t address, uint64_t size, ByteState state) {
  set_range(memory, address, size, state, -1);
}

static inline bool avoids(Memory *memory, uint64_t address, uint64_t size, ByteState forbidden) {
  for (uint64_t i = 0; i < size; i++) {
    const Page *page = find_page(memory, address + i);
    ByteState state = page ? page->states[(address + i) % PAGE_SIZE] : BYTE_ABSENT;
    if (state == BYTE_ABSENT || state == forbidden) return false;
  }
  return true;
}

bool memory_is_readable(Memory *memory, uint64_t address, uint64_t size) {
  return avoids(memory, address, size, BYTE_ABSENT);
}

bool memory_is_writable(Memory *memory, uint64_t address, uint64_t size) {
  return avoids(memory, address, size, BYTE_CONSTANT);
}

static inline Cell get_byte(Memory *memory, uint64_t address) {
  const Page *page = find_page(memory, address);
  return (Cell){page->bytes[address % PAGE_SIZE], page->states[address % PAGE_SIZE] == BYTE_POISON};
}

static inline void put_byte(Memory *memory, uint64_t address, Cell byte) {
  Page *page = find_page(memory, address);
  page->bytes[address % PAGE_SIZE] = (uint8_t)byte.bits;
  page->states[address % PAGE_SIZE] = byte.poison ? BYTE_POISON : BYTE_PLAIN;
}

bool memory_load(Memory *memory, uint64_t address, uint32_t size, Cell *value) {
  if (!memory_is_readable(memory, address, size)) return false;
  for (uint32_t i = 0; i < size; i++) {
    Cell byte = get_byte(memory, address + (memory->big_endian ? size - 1 - i : i));
    if (i % 8 == 0) value[i / 8] = (Cell){0};
    value[i / 8].bits |= byte.bits << i % 8 * 8;
    value->poison |= byte.poison;
  }
  return true;
}

bool memory_store(Memory *memory, uint64_t address, uint32_t size, const Cell *value) {
  if (!memory_is_writable(memory, address, size)) return false;
  for (uint32_t i = 0; i < size; i++)
    put_byte(memory, address + (memory->big_endian ? size - 1 - i : i),
             (Cell){value[i / 8].bits >> i % 8 * 8, value->poison});
  return true;
}

bool memory_move(Memory *memory, uint64_t to, uint64_t from, uint64_t size) {
  if (!memory_is_readable(memory, from, size) || !memory_is_writable(memory, to, size))
    return false;
  for (uint64_t i = 0; i < size; i++) {
    uint64_t offset = to < from ? i : size - 1 - i;
    put_byte(memory, to + offset, get_byte(memory, from + offset));
  }
  return true;
}

bool memory_set(Memory *memory, uint64_t address, Cell byte, uint64_t size) {
  if (!memory_is_writable(memory, address, size)) return false;
  memory_fill(memory, address, size, byte.poison ? BYTE_POISON : BYTE_PLAIN, (uint8_t)byte.bits);
  return true;
}
