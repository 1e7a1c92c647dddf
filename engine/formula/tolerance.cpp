// Turns a formula's values and their bounds into what the judge wants. docs/formula-language.md has the
// rules.
#include <ulpgate/engine/formula/tolerance.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/support/numbers.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::derived {
namespace {

constexpr double default_budget = 4;
constexpr double largest_default_floor = 0x1p-24;
// An intermediate may pass through a few subnormal roundings before it is magnified.
constexpr double subnormal_roundings = 4;
// With smaller inputs, what they magnify stays under the floor.
constexpr double least_magnifying_input = 0x1p6;
// Below this, the low part of a value loses digits that count.
constexpr double least_with_whole_low = 0x1p-1000;
// Further past the largest double than this many tolerances, only infinity is right.
constexpr double clearly_overflowed = 0x1p20;
// Two levels that derive one bound differ by less than this part of it.
constexpr double rounding_of_bounds = 0x1p-30;

double smallest_of(Element element, bool flushes) {
  return smallest_normal(element) * (flushes ? 1 : epsilon(element));
}

formula::Rounding rounding_of(const Specification& specification, const Signature& signature) {
  if (signature.formula.measure() == formula::Measure::ulps || unit_of(signature) == 0) return {};
  const Element stored = working_element(specification.format);
  formula::Rounding rounding{
      unit_of(signature), epsilon(stored) / 2,
      smallest_of(stored, specification.flushes_subnormals) * (specification.flushes_subnormals ? 2 : 1)};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    rounding.exact_inputs |= is_floating(signature.inputs[i].element) ? 0 : 1U << i;
  return rounding;
}

// What a kernel can truly meet. It gets its inputs as they are, unless it computes in fewer digits, and each
// of its steps may use the whole budget.
formula::Rounding rounding_as_computed(formula::Rounding rounding, const Signature& signature) {
  rounding.unit *= default_budget;
  rounding.tan_is_finite = true;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    rounding.exact_inputs |= epsilon(signature.inputs[i].element) >= epsilon(signature.compute) ? 1U << i : 0;
  return rounding;
}

Wanted must_match(double value) { return {.high = value, .scale = 1, .has_absolute_scale = true}; }

class FormulaReference final : public BoundedReference {
 public:
  FormulaReference(const Specification& specification, const Signature& signature)
      : signature_(signature),
        rounding_(rounding_of(specification, signature)),
        in_ulps_(signature.formula.measure() == formula::Measure::ulps),
        floor_(floor_of(signature)),
        underflow_(in_ulps_ || !signature.is_pointwise()
                       ? 0
                       : subnormal_roundings *
                             smallest_of(signature.compute, specification.flushes_subnormals)),
        signs_zeros_(signs_zeros(signature)) {}

  void screen(const Call& call, std::span<Wanted> wanted) const override {
    Evaluations(*this, call, rounding_).screen(wanted);
  }

  void refine(const Call& call, std::span<const std::size_t> values,
              const std::function<bool(std::size_t)>& suffices, std::span<Wanted> wanted) const override {
    Evaluations evaluations(*this, call, rounding_);
    for (const std::size_t value : values) {
      const double screened = wanted[value].scale;
      for (int level = 1; level <= formula::top_level; ++level) {
        wanted[value] = evaluations.at(value, level);
        // Equal errors must stay equal, or each in turn would be the worst and be refined.
        if (std::abs(wanted[value].scale - screened) < rounding_of_bounds * screened)
          wanted[value].scale = screened;
        if (suffices(value)) break;
      }
    }
  }

  std::vector<std::vector<Wanted>> other_answers(const Call& call, std::size_t result,
                                                 std::span<const Wanted> wanted) const override {
    std::vector<std::vector<Wanted>> answers;
    if (std::ranges::count(wanted, HUGE_VAL, &Wanted::scale) > 0)
      answers = answers_at_poles(call, result, wanted);
    if (has_signalling_nan(Item(call, result)))
      answers.push_back(answer_if_nans_spread(call, result, wanted.size()));
    return answers;
  }

 private:
  // The judge numbers values result by result, and the formula output by output.
  class Evaluations {
   public:
    Evaluations(const FormulaReference& reference, const Call& call, const formula::Rounding& rounding)
        : reference_(reference), signature_(reference.signature_), call_(call), rounding_(rounding) {
      const Sizes sizes = call.sizes;
      for (const ArraySpec& output : signature_.outputs) {
        const ArrayId id{signature_.inputs.size() + parts_.size()};
        parts_.push_back({output.size(sizes), call.sample_of(id)});
        result_size_ += parts_.back().judged();
      }
      if (signature_.size_places.empty()) return;
      inputs_ = signature_.call_inputs(call);
      evaluation_.emplace(signature_.formula, signature_.formula_sizes(sizes), inputs_, rounding_,
                          call.large ? HUGE_VAL : formula::limits::work);
    }

    struct Place {
      std::size_t result = 0;
      std::size_t part = 0;
      std::size_t offset = 0;
    };

    Place place_of(std::size_t value) const {
      Place place{.result = value / result_size_, .offset = value % result_size_};
      while (place.offset >= parts_[place.part].judged()) place.offset -= parts_[place.part++].judged();
      if (const Part& part = parts_[place.part]; !part.sample.empty())
        place.offset = part.sample[place.offset];
      return place;
    }

    formula::Value value_at(Place place, int level) {
      if (signature_.size_places.empty() && (!evaluation_ || place.result != evaluated_item_)) {
        // A formula with no size knows nothing of items.
        inputs_ = signature_.view_inputs(Item(call_, evaluated_item_ = place.result));
        evaluation_.emplace(signature_.formula, formula::Sizes(), inputs_, rounding_);
      }
      return evaluation_->at(signature_.output_places[place.part], offset_of(place), level);
    }

    Wanted at(std::size_t value, int level) {
      const Place place = place_of(value);
      return wanted_at(place, value_at(place, level));
    }

    void screen(std::span<Wanted> wanted) {
      if (signature_.size_places.empty()) {
        for (std::size_t value = 0; value < wanted.size(); ++value) wanted[value] = at(value, 0);
        return;
      }
      // A few results at a time, so that their outputs find the intermediates that they share still kept.
      for (std::size_t first = 0, results = wanted.empty() ? 0 : wanted.size() / result_size_;
           first < results;) {
        const std::size_t end =
            std::min(results, first + std::max<std::size_t>(most_at_once / result_size_, 1));
        for (std::size_t part = 0, start = 0; part < parts_.size(); start += parts_[part++].judged())
          screen_part(part, first, end, wanted.subspan(start));
        first = end;
      }
    }

   private:
    /// One output's values in a result.
    struct Part {
      std::size_t size = 0;
      std::span<const std::size_t> sample;

      std::size_t judged() const { return sample.empty() ? size : sample.size(); }
    };

    static constexpr std::size_t most_at_once = 512;

    std::size_t offset_of(Place place) const {
      return place.offset + (signature_.size_places.empty() ? 0 : place.result * parts_[place.part].size);
    }

    Wanted wanted_at(Place place, const formula::Value& value) const {
      double allowance = reference_.floor_;
      if (reference_.underflow_ != 0)
        allowance += underflow_allowance(Item(call_, place.result), place.offset);
      return reference_.wanted_of(value, signature_.outputs[place.part].element, allowance);
    }

    // `wanted` starts at this part of the call's first result.
    void screen_part(std::size_t part, std::size_t first_result, std::size_t end_result,
                     std::span<Wanted> wanted) {
      const Part& judged = parts_[part];
      struct Cursor {
        std::size_t result;
        std::size_t value = 0;
      };
      const auto advance = [&](Cursor& cursor) {
        const Place place{cursor.result, part,
                          judged.sample.empty() ? cursor.value : judged.sample[cursor.value]};
        if (++cursor.value == judged.judged()) cursor = {cursor.result + 1};
        return place;
      };
      Cursor asked{first_result};
      Cursor answered{first_result};
      for (std::size_t left = (end_result - first_result) * judged.judged(); left > 0;
           left -= offsets_.size()) {
        offsets_.resize(std::min(left, most_at_once));
        values_.resize(offsets_.size());
        for (std::size_t& offset : offsets_) offset = offset_of(advance(asked));
        evaluation_->fill(signature_.output_places[part], offsets_, values_);
        for (const formula::Value& value : values_) {
          Wanted& answer = wanted[answered.result * result_size_ + answered.value];
          answer = wanted_at(advance(answered), value);
        }
      }
    }

    double underflow_allowance(Item item, std::size_t offset) const {
      std::array<double, formula::limits::arrays> point{};
      double largest = 0;
      for (std::size_t i = 0; i < signature_.inputs.size(); ++i) {
        const std::span<const double> values = item[ArrayId{i}];
        point[i] = values[values.size() == 1 ? 0 : offset];
        largest = std::fmax(largest, std::abs(point[i]));
      }
      return largest < least_magnifying_input
                 ? 0
                 : reference_.underflow_ * signature_.formula.underflow_gain(point);
    }

    const FormulaReference& reference_;
    const Signature& signature_;
    const Call& call_;
    formula::Rounding rounding_;
    std::vector<Part> parts_;
    std::size_t result_size_ = 0;
    std::vector<std::span<const double>> inputs_;
    std::optional<formula::Evaluation> evaluation_;
    std::size_t evaluated_item_ = 0;
    std::vector<std::size_t> offsets_;
    std::vector<formula::Value> values_;
  };

  // An infinite bound admits any finite result. It admits an infinity or NaN only if the rounding of what a
  // kernel computes can lead there, as in 1 / (a * b - c), and not for tan(x) or 1 / (a - b).
  std::vector<std::vector<Wanted>> answers_at_poles(const Call& call, std::size_t result,
                                                    std::span<const Wanted> wanted) const {
    constexpr std::array specials{HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
    std::vector answers(specials.size(), std::vector(wanted.begin(), wanted.end()));
    Evaluations evaluations(*this, call, rounding_as_computed(rounding_, signature_));
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!std::isinf(wanted[i].scale)) continue;
      const Evaluations::Place place = evaluations.place_of(result * wanted.size() + i);
      formula::Value value = evaluations.value_at(place, 0);
      for (int level = 1; std::isinf(value.radius) && level <= formula::top_level; ++level)
        value = evaluations.value_at(place, level);
      if (std::abs(value.high) + value.bound < type_of(signature_.outputs[place.part].element).largest)
        continue;
      for (std::size_t k = 0; k < specials.size(); ++k) {
        if (value.may_be_nan || !std::isnan(specials[k])) answers[k][i] = must_match(specials[k]);
      }
    }
    return answers;
  }

  bool has_signalling_nan(Item item) const {
    for (std::size_t i = 0; i < signature_.inputs.size(); ++i) {
      if (signature_.declared(i).also.nan && std::ranges::any_of(item[ArrayId{i}], is_signalling))
        return true;
    }
    return false;
  }

  std::vector<Wanted> answer_if_nans_spread(const Call& call, std::size_t result, std::size_t size) const {
    formula::Rounding rounding = rounding_;
    rounding.signalling_nans_spread = true;
    Evaluations evaluations(*this, call, rounding);
    std::vector<Wanted> answer(size);
    for (std::size_t i = 0; i < size; ++i) {
      answer[i] = evaluations.at(result * size + i, 0);
      for (int level = 1; std::isinf(answer[i].radius) && level <= formula::top_level; ++level)
        answer[i] = evaluations.at(result * size + i, level);
    }
    return answer;
  }

  Wanted wanted_of(const formula::Value& value, Element element, double allowance) const {
    if (std::isinf(value.radius)) return {.radius = HUGE_VAL};
    const NumberType& type = type_of(element);
    const bool leaves_integer_type =
        !type.floating &&
        !holds_integer(element, std::round(value.high + static_cast<long double>(value.low)));
    if (value.kind == formula::Class::undefined || leaves_integer_type)
      return {.high = NAN, .scale = unjudged};

    Wanted wanted{.high = value.high,
                  .low = value.low,
                  .scale = value.bound,
                  .allowance = allowance,
                  .radius = value.radius,
                  .has_absolute_scale = true,
                  .has_either_sign = value.either_zero || !signs_zeros_};
    if (value.kind == formula::Class::finite && std::isinf(value.high) && value.excess < clearly_overflowed &&
        value.excess * value.excess_unit < std::numeric_limits<double>::max()) {
      wanted.high = std::copysign(std::numeric_limits<double>::max(), value.high);
      wanted.low = std::copysign(value.excess * value.excess_unit, value.high);
      wanted.scale = value.excess_unit;
    }
    if (!std::isfinite(wanted.high)) return must_match(value.high);
    if (!type.floating) {
      // Only the nearest whole number lies within half of one.
      wanted.allowance = 0.5;
    } else if (in_ulps_) {
      // A value just below a power of two rounds up to it, and its ulp is still the smaller one.
      const bool rounded_away = wanted.low != 0 && std::signbit(wanted.low) != std::signbit(wanted.high) &&
                                std::abs(wanted.low) > value.radius;
      wanted.scale = ulp_of(element, rounded_away ? std::nextafter(wanted.high, 0) : wanted.high);
      wanted.rest = element == Element::f64 && std::abs(value.high) < least_with_whole_low ? value.rest : 0;
    } else {
      wanted.allowance += ulp_of(element, wanted.high) / 2;
    }
    // Near underflow a double cannot say how small the radius is.
    if (value.settled() && value.radius < std::numeric_limits<double>::min()) wanted.radius = 0;
    return wanted;
  }

  Signature signature_;
  formula::Rounding rounding_;
  bool in_ulps_;
  double floor_;
  double underflow_;
  bool signs_zeros_;
};

}  // namespace

double unit_of(const Signature& signature) {
  const auto has_floating = [](const std::vector<ArraySpec>& arrays) {
    return std::ranges::any_of(arrays, is_floating, &ArraySpec::element);
  };
  return has_floating(signature.inputs) || has_floating(signature.outputs) ? epsilon(signature.compute) / 2
                                                                           : 0;
}

double floor_of(const Signature& signature) {
  const double derived =
      std::min(smallest_normal(signature.compute) / epsilon(signature.compute), largest_default_floor);
  return signature.formula.floor().value_or(signature.formula.measure() == formula::Measure::ulps ? 0
                                                                                                  : derived);
}

bool signs_zeros(const Signature& signature) {
  return std::ranges::any_of(signature.formula.arrays(),
                             [](const formula::Array& array) { return array.also.negative_zero; });
}

void set_tolerance(const Specification& specification, const Signature& signature, Operation& operation) {
  const auto reference = std::make_shared<FormulaReference>(specification, signature);
  operation.bounded_reference = reference;
  operation.measure =
      signature.formula.measure() == formula::Measure::ulps
          ? strict_ulps()
          : Measure{
                fmt::format("bounds on the error of the formula as written, computed in {}, beyond half an "
                            "ulp of the output and a floor of {:.3g}",
                            name_of(signature.compute), floor_of(signature)),
                [](Format, std::span<Wanted>) {}};
  operation.measure.is_derived = true;
  operation.budget = at_most(specification.budget >= 0 ? specification.budget
                                                       : signature.formula.budget().value_or(default_budget));
}

}  // namespace ulpgate::derived
