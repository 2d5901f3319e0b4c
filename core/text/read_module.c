/* The statements of a module, one to a line; docs/dag-format.md lists them. */
#include "dag/check.h"
#include "dag/flow.h"
#include "text/fields.h"
#include "text/read.h"

typedef struct ModuleReader {
  Builder *builder;
  Scanner *scanner;
  Module *module;
  const char *statement;
  Global *open;            /* the function or data that indented statements add to */
  const char *block_start; /* of the open function's last block */
  bool has_block_line;
} ModuleReader;

bool starts_module(Scanner scanner) {
  if (scan_accept_word(&scanner, "module"))
    return scan_at_line_end(&scanner) || read_fields(&scanner, module_fields, &(Module){0});
  for (GlobalKind kind = 0; kind <= GLOBAL_ALIAS; kind++)
    if (scan_accept_word(&scanner, global_keywords[kind])) return scan_peek(&scanner) == '@';
  return false;
}

static _Noreturn void reject(const ModuleReader *reader, const char *message) {
  scan_fail(reader->scanner, reader->statement, "%s", message);
}

static void require_open(const ModuleReader *reader, GlobalKind kind) {
  if (reader->open && reader->open->kind == kind) return;
  scan_fail(reader->scanner, reader->statement, "this belongs under a '%s' line",
            global_keywords[kind]);
}

static void close_block(const ModuleReader *reader) {
  if (!builder_block_has_ended(reader->builder))
    scan_fail(reader->scanner, reader->block_start,
              "this block does not end with ret, br, switch, br_table, brind or unreachable");
}

static void close_global(ModuleReader *reader) {
  Function *function = reader->open ? reader->open->function : NULL;
  reader->open = NULL;
  if (!function) return;
  close_block(reader);
  const Term *edge = &reader->builder->farthest_edge;
  if (edge->id >= function->blocks.count)
    scan_fail(reader->scanner, edge->start, "there is no block bb%u", (unsigned)edge->id);
  if (function->blocks.count > 1) function_order_blocks(function);
  function_check(function);
  function_compact(function, NULL);
}

static void read_function(ModuleReader *reader, Global *global) {
  Scanner *scanner = reader->scanner;
  Function *function = module_define_function(reader->module, global);
  function->signature = read_signature(scanner);
  while (read_fields(scanner, global_fields, global) ||
         read_fields(scanner, function_fields, function))
    continue;
  builder_start(reader->builder, function);
  reader->block_start = reader->statement;
  reader->has_block_line = false;
}

/* A declaration may come first, which fixes the global's place in the module. */
static void read_global(ModuleReader *reader, GlobalKind kind) {
  close_global(reader);
  Symbol name = scan_global_name(reader->scanner);
  if (!name) reject(reader, "a global needs a name");
  Global *global = reader->open = module_declare(reader->module, name);
  if (global->kind != GLOBAL_DECLARATION) reject(reader, "this global is defined twice");
  *global = (Global){.name = name, .kind = kind};
  if (kind == GLOBAL_FUNCTION)
    read_function(reader, global);
  else
    read_fields(reader->scanner, global_fields, global);
  scan_finish_line(reader->scanner);
  if ((kind == GLOBAL_ALIAS) != (global->aliasee != 0))
    reject(reader, "an alias, and no other global, has 'of=@name'");
}

static void read_block(ModuleReader *reader) {
  require_open(reader, GLOBAL_FUNCTION);
  Builder *builder = reader->builder;
  Function *function = builder->function;
  if (reader->has_block_line || builder->bindings.count > 1) {
    close_block(reader);
    builder->block = function_add_block(function);
  }
  reader->has_block_line = true;
  reader->block_start = reader->statement;
  scan_expect(reader->scanner, "bb");
  if (scan_unsigned(reader->scanner, UINT32_MAX) != builder->block)
    scan_fail(reader->scanner, reader->statement, "blocks are numbered in order, so this is bb%u",
              builder->block);
  read_fields(reader->scanner, block_fields, &function->blocks.at[builder->block]);
}

static void read_slot(ModuleReader *reader) {
  require_open(reader, GLOBAL_FUNCTION);
  Function *function = reader->open->function;
  StackSlot slot = {0};
  if (scan_unsigned(reader->scanner, UINT32_MAX) != function->slots.count)
    scan_fail(reader->scanner, reader->statement, "slots are numbered in order, so this is slot %u",
              function->slots.count);
  read_fields(reader->scanner, slot_fields, &slot);
  slot.align = MAX(slot.align, 1);
  vec_push(function->graph.pool, &function->slots, slot);
}

static void add_piece(ModuleReader *reader, DataPiece piece) {
  Global *global = reader->open;
  const DataPiece *last = global->pieces.count ? &vec_last(&global->pieces) : NULL;
  if (last && piece.offset < last->offset + last->size)
    reject(reader, "this starts before the end of the piece above it");
  if (piece.offset + piece.size > global->size) reject(reader, "this ends beyond the data's size");
  vec_push(reader->module->pool, &global->pieces, piece);
}

static void read_bytes(ModuleReader *reader) {
  require_open(reader, GLOBAL_DATA);
  DataPiece piece = {0};
  read_fields(reader->scanner, piece_fields, &piece);
  Text bytes = {.pool = reader->module->pool};
  scan_bytes(reader->scanner, &bytes);
  if (piece.symbol || piece.minus || piece.addend || (piece.size && piece.size != bytes.length))
    reject(reader, "'bytes' takes an offset and a string");
  piece.bytes = (const uint8_t *)bytes.bytes;
  piece.size = bytes.length;
  add_piece(reader, piece);
}

static void read_address(ModuleReader *reader) {
  require_open(reader, GLOBAL_DATA);
  DataPiece piece = {0};
  read_fields(reader->scanner, piece_fields, &piece);
  if (!piece.symbol || !piece.size || piece.size > 8 || piece.size & (piece.size - 1))
    reject(reader, "'address' needs 'of=@name' and a size of 1, 2, 4 or 8");
  add_piece(reader, piece);
}

static void read_initializer(ModuleReader *reader) {
  close_global(reader);
  Initializer initializer = {0};
  read_fields(reader->scanner, initializer_fields, &initializer);
  if (!initializer.function) reject(reader, "'initializer' needs 'function=@name'");
  vec_push(reader->module->pool, &reader->module->initializers, initializer);
}

static void read_layout(ModuleReader *reader) {
  Module *module = reader->module;
  if (module->globals.count) reject(reader, "the 'module' line comes first");
  Type pointer_type = module->pointer_type;
  bool big_endian = module->big_endian;
  module->pointer_type = TYPE_NONE;
  module->big_endian = false;
  read_fields(reader->scanner, module_fields, module);
  if (!module->pointer_type) {
    module->pointer_type = pointer_type;
    module->big_endian |= big_endian;
  }
  if (!type_is(module->engine, module->pointer_type, KIND_INT))
    reject(reader, "a pointer is an integer");
}

static void read_statement(ModuleReader *reader) {
  static const struct {
    const char *keyword;
    void (*read)(ModuleReader *);
  } statements[] = {{"block", read_block},   {"slot", read_slot},
                    {"bytes", read_bytes},   {"address", read_address},
                    {"module", read_layout}, {"initializer", read_initializer}};
  Scanner *scanner = reader->scanner;
  Span word = scan_word(scanner);
  for (size_t i = 0; i < COUNT_OF(statements); i++) {
    if (!span_is(word, statements[i].keyword)) continue;
    statements[i].read(reader);
    scan_finish_line(scanner);
    return;
  }
  for (GlobalKind kind = 0; kind <= GLOBAL_ALIAS; kind++) {
    if (!span_is(word, global_keywords[kind])) continue;
    read_global(reader, kind);
    return;
  }
  scanner->at = word.start;
  scan_fail_expected(scanner, "a node, or function, block, slot, data, bytes, address, declare, "
                              "alias or initializer");
}

void read_module(Builder *builder, Module *module) {
  Scanner *scanner = builder->scanner;
  ModuleReader reader = {.builder = builder, .scanner = scanner, .module = module};
  do {
    reader.statement = scanner->at;
    if (scanner->at[0] == 't' && is_digit(scanner->at[1])) {
      require_open(&reader, GLOBAL_FUNCTION);
      build_next_line(builder);
    } else {
      read_statement(&reader);
    }
  } while (scan_next_statement(scanner));
  close_global(&reader);
}
