/* Single precision: a fast Fourier transform and its inverse. */
#include "program.h"

enum { SIZE = 1024 };

typedef struct Complex {
  float real, imaginary;
} Complex;

static Complex samples[SIZE], twiddles[SIZE / 2];
static int16_t original[SIZE];

static Complex times(Complex a, Complex b) {
  return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                   a.real * b.imaginary + a.imaginary * b.real};
}

static Complex unit(double angle) {
  double parts[4] = {0};
  double term = 1;
  for (int i = 0; i < 28; i++, term *= angle / i) parts[i % 4] += term;
  return (Complex){(float)(parts[0] - parts[2]), (float)(parts[1] - parts[3])};
}

static void reorder(Complex *x, unsigned size) {
  for (unsigned i = 1, j = 0; i < size; i++) {
    unsigned bit = size >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j |= bit;
    if (i >= j) continue;
    Complex kept = x[i];
    x[i] = x[j], x[j] = kept;
  }
}

void transform(Complex *x, unsigned size) {
  reorder(x, size);
  for (unsigned half = 1, stride = size / 2; half < size; half *= 2, stride /= 2) {
    for (unsigned start = 0; start < size; start += 2 * half) {
      for (unsigned k = 0; k < half; k++) {
        Complex even = x[start + k];
        Complex odd = times(x[start + half + k], twiddles[k * stride]);
        x[start + k] = (Complex){even.real + odd.real, even.imaginary + odd.imaginary};
        x[start + half + k] = (Complex){even.real - odd.real, even.imaginary - odd.imaginary};
      }
    }
  }
}

int main(void) {
  uint32_t state = opaque(6);
  unsigned size = opaque(SIZE);
  uint32_t checksum = 0;
  for (unsigned i = 0; i < size / 2; i++) twiddles[i] = unit(-6.283185307179586 * i / size);
  for (int round = 0; round < 16; round++) {
    for (unsigned i = 0; i < size; i++) {
      original[i] = (int16_t)(next_random(&state) % 2001 - 1000);
      samples[i] = (Complex){original[i], 0};
    }
    transform(samples, size);
    checksum = mix(checksum, (uint32_t)(int32_t)(samples[round + 1].real / 64));
    for (unsigned i = 0; i < size; i++) samples[i].imaginary = -samples[i].imaginary;
    transform(samples, size);
    for (unsigned i = 0; i < size; i++)
      REQUIRE(__builtin_fabsf(samples[i].real / SIZE - (float)original[i]) < 0.01F);
  }
  return finish(checksum, 0x3f1ce264);
}
