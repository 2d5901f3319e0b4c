/* Arithmetic at ordinary, odd and great widths. */
#include "show.h"

#define FOLD(N, x) ((uint64_t)(x) ^ (uint64_t)((x) >> ((N) / 2)) * 3)
#define SPREAD(N, x) ((N) > 64 ? (x) << ((N) > 64 ? (N) - 64 : 0) ^ (x) : (x))
#define AT_WIDTH(N)                                                                                \
  typedef unsigned _BitInt(N) U##N;                                                                \
  typedef signed _BitInt(N) S##N;                                                                  \
  CHECK(add##N, U##N, r = SPREAD(N, a) + b - (a ^ ~b), FOLD(N, r));                                \
  CHECK(multiply##N, U##N, r = SPREAD(N, a) * -b, FOLD(N, r));                                     \
  CHECK(left##N, U##N, r = a << (uint32_t)second % N, FOLD(N, r));                                 \
  CHECK(right##N, U##N, r = SPREAD(N, a) >> (uint32_t)second % N, FOLD(N, r));                     \
  CHECK(signed_right##N, U##N, r = (S##N)SPREAD(N, a) >> (uint32_t)second % N, FOLD(N, r));        \
  CHECK(compare##N, U##N, a = SPREAD(N, a), b = SPREAD(N, b),                                      \
        (a < b) + 2 * (a == b) + 4 * ((S##N)a <= (S##N)b) + 8 * ((S##N)a < 0));                    \
  CHECK(extend##N, S##N, (int64_t)(a > b ? a : b));                                                \
  CHECK(memory##N, U##N, *(volatile U##N *)&r = SPREAD(N, a), FOLD(N, *(volatile S##N *)&r))

#define DIVISIONS(N)                                                                               \
  CHECK(divide##N, U##N, b ? a / b * 3 + a % b : 0);                                               \
  CHECK(signed_divide##N, S##N, b &&b != -1 ? (uint64_t)(a / b) * 3 + (uint64_t)(a % b) : 0);      \
  CHECK(by_constants##N, U##N, a / (U##N)7 + a % (U##N)10 + b / (U##N)14 + b % (U##N)16);          \
  CHECK(signed_by_constants##N, S##N,                                                              \
        (uint64_t)(a / (S##N)7) + (uint64_t)(a % (S##N) - 10) + (uint64_t)(b / (S##N) - 8) +       \
            (uint64_t)(b % (S##N)4))

AT_WIDTH(5);
AT_WIDTH(8);
AT_WIDTH(16);
AT_WIDTH(24);
AT_WIDTH(32);
AT_WIDTH(33);
AT_WIDTH(48);
AT_WIDTH(64);
AT_WIDTH(65);
AT_WIDTH(112);
AT_WIDTH(128);
DIVISIONS(5);
DIVISIONS(8);
DIVISIONS(16);
DIVISIONS(24);
DIVISIONS(32);
DIVISIONS(48);
DIVISIONS(64);

CHECK(long_product, uint32_t, (uint64_t)a *b + a + b);
CHECK(signed_long_product, int32_t, (uint64_t)((int64_t)a *b) + first);
CHECK(high_product, int32_t, (int32_t)((int64_t)a *b >> 32));
CHECK(word_by_half, int32_t, (int32_t)((int64_t)a *(int16_t)b >> 16));

int main(void) {
  return 0;
}
