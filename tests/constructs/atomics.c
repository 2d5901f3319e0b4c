/* Atomic operations at each width, alone and contended, and thread-local variables. */
#include <pthread.h>
#include <stdatomic.h>

#include "show.h"

#define UPDATE(name, T)                                                                            \
  CHECK(name##_##T, T, cell_##T[1] = a, r = __atomic_##name(&cell_##T[1], b, __ATOMIC_SEQ_CST),    \
        digest(digest(r, cell_##T[1]), cell_##T[0] | cell_##T[2]))

#define AT_TYPE(T)                                                                                 \
  _Alignas(8) T cell_##T[3];                                                                       \
  UPDATE(exchange_n, T);                                                                           \
  UPDATE(fetch_add, T);                                                                            \
  UPDATE(sub_fetch, T);                                                                            \
  UPDATE(fetch_and, T);                                                                            \
  UPDATE(fetch_or, T);                                                                             \
  UPDATE(xor_fetch, T);                                                                            \
  UPDATE(fetch_nand, T);                                                                           \
  UPDATE(fetch_min, T);                                                                            \
  UPDATE(fetch_max, T);                                                                            \
  CHECK(compare_##T, T, __atomic_store_n(cell_##T, a, __ATOMIC_RELEASE),                           \
        r = __atomic_compare_exchange_n(cell_##T, &b, (T)~a, false, __ATOMIC_ACQ_REL,              \
                                        __ATOMIC_ACQUIRE),                                         \
        digest(digest(r, b), __atomic_load_n(cell_##T, __ATOMIC_ACQUIRE)))

AT_TYPE(int8_t);
AT_TYPE(uint8_t);
AT_TYPE(int16_t);
AT_TYPE(uint16_t);
AT_TYPE(int32_t);
AT_TYPE(uint32_t);
AT_TYPE(int64_t);
AT_TYPE(uint64_t);

static _Atomic uint64_t wide_count = 0xffffff00;
static _Atomic float real_count;
static _Atomic double last_real;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static unsigned guarded_count;

_Thread_local int own_count = 1000;
static _Thread_local _Alignas(16) long long own_array[4];
__attribute__((tls_model("initial-exec"), weak)) _Thread_local char own_name[8] = "thread";

static void *work(void *result) {
  for (int i = 0; i < 5000; i++) {
    wide_count++;
    real_count += 1;
    last_real = 2.5;
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) continue;
    guarded_count++;
    atomic_flag_clear_explicit(&lock, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    __asm__ volatile("" ::: "memory");
    own_array[i % 4] += own_count++;
  }
  *(long long *)result = own_array[3] + own_name[2]++;
  return NULL;
}

int main(void) {
  pthread_t threads[3];
  long long results[3];
  EACH(i, threads) pthread_create(&threads[i], NULL, work, &results[i]);
  EACH(i, threads) pthread_join(threads[i], NULL);
  EACH(i, results) SHOW(results[i]);
  SHOW(wide_count + guarded_count + own_count + own_array[3] + own_name[2]);
  SHOW_REAL(real_count + last_real);
  return 0;
}
