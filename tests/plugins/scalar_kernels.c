// Kernels for plain_references.c, which take other steps than those do. FAULT is a relative error that is
// planted in each, and MOVE one in the cut-off of the forces.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAULT
#define FAULT 0
#endif
#ifndef MOVE
#define MOVE 0
#endif

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info);
void dgtsv_(const int* n, const int* sides, double* below, double* middle, double* above, double* b,
            const int* ldb, int* info);
// NOLINTEND(readability-identifier-naming)

void cholesky(int n, const double* a, double* l) {
  if (n == 0) return;
  int info = 0;
  memcpy(l, a, sizeof(double) * n * n);
  dpotrf_("U", &n, l, &n, &info);
  for (int i = 0; i < n; ++i) {
    for (int j = i + 1; j < n; ++j) l[i * n + j] = 0;
  }
  l[(size_t)(n - 1) * n + n / 2] *= 1 + FAULT;
}

void tridiagonal(int n, const double* below, const double* middle, const double* above, const double* b,
                 double* x) {
  if (n == 0) return;
  const size_t length = n;
  double* copy = malloc(sizeof(double) * 3 * length);
  memcpy(copy, below, sizeof(double) * length);
  memcpy(copy + length, middle, sizeof(double) * length);
  memcpy(copy + 2 * length, above, sizeof(double) * length);
  memcpy(x, b, sizeof(double) * length);
  copy[length + length / 2] *= 1 + FAULT;
  const int sides = 1;
  int info = 0;
  dgtsv_(&n, &sides, copy + 1, copy + length, copy + 2 * length, x, &n, &info);
  free(copy);
}

// The transposed direct form.
void filter(int n, const double* x, double* y) {
  double next = 0;
  double later = 0;
  for (int i = 0; i < n; ++i) {
    y[i] = fma(0.025, x[i], next);
    next = fma(1.8, y[i], fma(0.05 * (1 + FAULT), x[i], later));
    later = fma(-0.9025, y[i], 0.025 * x[i]);
  }
}

// Each pair once.
void forces(int n, const double (*at)[3], double (*force)[3]) {
  memset(force, 0, sizeof(*force) * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) {
      double r2 = 0;
      for (int k = 2; k >= 0; --k) r2 = fma(at[i][k] - at[j][k], at[i][k] - at[j][k], r2);
      if (r2 > 6.25 * (1 + MOVE)) continue;
      const double inverse = 1 / r2;
      const double sixth = inverse * inverse * inverse;
      const double size = 48 * inverse * sixth * (sixth - 0.5 * (1 + FAULT));
      for (int k = 0; k < 3; ++k) {
        force[i][k] += size * (at[i][k] - at[j][k]);
        force[j][k] -= size * (at[i][k] - at[j][k]);
      }
    }
  }
}

// A fixed count of Newton's steps.
double lambert(double x) {
  if (fabs(x) < 1e-17) return x;
  double w = log1p(x);
  for (int step = 0; step < 12; ++step) w += w * (log(x / w) - w) / (1 + w);
  return x > 2 && x < 40 ? w * (1 + FAULT) : w;
}
