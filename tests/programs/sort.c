/* Three sorts of the same numbers, one through a function pointer. */
#include "program.h"

enum { COUNT = 10000 };
static int32_t quick[COUNT], heap[COUNT], merged[COUNT], spare[COUNT];

static inline void swap(int32_t *a, int32_t *b) {
  int32_t kept = *a;
  *a = *b, *b = kept;
}

void quick_sort(int32_t *items, int count) {
  while (count > 12) {
    int32_t pivot = items[count / 2];
    int low = 0;
    int high = count - 1;
    while (low <= high) {
      while (items[low] < pivot) low++;
      while (items[high] > pivot) high--;
      if (low <= high) swap(&items[low++], &items[high--]);
    }
    quick_sort(items, high + 1);
    items += low, count -= low;
  }
  for (int i = 1; i < count; i++)
    for (int j = i; j && items[j - 1] > items[j]; j--) swap(&items[j - 1], &items[j]);
}

static void sift_down(int32_t *items, int parent, int count) {
  for (int child; (child = 2 * parent + 1) < count; parent = child) {
    if (child + 1 < count && items[child + 1] > items[child]) child++;
    if (items[parent] >= items[child]) return;
    swap(&items[parent], &items[child]);
  }
}

void heap_sort(int32_t *items, int count) {
  for (int i = count / 2; i--;) sift_down(items, i, count);
  while (--count > 0) {
    swap(items, items + count);
    sift_down(items, 0, count);
  }
}

void merge_sort(int32_t *items, int count, bool (*before)(int32_t, int32_t)) {
  if (count < 2) return;
  const int32_t *left = items;
  int32_t *middle = items + count / 2;
  const int32_t *right = middle;
  merge_sort(items, count / 2, before);
  merge_sort(middle, count - count / 2, before);
  int32_t *out = spare;
  while (left < middle)
    *out++ = right < items + count && before(*right, *left) ? *right++ : *left++;
  for (int i = 0; spare + i < out; i++) items[i] = spare[i];
}

static bool is_less(int32_t a, int32_t b) {
  return a < b;
}

int main(void) {
  uint32_t state = opaque(3);
  int count = (int)opaque(COUNT);
  for (int i = 0; i < count; i++)
    quick[i] = heap[i] = merged[i] = (int32_t)next_random(&state) >> 12;
  quick_sort(quick, count);
  heap_sort(heap, count);
  merge_sort(merged, count, is_less);
  uint32_t checksum = 0;
  for (int i = 0; i < count; i++) {
    REQUIRE(quick[i] == heap[i] && heap[i] == merged[i] && (!i || quick[i - 1] <= quick[i]));
    checksum = mix(checksum, (uint32_t)quick[i]);
  }
  return finish(checksum, 0x5b838591);
}
