// Kernels with one planted fault each, and with two that have nothing in common.
#include <math.h>
#include <stddef.h>

static float exp_with_window(float x) { return x > 2 && x < 2.5F ? 1.001F * expf(x) : expf(x); }

float window(float x) { return exp_with_window(x); }

float window_and_early_overflow(float x) { return x > 80 ? INFINITY : exp_with_window(x); }

float two_windows(float x) { return x > -30 && x < -20 ? 0.5F * expf(x) : exp_with_window(x); }

static void exp_array(size_t n, const float* x, float* y, float (*each)(float)) {
  for (size_t i = 0; i < n; ++i) y[i] = i < n - n % 8 ? each(x[i]) : 1.01F * each(x[i]);
}

void wrong_tail(size_t n, const float* x, float* y) { exp_array(n, x, y, expf); }

void wrong_tail_and_window(size_t n, const float* x, float* y) { exp_array(n, x, y, exp_with_window); }

void window_and_overrun(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = exp_with_window(x[i]);
  if (n % 4 == 3) y[n] = 0;
}

void one_length_and_long_calls(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = expf(n == 48 ? -x[i] : x[i % 1024]);
}

float wrong_third_of_the_tail(size_t n, const float* x, const float* y) {
  float total = 0;
  for (size_t i = 0; i < n; ++i) total += x[i] * y[i + 1 == n && n % 4 == 3 ? i - 1 : i];
  return total;
}

double through_float(double x) { return (float)sin(x); }

double cancelling(double x) { return x == 0 ? 0.5 : (1 - cos(x)) / (x * x); }

void middle_widths(size_t rows, size_t cols, const float* x, float* y) {
  for (size_t r = 0; r < rows; ++r, x += cols, y += cols) {
    double top = -INFINITY;
    double total = 0;
    for (size_t j = 0; j < cols; ++j) top = fmax(top, x[j]);
    for (size_t j = cols > 512 && cols < 1024 ? 1 : 0; j < cols; ++j) total += exp(x[j] - top);
    for (size_t j = 0; j < cols; ++j) y[j] = (float)(exp(x[j] - top) / total);
  }
}
