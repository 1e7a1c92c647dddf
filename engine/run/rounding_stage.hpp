// One backend's tests of noise and bias. Calls of the sweep and a few planned series raise suspicions, and
// only fresh values make a finding of one.
#pragma once

#include <mutex>

#include <ulpgate/engine/search/series_search.hpp>

namespace ulpgate {

class RoundingStage {
 public:
  /// Refers to its arguments.
  RoundingStage(const Sweep& sweep, Runner& runner, MemoryQuota& memory)
      : sweep_(sweep), runner_(runner), search_(sweep.operation(), runner, memory) {}

  /// Both may be called from any thread. Returns whether zeros would have been suspected in each output.
  bool look_at(std::size_t call, const Batch& batch, const Trial& trial);
  void measure(std::size_t place, const CallSeries& series, const SeriesCall& make_call, Result& result);

  /// At most one of each kind in each region.
  std::vector<Finding> findings(std::size_t threads, bool with_cases);

 private:
  struct Suspect {
    /// The lowest that is confirmed makes the finding, in whichever shard it lies.
    std::uint64_t rank = 0;
    CallSeries series;
    bool is_second_guess = false;
  };

  void suspect(std::uint64_t order, const CallSeries& series, const RoundingScore& score);

  const Sweep& sweep_;
  Runner& runner_;
  SeriesSearch search_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::uint32_t>, std::vector<Suspect>> suspects_;
};

}  // namespace ulpgate
