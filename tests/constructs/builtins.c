/* What clang makes intrinsics of: overflow, saturation, rotation and counting bits. */
#include "show.h"

#define OVERFLOWS(T)                                                                               \
  CHECK(add_##T, T, first = __builtin_add_overflow(a, b, &r), first + 2 * (uint64_t)r);            \
  CHECK(subtract_##T, T, first = __builtin_sub_overflow(a, b, &r), first + 2 * (uint64_t)r);       \
  CHECK(multiply_##T, T, first = __builtin_mul_overflow(a, b, &r), first + 2 * (uint64_t)r);       \
  CHECK(mixed_##T, T, first = __builtin_mul_overflow(a, (int32_t)second, &r),                      \
        first + 2 * (uint64_t)r);                                                                  \
  CHECK(least_##T, T,                                                                              \
        (uint64_t)__builtin_elementwise_min(a, b) * 3 + __builtin_elementwise_max(a, b));          \
  CHECK(order_##T, T, (a > b) - (a < b))

#define SATURATES(T)                                                                               \
  CHECK(add_saturated_##T, T, __builtin_elementwise_add_sat(a, b));                                \
  CHECK(subtract_saturated_##T, T, __builtin_elementwise_sub_sat(a, b))

#define BITS(N)                                                                                    \
  CHECK(rotate_left##N, uint##N##_t, __builtin_rotateleft##N(a, b));                               \
  CHECK(rotate_right##N, uint##N##_t,                                                              \
        __builtin_rotateright##N(a, b) ^ __builtin_rotateright##N(b, 3));                          \
  CHECK(funnel##N, uint##N##_t, (uint##N##_t)(a << 5 | b >> (N - 5)));                             \
  CHECK(funnel_by##N, uint##N##_t, r = (second >> 4) % N,                                          \
        (uint##N##_t)(r ? a << r | b >> (N - r) : a));                                             \
  CHECK(reverse##N, uint##N##_t, __builtin_bitreverse##N(a));                                      \
  CHECK(count##N, uint##N##_t,                                                                     \
        __builtin_popcountg(a) + 128 * __builtin_clzg(a, N) + 16384 * __builtin_ctzg(a, N))

static inline int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

OVERFLOWS(int8_t);
OVERFLOWS(uint8_t);
OVERFLOWS(int16_t);
OVERFLOWS(uint16_t);
OVERFLOWS(int32_t);
OVERFLOWS(uint32_t);
OVERFLOWS(int64_t);
OVERFLOWS(uint64_t);
SATURATES(int32_t);
SATURATES(uint32_t);
SATURATES(int64_t);
SATURATES(uint64_t);
BITS(8);
BITS(16);
BITS(32);
BITS(64);

CHECK(saturate_byte, int8_t, clamp(a + b, -128, 127) * 1000 + clamp(a - b, -128, 127));
CHECK(saturate_half, uint16_t, (uint16_t)(a > b ? a - b : 0) + clamp(a + b, 0, 65535));
CHECK(swap_bytes, uint64_t, __builtin_bswap64(a) + __builtin_bswap32(b) + __builtin_bswap16(b));
CHECK(absolute, int64_t, (uint64_t)__builtin_llabs(a | 1) + __builtin_abs((int32_t)b | 1));
CHECK(first_set, uint64_t,
      __builtin_ffsll(a) + 128 * __builtin_ffs(b) + 16384 * __builtin_parityll(a));
CHECK(sign_copies, int64_t, __builtin_clrsbll(a) + 128 * __builtin_clrsb(b));
CHECK(carry_chain, unsigned, first = __builtin_addc(a, b, a & 1, &r), first + r);
CHECK(hidden, uint32_t, ({
        __asm__("" : "+m"(r), "+r"(a), "+r"(b) : "r"(first) : "memory");
      }),
      a - b + r);
CHECK(stack_depth, uintptr_t, (uintptr_t)__builtin_frame_address(0) - (uintptr_t)&r + 256 < 512);
CHECK(hints, uint32_t, __builtin_prefetch(&r), __builtin_assume(a == a),
      __builtin_expect(a > b, 0) + __builtin_constant_p(a));

int main(void) {
  return 0;
}
