/* The functions that conditions can call. */
#include "match/match.h"

/* Defines a function of the arguments `a`, that has a value wherever `domain` holds. */
#define FUNCTION(name, domain, ...)                                                                \
  static bool call_##name(const Builtin *self, Match *match, const int64_t *a, int64_t *result) {  \
    (void)self, (void)match;                                                                       \
    if (!(domain)) return false;                                                                   \
    *result = (int64_t)(__VA_ARGS__);                                                              \
    return true;                                                                                   \
  }

static bool is_width(int64_t bits) {
  return bits >= 1 && bits <= 64;
}

static int64_t leading_zeros(int64_t value, int64_t bits) {
  uint64_t low = zero_extend(value, (uint32_t)bits);
  return low ? __builtin_clzll(low) - (64 - bits) : bits;
}

static uint64_t rotate_right(int64_t value, int64_t count, int64_t bits) {
  int64_t low = (int64_t)zero_extend(value, (uint32_t)bits);
  count = (count % bits + bits) % bits;
  return zero_extend(shift_left(low, -count) | shift_left(low, bits - count), (uint32_t)bits);
}

FUNCTION(is_int, true, a[1] >= 64 || (a[1] >= 1 && sign_extend(a[0], (uint32_t)a[1]) == a[0]))
FUNCTION(is_uint, true, a[1] >= 64 || (a[1] >= 0 && !((uint64_t)a[0] >> a[1])))
FUNCTION(is_pow2, true, __builtin_popcountll((uint64_t)a[0]) == 1)
FUNCTION(is_mask, true, a[0] && !((uint64_t)a[0] & ((uint64_t)a[0] + 1)))
FUNCTION(log2, true, 63 - leading_zeros(a[0], 64))
FUNCTION(popcount, true, __builtin_popcountll((uint64_t)a[0]))
FUNCTION(ctz, true, a[0] ? __builtin_ctzll((uint64_t)a[0]) : 64)
FUNCTION(clz, is_width(a[1]), leading_zeros(a[0], a[1]))
FUNCTION(rotr, is_width(a[2]), rotate_right(a[0], a[1], a[2]))
FUNCTION(rotl, is_width(a[2]), rotate_right(a[0], -(a[1] % a[2]), a[2]))
FUNCTION(sra, a[1] >= 0, a[0] >> MIN(a[1], 63))
FUNCTION(sext, a[1] >= 1, sign_extend(a[0], (uint32_t)MIN(a[1], 64)))
FUNCTION(zext, a[1] >= 0, zero_extend(a[0], (uint32_t)MIN(a[1], 64)))
FUNCTION(abs, true, a[0] < 0 ? 0 - (uint64_t)a[0] : (uint64_t)a[0])
FUNCTION(min, true, MIN(a[0], a[1]))
FUNCTION(max, true, MAX(a[0], a[1]))
FUNCTION(reciprocal, a[0] && a[1] >= 0 && a[1] < 128, ((__uint128_t)1 << a[1]) / (uint64_t)a[0])
FUNCTION(ult, true, (uint64_t)a[0] < (uint64_t)a[1])

/* The type of a value, or the one that a ValueType leaf names. */
static Type type_of(const Match *match, int64_t node) {
  if (value_op(match->graph, (Value)node) == OP_VALUE_TYPE)
    return (Type)node_integer(match->graph, (Value)node);
  return value_type(match->graph, (Value)node);
}

static uint32_t width_of(const Match *match, int64_t node) {
  return type_bits(match->engine, type_info(match->engine, type_of(match, node))->element);
}

static OpId op_of(const Match *match, int64_t node) {
  return op_plain_twin(value_op(match->graph, (Value)node));
}

static bool is_filled_with(const Match *match, Value value, int64_t bits) {
  const Graph *graph = match->graph;
  while (value_op(graph, value) == OP_BITCAST) value = node_operand(graph, value, 0);
  OpId op = value_op(graph, value);
  bool is_vector = op == OP_BUILD_VECTOR || op == OP_SPLAT_VECTOR;
  Operands lanes = is_vector ? node_operands(graph, value) : (Operands){&value, 1};
  for (uint32_t i = 0; i < lanes.count; i++) {
    OpId lane = op_of(match, lanes.at[i]);
    if ((lane != OP_CONSTANT && lane != OP_CONSTANT_FP) || graph_at(graph, lanes.at[i])->attrs ||
        sign_extend(node_integer(graph, lanes.at[i]), width_of(match, value)) != bits)
      return false;
  }
  return true;
}

static bool is_used(Match *match, Value node, int64_t result) {
  Value value = value_node(match->graph, node) + (Value)result;
  if (!match->function || match->function->uses_unknown || value >= match->uses.count) return true;
  if (match->uses.at[value]) vec_push(match->pool, &match->overused, value);
  return match->uses.at[value];
}

static bool has_result(const Match *match, Value node, int64_t result) {
  return result >= 0 &&
         result < graph_at(match->graph, value_node(match->graph, node))->result_count;
}

static bool is_access(const Match *match, int64_t node) {
  return value_op_info(match->graph, (Value)node)->properties & OP_MEMORY;
}

static MemoryAccess access_of(const Match *match, int64_t node) {
  return memory_access(match->engine, graph_at(match->graph, (Value)node)->attrs);
}

static bool is_address(const Match *match, int64_t node) {
  return match->function &&
         (op_of(match, node) == OP_GLOBAL || op_of(match, node) == OP_GLOBAL_TLS);
}

static Global global_of(const Match *match, int64_t node) {
  const Global *global =
      module_find(match->function->module, node_symbol(match->graph, (Value)node));
  return global ? *global : (Global){0};
}

static int64_t known_leading_zeros(Match *match, Value value) {
  uint32_t bits = width_of(match, value);
  return is_width(bits) ? leading_zeros((int64_t)~match_known_bits(match, value).zero, bits) : 0;
}

FUNCTION(width, true, width_of(match, a[0]))
FUNCTION(lanes, true, type_info(match->engine, type_of(match, a[0]))->lanes)
FUNCTION(one_use, true, match_has_one_use(match, (Value)a[0]))
FUNCTION(is_used, has_result(match, (Value)a[0], a[1]), is_used(match, (Value)a[0], a[1]))
FUNCTION(known_zero, width_of(match, a[0]) <= 64, match_known_bits(match, (Value)a[0]).zero)
FUNCTION(known_one, width_of(match, a[0]) <= 64, match_known_bits(match, (Value)a[0]).one)
FUNCTION(sign_bits, true, MAX(match_known_bits(match, (Value)a[0]).sign_bits, 1U))
FUNCTION(leading_zeros, true, known_leading_zeros(match, (Value)a[0]))
FUNCTION(is_constant, true,
         op_of(match, a[0]) == OP_CONSTANT || op_of(match, a[0]) == OP_CONSTANT_FP)
FUNCTION(is_all_ones, true, is_filled_with(match, (Value)a[0], -1))
FUNCTION(is_all_zeros, true, is_filled_with(match, (Value)a[0], 0))
FUNCTION(is_legal, true, type_is_legal(match->engine, type_of(match, a[0])))
FUNCTION(is_promoted, true, type_promoted(match->engine, type_of(match, a[0])) != TYPE_NONE)
FUNCTION(is_split, true, type_is_split(match->engine, type_of(match, a[0])))
FUNCTION(align, is_access(match, a[0]), access_of(match, a[0]).align)
FUNCTION(size, is_access(match, a[0]), type_bytes(match->engine, access_of(match, a[0]).type))
FUNCTION(offset, is_address(match, a[0]), node_integer(match->graph, (Value)a[0]))
FUNCTION(is_local, is_address(match, a[0]), global_of(match, a[0]).is_local)
FUNCTION(thread_model, is_address(match, a[0]), global_of(match, a[0]).thread_model)

#define INTEGER(name, parameters, ...) {#name, parameters, SORT_INTEGER, call_##name, __VA_ARGS__}
#define BOOLEAN(name, parameters, ...) {#name, parameters, SORT_BOOLEAN, call_##name, __VA_ARGS__}
#define OR_64_BITS .has_default = true, .fallback = 64

/* `unsigned(c)` is compiled to `zext(c, width(c))`. */
static const Builtin builtins[] = {
    BOOLEAN(is_int, "ii"),
    BOOLEAN(is_uint, "ii"),
    BOOLEAN(is_pow2, "i"),
    BOOLEAN(is_mask, "i"),
    INTEGER(log2, "i"),
    INTEGER(popcount, "i"),
    INTEGER(ctz, "i"),
    INTEGER(clz, "ii", OR_64_BITS),
    INTEGER(rotr, "iii", OR_64_BITS),
    INTEGER(rotl, "iii", OR_64_BITS),
    INTEGER(sra, "ii"),
    INTEGER(sext, "ii"),
    INTEGER(zext, "ii"),
    INTEGER(abs, "i"),
    INTEGER(min, "ii"),
    INTEGER(max, "ii"),
    INTEGER(reciprocal, "ii"),
    BOOLEAN(ult, "ii"),
    INTEGER(width, "n"),
    INTEGER(lanes, "n"),
    BOOLEAN(one_use, "n", .counts_uses = true),
    BOOLEAN(is_used, "ni", .counts_uses = true),
    INTEGER(known_zero, "n"),
    INTEGER(known_one, "n"),
    INTEGER(sign_bits, "n"),
    INTEGER(leading_zeros, "n"),
    BOOLEAN(is_constant, "n"),
    BOOLEAN(is_all_ones, "n"),
    BOOLEAN(is_all_zeros, "n"),
    BOOLEAN(is_legal, "n"),
    BOOLEAN(is_promoted, "n"),
    BOOLEAN(is_split, "n"),
    INTEGER(align, "n"),
    INTEGER(size, "n"),
    INTEGER(offset, "n"),
    BOOLEAN(is_local, "n"),
    INTEGER(thread_model, "n"),
};

const Builtin *builtin_find(const Engine *engine, const char *name, Suggestion *nearest) {
  const RuleSet *rules = engine->rules;
  uint32_t host_count = rules->host_builtins.count;
  for (size_t i = 0; i < host_count + COUNT_OF(builtins); i++) {
    const Builtin *builtin =
        i < host_count ? rules->host_builtins.at[i] : &builtins[i - host_count];
    if (*builtin->name == *name && !strcmp(builtin->name, name)) return builtin;
    if (nearest) suggestion_offer(nearest, builtin->name);
  }
  return NULL;
}
