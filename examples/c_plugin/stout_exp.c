// exp(iQ) in plain double precision: a Taylor series of a matrix scaled to be small, squared back up.
//
//   cc -O2 -shared -fPIC stout_exp.c -o stout_exp.so
//   ulpgate verify --plugin ./stout_exp.so
#include <complex.h>
#include <stddef.h>
#include <string.h>

typedef struct {
  double complex at[3][3];
} Matrix;

// a b factor + c
static Matrix multiply_add(const Matrix* a, const Matrix* b, double factor, const Matrix* c) {
  Matrix result;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      result.at[i][j] =
          (a->at[i][0] * b->at[0][j] + a->at[i][1] * b->at[1][j] + a->at[i][2] * b->at[2][j]) * factor +
          c->at[i][j];
    }
  }
  return result;
}

int ulpgate_stout_exp_f64(size_t n, const double* q, double* u) {
  for (size_t item = 0; item < n; ++item, q += 18, u += 18) {
    double size = 0;
    for (int k = 0; k < 18; ++k) size += q[k] * q[k];
    int halvings = 0;
    while (halvings < 8 && size > (1 << (2 * halvings))) ++halvings;
    Matrix x;
    for (size_t k = 0; k < 9; ++k) x.at[k / 3][k % 3] = (-q[2 * k + 1] + q[2 * k] * I) / (1 << halvings);

    // The sum is exp(x) - 1, which keeps its digits when x is small.
    Matrix sum = x;
    for (int order = 18; order > 1; --order) sum = multiply_add(&x, &sum, 1.0 / order, &x);
    for (int k = 0; k < halvings; ++k) {
      Matrix twice = sum;
      for (int i = 0; i < 9; ++i) twice.at[i / 3][i % 3] *= 2;
      sum = multiply_add(&sum, &sum, 1, &twice);
    }
    for (int i = 0; i < 3; ++i) sum.at[i][i] += 1;
    memcpy(u, &sum, sizeof sum);
  }
  return 0;
}
