/* Operator signatures: reading them, and the relations between types that they state.
 *
 *   signature := slots "->" slots [";" relation {"," relation}]
 *   slot      := (type | variable [":" kinds] | kinds) ["..."]
 *   relation  := name "(" variable "," variable ")" */
#include <ctype.h>

#include "dag/op.h"

static const struct {
  const char *name, *words;
  unsigned kinds;
} kind_sets[] = {
    {"int", "an integer", KIND_INT},
    {"float", "a float", KIND_FLOAT},
    {"vector", "a vector", KINDS_VECTOR},
    {"scalar", "a scalar", KIND_INT | KIND_FLOAT},
    {"ints", "an integer or a vector of them", KIND_INT | KIND_INT_VECTOR},
    {"floats", "a float or a vector of them", KIND_FLOAT | KIND_FLOAT_VECTOR},
    {"int_vector", "a vector of integers", KIND_INT_VECTOR},
    {"float_vector", "a vector of floats", KIND_FLOAT_VECTOR},
    {"ptr", "an address", KIND_INT},
    {"any", "of any type", KINDS_ANY},
};

static const struct {
  const char *name, *words;
} relations[] = {
    [RELATION_NARROWER] = {"narrower", "is narrower than"},
    [RELATION_SAME_SIZE] = {"same_size", "has the size of"},
    [RELATION_SAME_LANES] = {"same_lanes", "has as many lanes as"},
    [RELATION_ELEMENT] = {"element", "is an element of"},
    [RELATION_LANE] = {"lane", "is the element type of"},
    [RELATION_HALF] = {"half", "is half of"},
    [RELATION_TEST] = {"test", "can hold a comparison of"},
    [RELATION_LIKE] = {"like", "defaults to"},
    [RELATION_PROMOTED] = {"promoted", "is what the target makes of"},
};

unsigned kinds_named(const char *word) {
  for (size_t i = 0; i < COUNT_OF(kind_sets); i++)
    if (!strcmp(kind_sets[i].name, word)) return kind_sets[i].kinds;
  return 0;
}

const char *kinds_words(unsigned kinds) {
  for (size_t i = 0; i < COUNT_OF(kind_sets); i++)
    if (kind_sets[i].kinds == kinds) return kind_sets[i].words;
  return "of another kind";
}

const char *relation_words(RelationKind kind) {
  return relations[kind].words;
}

bool relation_holds(Engine *engine, RelationKind kind, Type a, Type b) {
  TypeInfo x = *type_info(engine, a);
  TypeInfo y = *type_info(engine, b);
  bool same_lanes = x.lanes == y.lanes && !(x.kind & KINDS_VECTOR) == !(y.kind & KINDS_VECTOR);
  switch (kind) {
  case RELATION_NARROWER: return same_lanes && x.bits < y.bits;
  case RELATION_SAME_SIZE: return x.bits == y.bits;
  case RELATION_SAME_LANES:
  case RELATION_TEST: return same_lanes;
  case RELATION_ELEMENT:
    return a == y.element || (x.kind == KIND_INT && y.kind == KIND_INT_VECTOR &&
                              x.bits > type_bits(engine, y.element));
  case RELATION_HALF: return x.kind == KIND_INT && y.kind == KIND_INT && 2 * x.bits == y.bits;
  case RELATION_LANE: return a == y.element && y.kind & KINDS_VECTOR;
  case RELATION_PROMOTED: return a == type_promoted(engine, b);
  case RELATION_LIKE: break;
  }
  return true;
}

Type relation_default(Engine *engine, RelationKind kind, Type b) {
  TypeInfo y = *type_info(engine, b);
  switch (kind) {
  case RELATION_LANE:
  case RELATION_ELEMENT: return y.element;
  case RELATION_HALF:
    return y.kind == KIND_INT && y.bits % 2 == 0 ? type_int(engine, y.bits / 2) : TYPE_NONE;
  case RELATION_TEST:
    return y.kind & KINDS_VECTOR ? type_vector(engine, TYPE_I1, y.lanes) : TYPE_I1;
  case RELATION_LIKE: return b;
  case RELATION_PROMOTED: return type_promoted(engine, b);
  default: return TYPE_NONE;
  }
}

typedef struct Parser {
  Engine *engine;
  const char *next, *word_start, *fault;
  Symbol names[MAX_TYPE_VARIABLES];
  Slot variables[MAX_TYPE_VARIABLES];
  uint8_t variable_count;
} Parser;

static bool accept(Parser *parser, const char *token) {
  while (isspace((unsigned char)*parser->next)) parser->next++;
  parser->word_start = parser->next;
  if (strncmp(parser->next, token, strlen(token)) != 0) return false;
  parser->next += strlen(token);
  return true;
}

static Symbol take_word(Parser *parser) {
  accept(parser, "");
  while (isalnum((unsigned char)*parser->next) || *parser->next == '_') parser->next++;
  return intern_bytes(parser->engine, parser->word_start,
                      (size_t)(parser->next - parser->word_start));
}

static bool reject(Parser *parser, const char *fault) {
  parser->fault = fault;
  return false;
}

static uint8_t find_variable(const Parser *parser, Symbol name) {
  for (uint8_t i = 1; i <= parser->variable_count; i++)
    if (parser->names[i] == name) return i;
  return 0;
}

static bool restrict_kinds(Parser *parser, Slot *slot, Symbol name) {
  const char *word = symbol_text(parser->engine, name);
  slot->kinds &= (uint8_t)kinds_named(word);
  slot->is_address |= !strcmp(word, "ptr");
  return slot->kinds;
}

static bool parse_slot(Parser *parser, Slot *slot) {
  Symbol name = take_word(parser);
  *slot = (Slot){.type = type_find(parser->engine, name), .kinds = KINDS_ANY};
  if (slot->type) return true;
  if (!isupper((unsigned char)*parser->word_start))
    return restrict_kinds(parser, slot, name) ||
           reject(parser, "expected a type, or a type variable such as T; declare new types in "
                          "'types'");
  uint8_t variable = find_variable(parser, name);
  if (!variable) {
    if (parser->variable_count + 1 == MAX_TYPE_VARIABLES)
      return reject(parser, "too many type variables");
    variable = slot->variable = ++parser->variable_count;
    parser->names[variable] = name;
    parser->variables[variable] = *slot;
  }
  if (accept(parser, ":") &&
      !restrict_kinds(parser, &parser->variables[variable], take_word(parser)))
    return reject(parser, "expected int, ints, float, floats, scalar, vector or ptr");
  *slot = parser->variables[variable];
  return true;
}

static bool parse_slots(Parser *parser, Op *op, bool results) {
  accept(parser, "");
  if (strchr("-;", *parser->next)) return true;
  bool *variadic = results ? &op->variadic_results : &op->variadic;
  do {
    Slot slot;
    if (*variadic) return reject(parser, "only the last of a list can be variadic");
    if (!parse_slot(parser, &slot)) return false;
    vec_push(&parser->engine->pool, results ? &op->results : &op->operands, slot);
    *variadic = accept(parser, "...");
  } while (accept(parser, ","));
  return true;
}

static bool parse_relation(Parser *parser, Op *op) {
  const char *name = symbol_text(parser->engine, take_word(parser));
  Relation relation = {0};
  while (strcmp(relations[relation.kind].name, name) != 0)
    if (++relation.kind == COUNT_OF(relations)) return reject(parser, "unknown relation");
  if (accept(parser, "(")) relation.a = find_variable(parser, take_word(parser));
  if (relation.a && accept(parser, ",")) relation.b = find_variable(parser, take_word(parser));
  if (!relation.b || !accept(parser, ")"))
    return reject(parser, "a relation takes two of the signature's type variables");
  vec_push(&parser->engine->pool, &op->relations, relation);
  return true;
}

static bool parse_signature(Parser *parser, Op *op) {
  if (!parse_slots(parser, op, false)) return false;
  if (!accept(parser, "->")) return reject(parser, "expected ',' or '->'");
  if (!parse_slots(parser, op, true)) return false;
  if (op->results.count > MAX_RESULTS) return reject(parser, "too many results");
  for (bool more = accept(parser, ";"); more; more = accept(parser, ","))
    if (!parse_relation(parser, op)) return false;
  return !*parser->next || reject(parser, "expected the end of the signature");
}

const char *op_parse_signature(Engine *engine, Op *op, const char *text, size_t *offset) {
  Parser parser = {.engine = engine, .next = text};
  op->signature = text;
  parse_signature(&parser, op);
  *offset = (size_t)(parser.word_start - text);
  return parser.fault;
}
