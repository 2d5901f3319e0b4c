/* A program's memory: sparse pages, in which every byte knows whether it may be used. */
#ifndef RW_RUN_MEMORY_H
#define RW_RUN_MEMORY_H

#include "run/cell.h"

enum { PAGE_SIZE = 4096 };

typedef enum ByteState { BYTE_ABSENT, BYTE_PLAIN, BYTE_POISON, BYTE_CONSTANT } ByteState;

typedef struct Page {
  uint8_t bytes[PAGE_SIZE], states[PAGE_SIZE];
} Page;

typedef struct Memory {
  Pool *pool;
  bool big_endian;
  Map pages;
  MapEntry recent; /* the page that was used last */
} Memory;

/* Gives a range a state, and every byte of it the value `fill`. */
void memory_fill(Memory *memory, uint64_t address, uint64_t size, ByteState state, uint8_t fill);
/* Changes the state alone. */
void memory_mark(Memory *memory, uint64_t address, uint64_t size, ByteState state);
bool memory_is_readable(Memory *memory, uint64_t address, uint64_t size);
bool memory_is_writable(Memory *memory, uint64_t address, uint64_t size);

/* Each of these returns false, and does nothing, if a byte is not there to be read or written. */
bool memory_load(Memory *memory, uint64_t address, uint32_t size, Cell *value);
bool memory_store(Memory *memory, uint64_t address, uint32_t size, const Cell *value);
bool memory_move(Memory *memory, uint64_t to, uint64_t from, uint64_t size);
bool memory_set(Memory *memory, uint64_t address, Cell byte, uint64_t size);

#endif
