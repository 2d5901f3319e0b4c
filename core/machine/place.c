/* Global code motion: gives each pure node a block.
 *
 * Users are placed before their operands. A node goes as late as its uses allow, and from there out
 * of loops while that runs it less often. Where separate copies would run less often than one that
 * serves all uses, it is cloned. */
#include <stdlib.h>

#include "machine/schedule.h"

enum { MAX_HOISTED_LOOPS = 32 };

typedef struct Use {
  Value user;
  uint32_t operand, block, next;
} Use;

typedef struct Site {
  uint32_t enter, block; /* where a copy of the node would serve one use */
  uint32_t use;
} Site;

typedef struct Placer {
  Scheduler *s;
  const CodeBlock *blocks;
  VEC(Use) uses;
  VEC(Site) sites;
  uint32_t clones_left;
} Placer;

static Item *item_of(const Placer *p, Value value) {
  return &p->s->items.at[value_node(p->s->graph, value)];
}

/* What a loop passes to its next round is made before the branch that may leave it, so that the
 * branch needs no block of its own. */
static uint32_t block_of_use(const Placer *p, Value user) {
  uint32_t index = p->s->items.at[user].block;
  const CodeBlock *block = &p->blocks[index];
  if (value_op(p->s->graph, user) != OP_EDGE || block->effects.count > 1 || block->loop == index ||
      block->predecessors.count != 1 || block->successors.at[0] != block->loop)
    return index;
  vec_each(other, &p->blocks[block->dominator].successors)
    if (*other != index && loop_holds(p->s->code, block->loop, *other)) return index;
  return block->dominator;
}

static void record_uses(Placer *p, Value user) {
  Scheduler *s = p->s;
  Operands operands = node_operands(s->graph, user);
  const Opcode *opcode = node_opcode(s, user);
  uint32_t block = block_of_use(p, user);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operand_is_remade(s, opcode, i, operands.at[i])) continue;
    Item *item = item_of(p, operands.at[i]);
    if (!item->floats && item->block == NOWHERE) continue;
    vec_push(s->code->pool, &p->uses, (Use){user, i, block, item->first_use});
    item->first_use = p->uses.count - 1;
  }
}

static void pin_effects(Placer *p) {
  Item *items = p->s->items.at;
  for (uint32_t i = 0; i < p->s->code->blocks.count; i++) {
    vec_each(param, &p->blocks[i].params) items[*param].block = items[*param].earliest = i;
    vec_each(effect, &p->blocks[i].effects) items[*effect].block = items[*effect].earliest = i;
  }
}

static void classify(Placer *p, Value node, const uint32_t *use_counts) {
  Scheduler *s = p->s;
  Item *item = &s->items.at[node];
  const Opcode *opcode = node_opcode(s, node);
  OpId op = value_op(s->graph, node);
  if (op == OP_UNDEF || op == OP_POISON) {
    item->floats = item->is_cheap = true;
  } else if (op == OP_ARG) {
    item->block = 0;
  } else if (opcode && !node_is_effect(s->graph, node)) {
    item->floats = true;
    item->is_cheap = opcode->is_constant && opcode->cost <= 1;
  }
  if (!item->floats) return;
  Operands operands = node_operands(s->graph, node);
  uint32_t frees = 0;
  for (uint32_t i = 0; i < operands.count; i++) {
    const Item *operand = item_of(p, operands.at[i]);
    if (p->blocks[operand->earliest].depth > p->blocks[item->earliest].depth)
      item->earliest = operand->earliest;
    if (use_counts[operands.at[i]] == 1)
      frees += operand->floats ? operand->frees : operand->block != NOWHERE;
  }
  item->frees = (uint8_t)MIN(frees, UINT8_MAX);
}

static bool writes_flags(const Placer *p, Value node) {
  const Opcode *opcode = node_opcode(p->s, node);
  return opcode && opcode->flags_out != NO_OPERAND;
}

/* Returns the best block for a node that must dominate `latest`. */
static uint32_t best_block(const Placer *p, Value node, uint32_t latest) {
  const Item *item = &p->s->items.at[node];
  const CodeBlock *earliest = &p->blocks[item->earliest];
  if (writes_flags(p, node)) return latest;
  /* Sinking a node that joins several dying values would keep them all alive. */
  if (item->frees >= 2 && earliest->frequency <= p->blocks[latest].frequency) return item->earliest;
  if (item->frees >= 6 && earliest->loop == p->blocks[latest].loop) return item->earliest;
  uint32_t best = latest, at = latest;
  for (uint32_t i = 0; i < MAX_HOISTED_LOOPS && p->blocks[at].loop != NOWHERE; i++) {
    const CodeBlock *header = &p->blocks[p->blocks[at].loop];
    if (header->depth <= earliest->depth) break;
    at = header->dominator;
    if (p->blocks[at].frequency < p->blocks[best].frequency) best = at;
  }
  return best;
}

/* Notes how a node that has its block is used. */
static void summarize_uses(Placer *p, Value node) {
  Scheduler *s = p->s;
  Item *item = &s->items.at[node];
  const Opcode *own = node_opcode(s, node);
  for (uint32_t i = item->first_use; i; i = p->uses.at[i].next) {
    const Use *use = &p->uses.at[i];
    const Item *user = &s->items.at[use->user];
    const Opcode *opcode = node_opcode(s, use->user);
    bool is_local = user->floats && user->block == item->block;
    bool is_flags = own && node_operand(s->graph, use->user, use->operand) - node == own->flags_out;
    item->use_count++;
    item->escapes |= !is_local;
    if (is_flags && opcode && opcode->flags_in == use->operand) {
      if (is_local) item->flags_user = use->user;
    } else {
      item->has_value_use = true;
      item->saves_flags |= is_flags;
    }
  }
}

static void settle(Placer *p, Value node, uint32_t block) {
  Scheduler *s = p->s;
  s->items.at[node].block = block;
  s->items.at[node].next = s->first_pure[block];
  s->first_pure[block] = node;
  summarize_uses(p, node);
  record_uses(p, node);
}

static int compare_sites(const void *a, const void *b) {
  const Site *x = a, *y = b;
  return x->enter != y->enter ? (x->enter < y->enter ? -1 : 1) : x->use < y->use ? -1 : 1;
}

/* Lists the sites in the order of the dominator tree, each moved up to any that dominates it, and
 * returns how often they run. */
static float gather_sites(Placer *p, Value node, uint32_t *copies) {
  Code *code = p->s->code;
  p->sites.count = 0;
  for (uint32_t i = p->s->items.at[node].first_use; i; i = p->uses.at[i].next) {
    uint32_t block = best_block(p, node, p->uses.at[i].block);
    vec_push(code->pool, &p->sites, (Site){p->blocks[block].enter, block, i});
  }
  qsort(p->sites.at, p->sites.count, sizeof(Site), compare_sites);
  float frequency = 0;
  vec_each(site, &p->sites) {
    if (site > p->sites.at && block_dominates(code, site[-1].block, site->block)) {
      site->block = site[-1].block;
    } else {
      frequency += p->blocks[site->block].frequency;
      ++*copies;
    }
  }
  return frequency;
}

static void clone_for_sites(Placer *p, Value node) {
  Scheduler *s = p->s;
  Item original = s->items.at[node];
  original.first_use = 0;
  s->items.at[node] = original;
  Value copy = node;
  for (uint32_t i = 0; i < p->sites.count; i++) {
    Site site = p->sites.at[i];
    Use *use = &p->uses.at[site.use];
    code_operands(s->code, use->user)[use->operand] += copy - node;
    use->next = s->items.at[copy].first_use;
    s->items.at[copy].first_use = site.use;
    bool is_last = i + 1 == p->sites.count;
    if (!is_last && p->sites.at[i + 1].block == site.block) continue;
    settle(p, copy, site.block);
    if (is_last) break;
    copy = code_clone_node(s->code, node);
    vec_extend(s->code->pool, &s->items, s->graph->nodes.count);
    s->items.at[copy] = original;
  }
}

static void place(Placer *p, Value node) {
  const Item *item = &p->s->items.at[node];
  uint32_t latest = p->uses.at[item->first_use].block;
  for (uint32_t i = item->first_use; i; i = p->uses.at[i].next)
    latest = common_dominator(p->s->code, latest, p->uses.at[i].block);
  bool is_used_there = false;
  for (uint32_t i = item->first_use; i; i = p->uses.at[i].next)
    is_used_there |= p->uses.at[i].block == latest;

  uint32_t block = best_block(p, node, latest), copies = 0;
  const Opcode *opcode = node_opcode(p->s, node);
  if (opcode && !is_used_there) {
    /* Copies of a constant are worth their size even if they only shorten its life. */
    float limit = p->blocks[block].frequency * (opcode->is_constant ? 1.01F : 0.9F);
    if (gather_sites(p, node, &copies) < limit && copies <= p->clones_left) {
      p->clones_left -= copies;
      clone_for_sites(p, node);
      return;
    }
  }
  settle(p, node, block);
}

void place_nodes(Scheduler *s) {
  Code *code = s->code;
  uint32_t own_count = code->function->graph.nodes.count;
  Placer placer = {s, code->blocks.at, .clones_left = 2 * own_count};
  uint32_t *use_counts = NEW_ARRAY(code->pool, uint32_t, own_count);
  function_count_uses(code->function, use_counts);
  vec_reserve(code->pool, &s->items, s->graph->nodes.count + own_count / 8);
  vec_extend(code->pool, &s->items, s->graph->nodes.count);
  vec_each(item, &s->items) item->block = NOWHERE;
  s->first_pure = NEW_ARRAY(code->pool, Value, code->blocks.count);
  vec_reserve(code->pool, &placer.uses, 2 * own_count);
  vec_push(code->pool, &placer.uses, (Use){0});

  pin_effects(&placer);
  for (Value node = 1; node < own_count; node++) classify(&placer, node, use_counts);
  vec_each(block, &code->blocks)
    vec_each(effect, &block->effects) record_uses(&placer, *effect);
  for (Value node = own_count; --node;) {
    if (!s->items.at[node].first_use) continue;
    if (s->items.at[node].floats)
      place(&placer, node);
    else
      summarize_uses(&placer, node);
  }
  vec_release(code->pool, &placer.uses);
}
