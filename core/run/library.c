/* The C functions that a program may call without defining them. All take their arguments from
 * memory, as variadic ones do, so it does not matter how legalisation has cut them up. */
#include <stdlib.h>

#include "run/interpreter.h"

static uint32_t pointer_size(const Interpreter *interpreter) {
  return interpreter->pointer_bits / 8;
}

static uint64_t round_up(uint64_t size, uint64_t align) {
  return (size + align - 1) / align * align;
}

/* Where an argument of `size` bytes goes, if the last ended at `offset`. */
static uint64_t argument_start(const Interpreter *interpreter, uint64_t offset, uint64_t size) {
  return round_up(offset, MAX(MIN(size & -size, 8), pointer_size(interpreter)));
}

/* How far into its slot a narrow argument lies. */
static uint64_t argument_padding(const Interpreter *interpreter, uint64_t size) {
  uint32_t slot = pointer_size(interpreter);
  return interpreter->memory.big_endian && size < slot ? slot - size : 0;
}

/* Returns the size of the area. Stores nothing if its address is 0. */
static uint64_t store_arguments(Interpreter *interpreter, Signature signature, uint32_t first,
                                const Cell *cells, uint64_t area) {
  const Engine *engine = interpreter->engine;
  uint64_t offset = 0;
  for (uint32_t i = first; i < signature.argument_count; i++) {
    Parameter parameter = signature.arguments[i];
    bool is_by_value = parameter.flags & PARAM_BYVAL;
    uint64_t size = is_by_value ? parameter.size : type_bytes(engine, parameter.type);
    uint64_t natural = is_by_value       ? 1
                       : parameter.whole ? type_bytes(engine, parameter.whole)
                                         : size;
    if (!(parameter.flags & PARAM_CONTINUES))
      offset = argument_start(interpreter, offset, parameter.align ? parameter.align : natural) +
               argument_padding(interpreter, size);
    if (area && is_by_value) memory_move(&interpreter->memory, area + offset, cells->bits, size);
    if (area && !is_by_value) interpreter_store(interpreter, area + offset, parameter.type, cells);
    offset += size;
    cells += type_cells(engine, parameter.type);
  }
  return round_up(offset, pointer_size(interpreter));
}

uint64_t push_arguments(Interpreter *interpreter, Signature signature, uint32_t first,
                        const Cell *cells) {
  uint64_t size = store_arguments(interpreter, signature, first, cells, 0);
  uint64_t area = stack_allocate(interpreter, size, 0);
  if (!area) return run_out_of_stack(interpreter);
  store_arguments(interpreter, signature, first, cells, area);
  return area;
}

bool take_argument(Arguments *arguments, uint32_t bits, uint64_t *value) {
  Interpreter *interpreter = arguments->interpreter;
  uint32_t size = bits / 8;
  uint64_t address =
      argument_start(interpreter, arguments->next, size) + argument_padding(interpreter, size);
  arguments->next = address + size;
  Cell cell;
  if (!memory_load(&interpreter->memory, address, size, &cell) || cell.poison)
    return run_stop(interpreter, RUN_UNDEFINED, "an argument is missing or poison");
  *value = cell.bits;
  return true;
}

static bool read_byte(Interpreter *interpreter, uint64_t address, Cell *byte) {
  if (!memory_load(&interpreter->memory, address, 1, byte))
    return run_bad_access(interpreter, "load", address, 1);
  return !byte->poison || run_stop(interpreter, RUN_UNDEFINED, "a byte of a string is poison");
}

bool read_string(Interpreter *interpreter, uint64_t address, uint64_t limit, Text *out) {
  for (Cell byte; limit--; text_add_char(out, (char)byte.bits)) {
    if (!read_byte(interpreter, address++, &byte)) return false;
    if (!byte.bits) break;
  }
  return true;
}

bool copy_memory(Interpreter *interpreter, uint64_t to, uint64_t from, uint64_t size) {
  if (memory_move(&interpreter->memory, to, from, size)) return true;
  bool can_read = memory_is_readable(&interpreter->memory, from, size);
  return run_bad_access(interpreter, can_read ? "store" : "load", can_read ? to : from, size);
}

typedef struct Call {
  Interpreter *interpreter;
  uint64_t in[3], result;
  Arguments rest;
  Text text; /* scratch; what `output` writes */
} Call;

static uint64_t size_class(uint64_t size) {
  return size <= 16 ? 16 : UINT64_C(1) << (64 - __builtin_clzll(size - 1));
}

static IdList *free_list(Interpreter *interpreter, uint64_t size) {
  MapEntry *entry = map_entry(interpreter->pool, &interpreter->free_blocks, size_class(size));
  if (!entry->pointer) entry->pointer = NEW(interpreter->pool, IdList);
  return entry->pointer;
}

/* `block_sizes` holds one more than the size of each block in use. */
static uint64_t allocate(Interpreter *interpreter, uint64_t size) {
  if (size > interpreter->heap_end) return 0;
  IdList *freed = free_list(interpreter, size);
  uint64_t address = freed->count ? vec_pop(freed) : heap_reserve(interpreter, size_class(size), 0);
  if (!address) return 0;
  make_fresh(interpreter, address, size);
  map_entry(interpreter->pool, &interpreter->block_sizes, address)->value = size + 1;
  return address;
}

static bool find_block(Interpreter *interpreter, uint64_t address, uint64_t *size) {
  *size = address < interpreter->heap ? map_get(&interpreter->block_sizes, address).value : 0;
  return (*size)-- || run_stop(interpreter, RUN_UNDEFINED, "freeing what is not allocated");
}

static bool c_malloc(Call *call) {
  call->result = allocate(call->interpreter, call->in[0]);
  return true;
}

static bool c_calloc(Call *call) {
  uint64_t size;
  if (!__builtin_mul_overflow(call->in[0], call->in[1], &size))
    call->result = allocate(call->interpreter, size);
  return !call->result || memory_set(&call->interpreter->memory, call->result, (Cell){0}, size);
}

static bool c_free(Call *call) {
  Interpreter *interpreter = call->interpreter;
  uint64_t address = call->in[0];
  uint64_t size;
  if (!address) return true;
  if (!find_block(interpreter, address, &size)) return false;
  memory_mark(&interpreter->memory, address, size, BYTE_ABSENT);
  map_entry(interpreter->pool, &interpreter->block_sizes, address)->value = 0;
  IdList *freed = free_list(interpreter, size);
  vec_push(interpreter->pool, freed, (uint32_t)address);
  return true;
}

static bool c_realloc(Call *call) {
  uint64_t size = 0;
  if (call->in[0] && !find_block(call->interpreter, call->in[0], &size)) return false;
  call->result = allocate(call->interpreter, call->in[1]);
  return !call->result ||
         (copy_memory(call->interpreter, call->result, call->in[0], MIN(size, call->in[1])) &&
          c_free(call));
}

static bool c_memmove(Call *call) {
  call->result = call->in[0];
  return copy_memory(call->interpreter, call->in[0], call->in[1], call->in[2]);
}

static bool c_memset(Call *call) {
  call->result = call->in[0];
  return memory_set(&call->interpreter->memory, call->in[0], (Cell){call->in[1]}, call->in[2]) ||
         run_bad_access(call->interpreter, "store", call->in[0], call->in[2]);
}

static bool compare_bytes(Call *call, uint64_t limit, bool stops_at_zero) {
  for (uint64_t i = 0; i < limit && !call->result; i++) {
    Cell a;
    Cell b;
    if (!read_byte(call->interpreter, call->in[0] + i, &a) ||
        !read_byte(call->interpreter, call->in[1] + i, &b))
      return false;
    call->result = a.bits - b.bits;
    if (stops_at_zero && !a.bits) break;
  }
  return true;
}

static bool c_memcmp(Call *call) {
  return compare_bytes(call, call->in[2], false);
}

static bool c_strcmp(Call *call) {
  return compare_bytes(call, UINT64_MAX, true);
}

static bool c_strncmp(Call *call) {
  return compare_bytes(call, call->in[2], true);
}

static bool c_strlen(Call *call) {
  bool is_read = read_string(call->interpreter, call->in[0], UINT64_MAX, &call->text);
  call->result = call->text.length;
  return is_read;
}

static bool c_strcpy(Call *call) {
  if (!read_string(call->interpreter, call->in[1], UINT64_MAX, &call->text)) return false;
  call->in[2] = call->text.length + 1;
  return c_memmove(call);
}

static bool output(Call *call) {
  const RunOptions *options = &call->interpreter->options;
  if (options->write) options->write(options->host, text_string(&call->text), call->text.length);
  call->result = call->text.length;
  return true;
}

static bool c_putchar(Call *call) {
  text_add_char(&call->text, (char)call->in[0]);
  output(call);
  call->result = (uint8_t)call->in[0];
  return true;
}

static bool c_puts(Call *call) {
  if (!c_strlen(call)) return false;
  text_add_char(&call->text, '\n');
  return output(call);
}

static bool c_printf(Call *call) {
  return format_arguments(&call->rest, &call->text) && output(call);
}

static bool c_abort(Call *call) {
  return run_stop(call->interpreter, RUN_STOPPED, "the program aborted");
}

static bool c_exit(Call *call) {
  call->interpreter->outcome = (Outcome){.kind = RUN_EXITED, .status = (uint8_t)call->in[0]};
  return false;
}

static bool divide(Call *call, OpId op) {
  Primitive primitive = {.op = op, .arity = 2, .bits = 64, .from_bits = 64};
  Cell out;
  if (!primitive_evaluate(&primitive, (const Cell *[]){&(Cell){call->in[0]}, &(Cell){call->in[1]}},
                          0, &out))
    return run_stop(call->interpreter, RUN_UNDEFINED, "division by zero or with overflow");
  call->result = out.bits;
  return true;
}

static bool c_divdi3(Call *call) {
  return divide(call, OP_SDIV);
}

static bool c_udivdi3(Call *call) {
  return divide(call, OP_UDIV);
}

static bool c_moddi3(Call *call) {
  return divide(call, OP_SREM);
}

static bool c_umoddi3(Call *call) {
  return divide(call, OP_UREM);
}

/* The parameters are `p` for a pointer or a size, `i` for an int and `l` for 64 bits. */
typedef struct LibraryFunction {
  const char *name, *parameters;
  bool (*run)(Call *);
} LibraryFunction;

static const LibraryFunction library[] = {
    {"__assert_fail", "", c_abort}, {"__divdi3", "ll", c_divdi3},   {"__moddi3", "ll", c_moddi3},
    {"__udivdi3", "ll", c_udivdi3}, {"__umoddi3", "ll", c_umoddi3}, {"abort", "", c_abort},
    {"bcmp", "ppp", c_memcmp},      {"calloc", "pp", c_calloc},     {"exit", "i", c_exit},
    {"free", "p", c_free},          {"malloc", "p", c_malloc},      {"memcmp", "ppp", c_memcmp},
    {"memcpy", "ppp", c_memmove},   {"memmove", "ppp", c_memmove},  {"memset", "pip", c_memset},
    {"printf", "", c_printf},       {"putchar", "i", c_putchar},    {"puts", "p", c_puts},
    {"realloc", "pp", c_realloc},   {"strcmp", "pp", c_strcmp},     {"strcpy", "pp", c_strcpy},
    {"strlen", "p", c_strlen},      {"strncmp", "ppp", c_strncmp},
};

static int compare_names(const void *name, const void *function) {
  return strcmp(name, ((const LibraryFunction *)function)->name);
}

/* Gives each piece of the result its share of the bits. */
static void set_results(const Interpreter *interpreter, Signature signature, uint64_t value,
                        Cell *results) {
  for (uint32_t i = 0; i < signature.result_count; i++) {
    Type type = signature.results[i].type;
    uint32_t bits = type_bits(interpreter->engine, type);
    uint32_t position = interpreter->memory.big_endian ? signature.result_count - 1 - i : i;
    uint32_t count = type_cells(interpreter->engine, type);
    for (uint32_t j = 0; j < count; j++) results[j] = (Cell){.poison = count > 1};
    if (count == 1 && position * bits < 64)
      results->bits = zero_extend((int64_t)(value >> position * bits), bits);
    results += count;
  }
}

bool call_library(Interpreter *interpreter, Symbol name, Signature signature, const Cell *arguments,
                  Cell *results) {
  const char *text = symbol_text(interpreter->engine, name);
  const LibraryFunction *function =
      bsearch(text, library, COUNT_OF(library), sizeof *library, compare_names);
  if (!function)
    return run_stop(interpreter, RUN_STOPPED, "cannot call '%s': it is not defined", text);
  uint64_t outer_stack = interpreter->stack;
  Call call = {interpreter,
               .rest = {interpreter, push_arguments(interpreter, signature, 0, arguments)},
               .text.pool = pool_scratch(&interpreter->engine->context)};
  bool goes_on = call.rest.next;
  for (size_t i = 0; goes_on && function->parameters[i]; i++) {
    char kind = function->parameters[i];
    uint32_t bits = kind == 'l' ? 64 : MIN(interpreter->pointer_bits, kind == 'i' ? 32 : 64);
    goes_on = take_argument(&call.rest, bits, &call.in[i]);
  }
  goes_on = goes_on && function->run(&call);
  if (goes_on) set_results(interpreter, signature, call.result, results);
  pool_free(call.text.pool);
  stack_release(interpreter, outer_stack);
  return goes_on;
}
