/* Loading rule files. All names are declared first, so that order within a file does not matter;
 * then the definitions are compiled, then the rules, then the automata. */
#include "match/load.h"

#include <stdlib.h>

#include "machine/machine.h"

#define SECTIONS                                                                                   \
  "include disable features types ops immediates transforms fragments complex instructions "       \
  "aliases combine lower select classes target"
#define OP_KEYS "name commutative associative attrs means reads writes traps"
#define INSTRUCTION_KEYS                                                                           \
  "name pattern outs ins means cost size when priority requires variants reads writes traps "      \
  "branches ends_block memory " MACHINE_INSTRUCTION_KEYS

typedef struct Loader {
  Engine *engine;
  RuleSet *rules;
  Pool *scratch;
  Elaborator elaborator;
  DatumList target_fields;
} Loader;

/* An export has been checked, so its parts can wait until they are needed. */
static bool is_export(const Loader *loader) {
  return loader->rules->host->supply;
}

/* Appends the records in nested lists, and if `has_keys` their `name = definition` fields. */
static void flatten(Loader *loader, const Datum *list, bool has_keys, DatumList *records) {
  if (!datum_expect(list, DATUM_TABLE)) return;
  datum_each_item(item, list) {
    if (item->kind != DATUM_TABLE)
      datum_fail(item, "expected a table here; each record needs braces of its own");
    if (is_record(item))
      vec_push(loader->scratch, records, item);
    else
      flatten(loader, item, has_keys, records);
  }
  datum_each_field(field, list) {
    if (!has_keys)
      datum_fail(field, "'%s' is in a list of records; a record starts with a string", field->key);
    vec_push(loader->scratch, records, field);
  }
}

static DatumList section(Loader *loader, const Scope *scope, const char *key, bool has_keys) {
  DatumList records = {0};
  flatten(loader, datum_field(scope->table, key), has_keys, &records);
  return records;
}

static bool is_name(const char *text) {
  for (const char *c = text; *c; c++)
    if (strchr("()<>{}[]$@,\"' \t\r\n", *c) || (*c == ':' && *++c != ':')) return false;
  return *text && !strchr("0123456789-", *text);
}

static Definition *define(Loader *loader, DefinitionKind kind, const Datum *record,
                          const char *keys) {
  const Datum *title = datum_field(record, "name");
  const char *name =
      record->key ? record->key : datum_string(title ? title : datum_item(record, 0), "");
  if (!is_name(name)) datum_fail(record, "'%s' cannot be written as a name in a pattern", name);
  if (!is_export(loader)) datum_check_keys(record, keys);
  return scope_define(loader->engine, kind, intern(loader->engine, name), record);
}

static void read_types(Engine *engine, const Datum *names, TypeList *types) {
  datum_each_item(name, names) {
    Type type = type_find(engine, datum_symbol(name));
    if (!type) datum_fail(name, "unknown type '%s'", name->string);
    vec_push(&engine->pool, types, type);
  }
}

static void declare_registers(Loader *loader, const Definition *class, const Datum *names) {
  datum_each_item(name, names) {
    if (name->kind == DATUM_TABLE) {
      declare_registers(loader, class, name);
      continue;
    }
    Definition *known = (Definition *)scope_find(loader->engine, class->scope, datum_symbol(name));
    if (known && known->kind == DEFINES_REGISTER) continue;
    scope_define(loader->engine, DEFINES_REGISTER, datum_symbol(name), name)->types = class->types;
  }
}

static void declare_class(Loader *loader, const Datum *record) {
  Engine *engine = loader->engine;
  Definition *class =
      define(loader, DEFINES_CLASS, record, "name types registers flags " MACHINE_CLASS_KEYS);
  read_types(engine, datum_required(record, "types"), &class->types);
  class->index = loader->rules->classes.count;
  vec_push(&engine->pool, &loader->rules->classes, class);
  declare_registers(loader, class, datum_field(record, "registers"));
  if (datum_boolean(datum_field(record, "flags"), false)) return;
  vec_each(type, &class->types)
    if (!type_is_legal(engine, *type)) vec_push(&engine->pool, &engine->legal_types, *type);
}

static void declare_op(Loader *loader, const Datum *record) {
  Engine *engine = loader->engine;
  Definition *definition = define(loader, DEFINES_OP, record, OP_KEYS);
  const Datum *signature = definition_item(definition, 0);
  if (!signature) datum_fail(record, "an operator needs a signature, such as \"T, T -> T\"");
  Op *op = op_new(engine, definition->name, declared_properties(record));
  definition->index = op->id;
  size_t offset;
  const char *fault = op_parse_signature(engine, op, datum_string(signature, ""), &offset);
  if (!fault) fault = op_settle_properties(op);
  if (fault) datum_fail_at(signature, offset, "%s", fault);
  datum_each_item(name, datum_field(record, "attrs")) {
    if (op->attr_names.count == MAX_OP_ATTRS)
      datum_fail(name, "an operator has at most %d attributes", MAX_OP_ATTRS);
    vec_push(&engine->pool, &op->attr_names, datum_symbol(name));
  }
}

static void declare_instruction(Loader *loader, const Datum *record) {
  Definition *definition = define(loader, DEFINES_OP, record, INSTRUCTION_KEYS);
  Op *op = op_new(loader->engine, definition->name, declared_properties(record) | OP_FINAL);
  Instruction *instruction = NEW(&loader->engine->pool, Instruction);
  instruction->definition = definition;
  op->instruction = instruction;
  definition->index = op->id;
}

static void declare_formula(Loader *loader, DefinitionKind kind, const Datum *record) {
  Definition *definition =
      define(loader, kind, record,
             kind == DEFINES_IMMEDIATE ? "name type transform " MACHINE_IMMEDIATE_KEYS : "name");
  if (!definition_item(definition, 0)) datum_fail(record, "this needs an expression over v");
  read_types(loader->engine, datum_field(record, "type"), &definition->types);
}

static void read_target_field(Loader *loader, const Datum *field) {
  Engine *engine = loader->engine;
  if (!strcmp(field->key, "pointer")) {
    engine->pointer_type = type_find(engine, datum_symbol(field));
    if (!type_is(engine, engine->pointer_type, KIND_INT))
      datum_fail(field, "expected an integer type");
  } else if (!strcmp(field->key, "endian")) {
    engine->big_endian = !strcmp(datum_string(field, ""), "big");
    if (!engine->big_endian && strcmp(field->string, "little") != 0)
      datum_fail(field, "expected \"little\" or \"big\"");
  }
  vec_each(earlier, &loader->target_fields) {
    if (strcmp((*earlier)->key, field->key) != 0) continue;
    *earlier = field;
    return;
  }
  vec_push(loader->scratch, &loader->target_fields, field);
}

static void declare_file(Loader *loader, const Scope *scope) {
  Engine *engine = loader->engine;
  const Datum *table = datum_expect(scope->table, DATUM_TABLE);
  datum_check_keys(table, SECTIONS);
  if (datum_count(table))
    datum_fail(datum_item(table, 0), "this belongs under a key, such as 'combine' or 'select'");
  datum_each_item(name, datum_field(table, "types")) {
    if (!is_name(datum_string(name, ""))) datum_fail(name, "this cannot be the name of a type");
    type_declare(engine, datum_symbol(name));
  }
  const Datum *features = datum_expect(datum_field(table, "features"), DATUM_TABLE);
  if (datum_count(features)) datum_fail(features, "give each feature a default, as in name = true");
  datum_each_field(feature, features)
    rules_declare_feature(engine, intern(engine, feature->key), datum_boolean(feature, false));
  datum_each_field(field, datum_expect(datum_field(table, "target"), DATUM_TABLE))
    read_target_field(loader, field);

  DatumList records = section(loader, scope, "classes", true);
  vec_each(record, &records) declare_class(loader, *record);
  records = section(loader, scope, "ops", true);
  vec_each(record, &records) declare_op(loader, *record);
  records = section(loader, scope, "immediates", true);
  vec_each(record, &records) declare_formula(loader, DEFINES_IMMEDIATE, *record);
  records = section(loader, scope, "transforms", true);
  vec_each(record, &records) declare_formula(loader, DEFINES_TRANSFORM, *record);
  records = section(loader, scope, "fragments", true);
  vec_each(record, &records) define(loader, DEFINES_FRAGMENT, *record, "name when transform");
  records = section(loader, scope, "complex", true);
  vec_each(record, &records)
    define(loader, DEFINES_COMPLEX, *record,
           "name outs means complexity roots " MACHINE_COMPLEX_KEYS);
  records = section(loader, scope, "instructions", false);
  vec_each(record, &records)
    if (is_instruction(*record)) declare_instruction(loader, *record);
}

static const Scope *add_scope(Loader *loader, const RuleFile *file) {
  Pool *pool = &loader->engine->pool;
  Scope *scope = NEW(pool, Scope);
  uint32_t number = loader->rules->scopes.count;
  bool *sees = NEW_ARRAY(pool, bool, number + 1);
  sees[0] = sees[number] = true;
  vec_each(included, &file->includes) {
    for (uint32_t i = 0; i <= *included; i++)
      sees[i] |= loader->rules->scopes.at[*included]->sees[i];
  }
  *scope = (Scope){number, file->table, sees};
  vec_push(pool, &loader->rules->scopes, scope);
  return scope;
}

/* Finds a misspelt name even in a fragment that nothing uses. */
static void check_names(Loader *loader, const Scope *scope, const Syntax *syntax) {
  Engine *engine = loader->engine;
  if (syntax->kind == SYNTAX_COMPUTED) return;
  if (syntax->kind != SYNTAX_WORD) {
    for (uint32_t i = 0; i < syntax->count; i++) check_names(loader, scope, syntax->children[i]);
  } else if (!scope_find(engine, scope, syntax->text) &&
             !is_reserved_word(&loader->elaborator, syntax)) {
    scope_fail_unknown(engine, scope, syntax);
  }
}

static void compile_operand_definition(Loader *loader, Definition *definition) {
  Engine *engine = loader->engine;
  if (definition->kind == DEFINES_IMMEDIATE || definition->kind == DEFINES_TRANSFORM)
    definition_code(engine, definition);
  if (definition->kind == DEFINES_COMPLEX) {
    const Datum *outs = datum_required(definition->record, "outs");
    read_operands(engine, definition->scope, rules_parse(engine, outs, GRAMMAR_PATTERNS),
                  &definition->outs);
    if (!definition->outs.count || definition->outs.count > MAX_RESULTS)
      datum_fail(outs, "a complex pattern has 1 to %d outs", MAX_RESULTS);
  }
  /* The standard fragments, of which a run needs few, are parsed on demand. */
  if ((definition->kind != DEFINES_FRAGMENT && definition->kind != DEFINES_COMPLEX) ||
      !definition->scope->number || is_export(loader))
    return;
  vec_each(alternative, &definition_body(engine, definition)->alternatives)
    if (alternative->pattern) check_names(loader, definition->scope, alternative->pattern);
}

static void compile_op_definition(Loader *loader, const Definition *definition) {
  if (definition->kind != DEFINES_OP || !definition->record) return;
  Op *op = loader->engine->ops.at[definition->index];
  const Datum *means = datum_field(definition->record, "means");
  if (op->instruction && is_export(loader))
    op->deferred = definition->record;
  else if (op->instruction)
    compile_instruction(&loader->elaborator, definition);
  else if (means)
    compile_op_meaning(&loader->elaborator, definition->scope, op, means);
}

static void disable_rules(Loader *loader, const Scope *scope) {
  datum_each_item(name, datum_field(scope->table, "disable")) {
    Suggestion nearest = {.word = datum_string(name, "")};
    bool is_found = false;
    vec_each(rule, &loader->rules->rules) {
      if (!scope->sees[(*rule)->scope->number] || (*rule)->name != datum_symbol(name)) continue;
      (*rule)->is_disabled = is_found = true;
    }
    if (is_found) continue;
    vec_each(rule, &loader->rules->rules)
      suggestion_offer(&nearest, symbol_text(loader->engine, (*rule)->name));
    datum_fail(name, "no included rule is called '%s'%s", nearest.word,
               suggestion_hint(&nearest, loader->scratch));
  }
}

/* The elaborator's scratch space is given back after each record. */
static Elaborator *fresh_elaborator(Loader *loader) {
  enum { RECORDS_BETWEEN_CLEARINGS = 64 };
  Pool *scratch = loader->elaborator.scratch;
  if (loader->rules->rules.count % RECORDS_BETWEEN_CLEARINGS == 0) {
    pool_clear(scratch);
    elaborator_init(&loader->elaborator, loader->engine, &loader->engine->pool, scratch);
  }
  return &loader->elaborator;
}

static void compile_rules(Loader *loader, const Scope *scope) {
  Engine *engine = loader->engine;
  disable_rules(loader, scope);
  DatumList records = section(loader, scope, "instructions", false);
  for (uint32_t i = 0; i < records.count; i++) {
    const Datum *record = records.at[i];
    const Datum *name = datum_field(record, "name");
    if (!is_instruction(record))
      add_written_rule(fresh_elaborator(loader), scope, STAGE_SELECT, record, "instructions",
                       i + 1);
    else if (datum_count(datum_field(record, "pattern")))
      rule_compile(fresh_elaborator(loader),
                   rule_new(engine, scope, STAGE_SELECT,
                            datum_symbol(name ? name : datum_item(record, 0)), record));
  }
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++) {
    records = section(loader, scope, stage_name(stage), false);
    for (uint32_t i = 0; i < records.count; i++)
      add_written_rule(fresh_elaborator(loader), scope, stage, records.at[i], stage_name(stage),
                       i + 1);
  }
}

static void compile_automata(Loader *loader) {
  vec_each(scope, &loader->rules->scopes) compile_rules(loader, *scope);
  for (Stage stage = STAGE_COMBINE; stage < STAGE_COUNT; stage++)
    automaton_build(loader->engine, stage);
}

static void compile_aliases(Loader *loader, const Scope *scope) {
  DatumList records = section(loader, scope, "aliases", false);
  vec_each(record, &records) add_alias(loader->engine, scope, *record);
}

static const Scope *generic_scope(Engine *engine) {
  Scope *scope = pool_copy(&engine->pool, engine->rules->scopes.at[0], sizeof *scope);
  scope->is_generic = true;
  return scope;
}

static void finish_instruction(Elaborator *elaborator, Op *op) {
  Engine *engine = elaborator->engine;
  bool was_loaded = engine->rules->is_loaded;
  engine->rules->is_loaded = false; /* and stays so if memory runs out half way */
  op->deferred = NULL;
  compile_instruction(elaborator, op->instruction->definition);
  if (engine->machine) machine_add_instruction(engine->machine, op);
  engine->rules->is_loaded = was_loaded;
}

static void finish_op(Engine *engine, Op *op) {
  Elaborator elaborator;
  elaborator_init(&elaborator, engine, &engine->pool, pool_scratch(&engine->context));
  if (op->instruction)
    finish_instruction(&elaborator, op);
  else
    compile_op_meaning(&elaborator, generic_scope(engine), op, op->deferred);
  op->deferred = NULL;
  pool_free(elaborator.scratch);
}

static void defer_generic_meanings(Loader *loader, const Datum *meanings) {
  Engine *engine = loader->engine;
  const Scope *scope = generic_scope(engine);
  engine->finish_op = finish_op;
  datum_each_field(means, meanings) {
    const Definition *definition = scope_find(engine, scope, intern(engine, means->key));
    if (!definition || definition->kind != DEFINES_OP)
      datum_fail(means, "this is no generic operator");
    engine->ops.at[definition->index]->deferred = means;
  }
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const Datum *)a)->key, ((const Datum *)b)->key);
}

static void load_machine(Loader *loader) {
  uint32_t count = loader->target_fields.count;
  if (!count) return;
  Pool *pool = &loader->engine->pool;
  Datum *target = pool_copy(pool, loader->target_fields.at[0]->parent, sizeof *target);
  Datum *fields = NEW_ARRAY(pool, Datum, count);
  for (uint32_t i = 0; i < count; i++) {
    fields[i] = *loader->target_fields.at[i];
    fields[i].parent = target;
  }
  qsort(fields, count, sizeof *fields, compare_keys);
  target->items = fields;
  target->item_count = 0;
  target->field_count = count;
  machine_load(loader->engine, target);
}

void rules_load(Engine *engine, Host *host, const RuleFile *files, uint32_t count,
                const Datum *meanings) {
  RuleSet *rules = rules_of(engine);
  if (rules->host) fail(&engine->context, "this engine has its rules already");
  rules->host = host;
  rules->meanings = meanings;
  Loader loader = {engine, rules, pool_scratch(&engine->context)};
  elaborator_init(&loader.elaborator, engine, &engine->pool, pool_new(loader.scratch));
  for (uint32_t i = 0; i < count; i++) declare_file(&loader, add_scope(&loader, &files[i]));
  vec_each(definition, &rules->definitions)
    compile_operand_definition(&loader, (Definition *)*definition);
  defer_generic_meanings(&loader, meanings);
  vec_each(definition, &rules->definitions) compile_op_definition(&loader, *definition);
  if (is_export(&loader))
    host->supply(host);
  else
    compile_automata(&loader);
  vec_each(scope, &rules->scopes) compile_aliases(&loader, *scope);
  load_machine(&loader);
  rules->is_loaded = true;
  pool_free(loader.scratch);
}
