// Kernels that are right only within some range of their inputs, or of a size.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

void softmax_without_maximum(size_t rows, size_t cols, const float* x, float* y) {
  for (size_t r = 0; r < rows; ++r, x += cols, y += cols) {
    float total = 0;
    for (size_t j = 0; j < cols; ++j) total += expf(x[j]);
    for (size_t j = 0; j < cols; ++j) y[j] = expf(x[j]) / total;
  }
}

// The sum of squares overflows early.
void norm_with_a_low_ceiling(size_t rows, size_t cols, const float* x, float* y) {
  for (size_t r = 0; r < rows; ++r, x += cols) {
    double squares = 0;
    for (size_t j = 0; j < cols; ++j) squares += (double)x[j] * x[j];
    y[r] = squares > 1e8 ? INFINITY : (float)sqrt(squares);
  }
}

float tanh_by_exp(float x) { return (float)(expm1(2.0 * x) / (expf(2 * x) + 1.0)); }

// Long calls take a path that overflows sooner.
void exp_with_a_long_path(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = x[i] > (n > 30000 ? 60 : 80) ? INFINITY : expf(x[i]);
}

void square_in_16_bits(size_t n, const int32_t* x, int32_t* y) {
  for (size_t i = 0; i < n; ++i) y[i] = (int16_t)((uint32_t)x[i] * (uint32_t)x[i]);
}

// Any values show that it stops at 300, and only the largest that its total wraps before that.
void sum_of_a_first_block(size_t rows, size_t cols, const uint8_t* x, int32_t* y) {
  for (size_t r = 0; r < rows; ++r, x += cols) {
    uint16_t total = 0;
    for (size_t j = 0; j < cols && j < 300; ++j) total = (uint16_t)(total + x[j]);
    y[r] = total;
  }
}
