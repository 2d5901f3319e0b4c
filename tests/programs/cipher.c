/* Rotations and register pressure: the ChaCha block function, and XTEA there and back. */
#include "program.h"

static inline uint32_t rotate(uint32_t x, int count) {
  return x << count | x >> (32 - count);
}

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d) {
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 16);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 12);
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 8);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 7);
}

void chacha(uint32_t *out, const uint32_t *in) {
  uint32_t x[16];
  for (int i = 0; i < 16; i++) x[i] = in[i];
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + i, 8 + i, 12 + i);
    for (int i = 0; i < 4; i++)
      quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
  }
  for (int i = 0; i < 16; i++) out[i] = x[i] + in[i];
}

#define DELTA 0x9e3779b9U

static inline uint32_t scramble(uint32_t half) {
  return (half << 4 ^ half >> 5) + half;
}

void encipher(uint32_t *block, const uint32_t *key, uint32_t rounds) {
  uint32_t left = block[0];
  uint32_t right = block[1];
  for (uint32_t sum = 0; rounds--;) {
    left += scramble(right) ^ (sum + key[sum & 3]);
    sum += DELTA;
    right += scramble(left) ^ (sum + key[sum >> 11 & 3]);
  }
  block[0] = left, block[1] = right;
}

void decipher(uint32_t *block, const uint32_t *key, uint32_t rounds) {
  uint32_t left = block[0];
  uint32_t right = block[1];
  for (uint32_t sum = DELTA * rounds; rounds--;) {
    right -= scramble(left) ^ (sum + key[sum >> 11 & 3]);
    sum -= DELTA;
    left -= scramble(right) ^ (sum + key[sum & 3]);
  }
  block[0] = left, block[1] = right;
}

int main(void) {
  uint32_t state = opaque(2);
  uint32_t rounds = opaque(32);
  uint32_t input[16];
  uint32_t stream[16];
  uint32_t checksum = 0;
  for (int i = 0; i < 16; i++) input[i] = next_random(&state);
  for (input[12] = 0; input[12] < 2000; input[12]++) {
    chacha(stream, input);
    uint32_t block[2] = {stream[14], stream[15]};
    encipher(block, stream, rounds);
    checksum = mix(checksum, block[0] + stream[input[12] % 16]);
    decipher(block, stream, rounds);
    REQUIRE(block[0] == stream[14] && block[1] == stream[15]);
  }
  return finish(checksum, 0xf6c160b4);
}
