/* Runs two builds of the same functions on edge and random operands, and prints where they differ.
 * operators_spec.lua writes the functions and the table of them. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 32, OPERANDS = 3, ROUNDS = 1500 };

typedef struct Operand {
  _Alignas(8) unsigned char bytes[BYTES];
} Operand;

typedef void Function(Operand *out, Operand *in);

typedef struct Case {
  const char *name;
  Function *ours, *theirs;
  int bits, is_float; /* of the operands */
} Case;

extern const Case cases[];
extern const int case_count;

static uint32_t next(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*seed >> 33);
}

/* Runs of zeros, ones and noise, which change at the ends of the type, of its words, or anywhere.
 */
static void make_integer(Operand *operand, int bits, uint64_t *seed) {
  int places[] = {0, 1, 3, 8, 31, 32, bits / 2, bits - 1, (int)(next(seed) % (unsigned)bits)};
  int change = places[next(seed) % (sizeof places / sizeof *places)];
  uint32_t fills[] = {next(seed) % 3, next(seed) % 3};
  for (int bit = 0; bit < 8 * BYTES; bit++) {
    uint32_t fill = fills[bit >= change];
    operand->bytes[bit / 8] |= (fill == 2 ? next(seed) & 1 : fill) << bit % 8;
  }
}

static void make_float(Operand *operand, int bits, uint64_t *seed) {
  static const double edges[] = {0,   1,      0.5,    1.5,    2.5,    3,    1e-40,    1e-310,
                                 255, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e30, INFINITY, NAN};
  double value = next(seed) % 4 ? edges[next(seed) % (sizeof edges / sizeof *edges)]
                                : ldexp(next(seed), (int)(next(seed) % 80) - 40);
  if (next(seed) % 2) value = -value;
  float single = (float)value;
  memcpy(operand->bytes, bits == 32 ? (void *)&single : (void *)&value, (size_t)bits / 8);
}

static void print(const char *label, const Operand *operand) {
  printf("\n  %-6s ", label);
  for (int i = BYTES - 1; i >= 0; i--) printf("%02x", operand->bytes[i]);
}

/* The operands are compared too, since a function may write them. */
static int agree(const Case *c, const Operand *in) {
  Operand ours[1 + OPERANDS] = {0};
  Operand theirs[1 + OPERANDS];
  memcpy(ours + 1, in, OPERANDS * sizeof *in);
  memcpy(theirs, ours, sizeof ours);
  c->ours(ours, ours + 1);
  c->theirs(theirs, theirs + 1);
  if (!memcmp(ours, theirs, sizeof ours)) return 1;
  printf("%s differs", c->name);
  for (int i = 0; i < OPERANDS; i++) print("in", &in[i]);
  for (int i = 0; i < 2; i++) print("ours", &ours[i]), print("theirs", &theirs[i]);
  printf("\n");
  return 0;
}

int main(void) {
  enum { POOL = 200 };
  static Operand pool[POOL];
  uint64_t seed = 1;
  for (const Case *c = cases; c < cases + case_count; c++) {
    if (c == cases || c->bits != c[-1].bits || c->is_float != c[-1].is_float) {
      memset(pool, 0, sizeof pool);
      for (int i = 0; i < POOL; i++)
        (c->is_float ? make_float : make_integer)(&pool[i], c->bits, &seed);
    }
    for (int round = 0; round < ROUNDS; round++) {
      Operand in[OPERANDS];
      for (int i = 0; i < OPERANDS; i++) in[i] = pool[next(&seed) % POOL];
      if (round % 8 == 0) in[1] = in[0];
      if (!agree(c, in)) break;
    }
  }
  printf("%d compared\n", case_count);
  return 0;
}
