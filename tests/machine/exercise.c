/* Makes a back end spill, shuffle, call and branch. It needs no header, so any target will do. */
int printf(const char *format, ...);

#define APART __attribute__((noinline))
typedef unsigned long word;

typedef struct Block {
  word cells[21];
} Block;

static volatile word seed = 12345;

APART static word next(void) {
  return seed = seed * 1103515245 + 12345;
}

APART word many_arguments(word a, word b, word c, word d, word e, word f, word g) {
  return a - 2 * b + 3 * c - 5 * d + 7 * e - 11 * f + 13 * g;
}

APART word crowded_loop(unsigned rounds) {
  word a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next();
  word h = next(), i = next(), j = next(), k = next(), l = next(), m = next(), n = next();
  for (unsigned round = 0; round < rounds; round++) {
    word first = a;
    a = b + n, b = c ^ m, c = d - l, d = e, e = f, f = first;
    for (unsigned inner = 0; inner < (round & 7); inner++) g += h >> inner, h ^= i;
    if (a & 64) i += many_arguments(g, f, e, d, c, b, a);
    j += k, k += l, l ^= a, m -= j, n += round;
  }
  return a + b + c + d + e + f + g + h + i + j + k + l + m + n;
}

APART word by_value(word before, Block block, word after) {
  block.cells[before] += after;
  return block.cells[0] + block.cells[3] + block.cells[20];
}

APART word large_frame(unsigned index) {
  volatile word low = 3, cells[1300];
  _Alignas(256) volatile word aligned = 5;
  volatile word address = (word)&aligned;
  cells[1299] = next();
  cells[index] = crowded_loop(index);
  return cells[1299] + cells[index] + low + aligned + address % 256;
}

APART word sized_at_run_time(unsigned count) {
  word total = 0;
  for (unsigned size = 1; size < count; size++) {
    volatile word cells[size];
    for (unsigned i = 0; i < size; i++) cells[i] = many_arguments(i, size, total, 4, 5, 6, 7);
    total += cells[size / 2];
  }
  return total;
}

APART word dispatch(unsigned code, word x) {
  static void *const steps[] = {&&twice, &&again, &&done};
  switch (code) {
  case 0: x += next(); break;
  case 1: x ^= 77; break;
  case 2: return x * x;
  case 3: x = (word)(long)(signed char)x; break;
  case 4: x /= 7; break;
  case 6: x = (unsigned short)x; break;
  default: break;
  }
again:
  goto *steps[x++ % 3];
twice:
  x *= 2;
done:
  return x;
}

#ifdef __SIZEOF_INT128__
APART unsigned __int128 multiply_add(word a, unsigned __int128 sum, word b) {
  return sum + (unsigned __int128)a * b;
}

APART word pairs(void) {
  unsigned __int128 a = 1, b = 2, c = 3, d = next();
  for (int i = 0; i < 9; i++) {
    a = multiply_add(next(), b, (word)c);
    b += d * next();
    c += a;
    d += b + c;
  }
  return (word)(a + b) ^ (word)((c + d) >> 64);
}
#endif

int main(void) {
  word (*volatile indirect)(unsigned) = crowded_loop;
  Block block;
  for (int i = 0; i < 21; i++) block.cells[i] = next();
  printf("%lx %lx\n", indirect(40), by_value(3, block, next()));
  printf("%lx %lx %lx\n", block.cells[3], large_frame(seed % 9), sized_at_run_time(seed % 4 + 5));
  for (unsigned code = 0; code < 8; code++) printf("%lx\n", dispatch(code, next()));
#ifdef __SIZEOF_INT128__
  printf("%lx\n", pairs());
#endif
  return 0;
}
