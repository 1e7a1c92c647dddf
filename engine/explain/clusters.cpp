// Seeks the fewest intervals that hold all failures and few passes. One fault that reads as two sends its
// owner after a fault that is not there, so failures are parted only by a clean gap with an abrupt edge, or
// by a step in the size of their errors.
#include <ulpgate/engine/explain/value_causes.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

// So many passes in a row are a gap.
constexpr std::size_t least_gap = 16;
constexpr std::size_t most_intervals = 3;
constexpr double sharp_purity = 0.9;
constexpr double exact_purity = 0.97;
// A feature confines failures if it rules out this part of the passes.
constexpr double least_ruled_out = 0.2;
// Errors this many times apart, with none between them, are of two faults.
constexpr double least_step = 300;
// Some interval fits any fewer failures.
constexpr std::size_t least_telling = 4;

bool has_failed(const Observation* observation) { return !observation->kind.empty(); }

bool is_gross(const Observation* one) { return one->used > gross_error; }

Observations failures_among(Observations cases) {
  std::erase_if(cases, std::not_fn(has_failed));
  return cases;
}

// Parted wherever `gap` passes follow one another. Cases of one value stay together.
std::vector<Interval> intervals_along(Observations cases, std::size_t feature, std::size_t gap,
                                      const CaseTest& fails = has_failed) {
  const auto value = [feature](const Observation* one) { return one->values[feature]; };
  std::erase_if(cases, [&](const Observation* one) { return std::isnan(value(one)); });
  std::ranges::stable_sort(cases, {}, value);
  std::vector<Interval> intervals;
  std::size_t passes = 0;
  for (std::size_t first = 0, last = 0; first < cases.size(); first = last) {
    Observations failures;
    for (; last < cases.size() && value(cases[last]) == value(cases[first]); ++last) {
      if (fails(cases[last])) failures.push_back(cases[last]);
    }
    if (failures.empty()) {
      passes += last - first;
      continue;
    }
    if (intervals.empty() || passes >= gap) {
      intervals.push_back({.feature = feature, .below = first > 0 ? value(cases[first - 1]) : NAN});
      passes = 0;
    }
    Interval& open = intervals.back();
    open.failures.insert(open.failures.end(), failures.begin(), failures.end());
    open.tried += std::exchange(passes, 0) + last - first;
    open.above = last < cases.size() ? value(cases[last]) : NAN;
  }
  return intervals;
}

double plainness(const Feature& feature) { return 1 - 0.01 * static_cast<double>(feature.sort); }

// The purest one that holds every failure.
std::optional<Interval> enclosing(const Observations& cases, const std::vector<Feature>& features) {
  const std::size_t failures = failures_among(cases).size();
  std::optional<Interval> best;
  const auto merit = [&](const Interval& one) { return one.purity() * plainness(features[one.feature]); };
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    for (Interval& whole : intervals_along(cases, feature, SIZE_MAX)) {
      if (whole.failures.size() == failures && (!best || merit(whole) > merit(*best)))
        best = std::move(whole);
    }
  }
  if (!best) return {};
  const auto passes = static_cast<double>(cases.size() - failures);
  const auto ruled_out = static_cast<double>(cases.size() - best->tried);
  return ruled_out > 0 && ruled_out >= least_ruled_out * passes ? best : std::nullopt;
}

Observations partition_by(const Interval& interval, Observations cases, bool inside) {
  std::erase_if(cases, [&](const Observation* one) {
    return interval.reaches(one->values[interval.feature]) != inside;
  });
  return cases;
}

// A few failures tell something only at a zero or a flag, or where no other input can be the reason.
bool is_an_accident(const Interval& interval, const std::vector<Feature>& features) {
  const Feature& own = features[interval.feature];
  const auto is_another_input = [&](const Feature& one) { return one.input && one.input != own.input; };
  return interval.failures.size() < least_telling && own.sort != Feature::Sort::flag &&
         interval.failures[0]->values[interval.feature] != 0 &&
         (!own.input || std::ranges::any_of(features, is_another_input));
}

Cluster one_cluster(const Observations& cases, const std::vector<Feature>& features) {
  Cluster cluster{failures_among(cases)};
  if (cluster.failures.size() < least_telling && std::ranges::none_of(cluster.failures, is_gross))
    return cluster;
  const std::optional<Interval> whole = enclosing(cases, features);
  if (!whole || is_an_accident(*whole, features)) return cluster;
  cluster.intervals = {*whole};
  cluster.is_sharp = whole->purity() >= sharp_purity;
  if (cluster.is_sharp) return cluster;
  // Some second feature always fits a few failures, so it has to do a great deal better.
  constexpr std::size_t least_failures = 12;
  const std::optional<Interval> second = enclosing(partition_by(*whole, cases, true), features);
  const bool is_telling = whole->purity() < 1 - least_ruled_out;
  if (second && is_telling && cluster.failures.size() >= least_failures &&
      second->purity() >= std::min(sharp_purity, 3 * whole->purity()))
    cluster.narrowed = second;
  cluster.is_sharp = cluster.narrowed && cluster.narrowed->purity() >= sharp_purity;
  return cluster;
}

// A few slight failures side by side are chance.
bool is_firm(const Interval& interval) {
  constexpr std::size_t least_slight_failures = 12;
  return interval.purity() >= 0.5 && (interval.failures.size() >= least_slight_failures ||
                                      std::ranges::any_of(interval.failures, is_gross));
}

// Empty if a few firm intervals do not hold all the gross failures, and nearly all the others.
std::vector<Interval> cover(Observations cases, const std::vector<Feature>& features) {
  const auto merit = [&](const Interval& one) {
    return static_cast<double>(one.failures.size()) * std::pow(one.purity(), 4) *
           plainness(features[one.feature]);
  };
  const std::size_t strays = failures_among(cases).size() / 50;
  std::vector<Interval> chosen;
  for (Observations left = failures_among(cases); left.size() > strays || std::ranges::any_of(left, is_gross);
       left = failures_among(cases)) {
    std::optional<Interval> best;
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
      for (Interval& one : intervals_along(cases, feature, least_gap)) {
        if (is_firm(one) && !is_an_accident(one, features) && (!best || merit(one) > merit(*best)))
          best = std::move(one);
      }
    }
    if (!best || chosen.size() == most_intervals) return {};
    cases = partition_by(*best, cases, false);
    chosen.push_back(std::move(*best));
  }
  return chosen;
}

bool are_of_one_fault(const Interval& a, const Interval& b, const std::vector<Feature>& features) {
  const auto end = [](const Interval& one, bool upper) {
    return upper ? one.failures.back() : one.failures.front();
  };
  const auto value = [&](const Interval& one, bool upper) { return end(one, upper)->values[one.feature]; };
  const auto is_near = [](double x, double y) {
    return std::abs(x - y) <= std::min(std::abs(x), std::abs(y));
  };
  if (a.feature == b.feature) {
    // An error that sinks under the budget and rises again is one curve.
    const bool a_is_lower = value(a, true) < value(b, false);
    return !is_gross(end(a, a_is_lower)) && !is_gross(end(b, !a_is_lower));
  }
  const auto is_plain = [&](const Interval& one) {
    return features[one.feature].sort != Feature::Sort::derived;
  };
  // Two inputs that fail alike, as both of hypot's overflow, meet the same line of code.
  const bool are_alike = features[a.feature].input != features[b.feature].input &&
                         is_near(value(a, false), value(b, false)) && is_near(value(a, true), value(b, true));
  const bool share_an_input =
      features[a.feature].input && features[a.feature].input == features[b.feature].input;
  return are_alike || !is_plain(a) || !is_plain(b) ||
         (!share_an_input && std::min(a.purity(), b.purity()) < exact_purity);
}

// A fault that is everywhere vanishes where a factor is 1 or a term is 0, and that gap parts nothing.
bool spares_few_realistic_cases(const Observations& cases) {
  const auto realistic = std::ranges::count(cases, true, &Observation::is_realistic);
  const auto failed = std::ranges::count(failures_among(cases), true, &Observation::is_realistic);
  return 10 * failed > 9 * realistic;
}

std::vector<Cluster> part_by_gaps(const Observations& cases, const std::vector<Feature>& features) {
  const Cluster whole = one_cluster(cases, features);
  const std::vector<Interval> intervals = cover(cases, features);
  const auto passes_in = [](const Interval& one) { return one.tried - one.failures.size(); };
  std::size_t passes = 0;
  for (const Interval& one : intervals) passes += passes_in(one);
  const std::size_t passes_in_whole = whole.intervals.empty()
                                          ? cases.size() - whole.failures.size()
                                          : passes_in(whole.narrowed.value_or(whole.intervals[0]));
  if (intervals.size() < 2 || 2 * passes + least_gap > passes_in_whole) return {whole};
  const auto is_open_ended = [&](const Interval& one) {
    return one.feature == intervals[0].feature && (std::isnan(one.below) || std::isnan(one.above));
  };
  const bool is_everywhere =
      std::ranges::all_of(intervals, is_open_ended) && spares_few_realistic_cases(cases);
  std::vector<Cluster> clusters;
  for (const Interval& interval : intervals) {
    auto same = std::ranges::find_if(clusters, [&](const Cluster& cluster) {
      return std::ranges::any_of(cluster.intervals, [&](const Interval& other) {
        return is_everywhere || are_of_one_fault(other, interval, features);
      });
    });
    if (same == clusters.end()) same = clusters.insert(same, {.is_sharp = true});
    same->intervals.push_back(interval);
    same->failures.insert(same->failures.end(), interval.failures.begin(), interval.failures.end());
    same->is_sharp &= interval.purity() >= sharp_purity;
  }
  return clusters;
}

// The interval of the gross failures, if slight ones lie all around it and no error lies between the two.
std::optional<Interval> peak_above_slight_errors(const Observations& cases,
                                                 const std::vector<Feature>& features) {
  constexpr std::size_t least_slight_failures = 32;
  Observations failures = failures_among(cases);
  std::ranges::stable_sort(failures, {}, &Observation::used);
  const auto step = std::ranges::adjacent_find(
      failures, [](const Observation* a, const Observation* b) { return b->used > least_step * a->used; });
  // The size of an infinity's error says only how near the right value is to overflowing.
  if (step == failures.end() || static_cast<std::size_t>(step - failures.begin()) < least_slight_failures ||
      (*step)->symptom == fault_kind::not_finite || (*std::next(step))->overflows)
    return {};
  // Here the slight failures stand for passes.
  std::vector<Observation> relabelled;
  for (const Observation* one : cases)
    relabelled.push_back({.values = one->values, .kind = one->used > (*step)->used ? one->kind : ""});
  Observations view;
  for (const Observation& one : relabelled) view.push_back(&one);
  std::optional<Interval> peak = enclosing(view, features);
  if (!peak || peak->purity() < exact_purity || !features[peak->feature].input) return {};
  for (const Observation*& one : peak->failures)
    one = cases[static_cast<std::size_t>(one - relabelled.data())];
  return peak;
}

}  // namespace

bool Cluster::holds(const std::vector<double>& values) const {
  const auto reaches = [&](const Interval& one) {
    return !values.empty() && one.reaches(values[one.feature]);
  };
  return std::ranges::any_of(intervals, reaches) && (!narrowed || reaches(*narrowed));
}

std::optional<Interval> run_nearest_to_zero(const Observations& cases, const std::vector<Feature>& features,
                                            const CaseTest& test) {
  constexpr std::size_t least_run = 12;
  const auto distance = [](const Interval& one) {
    return std::min(std::abs(one.failures.front()->values[one.feature]),
                    std::abs(one.failures.back()->values[one.feature]));
  };
  std::optional<Interval> nearest;
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    if (!features[feature].input || features[feature].sort != Feature::Sort::declared) continue;
    for (Interval& one : intervals_along(cases, feature, least_gap, test)) {
      if (one.failures.size() >= least_run && one.purity() >= sharp_purity &&
          (!nearest || distance(one) < distance(*nearest)))
        nearest = std::move(one);
    }
  }
  return nearest;
}

std::vector<Cluster> find_clusters(const Observations& cases, const std::vector<Feature>& features) {
  if (std::ranges::none_of(cases, has_failed)) return {};
  const std::optional<Interval> peak = peak_above_slight_errors(cases, features);
  if (!peak) return part_by_gaps(cases, features);
  const Observations rest = partition_by(*peak, cases, false);
  std::vector<Cluster> clusters;
  if (std::ranges::any_of(rest, has_failed)) clusters = part_by_gaps(rest, features);
  clusters.insert(clusters.begin(), {.failures = peak->failures, .intervals = {*peak}, .is_sharp = true});
  return clusters;
}

}  // namespace ulpgate
