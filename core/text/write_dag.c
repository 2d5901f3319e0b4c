/* `--emit dag`. Chain operands are left out, since effects are printed in their order. */
#include "text/attribute.h"
#include "text/fields.h"
#include "text/spell.h"
#include "text/text.h"

static void write_plain_operand(Text *out, const Numbering *numbering, Value value) {
  const Graph *graph = numbering->graph;
  Value node = value_node(graph, value);
  if (node_is_inline(graph, node)) {
    text_add(out, node_line_name(graph, node));
    text_add_char(out, ':');
    write_types(out, graph, node);
    write_flags(out, graph, node);
    write_payload(out, graph, node);
    return;
  }
  text_add_char(out, 't');
  text_add_int(out, numbering->nodes[node]);
  uint32_t index = value - node;
  if (value_type(graph, value) == TYPE_GLUE) index += index >= node_chain_index(graph, node);
  if (!index) return;
  text_add_char(out, ':');
  text_add_int(out, index);
}

static void write_edge(Text *out, const Numbering *numbering, Value edge) {
  Operands values = node_operands(numbering->graph, edge);
  text_add(out, "bb");
  text_add_int(out, numbering->blocks[edge_target(numbering->graph, edge)]);
  for (uint32_t i = 0; i < values.count; i++) {
    text_add(out, i ? ", " : "(");
    write_plain_operand(out, numbering, values.at[i]);
  }
  if (values.count) text_add_char(out, ')');
}

static void write_node_line(Text *out, const Numbering *numbering, Value node) {
  const Graph *graph = numbering->graph;
  text_add_char(out, 't');
  text_add_int(out, numbering->nodes[node]);
  text_add(out, ": ");
  write_types(out, graph, node);
  text_add(out, " = ");
  text_add(out, node_line_name(graph, node));
  write_flags(out, graph, node);
  write_payload(out, graph, node);
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (i) text_add_char(out, ',');
    text_add_char(out, ' ');
    if (value_op(graph, operands.at[i]) == OP_EDGE)
      write_edge(out, numbering, operands.at[i]);
    else
      write_plain_operand(out, numbering, operands.at[i]);
  }
  write_lineage(out, numbering->function, node, " ; ", "");
  text_add_char(out, '\n');
}

/* Modules. */

static void write_blocks(Text *out, const Function *function) {
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Numbering numbering = number_function(function, pool);
  uint32_t next = 0;
  vec_each(id, &function->order) {
    const Block *block = &function->blocks.at[*id];
    if (function->order.count > 1 || !fields_are_zero(block_fields, block)) {
      text_add(out, "block bb");
      text_add_int(out, numbering.blocks[*id]);
      write_fields(out, graph->engine, block_fields, block);
      text_add_char(out, '\n');
    }
    Value last = block->effects.count ? vec_last(&block->effects) : 0;
    for (Value node = 0; node != last && next < numbering.live.count;) {
      node = numbering.live.at[next++];
      if (node_is_inline(graph, node)) continue;
      text_add(out, "  ");
      write_node_line(out, &numbering, node);
    }
  }
  pool_free(pool);
}

static void write_function(Text *out, const Function *function) {
  const Engine *engine = function->graph.engine;
  text_add(out, "\nfunction ");
  write_global_name(out, engine, function->global->name);
  write_attr(out, engine, function->signature);
  write_fields(out, engine, global_fields, function->global);
  write_fields(out, engine, function_fields, function);
  text_add_char(out, '\n');
  for (uint32_t i = 0; i < function->slots.count; i++) {
    text_add(out, "  slot ");
    text_add_int(out, i);
    write_fields(out, engine, slot_fields, &function->slots.at[i]);
    text_add_char(out, '\n');
  }
  write_blocks(out, function);
}

static void write_piece(Text *out, const Engine *engine, DataPiece piece) {
  text_add(out, piece.bytes ? "  bytes" : "  address");
  write_fields(out, engine, piece_fields,
               piece.bytes ? &(DataPiece){.offset = piece.offset} : &piece);
  if (piece.bytes) {
    text_add_char(out, ' ');
    write_bytes(out, piece.bytes, piece.size);
  }
  text_add_char(out, '\n');
}

/* Of a function, only a declaration that keeps its place. */
static void write_global(Text *out, const Engine *engine, const Global *global) {
  text_add(out, global_keywords[global->function ? GLOBAL_DECLARATION : global->kind]);
  text_add_char(out, ' ');
  write_global_name(out, engine, global->name);
  if (!global->function) write_fields(out, engine, global_fields, global);
  text_add_char(out, '\n');
  vec_each(piece, &global->pieces) write_piece(out, engine, *piece);
}

/* Whether the module would be the same with no `module` line, whatever the target. */
static bool has_open_layout(const Module *module) {
  const Engine *engine = module->engine;
  Module rest = *module;
  rest.pointer_type = TYPE_NONE;
  rest.big_endian = false;
  return fields_are_zero(module_fields, &rest) && module->pointer_type == engine->pointer_type &&
         module->big_endian == engine->big_endian && module->functions.count &&
         module->globals.count == module->functions.count;
}

/* Keeps both the order of the globals and that of the functions. */
static void write_module(Text *out, const Module *module) {
  const Engine *engine = module->engine;
  if (!has_open_layout(module)) {
    text_add(out, "module");
    write_fields(out, engine, module_fields, module);
    text_add_char(out, '\n');
  }
  vec_each(initializer, &module->initializers) {
    text_add(out, "initializer");
    write_fields(out, engine, initializer_fields, initializer);
    text_add_char(out, '\n');
  }
  uint32_t written = 0;
  bool follows_function = false;
  vec_each(global, &module->globals) {
    const Function *function = (*global)->function;
    bool is_next = function && function == module->functions.at[written];
    if (follows_function && !is_next) text_add_char(out, '\n');
    if (is_next)
      write_function(out, module->functions.at[written++]);
    else
      write_global(out, engine, *global);
    follows_function = is_next;
  }
  while (written < module->functions.count) write_function(out, module->functions.at[written++]);
}

/* Bare node lines. */

static bool are_plain(const Parameter *parameters, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (parameters[i].flags | parameters[i].whole | parameters[i].align | parameters[i].size)
      return false;
  return true;
}

/* Whether node lines alone say all that there is to the module. */
static bool is_plain(const Module *module) {
  if (module->functions.count != 1 || module->initializers.count || !has_open_layout(module))
    return false;
  const Function *function = module->functions.at[0];
  if (function->order.count != 1 || function->slots.count) return false;
  const Block *block = &function->blocks.at[function->order.at[0]];
  Signature signature = signature_of(module->engine, function->signature);
  return !strcmp(symbol_text(module->engine, function->global->name), "f") &&
         fields_are_zero(global_fields, function->global) &&
         fields_are_zero(function_fields, function) && fields_are_zero(block_fields, block) &&
         fields_are_zero(signature_fields, &signature) &&
         are_plain(signature.arguments, signature.argument_count) &&
         are_plain(signature.results, signature.result_count) && block->effects.count &&
         value_op(&function->graph, vec_last(&block->effects)) == OP_RET;
}

/* Arguments that no line shows are taken to be i32, and the last is taken to have a line. */
static bool lines_imply_arguments(const Numbering *numbering, Signature signature, Pool *pool) {
  bool *is_shown = NEW_ARRAY(pool, bool, signature.argument_count);
  vec_each(node, &numbering->live) {
    if (value_op(numbering->graph, *node) != OP_ARG) continue;
    uint64_t index = (uint64_t)node_integer(numbering->graph, *node);
    if (index < signature.argument_count) is_shown[index] = true;
  }
  for (uint32_t i = 0; i < signature.argument_count; i++)
    if (!is_shown[i] &&
        (signature.arguments[i].type != TYPE_I32 || i + 1 == signature.argument_count))
      return false;
  return true;
}

/* Also finishes the header. */
static void write_plain_function(Text *out, const Function *function) {
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Numbering numbering = number_function(function, pool);
  Signature signature = signature_of(graph->engine, function->signature);
  if (!lines_imply_arguments(&numbering, signature, pool)) {
    text_add(out, ", arguments ");
    write_parameters(out, graph->engine, signature.arguments, signature.argument_count);
  }
  text_add_char(out, '\n');
  vec_each(node, &numbering.live)
    if (!node_is_inline(graph, *node)) write_node_line(out, &numbering, *node);
  pool_free(pool);
}

void write_dag(Text *out, const Module *module) {
  text_format(out, DAG_HEADER "%d, stage %s", DAG_FORMAT, stage_name(module->stage));
  if (is_plain(module)) {
    write_plain_function(out, module->functions.at[0]);
  } else {
    text_add_char(out, '\n');
    write_module(out, module);
  }
}
