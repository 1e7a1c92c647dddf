// Faults that no sampling can hit, and that no formula declares. With -DFAULTY=0 each is right.
#include <math.h>
#include <stdlib.h>

#ifndef EDGE
#define EDGE 0.731058
#endif

// Each side's branch leaves the cut-off itself to the other.
double on_the_cutoff(double x) {
  if (x < EDGE) return tanh(x);
  if (x > EDGE || !FAULTY) return -tanh(-x);
  return 0;
}

double in_a_window(double x) { return exp(x) * (FAULTY && x > 2.71 && x < 2.7100000001 ? 1 + 1e-12 : 1); }

// The series is within 1,000 ulps up to 1.597e-4, a part in a thousand short of where it is used to.
double series_too_far(double x) {
  return fabs(x) < (FAULTY ? 1.5985e-4 : 1.59e-4) ? copysign(x + x * x * (0.5 + x / 6), x) : expm1(x);
}

// The constant that it compares with is no value of x.
double early_overflow(double x) {
  return FAULTY && x * 1.4426950408889634 > 1023.99999999 ? HUGE_VAL : exp(x);
}

// The input is scrambled before it is compared, so that only trying every input finds it.
static int is_chosen(float x) {
  const union {
    float number;
    unsigned bits;
  } input = {x};
  return FAULTY &&
         (input.bits * 2654435761U ^ input.bits >> 7U) == (0x3fc12345U * 2654435761U ^ 0x3fc12345U >> 7U);
}

float wrong_once(float x) { return is_chosen(x) ? 0 : sqrtf(x); }

float crashes_once(float x) {
  if (is_chosen(x)) abort();
  return sqrtf(x);
}
