/* Bytes: searching, edit distance, splitting into words, and printing and parsing numbers. */
#include "program.h"

enum { SIZE = 20000, LONGEST = 200 };
static char text[SIZE + 1];

int count_naively(const char *haystack, const char *needle) {
  int count = 0;
  for (; *haystack; haystack++) {
    int i = 0;
    while (needle[i] && needle[i] == haystack[i]) i++;
    count += !needle[i];
  }
  return count;
}

int count_by_borders(const char *haystack, const char *needle) {
  int borders[16] = {-1};
  for (int i = 0, k = -1; needle[i]; borders[++i] = ++k)
    while (k >= 0 && needle[k] != needle[i]) k = borders[k];
  int count = 0;
  for (int k = 0; *haystack; haystack++) {
    while (k >= 0 && needle[k] != *haystack) k = borders[k];
    count += !needle[++k];
  }
  return count;
}

int edit_distance(const char *a, const char *b, int length) {
  uint16_t row[LONGEST + 1];
  for (int j = 0; j <= length; j++) row[j] = (uint16_t)j;
  for (int i = 0; i < length; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < length; j++) {
      int best = diagonal + (a[i] != b[j]);
      diagonal = row[j + 1];
      if (diagonal + 1 < best) best = diagonal + 1;
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j + 1] = (uint16_t)best;
    }
  }
  return row[length];
}

uint32_t hash_words(const char *next) {
  uint32_t total = 0;
  while (*next) {
    while (*next == ' ' || *next == '\n' || *next == '\t' || *next == ',') next++;
    uint32_t hash = 5381;
    for (char c; (c = *next) >= 'A'; next++) hash = hash * 33 + (uint32_t)(c <= 'Z' ? c + 32 : c);
    total += hash;
  }
  return total;
}

char *print_number(char *end, int32_t number) {
  uint32_t rest = number < 0 ? -(uint32_t)number : (uint32_t)number;
  *end = '\0';
  do *--end = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0) *--end = '-';
  return end;
}

int32_t parse_number(const char *digits) {
  bool is_negative = *digits == '-';
  uint32_t value = 0;
  for (digits += is_negative; *digits >= '0' && *digits <= '9'; digits++)
    value = 10 * value + (uint32_t)(*digits - '0');
  return (int32_t)(is_negative ? -value : value);
}

int main(void) {
  static const char *const needles[] = {"aba", "a b", "bbab", "abaab", "c,", "aaaa"};
  uint32_t state = opaque(8);
  for (int i = 0; i < SIZE; i++) text[i] = "aaaabbbbcAB  ,\n\t"[next_random(&state) >> 28];
  uint32_t checksum = 0;
  for (int i = 0; i < 6; i++) {
    int count = count_naively(text, needles[i]);
    REQUIRE(count == count_by_borders(text, needles[i]));
    checksum = mix(checksum, (uint32_t)count + hash_words(text + i));
    if (i % 2) checksum += (uint32_t)edit_distance(text + i, text + 999, (int)opaque(LONGEST));
  }
  for (int i = 0; i < 8000; i++) {
    char buffer[12];
    int32_t number = (int32_t)next_random(&state) >> i % 24;
    REQUIRE(parse_number(print_number(buffer + 11, number)) == number);
  }
  return finish(checksum, 0xe84b5684);
}
