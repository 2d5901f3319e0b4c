#ifndef RW_BASE_CLOCK_H
#define RW_BASE_CLOCK_H

#include <time.h>

/* The processor time that this thread has used, in milliseconds. Reading it is a system call. */
static inline double clock_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#endif
