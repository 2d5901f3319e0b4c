/* Building text, and pointing into it. */
#ifndef RW_BASE_TEXT_H
#define RW_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "base/context.h"

/* Start one as `Text text = {.pool = pool}`. */
typedef struct Text {
  Pool *pool;
  char *bytes;
  size_t length, capacity;
} Text;

void text_grow(Text *text, size_t extra);

static inline void text_add_bytes(Text *text, const void *bytes, size_t length) {
  if (text->length + length >= text->capacity) text_grow(text, length);
  memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
}

static inline void text_add(Text *text, const char *string) {
  text_add_bytes(text, string, strlen(string));
}

static inline void text_add_char(Text *text, char c) {
  text_add_bytes(text, &c, 1);
}

void text_add_int(Text *text, int64_t value);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(Text *text, const char *format, va_list arguments);
/* Returns the text so far with a closing NUL. It is valid until the next addition. */
const char *text_string(Text *text);
const char *format_string(Pool *pool, const char *format, ...) PRINTF_LIKE(2);

/* A named text that diagnostics can quote. `bytes[length]` is a NUL. */
typedef struct Source {
  const char *name, *bytes;
  size_t length;
} Source;

uint32_t source_line_of(const Source *source, size_t offset);
size_t source_line_start(const Source *source, uint32_t line);

/* Adds the line that holds `offset` and under it a caret, with no final newline. */
void text_add_excerpt(Text *text, const Source *source, size_t offset);
/* Adds "name:line:column: severity: message" and the excerpt. */
void text_add_diagnostic(Text *text, const Source *source, size_t offset, const char *severity,
                         const char *message);
_Noreturn void fail_at(Context *context, const Source *source, size_t offset, const char *format,
                       ...) PRINTF_LIKE(4);

/* Finds what a misspelt word was meant to be: offer every candidate, then ask for the hint. */
typedef struct Suggestion {
  const char *word, *best;
  size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
/* Returns "; did you mean 'x'?", or "" if nothing came close. */
const char *suggestion_hint(const Suggestion *suggestion, Pool *pool);

#endif
