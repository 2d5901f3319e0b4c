/* Doubles in structures: bodies that attract each other, and the Mandelbrot set. */
#include "program.h"

enum { BODIES = 8 };

typedef struct Vector {
  double x, y, z;
} Vector;

typedef struct Body {
  Vector position, velocity;
  double mass;
} Body;

static Body bodies[BODIES];

static Vector add_scaled(Vector a, Vector b, double factor) {
  return (Vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static double square(Vector v) {
  return v.x * v.x + v.y * v.y + v.z * v.z;
}

static double root(double x) {
  double guess = x > 4 ? x / 4 : 1;
  for (int i = 0; i < 5; i++) guess = (guess + x / guess) * 0.5;
  return guess;
}

void advance(Body *all, int count, double step) {
  for (Body *a = all; a < all + count; a++) {
    for (Body *b = a + 1; b < all + count; b++) {
      Vector apart = add_scaled(a->position, b->position, -1);
      double softened = square(apart) + 0.25;
      double pull = step / (softened * root(softened));
      a->velocity = add_scaled(a->velocity, apart, -b->mass * pull);
      b->velocity = add_scaled(b->velocity, apart, a->mass * pull);
    }
    a->position = add_scaled(a->position, a->velocity, step);
  }
}

int escape_time(double real, double imaginary) {
  double x = 0;
  double y = 0;
  int time = 0;
  for (; time < 100 && x * x + y * y <= 4; time++) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  return time;
}

int main(void) {
  uint32_t state = opaque(5);
  int count = (int)opaque(BODIES);
  for (int i = 0; i < count; i++) {
    uint32_t bits = next_random(&state);
    bodies[i] =
        (Body){{(bits & 255) / 64.0, (bits >> 8 & 255) / 64.0, (bits >> 24) / 64.0}, .mass = 1 + i};
  }
  for (int step = 0; step < 1500; step++) advance(bodies, count, 0.001);
  Vector momentum = {0};
  uint32_t checksum = 0;
  for (int i = 0; i < count; i++) {
    momentum = add_scaled(momentum, bodies[i].velocity, bodies[i].mass);
    checksum = mix(checksum, (uint32_t)(square(bodies[i].position) * 100));
  }
  REQUIRE(square(momentum) < 1e-18);
  for (int row = -32; row < 32; row++)
    for (int column = -64; column < 32; column++)
      checksum = mix(checksum, (uint32_t)escape_time(column / 32.0, row / 32.0));
  return finish(checksum, 0x87400358);
}
