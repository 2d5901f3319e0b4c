/* The address space: the module's data, then the heap, and the stack above them. Objects have gaps
 * between them, so that running off the end of one is noticed. */
#include "run/interpreter.h"

enum { GAP = 16, LARGEST_STACK = 64 << 20, LARGEST_HEAP = 512 << 20, LOWEST_ADDRESS = 0x10000 };

void make_fresh(Interpreter *interpreter, uint64_t address, uint64_t size) {
  memory_fill(&interpreter->memory, address, size, BYTE_PLAIN,
              (uint8_t)interpreter->options.arbitrary);
}

uint64_t heap_reserve(Interpreter *interpreter, uint64_t size, uint64_t align) {
  align = MAX(align, GAP);
  uint64_t address = (interpreter->heap + align - 1) / align * align;
  if (address >= interpreter->heap_end || size >= interpreter->heap_end - address) return 0;
  interpreter->heap = address + size + GAP;
  return address;
}

uint64_t interpreter_allocate(Interpreter *interpreter, uint64_t size) {
  uint64_t address = heap_reserve(interpreter, size, GAP);
  if (address) make_fresh(interpreter, address, size);
  return address;
}

uint64_t stack_reserve(Interpreter *interpreter, uint64_t size, uint64_t align) {
  align = MAX(align, GAP);
  uint64_t room = interpreter->stack - interpreter->stack_end;
  if (size >= room || align >= room - size) return 0;
  return interpreter->stack = (interpreter->stack - size) / align * align;
}

uint64_t stack_allocate(Interpreter *interpreter, uint64_t size, uint64_t align) {
  uint64_t address = stack_reserve(interpreter, GAP, GAP);
  if (address) address = stack_reserve(interpreter, size, align);
  if (address) make_fresh(interpreter, address, size);
  return address;
}

void stack_release(Interpreter *interpreter, uint64_t outer) {
  memory_mark(&interpreter->memory, interpreter->stack, outer - interpreter->stack, BYTE_ABSENT);
  interpreter->stack = outer;
}

static uint64_t place_symbol(Interpreter *interpreter, Symbol name) {
  uint64_t address = map_get(&interpreter->addresses, name).value;
  if (address) return address;
  const Global *global = module_find(interpreter->module, name);
  bool is_data = global && global->kind == GLOBAL_DATA;
  address = heap_reserve(interpreter, is_data ? global->size : 0, is_data ? global->align : 0);
  if (!address)
    fail(&interpreter->engine->context, "the interpreter's memory has no room for '%s'",
         symbol_text(interpreter->engine, name));
  map_entry(interpreter->pool, &interpreter->addresses, name)->value = address;
  map_entry(interpreter->pool, &interpreter->symbols, address)->value = name;
  return address;
}

uint64_t interpreter_address(Interpreter *interpreter, Symbol name) {
  const Module *module = interpreter->module;
  uint64_t offset = 0;
  for (uint32_t hops = 0; hops <= module->globals.count; hops++) {
    const Global *global = module_find(module, name);
    if (!global || global->kind != GLOBAL_ALIAS) return place_symbol(interpreter, name) + offset;
    name = global->aliasee;
    offset += (uint64_t)global->alias_offset;
  }
  fail(&interpreter->engine->context, "'%s' is an alias of itself",
       symbol_text(interpreter->engine, name));
}

Symbol interpreter_symbol_at(const Interpreter *interpreter, uint64_t address) {
  return address == UINT64_MAX ? 0 : (Symbol)map_get(&interpreter->symbols, address).value;
}

static void store_piece(Interpreter *interpreter, uint64_t address, const DataPiece *piece) {
  Memory *memory = &interpreter->memory;
  if (piece->bytes) {
    for (uint64_t i = 0; i < piece->size; i++)
      memory_store(memory, address + i, 1, &(Cell){piece->bytes[i]});
    return;
  }
  Cell value[2] = {{interpreter_address(interpreter, piece->symbol) + (uint64_t)piece->addend}};
  if (piece->minus) value->bits -= interpreter_address(interpreter, piece->minus);
  memory_store(memory, address, (uint32_t)MIN(piece->size, 16), value);
}

static void lay_out(Interpreter *interpreter, const Global *global) {
  uint64_t address = place_symbol(interpreter, global->name);
  if (global->kind != GLOBAL_DATA) return;
  memory_fill(&interpreter->memory, address, global->size, BYTE_PLAIN, 0);
  vec_each(piece, &global->pieces) store_piece(interpreter, address + piece->offset, piece);
  if (global->is_constant) memory_mark(&interpreter->memory, address, global->size, BYTE_CONSTANT);
}

void space_init(Interpreter *interpreter) {
  const Module *module = interpreter->module;
  interpreter->memory = (Memory){.pool = interpreter->pool, .big_endian = module->big_endian};
  interpreter->pointer_bits = MIN(type_bits(module->engine, module->pointer_type), 64);
  uint64_t top = UINT64_C(1) << MIN(interpreter->pointer_bits, 31);
  interpreter->stack = top;
  interpreter->stack_end = top - MIN(top / 4, LARGEST_STACK);
  interpreter->heap = MIN(top / 64 + 1, LOWEST_ADDRESS);
  interpreter->heap_end = MIN(interpreter->stack_end, LARGEST_HEAP);
  vec_each(global, &module->globals)
    if ((*global)->kind != GLOBAL_ALIAS) lay_out(interpreter, *global);
}

bool interpreter_load(Interpreter *interpreter, uint64_t address, Type type, Cell *value) {
  const Engine *engine = interpreter->engine;
  TypeInfo info = *type_info(engine, type);
  uint32_t size = type_bytes(engine, info.element);
  uint32_t cells = type_cells(engine, info.element);
  for (uint64_t i = 0; i < info.lanes; i++, value += cells) {
    if (!memory_load(&interpreter->memory, address + i * size, size, value)) return false;
    wide_trim(value, type_bits(engine, info.element));
  }
  return true;
}

bool interpreter_store(Interpreter *interpreter, uint64_t address, Type type, const Cell *value) {
  const Engine *engine = interpreter->engine;
  TypeInfo info = *type_info(engine, type);
  uint32_t size = type_bytes(engine, info.element);
  for (uint64_t i = 0; i < info.lanes; i++, value += type_cells(engine, info.element))
    if (!memory_store(&interpreter->memory, address + i * size, size, value)) return false;
  return true;
}
