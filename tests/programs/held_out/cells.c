/* Tables of small cells: the game of Life, a knapsack and a sieve. */
#include "../program.h"

enum { SIDE = 48, CAPACITY = 3000, LIMIT = 200000 };
static uint8_t boards[2][SIDE][SIDE];
static uint32_t best[CAPACITY + 1], composite[LIMIT / 32 + 1];

int live(uint8_t (*to)[SIDE], uint8_t (*from)[SIDE], int side) {
  int alive = 0;
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      int columns[] = {x ? x - 1 : side - 1, x, x + 1 < side ? x + 1 : 0};
      int around = 0;
      for (int i = 0; i < 3; i++)
        around += from[y ? y - 1 : side - 1][columns[i]] + from[y][columns[i]] +
                  from[y + 1 < side ? y + 1 : 0][columns[i]];
      alive += to[y][x] = around == 3 || (around == 4 && from[y][x]);
    }
  }
  return alive;
}

void offer(int weight, uint32_t worth) {
  for (int room = CAPACITY; room >= weight; room--)
    if (best[room - weight] + worth > best[room]) best[room] = best[room - weight] + worth;
}

uint32_t count_primes(uint32_t limit) {
  uint32_t count = 0;
  for (uint32_t n = 2; n < limit; n++) {
    if (composite[n / 32] >> n % 32 & 1) continue;
    count++;
    for (uint32_t multiple = 2 * n; multiple < limit; multiple += n)
      composite[multiple / 32] |= 1U << multiple % 32;
  }
  return count;
}

int main(void) {
  uint32_t state = opaque(23);
  uint32_t checksum = 0;
  for (int i = 0; i < SIDE * SIDE; i++)
    boards[0][i / SIDE][i % SIDE] = next_random(&state) % 3 == 0;
  for (int time = 0; time < 40; time++)
    checksum =
        mix(checksum, (uint32_t)live(boards[~time & 1], boards[time & 1], (int)opaque(SIDE)));
  for (int item = 0; item < 120; item++) {
    uint32_t bits = next_random(&state);
    offer(1 + (int)(bits & 255), bits >> 22);
  }
  REQUIRE(count_primes(opaque(LIMIT)) == 17984);
  return finish(mix(checksum, best[CAPACITY]), 0xf798099c);
}
