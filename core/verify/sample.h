/* Evaluating formulas, and searching for values that make one hold. */
#ifndef RW_VERIFY_SAMPLE_H
#define RW_VERIFY_SAMPLE_H

#include "run/primitive.h"
#include "verify/logic.h"

/* A value for every variable of a graph; at first, zero. Start one with its graph. */
typedef struct Sample {
  const Graph *graph;
  VEC(Cell *) cells; /* by id; made when first needed */
} Sample;

Cell *sample_cells(Sample *sample, Value value);
/* Returns the value of a formula. */
const Cell *sample_evaluate(Sample *sample, Value formula);

typedef struct Search {
  bool is_found;      /* the sample is left holding the values */
  bool is_exhaustive; /* every value was tried */
  uint32_t hits;      /* how many of those tried met the premise */
} Search;

/* Looks for values that meet `premise` and `goal`: among all, if the variables have at most
 * `exhaustive_bits`, and else among `tries` edge and random ones, the same on every run. */
Search sample_search(Sample *sample, Value premise, Value goal, uint32_t tries,
                     uint32_t exhaustive_bits);

/* Tries the values that the sample has. If they meet both, simplifies them as a search does. */
Search sample_confirm(Sample *sample, Value premise, Value goal);

/* The next of a fixed sequence of random numbers. */
uint64_t next_random(uint64_t *state);
/* An integer of at most 64 bits, or a float, of a kind that rules tend to treat specially. */
uint64_t edge_value(uint64_t *state, const Engine *engine, Type type);

#endif
