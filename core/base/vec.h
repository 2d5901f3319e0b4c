/* Growable arrays. A zeroed vector is empty; it must always be given the same pool. */
#ifndef RW_BASE_VEC_H
#define RW_BASE_VEC_H

#include "base/context.h"

#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *at;                                                                                         \
    uint32_t count, capacity;                                                                      \
  }

typedef VEC(uint32_t) IdList;

void *vec_grow(Pool *pool, void *items, uint32_t *capacity, size_t wanted, size_t item_size);

#define vec_reserve(pool, vec, wanted)                                                             \
  ((void)((size_t)(wanted) > (vec)->capacity &&                                                    \
          ((vec)->at = vec_grow(pool, (vec)->at, &(vec)->capacity, wanted, sizeof *(vec)->at))))

/* The item is evaluated first, so it may read or grow the vector. */
#define vec_push(pool, vec, ...)                                                                   \
  do {                                                                                             \
    __typeof__(*(vec)->at) pushed_ = __VA_ARGS__;                                                  \
    vec_reserve(pool, vec, (size_t)(vec)->count + 1);                                              \
    (vec)->at[(vec)->count++] = pushed_;                                                           \
  } while (0)

/* Lengthens the vector to at least `wanted` items, the new ones zeroed. */
#define vec_extend(pool, vec, wanted)                                                              \
  do {                                                                                             \
    size_t wanted_ = (wanted);                                                                     \
    if (wanted_ <= (vec)->count) break;                                                            \
    vec_reserve(pool, vec, wanted_);                                                               \
    __builtin_memset((vec)->at + (vec)->count, 0, (wanted_ - (vec)->count) * sizeof *(vec)->at);   \
    (vec)->count = (uint32_t)wanted_;                                                              \
  } while (0)

#define vec_release(pool, vec) pool_release(pool, (vec)->at, (vec)->capacity * sizeof *(vec)->at)
#define vec_last(vec) ((vec)->at[(vec)->count - 1])
#define vec_pop(vec) ((vec)->at[--(vec)->count])

/* Points `item` at each item in turn. The vector must not grow meanwhile. */
#define vec_each(item, vec)                                                                        \
  for (__typeof__(*(vec)->at) *item = (vec)->at; (item) && (item) < (vec)->at + (vec)->count;      \
       (item)++)

#endif
