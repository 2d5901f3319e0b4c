#ifndef RW_BASE_CLOCK_H
#define RW_BASE_CLOCK_H

#include <time.h>

/* Milliseconds since some fixed moment. Cheap enough to read several times for each function. */
static inline double clock_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#endif
