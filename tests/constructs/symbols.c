/* Data and symbols: initialisers, constructors, aliases, weak and common symbols, and sections. */
#include <stdlib.h>
#include <wchar.h>

#include "show.h"

typedef struct Record {
  char tag;
  const char *text;
  int (*function)(int);
  const struct Record *next;
  float single;
  long long wide;
  union {
    double real;
    short halves[3];
  };
} Record;

int table[40000] = {[1] = -1, [39999] = 7};
int *const inside = &table[39999];
char *before = (char *)table - 3;
const Record records[] = {
    {'a', "quote \" slash \\ line \n high \xff zero \0 end", abs, &records[1], -0.0F, -2, {1e-300}},
    {'b', &"suffix"[3], NULL, records, 1.5F, 1LL << 62, {.halves = {1, -2, 3}}}};
const wchar_t wide_text[] = L"wide \u20ac";
_Alignas(4096) char aligned[3] = {1};
__attribute__((common)) int tentative[5];
static char zeroes[1 << 20];

static int twice(int x) {
  return 2 * x;
}

int also_twice(int x) __attribute__((alias("twice")));
int weakly_twice(int x) __attribute__((weak, alias("twice")));
extern int also_table[40000] __attribute__((alias("table")));
extern int absent_variable __attribute__((weak));
int absent_function(void) __attribute__((weak));
__attribute__((visibility("hidden"))) int hidden = 3;
__attribute__((visibility("protected"))) int protected_count = 4;

/* Names that an assembler could take for something else. */
int r0 = 5, sp = 6, lsl = 7, dollar$ = 8, größe = 9;
int renamed __asm__("odd.name") = 10;

__attribute__((section("entries"), used)) static const int first_entry = 11;
__attribute__((section("entries"), used)) static const int second_entry = 12;
extern const int entries_start[] __asm__("__start_entries"), entries_end[] __asm__(
                                                                 "__stop_entries");

__attribute__((section(".text.elsewhere"), aligned(64), noinline)) int placed(int x) {
  static int calls = 100;
  return x + calls++;
}

__attribute__((constructor)) static void last(void) {
  puts("last constructor");
}

__attribute__((constructor(2000))) static void second(void) {
  puts("second constructor");
}

__attribute__((constructor(300))) static void first(void) {
  puts("first constructor");
}

__attribute__((destructor(300))) static void final(void) {
  puts("last destructor");
}

__attribute__((destructor)) static void closing(void) {
  puts("first destructor");
}

APART uintptr_t hide(const void *address) {
  return (uintptr_t)address;
}

int main(void) {
  const Record *record = (const Record *)hide(records);
  SHOW(record->function(-9) + record->next->wide + record->next->halves[1] + record->text[36]);
  printf("%s|%s|%a|%a\n", record->text, record->next->text, record->single,
         record->next->next->real);
  SHOW(*(const int *)hide(inside) + (before + 3 == (char *)table) + also_table[1]);
  SHOW(((const wchar_t *)hide(wide_text))[5] + hide(aligned) % 4096 + tentative[4]++);
  SHOW(((char *)hide(zeroes))[sizeof zeroes - 1] + also_twice(4) + weakly_twice(5));
  SHOW((&absent_variable ? 1 : 0) + (absent_function ? absent_function() : 20));
  SHOW(hidden + protected_count + r0 + sp + lsl + dollar$ + größe + renamed);
  SHOW(entries_start[0] + entries_start[1] + (entries_end - entries_start));
  SHOW(placed(1) + placed(2) + hide((const void *)placed) % 64);
  fputs("through the library's own variable\n", stdout);
  return 0;
}
