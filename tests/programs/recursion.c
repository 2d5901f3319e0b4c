/* Calls: queens, Fibonacci, Ackermann, Takeuchi and the towers of Hanoi. */
#include "program.h"

uint32_t queens(uint32_t board, uint32_t columns, uint32_t rising, uint32_t falling) {
  if (columns == board) return 1;
  uint32_t count = 0;
  for (uint32_t open = board & ~(columns | rising | falling); open; open &= open - 1) {
    uint32_t bit = open & -open;
    count += queens(board, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
  }
  return count;
}

uint32_t fibonacci(uint32_t n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

uint32_t ackermann(uint32_t m, uint32_t n) {
  if (!m) return n + 1;
  return ackermann(m - 1, n ? ackermann(m, n - 1) : 1);
}

int takeuchi(int x, int y, int z) {
  return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

void hanoi(int disks, int from, int to, int via, uint32_t *arrivals) {
  if (!disks) return;
  hanoi(disks - 1, from, via, to, arrivals);
  arrivals[to]++;
  hanoi(disks - 1, via, to, from, arrivals);
}

int main(void) {
  uint32_t arrivals[3] = {0};
  REQUIRE(queens(opaque(1023), 0, 0, 0) == 724);
  REQUIRE(fibonacci(opaque(24)) == 46368);
  REQUIRE(ackermann(opaque(3), 6) == 509);
  REQUIRE(takeuchi((int)opaque(18), 12, 6) == 7);
  hanoi((int)opaque(16), 0, 2, 1, arrivals);
  REQUIRE(arrivals[0] + arrivals[1] + arrivals[2] == 65535);
  return finish(mix(arrivals[0], arrivals[2]), 0x10001930);
}
