// A sum whose error does not grow with its length.
#pragma once

#include <cmath>

#include <ulpgate/core/portable.hpp>

namespace ulpgate {

struct CompensatedSum {
  double sum;
  double lost;

  ULPGATE_PORTABLE void add(double term) {
    const double next = sum + term;
    const double from_term = next - sum;
    lost += (sum - (next - from_term)) + (term - from_term);
    sum = next;
  }

  ULPGATE_PORTABLE void add(CompensatedSum other) {
    add(other.sum);
    lost += other.lost;
  }

  // An infinite term turns the compensation into NaN.
  ULPGATE_PORTABLE double value() const { return std::isfinite(sum) ? sum + lost : sum; }
};

}  // namespace ulpgate
