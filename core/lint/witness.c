/* Making inputs that rules match. An input is written as an expression, which inference then types,
 * and the naive matcher has the last word on it. */
#include "lint/lint.h"
#include "match/explain.h"
#include "pass/pass.h"
#include "text/text.h"

enum { ATTEMPTS = 48, DRAWS = 200 };

typedef struct Writer {
  Linter *linter;
  Pool *pool;
  Text text;
  VEC(Spot *) written;
  VEC(int64_t) constants; /* that the conditions mention */
  uint32_t attempt;
  bool has_choices, is_hopeless;
} Writer;

static uint32_t below(Writer *writer, size_t limit) {
  writer->linter->random = hash_mix(writer->linter->random, limit + 1);
  return (uint32_t)((writer->linter->random >> 16) % limit);
}

static void gather_constants(Writer *writer, const Code *code) {
  vec_each(operation, &code->operations) {
    if (operation->opcode == CODE_PUSH)
      vec_push(writer->pool, &writer->constants, operation->integer);
    if (operation->opcode == CODE_APPLY && operation->definition->body->code)
      gather_constants(writer, operation->definition->body->code);
  }
}

static int64_t draw_constant(Writer *writer) {
  static const int64_t usual[] = {2,  3,  4,  5,   7,   8,    12,    15,
                                  16, 24, 31, 255, 256, 4080, 65535, 65536};
  uint32_t way = below(writer, 8);
  uint64_t value = (uint64_t)usual[below(writer, COUNT_OF(usual))];
  if (way < 3 && writer->constants.count)
    value = (uint64_t)writer->constants.at[below(writer, writer->constants.count)] +
            below(writer, 3) - 1;
  return sign_extend((int64_t)(way == 7 ? 0 - value : way == 6 ? ~value : value), 32);
}

static void write_constant(Writer *writer, const Spot *spot) {
  writer->has_choices = true;
  for (int i = 0; i < DRAWS; i++) {
    int64_t value = draw_constant(writer);
    bool is_accepted = value < -1 || value > 1 || i > DRAWS / 2; /* those make poor examples */
    vec_each(immediate, &spot->immediates)
      is_accepted = is_accepted && immediate_accepts(writer->linter->engine, *immediate, value);
    if (!is_accepted) continue;
    text_add_int(&writer->text, value);
    return;
  }
  writer->is_hopeless = true;
}

static void write_leaf(Writer *writer, const Spot *spot) {
  static const CondCode codes[] = {CC_EQ, CC_NE, CC_LT, CC_GE, CC_ULT, CC_UGT, CC_OLT};
  Engine *engine = writer->linter->engine;
  Text *text = &writer->text;
  const Term *literal = spot->literal;
  writer->has_choices |= !literal;
  switch (spot->term->op) {
  case OP_CONSTANT:
    if (literal)
      text_add_int(text, literal->integer);
    else
      write_constant(writer, spot);
    break;
  case OP_CONSTANT_FP: text_add(text, below(writer, 2) ? "0.0" : "1.0"); break;
  case OP_COND_CODE:
    for (const char *c = cond_code_name(literal ? (CondCode)literal->integer
                                                : codes[below(writer, COUNT_OF(codes))]);
         *c; c++)
      text_add_char(text, (char)(*c >= 'a' ? *c - 'a' + 'A' : *c));
    break;
  case OP_VALUE_TYPE:
    text_add(text, type_name(engine, literal            ? (Type)literal->integer
                                     : below(writer, 2) ? TYPE_I8
                                                        : TYPE_I16));
    break;
  case OP_GLOBAL: text_add(text, "@g"); break;
  case OP_UNDEF:
  case OP_POISON: text_add(text, op_name(engine, spot->term->op)); break;
  default: writer->is_hopeless = true; /* an expression cannot hold it */
  }
}

/* The first attempt leaves open types to inference, which cannot choose two different widths. */
static Type type_for(Writer *writer, const Spot *spot, const Op *parent) {
  static const Type types[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_I1};
  if (spot->type) return spot->type == TYPE_CHAIN ? TYPE_NONE : spot->type;
  bool is_free =
      !parent || (parent->relations.count && parent->relations.at[0].kind != RELATION_LIKE);
  writer->has_choices |= is_free;
  if (!is_free || !writer->attempt || below(writer, 2)) return TYPE_NONE;
  return types[below(writer, COUNT_OF(types))];
}

static void write_spot(Writer *writer, Spot *spot, const Op *parent);

static void write_operator(Writer *writer, const Spot *spot) {
  Engine *engine = writer->linter->engine;
  Text *text = &writer->text;
  const Op *op = op_info(engine, spot->term->op);
  /* `load` in an expression is a fragment, so only a shadowed operator goes by its other name. */
  bool is_shadowed = op_find(engine, op->name) != op->id;
  text_format(text, "(%s", symbol_text(engine, is_shadowed ? op->line_name : op->name));
  const char *separator = "<";
  for (uint32_t i = 0; i < op->attr_names.count; i++) {
    if (!spot->attrs[i]) continue;
    text_format(text, "%s%s=", separator, symbol_text(engine, op->attr_names.at[i]));
    write_attr(text, engine, spot->attrs[i]);
    separator = " ";
  }
  text_add(text, *separator == ' ' ? ">" : "");
  for (unsigned i = 0; i < NAMED_FLAG_COUNT; i++)
    if (spot->flags >> i & 1) text_format(text, " %s", flag_name(i));
  vec_each(operand, &spot->operands) {
    text_add_char(text, ' ');
    write_spot(writer, *operand, op);
  }
  text_add_char(text, ')');
}

static void write_name(Writer *writer, const Spot *spot) {
  if (spot->name <= 26)
    text_format(&writer->text, "$%c", 'a' + spot->name - 1);
  else
    text_format(&writer->text, "$v%u", spot->name);
}

static uint32_t count_mentions(Spot *within, const Spot *spot, unsigned depth) {
  enum { DEEPEST = 64 }; /* merging may have made a cycle */
  within = spot_find(within);
  uint32_t count = within == spot;
  for (uint32_t i = 0; count < 2 && within != spot && depth < DEEPEST && i < within->operands.count;
       i++)
    count += count_mentions(within->operands.at[i], spot, depth + 1);
  return count;
}

static void write_spot(Writer *writer, Spot *spot, const Op *parent) {
  Engine *engine = writer->linter->engine;
  spot = spot_find(spot);
  writer->is_hopeless |= spot->is_open;
  if (spot->name || writer->is_hopeless) {
    write_name(writer, spot);
    return;
  }
  vec_push(writer->pool, &writer->written, spot);
  OpId op = spot->term ? spot->term->op : OP_NONE;
  Type type = type_for(writer, spot, parent);
  bool is_cast = type && type != TYPE_I32;
  if (is_cast) text_format(&writer->text, op ? "(%s " : "%s:", type_name(engine, type));
  spot->is_open = true;
  if (op == OP_RESULT) {
    write_spot(writer, spot->operands.at[0], parent);
    text_format(&writer->text, ":%d", (int)spot->literal->integer);
  } else if (op == OP_EDGE || op_info(engine, op)->properties & OP_LEAF) {
    write_leaf(writer, spot);
  } else if (op) {
    write_operator(writer, spot);
  }
  spot->is_open = false;
  if (is_cast && op) text_add_char(&writer->text, ')');
  if (op && (writer->is_hopeless || count_mentions(writer->written.at[0], spot, 0) < 2)) return;
  vec_each(other, &writer->written) spot->name += *other == spot || (*other)->name;
  text_add(&writer->text, op ? ":" : "");
  write_name(writer, spot);
}

typedef struct Reading {
  Engine *engine;
  Witness witness;
} Reading;

static void read_witness(void *argument) {
  Reading *reading = argument;
  Witness *witness = &reading->witness;
  Module *module = witness->module = module_new(reading->engine);
  module->source = (Source){"<input>", witness->text, strlen(witness->text)};
  read_expression(module, 0);
  witness->function = module->functions.at[0];
  const Graph *graph = &witness->function->graph;
  ValueList effects = witness->function->blocks.at[0].effects;
  Operands results = node_operands(graph, vec_last(&effects));
  witness->root = results.count ? results.at[0] : effects.at[effects.count - 2];
  pool_adopt(&reading->engine->context.guard->outer->scratch, module->pool);
}

Witness witness_read(Engine *engine, const char *text) {
  Reading reading = {engine, {text}};
  return protect(&engine->context, read_witness, &reading) ? reading.witness : (Witness){0};
}

static bool all_match(Witness witness, const Variant *const *variants, uint32_t count) {
  Match match;
  match_init(&match, witness.function, variants[0]->form->rule->stage, witness.module->pool);
  match_count_uses(&match);
  for (uint32_t i = 0; i < count; i++)
    if (!match_naively(&match, variants[i], witness.root, NULL).holds) return false;
  return true;
}

Witness witness_find(Linter *linter, const Variant *const *variants, uint32_t count) {
  Engine *engine = linter->engine;
  Writer writer = {linter, pool_new(linter->pool)};
  Spot *root = spot_new(writer.pool);
  Spot **spots = NEW_ARRAY(writer.pool, Spot *, engine->rules->most_terms);
  for (uint32_t i = 0; i < count && !writer.is_hopeless; i++) {
    writer.is_hopeless = !spot_require(writer.pool, engine, root, variants[i], spots);
    vec_each(condition, &variants[i]->form->conditions)
      if (condition->code) gather_constants(&writer, condition->code);
  }
  Witness found = {0};
  linter->random = 0;
  writer.has_choices = true;
  for (; !found.text && writer.has_choices && writer.attempt < ATTEMPTS && !writer.is_hopeless;
       writer.attempt++) {
    while (writer.written.count) vec_pop(&writer.written)->name = 0;
    writer.text = (Text){.pool = writer.pool};
    writer.has_choices = false;
    write_spot(&writer, root, NULL);
    Witness witness = writer.is_hopeless ? found : witness_read(engine, text_string(&writer.text));
    if (witness.text && all_match(witness, variants, count))
      found = witness;
    else if (witness.text)
      pool_free(witness.module->pool);
  }
  if (found.text)
    found.text = found.module->source.bytes = format_string(linter->pool, "%s", found.text);
  pool_free(writer.pool);
  return found;
}

typedef struct Run {
  Module *module;
  rw_options options;
} Run;

static void run(void *argument) {
  Run *job = argument;
  run_pipeline(job->module, &job->options);
}

const char *witness_run(Witness witness, Stage first, Stage last) {
  Context *context = &witness.module->engine->context;
  witness.module->stage = first;
  Run job = {witness.module, {.skip_from = (rw_stage)((last + 1) % STAGE_COUNT)}};
  if (protect(context, run, &job)) return NULL;
  if (!context->message) fail_again(context);
  return context->message;
}
