// The contents of a case file, which replays by itself.
#pragma once

#include <string>
#include <vector>

#include <ulpgate/core/format.hpp>

namespace ulpgate {

/// The version of every JSON file that ulpgate defines.
inline constexpr int record_format = 1;

/// A size, or an array's stride.
struct NamedNumber {
  std::string name;
  std::int64_t value = 0;
  ULPGATE_FIELDS(name, value)
};

/// One input array of a case file. Floating-point values are hex floats.
struct SavedArray {
  std::string name;
  Element element = Element::f64;
  std::vector<std::string> values;
  /// In a large call: how often each value stands in a row, if not once. The list is repeated as far as
  /// needed.
  std::vector<std::uint64_t> runs;
  ULPGATE_FIELDS(name, element, values, runs)
};

/// What making a failing call again has shown.
enum class Recurrence { repeats, race, after_earlier_call };
constexpr std::array<std::string_view, 3> enum_names(Recurrence) {
  return {"repeats", "race", "after-earlier-call"};
}

/// A case file: the inputs of one call, bit for bit, and the finding that they showed.
struct SavedCase {
  int format = record_format;
  std::string operation;
  Format number_format = Format::f64;
  std::string backend;
  std::string kind;
  std::string region;
  std::uint64_t n = 0;
  std::vector<SavedArray> inputs;
  /// All sizes, the count included. Empty if `n` is the only one.
  std::vector<NamedNumber> sizes;
  /// For each array with gaps: "x" for its first axis, "x:1" for the next, and "x:bytes" for a field of
  /// records.
  std::vector<NamedNumber> strides;
  /// If not 0, only this many items are listed, and the call repeats them in turn up to `n`.
  std::uint64_t period = 0;
  /// For an operation that is a formula: its text, the prototype that it was called through, and the kernel's
  /// other keys, as lines of TOML.
  std::string formula;
  std::string function;
  std::string contract;
  /// The calls that the same process must make first, in this order, for the finding to show.
  std::vector<SavedCase> earlier_calls;
  /// For an earlier call: how often it is made.
  std::uint64_t times = 1;
  Recurrence recurrence = Recurrence::repeats;
  /// Only for a large call: the sizes that `inputs` has. They repeat along each axis up to `sizes`.
  std::vector<NamedNumber> listed;
  /// Where only a sample of its outputs is judged: an output, and a place in one result that must be in it.
  std::vector<NamedNumber> watched;
  ULPGATE_FIELDS(format, operation, number_format, backend, kind, region, n, sizes, strides, period, formula,
                 function, contract, inputs, earlier_calls, times, recurrence, listed, watched)
};

}  // namespace ulpgate
