#include "verify/sample.h"

#include <math.h>

typedef struct Gate {
  Primitive primitive;
  const Cell *in[3];
  Cell *out;
} Gate;

typedef VEC(Gate) Circuit;

Cell *sample_cells(Sample *sample, Value value) {
  const Graph *graph = sample->graph;
  vec_extend(graph->pool, &sample->cells, graph->nodes.count);
  if (sample->cells.at[value]) return sample->cells.at[value];
  Cell *cells = NEW_ARRAY(graph->pool, Cell, cells_for_bits(value_bits(graph, value)));
  if (value_op(graph, value) == OP_CONSTANT || value_op(graph, value) == OP_CONSTANT_FP)
    wide_set_constant(cells, graph, value);
  return sample->cells.at[value] = cells;
}

static Circuit wire(Sample *sample, ValueList cone) {
  const Graph *graph = sample->graph;
  Circuit circuit = {0};
  vec_each(node, &cone) {
    Gate gate = {.out = sample_cells(sample, *node)};
    if (!primitive_of(graph, *node, &gate.primitive)) continue;
    for (unsigned i = 0; i < gate.primitive.arity; i++)
      gate.in[i] = sample_cells(sample, node_operand(graph, *node, i));
    vec_push(graph->pool, &circuit, gate);
  }
  return circuit;
}

static void run_circuit(Circuit circuit) {
  vec_each(gate, &circuit) {
    if (!primitive_evaluate(&gate->primitive, gate->in, 0, gate->out))
      wide_fill(gate->out, gate->primitive.bits, 0);
    gate->out->poison = false;
  }
}

const Cell *sample_evaluate(Sample *sample, Value formula) {
  run_circuit(wire(sample, logic_cone(sample->graph, &formula, 1, sample->graph->pool)));
  return sample_cells(sample, formula);
}

uint64_t next_random(uint64_t *state) {
  *state += 0x9e3779b97f4a7c15U;
  return hash_mix(hash_mix(*state >> 29, *state), 0);
}

static uint64_t edge_float(uint64_t *state, Type type) {
  static const double numbers[] = {0,      1,      0.5,    1.5,    2,      2.5,      3,  0.1,
                                   0x1p24, 0x1p31, 0x1p32, 0x1p63, 0x1p64, INFINITY, NAN};
  uint64_t choice = next_random(state);
  uint64_t sign = float_bits(type, -0.0);
  uint64_t bits = float_bits(type, numbers[(choice >> 8) % COUNT_OF(numbers)]);
  if (choice % 8 == 0) bits = next_random(state);
  if (choice % 8 == 1) bits = float_bits(type, (double)(next_random(state) % 4096) / 8);
  if (choice % 8 == 2) bits += choice & 8 ? 1 : UINT64_MAX;
  return (bits & (sign - 1)) | (choice & 16 ? sign : 0);
}

uint64_t edge_value(uint64_t *state, const Engine *engine, Type type) {
  if (float_format(type).fraction_bits) return edge_float(state, type);
  uint32_t bits = MIN(type_bits(engine, type), 64);
  uint64_t choice = next_random(state);
  uint64_t noise = next_random(state);
  uint32_t position = (uint32_t)(choice >> 8 & 0xffff) % bits;
  uint32_t length = (uint32_t)(choice >> 24 & 0xffff) % bits + 1;
  uint64_t values[] = {noise,
                       noise,
                       noise % 4,
                       noise % 2,
                       noise % (type_bits(engine, type) + 2),
                       type_bits(engine, type) - noise % 2,
                       zero_extend((int64_t)noise, length),
                       (UINT64_C(1) << position) + noise % 3 - 1,
                       UINT64_C(1) << position,
                       (UINT64_C(1) << (bits - 1)) + noise % 2,
                       zero_extend(-1, length) << position,
                       (noise & 0xff) << position};
  uint64_t value = values[(choice >> 40) % COUNT_OF(values)];
  return zero_extend((int64_t)(choice % 8 == 0   ? 0 - value
                               : choice % 8 == 1 ? ~value
                                                 : value),
                     bits);
}

/* Sets a variable to an edge value, or to one that is related to another variable's. */
static void vary(Sample *sample, ValueList variables, Value variable, uint64_t *state) {
  const Graph *graph = sample->graph;
  uint32_t bits = value_bits(graph, variable);
  Cell *cells = sample_cells(sample, variable);
  uint64_t choice = next_random(state);
  uint64_t other = sample_cells(sample, variables.at[(choice >> 32) % variables.count])->bits;
  uint64_t related[] = {other, other, ~other, 0 - other, other + 1, bits - other};
  uint64_t low = choice % 4 || bits == 1
                     ? edge_value(state, graph->engine, value_type(graph, variable))
                     : related[(choice >> 8) % COUNT_OF(related)];
  /* Most flags of one bit say that something is poison, which hides everything else. */
  if (bits == 1) low &= choice >> 16;
  wide_fill(cells, bits, choice & 4 ? 0 : 0 - (low >> 63));
  for (uint32_t i = 1; choice % 3 == 0 && i < cells_for_bits(bits); i++)
    cells[i].bits = edge_value(state, graph->engine, TYPE_I64);
  cells->bits = low;
  wide_trim(cells, bits);
}

typedef struct Searcher {
  Sample *sample;
  Circuit premise, goal;
  const Cell *meets_premise, *meets_goal;
  ValueList variables;
  Search search;
} Searcher;

/* Returns whether the premise holds. */
static bool try_values(Searcher *searcher) {
  run_circuit(searcher->premise);
  if (!searcher->meets_premise->bits) return false;
  searcher->search.hits++;
  run_circuit(searcher->goal);
  searcher->search.is_found = searcher->meets_goal->bits;
  return true;
}

static void try_all(Searcher *searcher, uint32_t bits) {
  for (uint64_t all = 0; !(all >> bits) && !searcher->search.is_found; all++) {
    uint64_t rest = all;
    vec_each(variable, &searcher->variables) {
      uint32_t width = value_bits(searcher->sample->graph, *variable);
      sample_cells(searcher->sample, *variable)->bits = zero_extend((int64_t)rest, width);
      rest >>= width;
    }
    try_values(searcher);
  }
  searcher->search.is_exhaustive = true;
}

/* Values that met the premise are mostly kept, as the next are then likely to meet it too. */
static void try_some(Searcher *searcher, uint32_t tries) {
  uint64_t state = 0;
  bool was_hit = false;
  for (uint32_t i = 0; i < 8 * tries && searcher->search.hits < tries; i++) {
    vec_each(variable, &searcher->variables)
      if (!was_hit || next_random(&state) % 2)
        vary(searcher->sample, searcher->variables, *variable, &state);
    was_hit = try_values(searcher);
    if (searcher->search.is_found) return;
  }
}

/* Makes the values that were found easier to read, by clearing whatever bits do not matter. */
static void shrink(Searcher *searcher) {
  for (uint32_t i = searcher->variables.count; i--;) {
    Value variable = searcher->variables.at[i];
    Cell *cells = sample_cells(searcher->sample, variable);
    for (uint32_t bit = value_bits(searcher->sample->graph, variable); bit--;) {
      Cell before = cells[bit / 64];
      cells[bit / 64].bits &= ~(UINT64_C(1) << bit % 64);
      if (cells[bit / 64].bits != before.bits &&
          !(try_values(searcher) && searcher->search.is_found))
        cells[bit / 64] = before;
    }
  }
  searcher->search.is_found = true;
}

static Searcher start_search(Sample *sample, Value premise, Value goal) {
  const Graph *graph = sample->graph;
  Searcher searcher = {.sample = sample,
                       .premise = wire(sample, logic_cone(graph, &premise, 1, graph->pool)),
                       .goal = wire(sample, logic_cone(graph, &goal, 1, graph->pool)),
                       .meets_premise = sample_cells(sample, premise),
                       .meets_goal = sample_cells(sample, goal)};
  ValueList cone = logic_cone(graph, (Value[]){premise, goal}, 2, graph->pool);
  vec_each(node, &cone)
    if (value_op(graph, *node) == OP_PARAM) vec_push(graph->pool, &searcher.variables, *node);
  return searcher;
}

Search sample_search(Sample *sample, Value premise, Value goal, uint32_t tries,
                     uint32_t exhaustive_bits) {
  Searcher searcher = start_search(sample, premise, goal);
  uint32_t bits = 0;
  vec_each(variable, &searcher.variables) bits += value_bits(sample->graph, *variable);
  if (bits <= exhaustive_bits)
    try_all(&searcher, bits);
  else
    try_some(&searcher, tries);
  if (searcher.search.is_found) shrink(&searcher);
  return searcher.search;
}

Search sample_confirm(Sample *sample, Value premise, Value goal) {
  Searcher searcher = start_search(sample, premise, goal);
  try_values(&searcher);
  if (searcher.search.is_found) shrink(&searcher);
  return searcher.search;
}
