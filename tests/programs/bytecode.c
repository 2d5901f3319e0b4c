/* A switch in a loop: a stack machine that counts the steps of Collatz sequences. */
#include "program.h"

enum {
  HALT,
  PUSH,
  GET,
  SET,
  ADD,
  SUB,
  MUL,
  AND,
  SHIFT,
  LESS,
  EQUAL,
  DUP,
  DROP,
  JUMP,
  IF,
  CALL,
  RETURN
};

/* Variable 0 counts down, and variable 1 counts the steps. */
/* clang-format off */
static const int8_t code[] = {
  /*  0 */ GET, 0, CALL, 19, GET, 0, PUSH, 1, SUB, DUP, SET, 0, PUSH, 0, EQUAL, IF, 52, JUMP, 0,
  /* 19 */ DUP, PUSH, 2, LESS, IF, 55,
  /* 25 */ GET, 1, PUSH, 1, ADD, SET, 1,
  /* 32 */ DUP, PUSH, 1, AND, IF, 43,
  /* 38 */ PUSH, 1, SHIFT, JUMP, 19,
  /* 43 */ PUSH, 3, MUL, PUSH, 1, ADD, JUMP, 19, HALT,
  /* 52 */ GET, 1, HALT,
  /* 55 */ DROP, RETURN,
};
/* clang-format on */

int32_t execute(const int8_t *program, int32_t *variables) {
  int32_t stack[32] = {0};
  const int8_t *callers[8] = {0};
  int32_t *top = stack;
  int depth = 0;
  for (const int8_t *next = program;;) {
    switch (*next++) {
    case HALT: return *top;
    case PUSH: *++top = *next++; break;
    case GET: *++top = variables[*next++]; break;
    case SET: variables[*next++] = *top--; break;
    case ADD: top--, top[0] += top[1]; break;
    case SUB: top--, top[0] -= top[1]; break;
    case MUL: top--, top[0] *= top[1]; break;
    case AND: top--, top[0] &= top[1]; break;
    case SHIFT: top--, top[0] >>= top[1]; break;
    case LESS: top--, top[0] = top[0] < top[1]; break;
    case EQUAL: top--, top[0] = top[0] == top[1]; break;
    case DUP: top++, top[0] = top[-1]; break;
    case DROP: top--; break;
    case JUMP: next = program + *next; break;
    case IF: next = *top-- ? program + *next : next + 1; break;
    case CALL: callers[depth++] = next + 1, next = program + *next; break;
    case RETURN: next = callers[--depth]; break;
    default: return -1;
    }
  }
}

int main(void) {
  int32_t variables[2] = {(int32_t)opaque(600), 0};
  int32_t expected = 0;
  for (int32_t start = variables[0]; start; start--)
    for (int32_t n = start; n > 1; expected++) n = n & 1 ? 3 * n + 1 : n / 2;
  int32_t steps = execute(code + opaque(0), variables);
  REQUIRE(steps == expected);
  return finish((uint32_t)steps, 0x00007eff);
}
