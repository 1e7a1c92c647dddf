// toy.scale through prepare, run, fetch and release. With MISSPELT, it also exports a name that is nearly
// right. With WRONG_STAGES, the stages are wrong, and stand beside a plain form that is right.
#include <stdlib.h>
#include <string.h>

typedef struct {
  size_t n;
  double k;
  double values[];
} State;

int ulpgate_toy_scale_f64_prepare(size_t n, const double* k, const double* x, void** result) {
  State* state = malloc(sizeof(State) + 2 * n * sizeof(double));
  if (state == NULL) return 1;
  state->n = n;
  state->k = *k;
#ifdef WRONG_STAGES
  state->k = 1;
#endif
  memcpy(state->values, x, n * sizeof(double));
  *result = state;
  return 0;
}

int ulpgate_toy_scale_f64_run(State* state) {
  for (size_t i = 0; i < state->n; ++i) state->values[state->n + i] = state->k * state->values[i];
  return 0;
}

int ulpgate_toy_scale_f64_fetch(const State* state, double* y) {
  memcpy(y, state->values + state->n, state->n * sizeof(double));
  return 0;
}

void ulpgate_toy_scale_f64_release(State* state) { free(state); }

#ifdef WRONG_STAGES
int ulpgate_toy_scale_f64(size_t n, const double* k, const double* x, double* y) {
  for (size_t i = 0; i < n; ++i) y[i] = *k * x[i];
  return 0;
}
#endif

#ifdef MISSPELT
int ulpgate_toy_summ_f32(void) { return 0; }
#endif
