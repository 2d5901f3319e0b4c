/* Names, features and parsed strings of a rule set. */
#include "match/scope.h"

#include <ctype.h>

static Definition *add_definition(Engine *engine, DefinitionKind kind, Symbol name) {
  RuleSet *rules = engine->rules;
  Definition *definition = NEW(&engine->pool, Definition);
  MapEntry *entry = map_entry(&engine->pool, &rules->definitions_by_name, name);
  *definition = (Definition){kind, name, .shadowed = entry->pointer};
  entry->pointer = definition;
  vec_push(&engine->pool, &rules->definitions, definition);
  return definition;
}

void scope_define_op(Engine *engine, const Op *op) {
  add_definition(engine, DEFINES_OP, op->name)->index = op->id;
  if (op->line_name != op->name) add_definition(engine, DEFINES_OP, op->line_name)->index = op->id;
}

RuleSet *rules_of(Engine *engine) {
  if (engine->rules) return engine->rules;
  engine->rules = NEW(&engine->pool, RuleSet);
  for (OpId op = OP_RESULT + 1; op < GENERIC_OP_COUNT; op++)
    scope_define_op(engine, op_info(engine, op));
  for (CondCode code = 0; code < COND_CODE_COUNT; code++) {
    char name[16] = "";
    for (size_t i = 0; cond_code_name(code)[i]; i++)
      name[i] = (char)toupper(cond_code_name(code)[i]);
    add_definition(engine, DEFINES_COND_CODE, intern(engine, name))->index = code;
  }
  return engine->rules;
}

Definition *scope_define(Engine *engine, DefinitionKind kind, Symbol name, const Datum *record) {
  const Scope *scope = vec_last(&engine->rules->scopes);
  const Definition *old = map_get(&engine->rules->definitions_by_name, name).pointer;
  if (old && old->scope == scope)
    datum_fail(record, "'%s' is defined twice in this file; the other is at line %u",
               symbol_text(engine, name), datum_line(old->record));
  Definition *definition = add_definition(engine, kind, name);
  definition->record = record;
  definition->scope = scope;
  definition->body = NEW(&engine->pool, Body);
  return definition;
}

static bool sees(const Scope *scope, const Definition *definition) {
  const Scope *home = definition->scope;
  if (!home && scope && scope->is_generic) return definition->index < GENERIC_OP_COUNT;
  return !home || (scope && home->number <= scope->number && scope->sees[home->number]);
}

const Definition *scope_peek(const Engine *engine, const Scope *scope, Symbol name) {
  const Definition *definition = map_get(&engine->rules->definitions_by_name, name).pointer;
  while (definition && !sees(scope, definition)) definition = definition->shadowed;
  return definition;
}

const Definition *scope_find(const Engine *engine, const Scope *scope, Symbol name) {
  const Definition *definition = scope_peek(engine, scope, name);
  if (definition && definition->kind == DEFINES_OP && definition->record)
    op_finished(engine, (OpId)definition->index);
  return definition;
}

void scope_fail_unknown(Engine *engine, const Scope *scope, const Syntax *word) {
  Suggestion nearest = {.word = symbol_text(engine, word->text)};
  const Definition *hidden = map_get(&engine->rules->definitions_by_name, word->text).pointer;
  if (hidden)
    syntax_fail(engine, word, "'%s' is defined in %s, which this file does not include",
                nearest.word, hidden->record->file->source.name);
  vec_each(definition, &engine->rules->definitions)
    if (sees(scope, *definition))
      suggestion_offer(&nearest, symbol_text(engine, (*definition)->name));
  vec_each(type, &engine->types) suggestion_offer(&nearest, symbol_text(engine, type->name));
  syntax_fail(engine, word, "unknown operator or name '%s'%s", nearest.word,
              suggestion_hint(&nearest, pool_scratch(&engine->context)));
}

const Scope *rules_top_scope(const RuleSet *rules) {
  return rules->scopes.count ? vec_last(&rules->scopes) : NULL;
}

const Definition *rules_find(const Engine *engine, Symbol name) {
  return engine->rules ? scope_find(engine, rules_top_scope(engine->rules), name) : NULL;
}

const Definition *const *rules_definitions(const Engine *engine, uint32_t *count) {
  *count = engine->rules->definitions.count;
  return engine->rules->definitions.at;
}

const Alias *rules_aliases(const Engine *engine, uint32_t *count) {
  *count = engine->rules->aliases.count;
  return engine->rules->aliases.at;
}

/* Multiclasses repeat their strings, so the host parses each text once. */
static TokenList tokens_of(Engine *engine, const Datum *string, Grammar grammar) {
  RuleSet *rules = engine->rules;
  uint64_t key = (uint64_t)datum_symbol(string) << 1 | grammar;
  uint64_t range = map_get(&rules->token_ranges, key).value;
  if (!range) {
    uint32_t start = rules->tokens.count;
    rules->host->parse(rules->host, string, grammar, &engine->pool, &rules->tokens);
    range = (uint64_t)start << 32 | (rules->tokens.count - start);
    map_entry(&engine->pool, &rules->token_ranges, key)->value = range;
  }
  return (TokenList){(uint32_t)range ? rules->tokens.at + (range >> 32) : NULL, (uint32_t)range};
}

SyntaxList rules_parse(Engine *engine, const Datum *string, Grammar grammar) {
  RuleSet *rules = engine->rules;
  datum_expect(string, DATUM_STRING);
  const Parsed *known = map_get(&rules->syntax_by_string, (uintptr_t)string).pointer;
  if (known) return known->trees;
  TokenList tokens = tokens_of(engine, string, grammar);
  SyntaxList trees = syntax_build(engine, &engine->pool, (Origin){string}, &tokens, NULL);
  Parsed *kept = pool_copy(&engine->pool, &(Parsed){string, grammar, trees}, sizeof *kept);
  map_entry(&engine->pool, &rules->syntax_by_string, (uintptr_t)string)->pointer = kept;
  return trees;
}

const Syntax *rules_parse_one(Engine *engine, const Datum *string, Grammar grammar) {
  SyntaxList trees = rules_parse(engine, string, grammar);
  if (!trees.count) datum_fail(string, "this is empty; expected a pattern");
  if (trees.count > 1) syntax_fail(engine, trees.at[1], "expected the end of the pattern");
  return trees.at[0];
}

const Datum *definition_item(const Definition *definition, uint32_t index) {
  const Datum *record = definition->record;
  return datum_item(record, index + (!record->key && !datum_field(record, "name")));
}

static Alternative read_alternative(Engine *engine, const Datum *record) {
  if (datum_expect(record, DATUM_TABLE | DATUM_FUNCTION)->kind == DATUM_FUNCTION)
    return (Alternative){.result = record};
  datum_check_keys(record, "when requires");
  if (datum_count(record) != 2) datum_fail(record, "an alternative is a pattern and its results");
  return (Alternative){record, datum_item(record, 1),
                       rules_parse_one(engine, datum_item(record, 0), GRAMMAR_PATTERNS)};
}

static void read_parameters(Engine *engine, const Definition *fragment) {
  if (!definition_item(fragment, 1))
    datum_fail(fragment->record,
               "a fragment is its parameters, as in \"$a $b\", and then its bodies");
  fragment->body->parameters = rules_parse(engine, definition_item(fragment, 0), GRAMMAR_PATTERNS);
  vec_each(parameter, &fragment->body->parameters)
    if ((*parameter)->kind != SYNTAX_VARIABLE && (*parameter)->kind != SYNTAX_NAMED)
      syntax_fail(engine, *parameter, "expected a parameter, such as $a");
}

const Body *definition_body(Engine *engine, const Definition *definition) {
  Body *body = definition->body;
  if (body->alternatives.count) return body;
  bool is_fragment = definition->kind == DEFINES_FRAGMENT;
  if (is_fragment) read_parameters(engine, definition);
  const Datum *item;
  for (uint32_t i = is_fragment; (item = definition_item(definition, i)); i++)
    vec_push(&engine->pool, &body->alternatives,
             is_fragment ? (Alternative){.pattern = rules_parse_one(engine, item, GRAMMAR_PATTERNS)}
                         : read_alternative(engine, item));
  if (!body->alternatives.count) datum_fail(definition->record, "this has no alternatives");
  return body;
}

void rule_describe(Text *out, const Engine *engine, const Rule *rule) {
  text_format(out, "%s (%s", symbol_text(engine, rule->name), rule->record->file->source.name);
  uint32_t line = rule_line(rule);
  if (line) text_format(out, ":%u", line);
  text_add_char(out, ')');
}
