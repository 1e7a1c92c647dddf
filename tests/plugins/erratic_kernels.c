// Kernels for y = 2 x whose results depend on more than their inputs: on chance, or on earlier calls.
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static int one_in(uint32_t calls) {
  uint32_t drawn = 0;
  return getentropy(&drawn, sizeof drawn) == 0 && drawn % calls == 0;
}

void sound(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] = 2 * x[i];
}

static void spoil(size_t n, float* y) {
  if (n > 0) y[n / 2] = y[n / 2] == 0 ? 1 : y[n / 2] / 3;
}

static void add_window(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; ++i) y[i] *= x[i] > 2 && x[i] < 2.5F ? 1.001F : 1;
}

static void spoil_one_in(uint32_t calls, size_t n, const float* x, float* y) {
  sound(n, x, y);
  if (one_in(calls)) spoil(n, y);
}

void one_in_2(size_t n, const float* x, float* y) { spoil_one_in(2, n, x, y); }
void one_in_50(size_t n, const float* x, float* y) { spoil_one_in(50, n, x, y); }
void one_in_1000(size_t n, const float* x, float* y) { spoil_one_in(1000, n, x, y); }

void crashes_by_chance(size_t n, const float* x, float* y) {
  if (one_in(200)) abort();
  sound(n, x, y);
}

void hangs_by_chance(size_t n, const float* x, float* y) {
  if (one_in(200)) pause();
  sound(n, x, y);
}

struct Half {
  size_t n;
  const float* x;
  float* y;
};

// The two threads share `held`. Sleeping lets them meet on one core too.
static void* double_half(void* argument) {
  static volatile float held;
  const struct Half* half = argument;
  for (size_t i = 0; i < half->n; ++i) {
    held = half->x[i];
    if (i == 0 && one_in(8)) usleep(200);
    half->y[i] = 2 * held;
  }
  return NULL;
}

void shares_a_temporary(size_t n, const float* x, float* y) {
  if (n < 32) return sound(n, x, y);
  struct Half halves[] = {{n / 2, x, y}, {n - n / 2, x + n / 2, y + n / 2}};
  pthread_t other;
  if (pthread_create(&other, NULL, double_half, &halves[0]) != 0) abort();
  double_half(&halves[1]);
  pthread_join(other, NULL);
}

void sized_by_the_first_call(size_t n, const float* x, float* y) {
  static size_t room = 0;
  if (room == 0) room = n;
  for (size_t i = 0; i < n; ++i) y[i] = i < room ? 2 * x[i] : 0;
}

void sized_by_the_longest_call(size_t n, const float* x, float* y) {
  static size_t longest = 0;
  sound(n, x, y);
  if (n > longest) longest = n;
  if (longest >= 1000 && n < longest) spoil(n, y);
}

void sized_by_the_last_call(size_t n, const float* x, float* y) {
  static size_t last = 0;
  sound(n, x, y);
  if (n < last) spoil(n, y);
  last = n;
}

void keeps_a_nan(size_t n, const float* x, float* y) {
  static float scratch = 0;
  for (size_t i = 0; i < n; ++i) y[i] = 2 * x[i] + scratch;
  for (size_t i = 0; i < n; ++i) scratch = isnan(x[i]) ? x[i] : scratch;
}

static void cached(uintptr_t key, size_t n, const float* x, float* y) {
  static uintptr_t known = 0;
  static float first = 0;
  if (n == 0) return;
  sound(n, x, y);
  if (key != known) first = y[0];
  known = key;
  y[0] = first;
}

void cached_by_size(size_t n, const float* x, float* y) { cached(n, n, x, y); }
void cached_by_address(size_t n, const float* x, float* y) { cached((uintptr_t)x, n, x, y); }

// Its first result is off by one in the last place, which is within the budget.
void other_bits_at_first(size_t n, const float* x, float* y) {
  static int calls = 0;
  sound(n, x, y);
  if (n > 0 && calls++ == 0) y[0] = nextafterf(y[0], y[0] > 1 ? 0 : 2);
}

void wrong_after_1000_calls(size_t n, const float* x, float* y) {
  static int calls = 0;
  sound(n, x, y);
  if (++calls > 1000) spoil(n, y);
}

void crashes_after_300_calls(size_t n, const float* x, float* y) {
  static int calls = 0;
  if (++calls > 300) abort();
  sound(n, x, y);
}

static int follows_a_long_call(size_t n) {
  static size_t longest = 0;
  if (n > longest) longest = n;
  return longest > 4096 && n < longest;
}

void crashes_after_a_long_call(size_t n, const float* x, float* y) {
  if (follows_a_long_call(n)) abort();
  sound(n, x, y);
}

void hangs_after_a_long_call(size_t n, const float* x, float* y) {
  if (follows_a_long_call(n)) pause();
  sound(n, x, y);
}

void window(size_t n, const float* x, float* y) {
  sound(n, x, y);
  add_window(n, x, y);
}

void window_and_one_in_50(size_t n, const float* x, float* y) {
  one_in_50(n, x, y);
  add_window(n, x, y);
}

void window_and_longest_call(size_t n, const float* x, float* y) {
  sized_by_the_longest_call(n, x, y);
  add_window(n, x, y);
}

void window_and_kept_nan(size_t n, const float* x, float* y) {
  keeps_a_nan(n, x, y);
  add_window(n, x, y);
}

void window_and_cache(size_t n, const float* x, float* y) {
  cached_by_size(n, x, y);
  add_window(n, x, y);
}
