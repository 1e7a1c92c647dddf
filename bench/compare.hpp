// Says which benchmarks got slower or faster, between two files of timings or over a history.
#pragma once

#include <ulpgate/bench/timings.hpp>

namespace ulpgate {

enum class Pace { faster, same, slower, too_noisy };
constexpr std::array<std::string_view, 4> enum_names(Pace) {
  return {"faster", "same", "slower", "too noisy"};
}

struct PaceChange {
  std::string name;
  Pace pace = Pace::too_noisy;
  /// New time over old, and its interval.
  double ratio = 1;
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  bool relative_to_ceiling = false;
};

struct TimingComparison {
  std::vector<PaceChange> changes;
  std::vector<std::string> vanished;
  std::vector<std::string> added;

  /// Fails on a slowdown, and is inconclusive if a benchmark is too noisy or gone, or none is common.
  Status verdict() const;
};

/// The intervals hold together with 95 % confidence. `least_effect` is a fraction, such as 0.05.
TimingComparison compare_timings(const Timings& before, const Timings& after, double least_effect);

/// A page that plots speed and worst error from run to run on each machine, marks their steps, and plots
/// accuracy against speed. Runs are ordered by date, and named by their labels.
std::string history_page(const std::vector<Report>& reports, const std::vector<Timings>& timings);

}  // namespace ulpgate
