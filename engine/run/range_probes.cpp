// Makes calls that sit on the end of a range that is about to be called safe, and bisects those that fail.
#include <ulpgate/engine/run/safe_range.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/explain/prober.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t longest_probe = std::size_t{1} << top_octave;
constexpr double most_probe_values = 0x1p19;
// A whole vector and a tail.
constexpr std::size_t middling_size = 17;
constexpr std::uint32_t draws_for_extremes = 4;
constexpr int most_moves_of_an_end = 12;
constexpr double precision_of_an_end = 1e-3;
constexpr int digits_of_an_end = 3;
constexpr int most_octaves_of_scaling = 64;

// Of a call whose items are all alike.
bool can_be_probed(const Operation& operation, const Sizes& sizes) {
  const Sizes listed = operation.sizes_of_one_item(sizes);
  return values_in(operation, sizes) <= most_probe_values &&
         values_in(operation, listed) <= most_distinct_values &&
         work_of(operation, listed) <= most_call_work / 2;
}

// Doubles those sizes in turn.
Sizes grown(const Operation& operation, Sizes sizes, const std::vector<std::size_t>& axes) {
  for (Sizes before; before != sizes;) {
    before = sizes;
    for (const std::size_t axis : axes) {
      Sizes wanted = sizes;
      wanted[axis] = std::min(2 * std::max<std::size_t>(sizes[axis], 1), longest_probe);
      const std::optional<Sizes> next = valid_sizes_near(operation, wanted, axis);
      if (next && std::ranges::equal(*next, sizes, std::greater_equal<>()) && can_be_probed(operation, *next))
        sizes = *next;
    }
  }
  return sizes;
}

}  // namespace

RangeProbes::RangeProbes(const Sweep& sweep, Runner& runner)
    : sweep_(sweep), operation_(sweep.operation()), runner_(runner), smallest_(equal_sizes(operation_, 1)) {
  for (std::size_t axis = operation_.has_item_results() ? 1 : 0; axis < smallest_.size(); ++axis)
    spanned_.push_back(axis);
  corner_ = grown(operation_, smallest_, spanned_);
  find_extremes();
}

void RangeProbes::find_extremes() {
  extremes_.assign(operation_.arrays_of(Role::input).size(), {HUGE_VAL, -HUGE_VAL});
  for (const Probe& probe : backgrounds(smallest_, true)) {
    for (std::uint32_t variant = 0; variant < draws_for_extremes && probe.others == Others::drawn;
         ++variant) {
      const Batch batch = sweep_.sample(probe.region, middling_size, variant);
      for (std::size_t input = 0; input < extremes_.size(); ++input) {
        auto& [least, largest] = extremes_[input];
        for (const double value : batch.call[ArrayId{input}]) {
          if (std::isfinite(value))
            std::tie(least, largest) = std::pair(std::min(least, value), std::max(largest, value));
        }
      }
    }
  }
}

std::vector<RangeProbes::Probe> RangeProbes::backgrounds(const Sizes& sizes, bool of_every_region) const {
  const std::uint32_t realistic = sweep_.realistic_region();
  std::vector<Probe> probes;
  for (const Others others : {Others::drawn, Others::largest, Others::least})
    probes.push_back({sizes, realistic, others});
  for (std::uint32_t i = realistic + 1; of_every_region && i < operation_.regions.size(); ++i) {
    const Region& region = operation_.regions[i];
    if (region.scope == Scope::item && !region.count && !region.only_least_cases)
      probes.push_back({sizes, i});
  }
  return probes;
}

std::optional<Call> RangeProbes::background_of(const Probe& probe) const {
  Batch batch = sweep_.sample(probe.region, operation_.sizes_of_one_item(probe.sizes));
  if (batch.regions.empty()) return {};
  for (std::size_t input = 0; input < extremes_.size() && probe.others != Others::drawn; ++input) {
    const auto [least, largest] = extremes_[input];
    std::ranges::fill(batch.call[ArrayId{input}], probe.others == Others::largest ? largest : least);
  }
  return operation_.splits_items() ? repeat_items(operation_, batch.call, probe.sizes[0]) : batch.call;
}

std::vector<ArrayId> RangeProbes::inputs_that_set(const Quantity& quantity, double value) const {
  std::vector<ArrayId> inputs = operation_.arrays_of(Role::input);
  const std::optional<Call> background = background_of(backgrounds(smallest_, false)[0]);
  std::erase_if(inputs, [&](ArrayId input) {
    if (!background) return true;
    Call call = *background;
    std::ranges::fill(call[input], value);
    return quantity.of(Item(call, 0)) != value;
  });
  return inputs;
}

// From the smallest sizes to the largest. Only the last have many items.
std::vector<RangeProbes::Probe> RangeProbes::probes_for(const Quantity& quantity, double end) const {
  std::vector<Sizes> all_sizes{smallest_};
  const auto add_sizes = [&](const Sizes& sizes) {
    if (std::ranges::count(all_sizes, sizes) == 0) all_sizes.push_back(sizes);
  };
  const std::optional<Sizes> middling =
      valid_sizes_near(operation_, Sizes(smallest_.size(), middling_size), 0);
  const auto is_in_the_corner = [&](std::size_t axis) { return (*middling)[axis] <= corner_[axis]; };
  if (middling && std::ranges::all_of(spanned_, is_in_the_corner)) add_sizes(*middling);
  const std::size_t small_sizes = all_sizes.size();
  add_sizes(corner_);
  if (operation_.has_item_results()) add_sizes(grown(operation_, smallest_, {0}));

  const std::vector<ArrayId> inputs = inputs_that_set(quantity, end);
  const bool has_others = extremes_.size() > 1;
  const bool can_scale = operation_.splits_items() && !operation_.has_sized_shapes();
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < all_sizes.size(); ++i) {
    const bool is_small = i < small_sizes;
    for (const Probe& probe : backgrounds(all_sizes[i], is_small && (has_others || inputs.empty()))) {
      if (probe.others != Others::drawn && (!has_others || inputs.empty())) continue;
      if (inputs.empty() && can_scale) probes.push_back(probe);
      const bool takes_every_fill = is_small || (probe.sizes == corner_ && probe.others == Others::drawn);
      for (const ArrayId input : inputs) {
        for (const Fill fill :
             {Fill::all, Fill::alternating, Fill::one, Fill::one_among_zeros, Fill::one_among_opposites}) {
          for (const double sign : {1.0, -1.0}) {
            if (fill == Fill::all || takes_every_fill)
              probes.push_back({probe.sizes, probe.region, probe.others, input, fill, sign});
          }
        }
      }
    }
  }
  return probes;
}

std::optional<Call> RangeProbes::scaled_to(const Call& call, const Quantity& quantity, double end,
                                           bool is_upper) const {
  const Call item = select_items(operation_, call, std::array{std::size_t{0}});
  const auto scaled = [&](double factor) {
    Call other = item;
    for (const ArrayId input : operation_.inputs_in(Scope::item)) {
      if (!is_floating(operation_[input].element)) continue;
      for (double& value : other[input]) value *= factor;
    }
    settle_inputs(operation_, Draft(other, 0), Scope::item);
    return other;
  };
  const auto is_inside = [&](double factor) {
    const Call other = scaled(factor);
    return is_upper ? quantity.of(Item(other, 0)) <= end : quantity.of(Item(other, 0)) >= end;
  };
  const bool starts_inside = is_inside(1);
  for (int step = 2; step <= 2 * most_octaves_of_scaling; ++step) {
    const double factor = std::ldexp(1.0, step % 2 == 0 ? step / 2 : -step / 2);
    if (is_inside(factor) == starts_inside) continue;
    const auto edge =
        bisect(starts_inside ? 1 : factor, starts_inside ? factor : 1, is_inside, halfway_in(Element::f64));
    return repeat_items(operation_, scaled(edge.inside), call.count());
  }
  return {};
}

// Empty if the call would leave the domain or the range.
std::optional<Call> RangeProbes::call_on_end(const Probe& probe, const Quantity& quantity, double other_end,
                                             double end) const {
  std::optional<Call> call = background_of(probe);
  if (call && probe.input) {
    // Whoever types the printed end gets the nearest value, which may lie just outside.
    const Element element = operation_[*probe.input].element;
    end = round_to(element, is_floating(element) ? end : end > other_end ? std::floor(end) : std::ceil(end));
    const double value = probe.sign * end;
    if (probe.fill != Fill::all) call = written_out(operation_, *call);
    std::vector<double>& values = (*call)[*probe.input];
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i + 1 == values.size() || probe.fill == Fill::all ||
          (probe.fill == Fill::alternating && i % 2 == 0)) {
        values[i] = value;
      } else if (probe.fill != Fill::one) {
        values[i] = probe.fill == Fill::one_among_zeros ? 0 : -value;
      }
    }
  } else if (call) {
    call = scaled_to(*call, quantity, end, end > other_end);
  }
  if (!call || !settle_call(operation_, *call)) return {};
  for (std::size_t item = 0; item < operation_.views(call->listed_sizes()); ++item) {
    const double value = quantity.of(Item(*call, item));
    if (!(std::min(end, other_end) <= value && value <= std::max(end, other_end))) return {};
  }
  return call;
}

bool RangeProbes::fails(const std::optional<Call>& call) const {
  return call && !Prober(operation_, runner_, 1).symptoms_of(*call).empty();
}

void RangeProbes::add_limit(std::size_t axis, std::size_t most, std::vector<NamedNumber>& limits) const {
  const SizeSpec& size = operation_.sizes[axis];
  if (most < size.most && operation_.find_quantity(size.name) == nullptr &&
      std::ranges::count(limits, size.name, &NamedNumber::name) == 0)
    limits.push_back({size.name, static_cast<std::int64_t>(most)});
}

bool RangeProbes::draw_in(const Quantity& quantity, double centre, double other_end, double& end,
                          std::vector<NamedNumber>& limits) const {
  // A sum grows with its length, so no check at one length speaks for a longer one.
  for (const std::size_t axis : spanned_) add_limit(axis, corner_[axis], limits);
  for (int moves = 0; moves < most_moves_of_an_end; ++moves) {
    const auto fails_at = [&](const Probe& probe, double value) {
      return fails(call_on_end(probe, quantity, other_end, value));
    };
    const std::vector<Probe> probes = probes_for(quantity, end);
    const auto probe = std::ranges::find_if(probes, [&](const Probe& one) { return fails_at(one, end); });
    if (probe == probes.end()) return true;
    if (fails_at(*probe, centre)) return false;
    if (probe->sizes[0] > std::max(middling_size, corner_[0]) && probe->sizes == probes.back().sizes)
      add_limit(0, probe->sizes[0], limits);
    const auto middle_of = [](double passing, double failing) {
      const bool is_close = std::abs(failing - passing) <= precision_of_an_end * std::abs(failing);
      return is_close ? passing : halfway_in(Element::f64)(passing, failing);
    };
    const double passing = bisect(
                               centre, end, [&](double value) { return !fails_at(*probe, value); }, middle_of)
                               .inside;
    end = rounded_toward(passing, centre, digits_of_an_end);
  }
  return false;
}

bool RangeProbes::draw_in(std::size_t axis, std::size_t& most, std::vector<NamedNumber>& limits) const {
  const auto call_at = [&](Probe probe, std::size_t size) -> std::optional<Call> {
    Operation narrowed = operation_;
    narrowed.sizes[axis].most = probe.sizes[axis] = size;
    const std::optional<Sizes> sizes = valid_sizes_near(narrowed, probe.sizes, axis);
    if (!sizes) return {};
    probe.sizes = *sizes;
    std::optional<Call> call = background_of(probe);
    return call && settle_call(operation_, *call) ? call : std::nullopt;
  };
  std::vector<std::size_t> others = places_below(smallest_.size());
  std::erase(others, axis);
  Operation narrowed = operation_;
  narrowed.sizes[axis].most = most;
  Sizes wanted = smallest_;
  wanted[axis] = most;
  const Sizes widest = grown(narrowed, valid_sizes_near(narrowed, wanted, axis).value_or(smallest_), others);
  std::vector<Probe> probes = backgrounds(smallest_, true);
  const std::size_t narrow_probes = probes.size();
  bool needs_others = !others.empty() && !fails(call_at(probes[0], most + 1));
  if (!others.empty()) std::ranges::copy(backgrounds(widest, false), std::back_inserter(probes));

  for (int moves = 0; moves < most_moves_of_an_end; ++moves) {
    const auto probe =
        std::ranges::find_if(probes, [&](const Probe& one) { return fails(call_at(one, most)); });
    if (probe == probes.end()) {
      for (const std::size_t other : needs_others ? others : std::vector<std::size_t>())
        add_limit(other, widest[other], limits);
      return true;
    }
    needs_others |= probe - probes.begin() >= static_cast<std::ptrdiff_t>(narrow_probes);
    const auto passes = [&](std::size_t size) { return !fails(call_at(*probe, size)); };
    if (!passes(smallest_[axis])) return false;
    most = bisect(smallest_[axis], most, passes).inside;
  }
  return false;
}

}  // namespace ulpgate
