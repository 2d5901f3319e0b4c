/* Tokens. A scanner never passes the end of a line unless it is told to, and every function that
 * takes a token skips the blanks before it. The source has no NUL but its last. */
#ifndef RW_TEXT_SCAN_H
#define RW_TEXT_SCAN_H

#include "dag/module.h"

typedef struct Scanner {
  Engine *engine;
  const Source *source;
  Pool *pool; /* lives as long as the reading does */
  const char *at;
  uint32_t line;
  jmp_buf *retreat; /* if set, a fault jumps here and says nothing */
} Scanner;

typedef struct Span {
  const char *start, *end;
} Span;

static inline size_t span_length(Span span) {
  return (size_t)(span.end - span.start);
}

static inline bool span_is(Span span, const char *word) {
  return span_length(span) == strlen(word) && !memcmp(span.start, word, strlen(word));
}

/* Returns where the text first occurs in the span, or NULL. */
static inline const char *span_find(Span span, const char *text) {
  return memmem(span.start, span_length(span), text, strlen(text));
}

static inline Symbol span_intern(Engine *engine, Span span) {
  return intern_bytes(engine, span.start, span_length(span));
}

/* The arguments for "%.*s", cut to a length that suits a message. */
#define SPAN_ARGUMENTS(span) (int)MIN(span_length(span), 80), (span).start

static inline bool starts_with(const char *at, const char *text) {
  while (*text && *at == *text) at++, text++;
  return !*text;
}

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

static inline bool is_letter(char c) {
  return is_lower((char)(c | 0x20));
}

/* Returns 16 if it is no digit. */
static inline unsigned hex_digit(char c) {
  if (is_digit(c)) return (unsigned)(c - '0');
  return is_letter(c) ? MIN((unsigned)((c | 0x20) - 'a' + 10), 16) : 16;
}

/* Web pages put these in place of spaces. */
static inline bool is_no_break_space(const char *at) {
  return at[0] == '\xc2' && at[1] == '\xa0';
}

static inline bool is_word_part(const char *at) {
  return is_letter(*at) || is_digit(*at) || *at == '_' || *at == '.' ||
         (*at & 0x80 && !is_no_break_space(at));
}

static inline bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static inline const char *past_blanks(const char *at) {
  while (is_blank(*at)) at++;
  return at;
}

static inline const char *past_word(const char *at) {
  while (is_word_part(at)) at++;
  return at;
}

static inline const char *line_end(const char *at) {
  return strchrnul(at, '\n');
}

/* Skips blanks and returns the next character. */
static inline char scan_peek(Scanner *scanner) {
  return *(scanner->at = past_blanks(scanner->at));
}

static inline bool scan_accept(Scanner *scanner, const char *token) {
  scan_peek(scanner);
  if (!starts_with(scanner->at, token)) return false;
  scanner->at += strlen(token);
  return true;
}

/* The word is empty if there is none. */
static inline Span scan_word(Scanner *scanner) {
  scan_peek(scanner);
  Span word = {scanner->at, past_word(scanner->at)};
  scanner->at = word.end;
  return word;
}

/* Whether at most a comment is left of the line. */
static inline bool scan_at_line_end(Scanner *scanner) {
  char next = scan_peek(scanner);
  return next == '\n' || !next || next == ';' || starts_with(scanner->at, "//");
}

_Noreturn void scan_fail(const Scanner *scanner, const char *at, const char *format, ...)
    PRINTF_LIKE(3);
/* Fails with "expected WHAT", or with the cause if the text was plainly damaged here. */
_Noreturn void scan_fail_expected(Scanner *scanner, const char *what);

void scan_expect(Scanner *scanner, const char *token);
bool scan_accept_word(Scanner *scanner, const char *word);
/* Fails unless the line is finished. */
void scan_finish_line(Scanner *scanner);
/* From the start or the end of a line, moves to the next text that is no comment, if there is any.
 */
bool scan_next_statement(Scanner *scanner);

/* Decimal or, after "0x", hexadecimal. */
uint64_t scan_unsigned(Scanner *scanner, uint64_t limit);
int64_t scan_integer(Scanner *scanner);
/* Any word is a type; an unknown one is declared as opaque. */
Type scan_type(Scanner *scanner);
/* Adds the bytes of a quoted string. Its escapes are \", \\, \n, \t and \ with two hex digits. */
void scan_bytes(Scanner *scanner, Text *bytes);
Symbol scan_string(Scanner *scanner);
/* Takes `@name` or `@"name"`. */
Symbol scan_global_name(Scanner *scanner);
/* Passes one character, or all of a quotation or a bracketed group if one opens here. */
void scan_skip_group(Scanner *scanner);

/* The inverses. Bytes above ASCII are left alone in a string, which is taken to be text. */
void write_bytes(Text *out, const uint8_t *bytes, size_t length);
void write_string(Text *out, const Engine *engine, Symbol string);
void write_global_name(Text *out, const Engine *engine, Symbol name);

static inline void write_symbol(Text *out, const Engine *engine, Symbol symbol) {
  text_add_bytes(out, symbol_text(engine, symbol), symbol_length(engine, symbol));
}

#endif
