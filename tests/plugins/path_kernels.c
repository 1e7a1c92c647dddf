// Kernels that choose their code by shape. Each is sound unless `fault` asks for a mistake on one path.
#include <math.h>
#include <stdbool.h>

static bool is_skipped(int fault, int n, int i) {
  return (fault == 1 && i == 100) || (fault == 2 && i % 1024 == 600) ||
         (fault == 3 && n > 4096 && i % 64 == 37) || (fault == 4 && n >= 32768 && i == n - 1);
}

float maximum(int fault, int n, const float* x) {
  float result = fault == 5 && n > 20000 ? 0 : -INFINITY;
  for (int i = 0; i < n; ++i) result = is_skipped(fault, n, i) ? result : fmaxf(result, x[i]);
  return result;
}

// The long path takes arrays of whole `promised` vectors, but steps by twice that.
float sum(int promised, int n, const float* x) {
  const int end = n > 1024 && n % promised == 0 ? n - n % (2 * promised) : n;
  float result = 0;
  for (int i = 0; i < end; ++i) result += x[i];
  return result;
}

// The long path divides by one too few, which matters less and less.
float mean_size(int n, const float* x) {
  double total = 0;
  for (int i = 0; i < n; ++i) total += fabsf(x[i]);
  return (float)(total / (n > 1024 ? n - 1 : n));
}

// By Welford's method, but for a path that takes the mean square less the squared mean.
void layer_norm(int fault, int rows, int cols, const float* x, const float* weight, const float* bias,
                float eps, float* y) {
  for (int row = 0; row < rows; ++row, x += cols, y += cols) {
    float mean = 0;
    float centred_squares = 0;
    float squares = 0;
    for (int j = 0; j < cols; ++j) {
      const float step = x[j] - mean;
      mean += step / (float)(j + 1);
      centred_squares += step * (x[j] - mean);
      squares += x[j] * x[j];
    }
    if (fault == 1 && cols == 768) centred_squares = fmaxf(squares - (float)cols * mean * mean, 0);
    const float scale = 1 / sqrtf(centred_squares / (float)cols + eps);
    for (int j = 0; j < cols; ++j) y[j] = (x[j] - mean) * scale * weight[j] + bias[j];
  }
}

// The path for whole tiles, or that for one row, keeps 11 bits of `a`.
void matmul(int fault, int m, int n, int k, const float* a, const float* b, float* c) {
  const bool is_rough = fault == 1 ? (m | n | k) % 64 == 0 : m == 1 && n >= 64 && k >= 64;
  for (int i = 0; i < m * n; ++i) {
    c[i] = 0;
    for (int l = 0; l < k; ++l) {
      int exponent = 0;
      const float fraction = frexpf(a[i / n * k + l], &exponent);
      c[i] += ldexpf(is_rough ? rintf(fraction * 2048) / 2048 : fraction, exponent) * b[l * n + i % n];
    }
  }
}
