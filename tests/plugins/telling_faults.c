// Kernels with one fault each, which a report must put into words that lead to it.
#include <float.h>
#include <math.h>
#include <stddef.h>

// The remainder of a negative odd number is -1. The reduction is crude too.
float odd_half_turns(float x) {
  const float turns = truncf(x * 0.31830987F);
  const float sine = sinf(x - turns * 3.1415927F);
  return fmodf(turns, 2) == 1 ? -sine : sine;
}

float unsigned_sinh(float x) { return fabsf(sinhf(x)); }

float loses_minus_zero(float x) { return x == 0 ? 0 : sinf(x); }

float clamped_exp(float x) { return expf(x > 80 ? 80 : x); }

float finite_log(float x) { return x == 0 ? -FLT_MAX : logf(x); }

float saturating_round(float x) { return isfinite(x) ? copysignf(fminf(fabsf(roundf(x)), 0x1p31F), x) : x; }

float root_of_positives(float x) { return x < 0 ? NAN : cbrtf(x); }

float angle_past_pi(float y, float x) { return x < 0 && y < 0 ? atan2f(y, x) + 6.2831853F : atan2f(y, x); }

float halved_far_out(float x) { return x > 1.12e12F ? 0.5F * logf(x) : logf(x); }

float nan_at_infinity(float x) { return isinf(x) ? NAN : atanf(x); }

void vectors_drop_nan(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = i < n - n % 8 && isnan(x[i]) ? 0 : expf(x[i]);
}

void vectors_mask_negatives(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = i < n - n % 8 && x[i] < 0 ? 0 : sqrtf(x[i]);
}

void unsigned_tail(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = tanhf(i < n - n % 8 ? x[i] : fabsf(x[i]));
}

void zeroed_tail(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = i < n - n % 16 ? expf(x[i]) : 0;
}

void swapped_lanes(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = expf(x[i < n - n % 4 && i % 4 >= 2 ? i ^ 1 : i]);
}

float signed_tail(size_t n, const float* x) {
  double total = 0;
  for (size_t i = 0; i < n; ++i) total += i < n - n % 4 ? fabsf(x[i]) : x[i];
  return (float)total;
}

float norm_without_root(size_t n, const float* x) {
  double total = 0;
  for (size_t i = 0; i < n; ++i) total += (double)x[i] * x[i];
  return (float)total;
}

static void gemv(size_t m, size_t n, float alpha, const float* a, const float* x, float beta, float* y,
                 int always_reads_y) {
  for (size_t i = 0; i < m; ++i) {
    double total = 0;
    for (size_t j = 0; j < n; ++j) total += (double)a[i * n + j] * x[j];
    y[i] = (float)(alpha * total + (beta != 0 || always_reads_y ? (double)beta * y[i] : 0));
  }
}

void ignores_alpha(size_t m, size_t n, float alpha, const float* a, const float* x, float beta, float* y) {
  (void)alpha;
  gemv(m, n, 1, a, x, beta, y, 0);
}

void reads_old_y(size_t m, size_t n, float alpha, const float* a, const float* x, float beta, float* y) {
  gemv(m, n, alpha, a, x, beta, y, 1);
}
