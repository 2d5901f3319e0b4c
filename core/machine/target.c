/* Loading a target, and checking that a module is meant for it. */
#include "machine/target.h"

#include <fnmatch.h>

#define TARGET_KEYS                                                                                \
  "name triples pointer endian registers reserved preserved conventions frame recipes guard "      \
  "zero_test instruction_size syntax"

static uint32_t read_alignment(const Datum *datum, int64_t fallback) {
  int64_t value = datum_integer(datum, fallback);
  if (value < 1 || value > 4096 || value & (value - 1))
    datum_fail(datum, "an alignment must be a power of two, up to 4096");
  return (uint32_t)value;
}

static void load_frame(Machine *machine, const Datum *frame) {
  datum_check_keys(frame, "stack_pointer frame_pointer link scratch align pushes");
  machine->frame_pointer = read_register(machine, datum_field(frame, "frame_pointer"));
  machine->link = read_register(machine, datum_field(frame, "link"));
  machine->scratch = read_register(machine, datum_field(frame, "scratch"));
  machine->word_size = type_bytes(machine->engine, machine->engine->pointer_type);
  machine->stack_align = read_alignment(datum_field(frame, "align"), machine->word_size);
  machine->preserved = read_registers(machine, datum_field(machine->record, "preserved"));
}

static void load_tasks(Machine *machine) {
  Units all = {0};
  vec_each(reg, &machine->registers) all = units_join(all, reg->units);
  Units kept = units_join(units_of(machine, &machine->preserved), machine->reserved);
  for (Task task = 0; task < TASK_COUNT; task++) machine->tasks[task].task = task;
  machine->tasks[TASK_CALL].calls = true;
  machine->tasks[TASK_CALL].clobbers =
      units_join(units_without(all, kept), register_units(machine, machine->link));
}

static const Opcode *read_list_opcode(const Machine *machine, const Datum *name) {
  const Opcode *opcode = read_opcode(machine, name);
  if (opcode && (!opcode->op->variadic || opcode->count != 1))
    datum_fail(name, "this instruction must take a list of registers and nothing else");
  return opcode;
}

static void load_push_groups(Machine *machine, const Datum *groups) {
  datum_each_item(item, groups) {
    datum_check_keys(item, "registers push pop pop_and_return contiguous");
    PushGroup group = {
        read_registers(machine, datum_required(item, "registers")),
        read_list_opcode(machine, datum_required(item, "push")),
        read_list_opcode(machine, datum_required(item, "pop")),
        read_list_opcode(machine, datum_field(item, "pop_and_return")),
        datum_boolean(datum_field(item, "contiguous"), false),
    };
    vec_push(&machine->engine->pool, &machine->push_groups, group);
  }
}

static void load_flag_uses(Machine *machine, const Datum *guard, const Datum *zero_test) {
  const Opcode *branch = machine->guard_branch = read_opcode(machine, guard);
  if (guard &&
      (!branch->inverse_condition || branch->flags_in == NO_OPERAND || branch->count != 3 ||
       !datum_field(branch->rules[branch->condition].immediate->record, "names")))
    datum_fail(guard, "a guard must be a branch on flags and on a condition that has 'names' and "
                      "an 'inverse'");
  if (!zero_test) return;
  datum_check_keys(zero_test, "instruction suffix");
  const Opcode *test = read_opcode(machine, datum_required(zero_test, "instruction"));
  if (test->flags_out != 0 || test->first_in != 1 || test->count != 2 || !test->rules[1].class)
    datum_fail(zero_test, "a zero test must read one register and write the flags");
  machine->zero_test = test;
  machine->sets_flags_suffix = datum_string(datum_required(zero_test, "suffix"), "");
}

static Syntax read_syntax(const Datum *table) {
  datum_check_keys(table,
                   "header function_header function_align type_prefix local_prefix guard_prefix");
  Syntax syntax = {
      .type_prefix = datum_string(datum_field(table, "type_prefix"), "@"),
      .local_prefix = datum_string(datum_field(table, "local_prefix"), ".L"),
      .guard_prefix = datum_string(datum_field(table, "guard_prefix"), NULL),
      .header = datum_field(table, "header"),
      .function_header = datum_field(table, "function_header"),
      .function_align = read_alignment(datum_field(table, "function_align"), 4),
  };
  datum_each_item(line, syntax.header) datum_expect(line, DATUM_STRING);
  datum_each_item(line, syntax.function_header) datum_expect(line, DATUM_STRING);
  return syntax;
}

void machine_load(Engine *engine, const Datum *target) {
  Machine *machine = NEW(&engine->pool, Machine);
  machine->engine = engine;
  machine->record = target;
  datum_check_keys(target, TARGET_KEYS);
  datum_expect(datum_required(target, "name"), DATUM_STRING);
  datum_each_item(triple, datum_field(target, "triples")) datum_expect(triple, DATUM_STRING);
  const Datum *frame = datum_required(target, "frame");

  load_registers(machine);
  load_frame(machine, frame);
  load_tasks(machine);
  engine->machine = machine;
  load_opcodes(machine);
  load_recipes(machine);
  load_conventions(machine);
  load_push_groups(machine, datum_field(frame, "pushes"));
  load_flag_uses(machine, datum_field(target, "guard"), datum_field(target, "zero_test"));
  machine->syntax = read_syntax(datum_field(target, "syntax"));
}

void machine_check_module(const Module *module) {
  Engine *engine = module->engine;
  const Datum *target = engine->machine->record, *triples = datum_field(target, "triples");
  const char *name = datum_string(datum_field(target, "name"), "");
  const char *triple = symbol_text(engine, module->triple);
  bool is_listed = !module->triple || !triples;
  Text wanted = {.pool = pool_scratch(&engine->context)};
  datum_each_item(pattern, triples) {
    is_listed |= !fnmatch(pattern->string, triple, 0);
    text_format(&wanted, "%s%s", wanted.length ? " or " : "", pattern->string);
  }
  if (!is_listed)
    fail(&engine->context, "%s is for %s, but the target '%s' takes %s", module->source.name,
         triple, name, text_string(&wanted));
  if (module->pointer_type != engine->pointer_type || module->big_endian != engine->big_endian)
    fail(&engine->context,
         "%s is %s-endian with %s pointers, but the target '%s' is %s-endian with %s pointers",
         module->source.name, module->big_endian ? "big" : "little",
         type_name(engine, module->pointer_type), name, engine->big_endian ? "big" : "little",
         type_name(engine, engine->pointer_type));
  pool_free(wanted.pool);
}
