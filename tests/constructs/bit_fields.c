/* Bit-fields, whose storage has odd widths, and packed structures. */
#include "show.h"

#define FIELDS(name, A, B, C)                                                                      \
  struct __attribute__((packed)) name {                                                            \
    int64_t x : A;                                                                                 \
    uint64_t y : B;                                                                                \
    int64_t z : C;                                                                                 \
  };                                                                                               \
  struct name name##s[3] = {{-1, 2, -3}, {1, 1, 1}};                                               \
  APART struct name stir_##name(struct name fields, uint64_t a) {                                  \
    fields.y += a, fields.x ^= fields.z, fields.z = (int64_t)(a >> 3);                             \
    return fields;                                                                                 \
  }                                                                                                \
  CHECK(name, uint64_t, name##s[b % 3].x = (int64_t)b,                                             \
        name##s[1] = stir_##name(name##s[a % 3], a), ((volatile struct name *)name##s)[2].y++,     \
        digest(digest(name##s[1].x, name##s[1].y), name##s[b % 3].z))

struct __attribute__((packed)) Unaligned {
  char tag;
  int16_t half;
  uint32_t word;
  uint64_t pair;
  float single;
  double real;
} unaligned[2];

APART void fill(struct Unaligned *out, uint64_t a) {
  out->half = (int16_t)a, out->word += (uint32_t)a, out->pair ^= a;
  out->single = (float)(a & 255), out->real = out->single + 1.0;
}

FIELDS(bits24, 5, 15, 4);
FIELDS(bits40, 3, 33, 4);
FIELDS(bits48, 17, 20, 9);
FIELDS(bits56, 7, 43, 6);
FIELDS(bits72, 31, 35, 5);
FIELDS(bits112, 35, 43, 31);
FIELDS(bits136, 61, 13, 60);
FIELDS(bits184, 63, 63, 58);
CHECK(packed, uint64_t, fill(&unaligned[b & 1], a),
      unaligned[1].half + unaligned[0].word + unaligned[1].pair +
          (uint64_t)(unaligned[a & 1].real * unaligned[0].single));

int main(void) {
  return 0;
}
