/* Orders the nodes of each block.
 *
 * Effects keep their order. A pure node runs when something needs it, or as soon as it can if that
 * lets a register die. Flags are never live across blocks: a reader that finds other flags in the
 * register runs their writer again, or if that cannot be, copies them back. */
#include "machine/schedule.h"

enum { FEW_USES = 3, FEW_OPERANDS = 8 };

typedef enum Phase { WANTS_OPERANDS, WANTS_FLAGS } Phase;

typedef struct Demand {
  Value node;
  Phase phase;
  bool for_flags; /* it must run now, even if it has run before */
} Demand;

typedef struct LiveFlags {
  Reg reg;
  Value value;
} LiveFlags;

typedef struct Orderer {
  Scheduler *s;
  uint32_t block, effects_done;
  VEC(Demand) stack;
  VEC(LiveFlags) flags;
  ValueList eager; /* lists of nodes, by how many effects they wait for */
} Orderer;

static Item *item_of(const Orderer *o, Value value) {
  return &o->s->items.at[value_node(o->s->graph, value)];
}

static bool is_pending(const Orderer *o, const Item *item) {
  return item->floats && item->block == o->block && !item->is_done;
}

static void push(Orderer *o, Value node, bool for_flags) {
  vec_push(o->s->code->pool, &o->stack, (Demand){node, WANTS_OPERANDS, for_flags});
}

static bool can_run_again(const Orderer *o, Value flags) {
  Value writer = value_node(o->s->graph, flags);
  const Opcode *opcode = node_opcode(o->s, writer);
  return o->s->items.at[writer].floats && opcode && flags - writer == opcode->flags_out;
}

/* The operand with the longest way to go ends up on top, so that short-lived values come last. */
static void push_operands(Orderer *o, Value node) {
  Operands operands = node_operands(o->s->graph, node);
  const Opcode *opcode = node_opcode(o->s, node);
  uint32_t base = o->stack.count;
  for (uint32_t i = operands.count; i--;) {
    Value operand = operands.at[i];
    const Item *item = item_of(o, operand);
    if (!is_pending(o, item) || operand_is_remade(o->s, opcode, i, operand)) continue;
    if (opcode && i == opcode->flags_in && can_run_again(o, operand)) continue;
    push(o, value_node(o->s->graph, operand), false);
    Demand *at = &vec_last(&o->stack), pushed = *at;
    for (; operands.count <= FEW_OPERANDS && at > o->stack.at + base &&
           item_of(o, at[-1].node)->height > item->height;
         at--)
      *at = at[-1];
    *at = pushed;
  }
}

static Value *flags_in_register(Orderer *o, Reg reg) {
  vec_each(live, &o->flags)
    if (live->reg == reg) return &live->value;
  vec_push(o->s->code->pool, &o->flags, (LiveFlags){reg});
  return &vec_last(&o->flags).value;
}

/* Returns the node that must run first to write the flags that this one reads, or 0. */
static Value supply_flags(Orderer *o, Value node) {
  const Opcode *opcode = node_opcode(o->s, node);
  if (!opcode || opcode->flags_in == NO_OPERAND) return 0;
  Value flags = node_operand(o->s->graph, node, opcode->flags_in);
  Reg reg = in_rule(opcode, opcode->flags_in)->fixed;
  Value *live = flags_in_register(o, reg);
  if (*live == flags || value_op(o->s->graph, flags) == OP_REGISTER) return 0;
  Value writer = value_node(o->s->graph, flags);
  if (can_run_again(o, flags)) {
    const Opcode *writes = node_opcode(o->s, writer);
    if (writes->rules[writes->first_out + writes->flags_out].fixed == reg) return writer;
    code_fail(o->s->code, node, "this reads flags that were written to another register");
  }
  o->s->node = code_origin(o->s->code, node);
  TASK(o->s, TASK_COPY, arg_written(arg_register(reg)), value_register(o->s, flags));
  *live = flags;
  return 0;
}

static void run(Orderer *o, Value node) {
  Scheduler *s = o->s;
  Item *item = &s->items.at[node];
  uint32_t first = s->code->insts.count;
  bool is_first_run = item->block == o->block && !item->is_done;
  translate_node(s, node, is_first_run);
  item->is_done |= is_first_run;
  vec_each(live, &o->flags)
    for (uint32_t i = first; live->value && i < s->code->insts.count; i++)
      if (units_overlap(inst_writes(s->code, &s->code->insts.at[i]),
                        register_units(s->machine, live->reg)))
        live->value = 0;
  const Opcode *opcode = node_opcode(s, node);
  if (opcode && opcode->flags_out != NO_OPERAND)
    *flags_in_register(o, opcode->rules[opcode->first_out + opcode->flags_out].fixed) =
        node + opcode->flags_out;
}

/* A node that is wanted for its value lets the reader of its flags ask first, so that the two end
 * up next to each other. */
static bool yields_to_flags_user(Orderer *o, Item *item) {
  if (!item->flags_user || item->has_yielded) return false;
  item->has_yielded = true;
  const Item *user = &o->s->items.at[item->flags_user];
  if (!is_pending(o, user) || !user->has_value_use || user->ready > o->effects_done) return false;
  push(o, item->flags_user, false);
  return true;
}

static void demand(Orderer *o, Value root) {
  push(o, root, false);
  while (o->stack.count) {
    Demand top = vec_last(&o->stack);
    Item *item = &o->s->items.at[top.node];
    if (item->is_done && !top.for_flags) {
      o->stack.count--;
    } else if (top.phase == WANTS_OPERANDS) {
      if (!top.for_flags && item->floats && yields_to_flags_user(o, item)) continue;
      vec_last(&o->stack).phase = WANTS_FLAGS;
      push_operands(o, top.node);
    } else {
      Value writer = supply_flags(o, top.node);
      if (writer) {
        push(o, writer, true);
        continue;
      }
      o->stack.count--;
      run(o, top.node);
    }
  }
}

/* Finds when each pure node can run, and which had better run at once. */
static void survey(Orderer *o, const CodeBlock *block) {
  Scheduler *s = o->s;
  o->eager.count = 0;
  vec_extend(s->code->pool, &o->eager, block->effects.count + 1);
  for (uint32_t i = 0; i < block->effects.count; i++) {
    s->items.at[block->effects.at[i]].ready = i + 1;
    s->items.at[block->effects.at[i]].is_eager = true;
  }
  for (Value node = s->first_pure[o->block]; node; node = s->items.at[node].next) {
    Item *item = &s->items.at[node];
    Operands operands = node_operands(s->graph, node);
    for (uint32_t i = 0; i < operands.count; i++) {
      const Item *operand = item_of(o, operands.at[i]);
      if (operand->block != o->block) continue;
      item->ready = MAX(item->ready, operand->ready);
      item->height = MAX(item->height, operand->height + 1);
      item->is_eager |= operand->is_eager && !operand->escapes && operand->use_count <= FEW_USES;
    }
    const Opcode *opcode = node_opcode(s, node);
    if (!item->is_eager || opcode->flags_out != NO_OPERAND) continue;
    item->next_eager = o->eager.at[item->ready];
    o->eager.at[item->ready] = node;
  }
}

/* Whether the node may make a parameter's next value from its present one. Such a node runs last,
 * so that the two can share a register. */
static bool updates_param(const Scheduler *s, Value node) {
  Operands operands = node_operands(s->graph, node);
  bool reads_param = false;
  for (uint32_t i = 0; i < operands.count; i++) {
    if (value_op(s->graph, operands.at[i]) == OP_PARAM)
      reads_param = true;
    else if (s->items.at[operands.at[i]].block == s->items.at[node].block)
      return false;
  }
  return reads_param;
}

/* The pure node that writes the flags of a branch, or 0. */
static Value comparison_of(const Orderer *o, Value branch) {
  const Opcode *opcode = node_opcode(o->s, branch);
  if (!opcode || opcode->flags_in == NO_OPERAND) return 0;
  Value flags = node_operand(o->s->graph, branch, opcode->flags_in);
  return can_run_again(o, flags) ? value_node(o->s->graph, flags) : 0;
}

static bool reads(const Graph *graph, Value user, Value value) {
  Operands operands = node_operands(graph, user);
  for (uint32_t i = 0; i < operands.count; i++)
    if (operands.at[i] == value) return true;
  return false;
}

/* Runs the pure nodes that only the branches and later blocks need. A comparison comes before the
 * updates of parameters, but right after the one that it reads. */
static void flush(Orderer *o, Value branch) {
  Scheduler *s = o->s;
  Value comparison = comparison_of(o, branch);
  bool reads_update = false;
  for (int round = 0; round < 3; round++) {
    if (round == 2 && is_pending(o, &s->items.at[comparison]) && !reads_update)
      demand(o, comparison);
    for (Value node = s->first_pure[o->block]; node; node = s->items.at[node].next) {
      const Item *item = &s->items.at[node];
      if (item->is_done || !item->has_value_use) continue;
      if (!updates_param(s, node) ? round || item->escapes : round == 2) {
        if (round < 2 || !reads(s->graph, comparison, node)) demand(o, node);
      } else {
        reads_update |= round == 1 && reads(s->graph, comparison, node);
      }
    }
  }
}

static bool is_branch(const Scheduler *s, Value effect) {
  return value_op(s->graph, effect) == OP_EDGE ||
         value_op_info(s->graph, effect)->properties & (OP_BRANCHES | OP_ENDS_BLOCK);
}

static bool ends_in_tail_call(Orderer *o, const ValueList *effects, uint32_t index) {
  Value call = effects->at[index];
  if (value_op(o->s->graph, call) != OP_CALL || index + 2 != effects->count) return false;
  Operands operands = node_operands(o->s->graph, call);
  for (uint32_t i = 0; i < operands.count; i++)
    if (is_pending(o, item_of(o, operands.at[i])) && !o->s->items.at[operands.at[i]].is_cheap)
      demand(o, value_node(o->s->graph, operands.at[i]));
  return translate_tail_call(o->s, call, effects->at[index + 1]);
}

static void drop_successor(Code *code, uint32_t index) {
  IdList *successors = &code->blocks.at[index].successors;
  if (!successors->count) return;
  IdList *from = &code->blocks.at[vec_pop(successors)].predecessors;
  uint32_t at = from->count;
  while (from->at[--at] != index) continue;
  from->at[at] = vec_pop(from);
}

static void order_block(Orderer *o) {
  Code *code = o->s->code;
  const CodeBlock *block = &code->blocks.at[o->block];
  bool is_flushed = false;
  o->flags.count = 0;
  survey(o, block);
  for (uint32_t i = 0; i < block->effects.count; i++) {
    o->effects_done = i;
    for (Value node = o->eager.at[i]; node; node = o->s->items.at[node].next_eager) demand(o, node);
    if (ends_in_tail_call(o, &block->effects, i)) {
      drop_successor(code, o->block);
      return;
    }
    if (!is_flushed && is_branch(o->s, block->effects.at[i])) {
      flush(o, block->effects.at[i]);
      is_flushed = true;
    }
    demand(o, block->effects.at[i]);
  }
}

void schedule(Code *code) {
  Scheduler scheduler = {code, code->machine, &code->graph};
  Orderer orderer = {&scheduler};
  place_nodes(&scheduler);
  vec_reserve(code->pool, &code->insts, code->function->graph.nodes.count + code->blocks.count);
  translate_entry(&scheduler);
  for (; orderer.block < code->blocks.count; orderer.block++) {
    code->blocks.at[orderer.block].first = orderer.block ? code->insts.count : 0;
    order_block(&orderer);
    code->blocks.at[orderer.block].end = code->insts.count;
  }
  vec_release(code->pool, &scheduler.items);
}
