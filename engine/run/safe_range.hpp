// The ranges within which a failing kernel can still be used.
#pragma once

#include <map>
#include <mutex>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/tally.hpp>

namespace ulpgate {

/// Where along each quantity some cases lay. Any thread may add to it.
class Stretches {
 public:
  void add_failures(const Operation& operation, const Batch& batch, const ProfileBins& places,
                    const Trial& trial);
  void add_all(const Operation& operation, const Batch& batch, const ProfileBins& places);
  /// Does nothing for a call of several items, of which only some may fail.
  void add_lone_item(const Operation& operation, const Call& call);
  void add(const Stretches& other);
  /// In ascending order: the least and the largest value in each place of the quantity's profile.
  std::vector<std::pair<double, double>> along(std::size_t quantity) const;

 private:
  void add(std::pair<std::size_t, std::size_t> place, double value);

  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::size_t>, std::pair<double, double>> stretches_;
};

/// Sweeps an operation with a seed that nothing has been tried with, and notes where it failed and what it
/// tried. Returns the number of cases if it passed.
using FreshSweep = std::function<std::optional<std::uint64_t>(const Operation&, Effort, Stretches& failures,
                                                              Stretches& tried)>;

/// For each quantity and size, the widest range around the realistic inputs that holds no failure, if inputs
/// on its ends and a fresh sweep within it pass too. The result's findings have their evidence.
std::vector<SafeRange> find_safe_ranges(const Sweep& sweep, Runner& runner, const Result& result,
                                        const Stretches& failures, Effort effort,
                                        const FreshSweep& fresh_sweep);

}  // namespace ulpgate
