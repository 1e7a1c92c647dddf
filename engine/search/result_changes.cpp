// Scans one input on a grid, and bisects all changes at once, since each round costs a call.
#include <ulpgate/engine/search/hidden_cutoffs.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/judge/trial.hpp>
#include <ulpgate/engine/search/extra_calls.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

constexpr std::int64_t even_points = 512;
// Between these, where most branches lie, each octave gets more points.
constexpr int finely_scanned_octaves = 24;
constexpr int points_an_octave = 12;
// A periodic function has a change of sign between most points.
constexpr std::size_t most_brackets_a_kind = 96;
constexpr std::size_t most_error_steps = 16;
// An error takes a step where it is this many times that of the next few points, and not far below the
// budget.
constexpr double step_height = 4;
constexpr std::size_t points_past_a_step = 3;

enum class Trait { infinite, nan, zero, sign, constant, budget, error };
constexpr std::array<const char*, 7> origins{"its result turns infinite", "its result turns NaN",
                                             "its result turns zero",     "its result changes sign",
                                             "its result turns constant", "its error passes the budget",
                                             "its error takes a step"};

struct LinePoint {
  std::int64_t ordinal = 0;
  double result = 0;
  /// As a part of the budget.
  double error = 0;
};

/// `inside` has the trait, and `outside` lacks it.
struct ChangeBracket {
  Trait trait;
  LinePoint inside;
  std::int64_t outside = 0;
  double level = 0;
};

bool has_trait(const ChangeBracket& bracket, const LinePoint& sample) {
  switch (bracket.trait) {
    case Trait::infinite: return std::isinf(sample.result);
    case Trait::nan: return std::isnan(sample.result);
    case Trait::zero: return sample.result == 0;
    case Trait::sign: return sample.result < 0;
    case Trait::constant: return sample.result == bracket.inside.result;
    default: return sample.error > bracket.level;
  }
}

// Empty if the kernel left no results. The cut-offs so far are then judged as they are, which shows why.
std::vector<LinePoint> sample(const InputLine& line, Runner& runner,
                              const std::vector<std::int64_t>& ordinals) {
  const auto values = mapped(ordinals, [&](std::int64_t ordinal) { return line.at(ordinal); });
  const Operation& operation = line.sweep().operation();
  const Call call = batch_of_items(line.sweep(), line.items(values), found_region).call;
  Outcome outcome = runner.call(operation, call, {.brief = true});
  if (outcome.outputs.empty()) return {};
  std::vector<LinePoint> samples;
  for (std::size_t i = 0; i < ordinals.size(); ++i)
    samples.push_back({ordinals[i], Item(outcome.outputs[0], i)[operation.measured_outputs()[0]][0]});
  Oracle oracle(operation, call);
  const Trial trial(operation, call, oracle, runner.info().contract, std::move(outcome),
                    Trial::Failures::unconfirmed, runner.name());
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i].error = budget_used(trial.scores()[i].error, trial.scores()[i].budget);
  return samples;
}

// With the first and last value of each stretch of the domain, since an early overflow may lie just inside
// it.
std::vector<std::int64_t> grid_of(const InputLine& line) {
  const std::int64_t last = to_ordinal(line.element(), type_of(line.element()).largest);
  std::set<std::int64_t> all{-last, last};
  for (std::int64_t i = -even_points / 2; i < even_points / 2; ++i)
    all.insert(i * (last / (even_points / 2)));
  for (int i = -finely_scanned_octaves * points_an_octave; i <= finely_scanned_octaves * points_an_octave;
       ++i) {
    const std::int64_t ordinal =
        to_ordinal(line.element(), round_to(line.element(), std::exp2((i + 0.5) / points_an_octave)));
    all.insert({-ordinal, ordinal});
  }
  std::vector<std::int64_t> grid;
  std::optional<std::pair<std::int64_t, bool>> before;
  for (const std::int64_t ordinal : all) {
    const bool holds = line.holds(line.at(ordinal));
    if (before && before->second != holds) {
      const auto is_inside = [&](std::int64_t middle) { return line.holds(line.at(middle)); };
      const std::int64_t inside =
          (holds ? bisect(ordinal, before->first, is_inside) : bisect(before->first, ordinal, is_inside))
              .inside;
      if (inside != ordinal && inside != before->first) grid.push_back(inside);
    }
    if (holds) grid.push_back(ordinal);
    before = {ordinal, holds};
  }
  return grid;
}

// Each pair of neighbours is looked at from both sides.
void add_brackets(const std::vector<LinePoint>& samples,
                  std::map<Trait, std::vector<ChangeBracket>>& brackets) {
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    const LinePoint& own = samples[i];
    const auto add_if_changing = [&](Trait trait, double level = 0) {
      const ChangeBracket bracket{trait, own, samples[i + 1].ordinal, level};
      if (has_trait(bracket, own) && !has_trait(bracket, samples[i + 1])) brackets[trait].push_back(bracket);
    };
    for (const Trait trait : {Trait::infinite, Trait::nan, Trait::zero, Trait::sign}) add_if_changing(trait);
    if (i > 0 && samples[i - 1].result == own.result && std::isnormal(own.result))
      add_if_changing(Trait::constant);
    add_if_changing(Trait::budget, 1);
    const auto past = std::span(samples).subspan(i + 1, std::min(points_past_a_step, samples.size() - i - 1));
    const double next_error = std::ranges::max(past, {}, &LinePoint::error).error;
    if (own.error >= 0.5 / step_height && own.error <= 1 && own.error > step_height * next_error)
      add_if_changing(Trait::error, own.error / 2);
  }
}

}  // namespace

std::vector<FoundCutoffs> find_result_changes(const InputLine& line, Runner& runner) {
  const std::vector<std::int64_t> grid = grid_of(line);
  std::vector<LinePoint> samples = grid.empty() ? std::vector<LinePoint>() : sample(line, runner, grid);
  std::map<Trait, std::vector<ChangeBracket>> by_trait;
  add_brackets(samples, by_trait);
  std::ranges::reverse(samples);
  add_brackets(samples, by_trait);
  std::vector<ChangeBracket> brackets;
  for (auto& [trait, all] : by_trait) {
    if (trait == Trait::error) std::ranges::stable_sort(all, std::greater<>(), &ChangeBracket::level);
    const std::size_t kept =
        std::min(all.size(), trait == Trait::sign ? most_brackets_a_kind : most_error_steps);
    for (std::size_t i = 0; i < kept; ++i)
      brackets.push_back(all[trait == Trait::error ? i : i * all.size() / kept]);
  }

  // All brackets share each call.
  for (bool moved = true; moved;) {
    std::vector<ChangeBracket*> open;
    std::vector<std::int64_t> middles;
    for (ChangeBracket& bracket : brackets) {
      const std::int64_t middle = std::midpoint(bracket.inside.ordinal, bracket.outside);
      if (middle == bracket.inside.ordinal || !line.holds(line.at(middle))) continue;
      open.push_back(&bracket);
      middles.push_back(middle);
    }
    samples = middles.empty() ? std::vector<LinePoint>() : sample(line, runner, middles);
    moved = !samples.empty();
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (!moved || has_trait(*open[i], samples[i])) {
        open[i]->inside.ordinal = middles[i];
      } else {
        open[i]->outside = middles[i];
      }
    }
  }
  std::map<Trait, std::set<double>> values;
  for (const ChangeBracket& bracket : brackets) values[bracket.trait].insert(line.at(bracket.inside.ordinal));
  std::vector<FoundCutoffs> found;
  found.reserve(values.size());
  for (const auto& [trait, places] : values)
    found.push_back({line.name(), origins[static_cast<std::size_t>(trait)], {places.begin(), places.end()}});
  return found;
}

}  // namespace ulpgate
