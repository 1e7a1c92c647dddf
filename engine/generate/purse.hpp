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

/// Larger for a reference that bounds its own error, since that seldom needs more than doubles.
Purse scaled_to_reference(const Operation& operation, Purse purse);

/// The sizes of what the reference evaluates, when items repeat after `distinct`.
Sizes evaluated_sizes(const Operation& operation, Sizes sizes, std::size_t distinct);
bool fits_in_memory(const Operation& operation, const Sizes& sizes, std::size_t distinct);

}  // namespace ulpgate
