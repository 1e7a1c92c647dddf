// Bisects a path to its cut-off, and steps away from there by distances that double.
#include <ulpgate/engine/generate/cutoffs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

// So that steps to either side can be added to an ordinal without overflow.
constexpr std::uint64_t most_steps = (std::uint64_t{1} << 62U) - 1;

Element element_of(const Operation& operation, const Cutoff& cutoff) {
  return working_element(cutoff.format.value_or(operation.format));
}

// A kernel compares with the constant as its own format holds it. NaN lies on no side.
std::function<std::optional<Side>(Item)> side_of(const Operation& operation, const Cutoff& cutoff) {
  return [of = operation.find_quantity(cutoff.quantity)->of,
          value = round_to(element_of(operation, cutoff), cutoff.value)](Item item) -> std::optional<Side> {
    const double quantity = of(item);
    if (std::isnan(quantity)) return {};
    return quantity < value ? Side::below : quantity > value ? Side::above : Side::on;
  };
}

// Half of the cases take the four nearest neighbours. The others climb by powers of two: exact
// ones on the first climb, and anywhere within the octave afterwards.
std::int64_t distance(Random& random, std::int64_t room) {
  const std::uint64_t turn = random.index() / 2;
  if (random.index() % 2 == 0) return static_cast<std::int64_t>(turn % 4);
  const std::uint64_t octaves = std::max<std::uint64_t>(1, std::bit_width(static_cast<std::uint64_t>(room)));
  const std::uint64_t power = std::uint64_t{1} << (turn % octaves);
  return static_cast<std::int64_t>(power - 1 + (turn < octaves ? 0 : random.below(power)));
}

}  // namespace

Crossing::Crossing(const Operation& operation, const Cutoff& cutoff, Path path, Draft item)
    : operation_(operation),
      scope_(cutoff.scope),
      element_(element_of(operation, cutoff)),
      path_(std::move(path)),
      low_(to_ordinal(element_, std::min(path_.from, path_.to))),
      high_(to_ordinal(element_, std::max(path_.from, path_.to))) {
  const auto side_at = [&, side = side_of(operation, cutoff)](std::int64_t ordinal) {
    place_at(ordinal, item);
    return side(item).value_or(Side::on);
  };
  if (side_at(low_) > side_at(high_)) direction_ = -1;
  const std::int64_t top = direction_ > 0 ? high_ : low_;
  const auto first_reaching = [&](Side side, std::int64_t below, std::int64_t above) {
    return bisect(below, above, [&](std::int64_t ordinal) { return side_at(ordinal) < side; }).outside;
  };
  crossing_ = first_reaching(Side::on, direction_ > 0 ? low_ : high_, top);
  if (side_at(crossing_) != Side::on) return;
  const bool next_is_above = crossing_ == top || side_at(crossing_ + direction_) == Side::above;
  first_above_ = next_is_above ? 1 : direction_ * (first_reaching(Side::above, crossing_, top) - crossing_);
}

std::int64_t Crossing::room(Side side) const {
  const auto here = static_cast<std::uint64_t>(crossing_);
  const bool towards_high = (side == Side::above) == (direction_ > 0);
  const std::uint64_t steps =
      towards_high ? static_cast<std::uint64_t>(high_) - here : here - static_cast<std::uint64_t>(low_);
  return static_cast<std::int64_t>(std::min(steps, most_steps));
}

void Crossing::place(std::int64_t steps, Draft item) const {
  place_at(crossing_ + direction_ * std::clamp(steps, -room(Side::below), room(Side::above)), item);
}

void Crossing::place_at(std::int64_t ordinal, Draft item) const {
  path_.place(from_ordinal(element_, ordinal), item);
  settle_inputs(operation_, item, scope_);
}

std::string cutoff_name(const Cutoff& cutoff, Side side) {
  const char relation = side == Side::below ? '<' : side == Side::above ? '>' : '=';
  return fmt::format("{} {} {}", cutoff.quantity, relation,
                     cutoff.label.empty() ? fmt::format("{:g}", cutoff.value) : cutoff.label);
}

Region cutoff_region(const Operation& operation, const Cutoff& cutoff, Side side) {
  const auto generate = [&operation, cutoff, side](Random& random, Draft item) {
    const Crossing crossing(operation, cutoff, cutoff.path(random), item);
    if (side == Side::on) return crossing.place(0, item);
    const std::int64_t away = distance(random, crossing.room(side));
    crossing.place(side == Side::below ? -1 - away : crossing.first_above() + away, item);
  };
  return {.name = cutoff_name(cutoff, side),
          .generate = generate,
          .contains = [side, actual = side_of(operation, cutoff)](Item item) { return actual(item) == side; },
          .scope = cutoff.scope,
          .optional = cutoff.optional || side == Side::on};
}

std::vector<Region> all_regions(const Operation& operation) {
  std::vector<Region> regions = operation.regions;
  for (const Cutoff& cutoff : operation.cutoffs) {
    for (const Side side : all_sides) regions.push_back(cutoff_region(operation, cutoff, side));
  }
  for (Region& region : regions) add_low_bits(operation, region);
  return regions;
}

std::uint32_t side_region(const Operation& operation, std::size_t cutoff, Side side) {
  const auto place = static_cast<std::size_t>(std::ranges::find(all_sides, side) - all_sides.begin());
  return static_cast<std::uint32_t>(operation.regions.size() + all_sides.size() * cutoff + place);
}

}  // namespace ulpgate
