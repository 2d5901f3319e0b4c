#include "base/datum.h"

uint32_t datum_count(const Datum *table) {
  return !table ? 0 : table->kind == DATUM_TABLE ? table->item_count : 1;
}

const Datum *datum_item(const Datum *table, uint32_t index) {
  if (index >= datum_count(table)) return NULL;
  return table->kind == DATUM_TABLE ? &table->items[index] : table;
}

const Datum *datum_end(const Datum *table) {
  return datum_count(table) ? datum_item(table, 0) + datum_count(table) : NULL;
}

const Datum *datum_first_field(const Datum *table) {
  return table && table->field_count ? &table->items[table->item_count] : NULL;
}

const Datum *datum_next_field(const Datum *field) {
  const Datum *table = field->parent;
  return field + 1 < table->items + table->item_count + table->field_count ? field + 1 : NULL;
}

const Datum *datum_field(const Datum *table, const char *key) {
  datum_each_field(field, table)
    if (*field->key == *key && !strcmp(field->key, key)) return field;
  return NULL;
}

const Datum *datum_required(const Datum *table, const char *key) {
  const Datum *field = datum_field(datum_expect(table, DATUM_TABLE), key);
  if (!field) datum_fail(table, "the key '%s' is missing", key);
  return field;
}

static const char *kinds_text(Pool *pool, unsigned kinds) {
  static const char *const names[] = {"a boolean", "an integer", "a string", "a table",
                                      "a function"};
  Text text = {.pool = pool};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (kinds >> i & 1) text_format(&text, "%s%s", text.length ? " or " : "", names[i]);
  return text_string(&text);
}

const Datum *datum_expect(const Datum *datum, unsigned kinds) {
  if (!datum || datum->kind & kinds) return datum;
  Pool *pool = pool_scratch(datum->file->context);
  const char *subject = datum->key ? format_string(pool, "'%s'", datum->key) : "this";
  datum_fail(datum, "%s must be %s, not %s", subject, kinds_text(pool, kinds),
             kinds_text(pool, datum->kind));
}

bool datum_boolean(const Datum *datum, bool fallback) {
  return datum ? datum_expect(datum, DATUM_BOOLEAN)->integer : fallback;
}

int64_t datum_integer(const Datum *datum, int64_t fallback) {
  return datum ? datum_expect(datum, DATUM_INTEGER)->integer : fallback;
}

const char *datum_string(const Datum *datum, const char *fallback) {
  return datum ? datum_expect(datum, DATUM_STRING)->string : fallback;
}

Symbol datum_symbol(const Datum *datum) {
  return datum ? (Symbol)datum_expect(datum, DATUM_STRING)->integer : 0;
}

static bool is_listed(const char *key, const char *keys) {
  size_t length = strlen(key);
  for (const char *at = keys; length && (at = strstr(at, key)); at++)
    if ((at == keys || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}

void datum_check_keys(const Datum *table, const char *keys) {
  datum_each_field(field, table) {
    if (is_listed(field->key, keys)) continue;
    Pool *pool = pool_scratch(table->file->context);
    Suggestion nearest = {.word = field->key};
    for (const char *key = keys; *key; key += strspn(key, " ")) {
      int length = (int)strcspn(key, " ");
      suggestion_offer(&nearest, format_string(pool, "%.*s", length, key));
      key += length;
    }
    const char *hint = nearest.best ? suggestion_hint(&nearest, pool)
                                    : format_string(pool, "; the keys here are: %s", keys);
    Datum key_alone = {
        .kind = DATUM_BOOLEAN, .file = table->file, .parent = table, .key = field->key};
    datum_fail(&key_alone, "unknown key '%s'%s", field->key, hint);
  }
}

static _Noreturn void fail_with(const Datum *datum, size_t offset, Text *message) {
  Text diagnostic = {.pool = message->pool};
  datum_add_diagnostic(&diagnostic, datum, offset, "error", text_string(message));
  fail_verbatim(datum->file->context, text_string(&diagnostic));
}

void datum_fail(const Datum *datum, const char *format, ...) {
  Text message = {.pool = pool_scratch(datum->file->context)};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  fail_with(datum, 0, &message);
}

void datum_fail_at(const Datum *datum, size_t offset, const char *format, ...) {
  Text message = {.pool = pool_scratch(datum->file->context)};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  fail_with(datum, offset, &message);
}
