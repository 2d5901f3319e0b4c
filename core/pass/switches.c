/* Expanding switches.
 *
 * The cases are sorted and joined into ranges, and the ranges into clusters: a table, a set of bit
 * tests, or one range. A balanced tree of signed comparisons finds the cluster. Each test knows the
 * bounds that those before it have established, and leaves out what they imply. */
#include <stdlib.h>

#include "dag/flow.h"
#include "pass/pass.h"

enum {
  LEAST_TABLE_RANGES = 4,
  MOST_ENTRIES_PER_CASE = 10,
  MOST_TABLE_PADDING = 8, /* entries added in front, to spare a subtraction */
  MOST_BIT_TESTS = 3,
  LONGEST_CHAIN = 3, /* of clusters that are tried one by one */
};

typedef struct Bounds {
  int64_t low, high;
} Bounds;

typedef struct Range {
  Bounds bounds;
  Value edge;
  uint32_t position; /* among the cases as written */
} Range;

typedef enum ClusterKind { CLUSTER_RANGE, CLUSTER_BITS, CLUSTER_TABLE } ClusterKind;

typedef struct Cluster {
  ClusterKind kind;
  const Range *first, *last;
} Cluster;

typedef struct Expander {
  Function *function;
  Graph *graph;
  Pool *pool;
  bool use_tables;
  Type word;
  uint32_t block; /* where effects go */

  Value value, fallback;
  bool must_match; /* the default cannot be reached */
  VEC(Range) ranges;
  VEC(Cluster) clusters;
} Expander;

static uint64_t distance(int64_t low, int64_t high) {
  return (uint64_t)high - (uint64_t)low;
}

static uint32_t bits_of(const Expander *expander, Type type) {
  return type_bits(expander->graph->engine, type);
}

/* Clustering */

static int compare_ranges(const void *left, const void *right) {
  const Range *a = left;
  const Range *b = right;
  if (a->bounds.low != b->bounds.low) return a->bounds.low < b->bounds.low ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

/* `bits` is the width from which the cases are zero-extended; 64 keeps their signs. */
static void find_ranges(Expander *expander, Operands operands, uint32_t bits) {
  expander->ranges.count = 0;
  for (uint32_t i = 2; i < operands.count; i += 2) {
    int64_t key = (int64_t)zero_extend(node_integer(expander->graph, operands.at[i]), bits);
    vec_push(expander->pool, &expander->ranges, (Range){{key, key}, operands.at[i + 1], i});
  }
  Range *ranges = expander->ranges.at;
  uint32_t count = expander->ranges.count;
  if (count) qsort(ranges, count, sizeof *ranges, compare_ranges);
  uint32_t kept = 0;
  int64_t previous = 0;
  for (uint32_t i = 0; i < count; i++) {
    Range next = ranges[i];
    bool is_repeat = i && next.bounds.low == previous;
    previous = next.bounds.low;
    if (is_repeat || next.edge == expander->fallback) continue;
    Range *last = kept ? &ranges[kept - 1] : NULL;
    if (last && last->edge == next.edge && last->bounds.high + 1 == next.bounds.low)
      last->bounds.high++;
    else
      ranges[kept++] = next;
  }
  expander->ranges.count = kept;
}

/* A table's waste is its entries less those that its cases pay for; it must not be positive. Waste
 * adds up along the ranges, so running totals tell it for any run of them. */
typedef struct Waste {
  int64_t before;      /* the total up to the start of this range */
  int64_t least_after; /* the least total up to the end of this range or a later one */
} Waste;

static Waste *measure_waste(const Expander *expander) {
  const Range *ranges = expander->ranges.at;
  uint32_t count = expander->ranges.count;
  Waste *waste = NEW_ARRAY(expander->pool, Waste, count);
  uint64_t hopeless_gap = UINT32_MAX;
  int64_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    Bounds bounds = ranges[i].bounds;
    if (i) total += (int64_t)MIN(distance(ranges[i - 1].bounds.high, bounds.low) - 1, hopeless_gap);
    waste[i].before = total;
    total -= (bounds.high - bounds.low + 1) * (MOST_ENTRIES_PER_CASE - 1);
    waste[i].least_after = total;
  }
  for (uint32_t i = count; i-- > 1;)
    waste[i - 1].least_after = MIN(waste[i - 1].least_after, waste[i].least_after);
  return waste;
}

/* How many ranges the longest table from `first` on holds, or 0. */
static uint32_t longest_table(const Expander *expander, const Waste *waste, uint32_t first) {
  uint32_t last = first;
  for (uint32_t end = expander->ranges.count; last + 1 < end;) {
    uint32_t middle = last + (end - last) / 2;
    *(waste[middle].least_after <= waste[first].before ? &last : &end) = middle;
  }
  uint32_t count = last - first + 1;
  return expander->use_tables && count >= LEAST_TABLE_RANGES ? count : 0;
}

/* Returns the edge's place in the set, adding it if it is new; MOST_BIT_TESTS if that is full. */
static unsigned edge_index(Value *edges, Value edge) {
  unsigned index = 0;
  while (index < MOST_BIT_TESTS && edges[index] && edges[index] != edge) index++;
  if (index < MOST_BIT_TESTS) edges[index] = edge;
  return index;
}

/* How many ranges from `first` on are worth testing as bits of a word, or 0. A table is faster than
 * a second test. */
static uint32_t longest_bit_set(const Expander *expander, uint32_t first, bool has_table) {
  const Range *ranges = expander->ranges.at + first;
  Value edges[MOST_BIT_TESTS] = {0};
  uint32_t best = 0;
  unsigned tests = 0;
  for (uint32_t i = 0; first + i < expander->ranges.count; i++) {
    unsigned needed = edge_index(edges, ranges[i].edge) + 1;
    tests = MAX(tests, needed);
    if (tests > (has_table ? 1 : MOST_BIT_TESTS) ||
        distance(ranges->bounds.low, ranges[i].bounds.high) >=
            MIN(bits_of(expander, expander->word), 64))
      break;
    if (i >= 2 * tests) best = i + 1;
  }
  return best;
}

static void find_clusters(Expander *expander) {
  const Waste *waste = measure_waste(expander);
  expander->clusters.count = 0;
  for (uint32_t first = 0, count; first < expander->ranges.count; first += count) {
    uint32_t table = longest_table(expander, waste, first);
    uint32_t bits = longest_bit_set(expander, first, table);
    ClusterKind kind = table > bits ? CLUSTER_TABLE : bits ? CLUSTER_BITS : CLUSTER_RANGE;
    count = MAX(MAX(table, bits), 1);
    const Range *range = expander->ranges.at + first;
    vec_push(expander->pool, &expander->clusters, (Cluster){kind, range, range + count - 1});
  }
}

/* Building */

static void add_effect(Expander *expander, OpId op, const Value *operands, uint32_t count) {
  function_add_effect(expander->function, expander->block,
                      graph_node(expander->graph, op, TYPE_CHAIN, 0, operands, count));
}

static void jump(Expander *expander, Value edge) {
  add_effect(expander, OP_BR, &edge, 1);
}

static Value new_block(Expander *expander) {
  return graph_edge(expander->graph, function_add_block(expander->function), NULL, 0);
}

static void enter(Expander *expander, Value edge) {
  expander->block = edge_target(expander->graph, edge);
}

/* Ends the block. Without a condition, `taken` always is. */
static void branch(Expander *expander, Value condition, Value taken, Value otherwise) {
  if (condition) add_effect(expander, OP_BRCOND, (Value[]){condition, taken}, 2);
  jump(expander, condition ? otherwise : taken);
}

static Value with_constant(Expander *expander, OpId op, Value value, int64_t constant) {
  Graph *graph = expander->graph;
  Type type = value_type(graph, value);
  return GRAPH_OP(graph, op, type, value, graph_constant(graph, type, constant));
}

static Value compare(Graph *graph, CondCode code, Value a, Value b) {
  return GRAPH_OP(graph, OP_SETCC, TYPE_I1, a, b,
                  graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, code));
}

static Value compare_with(Expander *expander, CondCode code, Value value, int64_t constant) {
  Graph *graph = expander->graph;
  return compare(graph, code, value, graph_constant(graph, value_type(graph, value), constant));
}

static Value rebased(Expander *expander, int64_t base) {
  return base ? with_constant(expander, OP_ADD, expander->value, (int64_t)distance(base, 0))
              : expander->value;
}

/* The condition that the value is within `wanted`, or 0 if it is known to be. */
static Value is_within(Expander *expander, Bounds wanted, Bounds known) {
  bool needs_low = wanted.low > known.low;
  bool needs_high = wanted.high < known.high;
  if (!needs_low && !needs_high) return 0;
  if (wanted.low == wanted.high) return compare_with(expander, CC_EQ, expander->value, wanted.low);
  if (!needs_low) return compare_with(expander, CC_LE, expander->value, wanted.high);
  if (!needs_high) return compare_with(expander, CC_GE, expander->value, wanted.low);
  return compare_with(expander, CC_ULE, rebased(expander, wanted.low),
                      (int64_t)distance(wanted.low, wanted.high));
}

/* An edge without values that has the same effect as `edge`. `made` remembers them. */
static Value bare_edge(Expander *expander, Map *made, Value edge) {
  if (!node_operands(expander->graph, edge).count) return edge;
  MapEntry *entry = map_entry(expander->pool, made, edge);
  if (!entry->value) {
    entry->value = new_block(expander);
    function_add_effect(expander->function, edge_target(expander->graph, (Value)entry->value),
                        GRAPH_OP(expander->graph, OP_BR, TYPE_CHAIN, edge));
  }
  return (Value)entry->value;
}

static void build_table(Expander *expander, Cluster cluster, Value index, int64_t base) {
  ValueList operands = {0};
  Map made = {0};
  vec_push(expander->pool, &operands, index);
  for (const Range *range = cluster.first; range <= cluster.last; range++) {
    while (operands.count - 1 <= distance(base, range->bounds.high)) {
      bool is_hole = operands.count - 1 < distance(base, range->bounds.low);
      Value edge = is_hole && !expander->must_match ? expander->fallback : range->edge;
      vec_push(expander->pool, &operands, bare_edge(expander, &made, edge));
    }
  }
  add_effect(expander, OP_BR_TABLE, operands.at, operands.count);
}

static void build_bit_tests(Expander *expander, Cluster cluster, Value index, int64_t base) {
  Graph *graph = expander->graph;
  Value edges[MOST_BIT_TESTS + 1] = {0};
  uint64_t masks[MOST_BIT_TESTS] = {0};
  for (const Range *range = cluster.first; range <= cluster.last; range++) {
    uint64_t ones = zero_extend(-1, (uint32_t)distance(range->bounds.low, range->bounds.high) + 1);
    masks[edge_index(edges, range->edge)] |= ones << distance(base, range->bounds.low);
  }
  Value bit =
      GRAPH_OP(graph, OP_SHL, expander->word, graph_constant(graph, expander->word, 1), index);
  for (unsigned i = 0; edges[i]; i++) {
    Value common = with_constant(expander, OP_AND, bit, (int64_t)masks[i]);
    Value next = edges[i + 1] ? new_block(expander) : expander->fallback;
    branch(expander, compare_with(expander, CC_NE, common, 0), edges[i], next);
    enter(expander, next);
  }
}

/* Starts from 0 where that is cheap and spares a subtraction. What this takes in belongs to the
 * default or to clusters that are already ruled out. */
static Bounds cluster_bounds(const Expander *expander, Cluster cluster) {
  Bounds bounds = {cluster.first->bounds.low, cluster.last->bounds.high};
  bool is_near = cluster.kind == CLUSTER_TABLE
                     ? bounds.low <= MOST_TABLE_PADDING
                     : bounds.high < MIN(bits_of(expander, expander->word), 64);
  if (cluster.kind != CLUSTER_RANGE && bounds.low > 0 && is_near) bounds.low = 0;
  return bounds;
}

/* Returns the block for other values, or 0 if `is_last`, where they go to the default. */
static Value build_cluster(Expander *expander, Cluster cluster, Bounds known, bool is_last) {
  Bounds bounds = cluster_bounds(expander, cluster);
  Value condition = is_last && expander->must_match ? 0 : is_within(expander, bounds, known);
  Value inside = cluster.kind == CLUSTER_RANGE ? cluster.first->edge : new_block(expander);
  Value next = is_last ? 0 : new_block(expander);
  branch(expander, condition, inside, is_last ? expander->fallback : next);
  if (cluster.kind == CLUSTER_RANGE) return next;
  enter(expander, inside);
  Value index = rebased(expander, bounds.low);
  if (value_type(expander->graph, index) != expander->word)
    index = GRAPH_OP(expander->graph, OP_TRUNC, expander->word, index);
  (cluster.kind == CLUSTER_TABLE ? build_table : build_bit_tests)(expander, cluster, index,
                                                                  bounds.low);
  return next;
}

/* Recurses to the logarithm of `count`. */
static void build_tree(Expander *expander, const Cluster *clusters, uint32_t count, Bounds known) {
  if (count <= LONGEST_CHAIN) {
    for (uint32_t i = 0; i < count; i++) {
      Value next = build_cluster(expander, clusters[i], known, i + 1 == count);
      if (!next) return;
      enter(expander, next);
      if (clusters[i].first->bounds.low == known.low) known.low = clusters[i].last->bounds.high + 1;
    }
    jump(expander, expander->fallback);
    return;
  }
  uint32_t half = count / 2;
  int64_t pivot = clusters[half].first->bounds.low;
  Value below = new_block(expander);
  Value above = new_block(expander);
  branch(expander, compare_with(expander, CC_LT, expander->value, pivot), below, above);
  enter(expander, below);
  build_tree(expander, clusters, half, (Bounds){known.low, pivot - 1});
  enter(expander, above);
  build_tree(expander, clusters + half, count - half, (Bounds){pivot, known.high});
}

/* For constants too wide to sort as machine integers. */
static void build_chain(Expander *expander, Value node) {
  Graph *graph = expander->graph;
  for (uint32_t i = 2; i < node_operands(graph, node).count; i += 2) {
    Value condition = compare(graph, CC_EQ, expander->value, node_operand(graph, node, i));
    Value next = new_block(expander);
    branch(expander, condition, node_operand(graph, node, i + 1), next);
    enter(expander, next);
  }
  jump(expander, expander->fallback);
}

static void expand_switch(Expander *expander, Value node) {
  Graph *graph = expander->graph;
  expander->value = node_operand(graph, node, 0);
  expander->fallback = node_operand(graph, node, 1);
  const Block *fallback = &expander->function->blocks.at[edge_target(graph, expander->fallback)];
  expander->must_match =
      fallback->effects.count == 1 && value_op(graph, fallback->effects.at[0]) == OP_UNREACHABLE;
  uint32_t bits = bits_of(expander, value_type(graph, expander->value));
  if (bits > 64) {
    build_chain(expander, node);
    return;
  }
  bool is_narrow = bits < MIN(bits_of(expander, expander->word), 64);
  find_ranges(expander, node_operands(graph, node), is_narrow ? bits : 64);
  find_clusters(expander);
  if (is_narrow) expander->value = GRAPH_OP(graph, OP_ZEXT, expander->word, expander->value);
  int64_t greatest = (int64_t)zero_extend(-1, bits - !is_narrow);
  build_tree(expander, expander->clusters.at, expander->clusters.count,
             (Bounds){is_narrow ? 0 : -greatest - 1, greatest});
}

static void expand_exit(Expander *expander) {
  Graph *graph = expander->graph;
  Value exit = vec_last(&expander->function->blocks.at[expander->block].effects);
  if (value_op(graph, exit) != OP_SWITCH) return;
  graph->line = graph->lines.at[exit];
  expander->block = block_reopen(expander->function, expander->block);
  expand_switch(expander, exit);
}

void expand_switches(Function *function, bool use_tables) {
  unload_indirect_edges(function);
  if (!function_has_exit(function, OP_SWITCH)) return;
  Expander expander = {.function = function,
                       .graph = &function->graph,
                       .pool = pool_scratch(&function->graph.engine->context),
                       .use_tables = use_tables,
                       .word = function->module->pointer_type};
  /* The order is built anew, so that the blocks of an expansion follow the one that it ends. */
  IdList order = function->order;
  function->order = (IdList){0};
  vec_each(block, &order) {
    vec_push(function->graph.pool, &function->order, *block);
    expander.block = *block;
    expand_exit(&expander);
  }
  vec_release(function->graph.pool, &order);
  pool_free(expander.pool);
  function_order_blocks(function);
  function_compact(function, NULL);
}
