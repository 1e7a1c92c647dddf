// A top-k router, for router.formula. It ranks the logits themselves, and takes the last of equal ones. The
// faulty form finds each rank's logit and then looks its expert up, so equal logits give one expert twice.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static int32_t best_left(size_t experts, const float* logits, const int32_t* taken, size_t count) {
  int32_t best = -1;
  for (size_t e = 0; e < experts; ++e) {
    int is_taken = 0;
    for (size_t r = 0; r < count; ++r) is_taken |= taken[r] == (int32_t)e;
    if (!is_taken && (best < 0 || logits[e] >= logits[best])) best = (int32_t)e;
  }
  return best;
}

void route(size_t tokens, size_t experts, size_t k, const float* logits, int32_t* chosen, float* weights) {
  for (size_t t = 0; t < tokens; ++t, logits += experts, chosen += k, weights += k) {
    float total = 0;
    for (size_t r = 0; r < k; ++r) {
      chosen[r] = best_left(experts, logits, chosen, r);
      total += weights[r] = expf(logits[chosen[r]] - logits[chosen[0]]);
    }
    for (size_t r = 0; r < k; ++r) weights[r] /= total;
  }
}

void faulty_route(size_t tokens, size_t experts, size_t k, const float* logits, int32_t* chosen,
                  float* weights) {
  route(tokens, experts, k, logits, chosen, weights);
  for (size_t i = 0; i < tokens * k; ++i) {
    const float* row = logits + i / k * experts;
    int32_t first = 0;
    while (row[first] != row[chosen[i]]) ++first;
    chosen[i] = first;
  }
}
