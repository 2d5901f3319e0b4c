/* Floats beside integers: k-means clustering, and running statistics in fixed point. */
#include "../program.h"

enum { POINTS = 1500, CENTRES = 7, AXES = 5 };
static float points[POINTS][AXES], centres[CENTRES][AXES];
static uint8_t owners[POINTS];

int nearest(const float *point, int centre_count, int axes) {
  float least = 1e30F;
  int owner = 0;
  for (int centre = 0; centre < centre_count; centre++) {
    float distance = 0;
    for (int axis = 0; axis < axes; axis++) {
      float apart = point[axis] - centres[centre][axis];
      distance += apart * apart;
    }
    if (distance < least) least = distance, owner = centre;
  }
  return owner;
}

void recentre(int count) {
  double sums[CENTRES][AXES] = {0};
  int members[CENTRES] = {0};
  for (int i = 0; i < count; i++) {
    members[owners[i]]++;
    for (int axis = 0; axis < AXES; axis++) sums[owners[i]][axis] += points[i][axis];
  }
  for (int centre = 0; centre < CENTRES; centre++)
    for (int axis = 0; members[centre] && axis < AXES; axis++)
      centres[centre][axis] = (float)(sums[centre][axis] / members[centre]);
}

int64_t spread(int count, int axis) {
  int64_t total = 0;
  for (int i = 0; i < count; i++) {
    int32_t apart = (int32_t)((points[i][axis] - centres[owners[i]][axis]) * 65536);
    total += (int64_t)apart * apart >> 16;
  }
  return total;
}

int main(void) {
  uint32_t state = opaque(24);
  int count = (int)opaque(POINTS);
  for (int i = 0; i < count; i++)
    for (int axis = 0; axis < AXES; axis++)
      centres[i % CENTRES][axis] = points[i][axis] = (float)(next_random(&state) >> 20) / 64;
  int64_t before = INT64_MAX;
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < count; i++)
      owners[i] = (uint8_t)nearest(points[i], (int)opaque(CENTRES), (int)opaque(AXES));
    recentre(count);
    int64_t total = 0;
    for (int axis = 0; axis < AXES; axis++) total += spread(count, axis);
    REQUIRE(total <= before);
    before = total;
  }
  return finish((uint32_t)(before >> 16), 0x00155a1a);
}
