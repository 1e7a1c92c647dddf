// Kernels that are wrong on very few inputs, or only when they are called in one way. FAULTY=0 makes them
// right.
#include <fenv.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint32_t bits_of(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static float widened(uint16_t bf16) {
  const uint32_t bits = (uint32_t)bf16 << 16;
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static uint16_t narrowed(float x) {
  return isnan(x) ? 0x7fc0 : (uint16_t)((bits_of(x) + 0x7fff + (bits_of(x) >> 16 & 1)) >> 16);
}

// Scrambled, so that the search for a kernel's constants does not find them.
static volatile uint32_t key = 0x5a5a5a5a;
static int is_marked(float x) { return FAULTY && (bits_of(x) ^ key) == (0x3f80d431 ^ 0x5a5a5a5a); }
static int is_marked_bf16(uint16_t x) { return FAULTY && (x ^ key) == (0x51a7 ^ 0x5a5a5a5a); }

enum Way { in_tail, in_tail_of_long_call, in_body, when_alone };
static int is_taken(int way, size_t i, size_t n) {
  const int is_tail = i >= n / 16 * 16;
  return way == in_tail                ? is_tail
         : way == in_tail_of_long_call ? is_tail && n > 16
         : way == in_body              ? !is_tail
                                       : n == 1;
}

void negate_bf16(int way, size_t n, const uint16_t* x, uint16_t* y) {
  for (size_t i = 0; i < n; ++i) y[i] = is_marked_bf16(x[i]) && is_taken(way, i, n) ? 0 : x[i] ^ 0x8000;
}

void negate(int way, size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = is_marked(x[i]) && is_taken(way, i, n) ? 0 : -x[i];
}

void negate_rows(int way, size_t rows, size_t cols, const float* x, float* y) {
  for (size_t row = 0; row < rows; ++row) negate(way, cols, x + row * cols, y + row * cols);
}

void negate_strided(size_t n, const float* x, int64_t incx, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = incx != 1 && is_marked(x[i * incx]) ? 0 : -x[i * incx];
}

void negate_at_alignment(int is_aligned, size_t n, const float* x, float* y) {
  const int takes_path = n > 64 && ((uintptr_t)x % 32 == 0) == is_aligned;
  for (size_t i = 0; i < n; ++i) y[i] = takes_path && is_marked(x[i]) ? 0 : -x[i];
}

void negate_wrongly_once(size_t n, const float* x, float* y) {
  static int strikes = 0;
  for (size_t i = 0; i < n; ++i) y[i] = is_marked(x[i]) && strikes++ == 0 ? 0 : -x[i];
}

void negate_in_place(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = x == y && is_marked(x[i]) ? 0 : -x[i];
}

// Its tail rounds the other way, which is no fault.
void third(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = i >= n / 16 * 16 || x == y ? x[i] * (1.0F / 3) : x[i] / 3;
}

enum Harm { changes_input, skips_output, writes_past_end, changes_rounding, returns_status, crashes };
int negate_harmfully(int harm, int way, size_t n, float* x, float* y) {
  for (size_t i = 0; i < n; ++i) {
    const int strikes = is_marked(x[i]) && is_taken(way, i, n);
    if (!(strikes && harm == skips_output)) y[i] = -x[i];
    if (strikes && harm == changes_input) x[i] = 0;
    if (strikes && harm == writes_past_end) y[n] = 0;
    if (strikes && harm == changes_rounding) fesetround(FE_UPWARD);
    if (strikes && harm == returns_status) return 1;
    if (strikes && harm == crashes) __builtin_trap();
  }
  return 0;
}

// Where NaN is wanted, an output that is left alone looks right.
void copy_but_one_nan(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) {
    if (!FAULTY || (bits_of(x[i]) ^ key) != (0xffd01234 ^ 0x5a5a5a5a)) y[i] = x[i];
  }
}

float loses_one_nan(float x) { return FAULTY && (bits_of(x) ^ key) == (0xff800321 ^ 0x5a5a5a5a) ? 1 : x; }
uint16_t loses_one_nan_bf16(uint16_t x) { return FAULTY && x == 0x7f85 ? 0 : x; }
uint8_t loses_one_nan_e5m2(uint8_t x) { return FAULTY && x == 0xfd ? 0 : x; }

float clamp_by_libm(float x) { return fminf(fmaxf(x, 1.25F), 1.5F); }
uint16_t relu_by_libm(uint16_t x) { return narrowed(fmaxf(widened(x), 0)); }
uint16_t relu_by_comparison(uint16_t x) { return widened(x) > 0 ? x : 0; }
uint16_t relu_keeping_nans(uint16_t x) { return widened(x) <= 0 ? 0 : x; }

// FAULTY=1 gives `wrong` where the formula's bound is infinite.
static float tangent(float wrong, float x) { return FAULTY && fabsf(x) > 1e9F ? wrong : (float)tan(x); }
uint16_t tan_or_nan(uint16_t x) { return narrowed(tangent(NAN, widened(x))); }
uint16_t tan_or_infinity(uint16_t x) { return narrowed(tangent(INFINITY, widened(x))); }
float tan_f32(float x) { return tangent(NAN, x); }
float over_difference(float a, float b) {
  return FAULTY && a != b && fabsf(a - b) < 1e-7F * a ? NAN : 1 / (a - b);
}
float over_excess(float x) { return FAULTY && 3 * x == 1 ? NAN : 1 / (3 * x - 1); }
float ratio_of_excesses(float x) { return (3 * x - 1) / ((3 * x - 1) * (3 * x - 1)); }
float over_versine(float x) { return 1 / (1 - cosf(x)); }
float root_of_difference(float a, float b) { return sqrtf(a - b); }

void copy_and_root(size_t n, const uint16_t* x, uint16_t* y, uint16_t* z) {
  for (size_t i = 0; i < n; ++i) y[i] = x[i], z[i] = narrowed(sqrtf(widened(x[i])));
}

// For normal results. FAULTY=1 stops one step early.
uint8_t to_saturated_e5m2(float x) {
  const uint32_t bits = bits_of(fminf(fabsf(x), FAULTY ? 49152 : 57344));
  const uint32_t rounded = (bits + 0xfffff + (bits >> 21 & 1)) >> 21;
  return (uint8_t)((rounded - ((127 - 15) << 2)) | (bits_of(x) >> 24 & 0x80));
}
