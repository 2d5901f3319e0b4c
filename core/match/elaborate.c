/* Elaborating patterns and results: what each piece of syntax stands for. */
#include "match/elaborate.h"

static bool is_matching(const Elaborator *elaborator) {
  return elaborator->mode == MODE_PATTERN;
}

static const char *text_of(const Elaborator *elaborator, const Syntax *syntax) {
  return symbol_text(elaborator->engine, syntax->text);
}

/* What a term that a name or a complex pattern gave stands for here. */
static Term *use(Elaborator *elaborator, Term *term) {
  if (term->kind != TERM_GROUP || is_matching(elaborator)) return term_subject(term);
  return elaborator->mode == MODE_MEANING ? group_meaning(elaborator, term) : term;
}

static Term *elaborate_variable(Elaborator *elaborator, const Syntax *variable, Frame *frame) {
  Term *term = frame_find(frame, variable->text);
  if (!term) {
    if (!is_matching(elaborator)) fail_unbound(elaborator, variable, frame);
    term = term_new(elaborator, TERM_ANY, variable);
    frame_add(elaborator, frame, variable->text, term);
  }
  if (term->kind != TERM_ATTRIBUTE) return use(elaborator, term);
  if (is_matching(elaborator))
    syntax_fail(elaborator->engine, variable, "$%s is an attribute, not a value",
                text_of(elaborator, variable));
  Syntax name = *variable;
  name.kind = SYNTAX_WORD;
  return term_computed(elaborator, elaborate_code(elaborator, &name, frame), variable);
}

static bool contains(Term *term, const Term *part) {
  term = term_subject(term);
  for (uint32_t i = 0; term != part && i < term->operand_count; i++)
    if (contains(term->operands[i], part)) return true;
  return term == part;
}

/* Makes two terms of the pattern one, as their common name demands. */
static void merge(Elaborator *elaborator, Term *old, Term *new, const Syntax *where) {
  bool is_leaf_again = old->op == new->op && !old->operand_count && !new->operand_count &&
                       !new->has_integer && !new->attrs;
  if (old == new) return;
  if (new->kind == TERM_ANY || is_leaf_again) {
    Term *kept = old;
    old = new;
    new = kept;
  } else if (old->kind != TERM_ANY || contains(new, old)) {
    syntax_fail(elaborator->engine, where, "$%s names two different things",
                text_of(elaborator, where));
  }
  infer_same(&elaborator->types, new->type, old->type, (Reason){where, .is_implied = true});
  new->has_predicate |= old->has_predicate;
  new->complexity = MAX(new->complexity, old->complexity);
  old->kind = TERM_ANY;
  old->same = new;
}

static Term *give_name(Elaborator *elaborator, const Syntax *named, Term *term, Frame *frame) {
  Term *old = frame_find(frame, named->text);
  term_subject(term)->is_named = true;
  if (!old)
    frame_add(elaborator, frame, named->text, term);
  else if (!is_matching(elaborator))
    syntax_fail(elaborator->engine, named, "$%s is named twice", text_of(elaborator, named));
  else
    merge(elaborator, term_subject(old), term_subject(term), named);
  return use(elaborator, term);
}

static Term *elaborate_number(Elaborator *elaborator, const Syntax *number) {
  bool is_float = number->kind == SYNTAX_FLOAT;
  Term *term =
      term_node(elaborator, is_float ? OP_CONSTANT_FP : OP_CONSTANT, (TermList){0}, NULL, number);
  term->integer = number->integer;
  term->has_integer = !is_float;
  if (is_float && term->in_pattern)
    vec_push(elaborator->pool, &elaborator->form->conditions,
             (Condition){.float_literal = term, .syntax = number});
  return term;
}

/* A leaf whose one attribute is the text of `word`. */
static Term *named_leaf(Elaborator *elaborator, OpId op, const Syntax *word) {
  Term *name = term_new(elaborator, TERM_ATTRIBUTE, word);
  name->integer = attr_make(elaborator->engine, ATTR_TEXT, word->text);
  name->has_integer = true;
  Term *term = term_node(elaborator, op, (TermList){0}, NULL, word);
  term->attrs = pool_copy(elaborator->pool, &name, sizeof(Term *));
  term->has_integer = true;
  return term;
}

static Term *match_immediate(Elaborator *elaborator, const Definition *immediate,
                             const Syntax *word) {
  Engine *engine = elaborator->engine;
  bool is_float = immediate->types.count && type_is(engine, immediate->types.at[0], KIND_FLOAT);
  Term *term =
      term_node(elaborator, is_float ? OP_CONSTANT_FP : OP_CONSTANT, (TermList){0}, NULL, word);
  term->has_predicate = true;
  constrain_by(elaborator, term, immediate, word);
  vec_push(elaborator->pool, &elaborator->form->conditions,
           (Condition){code_apply(engine, immediate, term, word), .syntax = word, .subject = term});
  return term;
}

static Term *null_term(Elaborator *elaborator, const Syntax *where) {
  elaborator->is_void = true;
  return term_new(elaborator, is_matching(elaborator) ? TERM_ANY : TERM_RETURNED, where);
}

static Term *apply_op(Elaborator *elaborator, OpId op_id, TermList operands, const Extras *extras,
                      const Syntax *where) {
  const Op *op = op_info(elaborator->engine, op_id);
  bool needs_payload = op_id == OP_EDGE || op_id == OP_RESULT ||
                       (op->properties & OP_LEAF && op_id != OP_UNDEF && op_id != OP_POISON &&
                        !(op->attr_names.count && extras->word->count));
  if (needs_payload && (!is_matching(elaborator) || op_id == OP_RESULT))
    syntax_fail(elaborator->engine, where, "'%s' can be matched, but it does not say what to make",
                op_name(elaborator->engine, op_id));
  return term_node(elaborator, op_id, operands, extras, where);
}

static Term *apply_complex(Elaborator *elaborator, const Definition *complex, TermList outs,
                           const Syntax *where) {
  return use(elaborator, is_matching(elaborator) ? expand_complex(elaborator, complex, where)
                                                 : term_group(elaborator, complex, outs, where));
}

static const Definition *find_or_declare(Elaborator *elaborator, const Syntax *word,
                                         const Frame *frame) {
  Engine *engine = elaborator->engine;
  const Definition *definition = scope_find(engine, frame->scope, word->text);
  if (definition) return definition;
  OpId op = op_find(engine, word->text);
  if (elaborator->mode != MODE_EXPRESSION || (!op && !engine->rules->accepts_unknown))
    scope_fail_unknown(engine, frame->scope, word);
  Definition *found = NEW(elaborator->scratch, Definition);
  found->index = op ? op : op_new(engine, word->text, OP_OPAQUE)->id;
  return found;
}

/* Applies what the word names. */
static Term *apply_word(Elaborator *elaborator, TermList operands, const Extras *extras,
                        const Syntax *where) {
  Engine *engine = elaborator->engine;
  const Syntax *word = extras->word;
  if (is_word(engine, word, "null_frag")) return null_term(elaborator, word);
  const Definition *definition = find_or_declare(elaborator, word, extras->frame);
  switch (definition->kind) {
  case DEFINES_OP: return apply_op(elaborator, (OpId)definition->index, operands, extras, where);
  case DEFINES_FRAGMENT: return expand_fragment(elaborator, definition, operands, extras, where);
  case DEFINES_COMPLEX: return apply_complex(elaborator, definition, operands, where);
  case DEFINES_TRANSFORM:
    if (is_matching(elaborator) || operands.count != 1)
      syntax_fail(engine, word, "a transform takes one constant, and belongs in a result");
    return term_computed(elaborator, code_apply(engine, definition, operands.at[0], word), where);
  default: break;
  }
  if (operands.count)
    syntax_fail(engine, word, "'%s' takes no operands", text_of(elaborator, word));
  Term *term;
  if (definition->kind == DEFINES_COND_CODE) {
    term = term_node(elaborator, OP_COND_CODE, operands, NULL, word);
    term->integer = definition->index;
    term->has_integer = true;
  } else if (definition->kind == DEFINES_REGISTER) {
    term = named_leaf(elaborator, OP_REGISTER, word);
  } else if (!is_matching(elaborator)) {
    syntax_fail(engine, word, "'%s' can be matched, but it does not say what to make",
                text_of(elaborator, word));
  } else if (definition->kind == DEFINES_IMMEDIATE) {
    return match_immediate(elaborator, definition, word);
  } else {
    term = term_new(elaborator, TERM_ANY, word);
  }
  constrain_by(elaborator, term, definition, word);
  return term;
}

static Term *elaborate_word(Elaborator *elaborator, const Syntax *word, Frame *frame,
                            const Extras *outer) {
  if (is_type_word(elaborator, word)) return term_type(elaborator, OP_VALUE_TYPE, word, frame);
  return apply_word(elaborator, (TermList){0}, &(Extras){0, word, frame, outer}, word);
}

static Term *twin_leaf(Elaborator *elaborator, Term *leaf, OpId twin, const Syntax *where) {
  if (!leaf->op || op_target_twin(leaf->op) == op_plain_twin(leaf->op))
    syntax_fail(elaborator->engine, where, "this need not be a constant or an address");
  Term *term = term_new(elaborator, TERM_ENCODED, where);
  term->op = twin;
  term->operands = pool_copy(elaborator->pool, &leaf, sizeof(Term *));
  term->operand_count = 1;
  infer_same(&elaborator->types, leaf->type, term->type, (Reason){where});
  return term;
}

static bool says_type(const Definition *definition) {
  return definition->kind == DEFINES_CLASS || definition->kind == DEFINES_REGISTER;
}

/* word:$name */
static Term *elaborate_annotated(Elaborator *elaborator, const Syntax *named, Frame *frame,
                                 const Extras *extras) {
  Engine *engine = elaborator->engine;
  const Syntax *word = named->children[0];
  const Definition *definition = scope_find(engine, frame->scope, word->text);
  if (!definition || says_type(definition)) {
    Term *term = elaborate_variable(elaborator, named, frame);
    constrain_by(elaborator, term, definition, word);
    if (definition || is_word(engine, word, "node") ||
        elaborate_type(elaborator, word, frame, term->type))
      return term;
    if (is_word(engine, word, "null_frag")) return null_term(elaborator, word);
    if (!engine->rules->accepts_unknown) scope_fail_unknown(engine, frame->scope, word);
    infer_type(&elaborator->types, term->type, type_declare(engine, word->text), (Reason){word});
    return term;
  }
  const Term *old = frame_find(frame, named->text);
  if (is_matching(elaborator)) {
    if (old && old->complex == definition) return elaborate_variable(elaborator, named, frame);
    Term *term = definition->kind == DEFINES_COMPLEX
                     ? expand_complex(elaborator, definition, word)
                     : elaborate_word(elaborator, word, frame, extras);
    return give_name(elaborator, named, term, frame);
  }
  if (!old && elaborator->mode == MODE_EXPRESSION)
    return give_name(elaborator, named, elaborate_word(elaborator, word, frame, extras), frame);
  Term *term = elaborate_variable(elaborator, named, frame);
  OpId op = definition->kind == DEFINES_OP ? (OpId)definition->index : OP_NONE;
  if (op_plain_twin(op) != op && elaborator->mode != MODE_MEANING)
    return twin_leaf(elaborator, term, op_target_twin(term->op), named);
  if (op != term->op && op == op_plain_twin(term->op) && elaborator->mode != MODE_MEANING)
    return twin_leaf(elaborator, term, op, named);
  if (definition->kind == DEFINES_IMMEDIATE && !datum_field(definition->record, "transform"))
    constrain_by(elaborator, term, definition, word);
  return apply_attached_transform(elaborator, definition, term, named);
}

static Term *elaborate_rest(Elaborator *elaborator, const Syntax *rest, Frame *frame) {
  const Syntax *variable = rest->children[0];
  if (variable->kind != SYNTAX_VARIABLE && variable->kind != SYNTAX_NAMED)
    syntax_fail(elaborator->engine, rest, "'...' must follow a $name");
  Term *term = frame_find(frame, variable->text);
  if (!term && !is_matching(elaborator)) fail_unbound(elaborator, variable, frame);
  if (term && (term->kind != TERM_REST || is_matching(elaborator)))
    syntax_fail(elaborator->engine, rest, "$%s is already bound", text_of(elaborator, variable));
  if (term) return term;
  term = term_new(elaborator, TERM_REST, rest);
  frame_add(elaborator, frame, variable->text, term);
  return term;
}

static uint16_t flag_named(const Elaborator *elaborator, const Syntax *word) {
  for (unsigned i = 0; word->kind == SYNTAX_WORD && i < NAMED_FLAG_COUNT; i++)
    if (is_word(elaborator->engine, word, flag_name(i))) return (uint16_t)(1 << i);
  return 0;
}

bool is_reserved_word(Elaborator *elaborator, const Syntax *word) {
  Engine *engine = elaborator->engine;
  return is_type_word(elaborator, word) || kinds_named(text_of(elaborator, word)) ||
         flag_named(elaborator, word) || is_word(engine, word, "node") ||
         is_word(engine, word, "seq") || is_word(engine, word, "null_frag");
}

static Term *elaborate_sequence(Elaborator *elaborator, const Syntax *node, Frame *frame) {
  if (is_matching(elaborator) || node->count < 2)
    syntax_fail(elaborator->engine, node,
                "seq takes one or more operands, and belongs in a result");
  uint32_t call_results = elaborator->call_results;
  for (uint32_t i = 1; i + 1 < node->count; i++) {
    elaborator->call_results = 0;
    elaborate(elaborator, node->children[i], frame);
  }
  elaborator->call_results = call_results;
  return elaborate(elaborator, node->children[node->count - 1], frame);
}

/* (complex $a $b) in a pattern names the outs. */
static Term *name_outs(Elaborator *elaborator, const Definition *complex, const Syntax *node,
                       Frame *frame) {
  Term *group = expand_complex(elaborator, complex, node);
  if (node->count - 1 != group->operand_count)
    syntax_fail(elaborator->engine, node, "%s has %u outs",
                symbol_text(elaborator->engine, complex->name), group->operand_count);
  for (uint32_t i = 1; i < node->count; i++) {
    const Syntax *name = node->children[i];
    if ((name->kind != SYNTAX_VARIABLE && name->kind != SYNTAX_NAMED) ||
        frame_find(frame, name->text))
      syntax_fail(elaborator->engine, name, "expected a new $name for this out");
    frame_add(elaborator, frame, name->text, group->operands[i - 1]);
  }
  return group;
}

static Term *elaborate_application(Elaborator *elaborator, const Syntax *node, const Syntax *word,
                                   Frame *frame, const Extras *outer) {
  Engine *engine = elaborator->engine;
  const Definition *definition = scope_find(engine, frame->scope, word->text);
  if (!definition && is_word(engine, word, "seq"))
    return elaborate_sequence(elaborator, node, frame);
  if (definition && definition->kind == DEFINES_COMPLEX && is_matching(elaborator))
    return name_outs(elaborator, definition, node, frame);
  bool is_cast = definition
                     ? definition->kind == DEFINES_CLASS
                     : is_type_word(elaborator, word) || kinds_named(text_of(elaborator, word));
  if (is_cast) {
    if (node->count != 2) syntax_fail(engine, node, "a type is given to exactly one value");
    Term *term = elaborate_with(elaborator, node->children[1], frame, outer);
    if (definition)
      constrain_by(elaborator, term, definition, word);
    else
      elaborate_type(elaborator, word, frame, term->type);
    return term;
  }
  if (!definition && !is_word(engine, word, "null_frag")) find_or_declare(elaborator, word, frame);

  Extras extras = {0, word, frame, outer};
  TermList operands = {0};
  uint32_t call_results = elaborator->call_results;
  elaborator->call_results = 1;
  for (uint32_t i = 1; i < node->count; i++) {
    uint16_t flag = operands.count ? 0 : flag_named(elaborator, node->children[i]);
    extras.flags |= flag;
    if (flag) continue;
    add_operand(elaborator, &operands, elaborate(elaborator, node->children[i], frame));
  }
  elaborator->call_results = call_results;
  if (elaborator->is_void) return null_term(elaborator, node);
  return apply_word(elaborator, operands, &extras, node);
}

static Term *elaborate_node(Elaborator *elaborator, const Syntax *node, Frame *frame,
                            const Extras *extras) {
  const Syntax *head = node->count ? node->children[0] : node;
  const Syntax *word = head->kind == SYNTAX_NAMED ? head->children[0] : head;
  if (word->kind != SYNTAX_WORD) syntax_fail(elaborator->engine, head, "expected an operator");
  Term *term = elaborate_application(elaborator, node, word, frame, extras);
  return head == word ? use(elaborator, term) : give_name(elaborator, head, term, frame);
}

Term *elaborate_with(Elaborator *elaborator, const Syntax *syntax, Frame *frame,
                     const Extras *extras) {
  if (syntax->term) return syntax->term;
  const Syntax *child = syntax->count ? syntax->children[0] : NULL;
  switch (syntax->kind) {
  case SYNTAX_VARIABLE: return elaborate_variable(elaborator, syntax, frame);
  case SYNTAX_WORD: return elaborate_word(elaborator, syntax, frame, extras);
  case SYNTAX_NODE: return elaborate_node(elaborator, syntax, frame, extras);
  case SYNTAX_INTEGER:
  case SYNTAX_FLOAT: return elaborate_number(elaborator, syntax);
  case SYNTAX_SYMBOL: return named_leaf(elaborator, OP_GLOBAL, syntax);
  case SYNTAX_REST: return elaborate_rest(elaborator, syntax, frame);
  case SYNTAX_NAMED:
    if (child->kind == SYNTAX_WORD) return elaborate_annotated(elaborator, syntax, frame, extras);
    return give_name(elaborator, syntax, elaborate_with(elaborator, child, frame, extras), frame);
  case SYNTAX_RESULT:
    return term_result(elaborator, elaborate_with(elaborator, child, frame, extras),
                       syntax->is_large ? INT64_MAX : syntax->integer, syntax);
  case SYNTAX_COMPUTED:
    if (is_matching(elaborator))
      syntax_fail(elaborator->engine, syntax,
                  "a computed constant belongs in a result; match imm:$c and test it in 'when'");
    return term_computed(elaborator, elaborate_code(elaborator, child, frame), syntax);
  default: syntax_fail(elaborator->engine, syntax, "this can only be the value of an attribute");
  }
}

Term *elaborate(Elaborator *elaborator, const Syntax *syntax, Frame *frame) {
  return elaborate_with(elaborator, syntax, frame, NULL);
}
