/* Calls, returns and a function's entry, as the calling convention has them. */
#include "machine/schedule.h"

enum { INLINE_COPY_LIMIT = 64 }; /* bytes of an argument that are copied without a call */

/* The registers that a call or a return passes, and what is still to be moved into them. That is
 * done last, so that they are taken for as short a time as can be. */
typedef struct Move {
  Reg to;
  Value value; /* or if that is 0, what `task` makes of `base` and `offset` */
  Task task;
  Arg base;
  int64_t offset;
} Move;

typedef VEC(Move) Moves;

static uint32_t register_size(const Scheduler *s, Reg reg) {
  return machine_register(s->machine, reg)->size;
}

static Arg new_pointer(const Scheduler *s) {
  return code_new_virtual(s->code, s->machine->pointer_class);
}

static Arg new_temporary(const Scheduler *s, uint64_t size) {
  uint32_t align = s->machine->stack_align;
  return code_new_slot(s->code, (FrameSlot){AREA_LOCAL, align, align_up(size, align)});
}

static Arg stack_place(const Scheduler *s, SlotArea area, int64_t offset) {
  return code_new_slot(s->code, (FrameSlot){.area = area, .offset = offset});
}

/* Whether one copy takes a value between its own class and where it is passed. */
static bool is_whole(const Scheduler *s, Value value, Passing passing) {
  return passing.register_count == 1 && !passing.size &&
         register_size(s, passing.registers[0]) >=
             type_bytes(s->machine->engine, value_type(s->graph, value));
}

static Attr signature_attr(const Scheduler *s, Value call) {
  Attr attr = node_attr(s->graph, call, 0);
  if (attr) return attr;
  Operands operands = node_operands(s->graph, call);
  uint32_t result_count = graph_at(s->graph, call)->result_count;
  Parameter *all = NEW_ARRAY(s->code->pool, Parameter, operands.count + result_count);
  for (uint32_t i = 1; i < operands.count; i++) all[i].type = value_type(s->graph, operands.at[i]);
  for (uint32_t i = 0; i < result_count; i++)
    all[operands.count + i].type = value_type(s->graph, call + i);
  return signature_intern(s->machine->engine, (Signature){all + 1, all + operands.count,
                                                          operands.count - 1, result_count});
}

static Signature call_signature(const Scheduler *s, Value call) {
  return signature_of(s->machine->engine, signature_attr(s, call));
}

static void load_words(Scheduler *s, Moves *moves, Passing passing, Arg base) {
  for (uint32_t i = 0; i < passing.register_count; i++) {
    Reg reg = passing.registers[i];
    vec_push(s->code->pool, moves,
             (Move){reg, 0, TASK_LOAD, base, (int64_t)i * register_size(s, reg)});
  }
}

/* Makes a task that passes the registers of `moves` and of `results`. */
static void finish(Scheduler *s, Task task, const Arg *callee, const Moves *moves,
                   const Passing *results, uint32_t result_count) {
  Code *code = s->code;
  VEC(Arg) args = {0};
  if (callee) vec_push(code->pool, &args, *callee);
  for (int constants = 0; constants < 2; constants++)
    vec_each(move, moves) {
      Arg to = arg_register(move->to);
      if ((!move->value || s->items.at[move->value].is_cheap) != constants) continue;
      if (move->value)
        move_value(s, to, move->value);
      else
        TASK(s, move->task, arg_written(to), move->base, arg_integer(move->offset));
      vec_push(code->pool, &args, to);
    }
  for (uint32_t i = 0; i < result_count; i++)
    for (uint32_t k = 0; k < results[i].register_count; k++)
      vec_push(code->pool, &args, arg_written(arg_register(results[i].registers[k])));
  vec_push(code->pool, &code->insts,
           (Inst){&s->machine->tasks[task], args.at, args.count, s->node});
  if (callee) vec_last(&code->insts).signature = signature_attr(s, s->node);
  code->has_calls |= task == TASK_CALL;
}

static void call_memcpy(Scheduler *s, Arg to, Arg from, int64_t offset, uint32_t size) {
  Engine *engine = s->machine->engine;
  const Parameter word = {engine->pointer_type}, words[] = {word, word, word};
  Signature signature = {words, words, COUNT_OF(words), 1};
  CallLayout layout = call_layout(s->code->function, s->node, signature, s->code->pool);
  Arg args[] = {{ARG_SYMBOL, .id = intern(engine, "memcpy")}, {0}, {0}, {0}};
  for (uint32_t i = 0; i < 3; i++) {
    if (!layout.arguments[i].register_count)
      code_fail(s->code, s->node, "copying this argument needs three argument registers");
    args[i + 1] = arg_register(layout.arguments[i].registers[0]);
  }
  TASK(s, TASK_ADD, arg_written(args[1]), to, arg_integer(0));
  TASK(s, TASK_ADD, arg_written(args[2]), from, arg_integer(offset));
  TASK(s, TASK_CONSTANT, arg_written(args[3]), arg_integer(size));
  code_add(s->code, &s->machine->tasks[TASK_CALL], args, COUNT_OF(args))->node = s->node;
  vec_last(&s->code->insts).signature = signature_intern(engine, signature);
  s->code->has_calls = true;
}

/* `from` is aligned to a word, so whole words can be read. */
static void copy_words(Scheduler *s, Arg to, Arg from, int64_t offset, uint32_t size) {
  if (size > INLINE_COPY_LIMIT) {
    call_memcpy(s, to, from, offset, size);
    return;
  }
  for (uint32_t done = 0; done < size; done += s->machine->word_size) {
    Arg word = new_pointer(s);
    TASK(s, TASK_LOAD, arg_written(word), from, arg_integer(offset + done));
    TASK(s, TASK_STORE, word, to, arg_integer(done));
  }
}

static uint32_t bytes_in_registers(const Scheduler *s, Passing passing) {
  return passing.register_count ? passing.register_count * register_size(s, *passing.registers) : 0;
}

/* Passes the bytes at `base`. */
static void pass_memory(Scheduler *s, Moves *moves, Arg base, Passing passing, SlotArea area) {
  load_words(s, moves, passing, base);
  if (passing.size)
    copy_words(s, stack_place(s, area, passing.offset), base, bytes_in_registers(s, passing),
               passing.size);
}

static Arg any_register(Scheduler *s, Value value) {
  if (!s->items.at[value].is_cheap) return value_in_class(s, value, value_class(s, value));
  Arg reg = code_new_virtual(s->code, value_class(s, value));
  move_value(s, reg, value);
  return reg;
}

static void pass_value(Scheduler *s, Moves *moves, Value value, Passing passing, SlotArea area) {
  if (is_whole(s, value, passing)) {
    vec_push(s->code->pool, moves, (Move){passing.registers[0], value});
    return;
  }
  Arg place = passing.register_count ? new_temporary(s, value_class(s, value)->size)
                                     : stack_place(s, area, passing.offset);
  TASK(s, TASK_STORE, any_register(s, value), place, arg_integer(0));
  if (passing.register_count) pass_memory(s, moves, place, passing, area);
}

static void pass_byval(Scheduler *s, Moves *moves, Value address, Parameter parameter,
                       Passing passing, bool by_reference) {
  Arg base = any_register(s, address);
  bool is_aligned = parameter.align >= s->machine->word_size;
  if (by_reference || !is_aligned) {
    Arg copy = new_temporary(s, parameter.size);
    (is_aligned ? copy_words : call_memcpy)(s, copy, base, 0, parameter.size);
    base = copy;
  }
  if (!by_reference) {
    pass_memory(s, moves, base, passing, AREA_OUTGOING);
  } else if (passing.register_count) {
    vec_push(s->code->pool, moves, (Move){passing.registers[0], 0, TASK_ADD, base});
  } else {
    Arg pointer = new_pointer(s);
    TASK(s, TASK_ADD, arg_written(pointer), base, arg_integer(0));
    TASK(s, TASK_STORE, pointer, stack_place(s, AREA_OUTGOING, passing.offset), arg_integer(0));
  }
}

static void store_registers(Scheduler *s, Passing passing, Arg base) {
  for (uint32_t i = 0; i < passing.register_count; i++) {
    Reg reg = passing.registers[i];
    TASK(s, TASK_STORE, arg_register(reg), base, arg_integer((int64_t)i * register_size(s, reg)));
  }
}

/* Takes values out of the registers first, and then from memory. */
static void receive(Scheduler *s, const Value *values, const Passing *passings, uint32_t count,
                    SlotArea area) {
  Arg *places = NEW_ARRAY(s->code->pool, Arg, count);
  for (uint32_t i = 0; i < count; i++) {
    if (!values[i]) continue;
    Arg home = code_new_virtual(s->code, value_class(s, values[i]));
    s->items.at[values[i]].home = home.id + 1;
    if (is_whole(s, values[i], passings[i])) {
      TASK(s, TASK_COPY, arg_written(home), arg_register(passings[i].registers[0]));
    } else if (passings[i].register_count) {
      places[i] = new_temporary(s, value_class(s, values[i])->size);
      store_registers(s, passings[i], places[i]);
    } else {
      places[i] = stack_place(s, area, passings[i].offset);
      vec_last(&s->code->slots).is_constant = area == AREA_INCOMING;
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    if (places[i].kind != ARG_SLOT) continue;
    uint32_t start = bytes_in_registers(s, passings[i]);
    for (uint32_t done = 0; start && done < passings[i].size; done += s->machine->word_size) {
      Arg word = new_pointer(s);
      TASK(s, TASK_LOAD, arg_written(word), stack_place(s, area, passings[i].offset),
           arg_integer(done));
      TASK(s, TASK_STORE, word, places[i], arg_integer(start + done));
    }
    TASK(s, TASK_LOAD, arg_written(value_register(s, values[i])), places[i], arg_integer(0));
  }
}

/* Stores the registers that hold the start of something, and returns where all of it then lies.
 * If it goes on in the stack arguments, they are stored right below those. */
static Arg gather_in_memory(Scheduler *s, Passing passing, bool goes_on) {
  uint32_t size = bytes_in_registers(s, passing);
  Arg place = goes_on ? stack_place(s, AREA_INCOMING, (int64_t)passing.offset - size)
                      : new_temporary(s, size);
  if (goes_on && size) {
    if (passing.offset)
      code_fail(s->code, 0, "an argument is split between registers and the middle of the stack");
    s->code->incoming_spill_size = MAX(s->code->incoming_spill_size, size);
  }
  store_registers(s, passing, place);
  return place;
}

static bool is_in_memory(const Scheduler *s, uint32_t argument) {
  return s->signature.arguments[argument].flags & PARAM_BYVAL &&
         !s->layout.convention->byval_by_reference;
}

/* Finds the leaf of each argument that is used, and notes what the frame must allow for. */
static Value *survey_function(Scheduler *s, bool *starts_va_list) {
  Code *code = s->code;
  Value *arguments = NEW_ARRAY(code->pool, Value, s->signature.argument_count);
  for (Value node = 1; node < code->function->graph.nodes.count; node++) {
    OpId op = value_op(s->graph, node);
    if (op == OP_ARG && s->items.at[node].use_count) arguments[node_integer(s->graph, node)] = node;
    if (s->items.at[node].block == NOWHERE) continue;
    *starts_va_list |= op == OP_VA_START;
    code->has_dynamic_stack |= op == OP_ALLOCA || op == OP_STACK_RESTORE;
    if (op == OP_CALL && call_signature(s, node).flags & SIGNATURE_RETURNS_TWICE)
      code->calls_returns_twice = true;
  }
  return arguments;
}

void translate_entry(Scheduler *s) {
  Code *code = s->code;
  bool starts_va_list = false;
  s->signature = signature_of(s->machine->engine, code->function->signature);
  s->layout = call_layout(code->function, 0, s->signature, code->pool);
  uint32_t count = s->signature.argument_count;
  Value *arguments = survey_function(s, &starts_va_list);
  Value *in_memory = NEW_ARRAY(code->pool, Value, count);
  Arg *places = NEW_ARRAY(code->pool, Arg, count);
  if (starts_va_list) s->variadic_area = gather_in_memory(s, s->layout.rest, true);
  for (uint32_t i = 0; i < count; i++) {
    if (!arguments[i] || !is_in_memory(s, i)) continue;
    places[i] = gather_in_memory(s, s->layout.arguments[i], s->layout.arguments[i].size > 0);
    in_memory[i] = arguments[i];
    arguments[i] = 0;
  }
  receive(s, arguments, s->layout.arguments, count, AREA_INCOMING);
  for (uint32_t i = 0; i < count; i++) {
    if (!in_memory[i]) continue;
    Arg address = new_pointer(s);
    s->items.at[in_memory[i]].home = address.id + 1;
    TASK(s, TASK_ADD, arg_written(address), places[i], arg_integer(0));
  }
  align_slots(s);
}

static Arg callee_for(Scheduler *s, Value call, Task task) {
  Value callee = node_operand(s->graph, call, 0);
  if (op_plain_twin(value_op(s->graph, callee)) == OP_GLOBAL)
    return (Arg){ARG_SYMBOL, .id = node_symbol(s->graph, callee),
                 .integer = node_integer(s->graph, callee)};
  const RegisterClass *class = recipe_class(&s->machine->recipes[task], 0);
  if (!class) code_fail(s->code, call, "the target has no way to call through a register");
  Arg reg = code_new_virtual(s->code, class);
  move_value(s, reg, callee);
  return reg;
}

static bool has_lanes(const Scheduler *s, const Parameter *parameters, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (type_is(s->machine->engine, parameters[i].whole, KINDS_VECTOR)) return true;
  return false;
}

/* Within a module a vector can go lane by lane, but another's function expects the ABI's way. */
static void check_vectors(const Scheduler *s, Value call, Signature signature) {
  Value callee = node_operand(s->graph, call, 0);
  if (op_plain_twin(value_op(s->graph, callee)) != OP_GLOBAL ||
      !(has_lanes(s, signature.arguments, signature.argument_count) ||
        has_lanes(s, signature.results, signature.result_count)))
    return;
  Symbol name = node_symbol(s->graph, callee);
  const Global *global = module_find(s->code->function->module, name);
  if (!global || global->kind == GLOBAL_DECLARATION)
    code_fail(s->code, call,
              "the target cannot pass this vector as the external function '%s' expects",
              symbol_text(s->machine->engine, name));
}

static Moves pass_arguments(Scheduler *s, Value call, Signature signature, CallLayout layout) {
  check_vectors(s, call, signature);
  Moves moves = {0};
  for (uint32_t i = 0; i < signature.argument_count; i++) {
    Value value = node_operand(s->graph, call, i + 1);
    if (signature.arguments[i].flags & PARAM_BYVAL)
      pass_byval(s, &moves, value, signature.arguments[i], layout.arguments[i],
                 layout.convention->byval_by_reference);
    else
      pass_value(s, &moves, value, layout.arguments[i], AREA_OUTGOING);
  }
  return moves;
}

void translate_call(Scheduler *s, Value call) {
  Code *code = s->code;
  Signature signature = call_signature(s, call);
  if (signature.flags & SIGNATURE_MUST_TAIL)
    code_fail(code, call, "this musttail call cannot be made a jump on the target");
  CallLayout layout = call_layout(code->function, s->node, signature, code->pool);
  code->outgoing_size = MAX(code->outgoing_size, layout.stack_size);
  Moves moves = pass_arguments(s, call, signature, layout);
  Arg callee = callee_for(s, call, TASK_CALL);
  finish(s, TASK_CALL, &callee, &moves, layout.results, signature.result_count);
  Value *results = NEW_ARRAY(code->pool, Value, signature.result_count);
  for (uint32_t i = 0; i < signature.result_count; i++) results[i] = call + i;
  receive(s, results, layout.results, signature.result_count, AREA_OUTGOING);
}

/* The value that a `ret` returns, when it is reached by `edge` or that is 0. */
static Value returned_value(const Scheduler *s, Value ret, Value edge, uint32_t index) {
  Value value = node_operand(s->graph, ret, index);
  const ValueList *params = edge ? &s->code->blocks.at[edge_target(s->graph, edge)].params : NULL;
  for (uint32_t i = 0; params && i < params->count; i++)
    if (params->at[i] == value) return node_operand(s->graph, edge, i);
  return value;
}

static bool returns_results(const Scheduler *s, Value call, Signature signature, CallLayout layout,
                            Value next) {
  Value edge = value_op(s->graph, next) == OP_EDGE ? next : 0;
  Value ret = edge ? s->code->blocks.at[edge_target(s->graph, edge)].effects.at[0] : next;
  if (value_op(s->graph, ret) != OP_RET) return false;
  for (uint32_t i = 0; i < s->signature.result_count; i++) {
    Passing own = s->layout.results[i];
    if (i >= signature.result_count || returned_value(s, ret, edge, i) != call + i ||
        !is_whole(s, call + i, own) || !is_whole(s, call + i, layout.results[i]) ||
        own.registers[0] != layout.results[i].registers[0])
      return false;
  }
  return true;
}

static bool can_jump_to(const Scheduler *s, Value call, Signature signature, CallLayout layout) {
  const Recipe *recipe = &s->machine->recipes[TASK_TAIL_CALL];
  bool is_direct = op_plain_twin(value_op(s->graph, node_operand(s->graph, call, 0))) == OP_GLOBAL;
  for (uint32_t i = 0; i < signature.argument_count; i++)
    if (signature.arguments[i].flags & PARAM_BYVAL) return false;
  if (!recipe->count || layout.stack_size > layout.convention->stack_offset ||
      s->code->calls_returns_twice)
    return false;
  /* The epilogue of a large frame may need the very register that would hold the callee. */
  return is_direct || (recipe_class(recipe, 0) && !s->code->has_scratch);
}

bool translate_tail_call(Scheduler *s, Value call, Value next) {
  Signature signature = call_signature(s, call);
  if (!(signature.flags & (SIGNATURE_TAIL | SIGNATURE_MUST_TAIL))) return false;
  s->node = call;
  CallLayout layout = call_layout(s->code->function, call, signature, s->code->pool);
  if (!can_jump_to(s, call, signature, layout) ||
      !returns_results(s, call, signature, layout, next))
    return false;
  Moves moves = pass_arguments(s, call, signature, layout);
  Arg callee = callee_for(s, call, TASK_TAIL_CALL);
  finish(s, TASK_TAIL_CALL, &callee, &moves, NULL, 0);
  return true;
}

void translate_return(Scheduler *s, Value ret) {
  Moves moves = {0};
  for (uint32_t i = 0; i < s->signature.result_count; i++)
    pass_value(s, &moves, node_operand(s->graph, ret, i), s->layout.results[i], AREA_INCOMING);
  finish(s, TASK_RETURN, NULL, &moves, NULL, 0);
}
