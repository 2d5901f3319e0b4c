/* The blocks while they are being arranged, by guard.c and then layout.c. */
#ifndef RW_MACHINE_LAYOUT_H
#define RW_MACHINE_LAYOUT_H

#include "machine/code.h"

typedef struct Stretch {
  InstList body;    /* it may point into the code, so it is copied before it grows */
  Inst branch;      /* a conditional one after the body; it has no opcode if there is none */
  uint32_t next;    /* where control goes then, or NOWHERE */
  uint32_t entries; /* how many ways lead here; 0 if it is gone */
  float frequency;
  float taken;                       /* the share of its runs that take the branch */
  uint32_t before, after, other_end; /* in a chain of blocks that fall through */
} Stretch;

/* Whether the branch could be made to test the opposite, as it then is. */
bool invert_branch(Code *code, Inst *branch);
void stretch_append(Code *code, Stretch *stretch, const Inst *insts, uint32_t count);
/* Replaces short branches by instructions that run under their conditions. */
void guard_short_blocks(Code *code, Stretch *stretches);

#endif
