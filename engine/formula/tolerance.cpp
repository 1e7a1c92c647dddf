// Turns a formula's values and their bounds into what the judge wants. docs/reference/tolerance.md has the
// rules.
#include <ulpgate/engine/formula/tolerance.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/codes.hpp>
#include <ulpgate/engine/formula/complex_measure.hpp>
#include <ulpgate/engine/formula/limits.hpp>
#include <ulpgate/engine/formula/ties.hpp>
#include <ulpgate/engine/support/numbers.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::derived {
namespace {

// An intermediate may pass through a few subnormal roundings before it is magnified.
constexpr double subnormal_roundings = 4;
// With smaller inputs, what they magnify stays under the floor.
constexpr double least_magnifying_input = 0x1p6;
// Two levels that derive one bound differ by less than this part of it.
constexpr double rounding_of_bounds = 0x1p-30;

double smallest_of(Element element, bool flushes) {
  return smallest_normal(element) * (flushes ? 1 : epsilon(element));
}

// What a kernel can truly meet. It gets its inputs as they are, unless it computes in fewer digits, and each
// of its steps may use the whole budget.
formula::Rounding rounding_as_computed(formula::Rounding rounding, const Signature& signature) {
  rounding.unit *= default_budget;
  rounding.sums.unit *= default_budget;
  rounding.tan_is_finite = true;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    rounding.exact_inputs |=
        epsilon(signature.inputs[i].element) >= epsilon(signature.compute) ? std::uint64_t{1} << i : 0;
  return rounding;
}

using Overflow = formula::Rounding::Overflow;

bool has_choices(const Signature& signature) {
  return std::ranges::any_of(signature.formula.arrays(), &formula::Array::follows_choice);
}

// The first answer is that of a kernel whose stores do not overflow. Among terms that do, any may be chosen.
formula::Rounding rounding_to_judge(const Specification& specification, const Signature& signature) {
  formula::Rounding rounding = rounding_of(specification, signature);
  if (!has_choices(signature)) rounding.overflow = Overflow::is_kept_wide;
  return rounding;
}

class FormulaRuns final : public PlainRuns {
 public:
  FormulaRuns(const Signature& signature, const Call& call, const formula::Rounding& rounding)
      : values_(signature, call, rounding) {}

  std::optional<PlainErrors> errors_of(std::size_t value) override {
    return values_.plain_errors(values_.place_of(value));
  }
  double work() const override { return values_.plain_work(); }

 private:
  CallValues values_;
};

class FormulaReference final : public BoundedReference {
 public:
  FormulaReference(const Specification& specification, const Signature& signature,
                   std::vector<screen::Limit> limits)
      : signature_(signature),
        limits_(std::move(limits)),
        rounding_(rounding_to_judge(specification, signature)),
        in_ulps_(signature.formula.measure() == formula::Measure::ulps),
        in_norm_(signature.formula.measure() == formula::Measure::norm),
        floor_(floor_of(signature)),
        underflow_(in_ulps_ || !signature.is_pointwise()
                       ? 0
                       : subnormal_roundings *
                             smallest_of(signature.compute, specification.flushes_subnormals)),
        signs_zeros_(signs_zeros(signature)) {}

  void screen(const Call& call, std::span<Wanted> wanted) const override {
    Evaluations evaluations(*this, call, rounding_);
    evaluations.values.for_each(wanted.size(),
                                [&](std::size_t number, Place place, const formula::Value& value) {
                                  wanted[number] = evaluations.wanted_at(place, value);
                                });
    if (!in_norm_) return;
    for (std::size_t value = 0; value < wanted.size(); ++value) {
      for (int level = 1; std::isinf(wanted[value].radius) && level <= formula::top_level; ++level)
        wanted[value] = evaluations.at(value, level);
    }
    share_scales_along_rows(signature_, call, wanted);
  }

  std::unique_ptr<PlainRuns> plain_runs(const Call& call) const override {
    return std::make_unique<FormulaRuns>(signature_, call, rounding_);
  }

  void refine(const Call& call, std::span<const std::size_t> values,
              const std::function<bool(std::size_t)>& suffices, std::span<Wanted> wanted) const override {
    Evaluations evaluations(*this, call, rounding_);
    for (const std::size_t value : values) {
      const double screened = wanted[value].scale;
      for (int level = 1; level <= formula::top_level; ++level) {
        wanted[value] = evaluations.at(value, level);
        // Equal errors must stay equal, or each in turn would be the worst and be refined.
        const bool keeps_its_share =
            in_norm_ && wanted[value].scale >= 0 && wanted[value].scale < screened && std::isfinite(screened);
        if (keeps_its_share || std::abs(wanted[value].scale - screened) < rounding_of_bounds * screened)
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
    if (!in_ulps_)
      std::ranges::move(answers_near_overflow(signature_, call, wanted), std::back_inserter(answers));
    if (has_signalling_nan(Item(call, result)))
      answers.push_back(answer_if_nans_spread(call, result, wanted.size()));
    if (std::vector<Wanted> answer = answer_with_subnormal_operands(call, result, wanted); !answer.empty())
      answers.push_back(std::move(answer));
    std::ranges::move(answers_if_stores_overflow(call, result, wanted), std::back_inserter(answers));
    return answers;
  }

  std::vector<Wanted> answer_given(const Call& call, std::size_t result, std::span<const Wanted> wanted,
                                   const Given& given) const override {
    if (!has_choices(signature_)) return {};
    Evaluations evaluations(*this, call, rounding_);
    const auto wanted_at = [&](Place place, const formula::Value& value) {
      return evaluations.wanted_at(place, value);
    };
    return answer_by_choices(signature_, evaluations.values, wanted_at, result, wanted, given);
  }

 private:
  using Place = CallValues::Place;

  class Evaluations {
   public:
    Evaluations(const FormulaReference& reference, const Call& call, const formula::Rounding& rounding)
        : values(reference.signature_, call, rounding),
          reference_(reference),
          call_(call),
          limiter_(reference.signature_, reference.limits_, call, reference.rounding_) {}

    Wanted at(std::size_t value, int level) {
      const Place place = values.place_of(value);
      return wanted_at(place, values.at(place, level));
    }

    Wanted known_at(std::size_t value) {
      const Place place = values.place_of(value);
      return wanted_at(place, values.known_at(place));
    }

    Wanted wanted_at(Place place, formula::Value value) {
      // Any finite value will do here, and the rules of `ensure` say the rest.
      if (reference_.signature_.declared_output(place.part).is_free)
        return {.allowance = HUGE_VAL, .has_absolute_scale = true};
      double allowance = reference_.floor_;
      if (reference_.underflow_ != 0) {
        allowance += reference_.underflow_allowance(call_, place);
        if (value.radius < HUGE_VAL) value.bound = limiter_.bound_of(place, value);
      }
      const ArraySpec& output = reference_.signature_.outputs[place.part];
      if (reference_.signature_.declared_output(place.part).holds_bits)
        take_as_word(output.element, reference_.rounding_.budget, value);
      const Wanted wanted =
          wanted_of(value, output.element, allowance, {reference_.in_ulps_, reference_.signs_zeros_});
      return output.is_complex ? as_complex_part(wanted, value, output.element, reference_.in_ulps_) : wanted;
    }

    CallValues values;

   private:
    const FormulaReference& reference_;
    const Call& call_;
    Limiter limiter_;
  };

  double underflow_allowance(const Call& call, Place place) const {
    const auto point = point_at(signature_, call, place);
    const auto magnifies = [](double value) { return std::abs(value) >= least_magnifying_input; };
    const bool has_short_range = smallest_normal(signature_.compute) > smallest_normal(Element::f32);
    return has_short_range ||
                   std::any_of(point.begin(), point.begin() + std::ssize(signature_.inputs), magnifies)
               ? signature_.formula.underflow_loss(point, underflow_, type_of(signature_.compute).largest)
               : 0;
  }

  // The inputs of one result alone.
  Call call_of_one(const Call& call, std::size_t result) const {
    Call one{signature_.has_items ? with_count(call.sizes, 1) : call.sizes,
             std::vector<Column>(call.columns.size())};
    one.large = call.large;
    const Item item(call, result);
    for (std::size_t input = 0; input < signature_.inputs.size(); ++input) {
      const ArrayId id{input};
      one.column(id).values.assign(item[id].begin(), item[id].end());
      one.column(id).remainders.assign(item.remainders(id).begin(), item.remainders(id).end());
    }
    return one;
  }

  // A store that overflows gives the largest number, an infinity, or NaN in a type that has none. What is
  // computed from it may follow any of those, and is no other finite number.
  std::vector<std::vector<Wanted>> answers_if_stores_overflow(const Call& call, std::size_t result,
                                                              std::span<const Wanted> wanted) const {
    if (rounding_.overflow != Overflow::is_kept_wide || !has_narrow_store()) return {};
    const Call one = call_of_one(call, result);
    const auto evaluations_if = [&](Overflow overflow) {
      formula::Rounding rounding = rounding_;
      rounding.overflow = overflow;
      return Evaluations(*this, one, rounding);
    };
    std::vector<std::size_t> reached;
    Evaluations undefined = evaluations_if(Overflow::is_undefined);
    undefined.values.for_each(wanted.size(), [&](std::size_t number, Place place, formula::Value value) {
      if (std::isinf(value.radius)) value = undefined.values.known_at(place);
      // Where NaN is a value like any other, the bound tells.
      if (signature_.formula.program().admits_nan ? std::isinf(value.bound)
                                                  : value.kind == formula::Class::undefined)
        reached.push_back(number);
    });
    if (reached.empty()) return {};
    std::vector<std::vector<Wanted>> answers;
    const auto add = [&](auto wanted_at) {
      answers.emplace_back(wanted.begin(), wanted.end());
      for (const std::size_t number : reached) answers.back()[number] = wanted_at(number);
    };
    for (const double value : not_finite) add([&](std::size_t) { return must_match(value); });
    for (const Overflow overflow : {Overflow::is_infinite, Overflow::saturates}) {
      Evaluations evaluations = evaluations_if(overflow);
      add([&](std::size_t number) { return evaluations.known_at(number); });
    }
    return answers;
  }

  bool has_narrow_store() const {
    return std::ranges::any_of(signature_.formula.program().steps, [&](const formula::Step& step) {
      return step.op == formula::Op::stored && (step.target > 0 || rounding_.stored.unit > rounding_.unit);
    });
  }

  // A subnormal operand loses as much as the smallest normal one would, so the bound is that of such inputs.
  std::vector<Wanted> answer_with_subnormal_operands(const Call& call, std::size_t result,
                                                     std::span<const Wanted> wanted) const {
    // With all the digits of a double, so that no sum of them counts as exact.
    constexpr double inexact = 1 + 0x1p-52;
    const auto is_small = [&](std::size_t input, double value) {
      return value != 0 && std::abs(value) < rounding_.least_normal[input];
    };
    std::vector<std::size_t> inputs = places_below(signature_.inputs.size());
    std::erase_if(inputs, [&](std::size_t input) {
      return rounding_.least_normal[input] == 0 ||
             std::ranges::none_of(Item(call, result)[ArrayId{input}],
                                  [&](double value) { return is_small(input, value); });
    });
    if (inputs.empty()) return {};
    Call lifted = call_of_one(call, result);
    for (const std::size_t input : inputs) {
      for (double& value : lifted[ArrayId{input}]) {
        if (is_small(input, value)) value = std::copysign(inexact * rounding_.least_normal[input], value);
      }
    }
    std::vector answer(wanted.begin(), wanted.end());
    CallValues(signature_, lifted, rounding_)
        .for_each(answer.size(), [&](std::size_t number, Place, const formula::Value& value) {
          if (answer[number].scale != unjudged && value.bound < HUGE_VAL)
            answer[number].scale = std::max(answer[number].scale, value.bound);
        });
    return answer;
  }

  // An infinite bound admits any finite result. It admits an infinity or NaN only if the rounding of what a
  // kernel computes can lead there, as in 1 / (a * b - c), and not for tan(x) or 1 / (a - b).
  std::vector<std::vector<Wanted>> answers_at_poles(const Call& call, std::size_t result,
                                                    std::span<const Wanted> wanted) const {
    std::vector answers(not_finite.size(), std::vector(wanted.begin(), wanted.end()));
    CallValues values(signature_, call, rounding_as_computed(rounding_, signature_));
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!std::isinf(wanted[i].scale)) continue;
      const Place place = values.place_of(result * wanted.size() + i);
      const formula::Value value = values.known_at(place);
      if (std::abs(value.high) + value.bound < type_of(signature_.outputs[place.part].element).largest)
        continue;
      for (std::size_t k = 0; k < not_finite.size(); ++k) {
        if (value.may_be_nan || !std::isnan(not_finite[k])) answers[k][i] = must_match(not_finite[k]);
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
    for (std::size_t i = 0; i < size; ++i) answer[i] = evaluations.known_at(result * size + i);
    return answer;
  }

  Signature signature_;
  std::vector<screen::Limit> limits_;
  formula::Rounding rounding_;
  bool in_ulps_;
  bool in_norm_;
  double floor_;
  double underflow_;
  bool signs_zeros_;
};

}  // namespace

double floor_of(const Signature& signature) {
  return signature.formula.floor().value_or(
      signature.formula.measure() == formula::Measure::ulps ? 0 : default_floor(signature.compute));
}

bool signs_zeros(const Signature& signature) {
  return std::ranges::any_of(signature.formula.arrays(),
                             [](const formula::Array& array) { return array.also.negative_zero; });
}

void set_tolerance(const Specification& specification, const Signature& signature,
                   const std::vector<screen::Limit>& limits, Operation& operation) {
  operation.bounded_reference = std::make_shared<FormulaReference>(specification, signature, limits);
  for (const screen::Limit& limit : limits) {
    const auto unit_at = [&](double end) { return limit.share * std::max(std::abs(end), limit.typical); };
    operation.value_ranges.push_back(
        limit.share == 0
            ? ValueRange()
            : ValueRange{limit.lowest, limit.highest, unit_at(limit.lowest), unit_at(limit.highest)});
  }
  const bool has_bound = rounding_of(specification, signature).unit > 0;
  const bool has_definition = std::ranges::any_of(signature.formula.outputs(), [&](std::size_t output) {
    return !signature.formula.arrays()[output].is_free;
  });
  const formula::Precision precision = precision_of(specification, signature);
  operation.arithmetic = {
      .compute = signature.compute,
      .name = precision.compute,
      .statements = statements_of(specification, signature),
      .has_bound = has_bound,
      .has_sum = has_bound && signature.formula.has_sum(),
      .has_matrix_product = has_bound && signature.formula.has_matrix_product(),
      .is_tested = has_bound && has_definition && specification.budget < 0 && !signature.formula.budget()};
  std::vector<std::string> beside = operation.arithmetic.statements;
  std::erase(beside, "compute " + precision.compute);
  if (!beside.empty()) operation.arithmetic.name += fmt::format(" with {}", fmt::join(beside, " and "));
  operation.measure =
      signature.formula.measure() == formula::Measure::ulps
          ? strict_ulps()
          : Measure{fmt::format("bounds on the error of the {} as written, computed in {}, beyond half an "
                                "ulp of the output and a floor of {:.3g}",
                                signature.formula.has_given_outputs() ? "reference" : "formula",
                                operation.arithmetic.name, floor_of(signature)),
                    [](Format, std::span<Wanted>) {}};
  operation.measure.is_derived = true;
  operation.measure.is_in_norm = signature.formula.measure() == formula::Measure::norm;
  if (operation.measure.is_in_norm)
    operation.measure.meaning +=
        "; at least their root mean square along the last axis, and a quarter of the widest";
  if (std::ranges::any_of(signature.outputs, &ArraySpec::is_complex))
    operation.measure.meaning += "; a complex error and a complex value count by their moduli";
  operation.budget = at_most(specification.budget >= 0 ? specification.budget
                                                       : signature.formula.budget().value_or(default_budget));
}

}  // namespace ulpgate::derived
