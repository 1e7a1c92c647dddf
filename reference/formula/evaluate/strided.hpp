// The fast level's inner loop, for a sum or a dot product of inputs that are read at fixed strides.
#pragma once

#include <cstddef>
#include <optional>

#include <ulpgate/reference/formula/evaluate/cell.hpp>

namespace ulpgate::formula {

/// Values of an input at a fixed distance.
struct Run {
  const double* first = nullptr;
  std::ptrdiff_t stride = 0;
};

struct RunSum {
  Fast value;
  Terms terms;
};

/// The sum of `count` products, in one tight loop. Nothing if a value is infinite or NaN, or so large or
/// small that it needs an exponent of its own.
std::optional<RunSum> sum_of_products(Run a, Run b, std::ptrdiff_t count);

}  // namespace ulpgate::formula
