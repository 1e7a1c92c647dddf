// Models of faults that public libraries were reported to have, written from the reports' descriptions.
// With -DFAULTY=1 each has its fault, and with -DFAULTY=0 it is right.
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

// tracel-ai/burn 5373: the exponential overflows before the logarithm is taken.
float softplus(float x) { return FAULTY || x < 20 ? log1pf(expf(x)) : x + log1pf(expf(-x)); }

// microsoft/onnxruntime 28463: the variance is the mean square less the squared mean.
void layer_norm(int rows, int cols, const float* x, const float* weight, const float* bias, float eps,
                float* y) {
  for (int row = 0; row < rows; ++row, x += cols, y += cols) {
    float mean = 0;
    float squares = 0;
    for (int j = 0; j < cols; ++j) mean += x[j];
    mean /= (float)cols;
    for (int j = 0; j < cols; ++j) squares += FAULTY ? x[j] * x[j] : (x[j] - mean) * (x[j] - mean);
    const float variance = squares / (float)cols - (FAULTY ? mean * mean : 0);
    for (int j = 0; j < cols; ++j) y[j] = (x[j] - mean) / sqrtf(variance + eps) * weight[j] + bias[j];
  }
}

// ROCm/rocBLAS 538: y is read although beta is 0.
void gemv(int m, int n, float alpha, const float* a, const float* x, float beta, float* y) {
  for (int i = 0; i < m; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
    y[i] = alpha * sum + (FAULTY || beta != 0 ? beta * y[i] : 0);
  }
}

// opencv/opencv 28836: tanh is a quotient of exponentials, which both overflow.
float gelu_tanh(float x) {
  const float inner = 0.7978845608F * (x + 0.044715F * x * x * x);
  const float power = expf(2 * (FAULTY ? inner : fminf(inner, 20)));
  return x / 2 * (1 + (power - 1) / (power + 1));
}

// numpy/numpy 22750: adding and subtracting 2^52 also rounds the whole numbers above it.
double round_even(double x) {
  const volatile double shifted = fabs(x) + 0x1p52;
  return FAULTY || fabs(x) < 0x1p52 ? copysign(shifted - 0x1p52, x) : x;
}

// kokkos/kokkos 1048: a maximum starts from the smallest positive number.
double largest(size_t n, const double* x) {
  double top = FAULTY ? DBL_MIN : -HUGE_VAL;
  for (size_t i = 0; i < n; ++i) top = fmax(top, x[i]);
  return top;
}

// ggml-org/ggml 1393: one factor's sign is moved to the other in 8 bits, where -128 has no opposite.
int32_t dot_i8(size_t n, const int8_t* a, const int8_t* b) {
  int32_t sum = 0;
  for (size_t i = 0; i < n; ++i) sum += FAULTY && a[i] < 0 ? -a[i] * (int8_t)-b[i] : a[i] * b[i];
  return sum;
}

// flagos-ai/FlagGems 330: a softmax in one pass subtracts -inf from itself while all so far are masked.
void online_softmax(int rows, int cols, const float* x, float* y) {
  for (int row = 0; row < rows; ++row, x += cols, y += cols) {
    float top = -INFINITY;
    double total = 0;
    for (int j = 0; j < cols; ++j) {
      const float next = fmaxf(top, x[j]);
      if (FAULTY || next > -INFINITY) total = total * exp((double)top - next) + expf(x[j] - next);
      top = next;
    }
    for (int j = 0; j < cols; ++j) y[j] = expf(x[j] - top) / (float)total;
  }
}

// OpenMathLib/OpenBLAS 3679: the reciprocal of a subnormal maximum overflows.
double nrm2(size_t n, const double* x) {
  double top = 0;
  double squares = 0;
  for (size_t i = 0; i < n; ++i) top = fmax(top, fabs(x[i]));
  for (size_t i = 0; i < n && top > 0; ++i) squares += pow(FAULTY ? x[i] * (1 / top) : x[i] / top, 2);
  return top * sqrt(squares);
}

// moonbitlang/core 3692: the last input that does not overflow is taken to.
double hyperbolic_sine(double x) { return FAULTY && fabs(x) == 0x1.633ce8fb9f87dp9 ? x * HUGE_VAL : sinh(x); }
