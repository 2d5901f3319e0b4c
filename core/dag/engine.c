#include "dag/engine.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "dag/attr.h"
#include "dag/op.h"

static void *system_allocator(void *data, void *block, size_t size) {
  (void)data;
  enum { HUGE_BLOCK = 4 << 20, PAGE = 4096 };
  if (!size) {
    free(block);
    return NULL;
  }
  char *resized = realloc(block, size);
  /* Faulting a large array in page by page would take as long as filling it. */
  size_t skew = (uintptr_t)resized % PAGE;
  if (resized && size >= HUGE_BLOCK) madvise(resized - skew, size + skew, MADV_HUGEPAGE);
  return resized;
}

static void fill_vocabulary(void *argument) {
  Engine *engine = argument;
  symbols_init(&engine->symbols, &engine->pool);
  types_init(engine);
  attrs_init(engine);
  ops_init(engine);
}

Engine *engine_new(Allocator allocator, void *allocator_data) {
  Context context = {.allocator = allocator ? allocator : system_allocator,
                     .allocator_data = allocator_data};
  Engine *engine = context.allocator(allocator_data, NULL, sizeof *engine);
  if (!engine) return NULL;
  *engine = (Engine){.context = context,
                     .pool.context = &engine->context,
                     .references = 1,
                     .pointer_type = TYPE_I32};
  if (protect(&engine->context, fill_vocabulary, engine)) return engine;
  engine_release(engine);
  return NULL;
}

void engine_release(Engine *engine) {
  if (--engine->references) return;
  if (engine->finalize) engine->finalize(engine);
  pool_clear(&engine->pool);
  context_clear_message(&engine->context);
  engine->context.allocator(engine->context.allocator_data, engine, 0);
}
