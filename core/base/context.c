#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_CHUNK = 65536 };

static void link_insert(Link **head, Link *link) {
  *link = (Link){*head, head};
  if (*head) (*head)->back = &link->next;
  *head = link;
}

static void link_remove(Link *link) {
  *link->back = link->next;
  if (link->next) link->next->back = link->back;
}

static void *reallocate(Context *context, void *block, size_t size) {
  void *result = context->allocator(context->allocator_data, block, size);
  if (!result && size) fail_out_of_memory(context);
  return result;
}

static void *chunk_resize(Pool *pool, Link *chunk, size_t size) {
  Link *moved = reallocate(pool->context, chunk, sizeof(Link) + size);
  if (chunk) link_remove(moved);
  link_insert(&pool->chunks, moved);
  return moved + 1;
}

void *pool_take_slowly(Pool *pool, size_t size) {
  if (size > SMALL_LIMIT) return chunk_resize(pool, NULL, size);
  pool->chunk_size = MIN(MAX(2 * pool->chunk_size, FIRST_CHUNK), LARGEST_CHUNK);
  pool->free = chunk_resize(pool, NULL, pool->chunk_size);
  pool->room = pool->chunk_size;
  return pool_take(pool, size);
}

void *pool_copy(Pool *pool, const void *data, size_t size) {
  void *copy = pool_take(pool, size);
  return size ? memcpy(copy, data, size) : copy;
}

void *pool_grow(Pool *pool, void *block, size_t old_size, size_t new_size) {
  if (old_size > SMALL_LIMIT) return chunk_resize(pool, (Link *)block - 1, new_size);
  void *grown = pool_take(pool, new_size);
  return old_size ? memcpy(grown, block, old_size) : grown;
}

void pool_release(Pool *pool, void *block, size_t size) {
  if (size <= SMALL_LIMIT) return;
  Link *chunk = (Link *)block - 1;
  link_remove(chunk);
  reallocate(pool->context, chunk, 0);
}

Pool *pool_new(Pool *parent) {
  Pool *pool = reallocate(parent->context, NULL, sizeof *pool);
  *pool = (Pool){.context = parent->context};
  link_insert(&parent->children, &pool->sibling);
  return pool;
}

Pool *pool_scratch(Context *context) {
  return pool_new(&context->guard->scratch);
}

void pool_adopt(Pool *parent, Pool *child) {
  link_remove(&child->sibling);
  link_insert(&parent->children, &child->sibling);
}

void pool_clear(Pool *pool) {
  for (Link *child = pool->children, *next; child; child = next) {
    next = child->next;
    pool_free((Pool *)child);
  }
  for (Link *chunk = pool->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    reallocate(pool->context, chunk, 0);
  }
  *pool = (Pool){.sibling = pool->sibling, .context = pool->context};
}

void pool_free(Pool *pool) {
  pool_clear(pool);
  link_remove(&pool->sibling);
  reallocate(pool->context, pool, 0);
}

Guard *guard_enter(Context *context, Guard *guard) {
  guard->outer = context->guard;
  guard->scratch = (Pool){.context = context};
  return context->guard = guard;
}

void guard_leave(Context *context) {
  pool_clear(&context->guard->scratch);
  context->guard = context->guard->outer;
}

bool protect(Context *context, void (*body)(void *), void *argument) {
  Guard guard;
  if (setjmp(guard_enter(context, &guard)->jump)) return false;
  body(argument);
  guard_leave(context);
  return true;
}

const char *context_message(const Context *context) {
  return context->message ? context->message : "error: out of memory";
}

void context_clear_message(Context *context) {
  if (context->message) reallocate(context, context->message, 0);
  context->message = NULL;
}

void fail_again(Context *context) {
  Guard *guard = context->guard;
  guard_leave(context);
  longjmp(guard->jump, 1);
}

void fail_out_of_memory(Context *context) {
  context_clear_message(context);
  fail_again(context);
}

void fail_verbatim(Context *context, const char *diagnostic) {
  size_t size = strlen(diagnostic) + 1;
  char *copy = memcpy(reallocate(context, NULL, size), diagnostic, size);
  context_clear_message(context);
  context->message = copy;
  fail_again(context);
}

void fail(Context *context, const char *format, ...) {
  char diagnostic[2048] = "error: ";
  size_t start = strlen(diagnostic);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(diagnostic + start, sizeof diagnostic - start, format, arguments);
  va_end(arguments);
  fail_verbatim(context, diagnostic);
}
