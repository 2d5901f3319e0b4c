/* Constants of any width as text. What is written reads back to the same bits. */
#ifndef RW_TEXT_NUMBER_H
#define RW_TEXT_NUMBER_H

#include "text/scan.h"

/* Each makes a leaf of `op`. An integer may fit its type signed or unsigned. */
Value read_integer_constant(Scanner *scanner, Graph *graph, OpId op, Type type);
/* Takes a decimal for f32 and f64, and for any float its bits as `APFloat(15360)`. */
Value read_float_constant(Scanner *scanner, Graph *graph, OpId op, Type type);

/* In signed decimal; of a float, its bits. */
void write_integer_constant(Text *out, const Graph *graph, Value constant);
void write_float_constant(Text *out, const Graph *graph, Value constant);

#endif
