/* 64-bit integers: a mixer, Montgomery powers, binary GCD, square roots and bit boards. */
#include "program.h"

static uint64_t split_mix(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

/* Divides by 2 to the 32 modulo `modulus`, which is odd and below 2 to the 31. */
static uint32_t reduce(uint64_t value, uint32_t modulus, uint32_t inverse) {
  uint32_t result = (uint32_t)((value + (uint64_t)((uint32_t)value * inverse) * modulus) >> 32);
  return result >= modulus ? result - modulus : result;
}

bool passes_fermat(uint32_t modulus) {
  uint32_t inverse = modulus;
  for (int i = 0; i < 4; i++) inverse *= 2 - modulus * inverse;
  uint32_t one = (uint32_t)((UINT64_C(1) << 32) % modulus);
  uint32_t power = one;
  uint32_t base = 2 * one >= modulus ? 2 * one - modulus : 2 * one;
  for (uint32_t exponent = modulus - 1; exponent; exponent >>= 1) {
    if (exponent & 1) power = reduce((uint64_t)power * base, modulus, -inverse);
    base = reduce((uint64_t)base * base, modulus, -inverse);
  }
  return power == one;
}

uint64_t common_divisor(uint64_t a, uint64_t b) {
  int shared = __builtin_ctzll(a | b);
  for (a >>= __builtin_ctzll(a); b;) {
    b >>= __builtin_ctzll(b);
    uint64_t least = a < b ? a : b;
    b = (a < b ? b : a) - least;
    a = least;
  }
  return a << shared;
}

uint32_t square_root(uint64_t value) {
  uint64_t root = 0;
  for (uint64_t bit = UINT64_C(1) << 62; bit; bit >>= 2) {
    uint64_t trial = root + bit;
    root >>= 1;
    if (value >= trial) value -= trial, root += bit;
  }
  return (uint32_t)root;
}

uint64_t flood(uint64_t reached, uint64_t open) {
  for (uint64_t before = 0; before != reached;) {
    before = reached;
    uint64_t sideways = (reached << 1 & 0xfefefefefefefefe) | (reached >> 1 & 0x7f7f7f7f7f7f7f7f);
    reached |= (sideways | reached << 8 | reached >> 8) & open;
  }
  return reached;
}

int main(void) {
  uint64_t state = opaque(9);
  int64_t total = 0;
  REQUIRE(passes_fermat(opaque(2147483647)) && !passes_fermat(opaque(1000001)));
  for (int i = 0; i < 2000; i++) {
    uint64_t x = split_mix(&state);
    uint64_t y = split_mix(&state);
    uint64_t root = square_root(x);
    REQUIRE(root * root <= x && x - root * root <= 2 * root);
    total += passes_fermat((uint32_t)x >> 1 | 3) + (int64_t)common_divisor(x, y);
    total += __builtin_popcountll(flood(UINT64_C(1) << (i & 63), x | y));
    total += (int64_t)(int32_t)x * (int32_t)y >> (12 + i % 40);
  }
  return finish(mix((uint32_t)total, (uint32_t)(total >> 32)), 0x207b709e);
}
