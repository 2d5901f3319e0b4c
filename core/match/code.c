/* Compiling conditions and computed constants. */
#include "match/scope.h"

typedef struct Compiler {
  Engine *engine;
  CodeNames names;
  Code *code;
  unsigned depth; /* of the syntax; it bounds that of the stack */
} Compiler;

static Sort compile(Compiler *compiler, const Syntax *syntax);

static const char *text_of(const Compiler *compiler, const Syntax *syntax) {
  return symbol_text(compiler->engine, syntax->text);
}

static bool is_spelt(const Compiler *compiler, const Syntax *syntax, const char *text) {
  return *text_of(compiler, syntax) == *text && !strcmp(text_of(compiler, syntax), text);
}

static void emit(Compiler *compiler, Operation operation) {
  vec_push(&compiler->engine->pool, &compiler->code->operations, operation);
}

static void push(Compiler *compiler, int64_t integer) {
  emit(compiler, (Operation){CODE_PUSH, .integer = integer});
}

static void call(Compiler *compiler, const Builtin *builtin) {
  emit(compiler, (Operation){CODE_BUILTIN, .builtin = builtin});
  compiler->code->counts_uses |= builtin->counts_uses;
}

static const Term *find_term(const Compiler *compiler, const Syntax *word) {
  if (word->kind != SYNTAX_WORD || !compiler->names.terms) return NULL;
  vec_each(name, compiler->names.terms)
    if (name->name == word->text) return term_subject(name->term);
  return NULL;
}

static int find_variable(const Compiler *compiler, const Syntax *word) {
  const char *name = word->kind == SYNTAX_WORD ? compiler->names.variables : NULL;
  for (int index = 0; name && *name; index++, name += strspn(name, " ")) {
    size_t length = strcspn(name, " ");
    if (length == symbol_length(compiler->engine, word->text) &&
        !memcmp(name, text_of(compiler, word), length))
      return index;
    name += length;
  }
  return -1;
}

static bool holds_integer(const Term *term) {
  return term_is_constant(term) || term->op == OP_COND_CODE;
}

static const char *sort_words(Sort sort) {
  static const char *const words[] = {"an integer", "a boolean", "a node", "an attribute"};
  return words[sort];
}

static void compile_as(Compiler *compiler, const Syntax *syntax, Sort wanted) {
  Sort sort = compile(compiler, syntax);
  const Term *term = find_term(compiler, syntax);
  if (sort == wanted) return;
  if (wanted == SORT_INTEGER && sort == SORT_ATTRIBUTE && syntax->kind != SYNTAX_STRING) {
    emit(compiler, (Operation){CODE_ATTRIBUTE});
  } else if (wanted == SORT_INTEGER && sort == SORT_NODE) {
    if (!term || !holds_integer(term))
      syntax_fail(compiler->engine, syntax, "'%s' need not be a constant; match it as imm:$%s",
                  text_of(compiler, syntax), text_of(compiler, syntax));
    emit(compiler, (Operation){CODE_CONSTANT});
  } else {
    syntax_fail(compiler->engine, syntax, "expected %s here, but this is %s%s", sort_words(wanted),
                sort_words(term && holds_integer(term) ? SORT_INTEGER : sort),
                wanted == SORT_BOOLEAN ? "; compare it, as in '... ~= 0'" : "");
  }
}

static Sort compile_name(Compiler *compiler, const Syntax *word) {
  Engine *engine = compiler->engine;
  const Term *term = find_term(compiler, word);
  if (term && !term->in_pattern)
    syntax_fail(engine, word, "'%s' is only made once the rule has matched",
                text_of(compiler, word));
  if (term) {
    emit(compiler, (Operation){CODE_TERM, word->text, .term = term});
    return term->kind == TERM_ATTRIBUTE ? SORT_ATTRIBUTE : SORT_NODE;
  }
  int variable = find_variable(compiler, word);
  if (variable >= 0) {
    emit(compiler, (Operation){CODE_VARIABLE, .integer = variable});
    return SORT_INTEGER;
  }
  if (is_spelt(compiler, word, "true") || is_spelt(compiler, word, "false")) {
    push(compiler, is_spelt(compiler, word, "true"));
    return SORT_BOOLEAN;
  }
  const Definition *definition = scope_find(engine, compiler->names.scope, word->text);
  if (definition && definition->kind == DEFINES_COND_CODE) {
    push(compiler, definition->index);
    return SORT_INTEGER;
  }
  Text known = {.pool = pool_scratch(&engine->context)};
  if (compiler->names.variables) text_format(&known, " %s", compiler->names.variables);
  if (compiler->names.terms) {
    vec_each(name, compiler->names.terms)
      text_format(&known, " %s", symbol_text(engine, name->name));
  }
  syntax_fail(engine, word, "unknown name '%s'; the names here are:%s", text_of(compiler, word),
              known.length ? text_string(&known) : " none");
}

/* Pushes the width of a binding or of `v`. Anything else has `fallback`, unless that is 0. */
static void compile_width(Compiler *compiler, const Syntax *syntax, int64_t fallback) {
  const Term *term = find_term(compiler, syntax);
  if (find_variable(compiler, syntax) >= 0) {
    emit(compiler, (Operation){CODE_VARIABLE_BITS});
  } else if (fallback && (!term || !term_is_constant(term))) {
    push(compiler, fallback);
  } else if (term && term->kind == TERM_ATTRIBUTE) {
    compile(compiler, syntax);
    emit(compiler, (Operation){CODE_NAMED_BITS});
  } else {
    compile_as(compiler, syntax, SORT_NODE);
    call(compiler, builtin_find(compiler->engine, "width", NULL));
  }
}

static void check_argument_count(Compiler *compiler, const Syntax *syntax, size_t least,
                                 size_t most) {
  if (syntax->count < least || syntax->count > most)
    syntax_fail(compiler->engine, syntax, "%s takes %zu argument%s, not %u",
                text_of(compiler, syntax), most, most == 1 ? "" : "s", syntax->count);
}

static Sort apply(Compiler *compiler, const Definition *definition) {
  definition_code(compiler->engine, definition);
  emit(compiler, (Operation){CODE_APPLY, .definition = definition});
  return definition->kind == DEFINES_IMMEDIATE ? SORT_BOOLEAN : SORT_INTEGER;
}

static Sort compile_builtin(Compiler *compiler, const Syntax *syntax, const Builtin *builtin) {
  size_t count = strlen(builtin->parameters);
  check_argument_count(compiler, syntax, count - builtin->has_default, count);
  for (uint32_t i = 0; i < syntax->count; i++) {
    compiler->depth += i;
    compile_as(compiler, syntax->children[i],
               builtin->parameters[i] == 'n' ? SORT_NODE : SORT_INTEGER);
    compiler->depth -= i;
  }
  if (syntax->count < count) push(compiler, builtin->fallback);
  call(compiler, builtin);
  return builtin->result;
}

static Sort compile_call(Compiler *compiler, const Syntax *syntax) {
  Engine *engine = compiler->engine;
  const char *name = text_of(compiler, syntax);
  const Builtin *builtin = builtin_find(engine, name, NULL);
  const Definition *definition = scope_find(engine, compiler->names.scope, syntax->text);
  bool is_defined =
      definition &&
      (definition->kind == DEFINES_IMMEDIATE || definition->kind == DEFINES_TRANSFORM) &&
      !(builtin && definition->body->is_compiling);
  bool is_unsigned = !strcmp(name, "unsigned");
  if (is_defined || is_unsigned || !strcmp(name, "width")) {
    check_argument_count(compiler, syntax, 1, 1);
    if (is_defined || is_unsigned) compile_as(compiler, syntax->children[0], SORT_INTEGER);
    compile_width(compiler, syntax->children[0], is_defined ? 64 : 0);
    if (is_defined) return apply(compiler, definition);
    if (is_unsigned) call(compiler, builtin_find(engine, "zext", NULL));
    return SORT_INTEGER;
  }
  if (builtin) return compile_builtin(compiler, syntax, builtin);
  Suggestion nearest = {.word = name};
  builtin_find(engine, name, &nearest);
  suggestion_offer(&nearest, "unsigned");
  syntax_fail(engine, syntax, "unknown function '%s'%s", name,
              suggestion_hint(&nearest, pool_scratch(&engine->context)));
}

static Sort compile_unary(Compiler *compiler, const Syntax *syntax) {
  const Syntax *operand = syntax->children[0];
  if (is_spelt(compiler, syntax, "#")) {
    const Term *term = find_term(compiler, operand);
    bool is_rest = term && term->kind == TERM_REST;
    compile_as(compiler, operand, is_rest ? SORT_NODE : SORT_ATTRIBUTE);
    emit(compiler, is_rest ? (Operation){CODE_REST_COUNT, .integer = term->integer}
                           : (Operation){CODE_LIST_COUNT});
    return SORT_INTEGER;
  }
  Sort sort = is_spelt(compiler, syntax, "not") ? SORT_BOOLEAN : SORT_INTEGER;
  bool negates = is_spelt(compiler, syntax, "-");
  push(compiler, sort == SORT_BOOLEAN || negates ? 0 : -1);
  compile_as(compiler, operand, sort);
  emit(compiler, (Operation){sort == SORT_BOOLEAN ? CODE_EQ : negates ? CODE_SUB : CODE_XOR});
  return sort;
}

/* The sort in which to compare this with `==`, found by compiling it and taking that back. */
static Sort comparison_sort(Compiler *compiler, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_BINARY || syntax->kind == SYNTAX_UNARY) {
    const char *spelling = text_of(compiler, syntax);
    if (is_spelt(compiler, syntax, "or")) return comparison_sort(compiler, syntax->children[1]);
    bool is_boolean =
        strchr("an=", *spelling) || spelling[1] == '=' || (strchr("<>", *spelling) && !spelling[1]);
    return is_boolean ? SORT_BOOLEAN : SORT_INTEGER;
  }
  uint32_t length = compiler->code->operations.count;
  Sort sort = compile(compiler, syntax);
  compiler->code->operations.count = length;
  const Term *term = find_term(compiler, syntax);
  return term && holds_integer(term) ? SORT_INTEGER : sort;
}

static uint32_t start_skip(Compiler *compiler, Opcode opcode) {
  emit(compiler, (Operation){opcode});
  return compiler->code->operations.count;
}

static void end_skip(Compiler *compiler, uint32_t start) {
  compiler->code->operations.at[start - 1].integer = compiler->code->operations.count - start;
}

/* A missing arm is true if it is the first, and false if it is the second. */
static Sort compile_choice(Compiler *compiler, const Syntax *test, const Syntax *if_true,
                           const Syntax *if_false, Sort sort) {
  compile_as(compiler, test, SORT_BOOLEAN);
  uint32_t to_false = start_skip(compiler, CODE_SKIP_UNLESS);
  if (if_true)
    compile_as(compiler, if_true, sort);
  else
    push(compiler, true);
  uint32_t to_end = start_skip(compiler, CODE_SKIP);
  end_skip(compiler, to_false);
  if (if_false)
    compile_as(compiler, if_false, sort);
  else
    push(compiler, false);
  end_skip(compiler, to_end);
  return sort;
}

static bool is_binary(const Compiler *compiler, const Syntax *syntax, const char *spelling) {
  return syntax->kind == SYNTAX_BINARY && is_spelt(compiler, syntax, spelling);
}

/* `c and a or d and b or e` groups to the left, so the chain is turned round first. */
static Sort compile_alternatives(Compiler *compiler, const Syntax *left, const Syntax *right) {
  if (is_binary(compiler, left, "or")) {
    Syntax rest = *left;
    rest.children = (Syntax *[]){left->children[1], (Syntax *)right};
    return compile_alternatives(compiler, left->children[0], &rest);
  }
  if (is_binary(compiler, left, "and") &&
      comparison_sort(compiler, left->children[1]) != SORT_BOOLEAN)
    return compile_choice(compiler, left->children[0], left->children[1], right, SORT_INTEGER);
  return compile_choice(compiler, left, NULL, right, SORT_BOOLEAN);
}

static Sort compile_binary(Compiler *compiler, const Syntax *syntax) {
  static const struct {
    const char *spelling;
    Sort sort;
  } operators[] = {
#define X(name, spelling, sort) {spelling, SORT_##sort},
      BINARY_OPCODES(X)
#undef X
  };
  const Syntax *left = syntax->children[0];
  const Syntax *right = syntax->children[1];
  if (is_spelt(compiler, syntax, "or")) return compile_alternatives(compiler, left, right);
  if (is_spelt(compiler, syntax, "and"))
    return compile_choice(compiler, left, right, NULL, SORT_BOOLEAN);
  Opcode opcode = 0;
  while (!is_spelt(compiler, syntax, operators[opcode].spelling)) {
    if (++opcode < COUNT_OF(operators)) continue;
    syntax_fail(compiler->engine, syntax, "'%s' does not yield an integer%s",
                text_of(compiler, syntax),
                is_spelt(compiler, syntax, "/")   ? "; use '//'"
                : is_spelt(compiler, syntax, "^") ? "; use '<<' for a power of two, or '~' for xor"
                                                  : "");
  }
  Sort sort = opcode >= CODE_EQ ? comparison_sort(compiler, left) : SORT_INTEGER;
  if (sort != SORT_INTEGER && sort != SORT_BOOLEAN && sort != comparison_sort(compiler, right))
    sort = SORT_INTEGER;
  compile_as(compiler, left, sort);
  compile_as(compiler, right, sort);
  emit(compiler, (Operation){opcode});
  return operators[opcode].sort;
}

static Sort compile_by_kind(Compiler *compiler, const Syntax *syntax) {
  switch (syntax->kind) {
  case SYNTAX_WORD: return compile_name(compiler, syntax);
  case SYNTAX_CALL: return compile_call(compiler, syntax);
  case SYNTAX_UNARY: return compile_unary(compiler, syntax);
  case SYNTAX_BINARY: return compile_binary(compiler, syntax);
  case SYNTAX_INDEX:
    compile_as(compiler, syntax->children[0], SORT_ATTRIBUTE);
    compile_as(compiler, syntax->children[1], SORT_INTEGER);
    emit(compiler, (Operation){CODE_LIST_ITEM});
    return SORT_ATTRIBUTE;
  case SYNTAX_STRING:
    push(compiler, attr_make(compiler->engine, ATTR_TEXT, syntax->text));
    return SORT_ATTRIBUTE;
  case SYNTAX_INTEGER:
    /* Lua wraps a hexadecimal numeral around, and makes a float of a large decimal one. */
    if (syntax->is_large && !strpbrk(text_of(compiler, syntax), "xX")) break;
    push(compiler, syntax->integer);
    return SORT_INTEGER;
  default: break;
  }
  syntax_fail(compiler->engine, syntax, "conditions work on 64-bit integers, and this is not one");
}

static Sort compile(Compiler *compiler, const Syntax *syntax) {
  if (++compiler->depth + MAX_ARGUMENTS > MAX_STACK)
    syntax_fail(compiler->engine, syntax, "this expression is nested too deeply");
  Sort sort = compile_by_kind(compiler, syntax);
  compiler->depth--;
  return sort;
}

const Code *code_compile(Engine *engine, const Syntax *syntax, CodeNames names, Sort sort) {
  Compiler compiler = {engine, names, NEW(&engine->pool, Code)};
  compile_as(&compiler, syntax, sort);
  return compiler.code;
}

const Code *code_apply(Engine *engine, const Definition *definition, const Term *argument,
                       const Syntax *where) {
  Compiler compiler = {engine, .code = NEW(&engine->pool, Code)};
  if (argument->kind == TERM_COMPUTED) {
    vec_each(operation, &argument->code->operations) emit(&compiler, *operation);
    push(&compiler, 64);
  } else if (!argument->in_pattern && argument->kind == TERM_NODE && argument->has_integer) {
    push(&compiler, argument->integer);
    push(&compiler, 64);
  } else if (argument->in_pattern && holds_integer(argument)) {
    emit(&compiler, (Operation){CODE_TERM, .term = argument});
    emit(&compiler, (Operation){CODE_CONSTANT});
    emit(&compiler, (Operation){CODE_TERM, .term = argument});
    call(&compiler, builtin_find(engine, "width", NULL));
  } else {
    syntax_fail(engine, where, "%s needs a constant; match its operand with imm or an immediate",
                symbol_text(engine, definition->name));
  }
  apply(&compiler, definition);
  return compiler.code;
}

const Code *definition_code(Engine *engine, const Definition *definition) {
  Body *body = definition->body;
  const Datum *text = definition_item(definition, 0);
  if (body->code || datum_expect(text, DATUM_STRING | DATUM_FUNCTION)->kind == DATUM_FUNCTION)
    return body->code;
  if (body->is_compiling)
    datum_fail(text, "'%s' is defined in terms of itself", symbol_text(engine, definition->name));
  body->is_compiling = true;
  body->code = code_compile(engine, rules_parse_one(engine, text, GRAMMAR_CONDITION),
                            (CodeNames){definition->scope, .variables = "v"},
                            definition->kind == DEFINES_IMMEDIATE ? SORT_BOOLEAN : SORT_INTEGER);
  body->is_compiling = false;
  return body->code;
}

const Formula *formula_compile(Engine *engine, const Datum *text, const char *names,
                               bool is_condition) {
  return (const Formula *)code_compile(
      engine, rules_parse_one(engine, text, GRAMMAR_CONDITION),
      (CodeNames){vec_last(&engine->rules->scopes), .variables = names},
      is_condition ? SORT_BOOLEAN : SORT_INTEGER);
}
