// A product with 4-bit block-scaled weights, for product.formula. The faulty form reads a scale as a signed
// byte, which is right for all scales up to 1.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static const float values[16] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6, -0.0F, -0.5F, -1, -1.5F, -2, -3, -4, -6};

static void multiply(size_t m, size_t n, size_t blocks, const float* x, const uint8_t* codes,
                     const uint8_t* scales, float* y, int has_signed_scales) {
  for (size_t i = 0; i < m; ++i) {
    for (size_t j = 0; j < n; ++j) {
      float sum = 0;
      for (size_t block = 0; block < blocks; ++block) {
        const float* inputs = x + 32 * (i * blocks + block);
        const uint8_t* pairs = codes + 16 * (j * blocks + block);
        const uint8_t scale = scales[j * blocks + block];
        float part = 0;
        for (size_t p = 0; p < 16; ++p)
          part += inputs[2 * p] * values[pairs[p] & 15] + inputs[2 * p + 1] * values[pairs[p] >> 4];
        sum += ldexpf(part, (has_signed_scales ? (int8_t)scale : scale) - 127);
      }
      y[i * n + j] = sum;
    }
  }
}

void product(size_t m, size_t n, size_t blocks, const float* x, const uint8_t* codes, const uint8_t* scales,
             float* y) {
  multiply(m, n, blocks, x, codes, scales, y, 0);
}

void faulty_product(size_t m, size_t n, size_t blocks, const float* x, const uint8_t* codes,
                    const uint8_t* scales, float* y) {
  multiply(m, n, blocks, x, codes, scales, y, 1);
}
