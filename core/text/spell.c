#include "text/spell.h"

#include "text/attribute.h"
#include "text/line.h"
#include "text/memory.h"
#include "text/number.h"

bool node_is_inline(const Graph *graph, Value node) {
  const Node *at = graph_at(graph, node);
  unsigned properties = op_info(graph->engine, at->op)->properties;
  if (properties & OP_LEAF) return at->op != OP_ARG && at->op != OP_PARAM;
  if (properties & OP_OPAQUE)
    return !at->inline_count && at->result_count == 1 && !(at->flags & NODE_EFFECT);
  return at->op == OP_EDGE;
}

Numbering number_function(const Function *function, Pool *pool) {
  const Graph *graph = &function->graph;
  Numbering numbering = {graph, function_postorder(function, NULL, pool),
                         NEW_ARRAY(pool, uint32_t, graph->nodes.count),
                         NEW_ARRAY(pool, uint32_t, function->blocks.count), .function = function};
  uint32_t count = 0;
  vec_each(node, &numbering.live)
    if (!node_is_inline(graph, *node)) numbering.nodes[*node] = ++count;
  vec_each(node, &numbering.live)
    if (!numbering.nodes[*node]) numbering.nodes[*node] = ++count;
  for (uint32_t i = 0; i < function->order.count; i++) numbering.blocks[function->order.at[i]] = i;
  return numbering;
}

/* As in LLVM, an operator that can only trap has none. */
bool node_has_chain(const Graph *graph, Value node) {
  const Node *at = graph_at(graph, node);
  if (!at->result_count) return true;
  if (!(at->flags & NODE_EFFECT) || at->flags & NODE_UNCHAINED) return false;
  return (op_info(graph->engine, at->op)->properties & OPS_EFFECT) != OP_TRAPS;
}

/* The chain goes after the values and before any glue. */
uint32_t node_chain_index(const Graph *graph, Value node) {
  if (!node_has_chain(graph, node)) return UINT32_MAX;
  uint32_t index = graph_at(graph, node)->result_count;
  while (index && value_type(graph, node + index - 1) == TYPE_GLUE) index--;
  return index;
}

void write_types(Text *out, const Graph *graph, Value node) {
  uint32_t chain = node_chain_index(graph, node);
  uint32_t count = graph_at(graph, node)->result_count + (chain != UINT32_MAX);
  for (uint32_t i = 0; i < count; i++) {
    Type type = i == chain ? TYPE_CHAIN : value_type(graph, node + i - (i > chain));
    if (i) text_add_char(out, ',');
    write_symbol(out, graph->engine, type_info(graph->engine, type)->name);
  }
}

const char *node_line_name(const Graph *graph, Value node) {
  const Op *op = value_op_info(graph, node);
  if (op->id == OP_COND_CODE) return cond_code_name((CondCode)node_integer(graph, node));
  return symbol_text(graph->engine, op->properties & OP_OPAQUE ? op->name : op->line_name);
}

void write_flags(Text *out, const Graph *graph, Value node) {
  const Node *at = graph_at(graph, node);
  for (unsigned flags = at->flags & ((1U << NAMED_FLAG_COUNT) - 1); flags; flags &= flags - 1) {
    text_add_char(out, ' ');
    text_add(out, flag_name((unsigned)__builtin_ctz(flags)));
  }
  if (!at->attrs || at->op == OP_EDGE) return;
  uint32_t index = unknown_flags_index(value_op_info(graph, node));
  write_symbol(out, graph->engine, node_text_attr(graph, node, index));
}

static void write_register_name(Text *out, const Engine *engine, Symbol name) {
  const char *text = symbol_text(engine, name);
  const char *word = text + (*text == '%' || *text == '$');
  text_add_char(out, ' ');
  if (*word && past_word(word) == text + symbol_length(engine, name))
    text_add(out, text);
  else
    write_string(out, engine, name);
}

static void write_leaf_payload(Text *out, const Graph *graph, Value leaf) {
  const Engine *engine = graph->engine;
  int64_t integer = node_integer(graph, leaf);
  switch (op_plain_twin(value_op(graph, leaf))) {
  case OP_CONSTANT:
  case OP_FRAME_INDEX:
  case OP_ARG:
    text_add_char(out, '<');
    write_integer_constant(out, graph, leaf);
    text_add_char(out, '>');
    break;
  case OP_CONSTANT_FP:
    text_add_char(out, '<');
    write_float_constant(out, graph, leaf);
    text_add_char(out, '>');
    break;
  case OP_GLOBAL:
  case OP_GLOBAL_TLS:
    text_add(out, "<ptr ");
    write_global_name(out, engine, node_symbol(graph, leaf));
    text_add(out, integer > 0 ? "> + " : "> ");
    text_add_int(out, integer);
    break;
  case OP_REGISTER: write_register_name(out, engine, node_symbol(graph, leaf)); break;
  case OP_VALUE_TYPE: text_format(out, ":%s", type_name(engine, (Type)integer)); break;
  default: break;
  }
}

static void write_shuffle_mask(Text *out, const Engine *engine, AttrList mask) {
  for (uint32_t i = 0; i < mask.count; i++) {
    int64_t lane = attr_info(engine, mask.at[i]).value;
    text_add_char(out, i ? ',' : '<');
    if (lane < 0)
      text_add_char(out, 'u');
    else
      text_add_int(out, lane);
  }
  if (mask.count) text_add_char(out, '>');
}

void write_payload(Text *out, const Graph *graph, Value node) {
  const Engine *engine = graph->engine;
  const Op *op = value_op_info(graph, node);
  if (op->properties & OP_LEAF) {
    write_leaf_payload(out, graph, node);
  } else if (op->properties & OP_OPAQUE) {
    if (op_has_payload(engine, op))
      write_symbol(out, engine, node_text_attr(graph, node, 0));
    else if (write_named_attrs(out, graph, node, 0, "<"))
      text_add_char(out, '>');
    if (op->name != op->line_name) text_add(out, OPAQUE_MARK);
  } else if (op->properties & OP_MEMORY) {
    text_add_char(out, '<');
    write_memory_operand(out, graph, node);
    write_named_attrs(out, graph, node, MEMORY_FIELDS, ", ");
    text_add_char(out, '>');
  } else if (op->id == OP_VECTOR_SHUFFLE) {
    write_shuffle_mask(out, engine, attr_items(engine, node_attr(graph, node, 0)));
  } else if (op->attr_names.count && write_named_attrs(out, graph, node, 0, "<")) {
    text_add_char(out, '>');
  }
}

/* The length of the UTF-8 character that starts here, or 0 if the bytes are not one. */
static size_t utf8_length(const char *at) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t first = (uint8_t)*at;
  if (first < 0x80) return 1;
  if (first < 0xc0 || first >= 0xf8) return 0;
  size_t length = 2U + (first >= 0xe0) + (first >= 0xf0);
  uint32_t code = first & 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((at[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (at[i] & 0x3f);
  }
  bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

void write_escaped(Text *out, const char *bytes, size_t length, void (*escape)(Text *, char)) {
  for (const char *at = bytes; at < bytes + length;) {
    size_t size = utf8_length(at);
    if (size == 1)
      escape(out, *at);
    else if (size)
      text_add_bytes(out, at, size);
    else
      text_add(out, "\xef\xbf\xbd");
    at += MAX(size, 1);
  }
}
