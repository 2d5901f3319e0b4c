/* The operations recurse once for each level. */
#include "verify/bdd.h"

#include "base/map.h"

enum { FIRST_SIZE = 1024, CONSTRAINING = UINT32_MAX };

/* A recent result, of bit_select or of bit_constrain. */
typedef struct Memo {
  Bit a, b, c, result;
} Memo;

static uint32_t slot(const Diagrams *diagrams, uint32_t a, uint32_t b, uint32_t c) {
  return hash_mix(hash_mix(0, (uint64_t)a << 32 | b), c) & (diagrams->size - 1);
}

static void file(Diagrams *diagrams, Bit bit) {
  Decision *node = &diagrams->nodes.at[bit];
  Bit *bucket = &diagrams->buckets[slot(diagrams, node->level, node->low, node->high)];
  node->next = *bucket;
  *bucket = bit;
}

static void resize(Diagrams *diagrams, uint32_t size) {
  pool_release(diagrams->pool, diagrams->buckets, diagrams->size * sizeof(Bit));
  pool_release(diagrams->pool, diagrams->memos, diagrams->size * sizeof(Memo));
  diagrams->size = size;
  diagrams->buckets = NEW_ARRAY(diagrams->pool, Bit, size);
  diagrams->memos = NEW_ARRAY(diagrams->pool, Memo, size);
  for (Bit bit = BIT_TRUE + 1; bit < diagrams->nodes.count; bit++) file(diagrams, bit);
}

Diagrams diagrams_new(Pool *pool, uint64_t work) {
  Diagrams diagrams = {pool, .work_left = work};
  for (Bit bit = BIT_FALSE; bit <= BIT_TRUE; bit++)
    vec_push(pool, &diagrams.nodes, (Decision){UINT32_MAX, bit, bit});
  resize(&diagrams, FIRST_SIZE);
  return diagrams;
}

static Bit decide(Diagrams *diagrams, uint32_t level, Bit low, Bit high) {
  if (low == high) return low;
  const Decision *nodes = diagrams->nodes.at;
  for (Bit bit = diagrams->buckets[slot(diagrams, level, low, high)]; bit; bit = nodes[bit].next)
    if (nodes[bit].level == level && nodes[bit].low == low && nodes[bit].high == high) return bit;
  if (diagrams->nodes.count == diagrams->size) resize(diagrams, 4 * diagrams->size);
  vec_push(diagrams->pool, &diagrams->nodes, (Decision){level, low, high});
  file(diagrams, diagrams->nodes.count - 1);
  return diagrams->nodes.count - 1;
}

Bit bit_variable(Diagrams *diagrams, uint32_t level) {
  return decide(diagrams, level, BIT_FALSE, BIT_TRUE);
}

static uint32_t level_of(const Diagrams *diagrams, Bit bit) {
  return diagrams->nodes.at[bit].level;
}

static Bit branch(const Diagrams *diagrams, Bit bit, uint32_t level, bool is_high) {
  const Decision *node = &diagrams->nodes.at[bit];
  return node->level != level ? bit : is_high ? node->high : node->low;
}

/* Returns whether there is no need, or no leave, to work the result out. */
static bool recall(Diagrams *diagrams, Memo *memo) {
  Memo found = diagrams->memos[slot(diagrams, memo->a, memo->b, memo->c)];
  memo->result = found.result;
  if (found.a == memo->a && found.b == memo->b && found.c == memo->c) return true;
  diagrams->is_exhausted |= !diagrams->work_left--;
  return diagrams->is_exhausted;
}

static Bit remember(Diagrams *diagrams, Memo memo, Bit result) {
  memo.result = result;
  diagrams->memos[slot(diagrams, memo.a, memo.b, memo.c)] = memo;
  return result;
}

Bit bit_select(Diagrams *diagrams, Bit condition, Bit a, Bit b) {
  if (condition <= BIT_TRUE) return condition ? a : b;
  if (a == condition) a = BIT_TRUE;
  if (b == condition) b = BIT_FALSE;
  if (a == b) return a;
  if (a == BIT_TRUE && b == BIT_FALSE) return condition;
  Memo memo = {condition, a, b};
  if (recall(diagrams, &memo)) return memo.result;
  uint32_t level =
      MIN(level_of(diagrams, condition), MIN(level_of(diagrams, a), level_of(diagrams, b)));
  Bit halves[2];
  for (int i = 0; i < 2; i++)
    halves[i] = bit_select(diagrams, branch(diagrams, condition, level, i),
                           branch(diagrams, a, level, i), branch(diagrams, b, level, i));
  return remember(diagrams, memo, decide(diagrams, level, halves[0], halves[1]));
}

Bit bit_constrain(Diagrams *diagrams, Bit bit, Bit care) {
  if (care == BIT_TRUE || bit <= BIT_TRUE) return bit;
  Memo memo = {bit, care, CONSTRAINING};
  if (recall(diagrams, &memo)) return memo.result;
  uint32_t level = MIN(level_of(diagrams, bit), level_of(diagrams, care));
  Bit cares[] = {branch(diagrams, care, level, false), branch(diagrams, care, level, true)};
  Bit halves[2] = {0};
  for (int i = 0; i < 2; i++)
    if (cares[i]) halves[i] = bit_constrain(diagrams, branch(diagrams, bit, level, i), cares[i]);
  return remember(diagrams, memo,
                  cares[0] && cares[1] ? decide(diagrams, level, halves[0], halves[1])
                                       : halves[cares[1] != BIT_FALSE]);
}
