// Evaluates a reference that is a template. That has no bound on its error, so it is believed where a higher
// precision agrees.
#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/engine/judge/stray_doubles.hpp>

namespace ulpgate {
namespace {

// Two precisions agree when they differ by less than this part of the budget.
constexpr double agreement = 1.0 / 256;
constexpr std::size_t deep_references = 2;
// A deep number takes a kilobyte, and a long result has other values by which cancellation shows.
constexpr std::size_t longest_deep_result = 4096;

// The items on which a call's reference is asked whether it takes in rounded doubles.
constexpr std::size_t probed_items = 3;

using Moved = StrayDoubles::Moved;

class RoundingMode {
 public:
  explicit RoundingMode(int mode) { std::fesetround(mode); }
  ~RoundingMode() { std::fesetround(FE_TONEAREST); }
  RoundingMode(const RoundingMode&) = delete;
  RoundingMode& operator=(const RoundingMode&) = delete;
};

class ByPrecisions final : public Evaluator {
 public:
  explicit ByPrecisions(Answers& answers)
      : answers_(answers), operation_(answers.operation), call_(answers.call), levels_(answers.slots.size()) {
    for (std::size_t slot = 0; slot < levels_.size(); ++slot) climb(slot);
  }

  bool confirm(std::size_t slot, std::size_t, Depth depth) override { return confirm_slot(slot, depth); }

  bool confirm_all(Depth depth) override {
    bool changed = false;
    for (std::size_t slot = 0; slot < levels_.size(); ++slot) changed |= confirm_slot(slot, depth);
    return changed;
  }

  bool confirm_sample(std::span<const Lot> lots) override {
    bool changed = false;
    for (const Lot& lot : lots) changed |= confirm_slot(lot.first, Depth::deep);
    return changed;
  }

  bool is_confirmed(std::size_t slot, std::size_t) const override {
    return levels_[slot].confirmed || answers_.slots[slot].doubt != Doubt::none;
  }

 private:
  using Slot = Answers::Slot;

  /// Where one slot stands among the operation's references.
  struct Level {
    std::size_t precision = 0;
    std::optional<Depth> confirmed;
  };

  // Returns whether this precision sufficed. All but the first move their stray doubles, so that a constant
  // which a reference keeps differs between them too.
  bool evaluate(std::size_t precision, std::size_t item, std::span<Wanted> wanted) const {
    StrayDoubles strays(operation_, Item(call_, item), precision,
                        precision == 0 ? Moved::none : Moved::long_ones);
    return evaluate_watched(precision, item, wanted);
  }

  // The caller says what becomes of stray doubles.
  bool evaluate_watched(std::size_t precision, std::size_t item, std::span<Wanted> wanted) const {
    for (const ResultPart& part : answers_.parts) {
      std::ranges::fill(wanted.subspan(part.first, part.size),
                        Wanted{.allowance = operation_.measure.strict ? 0 : free_error(part.format)});
    }
    const bool sufficed = operation_.references[precision](Item(call_, item), wanted);
    answers_.set_scales(wanted);
    for (Wanted& one : wanted) {
      if (one.scale == unjudged || std::isinf(one.high) ||
          (std::isfinite(one.high) && std::isfinite(one.scale)))
        continue;
      if (!std::isnan(one.high)) return false;
      // Infinite inputs can leave a value undefined. From finite ones, a NaN that nobody asked for means that
      // the reference or the domain is wrong.
      if (wants_nan(operation_)) {
        one.scale = 0;
      } else if (has_finite_inputs(operation_, Item(call_, item))) {
        return false;
      } else {
        one.scale = unjudged;
      }
    }
    return sufficed;
  }

  // A reference that reads a 64-bit integer as a double answers for another input than the kernel's.
  bool loses_input_bits(const Slot& slot, Level& level) {
    const auto fits = [&](ArrayId id) { return Item(call_, slot.item).exact(id).fit_doubles(); };
    const auto has_none = [](const Column& column) { return column.remainders.empty(); };
    if (std::ranges::all_of(call_.columns, has_none) ||
        std::ranges::all_of(operation_.arrays_of(Role::input), fits))
      return false;
    // A screen's own numbers would round it.
    if (operation_.is_screened) level.precision = std::max<std::size_t>(level.precision, 1);
    bool lost_bits = false;
    std::vector<Wanted> unused(answers_.size);
    operation_.references[level.precision](Item(call_, slot.item, &lost_bits), unused);
    return lost_bits;
  }

  void climb(std::size_t index) {
    Slot& slot = answers_.slots[index];
    Level& level = levels_[index];
    if (loses_input_bits(slot, level)) slot.doubt = Doubt::loses_input_bits;
    while (!evaluate(level.precision, slot.item, answers_.in(index))) {
      if (level.precision + 1 == operation_.references.size()) {
        slot.doubt = Doubt::unsettled;
        return;
      }
      ++level.precision;
    }
  }

  bool agree(const Slot& slot, std::span<const Wanted> a, std::span<const Wanted> b) const {
    double budget = slot.budget;
    for (const ConfiguredBudget& configured : operation_.configured_budgets) {
      if (configured.error > 0) budget = std::min(budget, configured.error);
    }
    for (const ResultPart& part : answers_.parts) {
      for (std::size_t i = part.first; i < part.first + part.size; ++i) {
        if ((a[i].scale == unjudged) != (b[i].scale == unjudged)) return false;
        if (b[i].scale == unjudged) continue;
        const bool must_be_same = !std::isfinite(a[i].high) || !std::isfinite(b[i].high) ||
                                  (operation_.measure.strict && a[i].high == 0 && b[i].high == 0);
        const double difference = std::abs((a[i].high - b[i].high) + (a[i].low - b[i].low));
        const double tolerance = budget * epsilon(part.format) * b[i].scale + b[i].allowance;
        if (must_be_same ? !same_value(a[i].high, b[i].high) : difference > agreement * tolerance)
          return false;
      }
    }
    return true;
  }

  // Whether moving a stray double that looks rounded changes the answer of some item in more than its noise.
  bool rests_on_stray_doubles(std::size_t precision) {
    if (rests_on_stray_doubles_) return *rests_on_stray_doubles_;
    std::array answers{std::vector<Wanted>(answers_.size), std::vector<Wanted>(answers_.size)};
    const auto is_same = [](const Wanted& a, const Wanted& b) {
      return !(std::abs((a.high - b.high) + (a.low - b.low)) > 0x1p-80 * std::abs(a.high));
    };
    bool rests = false;
    for (std::size_t i = 0; !rests && answers_.slots.size() > 1 && i < probed_items; ++i) {
      const std::size_t item = answers_.slots[mix(answers_.slots.size(), i) % answers_.slots.size()].item;
      bool has_moved = false;
      {
        StrayDoubles strays(operation_, Item(call_, item), precision, Moved::long_ones);
        evaluate_watched(precision, item, answers[0]);
        has_moved = strays.has_moved;
      }
      if (!has_moved) continue;
      evaluate_watched(precision, item, answers[1]);
      rests = !std::ranges::equal(answers[0], answers[1], is_same);
    }
    return rests_on_stray_doubles_.emplace(rests);
  }

  // Whether the answer agrees with that of a higher precision. `higher` is scratch.
  //
  // MPFR ignores the processor's rounding mode, and arithmetic in double follows it. So the check is made
  // with the processor rounding the wrong way, and with stray doubles moved. A reference that then changes
  // has done a step such as 1 + x or std::sin(x) in double.
  bool stands_at(std::size_t index, std::size_t precision, std::span<Wanted> higher) {
    Slot& slot = answers_.slots[index];
    std::vector<Wanted> skewed(answers_.size);
    bool has_left_short_ones = false;
    const auto stands = [&](int mode, Moved moved) {
      {
        const RoundingMode rounding(mode);
        StrayDoubles strays(operation_, Item(call_, slot.item), precision, moved);
        evaluate_watched(precision, slot.item, skewed);
        has_left_short_ones = strays.has_left_short_ones;
      }
      if (agree(slot, answers_.in(index), skewed)) return true;
      evaluate_watched(precision, slot.item, higher);
      if (!agree(slot, higher, skewed)) slot.doubt = Doubt::rounds_in_double;
      return false;
    };
    // One direction sees half of such steps. That will do for a reference whose author has studied its
    // errors.
    if (!stands(FE_UPWARD, Moved::long_ones) ||
        (operation_.has_deep_references && !stands(FE_DOWNWARD, Moved::long_ones)))
      return false;
    return !has_left_short_ones || !rests_on_stray_doubles(precision) || stands(FE_TONEAREST, Moved::all);
  }

  bool confirm_slot(std::size_t index, Depth depth) {
    Slot& slot = answers_.slots[index];
    Level& level = levels_[index];
    const std::size_t precisions = operation_.references.size();
    const bool can_go_deep = operation_.has_deep_references && precisions > deep_references &&
                             answers_.size <= longest_deep_result;
    if (!can_go_deep) depth = Depth::next;
    if (slot.doubt != Doubt::none || (level.confirmed && *level.confirmed >= depth)) return false;

    bool changed = false;
    std::vector<Wanted> higher(answers_.size);
    const auto rise_to = [&](std::size_t precision) {
      level.precision = precision;
      climb(index);
      level.confirmed.reset();
      changed = true;
    };
    while (slot.doubt == Doubt::none && !(level.confirmed && *level.confirmed >= depth)) {
      const std::size_t first_deep = precisions - deep_references;
      if (level.precision + 1 == precisions) {
        slot.doubt = Doubt::unsettled;
      } else if (!level.confirmed) {
        stands_at(index, level.precision + 1, higher) ? void(level.confirmed = Depth::next)
                                                      : rise_to(level.precision + 1);
      } else if (level.precision + 1 >= first_deep ||
                 (evaluate(first_deep, slot.item, higher) && agree(slot, answers_.in(index), higher))) {
        level.confirmed = Depth::deep;
      } else {
        rise_to(first_deep);
      }
    }
    return changed;
  }

  Answers& answers_;
  const Operation& operation_;
  const Call& call_;
  std::vector<Level> levels_;
  std::optional<bool> rests_on_stray_doubles_;
};

}  // namespace

std::unique_ptr<Evaluator> evaluate_by_precisions(Answers& answers) {
  return std::make_unique<ByPrecisions>(answers);
}

}  // namespace ulpgate
