#include "match/syntax.h"

#include <ctype.h>

#include "dag/type.h"

void syntax_fail(Engine *engine, const Syntax *where, const char *format, ...) {
  Text message = {.pool = pool_scratch(&engine->context)};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  const Origin *origin = where->origin;
  if (origin->string) datum_fail_at(origin->string, where->offset, "%s", text_string(&message));
  fail_at(&engine->context, origin->source, where->offset, "%s", text_string(&message));
}

/* Reads digits, after any "0x" or "0b", into words. Returns whether they held it all. */
static bool read_magnitude(const char *digits, uint64_t *words, uint32_t count) {
  int marker = digits[0] == '0' ? tolower((unsigned char)digits[1]) : 0;
  unsigned base = marker == 'x' ? 16 : marker == 'b' ? 2 : 10;
  bool fits = true;
  memset(words, 0, count * sizeof *words);
  for (digits += base == 10 ? 0 : 2; *digits; digits++) {
    int digit = tolower((unsigned char)*digits);
    __uint128_t carry = (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    for (uint32_t i = 0; i < count; i++, carry >>= 64)
      words[i] = (uint64_t)(carry += (__uint128_t)words[i] * base);
    fits &= !carry;
  }
  return fits;
}

bool syntax_integer_words(const Engine *engine, const Syntax *integer, uint32_t bits,
                          uint64_t *words) {
  const char *text = symbol_text(engine, integer->text);
  uint32_t count = (bits + 63) / 64;
  uint32_t top_bits = bits - 64 * (count - 1);
  bool is_negative = *text == '-';
  bool fits = read_magnitude(text + is_negative, words, count);
  fits &= zero_extend((int64_t)words[count - 1], top_bits) == words[count - 1];
  if (!is_negative) return fits;
  bool is_zero = true;
  for (uint32_t i = 0; i < count; i++) {
    words[i] = ~words[i] + is_zero;
    is_zero &= !words[i];
  }
  return fits && (is_zero || words[count - 1] >> (top_bits - 1) & 1);
}

static void read_integer(const Engine *engine, Syntax *syntax) {
  uint64_t word;
  bool fits = syntax_integer_words(engine, syntax, 64, &word);
  syntax->integer = (int64_t)word;
  syntax->is_large = !fits || (syntax->integer < 0 && *symbol_text(engine, syntax->text) != '-');
}

static Symbol unescape(Engine *engine, Pool *pool, const char *bytes, size_t length) {
  Text text = {.pool = pool};
  for (const char *end = bytes + length; bytes < end; bytes++) {
    char c = *bytes;
    if (c == '\\') {
      c = *++bytes;
      if (c == 'n' || c == 't') c = c == 'n' ? '\n' : '\t';
    }
    text_add_char(&text, c);
  }
  return intern_bytes(engine, text.bytes, text.length);
}

typedef struct Builder {
  Engine *engine;
  Pool *pool;
  const Origin *origin;
  const char *text;
  SyntaxList stack, *all;
  IdList opened; /* where on the stack each unclosed list lies */
} Builder;

static Syntax *new_syntax(Builder *builder, Token token) {
  Syntax *syntax = NEW(builder->pool, Syntax);
  const char *bytes = builder->text + token.start;
  size_t length = token.end - token.start;
  bool has_sigil = token.kind == SYNTAX_VARIABLE || token.kind == SYNTAX_SYMBOL ||
                   token.kind == SYNTAX_STRING || token.kind == SYNTAX_NAMED;
  *syntax = (Syntax){token.kind, .offset = token.start - has_sigil, .origin = builder->origin};
  syntax->text = token.kind == SYNTAX_STRING || token.kind == SYNTAX_SYMBOL
                     ? unescape(builder->engine, builder->pool, bytes, length)
                     : intern_bytes(builder->engine, bytes, length);
  if (token.kind == SYNTAX_INTEGER || token.kind == SYNTAX_RESULT)
    read_integer(builder->engine, syntax);
  return syntax;
}

static void adopt(Builder *builder, Syntax *parent, uint32_t count) {
  builder->stack.count -= count;
  parent->count = count;
  parent->children =
      pool_copy(builder->pool, builder->stack.at + builder->stack.count, count * sizeof(Syntax *));
}

/* Moves the tree that lies `depth` below the top into the parent's text. */
static void take_text(Builder *builder, Syntax *parent, uint32_t depth) {
  Syntax **slot = &builder->stack.at[builder->stack.count - 1 - depth];
  parent->text = (*slot)->text;
  parent->offset = (*slot)->offset;
  *slot = vec_pop(&builder->stack);
}

static void close_list(Builder *builder) {
  uint32_t start = vec_pop(&builder->opened);
  Syntax *list = builder->stack.at[start];
  bool is_of_word = list->kind == SYNTAX_ATTRIBUTES || list->kind == SYNTAX_CALL;
  Syntax *parent = builder->stack.at[start - is_of_word];
  adopt(builder, parent, builder->stack.count - start - 1);
  builder->stack.count -= is_of_word;
  if (list->kind == SYNTAX_CALL) parent->kind = SYNTAX_CALL;
  if (builder->all && !is_of_word) vec_push(builder->pool, builder->all, parent);
}

static void add_token(Builder *builder, Token token) {
  Syntax *syntax = new_syntax(builder, token);
  bool is_complete = true;
  switch (token.kind) {
  case SYNTAX_NODE:
  case SYNTAX_LIST:
  case SYNTAX_ATTRIBUTES:
  case SYNTAX_CALL:
    vec_push(builder->pool, &builder->opened, builder->stack.count);
    is_complete = false;
    break;
  case SYNTAX_KEYED:
  case SYNTAX_UNARY:
  case SYNTAX_BINARY:
    take_text(builder, syntax, 1);
    adopt(builder, syntax, token.kind == SYNTAX_BINARY ? 2 : 1);
    break;
  case SYNTAX_NAMED:
  case SYNTAX_RESULT:
  case SYNTAX_REST:
  case SYNTAX_COMPUTED:
  case SYNTAX_INDEX:
    adopt(builder, syntax, token.kind == SYNTAX_INDEX ? 2 : 1);
    if (token.kind != SYNTAX_RESULT) syntax->offset = syntax->children[0]->offset;
    break;
  default: break;
  }
  vec_push(builder->pool, &builder->stack, syntax);
  if (builder->all && is_complete) vec_push(builder->pool, builder->all, syntax);
}

SyntaxList syntax_build(Engine *engine, Pool *pool, Origin origin, const TokenList *tokens,
                        SyntaxList *all) {
  Builder builder = {.engine = engine,
                     .pool = pool,
                     .origin = pool_copy(pool, &origin, sizeof origin),
                     .text = origin.string ? origin.string->string : origin.source->bytes,
                     .all = all};
  vec_each(token, tokens) {
    if (token->kind == SYNTAX_CLOSE)
      close_list(&builder);
    else
      add_token(&builder, *token);
  }
  return builder.stack;
}

static void write_children(Text *out, const Engine *engine, const Syntax *syntax,
                           const char *opening, const char *separator, const char *closing) {
  text_add(out, opening);
  for (uint32_t i = 0; i < syntax->count; i++) {
    const Syntax *child = syntax->children[i];
    bool needs_brackets = child->kind == SYNTAX_BINARY &&
                          (syntax->kind == SYNTAX_BINARY || syntax->kind == SYNTAX_UNARY);
    text_format(out, "%s%s", i ? separator : "", needs_brackets ? "(" : "");
    syntax_write(out, engine, child);
    text_add(out, needs_brackets ? ")" : "");
  }
  text_add(out, closing);
}

void syntax_write(Text *out, const Engine *engine, const Syntax *syntax) {
  const char *text = symbol_text(engine, syntax->text);
  const char *opening = "";
  const char *separator = " ";
  const char *closing = "";
  switch (syntax->kind) {
  case SYNTAX_VARIABLE:
  case SYNTAX_SYMBOL: opening = format_string(out->pool, "%c%s", syntax->kind, text); break;
  case SYNTAX_STRING: opening = format_string(out->pool, "\"%s\"", text); break;
  case SYNTAX_NODE: opening = "(", closing = ")"; break;
  case SYNTAX_LIST: opening = "[", closing = "]"; break;
  case SYNTAX_COMPUTED: opening = "{", closing = "}"; break;
  case SYNTAX_INDEX: separator = "[", closing = "]"; break;
  case SYNTAX_NAMED: closing = format_string(out->pool, ":$%s", text); break;
  case SYNTAX_RESULT: closing = format_string(out->pool, ":%s", text); break;
  case SYNTAX_REST: closing = "..."; break;
  case SYNTAX_KEYED: opening = format_string(out->pool, "%s=", text); break;
  case SYNTAX_UNARY: opening = strcmp(text, "not") ? text : "not "; break;
  case SYNTAX_BINARY: separator = format_string(out->pool, " %s ", text); break;
  case SYNTAX_CALL:
    opening = format_string(out->pool, "%s(", text), separator = ", ", closing = ")";
    break;
  default:
    opening = format_string(out->pool, "%s%s", text, syntax->count ? "<" : "");
    closing = syntax->count ? ">" : "";
  }
  write_children(out, engine, syntax, opening, separator, closing);
}
