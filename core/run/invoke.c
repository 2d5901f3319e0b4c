#include "run/invoke.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "run/interpreter.h"

static const Function *find_function(const Module *module, const char *name, Pool *pool) {
  Engine *engine = module->engine;
  if (!name && module->functions.count == 1) return module->functions.at[0];
  const Global *global = module_find(module, intern(engine, name ? name : "main"));
  if (global && global->function) return global->function;
  if (!name)
    fail(&engine->context, "%s has %u functions and none is 'main'; say which to call",
         module->source.name, module->functions.count);
  Suggestion nearest = {.word = name};
  vec_each(function, &module->functions)
    suggestion_offer(&nearest, symbol_text(engine, (*function)->global->name));
  fail(&engine->context, "%s defines no function '%s'%s", module->source.name, name,
       suggestion_hint(&nearest, pool));
}

/* One of the user's values, and the parameters that carry it. */
typedef struct Whole {
  Type type;
  uint32_t lanes, lane_bits;
  uint32_t piece_bits, pieces_per_lane;
  uint32_t parameter_count, cell_count; /* of all the pieces */
  bool is_signed, big_endian;
} Whole;

static Whole whole_at(const Module *module, Parameter first) {
  const Engine *engine = module->engine;
  Type type = first.whole ? first.whole : first.type;
  TypeInfo info = *type_info(engine, type);
  Whole whole = {.type = type,
                 .lanes = info.lanes,
                 .lane_bits = type_bits(engine, info.element),
                 .piece_bits = type_bits(engine, type_info(engine, first.type)->element),
                 .is_signed = first.flags & PARAM_SEXT,
                 .big_endian = module->big_endian};
  if (!info.bits || !whole.piece_bits)
    fail(&module->engine->context, "cannot run a function on values of type %s",
         type_name(engine, type));
  whole.pieces_per_lane = (whole.lane_bits - 1) / whole.piece_bits + 1;
  whole.parameter_count = first.whole ? whole.lanes * whole.pieces_per_lane : 1;
  whole.cell_count = whole.lanes * whole.pieces_per_lane * cells_for_bits(whole.piece_bits);
  return whole;
}

/* The first cell of the piece that holds a bit of a lane. */
static size_t piece_of(const Whole *whole, uint32_t lane, uint32_t bit) {
  uint32_t piece = bit / whole->piece_bits;
  if (whole->big_endian) piece = whole->pieces_per_lane - 1 - piece;
  return (size_t)(lane * whole->pieces_per_lane + piece) * cells_for_bits(whole->piece_bits);
}

static void set_bit(Cell *value, uint32_t index, bool bit) {
  value[index / 64].bits |= (uint64_t)bit << index % 64;
}

static void split(const Whole *whole, const Cell *value, Cell *pieces) {
  for (uint32_t lane = 0; lane < whole->lanes; lane++, value += cells_for_bits(whole->lane_bits)) {
    bool fill = whole->is_signed && wide_bit(value, whole->lane_bits - 1);
    for (uint32_t bit = 0; bit < whole->pieces_per_lane * whole->piece_bits; bit++) {
      Cell *piece = pieces + piece_of(whole, lane, bit);
      set_bit(piece, bit % whole->piece_bits, bit < whole->lane_bits ? wide_bit(value, bit) : fill);
      piece->poison = value->poison;
    }
  }
}

static void join(const Whole *whole, const Cell *pieces, Cell *value) {
  for (uint32_t lane = 0; lane < whole->lanes; lane++, value += cells_for_bits(whole->lane_bits)) {
    for (uint32_t bit = 0; bit < whole->lane_bits; bit++) {
      const Cell *piece = pieces + piece_of(whole, lane, bit);
      set_bit(value, bit, wide_bit(piece, bit % whole->piece_bits));
      value->poison |= piece->poison;
    }
  }
}

typedef struct Wholes {
  VEC(Whole) list;
  Cell *cells; /* room for all their pieces */
} Wholes;

static Wholes wholes_of(const Module *module, const Parameter *parameters, uint32_t count,
                        Pool *pool) {
  Wholes wholes = {0};
  size_t cells = 0;
  for (uint32_t i = 0; i < count; i += vec_last(&wholes.list).parameter_count) {
    vec_push(pool, &wholes.list, whole_at(module, parameters[i]));
    cells += vec_last(&wholes.list).cell_count;
  }
  for (uint32_t i = 0; i < count; i++) cells += type_cells(module->engine, parameters[i].type);
  wholes.cells = NEW_ARRAY(pool, Cell, cells);
  return wholes;
}

static void read_arguments(const Function *function, StringList texts, Wholes wholes, Pool *pool) {
  Engine *engine = function->module->engine;
  if (texts.count != wholes.list.count) {
    Text types = {.pool = pool};
    vec_each(whole, &wholes.list)
      text_format(&types, "%s%s", types.length ? ", " : "", type_name(engine, whole->type));
    fail(&engine->context, "%s(%s) takes %u argument%s, not %u",
         symbol_text(engine, function->global->name), text_string(&types), wholes.list.count,
         wholes.list.count == 1 ? "" : "s", texts.count);
  }
  for (uint32_t i = 0; i < texts.count; wholes.cells += wholes.list.at[i++].cell_count) {
    Type type = wholes.list.at[i].type;
    Cell *value = NEW_ARRAY(pool, Cell, type_cells(engine, type));
    const char *fault = cells_parse(engine, type, texts.at[i], value);
    if (fault)
      fail(&engine->context, "argument %u, '%s', is no %s: %s", i + 1, texts.at[i],
           type_name(engine, type), fault);
    split(&wholes.list.at[i], value, wholes.cells);
  }
}

static void write_results(const Engine *engine, Wholes wholes, Invocation *invocation, Pool *pool) {
  vec_each(whole, &wholes.list) {
    Cell *value = NEW_ARRAY(pool, Cell, type_cells(engine, whole->type));
    join(whole, wholes.cells, value);
    wholes.cells += whole->cell_count;
    Text text = {.pool = pool};
    cells_write(&text, engine, whole->type, value);
    vec_push(pool, &invocation->results, text_string(&text));
    vec_push(pool, &invocation->types, type_name(engine, whole->type));
  }
}

/* A byte is two hexadecimal digits, or "??" for poison. Returns where they start. */
static const char *parse_range(Context *context, const char *text, uint64_t *address) {
  char *end;
  *address = strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
  bool is_valid = isdigit((unsigned char)*text) && *end == '=' && end[1];
  for (const char *at = end + 1; is_valid && *at; at += 2)
    is_valid = strspn(at, "0123456789abcdefABCDEF") >= 2 || !strncmp(at, "??", 2);
  if (!is_valid) fail(context, "'%s' is not an address and its bytes, as in 0x100=2aff", text);
  return end + 1;
}

static void set_memory(Interpreter *interpreter, const char *text) {
  uint64_t address;
  for (const char *at = parse_range(&interpreter->engine->context, text, &address); *at; at += 2)
    memory_fill(&interpreter->memory, address++, 1, *at == '?' ? BYTE_POISON : BYTE_PLAIN,
                (uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16));
}

static const char *show_memory(Interpreter *interpreter, const char *text) {
  uint64_t address;
  const char *at = parse_range(&interpreter->engine->context, text, &address);
  Text out = {.pool = interpreter->pool};
  text_format(&out, "0x%" PRIx64 "=", address);
  for (Cell byte; *at; at += 2) {
    if (memory_load(&interpreter->memory, address++, 1, &byte) && !byte.poison)
      text_format(&out, "%02" PRIx64, byte.bits);
    else
      text_add(&out, "??");
  }
  return text_string(&out);
}

static int compare_keys(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

/* Runs the constructors by priority and then as listed, or the destructors the other way round,
 * until one does not finish. */
static Outcome run_initializers(const Module *module, Interpreter *interpreter, bool at_exit,
                                Pool *pool) {
  uint32_t count = module->initializers.count;
  uint64_t *keys = NEW_ARRAY(pool, uint64_t, count);
  for (uint32_t i = 0; i < count; i++)
    keys[i] = (uint64_t)module->initializers.at[i].priority << 32 | i;
  qsort(keys, count, sizeof *keys, compare_keys);
  Outcome outcome = {RUN_FINISHED};
  for (uint32_t i = 0; i < count && outcome.kind == RUN_FINISHED; i++) {
    Initializer next = module->initializers.at[(uint32_t)keys[at_exit ? count - 1 - i : i]];
    if (next.at_exit != at_exit) continue;
    const char *name = symbol_text(module->engine, next.function);
    const Function *function = find_function(module, name, pool);
    Signature signature = signature_of(module->engine, function->signature);
    if (signature.argument_count || signature.result_count)
      fail(&module->engine->context, "cannot run '%s' around 'main': it takes or returns values",
           name);
    outcome = interpreter_call(interpreter, function, &(Cell){0}, &(Cell){0});
  }
  outcome_check(interpreter, outcome);
  return outcome;
}

void invoke(const Module *module, Invocation *invocation, Pool *pool) {
  const Function *function = find_function(module, invocation->function, pool);
  Signature signature = signature_of(module->engine, function->signature);
  Wholes arguments = wholes_of(module, signature.arguments, signature.argument_count, pool);
  Wholes results = wholes_of(module, signature.results, signature.result_count, pool);
  read_arguments(function, invocation->arguments, arguments, pool);

  Interpreter *interpreter = interpreter_new(module, invocation->options, pool);
  invocation->interpreter = interpreter;
  vec_each(range, &invocation->memory) set_memory(interpreter, *range);
  bool is_program = function->global->name == intern(module->engine, "main");
  if (is_program) invocation->outcome = run_initializers(module, interpreter, false, pool);
  if (!is_program || invocation->outcome.kind == RUN_FINISHED)
    invocation->outcome = (invocation->call ? invocation->call : interpreter_call)(
        interpreter, function, arguments.cells, results.cells);
  outcome_check(interpreter, invocation->outcome);
  if (is_program) run_initializers(module, interpreter, true, pool);
  if (invocation->outcome.kind == RUN_FINISHED)
    write_results(module->engine, results, invocation, pool);
  vec_each(range, &invocation->memory) *range = show_memory(interpreter, *range);
}
