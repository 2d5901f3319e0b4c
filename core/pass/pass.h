/* The passes. pass/pipeline.c puts them in order. */
#ifndef RW_PASS_PASS_H
#define RW_PASS_PASS_H

#include "dag/module.h"

/* Removes constant branches, unreachable and empty blocks, and parameters that are dead or always
 * get the same value. Returns whether it changed anything that rules could see. */
bool simplify_flow(Function *function);

/* Turns every `switch` into comparisons and, if `use_tables`, `br_table`s. Afterwards no edge of
 * those, or of a `brind`, carries values. */
void expand_switches(Function *function, bool use_tables);
/* The part of expand_switches that concerns `brind`. */
void unload_indirect_edges(Function *function);

/* Turns each branch on an `and` or `or` of truth values, or a `select` that acts as one, into a
 * branch on each. */
void split_branches(Function *function);

/* Gives legal types to arguments, parameters, edges, calls and returns, and makes vectors that are
 * not legal scalar. Each old value is rebuilt from its pieces with `trunc`, `build_pair` and
 * `bitcast`, and taken apart with the extensions and `extract_element`. The `lower` rules then push
 * those through the other operators until they cancel. Returns whether a boundary changed: rules
 * may make calls with illegal types, so this runs again after them until it returns false. */
bool legalize_types(Function *function);

/* Replaces addresses that are computed from a loop's counter by pointers that step along, and makes
 * a counter that then only ends the loop count to zero. Returns whether it changed anything. */
bool reduce_strength(Function *function);

/* Lets loads and stores update their base, where the `select` rules have a form that does. */
void form_indexed_accesses(Function *function);

/* One application of the rules to a module. */
typedef struct Application {
  rw_options options;
  uint64_t rewrites[STAGE_COUNT];
  struct Watch *watch; /* pass/watch.h; NULL unless a rule is to be explained */
} Application;

/* Applies the rules of `combine` or `lower` until nothing changes. Returns whether anything did. */
bool rewrite_to_fixpoint(Function *function, Stage stage, Application *application);

/* Replaces every node that is not final by instructions, and compacts the function. */
void select_instructions(Function *function, Application *application);

/* Takes the module from the stage that it has reached to the one that the options name. */
void run_pipeline(Module *module, const rw_options *options);

#endif
