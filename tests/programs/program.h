/* What the benchmark programs share. Each does 1 to 50 million instructions of its own work, checks
 * what it can, and ends by comparing a checksum that is the same on every machine. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__LINE__))

static inline _Noreturn void give_up(int line) {
  printf("failed at line %d\n", line);
  exit(1);
}

/* Hides a number from the optimiser. */
static inline uint32_t opaque(uint32_t value) {
  volatile uint32_t copy = value;
  return copy;
}

static inline uint32_t next_random(uint32_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  return *state ^= *state << 5;
}

static inline uint32_t mix(uint32_t checksum, uint32_t value) {
  return (checksum ^ value) * 16777619 + (checksum >> 15);
}

static inline int finish(uint32_t checksum, uint32_t expected) {
  printf("%08x\n", (unsigned)checksum);
  return checksum != expected;
}

#endif
