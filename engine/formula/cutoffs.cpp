// Finds a pointwise formula's cut-offs. One that depends on a single input is a number, found here once by a
// scan and a bisection. One that depends on several is a surface, which the sweep crosses anew for each case.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/regions.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reference/formula/probes.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::int64_t scanned_points = 2048;
// Most zeros and poles lie among ordinary numbers, closer together than the scan's steps.
constexpr double finely_scanned_reach = 16;
constexpr double fine_step = 1.0 / 16;
// A periodic function has no end of them, so only the ones nearest to 1 are kept.
constexpr std::size_t most_turns_a_threshold = 6;
constexpr std::size_t most_numbers = 32;
constexpr std::size_t most_surfaces = 12;
// Two cut-offs this many steps apart are one, since each is straddled by more.
constexpr std::int64_t same_place_steps = 16;
constexpr int tries_to_cross = 24;
constexpr std::size_t longest_quoted_text = 40;

using Point = std::array<double, formula::limits::arrays>;

/// Something happens where a measure of a probe's reading passes a value.
struct Threshold {
  std::size_t probe = 0;
  double (*of)(formula::Reading) = nullptr;
  double value = 0;
  std::string quantity;
  std::string event;
};

double signed_value(formula::Reading reading) { return reading.value; }
double magnitude(formula::Reading reading) { return std::abs(reading.value); }
double share_left(formula::Reading reading) { return std::abs(reading.value / reading.left); }
double share_added(formula::Reading reading) {
  return std::min(std::abs(reading.right / reading.left), std::abs(reading.left / reading.right));
}

// Comparisons first, and then the outermost values, since only so many are kept.
std::vector<Threshold> thresholds_of(const formula::Probes& probes, const Signature& signature) {
  std::vector<Element> elements{signature.outputs[0].element};
  if (signature.compute != elements[0]) elements.push_back(signature.compute);
  std::erase_if(elements, std::not_fn(is_floating));
  std::vector<Threshold> all;
  for (std::size_t i = probes.list().size(); i-- > 0;) {
    const formula::Probe& probe = probes.list()[i];
    const std::string text = probe.text.size() > longest_quoted_text
                                 ? probe.text.substr(0, longest_quoted_text) + "..."
                                 : probe.text;
    if (probe.kind == formula::Probe::Kind::comparison) {
      all.insert(all.begin(), {i, signed_value, 0, "the margin of " + text, text + " turns"});
    } else if (probe.kind == formula::Probe::Kind::sum) {
      all.push_back({i, signed_value, 0, text, text + " cancels"});
      all.push_back(
          {i, share_left, epsilon(signature.compute), "what is left of " + text, text + " loses all digits"});
      all.push_back(
          {i, share_added, epsilon(signature.compute), "the lesser part of " + text, text + " loses a term"});
    } else {
      for (const Element element : elements) {
        const std::string in = element == elements[0] ? "" : fmt::format(" in {}", name_of(element));
        const auto add = [&](double size, const char* event) {
          all.push_back(
              {i, magnitude, size, fmt::format("|{}|", text), fmt::format("{} {}{}", text, event, in)});
        };
        add(type_of(element).largest, "overflows");
        add(smallest_normal(element), "turns subnormal");
        add(smallest_normal(element) * epsilon(element), "vanishes");
      }
      all.push_back({i, signed_value, 0, text, text + " changes sign"});
    }
  }
  return all;
}

class CutoffSearch {
 public:
  CutoffSearch(const SharedDomain& domain, Operation& operation)
      : domain_(domain),
        signature_(domain->signature),
        operation_(operation),
        probes_(std::make_shared<const formula::Probes>(signature_.formula)),
        ranges_(domain->component_ranges({Sizes(operation.sizes.size(), 1)})) {}

  void run() {
    for (std::size_t input = 0; input < ranges_.size(); ++input) add_ends(input);
    for (const Threshold& threshold : thresholds_of(*probes_, signature_)) {
      const std::vector<std::size_t>& inputs = probes_->list()[threshold.probe].inputs;
      inputs.size() == 1 ? add_numbers(threshold, inputs[0]) : add_surface(threshold, inputs);
    }
  }

 private:
  void add_ends(std::size_t input) {
    const Range& range = ranges_[input];
    if (range.lower == range.upper) return;
    if (range.lower > type_of(range.element).lowest) add_number(input, range.lower, "the domain begins");
    if (range.upper < type_of(range.element).largest) add_number(input, range.upper, "the domain ends");
    for (const double end : {-range.least_magnitude, range.least_magnitude}) {
      if (end != 0 && range.holds(end)) add_number(input, end, "the domain has a gap");
    }
  }

  const std::vector<std::pair<std::int64_t, formula::Reading>>& scan(std::size_t probe, std::size_t input) {
    auto& readings = scans_[probe];
    if (!readings.empty()) return readings;
    const Range& range = ranges_[input];
    const std::int64_t first = to_ordinal(range.element, range.lower);
    const std::int64_t last = to_ordinal(range.element, range.upper);
    std::vector<std::int64_t> ordinals{last};
    const std::int64_t step = std::max<std::int64_t>(last / scanned_points - first / scanned_points, 1);
    for (std::int64_t at = first; at < last - step; at += step) ordinals.push_back(at);
    for (double at = -finely_scanned_reach; at <= finely_scanned_reach; at += fine_step) {
      if (range.holds(at)) ordinals.push_back(to_ordinal(range.element, round_to(range.element, at)));
    }
    std::ranges::sort(ordinals);
    for (const std::int64_t ordinal : ordinals) readings.emplace_back(ordinal, read(probe, input, ordinal));
    return readings;
  }

  formula::Reading read(std::size_t probe, std::size_t input, std::int64_t ordinal) const {
    Point point{};
    point[input] = from_ordinal(ranges_[input].element, ordinal);
    return probes_->read(probe, point);
  }

  void add_numbers(const Threshold& threshold, std::size_t input) {
    if (numbers_.size() == most_numbers) return;
    const auto side = [&](formula::Reading reading) {
      const double measure = threshold.of(reading);
      return (threshold.value == 0 ? measure : measure > threshold.value ? 1.0 : -1.0) <=> 0.0;
    };
    const Element element = ranges_[input].element;
    const auto& readings = scan(threshold.probe, input);
    std::vector<std::pair<double, std::size_t>> turns;
    for (std::size_t i = 1; i < readings.size(); ++i) {
      if (side(readings[i - 1].second) == side(readings[i].second)) continue;
      const double size = std::abs(from_ordinal(element, readings[i].first));
      turns.emplace_back(size == 0 ? 0 : std::abs(std::log2(size)), i);
    }
    std::ranges::sort(turns);
    turns.resize(std::min(turns.size(), most_turns_a_threshold));
    for (const auto& [distance, i] : turns) {
      const auto first_side = side(readings[i - 1].second);
      const auto [before, after] = bisect(
          readings[i - 1].first, readings[i].first,
          [&](std::int64_t ordinal) { return side(read(threshold.probe, input, ordinal)) == first_side; });
      const bool is_on_before = threshold.of(read(threshold.probe, input, before)) == threshold.value;
      const std::int64_t place = is_on_before ? before : after;
      const bool is_at_zero = is_floating(element) && std::abs(place) <= same_place_steps;
      add_number(input, is_at_zero ? 0 : from_ordinal(element, place), threshold.event);
    }
  }

  // The other inputs are realistic, or of any of the kinds that have a region.
  std::function<Call(Random&)> background(Scope scope) const {
    std::vector<Generator> generators;
    for (const Region& region : operation_.regions) {
      if (region.scope == scope) generators.push_back(region.generate);
    }
    return [generators, blank = blank_call(operation_, Sizes(operation_.sizes.size(), 1))](Random& random) {
      Call call = blank;
      generators[random.chance(0.5) ? 0 : random.below(generators.size())](random, Draft(call, 0));
      return call;
    };
  }

  static Path path_along(const SharedDomain& domain, std::size_t input, double from, double to,
                         const Call& others) {
    const Signature& signature = domain->signature;
    std::vector<std::pair<std::size_t, double>> fixed;
    for (std::size_t i = 0; i < signature.formula.components().size(); ++i) {
      if (i != input && signature.input_of(i).scope == signature.input_of(input).scope)
        fixed.emplace_back(i, signature.first_of(Item(others, 0), i));
    }
    return {from, to, [=](double at, Draft item) {
              for (const auto& [component, value] : fixed) domain->signature.fill(item, component, value);
              domain->signature.fill(item, input, at);
            }};
  }

  void add_number(std::size_t input, double value, const std::string& event) {
    const Range& range = ranges_[input];
    const ArraySpec& array = signature_.input_of(input);
    const std::int64_t ordinal = to_ordinal(range.element, value);
    const std::int64_t same = is_floating(range.element) && !is_narrow(range.element) ? same_place_steps : 0;
    const auto is_known = [&](const std::pair<std::size_t, std::int64_t>& known) {
      return known.first == input && known.second >= ordinal - same && known.second <= ordinal + same;
    };
    if (numbers_.size() == most_numbers || std::ranges::any_of(numbers_, is_known)) return;
    numbers_.emplace_back(input, ordinal);
    const double reach = value == 0 ? 1 : std::abs(value);
    const auto path = [=, domain = domain_, others = background(array.scope)](Random& random) {
      return path_along(domain, input, std::max(value - reach, range.lower),
                        std::min(value + reach, range.upper),
                        domain->signature.formula.components().size() > 1 ? others(random) : Call());
    };
    add({signature_.component_name(input), value, path, fmt::format("{:.7g}, where {}", value, event),
         array.scope, format_named_for(range.element), true});
  }

  void add_surface(const Threshold& threshold, std::vector<std::size_t> inputs) {
    std::erase_if(inputs, [&](std::size_t i) {
      return signature_.input_of(i).scope == Scope::call || !is_floating(ranges_[i].element);
    });
    if (inputs.empty() || surfaces_ == most_surfaces) return;
    const Element element = ranges_[inputs[0]].element;
    if (round_to(element, threshold.value) != threshold.value) return;
    const auto quantity = [threshold, probes = probes_, domain = domain_, count = ranges_.size()](Item item) {
      Point point{};
      for (std::size_t i = 0; i < count; ++i) point[i] = domain->signature.first_of(item, i);
      return threshold.of(probes->read(threshold.probe, point));
    };
    const auto path = [inputs, ranges = ranges_, domain = domain_,
                       others = background(Scope::item)](Random& random) {
      const std::size_t input = inputs[random.below(inputs.size())];
      const double end = random.pick({ranges[input].lower, ranges[input].upper});
      const double start = random.pick({0.0, std::copysign(1.0, end), -end});
      return path_along(domain, input, std::clamp(start, ranges[input].lower, ranges[input].upper), end,
                        others(random));
    };
    if (!can_cross(threshold.value, quantity, path)) return;
    const Quantity* known = operation_.find_quantity(threshold.quantity);
    if (known == nullptr) operation_.quantities.push_back({threshold.quantity, quantity});
    ++surfaces_;
    add({threshold.quantity, threshold.value, path, "", Scope::item, format_named_for(element), true});
  }

  bool can_cross(double value, const std::function<double(Item)>& quantity,
                 const std::function<Path(Random&)>& path_of) const {
    Call call = blank_call(operation_, Sizes(operation_.sizes.size(), 1));
    for (Column& column : call.columns) std::ranges::fill(column.values, 2.0);
    Random random(0);
    for (int attempt = 0; attempt < tries_to_cross; ++attempt) {
      const Path path = path_of(random);
      const auto at = [&](double place) {
        path.place(place, Draft(call, 0));
        return quantity(Item(call, 0));
      };
      const double first = at(path.from);
      const double last = at(path.to);
      if (std::min(first, last) < value && value < std::max(first, last)) return true;
    }
    return false;
  }

  // Regions are known by their names, which two cut-offs would otherwise share.
  void add(Cutoff cutoff) {
    cutoff.is_derived = true;
    const auto has_same_name = [&](const Cutoff& other) {
      return other.quantity == cutoff.quantity && other.label == cutoff.label &&
             (!cutoff.label.empty() || other.value == cutoff.value);
    };
    if (std::ranges::none_of(operation_.cutoffs, has_same_name))
      operation_.cutoffs.push_back(std::move(cutoff));
  }

  SharedDomain domain_;
  const Signature& signature_;
  Operation& operation_;
  std::shared_ptr<const formula::Probes> probes_;
  std::vector<Range> ranges_;
  std::map<std::size_t, std::vector<std::pair<std::int64_t, formula::Reading>>> scans_;
  std::vector<std::pair<std::size_t, std::int64_t>> numbers_;
  std::size_t surfaces_ = 0;
};

}  // namespace

void add_cutoffs(const SharedDomain& domain, Operation& operation) { CutoffSearch(domain, operation).run(); }

}  // namespace ulpgate::derived
