// Seeks the widest range around the realistic inputs that has no failure, and retreats until a fresh sweep
// passes.
#include <ulpgate/engine/run/safe_range.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <ulpgate/engine/explain/prober.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::uint32_t realistic_calls = 32;
constexpr std::size_t realistic_items = 16;
// With fewer of the realistic inputs in it, a range is of no use to whoever has such inputs.
constexpr double least_realistic_share = 0.75;
// The true edge lies somewhere before the nearest failure. Each time that a fresh sweep fails, the range
// keeps a larger factor away from it.
constexpr double retreats[] = {1.001, 1.3, 3};
constexpr int offered_digits = 3;
// Below a size as small as a vector, little is left to use.
constexpr std::size_t least_useful_size = 16;

std::vector<double> realistic_values(const Sweep& sweep, const Quantity& quantity) {
  std::vector<double> values;
  for (std::uint32_t variant = 0; variant < realistic_calls; ++variant) {
    const Batch batch = sweep.sample(sweep.realistic_region(), realistic_items, variant);
    for (std::size_t i = 0; i < batch.regions.size() && !batch.is_void; ++i) {
      if (const double value = quantity.of(Item(batch.call, i)); !std::isnan(value)) values.push_back(value);
    }
  }
  std::ranges::sort(values);
  return values;
}

double centre_of(const std::vector<double>& sorted) { return sorted[sorted.size() / 2]; }

double backed_away(double failure, double centre, double factor, Format format) {
  if (std::isinf(failure)) return std::copysign(largest_finite(format), failure);
  if (failure == 0) return std::copysign(rounded_toward(smallest_normal(format), 1, 1), centre);
  const bool toward_zero = (centre > failure) == (failure < 0);
  return rounded_toward(toward_zero ? failure / factor : failure * factor, centre, offered_digits);
}

// False if it is too small to be of use.
bool set_realistic_share(const std::vector<double>& realistic, SafeRange& range) {
  const auto inside = std::ranges::count_if(
      realistic, [&](double value) { return range.low <= value && value <= range.high; });
  range.realistic_share = static_cast<double>(inside) / static_cast<double>(realistic.size());
  return range.realistic_share >= least_realistic_share;
}

// The fault may begin anywhere between the last pass and the nearest failure. False if nothing was tried.
bool keep_to_tried(const std::vector<std::pair<double, double>>& tried, SafeRange& range) {
  if (tried.empty()) return false;
  const auto kept = [](double bound, double furthest, double inwards) {
    const bool is_reached = std::isinf(bound) || std::abs(furthest - bound) <= 1e-3 * std::abs(bound);
    return is_reached ? bound : rounded_toward(furthest, inwards, offered_digits);
  };
  range.low = std::max(range.low, kept(range.low, tried.front().first, HUGE_VAL));
  range.high = std::min(range.high, kept(range.high, tried.back().second, -HUGE_VAL));
  return true;
}

// A NaN lies in no range, and the ends of one are doubles, which lack an integer's last bits.
bool lies_in_no_range(const Call& call) {
  return std::ranges::any_of(call.columns, [](const Column& column) {
    return std::ranges::any_of(column.values, [](double value) { return std::isnan(value); }) ||
           std::ranges::any_of(column.remainders, [](double remainder) { return remainder != 0; });
  });
}

// A fresh sweep has too few of such a region's cases to refute a range.
bool is_aimed_at_a_derived_value(const Sweep& sweep, const Finding& finding) {
  const std::optional<std::uint32_t> region = sweep.find_region(finding.origin);
  return region && sweep.regions()[*region].aims_at_a_derived_value;
}

std::string toml_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : printable(text))
    quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + '"';
}

// The largest float's own digits round it up, and so admit the same floats.
std::string end_text(double end) {
  return std::abs(end) == largest_finite(Format::f32) ? number_text(static_cast<float>(end))
                                                      : number_text(end);
}

// `limits` are the sizes up to which it holds.
void word_range(const Operation& operation, const std::vector<NamedNumber>& limits, SafeRange& range) {
  const bool has_low = std::isfinite(range.low);
  const bool has_high = std::isfinite(range.high);
  const bool is_size = std::ranges::count(operation.sizes, range.quantity, &SizeSpec::name) > 0;
  const std::string low = end_text(range.low);
  const std::string high = is_size ? fmt::to_string(range.high) : end_text(range.high);
  const std::string own = !has_high
                              ? fmt::format("{} >= {}", range.quantity, low)
                              : fmt::format("{}{} <= {}", has_low ? low + " <= " : "", range.quantity, high);
  std::vector<std::string> conditions{own};
  for (const NamedNumber& limit : limits)
    conditions.push_back(fmt::format("{} <= {}", limit.name, limit.value));
  range.text = fmt::format("{}", fmt::join(conditions, " and "));
  // `also` outlasts any `require`.
  const auto input = std::ranges::find(operation.arrays, range.quantity, &ArraySpec::name);
  const bool can_require = operation.takes_requirements &&
                           (is_size || (input != operation.arrays.end() && input->admitted.empty()));
  if (can_require) {
    range.lines = {fmt::format("require {}", fmt::join(conditions, ", "))};
    return;
  }
  const auto add_table = [&](const std::string& quantity) {
    range.lines.insert(range.lines.end(), {"[[domain]]", "operation = " + toml_string(operation.key()),
                                           "quantity = " + toml_string(quantity)});
  };
  add_table(range.quantity);
  if (has_low) range.lines.push_back("min = " + low);
  if (has_high) range.lines.push_back("max = " + high);
  for (const NamedNumber& limit : limits) {
    add_table(limit.name);
    range.lines.push_back(fmt::format("max = {}", limit.value));
  }
}

Operation with_limits(Operation operation, const std::vector<NamedNumber>& limits) {
  for (const NamedNumber& limit : limits)
    std::ranges::find(operation.sizes, limit.name, &SizeSpec::name)->most =
        static_cast<std::size_t>(limit.value);
  return operation;
}

class SafeRangeSearch {
 public:
  SafeRangeSearch(const Sweep& sweep, Runner& runner, Effort effort, const FreshSweep& fresh_sweep)
      : sweep_(sweep),
        operation_(sweep.operation()),
        probes_(sweep, runner),
        effort_(effort),
        fresh_sweep_(fresh_sweep) {}

  std::optional<SafeRange> along_quantity(std::size_t index, const Stretches& known) const {
    const Quantity& quantity = operation_.quantities[index];
    const std::vector<double> realistic = realistic_values(sweep_, quantity);
    Stretches failures;
    failures.add(known);
    for (const double retreat : retreats) {
      std::optional<SafeRange> range = clean_range(failures.along(index), realistic, retreat);
      if (!range || !set_realistic_share(realistic, *range)) break;
      range->quantity = quantity.name;
      std::vector<NamedNumber> limits;
      const auto holds_at = [&](double& end, double other_end) {
        return std::isinf(end) || probes_.draw_in(quantity, centre_of(realistic), other_end, end, limits);
      };
      if (!holds_at(range->high, range->low) || !holds_at(range->low, range->high) ||
          !set_realistic_share(realistic, *range))
        break;
      Operation narrowed = with_limits(operation_, limits);
      narrow_to(narrowed, quantity, range->low, range->high);
      Stretches tried;
      if (!check(narrowed, failures, tried, *range)) continue;
      const SafeRange checked = *range;
      const bool holds = keep_to_tried(tried.along(index), *range) &&
                         (range->high == checked.high || holds_at(range->high, range->low)) &&
                         (range->low == checked.low || holds_at(range->low, range->high));
      if (!holds || !set_realistic_share(realistic, *range)) break;
      word_range(operation_, limits, *range);
      return range;
    }
    return {};
  }

  std::optional<SafeRange> below(const NamedNumber& onset) const {
    const auto size = std::ranges::find(operation_.sizes, onset.name, &SizeSpec::name);
    const auto axis = static_cast<std::size_t>(size - operation_.sizes.begin());
    auto most = static_cast<std::size_t>(onset.value - 1);
    std::vector<NamedNumber> limits;
    if (most < std::max(size->least, least_useful_size) || !probes_.draw_in(axis, most, limits) ||
        most < least_useful_size)
      return {};
    Operation narrowed = with_limits(operation_, limits);
    narrowed.sizes[axis].most = most;
    SafeRange range{.quantity = onset.name, .low = -HUGE_VAL, .high = static_cast<double>(most)};
    word_range(operation_, limits, range);
    Stretches ignored;
    return check(narrowed, ignored, ignored, range) ? std::optional(range) : std::nullopt;
  }

 private:
  std::optional<SafeRange> clean_range(const std::vector<std::pair<double, double>>& failures,
                                       const std::vector<double>& realistic, double retreat) const {
    if (realistic.empty() || failures.empty()) return {};
    const double centre = centre_of(realistic);
    SafeRange range{.low = -HUGE_VAL, .high = HUGE_VAL};
    for (const auto& [least, largest] : failures) {
      if (least <= centre && centre <= largest) return {};
      if (largest < centre) range.low = backed_away(largest, centre, retreat, operation_.format);
      if (least > centre)
        range.high = std::min(range.high, backed_away(least, centre, retreat, operation_.format));
    }
    return range;
  }

  // A quick sweep first, which is enough to refute most.
  bool check(const Operation& narrowed, Stretches& failures, Stretches& tried, SafeRange& range) const {
    std::optional<std::uint64_t> cases = fresh_sweep_(narrowed, Effort::quick, failures, tried);
    if (cases && effort_ != Effort::quick) cases = fresh_sweep_(narrowed, effort_, failures, tried);
    range.fresh_cases = cases.value_or(0);
    return cases.has_value();
  }

  const Sweep& sweep_;
  const Operation& operation_;
  RangeProbes probes_;
  Effort effort_;
  const FreshSweep& fresh_sweep_;
};

}  // namespace

void Stretches::add(std::pair<std::size_t, std::size_t> place, double value) {
  if (std::isnan(value)) return;
  auto& [least, largest] = stretches_.try_emplace(place, value, value).first->second;
  least = std::min(least, value);
  largest = std::max(largest, value);
}

void Stretches::add_all(const Operation& operation, const Batch& batch, const ProfileBins& places) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t quantity = 0; quantity < places.size(); ++quantity) {
    for (std::size_t item = 0; item < places[quantity].size(); ++item)
      add({quantity, places[quantity][item]}, operation.quantities[quantity].of(Item(batch.call, item)));
  }
}

void Stretches::add_failures(const Operation& operation, const Batch& batch, const ProfileBins& places,
                             const Trial& trial) {
  for (const Fault& fault : trial.faults()) {
    if (!fault.result || batch.regions.empty() ||
        (*fault.result >= batch.regions.size() && trial.is_repeat(*fault.result)))
      continue;
    const std::size_t item = *fault.result % batch.regions.size();
    for (std::size_t quantity = 0; quantity < places.size(); ++quantity) {
      const double value = operation.quantities[quantity].of(Item(batch.call, item));
      const std::scoped_lock lock(mutex_);
      add({quantity, places[quantity][item]}, value);
    }
  }
}

void Stretches::add_lone_item(const Operation& operation, const Call& call) {
  if (operation.views(call.sizes) != 1) return;
  const Batch batch{call, {0}};
  add_all(operation, batch, profile_bins(operation, batch));
}

void Stretches::add(const Stretches& other) {
  for (const auto& [place, stretch] : other.stretches_) {
    add(place, stretch.first);
    add(place, stretch.second);
  }
}

std::vector<std::pair<double, double>> Stretches::along(std::size_t quantity) const {
  std::vector<std::pair<double, double>> found;
  for (const auto& [place, stretch] : stretches_) {
    if (place.first == quantity) found.push_back(stretch);
  }
  return found;
}

std::vector<SafeRange> find_safe_ranges(const Sweep& sweep, Runner& runner, const Result& result,
                                        const Stretches& failures, Effort effort,
                                        const FreshSweep& fresh_sweep) {
  const Operation& operation = sweep.operation();
  // One range can only rule out all failures if they are all of values, or all begin at a size. A failure
  // that was seen only in a larger call may be of its size.
  bool are_all_of_values = true;
  std::optional<NamedNumber> onset;
  // Shrinking leads towards the realistic inputs, and may pass every failure of the sweep.
  Stretches known;
  known.add(failures);
  for (const Finding& finding : result.findings) {
    if (finding.evidence.empty() || finding.kind == fault_kind::hang) return {};
    const Call call = load_case(operation, finding.saved, "a finding's case");
    known.add_lone_item(operation, call);
    const Evidence& evidence = finding.evidence[0];
    are_all_of_values &= is_of_values(symptom_class(finding.kind)) && evidence.realistic_where.empty() &&
                         (!evidence.regions.empty() || std::ranges::max(call.sizes) == 1) &&
                         !lies_in_no_range(call) && !is_aimed_at_a_derived_value(sweep, finding);
    if (evidence.onset.value > 0 && (!onset || evidence.onset.value < onset->value)) onset = evidence.onset;
  }
  if (!are_all_of_values && !onset) return {};
  const SafeRangeSearch search(sweep, runner, effort, fresh_sweep);
  std::vector<SafeRange> ranges;
  const auto offer = [&](std::optional<SafeRange> range) {
    if (!range) return;
    range->subject = title_of(result);
    ranges.push_back(std::move(*range));
  };
  for (std::size_t i = 0; are_all_of_values && i < operation.quantities.size(); ++i)
    offer(search.along_quantity(i, known));
  if (onset) offer(search.below(*onset));
  return ranges;
}

}  // namespace ulpgate
