// Turns profiles, maps and enumerations into the series and labels of plots.
#include <ulpgate/reports/writers/error_plots.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include <ulpgate/reports/writers/plot.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_histogram_outputs = 4;

// The errors near a budget keep their room, however far the others reach.
Axis error_axis(const std::string& label, const std::vector<Series>& series, double Point::*coordinate,
                double low, double high) {
  Axis axis = decades_around(label, series, coordinate, low, high);
  if (axis.high > 1e12) axis.span({axis.low, 10, 1e4, 1e8, std::min(1e3 * axis.high, 1e308)});
  return axis;
}

std::size_t colour_index(const std::string& backend, const std::vector<std::string>& backends) {
  // The classic kernels keep the warm colours, whatever else ran.
  if (backend.starts_with("classic")) return backend == "classic" ? 5 : 6;
  return static_cast<std::size_t>(std::ranges::find(backends, backend) - backends.begin());
}

void add_error(Series& series, double x, double error) {
  if (std::isinf(error)) series.lost.push_back(x);
  series.points.push_back(
      {x, error == Profile::empty || std::isinf(error) ? NAN : std::max(error, least_plotted_error)});
}

// Signed, and with equal room for equally many inputs.
Plot plot_over_all_inputs(const Result& result) {
  const Enumeration& enumeration = result.enumeration;
  const auto marks = static_cast<double>(enumeration.marks.size());
  Plot plot{.x = {.label = "every input, in ascending order"},
            .budget = {{-0.5, result.budget}, {marks - 0.5, result.budget}}};
  for (const std::string& mark : enumeration.marks) {
    const double value = std::strtod(mark.c_str() + std::min(mark.find('=') + 1, mark.size()), nullptr);
    plot.x.categories.push_back(fmt::format("{:.2g}", value));
  }
  Series& series = plot.series.emplace_back(Series{result.backend});
  for (const double error : enumeration.errors) {
    const double place =
        (static_cast<double>(series.points.size()) + 0.5) / static_cast<double>(enumeration.errors.size());
    add_error(series, place * marks - 0.5, error);
  }
  plot.y = error_axis("worst error", plot.series, &Point::y, least_plotted_error,
                      std::max(2 * result.budget, 1.0));
  return plot;
}

bool was_tried(const Profile& profile, std::size_t place) {
  return profile.signed_error[place] != Profile::empty || profile.lost[place] == Profile::lost_mark;
}

// `within` runs from 0 to 1 in the direction of the axis.
double value_at(const Profile& profile, std::size_t place, double within) {
  const auto bin = static_cast<double>(Profile::bin_at(place));
  if (place == Profile::zero_place) return 0;
  return place < Profile::zero_place ? -profile.magnitude_at(bin + 1 - within)
                                     : profile.magnitude_at(bin + within);
}

// The first release knew only magnitudes, and kept a NaN as an infinite error.
Profile with_places(Profile profile) {
  if (!profile.signed_error.empty()) return profile;
  profile.quantity = "the magnitude of " + profile.quantity;
  profile.signed_error.assign(Profile::zero_place + 1, Profile::empty);
  profile.signed_error.insert(profile.signed_error.end(), profile.worst_error.begin(),
                              profile.worst_error.end());
  profile.signed_budget.assign(Profile::zero_place + 1, 0);
  profile.signed_budget.insert(profile.signed_budget.end(), profile.budget.begin(), profile.budget.end());
  profile.lost.assign(Profile::places, ' ');
  return profile;
}

Plot plot_of(const std::vector<const Result*>& results, const std::vector<std::string>& backends,
             const Profile& shape) {
  Plot plot{.x = {with_places(shape).quantity, shape.low, shape.high}};
  std::map<std::size_t, double> budgets;
  std::set<std::size_t> tried_bins;
  for (const Result* result : results) {
    const auto stored = std::ranges::find(result->profiles, shape.quantity, &Profile::quantity);
    if (stored == result->profiles.end()) continue;
    const Profile profile = with_places(*stored);
    Series& series =
        plot.series.emplace_back(Series{result->backend, colour_index(result->backend, backends)});
    for (std::size_t place = 0; place < Profile::places; ++place) {
      const double x = value_at(profile, place, 0.5);
      // Zero stands alone, since nothing between it and its neighbours has a place.
      if (place == Profile::zero_place || place == Profile::zero_place + 1) series.points.push_back({0, NAN});
      add_error(series, x, profile.signed_error[place]);
      if (profile.lost[place] == Profile::lost_mark) series.lost.push_back(x);
      if (!was_tried(profile, place)) continue;
      plot.x.has_negatives |= place < Profile::zero_place;
      plot.x.has_zero |= place <= Profile::zero_place;
      // Another report may have other bins.
      const std::size_t shown = shape.place_of(x);
      if (x != 0) tried_bins.insert(Profile::bin_at(shown));
      if (profile.signed_error[place] != Profile::empty)
        budgets[shown] = std::max(budgets[shown], profile.signed_budget[place]);
    }
  }
  if (!tried_bins.empty()) {
    std::vector<double> edges;
    for (std::size_t bin = *tried_bins.begin(); bin <= *tried_bins.rbegin() + 1; ++bin)
      edges.push_back(shape.magnitude_at(static_cast<double>(bin)));
    plot.x.span(std::move(edges));
  }
  double highest = 1;
  for (const auto& [place, budget] : budgets) {
    for (const double within : {0, 1}) plot.budget.push_back({value_at(shape, place, within), budget});
    highest = std::max(highest, budget);
  }
  plot.y = error_axis("worst error (epsilons)", plot.series, &Point::y, least_plotted_error, 2 * highest);
  // Room for the labels of the cut-offs.
  if (plot.y.edges.empty() && plot.y.high > 1e3) plot.y.high *= 100;
  for (const CutoffResult& cutoff : results[0]->cutoffs) {
    // A formula has dozens of derived cut-offs, most of which are not the kernel's.
    const bool is_derived = cutoff.name.find(", where ") != std::string::npos;
    const bool is_on_axis =
        cutoff.value == 0 || (std::abs(cutoff.value) >= plot.x.low && std::abs(cutoff.value) <= plot.x.high);
    if (cutoff.quantity == shape.quantity && !is_derived && is_on_axis &&
        (cutoff.value >= 0 || plot.x.has_negatives))
      plot.marks.push_back({cutoff.value, cutoff.name});
  }
  return plot;
}

// A dot for the exact values, and a step for each octave. The first step takes all that lies below it.
Series histogram_of(const UlpErrors& errors, Series series) {
  const auto share = [&](std::uint64_t count) {
    return count == 0 ? NAN : static_cast<double>(count) / static_cast<double>(errors.values);
  };
  std::uint64_t below = errors.count_up_to(0);
  series.points = {{0, share(below)}, {0, NAN}};
  for (int octave = -2; below < errors.values && octave < std::numeric_limits<double>::max_exponent;
       ++octave) {
    const std::uint64_t up_to = errors.count_up_to(std::ldexp(1.0, octave));
    for (const int edge : {octave - 1, octave})
      series.points.push_back({std::ldexp(1.0, edge), share(up_to - below)});
    below = up_to;
  }
  return series;
}

// Over all regions if `region` is empty.
void draw_histogram(const std::vector<const Result*>& results, const std::vector<std::string>& backends,
                    const std::string& output, const std::string& region, Tag parent) {
  Plot plot;
  for (const Result* result : results) {
    const auto own = std::ranges::find(result->regions, region, &RegionResult::name);
    if (!region.empty() && own == result->regions.end()) continue;
    for (const UlpErrors& errors : region.empty() ? result->errors : own->errors) {
      if (errors.output == output && errors.max_ulps > 0)
        plot.series.push_back(
            histogram_of(errors, {result->backend, colour_index(result->backend, backends)}));
    }
  }
  if (plot.series.empty()) return;
  plot.x =
      error_axis(fmt::format("error of {} in ulps, {} inputs", output, region.empty() ? "all" : "realistic"),
                 plot.series, &Point::x, 0.1, 1);
  plot.x.has_zero = true;
  plot.y = decades_around("share of values", plot.series, &Point::y, 0.1, 1);
  draw(plot, parent);
}

// The value at the far edge of each cell.
std::vector<std::string> cell_labels(const ErrorMap& map, const std::string& name, const Result& result) {
  const auto profile = std::ranges::find(result.profiles, name, &Profile::quantity);
  std::vector<std::string> labels;
  for (std::size_t cell = 0; cell < map.side(); ++cell) {
    if (map.of_sizes) {
      const std::size_t most = cell == 0 ? 0 : std::size_t{1} << (cell - 1);
      labels.push_back(cell + 1 == map.side() ? fmt::format(">{}", most / 2)
                                              : fmt::format("{}{}", most > 2 ? "≤" : "", most));
    } else if (cell == ErrorMap::zero_cell || profile == result.profiles.end()) {
      labels.emplace_back(cell == ErrorMap::zero_cell ? "0" : "");
    } else {
      const double steps = static_cast<double>(cell) - ErrorMap::zero_cell;
      const double middle = profile->magnitude_at((std::abs(steps) - 0.5) * ErrorMap::bins_a_cell);
      labels.push_back(fmt::format("{:.0e}", std::copysign(middle, steps)));
    }
  }
  return labels;
}

}  // namespace

void draw_error_plots(const std::vector<const Result*>& results, const std::vector<std::string>& backends,
                      Tag parent) {
  for (const Profile& profile : results[0]->profiles) draw(plot_of(results, backends, profile), parent);
  const Result& richest =
      **std::ranges::max_element(results, {}, [](const Result* one) { return one->errors.size(); });
  for (const UlpErrors& errors :
       std::span(richest.errors).first(std::min(richest.errors.size(), most_histogram_outputs))) {
    if (!richest.realistic_region.empty())
      draw_histogram(results, backends, errors.output, richest.realistic_region, parent);
    draw_histogram(results, backends, errors.output, "", parent);
  }
  // Passing backends have much the same map, so only the first of them shows its own.
  const auto first_pass = std::ranges::find(results, Status::pass, &Result::status);
  for (const Result* result : results) {
    if (!result->enumeration.marks.empty()) draw(plot_over_all_inputs(*result), parent);
    if (result->status == Status::pass && result != *first_pass) continue;
    for (const ErrorMap& map : result->maps)
      draw({map, result->backend, cell_labels(map, map.x, *result), cell_labels(map, map.y, *result)},
           parent);
  }
}

}  // namespace ulpgate
