// Seeks steps in the level of the error, and keeps those that hold as their bracket narrows.
#include <ulpgate/engine/search/locate.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/support/parallel.hpp>

namespace ulpgate {
namespace {

// Levels are in bits, and places are logarithms of a quantity's magnitude.
constexpr double least_step = 0.6;
constexpr double least_significance = 9;
constexpr double final_width = 1e-4;
constexpr std::size_t leads_per_quantity = 8;
constexpr std::size_t rovers = 48;
constexpr std::size_t steps_per_rover = 32;
constexpr std::size_t attempts_per_step = 12;
// A lead needs less than a cut-off does, since narrowing it down sharpens a true step.
constexpr double least_lead_significance = 5;
// A step needs this many samples, and this part of them on its shorter side.
constexpr std::size_t least_samples = 64;
constexpr double least_side = 1.0 / 16;
// Keeps levels that are all alike from making any split significant.
constexpr double least_variance = 0.01;
// An exact result has a level too, and a wild one does not outweigh the rest.
constexpr double least_error = 0.05;
constexpr double highest_level = 60;
// Two places this near are one.
constexpr double same_place = 0.01;

struct Sample {
  double place = 0;
  std::vector<float> levels;
};

struct LevelStep {
  double place = 0;
  std::size_t output = 0;
  double height = 0;
  double significance = 0;
};

// The split of samples, in order of place, that best separates some output's levels.
LevelStep best_step(const std::vector<Sample>& samples) {
  LevelStep best;
  const auto count = static_cast<double>(samples.size());
  for (std::size_t output = 0; samples.size() >= least_samples && output < samples[0].levels.size();
       ++output) {
    double total = 0;
    double squares = 0;
    for (const Sample& sample : samples) {
      total += sample.levels[output];
      squares += sample.levels[output] * sample.levels[output];
    }
    const double variance = squares / count - total * total / count / count + least_variance;
    double before = 0;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      before += samples[i - 1].levels[output];
      const auto left = static_cast<double>(i);
      if (std::min(left, count - left) < count * least_side) continue;
      const double height = (total - before) / (count - left) - before / left;
      const double significance = std::abs(height) / std::sqrt(variance * (1 / left + 1 / (count - left)));
      if (significance > best.significance)
        best = {(samples[i - 1].place + samples[i].place) / 2, output, height, significance};
    }
  }
  return best;
}

struct Lead {
  const Quantity* quantity = nullptr;
  double place = 0;
  double width = 0;
  double significance = 0;
  std::vector<Call> rovers;
  /// Filled in if the step holds to the end.
  LocatedCutoff cutoff;
};

double place_of(const Quantity& quantity, Item item) { return std::log(std::abs(quantity.of(item))); }

std::vector<Lead> find_leads(const Quantity& quantity, const std::vector<MeasuredItem>& probes) {
  std::vector<std::pair<double, const MeasuredItem*>> ordered;
  for (const MeasuredItem& probe : probes) {
    const double place = place_of(quantity, Item(probe.call, 0));
    if (place >= std::log(quantity.low) && place <= std::log(quantity.high))
      ordered.emplace_back(place, &probe);
  }
  std::ranges::sort(ordered);
  std::vector<Lead> leads;
  const std::size_t window = std::clamp<std::size_t>(ordered.size() / 32, 256, 4096);
  for (std::size_t first = 0; first + window <= ordered.size(); first += window / 2) {
    std::vector<Sample> samples;
    for (const auto& [place, probe] : std::span(ordered).subspan(first, window))
      samples.push_back({place, probe->levels});
    const LevelStep step = best_step(samples);
    const double width = (samples.back().place - samples.front().place) / 4;
    if (step.significance < least_lead_significance || std::abs(step.height) < least_step / 2 ||
        width < final_width)
      continue;
    Lead lead{&quantity, step.place, width, step.significance};
    auto nearest =
        std::ranges::lower_bound(ordered, std::pair<double, const MeasuredItem*>(step.place, nullptr));
    nearest = std::clamp(nearest, ordered.begin() + rovers / 2, ordered.end() - rovers / 2) - rovers / 2;
    for (std::size_t i = 0; i < rovers; ++i) lead.rovers.push_back(nearest++->second->call);
    leads.push_back(std::move(lead));
  }
  std::ranges::sort(leads, std::greater<>(), &Lead::significance);
  leads.resize(std::min(leads.size(), leads_per_quantity));
  return leads;
}

// Moves one item about inside the bracket, or towards it, and returns the places it visits there.
Call roam(const Operation& operation, const Lead& lead, Random& random, Call& rover) {
  Call visited = repeat_items(operation, rover, 0);
  const auto distance = [&](const Call& call) {
    return std::abs(place_of(*lead.quantity, Item(call, 0)) - lead.place);
  };
  for (std::size_t attempt = 0;
       attempt < attempts_per_step * steps_per_rover && visited.count() < steps_per_rover; ++attempt) {
    Call next = rover;
    if (!nudge(operation, random, std::min(0.5, 4 * lead.width) * random.logarithmic(0.01, 1),
               Draft(next, 0)))
      continue;
    const bool inside = distance(next) <= lead.width;
    const double moved =
        std::abs(place_of(*lead.quantity, Item(next, 0)) - place_of(*lead.quantity, Item(rover, 0)));
    if (inside ? moved < lead.width / 8 : !(distance(next) < distance(rover))) continue;
    rover = std::move(next);
    if (inside) append_items(operation, rover, visited);
  }
  return visited;
}

// Each rover's own mean is taken off, so that what its other inputs do to the error cannot pass for a step.
std::vector<Sample> sample_bracket(const Operation& operation, Runner& runner, Lead& lead, Random& random) {
  std::vector<Sample> samples;
  for (Call& rover : lead.rovers) {
    const Call call = roam(operation, lead, random, rover);
    Oracle oracle(operation, call);
    const Trial trial = examine(operation, call, oracle, runner, {.failures = Trial::Failures::unconfirmed});
    const std::size_t first = samples.size();
    std::vector<float> mean(operation.result_size());
    for (std::size_t i = 0; i < trial.scores().size(); ++i) {
      const Sample& sample =
          samples.emplace_back(Sample{place_of(*lead.quantity, Item(call, i)), error_levels(trial, i)});
      for (std::size_t output = 0; output < mean.size(); ++output)
        mean[output] += sample.levels[output] / static_cast<float>(call.count());
    }
    for (Sample& sample : std::span(samples).subspan(first))
      std::ranges::transform(sample.levels, mean, sample.levels.begin(), std::minus<>());
  }
  std::ranges::sort(samples, {}, &Sample::place);
  return samples;
}

// Whether a lead's step is gone once the rovers that stand on another's place are left out.
bool depends_on(const Operation& operation, Runner& runner, Lead lead, const Lead& other,
                std::uint64_t seed) {
  const auto stands_on_other = [&](const Call& rover) {
    return std::abs(place_of(*other.quantity, Item(rover, 0)) - other.place) < same_place;
  };
  if (std::erase_if(lead.rovers, stands_on_other) == 0) return false;
  Random random(seed, 0);
  lead.width = 3 * final_width;
  const LevelStep step = best_step(sample_bracket(operation, runner, lead, random));
  return std::abs(step.height) < least_step / 2 || step.significance < least_significance / 2;
}

}  // namespace

std::vector<float> error_levels(const Trial& trial, std::size_t result) {
  return mapped(trial.signed_errors(result), [](double error) {
    return static_cast<float>(std::fmin(std::log2(std::abs(error) + least_error), highest_level));
  });
}

std::vector<LocatedCutoff> locate_cutoffs(const Operation& operation, Runner& runner,
                                          const std::vector<MeasuredItem>& probes,
                                          const LocateOptions& options) {
  std::vector<Lead> leads;
  for (const Quantity& quantity : operation.quantities)
    std::ranges::move(find_leads(quantity, probes), std::back_inserter(leads));
  std::ranges::sort(leads, std::greater<>(), &Lead::significance);

  parallel_for(leads.size(), options.threads, [&](std::size_t index, std::size_t) {
    Lead& lead = leads[index];
    Random random(options.seed, index);
    LevelStep step;
    for (; lead.width > final_width; lead.width /= 3) {
      if (std::chrono::steady_clock::now() > options.deadline) return;
      step = best_step(sample_bracket(operation, runner, lead, random));
      if (std::abs(step.height) < least_step || step.significance < least_significance) return;
      lead.place = step.place;
    }
    lead.cutoff = {lead.quantity->name, std::exp(lead.place), result_value_name(operation, step.output),
                   std::exp2(step.height)};
  });

  // Where quantities move together, one cut-off shows along several. The one that holds alone stays.
  std::erase_if(leads, [](const Lead& lead) { return lead.cutoff.quantity.empty(); });
  std::vector<LocatedCutoff> found;
  for (const Lead& lead : leads) {
    const auto explains_it = [&](const Lead& other) {
      return &other != &lead && depends_on(operation, runner, lead, other, options.seed) &&
             (&other < &lead || !depends_on(operation, runner, other, lead, options.seed));
    };
    if (std::ranges::none_of(leads, explains_it)) found.push_back(lead.cutoff);
  }
  std::ranges::sort(found, {},
                    [](const LocatedCutoff& cutoff) { return std::tie(cutoff.quantity, cutoff.value); });
  return found;
}

}  // namespace ulpgate
