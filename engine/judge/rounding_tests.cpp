// Plain runs are dear, so only a sample of the values gets them. The bound is a fair guess at how a value's
// spread varies, and each value's chance to be drawn follows its squared error over that guess. So a few
// values give an estimate with no bias, and a fault in one tile is sure to be drawn.
#include <ulpgate/engine/judge/rounding_tests.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace ulpgate {
namespace {

// Of the mean squared spread of its row, which each value gets so that no lucky one dominates.
constexpr double share_of_its_row = 1.0 / 16;
// Of the mean weight, which each value gets besides. No draw then stands for more than 4 times its share.
constexpr double even_weight = 1.0 / 3;
constexpr std::size_t neighbours = 16;
constexpr std::size_t most_draws = 128;
// The slopes of a small sample would excuse even this much, so a call that shows it gets a larger one, for as
// long as chance may be what excuses it.
constexpr double steep_slope = 0x1p-13;
constexpr double work_if_steep = 0x1p23;
constexpr std::size_t most_values_if_steep = 4096;
constexpr double deviations_of_chance = 2.5;
// As a part of the value.
constexpr double least_bound_of_a_tie = 1.0 / 16;
// Fourth powers of values between these stay within double.
constexpr double least_size = 0x1p-200;
constexpr double most_size = 0x1p200;
// The repeats of a large call come as their least and greatest, which lie about this many deviations out.
constexpr double deviations_to_an_extreme = 3;

struct Seen {
  /// As the oracle numbers it.
  std::size_t value = 0;
  std::size_t row = 0;
  double exact = 0;
  /// Beyond the floor. That of a large call's repeats lies within `scatter` of it, as a rule.
  double error = 0;
  double scatter = 0;
  /// The deviation of one rounding to the output's format.
  double last_place = 0;
  double bound = 0;
  /// The way to the other part of a complex value, if that was seen too.
  int to_other_part = 0;

  double size_of_error() const { return std::abs(error) + scatter; }
  double weight() const { return std::pow(size_of_error() / (bound + last_place), 2); }
};

// The square of a value's spread, but for its row's part.
double squared_spread(const PlainErrors& plain, const Seen& seen) {
  double random = 0;
  double real = 0;
  for (std::size_t run = 0; run < plain_runs; ++run) {
    random += plain.of_run[run] * plain.of_run[run] / plain_runs;
    real = std::max(real, std::pow(plain.of_run[plain_runs + run], 2));
  }
  return std::max(random, real) + seen.last_place * seen.last_place;
}

double beyond(double value, double lowest, double highest) {
  return value - std::clamp(value, lowest, highest);
}

// Steps of the golden ratio are spread evenly over [0, 1) wherever they stop.
double lot_of(std::size_t draw) {
  return std::fmod(0.5 + static_cast<double>(draw) * std::numbers::phi, 1.0);
}

using BiasTest = std::function<bool(const RoundingSums&)>;

class OutputSample {
 public:
  OutputSample(const Operation& operation, const Call& call, const Trial& trial, const Contract& contract,
               const ResultPart& part) {
    const ArraySpec& array = operation[part.array];
    const std::size_t row_length = array.row_length(call.sizes);
    is_in_norm_ = operation.measure.is_in_norm;
    const std::span<const std::size_t> sample = call.sample_of(part.array);
    const double flushed = contract.flushes_subnormals ? smallest_normal(array.element) : 0;
    for (std::size_t result = 0; result < trial.scores().size() && is_floating(array.element); ++result) {
      if (trial.is_repeat(result) || !trial.scores()[result].judged ||
          trial.scores()[result].wanted_by_choice)
        continue;
      const std::span<const Wanted> all_wanted = trial.oracle().wanted(result).subspan(part.first, part.size);
      for (std::size_t i = 0; i < part.size; ++i) {
        const Wanted& wanted = all_wanted[i];
        const double size = std::abs(wanted.high);
        const auto [least, most] = trial.range_got(result, part, i);
        if (!(wanted.scale >= 0 && wanted.scale < most_size && most - least < most_size &&
              std::abs(least) < most_size && size < std::min(most_size, type_of(array.element).largest / 2)))
          continue;
        const double ulp = ulp_of(array.element, wanted.high);
        const double floor = std::max(wanted.allowance - ulp / 2 + flushed, least_size);
        const double error = (std::midpoint(least, most) - wanted.high) - wanted.low;
        // It has passed by another answer, as a store that saturates does.
        const Score& score = trial.scores()[result];
        if (!score.fails() && std::abs(error) > score.budget * wanted.scale + wanted.allowance + flushed)
          continue;
        const Seen& seen = seen_.emplace_back(Seen{
            .value = trial.oracle().number_of(result, part.first + i),
            .row = result * array.seen_length(call.sizes) + (sample.empty() ? i : sample[i]) / row_length,
            .exact = wanted.high,
            .error = beyond(error, -floor, floor),
            .scatter = std::max((most - least) / 2 - floor, 0.0) / deviations_to_an_extreme,
            .last_place = std::max(ulp * std::numbers::inv_sqrt3 / 2, least_size),
            .bound = wanted.scale});
        const bool is_imaginary = array.is_complex && (sample.empty() ? i : sample[i]) % 2 == 1;
        if (is_imaginary && seen_.size() > 1 && (&seen - 1)->value + 1 == seen.value) {
          seen_.back().to_other_part = -1;
          seen_[seen_.size() - 2].to_other_part = 1;
        }
        sums_.values += 1;
        sums_.squared_errors += seen.error * seen.error;
        sums_.squares += seen.exact * seen.exact;
        sums_.moment += seen.error * seen.exact;
        sums_.rounded_moment +=
            ((round_to(array.element, wanted.high) - wanted.high) - wanted.low) * seen.exact;
      }
    }
    add_up_rows();
  }

  /// As if the output's own rounding were the only one, which can only make the figures larger.
  RoundingSums without_plain_runs() const {
    RoundingSums sums = sums_;
    sums.is_sharp = sums.squares > 0;
    for (std::size_t first = 0; first < seen_.size();) {
      const std::span<const Seen> row = row_around(first);
      double mean = 0;
      for (const Seen& seen : row)
        mean += seen.last_place * seen.last_place / static_cast<double>(row.size());
      for (const Seen& seen : row)
        sums.squared_ratios +=
            std::pow(seen.size_of_error(), 2) / (seen.last_place * seen.last_place + share_of_its_row * mean);
      first += row.size();
    }
    return sums;
  }

  /// Empty if no plain run of it can be followed. `is_biased` is given where the slope is steep.
  RoundingSums with(PlainRuns& runs, double work, const BiasTest& is_biased) {
    forgive_ties(runs);
    if (sums_.squared_errors == 0 && std::ranges::count(seen_, 0.0, &Seen::scatter) == std::ssize(seen_))
      return sums_;
    // The slope may be that of a few large values alone. What the first value shares with others is not
    // counted.
    largest_ = std::ranges::max_element(seen_, {}, [](const Seen& seen) { return std::abs(seen.exact); }) -
               seen_.begin();
    plain_at(largest_, runs);
    const double most_work = runs.work() + work;
    double mean_weight = 0;
    for (const Seen& seen : seen_) mean_weight += seen.weight() / sums_.values;
    const auto weight_of = [&](const Seen& seen) { return seen.weight() + even_weight * mean_weight; };
    std::vector<double> weights;
    for (const Seen& seen : seen_)
      weights.push_back((weights.empty() ? 0 : weights.back()) + weight_of(seen));
    double ratios = 0;
    double draws = 0;
    for (std::size_t draw = 0;
         draw < std::min(most_draws, seen_.size()) && (draw == 0 || runs.work() < most_work); ++draw) {
      const double lot = lot_of(draw) * weights.back();
      const auto place = static_cast<std::size_t>(std::ranges::lower_bound(weights, lot) - weights.begin());
      const std::optional<double> ratio = squared_ratio(place, runs, most_work);
      if (!ratio || mean_weight == 0) continue;
      ratios += *ratio / weight_of(seen_[place]);
      draws += 1;
    }
    if (draws == 0) return {};
    if (is_biased && plain_at(largest_, runs)) settle_slope(runs, is_biased);
    RoundingSums sums = sums_;
    sums.squared_ratios = weights.back() * ratios / draws;
    const bool has_slopes = plain_at(largest_, runs) && add_plain_moments(sums);
    double sizes = 0;
    for (const auto& [place, plain] : plain_) {
      if (plain)
        sizes += std::pow(seen_[place].exact, 2) -
                 std::pow(rounding_budget, 2) * squared_spread(*plain, seen_[place]);
    }
    sums.is_sharp = sizes > 0;
    if (!has_slopes)
      return {.values = sums.values, .squared_ratios = sums.squared_ratios, .is_sharp = sums.is_sharp};
    return sums;
  }

 private:
  std::span<const Seen> row_around(std::size_t place) const {
    const auto [first, last] = std::equal_range(seen_.begin(), seen_.end(), seen_[place],
                                                [](const Seen& a, const Seen& b) { return a.row < b.row; });
    return {first, last};
  }

  // At a tie any value within a wide bound is right, so its error must not tilt the slope. Such errors are
  // far larger than rounding's, so the search ends at the first value that plain runs can follow.
  void forgive_ties(PlainRuns& runs) {
    std::vector<Seen*> suspects;
    for (Seen& seen : seen_) {
      if (seen.error != 0 && seen.bound > least_bound_of_a_tie * std::abs(seen.exact))
        suspects.push_back(&seen);
    }
    std::ranges::stable_sort(suspects, std::greater<>(),
                             [](const Seen* one) { return std::abs(one->error * one->exact); });
    const auto end = std::ranges::find_if(
        suspects, [&](const Seen* one) { return runs.errors_of(one->value).has_value(); });
    if (end == suspects.begin()) return;
    for (Seen* tied : std::span(suspects.begin(), end)) tied->error = 0;
    sums_.squared_errors = sums_.moment = sums_.row_moments = sums_.row_products = sums_.row_squares = 0;
    for (const Seen& seen : seen_) {
      sums_.squared_errors += seen.error * seen.error;
      sums_.moment += seen.error * seen.exact;
    }
    add_up_rows();
  }

  void add_up_rows() {
    for (std::size_t first = 0; first < seen_.size();) {
      double moment = 0;
      double squares = 0;
      for (const std::size_t row = seen_[first].row; first < seen_.size() && seen_[first].row == row;
           ++first) {
        moment += seen_[first].error * seen_[first].exact;
        squares += seen_[first].exact * seen_[first].exact;
      }
      sums_.row_moments += moment * moment;
      sums_.row_products += moment * squares;
      sums_.row_squares += squares * squares;
    }
  }

  const std::optional<PlainErrors>& plain_at(std::size_t place, PlainRuns& runs) {
    const auto [known, is_new] = plain_.try_emplace(place);
    if (is_new) known->second = runs.errors_of(seen_[place].value);
    return known->second;
  }

  std::optional<double> squared_ratio(std::size_t place, PlainRuns& runs, double most_work) {
    const std::optional<PlainErrors>& own = plain_at(place, runs);
    if (!own) return {};
    const std::span<const Seen> row = row_around(place);
    const auto first = static_cast<std::size_t>(row.data() - seen_.data());
    const std::size_t count = std::min(neighbours, row.size());
    double of_row = 0;
    double known = 0;
    for (std::size_t i = 0; i < count && (i == 0 || runs.work() < most_work); ++i) {
      const std::size_t other = first + (place - first + i * row.size() / count) % row.size();
      if (const std::optional<PlainErrors>& plain = plain_at(other, runs)) {
        of_row += squared_spread(*plain, seen_[other]);
        known += 1;
      }
    }
    const Seen& seen = seen_[place];
    const double error = std::abs(beyond(seen.error, own->lowest_drift, own->highest_drift)) + seen.scatter;
    double spread = squared_spread(*own, seen);
    // The error of a complex value may lie in either part.
    const std::size_t other = place + seen.to_other_part;
    if (const std::optional<PlainErrors>& plain = plain_at(other, runs))
      spread = std::midpoint(spread, squared_spread(*plain, seen_[other]));
    if (is_in_norm_) spread = std::max(spread, of_row / known);
    return error * error / (spread + share_of_its_row * of_row / known);
  }

  // Doubles the sample until the slope is excused by what the plain runs surely do, or fails by a wide
  // margin.
  void settle_slope(PlainRuns& runs, const BiasTest& is_biased) {
    const double most_work = runs.work() + work_if_steep;
    const std::size_t most = std::min(seen_.size(), most_values_if_steep);
    for (std::size_t count = 0; count < most && runs.work() < most_work;) {
      RoundingSums sure = sums_;
      RoundingSums lenient = sums_;
      if (!add_plain_moments(sure, deviations_of_chance) || !is_biased(sure)) return;
      add_plain_moments(lenient);
      for (double& moment : lenient.plain_moments.of_run) moment *= 2;
      if (is_biased(lenient)) return;
      // Neighbours share much of their work, so values are taken in short runs.
      for (const std::size_t end = std::min(most, 2 * count + neighbours);
           count < end && runs.work() < most_work; ++count) {
        const auto first = static_cast<std::size_t>(lot_of(count / neighbours) * sums_.values);
        plain_at(most == seen_.size() ? count : (first + count % neighbours) % seen_.size(), runs);
      }
    }
  }

  // Those of the sample, scaled up to all values. Fewer values have steeper slopes, so that errs toward a
  // pass, unless some deviations of chance are taken off.
  bool add_plain_moments(RoundingSums& sums, double deviations = 0) const {
    double others = 0;
    for (const auto& [place, plain] : plain_)
      others += plain && place != largest_ ? std::pow(seen_[place].exact, 2) : 0;
    const double of_largest = std::pow(seen_[largest_].exact, 2);
    if (of_largest == 0) return false;
    // The largest stands for itself alone, if any other was drawn.
    const double scale =
        std::max(others > 0 ? (sums.squares - of_largest) / others : sums.squares / of_largest, 1.0);
    auto& moments = sums.plain_moments.of_run;
    auto variances = moments;
    for (const auto& [place, plain] : plain_) {
      if (!plain) continue;
      const double weight = seen_[place].exact * (place == largest_ && others > 0 ? 1 : scale);
      for (std::size_t run = 0; run < moments.size(); ++run) {
        moments[run] += weight * plain->of_run[run];
        variances[run] += std::pow(weight * plain->of_run[run], 2);
      }
      const auto [down, up] = std::minmax({weight * plain->lowest_drift, weight * plain->highest_drift});
      sums.plain_moments.lowest_drift += down;
      sums.plain_moments.highest_drift += up;
    }
    for (std::size_t run = 0; run < moments.size(); ++run) {
      const double chance = deviations * std::sqrt(variances[run]);
      moments[run] = beyond(moments[run], -chance, chance);
    }
    return true;
  }

  std::vector<Seen> seen_;
  RoundingSums sums_;
  bool is_in_norm_ = false;
  std::size_t largest_ = 0;
  std::map<std::size_t, std::optional<PlainErrors>> plain_;
};

// A kernel that may take them for zero has no one answer to be near.
bool has_subnormal_input(const Operation& operation, const Call& call) {
  return std::ranges::any_of(operation.arrays_of(Role::input), [&](ArrayId id) {
    return std::ranges::any_of(call[id],
                               [&](double value) { return is_subnormal(operation[id].element, value); });
  });
}

}  // namespace

RoundingSums& RoundingSums::operator+=(const RoundingSums& more) {
  for (const auto sum : {&RoundingSums::values, &RoundingSums::squared_ratios, &RoundingSums::squared_errors,
                         &RoundingSums::squares, &RoundingSums::moment, &RoundingSums::rounded_moment,
                         &RoundingSums::row_moments, &RoundingSums::row_products, &RoundingSums::row_squares})
    this->*sum += more.*sum;
  for (std::size_t run = 0; run < plain_moments.of_run.size(); ++run)
    plain_moments.of_run[run] += more.plain_moments.of_run[run];
  plain_moments.lowest_drift += more.plain_moments.lowest_drift;
  plain_moments.highest_drift += more.plain_moments.highest_drift;
  return *this;
}

const char* RoundingScore::kind() const {
  const bool is_noisy = noise > rounding_budget;
  if (bias > rounding_budget && (!is_noisy || explained > 0.5)) return fault_kind::bias;
  return is_noisy ? fault_kind::noise : nullptr;
}

RoundingScore score_rounding(const Operation& operation, const RoundingSums& sums, std::size_t part) {
  if (sums.values == 0) return {};
  RoundingScore score{.values = sums.values, .noise = std::sqrt(sums.squared_ratios / sums.values)};
  if (sums.squares == 0 || sums.squared_errors == 0) return score;
  const PlainErrors& plain = sums.plain_moments;
  double steepest = 0;
  for (const double moment : plain.of_run) steepest = std::max(steepest, std::abs(moment));
  // The sample may lack the row that errs most. A slope that a few rows make is theirs, and no bias.
  score.slope = sums.moment / sums.squares;
  const double unexplained =
      sums.row_moments - score.slope * (2 * sums.row_products - score.slope * sums.row_squares);
  steepest = std::max(steepest + std::abs(sums.rounded_moment), std::sqrt(std::max(unexplained, 0.0)));
  // A few rounded constants, and what a store may add of its own.
  const double constants = 2 * std::min(epsilon(operation.arithmetic.compute), epsilon(Element::f32));
  const double store = epsilon(operation[operation.measured_outputs()[part]].element) / 8;
  const double allowed = rounding_budget * steepest / sums.squares + constants + store;
  const double excess = beyond(sums.moment, plain.lowest_drift, plain.highest_drift);
  score.bias = rounding_budget * std::abs(excess) / sums.squares / allowed;
  score.allowed_slope =
      allowed + std::abs(sums.moment > 0 ? plain.highest_drift : plain.lowest_drift) / sums.squares;
  score.explained = score.slope * sums.moment / sums.squared_errors;
  return score;
}

std::vector<RoundingSums> sum_rounding(const Operation& operation, const Call& call, const Trial& trial,
                                       const Contract& contract, double work, bool only_if_doubtful) {
  const std::vector<ResultPart>& parts = trial.oracle().parts();
  std::vector<RoundingSums> all(parts.size());
  if (contract.flushes_subnormals && has_subnormal_input(operation, call)) return all;
  std::unique_ptr<PlainRuns> runs;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    OutputSample sample(operation, call, trial, contract, parts[part]);
    all[part] = sample.without_plain_runs();
    const RoundingScore at_most = score_rounding(operation, all[part], part);
    if (only_if_doubtful && at_most.kind() == nullptr) continue;
    if (!runs) runs = trial.oracle().plain_runs();
    // A series has more values than one call, so a call's slope need not fail by itself.
    const BiasTest is_biased = [&](const RoundingSums& sums) {
      return score_rounding(operation, sums, part).bias > rounding_budget * 0.75;
    };
    all[part] = sample.with(*runs, work / static_cast<double>(parts.size()),
                            std::abs(at_most.slope) > steep_slope ? is_biased : BiasTest());
  }
  return all;
}

}  // namespace ulpgate
