/* Copying and filling memory, at sizes and alignments that are expanded in place or are not. */
#include "show.h"

static _Alignas(8) unsigned char buffer[400];

static uint64_t contents(void) {
  uint64_t total = 0;
  EACH(i, buffer) total = digest(total, buffer[i]), buffer[i] = (unsigned char)(i * 7);
  return total;
}

#define AT_SIZE(N, T)                                                                              \
  APART void move_##N##_##T(T *to, T *from, int byte) {                                            \
    memcpy(to, from + 160 / sizeof(T), N);                                                         \
    memmove(from + 1, from, N);                                                                    \
    memmove(to, to + 1, N);                                                                        \
    memset(from + 200 / sizeof(T), byte, N);                                                       \
    memset(to + 300 / sizeof(T), 0xa5, N / 2);                                                     \
  }                                                                                                \
  __attribute__((constructor)) static void check_##N##_##T(void) {                                 \
    move_##N##_##T((T *)buffer + 3, (T *)buffer + 1, 0x1c3);                                       \
    printf("%d of %s: %llx\n", N, #T, (unsigned long long)contents());                             \
  }

#define ALIGNMENTS(N)                                                                              \
  AT_SIZE(N, char);                                                                                \
  AT_SIZE(N, short);                                                                               \
  AT_SIZE(N, int);                                                                                 \
  AT_SIZE(N, int64_t)

ALIGNMENTS(0);
ALIGNMENTS(1);
ALIGNMENTS(3);
ALIGNMENTS(7);
ALIGNMENTS(8);
ALIGNMENTS(13);
ALIGNMENTS(16);
ALIGNMENTS(31);
ALIGNMENTS(64);
ALIGNMENTS(100);
CHECK(any_size, uint8_t, memmove(buffer + a % 9, buffer + 4, b), memset(buffer + 260, a, b / 2),
      contents());

int main(void) {
  return 0;
}
