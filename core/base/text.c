#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

void text_grow(Text *text, size_t extra) {
  size_t capacity = MAX(2 * text->capacity, text->length + extra + 64);
  text->bytes = pool_grow(text->pool, text->bytes, text->capacity, capacity);
  text->capacity = capacity;
}

void text_add_int(Text *text, int64_t value) {
  char digits[20];
  size_t start = sizeof digits;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do digits[--start] = (char)('0' + rest % 10);
  while (rest /= 10);
  if (value < 0) digits[--start] = '-';
  text_add_bytes(text, digits + start, sizeof digits - start);
}

void text_vformat(Text *text, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  size_t length = (size_t)vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  if (text->length + length >= text->capacity) text_grow(text, length);
  vsnprintf(text->bytes + text->length, length + 1, format, arguments);
  text->length += length;
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vformat(text, format, arguments);
  va_end(arguments);
}

const char *text_string(Text *text) {
  if (!text->bytes) return "";
  text->bytes[text->length] = '\0';
  return text->bytes;
}

const char *format_string(Pool *pool, const char *format, ...) {
  Text text = {.pool = pool};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&text, format, arguments);
  va_end(arguments);
  return text_string(&text);
}

uint32_t source_line_of(const Source *source, size_t offset) {
  uint32_t line = 1;
  for (size_t i = 0; i < offset; i++) line += source->bytes[i] == '\n';
  return line;
}

size_t source_line_start(const Source *source, uint32_t line) {
  size_t offset = 0;
  while (line > 1 && offset < source->length) line -= source->bytes[offset++] == '\n';
  return offset;
}

static bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

void text_add_excerpt(Text *text, const Source *source, size_t offset) {
  enum { REACH = 120 }; /* how much of a long line is shown on each side of the caret */
  const char *caret = source->bytes + MIN(offset, source->length);
  const char *start = caret;
  while (start > source->bytes && start[-1] != '\n' && caret - start < REACH) start--;
  const char *end = caret + MIN(strcspn(caret, "\r\n"), REACH);
  while (start < caret && continues_character(*start)) start++;
  while (end > caret && continues_character(*end)) end--;

  for (const char *c = start; c < end; c++)
    text_add_bytes(text, iscntrl((unsigned char)*c) && *c != '\t' ? "?" : c, 1);
  text_add_char(text, '\n');
  for (const char *c = start; c < caret; c++)
    if (!continues_character(*c)) text_add(text, *c == '\t' ? "\t" : " ");
  text_add_char(text, '^');
}

void text_add_diagnostic(Text *text, const Source *source, size_t offset, const char *severity,
                         const char *message) {
  offset = MIN(offset, source->length);
  size_t column = 1;
  for (size_t i = offset; i && source->bytes[i - 1] != '\n'; i--)
    column += !continues_character(source->bytes[i - 1]);
  text_format(text, "%s:%u:%zu: %s: %s\n", source->name, source_line_of(source, offset), column,
              severity, message);
  text_add_excerpt(text, source, offset);
}

void fail_at(Context *context, const Source *source, size_t offset, const char *format, ...) {
  Text message = {.pool = pool_scratch(context)};
  Text diagnostic = message;
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  text_add_diagnostic(&diagnostic, source, offset, "error", text_string(&message));
  fail_verbatim(context, text_string(&diagnostic));
}

enum { LONGEST_WORD = 48 };

/* Edit distance, ignoring case, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      if (!i || !j) {
        cost[i][j] = i + j;
        continue;
      }
      bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
  size_t length = strlen(suggestion->word);
  size_t candidate_length = strlen(candidate);
  if (length > LONGEST_WORD || candidate_length > LONGEST_WORD) return;
  size_t distance = edit_distance(suggestion->word, length, candidate, candidate_length);
  if (distance > (length + 1) / 2) return;
  if (suggestion->best &&
      (distance > suggestion->distance ||
       (distance == suggestion->distance && strcmp(candidate, suggestion->best) >= 0)))
    return;
  suggestion->best = candidate;
  suggestion->distance = distance;
}

const char *suggestion_hint(const Suggestion *suggestion, Pool *pool) {
  return suggestion->best ? format_string(pool, "; did you mean '%s'?", suggestion->best) : "";
}
