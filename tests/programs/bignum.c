/* Carries and long multiplication, on numbers of many words. */
#include "program.h"

enum { WORDS = 96 };

uint32_t add(uint32_t *sum, const uint32_t *a, const uint32_t *b, int count) {
  uint64_t carry = 0;
  for (int i = 0; i < count; i++, carry >>= 32) sum[i] = (uint32_t)(carry += (uint64_t)a[i] + b[i]);
  return (uint32_t)carry;
}

void subtract(uint32_t *from, const uint32_t *amount, int count) {
  int64_t borrow = 0;
  for (int i = 0; i < count; i++, borrow >>= 32)
    from[i] = (uint32_t)(borrow += (int64_t)from[i] - amount[i]);
}

void multiply(uint32_t *product, const uint32_t *a, const uint32_t *b, int count) {
  for (int i = 0; i < count; i++) product[i] = 0;
  for (int i = 0; i < count; i++) {
    uint32_t carry = 0;
    for (int j = 0; j < count; j++) {
      uint64_t part = (uint64_t)a[i] * b[j] + product[i + j] + carry;
      product[i + j] = (uint32_t)part;
      carry = (uint32_t)(part >> 32);
    }
    product[i + count] = carry;
  }
}

/* Divides in place, half a word at a time, and returns the remainder. */
uint32_t divide_by_10000(uint32_t *number, int count) {
  uint32_t rest = 0;
  while (count--) {
    uint32_t high = rest << 16 | number[count] >> 16;
    uint32_t low = high % 10000 << 16 | (number[count] & 0xffff);
    number[count] = high / 10000 << 16 | low / 10000;
    rest = low % 10000;
  }
  return rest;
}

int main(void) {
  static uint32_t a[WORDS], b[WORDS], sum[WORDS], left[2 * WORDS], right[2 * WORDS];
  uint32_t state = opaque(10);
  int count = (int)opaque(WORDS);
  uint32_t checksum = 0;
  for (int round = 0; round < 16; round++) {
    for (int i = 0; i < count; i++)
      a[i] = next_random(&state) >> 1, b[i] = next_random(&state) >> 1;
    REQUIRE(!add(sum, a, b, count));
    multiply(left, sum, a, count);
    multiply(right, a, a, count);
    subtract(left, right, 2 * count);
    multiply(right, b, a, count);
    for (int i = 0; i < 2 * count; i++) REQUIRE(left[i] == right[i]);
    for (int i = 0; i < 40; i++) checksum = mix(checksum, divide_by_10000(left, 2 * count));
  }
  return finish(checksum, 0x0594006f);
}
