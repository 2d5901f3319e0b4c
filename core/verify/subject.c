/* What there is to verify. Complex patterns and aliases are compiled to rules of no stage here. */
#include "match/load.h"
#include "verify/verify.h"

typedef struct Lister {
  Engine *engine;
  Pool *pool;
  Elaborator elaborator;
  SubjectList subjects;
} Lister;

/* The pattern is `complex:$root`, and the result what its outs mean. */
static TermList meaning_of_outs(Elaborator *elaborator, Frame *frame, const void *data) {
  const Definition *complex = data;
  TermList results = {0};
  vec_push(elaborator->scratch, &results,
           group_meaning(elaborator, frame_find(frame, complex->name)));
  return results;
}

static void add_alternatives(Lister *lister, const Definition *complex) {
  Engine *engine = lister->engine;
  const Body *body = definition_body(engine, complex);
  const Datum *means = datum_field(complex->record, "means");
  const Syntax *where =
      rules_parse(engine, datum_required(complex->record, "outs"), GRAMMAR_PATTERNS).at[0];
  Syntax **word = NEW(&engine->pool, Syntax *);
  *word = pool_copy(&engine->pool, &(Syntax){SYNTAX_WORD, complex->name, .origin = where->origin},
                    sizeof(Syntax));
  Syntax pattern = {SYNTAX_NAMED, complex->name, .count = 1, where->origin, word};
  for (uint32_t i = 0; i < body->alternatives.count; i++) {
    const Datum *record = body->alternatives.at[i].record;
    const char *name =
        format_string(lister->pool, "%s[%u]", symbol_text(engine, complex->name), i + 1);
    Rule *rule =
        means ? rule_new(engine, complex->scope, STAGE_READ, intern(engine, name), complex->record)
              : NULL;
    /* The first choice is among the alternatives, and this one is made to be the last. */
    if (rule && body->alternatives.count > 1)
      vec_push(lister->elaborator.scratch, &lister->elaborator.choices.made, (Choice){i, i + 1});
    if (rule)
      rule_add_forms(&lister->elaborator, rule, pool_copy(&engine->pool, &pattern, sizeof pattern),
                     meaning_of_outs, complex);
    vec_push(lister->pool, &lister->subjects,
             (Subject){name, "complex", record, complex->scope, rule});
  }
}

/* The instruction of an alias, on the ins that the alias gives it. */
static TermList aliased_instruction(Elaborator *elaborator, Frame *frame, const void *data) {
  const Alias *alias = data;
  Engine *engine = elaborator->engine;
  const Syntax *pattern = rules_parse_one(engine, datum_item(alias->record, 1), GRAMMAR_PATTERNS);
  TermList operands = {0};
  for (uint32_t i = 1 + op_info(engine, alias->op)->results.count; i < pattern->count; i++)
    add_operand(elaborator, &operands, elaborate(elaborator, pattern->children[i], frame));
  Term *node = term_node(elaborator, alias->op, operands, NULL, pattern);
  TermList results = {0};
  for (uint32_t i = 0; i < term_subject(elaborator->form->root)->result_count; i++)
    vec_push(elaborator->scratch, &results, term_result(elaborator, node, i, pattern));
  return results;
}

static void add_alias_subject(Lister *lister, const Alias *alias) {
  Engine *engine = lister->engine;
  const char *name =
      datum_string(datum_field(alias->record, "name"), datum_item(alias->record, 0)->string);
  const Datum *means = datum_field(alias->record, "means");
  Rule *rule = means
                   ? rule_new(engine, alias->scope, STAGE_READ, intern(engine, name), alias->record)
                   : NULL;
  if (rule)
    rule_add_forms(&lister->elaborator, rule, rules_parse_one(engine, means, GRAMMAR_PATTERNS),
                   aliased_instruction, alias);
  vec_push(lister->pool, &lister->subjects,
           (Subject){name, "alias", alias->record, alias->scope, rule, alias});
}

SubjectList verify_subjects(Engine *engine, Pool *pool) {
  RuleSet *rules = rules_of(engine);
  Lister lister = {engine, pool};
  elaborator_init(&lister.elaborator, engine, &engine->pool, pool_scratch(&engine->context));
  vec_each(entry, &rules->rules) {
    const Rule *rule = *entry;
    if (rule->is_disabled || !rule->forms.count) continue;
    vec_push(pool, &lister.subjects,
             (Subject){symbol_text(engine, rule->name), stage_name(rule->stage), rule->record,
                       rule->scope, rule});
  }
  vec_each(definition, &rules->definitions)
    if ((*definition)->kind == DEFINES_COMPLEX) add_alternatives(&lister, *definition);
  vec_each(alias, &rules->aliases) add_alias_subject(&lister, alias);
  pool_free(lister.elaborator.scratch);
  return lister.subjects;
}
