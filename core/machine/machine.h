/* The back end: from a selected module to assembly, driven by the target's tables. */
#ifndef RW_MACHINE_MACHINE_H
#define RW_MACHINE_MACHINE_H

#include "match/definition.h"
#include "run/run.h"

/* The keys that the back end reads from records, beside those of the rule language. */
#define MACHINE_INSTRUCTION_KEYS "asm tied early scratch clobbers calls copies inverse reach"
#define MACHINE_CLASS_KEYS "copy load store"
#define MACHINE_IMMEDIATE_KEYS "asm names inverse"
#define MACHINE_COMPLEX_KEYS "asm"

typedef struct Machine Machine;

/* Called once the definitions and rules are loaded. `target` has the fields of every file's
 * `target` key, a later file's replacing an earlier one's. The loader has already read `pointer`
 * and `endian` from it. The datums live as long as the engine. Sets `engine->machine`. */
void machine_load(Engine *engine, const Datum *target);
/* For an instruction that was deferred until after that began. */
void machine_add_instruction(Machine *machine, const Op *op);

/* Fails if the module was made for another machine. Called before any rule is applied. */
void machine_check_module(const Module *module);

/* Milliseconds (see base/clock.h); each call adds to them. */
typedef struct MachineTimes {
  double schedule, allocate, emit;
} MachineTimes;

void machine_write_assembly(const Module *module, Text *out, MachineTimes *times);

/* As interpreter_call, but runs the instructions that the assembly would hold, on the machine's
 * registers and stack. The interpreter must be that of the function's module, which is selected. */
Outcome machine_simulate(Interpreter *interpreter, const Function *function, const Cell *arguments,
                         Cell *results);

#endif
