/* Refinement: the result must be at least as defined as the pattern, and equal wherever the pattern
 * is defined. The result's arbitrary bits may be anything; the pattern's may be chosen to suit. */
#include "run/primitive.h"
#include "verify/claim.h"

typedef struct Comparison {
  Claim *claim;
  Graph *graph;
  Trace *pattern, *result;
  CheckList checks;
} Comparison;

static void fails_if(Comparison *comparison, Value condition, const char *what, Value number) {
  if (!logic_is(comparison->graph, condition, false))
    vec_push(comparison->claim->pool, &comparison->checks, (Check){condition, what, number});
}

static Value differs(Comparison *comparison, Scalar wanted, Scalar got) {
  Graph *graph = comparison->graph;
  if (wanted.bits == got.bits && wanted.poison == got.poison) return logic_truth(graph, false);
  Value is_other =
      logic_test(graph, CC_NE, as_integer(graph, wanted.bits), as_integer(graph, got.bits));
  if (comparison->pattern->rounds && float_format(value_type(graph, got.bits)).fraction_bits) {
    Value are_nans = logic_and(graph, logic_test(graph, CC_UO, wanted.bits, wanted.bits),
                               logic_test(graph, CC_UO, got.bits, got.bits));
    is_other = logic_and(graph, is_other, logic_not(graph, are_nans));
  }
  return logic_and(graph, logic_not(graph, wanted.poison), logic_or(graph, got.poison, is_other));
}

static Value values_differ(Comparison *comparison, Value wanted, Value got) {
  Graph *graph = comparison->graph;
  Value any = logic_truth(graph, false);
  for (uint32_t lane = 0; lane < type_info(graph->engine, value_type(graph, wanted))->lanes; lane++)
    any =
        logic_or(graph, any,
                 differs(comparison, trace_value(comparison->pattern, lane_of(graph, wanted, lane)),
                         trace_value(comparison->result, lane_of(graph, got, lane))));
  return any;
}

static void compare_values(Comparison *comparison) {
  Claim *claim = comparison->claim;
  for (uint32_t i = 0; i < claim->pattern.values.count; i++) {
    Value wanted = claim->pattern.values.at[i];
    Value fails = values_differ(comparison, expand(&claim->expander, wanted),
                                expand(&claim->expander, claim->result.values.at[i]));
    Value is_used = (Value)map_get(&claim->symbolic.uses, wanted).value;
    fails_if(comparison, is_used ? logic_and(claim->graph, is_used, fails) : fails,
             "the values differ", 0);
  }
}

static void check_touched(Comparison *comparison, Value address, bool is_read) {
  Graph *graph = comparison->graph;
  const Trace *pattern = comparison->pattern;
  Value is_touched = logic_truth(graph, false);
  vec_each(byte, &pattern->written)
    is_touched = logic_or(graph, is_touched, same_address(graph, byte->address, address));
  for (uint32_t i = 0; is_read && i < pattern->read.count; i++)
    is_touched = logic_or(graph, is_touched, same_address(graph, pattern->read.at[i], address));
  const char *what = is_read ? "the result reads what the pattern does not, at"
                             : "the result writes what the pattern does not, at";
  vec_push(graph->pool, &comparison->checks,
           (Check){logic_not(graph, is_touched), what, address, CHECK_ACCESS});
}

static void compare_memory(Comparison *comparison) {
  vec_each(address, &comparison->result->read) check_touched(comparison, *address, true);
  vec_each(byte, &comparison->result->written) check_touched(comparison, byte->address, false);
  vec_each(byte, &comparison->pattern->written)
    fails_if(comparison,
             differs(comparison, trace_byte(comparison->pattern, byte->address),
                     trace_byte(comparison->result, byte->address)),
             "memory is left different at", byte->address);
  fails_if(comparison, comparison->result->misaligned,
           "the result claims more alignment than it has", 0);
}

static Value address_of(Trace *trace, Value access) {
  Operands operands = node_operands(trace->world->graph, access);
  return trace_value(trace, operands.at[operands.count - 1]).bits;
}

static uint32_t size_of(const Graph *graph, Value access) {
  return type_bytes(graph->engine,
                    memory_access(graph->engine, graph_at(graph, access)->attrs).type);
}

static void compare_ordered(Comparison *comparison) {
  Graph *graph = comparison->graph;
  ValueList wanted = comparison->pattern->ordered;
  ValueList got = comparison->result->ordered;
  Value is_changed = logic_truth(graph, false);
  for (uint32_t i = 0; i < MIN(wanted.count, got.count); i++) {
    bool is_alike = value_op(graph, wanted.at[i]) == value_op(graph, got.at[i]) &&
                    size_of(graph, wanted.at[i]) == size_of(graph, got.at[i]);
    Value is_same = same_address(graph, address_of(comparison->pattern, wanted.at[i]),
                                 address_of(comparison->result, got.at[i]));
    is_changed = logic_or(graph, is_changed,
                          is_alike ? logic_not(graph, is_same) : logic_truth(graph, true));
  }
  fails_if(comparison, logic_truth(graph, got.count < wanted.count),
           "a volatile or atomic access is dropped", 0);
  fails_if(comparison, logic_truth(graph, got.count > wanted.count && wanted.count),
           "a volatile or atomic access is duplicated or cut up", 0);
  fails_if(comparison, is_changed, "a volatile or atomic access changes its size or address", 0);
}

static const char *lacks_meaning(Claim *claim, Value node) {
  const Op *op = value_op_info(claim->graph, node);
  const char *name = symbol_text(claim->engine, op->name);
  if (op->id >= GENERIC_OP_COUNT)
    return format_string(claim->pool, "no meaning is given for %s", name);
  return format_string(claim->pool, "%s is not modelled%s", name,
                       node_is_effect(claim->graph, node) ? "" : " at this type");
}

/* Returns false unless two effects do the same to operands that can be compared. */
static bool compare_effects(Comparison *comparison, Value wanted, Value got) {
  Graph *graph = comparison->graph;
  uint32_t count = node_operands(graph, wanted).count;
  if (value_op(graph, wanted) != value_op(graph, got) || node_operands(graph, got).count != count)
    return false;
  if (value_op(graph, got) >= GENERIC_OP_COUNT &&
      graph_at(graph, wanted)->attrs != graph_at(graph, got)->attrs)
    return false;
  for (uint32_t i = 0; i < count; i++) {
    Value a = node_operand(graph, wanted, i);
    Value b = node_operand(graph, got, i);
    if (value_type(graph, a) != value_type(graph, b) ||
        (value_type(graph, a) == TYPE_CHAIN && a != b))
      return false;
    if (a != b)
      fails_if(comparison, values_differ(comparison, a, b), "an effect gets other operands", 0);
  }
  return true;
}

/* What is not modelled must be done alike by both sides, with no access to memory around it. A
 * result may add fences, which only take behaviour away. */
static void compare_opaque(Comparison *comparison) {
  Claim *claim = comparison->claim;
  ValueList wanted = comparison->pattern->opaque;
  uint32_t matched = 0;
  Value odd = wanted.count && claim->world.memory.count ? wanted.at[0] : 0;
  vec_each(got, &comparison->result->opaque) {
    if (matched < wanted.count && compare_effects(comparison, wanted.at[matched], *got))
      matched++;
    else if (value_op(claim->graph, *got) != OP_ATOMIC_FENCE)
      odd = *got;
  }
  if (!odd && matched < wanted.count) odd = wanted.at[matched];
  if (odd) claim->gap = lacks_meaning(claim, odd);
}

static Comparison compare_traces(Claim *claim, Trace *pattern) {
  Graph *graph = claim->graph;
  Comparison comparison = {claim, graph, pattern, &claim->result.trace};
  trace_run(pattern, claim->pattern.expanded_effects);
  vec_each(value, &claim->pattern.values) trace_lanes(pattern, expand(&claim->expander, *value));
  fails_if(&comparison, claim->result.trace.undefined, "the result has undefined behaviour", 0);
  compare_memory(&comparison);
  compare_values(&comparison);
  fails_if(&comparison, logic_test(graph, CC_NE, pattern->exit, claim->result.trace.exit),
           "the result branches elsewhere", 0);
  compare_ordered(&comparison);
  compare_opaque(&comparison);
  return comparison;
}

static Value any_fails(Graph *graph, CheckList checks) {
  Value any = logic_truth(graph, false);
  vec_each(check, &checks) any = logic_or(graph, any, check->fails);
  return any;
}

static Value is_wrong(Comparison comparison) {
  Graph *graph = comparison.graph;
  Value is_excused = logic_or(graph, comparison.pattern->undefined, comparison.pattern->misaligned);
  return logic_and(graph, logic_not(graph, is_excused), any_fails(graph, comparison.checks));
}

/* Ways of choosing the pattern's arbitrary bits. */

static Value choose_zeros(Trace *trace, Type type) {
  *(bool *)trace->data = true;
  return graph_constant(trace->world->graph, type, 0);
}

static Value choose_ones(Trace *trace, Type type) {
  return graph_constant(trace->world->graph, type, -1);
}

static Value choose_like_result(Trace *trace, Type type) {
  Claim *claim = trace->data;
  Graph *graph = claim->graph;
  if (!claim->result.values.count) return graph_constant(graph, type, 0);
  Value first = lane_of(graph, expand(&claim->expander, claim->result.values.at[0]), 0);
  Value bits = as_integer(graph, trace_value(&claim->result.trace, first).bits);
  bits =
      logic_resize(graph, OP_SEXT, type_int(claim->engine, type_bits(claim->engine, type)), bits);
  return make_cast(graph, OP_BITCAST, type, bits);
}

static Value choose_freely(Trace *trace, Type type) {
  Claim *claim = trace->data;
  vec_push(claim->pool, &claim->choices, logic_variable(claim->graph, type));
  return vec_last(&claim->choices);
}

static void compare_with_choices(Claim *claim) {
  Graph *graph = claim->graph;
  World *world = &claim->world;
  Trace likely[] = {{world, choose_ones}, {world, choose_like_result, claim}};
  for (size_t i = 0; i < COUNT_OF(likely); i++)
    claim->wrong = logic_and(graph, claim->wrong, is_wrong(compare_traces(claim, &likely[i])));
  uint32_t bytes = world->memory.count;
  claim->wrong_if_always = is_wrong(compare_traces(claim, &(Trace){world, choose_freely, claim}));
  if (world->memory.count == bytes) return;
  claim->wrong_if_always = 0;
  claim->doubt = "an address depends on arbitrary bits";
}

/* An effect that both sides have is expanded once. */
static void expand_sides(Claim *claim) {
  Expander *expander = &claim->expander;
  Side *sides[] = {&claim->pattern, &claim->result};
  Map spans = {0};
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    vec_each(effect, &sides[i]->effects) {
      uint64_t span = map_get(&spans, *effect).value;
      if (!span) {
        span = (uint64_t)expander->effects.count << 32;
        expand(expander, *effect);
        map_entry(claim->pool, &spans, *effect)->value = span |= expander->effects.count;
      }
      for (uint32_t j = span >> 32; j < (uint32_t)span; j++)
        vec_push(claim->pool, &sides[i]->expanded_effects, expander->effects.at[j]);
    }
    vec_each(value, &sides[i]->values) expand(expander, *value);
  }
}

void claim_compare(Claim *claim) {
  Graph *graph = claim->graph;
  Expander *expander = &claim->expander;
  Value conditions = claim->symbolic.defined;
  claim->symbolic.defined = logic_truth(graph, true);
  expand_sides(claim);

  Trace *result = &claim->result.trace;
  *result = (Trace){&claim->world};
  trace_run(result, claim->result.expanded_effects);
  vec_each(value, &claim->result.values) trace_lanes(result, expand(expander, *value));
  /* A meaning whose code has no value does not say what happens. */
  Value has_meaning = trace_value(result, expand(expander, claim->symbolic.defined)).bits;
  result->undefined = logic_or(graph, result->undefined, logic_not(graph, has_meaning));

  bool has_choices = false;
  claim->pattern.trace = (Trace){&claim->world, choose_zeros, &has_choices};
  Comparison first = compare_traces(claim, &claim->pattern.trace);
  claim->wrong = is_wrong(first);
  if (has_choices) compare_with_choices(claim);
  claim->pattern.trace.choose = NULL;
  claim->pattern.trace.data = NULL;

  /* What the engine knows holds whatever the pattern's arbitrary bits are. */
  Trace facts = {&claim->world};
  trace_run(&facts, claim->pattern.expanded_effects);
  claim->applies = trace_value(&facts, expand(expander, conditions)).bits;
  vec_each(check, &claim->checks) {
    check->fails = trace_value(&facts, expand(expander, check->fails)).bits;
    check->number = trace_value(&facts, expand(expander, check->number)).bits;
  }
  Value misfits = any_fails(graph, claim->checks);
  claim->wrong = logic_or(graph, misfits, claim->wrong);
  if (claim->wrong_if_always)
    claim->wrong_if_always = logic_or(graph, misfits, claim->wrong_if_always);
  vec_each(check, &first.checks) vec_push(claim->pool, &claim->checks, *check);
  if (claim->world.unknown) claim->doubt = lacks_meaning(claim, claim->world.unknown);
}
