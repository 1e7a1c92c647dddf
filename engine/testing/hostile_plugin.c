// toy.scale in plain C, with the fault that the environment variable FAULT names.
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int has(const char* fault) {
  const char* chosen = getenv("FAULT");
  return chosen != NULL && strstr(chosen, fault) != NULL;
}

size_t ulpgate_alignment(void) { return has("declares-alignment") ? 32 : 0; }
size_t ulpgate_padding(void) { return has("declares-padding") ? 4 : 1; }
int ulpgate_unordered(void) { return has("declares-unordered"); }
int ulpgate_abi_version(void) { return has("future") ? 2 : 1; }

static int is_set_up = 0;

// With "one-setup", only the first worker can make the file that MARKER names.
int ulpgate_setup(void) {
  const char* marker = has("one-setup") ? getenv("MARKER") : NULL;
  is_set_up = !has("no-setup") && (marker == NULL || open(marker, O_CREAT | O_EXCL, 0600) >= 0);
  return is_set_up ? 0 : 5;
}

static void misbehave_on(double x) {
  if (x > -1e-200 && x < 0) {
    if (has("crash")) abort();
    if (has("exit")) _exit(7);
    while (has("hang")) pause();
  }
}

int ulpgate_toy_scale_f64(size_t n, const double* k, const double* x, double* y) {
  static unsigned calls = 0;
  if (!is_set_up) _exit(9);
  if (has("dies-from-16") && n >= 16) abort();
  if (has("ends-thread") && n == 5) pthread_exit(NULL);
  if (has("forks") && n == 5 && fork() < 0) return 1;
  if (has("needs-alignment") && (uintptr_t)x % 32 != 0) abort();
  size_t count = has("whole-vectors") ? (n + 3) / 4 * 4 : n;
  if (has("skips-tail")) count -= n % 4;
  for (size_t i = 0; i < count; ++i) {
    misbehave_on(x[i]);
    y[i] = *k * x[i];
  }
  if (n == 0) return 0;
  if (has("writes-before")) y[-1] = 0;
  if (has("reads-after")) (void)((const volatile double*)x)[n];
  if (has("reads-before")) (void)((const volatile double*)x)[-1];
  if (has("alters-input")) *(double*)k = 0;
  if (has("rounds-up")) fesetround(FE_UPWARD);
  if (has("flickers") && ++calls % 2 == 0 && x[0] > 0.1)
    y[0] = (double)((long double)*k * x[0] * (1 + 0x1p-54L));
  return has("complains") && n > 40 ? 3 : 0;
}
