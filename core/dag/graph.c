/* Hash-consing. A node is filed under its youngest operand, in a short list that starts in that
 * operand. The operand was made or read a moment ago, so a lookup rarely leaves the cache. Leaves,
 * and the users that overflow a list, go in an open-addressed table. */
#include "dag/graph.h"

#include "dag/alike.h"

enum { IDENTITY_SIZE = offsetof(Node, first_user) };

const char *flag_name(unsigned index) {
  static const char *const names[NAMED_FLAG_COUNT] = {
      "nuw",  "nsw", "exact", "disjoint", "samesign", "nneg",   "nnan",
      "ninf", "nsz", "arcp",  "contract", "afn",      "reassoc"};
  return names[index];
}

void graph_init(Graph *graph, Engine *engine, Pool *pool) {
  *graph = (Graph){.engine = engine, .pool = pool};
  vec_extend(pool, &graph->nodes, 1);
  vec_extend(pool, &graph->lines, 1);
}

void graph_release(Graph *graph) {
  vec_release(graph->pool, &graph->nodes);
  vec_release(graph->pool, &graph->spilled);
  vec_release(graph->pool, &graph->lines);
  pool_release(graph->pool, graph->table, graph->table_size * sizeof(Value));
}

/* The rest of the comparison, for a node with spilled operands or several results. */
static bool same_large_node(const Graph *graph, Value a, Value b) {
  Operands x = node_operands(graph, a);
  Operands y = node_operands(graph, b);
  if (x.count != y.count || memcmp(x.at, y.at, x.count * sizeof(Value)) != 0) return false;
  for (uint32_t i = 1; i < graph_at(graph, a)->result_count; i++)
    if (value_type(graph, a + i) != value_type(graph, b + i)) return false;
  return true;
}

static inline bool same_node(const Graph *graph, Value a, Value b) {
  const Node *x = graph_at(graph, a);
  const Node *y = graph_at(graph, b);
  if (x->inline_count <= INLINE_OPERANDS && x->result_count <= 1)
    return !memcmp(x, y, IDENTITY_SIZE);
  return !memcmp(x, y, offsetof(Node, operands)) && same_large_node(graph, a, b);
}

uint64_t node_hash(const Graph *graph, Value value) {
  const Node *node = graph_at(graph, value);
  uint64_t hash = hash_mix(0, (uint64_t)node->attrs << 32 | (uint32_t)node->op << 16 | node->type);
  Operands operands = node_operands(graph, value);
  if (!operands.count) hash = hash_mix(hash, (uint64_t)node_integer(graph, value));
  for (uint32_t i = 0; i < operands.count; i++) hash = hash_mix(hash, operands.at[i]);
  return hash;
}

static Value *probe(const Graph *graph, Value value) {
  for (uint64_t hash = node_hash(graph, value);; hash++) {
    Value *entry = &graph->table[hash & (graph->table_size - 1)];
    if (!*entry || same_node(graph, *entry, value)) return entry;
  }
}

static void grow_table(Graph *graph) {
  Value *old = graph->table;
  uint32_t old_size = graph->table_size;
  uint32_t size = MAX(32, 4 * old_size);
  graph->table = NEW_ARRAY(graph->pool, Value, size);
  graph->table_size = size;
  for (uint32_t i = 0; i < old_size; i++)
    if (old[i]) *probe(graph, old[i]) = old[i];
  pool_release(graph->pool, old, old_size * sizeof(Value));
}

static Value share_in_table(Graph *graph, Value candidate) {
  if (2 * graph->table_count >= graph->table_size) grow_table(graph);
  Value *entry = probe(graph, candidate);
  if (*entry) return *entry;
  graph->table_count++;
  return *entry = candidate;
}

/* Returns the node equal to `candidate`, which lies just past the end of the graph. If there is
 * none, files the candidate and returns it. */
static inline Value share(Graph *graph, Value candidate, Value youngest) {
  if (!youngest) return share_in_table(graph, candidate);
  Node *nodes = graph->nodes.at;
  unsigned length = 0;
  for (Value user = nodes[youngest].first_user; user; user = nodes[user].next_user, length++)
    if (same_node(graph, user, candidate)) return user;
  if (length == LONGEST_USER_LIST) return share_in_table(graph, candidate);
  nodes[candidate].next_user = nodes[youngest].first_user;
  return nodes[youngest].first_user = candidate;
}

/* Copies operands to just past the end of the spill area, where they may already lie. */
static void spill(Graph *graph, Node *node, const Value *operands, uint32_t count) {
  ValueList *spilled = &graph->spilled;
  size_t index = ((uintptr_t)operands - (uintptr_t)spilled->at) / sizeof(Value);
  vec_reserve(graph->pool, spilled, (size_t)spilled->count + count);
  if (index < spilled->count) operands = spilled->at + index;
  memcpy(spilled->at + spilled->count, operands, count * sizeof(Value));
  node->spilled.start = spilled->count;
  node->spilled.count = count;
}

/* Finishes `node`, whose operands are unset, and adds it unless the graph has its equal. */
static inline Value add_node(Graph *graph, Node node, const Value *operands, uint32_t count,
                             const Type *types) {
  Value youngest = 0;
  node.first_user = node.next_user = 0;
  if (count > INLINE_OPERANDS) {
    for (uint32_t i = 0; i < count; i++) youngest = MAX(youngest, operands[i]);
    spill(graph, &node, operands, count);
  } else if (count) {
    node.operands[0] = operands[0];
    node.operands[1] = count > 1 ? operands[1] : 0;
    node.operands[2] = count > 2 ? operands[2] : 0;
    youngest = MAX(MAX(node.operands[0], node.operands[1]), node.operands[2]);
  }
  Value id = graph->nodes.count;
  uint32_t span = MAX(node.result_count, 1U);
  vec_reserve(graph->pool, &graph->nodes, (size_t)id + span);
  vec_reserve(graph->pool, &graph->lines, (size_t)id + span);
  graph->nodes.at[id] = node;
  graph->lines.at[id] = graph->line;
  for (uint32_t i = 1; i < span; i++) {
    graph->nodes.at[id + i] = (Node){.op = OP_RESULT,
                                     .type = types[i],
                                     .inline_count = 1,
                                     .result_count = 1,
                                     .payload = {id, i}};
    graph->lines.at[id + i] = graph->line;
  }
  if (!(node.flags & NODE_EFFECT) && node.op != OP_PARAM) {
    Value shared = share(graph, id, youngest);
    if (shared != id) return shared;
  }
  graph->nodes.count = graph->lines.count = id + span;
  if (count > INLINE_OPERANDS) graph->spilled.count += count;
  return id;
}

Value graph_make(Graph *graph, const NodeSpec *spec) {
  if (spec->result_count > MAX_RESULTS)
    fail(&graph->engine->context, "%s has %u results; the limit is %d",
         op_name(graph->engine, spec->op), spec->result_count, MAX_RESULTS);
  bool is_effect = op_info(graph->engine, spec->op)->properties & OPS_EFFECT;
  Node node = {
      .op = spec->op,
      .type = spec->result_count ? spec->types[0] : TYPE_CHAIN,
      .flags = spec->flags | (is_effect ? NODE_EFFECT : 0),
      .inline_count = (uint8_t)MIN(spec->operand_count, INLINE_OPERANDS + 1),
      .result_count = (uint8_t)spec->result_count,
      .attrs = spec->attrs,
      .payload = {0, (uint32_t)spec->integer, (uint32_t)((uint64_t)spec->integer >> 32)},
  };
  return add_node(graph, node, spec->operands, spec->operand_count, spec->types);
}

Value graph_remake(Graph *graph, const Graph *from, Value value, const Value *operands) {
  const Node *node = graph_at(from, value);
  graph->line = from->lines.at[value];
  Type types[MAX_RESULTS];
  for (uint32_t i = 1; i < node->result_count; i++) types[i] = node[i].type;
  return add_node(graph, *node, operands, node_operands(from, value).count, types);
}

Value graph_node(Graph *graph, OpId op, Type type, Attr attrs, const Value *operands,
                 uint32_t count) {
  bool is_void = type == TYPE_CHAIN && op_info(graph->engine, op)->properties & OPS_EFFECT;
  return graph_make(graph, &(NodeSpec){.op = op,
                                       .attrs = attrs,
                                       .operands = operands,
                                       .operand_count = count,
                                       .types = &type,
                                       .result_count = !is_void});
}

Value graph_leaf(Graph *graph, OpId op, Type type, Attr attrs, int64_t integer) {
  return graph_make(
      graph,
      &(NodeSpec){.op = op, .attrs = attrs, .integer = integer, .types = &type, .result_count = 1});
}

static OpId constant_op(const Engine *engine, Type type) {
  return type_is(engine, type, KIND_FLOAT) ? OP_CONSTANT_FP : OP_CONSTANT;
}

Value graph_constant(Graph *graph, Type type, int64_t value) {
  return graph_leaf(graph, constant_op(graph->engine, type), type, 0,
                    sign_extend(value, type_bits(graph->engine, type)));
}

Value graph_wide_constant(Graph *graph, Type type, const uint64_t *words) {
  Engine *engine = graph->engine;
  uint32_t bits = type_bits(engine, type);
  uint32_t count = (bits + 63) / 64;
  int64_t extended[MAX_INT_BITS / 64];
  memcpy(extended, words, count * sizeof *words);
  extended[count - 1] = sign_extend(extended[count - 1], bits - 64 * (count - 1));
  for (uint32_t i = 1; i < count; i++) {
    if (extended[i] == extended[0] >> 63) continue;
    Attr all = attr_make(engine, ATTR_WORDS, intern_bytes(engine, extended, count * sizeof *words));
    return graph_leaf(graph, constant_op(engine, type), type, all, extended[0]);
  }
  return graph_constant(graph, type, extended[0]);
}

void constant_words(const Graph *graph, Value value, uint64_t *words) {
  const Engine *engine = graph->engine;
  uint32_t count = (type_bits(engine, value_type(graph, value)) + 63) / 64;
  AttrInfo all = attr_info(engine, graph_at(graph, value)->attrs);
  if (all.kind == ATTR_WORDS) {
    memcpy(words, symbol_text(engine, (Symbol)all.value), count * sizeof *words);
    return;
  }
  int64_t low = node_integer(graph, value);
  for (uint32_t i = 0; i < count; i++) words[i] = (uint64_t)(i ? low >> 63 : low);
}

Value graph_global(Graph *graph, Type type, Symbol name, int64_t offset) {
  Attr symbol = attr_make(graph->engine, ATTR_TEXT, name);
  return graph_leaf(graph, OP_GLOBAL, type, attr_list(graph->engine, &symbol, 1), offset);
}

Value graph_twin(Graph *graph, Value leaf, OpId op) {
  const Node *node = graph_at(graph, leaf);
  return op == node->op ? leaf
                        : graph_leaf(graph, op, node->type, node->attrs, node_integer(graph, leaf));
}

Value graph_edge(Graph *graph, uint32_t block, const Value *arguments, uint32_t count) {
  return graph_node(graph, OP_EDGE, TYPE_CHAIN, block, arguments, count);
}

bool nodes_are_alike(const Graph *graph, Value a, Value b) {
  return same_node(graph, a, b);
}

bool node_is_ordered(const Graph *graph, Value value) {
  if (!(value_op_info(graph, value)->properties & OP_MEMORY)) return false;
  MemoryAccess access = memory_access(graph->engine, graph_at(graph, value)->attrs);
  return access.is_volatile || access.ordering != ORDER_NONE;
}

bool node_is_essential(const Graph *graph, Value value) {
  if (!node_is_effect(graph, value)) return false;
  unsigned properties = value_op_info(graph, value)->properties;
  bool is_understood = properties & OPS_EFFECT;
  return !is_understood || properties & OPS_ESSENTIAL || node_is_ordered(graph, value);
}
