/* Attributes and signatures as text. */
#ifndef RW_TEXT_ATTRIBUTE_H
#define RW_TEXT_ATTRIBUTE_H

#include "text/scan.h"

typedef VEC(Parameter) ParameterList;

/* `(i32, i8 zext)` */
ParameterList read_parameters(Scanner *scanner);
void write_parameters(Text *out, const Engine *engine, const Parameter *parameters, uint32_t count);

/* `(i32, i8 zext) -> (i64) variadic` */
Attr read_signature(Scanner *scanner);

/* Reads `name=value, name=value` into `attrs`, which has a place for each of the operator's. */
void read_named_attrs(Scanner *scanner, const Op *op, Attr *attrs);
/* Adds the attributes that are present from number `first` on, with `opening` before them.
 * Returns whether there was one. */
bool write_named_attrs(Text *out, const Graph *graph, Value node, uint32_t first,
                       const char *opening);

/* What a dump says that no operator declares lies in text attributes. An opaque operator's one
 * attribute is its payload. After the attributes of any operator may come one more: the unknown
 * flags, each after a space. */
static inline uint32_t unknown_flags_index(const Op *op) {
  return op->attr_names.count;
}

#define PAYLOAD_NAME "payload"

/* False for an opaque operator that an expression gave attributes of its own. */
static inline bool op_has_payload(const Engine *engine, const Op *op) {
  return op->properties & OP_OPAQUE && op->attr_names.count &&
         !strcmp(symbol_text(engine, op->attr_names.at[0]), PAYLOAD_NAME);
}

static inline Symbol node_text_attr(const Graph *graph, Value node, uint32_t index) {
  AttrInfo info = attr_info(graph->engine, node_attr(graph, node, index));
  return info.kind == ATTR_TEXT ? (Symbol)info.value : 0;
}

#endif
