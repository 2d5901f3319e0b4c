/* Plain data, as a rule file holds it. The Lua binding converts tables to this form, so nothing
 * else in the core depends on Lua. Every datum can say where in its file it was written. */
#ifndef RW_BASE_DATUM_H
#define RW_BASE_DATUM_H

#include "base/symbol.h"
#include "base/text.h"

typedef enum DatumKind {
  DATUM_BOOLEAN = 1,
  DATUM_INTEGER = 2,
  DATUM_STRING = 4,
  DATUM_TABLE = 8,
  DATUM_FUNCTION = 16,
} DatumKind;

typedef struct DatumFile {
  Context *context;
  Source source; /* it has no bytes if the table came from no file */
  Pool *pool;
  struct WordIndex **index; /* of the source; made when a position is first asked for */
} DatumFile;

typedef struct Datum {
  DatumKind kind;
  uint32_t line; /* where a multiclass made this table, or 0 */
  const DatumFile *file;
  const struct Datum *parent;
  const char *key; /* in the parent; NULL for an item of its list */
  int64_t integer; /* also a boolean, a string's Symbol, or the host's name for a function */
  const char *string;
  const struct Datum *items; /* a table's list, and after that its fields, sorted by key */
  uint32_t item_count, field_count;
} Datum;

/* These loops and the accessors below take NULL as an absent datum. */
#define datum_each_item(item, table)                                                               \
  for (const Datum *item = datum_item(table, 0), *item##_end = datum_end(table);                   \
       (item) != item##_end; (item)++)
#define datum_each_field(field, table)                                                             \
  for (const Datum *field = datum_first_field(table); field; (field) = datum_next_field(field))

/* Anything but a table counts as a list of itself, so `"a"` serves for `{ "a" }`. */
const Datum *datum_item(const Datum *table, uint32_t index);
uint32_t datum_count(const Datum *table);
const Datum *datum_end(const Datum *table);
const Datum *datum_field(const Datum *table, const char *key);
/* Fails if the field is absent. */
const Datum *datum_required(const Datum *table, const char *key);
const Datum *datum_first_field(const Datum *table);
const Datum *datum_next_field(const Datum *field);

/* Each fails if the datum is of another kind, and returns the fallback, or 0, if it is absent. */
const Datum *datum_expect(const Datum *datum, unsigned kinds);
bool datum_boolean(const Datum *datum, bool fallback);
int64_t datum_integer(const Datum *datum, int64_t fallback);
const char *datum_string(const Datum *datum, const char *fallback);
Symbol datum_symbol(const Datum *datum);

/* Fails, suggesting the nearest, if the table has a key that is not among the space-separated
 * `keys`. */
void datum_check_keys(const Datum *table, const char *keys);

/* The line on which the datum was written, as far as can be told; 0 if it came from no file. */
uint32_t datum_line(const Datum *datum);
/* Adds a diagnostic that points at the datum, or if it is a string at byte `offset` of it. */
void datum_add_diagnostic(Text *text, const Datum *datum, size_t offset, const char *severity,
                          const char *message);
_Noreturn void datum_fail(const Datum *datum, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void datum_fail_at(const Datum *datum, size_t offset, const char *format, ...)
    PRINTF_LIKE(3);

#endif
