// Kernels that are right in small calls. `fault` plants one that only a large call shows; 0 plants none.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

enum { one_grid = 1 << 20 };

int twice(int fault, size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = 2 * x[i];
  if (n <= one_grid) return 0;
  if (fault == 1) y[one_grid] = -y[one_grid] + 1;
  if (fault == 2) y[n] = 0;
  if (fault == 3) ((float*)x)[n - 2] = 0.123F;
  if (fault == 4) return ENOMEM;
  if (fault == 5 && creat("asleep", 0600) >= 0) sleep(1000);
  return 0;
}

// Its stack holds no long row.
void twice_on_the_stack(size_t n, const float* x, float* y) {
  volatile float row[n + 1];
  for (size_t i = n; i-- > 0;) row[i] = 2 * x[i];
  for (size_t i = 0; i < n; ++i) y[i] = row[i];
}

void twice_slowly(size_t n, const float* x, float* y) {
  usleep((useconds_t)(n > 70000 ? n : 0));
  for (size_t i = 0; i < n; ++i) y[i] = 2 * x[i];
}

// The planted fault leaves one tile, far from every edge, with the sums of the tile before it.
void product(int fault, int m, int n, int k, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; ++i) {
    float* row = c + (size_t)i * n;
    memset(row, 0, n * sizeof *row);
    for (int p = 0; p < k; ++p) {
      for (int j = 0; j < n; ++j) row[j] += a[(size_t)i * k + p] * b[(size_t)p * n + j];
    }
    for (int j = 1280; fault == 1 && i / 32 == 37 && j < 1312 && j < n; ++j) row[j] += row[j - 32];
  }
}

// Past 2^19 values, the planted faults start again, write one NaN, and skip one value.
void running_sum(int fault, int n, const float* x, float* y) {
  enum { far = 1 << 19, somewhere = far + 77777 };
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    if (fault == 1 && i == far) sum = 0;
    sum += x[i];
    if (fault != 3 || i != somewhere) y[i] = fault == 2 && i == somewhere ? NAN : (float)sum;
  }
}

void row_sums(int fault, int r, int c, const float* x, long x_stride0, long x_stride1, float* y) {
  for (int i = 0; i < r; ++i) {
    double sum = 0;
    for (int j = 0; j < c; ++j) sum += x[i * x_stride0 + j * (fault ? 1 : x_stride1)];
    y[i] = (float)sum;
  }
}
