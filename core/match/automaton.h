/* The decision automaton of one stage.
 *
 * It is a trie over the variants' structural tests, entered through a table indexed by the root's
 * operator. No rule is duplicated, so its size is linear, and rule order plays no part in it: a run
 * yields every variant whose structure fits, and those are then tried by rank. */
#ifndef RW_MATCH_AUTOMATON_H
#define RW_MATCH_AUTOMATON_H

#include "match/rule.h"

/* What a step switches on. All but the last two look at the step's subject. */
typedef enum Question {
  ASK_OP,
  ASK_INTEGER, /* of a leaf or a result stub; a wide constant has none */
  ASK_OPERAND_COUNT,
  ASK_HAS_OPERANDS, /* whether it has at least `argument` */
  ASK_RESULT_COUNT,
  ASK_ATTRIBUTE, /* the Attr at `argument` */
  ASK_HAS_FLAGS, /* whether it has all of `argument` */
  ASK_TYPE,      /* of result `argument` */
  ASK_SAME,      /* whether it is the value at place `argument` */
  ASK_NOTHING,   /* yields the variants that `first` and `count` give in `accepted` */
} Question;

/* A position below the root. Place 0 is the root; each has a register while the automaton runs. */
typedef struct Position {
  uint32_t parent;
  uint16_t operand;
  bool is_attribute;
} Position;

typedef struct Step {
  Question question : 8;
  Position position;
  uint32_t place, argument;
  /* In `cases`: a hash table, whose size is a power of two. A free entry leads to `next`. */
  uint32_t first, count;
  uint64_t multiplier;
  uint32_t probes; /* how far past its home an answer may lie */
  uint32_t next;   /* the step after it, and after all that it leads to; 0 ends the run */
} Step;

typedef struct Case {
  int64_t answer;
  uint32_t step;
} Case;

typedef VEC(Case) CaseList;

static inline uint32_t step_home(const Step *step, int64_t answer) {
  return (uint32_t)((uint64_t)answer * step->multiplier >> 40) & (step->count - 1);
}

enum { FIRST_OPERAND = 1, SECOND_OPERAND = 2 }; /* places */
enum { SHORTCUT_BITS = 10, SHORTCUT_SPANS = 3 };

/* What is left of a run once the operators of the root and of its first two operands are known, and
 * whether those operands are equal. Often that is nothing. */
typedef struct Shortcut {
  uint64_t key;
  struct {
    uint32_t first, end;
  } spans[SHORTCUT_SPANS]; /* of steps; those not needed are zero */
} Shortcut;

typedef struct Automaton {
  VariantList variants; /* by rank */
  IdList entries;       /* by the root's operator: its first step, or 0 */
  VEC(Step) steps;
  CaseList cases;
  IdList accepted; /* ranks */
  VEC(Position) places;
  Shortcut *shortcuts;           /* a cache, by hash, that runs fill */
  bool counts_uses, has_effects; /* as some form does */
  /* An exported automaton has this in place of steps and places, and a variant has no `form` until
   * it has been found; see rules_complete. */
  uint32_t (*run)(const struct Automaton *self, const Graph *graph, Value root, uint32_t *ranks);
} Automaton;

/* What decides between two variants of one stage, and how: `order` is negative if `a` is first. */
typedef struct Precedence {
  enum { BY_PRIORITY, BY_COMPLEXITY, BY_COST, BY_FILE, BY_SIZE, BY_VARIANT, BY_POSITION } key;
  int order;
} Precedence;

Precedence variant_precedence(const Variant *a, const Variant *b);

/* Ranks the variants of the stage's rules, and builds the automaton over them. */
void automaton_build(Engine *engine, Stage stage);

/* The cases that the step has, by ascending answer. */
CaseList step_cases(const Automaton *automaton, const Step *step, Pool *pool);

static inline uint32_t automaton_entry(const Automaton *automaton, OpId op) {
  return op < automaton->entries.count ? automaton->entries.at[op] : 0;
}

/* The two parts of automaton_run that are not in line. */
void automaton_fill_shortcut(const Automaton *automaton, const Graph *graph, const Value *registers,
                             Shortcut *shortcut);
uint32_t automaton_finish_run(const Automaton *automaton, const Graph *graph,
                              const Shortcut *shortcut, Value *registers, uint32_t *ranks);

/* Writes the ranks of the variants whose structure fits `root`, ascending, and returns how many.
 * `registers` has room for every place, and `ranks` for every variant. */
static inline uint32_t automaton_run(const Automaton *automaton, const Graph *graph, Value root,
                                     Value *registers, uint32_t *ranks) {
  const Node *node = graph_at(graph, root);
  if (!automaton_entry(automaton, node->op)) return 0;
  if (automaton->run) return automaton->run(automaton, graph, root, ranks);
  Operands operands = node_operands(graph, root);
  Value first = operands.at[0];
  Value second = node->op == OP_RESULT || !operands.count ? 0 : operands.at[1];
  uint64_t key = (uint64_t)node->op << 33 | (uint64_t)value_op(graph, first) << 17 |
                 (uint64_t)value_op(graph, second) << 1 | (first == second);
  Shortcut *shortcut = &automaton->shortcuts[key * 0x9e3779b97f4a7c15U >> (64 - SHORTCUT_BITS)];
  if (shortcut->key == key && !shortcut->spans[0].first) return 0;
  registers[0] = root;
  registers[FIRST_OPERAND] = first;
  registers[SECOND_OPERAND] = second;
  if (shortcut->key != key) {
    *shortcut = (Shortcut){key};
    automaton_fill_shortcut(automaton, graph, registers, shortcut);
  }
  return automaton_finish_run(automaton, graph, shortcut, registers, ranks);
}

#endif
