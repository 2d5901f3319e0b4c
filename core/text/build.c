#include "text/build.h"

static NameInfo classify(Engine *engine, Symbol name) {
  static const struct {
    const char *name;
    Role role;
  } special[] = {{"EntryToken", ROLE_CHAIN},
                 {"TokenFactor", ROLE_CHAIN},
                 {"CopyFromReg", ROLE_COPY_FROM_REGISTER},
                 {"CopyToReg", ROLE_COPY_TO_REGISTER},
                 {"ValueType", ROLE_MARKER},
                 {"BasicBlock", ROLE_MARKER},
                 {"SrcValue", ROLE_MARKER},
                 {"MDNode", ROLE_MARKER},
                 {"<null>", ROLE_MARKER}};
  const char *text = symbol_text(engine, name);
  NameInfo info = {.role = ROLE_OPERATOR, .op = op_find(engine, name)};
  for (size_t i = 0; i < COUNT_OF(special); i++)
    if (!strcmp(text, special[i].name)) info.role = (uint8_t)special[i].role;
  for (CondCode code = 0; code < COND_CODE_COUNT && !info.op; code++)
    if (!strcmp(text, cond_code_name(code))) return (NameInfo){ROLE_COND_CODE, (uint8_t)code};
  return info;
}

NameInfo builder_name(Builder *builder, Symbol name) {
  vec_extend(builder->scanner->pool, &builder->names, (size_t)name + 1);
  NameInfo *info = &builder->names.at[name];
  if (!info->role) *info = classify(builder->scanner->engine, name);
  return *info;
}

void builder_start(Builder *builder, Function *function) {
  builder->function = function;
  builder->block = function_add_block(function);
  builder->bindings.count = builder->near_ids.count = builder->arguments.count = 0;
  vec_extend(builder->scanner->pool, &builder->bindings, 1);
  builder->far_ids = builder->effect_leaves = (Map){0};
  builder->farthest_edge = (Term){0};
}

/* Returns the place of the id's binding, or 0. */
static inline uint32_t find_binding(const Builder *builder, NodeId id) {
  if (id < builder->near_ids.count && builder->near_ids.at[id]) return builder->near_ids.at[id];
  return builder->far_ids.count ? (uint32_t)map_get(&builder->far_ids, id).value : 0;
}

static Span id_at(const char *start) {
  return (Span){start, past_word(start)};
}

void builder_bind(Builder *builder, const NodeLine *line, Value node, uint16_t chain_index) {
  Pool *pool = builder->scanner->pool;
  if (find_binding(builder, line->id))
    scan_fail(builder->scanner, line->text.start, "%.*s is defined twice",
              SPAN_ARGUMENTS(id_at(line->text.start)));
  uint32_t place = builder->bindings.count;
  vec_push(pool, &builder->bindings, (Binding){node, chain_index, 0});
  if (line->id < 4 * (NodeId)place + 256) {
    if (line->id >= builder->near_ids.count) vec_extend(pool, &builder->near_ids, line->id + 64);
    builder->near_ids.at[line->id] = place;
  } else {
    map_entry(pool, &builder->far_ids, line->id)->value = place;
  }
}

Value builder_argument(Builder *builder, const char *at, uint32_t index, Type type) {
  const Engine *engine = builder->scanner->engine;
  vec_extend(builder->scanner->pool, &builder->arguments, (size_t)index + 1);
  Type *known = &builder->arguments.at[index].type;
  if (*known && *known != type)
    scan_fail(builder->scanner, at, "argument %u is %s, not %s", index, type_name(engine, *known),
              type_name(engine, type));
  *known = type;
  return graph_leaf(&builder->function->graph, OP_ARG, type, 0, index);
}

static uint16_t result_bit(uint32_t index) {
  return (uint16_t)(1U << MIN(index, 15));
}

/* Returns 0 for a chain. */
static inline Value resolve_reference(Builder *builder, const Term *term) {
  uint32_t place = find_binding(builder, term->id);
  if (!place)
    scan_fail(builder->scanner, term->start, "%.*s is not defined above",
              SPAN_ARGUMENTS(id_at(term->start)));
  Binding *binding = &builder->bindings.at[place];
  if (term->number == binding->chain_index || binding->chain_index == ONLY_CHAINS) return 0;
  uint32_t index = term->number - (term->number > binding->chain_index);
  if (index >= graph_at(&builder->function->graph, binding->node)->result_count)
    scan_fail(builder->scanner, term->start, "%.*s has no result %u",
              SPAN_ARGUMENTS(id_at(term->start)), term->number);
  binding->used |= result_bit(index);
  return binding->node + index;
}

/* Leaves with the same text are one node, even if that is an effect. */
static Value resolve_leaf(Builder *builder, const Head *leaf) {
  if (builder_name(builder, leaf->name).role == ROLE_CHAIN) return 0;
  const Type *types = builder->store.types.at + leaf->first_type;
  if (leaf->type_count == 1 && types[0] != TYPE_GLUE) {
    Binding made = build_node(builder, leaf, NULL, 0, false);
    return made.chain_index ? made.node : 0;
  }
  Symbol text = span_intern(builder->scanner->engine, leaf->text);
  Value node = (Value)map_get(&builder->effect_leaves, text).value;
  if (!node) node = build_node(builder, leaf, NULL, 0, false).node;
  map_entry(builder->scanner->pool, &builder->effect_leaves, text)->value = node;
  return types[0] == TYPE_CHAIN ? 0 : node;
}

/* Takes the edge's values off the end of the list. */
static Value resolve_edge(Builder *builder, const Term *term) {
  ValueList *values = &builder->values;
  values->count -= term->number;
  const Value *arguments = values->at + values->count;
  for (uint32_t i = 0; i < term->number; i++)
    if (!arguments[i]) scan_fail(builder->scanner, term->start, "an edge cannot carry a chain");
  if (term->id >= builder->farthest_edge.id) builder->farthest_edge = *term;
  return graph_edge(&builder->function->graph, (uint32_t)term->id, arguments, term->number);
}

bool builder_resolve(Builder *builder, const Term *terms, uint32_t count) {
  ValueList *values = &builder->values;
  values->count = 0;
  vec_reserve(builder->scanner->pool, values, count);
  bool has_chain = false;
  for (uint32_t i = 0; i < count; i++) {
    const Term *term = &terms[i];
    Value value = 0;
    switch (term->kind) {
    case TERM_REFERENCE: value = resolve_reference(builder, term); break;
    case TERM_LEAF: value = resolve_leaf(builder, &builder->store.leaves.at[term->number]); break;
    case TERM_EDGE: value = resolve_edge(builder, term); break;
    case TERM_VALUE: value = term->number; break;
    case TERM_CHAIN: break;
    }
    values->at[values->count++] = value;
    has_chain |= !value;
  }
  if (!has_chain) return false;
  uint32_t kept = 0;
  vec_each(value, values)
    if (*value) values->at[kept++] = *value;
  values->count = kept;
  return true;
}

void build_line(Builder *builder, const NodeLine *line) {
  builder->function->graph.line = line->line;
  const Term *terms = line->term_count ? &builder->store.terms.at[line->first_term] : NULL;
  bool has_chain = builder_resolve(builder, terms, line->term_count);
  ValueList *values = &builder->values;
  Binding made = {.chain_index = ONLY_CHAINS};
  if (builder_name(builder, line->head.name).role != ROLE_CHAIN)
    made = build_node(builder, &line->head, values->at, values->count, has_chain);
  else if (values->count)
    scan_fail(builder->scanner, line->head.text.start, "'%s' takes only chains",
              symbol_text(builder->scanner->engine, line->head.name));
  builder_bind(builder, line, made.node, made.chain_index);
}

void build_next_line(Builder *builder) {
  LineStore *store = &builder->store;
  store->types.count = store->leaves.count = store->terms.count = 0;
  NodeLine line;
  read_node_line(builder->scanner, store, &line);
  if (builder->scanner->retreat &&
      (line.id & ADDRESS_ID || builder_name(builder, line.head.name).role >= ROLE_CHAIN))
    scan_fail(builder->scanner, line.text.start, "this is a dump");
  build_line(builder, &line);
}

bool builder_block_has_ended(const Builder *builder) {
  const Function *function = builder->function;
  const ValueList *effects = &function->blocks.at[builder->block].effects;
  return effects->count &&
         value_op_info(&function->graph, vec_last(effects))->properties & OP_ENDS_BLOCK;
}

void builder_return(Builder *builder) {
  Function *function = builder->function;
  Value ret = graph_node(&function->graph, OP_RET, TYPE_CHAIN, 0, builder->values.at,
                         builder->values.count);
  function_add_effect(function, builder->block, ret);
}

void builder_find_unused(Builder *builder) {
  const Graph *graph = &builder->function->graph;
  builder->values.count = 0;
  vec_each(binding, &builder->bindings) {
    if (builder->is_dump && binding->used) continue;
    for (uint32_t i = 0; i < graph_at(graph, binding->node)->result_count; i++) {
      Type type = value_type(graph, binding->node + i);
      bool is_lone_glue = type == TYPE_GLUE && !i && binding->chain_index == NO_CHAIN;
      if (!(binding->used & result_bit(i)) && (type > TYPE_GLUE || is_lone_glue))
        vec_push(builder->scanner->pool, &builder->values, binding->node + i);
    }
  }
}

void builder_infer_signature(Builder *builder) {
  Function *function = builder->function;
  const Graph *graph = &function->graph;
  if (builder->farthest_edge.start)
    scan_fail(builder->scanner, builder->farthest_edge.start,
              "an edge needs a function with blocks");
  vec_each(argument, &builder->arguments)
    if (!argument->type) argument->type = TYPE_I32;
  Value last = vec_last(&function->blocks.at[builder->block].effects);
  Operands returned = value_op(graph, last) == OP_RET ? node_operands(graph, last) : (Operands){0};
  Parameter *results = NEW_ARRAY(builder->scanner->pool, Parameter, returned.count);
  for (uint32_t i = 0; i < returned.count; i++) results[i].type = value_type(graph, returned.at[i]);
  function->signature =
      signature_intern(graph->engine, (Signature){builder->arguments.at, results,
                                                  builder->arguments.count, returned.count});
}
