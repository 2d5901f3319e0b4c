/* The program's own modules and the shipped rule files, as scripts/precompile.lua writes them. */
#ifndef RW_BIND_PRECOMPILED_H
#define RW_BIND_PRECOMPILED_H

#include <stddef.h>

typedef struct Precompiled {
  const char *name;
  const char *text; /* of a rule file, whose bytecode is used only while it is unchanged; else "" */
  const char *bytecode;
  size_t size;
} Precompiled;

#define PRECOMPILED(name, text, bytecode) {name, text, bytecode, sizeof(bytecode) - 1}

/* The last has no name. */
extern const Precompiled precompiled_files[];

#endif
