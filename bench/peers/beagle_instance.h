// The BEAGLE instance that both of its adapters time.
#pragma once

#include <libhmsbeagle/beagle.h>
#include <stddef.h>

/// One thread of SSE in double precision, with 4 states. Negative on failure.
static inline int create_instance(int tips, int vectors, int coded_tips, int patterns, int matrices,
                                  int scalers, int rates) {
  int processor = 0;
  BeagleInstanceDetails details;
  return beagleCreateInstance(tips, vectors, coded_tips, 4, patterns, 1, matrices, rates, scalers, &processor,
                              1, BEAGLE_FLAG_VECTOR_SSE | BEAGLE_FLAG_THREADING_NONE,
                              BEAGLE_FLAG_PRECISION_DOUBLE | BEAGLE_FLAG_SCALING_MANUAL, &details);
}
