/* Running an automaton, and trying the variants that it finds. */
#include <stdlib.h>

#include "match/match.h"

static inline Value value_at(const Graph *graph, const Value *registers, Position position) {
  Value parent = registers[position.parent];
  if (position.is_attribute) return node_attr(graph, parent, position.operand);
  return node_operand(graph, parent, position.operand);
}

static inline uint32_t case_for(const Automaton *automaton, const Step *step, int64_t answer) {
  const Case *cases = &automaton->cases.at[step->first];
  uint32_t home = step_home(step, answer);
  for (uint32_t i = step->probes; i && cases[home].answer != answer; i--)
    home = (home + 1) & (step->count - 1);
  /* Which way this goes cannot be predicted, so it is computed without a branch. */
  uint32_t is_found = -(uint32_t)(cases[home].answer == answer);
  return (cases[home].step & is_found) | (step->next & ~is_found);
}

static uint32_t add_ranks(const Automaton *automaton, const Step *step, uint32_t *ranks,
                          uint32_t count) {
  /* Both lists ascend, so they are merged from the back. */
  const uint32_t *added = &automaton->accepted.at[step->first];
  for (uint32_t left = step->count, old = count; left;) {
    if (old && ranks[old - 1] > added[left - 1])
      ranks[left + old - 1] = ranks[old - 1], old--;
    else
      ranks[left + old - 1] = added[left - 1], left--;
  }
  return count + step->count;
}

static int64_t rare_answer(const Graph *graph, const Step *step, Value subject) {
  switch (step->question) {
  case ASK_OPERAND_COUNT: return node_operands(graph, subject).count;
  case ASK_HAS_OPERANDS: return node_operands(graph, subject).count >= step->argument;
  case ASK_RESULT_COUNT: return graph_at(graph, subject)->result_count;
  case ASK_ATTRIBUTE: return node_attr(graph, subject, step->argument);
  case ASK_HAS_FLAGS: return !(step->argument & ~graph_at(graph, subject)->flags);
  default: return value_type(graph, subject + step->argument);
  }
}

/* Runs from step `next` until step `end`, and returns the new count of ranks. */
static inline uint32_t run_span(const Automaton *automaton, const Graph *graph, uint32_t next,
                                uint32_t end, Value *registers, uint32_t *ranks, uint32_t count) {
  Value root = registers[0];
  while (next != end) {
    const Step *step = &automaton->steps.at[next];
    if (step->question == ASK_NOTHING) {
      count = add_ranks(automaton, step, ranks, count);
      next = step->next;
      continue;
    }
    Value subject = step->place ? value_at(graph, registers, step->position) : root;
    registers[step->place] = subject;
    if (step->question == ASK_OP) {
      next = case_for(automaton, step, value_op(graph, subject));
    } else if (step->question == ASK_SAME) {
      Value other =
          step->argument ? value_at(graph, registers, automaton->places.at[step->argument]) : root;
      next = case_for(automaton, step, subject == other);
    } else if (step->question != ASK_INTEGER) {
      next = case_for(automaton, step, rare_answer(graph, step, subject));
    } else {
      bool is_wide = attr_info(graph->engine, graph_at(graph, subject)->attrs).kind == ATTR_WORDS;
      next = is_wide ? step->next : case_for(automaton, step, node_integer(graph, subject));
    }
  }
  return count;
}

static bool is_near(uint32_t place) {
  return place == FIRST_OPERAND || place == SECOND_OPERAND;
}

void automaton_fill_shortcut(const Automaton *automaton, const Graph *graph, const Value *registers,
                             Shortcut *shortcut) {
  uint32_t count = 0;
  for (uint32_t next = automaton_entry(automaton, value_op(graph, registers[0])); next;) {
    const Step *step = &automaton->steps.at[next];
    if (is_near(step->place) && step->question == ASK_OP) {
      next = case_for(automaton, step, value_op(graph, registers[step->place]));
    } else if (is_near(step->place) && step->question == ASK_SAME && is_near(step->argument)) {
      next = case_for(automaton, step, registers[FIRST_OPERAND] == registers[SECOND_OPERAND]);
    } else {
      bool is_apart = !count || shortcut->spans[count - 1].end != next;
      if (is_apart && count < SHORTCUT_SPANS) shortcut->spans[count++].first = next;
      next = shortcut->spans[count - 1].end = step->next;
    }
  }
}

uint32_t automaton_finish_run(const Automaton *automaton, const Graph *graph,
                              const Shortcut *shortcut, Value *registers, uint32_t *ranks) {
  uint32_t count = 0;
  for (int i = 0; i < SHORTCUT_SPANS && shortcut->spans[i].first; i++)
    count = run_span(automaton, graph, shortcut->spans[i].first, shortcut->spans[i].end, registers,
                     ranks, count);
  return count;
}

void match_init(Match *match, Function *function, Stage stage, Pool *pool) {
  const RuleSet *rules = function->graph.engine->rules;
  const Automaton *automaton = &rules->automata[stage];
  *match = (Match){.engine = function->graph.engine,
                   .graph = &function->graph,
                   .function = function,
                   .pool = pool,
                   .features = rules_features(function),
                   .automaton = automaton};
  /* Not zeroed: with many rules and small functions, that would be most of the work. */
  match->registers = pool_grow(pool, NULL, 0, (automaton->places.count + 1) * sizeof(Value));
  match->ranks = pool_grow(pool, NULL, 0, automaton->variants.count * sizeof(uint32_t));
  match->values = NEW_ARRAY(pool, Value, rules->most_terms);
  match->types = NEW_ARRAY(pool, Type, rules->most_types);
}

void match_count_uses(Match *match) {
  match->uses.count = 0;
  vec_extend(match->pool, &match->uses, match->graph->nodes.count);
  function_count_uses(match->function, match->uses.at);
}

bool match_has_one_use(Match *match, Value value) {
  if (!match->function || match->function->uses_unknown || value >= match->uses.count) return false;
  if (match->uses.at[value] > 1) vec_push(match->pool, &match->overused, value);
  return match->uses.at[value] == 1;
}

KnownBits match_known_bits(Match *match, Value value) {
  if (!match->function) return (KnownBits){.sign_bits = 1};
  if (!match->knowledge) match->knowledge = knowledge_new(match->function, match->pool);
  return known_bits(match->knowledge, value);
}

bool match_mask_holds(Match *match, const Binding *binding) {
  const Graph *graph = match->graph;
  Value constant = match->values[binding->term->index];
  Value parent = match->values[binding->parent->index];
  uint64_t wanted = (uint64_t)binding->term->integer;
  uint64_t found = (uint64_t)node_integer(graph, constant);
  if (!value_is_small_constant(graph, constant)) return false;
  if (found == wanted) return true;
  uint32_t bits = type_bits(match->engine, value_type(graph, constant));
  if (bits > 64 || found & ~wanted || sign_extend((int64_t)wanted, bits) != (int64_t)wanted)
    return false;
  KnownBits known = match_known_bits(match, node_operand(graph, parent, !binding->operand));
  uint64_t missing = zero_extend((int64_t)(wanted & ~found), bits);
  return !(missing & ~(value_op(graph, parent) == OP_AND ? known.zero : known.one));
}

static Type type_named_by(const Match *match, const Term *term) {
  Value value = match->values[term->index];
  if (term->kind != TERM_ATTRIBUTE) return (Type)node_integer(match->graph, value);
  AttrInfo attribute = attr_info(match->engine, value);
  return attribute.kind == ATTR_TYPE ? (Type)attribute.value : TYPE_NONE;
}

static Type int_of_width(Engine *engine, int64_t bits) {
  return bits > 0 && bits <= MAX_INT_BITS ? type_int(engine, (uint32_t)bits) : TYPE_NONE;
}

static bool is_allowed(const TypeList *allowed, Type type) {
  vec_each(candidate, allowed)
    if (*candidate == type) return true;
  return false;
}

bool match_type_step(Match *match, const TypeStep *step) {
  Engine *engine = match->engine;
  Type *a = &match->types[step->a];
  const Type *b = &match->types[step->b];
  int64_t bits = 0;
  switch (step->action) {
  case TYPE_IS: *a = step->type; break;
  case TYPE_OF_VALUE:
    *a = value_type(match->graph, match->values[step->term->index] + step->b);
    break;
  case TYPE_NAMED_BY: *a = type_named_by(match, step->term); break;
  case TYPE_BY_RELATION: *a = relation_default(engine, step->relation, *b); break;
  case TYPE_TWICE: *a = int_of_width(engine, 2 * (int64_t)type_bits(engine, *b)); break;
  case TYPE_OF_WIDTH:
    if (!match_number(match, step->code, &bits)) return false;
    *a = int_of_width(engine, bits);
    break;
  case TYPE_CHECK_SAME: return *a == *b;
  case TYPE_CHECK_KINDS:
    return type_is(engine, *a, step->kinds) && (!step->allowed || is_allowed(step->allowed, *a));
  case TYPE_CHECK_RELATION: return relation_holds(engine, step->relation, *a, *b);
  }
  return *a != TYPE_NONE;
}

bool float_literal_bits(const Engine *engine, const Syntax *literal, Type type, int64_t *bits) {
  const char *text = symbol_text(engine, literal->text);
  if (type == TYPE_F32) {
    int32_t word;
    memcpy(&word, &(float){strtof(text, NULL)}, sizeof word);
    *bits = word;
  } else {
    memcpy(bits, &(double){strtod(text, NULL)}, sizeof *bits);
  }
  return type == TYPE_F32 || type == TYPE_F64;
}

bool match_condition_holds(Match *match, const Condition *condition) {
  Host *host = match->engine->rules->host;
  int64_t result;
  if (condition->code)
    return code_run(condition->code, &(CodeInput){match->engine, match}, &result) && result;
  if (condition->function) return host->test(host, condition->function, match);
  Value constant = match->values[condition->float_literal->index];
  return float_literal_bits(match->engine, condition->syntax, value_type(match->graph, constant),
                            &result) &&
         result == node_integer(match->graph, constant);
}

static inline bool variant_holds(Match *match, const Variant *variant) {
  const Form *form = variant->form;
  const Graph *graph = match->graph;
  if (!features_allow(match->features, &form->needs)) return false;
  Value *values = match->values;
  values[form->root->index] = match->root;
  const Binding *end = variant->bindings + variant->binding_count;
  for (const Binding *binding = variant->bindings; binding < end; binding++) {
    if (binding->is_repeat) continue;
    Value parent = values[binding->parent->index];
    if (binding->is_attribute)
      parent = node_attr(graph, parent, binding->operand);
    else if (binding->term->kind != TERM_REST)
      parent = node_operand(graph, parent, binding->operand);
    values[binding->term->index] = parent;
  }
  if (!(form->has_masks | form->conditions.count | form->type_steps.count)) return true;
  for (const Binding *binding = variant->bindings; form->has_masks && binding < end; binding++)
    if (binding->term->is_mask && !match_mask_holds(match, binding)) return false;
  const Condition *condition = form->conditions.at;
  uint32_t left = form->conditions.count;
  for (; left && !condition->function; condition++, left--)
    if (!match_condition_holds(match, condition)) return false;
  vec_each(step, &form->type_steps)
    if (!match_type_step(match, step)) return false;
  for (; left; condition++, left--)
    if (!match_condition_holds(match, condition)) return false;
  return true;
}

bool match_next(Match *match) {
  while (match->tried < match->rank_count) {
    match->variant = &match->automaton->variants.at[match->ranks[match->tried++]];
    if (variant_holds(match, match->variant)) return true;
  }
  return false;
}
