/* Reading aliases: an instruction with some operands fixed, and another way to spell it. */
#include "match/load.h"

static AliasOperand read_operand(Engine *engine, const Scope *scope, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_VARIABLE) return (AliasOperand){ALIAS_NAME, syntax->text};
  if (syntax->kind == SYNTAX_INTEGER)
    return (AliasOperand){ALIAS_INTEGER, .integer = syntax->integer};
  const Syntax *word = syntax->kind == SYNTAX_NAMED ? syntax->children[0] : syntax;
  if (word->kind == SYNTAX_WORD) {
    const Definition *definition = scope_find(engine, scope, word->text);
    if (!definition) scope_fail_unknown(engine, scope, word);
    bool restricts = definition->kind == DEFINES_CLASS || definition->kind == DEFINES_IMMEDIATE;
    if (word != syntax)
      return (AliasOperand){ALIAS_NAME, syntax->text, .definition = restricts ? definition : NULL};
    if (definition->kind == DEFINES_REGISTER)
      return (AliasOperand){ALIAS_REGISTER, .definition = definition};
    if (definition->kind == DEFINES_COND_CODE)
      return (AliasOperand){ALIAS_INTEGER, .integer = definition->index};
  }
  syntax_fail(engine, syntax, "expected a $name, an integer or a register");
}

static const Operand *operand_at(const Instruction *instruction, uint32_t index) {
  if (index < instruction->outs.count) return &instruction->outs.at[index];
  index -= instruction->outs.count;
  return index < instruction->ins.count ? &instruction->ins.at[index] : NULL;
}

static void check_kind(Engine *engine, const Syntax *syntax, AliasOperand given,
                       const Operand *operand) {
  bool is_register =
      given.kind == ALIAS_REGISTER || (given.definition && given.definition->kind == DEFINES_CLASS);
  bool is_constant = !is_register && (given.kind == ALIAS_INTEGER || given.definition);
  if (operand->kind == OPERAND_REGISTER ? is_constant : is_register)
    syntax_fail(engine, syntax, "this stands for $%s, which is %s",
                symbol_text(engine, operand->name),
                operand->kind == OPERAND_REGISTER ? "a register" : "not a register");
}

void add_alias(Engine *engine, const Scope *scope, const Datum *record) {
  datum_check_keys(record, "name priority requires means");
  if (datum_count(record) != 2)
    datum_fail(record, "an alias is its assembly text and an instruction");
  const Syntax *pattern = rules_parse_one(engine, datum_item(record, 1), GRAMMAR_PATTERNS);
  const Syntax *head =
      pattern->kind == SYNTAX_NODE && pattern->count ? pattern->children[0] : pattern;
  const Definition *definition =
      head->kind == SYNTAX_WORD ? scope_find(engine, scope, head->text) : NULL;
  if (!definition && head->kind == SYNTAX_WORD) scope_fail_unknown(engine, scope, head);
  const Instruction *instruction = definition && definition->kind == DEFINES_OP
                                       ? op_info(engine, (OpId)definition->index)->instruction
                                       : NULL;
  if (!instruction) syntax_fail(engine, head, "expected an instruction");

  Alias alias = {record, scope, (OpId)definition->index,
                 .needs = rules_requirements(engine, datum_field(record, "requires")),
                 .priority = (int32_t)datum_integer(datum_field(record, "priority"), 1)};
  uint32_t wanted = instruction->outs.count + instruction->ins.count;
  uint32_t given = head == pattern ? 0 : pattern->count - 1;
  for (uint32_t i = 1; i <= given && alias.operands.count <= wanted; i++) {
    AliasOperand operand = read_operand(engine, scope, pattern->children[i]);
    const Operand *slot = operand_at(instruction, alias.operands.count);
    /* One name stands for a whole complex operand, unless every out is written. */
    bool is_whole = slot && slot->group && operand.kind == ALIAS_NAME && !operand.definition &&
                    slot->name == slot->complex->outs.at[0].name &&
                    given - i + slot->complex->outs.count <= wanted - alias.operands.count;
    if (slot) check_kind(engine, pattern->children[i], operand, slot);
    for (uint32_t out = 0; out < (is_whole ? slot->complex->outs.count : 1); out++) {
      if (is_whole) operand.integer = out;
      vec_push(&engine->pool, &alias.operands, operand);
    }
  }
  if (alias.operands.count != wanted)
    syntax_fail(engine, pattern, "%s has %u operands, its outs first",
                symbol_text(engine, head->text), wanted);
  vec_push(&engine->pool, &engine->rules->aliases, alias);
}
