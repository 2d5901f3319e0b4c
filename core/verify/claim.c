/* Building the two sides of a case. The pattern is made here, of inputs; the result is made by the
 * matcher itself, so that what is checked is what a rule would do. */
#include "verify/claim.h"

#include "dag/check.h"
#include "pass/timeline.h"
#include "run/primitive.h"

static Value compute(Match *match, const Code *code, Type type) {
  Claim *claim = match->prover;
  Graph *graph = claim->graph;
  Value value = symbolic_run(&claim->symbolic, match, code);
  if (logic_is(graph, claim->symbolic.defined, false)) return 0;
  bool is_number = value_is_small_constant(graph, value);
  if (!type) claim->symbolic.is_stuck |= !is_number;
  if (!type) return is_number ? value : 0;
  if (is_number) return graph_constant(graph, type, node_integer(graph, value));
  value =
      logic_resize(graph, OP_SEXT, type_int(claim->engine, type_bits(claim->engine, type)), value);
  value = make_cast(graph, OP_BITCAST, type, value);
  vec_push(claim->pool, &claim->constants, value);
  return value;
}

/* As meaning_expand, but the node's constants may be variables. */
static bool expand_meaning(Expansion *expansion) {
  Claim *claim = expansion->expander->host;
  Match match = {claim->engine,           claim->graph,       .pool = claim->pool,
                 .root = expansion->node, .compute = compute, .prover = claim};
  if (!match_meaning(&match, expansion->results)) return false;
  expansion->effects = match.effects;
  return true;
}

Claim *claim_new(Engine *engine) {
  Module *module = module_new(engine);
  Function *function = module_define_function(module, module_declare(module, intern(engine, "f")));
  Graph *graph = &function->graph;
  Claim *claim = NEW(module->pool, Claim);
  *claim =
      (Claim){.match = {engine, graph, function, module->pool, .compute = compute, .prover = claim},
              .engine = engine,
              .graph = graph,
              .pool = module->pool,
              .symbolic = {graph, logic_truth(graph, true)},
              .expander = {graph, engine->big_endian, expand_meaning, claim},
              .world = {graph, engine->big_endian}};
  return claim;
}

Value claim_input(Claim *claim, OpId kind, Type type, const char *name) {
  Graph *graph = claim->graph;
  uint32_t number = claim->inputs.count;
  Value value;
  switch (op_plain_twin(kind)) {
  case OP_CONSTANT:
  case OP_CONSTANT_FP:
    value = logic_variable(graph, type);
    vec_push(claim->pool, &claim->constants, value);
    break;
  case OP_EDGE: return graph_edge(graph, claim->edge_count++, NULL, 0);
  case OP_POISON: return make_poison(graph, type);
  case OP_UNDEF: return make_arbitrary(graph, type, -1 - (int64_t)graph->nodes.count);
  case OP_GLOBAL:
  case OP_GLOBAL_TLS: {
    Attr symbol = attr_make(claim->engine, ATTR_TEXT,
                            intern(claim->engine, format_string(claim->pool, "g%u", number)));
    value = graph_leaf(graph, kind, type, attr_list(claim->engine, &symbol, 1), 0);
    break;
  }
  default: value = graph_leaf(graph, kind, type, 0, number);
  }
  vec_push(claim->pool, &claim->inputs, (Input){name, value});
  return value;
}

static const Syntax *find_naming(const Syntax *tree, const Syntax *named) {
  if (tree->kind == SYNTAX_NAMED && tree->children[0] == named) return tree;
  const Syntax *found = NULL;
  for (uint32_t i = 0; i < tree->count && !found; i++)
    found = find_naming(tree->children[i], named);
  return found;
}

static const char *name_of(Claim *claim, const Term *term) {
  Engine *engine = claim->engine;
  const Syntax *syntax = term->syntax;
  if (syntax->kind == SYNTAX_REST) syntax = syntax->children[0];
  if (syntax->kind == SYNTAX_WORD && syntax->origin->string) {
    SyntaxList trees = rules_parse(engine, syntax->origin->string, GRAMMAR_PATTERNS);
    const Syntax *naming = trees.count ? find_naming(trees.at[0], syntax) : NULL;
    if (naming) syntax = naming;
  }
  return format_string(claim->pool, "%s%s", syntax->kind == SYNTAX_WORD ? "" : "$",
                       symbol_text(engine, syntax->text));
}

typedef struct Builder {
  Claim *claim;
  const Shape *shape;
  const int64_t *choices;
  bool *is_built; /* by term */
} Builder;

static int64_t chosen(const Builder *builder, uint16_t dimension) {
  return builder->choices[dimension - 1];
}

static const TermShape *shape_of(const Builder *builder, const Term *term) {
  return &builder->shape->terms[term->index];
}

static Value *value_of(const Builder *builder, const Term *term) {
  return &builder->claim->match.values[term->index];
}

static Attr build_attribute(Builder *builder, const Term *term) {
  uint16_t own = shape_of(builder, term)->own;
  if (term->has_integer) return *value_of(builder, term) = (Attr)term->integer;
  bool is_type = builder->shape->dimensions.at[own - 1].kind == DIMENSION_TYPE;
  return *value_of(builder, term) =
             is_type ? attr_make(builder->claim->engine, ATTR_TYPE, chosen(builder, own))
                     : (Attr)chosen(builder, own);
}

static Attr build_attributes(Builder *builder, const Term *term) {
  Engine *engine = builder->claim->engine;
  const uint16_t *fields = shape_of(builder, term)->fields;
  Attr attrs[MEMORY_FIELDS + MAX_OP_ATTRS] = {0};
  uint32_t count = op_info(engine, term->op)->attr_names.count;
  for (uint32_t i = 0; i < count; i++) {
    if (term->attrs && term->attrs[i])
      attrs[i] = build_attribute(builder, term->attrs[i]);
    else if (fields)
      attrs[i] = i == MEMORY_TYPE ? attr_make(engine, ATTR_TYPE, chosen(builder, fields[i]))
                                  : (Attr)chosen(builder, fields[i]);
  }
  return attr_list(engine, attrs, count);
}

/* A literal is compared with the sign-extended constant, so one that does not fit never matches. */
static Value build_constant(Builder *builder, const Term *term, Type type) {
  Claim *claim = builder->claim;
  uint16_t pinned = shape_of(builder, term)->own;
  int64_t integer = term->integer;
  if (term->syntax->kind == SYNTAX_FLOAT)
    return float_literal_bits(claim->engine, term->syntax, type, &integer)
               ? graph_constant(claim->graph, type, integer)
               : 0;
  if (!term->has_integer && !pinned)
    return claim_input(claim, OP_CONSTANT, type, name_of(claim, term));
  if (pinned) integer = pinned_constant(claim->engine, type, chosen(builder, pinned));
  Value constant = graph_constant(claim->graph, type, integer);
  if (pinned) vec_push(claim->pool, &claim->inputs, (Input){name_of(claim, term), constant});
  bool fits = node_integer(claim->graph, constant) == integer ||
              (pinned && integer != chosen(builder, pinned));
  return fits ? constant : 0;
}

static Value build_leaf(Builder *builder, const Term *term) {
  Claim *claim = builder->claim;
  const TermShape *shape = shape_of(builder, term);
  Type type = (Type)chosen(builder, shape->types[0]);
  if (term_is_constant(term)) return build_constant(builder, term, type);
  if (term->has_integer)
    return graph_leaf(claim->graph, term->op, type, build_attributes(builder, term), term->integer);
  if (shape->leaf == OP_COND_CODE || shape->leaf == OP_VALUE_TYPE)
    return graph_leaf(claim->graph, shape->leaf, TYPE_CHAIN, 0, chosen(builder, shape->own));
  if (term->attrs) build_attributes(builder, term);
  return claim_input(claim, shape->leaf, type, name_of(claim, term));
}

/* What the checker lets through, but no reader makes and no rule need expect. */
static bool has_sensible_operands(const Graph *graph, const Term *term, Value node) {
  Operands operands = node_operands(graph, node);
  switch (term->op) {
  case OP_BSWAP:
    return type_bits(graph->engine, type_info(graph->engine, value_type(graph, node))->element) %
               16 ==
           0;
  case OP_MEMSET: return value_bits(graph, operands.at[1]) >= 8;
  case OP_SETCC:
  case OP_SELECT_CC: {
    int64_t code = node_integer(graph, operands.at[operands.count - 1]);
    return !type_is(graph->engine, value_type(graph, operands.at[0]), KIND_INT | KIND_INT_VECTOR) ||
           term->operands[operands.count - 1]->has_integer || code & CODE_IS_SIGNED ||
           (code >= CC_UGT && code <= CC_ULE);
  }
  default: return true;
  }
}

/* The checker leaves the types of atomics to their readers. */
static bool has_sensible_access(const Graph *graph, Value node) {
  OpId op = value_op(graph, node);
  if (op < OP_ATOMIC_LOAD || op > OP_ATOMIC_CMP_SWAP) return true;
  MemoryAccess access = memory_access(graph->engine, graph_at(graph, node)->attrs);
  bool stores = op == OP_ATOMIC_STORE;
  Type type = value_type(graph, stores ? node_operand(graph, node, 0) : node);
  uint32_t bits = type_bits(graph->engine, access.type);
  bool is_arithmetic = op >= OP_ATOMIC_ADD;
  if (bits < 8 || bits & (bits - 1) ||
      !type_is(graph->engine, type, is_arithmetic ? KIND_INT : KIND_INT | KIND_FLOAT))
    return false;
  if (access.type == type || !access.extension) return access.type == type && !access.extension;
  return stores == (access.extension == EXT_TRUNC);
}

static Value build_term(Builder *builder, const Term *term);

static Value build_node(Builder *builder, const Term *term) {
  Claim *claim = builder->claim;
  ValueList operands = {0};
  for (uint32_t i = 0; i < term->operand_count; i++) {
    const Term *operand = term->operands[i];
    const TermShape *shape = shape_of(builder, operand);
    for (int64_t n = 0; operand->kind == TERM_REST && n < chosen(builder, shape->own); n++)
      vec_push(claim->pool, &operands,
               claim_input(claim, shape->leaf, (Type)chosen(builder, shape->types[0]),
                           name_of(claim, operand)));
    if (operand->kind == TERM_REST) continue;
    vec_push(claim->pool, &operands, build_term(builder, operand));
    if (!vec_last(&operands)) return 0;
  }
  Type types[MAX_RESULTS];
  for (uint32_t i = 0; i < term->result_count; i++)
    types[i] = (Type)chosen(builder, shape_of(builder, term)->types[i]);
  Value node = graph_make(claim->graph,
                          &(NodeSpec){term->op, term->flags, build_attributes(builder, term), 0,
                                      operands.at, types, operands.count, term->result_count});
  if (term->operand_count && term->operands[term->operand_count - 1]->kind == TERM_REST)
    *value_of(builder, term->operands[term->operand_count - 1]) = node;
  if (term->flags >= FLAG_NSZ) claim->doubt = "its fast-math flags allow other results";
  if (node_is_effect(claim->graph, node)) vec_push(claim->pool, &claim->pattern.effects, node);
  bool is_sound = has_sensible_operands(claim->graph, term, node) &&
                  has_sensible_access(claim->graph, node) &&
                  !node_fault(claim->graph, node, claim->pool);
  return is_sound ? node : 0;
}

/* Returns 0 if the case is not one that a graph could hold. */
static Value build_term(Builder *builder, const Term *term) {
  Value *value = value_of(builder, term);
  if (builder->is_built[term->index]) return *value;
  builder->is_built[term->index] = true;
  if (term->kind == TERM_RESULT) {
    Value node = build_term(builder, term->operands[0]);
    return *value = node ? node + (Value)term->integer : 0;
  }
  bool is_leaf = term->kind != TERM_NODE || term->op == OP_EDGE ||
                 op_info(builder->claim->engine, term->op)->properties & OP_LEAF;
  return *value = is_leaf ? build_leaf(builder, term) : build_node(builder, term);
}

static bool assume_conditions(Claim *claim, const Form *form) {
  Graph *graph = claim->graph;
  vec_each(condition, &form->conditions) {
    if (condition->float_literal) continue;
    Value holds =
        condition->code
            ? logic_test_with(graph, CC_NE,
                              symbolic_run(&claim->symbolic, &claim->match, condition->code), 0)
            : logic_truth(graph, match_condition_holds(&claim->match, condition));
    claim->symbolic.defined = logic_and(graph, claim->symbolic.defined, holds);
    if (logic_is(graph, claim->symbolic.defined, false)) return false;
  }
  return true;
}

/* A rule that requires the feature of that name is for that byte order. */
static void take_byte_order(Claim *claim, const Form *form) {
  const Engine *engine = claim->engine;
  vec_each(required, &form->needs) {
    Symbol name = engine->rules->features.at[(*required < 0 ? -*required : *required) - 1].name;
    if (!strcmp(symbol_text(engine, name), "big_endian"))
      claim->world.big_endian = claim->expander.big_endian = *required > 0;
  }
}

static bool result_has(const Claim *claim, unsigned properties) {
  vec_each(effect, &claim->match.effects)
    if (value_op_info(claim->graph, *effect)->properties & properties) return true;
  return false;
}

/* The engine lets no rule change an access that must run (see pass/timeline.c), so those cases
 * cannot arise. A pattern that asks for a volatile access outright is held to its word, though. */
static bool passes_order_guard(const Claim *claim, const Form *form) {
  const Match *match = &claim->match;
  vec_each(entry, &form->pattern) {
    const Term *term = *entry;
    Value node = match->values[term->index];
    if (term->kind != TERM_NODE || !node_is_ordered(claim->graph, node)) continue;
    const Term *asked = term->attrs ? term->attrs[MEMORY_VOLATILE] : NULL;
    if (asked && asked->has_integer) continue;
    if (term == form->root && !result_repeats_access(match, node)) return false;
    if (term == form->root || !result_has(claim, OP_READS | OP_WRITES)) continue;
    bool is_folded = !term->is_kept && result_has(claim, OP_READS);
    if (!is_folded || form->rule->stage == STAGE_SELECT || !result_repeats_access(match, node))
      return false;
  }
  return true;
}

/* The effects below the root stay where they are if the result uses them, or must run. */
static void list_result_effects(Claim *claim, const Form *form) {
  vec_each(effect, &claim->pattern.effects) {
    bool stays = *effect != claim->match.root && !result_has(claim, OP_READS) &&
                 node_is_essential(claim->graph, *effect);
    vec_each(term, &form->pattern)
      stays |= (*term)->kind == TERM_NODE && (*term)->is_kept &&
               claim->match.values[(*term)->index] == *effect;
    if (stays) vec_push(claim->pool, &claim->result.effects, *effect);
  }
  vec_each(effect, &claim->match.effects) vec_push(claim->pool, &claim->result.effects, *effect);
}

bool claim_of_case(Claim *claim, const Shape *shape, const int64_t *choices) {
  const Form *form = shape->form;
  Match *match = &claim->match;
  match->values = NEW_ARRAY(claim->pool, Value, form->term_count);
  match->types = NEW_ARRAY(claim->pool, Type, form->slot_count);
  Builder builder = {claim, shape, choices, NEW_ARRAY(claim->pool, bool, form->term_count)};
  if (!(match->root = build_term(&builder, form->root))) return false;
  vec_each(step, &form->type_steps)
    if (!match_type_step(match, step)) return false;
  claim->symbolic.has_any_parent = form->rule->stage == STAGE_READ;
  if (!assume_conditions(claim, form)) return false;

  Value results[MAX_RESULTS];
  Value first = claim->graph->nodes.count;
  if (!match_build(match, form, results) || !passes_order_guard(claim, form)) return false;
  check_immediates(claim, first, claim->graph->nodes.count);
  for (uint32_t i = 0; i < form->results.count; i++) {
    vec_push(claim->pool, &claim->pattern.values, match->root + i);
    vec_push(claim->pool, &claim->result.values, results[i]);
  }
  list_result_effects(claim, form);
  take_byte_order(claim, form);
  /* A register holds some bits even for poison, and the pattern is right for any that it could. */
  claim->world.has_poison = form->rule->stage == STAGE_COMBINE || form->rule->stage == STAGE_LOWER;
  return true;
}

bool claim_is_constant(const Claim *claim, Value value) {
  vec_each(constant, &claim->constants)
    if (*constant == value) return true;
  OpId op = op_plain_twin(value_op(claim->graph, value));
  return op == OP_CONSTANT || op == OP_CONSTANT_FP;
}

static void check_immediate(Claim *claim, const Op *op, const Operand *operand, Value given) {
  Engine *engine = claim->engine;
  Graph *graph = claim->graph;
  const Definition *immediate = operand->definition;
  if (operand->kind != OPERAND_IMMEDIATE || !immediate || !claim_is_constant(claim, given)) return;
  Symbolic own = {graph, logic_truth(graph, true)};
  Value number = symbolic_constant(graph, given);
  Value verdict = symbolic_apply(&own, immediate, number, value_bits(graph, given));
  claim->symbolic.is_stuck |= own.is_stuck;
  Value accepts = logic_and(graph, own.defined, logic_test_with(graph, CC_NE, verdict, 0));
  const char *what = format_string(
      claim->pool, "$%s of %s is a %s, which cannot hold", symbol_text(engine, operand->name),
      symbol_text(engine, op->name), symbol_text(engine, immediate->name));
  vec_push(claim->pool, &claim->checks,
           (Check){logic_not(graph, accepts), what, number, CHECK_IMMEDIATE});
}

void check_immediates(Claim *claim, Value first, Value end) {
  for (Value node = first; node < end; node++) {
    const Op *op = value_op_info(claim->graph, node);
    for (uint32_t i = 0; op->instruction && i < node_operands(claim->graph, node).count; i++)
      check_immediate(claim, op, &op->instruction->ins.at[MIN(i, op->instruction->ins.count - 1)],
                      node_operand(claim->graph, node, i));
  }
}
