#include "match/tokenize.h"

#include <ctype.h>

/* Only nodes may nest without limit; attributes are elaborated recursively. */
enum { MAX_ATTRIBUTE_DEPTH = 100, MAX_SUFFIXES = 4 };

typedef struct Bracket {
  const char *opening;
  bool has_key; /* a `name =` waits for its value */
} Bracket;

typedef struct Lexer {
  Engine *engine;
  Pool *pool;
  const Source *source;
  const char *at;
  TokenList tokens;
  VEC(Bracket) brackets;
  unsigned attribute_depth;
} Lexer;

static _Noreturn void reject(const Lexer *lexer, const char *where, const char *message) {
  fail_at(&lexer->engine->context, lexer->source, (size_t)(where - lexer->source->bytes), "%s",
          message);
}

static void add(Lexer *lexer, SyntaxKind kind, const char *start, const char *end) {
  const char *base = lexer->source->bytes;
  vec_push(lexer->pool, &lexer->tokens,
           (Token){kind, (uint32_t)(start - base), (uint32_t)(end - base)});
}

static void take(Lexer *lexer, SyntaxKind kind, const char *start, const char *end) {
  add(lexer, kind, start, end);
  lexer->at = end;
}

static const char *skip_space(const char *at) {
  while (*(at += strspn(at, " \t\r\n,")) == ';') at += strcspn(at, "\n");
  return at;
}

static bool is_letter(char c) {
  return isalnum((unsigned char)c) || c == '_' || (c & 0x80 && c != '\xc2' && c != '\xe2');
}

static const char *end_of_name(const char *at) {
  while (is_letter(*at) || (*at == '.' && is_letter(at[1])) || (at[0] == ':' && at[1] == ':'))
    at += *at == ':' ? 2 : 1;
  return at;
}

static void take_name(Lexer *lexer, SyntaxKind kind, const char *start) {
  if (end_of_name(start) == start) reject(lexer, start, "expected a name");
  take(lexer, kind, start, end_of_name(start));
}

static void take_string(Lexer *lexer, SyntaxKind kind, const char *quote) {
  const char *end = quote + 1;
  for (; *end != *quote; end += 1 + (*end == '\\' && end[1]))
    if (!*end || *end == '\n') reject(lexer, quote, "this string is not closed");
  add(lexer, kind, quote + 1, end);
  lexer->at = end + 1;
}

static void take_number(Lexer *lexer) {
  const char *start = lexer->at;
  const char *digits = start + (*start == '-');
  int marker = *digits == '0' ? tolower((unsigned char)digits[1]) : 0;
  const char *alphabet = marker == 'x'   ? "0123456789abcdefABCDEF"
                         : marker == 'b' ? "01"
                                         : "0123456789";
  bool is_decimal = marker != 'x' && marker != 'b';
  if (!is_decimal) digits += 2;
  const char *end = digits + strspn(digits, alphabet);
  const char *integer_end = end;
  if (is_decimal && *end == '.') end += 1 + strspn(end + 1, alphabet);
  if (is_decimal && tolower((unsigned char)*end) == 'e') {
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    if (isdigit((unsigned char)*exponent)) end = exponent + strspn(exponent, alphabet);
  }
  if (integer_end == digits || is_letter(*end)) reject(lexer, start, "this is not a number");
  take(lexer, end == integer_end ? SYNTAX_INTEGER : SYNTAX_FLOAT, start, end);
}

static void open_bracket(Lexer *lexer) {
  if (*lexer->at != '(' || lexer->attribute_depth) lexer->attribute_depth++;
  if (lexer->attribute_depth > MAX_ATTRIBUTE_DEPTH)
    reject(lexer, lexer->at, "attributes nest too deeply");
  vec_push(lexer->pool, &lexer->brackets, (Bracket){lexer->at});
  add(lexer, (SyntaxKind)*lexer->at, lexer->at, lexer->at);
  lexer->at++;
}

static void close_bracket(Lexer *lexer) {
  static const char pairs[] = "()[]<>";
  if (!lexer->brackets.count) reject(lexer, lexer->at, "nothing is open for this to close");
  Bracket bracket = vec_pop(&lexer->brackets);
  char wanted = strchr(pairs, *bracket.opening)[1];
  if (bracket.has_key) reject(lexer, lexer->at, "expected the attribute's value");
  if (*lexer->at != wanted)
    reject(lexer, lexer->at, format_string(lexer->pool, "expected '%c'", wanted));
  if (lexer->attribute_depth) lexer->attribute_depth--;
  take(lexer, SYNTAX_CLOSE, lexer->at, lexer->at + 1);
}

/* Returns whether the word is a whole item, rather than a key or the start of one with attributes.
 */
static bool take_word(Lexer *lexer) {
  take_name(lexer, SYNTAX_WORD, lexer->at);
  const char *next = lexer->at + strspn(lexer->at, " \t");
  if (*lexer->at == '<') {
    open_bracket(lexer);
    return false;
  }
  if (*next != '=' || !lexer->attribute_depth || vec_last(&lexer->brackets).has_key) return true;
  vec_last(&lexer->brackets).has_key = true;
  lexer->at = next + 1;
  return false;
}

/* Returns whether the token completes an item. */
static bool take_token(Lexer *lexer) {
  const char *at = lexer->at;
  switch (*at) {
  case '(':
  case '[': open_bracket(lexer); return false;
  case ')':
  case ']':
  case '>': close_bracket(lexer); break;
  case '$': take_name(lexer, SYNTAX_VARIABLE, at + 1); break;
  case '"':
  case '\'': take_string(lexer, SYNTAX_STRING, at); break;
  case '@':
    if (at[1] == '"')
      take_string(lexer, SYNTAX_SYMBOL, at + 1);
    else
      take_name(lexer, SYNTAX_SYMBOL, at + 1);
    break;
  case '{': reject(lexer, at, "an input cannot compute constants; write the number");
  default:
    if (isdigit((unsigned char)at[*at == '-']))
      take_number(lexer);
    else if (is_letter(*at))
      return take_word(lexer);
    else if (*at & 0x80)
      reject(lexer, at, "this is a typographic character; retype it in ASCII");
    else
      reject(lexer, at, "unexpected character");
  }
  return true;
}

static void take_suffixes(Lexer *lexer) {
  for (unsigned count = 0; *lexer->at == ':'; count++) {
    const char *start = lexer->at + 1;
    size_t digits = strspn(start, "0123456789");
    if ((*start != '$' && !digits) || count == MAX_SUFFIXES)
      reject(lexer, start, "expected a $name or the number of a result");
    if (digits)
      take(lexer, SYNTAX_RESULT, start, start + digits);
    else
      take_name(lexer, SYNTAX_NAMED, start + 1);
  }
  if (!lexer->brackets.count || !vec_last(&lexer->brackets).has_key) return;
  vec_last(&lexer->brackets).has_key = false;
  add(lexer, SYNTAX_KEYED, lexer->at, lexer->at);
}

TokenList tokenize_expression(Engine *engine, Pool *pool, const Source *source, size_t offset) {
  Lexer lexer = {engine, pool, source, source->bytes + offset};
  const char *end = source->bytes + source->length;
  if (source->length > UINT32_MAX) reject(&lexer, lexer.at, "an expression is at most 4 GiB long");
  for (bool is_complete = false; !is_complete || lexer.brackets.count;) {
    lexer.at = skip_space(lexer.at);
    if (lexer.at == end && lexer.brackets.count)
      reject(&lexer, vec_last(&lexer.brackets).opening, "this is not closed");
    is_complete = take_token(&lexer);
    if (is_complete) take_suffixes(&lexer);
  }
  lexer.at = skip_space(lexer.at);
  if (lexer.at != end)
    reject(&lexer, lexer.at,
           *lexer.at == ')' ? "nothing is open for this to close"
                            : "expected the end of the expression");
  return lexer.tokens;
}
