// Finds a call's distinct items, and gives their values the measure's scales.
#include <ulpgate/engine/judge/answers.hpp>

#include <cmath>
#include <unordered_map>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {

Answers::Answers(const Operation& of, const Call& on) : operation(of), call(on) {
  for (const ArrayId id : operation.measured_outputs()) {
    parts.push_back({id, size, operation[id].seen_length(call.sizes), operation.array_format(id)});
    size += parts.back().size;
  }
  const std::size_t views = operation.views(call.sizes);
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

}  // namespace ulpgate
