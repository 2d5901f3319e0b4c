/* Modules: functions, each one graph with its blocks, and global data. */
#ifndef RW_DAG_MODULE_H
#define RW_DAG_MODULE_H

#include "dag/graph.h"
#include "rewrite.h"

typedef enum Stage { STAGE_READ, STAGE_COMBINE, STAGE_LOWER, STAGE_SELECT, STAGE_COUNT } Stage;

const char *stage_name(Stage stage);

typedef struct Block {
  Symbol name;       /* a comment for people, or 0 */
  Symbol label;      /* the global symbol by which its address is taken, or 0 */
  ValueList params;  /* OP_PARAM leaves, which edges fill; they take the place of phis */
  ValueList effects; /* in the order in which they run; the last has OP_ENDS_BLOCK */
} Block;

typedef struct StackSlot {
  uint64_t size;
  uint32_t align;
} StackSlot;

typedef struct rw_function {
  struct Global *global;
  struct rw_graph *module;
  Graph graph;
  Attr signature;  /* argument N is the leaf arg<N> */
  Symbol features; /* the input's own, as "+a,-b" */
  VEC(StackSlot) slots;
  VEC(Block) blocks; /* by id */
  /* The ids of the blocks that can be reached, each after its dominators. The first is the entry,
   * which has no parameters and no predecessors. */
  IdList order;
  bool uses_unknown; /* only part of the function was read, so no value is known to have one use */
  uint32_t generation; /* counts the compactions, each of which renumbers the values */

  bool is_open;                        /* a host is building it */
  VEC(Parameter) new_arguments;        /* that the host has made */
  bool is_being_matched, takes_result; /* a host's condition, or its result function, is running */
} Function;

typedef enum Linkage {
  LINKAGE_EXTERNAL,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE, /* internal, and in no symbol table */
  LINKAGE_WEAK,
  LINKAGE_COMMON,
} Linkage;

typedef enum Visibility { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } Visibility;

typedef enum ThreadModel {
  THREAD_SHARED,
  THREAD_GENERAL_DYNAMIC,
  THREAD_LOCAL_DYNAMIC,
  THREAD_INITIAL_EXEC,
  THREAD_LOCAL_EXEC,
} ThreadModel;

typedef enum GlobalKind {
  GLOBAL_DECLARATION,
  GLOBAL_FUNCTION,
  GLOBAL_DATA,
  GLOBAL_ALIAS,
} GlobalKind;

/* A run of initial data: `size` bytes, or an integer of that size that holds an address. */
typedef struct DataPiece {
  uint64_t offset, size;
  const uint8_t *bytes; /* NULL for an address */
  Symbol symbol, minus; /* symbol - minus + addend; `minus` may be 0 */
  int64_t addend;
} DataPiece;

typedef struct Global {
  Symbol name, section;
  GlobalKind kind;
  Linkage linkage;
  Visibility visibility;
  ThreadModel thread_model;
  bool is_constant;
  bool is_local; /* it is in the same executable or library as this module */
  uint32_t align;

  Function *function;
  uint64_t size;
  VEC(DataPiece) pieces; /* ascending and disjoint; what they leave out is zero */
  Symbol aliasee;
  int64_t alias_offset;
} Global;

typedef struct Initializer {
  Symbol function;
  uint32_t priority;
  bool at_exit;
} Initializer;

/* One rewrite in the making of a node. When a run annotates, the `lines` entry of a node that a
 * rule made is DESCENT_MARK plus the number of its descent. */
typedef struct Descent {
  Symbol rule;     /* its name and place, fit to stand in a comment */
  uint32_t parent; /* a `lines` entry */
  uint32_t line;
} Descent;

#define DESCENT_MARK (UINT32_C(1) << 31)

/* Users know a module as a graph. */
typedef struct rw_graph {
  Engine *engine;
  Pool *pool;
  Stage stage;   /* the last that it has been through */
  Source source; /* what Graph.lines refers to; it has no bytes if the input was not text */

  Symbol triple; /* 0 if the input did not say */
  Type pointer_type;
  bool big_endian;
  bool position_independent;
  Symbol assembly; /* module-level inline assembly */

  VEC(Global *) globals; /* a symbol that is not among them is external */
  Map globals_by_name;
  VEC(Function *) functions;
  VEC(Initializer) initializers;

  struct History *history; /* NULL unless it is being recorded; see picture/history.h */
  rw_stats stats;
  rw_explanation explanation;
  VEC(Descent) descents;
  bool is_busy;   /* rules are being applied to it */
  bool is_broken; /* that failed, and left it half done */
} Module;

/* Returns an empty module in a scratch pool of its own. */
Module *module_new(Engine *engine);
Module *module_copy(const Module *original);
Global *module_find(const Module *module, Symbol name);
/* Returns the global of that name, adding it as an external declaration if it is new. */
Global *module_declare(Module *module, Symbol name);
/* Makes a declaration a function with no blocks. */
Function *module_define_function(Module *module, Global *global);

/* Returns the id of a new, empty block, which is also appended to `order`. */
uint32_t function_add_block(Function *function);
Value function_add_param(Function *function, uint32_t block, Type type);
void function_add_effect(Function *function, uint32_t block, Value effect);

/* `forward`, where these take one, maps a value to its replacement, which may have one too, or to
 * 0. It has an entry for every id, or is NULL. A replacement may be younger than its users. */

/* Lists the live nodes in an order that depends on the function's structure alone: for each block
 * its parameters, then each effect after those of its operands that are not yet listed. */
ValueList function_postorder(const Function *function, const Value *forward, Pool *pool);
/* Rebuilds the graph from the live nodes, in that order, with the replacements made. The blocks
 * must list the effects and parameters that are to stay, not ones that were replaced. */
void function_compact(Function *function, const Value *forward);
/* The same, returning in `scratch` the new id for each old one that stays, and 0 for the others. */
const Value *function_compact_in(Function *function, const Value *forward, Pool *scratch);
/* Fills `uses`, zeroed and with an entry for every id, with how many operands of live nodes each
 * value is. An effect that is not essential is live only if it is used. */
void function_count_uses(const Function *function, uint32_t *uses);

/* The line of the input that the node came from, or 0. */
uint32_t node_line(const Function *function, Value node);
/* If rules made the node and that was noted, adds them between the two texts, the latest first. */
void write_lineage(Text *out, const Function *function, Value node, const char *before,
                   const char *after);

/* Fails with a message about a node, pointing at the line that it came from. `notes` follow. */
_Noreturn void fail_at_node(const Function *function, Value value, const char *message,
                            const char *notes);

#endif
