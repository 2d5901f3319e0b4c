/* Patterns and conditions as they were written. A parser yields flat tokens, which is what LPeg is
 * fastest at, and they are made into trees here. */
#ifndef RW_MATCH_SYNTAX_H
#define RW_MATCH_SYNTAX_H

#include "base/datum.h"
#include "dag/engine.h"

/* lua/rewrite/grammar.lua emits these codes. */
typedef enum SyntaxKind {
  /* Leaves. A word may be followed by SYNTAX_ATTRIBUTES or SYNTAX_CALL. */
  SYNTAX_WORD = 'w',
  SYNTAX_VARIABLE = '$',
  SYNTAX_INTEGER = '0',
  SYNTAX_FLOAT = '.',
  SYNTAX_STRING = '"',
  SYNTAX_SYMBOL = '@',
  SYNTAX_OPERATOR = 'o',
  /* These open a list of children, which SYNTAX_CLOSE ends. */
  SYNTAX_NODE = '(',
  SYNTAX_LIST = '[',
  SYNTAX_ATTRIBUTES = '<', /* its children become the word's */
  SYNTAX_CALL = 'c',       /* likewise, and the word becomes the call */
  SYNTAX_CLOSE = ')',
  /* These follow their children. */
  SYNTAX_NAMED = ':',    /* child:$text */
  SYNTAX_RESULT = '#',   /* child:integer */
  SYNTAX_REST = 'r',     /* child... */
  SYNTAX_COMPUTED = '{', /* {child} */
  SYNTAX_KEYED = '=',    /* word = child; the word becomes the text */
  SYNTAX_UNARY = 'u',    /* operator child; likewise */
  SYNTAX_BINARY = 'b',   /* child operator child; likewise */
  SYNTAX_INDEX = 'i',    /* child[child] */
} SyntaxKind;

typedef struct Token {
  SyntaxKind kind;
  uint32_t start, end; /* its text, without sigil or quotes */
} Token;

typedef VEC(Token) TokenList;

/* Where a text came from: a string in a rule file, or else an input. */
typedef struct Origin {
  const Datum *string;
  const Source *source;
} Origin;

typedef struct Syntax {
  SyntaxKind kind;
  Symbol text;
  uint32_t offset, count;
  const Origin *origin;
  struct Syntax **children;
  int64_t integer;   /* the low 64 bits of a number */
  bool is_large;     /* it is an integer that `integer` does not give in full */
  struct Term *term; /* in an input expression, what it stands for */
} Syntax;

typedef VEC(Syntax *) SyntaxList;

/* Returns the trees that well-formed tokens spell. If `all` is given, appends to it every tree and
 * subtree, children first. */
SyntaxList syntax_build(Engine *engine, Pool *pool, Origin origin, const TokenList *tokens,
                        SyntaxList *all);

/* Writes an integer as `count` words in two's complement, lowest first. Returns whether it fits
 * `bits`, signed or unsigned. */
bool syntax_integer_words(const Engine *engine, const Syntax *integer, uint32_t bits,
                          uint64_t *words);

_Noreturn void syntax_fail(Engine *engine, const Syntax *where, const char *format, ...)
    PRINTF_LIKE(3);

/* Adds the pattern or condition in its usual spelling. */
void syntax_write(Text *out, const Engine *engine, const Syntax *syntax);

#endif
