// The weaker contracts of libraries that rescale less often than the scaling rule asks.
#pragma once

#include <ulpgate/fixtures/flawed/phylo/plain.hpp>
#include <ulpgate/properties/phylo/arrays.hpp>

namespace ulpgate::phylo {

struct RescaleLimit {
  /// What `ulpgate_most_rescales` returns.
  int most = 0;
  const char* meaning = "";
  /// Makes the plain kernels do the least that the contract allows.
  Flaws flaws;
};

/// The plain kernels for every operation, which show what such flaws do to a result.
Backend plain_backend(Flaws flaws);

/// The limit that a backend has chosen, or null.
const RescaleLimit* rescale_limit_of(const Contract& contract);

/// An item that is within `budget` of needing one rescale too many is left out.
void add_rescale_limits(Operation& operation, const CombineArrays& arrays, double budget);
void add_rescale_limits(Operation& operation, const LogLikelihoodArrays& arrays);

}  // namespace ulpgate::phylo
