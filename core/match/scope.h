/* A loaded rule set, and the names that each of its files can see. */
#ifndef RW_MATCH_SCOPE_H
#define RW_MATCH_SCOPE_H

#include "match/automaton.h"
#include "match/code.h"
#include "match/host.h"

/* One rule file. Files are numbered in the order of loading, each after those it includes. */
typedef struct Scope {
  uint32_t number;
  const Datum *table;
  const bool *sees; /* by number, up to its own */
  bool is_generic;  /* that of the generic meanings, which a host's operators must not change */
} Scope;

/* A body of a fragment, or an alternative of a complex pattern. */
typedef struct Alternative {
  const Datum *record, *result; /* of a complex pattern only */
  const Syntax *pattern;
} Alternative;

typedef struct Body {
  SyntaxList parameters;
  VEC(Alternative) alternatives;
  const Code *code;
  bool is_compiling;
} Body;

typedef struct Feature {
  Symbol name;
  bool by_default;
} Feature;

typedef struct Parsed {
  const Datum *string;
  Grammar grammar;
  SyntaxList trees;
} Parsed;

struct RuleSet {
  Host *host;
  VEC(Scope *) scopes;
  VEC(const Definition *) definitions;
  Map definitions_by_name; /* the newest; older ones hang on it */
  const Datum *meanings;   /* of the generic operators */
  Map syntax_by_string;    /* each a Parsed */
  TokenList tokens;
  Map token_ranges; /* by text and grammar: the start and the count of its tokens */
  VEC(const Definition *) classes;
  VEC(Alias) aliases;
  VEC(Feature) features;
  Map features_by_name, chosen_features;
  Symbol feature_overrides; /* the user's, as "+a,-b" */
  VEC(const Builtin *) host_builtins;
  VEC(Rule *) rules;
  Map templates; /* see match/expression.h */
  Map patterns;  /* see match/search.c */
  Automaton automata[STAGE_COUNT];
  uint32_t most_terms, most_types; /* of any form */
  bool is_loaded;
  bool accepts_unknown; /* in expressions, unknown operators and types declare themselves */
};

/* Returns the engine's rule set, which starts with the built-in definitions alone. */
RuleSet *rules_of(Engine *engine);

/* One file to load: its table, and the numbers of the earlier files that it includes. */
typedef struct RuleFile {
  const Datum *table;
  IdList includes;
} RuleFile;

/* Loads the files, of which every one includes the first. `meanings` gives the generic operators'.
 * After a failure the engine is only good for releasing. */
void rules_load(Engine *engine, Host *host, const RuleFile *files, uint32_t count,
                const Datum *meanings);

/* Must come before reading rules that no automaton has found, or operators not looked up. */
static inline void rules_complete(Engine *engine) {
  Host *host = engine->rules->host;
  if (host && host->complete) host->complete(host);
}

void rules_declare_feature(Engine *engine, Symbol name, bool by_default);
/* Takes "+a,-b". Fails if the rules have no such feature. */
void rules_override_features(Engine *engine, const char *overrides);

/* Adds a definition to the file being loaded. `record` says where, if the name is taken. */
Definition *scope_define(Engine *engine, DefinitionKind kind, Symbol name, const Datum *record);
/* Makes an operator that no file declares visible to all. */
void scope_define_op(Engine *engine, const Op *op);
/* The scope of the last file, which is that of inputs; NULL if none is loaded. */
const Scope *rules_top_scope(const RuleSet *rules);
const Definition *scope_find(const Engine *engine, const Scope *scope, Symbol name);
/* The same, but an instruction may be left unfinished; see Op.deferred. */
const Definition *scope_peek(const Engine *engine, const Scope *scope, Symbol name);
/* Fails, suggesting the nearest name. */
_Noreturn void scope_fail_unknown(Engine *engine, const Scope *scope, const Syntax *word);

/* The patterns in a string, which is parsed once. */
SyntaxList rules_parse(Engine *engine, const Datum *string, Grammar grammar);
/* The same, failing unless there is exactly one. */
const Syntax *rules_parse_one(Engine *engine, const Datum *string, Grammar grammar);

/* A definition's items without its name, which comes first if it stands in a list. */
const Datum *definition_item(const Definition *definition, uint32_t index);
/* The body of a fragment or a complex pattern, parsed when first needed. */
const Body *definition_body(Engine *engine, const Definition *definition);

#endif
