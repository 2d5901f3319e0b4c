/* `--emit expr`. A node that is used again is named where it first appears, so the text is as long
 * as the graph is large. */
#include "text/pattern.h"
#include "text/spell.h"
#include "text/text.h"

/* A node whose operands are being written. */
typedef struct Open {
  Value value;
  uint32_t next, count;
  bool is_annotated;
} Open;

typedef struct Writer {
  Text *out;
  const Function *function;
  const Graph *graph;
  Pool *pool;
  Numbering numbering;
  Annotations annotations;
  uint32_t *uses;  /* by node */
  uint32_t *names; /* by node: the number in its name, once it has one */
  uint32_t name_count;
  Text prefix; /* of those names */
  VEC(Open) stack;
} Writer;

static void choose_prefix(Writer *writer) {
  size_t longest = 0; /* the run of t's that starts an argument's name */
  vec_each(name, &writer->function->graph.argument_names) {
    const char *text = symbol_text(writer->graph->engine, *name);
    size_t run = strspn(text, "t");
    if (is_digit(text[run])) longest = MAX(longest, run);
  }
  writer->prefix = (Text){.pool = writer->pool};
  text_add_char(&writer->prefix, '$');
  for (size_t i = 0; i <= longest; i++) text_add_char(&writer->prefix, 't');
}

static void write_name(Writer *writer, Value node) {
  const Function *function = writer->function;
  if (value_op(writer->graph, node) == OP_ARG) {
    uint32_t index = (uint32_t)node_integer(writer->graph, node);
    if (index < function->graph.argument_names.count)
      text_format(writer->out, "$%s",
                  symbol_text(writer->graph->engine, function->graph.argument_names.at[index]));
    else
      text_format(writer->out, "$arg%u", index);
    return;
  }
  if (!writer->names[node]) writer->names[node] = ++writer->name_count;
  text_add(writer->out, text_string(&writer->prefix));
  text_add_int(writer->out, writer->names[node]);
}

static void finish_value(Writer *writer, Value value, bool is_annotated) {
  Value node = value_node(writer->graph, value);
  if (value != node) text_format(writer->out, ":%u", value - node);
  if (is_annotated) text_add_char(writer->out, ')');
}

/* Writes all of a leaf or a name. Of any other value, writes the start and leaves it open. */
static void start_value(Writer *writer, Value value, uint32_t place) {
  Text *out = writer->out;
  const Graph *graph = writer->graph;
  Value node = value_node(graph, value);
  OpId op = value_op(graph, node);
  bool is_named = op == OP_ARG || op == OP_PARAM || writer->names[node];
  bool is_annotated = annotations_take(&writer->annotations, place);
  bool is_wrapped = is_annotated && !(is_named && value == node);
  if (is_annotated)
    text_format(out,
                is_wrapped ? "(%s " : "%s:", type_name(graph->engine, value_type(graph, value)));
  if (is_named) {
    write_name(writer, node);
  } else if (node_is_literal(graph, node)) {
    write_literal(out, graph, node);
  } else {
    Open open = {value, 0, node_operands(graph, node).count, is_wrapped};
    text_add_char(out, '(');
    if (op == OP_EDGE)
      text_format(out, "bb%u", writer->numbering.blocks[edge_target(graph, node)]);
    else
      open.count = write_operator(out, graph, node);
    vec_push(writer->pool, &writer->stack, open);
    return;
  }
  finish_value(writer, value, is_wrapped);
}

static void write_tree(Writer *writer, Value root, uint32_t place) {
  const Graph *graph = writer->graph;
  start_value(writer, root, place);
  while (writer->stack.count) {
    Open *open = &vec_last(&writer->stack);
    Value node = value_node(graph, open->value);
    if (open->next < open->count) {
      uint32_t index = open->next++;
      text_add_char(writer->out, ' ');
      start_value(writer, node_operand(graph, node, index),
                  annotations_place(&writer->annotations, node, index));
      continue;
    }
    text_add_char(writer->out, ')');
    if (writer->uses[node] > 1) {
      text_add_char(writer->out, ':');
      write_name(writer, node);
    }
    finish_value(writer, open->value, open->is_annotated);
    writer->stack.count--;
  }
}

/* Whether the `ret` can go without saying: it returns nothing, one value or all of one node's. */
static bool is_implied_return(const Graph *graph, const Block *block) {
  Value ret = vec_last(&block->effects);
  Operands values = node_operands(graph, ret);
  if (value_op(graph, ret) != OP_RET) return false;
  if (!values.count)
    return block->effects.count > 1 &&
           !graph_at(graph, block->effects.at[block->effects.count - 2])->result_count;
  for (uint32_t i = 1; i < values.count; i++)
    if (values.at[i] != values.at[0] + i) return false;
  return values.count == 1 || values.count == graph_at(graph, values.at[0])->result_count;
}

/* Whether writing the value of the block puts its effects in an order that is as good as theirs. */
static bool effects_are_implied(const Writer *writer, const Block *block) {
  const Graph *graph = writer->graph;
  Value ret = vec_last(&block->effects);
  uint32_t count = block->effects.count - 1;
  if (count && !node_operands(graph, ret).count && is_implied_return(graph, block))
    count--;
  else if (count == 1 && writer->uses[block->effects.at[0]])
    return true;
  for (uint32_t i = 0; i < count; i++)
    if (node_is_essential(graph, block->effects.at[i]) || !writer->uses[block->effects.at[i]])
      return false;
  return true;
}

static void write_single_block(Writer *writer, const Block *block) {
  const Graph *graph = writer->graph;
  Value ret = vec_last(&block->effects);
  Operands values = node_operands(graph, ret);
  uint32_t before = block->effects.count - 1;
  Value root = ret;
  uint32_t place = ret;
  if (is_implied_return(graph, block)) {
    root = values.count ? values.at[0] : block->effects.at[--before];
    place = values.count ? annotations_place(&writer->annotations, ret, 0) : root;
    if (values.count) writer->uses[value_node(graph, root)] -= values.count - 1;
  }
  if (effects_are_implied(writer, block)) before = 0;
  if (before) text_add(writer->out, "(seq ");
  for (uint32_t i = 0; i < before; i++) writer->uses[block->effects.at[i]]++;
  for (uint32_t i = 0; i < before; i++) {
    write_tree(writer, block->effects.at[i], block->effects.at[i]);
    text_add(writer->out, "\n     ");
  }
  write_tree(writer, root, place);
  text_add(writer->out, before ? ")\n" : "\n");
}

static void write_block(Writer *writer, uint32_t id) {
  const Block *block = &writer->function->blocks.at[id];
  text_format(writer->out, "bb%u", writer->numbering.blocks[id]);
  vec_each(param, &block->params) {
    text_add_char(writer->out, ' ');
    write_tree(writer, *param, *param);
  }
  text_add(writer->out, ":\n");
  vec_each(effect, &block->effects) {
    writer->uses[*effect]++;
    text_add(writer->out, "  ");
    write_tree(writer, *effect, *effect);
    text_add_char(writer->out, '\n');
  }
}

static void write_function(Text *out, const Function *function) {
  const Graph *graph = &function->graph;
  Pool *pool = pool_scratch(&graph->engine->context);
  Writer writer = {.out = out,
                   .function = function,
                   .graph = graph,
                   .pool = pool,
                   .numbering = number_function(function, pool),
                   .uses = NEW_ARRAY(pool, uint32_t, graph->nodes.count),
                   .names = NEW_ARRAY(pool, uint32_t, graph->nodes.count)};
  writer.annotations = annotations_find(graph, &writer.numbering.live, pool);
  choose_prefix(&writer);
  vec_each(node, &writer.numbering.live) {
    Operands operands = node_operands(graph, *node);
    for (uint32_t i = 0; i < operands.count; i++) writer.uses[value_node(graph, operands.at[i])]++;
  }
  const Block *entry = &function->blocks.at[function->order.at[0]];
  if (function->order.count == 1 && entry->effects.count)
    write_single_block(&writer, entry);
  else
    vec_each(id, &function->order) write_block(&writer, *id);
  pool_free(pool);
}

void write_expression(Text *out, const Module *module) {
  vec_each(function, &module->functions) {
    if (module->functions.count > 1) {
      text_add(out, function == module->functions.at ? "; " : "\n; ");
      write_global_name(out, module->engine, (*function)->global->name);
      text_add_char(out, '\n');
    }
    write_function(out, *function);
  }
}
