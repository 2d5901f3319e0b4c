/* Memory and errors.
 *
 * Every allocation belongs to a pool, and every pool to a parent, so freeing a pool frees a tree.
 * An error, a failed allocation included, jumps to the innermost guard and frees the scratch pools
 * opened under it. Code between a guard and a failure therefore neither checks nor cleans up. */
#ifndef RW_BASE_CONTEXT_H
#define RW_BASE_CONTEXT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Acts as realloc, and as free when `size` is 0. */
typedef void *(*Allocator)(void *data, void *block, size_t size);

typedef struct Context {
  Allocator allocator;
  void *allocator_data;
  struct Guard *guard;
  char *message; /* of the last error; NULL if memory ran out */
} Context;

typedef struct Link {
  struct Link *next, **back;
} Link;

typedef struct Pool {
  Link sibling;
  Context *context;
  Link *children, *chunks;
  char *free;
  size_t room, chunk_size;
} Pool;

typedef struct Guard {
  jmp_buf jump;
  struct Guard *outer;
  Pool scratch;
} Guard;

/* Runs `body` and returns true, or returns false as soon as it fails. */
bool protect(Context *context, void (*body)(void *), void *argument);

/* The same for code written in place:
 *     Guard guard;
 *     if (setjmp(guard_enter(context, &guard)->jump)) return NULL;
 *     ...
 *     guard_leave(context);
 * A failure leaves the guard by itself. */
Guard *guard_enter(Context *context, Guard *guard);
void guard_leave(Context *context);

/* Fails with "error: " and the message. Prefer fail_at, which says where. */
_Noreturn void fail(Context *context, const char *format, ...) PRINTF_LIKE(2);
/* Fails with a finished diagnostic. */
_Noreturn void fail_verbatim(Context *context, const char *diagnostic);
/* Passes on the error that an inner guard caught. */
_Noreturn void fail_again(Context *context);
_Noreturn void fail_out_of_memory(Context *context);
const char *context_message(const Context *context);
void context_clear_message(Context *context);

Pool *pool_new(Pool *parent);
/* A pool that lives until it is freed or adopted, or the innermost guard ends. */
Pool *pool_scratch(Context *context);
void pool_adopt(Pool *parent, Pool *child);
/* Frees all that the pool and its children hold, and keeps the pool. */
void pool_clear(Pool *pool);
void pool_free(Pool *pool);

/* A block above SMALL_LIMIT is a chunk of its own, so that it can grow in place and be given back.
 * Under AddressSanitizer all are, so that it sees their bounds. */
#if defined(__SANITIZE_ADDRESS__) || defined(RW_SEPARATE_BLOCKS)
enum { SMALL_LIMIT = 0 };
#else
enum { SMALL_LIMIT = 1024 };
#endif

void *pool_take_slowly(Pool *pool, size_t size);

/* Returns memory that is not zeroed, aligned to 8 bytes. */
static inline void *pool_take(Pool *pool, size_t size) {
  size_t rounded = (size + 7) & ~(size_t)7;
  if (size > SMALL_LIMIT || rounded >= pool->room) return pool_take_slowly(pool, size);
  pool->room -= rounded;
  pool->free += rounded;
  return pool->free - rounded;
}

/* The same, zeroed. */
static inline void *pool_alloc(Pool *pool, size_t size) {
  return __builtin_memset(pool_take(pool, size), 0, size);
}

void *pool_copy(Pool *pool, const void *data, size_t size);
/* Enlarges a block, which may be NULL. The added bytes are not zeroed. */
void *pool_grow(Pool *pool, void *block, size_t old_size, size_t new_size);
/* Gives a block back early. `size` is the size it was last given. */
void pool_release(Pool *pool, void *block, size_t size);

#define NEW(pool, T) ((T *)pool_alloc(pool, sizeof(T)))
#define NEW_ARRAY(pool, T, count) ((T *)pool_alloc(pool, sizeof(T) * (size_t)(count)))

#endif
