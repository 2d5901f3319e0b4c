#include "text/pattern.h"

#include "text/attribute.h"
#include "text/memory.h"
#include "text/number.h"
#include "text/spell.h"
#include "text/text.h"

bool node_is_literal(const Graph *graph, Value node) {
  return value_op(graph, node) != OP_EDGE && node_is_inline(graph, node);
}

/* Patterns have only finite decimals. */
static void write_float(Text *out, const Graph *graph, Value constant) {
  size_t start = out->length;
  write_float_constant(out, graph, constant);
  char *text = out->bytes + start;
  char *exponent = memchr(text, 'e', out->length - start);
  if (!exponent) {
    out->length = start;
    text_format(out, "(bitcast (i%u ", type_bits(graph->engine, value_type(graph, constant)));
    write_integer_constant(out, graph, constant);
    text_add(out, "))");
    return;
  }
  char *end = exponent;
  while (end[-1] == '0' && end[-2] != '.') end--;
  size_t length = (size_t)(out->bytes + out->length - exponent);
  if (span_is((Span){exponent, exponent + length}, "e+00")) length = 0;
  memmove(end, exponent, length);
  out->length = (size_t)(end - out->bytes) + length;
}

static void write_address(Text *out, const Graph *graph, Value address) {
  Symbol name = node_symbol(graph, address);
  const char *text = symbol_text(graph->engine, name);
  int64_t offset = node_integer(graph, address);
  bool is_local_to_thread = op_plain_twin(value_op(graph, address)) == OP_GLOBAL_TLS;
  if (offset) text_add(out, "(add ");
  if (is_local_to_thread) {
    text_add(out, "globaltlsaddr<symbol=");
    write_string(out, graph->engine, name);
    text_add_char(out, '>');
  } else if (*text && !*past_word(text) && !strstr(text, "..") && past_word(text)[-1] != '.') {
    text_format(out, "@%s", text);
  } else {
    text_add_char(out, '@');
    write_string(out, graph->engine, name);
  }
  if (offset) text_format(out, " %jd)", (intmax_t)offset);
}

void write_literal(Text *out, const Graph *graph, Value literal) {
  const Engine *engine = graph->engine;
  int64_t integer = node_integer(graph, literal);
  switch (op_plain_twin(value_op(graph, literal))) {
  case OP_CONSTANT: write_integer_constant(out, graph, literal); break;
  case OP_CONSTANT_FP: write_float(out, graph, literal); break;
  case OP_GLOBAL:
  case OP_GLOBAL_TLS: write_address(out, graph, literal); break;
  case OP_VALUE_TYPE: text_add(out, type_name(engine, (Type)integer)); break;
  case OP_REGISTER: write_symbol(out, engine, node_symbol(graph, literal)); break;
  case OP_COND_CODE:
    for (const char *c = cond_code_name((CondCode)integer); *c; c++)
      text_add_char(out, is_lower(*c) ? (char)(*c - 'a' + 'A') : *c);
    break;
  default:
    text_add(out, op_name(engine, value_op(graph, literal)));
    write_payload(out, graph, literal);
  }
}

static void open_attr(Text *out, bool *is_open, const char *name) {
  text_format(out, "%s%s=", *is_open ? ", " : "<", name);
  *is_open = true;
}

/* Adds the standard fragment for a load or a store. Returns whether it says the type in memory. */
static bool write_access_fragment(Text *out, const Engine *engine, OpId op, MemoryAccess access) {
  static const char *const modes[] = {"", "pre_", "post_"};
  static const char *const extensions[] = {"", "ext", "sext", "zext", "trunc"};
  bool is_store = op == OP_STORE || op == OP_INDEXED_STORE;
  const char *noun = !is_store ? "load" : access.extension && access.indexing ? "st" : "store";
  text_format(out, "%s%s%s", modes[access.indexing], extensions[access.extension], noun);
  if (!access.extension) return true;
  bool has_fragment = (access.type >= TYPE_I1 && access.type <= TYPE_I32) ||
                      access.type == TYPE_F32 || access.type == TYPE_F64;
  if (has_fragment) text_add(out, type_name(engine, access.type));
  return has_fragment;
}

/* What an instruction accesses, and how, is in its name. */
static bool write_access(Text *out, const Graph *graph, Value node) {
  const Engine *engine = graph->engine;
  const Op *op = value_op_info(graph, node);
  MemoryAccess access = memory_access(engine, graph_at(graph, node)->attrs);
  bool says_type =
      op->instruction || !access.type || access.type == node_accessed_type(graph, node);
  bool is_open = false;
  if (op->id >= OP_LOAD && op->id <= OP_INDEXED_STORE) {
    says_type = write_access_fragment(out, engine, op->id, access);
  } else {
    write_symbol(out, engine, op->name);
    if (access.extension && !op->instruction) {
      open_attr(out, &is_open, "ext");
      write_attr(out, engine, node_attr(graph, node, MEMORY_EXTENSION));
    }
  }
  if (!says_type) {
    open_attr(out, &is_open, "mem");
    text_add(out, type_name(engine, access.type));
  }
  const bool is_unusual[] = {[MEMORY_ALIGN] =
                                 !op->instruction &&
                                 access.align != natural_alignment(type_bytes(engine, access.type)),
                             [MEMORY_VOLATILE] = access.is_volatile,
                             [MEMORY_ORDERING] = access.ordering,
                             [MEMORY_NONTEMPORAL] = access.nontemporal};
  for (uint32_t i = MEMORY_ALIGN; i < COUNT_OF(is_unusual); i++) {
    if (!is_unusual[i] || !node_attr(graph, node, i)) continue;
    open_attr(out, &is_open, symbol_text(engine, op->attr_names.at[i]));
    write_attr(out, engine, node_attr(graph, node, i));
  }
  return write_named_attrs(out, graph, node, MEMORY_FIELDS, is_open ? ", " : "<") || is_open;
}

/* Returns the standard fragment for a comparison, or NULL. */
static const char *comparison_name(const Graph *graph, Value node) {
  if (value_op(graph, node) != OP_SETCC) return NULL;
  Value code = node_operand(graph, node, 2);
  if (value_op(graph, code) != OP_COND_CODE) return NULL;
  CondCode cc = (CondCode)node_integer(graph, code);
  bool is_constant = cc == CC_FALSE || cc == CC_TRUE || cc == CC_FALSE2 || cc == CC_TRUE2;
  return is_constant ? NULL : cond_code_name(cc);
}

uint32_t write_operator(Text *out, const Graph *graph, Value node) {
  const Op *op = value_op_info(graph, node);
  const char *comparison = comparison_name(graph, node);
  if (op->properties & OP_MEMORY) {
    if (write_access(out, graph, node)) text_add_char(out, '>');
  } else {
    text_add(out, comparison ? comparison : symbol_text(graph->engine, op->name));
    /* Patterns cannot spell a call's signature. */
    if (op->id != OP_CALL && write_named_attrs(out, graph, node, 0, "<")) text_add_char(out, '>');
  }
  write_flags(out, graph, node);
  return node_operands(graph, node).count - (comparison != NULL);
}

void write_value(Text *out, const Graph *graph, Value value, unsigned depth) {
  enum { DEEPEST = 12, MOST_OPERANDS = 16 };
  Value node = value_node(graph, value);
  OpId op = value_op(graph, node);
  if (node_is_literal(graph, node)) {
    write_literal(out, graph, node);
  } else if (op == OP_ARG && node_integer(graph, node) < graph->argument_names.count) {
    text_format(out, "$%s",
                symbol_text(graph->engine, graph->argument_names.at[node_integer(graph, node)]));
  } else if (op == OP_ARG) {
    text_format(out, "$arg%jd", (intmax_t)node_integer(graph, node));
  } else if (op == OP_EDGE) {
    text_format(out, "bb%u", edge_target(graph, node));
  } else if (!depth || op == OP_PARAM) {
    text_format(out, "$t%u", node);
  } else {
    text_add_char(out, '(');
    uint32_t count = write_operator(out, graph, node);
    for (uint32_t i = 0; i < MIN(count, MOST_OPERANDS); i++) {
      text_add_char(out, ' ');
      write_value(out, graph, node_operand(graph, node, i), MIN(depth, DEEPEST) - 1);
    }
    text_add(out, count > MOST_OPERANDS ? " ...)" : ")");
  }
  if (value != node) text_format(out, ":%u", value - node);
}
