/* The dimensions of a form other than its types, and the numbering of its cases. */
#include "verify/shape.h"

#include "verify/sample.h"
#include "verify/symbolic.h"

enum { LEAST_PINNED = -16, MOST_PINNED = 128, RANDOM_PINNED = 400 };

typedef struct Shaper {
  Engine *engine;
  Shape *shape;
  Pool *pool;
} Shaper;

static uint16_t add_dimension(Shaper *shaper, DimensionKind kind, const int64_t *choices,
                              uint32_t count) {
  Dimension dimension = {kind,
                         {pool_copy(shaper->pool, choices, count * sizeof *choices), count, count}};
  vec_push(shaper->pool, &shaper->shape->dimensions, dimension);
  return (uint16_t)shaper->shape->dimensions.count;
}

#define ADD_DIMENSION(shaper, kind, ...)                                                           \
  add_dimension(shaper, kind, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

/* What kind of leaf a node needs as an operand. */
static OpId leaf_for(const Engine *engine, const Term *parent, uint32_t index) {
  const Op *op = op_info(engine, parent->op);
  if (op->instruction) {
    OpId leaf = op->instruction->ins.at[MIN(index, op->instruction->ins.count - 1)].leaf;
    return leaf ? leaf : OP_ARG;
  }
  if (!op->operands.count || op_operand_slot(op, index).type != TYPE_CHAIN) return OP_ARG;
  if (op->properties & (OP_BRANCHES | OP_ENDS_BLOCK)) return OP_EDGE;
  return op->id == OP_SETCC || op->id == OP_SELECT_CC ? OP_COND_CODE : OP_VALUE_TYPE;
}

static void find_leaves(Shaper *shaper) {
  const Form *form = shaper->shape->form;
  TermShape *terms = shaper->shape->terms;
  terms[form->root->index].leaf = OP_ARG;
  vec_each(parent, &form->pattern) {
    for (uint32_t i = 0; i < (*parent)->operand_count && (*parent)->kind == TERM_NODE; i++)
      terms[(*parent)->operands[i]->index].leaf = leaf_for(shaper->engine, *parent, i);
  }
  vec_each(term, &form->pattern)
    if ((*term)->kind == TERM_NODE) terms[(*term)->index].leaf = (*term)->op;
}

static bool reads_alignment(const Code *code) {
  vec_each(operation, &code->operations)
    if (operation->opcode == CODE_BUILTIN && !strcmp(operation->builtin->name, "align"))
      return true;
  return false;
}

/* Otherwise the least alignment stands for all, as it promises nothing. */
static bool depends_on_alignment(const Form *form) {
  vec_each(condition, &form->conditions)
    if (condition->function || (condition->code && reads_alignment(condition->code))) return true;
  vec_each(step, &form->steps)
    if ((*step)->kind == TERM_COMPUTED && reads_alignment((*step)->code)) return true;
  return false;
}

static uint16_t add_field(Shaper *shaper, DimensionKind kind, OpId op, MemoryField field) {
  Engine *engine = shaper->engine;
  bool is_indexed = op == OP_INDEXED_LOAD || op == OP_INDEXED_STORE;
  bool is_atomic = op >= OP_ATOMIC_LOAD && op <= OP_ATOMIC_CMP_SWAP;
  const MemoryAccess plain = {.align = 1,
                              .indexing = is_indexed ? INDEX_PRE : INDEX_NONE,
                              .ordering = is_atomic ? ORDER_SEQ_CST : ORDER_NONE};
  IntegerList choices = {0};
  for (uint32_t i = 0; i <= EXT_TRUNC; i++) {
    MemoryAccess access = plain;
    access.extension = is_atomic && i > EXT_ANY && i < EXT_TRUNC ? EXT_ANY : i;
    if (kind == DIMENSION_ATTRIBUTE || depends_on_alignment(shaper->shape->form))
      access.align <<= i;
    access.is_volatile = i;
    if (is_indexed && i) access.indexing = INDEX_POST;
    if (is_atomic && kind == DIMENSION_ATTRIBUTE) access.ordering = ORDER_MONOTONIC + i;
    Attr choice = attr_item(engine, memory_intern(engine, access), field);
    if (!i || choice != vec_last(&choices)) vec_push(shaper->pool, &choices, choice);
  }
  return add_dimension(shaper, kind, choices.at, choices.count);
}

static uint16_t add_attribute(Shaper *shaper, OpId op, uint32_t index) {
  Engine *engine = shaper->engine;
  if (op_info(engine, op)->properties & OP_MEMORY)
    return add_field(shaper, DIMENSION_ATTRIBUTE, op, index);
  if (op >= OP_MEMCPY && op <= OP_MEMSET)
    return add_field(shaper, DIMENSION_ATTRIBUTE, op, index ? MEMORY_VOLATILE : MEMORY_ALIGN);
  shaper->shape->gap = "an attribute may have any value";
  int64_t choices[] = {0, 1, 2, 3, 8, -1};
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    choices[i] = attr_make(engine, ATTR_INT, choices[i]);
  return add_dimension(shaper, DIMENSION_ATTRIBUTE, choices, COUNT_OF(choices));
}

static void add_attributes(Shaper *shaper, const Term *term) {
  TermShape *terms = shaper->shape->terms;
  uint16_t *fields = terms[term->index].fields;
  for (uint32_t i = 0; i < op_info(shaper->engine, term->op)->attr_names.count; i++) {
    const Term *given = term->attrs ? term->attrs[i] : NULL;
    if (given && !given->has_integer && !terms[given->index].own)
      terms[given->index].own = add_attribute(shaper, term->op, i);
    if (!given && fields && i != MEMORY_TYPE)
      fields[i] = add_field(shaper, DIMENSION_FIELD, term->op, i);
  }
}

static void pin(Shaper *shaper, const Term *term, const char *why) {
  TermShape *shape = &shaper->shape->terms[term->index];
  if (!term_is_constant(term) || term->has_integer || shape->own) return;
  IntegerList choices = {0};
  for (int64_t i = 0; i <= MOST_PINNED + RANDOM_PINNED; i++) {
    vec_push(shaper->pool, &choices, i);
    if (i && -i >= LEAST_PINNED) vec_push(shaper->pool, &choices, -i);
  }
  shape->own = add_dimension(shaper, DIMENSION_CONSTANT, choices.at, choices.count);
  shaper->shape->gap = why;
}

int64_t pinned_constant(const Engine *engine, Type type, int64_t choice) {
  if (choice <= MOST_PINNED && type_is(engine, type, KIND_INT)) return choice;
  uint64_t state = (uint64_t)choice;
  return (int64_t)edge_value(&state, engine, type);
}

static void pin_read_by(Shaper *shaper, const Code *code, const char *why) {
  for (uint32_t i = 1; i < code->operations.count; i++)
    if (code->operations.at[i].opcode == CODE_CONSTANT &&
        code->operations.at[i - 1].opcode == CODE_TERM)
      pin(shaper, code->operations.at[i - 1].term, why);
}

static bool calls_function(const Engine *engine, const Form *form) {
  vec_each(condition, &form->conditions)
    if (condition->function || (condition->code && !code_is_symbolic(engine, condition->code)))
      return true;
  vec_each(step, &form->steps) {
    if ((*step)->kind == TERM_FUNCTION) return true;
    if ((*step)->kind == TERM_COMPUTED && !code_is_symbolic(engine, (*step)->code)) return true;
  }
  return false;
}

/* A constant cannot be a variable if more than values depend on it. */
static void pin_constants(Shaper *shaper, bool pins_all) {
  Shape *shape = shaper->shape;
  const Form *form = shape->form;
  vec_each(step, &form->type_steps)
    if (step->action == TYPE_OF_WIDTH) pin_read_by(shaper, step->code, "a constant decides a type");
  vec_each(entry, &form->steps) {
    const Term *step = *entry;
    if (step->kind == TERM_COMPUTED && (!step->op || form->types[step->type].fixed == TYPE_CHAIN))
      pin_read_by(shaper, step->code, "a constant decides an attribute or a condition code");
  }
  bool calls = calls_function(shaper->engine, form);
  if (!calls && !pins_all) return;
  vec_each(term, &form->pattern) pin(shaper, *term, "a meaning needs its constants as numbers");
  if (calls) shape->gap = "it calls a Lua function";
}

static void add_term_dimensions(Shaper *shaper, const Term *term) {
  TermShape *shape = &shaper->shape->terms[term->index];
  if (term->kind == TERM_NODE) add_attributes(shaper, term);
  if (term->kind == TERM_REST) {
    shape->own = ADD_DIMENSION(shaper, DIMENSION_COUNT, 2, 1, 0, 3, 4);
    shaper->shape->gap = "it takes any number of operands";
  } else if (shape->leaf == OP_COND_CODE && !term->has_integer) {
    shape->own =
        ADD_DIMENSION(shaper, DIMENSION_COND_CODE, CC_EQ, CC_NE, CC_LT, CC_LE, CC_GT, CC_GE, CC_ULT,
                      CC_ULE, CC_UGT, CC_UGE, CC_OEQ, CC_ONE, CC_OLT, CC_OLE, CC_OGT, CC_OGE, CC_O,
                      CC_UO, CC_UEQ, CC_UNE, CC_FALSE, CC_TRUE);
  }
}

Shape shape_of_form(Engine *engine, const Form *form, unsigned options, Pool *pool) {
  Shape shape = {form, NEW_ARRAY(pool, TermShape, form->term_count)};
  Shaper shaper = {engine, &shape, pool};
  find_leaves(&shaper);
  shape_types(engine, &shape, options & SHAPE_RARE_WIDTHS, pool);
  vec_each(term, &form->pattern) add_term_dimensions(&shaper, *term);
  pin_constants(&shaper, options & SHAPE_PINNED);
  return shape;
}

static uint64_t tuple_count(const Shape *shape) {
  return shape->type_count ? shape->type_tuples.count / shape->type_count : 1;
}

uint64_t shape_case_count(const Shape *shape) {
  uint64_t count = tuple_count(shape);
  for (uint32_t i = shape->type_count; i < shape->dimensions.count; i++)
    count = MIN(count * shape->dimensions.at[i].choices.count, UINT32_MAX);
  return count;
}

void shape_case(const Shape *shape, uint64_t number, int64_t *choices) {
  uint64_t others = shape_case_count(shape) / tuple_count(shape);
  const Type *tuple =
      shape->type_tuples.at + number / others % tuple_count(shape) * shape->type_count;
  for (uint32_t i = 0; i < shape->type_count; i++) choices[i] = tuple[i];
  /* With more cases than numbers, each number stands for a random one. */
  bool is_random = shape_case_count(shape) == UINT32_MAX;
  for (uint32_t i = shape->dimensions.count; i-- > shape->type_count;) {
    IntegerList list = shape->dimensions.at[i].choices;
    choices[i] = list.at[(is_random ? next_random(&number) : number) % list.count];
    if (!is_random) number /= list.count;
  }
}
