/* A module as one file of assembly. */
#include "machine/assembly.h"

#include "base/clock.h"

static void write_lines(Text *out, const Datum *lines) {
  datum_each_item(line, lines) {
    text_add_char(out, '\t');
    text_add(out, line->string);
    text_add_char(out, '\n');
  }
}

static void write_function(Writer *w, const Code *code, uint32_t number) {
  const Global *global = code->function->global;
  open_global(w, global, w->machine->syntax.function_align);
  write_lines(w->out, w->machine->syntax.function_header);
  write_code(w, code, number);
  text_add(w->out, "\t.size ");
  write_symbol(w, global->name);
  text_add(w->out, ", .-");
  write_symbol(w, global->name);
  text_add_char(w->out, '\n');
}

void machine_write_assembly(const Module *module, Text *out, MachineTimes *times) {
  Engine *engine = module->engine;
  Writer writer = {out, module, engine->machine, pool_scratch(&engine->context)};
  write_lines(out, engine->machine->syntax.header);
  if (module->assembly) text_format(out, "%s\n", symbol_text(engine, module->assembly));
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const Code *code = compile_function(module->functions.at[i], writer.pool, times);
    double start = clock_ms();
    write_function(&writer, code, i);
    pool_clear(writer.pool);
    times->emit += clock_ms() - start;
  }
  double start = clock_ms();
  write_data(&writer);
  pool_free(writer.pool);
  times->emit += clock_ms() - start;
}
