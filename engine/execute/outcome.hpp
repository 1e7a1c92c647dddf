// What a backend did with one call: its outputs, and the faults that the guards saw.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>

#include <ulpgate/engine/declare/call.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// The kinds of finding that the engine knows. An operation's rules and pools add their own.
namespace fault_kind {
inline constexpr const char* accuracy = "accuracy";
inline constexpr const char* sign = "sign";
inline constexpr const char* not_finite = "not-finite";
inline constexpr const char* unwritten = "unwritten";
inline constexpr const char* unrepeatable = "unrepeatable";
inline constexpr const char* out_of_bounds = "out-of-bounds";
inline constexpr const char* input_changed = "input-changed";
inline constexpr const char* floating_point_state = "floating-point-state";
inline constexpr const char* status = "status";
inline constexpr const char* crash = "crash";
inline constexpr const char* hang = "hang";
inline constexpr const char* invariance = "invariance";
inline constexpr const char* stream = "stream";
/// These two are of many calls, and never of one.
inline constexpr const char* noise = "noise";
inline constexpr const char* bias = "bias";
inline constexpr std::array all{
    accuracy, sign,  not_finite, unwritten,  unrepeatable,         out_of_bounds, input_changed,
    status,   crash, hang,       invariance, floating_point_state, stream};
}  // namespace fault_kind

/// Unless an operation has a pool of that name.
inline bool is_of_rounding(const std::string& kind) {
  return kind == fault_kind::noise || kind == fault_kind::bias;
}

/// What a kind of fault is grouped under. A wrong sign, a broken rule and a bias are all wrong values.
inline std::string symptom_class(const std::string& kind) {
  const bool is_the_engines = std::ranges::count(fault_kind::all, std::string_view(kind)) > 0;
  return is_the_engines && kind != fault_kind::sign ? kind : fault_kind::accuracy;
}

/// One thing that is wrong in one call.
struct Fault {
  std::string kind;
  /// The result that is wrong. A broken guard has none.
  std::optional<std::size_t> result;
  double error = HUGE_VAL;
  double budget = 0;
  /// Empty for an error of measure, which `explain` words only on demand.
  std::string detail;
};

/// A value of a large call that is not finite, and lies outside its sample.
struct UnsampledValue {
  /// Among the listed values, and in the whole array.
  Place place;
  std::size_t position = 0;
  double value = 0;
};

/// What a backend did with one call.
struct Outcome {
  /// The outputs of the first run, and of each later run that gave other bits.
  std::vector<Call> outputs;
  std::vector<Place> unwritten;
  std::vector<Fault> faults;
  /// How long the call waited for its turn on the device.
  std::chrono::nanoseconds queued{};
  /// For each of `outputs`, how the kernel was called if not plainly, such as "in place". May be empty.
  std::vector<std::string> variants;
  /// Why the call could not be made, or empty.
  std::string untried;
  Invariance invariance;
  /// The call ended its worker, and the next one has to start another.
  bool lost_worker = false;

  /// A large call's `outputs` are the least and the greatest of the values that repeat each listed one. For
  /// each of those and each array, where in the whole array they lay.
  std::vector<std::vector<std::vector<std::uint64_t>>> positions;
  std::vector<UnsampledValue> unsampled;
  /// What the kernel took for it, beside its arrays.
  double kernel_seconds = 0;
  double kernel_bytes = 0;
  /// It had no room for its arrays, its own memory or its stack, which its faults then come of.
  bool ran_out_of_memory = false;
};

}  // namespace ulpgate
