// The timings in any file of Google Benchmark's, ours or a user's.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// `values` must not be empty.
double median_of(const std::vector<double>& values);

struct Timing {
  std::string name;
  /// One for each repetition: seconds an item where items are counted, and else an iteration.
  std::vector<double> seconds;
  /// For each repetition that states both: its wall time over its CPU time.
  std::vector<double> wall_over_cpu;
  /// For each repetition: seconds an iteration.
  std::vector<double> call_seconds;
  /// On a GPU, for each repetition: the host's own seconds in a call.
  std::vector<double> launch_seconds;
  /// Calls that were left out since the GPU's clock was slowed, and repetitions that had no others.
  std::size_t discarded_calls = 0;
  std::size_t throttled_repetitions = 0;
  /// For a file that has only aggregates.
  double mean = 0;
  double deviation = 0;
  std::size_t repetitions = 0;

  double median() const { return seconds.empty() ? mean : median_of(seconds); }
  bool is_throttled() const { return 2 * throttled_repetitions > seconds.size(); }
};

inline constexpr const char* arithmetic_peak = "arithmetic-peak";
inline constexpr const char* gpu_arithmetic_peak = "arithmetic-peak-cuda";

/// The parts of <operation>/<format>/<backend>/<size>.
struct BenchName {
  explicit BenchName(const std::string& name);

  /// "<operation>/<format>", or empty for a name of another form.
  std::string subject;
  std::string backend;
  std::string size;

  bool is_ceiling() const {
    return backend == "ceiling" || backend == "ceiling-cuda" || backend == "empty-launch" ||
           backend == arithmetic_peak || backend == gpu_arithmetic_peak;
  }
};

enum class Clock { wall, processor };

struct Timings {
  Provenance provenance;
  /// What should be equal for two files to be comparable.
  std::string hardware;
  std::vector<Timing> all;
  /// Where each name is in `all`.
  std::unordered_map<std::string, std::size_t> places;

  const Timing* find(const std::string& name) const;
  /// The ceiling that was timed beside a benchmark, on the same kind of memory, or null.
  const Timing* ceiling_of(const Timing& timing) const;

  /// The backends that ran on a GPU.
  std::vector<std::string> gpu_backends;
};

/// Throws InputError, naming `file`, if the text is no such file. What ran on a GPU keeps the wall's clock.
Timings parse_timings(const std::string& text, const std::string& file, Clock clock = Clock::wall);

/// Items a second, the time of a call and of its launch, the share of the roofline, and the ratio to each
/// peer.
std::string timing_table(const Timings& timings, const std::vector<std::string>& peers);

// A process can be slow from start to end, through its place in memory or a neighbour on its core, and its
// own repetitions cannot show that. So they are spread over rounds, each in a fresh process.

/// How many of `total` repetitions each round gets.
std::vector<std::size_t> split_into_rounds(std::size_t total);

/// Joins the files of several rounds into one, as if each benchmark had run once, and adds who made it.
std::string join_rounds(const std::vector<std::string>& parts, const Provenance& provenance,
                        const std::vector<std::string>& gpu_backends, const std::set<std::string>& left_out);

}  // namespace ulpgate
