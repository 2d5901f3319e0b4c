/* Elaborating what stands in angle brackets: attributes, and the arguments of type functions. */
#include "match/elaborate.h"

typedef enum TypeFunction {
  OF_TYPE,
  OF_HALF,
  OF_TWICE,
  OF_PROMOTED,
  OF_ELEMENT,
  OF_VECTOR,
  OF_INT
} TypeFunction;

static int type_function(const Engine *engine, const Syntax *word) {
  static const char *const names[] = {"type",    "half",   "twice", "promoted",
                                      "element", "vector", "int"};
  for (int i = 0; word->count == 1 && i < (int)COUNT_OF(names); i++)
    if (is_word(engine, word, names[i])) return i;
  return -1;
}

bool is_type_word(Elaborator *elaborator, const Syntax *word) {
  return word->kind == SYNTAX_WORD && (word->count ? type_function(elaborator->engine, word) >= 0
                                                   : type_find(elaborator->engine, word->text));
}

const Code *elaborate_code(Elaborator *elaborator, const Syntax *syntax, const Frame *frame) {
  const Code *code = code_compile(elaborator->engine, syntax,
                                  (CodeNames){frame->scope, &frame->names}, SORT_INTEGER);
  elaborator->form->counts_uses |= code->counts_uses;
  return code;
}

/* The type that an argument of a type function has, or names. */
static TypeVariable argument_type(Elaborator *elaborator, const Syntax *argument, Frame *frame) {
  if (argument->kind != SYNTAX_VARIABLE) {
    TypeVariable variable = infer_variables(&elaborator->types, 1);
    if (!is_type_word(elaborator, argument))
      syntax_fail(elaborator->engine, argument, "expected a $name, a type or a type function");
    elaborate_type(elaborator, argument, frame, variable);
    return variable;
  }
  Term *term = frame_find(frame, argument->text);
  term = term_subject(term ? term : elaborate(elaborator, argument, frame));
  if (term->kind != TERM_ATTRIBUTE && term->op != OP_VALUE_TYPE) return term->type;
  if (!term->named_type) term->named_type = infer_variables(&elaborator->types, 1);
  return term->named_type;
}

static void apply_type_function(Elaborator *elaborator, const Syntax *word, Frame *frame,
                                TypeVariable variable) {
  Inference *types = &elaborator->types;
  const Syntax *argument = word->children[0];
  TypeFunction function = (TypeFunction)type_function(elaborator->engine, word);
  Reason reason = {word};
  if (function == OF_INT) {
    if (argument->kind != SYNTAX_COMPUTED)
      syntax_fail(elaborator->engine, argument, "expected a width, as in int<{width(x) - 8}>");
    infer_width(types, variable, elaborate_code(elaborator, argument->children[0], frame), reason);
    return;
  }
  TypeVariable other = argument_type(elaborator, argument, frame);
  if (function != OF_TYPE && function != OF_VECTOR)
    infer_kinds(types, other, function == OF_ELEMENT ? KINDS_VECTOR : KIND_INT, reason);
  switch (function) {
  case OF_HALF: infer_relation(types, RELATION_HALF, variable, other, reason); break;
  case OF_TWICE: infer_relation(types, RELATION_HALF, other, variable, reason); break;
  case OF_PROMOTED: infer_relation(types, RELATION_PROMOTED, variable, other, reason); break;
  case OF_ELEMENT: infer_relation(types, RELATION_LANE, variable, other, reason); break;
  case OF_VECTOR: infer_relation(types, RELATION_LANE, other, variable, reason); break;
  default: infer_same(types, variable, other, reason);
  }
}

bool elaborate_type(Elaborator *elaborator, const Syntax *word, Frame *frame,
                    TypeVariable variable) {
  Engine *engine = elaborator->engine;
  if (!is_type_word(elaborator, word)) {
    unsigned kinds = word->count ? 0 : kinds_named(symbol_text(engine, word->text));
    if (kinds) infer_kinds(&elaborator->types, variable, kinds, (Reason){word});
    return kinds;
  }
  if (word->count)
    apply_type_function(elaborator, word, frame, variable);
  else
    infer_type(&elaborator->types, variable, type_find(engine, word->text), (Reason){word});
  return true;
}

static Term *constant_attribute(Elaborator *elaborator, Attr attribute, const Syntax *where) {
  Term *term = term_new(elaborator, TERM_ATTRIBUTE, where);
  term->integer = attribute;
  term->has_integer = true;
  return term;
}

Term *term_type(Elaborator *elaborator, OpId op, const Syntax *word, Frame *frame) {
  Engine *engine = elaborator->engine;
  Type type = word->count ? TYPE_NONE : type_find(engine, word->text);
  if (type && !op) return constant_attribute(elaborator, attr_make(engine, ATTR_TYPE, type), word);
  TypeVariable named = type ? 0 : argument_type(elaborator, word, frame);
  bool is_made = named && elaborator->mode != MODE_PATTERN;
  Term *term = op && !is_made ? term_node(elaborator, op, (TermList){0}, NULL, word)
                              : term_new(elaborator, is_made ? TERM_TYPE : TERM_ATTRIBUTE, word);
  term->op = op;
  term->named_type = named;
  term->integer = type;
  term->has_integer = type;
  if (is_made) infer_needs_evidence(&elaborator->types, named, word);
  if (op && is_made) infer_type(&elaborator->types, term->type, TYPE_CHAIN, (Reason){word});
  return term;
}

static Term *computed_attribute(Elaborator *elaborator, const Syntax *expression, Frame *frame) {
  Term *term = term_computed(elaborator, elaborate_code(elaborator, expression, frame), expression);
  term->op = OP_NONE;
  return term;
}

static Term *variable_attribute(Elaborator *elaborator, const Syntax *variable, Frame *frame) {
  Term *term = frame_find(frame, variable->text);
  if (!term) {
    if (elaborator->mode != MODE_PATTERN) fail_unbound(elaborator, variable, frame);
    term = term_new(elaborator, TERM_ATTRIBUTE, variable);
    frame_add(elaborator, frame, variable->text, term);
  }
  if (term->kind == TERM_ATTRIBUTE) return term;
  if (elaborator->mode == MODE_PATTERN || elaborator->mode == MODE_EXPRESSION)
    syntax_fail(elaborator->engine, variable, "$%s is a value, not an attribute",
                symbol_text(elaborator->engine, variable->text));
  Syntax *name = pool_copy(elaborator->pool, variable, sizeof *variable);
  name->kind = SYNTAX_WORD;
  return computed_attribute(elaborator, name, frame);
}

static Term *attribute_value(Elaborator *elaborator, const Syntax *value, Frame *frame);

static Term *list_attribute(Elaborator *elaborator, const Syntax *list, Frame *frame) {
  Term **items = NEW_ARRAY(elaborator->pool, Term *, list->count);
  Attr *constants = NEW_ARRAY(elaborator->scratch, Attr, list->count);
  bool is_constant = true;
  for (uint32_t i = 0; i < list->count; i++) {
    items[i] = attribute_value(elaborator, list->children[i], frame);
    constants[i] = (Attr)items[i]->integer;
    is_constant &= items[i]->has_integer;
  }
  if (is_constant)
    return constant_attribute(elaborator, attr_list(elaborator->engine, constants, list->count),
                              list);
  if (elaborator->mode == MODE_PATTERN)
    syntax_fail(elaborator->engine, list, "name the whole list, and test its items in 'when'");
  Term *term = term_new(elaborator, TERM_LIST, list);
  term->operands = items;
  term->operand_count = list->count;
  return term;
}

static Term *attribute_value(Elaborator *elaborator, const Syntax *value, Frame *frame) {
  Engine *engine = elaborator->engine;
  if (is_type_word(elaborator, value)) return term_type(elaborator, OP_NONE, value, frame);
  switch (value->kind) {
  case SYNTAX_VARIABLE: return variable_attribute(elaborator, value, frame);
  case SYNTAX_LIST: return list_attribute(elaborator, value, frame);
  case SYNTAX_INTEGER:
    if (value->is_large) break;
    return constant_attribute(elaborator, attr_make(engine, ATTR_INT, value->integer), value);
  case SYNTAX_WORD:
  case SYNTAX_SYMBOL:
  case SYNTAX_STRING:
    if (value->count) break;
    return constant_attribute(elaborator, attr_make(engine, ATTR_TEXT, value->text), value);
  case SYNTAX_COMPUTED:
    if (elaborator->mode == MODE_PATTERN) break;
    return computed_attribute(elaborator, value->children[0], frame);
  default: break;
  }
  syntax_fail(engine, value, "expected a 64-bit integer, a string, a type, a list or a $name");
}

static uint32_t attribute_index(Elaborator *elaborator, OpId op_id, const Syntax *keyed) {
  Engine *engine = elaborator->engine;
  Op *op = engine->ops.at[op_id];
  if (keyed->kind != SYNTAX_KEYED) syntax_fail(engine, keyed, "expected an attribute: name=value");
  Suggestion nearest = {.word = symbol_text(engine, keyed->text)};
  for (uint32_t i = 0; i < op->attr_names.count; i++)
    if (op->attr_names.at[i] == keyed->text) return i;
  if (engine->rules->accepts_unknown && op_id >= GENERIC_OP_COUNT &&
      op->attr_names.count < MAX_OP_ATTRS) {
    vec_push(&engine->pool, &op->attr_names, keyed->text);
    return op->attr_names.count - 1;
  }
  vec_each(name, &op->attr_names) suggestion_offer(&nearest, symbol_text(engine, *name));
  syntax_fail(engine, keyed, "%s has no attribute '%s'%s", op_name(engine, op_id), nearest.word,
              suggestion_hint(&nearest, elaborator->scratch));
}

Term **elaborate_attributes(Elaborator *elaborator, OpId op_id, const Extras *extras) {
  Engine *engine = elaborator->engine;
  const Op *op = op_info(engine, op_id);
  Term **attrs = NULL;
  for (; extras; extras = extras->outer) {
    for (uint32_t i = 0; i < extras->word->count; i++) {
      const Syntax *keyed = extras->word->children[i];
      uint32_t index = attribute_index(elaborator, op_id, keyed);
      Term *value = attribute_value(elaborator, keyed->children[0], extras->frame);
      if (op->properties & OP_MEMORY && value->has_integer &&
          !memory_field_accepts(engine, index, (Attr)value->integer))
        syntax_fail(engine, value->syntax, "'%s' cannot have this value",
                    symbol_text(engine, keyed->text));
      uint32_t room = engine->rules->accepts_unknown ? MAX_OP_ATTRS : op->attr_names.count;
      if (!attrs) attrs = NEW_ARRAY(elaborator->pool, Term *, room);
      if (attrs[index] && elaborator->mode == MODE_PATTERN)
        syntax_fail(engine, keyed, "'%s' is given twice; a fragment may have given it already",
                    symbol_text(engine, keyed->text));
      attrs[index] = value;
    }
  }
  return attrs;
}
