/* Building a rule's result, or an operator's meaning. */
#include "dag/check.h"
#include "dag/meaning.h"
#include "match/match.h"

static inline Type type_of(const Match *match, const Form *form, TypeVariable variable) {
  FormType type = form->types[variable];
  return type.fixed ? type.fixed : match->types[type.slot];
}

static _Noreturn void fail_rule(Match *match, const Form *form, const Term *term,
                                const char *fault) {
  if (!form->rule) syntax_fail(match->engine, term->syntax, "%s", fault);
  datum_fail(form->rule->record, "rule %s: %s", symbol_text(match->engine, form->rule->name),
             fault);
}

/* The access in the pattern that a new one continues: one of its own direction, if there is one. */
static Value matched_access(const Match *match, const Form *form, const Op *op) {
  Value found = 0;
  vec_each(term, &form->pattern) {
    unsigned properties =
        (*term)->kind == TERM_NODE ? op_info(match->engine, (*term)->op)->properties : 0;
    if (!(properties & OP_MEMORY)) continue;
    if (!((properties ^ op->properties) & OP_WRITES)) return match->values[(*term)->index];
    if (!found) found = match->values[(*term)->index];
  }
  return found;
}

static MemoryAccess inherited_access(const Match *match, const Form *form, const NodeSpec *spec) {
  Engine *engine = match->engine;
  const Op *op = op_info(engine, spec->op);
  Value source = matched_access(match, form, op);
  MemoryAccess access = memory_access(engine, source ? graph_at(match->graph, source)->attrs : 0);
  if (spec->op >= GENERIC_OP_COUNT) return access;
  OpId source_op = value_op(match->graph, source);
  bool has_same_address = source && source_op < GENERIC_OP_COUNT &&
                          node_operand(match->graph, source, op_address_index(source_op)) ==
                              spec->operands[op_address_index(spec->op)];
  bool is_atomic = spec->op >= OP_ATOMIC_LOAD && spec->op <= OP_ATOMIC_CMP_SWAP;
  bool is_indexed = spec->op == OP_INDEXED_LOAD || spec->op == OP_INDEXED_STORE;
  return (MemoryAccess){.type = op_address_index(spec->op)
                                    ? value_type(match->graph, spec->operands[0])
                                    : spec->types[0],
                        .indexing = is_indexed ? INDEX_PRE : INDEX_NONE,
                        .align = has_same_address ? access.align : 1,
                        .is_volatile = access.is_volatile,
                        .ordering = is_atomic && !access.ordering ? ORDER_SEQ_CST : access.ordering,
                        .nontemporal = access.nontemporal};
}

/* Sets the memory operand. Returns false if what lies in memory is wider than the value. */
static bool build_access(Match *match, const Form *form, const Term *term, NodeSpec *spec) {
  Engine *engine = match->engine;
  MemoryAccess access = inherited_access(match, form, spec);
  Type value = access.type;
  Attr fields[MEMORY_FIELDS];
  Attr inherited = memory_intern(engine, access);
  for (MemoryField i = 0; i < MEMORY_FIELDS; i++) {
    const Term *given = term->attrs ? term->attrs[i] : NULL;
    fields[i] = given ? match->values[given->index] : attr_item(engine, inherited, i);
    if (given && !memory_field_accepts(engine, i, fields[i])) return false;
  }
  spec->attrs = attr_list(engine, fields, MEMORY_FIELDS);
  if (spec->op >= GENERIC_OP_COUNT) return true;

  access = memory_access(engine, spec->attrs);
  uint32_t bytes = MAX(type_bytes(engine, access.type), 1U);
  if (!form->rule && !(term->attrs && term->attrs[MEMORY_ALIGN])) access.align = bytes & -bytes;
  if (access.type == value)
    access.extension = EXT_NONE;
  else if (!relation_holds(engine, RELATION_NARROWER, access.type, value))
    return false;
  else if (op_address_index(spec->op))
    access.extension = EXT_TRUNC;
  else if (access.extension == EXT_NONE || access.extension == EXT_TRUNC)
    access.extension = EXT_ANY;
  spec->attrs = memory_intern(engine, access);
  return true;
}

static Attr list_of(Match *match, Term *const *items, uint32_t count) {
  Pool *pool = pool_scratch(&match->engine->context);
  Attr *list = NEW_ARRAY(pool, Attr, count);
  for (uint32_t i = 0; i < count; i++) list[i] = items[i] ? match->values[items[i]->index] : 0;
  Attr attribute = attr_list(match->engine, list, count);
  pool_free(pool);
  return attribute;
}

static Value build_literal(Match *match, const Term *term, Type type) {
  const Syntax *literal = term->syntax;
  uint32_t bits = type_bits(match->engine, type);
  int64_t value = term->integer;
  if (literal->is_large && bits > 64) {
    uint64_t words[MAX_INT_BITS / 64];
    syntax_integer_words(match->engine, literal, bits, words);
    return graph_wide_constant(match->graph, type, words);
  }
  if (literal->kind == SYNTAX_FLOAT && !float_literal_bits(match->engine, literal, type, &value))
    return 0;
  return graph_constant(match->graph, type, value);
}

/* Returns whether some of them are the rest of another node's. */
static bool gather_operands(Match *match, const Term *term) {
  bool has_rest = false;
  match->operands.count = 0;
  for (uint32_t i = 0; i < term->operand_count; i++) {
    const Term *operand = term->operands[i];
    Value value = match->values[operand->index];
    if (operand->kind != TERM_REST) {
      vec_push(match->pool, &match->operands, value);
      continue;
    }
    Operands all = node_operands(match->graph, value);
    for (uint32_t j = (uint32_t)operand->integer; j < all.count; j++)
      vec_push(match->pool, &match->operands, all.at[j]);
    has_rest = true;
  }
  return has_rest;
}

static Value build_node(Match *match, const Form *form, const Term *term) {
  Type types[MAX_RESULTS];
  types[0] = TYPE_CHAIN;
  for (uint32_t i = 0; i < term->result_count; i++) types[i] = type_of(match, form, term->type + i);
  if (term_is_constant(term)) return build_literal(match, term, types[0]);
  const Op *op = op_info(match->engine, term->op);
  bool is_unchecked = gather_operands(match, term) || !form->rule;
  NodeSpec spec = {
      term->op, term->flags,           .integer = term->integer, .operands = match->operands.at,
      types,    match->operands.count, term->result_count};
  if (op->properties & OP_MEMORY) {
    if (!build_access(match, form, term, &spec)) {
      if (!form->rule)
        fail_rule(match, form, term, "what lies in memory must be narrower than the value");
      return 0;
    }
  } else if (term->attrs) {
    spec.attrs = list_of(match, term->attrs, op->attr_names.count);
  }
  Value node = graph_make(match->graph, &spec);
  const char *fault = is_unchecked ? node_fault(match->graph, node, match->pool) : NULL;
  if (fault && !form->rule) fail_rule(match, form, term, fault);
  return fault ? 0 : node;
}

/* Returns 0 if the type cannot hold a constant. */
static Value build_constant(Match *match, Type type, int64_t value) {
  if (type == TYPE_CHAIN)
    return value >= 0 && value < COND_CODE_COUNT
               ? graph_leaf(match->graph, OP_COND_CODE, type, 0, value)
               : 0;
  return type_is(match->engine, type, KIND_INT | KIND_FLOAT)
             ? graph_constant(match->graph, type, value)
             : 0;
}

bool match_number(Match *match, const Code *code, int64_t *number) {
  if (!match->compute) return code_run(code, &(CodeInput){match->engine, match}, number);
  Value constant = match->compute(match, code, TYPE_NONE);
  *number = node_integer(match->graph, constant);
  return constant;
}

static Value build_computed(Match *match, const Form *form, const Term *term) {
  Type type = term->op ? type_of(match, form, term->type) : TYPE_NONE;
  if (type_bits(match->engine, type) > 64) return 0;
  if (match->compute && type_is(match->engine, type, KIND_INT | KIND_FLOAT))
    return match->compute(match, term->code, type);
  int64_t value;
  if (!match_number(match, term->code, &value)) return 0;
  return type ? build_constant(match, type, value) : attr_make(match->engine, ATTR_INT, value);
}

static bool call_function(Match *match, const Form *form, const Term *call) {
  Engine *engine = match->engine;
  HostValue returned[MAX_RESULTS];
  Host *host = engine->rules->host;
  if (!host->make(host, call->function, match, returned, call->operand_count)) return false;
  for (uint32_t i = 0; i < call->operand_count; i++) {
    Type type = type_of(match, form, call->operands[i]->type);
    Value value =
        returned[i].node ? returned[i].node : build_constant(match, type, returned[i].integer);
    if (!value || value_type(match->graph, value) != type)
      fail_rule(
          match, form, call,
          format_string(match->pool, "the function must return %s here, not %s",
                        type_name(engine, type),
                        value ? type_name(engine, value_type(match->graph, value)) : "an integer"));
    match->values[call->operands[i]->index] = value;
  }
  return true;
}

static inline bool build_step(Match *match, const Form *form, const Term *term) {
  Graph *graph = match->graph;
  Value *value = &match->values[term->index];
  Value operand = term->operand_count ? match->values[term->operands[0]->index] : 0;
  switch (term->kind) {
  case TERM_NODE: return (*value = build_node(match, form, term));
  case TERM_COMPUTED: return (*value = build_computed(match, form, term));
  case TERM_FUNCTION: return call_function(match, form, term);
  case TERM_RESULT: *value = operand + (Value)term->integer; break;
  case TERM_ATTRIBUTE: *value = (Attr)term->integer; break;
  case TERM_LIST: *value = list_of(match, term->operands, term->operand_count); break;
  case TERM_ENCODED: {
    OpId op = value_op(graph, operand);
    bool is_decoded = op_target_twin(term->op) != term->op; /* the term asks for the plain twin */
    *value = graph_twin(graph, operand, is_decoded ? op_plain_twin(op) : op_target_twin(op));
    break;
  }
  case TERM_TYPE: {
    Type type = type_of(match, form, term->named_type);
    *value = term->op ? graph_leaf(graph, OP_VALUE_TYPE, TYPE_CHAIN, 0, type)
                      : attr_make(match->engine, ATTR_TYPE, type);
    break;
  }
  default: break;
  }
  return true;
}

bool match_build_steps(Match *match, const Form *form) {
  Graph *graph = match->graph;
  Value first_new = graph->nodes.count;
  if (match->root) graph->line = graph->lines.at[match->root];
  vec_each(step, &form->steps)
    if (!build_step(match, form, *step)) return false;
  for (Value value = first_new; value < graph->nodes.count; value++)
    if (node_is_effect(graph, value)) vec_push(match->pool, &match->effects, value);
  return true;
}

static bool bind_meaning(Match *match, const Form *form) {
  Graph *graph = match->graph;
  const Term *root = form->root;
  if (!op_takes(value_op_info(graph, match->root), node_operands(graph, match->root).count))
    return false;
  match->values[root->index] = match->root;
  for (uint32_t i = 0; i < root->operand_count; i++) {
    const Term *term = root->operands[i];
    Value operand = term->kind == TERM_REST ? match->root : node_operand(graph, match->root, i);
    match->values[term->index] =
        graph_twin(graph, operand, op_plain_twin(value_op(graph, operand)));
  }
  for (uint32_t i = 0; root->attrs && i < op_info(match->engine, root->op)->attr_names.count; i++)
    if (root->attrs[i]) match->values[root->attrs[i]->index] = node_attr(graph, match->root, i);
  vec_each(test, &form->type_tests)
    if (value_type(graph, match->values[test->term->index] + test->result) != test->type)
      return false;
  vec_each(step, &form->type_steps)
    if (!match_type_step(match, step)) return false;
  return true;
}

bool match_meaning(Match *match, Value *results) {
  const Form *form = op_meaning(match->engine, value_op(match->graph, match->root));
  match->values = NEW_ARRAY(match->pool, Value, form->term_count);
  match->types = NEW_ARRAY(match->pool, Type, form->slot_count);
  return bind_meaning(match, form) && match_build(match, form, results);
}

bool meaning_expand(Graph *graph, Value node, Value *results, Pool *pool, ValueList *effects) {
  if (!op_meaning(graph->engine, value_op(graph, node))) return false;
  Match match = {graph->engine, graph, .pool = pool_scratch(&graph->engine->context), .root = node};
  bool is_built = match_meaning(&match, results);
  vec_each(effect, &match.effects) vec_push(pool, effects, *effect);
  pool_free(match.pool);
  return is_built;
}
