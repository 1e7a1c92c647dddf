// References as their users write them. scalar_kernels.c has a kernel for each.
#include <math.h>
#include <stdlib.h>

void cholesky(int n, const double* a, double* l) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      double sum = a[i * n + j];
      for (int k = 0; k < j && j <= i; ++k) sum -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = j > i ? 0 : j == i ? sqrt(sum) : sum / l[j * n + j];
    }
  }
}

void tridiagonal(int n, const double* below, const double* middle, const double* above, const double* b,
                 double* x) {
  double* ratio = malloc(n * sizeof(double));
  for (int i = 0; i < n; ++i) {
    const double pivot = i > 0 ? middle[i] - below[i] * ratio[i - 1] : middle[0];
    ratio[i] = above[i] / pivot;
    x[i] = (i > 0 ? b[i] - below[i] * x[i - 1] : b[0]) / pivot;
  }
  for (int i = n - 2; i >= 0; --i) x[i] -= ratio[i] * x[i + 1];
  free(ratio);
}

// A resonant low-pass filter, whose poles have the radius 0.95.
void filter(int n, const double* x, double* y) {
  for (int i = 0; i < n; ++i) {
    y[i] = 0.025 * x[i];
    if (i > 0) y[i] += 0.05 * x[i - 1] + 1.8 * y[i - 1];
    if (i > 1) y[i] += 0.025 * x[i - 2] - 0.9025 * y[i - 2];
  }
}

typedef struct {
  double x, y, z;
} Vector;

#define SQUARE(x) ((x) * (x))

void forces(int n, const Vector* at, Vector* force) {
  for (int i = 0; i < n; ++i) {
    Vector total = {0, 0, 0};
    for (int j = 0; j < n; ++j) {
      const Vector d = {at[i].x - at[j].x, at[i].y - at[j].y, at[i].z - at[j].z};
      const double r2 = SQUARE(d.x) + SQUARE(d.y) + SQUARE(d.z);
      if (j == i || r2 >= SQUARE(2.5)) continue;
      const double size = 24 * (2 / pow(r2, 7) - 1 / pow(r2, 4));
      total.x += size * d.x;
      total.y += size * d.y;
      total.z += size * d.z;
    }
    force[i] = total;
  }
}

// Halley's iteration.
double lambert(double x) {
  double w = x < 3 ? log1p(x) : log(x) - log(log(x));
  for (int step = 0; step < 50; ++step) {
    const double residual = w - x * exp(-w);
    const double change = residual / (w + 1 - (w + 2) * residual / (2 * w + 2));
    w -= change;
    if (fabs(change) <= 1e-15 * fabs(w)) break;
  }
  return w;
}
