// What the oracle does for every kind of reference. oracle_precisions.cpp and oracle_bounds.cpp evaluate
// them.
#include <ulpgate/engine/judge/oracle.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <ulpgate/core/double_double.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/summands.hpp>

namespace ulpgate {
namespace {

constexpr std::uint64_t sample_period = 128;
// A value that is shown is known to this part of its tolerance, so that its error has six digits.
constexpr double shown_share = 0x1p-24;
// Ball arithmetic takes long on a long sum, and one call's values are much alike.
constexpr std::size_t most_sampled_values = 4;

}  // namespace

Oracle::Oracle(const Operation& operation, const Call& call, std::size_t period)
    : operation_(operation), call_(call) {
  const Sizes sizes = call.sizes();
  for (const ArrayId id : operation.measured_outputs()) {
    const std::size_t size =
        operation.kind == Kind::map ? operation[id].size(sizes) : operation[id].length(sizes);
    parts_.push_back({id, size_, size, operation.array_format(id)});
    size_ += size;
  }
  find_slots(period);
  terms_.resize(slots_.size() * size_);
  if (operation.bounded_reference) {
    screen();
  } else {
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) climb(slot);
  }
  add_up();
}

void Oracle::find_slots(std::size_t period) {
  const std::size_t views = view_count(operation_, call_);
  const std::size_t listed = period > 0 ? std::min(period, views) : views;
  std::unordered_multimap<std::uint64_t, std::size_t> by_hash;
  for (std::size_t index = 0; index < listed; ++index) {
    const Item item(call_, index);
    const std::uint64_t hash = listed > 1 ? fingerprint(operation_, item, Scope::item, 0) : 0;
    const auto [first, last] = by_hash.equal_range(hash);
    const auto equal = std::find_if(first, last, [&](const auto& entry) {
      return same_bits(operation_, Role::input, item, Item(call_, slots_[entry.second].item));
    });
    slot_of_item_.push_back(equal != last ? equal->second : slots_.size());
    if (equal == last) {
      by_hash.emplace(hash, slots_.size());
      const double budget = operation_.budget.of(item);
      // No error is past NaN, so every kernel would pass.
      if (!(budget >= 0)) throw std::domain_error("its budget is negative or NaN for some input");
      slots_.push_back({.item = index, .budget = budget});
    }
    slots_[slot_of_item_.back()].copies += (views - index + listed - 1) / listed;
  }
}

std::size_t Oracle::slot_of(std::size_t result) const {
  return slot_of_item_[result < slot_of_item_.size() ? result : result % slot_of_item_.size()];
}

std::size_t Oracle::first_equal(std::size_t result) const {
  return operation_.kind == Kind::map ? slots_[slot_of(result)].item : 0;
}

// Neighbouring outputs of one format are scaled together, so that a norm can span them.
void Oracle::set_scales(std::span<Wanted> wanted) const {
  for (auto part = parts_.begin(); part != parts_.end();) {
    const auto end = std::find_if(part, parts_.end(),
                                  [&](const ResultPart& other) { return other.format != part->format; });
    const std::size_t last = end == parts_.end() ? size_ : end->first;
    operation_.measure.set_scales(part->format, wanted.subspan(part->first, last - part->first));
    part = end;
  }
  if (!operation_.measure.in_last_place || operation_.decode) return;
  for (const ResultPart& part : parts_) {
    if (is_floating(operation_[part.array].element)) continue;
    for (Wanted& one : wanted.subspan(part.first, part.size)) {
      if (one.scale != unjudged && one.high == std::rint(one.high) && one.low == std::rint(one.low))
        one.scale = 0;
    }
  }
}

void Oracle::add_up() {
  if (operation_.kind != Kind::reduction) return;
  total_.assign(size_, {});
  nonzero_terms_ = 0;
  sum_is_exact_ = true;
  for (const ResultPart& part : parts_) {
    for (std::size_t place = part.first; place < part.first + part.size; ++place) {
      Wanted& total = total_[place];
      total.allowance = operation_.measure.strict ? 0 : free_error(part.format);
      DoubleDouble sum;
      double not_finite = 0;
      Summands summands;
      std::size_t nonzero = 0;
      bool is_judged = true;
      for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
        const Wanted& term = terms(slot)[place];
        const std::size_t copies = slots_[slot].copies;
        is_judged = is_judged && term.scale != unjudged;
        if (!std::isfinite(term.high)) {
          not_finite += term.high;
          continue;
        }
        sum += DoubleDouble::sum(term.high, term.low) * static_cast<double>(copies);
        total.scale += term.scale * static_cast<double>(copies);
        total.allowance += term.allowance * static_cast<double>(copies);
        // A scale above the term says that it is a difference, whose parts a kernel may sum apart.
        const bool has_parts = term.scale > std::max(std::abs(term.high), smallest_normal(part.format));
        summands.add(term.high, term.low == 0, copies);
        if (has_parts) summands.add(term.scale, true, copies);
        if (term.high != 0 || has_parts) nonzero += copies;
      }
      total.high = static_cast<double>(sum) + not_finite;
      total.low = sum.low;
      // Opposite infinities leave the sum undefined.
      if (!is_judged || (std::isnan(not_finite) && !wants_nan(operation_))) total.scale = unjudged;
      nonzero_terms_ = std::max(nonzero_terms_, nonzero);
      sum_is_exact_ = sum_is_exact_ && summands.is_exact(accumulator_roundoff(operation_));
    }
  }
  set_scales(total_);
}

std::span<const Wanted> Oracle::wanted(std::size_t result) const {
  if (operation_.kind == Kind::reduction) return total_;
  return std::span(terms_).subspan(slot_of(result) * size_, size_);
}

double Oracle::budget(std::size_t result, ArrayId output, const std::string& backend) const {
  const auto budget_of = [&](const Slot& slot) {
    double budget = slot.budget;
    for (const ConfiguredBudget& configured : operation_.configured_budgets) {
      if ((configured.backend.empty() || configured.backend == backend) &&
          (configured.output.empty() || configured.output == operation_[output].name) &&
          configured.applies(Item(call_, slot.item)))
        budget = configured.error;
    }
    return budget;
  };
  if (operation_.kind != Kind::reduction) return budget_of(slots_[slot_of(result)]);
  double largest = 0;
  for (const Slot& slot : slots_) largest = std::max(largest, budget_of(slot));
  return largest;
}

// Adding zero never rounds, in any order.
double Oracle::with_sum(double budget) const {
  const double per_item = operation_.budget.per_item;
  const double counted = budget + per_item * static_cast<double>(nonzero_terms_);
  return sum_is_exact_ ? std::min(counted, exact_sum_budget(budget, per_item, nonzero_terms_)) : counted;
}

Doubt Oracle::doubt(std::size_t result) const {
  if (operation_.kind != Kind::reduction) return slots_[slot_of(result)].doubt;
  Doubt worst = Doubt::none;
  for (const Slot& slot : slots_) worst = std::max(worst, slot.doubt);
  const auto has_overflowed = [&](const Wanted& total) {
    return total.scale != unjudged &&
           (std::isnan(total.low) || (std::isfinite(total.high) && !std::isfinite(total.scale)));
  };
  return std::ranges::any_of(total_, has_overflowed) ? std::max(worst, Doubt::unsettled) : worst;
}

bool Oracle::is_confirmed(std::size_t result, std::size_t value) const {
  if (operation_.bounded_reference) return size_ == 0 || refined_[slot_of(result) * size_ + value];
  const auto is_done = [](const Slot& slot) { return slot.confirmed || slot.doubt != Doubt::none; };
  return operation_.kind == Kind::reduction ? std::ranges::all_of(slots_, is_done)
                                            : is_done(slots_[slot_of(result)]);
}

bool Oracle::confirm(std::size_t result, std::size_t value, Depth depth) {
  if (operation_.bounded_reference)
    return !is_confirmed(result, value) && refine({slot_of(result) * size_ + value}, shown_share);
  return operation_.kind == Kind::reduction ? confirm_all(depth) : confirm_slot(slot_of(result), depth);
}

bool Oracle::confirm_all(Depth depth) {
  if (operation_.bounded_reference) {
    std::vector<std::size_t> values;
    for (std::size_t value = 0; value < terms_.size(); ++value) {
      if (!refined_[value]) values.push_back(value);
    }
    return refine(values, shown_share);
  }
  bool changed = false;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) changed |= confirm_slot(slot, depth);
  if (changed) add_up();
  return changed;
}

void Oracle::confirm_sample(std::uint64_t salt) {
  bool changed = false;
  std::vector<std::size_t> values;
  for (std::size_t slot = 0; slot < slots_.size() && size_ > 0; ++slot) {
    const std::uint64_t lot = mix(salt, slot);
    if (lot % sample_period != 0) continue;
    if (!operation_.bounded_reference) changed |= confirm_slot(slot, Depth::deep);
    for (std::size_t i = 0; operation_.bounded_reference && i < std::min(size_, most_sampled_values); ++i)
      values.push_back(slot * size_ + (lot / sample_period + i) % size_);
  }
  if (!(changed || (!values.empty() && refine(values, shown_share)))) return;
  confirm_all(Depth::deep);
  add_up();
}

}  // namespace ulpgate
