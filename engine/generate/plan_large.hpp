// The large calls of a sweep. They are planned for each backend, since a GPU gets larger ones.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/reports/record/saved_case.hpp>

namespace ulpgate {

/// A value for some of an operation's sizes, as the user names them.
using NamedShape = std::vector<NamedNumber>;

/// Calls that rise to one shape, and then try other patterns on it. Each tells what the next will take.
struct Climb {
  std::vector<PlannedCall> calls;
  /// If the user has named the shape, its text. The result is then inconclusive unless it is reached.
  std::string name;
};

/// What a backend can be given.
struct Capacity {
  bool is_a_gpu = false;
  /// Its sizes may pass 2^31, and its offsets.
  bool has_wide_sizes = false;
  bool has_wide_offsets = true;
};

/// A named shape that the reference cannot afford gets a climb with no calls.
std::vector<Climb> plan_large(const Sweep& sweep, Effort effort, const Capacity& capacity,
                              const std::vector<NamedShape>& named);

/// Whether the operation has all of those sizes.
bool has_sizes(const Operation& operation, const NamedShape& shape);
/// The others are middling. Throws InputError if the operation admits no such call.
Sizes sizes_at(const Operation& operation, const NamedShape& shape);

}  // namespace ulpgate
