// Evaluates a reference that bounds its own error. It is believed where that bound is a small part of the
// tolerance.
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/judge/oracle.hpp>

namespace ulpgate {
namespace {

// The verdict on a value can be wrong only within this part of its budget, and a failure is confirmed anyway.
constexpr double judged_share = 1.0 / 256;
// A value that is shown is known to this part of its tolerance, so that its error has six digits.
constexpr double shown_share = 0x1p-24;
// Ball arithmetic takes long on a long sum, and one call's values are much alike.
constexpr std::size_t most_sampled_values = 4;

class ByBounds final : public Evaluator {
 public:
  explicit ByBounds(Answers& answers)
      : answers_(answers),
        reference_(*answers.operation.bounded_reference),
        is_shown_(answers.values.size()) {
    if (answers.slots.size() < answers.operation.results(answers.call.sizes)) {
      distinct_ = select_items(answers.operation, answers.call, mapped(answers.slots, &Answers::Slot::item));
      distinct_->large = answers.call.large;
    }
    if (answers.values.empty()) return;
    reference_.screen(call(), answers.values);
    const std::vector<std::size_t> vague =
        values_where([&](std::size_t value) { return !is_sharp(value, judged_share); });
    refine(vague, judged_share);
    for (const std::size_t value : vague) is_shown_[value] = answers.values[value].radius == 0;
    // In a large call, one value in balls may take as long as all others did.
    for (std::size_t value = 0; value < is_shown_.size() && answers.call.large; ++value)
      is_shown_[value] = is_shown_[value] || is_sharp(value, judged_share);
  }

  // Its own bound is as good a check as the next precision would be.
  bool confirm(std::size_t slot, std::size_t value, Depth depth) override {
    return depth == Depth::deep && !is_confirmed(slot, value) &&
           refine({slot * answers_.size + value}, shown_share);
  }

  bool confirm_all(Depth) override {
    return refine(values_where([&](std::size_t value) { return !is_shown_[value]; }), shown_share);
  }

  bool confirm_sample(std::span<const Lot> lots) override {
    std::vector<std::size_t> values;
    for (const auto& [slot, lot] : answers_.call.large ? lots.first(0) : lots) {
      for (std::size_t i = 0; i < std::min(answers_.size, most_sampled_values); ++i)
        values.push_back(slot * answers_.size + (lot + i) % answers_.size);
    }
    return refine(values, shown_share);
  }

  bool is_confirmed(std::size_t slot, std::size_t value) const override {
    return answers_.size == 0 || is_shown_[slot * answers_.size + value];
  }

  std::vector<std::vector<Wanted>> other_answers(std::size_t slot) const override {
    return reference_.other_answers(call(), slot, answers_.in(slot));
  }

  std::vector<Wanted> answer_given(std::size_t slot, const Given& given) const override {
    return reference_.answer_given(call(), slot, answers_.in(slot), given);
  }

  std::unique_ptr<PlainRuns> plain_runs() const override { return reference_.plain_runs(call()); }

 private:
  const Call& call() const { return distinct_ ? *distinct_ : answers_.call; }

  template <class Test>
  std::vector<std::size_t> values_where(Test holds) const {
    std::vector<std::size_t> values;
    for (std::size_t value = 0; value < answers_.values.size(); ++value) {
      if (holds(value)) values.push_back(value);
    }
    return values;
  }

  bool is_sharp(std::size_t value, double share) const {
    const Wanted& wanted = answers_.values[value];
    if (wanted.radius == 0 || wanted.scale == unjudged || std::isinf(wanted.scale)) return true;
    const double unit = std::max(error_unit(answers_.part_of(value % answers_.size).format, wanted), 0.0);
    const double budget = std::min(answers_.slots[value / answers_.size].budget, 1.0);
    return std::isfinite(wanted.radius) && wanted.radius <= share * (budget * unit + wanted.allowance);
  }

  // Returns whether any value moved by more than its radius allowed.
  bool refine(const std::vector<std::size_t>& values, double share) {
    if (values.empty()) return false;
    const auto before = mapped(values, [&](std::size_t value) { return answers_.values[value]; });
    const auto suffices = [&](std::size_t value) { return is_sharp(value, share); };
    reference_.refine(call(), values, suffices, answers_.values);
    bool moved = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Wanted& after = answers_.values[values[i]];
      is_shown_[values[i]] = true;
      if (!is_sharp(values[i], judged_share))
        answers_.slots[values[i] / answers_.size].doubt = Doubt::unsettled;
      const double distance = std::abs((after.high - before[i].high) + (after.low - before[i].low));
      // A radius that is subnormal, and small beside the value's last place, is given as 0.
      const double untold =
          std::min(smallest_normal(Element::f64), epsilon(Element::f64) / 16 * std::abs(after.high));
      const double reach = before[i].radius + after.radius + untold + ulp_of(Element::f64, after.low);
      moved |= std::isfinite(distance) ? distance > reach : !same_value(after.high, before[i].high);
    }
    return moved;
  }

  Answers& answers_;
  const BoundedReference& reference_;
  /// One item for each slot, if the call has more.
  std::optional<Call> distinct_;
  /// Which values are sharp enough to be shown, and not only to judge by.
  std::vector<bool> is_shown_;
};

}  // namespace

std::unique_ptr<Evaluator> evaluate_by_bounds(Answers& answers) {
  return std::make_unique<ByBounds>(answers);
}

}  // namespace ulpgate
