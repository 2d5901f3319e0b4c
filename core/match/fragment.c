/* Expanding fragments and complex patterns. */
#include "match/elaborate.h"

enum { MAX_EXPANSION_DEPTH = 64 };

static const char *name_of(const Elaborator *elaborator, const Definition *definition) {
  return symbol_text(elaborator->engine, definition->name);
}

static void enter(Elaborator *elaborator, const Definition *definition, const Syntax *where) {
  if (++elaborator->depth > MAX_EXPANSION_DEPTH)
    syntax_fail(elaborator->engine, where,
                "'%s' is defined in terms of itself, or more than %d deep",
                name_of(elaborator, definition), MAX_EXPANSION_DEPTH);
}

static const Alternative *pick(Elaborator *elaborator, const Body *body) {
  uint32_t count = elaborator->mode == MODE_PATTERN ? body->alternatives.count : 1;
  return &body->alternatives.at[choose(&elaborator->choices, count)];
}

void elaborate_when(Elaborator *elaborator, const Datum *when, const Frame *frame, Term *root,
                    bool sees_parent) {
  if (!datum_expect(when, DATUM_STRING | DATUM_FUNCTION)) return;
  /* The names are copied, as the frame's own list moves when it grows. */
  PendingCondition pending = {when, {frame->scope}, root, sees_parent};
  vec_each(name, &frame->names) vec_push(elaborator->scratch, &pending.frame.names, *name);
  vec_push(elaborator->scratch, &elaborator->pending, pending);
}

static void bind_parameter(Elaborator *elaborator, const Syntax *parameter, Term *argument,
                           Frame *frame) {
  frame_add(elaborator, frame, parameter->text, argument);
  if (parameter->kind == SYNTAX_VARIABLE) return;
  Mode mode = elaborator->mode;
  if (mode != MODE_PATTERN) elaborator->mode = MODE_RESULT;
  elaborate(elaborator, parameter, frame);
  elaborator->mode = mode;
}

Term *expand_fragment(Elaborator *elaborator, const Definition *fragment, TermList arguments,
                      const Extras *extras, const Syntax *where) {
  const Body *body = definition_body(elaborator->engine, fragment);
  if (arguments.count != body->parameters.count)
    syntax_fail(elaborator->engine, where, "%s takes %u operand%s, not %u",
                name_of(elaborator, fragment), body->parameters.count,
                body->parameters.count == 1 ? "" : "s", arguments.count);
  enter(elaborator, fragment, where);
  Frame frame = {fragment->scope};
  uint32_t first_new = elaborator->terms.count;
  for (uint32_t i = 0; i < arguments.count; i++)
    bind_parameter(elaborator, body->parameters.at[i], arguments.at[i], &frame);
  const Syntax *outer_use = elaborator->types.use;
  if (!outer_use) elaborator->types.use = where;
  Term *root = elaborate_with(elaborator, pick(elaborator, body)->pattern, &frame, extras);
  elaborator->types.use = outer_use;
  if (root->index >= first_new && root->operand_count) root->syntax = where;
  const Datum *when = datum_field(fragment->record, "when");
  if (when && elaborator->mode == MODE_PATTERN) {
    root->has_predicate = true;
    elaborate_when(elaborator, when, &frame, root, false);
  }
  elaborator->depth--;
  return root;
}

static Term *call_function(Elaborator *elaborator, const Datum *function, uint32_t count,
                           const Frame *frame, const Syntax *where) {
  Term **returned = NEW_ARRAY(elaborator->pool, Term *, count);
  for (uint32_t i = 0; i < count; i++) returned[i] = term_new(elaborator, TERM_RETURNED, where);
  HostFunction *host = NEW(elaborator->pool, HostFunction);
  host->datum = function;
  vec_each(name, &frame->names) vec_push(elaborator->scratch, &host->names, *name);
  Term *call = term_new(elaborator, TERM_FUNCTION, where);
  call->function = host;
  call->operands = returned;
  call->operand_count = count;
  return call;
}

TermList elaborate_results(Elaborator *elaborator, const Datum *results, uint32_t count,
                           Frame *frame) {
  Engine *engine = elaborator->engine;
  datum_expect(results, DATUM_STRING | DATUM_TABLE | DATUM_FUNCTION);
  if (results->kind == DATUM_FUNCTION) {
    const Syntax *where = vec_last(&elaborator->terms)->syntax;
    Term *call = call_function(elaborator, results, count, frame, where);
    return (TermList){call->operands, count, count};
  }
  TermList terms = {0};
  elaborator->call_results = results->kind == DATUM_STRING ? count : 1;
  datum_each_item(result, results)
    vec_push(elaborator->scratch, &terms,
             elaborate(elaborator, rules_parse_one(engine, result, GRAMMAR_PATTERNS), frame));
  elaborator->call_results = 1;
  if (results->kind == DATUM_STRING && terms.at[0]->kind == TERM_GROUP)
    return (TermList){terms.at[0]->operands, terms.at[0]->operand_count};
  if (results->kind == DATUM_STRING && terms.at[0]->kind == TERM_NODE) {
    Term *node = vec_pop(&terms);
    bool is_effect = !node->in_pattern && op_info(engine, node->op)->properties & OPS_EFFECT;
    uint32_t taken = count || is_effect ? MIN(count, node->result_count) : 1;
    for (uint32_t i = 0; i < taken; i++)
      vec_push(elaborator->scratch, &terms, term_result(elaborator, node, i, node->syntax));
  }
  if (terms.count != count && !elaborator->is_void)
    datum_fail(results, "this gives %u value%s, but %u %s needed%s", terms.count,
               terms.count == 1 ? "" : "s", count, count == 1 ? "is" : "are",
               count > 1 ? "; write a list with a pattern for each" : "");
  return terms;
}

Term *expand_complex(Elaborator *elaborator, const Definition *complex, const Syntax *where) {
  Engine *engine = elaborator->engine;
  const Alternative *alternative = pick(elaborator, definition_body(engine, complex));
  enter(elaborator, complex, where);
  Frame frame = {complex->scope};
  Term *root = alternative->pattern ? elaborate(elaborator, alternative->pattern, &frame)
                                    : term_new(elaborator, TERM_ANY, where);
  root->complexity = 3 + (int32_t)datum_integer(datum_field(complex->record, "complexity"),
                                                3 * (int64_t)complex->outs.count);
  if (!frame_find(&frame, intern(engine, "root")))
    frame_add(elaborator, &frame, intern(engine, "root"), root);
  elaborate_when(elaborator, datum_field(alternative->record, "when"), &frame, root, true);
  Requirements needs = rules_requirements(engine, datum_field(alternative->record, "requires"));
  vec_each(required, &needs) vec_push(elaborator->pool, &elaborator->form->needs, *required);

  elaborator->mode = MODE_RESULT;
  TermList outs = elaborate_results(elaborator, alternative->result, complex->outs.count, &frame);
  Term *group = term_group(elaborator, complex, outs, where);
  group->same = root;
  elaborator->mode = MODE_PATTERN;
  elaborator->depth--;
  return group;
}

Term *group_meaning(Elaborator *elaborator, const Term *group) {
  const Definition *complex = group->complex;
  const Datum *means = datum_field(complex->record, "means");
  if (!means) {
    elaborator->is_void = true;
    return term_new(elaborator, TERM_RETURNED, group->syntax);
  }
  enter(elaborator, complex, group->syntax);
  Frame frame = {complex->scope};
  for (uint32_t i = 0; i < group->operand_count; i++)
    frame_add(elaborator, &frame, complex->outs.at[i].name, group->operands[i]);
  Term *meaning =
      elaborate(elaborator, rules_parse_one(elaborator->engine, means, GRAMMAR_PATTERNS), &frame);
  elaborator->depth--;
  return meaning;
}

Term *apply_attached_transform(Elaborator *elaborator, const Definition *leaf, Term *term,
                               const Syntax *where) {
  const Datum *name = datum_field(leaf->record, "transform");
  if (!name) return term;
  /* The operand then holds what the transform made, from which the pattern cannot be rebuilt. */
  elaborator->is_void |= elaborator->mode == MODE_MEANING;
  const Definition *transform = scope_find(elaborator->engine, leaf->scope, datum_symbol(name));
  if (!transform || transform->kind != DEFINES_TRANSFORM)
    datum_fail(name, "there is no transform '%s'", name->string);
  return term_computed(elaborator, code_apply(elaborator->engine, transform, term, where), where);
}
