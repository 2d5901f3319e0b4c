/* The types at which a form is checked: every way of giving its pattern's types values from a fixed
 * list, such that each node fits its operator. What the result demands is left to the matcher. */
#include "verify/shape.h"

enum { MOST_TUPLES = 1 << 16 };

typedef struct Class {
  uint32_t parent;
  Type fixed;
  unsigned kinds;
  bool is_address;
  uint16_t dimension;
} Class;

typedef struct TypeRelation {
  RelationKind kind;
  bool may_be_equal;
  uint32_t a, b; /* classes */
} TypeRelation;

typedef struct Typing {
  Engine *engine;
  Shape *shape;
  Pool *pool;
  VEC(Class) classes; /* class 0 is none */
  Map by_variable, by_slot;
  VEC(TypeRelation) relations;
  Type *tuple;
} Typing;

static uint32_t new_class(Typing *typing) {
  vec_push(typing->pool, &typing->classes, (Class){typing->classes.count, .kinds = KINDS_ANY});
  return typing->classes.count - 1;
}

static Class *find(Typing *typing, uint32_t class) {
  while (typing->classes.at[class].parent != class) class = typing->classes.at[class].parent;
  return &typing->classes.at[class];
}

/* Merges a class into the one that `*kept` holds, if it holds one yet. */
static void unite(Typing *typing, uint32_t *kept, uint32_t class) {
  Class *a = find(typing, *kept ? *kept : (*kept = class));
  Class *b = find(typing, class);
  b->parent = a->parent;
  a->kinds &= b->kinds;
  a->is_address |= b->is_address;
  if (!a->fixed) a->fixed = b->fixed;
}

static uint32_t class_of_variable(Typing *typing, TypeVariable variable) {
  uint32_t class = (uint32_t)map_get(&typing->by_variable, variable).value;
  if (class) return class;
  FormType type = typing->shape->form->types[variable];
  class = new_class(typing);
  map_entry(typing->pool, &typing->by_variable, variable)->value = class;
  find(typing, class)->fixed = type.fixed;
  if (!type.slot) return class;
  uint32_t first = (uint32_t)map_get(&typing->by_slot, type.slot).value;
  unite(typing, &first, class);
  map_entry(typing->pool, &typing->by_slot, type.slot)->value = first;
  return class;
}

/* Until the classes are numbered, a TermShape holds classes in place of dimensions. */
static TermShape *shape_of(const Typing *typing, const Term *term) {
  return &typing->shape->terms[term->index];
}

static void fit_slot(Typing *typing, uint32_t *variables, Slot slot, uint32_t class) {
  Class *root = find(typing, class);
  root->kinds &= slot.kinds;
  root->is_address |= slot.is_address;
  if (slot.type) root->fixed = slot.type;
  if (slot.variable) unite(typing, &variables[slot.variable], class);
}

static void relate(Typing *typing, RelationKind kind, bool may_be_equal, uint32_t a, uint32_t b) {
  if (a && b) vec_push(typing->pool, &typing->relations, (TypeRelation){kind, may_be_equal, a, b});
}

static void fit_access(Typing *typing, const Term *term) {
  const Term *given = term->attrs ? term->attrs[MEMORY_TYPE] : NULL;
  uint32_t in_memory = given && !given->has_integer ? shape_of(typing, given)->own : 0;
  if (!in_memory) in_memory = new_class(typing);
  if (given && given->has_integer)
    find(typing, in_memory)->fixed = (Type)attr_info(typing->engine, (Attr)given->integer).value;
  else if (given)
    shape_of(typing, given)->own = (uint16_t)in_memory;
  shape_of(typing, term)->fields = NEW_ARRAY(typing->pool, uint16_t, MEMORY_FIELDS);
  shape_of(typing, term)->fields[MEMORY_TYPE] = (uint16_t)in_memory;
  if (term->op >= GENERIC_OP_COUNT) return;
  bool stores = term->op == OP_STORE || term->op == OP_INDEXED_STORE || term->op == OP_ATOMIC_STORE;
  uint32_t value = shape_of(typing, stores ? term->operands[0] : term)->types[0];
  relate(typing, RELATION_NARROWER, true, in_memory, value);
}

static void fit_node(Typing *typing, const Term *term) {
  const Op *op = op_info(typing->engine, term->op);
  uint32_t variables[MAX_TYPE_VARIABLES] = {0};
  if (op->properties & OP_OPAQUE) return;
  for (uint32_t i = 0; i < term->operand_count && op->operands.count; i++)
    fit_slot(typing, variables, op_operand_slot(op, i),
             shape_of(typing, term->operands[i])->types[0]);
  for (uint32_t i = 0; i < term->result_count; i++)
    fit_slot(typing, variables, op_result_slot(op, i), shape_of(typing, term)->types[i]);
  vec_each(relation, &op->relations)
    relate(typing, relation->kind, false, variables[relation->a], variables[relation->b]);
  if (op->properties & OP_MEMORY) fit_access(typing, term);
  if (term->op >= OP_SEXT_INREG && term->op <= OP_ASSERT_ZEXT) {
    uint32_t inner = shape_of(typing, term->operands[1])->own;
    if (inner) find(typing, inner)->kinds &= KIND_INT;
  }
}

static void make_classes(Typing *typing, const Term *term) {
  TermShape *shape = shape_of(typing, term);
  if (term->named_type)
    shape->own = (uint16_t)class_of_variable(typing, term->named_type);
  else if (shape->leaf == OP_VALUE_TYPE && !term->has_integer)
    shape->own = (uint16_t)new_class(typing);
  if (term->kind == TERM_ATTRIBUTE) return;
  shape->types = NEW_ARRAY(typing->pool, uint16_t, MAX(term->result_count, 1));
  for (uint32_t i = 0; i < term->result_count; i++)
    shape->types[i] =
        (uint16_t)(term->kind == TERM_REST ? new_class(typing)
                                           : class_of_variable(typing, term->type + i));
}

static void constrain(Typing *typing) {
  const Form *form = typing->shape->form;
  vec_each(term, &form->pattern) make_classes(typing, *term);
  vec_each(entry, &form->pattern) {
    const Term *term = *entry;
    if (term->kind == TERM_NODE) fit_node(typing, term);
    if (term->kind != TERM_RESULT) continue;
    uint32_t class = shape_of(typing, term)->types[0];
    unite(typing, &class, shape_of(typing, term->operands[0])->types[term->integer]);
  }
  vec_each(step, &form->type_steps) {
    uint32_t class = (uint32_t)map_get(&typing->by_slot, step->a).value;
    if (class && step->action == TYPE_CHECK_KINDS) find(typing, class)->kinds &= step->kinds;
  }
}

static void offer(Typing *typing, const Class *class, IntegerList *choices, Type type) {
  vec_each(choice, choices)
    if (*choice == type) return;
  if (type != TYPE_CHAIN && type_is(typing->engine, type, class->kinds))
    vec_push(typing->pool, choices, type);
}

/* The most familiar come first, as a counterexample is taken from the first case that has one. */
static IntegerList choices_for(Typing *typing, const Class *class, bool rare_widths) {
  static const uint32_t usual[] = {32, 8, 16, 64, 4, 7, 6, 5, 3, 2, 1, 33, 65, 128};
  static const uint32_t rare[] = {9,  10, 11, 12, 13, 14, 15, 17, 24,
                                  31, 40, 48, 56, 63, 80, 96, 256};
  Engine *engine = typing->engine;
  IntegerList choices = {0};
  if (class->fixed || class->is_address) {
    vec_push(typing->pool, &choices, class->fixed ? class->fixed : engine->pointer_type);
    return choices;
  }
  for (size_t i = 0; i < COUNT_OF(usual); i++)
    offer(typing, class, &choices, type_int(engine, usual[i]));
  for (size_t i = 0; rare_widths && i < COUNT_OF(rare); i++)
    offer(typing, class, &choices, type_int(engine, rare[i]));
  Type others[] = {TYPE_F32,
                   TYPE_F64,
                   type_vector(engine, TYPE_I8, 2),
                   type_vector(engine, TYPE_I16, 2),
                   type_vector(engine, TYPE_F32, 2),
                   type_vector(engine, TYPE_F64, 2)};
  for (size_t i = 0; i < COUNT_OF(others); i++) offer(typing, class, &choices, others[i]);
  for (Type type = TYPE_F16; rare_widths && type <= TYPE_F128; type++)
    offer(typing, class, &choices, type);
  vec_each(legal, &engine->legal_types)
    if (!type_is(engine, *legal, KIND_OPAQUE)) offer(typing, class, &choices, *legal);
  vec_each(step, &typing->shape->form->type_steps)
    if (step->action == TYPE_CHECK_KINDS && step->allowed)
      vec_each(allowed, step->allowed) offer(typing, class, &choices, *allowed);
  return choices;
}

static void number_classes(Typing *typing, bool rare_widths) {
  Shape *shape = typing->shape;
  for (uint32_t i = 1; i < typing->classes.count; i++) {
    Class *class = find(typing, i);
    if (class->dimension) continue;
    vec_push(typing->pool, &shape->dimensions,
             (Dimension){DIMENSION_TYPE, choices_for(typing, class, rare_widths)});
    class->dimension = (uint16_t)++shape->type_count;
  }
  vec_each(term, &shape->form->pattern) {
    TermShape *own = shape_of(typing, *term);
    for (uint32_t i = 0; own->types && i < (*term)->result_count; i++)
      own->types[i] = find(typing, own->types[i])->dimension;
    own->own = find(typing, own->own)->dimension;
    if (own->fields) own->fields[MEMORY_TYPE] = find(typing, own->fields[MEMORY_TYPE])->dimension;
  }
  vec_each(relation, &typing->relations) {
    relation->a = find(typing, relation->a)->dimension - 1U;
    relation->b = find(typing, relation->b)->dimension - 1U;
  }
}

/* Whether the relations hold that the choice at `last` completes. */
static bool is_consistent(Typing *typing, uint32_t last) {
  Engine *engine = typing->engine;
  vec_each(relation, &typing->relations) {
    if (MAX(relation->a, relation->b) != last) continue;
    Type a = typing->tuple[relation->a];
    Type b = typing->tuple[relation->b];
    bool is_alike = type_info(engine, a)->kind == type_info(engine, b)->kind;
    if (relation->may_be_equal && a == b) continue;
    if (!is_alike && (relation->may_be_equal || relation->kind == RELATION_LIKE)) return false;
    if (!relation_holds(engine, relation->kind, a, b)) return false;
  }
  return true;
}

static void list_tuples(Typing *typing, uint32_t next) {
  Shape *shape = typing->shape;
  if (next == shape->type_count) {
    for (uint32_t i = 0; i < next; i++)
      vec_push(typing->pool, &shape->type_tuples, typing->tuple[i]);
    return;
  }
  vec_each(choice, &shape->dimensions.at[next].choices) {
    if (shape->type_tuples.count / shape->type_count == MOST_TUPLES) {
      shape->gap = "it has too many independent types";
      return;
    }
    typing->tuple[next] = (Type)*choice;
    if (is_consistent(typing, next)) list_tuples(typing, next + 1);
  }
}

void shape_types(Engine *engine, Shape *shape, bool rare_widths, Pool *pool) {
  Typing typing = {engine, shape, pool};
  new_class(&typing);
  constrain(&typing);
  number_classes(&typing, rare_widths);
  typing.tuple = NEW_ARRAY(pool, Type, shape->type_count);
  list_tuples(&typing, 0);
}
