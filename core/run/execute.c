/* Running steps. Calls keep their frames in the interpreter, not on the C stack. Every function
 * here that returns a boolean returns false when the run is over, with the outcome set. */
#include <inttypes.h>

#include "run/interpreter.h"
#include "text/text.h"

enum { POLL_INTERVAL = 1 << 16, DEEPEST_CALLS = 1 << 21, MOST_LIVE_CELLS = 1 << 25 };

Interpreter *interpreter_new(const Module *module, RunOptions options, Pool *pool) {
  Interpreter *interpreter = NEW(pool, Interpreter);
  *interpreter =
      (Interpreter){.module = module, .engine = module->engine, .pool = pool, .options = options};
  graph_init(&interpreter->expansions, module->engine, pool);
  interpreter->expander = (Expander){&interpreter->expansions, module->big_endian};
  vec_extend(pool, &interpreter->counts, module->engine->ops.count);
  vec_reserve(pool, &interpreter->cells, 1);
  space_init(interpreter);
  return interpreter;
}

uint64_t interpreter_count(const Interpreter *interpreter, OpId op) {
  return op < interpreter->counts.count ? interpreter->counts.at[op] : 0;
}

void interpreter_add_count(Interpreter *interpreter, OpId op, int64_t change) {
  vec_extend(interpreter->pool, &interpreter->counts, op + 1U);
  interpreter->counts.at[op] += (uint64_t)change;
}

bool run_stop(Interpreter *interpreter, OutcomeKind kind, const char *format, ...) {
  Text text = {.pool = interpreter->pool};
  if (kind == RUN_UNDEFINED) text_add(&text, "undefined behaviour: ");
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&text, format, arguments);
  va_end(arguments);
  interpreter->outcome.kind = kind;
  interpreter->outcome.fault = text_string(&text);
  return false;
}

bool run_bad_access(Interpreter *interpreter, const char *verb, uint64_t address, uint64_t size) {
  Symbol name = interpreter_symbol_at(interpreter, address);
  const Global *global = name ? module_find(interpreter->module, name) : NULL;
  if (name && (!global || global->kind == GLOBAL_DECLARATION))
    return run_stop(interpreter, RUN_STOPPED, "cannot run a %s of '%s': it is not defined", verb,
                    symbol_text(interpreter->engine, name));
  bool is_constant = memory_is_readable(&interpreter->memory, address, size);
  return run_stop(interpreter, RUN_UNDEFINED, "a %s of %" PRIu64 " byte%s at 0x%" PRIx64 ", %s",
                  verb, size, size == 1 ? "" : "s", address,
                  is_constant ? "which is constant" : "outside any object");
}

bool run_out_of_stack(Interpreter *interpreter) {
  return run_stop(interpreter, RUN_STOPPED, "the stack overflowed");
}

/* Copies values from one list of parameters to another. One that is missing, or that has another
 * type, is poison. Returns the first of the source's cells that it did not look at. */
static const Cell *pass(const Engine *engine, Cell *to, const Parameter *wanted,
                        uint32_t wanted_count, const Cell *from, const Parameter *given,
                        uint32_t given_count) {
  for (uint32_t i = 0; i < wanted_count; i++) {
    uint32_t count = type_cells(engine, wanted[i].type);
    bool fits = i < given_count && given[i].type == wanted[i].type;
    for (uint32_t j = 0; j < count; j++) *to++ = fits ? from[j] : (Cell){.poison = true};
    if (i < given_count) from += type_cells(engine, given[i].type);
  }
  return from;
}

static Cell *frame_cells(const Interpreter *interpreter) {
  return interpreter->cells.at + vec_last(&interpreter->frames).base;
}

static bool push_frame(Interpreter *interpreter, const Code *code) {
  uint32_t base = interpreter->cells.count;
  if (interpreter->frames.count == DEEPEST_CALLS || base > MOST_LIVE_CELLS)
    return run_out_of_stack(interpreter);
  vec_reserve(interpreter->pool, &interpreter->cells, (size_t)base + code->cell_count);
  interpreter->cells.count += code->cell_count;
  vec_push(interpreter->pool, &interpreter->frames,
           (Frame){code, code->steps.at, base, .outer_stack = interpreter->stack});
  return true;
}

static void pop_frame(Interpreter *interpreter) {
  Frame frame = vec_pop(&interpreter->frames);
  interpreter->cells.count = frame.base;
  stack_release(interpreter, frame.outer_stack);
}

static bool copy_by_value(Interpreter *interpreter, Signature signature, Cell *cells) {
  for (uint32_t i = 0; i < signature.argument_count; i++) {
    Parameter parameter = signature.arguments[i];
    if (parameter.flags & PARAM_BYVAL) {
      uint64_t copy = stack_allocate(interpreter, parameter.size, parameter.align);
      if (!copy) return run_out_of_stack(interpreter);
      if (!copy_memory(interpreter, copy, cells->bits, parameter.size)) return false;
      cells->bits = copy;
    }
    cells += type_cells(interpreter->engine, parameter.type);
  }
  return true;
}

/* Fills the frame just pushed from a call with this signature. */
static bool enter(Interpreter *interpreter, Signature call, const Cell *arguments) {
  Frame *frame = &vec_last(&interpreter->frames);
  const Code *code = frame->code;
  Signature own = signature_of(interpreter->engine, code->function->signature);
  const Cell *rest = pass(interpreter->engine, frame_cells(interpreter), own.arguments,
                          own.argument_count, arguments, call.arguments, call.argument_count);
  if (own.flags & SIGNATURE_VARIADIC &&
      !(frame->variadic_arguments = push_arguments(interpreter, call, own.argument_count, rest)))
    return false;
  if (!copy_by_value(interpreter, own, frame_cells(interpreter))) return false;
  if (!code->slots_size) return true;
  frame->slots = stack_reserve(interpreter, code->slots_size, code->slots_align);
  if (!frame->slots) return run_out_of_stack(interpreter);
  for (uint32_t i = 0; i < code->function->slots.count; i++)
    make_fresh(interpreter, frame->slots + code->slot_offsets[i], code->function->slots.at[i].size);
  return true;
}

static bool call(Interpreter *interpreter, const Step *step) {
  Cell *cells = frame_cells(interpreter);
  Cell callee = cells[step->in[0]];
  Symbol name = callee.poison ? 0 : interpreter_symbol_at(interpreter, callee.bits);
  const Global *global = name ? module_find(interpreter->module, name) : NULL;
  if (!name || (global && global->kind == GLOBAL_DATA))
    return run_stop(interpreter, RUN_UNDEFINED, "a call of what is not a function");
  Signature signature = signature_of(interpreter->engine, (Attr)step->number);
  if (!global || !global->function)
    return call_library(interpreter, name, signature, cells + step->in[1], cells + step->to);
  uint32_t arguments = vec_last(&interpreter->frames).base + step->in[1];
  return push_frame(interpreter, function_code(interpreter, global->function)) &&
         enter(interpreter, signature, interpreter->cells.at + arguments);
}

static bool leave(Interpreter *interpreter, const Step *step, Cell *results) {
  const Engine *engine = interpreter->engine;
  const Code *code = vec_last(&interpreter->frames).code;
  const Cell *values = frame_cells(interpreter) + step->in[0];
  if (!code->function) {
    for (uint32_t i = 0; i < code->result_cells; i++) results[i] = values[i];
    interpreter->outcome = (Outcome){.kind = step->in[1], .edge = (uint32_t)step->number};
    return false;
  }
  Signature own = signature_of(engine, code->function->signature);
  Signature wanted = own;
  pop_frame(interpreter);
  if (interpreter->frames.count) {
    const Step *caller = vec_last(&interpreter->frames).next - 1;
    wanted = signature_of(engine, (Attr)caller->number);
    results = frame_cells(interpreter) + caller->to;
  }
  pass(engine, results, wanted.results, wanted.result_count, values, own.results, own.result_count);
  return interpreter->frames.count;
}

static bool change_stack(Interpreter *interpreter, const Step *step, uint64_t operand, Cell *out) {
  const Frame *frame = &vec_last(&interpreter->frames);
  if (step->primitive.op == OP_STACK_RESTORE) {
    if (operand < interpreter->stack || operand > frame->outer_stack)
      return run_stop(interpreter, RUN_UNDEFINED, "restoring a stack that was not saved");
    stack_release(interpreter, operand);
    return true;
  }
  bool allocates = step->primitive.op == OP_ALLOCA;
  *out =
      (Cell){allocates ? stack_allocate(interpreter, operand, step->number) : interpreter->stack};
  return out->bits || run_out_of_stack(interpreter);
}

static bool branch_indirectly(Interpreter *interpreter, uint64_t address) {
  if (vec_last(&interpreter->frames).code->function)
    return run_stop(interpreter, RUN_UNDEFINED, "a branch to an address that it does not list");
  interpreter->outcome = (Outcome){.kind = RUN_JUMPED, .address = address};
  return false;
}

static bool perform(Interpreter *interpreter, const Step *step, Cell *cells) {
  Memory *memory = &interpreter->memory;
  OpId op = step->primitive.op;
  uint32_t pointer_size = interpreter->pointer_bits / 8;
  Cell in[3] = {0};
  for (unsigned i = 0; i < step->primitive.arity; i++) in[i] = cells[step->in[i]];
  bool is_empty = op >= OP_MEMCPY && op <= OP_MEMSET && !in[2].poison && !in[2].bits;
  if (op == OP_ATOMIC_FENCE || is_empty) return true;
  if (in[0].poison || in[2].poison || (in[1].poison && op != OP_MEMSET))
    return run_stop(interpreter, RUN_UNDEFINED, "an address or a size is poison");
  uint64_t to = in[0].bits;
  switch (op) {
  case OP_MEMCPY:
    if (to != in[1].bits && MAX(to, in[1].bits) - MIN(to, in[1].bits) < in[2].bits)
      return run_stop(interpreter, RUN_UNDEFINED, "the ranges overlap");
    return copy_memory(interpreter, to, in[1].bits, in[2].bits);
  case OP_MEMMOVE: return copy_memory(interpreter, to, in[1].bits, in[2].bits);
  case OP_MEMSET:
    return memory_set(memory, to, in[1], in[2].bits) ||
           run_bad_access(interpreter, "store", to, in[2].bits);
  case OP_VA_COPY: return copy_memory(interpreter, to, in[1].bits, pointer_size);
  case OP_VA_START:
    return memory_store(memory, to, pointer_size,
                        &(Cell){vec_last(&interpreter->frames).variadic_arguments}) ||
           run_bad_access(interpreter, "store", to, pointer_size);
  case OP_ALLOCA:
  case OP_STACK_SAVE:
  case OP_STACK_RESTORE: return change_stack(interpreter, step, to, cells + step->to);
  case OP_BRIND: return branch_indirectly(interpreter, to);
  case OP_TRAP: return run_stop(interpreter, RUN_STOPPED, "the program trapped");
  default: return run_stop(interpreter, RUN_UNDEFINED, "reached what must be unreachable");
  }
}

static bool access_memory(Interpreter *interpreter, const Step *step, Cell *cells) {
  bool loads = step->kind == STEP_LOAD;
  Cell address = cells[step->in[!loads]];
  uint32_t size = (uint32_t)step->number;
  if (address.poison) return run_stop(interpreter, RUN_UNDEFINED, "the address is poison");
  return (loads ? memory_load(&interpreter->memory, address.bits, size, cells + step->to)
                : memory_store(&interpreter->memory, address.bits, size, cells + step->in[0])) ||
         run_bad_access(interpreter, loads ? "load" : "store", address.bits, size);
}

static bool compute(Interpreter *interpreter, const Step *step, Cell *cells) {
  const Cell *in[] = {cells + step->in[0], cells + step->in[1], cells + step->in[2]};
  if (primitive_evaluate(&step->primitive, in, interpreter->options.arbitrary, cells + step->to))
    return true;
  return run_stop(interpreter, RUN_UNDEFINED, "%s",
                  in[1]->poison                               ? "division by poison"
                  : !wide_length(in[1], step->primitive.bits) ? "division by zero"
                                                              : "the division overflows");
}

static inline bool count_node(Interpreter *interpreter, const Step *step) {
  const RunOptions *options = &interpreter->options;
  if (options->max_steps && interpreter->steps == options->max_steps)
    return run_stop(interpreter, RUN_STOPPED, "stopped after %" PRIu64 " steps",
                    options->max_steps);
  interpreter->counts.at[step->primitive.op]++;
  if (++interpreter->steps % POLL_INTERVAL || !options->is_interrupted) return true;
  return !options->is_interrupted(options->host) ||
         run_stop(interpreter, RUN_STOPPED, "interrupted");
}

/* Runs the last frame until it calls or returns, or the run is over. */
static bool run_frame(Interpreter *interpreter, Cell *results) {
  Frame *frame = &vec_last(&interpreter->frames);
  const Step *steps = frame->code->steps.at;
  Cell *cells = frame_cells(interpreter);
  for (bool goes_on = true; goes_on;) {
    const Step *step = frame->next++;
    switch (step->kind) {
    case STEP_NODE: goes_on = count_node(interpreter, step); break;
    case STEP_PRIMITIVE: goes_on = compute(interpreter, step, cells); break;
    case STEP_CONSTANT: cells[step->to] = (Cell){step->number, step->in[0]}; break;
    case STEP_SLOT: cells[step->to] = (Cell){frame->slots + step->number}; break;
    case STEP_MOVE:
      for (uint32_t i = 0; i < step->number; i++) cells[step->to + i] = cells[step->in[0] + i];
      break;
    case STEP_LOAD:
    case STEP_STORE: goes_on = access_memory(interpreter, step, cells); break;
    case STEP_JUMP: frame->next = steps + step->number; break;
    case STEP_SKIP:
      if (cells[step->in[0]].poison)
        return run_stop(interpreter, RUN_UNDEFINED, "a branch on poison");
      if (!cells[step->in[0]].bits) frame->next = steps + step->number;
      break;
    case STEP_CALL: return call(interpreter, step);
    case STEP_RETURN: return leave(interpreter, step, results);
    case STEP_EFFECT: goes_on = perform(interpreter, step, cells); break;
    case STEP_IMPOSSIBLE: return run_stop(interpreter, RUN_STOPPED, "%s", step->reason);
    }
  }
  return false;
}

static void locate_fault(Interpreter *interpreter) {
  for (uint32_t i = interpreter->frames.count; i--;) {
    const Frame *frame = &interpreter->frames.at[i];
    for (const Step *step = frame->next; step != frame->code->steps.at;) {
      if ((--step)->kind != STEP_NODE) continue;
      interpreter->outcome.function = frame->code->function;
      interpreter->outcome.node = (Value)step->number;
      return;
    }
  }
}

static void start(Interpreter *interpreter) {
  interpreter->outcome = (Outcome){0};
  vec_extend(interpreter->pool, &interpreter->counts, interpreter->engine->ops.count);
}

static Outcome finish(Interpreter *interpreter, bool goes_on, Cell *results) {
  while (goes_on) goes_on = run_frame(interpreter, results);
  if (interpreter->outcome.fault) locate_fault(interpreter);
  while (interpreter->frames.count) pop_frame(interpreter);
  return interpreter->outcome;
}

Outcome interpreter_call(Interpreter *interpreter, const Function *function, const Cell *arguments,
                         Cell *results) {
  start(interpreter);
  bool goes_on =
      push_frame(interpreter, function_code(interpreter, function)) &&
      enter(interpreter, signature_of(interpreter->engine, function->signature), arguments);
  return finish(interpreter, goes_on, results);
}

Outcome interpreter_call_library(Interpreter *interpreter, Symbol name, Signature signature,
                                 const Cell *arguments, Cell *results) {
  start(interpreter);
  call_library(interpreter, name, signature, arguments, results);
  return interpreter->outcome;
}

Outcome routine_run(Routine *routine, const Cell *inputs, Cell *results) {
  Interpreter *interpreter = routine->interpreter;
  start(interpreter);
  push_frame(interpreter, &routine->code);
  for (uint32_t i = 0; i < routine->code.argument_cells; i++) interpreter->cells.at[i] = inputs[i];
  return finish(interpreter, true, results);
}

void outcome_check(const Interpreter *interpreter, Outcome outcome) {
  if (!outcome.fault) return;
  Context *context = &interpreter->engine->context;
  if (!outcome.function) fail(context, "%s", outcome.fault);
  Text note = {.pool = pool_scratch(context)};
  text_add(&note, "note: the node is ");
  write_value(&note, &outcome.function->graph, outcome.node, 2);
  fail_at_node(outcome.function, outcome.node, outcome.fault, text_string(&note));
}
