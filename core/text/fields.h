/* The fields of a module's records as text: `word` or `key=value`, in any order, and left out when
 * zero. One table for each record serves the reader and the writers. */
#ifndef RW_TEXT_FIELDS_H
#define RW_TEXT_FIELDS_H

#include "text/scan.h"

/* What we print starts with this and the format's number. */
#define DAG_HEADER "; dag format "
enum { DAG_FORMAT = 1 };

typedef enum FieldKind {
  FIELD_FLAG,   /* a word that sets the bits `value` */
  FIELD_CHOICE, /* a word that sets an enum to `value` */
  FIELD_UNSIGNED,
  FIELD_ALIGNMENT,
  FIELD_INTEGER,
  FIELD_STRING,
  FIELD_GLOBAL_NAME,
  FIELD_TYPE,
} FieldKind;

/* A table ends with a field that has no name. */
typedef struct Field {
  const char *name;
  FieldKind kind;
  uint16_t offset, size;
  uint32_t value;
} Field;

extern const Field module_fields[], global_fields[], function_fields[], block_fields[],
    slot_fields[], piece_fields[], initializer_fields[], parameter_fields[], signature_fields[];

/* By GlobalKind. */
extern const char *const global_keywords[];

/* Returns the field's value, 1 for a word that applies, or 0 if it is to be left out. */
uint64_t field_get(const Field *field, const void *record);
bool fields_are_zero(const Field *fields, const void *record);

/* Reads fields for as long as the table has them. Returns whether there was one. */
bool read_fields(Scanner *scanner, const Field *fields, void *record);
/* Adds each after a space. */
void write_fields(Text *out, const Engine *engine, const Field *fields, const void *record);

#endif
