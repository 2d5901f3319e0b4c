/* What one head means: a leaf, a known operator with its attributes, or an opaque node. */
#include "dag/check.h"
#include "text/build.h"
#include "text/memory.h"
#include "text/number.h"

typedef struct Draft {
  Builder *builder;
  const Head *head;
  Graph *graph;
  Scanner payload;
  const Op *op;
  Value *operands;
  uint32_t operand_count, result_count;
  bool has_chain_operand;
  uint16_t chain_index, flags;
  Type *types;
  Attr *attrs; /* one for each of the operator's, and one for unknown flags */
} Draft;

#define REJECT(draft, ...) scan_fail(&(draft)->payload, (draft)->head->text.start, __VA_ARGS__)

static const char *draft_name(const Draft *draft) {
  return symbol_text(draft->graph->engine, draft->head->name);
}

static bool has_payload(const Draft *draft) {
  return draft->head->payload.start;
}

/* Sets the result types, taking out the chain if the node may have one. */
static inline void take_types(Draft *draft, bool may_have_chain) {
  const Type *types = draft->builder->store.types.at + draft->head->first_type;
  draft->result_count = 0;
  draft->chain_index = NO_CHAIN;
  for (uint32_t i = 0; i < draft->head->type_count; i++) {
    if (types[i] == TYPE_CHAIN && may_have_chain && draft->chain_index == NO_CHAIN)
      draft->chain_index = (uint16_t)i;
    else
      draft->types[draft->result_count++] = types[i];
  }
}

static bool is_chained(const Draft *draft) {
  return draft->has_chain_operand || draft->chain_index != NO_CHAIN;
}

static inline Value make_node(Draft *draft) {
  Engine *engine = draft->graph->engine;
  uint32_t attr_count = unknown_flags_index(draft->op);
  if (draft->head->unknown_flags)
    draft->attrs[attr_count++] = attr_make(engine, ATTR_TEXT, draft->head->unknown_flags);
  NodeSpec spec = {.op = draft->op->id,
                   .flags = draft->head->flags | draft->flags,
                   .attrs = attr_count ? attr_list(engine, draft->attrs, attr_count) : 0,
                   .operands = draft->operands,
                   .operand_count = draft->operand_count,
                   .types = draft->types,
                   .result_count = draft->result_count};
  return graph_make(draft->graph, &spec);
}

/* Leaves. */

static Value make_named_leaf(Draft *draft, Symbol name, int64_t integer) {
  Engine *engine = draft->graph->engine;
  Attr text = attr_make(engine, ATTR_TEXT, name);
  return graph_leaf(draft->graph, draft->op->id, draft->types[0], attr_list(engine, &text, 1),
                    integer);
}

/* `<ptr @table> + 8`. The type is that of LLVM's IR, and says nothing of the address. */
static Value read_global_address(Draft *draft) {
  Scanner *payload = &draft->payload;
  const char *end = draft->head->payload.end;
  scan_expect(payload, "<");
  while (payload->at < end && *payload->at != '@') scan_skip_group(payload);
  Symbol name = scan_global_name(payload);
  scan_expect(payload, ">");
  bool has_offset = payload->at < end && scan_peek(payload) != '[';
  if (has_offset) scan_accept(payload, "+");
  return make_named_leaf(draft, name, has_offset ? scan_integer(payload) : 0);
}

static Value read_register(Draft *draft) {
  Scanner *payload = &draft->payload;
  if (scan_peek(payload) == '"') return make_named_leaf(draft, scan_string(payload), 0);
  Span name = {payload->at, past_word(payload->at + 1)};
  payload->at = name.end;
  return make_named_leaf(draft, span_intern(payload->engine, name), 0);
}

static Value read_numbered_leaf(Draft *draft) {
  Scanner *payload = &draft->payload;
  OpId op = draft->op->id;
  Type type = draft->types[0];
  Value leaf;
  scan_expect(payload, "<");
  switch (op_plain_twin(op)) {
  case OP_CONSTANT: leaf = read_integer_constant(payload, draft->graph, op, type); break;
  case OP_CONSTANT_FP: leaf = read_float_constant(payload, draft->graph, op, type); break;
  case OP_FRAME_INDEX: leaf = graph_leaf(draft->graph, op, type, 0, scan_integer(payload)); break;
  default:
    leaf = builder_argument(draft->builder, draft->head->text.start,
                            (uint32_t)scan_unsigned(payload, MAX_ARGUMENTS - 1), type);
  }
  scan_expect(payload, ">");
  return leaf;
}

static void check_leaf(const Draft *draft) {
  const Engine *engine = draft->graph->engine;
  if (draft->operand_count || draft->has_chain_operand || draft->result_count != 1 ||
      draft->head->flags || draft->head->unknown_flags)
    REJECT(draft, "'%s' has one type, and no flags or operands", draft_name(draft));
  Slot slot = op_result_slot(draft->op, 0);
  Type type = draft->types[0];
  if (slot.type ? type != slot.type : type == TYPE_CHAIN || !type_is(engine, type, slot.kinds))
    REJECT(draft, "'%s' cannot have the type %s", draft_name(draft), type_name(engine, type));
}

static Value build_leaf(Draft *draft) {
  Builder *builder = draft->builder;
  OpId op = draft->op->id;
  check_leaf(draft);
  Type type = draft->types[0];
  switch (op_plain_twin(op)) {
  case OP_UNDEF:
  case OP_POISON: return graph_leaf(draft->graph, op, type, 0, 0);
  case OP_PARAM:
    if (!builder->block) REJECT(draft, "the entry block has no parameters; use arg<N>");
    return function_add_param(builder->function, builder->block, type);
  case OP_COND_CODE: {
    NameInfo name = builder_name(builder, draft->head->name);
    if (name.role != ROLE_COND_CODE) REJECT(draft, "name the condition code, as in seteq:ch");
    return graph_leaf(draft->graph, op, type, 0, name.cond_code);
  }
  default: break;
  }
  if (!has_payload(draft)) REJECT(draft, "'%s' lacks its value", draft_name(draft));
  switch (op_plain_twin(op)) {
  case OP_GLOBAL:
  case OP_GLOBAL_TLS: return read_global_address(draft);
  case OP_REGISTER: return read_register(draft);
  case OP_VALUE_TYPE:
    scan_expect(&draft->payload, ":");
    return graph_leaf(draft->graph, op, type, 0, scan_type(&draft->payload));
  default: return read_numbered_leaf(draft);
  }
}

/* Memory. */

static Value negated(Graph *graph, Value offset) {
  Type type = value_type(graph, offset);
  OpId op = value_op(graph, offset);
  uint32_t bits = type_bits(graph->engine, type);
  if (op_plain_twin(op) == OP_CONSTANT && bits <= 64)
    return graph_leaf(graph, op, type, 0,
                      sign_extend((int64_t)-(uint64_t)node_integer(graph, offset), bits));
  return GRAPH_OP(graph, OP_SUB, type, graph_constant(graph, type, 0), offset);
}

/* LLVM has one operator for indexed and other accesses, whose offset is then `undef`. */
static void settle_indexing(Draft *draft, Indexing indexing, bool decrements) {
  OpId op = draft->op->id;
  bool is_load = op == OP_LOAD || op == OP_INDEXED_LOAD;
  if (!is_load && op != OP_STORE && op != OP_INDEXED_STORE) {
    if (decrements || (indexing && op < GENERIC_OP_COUNT))
      REJECT(draft, "'%s' cannot be indexed in this way", draft_name(draft));
    return;
  }
  Value *offset = draft->operand_count == 3U - is_load ? &draft->operands[2 - is_load] : NULL;
  if (indexing) {
    draft->op = op_info(draft->graph->engine, is_load ? OP_INDEXED_LOAD : OP_INDEXED_STORE);
    if (!offset || !decrements) return;
    if (!type_is(draft->graph->engine, value_type(draft->graph, *offset), KIND_INT))
      REJECT(draft, "an offset is an integer");
    *offset = negated(draft->graph, *offset);
  } else if (op == OP_INDEXED_LOAD || op == OP_INDEXED_STORE) {
    REJECT(draft, "'%s' needs <pre-inc> or <post-inc>", draft_name(draft));
  } else if (offset) {
    OpId filler = value_op(draft->graph, *offset);
    draft->operand_count -= filler == OP_UNDEF || filler == OP_POISON;
  }
}

static MemoryAccess read_access(Draft *draft) {
  Graph *graph = draft->graph;
  Type accessed = accessed_type(
      draft->op, draft->operand_count ? value_type(graph, draft->operands[0]) : TYPE_NONE,
      draft->result_count ? draft->types[0] : TYPE_NONE);
  bool decrements = false;
  MemoryAccess access = {.type = accessed,
                         .align = natural_alignment(type_bytes(graph->engine, accessed))};
  if (has_payload(draft))
    access = read_memory_operand(&draft->payload, draft->op, accessed, &decrements);
  settle_indexing(draft, access.indexing, decrements);
  return access;
}

/* LLVM 18 swapped the operands of an atomic store, so only their sizes can tell them apart. */
static void settle_atomic_store(Draft *draft, MemoryAccess *access) {
  const Engine *engine = draft->graph->engine;
  if (draft->operand_count != 2) return;
  Value first = draft->operands[0];
  Value second = draft->operands[1];
  uint32_t bytes = type_bytes(engine, access->type);
  bool first_fits = type_bytes(engine, value_type(draft->graph, first)) == bytes;
  if (first_fits == (type_bytes(engine, value_type(draft->graph, second)) == bytes))
    REJECT(draft, "either operand may be the address");
  if (first_fits) return;
  draft->operands[0] = second;
  draft->operands[1] = first;
  access->type = value_type(draft->graph, second);
}

static void read_memory_attrs(Draft *draft) {
  Engine *engine = draft->graph->engine;
  MemoryAccess access = read_access(draft);
  if (draft->op->id == OP_ATOMIC_STORE && draft->builder->is_dump)
    settle_atomic_store(draft, &access);
  AttrList fields = attr_items(engine, memory_intern(engine, access));
  memcpy(draft->attrs, fields.at, fields.count * sizeof(Attr));
}

/* Other operators. */

/* `1,u,0` */
static Attr read_shuffle_mask(Scanner *payload) {
  VEC(Attr) lanes = {0};
  do {
    int64_t lane = scan_accept_word(payload, "u") ? -1 : scan_integer(payload);
    vec_push(payload->pool, &lanes, attr_make(payload->engine, ATTR_INT, lane));
  } while (scan_accept(payload, ","));
  return attr_list(payload->engine, lanes.at, lanes.count);
}

static void read_attrs(Draft *draft) {
  Scanner *payload = &draft->payload;
  const Op *op = draft->op;
  memset(draft->attrs, 0, op->attr_names.count * sizeof(Attr));
  if (has_payload(draft)) scan_expect(payload, "<");
  if (op->properties & OP_MEMORY) read_memory_attrs(draft);
  if (!has_payload(draft)) return;
  if (op->id == OP_VECTOR_SHUFFLE && !starts_with(payload->at, "mask"))
    draft->attrs[0] = read_shuffle_mask(payload);
  else if (!(op->properties & OP_MEMORY) ||
           (op->attr_names.count > MEMORY_FIELDS && scan_accept(payload, ",")))
    read_named_attrs(payload, op, draft->attrs);
  scan_expect(payload, ">");
}

static Value build_operator(Draft *draft) {
  const Op *op = draft->op;
  if (op->id == OP_RESULT || op->id == OP_EDGE)
    REJECT(draft, "'%s' is not written as a node", draft_name(draft));
  if (is_chained(draft) && !(op->properties & OPS_EFFECT)) {
    if (op->id < GENERIC_OP_COUNT) REJECT(draft, "'%s' has no chain", draft_name(draft));
    draft->flags = NODE_EFFECT;
  }
  /* LLVM's second operand only tells whether the value is known to be exact. */
  if (op->id == OP_FPROUND && draft->operand_count == 2 &&
      op_plain_twin(value_op(draft->graph, draft->operands[1])) == OP_CONSTANT)
    draft->operand_count = 1;
  if (op->attr_names.count) read_attrs(draft);
  Value node = make_node(draft);
  const char *fault = node_fault(draft->graph, node, draft->payload.pool);
  if (fault) REJECT(draft, "%s", fault);
  return node;
}

static inline Value build_known(Draft *draft) {
  const Op *op = draft->op;
  bool is_leaf = op->properties & OP_LEAF;
  bool yields_marker = op->results.count && op->results.at[0].type == TYPE_CHAIN;
  take_types(draft, !is_leaf && !yields_marker);
  Value node = is_leaf ? build_leaf(draft) : build_operator(draft);
  if (has_payload(draft) && draft->payload.at < draft->head->payload.end)
    scan_fail(&draft->payload, past_blanks(draft->payload.at), "'%s' does not take this",
              draft_name(draft));
  return node;
}

/* Returns 0 if the node does not fit its operator. */
static Value try_known(Draft *draft) {
  Scanner *scanner = draft->builder->scanner;
  Draft trial = *draft;
  if (trial.operand_count)
    trial.operands = pool_copy(scanner->pool, trial.operands, trial.operand_count * sizeof(Value));
  jmp_buf retreat;
  trial.payload.retreat = &retreat;
  if (setjmp(retreat)) return 0;
  Value node = build_known(&trial);
  draft->chain_index = trial.chain_index;
  return node;
}

/* Opaque nodes. */

/* One that has the name of a known operator is told from it by its name in node lines. */
static const Op *opaque_op(Scanner *scanner, Symbol name) {
  Engine *engine = scanner->engine;
  Symbol line_name = name;
  OpId id = op_find(engine, name);
  if (id && !(op_info(engine, id)->properties & OP_OPAQUE)) {
    line_name =
        intern(engine, format_string(scanner->pool, "%s" OPAQUE_MARK, symbol_text(engine, name)));
    id = op_find(engine, line_name);
  }
  Op *op = id ? engine->ops.at[id] : op_new(engine, line_name, OP_OPAQUE);
  op->name = name;
  if (!op->attr_names.count) vec_push(&engine->pool, &op->attr_names, intern(engine, PAYLOAD_NAME));
  return op;
}

static bool has_glue(const Draft *draft) {
  for (uint32_t i = 0; i < draft->result_count; i++)
    if (draft->types[i] == TYPE_GLUE) return true;
  for (uint32_t i = 0; i < draft->operand_count; i++)
    if (value_type(draft->graph, draft->operands[i]) == TYPE_GLUE) return true;
  return false;
}

static Value build_opaque(Draft *draft, Role role) {
  Engine *engine = draft->graph->engine;
  const Head *head = draft->head;
  bool is_marker = role == ROLE_MARKER || role == ROLE_COND_CODE;
  draft->op = opaque_op(draft->builder->scanner, head->name);
  take_types(draft, !is_marker || draft->operand_count || draft->has_chain_operand);
  for (uint32_t i = 0; i < draft->result_count; i++)
    if (draft->types[i] == TYPE_CHAIN && (is_chained(draft) || i))
      REJECT(draft, "a node has at most one chain result");
  if (is_chained(draft))
    draft->flags = NODE_EFFECT;
  else if (has_glue(draft))
    draft->flags = NODE_EFFECT | NODE_UNCHAINED;
  memset(draft->attrs, 0, draft->op->attr_names.count * sizeof(Attr));
  draft->attrs[0] =
      has_payload(draft) ? attr_make(engine, ATTR_TEXT, span_intern(engine, head->payload)) : 0;
  return make_node(draft);
}

static void list_effect(const Draft *draft, Value effect) {
  Builder *builder = draft->builder;
  if (builder_block_has_ended(builder)) REJECT(draft, "this comes after the end of its block");
  function_add_effect(builder->function, builder->block, effect);
}

Binding build_node(Builder *builder, const Head *head, Value *operands, uint32_t count,
                   bool has_chain) {
  Type types[MAX_RESULTS + 1];
  Attr attrs[MEMORY_FIELDS + MAX_OP_ATTRS + 1];
  NameInfo name = builder_name(builder, head->name);
  OpId op = name.role == ROLE_COND_CODE && !count ? OP_COND_CODE : name.op;
  Draft draft = {.builder = builder,
                 .head = head,
                 .graph = &builder->function->graph,
                 .payload = *builder->scanner,
                 .op = op_info(builder->scanner->engine, op),
                 .operands = operands,
                 .operand_count = count,
                 .has_chain_operand = has_chain,
                 .types = types,
                 .attrs = attrs};
  draft.payload.at = head->payload.start;
  Value node = 0;
  if (op && !head->is_opaque && !(draft.op->properties & OP_OPAQUE))
    node = builder->is_dump ? try_known(&draft) : build_known(&draft);
  if (!node) node = build_opaque(&draft, name.role);
  if (node_is_effect(draft.graph, node)) list_effect(&draft, node);
  return (Binding){node, draft.chain_index, 0};
}
