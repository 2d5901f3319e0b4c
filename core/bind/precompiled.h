/* The Lua modules that every run of the program needs, as scripts/precompile.c writes them. */
#ifndef RW_BIND_PRECOMPILED_H
#define RW_BIND_PRECOMPILED_H

#include <stddef.h>

typedef struct Precompiled {
  const char *name, *bytecode;
  size_t size;
} Precompiled;

#define PRECOMPILED(name, bytecode) {name, bytecode, sizeof(bytecode) - 1}

/* The last has no name. */
extern const Precompiled precompiled_modules[];

#endif
