/* What the rule compiler and the matcher ask of the language that rules are written in. Each call
 * fails, as the core does, if the host meets an error. */
#ifndef RW_MATCH_HOST_H
#define RW_MATCH_HOST_H

#include "match/rule.h"

typedef enum Grammar { GRAMMAR_PATTERNS, GRAMMAR_CONDITION } Grammar;

/* A node, or if that is 0 an integer. */
typedef struct HostValue {
  Value node;
  int64_t integer;
} HostValue;

struct Match;

typedef struct Host {
  /* Appends the tokens of a string, which for GRAMMAR_PATTERNS may hold any number of patterns. */
  void (*parse)(struct Host *host, const Datum *string, Grammar grammar, Pool *pool,
                TokenList *tokens);
  /* Calls an immediate, which yields 0 or 1, or a transform. */
  int64_t (*apply)(struct Host *host, const Datum *function, int64_t argument, bool is_condition);
  bool (*test)(struct Host *host, const HostFunction *function, struct Match *match);
  /* Calls a result function for `count` values. Returns false if it declines. */
  bool (*make)(struct Host *host, const HostFunction *function, struct Match *match,
               HostValue *values, uint32_t count);

  /* Only exported rules have these. The first adds the rules and the automata in the loader's
   * place, but leaves each rule to be compiled when it is found; the second compiles the rest. */
  void (*supply)(struct Host *host);
  void (*complete)(struct Host *host);
} Host;

#endif
