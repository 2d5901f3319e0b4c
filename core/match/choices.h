/* Enumerates every outcome of a procedure that makes choices, by running it again and again:
 *     do run(choose(&choices, n), ...); while (choices_advance(&choices));
 * The first run takes the first option everywhere. */
#ifndef RW_MATCH_CHOICES_H
#define RW_MATCH_CHOICES_H

#include "base/vec.h"

typedef struct Choice {
  uint32_t taken, count;
} Choice;

typedef struct Choices {
  Pool *pool;
  VEC(Choice) made;
  uint32_t next;
} Choices;

static inline uint32_t choose(Choices *choices, uint32_t count) {
  if (count <= 1) return 0;
  if (choices->next == choices->made.count)
    vec_push(choices->pool, &choices->made, (Choice){0, count});
  return choices->made.at[choices->next++].taken;
}

/* Returns false when every outcome has been seen. A run that stopped early skips all the outcomes
 * that begin with its choices. */
static inline bool choices_advance(Choices *choices) {
  choices->made.count = choices->next;
  choices->next = 0;
  for (; choices->made.count; choices->made.count--) {
    Choice *last = &vec_last(&choices->made);
    if (++last->taken < last->count) return true;
  }
  return false;
}

#endif
