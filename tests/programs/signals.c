/* Narrow integers: filters on 16-bit sound and 8-bit pictures, with clamping. */
#include "program.h"

enum { SAMPLES = 6000, TAPS = 32, WIDTH = 160, HEIGHT = 120 };
static int16_t sound[SAMPLES + TAPS], filtered[SAMPLES], taps[TAPS];
static uint8_t colours[HEIGHT * WIDTH][3], grey[HEIGHT][WIDTH], outline[HEIGHT][WIDTH];

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
  return value < low ? low : value > high ? high : value;
}

void convolve(int16_t *out, const int16_t *in, int count, int tap_count) {
  for (int i = 0; i < count; i++) {
    int32_t sum = 1 << 11;
    for (int k = 0; k < tap_count; k++) sum += in[i + k] * taps[k];
    out[i] = (int16_t)clamp(sum >> 12, INT16_MIN, INT16_MAX);
  }
}

void resonate(int16_t *samples, int count) {
  int32_t last = 0;
  int32_t before = 0;
  for (int i = 0; i < count; i++) {
    int32_t next =
        clamp(samples[i] / 4 + ((last * 29000 - before * 15000) >> 14), INT16_MIN, INT16_MAX);
    before = last, last = next;
    samples[i] = (int16_t)next;
  }
}

void to_grey(uint8_t *out, int count) {
  for (int i = 0; i < count; i++)
    out[i] = (uint8_t)((77 * colours[i][0] + 150 * colours[i][1] + 29 * colours[i][2] + 128) >> 8);
}

void find_edges(int width, int height) {
  for (int y = 1; y < height - 1; y++) {
    const uint8_t *above = grey[y - 1];
    const uint8_t *below = grey[y + 1];
    for (int x = 1; x < width - 1; x++) {
      int across = above[x + 1] - above[x - 1] + 2 * (grey[y][x + 1] - grey[y][x - 1]) +
                   below[x + 1] - below[x - 1];
      int down =
          below[x - 1] - above[x - 1] + 2 * (below[x] - above[x]) + below[x + 1] - above[x + 1];
      outline[y][x] = (uint8_t)clamp(abs(across) + abs(down) - 40, 0, 255);
    }
  }
}

int main(void) {
  uint32_t state = opaque(13);
  uint32_t checksum = 0;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < SAMPLES + TAPS; i++) sound[i] = (int16_t)next_random(&state);
    for (int i = 0; i < TAPS; i++) taps[i] = (int16_t)(sound[i] >> 5);
    convolve(filtered, sound, SAMPLES, (int)opaque(TAPS));
    resonate(filtered, (int)opaque(SAMPLES));
    for (int i = 0; i < SAMPLES; i++) checksum = mix(checksum, (uint32_t)filtered[i]);
    for (int i = 0; i < HEIGHT * WIDTH; i++) colours[i][i % 3] = (uint8_t)next_random(&state);
    to_grey((uint8_t *)grey, (int)opaque(HEIGHT * WIDTH));
    find_edges((int)opaque(WIDTH), HEIGHT);
    uint32_t histogram[16] = {0};
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) histogram[outline[y][x] >> 4]++;
    for (int i = 0; i < 16; i++) checksum = mix(checksum, histogram[i]);
  }
  return finish(checksum, 0xd0fe1a2e);
}
