/* Calling conventions: loading them, and working out where a signature's values go. */
#include "machine/target.h"

#define ARGUMENT_VARIABLES "variadic unnamed size align count"

static PassingRules read_rules(const Machine *machine, const Datum *list) {
  Engine *engine = machine->engine;
  PassingRules rules = {0};
  datum_each_item(item, list) {
    datum_check_keys(item, "types registers when aligns backfills splits falls_back");
    PassingRule rule = {
        .registers = read_registers(machine, datum_field(item, "registers")),
        .aligns = datum_boolean(datum_field(item, "aligns"), false),
        .backfills = datum_boolean(datum_field(item, "backfills"), false),
        .splits = datum_boolean(datum_field(item, "splits"), false),
        .falls_back = datum_boolean(datum_field(item, "falls_back"), false),
    };
    if (datum_field(item, "when"))
      rule.when = formula_compile(engine, datum_field(item, "when"), ARGUMENT_VARIABLES, true);
    datum_each_item(name, datum_field(item, "types")) {
      vec_push(&engine->pool, &rule.types, type_find(engine, datum_symbol(name)));
      if (!vec_last(&rule.types)) datum_fail(name, "there is no type '%s'", name->string);
    }
    vec_push(&engine->pool, &rules, rule);
  }
  return rules;
}

void load_conventions(Machine *machine) {
  const Datum *conventions = datum_required(machine->record, "conventions");
  datum_each_item(item, conventions) {
    datum_check_keys(item, "names arguments results stack_offset byval_by_reference");
    Convention convention = {
        .names = datum_field(item, "names"),
        .arguments = read_rules(machine, datum_required(item, "arguments")),
        .results = read_rules(machine, datum_required(item, "results")),
        .stack_offset = (uint32_t)datum_integer(datum_field(item, "stack_offset"), 0),
        .byval_by_reference = datum_boolean(datum_field(item, "byval_by_reference"), false),
    };
    datum_each_item(name, convention.names) datum_expect(name, DATUM_STRING);
    vec_push(&machine->engine->pool, &machine->conventions, convention);
  }
  if (!machine->conventions.count) datum_fail(conventions, "there must be a convention for C");
}

typedef struct Assigner {
  const Machine *machine;
  const Convention *convention;
  const PassingRules *rules;
  bool is_variadic;
  Units taken;
  uint64_t stack; /* bytes used */
} Assigner;

/* Values of one type that make up one argument of the source language. */
typedef struct Group {
  const Parameter *parameters;
  uint32_t count, size; /* `size` is that of each */
  uint32_t align;
} Group;

static Group group_at(const Assigner *a, const Parameter *first, const Parameter *end) {
  const Engine *engine = a->machine->engine;
  Group group = {first, 1, type_bytes(engine, first->type), first->align};
  while (first + group.count < end && first[group.count].flags & PARAM_CONTINUES &&
         first[group.count].type == first->type)
    group.count++;
  if (first->flags & PARAM_BYVAL && a->convention->byval_by_reference)
    group.align = 0;
  else if (first->flags & PARAM_BYVAL)
    group.size = first->size;
  if (!group.align) {
    Type whole = first->whole ? first->whole : first->type;
    for (group.align = 1; group.align < type_bytes(engine, whole);) group.align *= 2;
  }
  group.align = MIN(MAX(group.align, a->machine->word_size), a->machine->stack_align);
  return group;
}

static bool rule_applies(const Assigner *a, const PassingRule *rule, Group group) {
  bool has_type = !rule->types.count;
  vec_each(type, &rule->types) has_type |= *type == group.parameters->type;
  if (!has_type || !rule->when) return has_type;
  int64_t holds, values[] = {a->is_variadic, (group.parameters->flags & PARAM_VARIADIC) != 0,
                             (int64_t)group.size * group.count, group.align, group.count};
  return formula_evaluate(a->machine->engine, rule->when, values, &holds) && holds;
}

static bool is_free(const Assigner *a, const PassingRule *rule, uint32_t index) {
  return !units_overlap(a->taken, register_units(a->machine, rule->registers.at[index]));
}

static void take(Assigner *a, const PassingRule *rule, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    a->taken = units_join(a->taken, register_units(a->machine, rule->registers.at[i]));
}

/* Returns where the first run of free registers starts that is long enough or reaches the end. */
static uint32_t find_run(const Assigner *a, const PassingRule *rule, uint64_t wanted,
                         uint32_t step) {
  uint32_t start = 0;
  for (uint32_t i = 0; i < rule->registers.count && i < start + wanted; i++)
    if (!is_free(a, rule, i)) start = (uint32_t)align_up(i + 1, step);
  return MIN(start, rule->registers.count);
}

/* Gives the group registers, all that it needs or as many as the rule lets it split off. */
static bool assign_registers(Assigner *a, const PassingRule *rule, Group group, Passing *passings) {
  if (!rule->registers.count) return false;
  uint32_t width = machine_register(a->machine, rule->registers.at[0])->size;
  uint32_t each = (uint32_t)(align_up(group.size, width) / width);
  uint64_t wanted = (uint64_t)each * group.count;
  uint32_t next = find_run(a, rule, wanted, rule->aligns ? MAX(group.align / width, 1U) : 1);
  uint32_t end = (uint32_t)MIN(next + wanted, rule->registers.count);
  bool fits = end - next == wanted;
  if (!fits && rule->falls_back) return false;
  take(a, rule, fits && rule->backfills ? next : 0, end);
  if (!fits && (!rule->splits || a->stack)) return false;
  for (uint32_t i = 0; i < group.count; i++) {
    uint32_t count = MIN(each, end - next);
    passings[i] = (Passing){rule->registers.at + next, count};
    passings[i].size = count == each ? 0 : group.size - count * width;
    next += count;
  }
  return true;
}

static void assign_group(Assigner *a, Group group, Passing *passings) {
  for (uint32_t i = 0; i < group.count; i++) passings[i] = (Passing){.size = group.size};
  vec_each(rule, a->rules)
    if (rule_applies(a, rule, group) &&
        (assign_registers(a, rule, group, passings) || !rule->falls_back))
      break;
  if (passings->size && !passings->register_count) a->stack = align_up(a->stack, group.align);
  for (uint32_t i = 0; i < group.count; i++) {
    passings[i].offset = (uint32_t)a->stack + a->convention->stack_offset;
    a->stack += align_up(passings[i].size, a->machine->word_size);
  }
}

static Passing *assign(Assigner *a, const Parameter *parameters, uint32_t count, Pool *pool) {
  Passing *passings = NEW_ARRAY(pool, Passing, count);
  for (uint32_t i = 0; i < count;) {
    Group group = group_at(a, parameters + i, parameters + count);
    assign_group(a, group, passings + i);
    i += group.count;
  }
  return passings;
}

static Passing rest_of(const Assigner *a) {
  Parameter word = {.type = a->machine->engine->pointer_type, .flags = PARAM_VARIADIC};
  Passing rest = {.offset = (uint32_t)a->stack + a->convention->stack_offset};
  vec_each(rule, a->rules) {
    if (!rule_applies(a, rule, group_at(a, &word, &word + 1))) continue;
    uint32_t next = find_run(a, rule, rule->registers.count, 1);
    rest.register_count = rule->registers.count - next;
    if (rest.register_count) rest.registers = rule->registers.at + next;
    break;
  }
  return rest;
}

static const Convention *find_convention(const Machine *machine, Symbol wanted) {
  vec_each(convention, &machine->conventions) {
    if (!wanted) return convention;
    datum_each_item(name, convention->names)
      if (datum_symbol(name) == wanted) return convention;
  }
  return NULL;
}

CallLayout call_layout(const Function *function, Value node, Signature signature, Pool *pool) {
  const Engine *engine = function->graph.engine;
  const Convention *convention = find_convention(engine->machine, signature.convention);
  if (!convention)
    fail_at_node(function, node,
                 format_string(pool, "the target has no calling convention '%s'",
                               symbol_text(engine, signature.convention)),
                 "");
  Assigner arguments = {engine->machine, convention, &convention->arguments,
                        signature.flags & SIGNATURE_VARIADIC};
  Assigner results = arguments;
  results.rules = &convention->results;
  CallLayout layout = {convention,
                       assign(&arguments, signature.arguments, signature.argument_count, pool),
                       assign(&results, signature.results, signature.result_count, pool)};
  if (arguments.stack + results.stack > INT32_MAX)
    fail_at_node(function, node, "the arguments take more than 2 GiB", "");
  layout.stack_size = (uint32_t)arguments.stack + convention->stack_offset;
  if (arguments.is_variadic) layout.rest = rest_of(&arguments);

  /* No ABI has more results than registers. Those of internal functions follow the arguments. */
  uint32_t start = (uint32_t)align_up(arguments.stack, engine->machine->stack_align);
  for (uint32_t i = 0; i < signature.result_count; i++) layout.results[i].offset += start;
  if (results.stack) layout.stack_size = start + (uint32_t)results.stack + convention->stack_offset;
  if (results.stack && arguments.is_variadic)
    fail_at_node(function, node, "a variadic function's results must fit in registers", "");
  return layout;
}
