/* What the binding shares with a program that catches Ctrl-C. */
#ifndef RW_BIND_INTERRUPT_H
#define RW_BIND_INTERRUPT_H

/* Under this key, Lua's registry may hold a light userdata for rw_options.interrupt. */
#define INTERRUPT_KEY "rewrite.interrupt"

#endif
