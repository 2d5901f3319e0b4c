#include "match/explain.h"

#include "text/text.h"

typedef struct Trial {
  Match *match;
  const Graph *graph;
  Text *why; /* NULL if only the verdict is wanted */
  uint32_t passed;
} Trial;

/* Adds to the explanation, where %v is a Value, %p a Syntax, %a an Attr, %t a Type, %s a string
 * and %d an int64_t. Returns false, the verdict. */
static bool because(Trial *trial, const char *format, ...) {
  Text *out = trial->why;
  Engine *engine = trial->match->engine;
  va_list arguments;
  va_start(arguments, format);
  for (const char *c = format; out && *c; c++) {
    switch (*c == '%' ? *++c : 0) {
    case 'v': write_value(out, trial->graph, va_arg(arguments, Value), 1); break;
    case 'p': syntax_write(out, engine, va_arg(arguments, const Syntax *)); break;
    case 'a': write_attr(out, engine, va_arg(arguments, Attr)); break;
    case 't': text_add(out, type_name(engine, (Type)va_arg(arguments, int))); break;
    case 's': text_add(out, va_arg(arguments, const char *)); break;
    case 'd': text_add_int(out, va_arg(arguments, int64_t)); break;
    default: text_add_char(out, *c);
    }
  }
  va_end(arguments);
  return false;
}

static bool has_operand_count(const Trial *trial, const Term *term, Value value) {
  uint32_t count = node_operands(trial->graph, value).count;
  if (term->operand_count && term->operands[term->operand_count - 1]->kind == TERM_REST)
    return count + 1 >= term->operand_count;
  return count == term->operand_count || term->op == OP_EDGE;
}

static bool has_attributes(Trial *trial, const Term *term, Value value) {
  const Op *op = op_info(trial->match->engine, term->op);
  for (uint32_t i = 0; term->attrs && i < op->attr_names.count; i++) {
    const Term *wanted = term->attrs[i];
    Attr found = node_attr(trial->graph, value, i);
    if (!wanted || !wanted->has_integer) continue;
    if (found != wanted->integer)
      return because(trial, "%p needs %s=%a, but it is %a", term->syntax,
                     symbol_text(trial->match->engine, op->attr_names.at[i]), (Attr)wanted->integer,
                     found);
    trial->passed++;
  }
  return true;
}

static bool has_shape(Trial *trial, const Term *term, Value value) {
  const Node *node = graph_at(trial->graph, value);
  if (term->kind != TERM_NODE && term->kind != TERM_RESULT) return true;
  bool is_wide = term_is_constant(term) && node->attrs;
  if (node->op != term->op || !has_operand_count(trial, term, value) ||
      node->result_count != term->result_count ||
      (term->has_integer && !term->is_mask &&
       (is_wide || node_integer(trial->graph, value) != term->integer)))
    return because(trial, "%p does not match %v", term->syntax, value);
  trial->passed++;
  for (unsigned i = 0; i < NAMED_FLAG_COUNT; i++)
    if (term->flags & ~node->flags & 1U << i)
      return because(trial, "%v lacks the flag %s", value, flag_name(i));
  return has_attributes(trial, term, value);
}

static bool binds(Trial *trial, const Binding *binding) {
  Value *values = trial->match->values;
  const Term *term = binding->term;
  Value value = values[binding->parent->index];
  if (binding->is_attribute)
    value = node_attr(trial->graph, value, binding->operand);
  else if (term->kind != TERM_REST)
    value = node_operand(trial->graph, value, binding->operand);
  if (binding->is_repeat && values[term->index] != value)
    return because(trial, binding->is_attribute ? "%p is both %a and %a" : "%p is both %v and %v",
                   term->syntax, values[term->index], value);
  values[term->index] = value;
  if (!binding->is_repeat && !has_shape(trial, term, value)) return false;
  return !term->is_mask || match_mask_holds(trial->match, binding) ||
         because(trial, "%p does not match %v", term->syntax, value);
}

static bool has_type(Trial *trial, const TypeTest *test) {
  Value value = trial->match->values[test->term->index] + test->result;
  Type type = value_type(trial->graph, value);
  return type == test->type || because(trial, "%v is %t, not %t", value, type, test->type);
}

static bool takes_type_step(Trial *trial, const TypeStep *step) {
  if (match_type_step(trial->match, step)) return true;
  const Type *types = trial->match->types;
  switch (step->action) {
  case TYPE_CHECK_SAME:
    return because(trial, "two types must be the same, but they are %t and %t", types[step->a],
                   types[step->b]);
  case TYPE_CHECK_KINDS:
    return because(trial, "%t is not %s", types[step->a],
                   step->allowed ? "a type of the register class" : kinds_words(step->kinds));
  case TYPE_CHECK_RELATION:
    return because(trial, "it is not so that %t %s %t", types[step->a],
                   relation_words(step->relation), types[step->b]);
  case TYPE_BY_RELATION:
    return because(trial, "no type %s %t", relation_words(step->relation), types[step->b]);
  default: return because(trial, "a type that it computes does not exist");
  }
}

/* Adds the value of each binding that the condition names. */
static void show_bindings(Trial *trial, const Code *code) {
  const char *separator = ", with ";
  vec_each(operation, &code->operations) {
    bool is_new = operation->opcode == CODE_TERM;
    for (const Operation *earlier = code->operations.at; is_new && earlier < operation; earlier++)
      is_new = earlier->opcode != CODE_TERM || earlier->term != operation->term;
    if (!is_new) continue;
    because(trial, operation->term->kind == TERM_ATTRIBUTE ? "%s%s = %a" : "%s%s = %v", separator,
            symbol_text(trial->match->engine, operation->name),
            trial->match->values[operation->term->index]);
    separator = ", ";
  }
}

static bool meets(Trial *trial, const Condition *condition) {
  if (match_condition_holds(trial->match, condition)) return true;
  const Term *subject = condition->subject ? condition->subject : condition->float_literal;
  if (subject)
    return because(trial, "%p does not accept %v", condition->syntax,
                   trial->match->values[subject->index]);
  if (condition->function) return because(trial, "its function returned false");
  because(trial, "%p is false", condition->syntax);
  show_bindings(trial, condition->code);
  return false;
}

static bool has_feature(Trial *trial, int32_t required) {
  Engine *engine = trial->match->engine;
  uint32_t number = (uint32_t)(required > 0 ? required : -required) - 1;
  return trial->match->features.on[number] == (required > 0) ||
         because(trial, "it needs the feature %s%s", required > 0 ? "+" : "-",
                 symbol_text(engine, engine->rules->features.at[number].name));
}

static bool passes(Trial *trial, const Variant *variant, Value root) {
  const Form *form = variant->form;
  trial->match->values[form->root->index] = root;
  if (value_op(trial->graph, root) != variant->root_op)
    return because(trial, "%p does not match %v", form->root->syntax, root);
  if (!has_shape(trial, form->root, root)) return false;
  for (uint32_t i = 0; i < variant->binding_count; i++)
    if (!binds(trial, &variant->bindings[i])) return false;
  /* Having the whole shape counts for more than any part of a larger one. */
  trial->passed += 100;
  vec_each(test, &form->type_tests)
    if (!has_type(trial, test)) return false;
  trial->passed += 100;
  vec_each(condition, &form->conditions) {
    if (!condition->function && !meets(trial, condition)) return false;
    trial->passed++;
  }
  vec_each(step, &form->type_steps)
    if (!takes_type_step(trial, step)) return false;
  trial->passed += 100;
  vec_each(required, &form->needs)
    if (!has_feature(trial, *required)) return false;
  vec_each(condition, &form->conditions)
    if (condition->function && !meets(trial, condition)) return false;
  trial->passed += 100;
  return true;
}

Attempt match_naively(Match *match, const Variant *variant, Value root, Text *why) {
  Trial trial = {match, match->graph, why};
  match->root = root;
  match->variant = variant;
  bool holds = passes(&trial, variant, root);
  return (Attempt){variant, holds, trial.passed};
}

uint32_t explain_nearest(Text *out, Match *match, Value root, uint32_t limit,
                         const char *(*last_word)(void *data), void *data) {
  rules_complete(match->engine);
  uint32_t rule_count = match->engine->rules->rules.count;
  Attempt *best = NEW_ARRAY(match->pool, Attempt, rule_count);
  vec_each(variant, &match->automaton->variants) {
    if (variant->root_op != value_op(match->graph, root)) continue;
    Attempt attempt = match_naively(match, variant, root, NULL);
    Attempt *of_rule = &best[variant->form->rule->number];
    if (!of_rule->variant || attempt.passed > of_rule->passed) *of_rule = attempt;
  }
  for (uint32_t shown = 0; shown < limit; shown++) {
    Attempt *nearest = NULL;
    for (Attempt *attempt = best; attempt < best + rule_count; attempt++)
      if (attempt->variant && (!nearest || attempt->passed > nearest->passed)) nearest = attempt;
    if (!nearest) return shown;
    text_add(out, shown ? "\n  " : "  the nearest rules:\n  ");
    rule_describe(out, match->engine, nearest->variant->form->rule);
    text_add(out, "\n    ");
    if (match_naively(match, nearest->variant, root, out).holds) text_add(out, last_word(data));
    nearest->variant = NULL;
  }
  return limit;
}
