// Measures series, confirms what they show on fresh values, and shrinks them as far as it still shows.
#pragma once

#include <ulpgate/engine/generate/series.hpp>
#include <ulpgate/engine/judge/examine.hpp>
#include <ulpgate/engine/judge/rounding_tests.hpp>
#include <ulpgate/engine/support/memory_quota.hpp>

namespace ulpgate {

using Inspection = std::function<void(const Trial&)>;
/// Makes one call and shows its trial to `inspect`. `number` counts within a round.
using SeriesCall = std::function<void(const Batch&, std::size_t number, const Inspection& inspect)>;

/// The figures of each output over a few calls.
struct Round {
  /// The output with the worst figure of that kind.
  std::size_t worst(std::string_view kind) const;
  double figure(std::string_view kind) const { return scores.empty() ? 0 : scores[worst(kind)].of(kind); }

  std::vector<RoundingScore> scores;
  double price = 0;
};

inline constexpr std::uint32_t most_calls_of_a_round = 64;

/// Refers to its arguments.
class SeriesSearch {
 public:
  SeriesSearch(const Operation& operation, Runner& runner, MemoryQuota& memory);

  /// One round, with the values of the run's own sweep. It has no scores if a call fails in another way.
  Round measure(const Sweep& sweep, const CallSeries& series, const SeriesCall& make_call) const;

  /// One with values that follow from no seed, so that a replay gets the same.
  Round fresh_round(const CallSeries& series, std::uint32_t round) const;

  /// A finding without its case, if two fresh rounds both show that kind. A second guess must also say more
  /// of them than the other kind does.
  std::optional<Finding> confirm(const CallSeries& series, const std::string& kind,
                                 bool is_second_guess = false) const;
  /// Gives the finding its case.
  void shrink(CallSeries series, Finding& finding) const;

 private:
  Round run(const Sweep& sweep, const CallSeries& series, std::uint32_t round, const SeriesCall& make_call,
            bool is_fresh) const;
  void describe(const Round& round, const CallSeries& series, Finding& finding) const;

  const Operation& operation_;
  Runner& runner_;
  MemoryQuota& memory_;
  Sweep fresh_;
};

}  // namespace ulpgate
