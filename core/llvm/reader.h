/* The LLVM reader is a shared object of its own, loaded only for LLVM input. It links its own copy
 * of the parts of the core that it calls, which is sound because the core has no global state. */
#ifndef RW_LLVM_READER_H
#define RW_LLVM_READER_H

#include "dag/module.h"

#define LLVM_READER_FILE "rewrite-llvm.so"
#define LLVM_READER_ENTRY "rw_llvm_read"

/* Fills an empty module from its `source`, which is LLVM IR as text or bitcode. Afterwards the
 * source has no bytes unless Graph.lines refers to them. */
typedef void LlvmReader(Module *module);

#endif
