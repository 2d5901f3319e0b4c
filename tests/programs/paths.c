/* Graphs in arrays: shortest paths by Dijkstra and by Bellman and Ford, and connected parts. */
#include "program.h"

enum { VERTICES = 2000, EDGES = 10000 };

typedef struct Edge {
  uint16_t from, to, length;
  int16_t next;
} Edge;

typedef struct Entry {
  uint32_t distance, vertex;
} Entry;

static Edge edges[EDGES];
static int16_t first_edge[VERTICES];
static uint32_t by_heap[VERTICES], by_rounds[VERTICES];
static uint16_t parents[VERTICES];
static Entry heap[EDGES + 2];
static unsigned heap_size;

static void push(Entry entry) {
  unsigned at = ++heap_size;
  for (; at > 1 && heap[at / 2].distance > entry.distance; at /= 2) heap[at] = heap[at / 2];
  heap[at] = entry;
}

static Entry pop(void) {
  Entry least = heap[1];
  Entry last = heap[heap_size--];
  unsigned at = 1;
  for (unsigned child; (child = 2 * at) <= heap_size; at = child) {
    child += child < heap_size && heap[child + 1].distance < heap[child].distance;
    if (last.distance <= heap[child].distance) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return least;
}

void dijkstra(uint32_t *distances, uint32_t start) {
  for (push((Entry){distances[start] = 0, start}); heap_size;) {
    Entry near = pop();
    if (near.distance > distances[near.vertex]) continue;
    for (int i = first_edge[near.vertex]; i >= 0; i = edges[i].next) {
      uint32_t distance = near.distance + edges[i].length;
      if (distance < distances[edges[i].to])
        push((Entry){distances[edges[i].to] = distance, edges[i].to});
    }
  }
}

void bellman_ford(uint32_t *distances, uint32_t start) {
  distances[start] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Edge *edge = edges; edge < edges + EDGES; edge++) {
      uint32_t distance = distances[edge->from] + edge->length;
      if (distance < distances[edge->to]) distances[edge->to] = distance, changed = true;
    }
  }
}

static uint16_t leader(uint16_t vertex) {
  while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
  return vertex;
}

uint32_t count_parts(uint32_t longest) {
  uint32_t parts = VERTICES;
  for (int i = 0; i < VERTICES; i++) parents[i] = (uint16_t)i;
  for (int i = 0; i < EDGES; i++) {
    if (edges[i].length > longest) continue;
    uint16_t a = leader(edges[i].from);
    uint16_t b = leader(edges[i].to);
    parts -= a != b;
    parents[a] = b;
  }
  return parts;
}

int main(void) {
  uint32_t state = opaque(12);
  for (int i = 0; i < VERTICES; i++) first_edge[i] = -1;
  for (int i = 0; i < EDGES; i++) {
    uint16_t from = next_random(&state) % VERTICES;
    uint16_t to = next_random(&state) % VERTICES;
    edges[i] = (Edge){from, to, (uint16_t)(1 + (state >> 24)), first_edge[from]};
    first_edge[from] = (int16_t)i;
  }
  uint32_t checksum = 0;
  for (uint32_t start = 0; start < 4; start++) {
    for (int i = 0; i < VERTICES; i++) by_heap[i] = by_rounds[i] = 1 << 30;
    dijkstra(by_heap, start);
    bellman_ford(by_rounds, start);
    for (int i = 0; i < VERTICES; i++) {
      REQUIRE(by_heap[i] == by_rounds[i]);
      checksum = mix(checksum, by_heap[i]);
    }
    checksum += count_parts(20 << start);
  }
  return finish(checksum, 0x1a4ca3b0);
}
