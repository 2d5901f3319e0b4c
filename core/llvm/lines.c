/* Finding functions and instructions in IR text, since LLVM keeps no positions. This goes by the
 * look of each line, and serves messages only. */
#include "llvm/translate.h"

static bool starts_with(const char *text, const char *prefix) {
  return *text == *prefix && !strncmp(text, prefix, strlen(prefix));
}

static bool is_instruction(const char *text, size_t length) {
  static const char *const without_result[] = {
      "store ", "br ",     "call ",   "tail ",       "ret ",    "switch ",   "unreachable",
      "fence ", "invoke ", "resume ", "indirectbr ", "notail ", "musttail ", "callbr "};
  if (*text == '%') return true;
  for (size_t i = 0; i < COUNT_OF(without_result); i++)
    if (starts_with(text, without_result[i]))
      return !memmem(text, length, "@llvm.dbg.", strlen("@llvm.dbg."));
  return false;
}

/* The name that follows the first '@'. */
static Symbol defined_name(Reader *reader, const char *text) {
  text += strcspn(text, "@\n");
  if (*text++ != '@') return 0;
  bool is_quoted = *text == '"';
  text += is_quoted;
  return intern_bytes(reader->engine, text, strcspn(text, is_quoted ? "\"\n" : "(= \t\n"));
}

/* Returns the start of the next line, without its indentation. */
static const char *next_line(const char *text) {
  text = strchrnul(text, '\n');
  text += *text != '\0';
  while (*text == ' ' || *text == '\t') text++;
  return text;
}

void scan_lines(Reader *reader) {
  const char *text = reader->module->source.bytes;
  if (!text) return;
  IdList *lines = &reader->lines;
  text += strspn(text, " \t");
  for (uint32_t line = 1; *text; line++) {
    const char *next = next_line(text);
    if (starts_with(text, "define ")) {
      vec_push(reader->pool, lines, 0);
      map_entry(reader->pool, &reader->definition_lines, defined_name(reader, text))->value =
          lines->count;
      vec_push(reader->pool, lines, line);
    } else if (is_instruction(text, (size_t)(next - text))) {
      vec_push(reader->pool, lines, line);
    }
    text = next;
  }
  vec_push(reader->pool, lines, 0);
}

static Symbol name_of(Reader *reader, LLVMValueRef global) {
  size_t length;
  const char *name = LLVMGetValueName2(global, &length);
  return intern_bytes(reader->engine, name, length);
}

const uint32_t *function_lines(Reader *reader, LLVMValueRef function) {
  uint64_t index = map_get(&reader->definition_lines, name_of(reader, function)).value;
  return index ? reader->lines.at + index : NULL;
}

uint32_t global_line(Reader *reader, LLVMValueRef global) {
  Symbol name = name_of(reader, global);
  const char *text = reader->module->source.bytes;
  for (uint32_t line = 1; text && *text; line++, text = next_line(text))
    if (*text == '@' && defined_name(reader, text) == name) return line;
  return 0;
}
