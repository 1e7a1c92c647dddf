// Looks for a steady factor, a narrower format or a power law in the errors, and for steps at cut-offs.
#include <ulpgate/engine/explain/value_causes.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Fewer failures than this share many things by chance.
constexpr std::size_t least_sample = 12;

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

std::string wrong_outputs(const Observations& failures, const Operation& operation) {
  std::vector<bool> wrong;
  for (const Observation* failure : failures) {
    wrong.resize(std::max(wrong.size(), failure->wrong_values.size()));
    for (std::size_t i = 0; i < failure->wrong_values.size(); ++i)
      wrong[i] = wrong[i] || failure->wrong_values[i];
  }
  if (wrong.size() < 2) return "";
  constexpr std::size_t most_named_values = 6;
  std::vector<std::string> outputs;
  std::vector<std::string> values;
  std::size_t at = 0;
  for (const ArrayId id : operation.measured_outputs()) {
    const std::size_t before = values.size();
    for (const std::size_t end = at + operation[id].size(); at < end; ++at) {
      if (wrong[at]) values.push_back(result_value_name(operation, at));
    }
    if (values.size() > before) outputs.push_back(operation[id].name);
  }
  const bool names_values = values.size() <= most_named_values && values.size() < wrong.size();
  if (values.empty() || (!names_values && outputs.size() == operation.measured_outputs().size())) return "";
  return fmt::format("only in {}", fmt::join(names_values ? values : outputs, ", "));
}

std::string level_of_errors(const Observations& failures, const Operation& operation) {
  std::vector<double> ratios;
  std::vector<double> errors;
  for (const Observation* failure : failures) {
    const double ratio = failure->got / failure->wanted;
    if (!std::isfinite(ratio)) continue;
    ratios.push_back(ratio);
    errors.push_back(std::abs(ratio - 1));
  }
  if (ratios.size() < std::max(least_sample, failures.size() * 3 / 4)) return "";
  const double middle = quantile(ratios, 0.5);
  // The sentence tells of a wrong sign.
  if (std::abs(middle + 1) < 1e-3) return "";
  if (middle != 0 &&
      quantile(ratios, 0.9) - quantile(ratios, 0.1) < std::min(std::abs(middle - 1), std::abs(middle)) / 20) {
    return std::abs(middle - 1) < 0.01
               ? fmt::format("results are too {} by a steady {} of their value",
                             middle > 1 ? "large" : "small", number_text(std::abs(middle - 1), 2))
               : fmt::format("results are {} times the right ones", number_text(middle, 4));
  }
  // Rounding errors fill the range up to about an ulp, and few lie far under it.
  constexpr double widest_spread = 30;
  const double high = quantile(errors, 0.8);
  if (high > widest_spread * quantile(errors, 0.2) || operation.format == Format::q16) return "";
  for (const Format narrower : {Format::f32, Format::f16, Format::bf16}) {
    const double ulp = epsilon(narrower);
    const double least = narrower == Format::f32 ? ulp / 32 : ulp / 8;
    if (ulp > 256 * epsilon(operation.format) && least < high &&
        high < (narrower == Format::f32 ? 4 : 1) * ulp)
      return fmt::format("errors are those of {}", name_of(narrower));
  }
  return "";
}

std::string steady_offset(const Observations& failures) {
  std::vector<double> offsets;
  for (const Observation* failure : failures) {
    if (const double offset = failure->got - failure->wanted; std::isfinite(offset))
      offsets.push_back(offset);
  }
  if (offsets.size() < std::max(least_sample, failures.size() * 3 / 4)) return "";
  const double middle = quantile(offsets, 0.5);
  if (!(quantile(offsets, 0.9) - quantile(offsets, 0.1) < std::abs(middle) / 1000)) return "";
  return fmt::format("results are too {} by {}", middle > 0 ? "large" : "small",
                     number_text(std::abs(middle), 4));
}

// Fitted to the worst error in each of a few equal parts of the logarithm. Empty unless a power fits them
// well.
std::optional<double> power_through(const std::vector<std::pair<double, double>>& logs) {
  constexpr double parts = 10;
  constexpr std::size_t least_parts = 6;
  constexpr double least_correlation = 0.97;
  constexpr double most_bend = 0.4;
  if (logs.size() < least_sample) return {};
  const auto [low, high] = std::ranges::minmax(logs);
  std::map<int, std::pair<double, double>> peaks;
  for (const auto& point : logs) {
    const int part = static_cast<int>((point.first - low.first) / (high.first - low.first + 1e-9) * parts);
    auto& peak = peaks.try_emplace(part, point).first->second;
    if (point.second > peak.second) peak = point;
  }
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (const auto& [part, peak] : peaks) {
    x += peak.first;
    y += peak.second;
    xx += peak.first * peak.first;
    xy += peak.first * peak.second;
    yy += peak.second * peak.second;
  }
  const auto count = static_cast<double>(peaks.size());
  const double covariance = xy - x * y / count;
  const double slope = covariance / (xx - x * x / count);
  const bool fits =
      std::abs(covariance) > least_correlation * std::sqrt((xx - x * x / count) * (yy - y * y / count));
  const bool spans_a_decade = std::abs(slope) * (high.first - low.first) > std::log(10.0);
  if (peaks.size() < least_parts || !fits || !spans_a_decade) return {};
  // An exponential correlates with a line too, but its two halves have different slopes.
  const auto slope_between = [](const auto& a, const auto& b) {
    return (b.second.second - a.second.second) / (b.second.first - a.second.first);
  };
  const auto& middle = *std::next(peaks.begin(), std::ssize(peaks) / 2);
  const double bend = slope_between(*peaks.begin(), middle) - slope_between(middle, *peaks.rbegin());
  return std::abs(bend) < most_bend * std::abs(slope) ? std::optional(slope) : std::nullopt;
}

std::string power_in_words(double slope, const std::string& name) {
  const double power = std::round(2 * std::abs(slope)) / 2;
  const std::string term = power == 1   ? name
                           : power == 2 ? "the square of " + name
                           : power == 3 ? "the cube of " + name
                                        : fmt::format("{} to the power {:.3g}", name, std::max(power, 0.5));
  return (slope > 0 ? "grows as " : "falls as ") + term;
}

// On either side of the worst error, since a cut-off often lies there.
std::string power_law(const Observations& failures, std::size_t feature, const std::string& name) {
  // Past this, the result has no digits left to lose.
  constexpr double saturated = 0.1;
  std::vector<std::pair<double, double>> logs;
  for (const Observation* failure : failures) {
    const double size = std::abs(failure->values[feature]);
    const bool has_digits = std::abs(failure->got - failure->wanted) < saturated * std::abs(failure->wanted);
    if (size > 0 && std::isfinite(size) && has_digits && failure->error > 0 && std::isfinite(failure->error))
      logs.emplace_back(std::log(size), std::log(failure->error));
  }
  if (logs.empty()) return "";
  std::ranges::sort(logs);
  const auto peak = std::ranges::max_element(logs, {}, &std::pair<double, double>::second);
  const std::optional<double> rise = power_through({logs.begin(), peak + 1});
  const std::optional<double> fall = power_through({peak, logs.end()});
  if (rise && fall) {
    return fmt::format("the error {} up to {}, and then {}", power_in_words(*rise, name),
                       number_text(std::exp(peak->first), 2), power_in_words(*fall, name));
  }
  if (!rise && !fall) return "";
  const bool is_whole_range = rise ? peak + 1 == logs.end() : peak == logs.begin();
  return fmt::format("the error {}{}", power_in_words(rise ? *rise : *fall, name),
                     is_whole_range ? ""
                                    : fmt::format(", {} {}", rise ? "up to" : "from",
                                                  number_text(std::exp(peak->first), 2)));
}

}  // namespace

std::vector<std::string> shape_of_errors(const Cluster& cluster, const Census& census) {
  const Operation& operation = census.sweep.operation();
  std::vector<std::string> phrases{wrong_outputs(cluster.failures, operation)};
  if (cluster.failures[0]->symptom == fault_kind::accuracy) {
    phrases.push_back(level_of_errors(cluster.failures, operation));
    if (phrases.back().empty()) phrases.back() = steady_offset(cluster.failures);
    const std::size_t feature = cluster.intervals.empty() ? 0 : cluster.intervals[0].feature;
    if (phrases.back().empty() && feature < census.features.size())
      phrases.push_back(power_law(cluster.failures, feature, census.features[feature].name));
  }
  std::erase(phrases, "");
  return phrases;
}

std::vector<std::pair<std::size_t, std::string>> steps_at_cutoffs(const Census& census, Runner& runner) {
  constexpr std::uint32_t pairs = 128;
  constexpr double least_factor = 6;
  const Operation& operation = census.sweep.operation();
  std::vector<std::pair<std::size_t, std::string>> steps;
  if (!operation.has_item_results() || operation.has_sized_shapes()) return steps;
  Prober prober(operation, runner, 1);
  for (std::size_t cutoff = 0; cutoff < operation.cutoffs.size(); ++cutoff) {
    if (operation.cutoffs[cutoff].scope != Scope::item || operation.cutoffs[cutoff].is_derived) continue;
    PlannedCall planned{.sizes = {2 * std::size_t{pairs}}, .straddled = cutoff};
    if (const auto shared = census.sweep.first_region(Scope::call)) planned.shared = Draw{*shared};
    for (std::uint32_t i = 0; i < 2 * pairs; ++i)
      planned.items.push_back({side_region(operation, cutoff, i % 2 == 0 ? Side::below : Side::above), i});
    const Batch batch = census.sweep.make(planned);
    if (batch.is_void || batch.call.count() < least_sample) continue;
    // By value, and then by side. An error under 1 is rounding, whatever its size.
    std::map<std::size_t, std::array<std::vector<double>, 2>> errors;
    double budget = 0;
    prober.run(batch.call, [&](const Trial& trial) {
      for (std::size_t i = 0; i < trial.scores().size(); ++i) {
        if (!trial.scores()[i].judged) continue;
        budget = trial.scores()[i].budget;
        std::size_t value = 0;
        for (const double error : trial.signed_errors(i))
          errors[value++][i % 2].push_back(std::fmax(std::abs(error), 1));
      }
    });
    double step = 1;
    for (const auto& [value, sides] : errors) {
      if (sides[0].empty() || sides[1].empty()) continue;
      const double below = quantile(sides[0], 0.75);
      const double above = quantile(sides[1], 0.75);
      if (std::max(below, above) > budget && std::abs(std::log(above / below)) > std::abs(std::log(step)))
        step = above / below;
    }
    if (const double factor = std::max(step, 1 / step); factor >= least_factor && std::isfinite(factor)) {
      steps.emplace_back(cutoff, fmt::format("a cut-off at {}: the error is up to {} times larger just {} it",
                                             cutoff_name(operation.cutoffs[cutoff]), short_number(factor),
                                             step > 1 ? "above" : "below"));
    }
  }
  return steps;
}

}  // namespace ulpgate
