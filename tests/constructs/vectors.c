/* Vectors, whether or not the target has any. */
#include "show.h"

#define VECTOR(name, T, LANES)                                                                     \
  typedef T name __attribute__((vector_size(LANES * sizeof(T))));                                  \
  static name name##_from(uint64_t seed) {                                                         \
    name v;                                                                                        \
    for (int i = 0; i < LANES; i++) v[i] = (T)(int16_t)(seed >> 3 * i);                            \
    return v;                                                                                      \
  }                                                                                                \
  static uint64_t name##_digest(const name *v) {                                                   \
    uint64_t total = 0;                                                                            \
    for (int i = 0; i < LANES; i++) total = digest(total, (uint64_t)(int64_t)(*v)[i]);             \
    return total;                                                                                  \
  }

#define LANEWISE(test, name, ...)                                                                  \
  APART void test##_of_##name(name *out, const name *in, unsigned n) {                             \
    __attribute__((unused)) name x = in[0], y = in[1];                                             \
    (void)n;                                                                                       \
    *out = (__VA_ARGS__);                                                                          \
  }                                                                                                \
  static uint64_t test##_on_##name(uint64_t a, uint64_t b) {                                       \
    name out, in[2] = {name##_from(a), name##_from(b)};                                            \
    test##_of_##name(&out, in, (unsigned)(a ^ b));                                                 \
    return name##_digest(&out);                                                                    \
  }                                                                                                \
  CHECK(test##_##name, uint64_t, test##_on_##name(a, b))

#define ANY(name, T, LANES)                                                                        \
  VECTOR(name, T, LANES);                                                                          \
  LANEWISE(arithmetic, name, x *y - x + (T)3);                                                     \
  LANEWISE(comparison, name, __builtin_convertvector((x < y) & 5, name));                          \
  LANEWISE(lanes, name, x[n % LANES] = y[n / 2 % LANES], x);                                       \
  LANEWISE(greatest, name, __builtin_elementwise_max(x, y))

#define INTEGER(name, T, LANES)                                                                    \
  ANY(name, T, LANES);                                                                             \
  LANEWISE(bits, name, (x >> (y & 7) ^ ~y) | (x & 15) << 2);                                       \
  LANEWISE(division, name, x / ((y & 15) + 1) + x % 3);                                            \
  LANEWISE(reduction, name, x[0] = __builtin_reduce_xor(y), x[1] = __builtin_reduce_max(y), x)

INTEGER(Bytes, uint8_t, 8);
INTEGER(Halves, uint16_t, 4);
INTEGER(Words, int32_t, 4);
INTEGER(Longs, int64_t, 2);
ANY(Floats, float, 4);
ANY(Doubles, double, 2);
LANEWISE(shuffle, Words, __builtin_shufflevector(x, y, 7, 0, 2, 5));
LANEWISE(cast, Words, (Words)((Longs)x ^ 77) ^ (Words)(Floats)y);
LANEWISE(narrow, Bytes, (Bytes)((Halves)x + (Halves)y));
LANEWISE(convert, Floats, __builtin_convertvector(__builtin_convertvector(x / 3, Words), Floats));

int main(void) {
  return 0;
}
