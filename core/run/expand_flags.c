/* What flags mean: a node with one is the node without it, or poison where the promise is broken.
 * The fast-math flags that only permit other results are dropped. */
#include "run/expand.h"

/* Each returns the condition under which `plain`, the node without flags, breaks one flag. */

static Value wraps(Expansion *expansion, Value plain, bool is_signed) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  OpId extension = is_signed ? OP_SEXT : OP_ZEXT;
  uint32_t bits = value_bits(graph, plain);
  switch (expansion->op) {
  case OP_ADD:
  case OP_SUB:
  case OP_MUL: {
    Type wide = type_int(graph->engine, expansion->op == OP_MUL ? 2 * bits : bits + 1);
    Value exact = make_binary(graph, expansion->op, make_cast(graph, extension, wide, in[0]),
                              make_cast(graph, extension, wide, in[1]));
    return make_test(graph, CC_NE, exact, make_cast(graph, extension, wide, plain));
  }
  case OP_SHL:
    return make_test(graph, CC_NE, in[0],
                     make_binary(graph, is_signed ? OP_SRA : OP_SRL, plain, in[1]));
  case OP_TRUNC:
    return make_test(graph, CC_NE, in[0],
                     make_cast(graph, extension, value_type(graph, in[0]), plain));
  default: return 0;
  }
}

static Value is_inexact(Expansion *expansion, Value plain) {
  OpId op = expansion->op;
  OpId inverse = op == OP_SRL || op == OP_SRA     ? OP_SHL
                 : op == OP_UDIV || op == OP_SDIV ? OP_MUL
                                                  : 0;
  if (!inverse) return 0;
  return make_test(expansion->graph, CC_NE, expansion->in[0],
                   make_binary(expansion->graph, inverse, plain, expansion->in[1]));
}

static Value has_special_float(Expansion *expansion, Value plain, bool nan) {
  Graph *graph = expansion->graph;
  Value any = 0;
  /* `select` ignores its unchosen arm. */
  for (uint32_t i = expansion->op == OP_SELECT ? expansion->count : 0; i <= expansion->count; i++) {
    Value x = i < expansion->count ? expansion->in[i] : plain;
    if (!type_is(graph->engine, value_type(graph, x), KIND_FLOAT)) continue;
    Value test = make_test(graph, CC_UO, x, x);
    if (!nan) {
      Value difference = make_binary(graph, OP_FSUB, x, x);
      test = make_test(graph, CC_NE, test, make_test(graph, CC_UO, difference, difference));
    }
    any = any ? make_binary(graph, OP_OR, any, test) : test;
  }
  return any;
}

static Value breaks(Expansion *expansion, Value plain, NodeFlag flag) {
  Graph *graph = expansion->graph;
  const Value *in = expansion->in;
  OpId op = expansion->op;
  switch (flag) {
  case FLAG_NUW:
  case FLAG_NSW: return wraps(expansion, plain, flag == FLAG_NSW);
  case FLAG_EXACT: return is_inexact(expansion, plain);
  case FLAG_DISJOINT:
    return op == OP_OR ? make_test_with(graph, CC_NE, make_binary(graph, OP_AND, in[0], in[1]), 0)
                       : 0;
  case FLAG_SAMESIGN:
    if (op != OP_SETCC || !type_is(graph->engine, value_type(graph, in[0]), KIND_INT)) return 0;
    return make_test_with(graph, CC_LT, make_binary(graph, OP_XOR, in[0], in[1]), 0);
  case FLAG_NNEG:
    return op == OP_ZEXT || op == OP_UINT_TO_FP ? make_test_with(graph, CC_LT, in[0], 0) : 0;
  case FLAG_NNAN:
  case FLAG_NINF: return has_special_float(expansion, plain, flag == FLAG_NNAN);
  default: return 0;
  }
}

bool expand_flags(Expansion *expansion) {
  Graph *graph = expansion->graph;
  Node node = *graph_at(graph, expansion->node);
  unsigned flags = node.flags & ((1U << NAMED_FLAG_COUNT) - 1);
  if (!flags || node.result_count != 1 || !expansion->count) return false;
  Value plain = graph_node(graph, node.op, node.type, node.attrs, expansion->in, expansion->count);
  if (node_is_effect(graph, plain)) expansion_add_effect(expansion, plain);
  Value result = plain;
  for (; flags; flags &= flags - 1) {
    Value is_broken = breaks(expansion, plain, flags & -flags);
    if (is_broken) result = poison_if(graph, is_broken, result);
  }
  expansion->results[0] = result;
  return true;
}
