/* Matching without rewriting, and looking into the automata. */
#include "match/search.h"

#include "api/api.h"
#include "match/outline.h"

typedef struct Visitor {
  rw_match_visitor visit;
  void *data;
} Visitor;

static rw_binding binding_of(const Match *match, Name name, Pool *pool) {
  rw_binding binding = {symbol_text(match->engine, name.name)};
  Value value = match->values[name.term->index];
  if (name.term->kind == TERM_ATTRIBUTE) {
    binding.attribute = attribute_spelling(match->engine, value);
    return binding;
  }
  bool is_rest = name.term->kind == TERM_REST;
  uint32_t first = (uint32_t)name.term->integer;
  binding.count = is_rest ? node_operands(match->graph, value).count - first : 1;
  rw_value *values = NEW_ARRAY(pool, rw_value, binding.count);
  for (uint32_t i = 0; i < binding.count; i++)
    values[i] =
        (rw_value){match->function, is_rest ? node_operand(match->graph, value, first + i) : value};
  binding.values = values;
  return binding;
}

static bool report(void *data, const Match *match, NameList names) {
  const Visitor *visitor = data;
  const Rule *rule = match->variant->form->rule;
  Pool *pool = pool_scratch(&match->engine->context);
  rw_binding *bindings = NEW_ARRAY(pool, rw_binding, names.count);
  for (uint32_t i = 0; i < names.count; i++) bindings[i] = binding_of(match, names.at[i], pool);
  rw_match found = {{match->function, match->root}, rule->number, bindings, names.count};
  bool goes_on = visitor->visit(visitor->data, &found);
  pool_free(pool);
  return goes_on;
}

bool rw_value_match(rw_value value, const rw_query *query, rw_match_visitor visit, void *data) {
  if (!value.function) return false;
  Engine *engine = value.function->graph.engine;
  API_BEGIN(engine, false);
  require_unbroken_graph(value.function->module);
  search_run(&(Search){*query, value, report, &(Visitor){visit, data}});
  API_END(engine);
  return true;
}

bool rw_function_match(rw_function *function, const rw_query *query, rw_match_visitor visit,
                       void *data) {
  return rw_value_match((rw_value){function}, query, visit, data);
}

char *rw_automaton_text(rw_engine *engine, rw_stage stage, const char *root) {
  API_BEGIN(engine, NULL);
  require_sound_engine(engine);
  if (stage > RW_SELECT) fail(&engine->context, "there is no stage %d", stage);
  Text text = {.pool = pool_scratch(&engine->context)};
  automaton_outline(&text, engine, (Stage)stage, root);
  char *exported = text_export(engine, &text);
  API_END(engine);
  return exported;
}
