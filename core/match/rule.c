/* Compiling rules and meanings. */
#include "match/load.h"

enum { MAX_FORMS = 4096, OPS_LEAVING = OP_BRANCHES | OP_ENDS_BLOCK };

Rule *rule_new(Engine *engine, const Scope *scope, Stage stage, Symbol name, const Datum *record) {
  Rule *rule = NEW(&engine->pool, Rule);
  *rule = (Rule){name, stage, record, scope, .number = engine->rules->rules.count};
  if (stage != STAGE_READ) vec_push(&engine->pool, &engine->rules->rules, rule);
  return rule;
}

static unsigned properties_of(const Engine *engine, const Term *term) {
  return term->kind == TERM_NODE ? op_info(engine, term->op)->properties : 0;
}

static void set_results(Elaborator *elaborator, TermList results) {
  Form *form = elaborator->form;
  const Term *root = term_subject(form->root);
  for (uint32_t i = 0; i < results.count && !elaborator->is_void; i++) {
    Term *result = results.at[i];
    if (result->kind == TERM_REST || result->kind == TERM_GROUP)
      syntax_fail(elaborator->engine, result->syntax,
                  "this stands for several operands, not a value");
    vec_push(elaborator->pool, &form->results, result);
    infer_same(&elaborator->types, root->type + i, result->type, (Reason){result->syntax});
  }
}

/* Rules keep the shape of blocks: a branch is replaced by a branch, and nothing else is. */
static void check_branches(Elaborator *elaborator) {
  const Form *form = elaborator->form;
  unsigned matched = properties_of(elaborator->engine, form->root) & OPS_LEAVING;
  unsigned made = 0;
  vec_each(step, &form->steps) {
    if ((*step)->kind == TERM_FUNCTION) return;
    made |= properties_of(elaborator->engine, *step) & OPS_LEAVING;
  }
  if (!made == !matched && (made & OP_ENDS_BLOCK) == (matched & OP_ENDS_BLOCK)) return;
  datum_fail(form->rule->record, "the %s %s, so the %s must too",
             matched > made ? "pattern" : "result",
             (matched | made) & OP_ENDS_BLOCK ? "ends its block" : "branches",
             matched > made ? "result" : "pattern");
}

static void elaborate_form(Elaborator *elaborator, Rule *rule, const Syntax *pattern,
                           ResultMaker make, const void *data) {
  Engine *engine = elaborator->engine;
  elaborator_start(elaborator, rule, MODE_PATTERN);
  Form *form = elaborator->form;
  Frame frame = {rule->scope};
  form->needs = rules_requirements(engine, datum_field(rule->record, "requires"));
  form->root = elaborate(elaborator, pattern, &frame);
  if (elaborator->is_void) return;
  vec_each(term, &elaborator->terms)
    if ((*term)->complex && term_subject(*term) == form->root)
      form->whole_complex = (*term)->complex;
  elaborate_when(elaborator, datum_field(rule->record, "when"), &frame, form->root, false);
  if (!frame_find(&frame, intern(engine, "root")))
    frame_add(elaborator, &frame, intern(engine, "root"), form->root);
  elaborator->mode = MODE_RESULT;
  set_results(elaborator, make(elaborator, &frame, data));
}

void rule_add_forms(Elaborator *elaborator, Rule *rule, const Syntax *pattern, ResultMaker make,
                    const void *data) {
  Inference first_conflict = {0};
  uint32_t count = 0;
  uint32_t had = rule->forms.count;
  do {
    if (++count > MAX_FORMS)
      syntax_fail(elaborator->engine, pattern, "this has more than %d combinations of alternatives",
                  MAX_FORMS);
    elaborate_form(elaborator, rule, pattern, make, data);
    if (elaborator->is_void) continue;
    /* An alternative that cannot have the types at hand is no error if another can. */
    if (elaborator_finish(elaborator)) {
      if (rule->stage != STAGE_READ) check_branches(elaborator);
      vec_push(elaborator->pool, &rule->forms, elaborator->form);
    } else if (!first_conflict.conflict) {
      first_conflict = elaborator->types;
    }
  } while (choices_advance(&elaborator->choices));
  if (rule->forms.count == had && first_conflict.conflict)
    syntax_fail(elaborator->engine, first_conflict.conflict_at, "%s", first_conflict.conflict);
}

static TermList written_results(Elaborator *elaborator, Frame *frame, const void *results) {
  return elaborate_results(elaborator, results, term_subject(elaborator->form->root)->result_count,
                           frame);
}

void rule_compile(Elaborator *elaborator, Rule *rule) {
  const Datum *record = rule->record;
  const Datum *priority = datum_field(record, "priority");
  rule->priority = (int32_t)datum_integer(priority, 0);
  if (rule->priority != datum_integer(priority, 0))
    datum_fail(priority, "a priority must fit 32 bits");
  rule->has_variants = datum_boolean(datum_field(record, "variants"), true);
  if (is_instruction(record))
    add_instruction_forms(elaborator, rule);
  else
    rule_add_forms(elaborator, rule,
                   rules_parse_one(elaborator->engine, datum_item(record, 0), GRAMMAR_PATTERNS),
                   written_results, datum_item(record, 1));
}

void add_written_rule(Elaborator *elaborator, const Scope *scope, Stage stage, const Datum *record,
                      const char *section, uint32_t position) {
  Engine *engine = elaborator->engine;
  datum_check_keys(record, "name when priority requires variants");
  if (datum_count(record) != 2)
    datum_fail(record, "a rule is a pattern and a result, but this has %u item%s",
               datum_count(record), datum_count(record) == 1 ? "" : "s");
  Symbol name = datum_symbol(datum_field(record, "name"));
  if (!name) {
    const char *path = record->file->source.name;
    const char *slash = strrchr(path, '/');
    name = intern(engine, format_string(elaborator->scratch, "%s:%s[%u]", slash ? slash + 1 : path,
                                        section, position));
  }
  rule_compile(elaborator, rule_new(engine, scope, stage, name, record));
}

void start_meaning(Elaborator *elaborator, const Scope *scope, const Op *op, const Datum *record) {
  elaborator_start(elaborator, rule_new(elaborator->engine, scope, STAGE_READ, op->name, record),
                   MODE_PATTERN);
}

void match_meaning_root(Elaborator *elaborator, const Op *op, TermList operands, Frame *frame,
                        const Syntax *where) {
  Term *root = elaborator->form->root = term_node(elaborator, op->id, operands, NULL, where);
  frame_add(elaborator, frame, intern(elaborator->engine, "root"), root);
  if (op->attr_names.count)
    root->attrs = NEW_ARRAY(elaborator->pool, Term *, MEMORY_FIELDS + MAX_OP_ATTRS);
  for (uint32_t i = 0; i < op->attr_names.count; i++) {
    root->attrs[i] = term_new(elaborator, TERM_ATTRIBUTE, where);
    frame_add(elaborator, frame, op->attr_names.at[i], root->attrs[i]);
  }
  elaborator->mode = MODE_MEANING;
}

void finish_meaning(Elaborator *elaborator, Op *op, TermList results) {
  set_results(elaborator, results);
  if (elaborator->is_void) return;
  if (!elaborator_finish(elaborator)) elaborator_fail_conflict(elaborator);
  op->meaning = elaborator->form;
  vec_each(step, &op->meaning->steps) {
    if ((*step)->kind == TERM_NODE && (*step)->op == op->id && op->id >= GENERIC_OP_COUNT)
      syntax_fail(elaborator->engine, (*step)->syntax, "%s cannot be part of its own meaning",
                  symbol_text(elaborator->engine, op->name));
    if (op->id >= GENERIC_OP_COUNT)
      op_add_properties(elaborator->engine, op,
                        properties_of(elaborator->engine, *step) &
                            (OPS_EFFECT | (op->instruction ? OP_MEMORY : 0)));
  }
}

void compile_op_meaning(Elaborator *elaborator, const Scope *scope, Op *op, const Datum *means) {
  Engine *engine = elaborator->engine;
  if (!datum_count(datum_expect(means, DATUM_STRING | DATUM_TABLE)))
    datum_fail(means, "a meaning needs a pattern");
  const Syntax *where = rules_parse_one(engine, datum_item(means, 0), GRAMMAR_PATTERNS);
  start_meaning(elaborator, scope, op, means);
  Frame frame = {scope};
  TermList operands = {0};
  for (uint32_t i = 1; i <= op->operands.count; i++) {
    bool is_rest = op->variadic && i == op->operands.count;
    Term *operand = term_new(elaborator, is_rest ? TERM_REST : TERM_ANY, where);
    frame_add(elaborator, &frame, intern(engine, format_string(elaborator->scratch, "%u", i)),
              operand);
    vec_push(elaborator->scratch, &operands, operand);
  }
  match_meaning_root(elaborator, op, operands, &frame, where);
  finish_meaning(
      elaborator, op,
      elaborate_results(elaborator, means, elaborator->form->root->result_count, &frame));
}

unsigned declared_properties(const Datum *record) {
  static const struct {
    const char *key;
    OpProperty property;
  } keys[] = {{"commutative", OP_COMMUTATIVE},
              {"associative", OP_ASSOCIATIVE},
              {"reads", OP_READS},
              {"writes", OP_WRITES},
              {"traps", OP_TRAPS},
              {"branches", OP_BRANCHES},
              {"ends_block", OP_ENDS_BLOCK},
              {"memory", OP_MEMORY}};
  unsigned properties = 0;
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (datum_boolean(datum_field(record, keys[i].key), false)) properties |= keys[i].property;
  return properties;
}
