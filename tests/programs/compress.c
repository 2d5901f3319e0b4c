/* LZ77 with hash chains, through a stream of bits, there and back. */
#include "program.h"

enum { SIZE = 30000, WINDOW = 4096, SHORTEST = 3, LONGEST = 18 };
static uint8_t plain[SIZE + LONGEST], packed[2 * SIZE], unpacked[SIZE + LONGEST];
static uint16_t heads[1024], chain[WINDOW];

typedef struct Stream {
  uint8_t *next;
  uint32_t bits;
  int count;
} Stream;

void put_bits(Stream *stream, uint32_t value, int width) {
  stream->bits |= value << stream->count;
  for (stream->count += width; stream->count >= 8; stream->count -= 8, stream->bits >>= 8)
    *stream->next++ = (uint8_t)stream->bits;
}

uint32_t get_bits(Stream *stream, int width) {
  for (; stream->count < width; stream->count += 8)
    stream->bits |= (uint32_t)*stream->next++ << stream->count;
  uint32_t value = stream->bits & ((1U << width) - 1);
  stream->bits >>= width, stream->count -= width;
  return value;
}

static uint16_t *head_for(int at) {
  return &heads[(plain[at] << 6 ^ plain[at + 1] << 3 ^ plain[at + 2]) & 1023];
}

static int longest_match(int at, int *distance) {
  int best = 0;
  int tries = 16;
  for (int earlier = *head_for(at); earlier && at - earlier < WINDOW && tries--;
       earlier = chain[earlier % WINDOW]) {
    int length = 0;
    while (length < LONGEST && plain[earlier + length] == plain[at + length]) length++;
    if (length > best) best = length, *distance = at - earlier;
  }
  return best;
}

size_t pack(int size) {
  Stream stream = {packed, 0, 0};
  for (int at = 0; at < size;) {
    int distance = 0;
    int length = longest_match(at, &distance);
    if (length < SHORTEST)
      length = 1, put_bits(&stream, (uint32_t)plain[at] << 1, 9);
    else
      put_bits(&stream, (uint32_t)(distance << 5 | (length - SHORTEST) << 1 | 1), 17);
    for (; length-- && at < size; at++) {
      chain[at % WINDOW] = *head_for(at);
      *head_for(at) = (uint16_t)at;
    }
  }
  put_bits(&stream, 0, 7);
  return (size_t)(stream.next - packed);
}

void unpack(int size) {
  Stream stream = {packed, 0, 0};
  for (uint8_t *out = unpacked; out < unpacked + size;) {
    if (!get_bits(&stream, 1)) {
      *out++ = (uint8_t)get_bits(&stream, 8);
      continue;
    }
    uint32_t length = get_bits(&stream, 4) + SHORTEST;
    for (const uint8_t *from = out - get_bits(&stream, 12); length--;) *out++ = *from++;
  }
}

int main(void) {
  static const char *const words[] = {"the ", "rule ", "matches ", "a ",
                                      "node", ". ",    "graph ",   "not "};
  uint32_t state = opaque(11);
  int size = (int)opaque(SIZE);
  for (int at = 0; at < size;) {
    for (const char *word = words[next_random(&state) >> 29]; *word; word++)
      plain[at++] = (uint8_t)*word;
    if (state % 4 == 0) plain[at++] = (uint8_t)(state >> 8);
  }
  size_t packed_size = pack(size);
  unpack(size);
  for (int i = 0; i < size; i++) REQUIRE(plain[i] == unpacked[i]);
  uint32_t checksum = 0;
  for (size_t i = 0; i < packed_size; i++) checksum = mix(checksum, packed[i]);
  return finish(checksum, 0xacb694cc);
}
