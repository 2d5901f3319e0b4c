/* Makes a function of each listing in a log. A listing's lines come in any order and may refer to
 * nodes that it leaves out. Virtual registers and missing values become arguments, and a target's
 * return with the copies before it becomes a `ret`. */
#include <stdlib.h>
#include <strings.h>

#include "text/log.h"
#include "text/read.h"

typedef enum Progress { UNSEEN, STARTED, BUILT } Progress;

/* What is known of each line beyond its text. */
typedef struct Entry {
  Progress progress;
  uint32_t next_term;
  uint32_t previous_effect; /* 1 + the line that it follows for want of a chain operand, or 0 */
  uint32_t argument;        /* 1 + the argument that it reads, or 0 */
  bool is_referenced;
  bool is_result_copy; /* its value goes to the `ret` */
} Entry;

typedef struct Dump {
  Builder *builder;
  Scanner *scanner;
  Pool *pool;
  const Listing *listing;
  Entry *entries;
  uint32_t argument_count;
  const NodeLine *target_return;
  VEC(Term) returned;
} Dump;

static Term *terms_of(const Dump *dump, const NodeLine *line) {
  return line->term_count ? &dump->builder->store.terms.at[line->first_term] : NULL;
}

static Entry *entry_of(const Dump *dump, const NodeLine *line) {
  return &dump->entries[line - dump->listing->lines.at];
}

/* Returns NULL unless the term refers to a line of the listing. */
static const NodeLine *line_of(const Dump *dump, const Term *term) {
  if (term->kind != TERM_REFERENCE) return NULL;
  uint64_t place = map_get(&dump->listing->places, term->id).value;
  return place ? &dump->listing->lines.at[place - 1] : NULL;
}

static bool is_missing(const Dump *dump, const Term *term) {
  return term->kind == TERM_REFERENCE && !line_of(dump, term);
}

static const Head *head_of(const Dump *dump, const Term *term) {
  if (term->kind == TERM_LEAF) return &dump->builder->store.leaves.at[term->number];
  const NodeLine *line = line_of(dump, term);
  return line ? &line->head : NULL;
}

static Role role_of(const Dump *dump, const Head *head) {
  return builder_name(dump->builder, head->name).role;
}

static OpId op_of(const Dump *dump, const Head *head) {
  return head && !head->is_opaque ? builder_name(dump->builder, head->name).op : OP_NONE;
}

static Type result_type(const Dump *dump, const Head *head, uint32_t index) {
  return index < head->type_count ? dump->builder->store.types.at[head->first_type + index]
                                  : TYPE_NONE;
}

static Type term_type(const Dump *dump, const Term *term) {
  if (term->kind == TERM_VALUE) return value_type(&dump->builder->function->graph, term->number);
  const Head *head = head_of(dump, term);
  return head ? result_type(dump, head, term->kind == TERM_LEAF ? 0 : term->number) : TYPE_NONE;
}

static bool is_marker(const Dump *dump, const Head *head) {
  return role_of(dump, head) == ROLE_MARKER || role_of(dump, head) == ROLE_COND_CODE;
}

static bool is_chain(const Dump *dump, const Term *term) {
  return term->kind == TERM_CHAIN ||
         (term_type(dump, term) == TYPE_CHAIN && !is_marker(dump, head_of(dump, term)));
}

static bool yields_chain(const Dump *dump, const Head *head) {
  for (uint32_t i = 0; i < head->type_count; i++)
    if (result_type(dump, head, i) == TYPE_CHAIN) return !is_marker(dump, head);
  return false;
}

static const Term *chain_operand(const Dump *dump, const NodeLine *line) {
  for (uint32_t i = 0; i < line->term_count; i++)
    if (is_chain(dump, &terms_of(dump, line)[i])) return &terms_of(dump, line)[i];
  return NULL;
}

/* Whether LLVM printed the listing, as opposed to a person who wrote it and may have erred. */
static bool is_from_llvm(const Dump *dump) {
  bool has_sign = dump->listing->layout != LAYOUT_BARE;
  vec_each(line, &dump->listing->lines) {
    OpId op = op_of(dump, &line->head);
    if (op == OP_ARG || op == OP_RET) return false;
    has_sign |= line->id & ADDRESS_ID || role_of(dump, &line->head) >= ROLE_CHAIN ||
                strstr(symbol_text(dump->scanner->engine, line->head.name), "::");
  }
  return has_sign;
}

/* Arguments. */

static void count_own_argument(Dump *dump, const Head *head) {
  if (op_of(dump, head) != OP_ARG || !head->payload.start) return;
  unsigned long index = strtoul(head->payload.start + 1, NULL, 0);
  if (index < MAX_ARGUMENTS) dump->argument_count = MAX(dump->argument_count, (uint32_t)index + 1);
}

/* Returns the name of the register that the term is, or an empty span. */
static Span register_name(const Dump *dump, const Term *term) {
  const Head *head = head_of(dump, term);
  if (op_of(dump, head) != OP_REGISTER || !head->payload.start) return (Span){0};
  return (Span){past_blanks(head->payload.start), head->payload.end};
}

/* The register of a copy: the operand after its chain. */
static Span copied_register(const Dump *dump, const NodeLine *line, Role role) {
  if (role_of(dump, &line->head) != role || line->term_count < 2 ||
      !is_chain(dump, terms_of(dump, line)))
    return (Span){0};
  return register_name(dump, &terms_of(dump, line)[1]);
}

/* Returns 1 + the number of `%3`, `%vreg3` or `%reg1027`, or 0 for any other register. */
static uint64_t virtual_register(Span name) {
  if (!name.start || *name.start != '%') return 0;
  const char *digits = name.start + 1;
  bool is_oldest = starts_with(digits, "reg");
  digits += starts_with(digits, "vreg") ? 4 : is_oldest ? 3 : 0;
  if (!is_digit(*digits)) return 0;
  char *end;
  unsigned long number = strtoul(digits, &end, 10);
  return end == name.end && number < UINT32_MAX && (!is_oldest || number >= 1024) ? number + 1 : 0;
}

static int compare_keys(const void *a, const void *b) {
  uint64_t x = *(const uint64_t *)a;
  uint64_t y = *(const uint64_t *)b;
  return (x > y) - (x < y);
}

/* The virtual registers that are read and never written are arguments, in ascending order. */
static void find_register_arguments(Dump *dump) {
  const Listing *listing = dump->listing;
  Map written = {0};
  vec_each(line, &listing->lines) {
    uint64_t number = virtual_register(copied_register(dump, line, ROLE_COPY_TO_REGISTER));
    if (number) map_entry(dump->pool, &written, number)->value = true;
  }
  VEC(uint64_t) reads = {0}; /* the register above the line's place */
  vec_each(line, &listing->lines) {
    uint64_t number = virtual_register(copied_register(dump, line, ROLE_COPY_FROM_REGISTER));
    bool is_simple = line->term_count == 2 && line->head.type_count == 2 &&
                     result_type(dump, &line->head, 0) > TYPE_GLUE &&
                     result_type(dump, &line->head, 1) == TYPE_CHAIN;
    if (number && is_simple && !map_get(&written, number).value)
      vec_push(dump->pool, &reads, number << 32 | (uint64_t)(line - listing->lines.at));
  }
  if (reads.count) qsort(reads.at, reads.count, sizeof *reads.at, compare_keys);
  for (uint32_t i = 0; i < reads.count; i++) {
    dump->argument_count += !i || reads.at[i] >> 32 != reads.at[i - 1] >> 32;
    dump->entries[(uint32_t)reads.at[i]].argument = dump->argument_count;
  }
}

/* Nodes that the listing leaves out. */

static uint64_t missing_key(const Term *term) {
  return hash_mix(hash_mix(0, term->id), term->number) >> 1;
}

/* An instruction's name is in capitals and has no namespace. */
static bool takes_chain_last(const Dump *dump, const Head *head) {
  const char *name = symbol_text(dump->scanner->engine, head->name);
  return !strstr(name, "::") && name[0] != '<' && !is_lower(name[0]) && !is_lower(name[1]);
}

/* Returns the operand of a node with a chain result that must be its chain, if that is missing. */
static Term *missing_chain(const Dump *dump, const NodeLine *line) {
  if (!yields_chain(dump, &line->head) || chain_operand(dump, line)) return NULL;
  Term *found = NULL;
  for (uint32_t i = 0; i < line->term_count; i++) {
    if (is_missing(dump, &terms_of(dump, line)[i])) found = &terms_of(dump, line)[i];
    if (!takes_chain_last(dump, &line->head)) break;
  }
  return found;
}

static void find_missing_chains(Dump *dump) {
  Map chains = {0};
  vec_each(line, &dump->listing->lines) {
    const Term *term = missing_chain(dump, line);
    if (term) map_entry(dump->pool, &chains, missing_key(term))->value = true;
  }
  vec_each(line, &dump->listing->lines) {
    for (uint32_t i = 0; i < line->term_count; i++) {
      Term *term = &terms_of(dump, line)[i];
      bool only_chains = role_of(dump, &line->head) == ROLE_CHAIN;
      if (is_missing(dump, term) && (only_chains || map_get(&chains, missing_key(term)).value))
        term->kind = TERM_CHAIN;
    }
  }
}

/* Notes the types that the signature of a line's operator gives to its missing operands. */
static void infer_missing_types(Dump *dump, const NodeLine *line, Map *types) {
  const Op *op = op_info(dump->scanner->engine, op_of(dump, &line->head));
  if (!op->operands.count) return;
  Type bound[MAX_TYPE_VARIABLES] = {0};
  for (uint32_t i = 0; i < op->results.count; i++)
    bound[op->results.at[i].variable] = result_type(dump, &line->head, i);
  for (int pass = 0; pass < 2; pass++) {
    for (uint32_t i = 0, index = 0; i < line->term_count; i++) {
      const Term *term = &terms_of(dump, line)[i];
      if (is_chain(dump, term)) continue;
      Slot slot = op_operand_slot(op, index++);
      Type type = slot.variable ? bound[slot.variable] : slot.type;
      if (!is_missing(dump, term))
        bound[slot.variable] = term_type(dump, term);
      else if (type > TYPE_CHAIN)
        map_entry(dump->pool, types, missing_key(term))->value = type;
    }
  }
}

static void make_missing_values_arguments(Dump *dump) {
  Engine *engine = dump->scanner->engine;
  Map types = {0};
  Map values = {0};
  vec_each(line, &dump->listing->lines) infer_missing_types(dump, line, &types);
  vec_each(line, &dump->listing->lines) {
    dump->builder->function->graph.line = line->line;
    for (uint32_t i = 0; i < line->term_count; i++) {
      Term *term = &terms_of(dump, line)[i];
      if (!is_missing(dump, term)) continue;
      MapEntry *value = map_entry(dump->pool, &values, missing_key(term));
      Type type = (Type)map_get(&types, missing_key(term)).value;
      if (!type) type = type_declare(engine, intern(engine, "unknown"));
      if (!value->value)
        value->value = builder_argument(dump->builder, term->start, dump->argument_count++, type);
      term->kind = TERM_VALUE;
      term->number = (uint32_t)value->value;
    }
  }
}

/* Returns. */

static bool is_return_name(const char *name) {
  static const char *const names[] = {"RET_FLAG", "RET_GLUE", "RetFlag", "RetGlue"};
  const char *colon = strrchr(name, ':');
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (!strcasecmp(colon ? colon + 1 : name, names[i])) return true;
  return colon && !strcasecmp(colon + 1, "RET");
}

/* Some targets say how many bytes to pop. Nothing is lost if that is 0. */
static bool is_zero(const Dump *dump, const Term *term) {
  const Head *head = head_of(dump, term);
  return op_plain_twin(op_of(dump, head)) == OP_CONSTANT && span_is(head->payload, "<0>");
}

/* Lists the registers that a return names. Returns false if it says more than a `ret` can. */
static bool find_result_registers(Dump *dump, const NodeLine *line, IdList *registers) {
  for (uint32_t i = 1; i < line->term_count; i++) {
    const Term *term = &terms_of(dump, line)[i];
    Span name = register_name(dump, term);
    if (name.start)
      vec_push(dump->pool, registers, span_intern(dump->scanner->engine, name));
    else if (term_type(dump, term) != TYPE_GLUE && !is_zero(dump, term))
      return false;
  }
  return true;
}

/* Follows a return's chain back through the copies to its registers, or to any if it names none. */
static bool fold_return(Dump *dump, const NodeLine *line) {
  IdList registers = {0};
  if (!find_result_registers(dump, line, &registers)) return false;
  bool names_registers = registers.count;
  Map copies = {0};
  for (const NodeLine *copy = line; (copy = line_of(dump, terms_of(dump, copy)));) {
    Span name = copied_register(dump, copy, ROLE_COPY_TO_REGISTER);
    if (!name.start || virtual_register(name) || copy->term_count < 3) break;
    Symbol symbol = span_intern(dump->scanner->engine, name);
    if (map_get(&copies, symbol).pointer) break;
    map_entry(dump->pool, &copies, symbol)->pointer = (void *)copy;
    if (!names_registers) vec_push(dump->pool, &registers, symbol);
  }
  if (copies.count != registers.count) return false;
  vec_each(name, &registers)
    if (!map_get(&copies, *name).pointer) return false;
  for (uint32_t i = 0; i < registers.count; i++) {
    Symbol name = registers.at[names_registers ? i : registers.count - 1 - i];
    const NodeLine *copy = map_get(&copies, name).pointer;
    entry_of(dump, copy)->is_result_copy = true;
    vec_push(dump->pool, &dump->returned, terms_of(dump, copy)[2]);
  }
  return true;
}

static void find_return(Dump *dump) {
  vec_each(line, &dump->listing->lines) {
    bool is_root = line->head.type_count == 1 && yields_chain(dump, &line->head) &&
                   !entry_of(dump, line)->is_referenced;
    if (!is_root || !line->term_count || !is_chain(dump, terms_of(dump, line)) ||
        !is_return_name(symbol_text(dump->scanner->engine, line->head.name)) ||
        !fold_return(dump, line))
      continue;
    dump->target_return = line;
    return;
  }
}

/* Building. */

static void link_lines(Dump *dump) {
  uint32_t previous_effect = 0;
  vec_each(line, &dump->listing->lines) {
    for (uint32_t i = 0; i < line->term_count; i++) {
      const Term *term = &terms_of(dump, line)[i];
      const NodeLine *operand = line_of(dump, term);
      if (operand)
        entry_of(dump, operand)->is_referenced = true;
      else if (term->kind == TERM_REFERENCE)
        scan_fail(dump->scanner, term->start, "%.*s is not defined%s",
                  SPAN_ARGUMENTS(((Span){term->start, past_word(term->start)})),
                  dump->builder->is_dump ? "; lines are missing from the dump" : "");
    }
    if (!yields_chain(dump, &line->head) || role_of(dump, &line->head) == ROLE_CHAIN) continue;
    if (op_of(dump, &line->head) == OP_RET) continue; /* it is built last */
    if (!chain_operand(dump, line)) entry_of(dump, line)->previous_effect = previous_effect;
    previous_effect = (uint32_t)(line - dump->listing->lines.at) + 1;
  }
}

static void build_entry(Dump *dump, const NodeLine *line) {
  Builder *builder = dump->builder;
  const Entry *entry = entry_of(dump, line);
  builder->function->graph.line = line->line;
  if (entry->argument) {
    Type type = result_type(dump, &line->head, 0);
    builder_bind(builder, line,
                 builder_argument(builder, line->text.start, entry->argument - 1, type), 1);
  } else if (entry->is_result_copy) {
    builder_bind(builder, line, 0, ONLY_CHAINS);
  } else if (line == dump->target_return) {
    builder_resolve(builder, dump->returned.at, dump->returned.count);
    vec_each(value, &builder->values)
      if (value_type(&builder->function->graph, *value) == TYPE_CHAIN)
        scan_fail(dump->scanner, line->text.start, "this returns something that is no value");
    builder_return(builder);
  } else {
    build_line(builder, line);
  }
}

/* Returns the next line that must be built before this one, or NULL. */
static const NodeLine *next_dependency(const Dump *dump, const NodeLine *line) {
  Entry *entry = entry_of(dump, line);
  while (entry->next_term <= line->term_count) {
    uint32_t index = entry->next_term++;
    const NodeLine *needed = NULL;
    if (index)
      needed = line_of(dump, &terms_of(dump, line)[index - 1]);
    else if (entry->previous_effect)
      needed = &dump->listing->lines.at[entry->previous_effect - 1];
    if (needed && entry_of(dump, needed)->progress == STARTED)
      scan_fail(dump->scanner, line->text.start, "%.*s depends on itself, so this is no DAG",
                SPAN_ARGUMENTS(((Span){line->text.start, past_word(line->text.start)})));
    if (needed && entry_of(dump, needed)->progress == UNSEEN) return needed;
  }
  return NULL;
}

static void build_from(Dump *dump, const NodeLine *root, IdList *stack) {
  const NodeLine *lines = dump->listing->lines.at;
  const NodeLine *next = entry_of(dump, root)->progress == UNSEEN ? root : NULL;
  while (next || stack->count) {
    if (next) {
      entry_of(dump, next)->progress = STARTED;
      vec_push(dump->pool, stack, (uint32_t)(next - lines));
    } else {
      const NodeLine *ready = &lines[vec_pop(stack)];
      build_entry(dump, ready);
      entry_of(dump, ready)->progress = BUILT;
    }
    next = stack->count ? next_dependency(dump, &lines[vec_last(stack)]) : NULL;
  }
}

/* LLVM gives lines to leaves that it also prints inline, and to dead ones. */
static bool is_spare_leaf(const Dump *dump, const NodeLine *line) {
  const Listing *listing = dump->listing;
  bool is_root =
      line == listing->lines.at && (listing->layout == LAYOUT_TREE || listing->lines.count == 1);
  return dump->builder->is_dump && !line->term_count && !is_root;
}

static void build_lines(Dump *dump) {
  IdList stack = {0};
  for (int returns = 0; returns < 2; returns++) {
    vec_each(line, &dump->listing->lines) {
      bool is_return = line == dump->target_return || op_of(dump, &line->head) == OP_RET;
      if (is_return == returns && !is_spare_leaf(dump, line)) build_from(dump, line, &stack);
    }
  }
}

/* A whole DAG ends with its root. If that yields only a chain, the values left unused are dead. */
static void return_unused_values(Dump *dump) {
  Builder *builder = dump->builder;
  builder_find_unused(builder);
  if (dump->listing->layout == LAYOUT_WHOLE &&
      result_type(dump, &vec_last(&dump->listing->lines).head, 0) == TYPE_CHAIN)
    builder->values.count = 0;
  builder_return(builder);
}

static void read_listing(Builder *builder, const Listing *listing, Function *function) {
  Pool *pool = pool_new(builder->scanner->pool);
  Dump dump = {.builder = builder,
               .scanner = builder->scanner,
               .pool = pool,
               .listing = listing,
               .entries = NEW_ARRAY(pool, Entry, listing->lines.count)};
  builder_start(builder, function);
  builder->is_dump = is_from_llvm(&dump);
  function->uses_unknown = listing->layout == LAYOUT_TREE || listing->layout == LAYOUT_TRACE;
  vec_each(line, &listing->lines) {
    count_own_argument(&dump, &line->head);
    for (uint32_t i = 0; i < line->term_count; i++)
      count_own_argument(&dump, head_of(&dump, &terms_of(&dump, line)[i]));
  }
  if (builder->is_dump && listing->layout != LAYOUT_WHOLE) find_missing_chains(&dump);
  find_register_arguments(&dump);
  if (function->uses_unknown) make_missing_values_arguments(&dump);
  link_lines(&dump);
  find_return(&dump);
  build_lines(&dump);
  if (!builder_block_has_ended(builder)) return_unused_values(&dump);
  builder_infer_signature(builder);
  if (builder->is_dump) function_compact(function, NULL); /* drops the nodes that did not fit */
  pool_free(pool);
}

/* Later DAGs of a function are called NAME.1, NAME.2 and so on. */
static Symbol free_name(Module *module, Symbol wanted, Map *suffixes, Pool *pool) {
  Symbol stem = wanted ? wanted : intern(module->engine, "f");
  MapEntry *suffix = map_entry(pool, suffixes, stem);
  Symbol name = stem;
  while (module_find(module, name))
    name = intern(module->engine, format_string(pool, "%s.%u", symbol_text(module->engine, stem),
                                                (unsigned)++suffix->value));
  return name;
}

bool read_dumps(Builder *builder, Module *module, bool in_comments) {
  ListingList listings = find_listings(builder->scanner, &builder->store, in_comments);
  Map suffixes = {0};
  vec_each(listing, &listings) {
    Symbol name = free_name(module, listing->function, &suffixes, builder->scanner->pool);
    read_listing(builder, listing, module_define_function(module, module_declare(module, name)));
  }
  return listings.count;
}
