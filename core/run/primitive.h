/* The primitive operators, which mirror SMT-LIB's. They take scalars and have no flags; the
 * operands of each have one type, except that `select` has an i1 condition. `setcc` yields an i1.
 */
#ifndef RW_RUN_PRIMITIVE_H
#define RW_RUN_PRIMITIVE_H

#include "dag/graph.h"
#include "run/cell.h"

enum { MAX_CELLS = MAX_INT_BITS / 64 };

/* The outcomes of a comparison, as the bits of a CondCode. */
enum { IS_EQUAL = 1, IS_GREATER = 2, IS_LESS = 4, IS_UNORDERED = 8, CODE_IS_SIGNED = 16 };

typedef struct Primitive {
  OpId op;
  Type type, from; /* of the result, and of the first operand */
  uint8_t code;    /* of a comparison */
  uint8_t arity;
  bool is_float; /* it computes with floats, rather than moves them */
  uint32_t bits, from_bits;
} Primitive;

/* Describes a node as a primitive. Returns false if it is none. Flags are not looked at. */
bool primitive_of(const Graph *graph, Value node, Primitive *primitive);
/* Returns false if the behaviour is undefined. `out` is none of the operands. */
bool primitive_evaluate(const Primitive *primitive, const Cell *const *in, uint64_t arbitrary,
                        Cell *out);

/* The parts of primitive_evaluate. They get no poison, and the first no shift or division that is
 * out of range. */
void wide_evaluate(const Primitive *primitive, const Cell *const *in, Cell *out);
void float_evaluate(const Primitive *primitive, const Cell *const *in, Cell *out);

/* Arithmetic on scalars of any width. */
void wide_fill(Cell *out, uint32_t bits, uint64_t pattern);
void wide_negate(Cell *value, uint32_t bits);
/* Clears the bits above the width. */
void wide_trim(Cell *value, uint32_t bits);
void wide_set_constant(Cell *out, const Graph *graph, Value constant);
Value constant_of_cells(Graph *graph, Type type, const Cell *cells);
/* The position of the highest set bit, plus one. */
uint32_t wide_length(const Cell *value, uint32_t bits);
/* Bits `start` to `start + 63`, with zeros beyond either end. */
uint64_t wide_window(const Cell *value, uint32_t bits, int64_t start);

static inline bool wide_bit(const Cell *value, uint32_t index) {
  return value[index / 64].bits >> index % 64 & 1;
}

/* The binary formats that fit a double. */
typedef struct FloatFormat {
  int exponent_bits, fraction_bits; /* both 0 for any other type */
} FloatFormat;

FloatFormat float_format(Type type);
double float_value(Type type, uint64_t bits);
/* Rounds to nearest. Every NaN becomes the positive quiet one. */
uint64_t float_bits(Type type, double value);

#endif
