/* The commuted and regrouped variants of a pattern. */
#include "match/choices.h"
#include "match/scope.h"

enum { MAX_VARIANTS = 4096 };

typedef struct Shaper {
  Engine *engine;
  const Form *form;
  Choices choices;
  VEC(Binding) bindings;
  bool *is_bound; /* by term */
  bool is_written, is_futile;
} Shaper;

static void bind(Shaper *shaper, Binding binding) {
  binding.is_repeat = shaper->is_bound[binding.term->index];
  shaper->is_bound[binding.term->index] = true;
  vec_push(shaper->choices.pool, &shaper->bindings, binding);
}

static void bind_pair(Shaper *shaper, const Term *parent, const Term *left, const Term *right) {
  /* Where rules run, the graph keeps constants on the right. */
  bool is_as_written = left == parent->operands[0] && right == parent->operands[1];
  shaper->is_futile |= shaper->form->rule->stage != STAGE_READ && !is_as_written &&
                       term_is_constant(left) && !term_is_constant(right);
  shaper->is_written &= is_as_written;
  bind(shaper, (Binding){left, parent, 0});
  bind(shaper, (Binding){right, parent, 1});
}

static bool can_commute(const Shaper *shaper, const Term *term) {
  return shaper->form->rule->has_variants && term->kind == TERM_NODE && term->operand_count >= 2 &&
         op_info(shaper->engine, term->op)->properties & OP_COMMUTATIVE &&
         term->operands[0] != term->operands[1] && term->operands[1]->kind != TERM_REST &&
         term->operands[0]->op != OP_REGISTER && term->operands[1]->op != OP_REGISTER;
}

/* Whether the operand is one more application of its parent's operator, and nothing else. */
static bool extends_nest(const Term *parent, const Term *operand) {
  return operand->kind == TERM_NODE && operand->op == parent->op && operand->operand_count == 2 &&
         !operand->is_named && !operand->is_shared && !operand->flags && !operand->attrs &&
         !operand->has_predicate && !operand->complexity && operand->operands[1]->kind != TERM_REST;
}

/* The inner node, if the term is a nest of exactly three operands under an associative operator. */
static const Term *inner_of_nest(const Shaper *shaper, const Term *term) {
  if (!shaper->form->rule->has_variants || term->kind != TERM_NODE || term->operand_count != 2 ||
      term->flags || term->attrs || term->complexity || term->operands[1]->kind == TERM_REST ||
      !(op_info(shaper->engine, term->op)->properties & OP_ASSOCIATIVE))
    return NULL;
  bool is_right = extends_nest(term, term->operands[1]);
  if (extends_nest(term, term->operands[0]) == is_right) return NULL;
  const Term *inner = term->operands[is_right];
  return extends_nest(term, inner->operands[0]) || extends_nest(term, inner->operands[1]) ? NULL
                                                                                          : inner;
}

static void bind_nest(Shaper *shaper, const Term *outer, const Term *inner) {
  static const uint8_t orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                       {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
  bool is_right = outer->operands[1] == inner;
  const Term *leaves[3] = {is_right ? outer->operands[0] : inner->operands[0],
                           inner->operands[!is_right],
                           is_right ? inner->operands[1] : outer->operands[1]};
  bool commutes = op_info(shaper->engine, outer->op)->properties & OP_COMMUTATIVE;
  const uint8_t *order = orders[choose(&shaper->choices, commutes ? 6 : 1)];
  is_right ^= choose(&shaper->choices, 2);
  const Term *a = leaves[order[0]];
  const Term *b = leaves[order[1]];
  const Term *c = leaves[order[2]];
  bool was_futile = shaper->is_futile;
  bind_pair(shaper, outer, is_right ? a : inner, is_right ? inner : c);
  bind_pair(shaper, inner, is_right ? b : a, is_right ? c : b);
  if (!commutes) shaper->is_futile = was_futile;
}

/* Binds the term's operands and attributes. Returns another term that this has dealt with. */
static const Term *bind_below(Shaper *shaper, const Term *term) {
  const Term *inner = inner_of_nest(shaper, term);
  if (inner) {
    bind_nest(shaper, term, inner);
    return inner;
  }
  uint32_t next = 0;
  if (can_commute(shaper, term) && choose(&shaper->choices, 2)) {
    bind_pair(shaper, term, term->operands[1], term->operands[0]);
    next = 2;
  }
  for (; next < term->operand_count; next++)
    bind(shaper, (Binding){term->operands[next], term, (uint16_t)next});
  for (uint32_t i = 0; term->attrs && i < op_info(shaper->engine, term->op)->attr_names.count; i++)
    if (term->attrs[i] && !term->attrs[i]->has_integer)
      bind(shaper, (Binding){term->attrs[i], term, (uint16_t)i, .is_attribute = true});
  return NULL;
}

/* Breadth first, so that the automaton looks near the root before it looks further. */
static void shape(Shaper *shaper, bool *is_expanded) {
  const Form *form = shaper->form;
  memset(shaper->is_bound, 0, form->term_count);
  memset(is_expanded, 0, form->term_count);
  shaper->bindings.count = 0;
  shaper->is_written = true;
  shaper->is_futile = false;
  const Term *term = form->root;
  for (uint32_t next = 0; !shaper->is_futile; term = shaper->bindings.at[next++].term) {
    const Term *inner = is_expanded[term->index] ? NULL : bind_below(shaper, term);
    is_expanded[term->index] = true;
    if (inner) is_expanded[inner->index] = true;
    if (next == shaper->bindings.count) break;
  }
}

static void add_under_roots(Engine *engine, Pool *pool, Variant variant, VariantList *variants) {
  const Definition *complex = variant.form->whole_complex;
  const Datum *roots = complex ? datum_field(complex->record, "roots") : NULL;
  if (!datum_count(roots))
    syntax_fail(engine, variant.form->root->syntax, "%s",
                complex ? "as a whole pattern this matches every node; list operators in 'roots'"
                        : "a pattern must start with an operator or a constant");
  datum_each_item(root, roots) {
    variant.root_op = op_find(engine, datum_symbol(root));
    if (!variant.root_op) datum_fail(root, "unknown operator '%s'", root->string);
    vec_push(pool, variants, variant);
  }
}

void form_add_variants(Engine *engine, Pool *pool, const Form *form, VariantList *variants) {
  Pool *scratch = pool_scratch(&engine->context);
  Shaper shaper = {engine, form, {scratch}, .is_bound = NEW_ARRAY(scratch, bool, form->term_count)};
  bool *is_expanded = NEW_ARRAY(scratch, bool, form->term_count);
  uint32_t count = 0;
  do {
    shape(&shaper, is_expanded);
    if (shaper.is_futile) continue;
    if (++count > MAX_VARIANTS)
      datum_fail(form->rule->record,
                 "this pattern can be commuted and regrouped in more than %d ways; split it, or "
                 "set 'variants = false'",
                 MAX_VARIANTS);
    Variant variant = {
        form, pool_copy(pool, shaper.bindings.at, shaper.bindings.count * sizeof(Binding)),
        shaper.bindings.count, .root_op = form->root->op, .is_written = shaper.is_written};
    if (variant.root_op)
      vec_push(pool, variants, variant);
    else
      add_under_roots(engine, pool, variant, variants);
  } while (choices_advance(&shaper.choices));
  pool_free(scratch);
}
