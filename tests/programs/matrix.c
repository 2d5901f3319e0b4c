/* Nested loops over arrays: an integer product, and Gaussian elimination in doubles. */
#include "program.h"

enum { N = 50 };
static int32_t a[N][N], b[N][N], product[N][N];
static double equations[N][N + 1], solution[N];

void multiply(int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      product[i][j] = sum;
    }
  }
}

static void choose_pivot(int column, int n) {
  int best = column;
  for (int row = column + 1; row < n; row++)
    if (__builtin_fabs(equations[row][column]) > __builtin_fabs(equations[best][column]))
      best = row;
  for (int k = column; k <= n; k++) {
    double kept = equations[best][k];
    equations[best][k] = equations[column][k];
    equations[column][k] = kept;
  }
}

void solve(int n) {
  for (int column = 0; column < n; column++) {
    choose_pivot(column, n);
    for (int row = column + 1; row < n; row++) {
      double factor = equations[row][column] / equations[column][column];
      for (int k = column; k <= n; k++) equations[row][k] -= factor * equations[column][k];
    }
  }
  for (int row = n; row--;) {
    double rest = equations[row][n];
    for (int k = row + 1; k < n; k++) rest -= equations[row][k] * solution[k];
    solution[row] = rest / equations[row][row];
  }
}

int main(void) {
  uint32_t state = opaque(4);
  int n = (int)opaque(N);
  uint32_t checksum = 0;
  for (int round = 0; round < 5; round++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = (int8_t)next_random(&state), b[i][j] = (int8_t)(state >> 8);
    multiply(n);
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) equations[i][j] = a[i][j];
      equations[i][n] = product[i][round];
      checksum = mix(checksum, (uint32_t)product[i][n - 1 - i]);
    }
    solve(n);
    for (int i = 0; i < n; i++) REQUIRE(__builtin_fabs(solution[i] - b[i][round]) < 1e-6);
  }
  return finish(checksum, 0x27ee81b5);
}
