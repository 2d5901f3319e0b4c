/* Chasing pointers: an AVL tree, and a list threaded through it. */
#include "program.h"

enum { COUNT = 8000 };

typedef struct Node {
  struct Node *child[2], *next;
  uint32_t key;
  uint8_t height;
} Node;

static Node nodes[COUNT];
static int node_count;

static int height(const Node *node) {
  return node ? node->height : 0;
}

static Node *measure(Node *node) {
  int left = height(node->child[0]);
  int right = height(node->child[1]);
  node->height = (uint8_t)(1 + (left > right ? left : right));
  return node;
}

static Node *lift(Node *node, int side) {
  Node *top = node->child[side];
  node->child[side] = top->child[!side];
  top->child[!side] = measure(node);
  return measure(top);
}

Node *insert(Node *node, uint32_t key) {
  if (!node) {
    nodes[node_count] = (Node){.key = key, .height = 1};
    return &nodes[node_count++];
  }
  if (key == node->key) return node;
  int side = key > node->key;
  Node *grown = node->child[side] = insert(node->child[side], key);
  if (grown->height - height(node->child[!side]) < 2) return measure(node);
  if (height(grown->child[!side]) > height(grown->child[side]))
    node->child[side] = lift(grown, !side);
  return lift(node, side);
}

const Node *find(const Node *node, uint32_t key) {
  while (node && node->key != key) node = key < node->key ? node->child[0] : node->child[1];
  return node;
}

Node *thread(Node *node, Node *rest) {
  if (!node) return rest;
  node->next = thread(node->child[1], rest);
  return thread(node->child[0], node);
}

Node *reverse(Node *list) {
  Node *done = NULL;
  for (Node *next; list; done = list, list = next) {
    next = list->next;
    list->next = done;
  }
  return done;
}

int main(void) {
  uint32_t state = opaque(7);
  Node *root = NULL;
  for (int i = 0; i < COUNT; i++) root = insert(root, next_random(&state) & 0x7fff);
  uint32_t checksum = root->height;
  int found = 0;
  for (uint32_t key = 0; key <= 0x7fff; key++) found += find(root, key) != NULL;
  REQUIRE(found == node_count);
  Node *list = thread(root, NULL);
  for (int round = 0; round < 20; round++) {
    for (const Node *node = list; node && node->next; node = node->next) {
      REQUIRE((node->key > node->next->key) == (round & 1));
      checksum += node->key ^ node->height;
    }
    list = reverse(list);
  }
  return finish(checksum, 0x8a184635);
}
