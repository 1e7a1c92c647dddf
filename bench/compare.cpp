// Puts an interval on each ratio of times, after dividing by its ceiling's. A change counts only if its
// interval is clear of noise.
#include <ulpgate/bench/compare.hpp>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include <ulpgate/core/lists.hpp>

namespace ulpgate {
namespace {

// The chance that any of a comparison's intervals misses the true ratio.
constexpr double overall_risk = 0.05;
// The fastest fifth of the repetitions is kept, and no fewer than five.
constexpr std::ptrdiff_t one_kept_in = 5;
constexpr std::ptrdiff_t least_kept = 5;
// Wall time this far above CPU time means that the process was kept off its processor.
constexpr double most_wall_over_cpu = 1.15;
// What slows a kernel so much slower than its ceiling has little to do with what slows that.
constexpr double farthest_from_a_telling_ceiling = 32;
// One that shares its core or its caches also slows a process while it runs.
constexpr double most_slowed_by_a_neighbour = 2;
constexpr double most_slowed_by_throttling = 4;

// A mean of logarithms, and how well it is known.
struct LogMean {
  double mean = 0;
  double variance = 0;
  double freedom = 0;
};

// A busy machine only adds time, often to most of the repetitions. So this is the mean of the fastest
// ones, with Yuen's variance for a trimmed mean.
LogMean estimate(const Timing& timing, bool keeps_all) {
  if (timing.seconds.empty()) {
    const auto count = static_cast<double>(timing.repetitions);
    return {std::log(timing.mean), std::pow(timing.deviation / timing.mean, 2) / count, count - 1};
  }
  std::vector<double> logs = mapped(timing.seconds, [](double seconds) { return std::log(seconds); });
  std::ranges::sort(logs);
  const std::ptrdiff_t count = std::ssize(logs);
  const std::ptrdiff_t fastest =
      keeps_all || count < least_kept ? count : std::max(least_kept, count / one_kept_in);
  const auto kept = static_cast<double>(fastest);
  const double mean = std::accumulate(logs.begin(), logs.begin() + fastest, 0.0) / kept;
  std::fill(logs.begin() + fastest, logs.end(), logs.begin()[fastest - 1]);
  const double centre = std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  double squares = 0;
  for (const double value : logs) squares += (value - centre) * (value - centre);
  return {mean, squares / (kept * (kept - 1)), kept - 1};
}

// Welch and Satterthwaite's degrees of freedom.
LogMean difference(const LogMean& a, const LogMean& b) {
  if (a.freedom < 1 || b.freedom < 1) return {a.mean - b.mean};
  const double variance = a.variance + b.variance;
  const double spread = a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom;
  return {a.mean - b.mean, variance,
          spread > 0 ? std::max(1.0, variance * variance / spread) : a.freedom + b.freedom};
}

// A file of aggregates gives only a mean, which must not be set against the other's fastest repetitions.
LogMean change_of(const Timing& before, const Timing& after) {
  const bool keeps_all = before.seconds.empty() || after.seconds.empty();
  return difference(estimate(after, keeps_all), estimate(before, keeps_all));
}

// How many times as long as its work it took for want of a processor, or 1. A device may be what a benchmark
// waits for.
double starvation_of(const Timings& timings, const Timing* timing) {
  if (timing == nullptr || timing->wall_over_cpu.empty() || timing->name.ends_with("/manual_time") ||
      std::ranges::count(timings.gpu_backends, BenchName(timing->name).backend) > 0)
    return 1;
  const double waiting = median_of(timing->wall_over_cpu);
  return waiting > most_wall_over_cpu ? waiting : 1;
}

// The ratio of times that a busy machine or a throttled GPU could explain, or 1.
double disturbance(const Timings& before, const Timing& old, const Timings& after, const Timing& now) {
  if (old.is_throttled() || now.is_throttled()) return most_slowed_by_throttling;
  const bool waits_by_design =
      now.name.ends_with("/real_time") || now.name.find("threads") != std::string::npos;
  if (waits_by_design && (starvation_of(before, &old) > 1) == (starvation_of(after, &now) > 1)) return 1;
  const auto suffered = [](const Timings& timings, const Timing& timing) {
    const Timing* ceiling = timings.ceiling_of(timing);
    const bool is_on_the_host = ceiling != nullptr && BenchName(ceiling->name).backend == "ceiling";
    return std::max(starvation_of(timings, &timing), is_on_the_host ? starvation_of(timings, ceiling) : 1);
  };
  const double worst = std::max(suffered(before, old), suffered(after, now));
  return worst > 1 ? worst * most_slowed_by_a_neighbour : 1;
}

PaceChange judge(const std::string& name, const LogMean& change, double risk, double least_effect) {
  PaceChange result{.name = name, .ratio = std::exp(change.mean)};
  if (!(change.freedom >= 1 && change.variance >= 0)) return result;
  const double reach =
      quantile(complement(boost::math::students_t(change.freedom), risk / 2)) * std::sqrt(change.variance);
  result.low = std::exp(change.mean - reach);
  result.high = std::exp(change.mean + reach);
  // Runs differ by more than their repetitions show, so a change must clear half the least effect for
  // certain.
  const double effect = std::log1p(least_effect);
  const double size = std::abs(change.mean);
  if (size > effect && size - reach > effect / 2) {
    result.pace = change.mean > 0 ? Pace::slower : Pace::faster;
  } else if (size <= effect && size + reach < 2 * effect) {
    result.pace = Pace::same;
  }
  return result;
}

}  // namespace

Status TimingComparison::verdict() const {
  if (std::ranges::count(changes, Pace::slower, &PaceChange::pace) > 0) return Status::fail;
  const bool can_tell = !changes.empty() && vanished.empty() &&
                        std::ranges::count(changes, Pace::too_noisy, &PaceChange::pace) == 0;
  return can_tell ? Status::pass : Status::inconclusive;
}

TimingComparison compare_timings(const Timings& before, const Timings& after, double least_effect) {
  TimingComparison comparison;
  std::vector<std::pair<const Timing*, const Timing*>> pairs;
  for (const Timing& old : before.all) {
    const Timing* now = after.find(old.name);
    if (BenchName(old.name).is_ceiling()) continue;
    now == nullptr ? comparison.vanished.push_back(old.name) : pairs.push_back({&old, now});
  }
  for (const Timing& now : after.all) {
    if (before.find(now.name) == nullptr) comparison.added.push_back(now.name);
  }
  // Many benchmarks may share one ceiling, whose repetitions are gone through once.
  std::map<std::pair<const Timing*, const Timing*>, LogMean> ceiling_changes;
  for (const auto& [old, now] : pairs) {
    LogMean change = change_of(*old, *now);
    const Timing* old_ceiling = before.ceiling_of(*old);
    const Timing* ceiling = after.ceiling_of(*now);
    const bool relative = old_ceiling != nullptr && ceiling != nullptr &&
                          old->median() <= farthest_from_a_telling_ceiling * old_ceiling->median();
    const double risk = overall_risk / static_cast<double>(pairs.size());
    const Pace in_plain_time = judge(now->name, change, risk, least_effect).pace;
    if (relative) {
      const auto [known, is_new] = ceiling_changes.try_emplace({old_ceiling, ceiling});
      if (is_new) known->second = change_of(*old_ceiling, *ceiling);
      change = difference(change, known->second);
    }
    PaceChange& result = comparison.changes.emplace_back(judge(now->name, change, risk, least_effect));
    result.relative_to_ceiling = relative;
    // A ceiling that moved proves no change that the kernel's own time does not show.
    if (result.pace != Pace::same && result.pace != in_plain_time) result.pace = Pace::too_noisy;
    if (const double explained = disturbance(before, *old, after, *now);
        result.pace != Pace::same && result.low <= explained && result.high >= 1 / explained)
      result.pace = Pace::too_noisy;
  }
  return comparison;
}

}  // namespace ulpgate
