/* `--emit json`, with one node, block or global to a line. */
#include "text/attribute.h"
#include "text/fields.h"
#include "text/number.h"
#include "text/spell.h"
#include "text/text.h"

typedef struct Json {
  Text *out;
  const Engine *engine;
  Text spelling; /* of what is about to become a string */
} Json;

static void escape(Text *out, char c) {
  if (c == '"' || c == '\\') text_add_char(out, '\\');
  if (c < ' ')
    text_format(out, "\\u%04x", c);
  else
    text_add_char(out, c);
}

static void add_string(Json *json, const char *bytes, size_t length) {
  text_add_char(json->out, '"');
  write_escaped(json->out, bytes, length, escape);
  text_add_char(json->out, '"');
}

static void add_word(Json *json, const char *word) {
  add_string(json, word, strlen(word));
}

static void add_symbol(Json *json, Symbol symbol) {
  add_string(json, symbol_text(json->engine, symbol), symbol_length(json->engine, symbol));
}

static void add_spelling(Json *json) {
  add_word(json, text_string(&json->spelling));
  json->spelling.length = 0;
}

/* Starts the next item of the list or object that is open. */
static void next_item(Json *json, const char *indent) {
  char last = json->out->bytes[json->out->length - 1];
  if (last != '[' && last != '{') text_add(json->out, indent ? "," : ", ");
  if (indent) text_add(json->out, indent);
}

static void add_key(Json *json, const char *key) {
  next_item(json, NULL);
  add_word(json, key);
  text_add(json->out, ": ");
}

static void open_key(Json *json, const char *key, char bracket) {
  add_key(json, key);
  text_add_char(json->out, bracket);
}

/* Many parsers round a number that a double cannot hold, so that is a string. */
static void add_integer(Json *json, int64_t value) {
  bool is_large = value > INT64_C(1) << 53 || value < -(INT64_C(1) << 53);
  if (is_large)
    text_format(json->out, "\"%jd\"", (intmax_t)value);
  else
    text_add_int(json->out, value);
}

static void add_fields(Json *json, const Field *fields, const void *record) {
  for (const Field *field = fields; field->name; field++) {
    uint64_t value = field_get(field, record);
    if (!value) continue;
    add_key(json, field->name);
    switch (field->kind) {
    case FIELD_FLAG:
    case FIELD_CHOICE: text_add(json->out, "true"); break;
    case FIELD_STRING:
    case FIELD_GLOBAL_NAME: add_symbol(json, (Symbol)value); break;
    case FIELD_TYPE: add_word(json, type_name(json->engine, (Type)value)); break;
    default: add_integer(json, (int64_t)value);
    }
  }
}

static void add_record(Json *json, const Field *fields, const void *record) {
  next_item(json, NULL);
  text_add_char(json->out, '{');
  add_fields(json, fields, record);
}

static void add_parameters(Json *json, const char *key, const Parameter *parameters,
                           uint32_t count) {
  open_key(json, key, '[');
  for (uint32_t i = 0; i < count; i++) {
    add_record(json, parameter_fields, &parameters[i]);
    add_key(json, "type");
    add_word(json, type_name(json->engine, parameters[i].type));
    text_add_char(json->out, '}');
  }
  text_add_char(json->out, ']');
}

static void add_signature(Json *json, Signature signature) {
  add_parameters(json, "arguments", signature.arguments, signature.argument_count);
  add_parameters(json, "results", signature.results, signature.result_count);
  add_fields(json, signature_fields, &signature);
}

static void add_attr(Json *json, Attr attr) {
  AttrInfo info = attr_info(json->engine, attr);
  AttrList items = attr_items(json->engine, attr);
  switch (info.kind) {
  case ATTR_INT: add_integer(json, info.value); break;
  case ATTR_WORDS:
  case ATTR_TEXT: add_symbol(json, (Symbol)info.value); break;
  case ATTR_TYPE: add_word(json, type_name(json->engine, (Type)info.value)); break;
  case ATTR_SIGNATURE:
    text_add_char(json->out, '{');
    add_signature(json, signature_of(json->engine, attr));
    text_add_char(json->out, '}');
    break;
  case ATTR_ABSENT:
  case ATTR_LIST:
    text_add_char(json->out, '[');
    for (uint32_t i = 0; i < items.count; i++) {
      next_item(json, NULL);
      add_attr(json, items.at[i]);
    }
    text_add_char(json->out, ']');
  }
}

static void add_leaf_value(Json *json, const Graph *graph, Value leaf) {
  OpId op = op_plain_twin(value_op(graph, leaf));
  int64_t integer = node_integer(graph, leaf);
  if (op == OP_UNDEF || op == OP_POISON || op == OP_PARAM || op == OP_REGISTER ||
      op == OP_COND_CODE)
    return;
  add_key(json, "value");
  if (op == OP_CONSTANT_FP)
    write_float_constant(&json->spelling, graph, leaf);
  else if (op == OP_VALUE_TYPE)
    text_add(&json->spelling, type_name(json->engine, (Type)integer));
  else if (op == OP_CONSTANT && graph_at(graph, leaf)->attrs)
    write_integer_constant(&json->spelling, graph, leaf);
  if (json->spelling.length)
    add_spelling(json);
  else
    add_integer(json, integer);
}

static void add_flags(Json *json, const Graph *graph, Value node) {
  write_flags(&json->spelling, graph, node);
  if (!json->spelling.length) return;
  open_key(json, "flags", '[');
  for (const char *flag = text_string(&json->spelling); *flag++; flag += strcspn(flag, " ")) {
    next_item(json, NULL);
    add_string(json, flag, strcspn(flag, " "));
  }
  text_add_char(json->out, ']');
  json->spelling.length = 0;
}

static void add_attrs(Json *json, const Graph *graph, Value node) {
  const Op *op = value_op_info(graph, node);
  if (!op->attr_names.count || !graph_at(graph, node)->attrs) return;
  open_key(json, "attrs", '{');
  for (uint32_t i = 0; i < op->attr_names.count; i++) {
    if (!node_attr(graph, node, i)) continue;
    add_key(json, symbol_text(json->engine, op->attr_names.at[i]));
    add_attr(json, node_attr(graph, node, i));
  }
  text_add_char(json->out, '}');
}

static void add_node(Json *json, const Numbering *numbering, Value node) {
  const Graph *graph = numbering->graph;
  next_item(json, "\n    ");
  text_format(json->out, "{\"id\": %u, \"op\": ", numbering->nodes[node]);
  add_word(json, node_line_name(graph, node));
  open_key(json, "types", '[');
  for (uint32_t i = 0; i < graph_at(graph, node)->result_count; i++) {
    next_item(json, NULL);
    add_word(json, type_name(json->engine, value_type(graph, node + i)));
  }
  text_add(json->out, "], \"operands\": [");
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) {
    Value operand = value_node(graph, operands.at[i]);
    next_item(json, NULL);
    text_format(json->out, "{\"node\": %u, \"result\": %u}", numbering->nodes[operand],
                operands.at[i] - operand);
  }
  text_add_char(json->out, ']');
  if (value_op_info(graph, node)->properties & OP_LEAF) add_leaf_value(json, graph, node);
  if (value_op(graph, node) == OP_EDGE)
    text_format(json->out, ", \"block\": %u", numbering->blocks[edge_target(graph, node)]);
  add_flags(json, graph, node);
  add_attrs(json, graph, node);
  text_add_char(json->out, '}');
}

static void add_node_ids(Json *json, const char *key, const Numbering *numbering,
                         const ValueList *nodes) {
  open_key(json, key, '[');
  vec_each(node, nodes) {
    next_item(json, NULL);
    text_add_int(json->out, numbering->nodes[*node]);
  }
  text_add_char(json->out, ']');
}

static void open_global(Json *json, const Global *global) {
  next_item(json, "\n  ");
  text_add(json->out, "{\"name\": ");
  add_symbol(json, global->name);
  add_fields(json, global_fields, global);
}

static void add_function(Json *json, const Function *function) {
  Pool *pool = pool_new(json->spelling.pool);
  Numbering numbering = number_function(function, pool);
  open_global(json, function->global);
  add_signature(json, signature_of(json->engine, function->signature));
  add_fields(json, function_fields, function);
  open_key(json, "slots", '[');
  vec_each(slot, &function->slots) {
    add_record(json, slot_fields, slot);
    text_add_char(json->out, '}');
  }
  text_add(json->out, "], \"nodes\": [");
  vec_each(node, &numbering.live) add_node(json, &numbering, *node);
  text_add(json->out, "\n  ], \"blocks\": [");
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    next_item(json, "\n    ");
    text_format(json->out, "{\"id\": %u", numbering.blocks[*id]);
    add_fields(json, block_fields, block);
    add_node_ids(json, "params", &numbering, &block->params);
    add_node_ids(json, "effects", &numbering, &block->effects);
    text_add_char(json->out, '}');
  }
  text_add(json->out, "\n  ]}");
  pool_free(pool);
}

static void add_global(Json *json, const Global *global) {
  open_global(json, global);
  add_key(json, "kind");
  add_word(json, global_keywords[global->kind]);
  open_key(json, "pieces", '[');
  vec_each(piece, &global->pieces) {
    add_record(json, piece_fields, piece);
    if (piece->bytes) {
      open_key(json, "bytes", '"');
      for (uint64_t i = 0; i < piece->size; i++) text_format(json->out, "%02x", piece->bytes[i]);
      text_add_char(json->out, '"');
    }
    text_add_char(json->out, '}');
  }
  text_add(json->out, "]}");
}

void write_json(Text *out, const Module *module) {
  Json json = {out, module->engine, {.pool = pool_scratch(&module->engine->context)}};
  text_format(out, "{\"format\": %d, \"stage\": \"%s\"", DAG_FORMAT, stage_name(module->stage));
  add_fields(&json, module_fields, module);
  open_key(&json, "initializers", '[');
  vec_each(initializer, &module->initializers) {
    add_record(&json, initializer_fields, initializer);
    text_add_char(out, '}');
  }
  text_add(out, "], \"globals\": [");
  vec_each(global, &module->globals)
    if (!(*global)->function) add_global(&json, *global);
  text_add(out, "], \"functions\": [");
  vec_each(function, &module->functions) add_function(&json, *function);
  text_add(out, "\n]}\n");
  pool_free(json.spelling.pool);
}
