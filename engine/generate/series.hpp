// A series is any number of calls of one shape and one region, over which noise and bias are measured.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>

namespace ulpgate {

struct CallSeries {
  std::uint32_t region = 0;
  Sizes sizes;
  std::vector<Stride> strides;

  auto operator<=>(const CallSeries&) const = default;  // NOLINT(modernize-use-nullptr): it sees a 0 here
};

/// Whether the tests of noise and bias apply. A budget that the user wrote means what it says.
bool has_rounding_tests(const Operation& operation, const std::string& backend);

/// The series that a call could be one of, if its values round at random.
std::optional<CallSeries> series_of(const Sweep& sweep, const Batch& batch);

/// One for each class of lengths of each summed size, in shapes that the sweep has anyway.
std::vector<CallSeries> plan_series(const Sweep& sweep, Effort effort);

/// Empty if the reference cannot afford it.
std::optional<PlannedCall> plan_call_of(const Sweep& sweep, const CallSeries& series, std::uint32_t number);

}  // namespace ulpgate
