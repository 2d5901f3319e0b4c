#include "text/fields.h"

#define AT(Record, member) offsetof(Record, member), sizeof(((Record *)0)->member)

const char *const global_keywords[] = {[GLOBAL_DECLARATION] = "declare",
                                       [GLOBAL_FUNCTION] = "function",
                                       [GLOBAL_DATA] = "data",
                                       [GLOBAL_ALIAS] = "alias"};

const Field module_fields[] = {
    {"triple", FIELD_STRING, AT(Module, triple)},
    {"pointer", FIELD_TYPE, AT(Module, pointer_type)},
    {"big_endian", FIELD_FLAG, AT(Module, big_endian), true},
    {"pic", FIELD_FLAG, AT(Module, position_independent), true},
    {"assembly", FIELD_STRING, AT(Module, assembly)},
    {0},
};

const Field global_fields[] = {
    {"internal", FIELD_CHOICE, AT(Global, linkage), LINKAGE_INTERNAL},
    {"private", FIELD_CHOICE, AT(Global, linkage), LINKAGE_PRIVATE},
    {"weak", FIELD_CHOICE, AT(Global, linkage), LINKAGE_WEAK},
    {"common", FIELD_CHOICE, AT(Global, linkage), LINKAGE_COMMON},
    {"hidden", FIELD_CHOICE, AT(Global, visibility), VISIBILITY_HIDDEN},
    {"protected", FIELD_CHOICE, AT(Global, visibility), VISIBILITY_PROTECTED},
    {"general_dynamic", FIELD_CHOICE, AT(Global, thread_model), THREAD_GENERAL_DYNAMIC},
    {"local_dynamic", FIELD_CHOICE, AT(Global, thread_model), THREAD_LOCAL_DYNAMIC},
    {"initial_exec", FIELD_CHOICE, AT(Global, thread_model), THREAD_INITIAL_EXEC},
    {"local_exec", FIELD_CHOICE, AT(Global, thread_model), THREAD_LOCAL_EXEC},
    {"constant", FIELD_FLAG, AT(Global, is_constant), true},
    {"local", FIELD_FLAG, AT(Global, is_local), true},
    {"size", FIELD_UNSIGNED, AT(Global, size)},
    {"align", FIELD_ALIGNMENT, AT(Global, align)},
    {"section", FIELD_STRING, AT(Global, section)},
    {"of", FIELD_GLOBAL_NAME, AT(Global, aliasee)},
    {"offset", FIELD_INTEGER, AT(Global, alias_offset)},
    {0},
};

const Field function_fields[] = {
    {"partial", FIELD_FLAG, AT(Function, uses_unknown), true},
    {"features", FIELD_STRING, AT(Function, features)},
    {0},
};

const Field block_fields[] = {
    {"name", FIELD_STRING, AT(Block, name)},
    {"label", FIELD_GLOBAL_NAME, AT(Block, label)},
    {0},
};

const Field slot_fields[] = {
    {"size", FIELD_UNSIGNED, AT(StackSlot, size)},
    {"align", FIELD_ALIGNMENT, AT(StackSlot, align)},
    {0},
};

const Field piece_fields[] = {
    {"offset", FIELD_UNSIGNED, AT(DataPiece, offset)},
    {"size", FIELD_UNSIGNED, AT(DataPiece, size)},
    {"of", FIELD_GLOBAL_NAME, AT(DataPiece, symbol)},
    {"minus", FIELD_GLOBAL_NAME, AT(DataPiece, minus)},
    {"plus", FIELD_INTEGER, AT(DataPiece, addend)},
    {0},
};

const Field initializer_fields[] = {
    {"function", FIELD_GLOBAL_NAME, AT(Initializer, function)},
    {"priority", FIELD_UNSIGNED, AT(Initializer, priority)},
    {"at_exit", FIELD_FLAG, AT(Initializer, at_exit), true},
    {0},
};

const Field parameter_fields[] = {
    {"sext", FIELD_FLAG, AT(Parameter, flags), PARAM_SEXT},
    {"zext", FIELD_FLAG, AT(Parameter, flags), PARAM_ZEXT},
    {"byval", FIELD_FLAG, AT(Parameter, flags), PARAM_BYVAL},
    {"sret", FIELD_FLAG, AT(Parameter, flags), PARAM_SRET},
    {"variadic", FIELD_FLAG, AT(Parameter, flags), PARAM_VARIADIC},
    {"aggregate", FIELD_FLAG, AT(Parameter, flags), PARAM_AGGREGATE},
    {"continues", FIELD_FLAG, AT(Parameter, flags), PARAM_CONTINUES},
    {"whole", FIELD_TYPE, AT(Parameter, whole)},
    {"size", FIELD_UNSIGNED, AT(Parameter, size)},
    {"align", FIELD_ALIGNMENT, AT(Parameter, align)},
    {0},
};

const Field signature_fields[] = {
    {"variadic", FIELD_FLAG, AT(Signature, flags), SIGNATURE_VARIADIC},
    {"tail", FIELD_FLAG, AT(Signature, flags), SIGNATURE_TAIL},
    {"must_tail", FIELD_FLAG, AT(Signature, flags), SIGNATURE_MUST_TAIL},
    {"returns_twice", FIELD_FLAG, AT(Signature, flags), SIGNATURE_RETURNS_TWICE},
    {"convention", FIELD_STRING, AT(Signature, convention)},
    {0},
};

static uint64_t load(const Field *field, const void *record) {
  const void *member = (const char *)record + field->offset;
  switch (field->size) {
  case 1: return *(const uint8_t *)member;
  case 2: return *(const uint16_t *)member;
  case 4: return *(const uint32_t *)member;
  default: return *(const uint64_t *)member;
  }
}

static void store(const Field *field, void *record, uint64_t value) {
  void *member = (char *)record + field->offset;
  switch (field->size) {
  case 1: *(uint8_t *)member = (uint8_t)value; break;
  case 2: *(uint16_t *)member = (uint16_t)value; break;
  case 4: *(uint32_t *)member = (uint32_t)value; break;
  default: *(uint64_t *)member = value; break;
  }
}

uint64_t field_get(const Field *field, const void *record) {
  uint64_t value = load(field, record);
  if (field->kind == FIELD_FLAG) return (value & field->value) != 0;
  return field->kind == FIELD_CHOICE ? value == field->value : value;
}

bool fields_are_zero(const Field *fields, const void *record) {
  while (fields->name && !field_get(fields, record)) fields++;
  return !fields->name;
}

static uint64_t read_value(Scanner *scanner, const Field *field, uint64_t before) {
  const char *start = scanner->at - strlen(field->name);
  if (field->kind == FIELD_FLAG) return before | field->value;
  if (field->kind == FIELD_CHOICE) {
    if (before) scan_fail(scanner, start, "'%s' conflicts with an earlier word", field->name);
    return field->value;
  }
  scan_expect(scanner, "=");
  switch (field->kind) {
  case FIELD_INTEGER: return (uint64_t)scan_integer(scanner);
  case FIELD_STRING: return scan_string(scanner);
  case FIELD_GLOBAL_NAME: return scan_global_name(scanner);
  case FIELD_TYPE: return scan_type(scanner);
  default: break;
  }
  uint64_t value = scan_unsigned(scanner, zero_extend(INT64_MAX, 8U * field->size));
  if (field->kind == FIELD_ALIGNMENT && value & (value - 1))
    scan_fail(scanner, start, "an alignment is a power of two");
  return value;
}

bool read_fields(Scanner *scanner, const Field *fields, void *record) {
  for (bool found = false;; found = true) {
    char first = scan_peek(scanner);
    if (!is_lower(first)) return found;
    const Field *field = fields;
    while (field->name && !(field->name[0] == first && scan_accept_word(scanner, field->name)))
      field++;
    if (!field->name) return found;
    store(field, record, read_value(scanner, field, load(field, record)));
  }
}

void write_fields(Text *out, const Engine *engine, const Field *fields, const void *record) {
  for (const Field *field = fields; field->name; field++) {
    uint64_t value = field_get(field, record);
    if (!value) continue;
    text_add_char(out, ' ');
    text_add(out, field->name);
    if (field->kind == FIELD_FLAG || field->kind == FIELD_CHOICE) continue;
    text_add_char(out, '=');
    switch (field->kind) {
    case FIELD_STRING: write_string(out, engine, (Symbol)value); break;
    case FIELD_GLOBAL_NAME: write_global_name(out, engine, (Symbol)value); break;
    case FIELD_TYPE: text_add(out, type_name(engine, (Type)value)); break;
    default: text_add_int(out, (int64_t)value); break;
    }
  }
}
