/* Runs machine code on the target's registers and stack, by the meanings of its instructions.
 *
 * Calls, returns, pushes and pops have no meanings of their own, and are done here. Whatever an
 * instruction clobbers becomes poison, and a return checks what the convention says is kept. */
#include "machine/code.h"

enum { STACK_SIZE = 1 << 20, MAX_CELLS = 256, MAX_CALL_DEPTH = 1 << 17 };

typedef struct Runnable {
  const Code *code;
  Routine **routines; /* by instruction, made when it first runs */
} Runnable;

typedef struct Activation {
  const Runnable *runnable;
  uint32_t next;
  Cell *kept; /* the units as they were on entry */
} Activation;

typedef struct Simulator {
  Interpreter *interpreter;
  const Module *module;
  const Machine *machine;
  Engine *engine;
  Pool *pool;
  Graph graph;
  Map runnables, shared_routines;
  Cell units[MAX_UNITS];
  uint32_t unit_bits[MAX_UNITS];
  uint64_t stack_base, buffer; /* the buffer is memory through which values change their type */
  VEC(Activation) calls;
  uint32_t depth;
  Outcome outcome;
} Simulator;

static bool stop(Simulator *sim, const char *fault) {
  sim->outcome = (Outcome){RUN_UNDEFINED, .fault = fault};
  return false;
}

/* Moves a value between its cells and the bits of a register, whose lowest part is lowest. */
static void transfer(Simulator *sim, Reg reg, Type type, Cell *cells, bool is_write) {
  const Register *info = machine_register(sim->machine, reg);
  const TypeInfo *shape = type_info(sim->engine, type);
  uint32_t lane_bits = type == TYPE_GLUE ? 32 : type_bits(sim->engine, shape->element);
  uint32_t unit = 0, at = 0;
  for (uint32_t lane = 0; lane < shape->lanes; lane++, cells += cells_for_bits(lane_bits)) {
    if (!is_write) memset(cells, 0, cells_for_bits(lane_bits) * sizeof(Cell));
    for (uint32_t done = 0, step; done < lane_bits && unit < info->unit_list.count; done += step) {
      Cell *own = &sim->units[info->unit_list.at[unit]], *cell = &cells[done / 64];
      uint32_t size = sim->unit_bits[info->unit_list.at[unit]];
      step = MIN(MIN(size - at, lane_bits - done), 64 - done % 64);
      if (is_write) {
        if (!at) *own = (Cell){0};
        own->bits |= zero_extend((int64_t)(cell->bits >> done % 64), step) << at;
        own->poison |= cells->poison;
      } else if (!info->is_zero) {
        cell->bits |= zero_extend((int64_t)(own->bits >> at), step) << done % 64;
        cells->poison |= own->poison;
      }
      at = (at + step) % size;
      unit += !at;
    }
  }
}

static Cell read_word(Simulator *sim, Reg reg) {
  Cell word = {0};
  transfer(sim, reg, sim->engine->pointer_type, &word, false);
  return word;
}

static void write_word(Simulator *sim, Reg reg, uint64_t bits) {
  transfer(sim, reg, sim->engine->pointer_type, &(Cell){bits}, true);
}

static void clobber(Simulator *sim, Units units) {
  for (uint32_t unit = 0; (units.low || units.high) && unit < sim->machine->unit_count; unit++)
    if (units_has(units, unit)) sim->units[unit] = (Cell){.poison = true};
}

static bool move_register(Simulator *sim, Reg reg, uint64_t address, bool is_load) {
  Type type = type_int(sim->engine, 8 * machine_register(sim->machine, reg)->size);
  Cell cells[MAX_CELLS];
  if (!is_load) transfer(sim, reg, type, cells, false);
  if (!(is_load ? interpreter_load(sim->interpreter, address, type, cells)
                : interpreter_store(sim->interpreter, address, type, cells)))
    return stop(sim, "the stack overflows");
  if (is_load) transfer(sim, reg, type, cells, true);
  return true;
}

static void move_bytes(Simulator *sim, uint64_t to, uint64_t from, uint32_t size) {
  Cell byte;
  for (uint32_t i = 0; i < size; i++)
    if (interpreter_load(sim->interpreter, from + i, TYPE_I8, &byte))
      interpreter_store(sim->interpreter, to + i, TYPE_I8, &byte);
}

/* Puts a value where the convention passes it, or if not `is_put` takes it from there. */
static void pass(Simulator *sim, Passing passing, Type type, Cell *cells, bool is_put) {
  uint32_t size = type_bytes(sim->engine, type), done = 0;
  if (passing.register_count == 1 && !passing.size) {
    transfer(sim, passing.registers[0], type, cells, is_put);
    return;
  }
  uint64_t stack = read_word(sim, sim->machine->stack_pointer).bits + passing.offset;
  if (is_put) interpreter_store(sim->interpreter, sim->buffer, type, cells);
  for (uint32_t i = 0; i < passing.register_count; i++) {
    move_register(sim, passing.registers[i], sim->buffer + done, is_put);
    done += machine_register(sim->machine, passing.registers[i])->size;
  }
  if (done < size)
    move_bytes(sim, is_put ? stack : sim->buffer + done, is_put ? sim->buffer + done : stack,
               size - done);
  if (!is_put) interpreter_load(sim->interpreter, sim->buffer, type, cells);
}

static void pass_all(Simulator *sim, const Parameter *parameters, const Passing *passings,
                     uint32_t count, Cell *cells, bool is_put) {
  for (uint32_t i = 0; i < count; cells += type_cells(sim->engine, parameters[i++].type)) {
    if (parameters[i].flags & PARAM_BYVAL)
      fail(&sim->engine->context, "cannot pass a structure by value into or out of simulated code");
    pass(sim, passings[i], parameters[i].type, cells, is_put);
  }
}

static Cell *new_cells(const Simulator *sim, const Parameter *parameters, uint32_t count,
                       Pool *pool) {
  size_t total = 1;
  for (uint32_t i = 0; i < count; i++) total += type_cells(sim->engine, parameters[i].type);
  return NEW_ARRAY(pool, Cell, total);
}

static const Runnable *runnable_of(Simulator *sim, const Function *function) {
  Runnable *runnable = map_get(&sim->runnables, function->global->name).pointer;
  if (runnable) return runnable;
  runnable = NEW(sim->pool, Runnable);
  runnable->code = compile_function(function, sim->pool, &(MachineTimes){0});
  runnable->routines = NEW_ARRAY(sim->pool, Routine *, runnable->code->insts.count);
  map_entry(sim->pool, &sim->runnables, function->global->name)->pointer = runnable;
  return runnable;
}

/* The type of an operand, or of a result if the index is below that of the first in. */
static Type operand_type(const Simulator *sim, const Code *code, const Inst *inst, uint32_t index) {
  const Opcode *opcode = inst->opcode;
  const Graph *graph = &code->function->graph;
  bool is_out = index < opcode->first_in;
  uint32_t place = index - (is_out ? opcode->first_out : opcode->first_in);
  if (inst->node && value_op(graph, inst->node) == opcode->op->id)
    return value_type(graph, is_out ? inst->node + place : node_operand(graph, inst->node, place));
  Type type =
      (is_out ? op_result_slot(opcode->op, place) : op_operand_slot(opcode->op, place)).type;
  if (type || inst->args[index].kind != ARG_REGISTER)
    return type ? type : sim->engine->pointer_type;
  return machine_register(sim->machine, (Reg)inst->args[index].id)->type;
}

static Value operand_leaf(Simulator *sim, Arg arg, OpId kind, Type type) {
  Graph *graph = &sim->graph;
  if (arg.kind == ARG_REGISTER) return graph_leaf(graph, OP_UNDEF, type, 0, 0);
  if (arg.kind == ARG_BLOCK) return graph_edge(graph, arg.id, NULL, 0);
  Attr name = arg.kind == ARG_SYMBOL ? attr_make(sim->engine, ATTR_TEXT, arg.id) : 0;
  if (name && kind != OP_GLOBAL_TLS) kind = OP_GLOBAL;
  return graph_leaf(graph, op_target_twin(kind ? kind : OP_CONSTANT), type,
                    name ? attr_list(sim->engine, &name, 1) : 0, arg.integer);
}

static uint32_t operand_count(const Inst *inst) {
  return inst->opcode->op->variadic ? inst->count : inst->opcode->count;
}

static Routine *make_routine(Simulator *sim, const Code *code, const Inst *inst) {
  const Opcode *opcode = inst->opcode;
  const Graph *own = &code->function->graph;
  uint32_t count = operand_count(inst), cells = 0;
  Value *operands = NEW_ARRAY(sim->pool, Value, count);
  Type *types = NEW_ARRAY(sim->pool, Type, count + 1);
  for (uint32_t i = opcode->first_out; i < count; i++) {
    types[i] = operand_type(sim, code, inst, i);
    if (inst->args[i].kind == ARG_REGISTER) cells += MAX(type_cells(sim->engine, types[i]), 1U);
    if (cells > MAX_CELLS)
      code_fail(code, inst->node, "this has too many operands to be simulated");
    OpId kind = opcode->operands[MIN(i, opcode->count - 1)].leaf;
    if (i >= opcode->first_in) operands[i] = operand_leaf(sim, inst->args[i], kind, types[i]);
  }
  bool is_selected = inst->node && value_op(own, inst->node) == opcode->op->id;
  NodeSpec spec = {opcode->op->id,
                   .attrs = is_selected ? graph_at(own, inst->node)->attrs : 0,
                   .operands = operands + opcode->first_in,
                   .types = types + opcode->first_out,
                   .operand_count = count - opcode->first_in,
                   .result_count = opcode->first_in - opcode->first_out};
  return routine_new(sim->interpreter, &sim->graph, graph_make(&sim->graph, &spec));
}

static Outcome run_routine(Simulator *sim, const Code *code, const Inst *inst, Routine **routine) {
  const Opcode *opcode = inst->opcode;
  Cell inputs[MAX_CELLS], results[MAX_CELLS], *cell = inputs;
  if (!*routine) *routine = make_routine(sim, code, inst);
  for (uint32_t i = opcode->first_in; i < operand_count(inst); i++) {
    if (inst->args[i].kind != ARG_REGISTER) continue;
    Type type = operand_type(sim, code, inst, i);

    transfer(sim, (Reg)inst->args[i].id, type, cell, false);
    cell += MAX(type_cells(sim->engine, type), 1U);
  }
  Outcome outcome = routine_run(*routine, inputs, results);
  clobber(sim, inst_writes(code, inst));
  cell = results;
  for (uint32_t i = opcode->first_out; i < opcode->first_in; i++) {
    Type type = operand_type(sim, code, inst, i);
    transfer(sim, (Reg)inst->args[i].id, type, cell, true);
    cell += MAX(type_cells(sim->engine, type), 1U);
  }
  return outcome;
}

/* Runs an instruction that is only implied by another, and so is not counted. */
static Outcome run_implied(Simulator *sim, const Code *code, Inst inst, uint64_t key) {
  Routine *routine = map_get(&sim->shared_routines, key).pointer;
  Outcome outcome = run_routine(sim, code, &inst, &routine);
  map_entry(sim->pool, &sim->shared_routines, key)->pointer = routine;
  interpreter_add_count(sim->interpreter, inst.opcode->op->id, -1);
  return outcome;
}

static Outcome test_guard(Simulator *sim, const Code *code, uint8_t guard) {
  const Opcode *branch = sim->machine->guard_branch;
  Arg args[3];
  for (uint32_t i = 0; i < COUNT_OF(args); i++)
    args[i] = branch->rules[i].class ? arg_register(branch->rules[i].fixed) : arg_block(0);
  args[branch->condition] = arg_integer(guard - 1);
  return run_implied(sim, code, (Inst){branch, args, COUNT_OF(args)}, guard);
}

static bool run_list(Simulator *sim, const Inst *inst, bool is_pop) {
  const Machine *machine = sim->machine;
  uint64_t at = read_word(sim, machine->stack_pointer).bits, size = 0;
  for (uint32_t i = 0; i < inst->count; i++)
    size += machine_register(machine, (Reg)inst->args[i].id)->size;
  if (!is_pop) write_word(sim, machine->stack_pointer, at -= size);
  for (uint32_t i = 0; i < inst->count + (inst->role == TASK_RETURN); i++) {
    Reg reg = i < inst->count ? (Reg)inst->args[i].id : machine->link;
    if (!move_register(sim, reg, at, is_pop)) return false;
    at += machine_register(machine, reg)->size;
  }
  if (is_pop) write_word(sim, machine->stack_pointer, at);
  return true;
}

static bool enter(Simulator *sim, const Function *function) {
  if (sim->depth == MAX_CALL_DEPTH) return stop(sim, "the stack overflows");
  vec_extend(sim->pool, &sim->calls, sim->depth + 1);
  Activation *callee = &sim->calls.at[sim->depth++];
  if (!callee->kept) callee->kept = NEW_ARRAY(sim->pool, Cell, sim->machine->unit_count);
  if (sim->machine->link) write_word(sim, sim->machine->link, sim->depth);
  memcpy(callee->kept, sim->units, sim->machine->unit_count * sizeof(Cell));
  callee->runnable = function ? runnable_of(sim, function) : NULL;
  callee->next = 0;
  return true;
}

static bool leave(Simulator *sim) {
  const Machine *machine = sim->machine;
  const Cell *kept = sim->calls.at[--sim->depth].kept;
  Units units = units_join(units_of(machine, &machine->preserved),
                           units_join(register_units(machine, machine->link),
                                      register_units(machine, machine->stack_pointer)));
  for (uint32_t unit = 0; unit < machine->unit_count; unit++)
    if (units_has(units, unit) &&
        (!kept[unit].poison &&
         (sim->units[unit].poison || kept[unit].bits != sim->units[unit].bits)))
      return stop(sim, "a register that the convention preserves has changed on return");
  return true;
}

static bool call_library(Simulator *sim, const Code *code, const Inst *inst, Symbol name) {
  Pool *pool = pool_scratch(&sim->engine->context);
  Signature signature = signature_of(sim->engine, inst->signature);
  CallLayout layout = call_layout(code->function, inst->node, signature, pool);
  Cell *arguments = new_cells(sim, signature.arguments, signature.argument_count, pool);
  Cell *results = new_cells(sim, signature.results, signature.result_count, pool);
  pass_all(sim, signature.arguments, layout.arguments, signature.argument_count, arguments, false);
  sim->outcome = interpreter_call_library(sim->interpreter, name, signature, arguments, results);
  bool goes_on = sim->outcome.kind == RUN_FINISHED && leave(sim);
  clobber(sim, sim->machine->tasks[TASK_CALL].clobbers);
  if (goes_on)
    pass_all(sim, signature.results, layout.results, signature.result_count, results, true);
  pool_free(pool);
  return goes_on;
}

static bool call(Simulator *sim, const Code *code, const Inst *inst) {
  Arg callee = inst->args[inst->opcode->count];
  Cell address =
      callee.kind == ARG_REGISTER
          ? read_word(sim, (Reg)callee.id)
          : (Cell){interpreter_address(sim->interpreter, callee.id) + (uint64_t)callee.integer};
  Symbol name = address.poison ? 0 : interpreter_symbol_at(sim->interpreter, address.bits);
  const Global *global = module_find(sim->module, name);
  if (global && global->kind == GLOBAL_ALIAS) global = module_find(sim->module, global->aliasee);
  if (!name || (global && global->kind == GLOBAL_DATA))
    return stop(sim, "the callee is no function");
  if (read_word(sim, sim->machine->stack_pointer).bits % sim->machine->stack_align)
    return stop(sim, "the stack is not aligned at a call");
  const Function *function = global ? global->function : NULL;
  if (inst->role == TASK_TAIL_CALL && !leave(sim)) return false;
  return enter(sim, function) && (function || call_library(sim, code, inst, name));
}

static bool jump_to_address(Simulator *sim, Activation *here, uint64_t address) {
  const Code *code = here->runnable->code;
  Symbol label = interpreter_symbol_at(sim->interpreter, address);
  vec_each(block, &code->blocks)
    if (label && block->label == label) {
      here->next = block->first;
      return true;
    }
  return stop(sim, "the target of the branch is no label of this function");
}

static bool run_inst(Simulator *sim, Activation *here, const Inst *inst) {
  const Code *code = here->runnable->code;
  const Opcode *opcode = inst->opcode;
  Routine **routine = &here->runnable->routines[inst - code->insts.at];
  sim->outcome = run_routine(sim, code, inst, routine);
  if (sim->outcome.kind == RUN_JUMPED) return jump_to_address(sim, here, sim->outcome.address);
  if (sim->outcome.kind == RUN_BRANCHED)
    here->next = code->blocks.at[inst->args[opcode->first_in + sim->outcome.edge].id].first;
  else if (sim->outcome.kind != RUN_FINISHED)
    return false;
  if (!inst->sets_flags) return true;
  const Opcode *test = sim->machine->zero_test;
  Arg args[] = {arg_written(arg_register(test->rules->fixed)), arg_register((Reg)inst->args->id)};
  run_implied(sim, code, (Inst){test, args, COUNT_OF(args)}, 0);
  return true;
}

static bool step(Simulator *sim, Activation *here, const Inst *inst) {
  const Code *code = here->runnable->code;
  OpId op = inst->opcode->op->id;
  if (inst->guard) {
    sim->outcome = test_guard(sim, code, inst->guard);
    if (sim->outcome.kind != RUN_BRANCHED) {
      interpreter_add_count(sim->interpreter, op, 1);
      return sim->outcome.kind == RUN_FINISHED;
    }
  }
  vec_each(group, &sim->machine->push_groups) {
    if (inst->opcode != group->push && inst->opcode != group->pop &&
        inst->opcode != group->pop_and_return)
      continue;
    interpreter_add_count(sim->interpreter, op, 1);
    return run_list(sim, inst, inst->opcode != group->push) && (!inst->role || leave(sim));
  }
  if (!inst->role) return run_inst(sim, here, inst);
  interpreter_add_count(sim->interpreter, op, 1);
  return inst->role == TASK_RETURN ? leave(sim) : call(sim, code, inst);
}

static Outcome run(Simulator *sim) {
  while (sim->depth) {
    Activation *here = &sim->calls.at[sim->depth - 1];
    const Code *code = here->runnable->code;
    const Inst *inst = here->next < code->insts.count ? &code->insts.at[here->next++] : NULL;
    if (inst ? step(sim, here, inst) : stop(sim, "control runs past the end of the function"))
      continue;
    sim->outcome.function = code->function;
    sim->outcome.node = inst ? inst->node : 0;
    return sim->outcome;
  }
  return (Outcome){RUN_FINISHED};
}

static void power_on(Simulator *sim) {
  const Machine *machine = sim->machine;
  graph_init(&sim->graph, sim->engine, sim->pool);
  vec_each(reg, &machine->registers) {
    if (reg->unit_list.count != 1 || reg->parts.count) continue;
    if (reg->size > 8)
      fail(&sim->engine->context,
           "cannot simulate the register %s: give it parts of 64 bits or fewer",
           symbol_text(sim->engine, reg->name));
    uint32_t unit = reg->unit_list.at[0];
    sim->unit_bits[unit] = 8 * MAX(reg->size, 1U);
    sim->units[unit].bits = zero_extend((int64_t)hash_mix(1, unit), sim->unit_bits[unit]);
  }
  sim->stack_base = interpreter_allocate(sim->interpreter, STACK_SIZE);
  sim->buffer = interpreter_allocate(sim->interpreter, sizeof(uint64_t) * MAX_CELLS);
  if (!sim->stack_base || !sim->buffer) fail(&sim->engine->context, "there is no room for a stack");
}

Outcome machine_simulate(Interpreter *interpreter, const Function *function, const Cell *arguments,
                         Cell *results) {
  Engine *engine = function->graph.engine;
  if (!engine->machine || function->module->stage != STAGE_SELECT)
    fail(&engine->context,
         "only a graph that was selected for a target can have registers allocated");
  Simulator sim = {interpreter, function->module, engine->machine, engine,
                   pool_scratch(&engine->context)};
  Signature signature = signature_of(engine, function->signature);
  CallLayout layout = call_layout(function, 0, signature, sim.pool);
  power_on(&sim);
  uint64_t top = sim.stack_base + STACK_SIZE - layout.stack_size;
  write_word(&sim, sim.machine->stack_pointer, top - top % sim.machine->stack_align);
  pass_all(&sim, signature.arguments, layout.arguments, signature.argument_count, (Cell *)arguments,
           true);
  enter(&sim, function);
  Outcome outcome = run(&sim);
  if (outcome.kind == RUN_FINISHED)
    pass_all(&sim, signature.results, layout.results, signature.result_count, results, false);
  pool_free(sim.pool);
  return outcome;
}
