// Finds a call's distinct items, maps its results to the table of those, and adds up the terms of a sum.
#include <ulpgate/engine/judge/oracle.hpp>

#include <cmath>
#include <unordered_map>

#include <ulpgate/core/double_double.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/summands.hpp>

namespace ulpgate {

Answers::Answers(const Operation& of, const Call& on) : operation(of), call(on) {
  for (const ArrayId id : operation.measured_outputs()) {
    parts.push_back({id, size, call.judged_values(id, operation[id]), operation.array_format(id)});
    if (!operation.value_ranges.empty()) parts.back().range = operation.value_ranges[parts.size() - 1];
    size += parts.back().size;
  }
  const std::size_t views = operation.views(call.whole_sizes());
  const std::size_t listed = operation.views(call.listed_sizes());
  std::unordered_multimap<std::uint64_t, std::size_t> by_hash;
  for (std::size_t index = 0; index < listed; ++index) {
    const Item item(call, index);
    const std::uint64_t hash = listed > 1 ? fingerprint(operation, item, Scope::item, 0) : 0;
    const auto [first, last] = by_hash.equal_range(hash);
    const auto equal = std::find_if(first, last, [&](const auto& entry) {
      return same_bits(operation, Role::input, item, Item(call, slots[entry.second].item));
    });
    slot_of_listed.push_back(equal != last ? equal->second : slots.size());
    if (equal == last) {
      by_hash.emplace(hash, slots.size());
      const double budget = operation.budget.of(item);
      // No error is past NaN, so every kernel would pass.
      if (!(budget >= 0)) throw std::domain_error("its budget is negative or NaN for some input");
      slots.push_back({.item = index, .budget = budget});
    }
    slots[slot_of_listed.back()].copies += (views - index + listed - 1) / listed;
  }
  values.resize(slots.size() * size);
}

const ResultPart& Answers::part_of(std::size_t value) const {
  return *std::ranges::find_if(parts,
                               [value](const ResultPart& part) { return value < part.first + part.size; });
}

// Neighbouring outputs of one format are scaled together, so that a norm can span them.
void Answers::set_scales(std::span<Wanted> wanted) const {
  for (auto part = parts.begin(); part != parts.end();) {
    const auto end = std::find_if(part, parts.end(),
                                  [&](const ResultPart& other) { return other.format != part->format; });
    const std::size_t last = end == parts.end() ? size : end->first;
    operation.measure.set_scales(part->format, wanted.subspan(part->first, last - part->first));
    part = end;
  }
  if (!operation.measure.in_last_place || operation.decode) return;
  for (const ResultPart& part : parts) {
    if (is_floating(operation[part.array].element)) continue;
    for (Wanted& one : wanted.subspan(part.first, part.size)) {
      if (one.scale != unjudged && one.high == std::rint(one.high) && one.low == std::rint(one.low))
        one.scale = 0;
    }
  }
}

Oracle::Oracle(const Operation& operation, const Call& call)
    : operation_(operation),
      answers_(operation, call),
      evaluator_(operation.bounded_reference ? evaluate_by_bounds(answers_)
                                             : evaluate_by_precisions(answers_)) {
  add_up();
}

std::span<const Answers::Slot> Oracle::slots_of(std::size_t result) const {
  const std::span all(answers_.slots);
  return operation_.sums_items() ? all : all.subspan(answers_.slot_of(result), 1);
}

void Oracle::add_up() {
  if (!operation_.sums_items()) return;
  total_.assign(answers_.size, {});
  nonzero_terms_ = 0;
  sum_is_exact_ = true;
  for (const ResultPart& part : answers_.parts) {
    for (std::size_t place = part.first; place < part.first + part.size; ++place) {
      Wanted& total = total_[place];
      total.allowance = operation_.measure.strict ? 0 : free_error(part.format);
      DoubleDouble sum;
      double not_finite = 0;
      Summands summands;
      std::size_t nonzero = 0;
      bool is_judged = true;
      for (std::size_t slot = 0; slot < answers_.slots.size(); ++slot) {
        const Wanted& term = answers_.in(slot)[place];
        const std::size_t copies = answers_.slots[slot].copies;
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
  answers_.set_scales(total_);
}

std::span<const Wanted> Oracle::wanted(std::size_t result) const {
  if (operation_.sums_items()) return total_;
  return std::span(answers_.values).subspan(answers_.slot_of(result) * answers_.size, answers_.size);
}

std::vector<std::vector<Wanted>> Oracle::other_answers(std::size_t result) const {
  return operation_.sums_items() ? std::vector<std::vector<Wanted>>()
                                 : evaluator_->other_answers(answers_.slot_of(result));
}

double Oracle::budget(std::size_t result, ArrayId output, const std::string& backend) const {
  double largest = 0;
  for (const Answers::Slot& slot : slots_of(result)) {
    double budget = slot.budget;
    for (const ConfiguredBudget& configured : operation_.configured_budgets) {
      if ((configured.backend.empty() || configured.backend == backend) &&
          (configured.output.empty() || configured.output == operation_[output].name) &&
          configured.applies(Item(answers_.call, slot.item)))
        budget = configured.error;
    }
    largest = std::max(largest, budget);
  }
  return largest;
}

// Adding zero never rounds, in any order.
double Oracle::with_sum(double budget) const {
  const double per_item = operation_.budget.per_item;
  const double counted = budget + per_item * static_cast<double>(nonzero_terms_);
  return sum_is_exact_ ? std::min(counted, exact_sum_budget(budget, per_item, nonzero_terms_)) : counted;
}

Doubt Oracle::doubt(std::size_t result) const {
  Doubt worst = Doubt::none;
  for (const Answers::Slot& slot : slots_of(result)) worst = std::max(worst, slot.doubt);
  const auto has_overflowed = [&](const Wanted& total) {
    return total.scale != unjudged &&
           (std::isnan(total.low) || (std::isfinite(total.high) && !std::isfinite(total.scale)));
  };
  return std::ranges::any_of(total_, has_overflowed) ? std::max(worst, Doubt::unsettled) : worst;
}

bool Oracle::is_confirmed(std::size_t result, std::size_t value) const {
  return std::ranges::all_of(slots_of(result), [&](const Answers::Slot& slot) {
    return evaluator_->is_confirmed(answers_.slot_of(slot.item), value);
  });
}

bool Oracle::confirm(std::size_t result, std::size_t value, Depth depth) {
  return operation_.sums_items() ? confirm_all(depth)
                                 : evaluator_->confirm(answers_.slot_of(result), value, depth);
}

bool Oracle::confirm_all(Depth depth) {
  const bool changed = evaluator_->confirm_all(depth);
  if (changed) add_up();
  return changed;
}

void Oracle::confirm_sample(std::uint64_t salt) {
  constexpr std::uint64_t sample_period = 128;
  std::vector<Evaluator::Lot> lots;
  for (std::size_t slot = 0; slot < answers_.slots.size() && answers_.size > 0; ++slot) {
    if (const std::uint64_t lot = mix(salt, slot); lot % sample_period == 0)
      lots.emplace_back(slot, lot / sample_period);
  }
  if (!evaluator_->confirm_sample(lots)) return;
  evaluator_->confirm_all(Depth::deep);
  add_up();
}

}  // namespace ulpgate
