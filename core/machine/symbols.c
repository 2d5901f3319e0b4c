/* Symbols, sections and data in assembly. Names come from users, so none is written unchecked. */
#include "machine/assembly.h"

enum { DEFAULT_PRIORITY = 65535, BYTES_PER_LINE = 64 };

static bool is_plain(const char *name, size_t length) {
  for (size_t i = 0; i < length; i++) {
    char c = name[i];
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    if (!is_letter && (c != '.' || length == 1) && !(i && c >= '0' && c <= '9')) return false;
  }
  return length > 0;
}

/* Assemblers do not agree on escapes within quotes. */
static bool can_be_quoted(char c) {
  return (unsigned char)c >= ' ' && c != '"' && c != '\\' && c != 0x7f;
}

static void write_name(const Writer *w, Symbol name, const char *what) {
  Engine *engine = w->machine->engine;
  const char *text = symbol_text(engine, name);
  size_t length = symbol_length(engine, name);
  bool is_quoted = !is_plain(text, length);
  for (size_t i = 0; is_quoted && i < length; i++)
    if (!can_be_quoted(text[i]))
      fail(&engine->context,
           "%s: the %s that starts '%.*s' has a quote, a backslash or a control character, which "
           "assembly cannot spell",
           w->module->source.name, what, (int)i, text);
  if (is_quoted) text_add_char(w->out, '"');
  text_add_bytes(w->out, text, length);
  if (is_quoted) text_add_char(w->out, '"');
}

/* A name that no other module sees may be spelt in any way that keeps it distinct. */
static void write_private(const Writer *w, Symbol name) {
  const char *text = symbol_text(w->machine->engine, name);
  text_add(w->out, w->machine->syntax.local_prefix);
  text_add_char(w->out, '.');
  for (uint32_t i = 0; i < symbol_length(w->machine->engine, name); i++)
    if (text[i] == '.' ? text[i + 1] != '.' : identifier_length((char[]){text[i], 0}))
      text_add_char(w->out, text[i]);
    else
      text_format(w->out, "..%02x", (unsigned char)text[i]);
}

static bool is_private(const Writer *w, const Global *global) {
  if (!global || global->linkage != LINKAGE_INTERNAL)
    return global && global->linkage == LINKAGE_PRIVATE;
  const char *text = symbol_text(w->machine->engine, global->name);
  for (uint32_t i = 0; i < symbol_length(w->machine->engine, global->name); i++)
    if (!can_be_quoted(text[i])) return true;
  return false;
}

void write_symbol(const Writer *w, Symbol name) {
  if (is_private(w, module_find(w->module, name)))
    write_private(w, name);
  else
    write_name(w, name, "symbol");
}

void write_address(const Writer *w, Symbol name, int64_t offset) {
  write_symbol(w, name);
  if (offset > 0) text_add_char(w->out, '+');
  if (offset) text_add_int(w->out, offset);
}

static void write_directive(const Writer *w, const char *directive, Symbol name, const char *rest) {
  text_add_char(w->out, '\t');
  text_add(w->out, directive);
  text_add_char(w->out, ' ');
  write_symbol(w, name);
  text_add(w->out, rest);
  text_add_char(w->out, '\n');
}

static void enter_section(Writer *w, Symbol name, const char *flags, const char *type) {
  if (w->section == name) return;
  w->section = name;
  if (!strcmp(symbol_text(w->machine->engine, name), ".text")) {
    text_add(w->out, "\t.text\n");
    return;
  }
  text_add(w->out, "\t.section ");
  write_name(w, name, "section");
  text_format(w->out, ",\"%s\",%s%s\n", flags, w->machine->syntax.type_prefix, type);
}

static bool holds_addresses(const Global *global) {
  vec_each(piece, &global->pieces)
    if (!piece->bytes) return true;
  return false;
}

static bool is_all_zero(const Global *global) {
  vec_each(piece, &global->pieces)
    for (uint64_t i = 0; i < piece->size; i++)
      if (!piece->bytes || piece->bytes[i]) return false;
  return true;
}

typedef struct Section {
  const char *name, *flags, *type;
} Section;

enum { TEXT, RELRO, RODATA, DATA, BSS, TDATA, TBSS, INIT_ARRAY, FINI_ARRAY };
static const Section sections[] = {
    {".text", "ax", "progbits"},
    {".data.rel.ro", "aw", "progbits"},
    {".rodata", "a", "progbits"},
    {".data", "aw", "progbits"},
    {".bss", "aw", "nobits"},
    {".tdata", "awT", "progbits"},
    {".tbss", "awT", "nobits"},
    {".init_array", "aw", "init_array"},
    {".fini_array", "aw", "fini_array"},
    {".preinit_array", "aw", "preinit_array"},
    {".note", "a", "note"},
};

static Section default_section(const Writer *w, const Global *global) {
  bool is_zero = !global->section && is_all_zero(global);
  if (global->kind == GLOBAL_FUNCTION) return sections[TEXT];
  if (global->thread_model) return sections[is_zero ? TBSS : TDATA];
  if (!global->is_constant) return sections[is_zero ? BSS : DATA];
  return sections[w->module->position_independent && holds_addresses(global) ? RELRO : RODATA];
}

/* A section that the user names must suit all that is in it, and keeps what its name implies. */
static Section named_section(const Writer *w, const Global *global) {
  const char *name = symbol_text(w->machine->engine, global->section);
  for (const Section *known = sections; known < sections + COUNT_OF(sections); known++) {
    size_t length = strlen(known->name);
    if (!strncmp(name, known->name, length) && (!name[length] || name[length] == '.'))
      return *known;
  }
  Section section = default_section(w, global);
  if (section.flags[1]) return section;
  vec_each(other, &w->module->globals)
    if ((*other)->section == global->section && default_section(w, *other).flags[1])
      return default_section(w, *other);
  return section;
}

static void write_binding(const Writer *w, const Global *global) {
  if (global->linkage == LINKAGE_INTERNAL || global->linkage == LINKAGE_PRIVATE) return;
  if (global->linkage == LINKAGE_WEAK)
    write_directive(w, ".weak", global->name, "");
  else if (global->kind != GLOBAL_DECLARATION)
    write_directive(w, ".globl", global->name, "");
  if (global->visibility != VISIBILITY_DEFAULT)
    write_directive(w, global->visibility == VISIBILITY_HIDDEN ? ".hidden" : ".protected",
                    global->name, "");
}

void open_global(Writer *w, const Global *global, uint32_t align) {
  Symbol name = global->section;
  Section section = name ? named_section(w, global) : default_section(w, global);
  text_add_char(w->out, '\n');
  enter_section(w, name ? name : intern(w->machine->engine, section.name), section.flags,
                section.type);
  write_binding(w, global);
  align = MAX(align, global->align);
  if (align > 1) {
    text_add(w->out, "\t.p2align ");
    text_add_int(w->out, __builtin_ctz(align));
    text_add_char(w->out, '\n');
  }
  text_add(w->out, "\t.type ");
  write_symbol(w, global->name);
  text_add(w->out, ", ");
  text_add(w->out, w->machine->syntax.type_prefix);
  text_add(w->out, global->kind == GLOBAL_FUNCTION ? "function\n" : "object\n");
  write_symbol(w, global->name);
  text_add(w->out, ":\n");
}

static void write_bytes(const Writer *w, const uint8_t *bytes, uint64_t size) {
  for (uint64_t i = 0; i < size; i++) {
    uint8_t c = bytes[i];
    if (i % BYTES_PER_LINE == 0) text_add(w->out, "\t.ascii \"");
    if (c < 0x80 && can_be_quoted((char)c))
      text_add_char(w->out, (char)c);
    else
      text_add_bytes(w->out, (uint8_t[]){'\\', '0' + c / 64, '0' + c / 8 % 8, '0' + c % 8}, 4);
    if ((i + 1) % BYTES_PER_LINE == 0 || i + 1 == size) text_add(w->out, "\"\n");
  }
}

static void write_pointer(const Writer *w, const DataPiece *piece) {
  if (piece->size > 8 || piece->size & (piece->size - 1))
    fail(&w->machine->engine->context, "%s: an address cannot be stored in %llu bytes",
         w->module->source.name, (unsigned long long)piece->size);
  static const char *const directives[] = {"\t.byte ", "\t.2byte ", "\t.4byte ", "\t.8byte "};
  text_add(w->out, directives[__builtin_ctzll(piece->size)]);
  write_address(w, piece->symbol, piece->addend);
  if (piece->minus) {
    text_add_char(w->out, '-');
    write_symbol(w, piece->minus);
  }
  text_add_char(w->out, '\n');
}

static void write_zeros(const Writer *w, uint64_t count) {
  if (count) text_format(w->out, "\t.zero %llu\n", (unsigned long long)count);
}

static void write_object(Writer *w, const Global *global) {
  unsigned long long size = MAX(global->size, 1U);
  if (global->linkage == LINKAGE_COMMON && !global->thread_model) {
    write_binding(w, global);
    write_directive(w, ".comm", global->name,
                    format_string(w->pool, ", %llu, %u", size, MAX(global->align, 1U)));
    return;
  }
  open_global(w, global, 1);
  uint64_t done = 0;
  if (!is_all_zero(global))
    vec_each(piece, &global->pieces) {
      write_zeros(w, piece->offset - done);
      if (piece->bytes)
        write_bytes(w, piece->bytes, piece->size);
      else
        write_pointer(w, piece);
      done = piece->offset + piece->size;
    }
  write_zeros(w, (global->section ? global->size : size) - done);
  write_directive(w, ".size", global->name,
                  format_string(w->pool, ", %llu", (unsigned long long)global->size));
}

static void write_alias(const Writer *w, const Global *global) {
  write_binding(w, global);
  text_add(w->out, "\t.set ");
  write_symbol(w, global->name);
  text_add(w->out, ", ");
  write_address(w, global->aliasee, global->alias_offset);
  text_add_char(w->out, '\n');
}

static void write_initializer(Writer *w, const Initializer *initializer) {
  Section section = sections[initializer->at_exit ? FINI_ARRAY : INIT_ARRAY];
  if (initializer->priority != DEFAULT_PRIORITY)
    section.name = format_string(w->pool, "%s.%05u", section.name, initializer->priority);
  enter_section(w, intern(w->machine->engine, section.name), section.flags, section.type);
  text_format(w->out, "\t.p2align %d\n", __builtin_ctz(w->machine->word_size));
  write_pointer(w, &(DataPiece){.size = w->machine->word_size, .symbol = initializer->function});
}

void write_data(Writer *w) {
  vec_each(each, &w->module->globals) {
    const Global *global = *each;
    if (global->kind == GLOBAL_DATA) write_object(w, global);
    if (global->kind == GLOBAL_ALIAS) write_alias(w, global);
    if (global->kind == GLOBAL_DECLARATION) write_binding(w, global);
  }
  vec_each(initializer, &w->module->initializers) write_initializer(w, initializer);
  text_add_char(w->out, '\n');
  enter_section(w, intern(w->machine->engine, ".note.GNU-stack"), "", "progbits");
}
