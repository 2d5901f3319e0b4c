/* Finds which types an expression must state. Places that signatures give one type form a class. A
 * class needs no annotation if a signature fixes it, or every default that could apply is right. */
#include "text/pattern.h"

typedef struct TypeClass {
  uint32_t parent; /* 0 for the root of a class */
  Type type;
  bool is_stated, has_default, has_wrong_default, is_derived;
} TypeClass;

typedef struct Derivation {
  RelationKind kind;
  uint32_t a, b; /* places */
} Derivation;

typedef struct Annotator {
  Annotations annotations;
  Engine *engine;
  Pool *pool;
  VEC(Derivation) derivations;
  IdList addresses;
} Annotator;

static TypeClass *class_at(const Annotations *annotations, uint32_t place) {
  TypeClass *classes = annotations->classes;
  uint32_t root = place;
  while (classes[root].parent) root = classes[root].parent;
  for (uint32_t next; place != root; place = next) {
    next = classes[place].parent;
    classes[place].parent = root;
  }
  return &classes[root];
}

uint32_t annotations_place(const Annotations *annotations, Value user, uint32_t operand) {
  Value value = node_operand(annotations->graph, user, operand);
  return node_is_literal(annotations->graph, value) ? annotations->first_use[user] + operand
                                                    : value;
}

static void fill_slot(Annotator *annotator, uint32_t *variables, Slot slot, uint32_t place,
                      Type type) {
  Annotations *annotations = &annotator->annotations;
  TypeClass *class = class_at(annotations, place);
  class->type = type;
  class->is_stated |= slot.type || type == TYPE_CHAIN;
  if (slot.is_address) vec_push(annotator->pool, &annotator->addresses, place);
  if (!slot.variable) return;
  if (!variables[slot.variable]) variables[slot.variable] = place;
  TypeClass *other = class_at(annotations, variables[slot.variable]);
  if (other == class) return;
  other->is_stated |= class->is_stated;
  class->parent = (uint32_t)(other - annotations->classes);
}

static void apply_signature(Annotator *annotator, Value node) {
  const Graph *graph = annotator->annotations.graph;
  const Op *op = value_op_info(graph, node);
  uint32_t variables[MAX_TYPE_VARIABLES] = {0};
  Operands operands = node_operands(graph, node);
  for (uint32_t i = 0; i < operands.count; i++) {
    Slot slot = op->operands.count ? op_operand_slot(op, i) : (Slot){0};
    uint32_t place = annotations_place(&annotator->annotations, node, i);
    OpId leaf = op_plain_twin(value_op(graph, operands.at[i]));
    slot.is_address |= leaf == OP_GLOBAL || leaf == OP_GLOBAL_TLS || leaf == OP_FRAME_INDEX;
    fill_slot(annotator, variables, slot, place, value_type(graph, operands.at[i]));
  }
  for (uint32_t i = 0; i < node_span(graph, node); i++)
    fill_slot(annotator, variables, op->results.count ? op_result_slot(op, i) : (Slot){0}, node + i,
              value_type(graph, node + i));
  vec_each(relation, &op->relations)
    if (variables[relation->a] && variables[relation->b])
      vec_push(annotator->pool, &annotator->derivations,
               (Derivation){relation->kind, variables[relation->a], variables[relation->b]});
}

static void offer_default(TypeClass *class, Type type) {
  class->has_default = true;
  class->has_wrong_default |= type != class->type;
}

static Type derived_type(const Annotator *annotator, const Derivation *derivation) {
  const TypeClass *a = class_at(&annotator->annotations, derivation->a);
  const TypeClass *b = class_at(&annotator->annotations, derivation->b);
  return a == b ? TYPE_NONE : relation_default(annotator->engine, derivation->kind, b->type);
}

/* A class that derives from a derived one may be part of a cycle, which falls back on i32. */
static void offer_defaults(Annotator *annotator) {
  Annotations *annotations = &annotator->annotations;
  vec_each(place, &annotator->addresses)
    offer_default(class_at(annotations, *place), annotator->engine->pointer_type);
  vec_each(derivation, &annotator->derivations)
    if (derived_type(annotator, derivation))
      class_at(annotations, derivation->a)->is_derived = true;
  vec_each(derivation, &annotator->derivations) {
    Type type = derived_type(annotator, derivation);
    TypeClass *a = class_at(annotations, derivation->a);
    TypeClass *b = class_at(annotations, derivation->b);
    if (!type) continue;
    offer_default(a, type);
    if (b->is_derived && !b->is_stated) offer_default(a, TYPE_I32);
    if (derivation->kind == RELATION_HALF) b->has_wrong_default = true; /* it works both ways */
  }
}

Annotations annotations_find(const Graph *graph, const ValueList *nodes, Pool *pool) {
  Annotator annotator = {.annotations = {graph, NEW_ARRAY(pool, uint32_t, graph->nodes.count)},
                         .engine = graph->engine,
                         .pool = pool};
  uint32_t place_count = graph->nodes.count;
  vec_each(node, nodes) {
    annotator.annotations.first_use[*node] = place_count;
    place_count += node_operands(graph, *node).count;
  }
  annotator.annotations.classes = NEW_ARRAY(pool, TypeClass, place_count);
  vec_each(node, nodes)
    if (!node_is_literal(graph, *node)) apply_signature(&annotator, *node);
  offer_defaults(&annotator);
  return annotator.annotations;
}

bool annotations_take(Annotations *annotations, uint32_t place) {
  TypeClass *class = class_at(annotations, place);
  bool is_inferred = !class->has_wrong_default && (class->has_default || class->type == TYPE_I32);
  if (class->is_stated || is_inferred) return false;
  return class->is_stated = true;
}
