/* Loading a target's registers and their classes. */
#include <ctype.h>

#include "machine/target.h"

static Reg find_register(const Machine *machine, Symbol name) {
  return (Reg)map_get(&machine->registers_by_name, name).value;
}

static Reg register_named(const Machine *machine, const Datum *where, Symbol name) {
  Reg reg = find_register(machine, name);
  if (reg) return reg;
  Engine *engine = machine->engine;
  Suggestion nearest = {.word = symbol_text(engine, name)};
  vec_each(other, &machine->registers) suggestion_offer(&nearest, symbol_text(engine, other->name));
  datum_fail(where, "no class has a register '%s'%s", nearest.word,
             suggestion_hint(&nearest, pool_scratch(&engine->context)));
}

Reg read_register(const Machine *machine, const Datum *name) {
  return name ? register_named(machine, name, datum_symbol(name)) : 0;
}

static void append_registers(const Machine *machine, const Datum *names, RegList *list) {
  datum_each_item(name, names) {
    if (name->kind == DATUM_TABLE)
      append_registers(machine, name, list);
    else
      vec_push(&machine->engine->pool, list, read_register(machine, name));
  }
}

RegList read_registers(const Machine *machine, const Datum *names) {
  RegList list = {0};
  append_registers(machine, names, &list);
  return list;
}

Units units_of(const Machine *machine, const RegList *registers) {
  Units units = {0};
  vec_each(reg, registers) units = units_join(units, register_units(machine, *reg));
  return units;
}

static Symbol lower_case(Engine *engine, Symbol name) {
  uint32_t length = symbol_length(engine, name);
  char *text = pool_copy(&engine->pool, symbol_text(engine, name), length);
  for (uint32_t i = 0; i < length; i++) text[i] = (char)tolower((unsigned char)text[i]);
  return intern_bytes(engine, text, length);
}

static void declare_registers(Machine *machine, const Datum *names, const TypeList *types) {
  Engine *engine = machine->engine;
  datum_each_item(item, names) {
    if (item->kind == DATUM_TABLE) {
      declare_registers(machine, item, types);
      continue;
    }
    Symbol name = datum_symbol(item);
    if (!find_register(machine, name)) {
      if (machine->registers.count == UINT16_MAX) datum_fail(item, "there are too many registers");
      map_entry(&engine->pool, &machine->registers_by_name, name)->value = machine->registers.count;
      vec_push(&engine->pool, &machine->registers, (Register){name, lower_case(engine, name)});
    }
    Register *reg = &machine->registers.at[find_register(machine, name)];
    vec_each(type, types) {
      uint32_t size = *type == TYPE_GLUE ? 4 : type_bytes(engine, *type);
      if (size <= reg->size) continue;
      reg->size = size;
      reg->type = *type;
    }
  }
}

static void read_details(Machine *machine, const Datum *details) {
  datum_each_field(field, datum_expect(details, DATUM_TABLE)) {
    Reg reg = register_named(machine, field, intern(machine->engine, field->key));
    Register *info = &machine->registers.at[reg];
    datum_check_keys(datum_expect(field, DATUM_TABLE), "asm parts zero");
    if (datum_field(field, "asm")) info->spelling = datum_symbol(datum_field(field, "asm"));
    info->parts = read_registers(machine, datum_field(field, "parts"));
    info->is_zero = datum_boolean(datum_field(field, "zero"), false);
  }
}

static void assign_units(Machine *machine, Reg reg, uint32_t depth) {
  Pool *pool = &machine->engine->pool;
  Register *info = &machine->registers.at[reg];
  if (info->unit_list.count) return;
  if (depth > MAX_UNITS)
    datum_fail(machine->record, "the register %s is among its own parts",
               symbol_text(machine->engine, info->name));
  uint32_t size = 0;
  vec_each(part, &info->parts) {
    assign_units(machine, *part, depth + 1);
    const Register *inner = machine_register(machine, *part);
    vec_each(unit, &inner->unit_list) vec_push(pool, &info->unit_list, *unit);
    info->units = units_join(info->units, inner->units);
    size += inner->size;
  }
  info->size = MAX(info->size, size);
  if (info->parts.count) return;
  uint32_t unit = machine->unit_count++;
  if (unit == MAX_UNITS)
    datum_fail(machine->record, "a target may have at most %d registers without parts", MAX_UNITS);
  vec_push(pool, &info->unit_list, (uint8_t)unit);
  *(unit < 64 ? &info->units.low : &info->units.high) = UINT64_C(1) << unit % 64;
}

static void fill_class(Machine *machine, RegisterClass *class) {
  Pool *pool = &machine->engine->pool;
  const Datum *record = class->definition->record;
  RegList members = read_registers(machine, datum_field(record, "registers"));
  class->has = NEW_ARRAY(pool, bool, machine->registers.count);
  vec_each(reg, &members) {
    class->has[*reg] = true;
    class->size = MAX(class->size, machine_register(machine, *reg)->size);
    if (!units_overlap(machine->reserved, register_units(machine, *reg)))
      vec_push(pool, &class->order, *reg);
  }
  class->units = units_of(machine, &class->order);
  if (!datum_boolean(datum_field(record, "flags"), false)) return;
  if (members.count != 1) datum_fail(record, "a class of flags must have exactly one register");
  class->flags = members.at[0];
}

static bool class_is_within(const RegisterClass *inner, const RegisterClass *outer) {
  vec_each(reg, &inner->order)
    if (!outer->has[*reg]) return false;
  return inner->order.count > 0;
}

static const RegisterClass *largest_within(const Machine *machine, const RegisterClass *a,
                                           const RegisterClass *b) {
  if (class_is_within(a, b)) return a;
  const RegisterClass *best = NULL;
  vec_each(class, &machine->classes)
    if ((!best || class->order.count > best->order.count) && class_is_within(class, a) &&
        class_is_within(class, b))
      best = class;
  return best;
}

static void declare_classes(Machine *machine) {
  Pool *pool = &machine->engine->pool;
  uint32_t count;
  const Definition *const *definitions = rules_definitions(machine->engine, &count);
  vec_push(pool, &machine->registers, (Register){0});
  for (uint32_t i = 0; i < count; i++) {
    const Definition *definition = definitions[i];
    if (definition->kind != DEFINES_CLASS) continue;
    vec_extend(pool, &machine->classes, definition->index + 1);
    machine->classes.at[definition->index].definition = definition;
    declare_registers(machine, datum_field(definition->record, "registers"), &definition->types);
  }
}

void load_registers(Machine *machine) {
  Engine *engine = machine->engine;
  declare_classes(machine);
  read_details(machine, datum_field(machine->record, "registers"));
  for (uint32_t reg = 1; reg < machine->registers.count; reg++) assign_units(machine, (Reg)reg, 0);

  const Datum *frame = datum_required(machine->record, "frame");
  RegList reserved = read_registers(machine, datum_field(machine->record, "reserved"));
  machine->stack_pointer = read_register(machine, datum_required(frame, "stack_pointer"));
  vec_push(&engine->pool, &reserved, machine->stack_pointer);
  machine->reserved = units_of(machine, &reserved);

  vec_each(class, &machine->classes) fill_class(machine, class);
  vec_each(class, &machine->classes) {
    class->meets = NEW_ARRAY(&engine->pool, const RegisterClass *, machine->classes.count);
    for (uint32_t i = 0; i < machine->classes.count; i++)
      class->meets[i] = largest_within(machine, class, &machine->classes.at[i]);
  }
  machine->pointer_class = class_for_type(machine, engine->pointer_type);
  if (!machine->pointer_class)
    datum_fail(machine->record, "no class holds the pointer type, %s",
               type_name(engine, engine->pointer_type));
}

const RegisterClass *class_for_type(const Machine *machine, Type type) {
  const RegisterClass *best = NULL;
  vec_each(class, &machine->classes) {
    if (class->flags || class->order.count <= (best ? best->order.count : 0)) continue;
    vec_each(held, &class->definition->types)
      if (*held == type) best = class;
  }
  return best;
}

const RegisterClass *class_of_register(const Machine *machine, Reg reg) {
  const RegisterClass *best = NULL;
  vec_each(class, &machine->classes)
    if (class->has[reg] && (!best || class->order.count > best->order.count)) best = class;
  return best;
}
