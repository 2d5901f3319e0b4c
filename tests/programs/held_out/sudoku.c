/* Backtracking over sets of bits: filling Sudoku grids from random clues. */
#include "../program.h"

typedef struct Grid {
  uint8_t digits[81];
  uint16_t rows[9], columns[9], boxes[9];
  uint32_t guesses;
} Grid;

static unsigned taken(const Grid *grid, int cell) {
  return grid->rows[cell / 9] | grid->columns[cell % 9] | grid->boxes[cell / 27 * 3 + cell % 9 / 3];
}

static void toggle(Grid *grid, int cell, int digit) {
  grid->digits[cell] ^= (uint8_t)digit;
  grid->rows[cell / 9] ^= 1 << digit;
  grid->columns[cell % 9] ^= 1 << digit;
  grid->boxes[cell / 27 * 3 + cell % 9 / 3] ^= 1 << digit;
}

bool solve(Grid *grid) {
  int best = -1;
  int most = -1;
  for (int cell = 0; cell < 81; cell++) {
    if (grid->digits[cell]) continue;
    int count = __builtin_popcount(taken(grid, cell));
    if (count > most) most = count, best = cell;
  }
  if (best < 0) return true;
  for (unsigned open = ~taken(grid, best) & 0x3fe; open; open &= open - 1) {
    toggle(grid, best, __builtin_ctz(open));
    if (++grid->guesses < 2000 && solve(grid)) return true;
    toggle(grid, best, __builtin_ctz(open));
  }
  return false;
}

int main(void) {
  uint32_t state = opaque(21);
  uint32_t checksum = 0;
  for (int round = 0; round < 24; round++) {
    Grid grid = {0};
    for (int clue = 0; clue < 22; clue++) {
      int cell = (int)(next_random(&state) % 81);
      int digit = 1 + (int)(next_random(&state) % 9);
      if (!grid.digits[cell] && !(taken(&grid, cell) >> digit & 1)) toggle(&grid, cell, digit);
    }
    if (!solve(&grid)) continue;
    for (int i = 0; i < 9; i++) REQUIRE((grid.rows[i] & grid.columns[i] & grid.boxes[i]) == 0x3fe);
    for (int cell = 0; cell < 81; cell++) checksum = mix(checksum, grid.digits[cell]);
  }
  return finish(checksum, 0xb49f2eb0);
}
