/* Making nodes from expressions: whole inputs, and the templates by which hosts build. */
#include "match/expression.h"

#include "match/elaborate.h"
#include "match/match.h"
#include "match/tokenize.h"
#include "text/text.h"

/* Whether this is a free variable, perhaps with a type. */
static bool is_variable(Elaborator *elaborator, const Syntax *syntax, const Frame *frame) {
  if (syntax->kind != SYNTAX_NAMED) return syntax->kind == SYNTAX_VARIABLE;
  const Syntax *word = syntax->children[0];
  if (word->kind != SYNTAX_WORD) return false;
  const Definition *definition = scope_find(elaborator->engine, frame->scope, word->text);
  return !definition || definition->kind == DEFINES_CLASS;
}

/* Elaborates inner nodes before outer ones, so that it never recurses deeply. Appends the free
 * variables to `arguments`, unless that is NULL. */
static Term *elaborate_expression(Elaborator *elaborator, const Source *source, size_t offset,
                                  Frame *frame, NameList *arguments) {
  Engine *engine = elaborator->engine;
  TokenList tokens = tokenize_expression(engine, elaborator->scratch, source, offset);
  SyntaxList all = {0};
  const Syntax *whole =
      syntax_build(engine, elaborator->pool, (Origin){.source = source}, &tokens, &all).at[0];
  vec_each(entry, &all) {
    Syntax *syntax = *entry;
    if (arguments && is_variable(elaborator, syntax, frame) && !frame_find(frame, syntax->text)) {
      Term *argument = term_node(elaborator, OP_ARG, (TermList){0}, NULL, syntax);
      argument->integer = arguments->count;
      frame_add(elaborator, frame, syntax->text, argument);
      vec_push(elaborator->scratch, arguments, (Name){syntax->text, argument});
    } else if (syntax->kind == SYNTAX_NODE || syntax->kind == SYNTAX_RESULT ||
               (syntax->kind == SYNTAX_NAMED && syntax->children[0]->kind != SYNTAX_WORD)) {
      syntax->term = elaborate(elaborator, syntax, frame);
    }
  }
  Term *term = elaborate(elaborator, whole, frame);
  if (elaborator->is_void || term->kind == TERM_GROUP)
    syntax_fail(engine, whole, "this does not stand for a value");
  return term;
}

static void finish(Elaborator *elaborator, Term *term, uint32_t result_count) {
  for (uint32_t i = 0; i < result_count; i++)
    vec_push(elaborator->pool, &elaborator->form->results,
             term_result(elaborator, term, i, term->syntax));
  if (!elaborator_finish(elaborator)) elaborator_fail_conflict(elaborator);
}

static Match builder_for(Graph *graph, const Form *form, Pool *pool) {
  Match match = {graph->engine, graph, .pool = pool};
  match.values = NEW_ARRAY(pool, Value, form->term_count);
  match.types = NEW_ARRAY(pool, Type, form->slot_count);
  return match;
}

static void build(Match *match, const Form *form, Value *results, const Syntax *where) {
  bool has_types = true;
  vec_each(step, &form->type_steps) has_types = has_types && match_type_step(match, step);
  if (!has_types || !match_build(match, form, results))
    syntax_fail(match->engine, where, "this has no value");
}

static Parameter *parameters_of(const Graph *graph, const Value *values, uint32_t count,
                                Pool *pool) {
  Parameter *parameters = NEW_ARRAY(pool, Parameter, count);
  for (uint32_t i = 0; i < count; i++) parameters[i].type = value_type(graph, values[i]);
  return parameters;
}

void function_return(Function *function, const Value *values, uint32_t count) {
  Graph *graph = &function->graph;
  Pool *scratch = pool_scratch(&graph->engine->context);
  Signature signature = signature_of(graph->engine, function->signature);
  signature.results = parameters_of(graph, values, count, scratch);
  signature.result_count = count;
  function->signature = signature_intern(graph->engine, signature);
  function_add_effect(function, function->order.at[0],
                      graph_node(graph, OP_RET, TYPE_CHAIN, 0, values, count));
  pool_free(scratch);
}

void read_expression(Module *module, size_t offset) {
  Engine *engine = module->engine;
  Pool *scratch = pool_scratch(&engine->context);
  Elaborator elaborator;
  elaborator_init(&elaborator, engine, scratch, scratch);
  elaborator_start(&elaborator, NULL, MODE_EXPRESSION);
  Frame frame = {rules_top_scope(rules_of(engine)), .by_name = NEW(scratch, Map)};
  NameList arguments = {0};
  Term *term = elaborate_expression(&elaborator, &module->source, offset, &frame, &arguments);
  finish(&elaborator, term, term->result_count);

  Function *function = module_define_function(module, module_declare(module, intern(engine, "f")));
  Graph *graph = &function->graph;
  uint32_t block = function_add_block(function);
  const Form *form = elaborator.form;
  Match match = builder_for(graph, form, scratch);
  Value results[MAX_RESULTS];
  graph->line = source_line_of(&module->source, term->syntax->offset);
  build(&match, form, results, term->syntax);
  vec_each(effect, &match.effects) {
    if (value_op_info(graph, *effect)->properties & (OP_BRANCHES | OP_ENDS_BLOCK))
      syntax_fail(engine, term->syntax, "an expression cannot branch or return; write node lines");
    function_add_effect(function, block, *effect);
  }

  Parameter *parameters = NEW_ARRAY(scratch, Parameter, arguments.count);
  for (uint32_t i = 0; i < arguments.count; i++) {
    FormType type = form->types[arguments.at[i].term->type];
    parameters[i].type = type.fixed ? type.fixed : match.types[type.slot];
    if (parameters[i].type == TYPE_CHAIN)
      syntax_fail(engine, arguments.at[i].term->syntax,
                  "a condition code, a type or an edge belongs here, and cannot be an argument");
    vec_push(module->pool, &graph->argument_names, arguments.at[i].name);
  }
  function->signature =
      signature_intern(engine, (Signature){parameters, .argument_count = arguments.count});
  function_return(function, results, form->results.count);
  pool_free(scratch);
}

/* Its first terms stand for the operands. */
static const Form *compile_template(const Graph *graph, Template template, Pool *scratch) {
  Engine *engine = graph->engine;
  Text text = {.pool = &engine->pool};
  if (template.type) text_format(&text, "(%s ", template.type);
  if (*template.op == '(') {
    text_add(&text, template.op);
  } else {
    text_format(&text, "(%s", template.op);
    for (uint32_t i = 1; i <= template.count; i++) text_format(&text, " $%u", i);
    text_add_char(&text, ')');
  }
  if (template.type) text_add_char(&text, ')');
  Source source = {"<node>", text_string(&text), text.length};
  const Source *kept = pool_copy(&engine->pool, &source, sizeof source);

  Elaborator elaborator;
  elaborator_init(&elaborator, engine, &engine->pool, scratch);
  elaborator_start(&elaborator, NULL, MODE_EXPRESSION);
  Frame frame = {rules_top_scope(engine->rules), .by_name = NEW(scratch, Map)};
  Origin origin = {.source = kept};
  Syntax start = {SYNTAX_NODE, .origin = pool_copy(&engine->pool, &origin, sizeof origin)};
  const Syntax *where = pool_copy(&engine->pool, &start, sizeof start);
  for (uint32_t i = 0; i < template.count; i++) {
    Term *operand = term_new(&elaborator, TERM_RETURNED, where);
    Value node = template.operands[i].node;
    Reason given = {.text = node ? "the operand given" : "the integer given"};
    if (node)
      infer_type(&elaborator.types, operand->type, value_type(graph, node), given);
    else
      infer_kinds(&elaborator.types, operand->type, KIND_INT, given);
    frame_add(&elaborator, &frame, intern(engine, format_string(scratch, "%u", i + 1)), operand);
    vec_push(&engine->pool, &elaborator.form->results, operand);
  }
  Term *term = elaborate_expression(&elaborator, kept, 0, &frame, NULL);
  vec_push(&engine->pool, &elaborator.form->results, term);
  finish(&elaborator, term, 0);
  return elaborator.form;
}

static const Form *find_template(const Graph *graph, Template template, Pool *scratch) {
  Engine *engine = graph->engine;
  RuleSet *rules = rules_of(engine);
  Text key = {.pool = scratch};
  text_add_bytes(&key, template.op, strlen(template.op) + 1);
  text_add(&key, template.type ? template.type : "");
  text_add_char(&key, '\0');
  for (uint32_t i = 0; i < template.count; i++)
    text_add_bytes(&key, &(Type){value_type(graph, template.operands[i].node)}, sizeof(Type));
  Symbol name = intern_bytes(engine, key.bytes, key.length);
  const Form *form = map_get(&rules->templates, name).pointer;
  if (form) return form;
  form = compile_template(graph, template, scratch);
  map_entry(&engine->pool, &rules->templates, name)->pointer = (void *)form;
  return form;
}

Value graph_make_from(Graph *graph, Template template) {
  Pool *scratch = pool_scratch(&graph->engine->context);
  const Form *form = find_template(graph, template, scratch);
  Match match = builder_for(graph, form, scratch);
  for (uint32_t i = 0; i < template.count; i++) {
    HostValue operand = template.operands[i];
    Type type = form->types[form->results.at[i]->type].fixed;
    match.values[i] = operand.node ? operand.node : graph_constant(graph, type, operand.integer);
  }
  Value *results = NEW_ARRAY(scratch, Value, form->results.count);
  build(&match, form, results, vec_last(&form->results)->syntax);
  Value value = results[template.count];
  pool_free(scratch);
  return value;
}
