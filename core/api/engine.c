/* Engines, and what a host declares in them. */
#include "api/api.h"
#include "match/match.h"

_Static_assert((int)RW_COMMUTATIVE == OP_COMMUTATIVE && (int)RW_ASSOCIATIVE == OP_ASSOCIATIVE &&
                   (int)RW_READS == OP_READS && (int)RW_WRITES == OP_WRITES &&
                   (int)RW_TRAPS == OP_TRAPS && (int)RW_SELECT == STAGE_SELECT,
               "the public constants are the core's");

const rw_value failed_value = {NULL, UINT32_MAX};

static void start_rules(void *engine) {
  rules_of(engine);
}

rw_engine *rw_engine_new(rw_allocator allocator, void *data) {
  Engine *engine = engine_new(allocator, data);
  if (!engine || protect(&engine->context, start_rules, engine)) return engine;
  engine_release(engine);
  return NULL;
}

void rw_engine_free(rw_engine *engine) {
  if (engine) engine_release(engine);
}

const char *rw_error(const rw_engine *engine) {
  return context_message(engine ? &engine->context : &(Context){0});
}

void require_sound_engine(Engine *engine) {
  if (engine->rules->host && !engine->rules->is_loaded)
    fail(&engine->context, "the engine's rules did not load");
}

static void require_unloaded(Engine *engine) {
  if (engine->rules->host)
    fail(&engine->context, "declarations must come before the rules are loaded");
}

bool rw_declare_type(rw_engine *engine, const char *name) {
  API_BEGIN(engine, false);
  require_unloaded(engine);
  if (!*name) fail(&engine->context, "a type needs a name");
  type_declare(engine, intern(engine, name));
  API_END(engine);
  return true;
}

bool rw_declare_op(rw_engine *engine, const char *name, const char *signature, unsigned properties,
                   const char *attributes) {
  API_BEGIN(engine, false);
  require_unloaded(engine);
  if (!*name || properties & ~(RW_COMMUTATIVE | RW_ASSOCIATIVE | RW_READS | RW_WRITES | RW_TRAPS))
    fail(&engine->context, "an operator needs a name, and only the properties RW_...");
  Op *op = op_new(engine, intern(engine, name), properties);
  size_t offset;
  const char *fault =
      op_parse_signature(engine, op, symbol_text(engine, intern(engine, signature)), &offset);
  if (!fault) fault = op_settle_properties(op);
  if (fault)
    fail_at(&engine->context, &(Source){name, signature, strlen(signature)}, offset, "%s", fault);
  if (attributes) op_add_attr_names(engine, op, attributes);
  if (op->attr_names.count > MAX_OP_ATTRS)
    fail(&engine->context, "an operator has at most %d attributes", MAX_OP_ATTRS);
  scope_define_op(engine, op);
  API_END(engine);
  return true;
}

typedef struct Predicate {
  Builtin builtin;
  rw_predicate test;
  void *data;
} Predicate;

static bool call_predicate(const Builtin *self, Match *match, const int64_t *arguments,
                           int64_t *result) {
  const Predicate *predicate = (const Predicate *)self;
  rw_value values[MAX_ARGUMENTS];
  if (!match->function) return false;
  for (size_t i = 0; self->parameters[i]; i++)
    values[i] = (rw_value){match->function, (Value)arguments[i]};
  *result = predicate->test(predicate->data, values);
  return true;
}

bool rw_declare_predicate(rw_engine *engine, const char *name, unsigned arity,
                          rw_predicate predicate, void *data) {
  API_BEGIN(engine, false);
  require_unloaded(engine);
  if (arity < 1 || arity > MAX_ARGUMENTS)
    fail(&engine->context, "a predicate takes 1 to %d arguments", MAX_ARGUMENTS);
  Predicate *entry = NEW(&engine->pool, Predicate);
  *entry = (Predicate){{symbol_text(engine, intern(engine, name)), &"nnnn"[MAX_ARGUMENTS - arity],
                        SORT_BOOLEAN, call_predicate},
                       predicate,
                       data};
  vec_push(&engine->pool, &engine->rules->host_builtins, &entry->builtin);
  API_END(engine);
  return true;
}

bool rw_set_features(rw_engine *engine, const char *features) {
  API_BEGIN(engine, false);
  rules_override_features(engine, features);
  API_END(engine);
  return true;
}

bool rw_has_target(const rw_engine *engine) {
  return engine->machine;
}

size_t rw_rule_count(const rw_engine *engine) {
  return engine->rules->rules.count;
}

bool rw_rule_get(rw_engine *engine, size_t index, rw_rule *rule) {
  API_BEGIN(engine, false);
  if (index >= rw_rule_count(engine)) fail(&engine->context, "there is no rule %zu", index);
  Rule *found = engine->rules->rules.at[index];
  found->line = rule_line(found);
  *rule = (rw_rule){symbol_text(engine, found->name),
                    found->record->file->source.name,
                    found->line,
                    (rw_stage)found->stage,
                    found->is_disabled,
                    found->fired};
  API_END(engine);
  return true;
}

char *text_export(Engine *engine, Text *text) {
  char *copy = engine->context.allocator(engine->context.allocator_data, NULL, text->length + 1);
  if (!copy) fail_out_of_memory(&engine->context);
  return memcpy(copy, text_string(text), text->length + 1);
}

void rw_text_free(rw_engine *engine, char *text) {
  if (text) engine->context.allocator(engine->context.allocator_data, text, 0);
}
