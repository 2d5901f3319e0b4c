/* Printing a random module and reading the text gives the same module, field for field, and node
 * for node in the order of function_compact. */
#include <stdio.h>
#include <stdlib.h>

#include "dag/check.h"
#include "dag/flow.h"
#include "text/text.h"

enum { MODULES = 300, MOST_BLOCKS = 6 };

typedef struct Maker {
  Engine *engine;
  Pool *pool;
  uint64_t state;
  Function *function;
  uint32_t block;
  ValueList values; /* that may be used here */
} Maker;

static uint64_t random_bits(Maker *maker) {
  return hash_mix(hash_mix(0, ++maker->state), 1);
}

static uint32_t below(Maker *maker, uint32_t limit) {
  return (uint32_t)(random_bits(maker) % limit);
}

static Symbol random_name(Maker *maker) {
  static const char *const parts[] = {"a", "t1", "bb2", " ", "\"", "\\", "\n", "\xc3\xa9", "\xff",
                                      ";", ">",  "<(",  "@", "$",  "-",  "'",  "\x01",     "."};
  Text name = {.pool = maker->pool};
  for (uint32_t n = 1 + below(maker, 4); n--;)
    text_add(&name, parts[below(maker, COUNT_OF(parts))]);
  return intern(maker->engine, text_string(&name));
}

static Symbol maybe_name(Maker *maker) {
  return below(maker, 3) ? 0 : random_name(maker);
}

static Type random_int_type(Maker *maker) {
  static const uint32_t widths[] = {1, 8, 24, 32, 32, 64, 65, 128, 300};
  return type_int(maker->engine, widths[below(maker, COUNT_OF(widths))]);
}

static Type random_type(Maker *maker) {
  switch (below(maker, 6)) {
  case 0: return (Type)(TYPE_F16 + below(maker, TYPE_PPCF128 - TYPE_F16 + 1));
  case 1: return type_vector(maker->engine, below(maker, 2) ? TYPE_F32 : TYPE_I8, 4);
  default: return random_int_type(maker);
  }
}

static Attr random_signature(Maker *maker, uint32_t argument_count, uint32_t result_count) {
  Parameter *all = NEW_ARRAY(maker->pool, Parameter, argument_count + result_count);
  for (uint32_t i = 0; i < argument_count + result_count; i++) {
    all[i].type = random_type(maker);
    if (below(maker, 2)) continue;
    all[i].whole = random_type(maker);
    all[i].flags = (uint16_t)below(maker, 2 * PARAM_CONTINUES);
    all[i].align = (uint16_t)(1U << below(maker, 8));
    all[i].size = below(maker, 100);
  }
  Signature signature = {all, all + argument_count, argument_count, result_count};
  signature.flags = below(maker, 2 * SIGNATURE_RETURNS_TWICE);
  signature.convention = maybe_name(maker);
  return signature_intern(maker->engine, signature);
}

static Value random_value(Maker *maker, Type type) {
  Graph *graph = &maker->function->graph;
  for (uint32_t tries = MIN(maker->values.count, 8); tries--;) {
    Value value = maker->values.at[below(maker, maker->values.count)];
    if (value_type(graph, value) == type) return value;
  }
  if (!type_is(maker->engine, type, KIND_INT | KIND_FLOAT))
    return graph_leaf(graph, below(maker, 2) ? OP_UNDEF : OP_POISON, type, 0, 0);
  if (type == TYPE_I32 && below(maker, 2)) {
    Symbol name = random_name(maker);
    return graph_global(graph, type, name, (int64_t)below(maker, 9) - 4);
  }
  uint64_t words[5];
  for (size_t i = 0; i < COUNT_OF(words); i++)
    words[i] = below(maker, 3) ? random_bits(maker) : -(uint64_t)below(maker, 2);
  return graph_wide_constant(graph, type, words);
}

static ValueList random_values(Maker *maker, const Parameter *parameters, uint32_t count,
                               Value first) {
  ValueList values = {0};
  if (first) vec_push(maker->pool, &values, first);
  for (uint32_t i = 0; i < count; i++)
    vec_push(maker->pool, &values, random_value(maker, parameters[i].type));
  return values;
}

static void add(Maker *maker, NodeSpec spec) {
  Graph *graph = &maker->function->graph;
  Value node = graph_make(graph, &spec);
  if (node_is_effect(graph, node)) function_add_effect(maker->function, maker->block, node);
  for (uint32_t i = 0; i < spec.result_count; i++) vec_push(maker->pool, &maker->values, node + i);
}

static void add_arithmetic(Maker *maker) {
  static const OpId ops[] = {OP_ADD, OP_SHL, OP_SDIV, OP_UMUL_LOHI, OP_UDIVREM, OP_ADDC, OP_SETCC};
  Graph *graph = &maker->function->graph;
  OpId op = ops[below(maker, COUNT_OF(ops))];
  Type type = random_int_type(maker);
  Value operands[3];
  for (int i = 0; i < 2; i++) operands[i] = random_value(maker, type);
  CondCode code = (CondCode)below(maker, COND_CODE_COUNT);
  while (cond_code_needs_floats(code)) code = (CondCode)below(maker, COND_CODE_COUNT);
  operands[2] = graph_leaf(graph, OP_COND_CODE, TYPE_CHAIN, 0, code);
  Type types[] = {type, op == OP_ADDC ? TYPE_GLUE : type};
  const Op *info = op_info(maker->engine, op);
  add(maker, (NodeSpec){op, (uint16_t)below(maker, 1 << NAMED_FLAG_COUNT), .operands = operands,
                        .types = types, info->operands.count, info->results.count});
}

static void add_access(Maker *maker) {
  bool is_store = below(maker, 2);
  Type types[] = {random_type(maker), TYPE_I32};
  MemoryAccess access = {.type = types[0]};
  access.indexing = below(maker, 3);
  access.align = 1U << below(maker, 5);
  access.is_volatile = below(maker, 2);
  access.ordering = below(maker, ORDER_SEQ_CST + 1);
  access.nontemporal = below(maker, 2);
  if (types[0] == TYPE_I32 && below(maker, 2)) {
    access.type = below(maker, 2) ? TYPE_I1 : TYPE_I16;
    access.extension = is_store ? EXT_TRUNC : EXT_ANY + below(maker, 3);
  }
  Parameter all[] = {{types[0]}, {TYPE_I32}, {TYPE_I32}};
  bool is_indexed = access.indexing;
  ValueList operands = random_values(maker, all + !is_store, 1U + is_store + is_indexed, 0);
  OpId op = is_indexed ? is_store ? OP_INDEXED_STORE : OP_INDEXED_LOAD
            : is_store ? OP_STORE
                       : OP_LOAD;
  add(maker,
      (NodeSpec){op, .attrs = memory_intern(maker->engine, access), .operands = operands.at,
                 .types = types + is_store, operands.count, (uint32_t)(!is_store + is_indexed)});
}

static void add_call(Maker *maker) {
  uint32_t argument_count = below(maker, 6);
  Attr attr = random_signature(maker, argument_count, below(maker, 3));
  Signature signature = signature_of(maker->engine, attr);
  ValueList operands =
      random_values(maker, signature.arguments, argument_count, random_value(maker, TYPE_I32));
  Type types[2];
  for (uint32_t i = 0; i < signature.result_count; i++) types[i] = signature.results[i].type;
  add(maker,
      (NodeSpec){OP_CALL, .attrs = attr_list(maker->engine, &attr, 1), .operands = operands.at,
                 .types = types, operands.count, signature.result_count});
}

static Value edge_to(Maker *maker, uint32_t target) {
  Graph *graph = &maker->function->graph;
  ValueList values = {0};
  vec_each(param, &maker->function->blocks.at[target].params)
    vec_push(maker->pool, &values, random_value(maker, value_type(graph, *param)));
  return graph_edge(graph, target, values.at, values.count);
}

/* Each block leads to the next, so that all are reached. */
static void end_block(Maker *maker) {
  Function *function = maker->function;
  if (maker->block + 1 == function->blocks.count) {
    Signature signature = signature_of(maker->engine, function->signature);
    ValueList values = random_values(maker, signature.results, signature.result_count, 0);
    add(maker, (NodeSpec){OP_RET, .operands = values.at, .operand_count = values.count});
    return;
  }
  Value operands[2] = {random_value(maker, TYPE_I1)};
  operands[1] = edge_to(maker, 1 + below(maker, function->blocks.count - 1));
  add(maker, (NodeSpec){OP_BRCOND, .operands = operands, .operand_count = 2});
  operands[0] = edge_to(maker, maker->block + 1);
  add(maker, (NodeSpec){OP_BR, .operands = operands, .operand_count = 1});
}

static void fill_function(Maker *maker, Function *function) {
  maker->function = function;
  maker->values.count = 0;
  uint32_t argument_count = below(maker, 4);
  function->signature = random_signature(maker, argument_count, below(maker, 5));
  function->features = maybe_name(maker);
  function->uses_unknown = below(maker, 2);
  for (uint32_t n = below(maker, 3); n--;)
    vec_push(function->graph.pool, &function->slots, (StackSlot){below(maker, 99), 1U << n});
  for (uint32_t id = 0, count = 1 + below(maker, MOST_BLOCKS); id < count; id++) {
    function_add_block(function);
    function->blocks.at[id].name = maybe_name(maker);
    function->blocks.at[id].label = maybe_name(maker);
    for (uint32_t n = id ? below(maker, 3) : 0; n--;)
      function_add_param(function, id, random_type(maker));
  }
  const Parameter *arguments = signature_of(maker->engine, function->signature).arguments;
  for (uint32_t i = 0; i < argument_count; i++)
    add(maker, (NodeSpec){OP_ARG, .integer = i, .types = &arguments[i].type, .result_count = 1});
  uint32_t everywhere = 0; /* the entry's values */
  for (maker->block = 0; maker->block < function->blocks.count; maker->block++) {
    vec_each(param, &function->blocks.at[maker->block].params)
      vec_push(maker->pool, &maker->values, *param);
    for (uint32_t n = below(maker, 12); n--;)
      (n % 2 ? add_arithmetic : below(maker, 3) ? add_access : add_call)(maker);
    end_block(maker);
    if (!maker->block) everywhere = maker->values.count;
    maker->values.count = everywhere;
  }
  function_order_blocks(function);
  function_check(function);
  function_compact(function, NULL);
}

static void fill_data(Maker *maker, Module *module, Global *global) {
  for (uint32_t n = below(maker, 4); n--;) {
    DataPiece piece = {.offset = global->size + below(maker, 3), .size = 8};
    if (below(maker, 2)) {
      piece.bytes = pool_copy(module->pool, &(uint64_t){random_bits(maker)}, 8);
    } else {
      piece.symbol = random_name(maker);
      piece.minus = maybe_name(maker);
      piece.addend = (int64_t)random_bits(maker);
    }
    vec_push(module->pool, &global->pieces, piece);
    global->size = piece.offset + piece.size;
  }
}

static void fill_global(Maker *maker, Module *module, Global *global) {
  global->kind = below(maker, GLOBAL_ALIAS + 1);
  global->linkage = below(maker, LINKAGE_COMMON + 1);
  global->visibility = below(maker, VISIBILITY_PROTECTED + 1);
  global->thread_model = below(maker, THREAD_LOCAL_EXEC + 1);
  global->is_constant = below(maker, 2);
  global->is_local = below(maker, 2);
  global->align = 1U << below(maker, 6) >> 1;
  global->section = maybe_name(maker);
  if (global->kind == GLOBAL_DATA) fill_data(maker, module, global);
  if (global->kind == GLOBAL_FUNCTION) fill_function(maker, module_define_function(module, global));
  if (global->kind != GLOBAL_ALIAS) return;
  global->aliasee = random_name(maker);
  global->alias_offset = (int64_t)random_bits(maker);
}

static Module *random_module(Maker *maker) {
  Module *module = module_new(maker->engine);
  module->stage = below(maker, STAGE_COUNT);
  module->triple = maybe_name(maker);
  module->assembly = maybe_name(maker);
  module->pointer_type = below(maker, 3) ? TYPE_I32 : TYPE_I64;
  module->big_endian = !below(maker, 3);
  module->position_independent = !below(maker, 3);
  for (uint32_t n = below(maker, 8); n--;) module_declare(module, random_name(maker));
  /* Functions are defined in another order than that of the globals. */
  for (uint32_t i = 0, count = module->globals.count, first = below(maker, 8); i < count; i++)
    fill_global(maker, module, module->globals.at[(first + i) % count]);
  for (uint32_t n = below(maker, 3); n--;)
    vec_push(module->pool, &module->initializers, (Initializer){random_name(maker), n, n % 2});
  return module;
}

#define SAME(field) (a->field == b->field)
#define SAME_IDS(list)                                                                             \
  (SAME(list.count) && (!a->list.count || !memcmp(a->list.at, b->list.at, 4 * a->list.count)))

static bool same_block(const Block *a, const Block *b) {
  return SAME(name) && SAME(label) && SAME_IDS(params) && SAME_IDS(effects);
}

static bool same_function(const Function *a, const Function *b) {
  bool same = SAME(global->name) && SAME(signature) && SAME(features) && SAME(uses_unknown) &&
              SAME(slots.count) && SAME(blocks.count) && SAME_IDS(order) &&
              SAME_IDS(graph.spilled) && SAME(graph.nodes.count) &&
              !memcmp(a->graph.nodes.at, b->graph.nodes.at, a->graph.nodes.count * sizeof(Node));
  for (uint32_t i = 0; same && i < a->slots.count; i++)
    same = SAME(slots.at[i].size) && SAME(slots.at[i].align);
  for (uint32_t i = 0; same && i < a->blocks.count; i++)
    same = same_block(&a->blocks.at[i], &b->blocks.at[i]);
  return same;
}

static bool same_piece(const DataPiece *a, const DataPiece *b) {
  return SAME(offset) && SAME(size) && SAME(symbol) && SAME(minus) && SAME(addend) &&
         (a->bytes && b->bytes ? !memcmp(a->bytes, b->bytes, a->size) : SAME(bytes));
}

static bool same_global(const Global *a, const Global *b) {
  bool same = SAME(name) && SAME(section) && SAME(kind) && SAME(linkage) && SAME(visibility) &&
              SAME(thread_model) && SAME(is_constant) && SAME(is_local) && SAME(align) &&
              SAME(size) && SAME(aliasee) && SAME(alias_offset) && SAME(pieces.count);
  for (uint32_t i = 0; same && i < a->pieces.count; i++)
    same = same_piece(&a->pieces.at[i], &b->pieces.at[i]);
  return same;
}

static bool same_module(const Module *a, const Module *b) {
  bool same = SAME(stage) && SAME(triple) && SAME(pointer_type) && SAME(big_endian) &&
              SAME(position_independent) && SAME(assembly) && SAME(globals.count) &&
              SAME(functions.count) && SAME(initializers.count);
  for (uint32_t i = 0; same && i < a->globals.count; i++)
    same = same_global(a->globals.at[i], b->globals.at[i]);
  for (uint32_t i = 0; same && i < a->functions.count; i++)
    same = same_function(a->functions.at[i], b->functions.at[i]);
  for (uint32_t i = 0; same && i < a->initializers.count; i++)
    same = SAME(initializers.at[i].function) && SAME(initializers.at[i].priority) &&
           SAME(initializers.at[i].at_exit);
  return same;
}

static void try_seed(void *argument) {
  Maker *maker = argument;
  maker->pool = pool_scratch(&maker->engine->context);
  Module *made = random_module(maker);
  Text text = {.pool = maker->pool};
  write_dag(&text, made);
  Module *read = module_new(maker->engine);
  read->source = (Source){"printed", text_string(&text), text.length};
  read_dag(read);
  if (!same_module(made, read))
    fail(&maker->engine->context, "this reads back differently:\n%s", text.bytes);
}

int main(void) {
  Engine *engine = engine_new(NULL, NULL);
  int status = EXIT_SUCCESS;
  for (uint64_t seed = 1; seed <= MODULES && status == EXIT_SUCCESS; seed++) {
    if (protect(&engine->context, try_seed, &(Maker){engine, .state = seed << 32})) continue;
    fprintf(stderr, "seed %u: %s\n", (unsigned)seed, context_message(&engine->context));
    status = EXIT_FAILURE;
  }
  engine_release(engine);
  return status;
}
