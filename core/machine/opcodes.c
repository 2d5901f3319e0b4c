/* Loading what the back end needs to know of each instruction and alias. */
#include <stdio.h>

#include "machine/target.h"

const Opcode *read_opcode(const Machine *machine, const Datum *name) {
  if (!name) return NULL;
  const Definition *definition = rules_find(machine->engine, datum_symbol(name));
  const Opcode *opcode = definition && definition->kind == DEFINES_OP
                             ? machine_opcode(machine, (OpId)definition->index)
                             : NULL;
  if (!opcode) datum_fail(name, "there is no instruction '%s'", name->string);
  return opcode;
}

bool rule_accepts_register(const OperandRule *rule, Reg reg) {
  return rule->fixed ? rule->fixed == reg : rule->class && rule->class->has[reg];
}

bool rule_accepts_integer(const Machine *machine, const OperandRule *rule, int64_t value) {
  if (rule->class) return false;
  return !rule->immediate || immediate_accepts(machine->engine, rule->immediate, value);
}

static const Datum *record_of(const Opcode *opcode) {
  return opcode->op->instruction->definition->record;
}

static OperandRule operand_rule(const Machine *machine, const Opcode *opcode, Operand operand) {
  const Definition *definition = operand.definition;
  if (operand.kind != OPERAND_REGISTER) return (OperandRule){.immediate = definition};
  if (!definition)
    datum_fail(record_of(opcode), "the operand '$%s' needs a register class",
               symbol_text(machine->engine, operand.name));
  if (definition->kind == DEFINES_CLASS) {
    const RegisterClass *class = &machine->classes.at[definition->index];
    return (OperandRule){class, class->flags};
  }
  Reg fixed = (Reg)map_get(&machine->registers_by_name, definition->name).value;
  return (OperandRule){class_of_register(machine, fixed), fixed};
}

/* Reads text such as "A:$t B:$u". */
static OperandList read_scratch(const Machine *machine, const Datum *text) {
  Engine *engine = machine->engine;
  OperandList list = {0};
  for (const char *at = datum_string(text, ""); *(at += strspn(at, " ,"));) {
    size_t length = identifier_length(at);
    const Definition *class = rules_find(engine, intern_bytes(engine, at, length));
    if (!class || class->kind != DEFINES_CLASS || strncmp(at + length, ":$", 2) != 0)
      datum_fail_at(text, (size_t)(at - text->string), "expected a class and a name, as in A:$t");
    at += length + 2;
    length = identifier_length(at);
    vec_push(&engine->pool, &list,
             (Operand){intern_bytes(engine, at, length), OPERAND_REGISTER, class});
    at += length;
  }
  return list;
}

/* Finds a register operand by its own name, or by that of the complex operand that it starts. */
static uint32_t find_operand(const Machine *machine, const Opcode *opcode, const Datum *where,
                             const char *name, bool is_out) {
  Symbol symbol = intern(machine->engine, name + (*name == '$'));
  uint32_t end = is_out ? opcode->first_in : opcode->count;
  for (uint32_t i = is_out ? opcode->first_out : opcode->first_in; i < end; i++) {
    const Operand *operand = &opcode->operands[i];
    if (opcode->rules[i].class && (operand->name == symbol || operand->group == symbol)) return i;
  }
  datum_fail(where, "'%s' is not a register among the %s", name, is_out ? "outs" : "ins");
}

static void tie_operands(const Machine *machine, Opcode *opcode, const Datum *tie,
                         const char *out_name, const char *in_name) {
  uint32_t out = find_operand(machine, opcode, tie, out_name, true);
  uint32_t in = find_operand(machine, opcode, tie, in_name, false);
  const OperandRule *written = &opcode->rules[out], *read = &opcode->rules[in];
  if (written->fixed || read->fixed || read->tied ||
      !written->class->meets[read->class->definition->index])
    datum_fail(tie, "tied operands must be one out and one in, of classes that share registers");
  opcode->rules[in].tied = out + 1;
}

static bool names_out(const Machine *machine, const Opcode *opcode, const char *name) {
  for (uint32_t i = opcode->first_out; i < opcode->first_in; i++)
    if (opcode->operands[i].name == intern(machine->engine, name)) return true;
  return false;
}

/* "$rd = $a, ...", with the sides in either order, as TableGen's Constraints has them. */
static void read_tie_equations(const Machine *machine, Opcode *opcode, const Datum *string) {
  for (const char *rest = datum_string(string, ""); *rest; rest += strspn(rest, ", ")) {
    char sides[2][64];
    int length;
    if (sscanf(rest, " $%63[^ =] = $%63[^ ,]%n", sides[0], sides[1], &length) != 2)
      datum_fail(string, "'tied' pairs an out with an in, as in \"$rd = $a\" or { rd = \"a\" }");
    bool is_reversed = names_out(machine, opcode, sides[1]);
    tie_operands(machine, opcode, string, sides[is_reversed], sides[!is_reversed]);
    rest += length;
  }
}

static void read_constraints(const Machine *machine, Opcode *opcode) {
  const Datum *record = record_of(opcode);
  datum_each_item(name, datum_field(record, "early"))
    opcode->rules[find_operand(machine, opcode, name, datum_string(name, ""), true)].is_early =
        true;
  const Datum *tied = datum_expect(datum_field(record, "tied"), DATUM_TABLE | DATUM_STRING);
  datum_each_item(string, tied) read_tie_equations(machine, opcode, string);
  datum_each_field(tie, tied) tie_operands(machine, opcode, tie, tie->key, datum_string(tie, ""));
}

static uint8_t find_flags(const Opcode *opcode, uint32_t first, uint32_t end) {
  uint8_t found = NO_OPERAND;
  for (uint32_t i = first; i < end; i++) {
    if (!opcode->rules[i].class || !opcode->rules[i].class->flags) continue;
    if (found != NO_OPERAND)
      datum_fail(record_of(opcode),
                 "only one out and one in may be flags; list others in 'clobbers'");
    found = (uint8_t)(i - first);
  }
  return found;
}

static void read_operands(const Machine *machine, Opcode *opcode) {
  Pool *pool = &machine->engine->pool;
  const Instruction *instruction = opcode->op->instruction;
  OperandList all = read_scratch(machine, datum_field(record_of(opcode), "scratch"));
  opcode->first_out = all.count;
  vec_each(out, &instruction->outs) vec_push(pool, &all, *out);
  opcode->first_in = all.count;
  vec_each(in, &instruction->ins) vec_push(pool, &all, *in);
  opcode->count = all.count;
  opcode->operands = all.at;
  opcode->rules = NEW_ARRAY(pool, OperandRule, all.count);
  for (uint32_t i = 0; i < all.count; i++) {
    opcode->rules[i] = operand_rule(machine, opcode, all.at[i]);
    opcode->rules[i].is_early = i < opcode->first_out;
    if (i < opcode->first_in && !opcode->rules[i].class)
      datum_fail(record_of(opcode), "the outs of an instruction must be registers");
  }
  read_constraints(machine, opcode);
  opcode->flags_out = find_flags(opcode, opcode->first_out, opcode->first_in);
  opcode->flags_in = find_flags(opcode, opcode->first_in, opcode->count);
}

static void read_copies(Opcode *opcode, const Datum *copies) {
  if (!datum_expect(copies, DATUM_INTEGER | DATUM_STRING)) return;
  opcode->is_copy = true;
  bool is_valid = opcode->first_in == 1 && opcode->first_out == 0;
  for (uint32_t i = 0; i < opcode->count; i++)
    is_valid &= opcode->rules[i].class && !opcode->rules[i].fixed;
  if (copies->kind == DATUM_INTEGER) {
    opcode->copied = (uint32_t)copies->integer;
    is_valid &= opcode->count == 2 && copies->integer > 0 && copies->integer < MAX_UNITS;
  } else {
    is_valid &= !strcmp(copies->string, "all");
  }
  if (!is_valid)
    datum_fail(copies, "'copies' is the number of a part of the one in, or \"all\" if the ins "
                       "together are the one out");
}

static bool can_run_anywhere(const Opcode *opcode) {
  if (opcode->op->properties & OPS_EFFECT || opcode->first_in != 1 || opcode->first_out ||
      opcode->rules[0].fixed || opcode->clobbers.low || opcode->clobbers.high)
    return false;
  for (uint32_t i = opcode->first_in; i < opcode->count; i++)
    if (opcode->rules[i].class) return false;
  return true;
}

static uint32_t instruction_lines(const Template *text) {
  uint32_t most = 0;
  vec_each(form, &text->forms) most = MAX(most, form->lines.count);
  return most;
}

static Opcode *load_opcode(Machine *machine, const Op *op) {
  Opcode *opcode = NEW(&machine->engine->pool, Opcode);
  *opcode = (Opcode){.task = TASK_NONE, .op = op, .cost = op->instruction->cost};
  const Datum *record = record_of(opcode), *text = datum_field(record, "asm");
  read_operands(machine, opcode);
  read_copies(opcode, datum_field(record, "copies"));

  RegList clobbers = read_registers(machine, datum_field(record, "clobbers"));
  opcode->calls = datum_boolean(datum_field(record, "calls"), false);
  if (opcode->calls && machine->link) vec_push(&machine->engine->pool, &clobbers, machine->link);
  opcode->clobbers = opcode->calls && !datum_field(record, "clobbers")
                         ? machine->tasks[TASK_CALL].clobbers
                         : units_of(machine, &clobbers);
  opcode->is_constant = can_run_anywhere(opcode);

  if (text)
    opcode->text = template_compile(machine, text, opcode->operands, opcode->count, op->variadic);
  int64_t each = datum_integer(datum_field(machine->record, "instruction_size"), 4);
  opcode->size =
      (uint32_t)datum_integer(datum_field(record, "size"), each * instruction_lines(&opcode->text));
  opcode->reach = (uint32_t)datum_integer(datum_field(record, "reach"), 0);
  return opcode;
}

static void read_inverse(const Machine *machine, Opcode *opcode) {
  if (!(opcode->op->properties & OP_BRANCHES)) return;
  const Datum *name = datum_field(record_of(opcode), "inverse");
  opcode->inverse = read_opcode(machine, name);
  if (name && opcode->inverse->count != opcode->count)
    datum_fail(name, "an inverse must have the same operands");
  for (uint32_t i = 0; !name && i < opcode->count; i++) {
    const Definition *immediate = opcode->rules[i].immediate;
    const Datum *formula = immediate ? datum_field(immediate->record, "inverse") : NULL;
    if (!formula) continue;
    opcode->inverse = opcode;
    opcode->inverse_condition = formula_compile(machine->engine, formula, "v", false);
    opcode->condition = i;
  }
  if (opcode->reach && !opcode->inverse && !(opcode->op->properties & OP_ENDS_BLOCK))
    datum_fail(record_of(opcode), "a conditional branch with a 'reach' needs an 'inverse'");
}

/* The operands under the names that an alias gives them. */
static Operand *alias_operands(Pool *pool, const Opcode *opcode, const Alias *alias) {
  Operand *operands = pool_copy(pool, opcode->operands, opcode->count * sizeof *operands);
  for (uint32_t i = 0; i < alias->operands.count; i++) {
    const AliasOperand *given = &alias->operands.at[i];
    Operand *operand = &operands[opcode->first_out + i];
    bool is_named = given->kind == ALIAS_NAME;
    bool has_more = i + 1 < alias->operands.count && given[1].kind == ALIAS_NAME &&
                    given[1].name == given->name && given[1].integer;
    operand->name = is_named ? given->name : 0;
    operand->group = is_named && (given->integer || has_more) ? given->name : 0;
  }
  return operands;
}

static void load_alias(Machine *machine, const Alias *alias) {
  Pool *pool = &machine->engine->pool;
  Opcode *opcode = machine->opcodes[alias->op];
  Template text = template_compile(machine, datum_item(alias->record, 0),
                                   alias_operands(pool, opcode, alias), opcode->count, false);
  if (alias->priority <= 0) return;
  vec_push(pool, &opcode->aliases, (Spelled){0});
  Spelled *place = &vec_last(&opcode->aliases);
  for (; place > opcode->aliases.at && place[-1].alias->priority < alias->priority; place--)
    *place = place[-1];
  *place = (Spelled){alias, text};
}

void machine_add_instruction(Machine *machine, const Op *op) {
  machine->opcodes[op->id] = load_opcode(machine, op);
  read_inverse(machine, machine->opcodes[op->id]);
}

void load_opcodes(Machine *machine) {
  Engine *engine = machine->engine;
  machine->op_count = engine->ops.count;
  machine->opcodes = NEW_ARRAY(&engine->pool, Opcode *, machine->op_count);
  for (uint32_t op = 0; op < machine->op_count; op++)
    if (engine->ops.at[op]->instruction && !engine->ops.at[op]->deferred)
      machine->opcodes[op] = load_opcode(machine, engine->ops.at[op]);
  for (uint32_t op = 0; op < machine->op_count; op++)
    if (machine->opcodes[op]) read_inverse(machine, machine->opcodes[op]);
  uint32_t count;
  const Alias *aliases = rules_aliases(engine, &count);
  for (uint32_t i = 0; i < count; i++) load_alias(machine, &aliases[i]);
}
