/* Making terms. */
#include "match/elaborate.h"

enum { MAX_RULE_TERMS = 10000 };

Term *frame_find(const Frame *frame, Symbol name) {
  if (frame->by_name) return map_get(frame->by_name, name).pointer;
  vec_each(entry, &frame->names)
    if (entry->name == name) return entry->term;
  return NULL;
}

void frame_add(Elaborator *elaborator, Frame *frame, Symbol name, Term *term) {
  vec_push(elaborator->scratch, &frame->names, (Name){name, term});
  if (frame->by_name) map_entry(elaborator->scratch, frame->by_name, name)->pointer = term;
}

void fail_unbound(Elaborator *elaborator, const Syntax *variable, const Frame *frame) {
  Engine *engine = elaborator->engine;
  Suggestion nearest = {.word = symbol_text(engine, variable->text)};
  vec_each(entry, &frame->names)
    if (nearest.word[1]) suggestion_offer(&nearest, symbol_text(engine, entry->name));
  syntax_fail(engine, variable, "$%s is not bound by the pattern%s", nearest.word,
              suggestion_hint(&nearest, elaborator->scratch));
}

static Term *new_term(Elaborator *elaborator, TermKind kind, uint32_t result_count,
                      const Syntax *where) {
  if (elaborator->form->rule && elaborator->terms.count == MAX_RULE_TERMS)
    syntax_fail(elaborator->engine, where, "this expands to more than %d nodes", MAX_RULE_TERMS);
  Term *term = NEW(elaborator->pool, Term);
  term->kind = kind;
  term->in_pattern = elaborator->mode == MODE_PATTERN;
  term->result_count = (uint16_t)result_count;
  term->index = elaborator->terms.count;
  term->type = infer_variables(&elaborator->types, MAX(result_count, 1));
  term->syntax = where;
  vec_push(elaborator->scratch, &elaborator->terms, term);
  return term;
}

Term *term_new(Elaborator *elaborator, TermKind kind, const Syntax *where) {
  return new_term(elaborator, kind, 1, where);
}

static void set_operands(Elaborator *elaborator, Term *term, Term **operands, uint32_t count) {
  term->operands = pool_copy(elaborator->pool, operands, count * sizeof(Term *));
  term->operand_count = count;
}

Term *term_computed(Elaborator *elaborator, const Code *code, const Syntax *where) {
  Term *term = term_new(elaborator, TERM_COMPUTED, where);
  term->op = OP_CONSTANT;
  term->code = code;
  infer_kinds(&elaborator->types, term->type, KIND_INT | KIND_FLOAT | KIND_CHAIN, (Reason){where});
  return term;
}

Term *term_group(Elaborator *elaborator, const Definition *complex, TermList outs,
                 const Syntax *where) {
  if (outs.count != complex->outs.count)
    syntax_fail(elaborator->engine, where, "%s has %u outs, not %u",
                symbol_text(elaborator->engine, complex->name), complex->outs.count, outs.count);
  Term *group = term_new(elaborator, TERM_GROUP, where);
  set_operands(elaborator, group, outs.at, outs.count);
  group->complex = complex;
  for (uint32_t i = 0; i < outs.count; i++)
    constrain_by(elaborator, outs.at[i], complex->outs.at[i].definition, where);
  return group;
}

void add_operand(Elaborator *elaborator, TermList *operands, Term *term) {
  bool is_spliced = term->kind == TERM_GROUP;
  for (uint32_t i = 0; i < (is_spliced ? term->operand_count : 1); i++)
    vec_push(elaborator->scratch, operands, is_spliced ? term->operands[i] : term);
}

void constrain_by(Elaborator *elaborator, Term *term, const Definition *definition,
                  const Syntax *where) {
  if (definition) infer_among(&elaborator->types, term->type, &definition->types, (Reason){where});
}

Term *term_result(Elaborator *elaborator, Term *node, int64_t index, const Syntax *where) {
  if (!index && node->result_count) return node;
  node = term_subject(node);
  bool may_have_it = node->kind == TERM_ANY && index <= MAX_RESULTS;
  if (index >= node->result_count && !may_have_it)
    syntax_fail(elaborator->engine, where, "there is no result %lld: this has %u", (long long)index,
                node->result_count);
  Term *term = term_new(elaborator, TERM_RESULT, where);
  set_operands(elaborator, term, &node, 1);
  term->op = OP_RESULT;
  term->integer = index;
  term->has_integer = true;
  if (!may_have_it)
    infer_same(&elaborator->types, node->type + (TypeVariable)index, term->type,
               (Reason){where, .is_implied = term->in_pattern});
  return term;
}

/* What an instruction's immediate operand becomes. */
static Term *encode(Elaborator *elaborator, Term *term, const Op *op, const Operand *operand) {
  Engine *engine = elaborator->engine;
  bool is_leaf = term->op && op_info(engine, term->op)->properties & OP_LEAF;
  bool is_unknown = term->kind == TERM_RETURNED || term->kind == TERM_REST;
  if (!is_unknown && (!is_leaf || term->op == OP_ARG))
    syntax_fail(engine, term->syntax, "$%s of %s is an immediate, but this need not be a constant",
                symbol_text(engine, operand->name), symbol_text(engine, op->name));
  if (term->kind == TERM_REST || (is_leaf && op_target_twin(term->op) == term->op)) return term;
  Term *encoded = term_new(elaborator, TERM_ENCODED, term->syntax);
  set_operands(elaborator, encoded, &term, 1);
  encoded->op = op_target_twin(term->op);
  infer_same(&elaborator->types, term->type, encoded->type, (Reason){term->syntax});
  return encoded;
}

static void check_operands(Elaborator *elaborator, const Op *op, TermList operands,
                           const Syntax *where) {
  Engine *engine = elaborator->engine;
  const char *name = symbol_text(engine, op->name);
  bool in_pattern = elaborator->mode == MODE_PATTERN;
  for (uint32_t i = 0; i < operands.count; i++) {
    const Term *operand = operands.at[i];
    if (operand->kind == TERM_REST &&
        (!op->variadic || i + 1 < op->operands.count || (in_pattern && i + 1 < operands.count)))
      syntax_fail(engine, operand->syntax, "%s has no variable number of operands here", name);
    if (!operand->result_count)
      syntax_fail(engine, operand->syntax, "this yields no value, so it cannot be an operand");
  }
  if (op->properties & OP_OPAQUE || op_takes(op, operands.count)) return;
  uint32_t wanted = op->operands.count - op->variadic;
  syntax_fail(engine, where, "%s takes %s%u operand%s, not %u", name,
              op->variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", operands.count);
}

static void use_instruction(Elaborator *elaborator, const Op *op, TermList operands) {
  const Instruction *instruction = op->instruction;
  Form *form = elaborator->form;
  for (uint32_t i = 0; i < operands.count; i++) {
    const Operand *operand = &instruction->ins.at[MIN(i, instruction->ins.count - 1)];
    if (operand->kind == OPERAND_IMMEDIATE)
      operands.at[i] = encode(elaborator, operands.at[i], op, operand);
  }
  form->cost += instruction->cost;
  form->size += instruction->size;
  vec_each(required, &instruction->needs) vec_push(elaborator->pool, &form->needs, *required);
}

Term *term_node(Elaborator *elaborator, OpId op_id, TermList operands, const Extras *extras,
                const Syntax *where) {
  const Op *op = op_info(elaborator->engine, op_id);
  check_operands(elaborator, op, operands, where);
  if (op->instruction && elaborator->mode != MODE_PATTERN)
    use_instruction(elaborator, op, operands);
  Term **attrs = elaborate_attributes(elaborator, op_id, extras);
  bool has_open_results = op->variadic_results || op->properties & OP_OPAQUE;
  Term *term = new_term(elaborator, TERM_NODE,
                        has_open_results ? elaborator->call_results : op->results.count, where);
  term->op = op_id;
  term->attrs = attrs;
  set_operands(elaborator, term, operands.at, operands.count);
  for (; extras; extras = extras->outer) term->flags |= extras->flags;
  for (uint32_t i = 0; attrs && i < op->attr_names.count; i++)
    term->has_predicate |= attrs[i] && attrs[i]->has_integer;
  if (operands.count && term->in_pattern && vec_last(&operands)->kind == TERM_REST)
    vec_last(&operands)->integer = operands.count - 1;
  infer_signature(&elaborator->types, term);
  for (uint32_t i = 0; !term->in_pattern && op_id != OP_CONSTANT && i < term->result_count; i++)
    infer_needs_evidence(&elaborator->types, term->type + i, where);
  return term;
}
