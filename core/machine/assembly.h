/* Writing assembly for ELF, in the GNU assembler's syntax. */
#ifndef RW_MACHINE_ASSEMBLY_H
#define RW_MACHINE_ASSEMBLY_H

#include "machine/code.h"

typedef struct Writer {
  Text *out;
  const Module *module;
  const Machine *machine;
  Pool *pool;
  Symbol section; /* the directive that is in force */
} Writer;

/* symbols.c */
void write_symbol(const Writer *w, Symbol name);
void write_address(const Writer *w, Symbol name, int64_t offset);
/* Switches to the global's section, and writes all that comes before its contents. */
void open_global(Writer *w, const Global *global, uint32_t align);
void write_data(Writer *w);

/* listing.c */
void write_code(const Writer *w, const Code *code, uint32_t number);

#endif
