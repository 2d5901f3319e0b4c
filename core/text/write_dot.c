/* `--emit dot`. Arrows run from what is made to what uses it: values are plain, chains dashed and
 * blue, glue bold and red, and jumps dotted and green. Each use of a literal is drawn apart. */
#include "text/pattern.h"
#include "text/spell.h"
#include "text/text.h"

typedef struct Drawing {
  Text *out;
  const Function *function;
  uint32_t index; /* of the function */
  Numbering numbering;
  Text label;
} Drawing;

static void escape(Text *out, char c) {
  if (c == '\n')
    text_add(out, "\\n");
  else if (c == '&')
    text_add(out, "&amp;");
  else if (c == '"' || c == '\\')
    text_format(out, "\\%c", c);
  else
    text_add_char(out, c < ' ' ? '?' : c);
}

/* Graphviz refuses very long strings. */
static void finish_label(Drawing *drawing) {
  enum { LONGEST = 400 };
  Text *label = &drawing->label;
  if (label->length > LONGEST) {
    label->length = LONGEST;
    text_add(label, "...");
  }
  text_add(drawing->out, "label=\"");
  write_escaped(drawing->out, text_string(label), label->length, escape);
  text_add_char(drawing->out, '"');
  label->length = 0;
}

static void describe(Drawing *drawing, Value node) {
  const Graph *graph = &drawing->function->graph;
  Text *label = &drawing->label;
  if (!node_is_inline(graph, node)) text_format(label, "t%u: ", drawing->numbering.nodes[node]);
  text_add(label, node_line_name(graph, node));
  write_flags(label, graph, node);
  write_payload(label, graph, node);
  text_add_char(label, '\n');
  write_types(label, graph, node);
  finish_label(drawing);
}

static void draw_operand(Drawing *drawing, Value user, uint32_t index) {
  const Graph *graph = &drawing->function->graph;
  Text *out = drawing->out;
  Value value = node_operand(graph, user, index);
  Value node = value_node(graph, value);
  uint32_t to = drawing->numbering.nodes[user];
  if (node_is_literal(graph, node)) {
    text_format(out, "    f%u_%u_%u [shape=plaintext, ", drawing->index, to, index);
    describe(drawing, node);
    text_format(out, "];\n    f%u_%u_%u", drawing->index, to, index);
  } else {
    text_format(out, "    f%u_%u", drawing->index, drawing->numbering.nodes[node]);
  }
  text_format(out, " -> f%u_%u [headlabel=\"%u\"", drawing->index, to, index);
  if (graph_at(graph, node)->result_count > 1)
    text_format(out, ", taillabel=\":%u\"", value - node);
  text_add(out, value_type(graph, value) == TYPE_GLUE ? ", style=bold, color=red];\n" : "];\n");
}

static void draw_node(Drawing *drawing, Value node) {
  const Graph *graph = &drawing->function->graph;
  uint32_t number = drawing->numbering.nodes[node];
  text_format(drawing->out, "    f%u_%u [%s", drawing->index, number,
              node_is_effect(graph, node) ? "" : "style=rounded, ");
  describe(drawing, node);
  text_add(drawing->out, "];\n");
  for (uint32_t i = 0; i < node_operands(graph, node).count; i++) draw_operand(drawing, node, i);
  if (value_op(graph, node) == OP_EDGE)
    text_format(drawing->out, "    f%u_%u -> f%u_bb%u [style=dotted, color=darkgreen];\n",
                drawing->index, number, drawing->index,
                drawing->numbering.blocks[edge_target(graph, node)]);
}

/* A block is the start of its chain. */
static void draw_block(Drawing *drawing, uint32_t id) {
  const Block *block = &drawing->function->blocks.at[id];
  Text *out = drawing->out;
  uint32_t f = drawing->index;
  uint32_t number = drawing->numbering.blocks[id];
  text_format(out, "    f%u_bb%u [shape=invhouse, ", f, number);
  text_format(&drawing->label, "bb%u", number);
  if (block->name)
    text_format(&drawing->label, "\n%s", symbol_text(drawing->function->graph.engine, block->name));
  finish_label(drawing);
  text_add(out, "];\n");
  vec_each(param, &block->params)
    text_format(out, "    f%u_bb%u -> f%u_%u;\n", f, number, f, drawing->numbering.nodes[*param]);
  text_format(out, "    f%u_bb%u", f, number);
  vec_each(effect, &block->effects) {
    if (effect != block->effects.at)
      text_format(out, "    f%u_%u", f, drawing->numbering.nodes[effect[-1]]);
    text_format(out, " -> f%u_%u [style=dashed, color=blue];\n", f,
                drawing->numbering.nodes[*effect]);
  }
}

static void draw_function(Text *out, const Function *function, uint32_t index) {
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Drawing drawing = {out, function, index, number_function(function, pool), {.pool = pool}};
  text_format(out, "  subgraph cluster_%u {\n    ", index);
  write_symbol(&drawing.label, graph->engine, function->global->name);
  finish_label(&drawing);
  text_add(out, ";\n");
  vec_each(node, &drawing.numbering.live)
    if (!node_is_literal(graph, *node)) draw_node(&drawing, *node);
  vec_each(id, &function->order) draw_block(&drawing, *id);
  text_add(out, "  }\n");
  pool_free(pool);
}

void write_dot(Text *out, const Module *module) {
  text_add(out, "digraph dag {\n  node [shape=box, fontname=monospace, fontsize=10];\n"
                "  edge [fontname=monospace, fontsize=8, arrowsize=0.5, labeldistance=1.4];\n"
                "  fontname=monospace;\n");
  for (uint32_t i = 0; i < module->functions.count; i++)
    draw_function(out, module->functions.at[i], i);
  text_add(out, "}\n");
}
