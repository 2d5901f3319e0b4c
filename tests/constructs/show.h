/* The programs in this folder print what they compute. The test is that they print the same when
 * rewrite compiles them as when llc does. */
#ifndef SHOW_H
#define SHOW_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A function that is compiled for any arguments, and really called. */
#define APART __attribute__((noinline, weak))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define EACH(i, array) for (size_t i = 0; i < COUNT_OF(array); i++)
#define SHOW(value) printf("%s = %llx\n", #value, (unsigned long long)(value))
#define SHOW_REAL(value) printf("%s = %a\n", #value, (double)(value))

/* Values at the edges of every width. */
static const volatile uint64_t samples[] = {0,
                                            1,
                                            2,
                                            7,
                                            31,
                                            33,
                                            63,
                                            0x7f,
                                            0x80,
                                            0xff,
                                            0x7fff,
                                            0x8000,
                                            0xffff,
                                            0x800000,
                                            0x7fffffff,
                                            0x80000000,
                                            0xffffffff,
                                            0x100000000,
                                            0x8000000001,
                                            0x123456789abcdef0,
                                            0x7fffffffffffffff,
                                            0x8000000000000000,
                                            0xfedcba9876543211,
                                            0xffffffff80000000,
                                            0xffffffffffffff81,
                                            0xffffffffffffffff};

static inline uint64_t digest(uint64_t total, uint64_t value) {
  return (total ^ value ^ total >> 29) * 0x100000001b3 + 1;
}

/* Prints a digest of a function's results on all pairs of samples. */
static __attribute__((noinline, unused)) void sweep(const char *name,
                                                    uint64_t (*function)(uint64_t, uint64_t)) {
  uint64_t total = 0;
  EACH(i, samples) EACH(k, samples) total = digest(total, function(samples[i], samples[k]));
  printf("%s: %llx\n", name, (unsigned long long)total);
}

/* Defines a function of `a` and `b`, of type T, that a constructor sweeps. */
#define CHECK(name, T, ...)                                                                        \
  static uint64_t name(uint64_t first, uint64_t second) {                                          \
    __attribute__((unused)) T a = (T)first, b = (T)second, r = 0;                                  \
    return (uint64_t)(__VA_ARGS__);                                                                \
  }                                                                                                \
  __attribute__((constructor)) static void check_##name(void) {                                    \
    sweep(#name, name);                                                                            \
  }

#endif
