/* Where a datum was written. A Lua table has no position, so we look for its keys and strings in
 * its file, each after the place of the table that holds it. */
#include <ctype.h>
#include <stdlib.h>

#include "base/datum.h"
#include "base/map.h"

/* A string literal, or a name that is followed by `=`. */
typedef struct Word {
  const char *text;
  uint32_t length, line;
  const char *table; /* the brace that opens the table around it */
  bool is_key, opens_table;
} Word;

typedef struct WordIndex {
  VEC(Word) words; /* by text, then by position */
  Map namesakes;   /* by record: 1 + how many before it in its list have its title */
} WordIndex;

static int compare_text(const Word *a, const Word *b) {
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

static int compare_words(const void *a, const void *b) {
  const Word *x = a;
  const Word *y = b;
  int order = compare_text(x, y);
  return order ? order : (x->text > y->text) - (x->text < y->text);
}

/* If a long bracket opens at `at`, sets the word to what it holds and returns its end. */
static const char *scan_long_bracket(const char *at, Word *word) {
  if (*at != '[') return NULL;
  size_t level = strspn(at + 1, "=");
  if (at[level + 1] != '[') return NULL;
  word->text = at + level + 2;
  word->text += *word->text == '\n';
  for (at = word->text; *at; at++) {
    if (*at != ']' || strspn(at + 1, "=") != level || at[level + 1] != ']') continue;
    word->length = (uint32_t)(at - word->text);
    return at + level + 2;
  }
  return at;
}

/* Returns the end of the Lua token at `at`, and gives the word a length if the token is one. */
static const char *scan_token(const char *at, Word *word) {
  if (at[0] == '-' && at[1] == '-') {
    const char *end = scan_long_bracket(at + 2, &(Word){0});
    return end ? end : at + strcspn(at, "\n");
  }
  const char *end = scan_long_bracket(at, word);
  if (end) return end;
  if (*at == '"' || *at == '\'') {
    for (end = at + 1; *end && *end != *at; end++) end += *end == '\\' && end[1];
    word->text = at + 1;
    word->length = (uint32_t)(end - word->text);
    return end + (*end != '\0');
  }
  for (end = at; isalnum((unsigned char)*end) || *end == '_';) end++;
  const char *next = end + strspn(end, " \t");
  word->is_key = next[0] == '=' && next[1] != '=';
  word->text = at;
  if (word->is_key) word->length = (uint32_t)(end - at);
  return MAX(end, at + 1);
}

static WordIndex *index_of(const DatumFile *file) {
  if (*file->index) return *file->index;
  WordIndex *index = NEW(file->pool, WordIndex);
  VEC(const char *) braces = {0};
  uint32_t line = 1;
  bool opens_table = false;
  for (const char *at = file->source.bytes; *at;) {
    Word word = {.line = line, .opens_table = opens_table};
    word.table = braces.count ? vec_last(&braces) : at;
    const char *end = scan_token(at, &word);
    if (word.length) vec_push(file->pool, &index->words, word);
    if (*at == '{') vec_push(file->pool, &braces, at);
    if (*at == '}' && braces.count) braces.count--;
    if (!isspace((unsigned char)*at)) opens_table = *at == '{';
    for (; at < end; at++) line += *at == '\n';
  }
  if (index->words.count) qsort(index->words.at, index->words.count, sizeof(Word), compare_words);
  return *file->index = index;
}

typedef struct Place {
  const char *at, *table; /* the datum; the table that it opens or lies in */
  uint32_t line;
  bool is_verbatim; /* `at` is the text of the string itself */
  bool is_record;
  bool is_generated; /* `at` is only near the code that made it */
} Place;

typedef enum Role { AS_KEY, AS_STRING, AS_FIRST_STRING } Role;

/* The occurrence of `text` from `outer` on, after skipping some. One directly in `outer`'s table
 * is preferred, and failing all else one that lies before it is taken. */
static const Word *find_word(const DatumFile *file, const char *text, Role role, Place outer,
                             uint32_t skip) {
  const WordIndex *index = index_of(file);
  Word wanted = {.text = text, .length = (uint32_t)strlen(text)};
  uint32_t low = 0;
  for (uint32_t high = index->words.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (compare_text(&index->words.at[middle], &wanted) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  const Word *before = NULL;
  const Word *after = NULL;
  for (; low < index->words.count && !compare_text(&index->words.at[low], &wanted); low++) {
    const Word *word = &index->words.at[low];
    if (role != AS_KEY && word->is_key) continue;
    if (role == AS_FIRST_STRING && !word->opens_table) continue;
    if (word->text < outer.table)
      before = word;
    else if (skip)
      skip--;
    else if (word->table == outer.table)
      return word;
    else if (!after)
      after = word;
  }
  return after ? after : before;
}

/* The string by which a record is told from its neighbours. */
static const Datum *title_of(const Datum *record) {
  const Datum *title = datum_field(record, "name");
  if (!title) title = datum_item(record, 0);
  return title && title->kind == DATUM_STRING && title != record ? title : NULL;
}

/* A whole list is counted at once, as the lines of all its records may be asked for. */
static uint32_t earlier_namesakes(const Datum *record) {
  Pool *pool = record->file->pool;
  Map *namesakes = &index_of(record->file)->namesakes;
  if (!map_get(namesakes, (uintptr_t)record).value) {
    Map seen = {0};
    datum_each_item(item, record->parent) {
      const Datum *title = title_of(item);
      if (!title) continue;
      uint64_t count = ++map_entry(pool, &seen, (uint64_t)title->integer)->value;
      map_entry(pool, namesakes, (uintptr_t)item)->value = count;
    }
  }
  return (uint32_t)MAX(map_get(namesakes, (uintptr_t)record).value, 1) - 1;
}

static const Word *find_record(const Datum *record, Place outer) {
  const Datum *title = title_of(record);
  if (!title) return NULL;
  uint32_t namesakes = earlier_namesakes(record);
  const Word *word =
      title->key ? NULL : find_word(record->file, title->string, AS_FIRST_STRING, outer, namesakes);
  return word ? word : find_word(record->file, title->string, AS_STRING, outer, namesakes);
}

static Place locate(const Datum *datum) {
  const Source *source = &datum->file->source;
  if (datum->line) {
    const char *at = source->bytes + source_line_start(source, datum->line);
    return (Place){at + strspn(at, " \t"), at, datum->line, .is_generated = true};
  }
  Place place = {source->bytes, source->bytes, 1};
  if (!datum->parent) return place;
  if (datum->parent->file == datum->file) place = locate(datum->parent);
  if (place.is_generated) return place;
  const Word *word = datum->key ? find_word(datum->file, datum->key, AS_KEY, place, 0) : NULL;
  /* A key that its record does not hold came from a default, which may be anywhere. */
  if (word && !(place.is_record && word->table != place.table)) {
    const char *value = word->text + word->length;
    place = (Place){word->text, value + strspn(value, " \t\r\n\"']="), word->line};
  }
  if (datum->kind == DATUM_STRING)
    word = find_word(datum->file, datum->string, AS_STRING, place, 0);
  else
    word = datum->key ? NULL : find_record(datum, place);
  place.is_generated = !word && !datum->key && title_of(datum);
  if (!word) return place;
  return (Place){word->text, word->table, word->line, .is_verbatim = datum->kind == DATUM_STRING,
                 .is_record = datum->kind == DATUM_TABLE};
}

uint32_t datum_line(const Datum *datum) {
  return datum->file->source.bytes ? locate(datum).line : 0;
}

static void add_path(Text *text, const Datum *datum) {
  if (!datum->parent) return;
  add_path(text, datum->parent);
  if (datum->key)
    text_format(text, "%s%s", datum->parent->parent ? "." : ":", datum->key);
  else
    text_format(text, "[%td]", datum - datum->parent->items + 1);
}

void datum_add_diagnostic(Text *text, const Datum *datum, size_t offset, const char *severity,
                          const char *message) {
  const Source *source = &datum->file->source;
  Place place = source->bytes ? locate(datum) : (Place){0};
  if (place.at) {
    size_t start = (size_t)(place.at - source->bytes);
    text_add_diagnostic(text, source, start + (place.is_verbatim ? offset : 0), severity, message);
  } else {
    text_add(text, source->name);
    add_path(text, datum);
    text_format(text, ": %s: %s", severity, message);
  }
  if (datum->kind != DATUM_STRING || place.is_verbatim) return;
  text_add(text, place.at ? "\nin the text that this makes:\n" : "\n");
  text_add_excerpt(text, &(Source){"", datum->string, strlen(datum->string)}, offset);
}
