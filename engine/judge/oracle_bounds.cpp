// A reference that bounds its own error is believed where that bound is a small part of the tolerance.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/bounded_reference.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/judge/oracle.hpp>

namespace ulpgate {
namespace {

// So the verdict on a value can be wrong only within this part of its budget, and a failure is confirmed
// anyway.
constexpr double judged_share = 1.0 / 256;

}  // namespace

void Oracle::screen() {
  if (operation_.kind == Kind::map && slots_.size() < call_.count) {
    std::vector<std::size_t> items(slots_.size());
    std::ranges::transform(slots_, items.begin(), &Slot::item);
    distinct_ = select_items(operation_, call_, items);
  }
  refined_.resize(terms_.size());
  if (terms_.empty()) return;
  operation_.bounded_reference->screen(distinct_ ? *distinct_ : call_, terms_);
  std::vector<std::size_t> vague;
  for (std::size_t value = 0; value < terms_.size(); ++value) {
    if (!is_sharp(value, judged_share)) vague.push_back(value);
  }
  refine(vague, judged_share);
  // They are sharp enough to judge by, and a value that is shown must be sharper still.
  for (const std::size_t value : vague) refined_[value] = terms_[value].radius == 0;
}

bool Oracle::is_sharp(std::size_t value, double share) const {
  const Wanted& wanted = terms_[value];
  if (wanted.radius == 0 || wanted.scale == unjudged || std::isinf(wanted.scale)) return true;
  const std::size_t place = value % size_;
  const auto part =
      std::ranges::find_if(parts_, [place](const ResultPart& one) { return place < one.first + one.size; });
  const double unit = std::max(error_unit(part->format, wanted), 0.0);
  return std::isfinite(wanted.radius) &&
         wanted.radius <= share * (std::min(slots_[value / size_].budget, 1.0) * unit + wanted.allowance);
}

// Returns whether any value moved by more than its radius allowed.
bool Oracle::refine(const std::vector<std::size_t>& values, double share) {
  if (values.empty()) return false;
  std::vector<Wanted> before(values.size());
  std::ranges::transform(values, before.begin(), [&](std::size_t value) { return terms_[value]; });
  operation_.bounded_reference->refine(
      distinct_ ? *distinct_ : call_, values, [&](std::size_t value) { return is_sharp(value, share); },
      terms_);
  bool moved = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wanted& after = terms_[values[i]];
    refined_[values[i]] = true;
    if (!is_sharp(values[i], judged_share)) slots_[values[i] / size_].doubt = Doubt::unsettled;
    const double distance = std::abs((after.high - before[i].high) + (after.low - before[i].low));
    const double reach = before[i].radius + after.radius + ulp_of(Element::f64, after.low);
    moved |= std::isfinite(distance) ? distance > reach : !same_value(after.high, before[i].high);
  }
  return moved;
}

}  // namespace ulpgate
