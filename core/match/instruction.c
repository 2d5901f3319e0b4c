/* Compiling instructions and their aliases. */
#include "match/load.h"

static const Syntax *without_dots(const Syntax *syntax) {
  return syntax->kind == SYNTAX_REST ? syntax->children[0] : syntax;
}

static bool is_annotated(const Syntax *syntax) {
  syntax = without_dots(syntax);
  return syntax->kind == SYNTAX_NAMED && syntax->children[0]->kind == SYNTAX_WORD;
}

/* The kind of leaf that a fragment without parameters matches, or OP_NONE. */
static OpId leaf_op(Engine *engine, const Definition *definition, unsigned depth) {
  if (definition->kind == DEFINES_OP) return (OpId)definition->index;
  if (definition->kind == DEFINES_IMMEDIATE) return OP_CONSTANT;
  if (definition->kind != DEFINES_FRAGMENT || depth > 8) return OP_NONE;
  const Syntax *body = definition_body(engine, definition)->alternatives.at[0].pattern;
  while (body->count && body->kind != SYNTAX_WORD)
    body = body->children[body->kind == SYNTAX_NODE ? body->count - 1 : 0];
  if (body->kind == SYNTAX_INTEGER) return OP_CONSTANT;
  definition = body->kind == SYNTAX_WORD ? scope_find(engine, definition->scope, body->text) : NULL;
  return definition ? leaf_op(engine, definition, depth + 1) : OP_NONE;
}

static void read_operand(Engine *engine, const Scope *scope, const Syntax *syntax,
                         OperandList *operands) {
  const Syntax *named = without_dots(syntax);
  if (!is_annotated(named))
    syntax_fail(engine, syntax, "an operand needs a class or an immediate, as in GPR:$a");
  const Syntax *word = named->children[0];
  const Definition *definition = scope_find(engine, scope, word->text);
  if (!definition && !type_find(engine, word->text) && !is_word(engine, word, "node"))
    scope_fail_unknown(engine, scope, word);
  if (definition && definition->kind == DEFINES_COMPLEX) {
    vec_each(out, &definition->outs)
      vec_push(
          &engine->pool, operands,
          (Operand){out->name, out->kind, out->definition, named->text, definition, out->leaf});
    return;
  }
  Operand operand = {named->text, OPERAND_REGISTER, definition};
  if (!definition || (definition->kind != DEFINES_CLASS && definition->kind != DEFINES_REGISTER)) {
    operand.leaf = definition ? op_plain_twin(leaf_op(engine, definition, 0)) : OP_NONE;
    if (operand.leaf != OP_EDGE && !(op_info(engine, operand.leaf)->properties & OP_LEAF))
      syntax_fail(engine, word,
                  "an operand is a register class, a register, an immediate, a complex "
                  "pattern or a kind of leaf, and '%s' is none of these",
                  symbol_text(engine, word->text));
    operand.kind = operand.leaf == OP_EDGE ? OPERAND_EDGE : OPERAND_IMMEDIATE;
    if (definition->kind != DEFINES_IMMEDIATE) operand.definition = NULL;
  }
  vec_push(&engine->pool, operands, operand);
}

bool read_operands(Engine *engine, const Scope *scope, SyntaxList list, OperandList *operands) {
  for (uint32_t i = 0; i < list.count; i++) {
    read_operand(engine, scope, list.at[i], operands);
    if (list.at[i]->kind == SYNTAX_REST && i + 1 < list.count)
      syntax_fail(engine, list.at[i], "only the last operand can be variadic");
    for (uint32_t j = 0; j < i; j++)
      if (without_dots(list.at[j])->text == without_dots(list.at[i])->text)
        syntax_fail(engine, list.at[i], "two operands have this name");
  }
  return list.count && vec_last(&list)->kind == SYNTAX_REST;
}

/* An instruction's pattern: the names that `set` gives its results, and what it matches. */
typedef struct Selection {
  SyntaxList outs;
  const Syntax *pattern;
} Selection;

static Selection read_selection(Engine *engine, const Datum *string) {
  const Syntax *pattern = rules_parse_one(engine, string, GRAMMAR_PATTERNS);
  if (pattern->kind != SYNTAX_NODE || !pattern->count ||
      !is_word(engine, pattern->children[0], "set"))
    return (Selection){.pattern = pattern};
  if (pattern->count < 3) syntax_fail(engine, pattern, "set takes the results and then a pattern");
  return (Selection){{pattern->children + 1, pattern->count - 2},
                     pattern->children[pattern->count - 1]};
}

/* Appends the pattern's leaves that have names, in order of first appearance. */
static void gather_ins(Elaborator *elaborator, Syntax *syntax, SyntaxList *ins, SyntaxList *inner) {
  const Syntax *named = without_dots(syntax);
  if (!is_annotated(syntax) && named->kind != SYNTAX_VARIABLE) {
    bool has_named_head =
        syntax->kind == SYNTAX_NODE && syntax->count && syntax->children[0]->kind == SYNTAX_NAMED;
    if (syntax->kind == SYNTAX_NAMED || has_named_head)
      vec_push(elaborator->scratch, inner, has_named_head ? syntax->children[0] : syntax);
    for (uint32_t i = syntax->kind == SYNTAX_NODE; syntax->kind != SYNTAX_WORD && i < syntax->count;
         i++)
      gather_ins(elaborator, syntax->children[i], ins, inner);
    return;
  }
  vec_each(in, ins) {
    if (without_dots(*in)->text != named->text) continue;
    if (!is_annotated(*in)) *in = syntax;
    return;
  }
  vec_push(elaborator->scratch, ins, syntax);
}

/* The operands in a string or a list of strings. TableGen's (ins ...) around them is optional. */
static SyntaxList listed_operands(Engine *engine, const Datum *given) {
  SyntaxList operands = {0};
  datum_each_item(string, given) {
    SyntaxList some = rules_parse(engine, string, GRAMMAR_PATTERNS);
    const Syntax *only = some.count == 1 ? some.at[0] : NULL;
    if (only && only->kind == SYNTAX_NODE && only->count &&
        is_word(engine, only->children[0], given->key))
      some = (SyntaxList){only->children + 1, only->count - 1};
    if (string == given) return some;
    vec_each(operand, &some) vec_push(&engine->pool, &operands, *operand);
  }
  return operands;
}

static SyntaxList ins_of(Elaborator *elaborator, const Datum *record) {
  const Datum *given = datum_field(record, "ins");
  const Datum *pattern = datum_item(datum_field(record, "pattern"), 0);
  if (given) return listed_operands(elaborator->engine, given);
  SyntaxList leaves = {0};
  SyntaxList inner = {0};
  SyntaxList ins = {0};
  if (pattern)
    gather_ins(elaborator, (Syntax *)read_selection(elaborator->engine, pattern).pattern, &leaves,
               &inner);
  vec_each(leaf, &leaves) {
    bool is_inner = false;
    vec_each(name, &inner) is_inner |= (*name)->text == (*leaf)->text;
    if (!is_inner) vec_push(elaborator->scratch, &ins, *leaf);
  }
  return ins;
}

static SyntaxList outs_of(Engine *engine, const Datum *record) {
  const Datum *given = datum_field(record, "outs");
  const Datum *pattern = datum_item(datum_field(record, "pattern"), 0);
  if (given) return listed_operands(engine, given);
  return pattern ? read_selection(engine, pattern).outs : (SyntaxList){0};
}

static void add_slots(Engine *engine, const OperandList *operands, SlotList *slots) {
  vec_each(operand, operands) {
    const TypeList *types = operand->definition ? &operand->definition->types : NULL;
    const Op *leaf = op_info(engine, operand->leaf);
    Slot slot = leaf->results.count ? leaf->results.at[0] : (Slot){.kinds = KINDS_ANY};
    if (types && types->count) slot = (Slot){.kinds = KINDS_ANY};
    if (types && types->count == 1) slot.type = types->at[0];
    slot.variable = 0;
    slot.is_address = operand->kind == OPERAND_IMMEDIATE; /* for its default width */
    vec_push(&engine->pool, slots, slot);
  }
}

/* Binds the names of the ins to the operands of the instruction's node. */
static TermList match_ins(Elaborator *elaborator, const Op *op, Frame *frame, const Syntax *where) {
  Engine *engine = elaborator->engine;
  const OperandList *ins = &op->instruction->ins;
  TermList operands = {0};
  for (uint32_t i = 0, group_start = 0; i < ins->count; i++) {
    const Operand *in = &ins->at[i];
    Term *term =
        term_new(elaborator, op->variadic && i + 1 == ins->count ? TERM_REST : TERM_ANY, where);
    if (term->kind == TERM_ANY) term->op = in->leaf;
    vec_push(elaborator->scratch, &operands, term);
    if (!in->group) {
      frame_add(elaborator, frame, in->name, term);
      continue;
    }
    if (!i || in->group != in[-1].group) group_start = i;
    frame_add(
        elaborator, frame,
        intern(engine, format_string(elaborator->scratch, "%s.%s", symbol_text(engine, in->group),
                                     symbol_text(engine, in->name))),
        term);
    TermList outs = {operands.at + group_start, i + 1 - group_start};
    if (outs.count == in->complex->outs.count)
      frame_add(elaborator, frame, in->group, term_group(elaborator, in->complex, outs, where));
  }
  return operands;
}

static uint32_t out_named(Engine *engine, const Instruction *instruction, const Syntax *name) {
  for (uint32_t i = 0; i < instruction->outs.count; i++)
    if (instruction->outs.at[i].name == name->text && name->kind != SYNTAX_WORD) return i;
  syntax_fail(engine, name, "this is not one of the instruction's outs");
}

/* The value of each out by the pattern. One that it does not set is arbitrary. */
static TermList pattern_meaning(Elaborator *elaborator, const Op *op, Selection selection,
                                Frame *frame) {
  uint32_t count = op->instruction->outs.count;
  TermList results = {NEW_ARRAY(elaborator->scratch, Term *, count), count, count};
  Term *value = elaborate(elaborator, selection.pattern, frame);
  for (uint32_t i = 0; i < selection.outs.count && !elaborator->is_void; i++)
    results.at[out_named(elaborator->engine, op->instruction, selection.outs.at[i])] =
        term_result(elaborator, value, i, selection.pattern);
  vec_each(result, &results)
    if (!*result) *result = term_node(elaborator, OP_UNDEF, (TermList){0}, NULL, selection.pattern);
  return results;
}

/* Whether the pattern has a leaf that could be matched but not made, as `imm` without a name. */
static bool can_be_rebuilt(Engine *engine, const Scope *scope, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_WORD) {
    const Definition *leaf = scope_find(engine, scope, syntax->text);
    return !leaf || (leaf->kind != DEFINES_CLASS && leaf->kind != DEFINES_IMMEDIATE &&
                     leaf->kind != DEFINES_COMPLEX &&
                     (leaf->kind != DEFINES_OP ||
                      !(op_info(engine, (OpId)leaf->index)->properties & OP_LEAF)));
  }
  for (uint32_t i = syntax->kind == SYNTAX_NODE; !is_annotated(syntax) && i < syntax->count; i++)
    if (!can_be_rebuilt(engine, scope, syntax->children[i])) return false;
  return true;
}

static void compile_meaning(Elaborator *elaborator, const Definition *definition, Op *op) {
  Engine *engine = elaborator->engine;
  const Datum *means =
      datum_expect(datum_field(definition->record, "means"), DATUM_STRING | DATUM_TABLE);
  const Datum *pattern = datum_item(datum_field(definition->record, "pattern"), 0);
  const Datum *first = means ? datum_item(means, 0) : pattern;
  if (!first) return;
  const Syntax *where = rules_parse_one(engine, first, GRAMMAR_PATTERNS);
  if (!means && !can_be_rebuilt(engine, definition->scope, where)) return;
  start_meaning(elaborator, definition->scope, op, definition->record);
  Frame frame = {definition->scope};
  match_meaning_root(elaborator, op, match_ins(elaborator, op, &frame, where), &frame, where);
  finish_meaning(elaborator, op,
                 means ? elaborate_results(elaborator, means, op->results.count, &frame)
                       : pattern_meaning(elaborator, op, read_selection(engine, pattern), &frame));
}

/* An immediate of no stated type has the one that the instruction's meaning gives it. */
static void settle_slots(Op *op) {
  const Form *meaning = op->meaning;
  for (uint32_t i = 0; meaning && i < op->operands.count - op->variadic; i++)
    if (!op->operands.at[i].type)
      op->operands.at[i].type = meaning->types[meaning->root->operands[i]->type].fixed;
}

/* Without a meaning, the effects are those of the first way in which the pattern matches. */
static void take_pattern_effects(Elaborator *elaborator, const Definition *definition, Op *op) {
  Engine *engine = elaborator->engine;
  const Datum *pattern = datum_item(datum_field(definition->record, "pattern"), 0);
  if (!pattern || op->meaning) return;
  start_meaning(elaborator, definition->scope, op, definition->record);
  elaborate(elaborator, read_selection(engine, pattern).pattern, &(Frame){definition->scope});
  elaborator->choices.made.count = elaborator->choices.next = 0;
  vec_each(term, &elaborator->terms)
    if ((*term)->kind == TERM_NODE && (*term)->in_pattern)
      op_add_properties(engine, op,
                        op_info(engine, (*term)->op)->properties & (OPS_EFFECT | OP_MEMORY));
}

void compile_instruction(Elaborator *elaborator, const Definition *definition) {
  Engine *engine = elaborator->engine;
  const Datum *record = definition->record;
  Op *op = engine->ops.at[definition->index];
  Instruction *instruction = (Instruction *)op->instruction;
  datum_expect(datum_field(record, "pattern"), DATUM_STRING | DATUM_TABLE);
  instruction->needs = rules_requirements(engine, datum_field(record, "requires"));
  instruction->cost = (int32_t)datum_integer(datum_field(record, "cost"), 1);
  instruction->size = (int32_t)datum_integer(datum_field(record, "size"), 0);
  SyntaxList outs = outs_of(engine, record);
  read_operands(engine, definition->scope, outs, &instruction->outs);
  vec_each(out, &instruction->outs)
    if (out->kind != OPERAND_REGISTER || instruction->outs.count > MAX_RESULTS)
      syntax_fail(engine, outs.at[0], "the outs must be registers, and at most %d", MAX_RESULTS);
  op->variadic =
      read_operands(engine, definition->scope, ins_of(elaborator, record), &instruction->ins);
  add_slots(engine, &instruction->ins, &op->operands);
  add_slots(engine, &instruction->outs, &op->results);
  compile_meaning(elaborator, definition, op);
  settle_slots(op);
  take_pattern_effects(elaborator, definition, op);
  /* With no result and no known effect, it can only be there for an unknown one. */
  if (!op->results.count && !(op->properties & OPS_EFFECT)) op->properties |= OP_WRITES;
}

typedef struct OwnPattern {
  const Op *op;
  Selection selection;
  SyntaxList ins;
} OwnPattern;

static TermList instruction_results(Elaborator *elaborator, Frame *frame, const void *data) {
  const OwnPattern *own = data;
  const Syntax *where = own->selection.pattern;
  TermList operands = {0};
  vec_each(in, &own->ins) add_operand(elaborator, &operands, elaborate(elaborator, *in, frame));
  Term *node = term_node(elaborator, own->op->id, operands, NULL, where);
  uint32_t count = term_subject(elaborator->form->root)->result_count;
  if (own->selection.outs.count != count)
    syntax_fail(elaborator->engine, where, "this yields %u value%s, but 'set' names %u", count,
                count == 1 ? "" : "s", own->selection.outs.count);
  TermList results = {0};
  vec_each(out, &own->selection.outs)
    vec_push(elaborator->scratch, &results,
             term_result(elaborator, node,
                         out_named(elaborator->engine, own->op->instruction, *out), *out));
  return results;
}

void add_instruction_forms(Elaborator *elaborator, Rule *rule) {
  Engine *engine = elaborator->engine;
  const Definition *definition = scope_find(engine, rule->scope, rule->name);
  datum_each_item(pattern, datum_field(definition->record, "pattern")) {
    OwnPattern own = {op_info(engine, (OpId)definition->index), read_selection(engine, pattern),
                      ins_of(elaborator, definition->record)};
    rule_add_forms(elaborator, rule, own.selection.pattern, instruction_results, &own);
  }
}
