/* Known bits, by one transfer function for each operator over what is known of its operands. */
#include "dag/known.h"

struct Knowledge {
  const Function *function;
  const Graph *graph;
  Pool *pool;
  VEC(KnownBits) of; /* by value; `sign_bits` is 0 until it has been worked out */
  ValueList pending;
  Value missing; /* an operand that the transfer function asked for too early */
};

static const KnownBits nothing = {.sign_bits = 1};

Knowledge *knowledge_new(const Function *function, Pool *pool) {
  Knowledge *knowledge = NEW(pool, Knowledge);
  *knowledge = (Knowledge){.function = function, .graph = &function->graph, .pool = pool};
  return knowledge;
}

static uint64_t low_mask(uint64_t count) {
  return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint32_t bit_length(uint64_t x) {
  return x ? 64 - (uint32_t)__builtin_clzll(x) : 0;
}

static uint32_t trailing_ones(uint64_t x) {
  return ~x ? (uint32_t)__builtin_ctzll(~x) : 64;
}

/* 0 for a type of which nothing can be known. */
static uint32_t tracked_bits(const Engine *engine, Type type) {
  const TypeInfo *info = type_info(engine, type);
  return info->kind == KIND_INT && info->bits <= 64 ? info->bits : 0;
}

static KnownBits exactly(uint64_t value) {
  return (KnownBits){~value, value, 1};
}

static KnownBits at_most(uint64_t limit) {
  return (KnownBits){~low_mask(bit_length(limit)), 0, 1};
}

static uint64_t largest(KnownBits a, uint32_t bits) {
  return ~a.zero & low_mask(bits);
}

static KnownBits either(KnownBits a, KnownBits b) {
  return (KnownBits){a.zero & b.zero, a.one & b.one, MIN(a.sign_bits, b.sign_bits)};
}

static KnownBits both(KnownBits a, KnownBits b) {
  return (KnownBits){a.zero | b.zero, a.one | b.one, MAX(a.sign_bits, b.sign_bits)};
}

static KnownBits inverse(KnownBits a) {
  return (KnownBits){a.one, a.zero, a.sign_bits};
}

static uint32_t fewer(uint32_t sign_bits, uint64_t lost) {
  return sign_bits > lost ? sign_bits - (uint32_t)lost : 1;
}

/* Cuts the masks to the width, and lets them and the count of sign bits improve one another. */
static KnownBits settle(KnownBits a, uint32_t bits) {
  uint64_t all = low_mask(bits);
  a.sign_bits = MIN(a.sign_bits, bits);
  uint64_t signs = all & ~low_mask(bits - a.sign_bits);
  a.zero = (a.zero & all) | (a.zero & signs ? signs : 0);
  a.one = (a.one & all) | (a.one & signs ? signs : 0);
  if (a.zero & a.one) return nothing; /* it is always poison */
  uint32_t varying = MIN(bit_length(all & ~a.zero), bit_length(all & ~a.one));
  a.sign_bits = MAX(a.sign_bits, bits - varying);
  return a;
}

/* A bit of a sum is known if the operands' bits are, and the least and greatest sums agree on the
 * carry into it. */
static KnownBits sum(KnownBits a, KnownBits b, bool carry) {
  uint64_t least = a.one + b.one + carry;
  uint64_t greatest = ~a.zero + ~b.zero + carry;
  uint64_t known = (a.zero | a.one) & (b.zero | b.one) & ~(least ^ greatest);
  return (KnownBits){~least & known, least & known, fewer(MIN(a.sign_bits, b.sign_bits), 1)};
}

static KnownBits product(KnownBits a, KnownBits b, uint32_t bits) {
  uint64_t known = low_mask(MIN(trailing_ones(a.zero | a.one), trailing_ones(b.zero | b.one)));
  uint64_t low = a.one * b.one;
  KnownBits result = {(~low & known) | low_mask(trailing_ones(a.zero) + trailing_ones(b.zero)),
                      low & known, fewer(a.sign_bits + b.sign_bits, bits + 1)};
  uint64_t limit;
  if (__builtin_mul_overflow(largest(a, bits), largest(b, bits), &limit)) return result;
  return both(result, at_most(limit));
}

static KnownBits shifted(OpId op, KnownBits a, uint32_t amount, uint32_t bits) {
  if (op == OP_SHL)
    return (KnownBits){a.zero << amount | low_mask(amount), a.one << amount,
                       fewer(a.sign_bits, amount)};
  if (op == OP_SRL) return (KnownBits){~(largest(a, bits) >> amount), a.one >> amount, 1};
  return (KnownBits){(uint64_t)(sign_extend((int64_t)a.zero, bits) >> amount),
                     (uint64_t)(sign_extend((int64_t)a.one, bits) >> amount), a.sign_bits + amount};
}

static KnownBits shift(OpId op, KnownBits a, KnownBits amount, uint32_t bits) {
  if (amount.one >= bits) return nothing;
  uint32_t least = (uint32_t)amount.one;
  KnownBits result = shifted(op, a, least, bits);
  uint32_t open = ~(amount.zero | amount.one) & low_mask(bit_length(bits - 1));
  for (uint32_t extra = open; extra; extra = (extra - 1) & open)
    if (least + extra < bits) result = either(result, shifted(op, a, least + extra, bits));
  return result;
}

static KnownBits rotate_left(KnownBits a, uint32_t amount, uint32_t bits) {
  if (!amount) return a;
  return (KnownBits){a.zero << amount | a.zero >> (bits - amount),
                     a.one << amount | a.one >> (bits - amount), 1};
}

/* Of the low `from` bits of `a`, extended to `bits`. */
static KnownBits extended(KnownBits a, Extension extension, uint32_t from, uint32_t bits) {
  if (!from) return nothing;
  if (from >= bits) return a;
  KnownBits low = {a.zero & low_mask(from), a.one & low_mask(from), 1};
  if (extension == EXT_ZERO) low.zero |= ~low_mask(from);
  if (extension == EXT_SIGN) low.sign_bits = bits - from + 1;
  return low;
}

static KnownBits of_value(Knowledge *knowledge, Value value) {
  const Graph *graph = knowledge->graph;
  if (!tracked_bits(graph->engine, value_type(graph, value))) return nothing;
  if (knowledge->of.at[value].sign_bits) return knowledge->of.at[value];
  knowledge->missing = value;
  return nothing;
}

static KnownBits of_operand(Knowledge *knowledge, Value node, uint32_t index) {
  return of_value(knowledge, node_operand(knowledge->graph, node, index));
}

static uint32_t operand_bits(const Graph *graph, Value node, uint32_t index) {
  return type_bits(graph->engine, value_type(graph, node_operand(graph, node, index)));
}

static KnownBits of_parameter(const Engine *engine, const Parameter *parameters, uint32_t count,
                              uint64_t index) {
  if (index >= count) return nothing;
  Parameter parameter = parameters[index];
  Extension extension = parameter.flags & PARAM_SEXT   ? EXT_SIGN
                        : parameter.flags & PARAM_ZEXT ? EXT_ZERO
                                                       : EXT_ANY;
  return extended(nothing, extension, tracked_bits(engine, parameter.whole),
                  type_bits(engine, parameter.type));
}

static KnownBits of_address(uint32_t align, int64_t offset) {
  uint64_t low = align ? (align & -align) - 1 : 0;
  return (KnownBits){~(uint64_t)offset & low, (uint64_t)offset & low, 1};
}

static KnownBits of_leaf(const Knowledge *knowledge, Value leaf) {
  const Function *function = knowledge->function;
  const Graph *graph = knowledge->graph;
  int64_t integer = node_integer(graph, leaf);
  switch (op_plain_twin(value_op(graph, leaf))) {
  case OP_CONSTANT: return exactly((uint64_t)integer);
  case OP_FRAME_INDEX:
    if ((uint64_t)integer >= function->slots.count) return nothing;
    return of_address(function->slots.at[integer].align, 0);
  case OP_GLOBAL: {
    /* A function's address may have low bits that say how to call it. */
    const Global *global = module_find(function->module, node_symbol(graph, leaf));
    return global && global->kind == GLOBAL_DATA ? of_address(global->align, integer) : nothing;
  }
  case OP_ARG: {
    Signature signature = signature_of(graph->engine, function->signature);
    return of_parameter(graph->engine, signature.arguments, signature.argument_count,
                        (uint64_t)integer);
  }
  default: return nothing;
  }
}

static KnownBits of_binary(Knowledge *knowledge, Value node, uint32_t bits) {
  OpId op = value_op(knowledge->graph, node);
  KnownBits a = of_operand(knowledge, node, 0);
  KnownBits b = of_operand(knowledge, node, 1);
  uint32_t common = MIN(a.sign_bits, b.sign_bits);
  uint64_t most_a = largest(a, bits);
  uint64_t most_b = largest(b, bits);
  switch (op) {
  case OP_AND: return (KnownBits){a.zero | b.zero, a.one & b.one, common};
  case OP_OR: return (KnownBits){a.zero & b.zero, a.one | b.one, common};
  case OP_XOR:
    return (KnownBits){(a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero),
                       common};
  case OP_ADD: return sum(a, b, false);
  case OP_SUB: return sum(a, inverse(b), true);
  case OP_MUL: return product(a, b, bits);
  case OP_MULHU: return at_most(low_mask(fewer(bit_length(most_a) + bit_length(most_b), bits)));
  case OP_UDIV: return at_most(most_a / MAX(b.one, 1));
  case OP_UREM: return at_most(MIN(most_a, most_b - 1));
  case OP_SDIV: return (KnownBits){.sign_bits = fewer(a.sign_bits, 1)};
  case OP_SREM: return (KnownBits){a.zero & ~low_mask(bits - 1), 0, MAX(a.sign_bits, b.sign_bits)};
  case OP_UMIN: return both(either(a, b), at_most(MIN(most_a, most_b)));
  case OP_SMAX: return both(either(a, b), (KnownBits){(a.zero | b.zero) & ~low_mask(bits - 1)});
  case OP_SMIN:
  case OP_UMAX: return either(a, b);
  default: break;
  }
  uint32_t amount_bits = operand_bits(knowledge->graph, node, 1);
  if (amount_bits > 64) return nothing;
  b.zero |= ~low_mask(amount_bits);
  if (op != OP_ROTL && op != OP_ROTR) return shift(op, a, b, bits);
  if (~(b.zero | b.one)) return nothing;
  uint32_t amount = (uint32_t)(b.one % bits);
  return rotate_left(a, op == OP_ROTL ? amount : (bits - amount) % bits, bits);
}

static KnownBits of_conversion(Knowledge *knowledge, Value node, uint32_t bits) {
  const Graph *graph = knowledge->graph;
  OpId op = value_op(graph, node);
  KnownBits a = of_operand(knowledge, node, 0);
  uint32_t from = operand_bits(graph, node, 0);
  if (op == OP_SEXT_INREG || op == OP_ASSERT_SEXT || op == OP_ASSERT_ZEXT)
    from = tracked_bits(graph->engine, (Type)node_integer(graph, node_operand(graph, node, 1)));
  switch (op) {
  case OP_TRUNC: return (KnownBits){a.zero, a.one, fewer(a.sign_bits, from - bits)};
  case OP_ZEXT: return extended(a, EXT_ZERO, from, bits);
  case OP_ANYEXT: return extended(a, EXT_ANY, from, bits);
  case OP_SEXT: return (KnownBits){a.zero, a.one, a.sign_bits + bits - from};
  case OP_SEXT_INREG: return a.sign_bits + from > bits ? a : extended(a, EXT_SIGN, from, bits);
  case OP_ASSERT_SEXT: return both(a, extended(nothing, EXT_SIGN, from, bits));
  case OP_ASSERT_ZEXT: return both(a, extended(nothing, EXT_ZERO, from, bits));
  case OP_BSWAP:
    if (bits % 8) return nothing;
    return (KnownBits){__builtin_bswap64(a.zero) >> (64 - bits),
                       __builtin_bswap64(a.one) >> (64 - bits), 1};
  case OP_BUILD_PAIR: {
    KnownBits high = of_operand(knowledge, node, 1);
    return (KnownBits){a.zero | high.zero << from, a.one | high.one << from, high.sign_bits};
  }
  default: {
    KnownBits index = of_operand(knowledge, node, 1);
    KnownBits low = {a.zero, a.one, fewer(a.sign_bits, bits)};
    if (from > 64 || !((index.zero | index.one) & 1)) return nothing;
    return index.one & 1 ? (KnownBits){a.zero >> bits, a.one >> bits, a.sign_bits} : low;
  }
  }
}

/* Of a node's results other than a plain first one. */
static KnownBits of_result(const Graph *graph, Value value, uint32_t bits) {
  const Engine *engine = graph->engine;
  Value node = value_node(graph, value);
  OpId op = value_op(graph, node);
  if (op == OP_CALL && node_attr(graph, node, 0)) {
    Signature signature = signature_of(engine, node_attr(graph, node, 0));
    return of_parameter(engine, signature.results, signature.result_count, value - node);
  }
  if (value != node) return op >= OP_SADDO && op <= OP_USUBO_CARRY ? at_most(1) : nothing;
  if (op != OP_LOAD && op != OP_INDEXED_LOAD && op != OP_ATOMIC_LOAD) return nothing;
  MemoryAccess access = memory_access(engine, graph_at(graph, node)->attrs);
  return extended(nothing, access.extension, tracked_bits(engine, access.type), bits);
}

static KnownBits transfer(Knowledge *knowledge, Value value, uint32_t bits) {
  const Graph *graph = knowledge->graph;
  if (value_op_info(graph, value)->properties & OP_LEAF) return of_leaf(knowledge, value);
  switch (value_op(graph, value)) {
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
  case OP_MULHU:
  case OP_SDIV:
  case OP_UDIV:
  case OP_SREM:
  case OP_UREM:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_SHL:
  case OP_SRL:
  case OP_SRA:
  case OP_ROTL:
  case OP_ROTR:
  case OP_SMIN:
  case OP_SMAX:
  case OP_UMIN:
  case OP_UMAX: return of_binary(knowledge, value, bits);
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_ANYEXT:
  case OP_SEXT_INREG:
  case OP_ASSERT_SEXT:
  case OP_ASSERT_ZEXT:
  case OP_BSWAP:
  case OP_BUILD_PAIR:
  case OP_EXTRACT_ELEMENT: return of_conversion(knowledge, value, bits);
  case OP_CTPOP:
  case OP_CTLZ:
  case OP_CTTZ: return at_most(bits);
  case OP_CTLZ_ZERO_UNDEF:
  case OP_CTTZ_ZERO_UNDEF: return at_most(bits - 1);
  case OP_SETCC: return at_most(1);
  case OP_SCMP:
  case OP_UCMP: return (KnownBits){.sign_bits = fewer(bits, 1)};
  case OP_SELECT: return either(of_operand(knowledge, value, 1), of_operand(knowledge, value, 2));
  case OP_SELECT_CC:
    return either(of_operand(knowledge, value, 2), of_operand(knowledge, value, 3));
  default: return of_result(graph, value, bits);
  }
}

KnownBits known_bits(Knowledge *knowledge, Value value) {
  const Graph *graph = knowledge->graph;
  if (value < knowledge->of.count && knowledge->of.at[value].sign_bits)
    return knowledge->of.at[value];
  if (!tracked_bits(graph->engine, value_type(graph, value))) return nothing;
  vec_extend(knowledge->pool, &knowledge->of, (size_t)value + 1);
  vec_push(knowledge->pool, &knowledge->pending, value);
  while (knowledge->pending.count) {
    Value next = vec_last(&knowledge->pending);
    uint32_t bits = type_bits(graph->engine, value_type(graph, next));
    knowledge->missing = 0;
    KnownBits known = transfer(knowledge, next, bits);
    if (knowledge->missing)
      vec_push(knowledge->pool, &knowledge->pending, knowledge->missing);
    else
      knowledge->of.at[vec_pop(&knowledge->pending)] = settle(known, bits);
  }
  return knowledge->of.at[value];
}
