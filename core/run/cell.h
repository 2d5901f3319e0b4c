/* Values as the interpreter holds them.
 *
 * A scalar takes one cell for each 64 bits, lowest first, and is zero above its width. A float is
 * its bits. A vector is its lanes, one after another, and a list of values is laid out likewise. */
#ifndef RW_RUN_CELL_H
#define RW_RUN_CELL_H

#include "dag/type.h"

typedef struct Cell {
  uint64_t bits;
  bool poison; /* of the whole scalar; only its first cell says */
} Cell;

static inline uint32_t cells_for_bits(uint32_t bits) {
  return (bits + 63) / 64;
}

static inline uint32_t type_cells(const Engine *engine, Type type) {
  const TypeInfo *info = type_info(engine, type);
  return info->lanes * cells_for_bits(type_bits(engine, info->element));
}

/* Reads a decimal or hexadecimal integer, a float, `poison`, or for a vector its lanes with commas
 * between. Returns NULL, or what is wrong with the text. */
const char *cells_parse(const Engine *engine, Type type, const char *text, Cell *cells);
/* Adds a value in a form that cells_parse reads: integers signed, but i1 as 0 or 1. */
void cells_write(Text *out, const Engine *engine, Type type, const Cell *cells);

#endif
