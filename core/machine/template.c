/* Compiling `asm` strings. assembly.c prints them. */
#include <ctype.h>
#include <stdlib.h>

#include "machine/target.h"

typedef struct Compiler {
  Machine *machine;
  const Operand *operands;
  uint32_t count;
  bool is_variadic;
  const Datum *string;
} Compiler;

size_t identifier_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
  return length;
}

const Formula *formula_within(Engine *engine, const Datum *string, const char *start, size_t length,
                              const char *names) {
  Datum *part = pool_copy(&engine->pool, string, sizeof *string);
  Symbol text = intern_bytes(engine, start, length);
  part->integer = text;
  part->string = symbol_text(engine, text);
  return formula_compile(engine, part, names, false);
}

/* The variables of a formula, one for each operand. Those within a complex operand are hidden. */
static const char *operand_names(const Compiler *c) {
  Engine *engine = c->machine->engine;
  Text names = {.pool = &engine->pool};
  for (uint32_t i = 0; i < c->count; i++) {
    const Operand *operand = &c->operands[i];
    if (i) text_add_char(&names, ' ');
    if (operand->name && !operand->group)
      text_add(&names, symbol_text(engine, operand->name));
    else
      text_format(&names, "_%u", i);
  }
  return text_string(&names);
}

static const Template *nested_template(Machine *machine, const Definition *definition) {
  Engine *engine = machine->engine;
  Template *text = map_get(&machine->nested_templates, (uintptr_t)definition).pointer;
  if (text) return text;
  text = NEW(&engine->pool, Template);
  const Datum *source = datum_required(definition->record, "asm");
  const Operand value = {intern(engine, "v"), OPERAND_IMMEDIATE};
  *text =
      definition->kind == DEFINES_COMPLEX
          ? template_compile(machine, source, definition->outs.at, definition->outs.count, false)
          : template_compile(machine, source, &value, 1, false);
  map_entry(&engine->pool, &machine->nested_templates, (uintptr_t)definition)->pointer = text;
  return text;
}

static void fill_with_operand(const Compiler *c, Piece *piece, uint32_t index) {
  const Operand *operand = &c->operands[index];
  const Definition *definition = operand->definition;
  const Datum *record =
      definition && definition->kind == DEFINES_IMMEDIATE ? definition->record : NULL;
  piece->operand = index;
  piece->hole = HOLE_OPERAND;
  if (c->is_variadic && index == c->count - 1) {
    piece->hole = HOLE_LIST;
  } else if (operand->group || datum_field(record, "asm")) {
    piece->hole = HOLE_NESTED;
    piece->nested = nested_template(c->machine, operand->group ? operand->complex : definition);
  } else if (datum_field(record, "names")) {
    piece->hole = HOLE_NAME;
    piece->names = datum_field(record, "names");
    datum_each_item(name, piece->names) datum_expect(name, DATUM_STRING);
  }
}

static void fill_by_name(const Compiler *c, Piece *piece, const char *start, size_t length) {
  Engine *engine = c->machine->engine;
  Symbol name = intern_bytes(engine, start, length);
  Suggestion nearest = {.word = symbol_text(engine, name)};
  for (uint32_t i = 0; i < c->count; i++) {
    if (name != (c->operands[i].group ? c->operands[i].group : c->operands[i].name)) continue;
    fill_with_operand(c, piece, i);
    return;
  }
  if (!strcmp(nearest.word, "cond")) piece->hole = HOLE_GUARD;
  if (!strcmp(nearest.word, "s")) piece->hole = HOLE_SETS_FLAGS;
  if (piece->hole) return;
  for (const Operand *operand = c->operands; operand < c->operands + c->count; operand++)
    suggestion_offer(&nearest,
                     symbol_text(engine, operand->group ? operand->group : operand->name));
  datum_fail_at(c->string, (size_t)(start - c->string->string), "there is no operand '$%s'%s",
                nearest.word, suggestion_hint(&nearest, pool_scratch(&engine->context)));
}

/* Reads what follows a `$`, and returns where it ends. */
static const char *read_hole(const Compiler *c, Piece *piece, const char *at) {
  size_t offset = (size_t)(at - 1 - c->string->string);
  if (*at != '{') {
    size_t length = identifier_length(at);
    if (!length)
      datum_fail_at(c->string, offset, "a name must follow '$'; '$$' is the sign itself");
    fill_by_name(c, piece, at, length);
    return at + length;
  }
  const char *end = strchr(++at, '}'), *after_name = at + identifier_length(at);
  if (!end) datum_fail_at(c->string, offset, "this '${' is not closed");
  if (after_name == end || *after_name == '.') {
    fill_by_name(c, piece, at, (size_t)(after_name - at));
    if (*after_name == '.') piece->part = (uint32_t)strtoul(after_name + 1, NULL, 10);
  } else {
    piece->hole = HOLE_FORMULA;
    piece->formula =
        formula_within(c->machine->engine, c->string, at, (size_t)(end - at), operand_names(c));
  }
  return end + 1;
}

static const char *read_line(const Compiler *c, Line *line, const char *at) {
  at += strspn(at, " \t");
  line->is_label = at[identifier_length(at)] == ':';
  while (*at && *at != '\n') {
    Piece piece = {.text = at, .length = (uint32_t)strcspn(at, "$\n")};
    at += piece.length;
    if (at[0] == '$' && at[1] == '$') {
      piece.length++;
      at += 2;
    } else if (*at == '$') {
      at = read_hole(c, &piece, at + 1);
    }
    while (!piece.hole && *at == '\n' && piece.length && piece.text[piece.length - 1] == ' ')
      piece.length--;
    if (piece.hole == HOLE_LIST && c->operands[piece.operand].kind == OPERAND_EDGE)
      line->repeats_from = piece.operand + 1;
    vec_push(&c->machine->engine->pool, &line->pieces, piece);
  }
  return at + (*at == '\n');
}

static bool every_line_has(const Form *form, HoleKind hole) {
  vec_each(line, &form->lines) {
    bool has = false;
    vec_each(piece, &line->pieces) has |= piece->hole == hole;
    if (!has) return false;
  }
  return form->lines.count > 0;
}

static Form read_form(Compiler *c, const Datum *item) {
  Engine *engine = c->machine->engine;
  Form form = {0};
  datum_check_keys(item, "when");
  if (datum_count(item) != 1) datum_fail(item, "a form of assembly text is one string");
  if (datum_field(item, "when"))
    form.when = formula_compile(engine, datum_field(item, "when"), operand_names(c), true);
  c->string = datum_expect(datum_item(item, 0), DATUM_STRING);
  for (const char *at = c->string->string; *at;) {
    Line line = {0};
    at = read_line(c, &line, at);
    if (line.pieces.count) vec_push(&engine->pool, &form.lines, line);
  }
  return form;
}

Template template_compile(Machine *machine, const Datum *text, const Operand *operands,
                          uint32_t count, bool is_variadic) {
  if (count > MAX_TEMPLATE_OPERANDS)
    datum_fail(text, "assembly text can have at most %d operands", MAX_TEMPLATE_OPERANDS);
  Compiler compiler = {machine, operands, count, is_variadic};
  Template result = {.operand_count = count, .has_guard = true, .has_sets_flags = true};
  datum_each_item(item, text) {
    Form form = read_form(&compiler, item);
    result.has_guard &= every_line_has(&form, HOLE_GUARD);
    result.has_sets_flags &= every_line_has(&form, HOLE_SETS_FLAGS);
    vec_push(&machine->engine->pool, &result.forms, form);
  }
  if (!result.forms.count || vec_last(&result.forms).when)
    datum_fail(text, "the last form of assembly text must have no condition");
  return result;
}
