/* The program. All that it does is in lua/rewrite/cli. */
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bind/bind.h"
#include "bind/precompiled.h"

/* Returns the bytecode of the rule file of that name and text, if it is built in. */
static int find_bytecode(lua_State *lua) {
  const char *name = luaL_checkstring(lua, 1);
  const char *text = luaL_checkstring(lua, 2);
  for (const Precompiled *file = precompiled_files; file->name; file++) {
    if (strcmp(file->name, name) != 0 || !*text || strcmp(file->text, text) != 0) continue;
    lua_pushlstring(lua, file->bytecode, file->size);
    return 1;
  }
  return 0;
}

static void preload_modules(lua_State *lua) {
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  for (const Precompiled *file = precompiled_files; file->name; file++) {
    if (*file->text) continue;
    if (luaL_loadbufferx(lua, file->bytecode, file->size, file->name, "b") != LUA_OK)
      lua_error(lua);
    lua_setfield(lua, -2, file->name);
  }
  luaL_requiref(lua, "rewrite.core", luaopen_rewrite_core, false);
  lua_pushcfunction(lua, find_bytecode);
  lua_setfield(lua, -2, "find_bytecode");
  lua_pop(lua, 2);
}

static int run(lua_State *lua) {
  char **arguments = lua_touserdata(lua, 1);
  bind_prepare_state(lua);
  preload_modules(lua);
  lua_getglobal(lua, "require");
  lua_pushliteral(lua, "rewrite.cli");
  lua_call(lua, 1, 1);
  lua_newtable(lua);
  for (int i = 1; arguments[0] && arguments[i]; i++) {
    lua_pushstring(lua, arguments[i]);
    lua_rawseti(lua, -2, i);
  }
  lua_call(lua, 1, 1);
  return 1;
}

/* A run takes milliseconds, of which page faults would be a good part. So the heap grows at once,
 * in huge pages, and never shrinks. */
static void prepare_heap(void) {
  enum { RESERVE = 16 << 20, LARGEST_IN_HEAP = 4 << 20, HUGE_PAGE = 2 << 20 };
  mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD, RESERVE);
  sbrk((intptr_t)(-(uintptr_t)sbrk(0) % HUGE_PAGE));
  char *start = sbrk(0);
  void *volatile first_growth = malloc(1);
  free(first_growth);
  madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
}

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

enum { GRAIN = 16, LARGEST_SMALL = 256, SLAB = 1 << 16 };

/* Loading makes some hundred thousand small Lua objects, for which malloc is several times slower
 * than a free list for each size. */
typedef struct SmallHeap {
  void *free[LARGEST_SMALL / GRAIN + 1];
  char *next, *end;
} SmallHeap;

static void *take_small(SmallHeap *heap, size_t grains) {
  void *block = heap->free[grains];
  if (block) {
    heap->free[grains] = *(void **)block;
    return block;
  }
  if (heap->end - heap->next < LARGEST_SMALL) {
    char *slab = malloc(SLAB);
    if (!slab) return NULL;
    heap->next = slab;
    heap->end = slab + SLAB;
  }
  heap->next += grains * GRAIN;
  return heap->next - grains * GRAIN;
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  SmallHeap *heap = data;
  bool was_small = block && old_size <= LARGEST_SMALL;
  if (size > LARGEST_SMALL && !was_small) return realloc(block, size);
  void *moved = size > LARGEST_SMALL ? malloc(size)
                : size               ? take_small(heap, (size + GRAIN - 1) / GRAIN)
                                     : NULL;
  if (!block || (size && !moved)) return moved;
  if (moved) memcpy(moved, block, MIN(old_size, size));
  if (was_small) {
    void **list = &heap->free[(old_size + GRAIN - 1) / GRAIN];
    *(void **)block = *list;
    *list = block;
  } else {
    free(block);
  }
  return moved;
}

int main(int count, char **arguments) {
  (void)count;
  prepare_heap();
  signal(SIGXFSZ, SIG_IGN); /* a write then fails, and is reported */
  /* The state is never closed, as exiting frees it faster. */
  static lua_State *volatile lua;
  static SmallHeap heap;
  lua = IS_SANITIZED ? luaL_newstate() : lua_newstate(allocate, &heap);
  if (!lua) return EXIT_FAILURE;
  lua_gc(lua, LUA_GCSTOP); /* until the rules are loaded; see rewrite.cli.common */
  lua_pushcfunction(lua, run);
  lua_pushlightuserdata(lua, (void *)arguments);
  if (lua_pcall(lua, 1, 1, 0) == LUA_OK) return (int)lua_tointeger(lua, -1);
  fprintf(stderr, "rewrite: error: %s\n", lua_tostring(lua, -1));
  return EXIT_FAILURE;
}
