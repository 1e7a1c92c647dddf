// Calls items again in reverse, alone and among copies, and compares their bits.
#include <ulpgate/engine/judge/examine.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Each lone item is a call of its own. A promise is worth more of them than a mere measurement.
constexpr std::size_t lone_items_if_promised = 16;
constexpr std::size_t lone_items = 3;

// Null if the kernel gave none in that form. Its first form has no name, unless an autotuner gave it one.
const Call* outputs_in_form(const Outcome& outcome, const std::string& form) {
  const std::size_t place = index_of(outcome.variants, form);
  return place < outcome.outputs.size() ? &outcome.outputs[place] : nullptr;
}

// An item is as good as alone among copies of itself, where the sizes admit no call of one.
std::size_t fewest_items(const Operation& operation, const Call& call) {
  Sizes sizes = call.sizes;
  sizes[0] = std::max<std::size_t>(operation.sizes[0].least, 1);
  while (sizes[0] < call.count() && !sizes_are_valid(operation, sizes)) ++sizes[0];
  return sizes[0];
}

class InvarianceProbe {
 public:
  InvarianceProbe(const Operation& operation, const Call& call, Runner& runner, Outcome& outcome,
                  std::string form)
      : operation_(operation),
        call_(call),
        runner_(runner),
        outcome_(outcome),
        form_(std::move(form)),
        original_(*outputs_in_form(outcome, form_)),
        fewest_(fewest_items(operation, call)) {}

  void run() {
    const bool promised = runner_.info().contract.invariant;
    const bool is_small =
        values_in(operation_, call_.sizes) <= (promised ? most_distinct_values : most_distinct_values / 16);
    if (is_small && differs_in_reverse()) return;
    if (fewest_ > 1 && !promised) return;
    const std::size_t tried = std::min(call_.count(), promised ? lone_items_if_promised : lone_items);
    for (std::size_t i = 0; i < tried; ++i) {
      const std::size_t item = i * (call_.count() - 1) / (tried - 1);
      const std::optional<Call> alone = outputs_of(std::vector(fewest_, item));
      if (alone && differs(item, Item(*alone, 0), fewest_ == 1 ? "alone" : "among copies of itself")) return;
    }
  }

 private:
  std::optional<Call> outputs_of(const std::vector<std::size_t>& items) {
    const Call call = select_items(operation_, call_, items);
    if (!sizes_are_valid(operation_, call.sizes)) return {};
    Outcome outcome = runner_.call(operation_, call, {.brief = true});
    outcome_.queued += outcome.queued;
    const Call* outputs = outputs_in_form(outcome, form_);
    return outputs != nullptr ? std::optional(*outputs) : std::nullopt;
  }

  // One NaN is as good as another.
  std::optional<Place> first_difference(Item a, Item b) const {
    if (same_bits(operation_, Role::output, a, b)) return {};
    for (const ArrayId array : operation_.measured_outputs()) {
      const auto [left, right] = std::ranges::mismatch(a[array], b[array], same_value);
      if (left != a[array].end()) return Place{array, static_cast<std::size_t>(left - a[array].begin())};
    }
    return {};
  }

  bool differs_in_reverse() {
    std::vector<std::size_t> items = places_below(call_.count());
    std::ranges::reverse(items);
    const std::optional<Call> reversed = outputs_of(items);
    for (std::size_t item = 0; reversed && item < call_.count(); ++item) {
      if (differs(item, Item(*reversed, items[item]), "with the items in reverse")) return true;
    }
    return false;
  }

  bool differs(std::size_t item, Item other, const char* how) {
    ++outcome_.invariance.items;
    const Item own(original_, item);
    const std::optional<Place> place = first_difference(own, other);
    if (!place) return false;
    find_cause(item);
    if (!runner_.info().contract.invariant) return true;
    const std::size_t index = item * own[place->array].size() + place->index;
    outcome_.faults.push_back(
        {.kind = fault_kind::invariance,
         .result = item,
         .detail = fmt::format("{} is {}, and {} {}; it depends on {}{}",
                               element_name(operation_[place->array], index, call_.sizes),
                               own[place->array][place->index], other[place->array][place->index], how,
                               dependences_of(outcome_.invariance), form_.empty() ? "" : ", " + form_)});
    return true;
  }

  // Among copies of itself, an item can differ only by its place. What is left is its neighbours, or the
  // size.
  void find_cause(std::size_t item) {
    Invariance& found = outcome_.invariance;
    if (const std::optional<Call> copies = outputs_of(std::vector(call_.count(), item))) {
      const Item first(*copies, 0);
      for (std::size_t i = 1; i < call_.count() && !found.place; ++i)
        found.place = first_difference(first, Item(*copies, i)).has_value();
      found.neighbours = first_difference(Item(original_, item), Item(*copies, item)).has_value();
      const std::optional<Call> alone = outputs_of(std::vector(fewest_, item));
      found.size = alone && first_difference(first, Item(*alone, 0));
    }
    found.neighbours = found.neighbours || !(found.place || found.size);
  }

  const Operation& operation_;
  const Call& call_;
  Runner& runner_;
  Outcome& outcome_;
  std::string form_;
  const Call& original_;
  std::size_t fewest_;
};

}  // namespace

void measure_invariance(const Operation& operation, const Call& call, Runner& runner, Outcome& outcome) {
  // A call that went wrong already would only go wrong again, and a hang takes long.
  const bool is_sound = !outcome.outputs.empty() && outcome.faults.empty() && outcome.unwritten.empty();
  if (!operation.has_item_results() || call.count() < 2 || !is_sound) return;
  // A promise holds for every form of the kernel.
  std::vector<std::string> forms{outcome.variants.empty() ? "" : outcome.variants[0]};
  for (const std::string& form : outcome.variants) {
    if (runner.info().contract.invariant && std::ranges::count(forms, form) == 0) forms.push_back(form);
  }
  for (const std::string& form : forms) {
    if (outcome.faults.empty() && outputs_in_form(outcome, form) != nullptr)
      InvarianceProbe(operation, call, runner, outcome, form).run();
  }
}

}  // namespace ulpgate
