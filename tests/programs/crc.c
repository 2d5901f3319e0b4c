/* Checksums: CRC-32 by bits and by table, and Adler-32. */
#include "program.h"

enum { SIZE = 8192 };
static uint8_t data[SIZE];
static uint32_t table[256];

static uint32_t shift_byte(uint32_t crc) {
  for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  return crc;
}

uint32_t crc_by_bits(const uint8_t *bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  while (size--) crc = shift_byte(crc ^ *bytes++);
  return ~crc;
}

uint32_t crc_by_table(const uint8_t *bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < size; i++) crc = table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
  return ~crc;
}

uint32_t adler(const uint8_t *bytes, size_t size) {
  uint32_t low = 1;
  uint32_t high = 0;
  for (size_t i = 0; i < size; i++) {
    low = (low + bytes[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

int main(void) {
  uint32_t state = opaque(1);
  uint32_t checksum = 0;
  for (uint32_t i = 0; i < 256; i++) table[i] = shift_byte(i);
  REQUIRE(crc_by_table((const uint8_t *)"123456789", opaque(9)) == 0xcbf43926);
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < SIZE; i++) data[i] = (uint8_t)next_random(&state);
    size_t size = SIZE - next_random(&state) % 64;
    uint32_t crc = crc_by_table(data, size);
    REQUIRE(crc == crc_by_bits(data, size));
    checksum = mix(mix(checksum, crc), adler(data, size));
  }
  return finish(checksum, 0x866a7bd9);
}
