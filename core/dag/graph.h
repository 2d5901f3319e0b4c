/* The DAG: immutable, hash-consed nodes in one array.
 *
 * - Operands are older than their users, so ascending ids are a topological order.
 * - A node with N results takes N consecutive ids. The first is the node and its result 0; the rest
 *   are OP_RESULT stubs. So a value is one id, and every side table is indexed by it.
 * - Chains are not stored. A node with NODE_EFFECT is never shared, and runs where its block lists
 *   it (dag/module.h). All other nodes are pure and belong to no block.
 * - Nothing is ever removed: a node is live if a listed effect reaches it. */
#ifndef RW_DAG_GRAPH_H
#define RW_DAG_GRAPH_H

#include "dag/attr.h"
#include "dag/op.h"

typedef uint32_t Value; /* 0 is no value */
typedef IdList ValueList;

typedef enum NodeFlag {
  FLAG_NUW = 1 << 0,
  FLAG_NSW = 1 << 1,
  FLAG_EXACT = 1 << 2,
  FLAG_DISJOINT = 1 << 3,
  FLAG_SAMESIGN = 1 << 4,
  FLAG_NNEG = 1 << 5,
  FLAG_NNAN = 1 << 6,
  FLAG_NINF = 1 << 7,
  FLAG_NSZ = 1 << 8,
  FLAG_ARCP = 1 << 9,
  FLAG_CONTRACT = 1 << 10,
  FLAG_AFN = 1 << 11,
  FLAG_REASSOC = 1 << 12,
  NAMED_FLAG_COUNT = 13,
  NODE_EFFECT = 1 << 14,    /* implied by the operator's properties, unless it is opaque */
  NODE_UNCHAINED = 1 << 15, /* an effect that a dump tied in by glue alone */
} NodeFlag;

/* The name of the flag 1 << index, such as "nsw". */
const char *flag_name(unsigned index);

enum { INLINE_OPERANDS = 3, LONGEST_USER_LIST = 6 };

typedef struct Node {
  OpId op;
  Type type; /* of result 0; TYPE_CHAIN if there is none */
  uint16_t flags;
  uint8_t inline_count; /* above INLINE_OPERANDS, the operands are `spilled` */
  uint8_t result_count;
  Attr attrs; /* a list; but see constant_words and edge_target */
  union {
    Value operands[INLINE_OPERANDS];
    struct {
      uint32_t start, count;
    } spilled;
    uint32_t payload[INLINE_OPERANDS]; /* words 1 and 2 hold node_integer */
  };
  Value first_user, next_user; /* private to hash-consing */
} Node;

typedef struct Graph {
  Engine *engine;
  Pool *pool;
  VEC(Node) nodes;
  ValueList spilled;
  IdList lines;          /* for each id, the line of the input that it came from, or 0 */
  uint32_t line;         /* what new nodes get */
  IdList argument_names; /* Symbols, for people; it may be empty */
  Value *table;
  uint32_t table_count, table_size;
} Graph;

/* All that identifies a node. `operands` may point into the graph. */
typedef struct NodeSpec {
  OpId op;
  uint16_t flags;
  Attr attrs;
  int64_t integer; /* of a leaf */
  const Value *operands;
  const Type *types;
  uint32_t operand_count, result_count;
} NodeSpec;

typedef struct Operands {
  const Value *at;
  uint32_t count;
} Operands;

void graph_init(Graph *graph, Engine *engine, Pool *pool);
void graph_release(Graph *graph);
/* Returns the node, making it if it is new. Types are not checked here; see dag/check.h.
 * Every Node pointer and Operands view into the graph is invalid afterwards. */
Value graph_make(Graph *graph, const NodeSpec *spec);
/* Returns a node like `value` of `from`, which may be this graph, but on other operands. */
Value graph_remake(Graph *graph, const Graph *from, Value value, const Value *operands);

/* A node with one result, or with none if `type` is TYPE_CHAIN and it is an effect. */
Value graph_node(Graph *graph, OpId op, Type type, Attr attrs, const Value *operands,
                 uint32_t count);
#define GRAPH_OP(graph, op, type, ...)                                                             \
  graph_node(graph, op, type, 0, (Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})))
Value graph_leaf(Graph *graph, OpId op, Type type, Attr attrs, int64_t integer);
/* An integer, or the bits of a float: `value` cut or sign-extended to the type. */
Value graph_constant(Graph *graph, Type type, int64_t value);
/* The same from (bits + 63) / 64 words, lowest first. */
Value graph_wide_constant(Graph *graph, Type type, const uint64_t *words);
Value graph_global(Graph *graph, Type type, Symbol name, int64_t offset);
/* The leaf under another operator, which is its own or its twin. */
Value graph_twin(Graph *graph, Value leaf, OpId op);
Value graph_edge(Graph *graph, uint32_t block, const Value *arguments, uint32_t count);

static inline const Node *graph_at(const Graph *graph, Value value) {
  return &graph->nodes.at[value];
}

/* Whether it is pure, with one result and one to three operands, as most nodes are. */
static inline bool node_is_plain(const Node *node) {
  unsigned counts = (unsigned)node->result_count << 8 | node->inline_count;
  return counts - 0x101 < INLINE_OPERANDS && !(node->flags & NODE_EFFECT) && node->op != OP_RESULT;
}

static inline OpId value_op(const Graph *graph, Value value) {
  return graph_at(graph, value)->op;
}

static inline Type value_type(const Graph *graph, Value value) {
  return graph_at(graph, value)->type;
}

static inline const Op *value_op_info(const Graph *graph, Value value) {
  return op_info(graph->engine, value_op(graph, value));
}

/* The node that yields the value; `value` minus this is the result number. */
static inline Value value_node(const Graph *graph, Value value) {
  const Node *node = graph_at(graph, value);
  return node->op == OP_RESULT ? node->operands[0] : value;
}

static inline Operands node_operands(const Graph *graph, Value value) {
  const Node *node = graph_at(graph, value);
  if (node->inline_count <= INLINE_OPERANDS) return (Operands){node->operands, node->inline_count};
  return (Operands){graph->spilled.at + node->spilled.start, node->spilled.count};
}

static inline Value node_operand(const Graph *graph, Value value, uint32_t index) {
  return node_operands(graph, value).at[index];
}

/* How many ids the node takes. */
static inline uint32_t node_span(const Graph *graph, Value value) {
  return MAX(graph_at(graph, value)->result_count, 1U);
}

/* What a leaf or a result stub holds. Constants are sign-extended from their type. */
static inline int64_t node_integer(const Graph *graph, Value value) {
  const Node *node = graph_at(graph, value);
  return (int64_t)((uint64_t)node->payload[2] << 32 | node->payload[1]);
}

static inline Attr node_attr(const Graph *graph, Value value, uint32_t index) {
  return attr_item(graph->engine, graph_at(graph, value)->attrs, index);
}

static inline bool node_is_effect(const Graph *graph, Value value) {
  return graph_at(graph, value)->flags & NODE_EFFECT;
}

/* Whether the value is an integer Constant that node_integer gives in full. */
static inline bool value_is_small_constant(const Graph *graph, Value value) {
  return value_op(graph, value) == OP_CONSTANT && !graph_at(graph, value)->attrs;
}

/* Writes the (bits + 63) / 64 words of a constant, sign-extended. One that does not fit
 * node_integer has them as its `attrs`, of kind ATTR_WORDS. */
void constant_words(const Graph *graph, Value value, uint64_t *words);

/* An edge keeps the id of its block in place of attributes. */
static inline uint32_t edge_target(const Graph *graph, Value edge) {
  return graph_at(graph, edge)->attrs;
}

/* The symbol of a global address. */
static inline Symbol node_symbol(const Graph *graph, Value value) {
  return (Symbol)attr_info(graph->engine, node_attr(graph, value, 0)).value;
}

/* Whether the node is a volatile or atomic access. */
bool node_is_ordered(const Graph *graph, Value value);
/* Whether the node must run even if nothing uses it. */
bool node_is_essential(const Graph *graph, Value value);

#endif
