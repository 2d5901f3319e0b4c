/* What can be said of an alias without an assembler: its text must tell its instructions apart, and
 * if it reads as some instruction's own text, it must do what that instruction does. */
#include <ctype.h>

#include "verify/claim.h"

/* Reads `$name` or `${name...}`, or returns 0. */
static Symbol take_placeholder(Engine *engine, const char **text) {
  if (**text != '$') return 0;
  bool is_braced = (*text)[1] == '{';
  const char *start = *text + 1 + is_braced;
  const char *end = start;
  while (isalnum((unsigned char)*end) || *end == '_') end++;
  if (end == start || (is_braced && !strchr(end, '}'))) return 0;
  *text = is_braced ? strchr(end, '}') + 1 : end;
  return intern_bytes(engine, start, (size_t)(end - start));
}

static bool mentions(Engine *engine, const char *text, Symbol name) {
  while (*text) {
    Symbol found = take_placeholder(engine, &text);
    if (found == name) return true;
    if (!found) text++;
  }
  return false;
}

static const char *text_of(const Instruction *instruction) {
  const Datum *text = datum_field(instruction->definition->record, "asm");
  return text && text->kind == DATUM_STRING ? text->string : "";
}

static const Operand *operand_at(const Instruction *instruction, uint32_t index) {
  uint32_t outs = instruction->outs.count;
  return index < outs ? &instruction->outs.at[index] : &instruction->ins.at[index - outs];
}

static Symbol printed_name(const Operand *operand) {
  return operand->group ? operand->group : operand->name;
}

const char *alias_fault(Engine *engine, const Alias *alias, Pool *pool) {
  const Instruction *instruction = op_info(engine, alias->op)->instruction;
  bool has_ties = datum_field(instruction->definition->record, "tied");
  for (uint32_t i = 0; i < alias->operands.count; i++) {
    AliasOperand given = alias->operands.at[i];
    const Operand *operand = operand_at(instruction, i);
    const char *name = symbol_text(engine, operand->name);
    if (given.kind == ALIAS_INTEGER && operand->definition &&
        !immediate_accepts(engine, operand->definition, given.integer))
      return format_string(
          pool, "$%s of %s is a %s, which cannot hold %lld", name, op_name(engine, alias->op),
          symbol_text(engine, operand->definition->name), (long long)given.integer);
    bool is_lost = given.kind == ALIAS_NAME &&
                   mentions(engine, text_of(instruction), printed_name(operand)) &&
                   !mentions(engine, datum_item(alias->record, 0)->string, given.name);
    if (is_lost && !(has_ties && operand->kind == OPERAND_REGISTER))
      return format_string(pool, "its text leaves out $%s, so different instructions print alike",
                           symbol_text(engine, given.name));
  }
  return NULL;
}

/* Matches an instruction's text with an alias's, and notes which of the alias's names stands in the
 * place of each of the instruction's. */
static bool reads_as(Engine *engine, const char *own, const char *aliased, Map *names, Pool *pool) {
  while (*own && *aliased) {
    own += strspn(own, " \t");
    aliased += strspn(aliased, " \t");
    Symbol place = take_placeholder(engine, &own);
    Symbol name = take_placeholder(engine, &aliased);
    if (!place != !name) return false;
    if (place)
      map_entry(pool, names, place)->value = name;
    else if (*own != *aliased)
      return false;
    else if (*own)
      own++, aliased++;
  }
  return !*own && !*aliased;
}

typedef struct Reading {
  Claim *claim;
  const Alias *alias;
  const Instruction *aliased;
  Map names;  /* by the other instruction's */
  Map inputs; /* by name and out, or by register */
} Reading;

/* The place of a name among the alias's operands, from `first` on, if `like` could stand there. */
static int find_name(const Reading *reading, const Operand *like, uint32_t first, uint32_t end) {
  Symbol name = (Symbol)map_get(&reading->names, printed_name(like)).value;
  for (uint32_t i = first; i < end; i++) {
    AliasOperand given = reading->alias->operands.at[i];
    const Operand *operand = operand_at(reading->aliased, i);
    bool is_whole = like->group && like->complex == operand->complex && like->name == operand->name;
    bool is_named =
        name ? given.kind == ALIAS_NAME && given.name == name && (is_whole || !like->group)
             : like->definition && like->definition->kind == DEFINES_REGISTER;
    if (is_named && like->definition == operand->definition && like->kind == operand->kind)
      return (int)i;
  }
  return -1;
}

/* The value of one of the alias's ins, or 0 if it is of a kind that is not followed. */
static Value aliased_operand(Reading *reading, uint32_t index) {
  Claim *claim = reading->claim;
  AliasOperand given = reading->alias->operands.at[index];
  const Operand *operand = operand_at(reading->aliased, index);
  Slot slot = op_operand_slot(op_info(claim->engine, reading->alias->op),
                              index - reading->aliased->outs.count);
  Type type = operand_type(claim->engine, slot, operand);
  if (operand->leaf == OP_COND_CODE || operand->leaf == OP_VALUE_TYPE ||
      given.kind == ALIAS_REGISTER)
    return 0;
  if (given.kind == ALIAS_INTEGER) return graph_constant(claim->graph, type, given.integer);
  uint64_t key = (uint64_t)given.integer << 32 | given.name;
  Value input = (Value)map_get(&reading->inputs, key).value;
  if (!input)
    input = claim_input(claim, operand->leaf ? operand->leaf : OP_ARG, type,
                        format_string(claim->pool, "$%s", symbol_text(claim->engine, given.name)));
  map_entry(claim->pool, &reading->inputs, key)->value = input;
  return value_type(claim->graph, input) == type ? input : 0;
}

static Value make_instruction(Claim *claim, const Op *op, const Value *operands, Side *side) {
  Type types[MAX_RESULTS];
  for (uint32_t i = 0; i < op->results.count; i++)
    types[i] = operand_type(claim->engine, op->results.at[i], &op->instruction->outs.at[i]);
  Value node = graph_make(claim->graph, &(NodeSpec){op->id, .operands = operands, types,
                                                    op->instruction->ins.count, op->results.count});
  if (node_is_effect(claim->graph, node)) vec_push(claim->pool, &side->effects, node);
  return node;
}

/* The other instruction is the pattern, as it is what the text will do. */
static bool build_reading(Reading *reading, const Op *other) {
  Claim *claim = reading->claim;
  uint32_t outs = reading->aliased->outs.count;
  uint32_t count = reading->alias->operands.count;
  const Instruction *spelled = other->instruction;
  Value *given = NEW_ARRAY(claim->pool, Value, count + spelled->ins.count);
  Value *read = given + count;
  for (uint32_t i = outs; i < count; i++)
    if (!(given[i] = aliased_operand(reading, i))) return false;
  for (uint32_t i = 0; i < spelled->ins.count; i++) {
    int place = find_name(reading, &spelled->ins.at[i], outs, count);
    if (place < 0) return false;
    read[i] = given[place];
  }
  vec_each(out, &spelled->outs)
    if (find_name(reading, out, 0, outs) < 0) return false;

  Value first = claim->graph->nodes.count;
  Value pattern = make_instruction(claim, other, read, &claim->pattern);
  Value result = make_instruction(claim, op_info(claim->engine, reading->alias->op), given + outs,
                                  &claim->result);
  for (uint32_t i = 0; i < spelled->outs.count; i++) {
    vec_push(claim->pool, &claim->pattern.values, pattern + i);
    vec_push(claim->pool, &claim->result.values,
             result + (Value)find_name(reading, &spelled->outs.at[i], 0, outs));
  }
  /* With an immediate that does not fit, it is not that instruction. */
  check_immediates(claim, first, claim->graph->nodes.count);
  vec_each(check, &claim->checks)
    claim->symbolic.defined =
        logic_and(claim->graph, claim->symbolic.defined, logic_not(claim->graph, check->fails));
  claim->checks.count = 0;
  return true;
}

bool claim_of_alias(Claim *claim, const Alias *alias) {
  Engine *engine = claim->engine;
  vec_each(op, &engine->ops) {
    Reading reading = {claim, alias, op_info(engine, alias->op)->instruction};
    claim->inputs.count = 0;
    if ((*op)->instruction && (*op)->meaning &&
        reads_as(engine, text_of((*op)->instruction), datum_item(alias->record, 0)->string,
                 &reading.names, claim->pool) &&
        build_reading(&reading, *op))
      return true;
  }
  return false;
}
