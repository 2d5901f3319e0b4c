/* The machine that runs conditions. Its arithmetic is Lua's on integers. */
#include "match/match.h"

static inline bool apply_binary(Opcode opcode, int64_t a, int64_t b, int64_t *result) {
  switch (opcode) {
  case CODE_ADD: *result = (int64_t)((uint64_t)a + (uint64_t)b); break;
  case CODE_SUB: *result = (int64_t)((uint64_t)a - (uint64_t)b); break;
  case CODE_MUL: *result = (int64_t)((uint64_t)a * (uint64_t)b); break;
  case CODE_DIV:
  case CODE_MOD: {
    if (!b) return false;
    int64_t quotient = b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    int64_t remainder = b == -1 ? 0 : a % b;
    bool rounds_down = remainder && (remainder ^ b) < 0;
    *result = opcode == CODE_DIV ? quotient - rounds_down : remainder + (rounds_down ? b : 0);
    break;
  }
  case CODE_AND: *result = a & b; break;
  case CODE_OR: *result = a | b; break;
  case CODE_XOR: *result = a ^ b; break;
  case CODE_SHL: *result = shift_left(a, b); break;
  case CODE_SHR: *result = b <= -64 ? 0 : shift_left(a, -b); break;
  case CODE_LT: *result = a < b; break;
  case CODE_LE: *result = a <= b; break;
  case CODE_GT: *result = a > b; break;
  case CODE_GE: *result = a >= b; break;
  case CODE_EQ: *result = a == b; break;
  default: *result = a != b;
  }
  return true;
}

static bool apply_definition(Engine *engine, const Definition *definition, int64_t argument,
                             uint32_t bits, int64_t *result) {
  const Code *code = definition->body->code;
  if (code) return code_run(code, &(CodeInput){engine, NULL, &argument, bits}, result);
  Host *host = engine->rules->host;
  *result = host->apply(host, definition_item(definition, 0), argument,
                        definition->kind == DEFINES_IMMEDIATE);
  return true;
}

/* Replaces the attribute in `slot` by what the operation asks of it. */
static bool ask_attribute(const Engine *engine, Opcode opcode, int64_t *slot) {
  Attr attribute = (Attr)*slot; // NOLINT(clang-analyzer-core.*): see code_run
  AttrInfo info = attr_info(engine, attribute);
  AttrList items = attr_items(engine, attribute);
  switch (opcode) {
  case CODE_ATTRIBUTE: *slot = info.value; return info.kind == ATTR_INT;
  case CODE_LIST_COUNT: *slot = items.count; return info.kind == ATTR_LIST || !attribute;
  case CODE_LIST_ITEM:
    if (slot[1] < 1 || slot[1] > items.count) return false;
    *slot = items.at[slot[1] - 1];
    return true;
  default:
    if (info.kind != ATTR_TYPE) return false;
    *slot = type_bits(engine, type_info(engine, (Type)info.value)->element);
    return true;
  }
}

/* The compiler of conditions ensures that nothing is popped before it is pushed. */
// NOLINTBEGIN(clang-analyzer-core.*)
bool code_run(const Code *code, const CodeInput *input, int64_t *result) {
  Engine *engine = input->engine;
  Match *match = input->match;
  int64_t stack[MAX_STACK + 1];
  int64_t *top = stack;
  const Operation *end = code->operations.at + code->operations.count;
  for (const Operation *at = code->operations.at; at < end; at++) {
    bool is_defined = true;
    switch (at->opcode) {
    case CODE_PUSH: *++top = at->integer; break;
    case CODE_TERM: *++top = match->values[at->term->index]; break;
    case CODE_VARIABLE: *++top = input->variables[at->integer]; break;
    case CODE_VARIABLE_BITS: *++top = input->variable_bits; break;
    case CODE_CONSTANT:
      is_defined = type_bits(engine, value_type(match->graph, (Value)*top)) <= 64 &&
                   value_op_info(match->graph, (Value)*top)->properties & OP_LEAF;
      *top = node_integer(match->graph, (Value)*top);
      break;
    case CODE_REST_COUNT:
      *top = node_operands(match->graph, (Value)*top).count - at->integer;
      break;
    case CODE_LIST_ITEM: is_defined = ask_attribute(engine, at->opcode, --top); break;
    case CODE_ATTRIBUTE:
    case CODE_LIST_COUNT:
    case CODE_NAMED_BITS: is_defined = ask_attribute(engine, at->opcode, top); break;
    case CODE_BUILTIN: {
      top -= (ptrdiff_t)strlen(at->builtin->parameters) - 1;
      int64_t value = 0;
      is_defined = at->builtin->call(at->builtin, match, top, &value);
      *top = value;
      break;
    }
    case CODE_APPLY:
      top--;
      is_defined = apply_definition(engine, at->definition, top[0], (uint32_t)top[1], top);
      break;
    case CODE_SKIP: at += at->integer; break;
    case CODE_SKIP_UNLESS: at += *top-- ? 0 : at->integer; break;
    default: top--; is_defined = apply_binary(at->opcode, top[0], top[1], top);
    }
    if (!is_defined) return false;
  }
  *result = *top;
  return true;
}
// NOLINTEND(clang-analyzer-core.*)

bool immediate_accepts(Engine *engine, const Definition *immediate, int64_t value) {
  uint32_t bits =
      type_bits(engine, immediate->types.count ? immediate->types.at[0] : engine->pointer_type);
  int64_t accepts;
  return apply_definition(engine, immediate, value, bits, &accepts) && accepts;
}

bool formula_evaluate(Engine *engine, const Formula *formula, const int64_t *values,
                      int64_t *result) {
  return code_run((const Code *)formula, &(CodeInput){engine, NULL, values, 64}, result);
}
