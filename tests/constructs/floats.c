/* Floating point, with NaNs, infinities, signed zeros and subnormals. */
#include <complex.h>
#include <math.h>

#include "show.h"

static const volatile double reals[] = {
    0.0,    -0.0,     1,         -1,      0.5,           -2.5,         3.5,  0.1,
    1e-310, -1e-40,   255.9,     65536.5, -2147483648.0, 4294967295.0, 1e18, -9e18,
    1e300,  INFINITY, -INFINITY, NAN};

/* All NaNs count as one. */
static uint64_t bits_of(double value) {
  uint64_t bits = 0;
  if (value == value) memcpy(&bits, &value, sizeof bits);
  return bits + (value != value);
}

#define REAL(name, T, ...)                                                                         \
  APART double name##_of_##T(T x, T y) {                                                           \
    (void)y;                                                                                       \
    return (double)(__VA_ARGS__);                                                                  \
  }                                                                                                \
  CHECK(name##_##T, uint64_t, bits_of(name##_of_##T((T)pick(a), (T)pick(b))))

static double pick(uint64_t sample) {
  size_t index = 0;
  while (samples[index] != sample) index++;
  return reals[index % COUNT_OF(reals)];
}

#define AT_TYPE(T, f)                                                                              \
  REAL(sum, T, x + y);                                                                             \
  REAL(difference, T, x - y);                                                                      \
  REAL(quotient, T, x / y);                                                                        \
  REAL(remainder, T, fmod##f(x, y));                                                               \
  REAL(products, T, x *y + x);                                                                     \
  REAL(negated_products, T, -(x * y) - y);                                                         \
  REAL(less_product, T, x - y * y);                                                                \
  REAL(fused, T, fma##f(x, y, x));                                                                 \
  REAL(zeros, T, (x + 0) * 1 - 0 + (0 - y));                                                       \
  REAL(signs, T, copysign##f(fabs##f(x), y == y ? -y : 1));                                        \
  REAL(root, T, sqrt##f(x));                                                                       \
  REAL(ordered, T,                                                                                 \
       (x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y) + 32 * (x != y));       \
  REAL(unordered, T,                                                                               \
       !(x < y) + 2 * !(x >= y) + 4 * isunordered(x, y) + 8 * islessgreater(x, y) +                \
           16 * !islessgreater(x, 1));                                                             \
  REAL(choice, T, x < y ? x : !(x > 0) ? y : islessgreater(x, y) ? 2 : 3);                         \
  REAL(extremes, T, fmin##f(x, y) + 3 * fmax##f(x, y) + 0);                                        \
  REAL(classes, T,                                                                                 \
       fpclassify(x) + 8 * !!isnan(x) + 16 * isinf(x) + 64 * !!isfinite(y) + 128 * !!isnormal(y) + \
           256 * (x == x && signbit(x)));                                                          \
  REAL(class_sets, T,                                                                              \
       __builtin_isfpclass(x, 0x0f0) + 2 * __builtin_isfpclass(x, 0x21b) +                         \
           4 * __builtin_isfpclass(y, 0x124));                                                     \
  REAL(rounding, T,                                                                                \
       floor##f(x) + 3 * ceil##f(x) + 5 * trunc##f(x) + 7 * round##f(y) + 11 * rint##f(y) +        \
           nearbyint##f(x));                                                                       \
  REAL(library, T,                                                                                 \
       sin##f(x) + exp2##f(y) + pow##f(x, y) + log10##f(x) + __builtin_powi##f(x, 3) +             \
           ldexp##f(y, 3));                                                                        \
  REAL(to_narrow, T, fabs(x) < 127 ? (int8_t)x + (y >= 0 && y < 65535 ? (uint16_t)y : 0) : 0);     \
  REAL(to_int, T,                                                                                  \
       (fabs(x) < 2.1e9 ? (int32_t)x : 0) + 0.5 * (y >= 0 && y < 4294967296.0 ? (uint32_t)y : 0)); \
  REAL(to_long, T,                                                                                 \
       (fabs(x) < 9.1e18 ? (int64_t)x % 1000003 : 0) +                                             \
           (int)(y >= 0 && y < 1e19 ? (uint64_t)y % 999983 : 0));                                  \
  REAL(complex_product, T, creal(CMPLX(x, y) * CMPLX(y, 2) / CMPLX(3, x)));                        \
  CHECK(from_narrow_##T, uint64_t, bits_of((T)(int8_t)a + (T)(uint16_t)b + (T)(a > b)));           \
  CHECK(from_int_##T, uint64_t, bits_of((T)(int32_t)a) ^ bits_of((T)(uint32_t)b) << 1);            \
  CHECK(from_long_##T, uint64_t, bits_of((T)(int64_t)a) ^ bits_of((T)b) << 1)

#ifndef CMPLX
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#endif

static double split(double x) {
  int exponent;
  double fraction = __builtin_frexp(x, &exponent);
  return isfinite(x) ? fraction + exponent : 0;
}

AT_TYPE(float, f);
AT_TYPE(double, );
#ifdef SATURATING
REAL(saturated, float, (int8_t)x + 3.0 * (uint32_t)y);
REAL(saturated, double, (int64_t)x % 1000003 + (int32_t)y + (int)((uint64_t)y % 999983));
#endif
REAL(half, float, (_Float16)x *(_Float16)y + ((_Float16)x < 1));
REAL(narrowed, double, (float)x + (long double)y);
REAL(split, double, split(x) + (fabs(y) < 1e9 ? (double)(lround(y) + llrint(y)) : 0));

int main(void) {
  return 0;
}
