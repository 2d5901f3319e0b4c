/* Switches of every shape, computed goto, and loops that cannot be reduced. */
#include "show.h"

APART int dense(int x, int y) {
  switch (x) {
  case -2: return y;
  case -1: y *= 3; __attribute__((fallthrough));
  case 0: return y + 1;
  case 2: return y << 2;
  case 3 ... 6: return y ^ x;
  case 9: break;
  case 1000: return -y;
  default: y = 77;
  }
  return y - 5;
}

APART int sparse(int64_t x, int y) {
  switch (x) {
  case INT64_MIN: return y + 1;
  case -127: return y * 5;
  case 0x7f: return y / 3;
  case 0x8000: return y >> 1;
  case 0xffffffff: return ~y;
  case 0x100000000: return y & 9;
  case 0x100000001: return y | 64;
  case 0x100000002: return y * y;
  case 0x100000004: return y - 8;
  case INT64_MAX: return 6;
  default: return y;
  }
}

APART int letters(signed char c, int y) {
  switch (c) {
  case 'a':
  case 'e':
  case 'i':
  case 'o':
  case 'u': return dense(y, 1);
  case -128:
  case -1: return 2;
  case '0' ... '9': return y + 3;
  case 1:
  case 7:
  case 31:
  case 2: return sparse(y, 2);
  default: return 0;
  }
}

APART int exhaustive(unsigned x, int y) {
  switch (x % 5) {
  case 0: return y + 9;
  case 1: return y * 7;
  case 2: return dense(y, y);
  case 3: return y >> 3;
  case 4: return -y;
  default: __builtin_unreachable();
  }
}

APART uint32_t threaded(uint64_t program, uint32_t value) {
  static const void *const handlers[] = {&&stop, &&add, &&twist, &&swap};
  const int distances[] = {0, (int)((char *) && twist - (char *) && add)};
  uint32_t other = 1;
  goto *handlers[program & 3];
add:
  value += other;
  goto *handlers[(program >>= 2) & 3];
twist:
  other = other * 5 + value;
  goto *handlers[(program >>= 2) & 3];
swap:
  value ^= other, other ^= value, program >>= 2;
  goto *((char *) && add + distances[value & 1]);
stop:
  return value - other;
}

APART unsigned unrolled(unsigned count, unsigned value) {
  unsigned rounds = count / 4 + 1;
  switch (count % 4) {
    do {
    case 3: value = value * 3 + 1; __attribute__((fallthrough));
    case 2: value ^= value >> 3; __attribute__((fallthrough));
    case 1: value += rounds; __attribute__((fallthrough));
    case 0:;
    } while (--rounds);
  }
  return value;
}

/* The values trade places on the loop's edge. */
APART uint64_t rotate_values(unsigned count, uint64_t a, uint64_t b, double c, double d) {
  for (uint64_t e = 5; count--;) {
    uint64_t kept = a;
    double real = c;
    a = b, b = e, e = kept, c = d, d = real;
  }
  return a - 2 * b + (uint64_t)(c * 4 + d);
}

int main(void) {
  uint64_t total = 0;
  for (int i = -130; i < 130; i++) {
    total = digest(total, dense(i, i + 7) + dense(i + 1000, 3) + letters((signed char)i, i % 7));
    total = digest(total, sparse(0x100000000 + i, i) + exhaustive((unsigned)i, i));
  }
  SHOW(total);
  EACH(i, samples) {
    SHOW(sparse((int64_t)samples[i], 100));
    SHOW(threaded(samples[i] | 1, (uint32_t)i));
    SHOW(unrolled(i, 9));
    SHOW(rotate_values(i, samples[i], 3, 1.5, 8));
  }
  return 0;
}
