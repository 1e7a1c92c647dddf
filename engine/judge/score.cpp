// Decides how wrong each value is. Flushed subnormals, signed zeros and other right answers are handled here.
#include <ulpgate/engine/judge/score.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {
namespace {

// An allowance up to this is a floor under which zero is right. A larger one is part of the tolerance.
constexpr double largest_floor = 0x1p-24;

bool follows_its_real_part(std::span<const std::size_t> sample, std::size_t i) {
  return sample.empty() ? i % 2 == 1 : sample[i] % 2 == 1 && i > 0 && sample[i - 1] + 1 == sample[i];
}

}  // namespace

double Scorer::error_of(const ResultPart& part, const Call& outputs, std::size_t result, std::size_t index,
                        const Wanted& wanted) const {
  const Column& column = outputs.columns[static_cast<std::size_t>(part.array)];
  const std::size_t at = result * part.size + index;
  const double got = column.values[at];
  if (!column.remainders.empty()) {
    Wanted rest = wanted;
    rest.low -= column.remainders[at];
    return signed_error(part.format, got, rest);
  }
  if (const ValueRange& range = part.range;
      (got < range.lowest || got > range.highest) && std::isfinite(got)) {
    const bool is_below = got < range.lowest;
    const Wanted end{.high = is_below ? range.lowest : range.highest,
                     .scale = wanted.scale == unjudged ? unjudged
                              : is_below               ? range.unit_below
                                                       : range.unit_above,
                     .allowance = wanted.allowance + ulp_of(operation_[part.array].element, got) / 2,
                     .has_absolute_scale = true};
    const double from_value = signed_error(part.format, got, wanted);
    const double from_end = signed_error(part.format, got, end);
    return std::abs(from_end) > std::abs(from_value) ? from_end : from_value;
  }
  if (got != 0 || wanted.scale == unjudged) return signed_error(part.format, got, wanted);

  const Element element = operation_[part.array].element;
  const double tiny = smallest_normal(element);
  if (contract_.flushes_subnormals && is_floating(element) && wanted.high != 0) {
    // A result within its budget of the subnormal range may be flushed too, so zero is off by the way to
    // there.
    if (std::abs(wanted.high) < tiny) return 0;
    if (std::abs(wanted.high) < 2 * tiny)
      return signed_error(part.format, std::copysign(tiny, wanted.high), wanted);
  }
  // A result that underflows keeps its sign, so the sign counts whether or not the exact value is zero.
  const bool has_wrong_sign = operation_.measure.strict && !wanted.has_either_sign && is_floating(element) &&
                              std::abs(wanted.high) < tiny * epsilon(element) &&
                              std::signbit(got) != std::signbit(wanted.high);
  return has_wrong_sign ? HUGE_VAL : signed_error(part.format, got, wanted);
}

// Each value may match the oracle's answer, or its own run's in place of that, or one of the others.
Score Scorer::score_against(std::span<const Call> runs, std::size_t result,
                            std::span<const std::vector<Wanted>> others,
                            std::span<const std::vector<Wanted>> of_runs) const {
  Score worst;
  for (const ResultPart& part : oracle_.parts()) {
    const double budget = oracle_.budget(result, part.array, backend_);
    Score score{.judged = true,
                .budget = contract_.compensated ? budget : oracle_.with_sum(budget),
                .value = part.size > 0 ? part.first : 0};
    const bool is_complex = operation_[part.array].is_complex;
    const std::span<const std::size_t> sample = call_.sample_of(part.array);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const std::span<const Wanted> wanted =
          of_runs.empty() ? oracle_.wanted(result) : std::span(of_runs[run]);
      double before = 0;
      for (std::size_t i = 0; i < part.size; ++i) {
        const std::size_t value = part.first + i;
        double error = std::abs(error_of(part, runs[run], result, i, wanted[value]));
        for (const std::vector<Wanted>& other : others)
          error = std::min(error, std::abs(error_of(part, runs[run], result, i, other[value])));
        // The real part may lie in the output before this one.
        if (operation_.measure.complex && value % 2 == 1 && i == 0) {
          const ResultPart& real = *(&part - 1);
          before = std::abs(error_of(real, runs[run], result, real.size - 1, wanted[value - 1]));
        }
        const bool ends_pair =
            operation_.measure.complex ? value % 2 == 1 : is_complex && follows_its_real_part(sample, i);
        const double whole = ends_pair ? std::sqrt(error * error + before * before) : error;
        if (whole > score.error) {
          score.error = whole;
          score.value = ends_pair && before > error ? value - 1 : value;
          score.run = run;
        }
        before = error;
      }
    }
    if (!worst.judged || is_worse(score.error, score.budget, worst.error, worst.budget)) worst = score;
  }
  return worst;
}

// Empty if the result has no subnormal input.
std::vector<Wanted> Scorer::wanted_if_flushed(std::size_t result) const {
  Call flushed = operation_.has_item_results() ? select_items(operation_, call_, std::array{result}) : call_;
  flushed.large = call_.large;
  bool changed = false;
  for (const ArrayId id : operation_.arrays_of(Role::input)) {
    for (double& value : flushed[id]) {
      if (!is_subnormal(operation_[id].element, value)) continue;
      value = std::copysign(0.0, value);
      changed = true;
    }
  }
  if (!changed) return {};
  // Zero may lie outside the domain, where the kernel owes nothing.
  std::vector<Wanted> anything(oracle_.wanted(result).size(), {.scale = unjudged});
  for (std::size_t i = 0; i < operation_.views(flushed.listed_sizes()); ++i) {
    if (!in_domain(operation_, Item(flushed, i))) return anything;
  }
  const Oracle oracle(operation_, flushed);
  return oracle.settled(0) ? std::vector(oracle.wanted(0).begin(), oracle.wanted(0).end()) : anything;
}

// Empty unless the reference leaves a kernel choices.
std::vector<std::vector<Wanted>> Scorer::answers_of_runs(std::span<const Call> runs,
                                                         std::size_t result) const {
  double budget = 0;
  for (const ResultPart& part : oracle_.parts())
    budget = std::max(budget, oracle_.budget(result, part.array, backend_));
  std::vector<std::vector<Wanted>> answers;
  for (const Call& run : runs) {
    const Call& other_end = !call_.large ? run : &run == runs.data() ? runs.back() : runs.front();
    answers.push_back(oracle_.answer_given(result, {Item(run, result), Item(other_end, result), budget}));
    if (answers.back().empty()) return {};
  }
  return answers;
}

Score Scorer::score(std::span<const Call> runs, std::size_t result) const {
  const Score plain = score_against(runs, result, {});
  if (!plain.fails()) return plain;
  std::vector<std::vector<Wanted>> others = oracle_.other_answers(result);
  std::vector<Wanted> flushed =
      contract_.flushes_subnormals ? wanted_if_flushed(result) : std::vector<Wanted>();
  const bool is_owed_nothing = std::ranges::count(flushed, unjudged, &Wanted::scale) > 0;
  if (!flushed.empty()) others.push_back(std::move(flushed));
  const std::vector<std::vector<Wanted>> of_runs = answers_of_runs(runs, result);
  Score score = others.empty() && of_runs.empty() ? plain : score_against(runs, result, others, of_runs);
  if (!of_runs.empty()) score.wanted_by_choice = of_runs[score.run][score.value].high;
  score.is_owed_nothing = is_owed_nothing && !score.fails();
  score.has_other_answer = !score.fails();
  return score;
}

// Under a measure of its own, a value has a scale that its size says nothing of, and which decoding may have
// put outside the format's range.
double Scorer::ulp_at(const ResultPart& part, std::span<const Wanted> wanted, std::size_t index) const {
  const Measure& measure = operation_.measure;
  const ArraySpec& array = operation_[part.array];
  const Wanted& own = wanted[part.first + index];
  // A decoded code may be off by half a step.
  if (!is_floating(array.element))
    return operation_.decode ? std::max(2 * own.allowance, error_unit(part.format, own)) : 1;
  if (own.scale > 0 && std::isfinite(own.scale) && !measure.is_derived && !own.has_absolute_scale)
    return ulp_of(Element::f64, own.scale) / epsilon(Element::f64) * epsilon(part.format);
  // Just below a power of two, the exact value still has the smaller ulp.
  double size = std::abs(own.high) * (own.low * own.high < 0 ? 1 - 0x1p-53 : 1);
  if (array.is_complex && call_.sample_of(part.array).empty())
    size = std::fmax(size, std::abs(wanted[part.first + (index ^ 1U)].high));
  // A value that cancels to less than its tolerance has no last place of its own.
  if (own.has_absolute_scale && std::isfinite(own.scale)) size = std::max(size, own.scale);
  return ulp_of(array.element, size);
}

void Scorer::measure_ulps(std::span<const Call> runs, std::size_t result, const ResultPart& part,
                          UlpErrors& errors) const {
  constexpr double radii_to_be_sure = 8;
  const std::span<const Wanted> wanted = oracle_.wanted(result);
  const double largest =
      operation_.decode ? largest_finite(Format::f64) : type_of(operation_[part.array].element).largest;
  for (std::size_t i = 0; i < part.size; ++i) {
    const Wanted& own = wanted[part.first + i];
    if (own.scale == unjudged) continue;
    double got = 0;
    double difference = 0;
    const Call* furthest = nullptr;
    for (const Call& run : runs) {
      const Column& column = run.columns[static_cast<std::size_t>(part.array)];
      const std::size_t at = result * part.size + i;
      const double off =
          (column.values[at] - own.high) - own.low + (column.remainders.empty() ? 0 : column.remainders[at]);
      if (furthest == nullptr || std::isnan(off) || std::abs(off) > std::abs(difference))
        std::tie(got, difference, furthest) = std::tuple(column.values[at], off, &run);
    }
    const bool are_finite = std::isfinite(got) && std::isfinite(own.high);
    // A right overflow has no error to speak of.
    if ((!are_finite || std::abs(own.high) > largest) &&
        std::abs(error_of(part, *furthest, result, i, own)) <= oracle_.budget(result, part.array, backend_))
      continue;
    if (!are_finite) {
      ++errors.not_finite;
      continue;
    }
    const double ulp = ulp_at(part, wanted, i);
    const bool is_under_floor =
        std::max(std::abs(got), std::abs(own.high)) <= own.allowance && difference != 0;
    const bool is_unsure = radii_to_be_sure * own.radius > std::max(ulp, std::abs(difference));
    if (ulp > 0 && !is_under_floor && !is_unsure)
      errors.add((std::signbit(own.high) ? -difference : difference) / ulp);
  }
}

bool Scorer::is_unbounded(std::size_t result) const {
  for (const ResultPart& part : oracle_.parts()) {
    const NumberType& type = type_of(operation_[part.array].element);
    const double budget = oracle_.budget(result, part.array, backend_);
    for (const Wanted& one : oracle_.wanted(result).subspan(part.first, part.size)) {
      const auto passes = [&](double got) { return std::abs(signed_error(part.format, got, one)) <= budget; };
      if (one.scale != unjudged && (std::isinf(one.scale) || (passes(type.lowest) && passes(type.largest))))
        return true;
    }
  }
  return false;
}

Scorer::Zeros Scorer::zeros(std::size_t result, double budget) const {
  const std::span<const Wanted> wanted = oracle_.wanted(result);
  const auto zeros_in = [&](const ResultPart& part) {
    Zeros verdict = Zeros::are_right;
    for (const Wanted& one : wanted.subspan(part.first, part.size)) {
      const double floor = std::max(free_error(part.format), std::min(one.allowance, largest_floor));
      if (one.scale == unjudged || std::abs(one.high) <= floor) continue;
      if (std::abs(signed_error(part.format, 0, one)) > budget) return Zeros::fail;
      verdict = Zeros::pass;
    }
    return verdict;
  };
  const auto is_inexact = [](const Wanted& one) { return one.scale != unjudged && one.scale > 0; };
  bool some_fail = false;
  bool some_pass = false;
  bool some_cancel = false;
  for (const ResultPart& part : oracle_.parts()) {
    const Zeros own = zeros_in(part);
    some_fail |= own == Zeros::fail;
    some_pass |= own == Zeros::pass;
    some_cancel |=
        own == Zeros::are_right && std::ranges::any_of(wanted.subspan(part.first, part.size), is_inexact);
  }
  // Where each output has a tolerance of its own, a sharp one vouches for no other, not even for
  // one that cancels to zero in this case.
  if (some_fail && (!operation_.measure.is_derived || !(some_pass || some_cancel))) return Zeros::fail;
  return some_pass ? Zeros::pass : Zeros::are_right;
}

}  // namespace ulpgate
