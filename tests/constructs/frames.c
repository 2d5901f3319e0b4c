/* Stack frames: variable, over-aligned and very large; variadic functions; setjmp; tail calls. */
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>

#include "show.h"

APART unsigned touch(void *bytes, size_t size, uintptr_t alignment) {
  memset(bytes, (int)size, size);
  return (unsigned)((uintptr_t)bytes % alignment);
}

APART int many(int a, int b, int c, int d, int e, long long f, double g) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + (int)(f >> 30) + (int)g;
}

APART int variable(int count, int b, int c, int d, int on_stack) {
  int total = 0;
  for (int i = 1; i <= count; i++) {
    char array[i * 37];
    total += (int)touch(array, sizeof array, 1) + many(b, c, d, array[i], on_stack, 1LL << 33, i);
  }
  short *kept = alloca((size_t)count * 6);
  char *aligned = __builtin_alloca_with_align((size_t)count, 512);
  total += (int)touch(kept, (size_t)count * 6, 8) + (int)touch(aligned, (size_t)count, 64);
  return total + many(kept[count], aligned[0], 0, 0, on_stack, 0, 0);
}

APART int over_aligned(int count, int b, int c, int d, int on_stack) {
  _Alignas(256) char page[300];
  char array[count];
  _Alignas(32) int word = b + c + d;
  unsigned faults = touch(page, sizeof page, 256) + touch(array, sizeof array, 1);
  return (int)(faults + touch(&word, 1, 32)) + page[299] + array[count - 1] + word + on_stack;
}

APART double large(int index, int b, int c, int d, int on_stack) {
  volatile short before = 5;
  char huge[300000];
  volatile double after[200];
  volatile long long wide = 1LL << 40;
  touch(huge, sizeof huge, 1);
  after[index] = after[199] = 2.5;
  huge[70001] = (char)b;
  return before + huge[index] + huge[299999] + huge[70001] + after[index] * after[199] +
         (double)wide + many(c, d, c, d, on_stack, wide, after[199]);
}

typedef struct Triple {
  char tag;
  double real;
  short rest[30];
} Triple;

static double add_up(const char *kinds, va_list arguments) {
  double total = 0;
  for (; *kinds; kinds++) {
    total *= 3;
    if (*kinds == 'i') total += va_arg(arguments, int);
    if (*kinds == 'l') total += (double)va_arg(arguments, long long);
    if (*kinds == 'd') total += va_arg(arguments, double);
    if (*kinds == 't') total += va_arg(arguments, Triple).rest[29];
  }
  return total;
}

APART double variadic(float scale, const char *kinds, ...) {
  va_list arguments;
  va_list copy;
  va_start(arguments, kinds);
  va_copy(copy, arguments);
  double total = add_up(kinds, arguments) + scale * add_up(kinds, copy);
  va_end(copy);
  va_end(arguments);
  return total;
}

static jmp_buf landing;

APART void leap(int depth, double weight) {
  if (!depth) longjmp(landing, (int)weight);
  leap(depth - 1, weight + 1);
  SHOW(depth);
}

/* More values live across setjmp than there are registers, and as many that come and go after it.
 */
APART uint64_t survive(const volatile uint64_t *in) {
  uint64_t a = in[1], b = in[3], c = in[7], d = in[14], e = in[19], f = in[22], g = in[24];
  volatile int leaps = 0;
  if (setjmp(landing))
    return digest(digest(digest(a, b), digest(c, d)), digest(e, f)) + g + (uint64_t)leaps;
  uint64_t h = in[2], i = in[4], j = in[8], k = in[15], l = in[20], m = in[21], n = in[23];
  SHOW(leaps++);
  SHOW(h + i * j + k * l + m * n);
  leap(5, 2);
  return 0;
}

APART int is_odd(unsigned n, int a, int b, double c);

APART int is_even(unsigned n, int a, int b, double c) {
  if (!n) return 1000 * b + a + (int)c;
  __attribute__((musttail)) return is_odd(n - 1, b, a, c + 1);
}

int is_odd(unsigned n, int a, int b, double c) {
  static int (*volatile other)(unsigned, int, int, double) = is_even;
  __attribute__((musttail)) return other(n - 1, a + 1, b, c);
}

int main(void) {
  SHOW(variable(9, 1, 2, 3, 4));
  SHOW(over_aligned(13, 1, 2, 3, 4));
  SHOW_REAL(large(77, 1, 2, 3, 4));
  SHOW_REAL(
      variadic(0.5F, "ildtdli", 1, 1LL << 35, 2.5, (Triple){.rest[29] = 9}, 0.25F, -7LL, 'x'));
  SHOW_REAL(variadic(2, "dd", 1.0, 2.0));
  SHOW(survive(samples));
  SHOW(is_even(2000002, 1, 2, 3));
  return 0;
}
