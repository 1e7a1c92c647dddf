// Rations the long calls of a plan.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// What long calls may still spend: values that pass through the kernel, and work for the reference.
struct Purse {
  /// For one call with at most `distinct` different items. False, and nothing is spent, if it is too dear or
  /// does not fit in memory.
  bool pay(const Operation& operation, const Sizes& sizes, std::size_t distinct);

  double values = 0;
  double work = 0;
};

/// Larger for a faster reference.
Purse scaled_to_reference(const Operation& operation, Purse purse);

bool fits_in_memory(const Operation& operation, const Sizes& sizes, std::size_t distinct);

}  // namespace ulpgate
