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

/// A sweep within a range seldom lands on its ends, and never with a long row of such values. These calls do.
/// Nothing that they show is counted.
class RangeProbes {
 public:
  RangeProbes(const Sweep& sweep, Runner& runner);

  /// Moves one end of a quantity's range towards `centre`, until inputs on it pass at the smallest sizes and
  /// at the largest. False if there is no such place. Adds to `limits` the sizes up to which that was
  /// checked, wherever more could be worse.
  bool draw_in(const Quantity& quantity, double centre, double other_end, double& end,
               std::vector<NamedNumber>& limits) const;

  /// The same for the most of a size, whose next value is known to fail.
  bool draw_in(std::size_t axis, std::size_t& most, std::vector<NamedNumber>& limits) const;

 private:
  enum class Fill { all, alternating, one, one_among_zeros, one_among_opposites };
  enum class Others { drawn, largest, least };

  struct Probe {
    Sizes sizes;
    std::uint32_t region = 0;
    Others others = Others::drawn;
    /// The input that is set to the end. Without one, an item is scaled until it gets there.
    std::optional<ArrayId> input;
    Fill fill = Fill::all;
    double sign = 1;
  };

  void find_extremes();
  std::vector<Probe> backgrounds(const Sizes& sizes, bool of_every_region) const;
  std::vector<ArrayId> inputs_that_set(const Quantity& quantity, double value) const;
  std::vector<Probe> probes_for(const Quantity& quantity, double end) const;
  std::optional<Call> background_of(const Probe& probe) const;
  std::optional<Call> scaled_to(const Call& call, const Quantity& quantity, double end, bool is_upper) const;
  std::optional<Call> call_on_end(const Probe& probe, const Quantity& quantity, double other_end,
                                  double end) const;
  bool fails(const std::optional<Call>& call) const;
  void add_limit(std::size_t axis, std::size_t most, std::vector<NamedNumber>& limits) const;

  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  /// The sizes along which one result takes in more values, and the largest that they can be together.
  std::vector<std::size_t> spanned_;
  Sizes smallest_, corner_;
  /// For each input, the least and the largest finite value that a region drew.
  std::vector<std::pair<double, double>> extremes_;
};

}  // namespace ulpgate
