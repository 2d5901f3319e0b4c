/* The back end's passes, in order. */
#include "base/clock.h"
#include "machine/code.h"

static Code *new_code(const Function *function, Pool *pool, bool has_scratch) {
  const Machine *machine = function->graph.engine->machine;
  Code *code = NEW(pool, Code);
  *code = (Code){machine,
                 function,
                 pool,
                 rules_features(function),
                 .reserved = machine->reserved,
                 .has_scratch = has_scratch};
  if (has_scratch)
    code->reserved = units_join(code->reserved, register_units(machine, machine->scratch));
  vec_each(slot, &function->slots)
    code_new_slot(code, (FrameSlot){AREA_LOCAL, slot->align, slot->size});
  return code;
}

static void reserve_frame_pointer(Code *code) {
  Reg frame_pointer = code->machine->frame_pointer;
  if (!frame_pointer) code_fail(code, 0, "a frame of variable size needs a 'frame_pointer'");
  code->reserved = units_join(code->reserved, register_units(code->machine, frame_pointer));
}

static void run_passes(Code *code, MachineTimes *times) {
  double start = clock_ms();
  build_blocks(code);
  schedule(code);
  double scheduled = clock_ms();
  if (code->has_dynamic_stack) reserve_frame_pointer(code);
  allocate_registers(code);
  build_frame(code);
  remove_comparisons(code);
  lay_out(code);
  times->schedule += scheduled - start;
  times->allocate += clock_ms() - scheduled;
}

Code *compile_function(const Function *function, Pool *pool, MachineTimes *times) {
  Code *code = new_code(function, pool, false);
  run_passes(code, times);
  Units scratch = register_units(code->machine, code->machine->scratch);
  if (!code->needs_scratch || units_include(code->reserved, scratch)) return code;
  /* Only a large frame needs the scratch register, so only then is it taken from the allocator. */
  code = new_code(function, pool, true);
  run_passes(code, times);
  return code;
}
