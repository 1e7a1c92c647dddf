// Turns one templated reference into the precisions that the gate needs. This header is heavy.
#pragma once

#include <boost/multiprecision/mpfr.hpp>
#include <cfenv>
#include <cmath>

#include <ulpgate/core/double_double.hpp>
#include <ulpgate/engine/declare/answer.hpp>
#include <ulpgate/engine/declare/scalar_code.hpp>

namespace ulpgate {

template <unsigned DecimalDigits>
using Mpfr = boost::multiprecision::number<
    boost::multiprecision::mpfr_float_backend<DecimalDigits, boost::multiprecision::allocate_stack>,
    boost::multiprecision::et_off>;

/// The precision that judges, and the one that checks it.
using Wide = Mpfr<37>;
using Wider = Mpfr<110>;
/// 1 + x loses a tiny x at both of those alike. These two keep the fourth and the eighth power of any double.
using Deep = Mpfr<1400>;
using Deeper = Mpfr<2700>;

/// Cancellation is harmless to a reference whose scale is the sum of the sizes of its terms. It then needs no
/// deep precisions, which saves time in the compiler and in the sweep.
enum class Cancellation { possible, harmless };

/// Underflow is harmless to a reference in which no later step magnifies its loss past the allowance.
enum class Underflow { matters, harmless };

namespace detail {

template <class Real>
void split_into(const Real& value, Wanted& wanted) {
  wanted.high = static_cast<double>(value);
  // Whether a kernel may overflow depends on how far past the largest double the value lies.
  constexpr double largest = largest_finite(Format::f64);
  if (std::isinf(wanted.high) && std::abs(static_cast<double>(value / 2)) < largest)
    wanted.high = std::copysign(largest, wanted.high);
  wanted.low = std::isfinite(wanted.high) ? static_cast<double>(value - wanted.high) : 0;
}

// Steps that round, and still end on NaN or on a double exactly, have most likely lost a small term whole:
// exp(x) - 1 gives 0, and (1 + x)^(1/x) gives 1.
inline Reference distrusting_round_results(Reference reference) {
  return [reference = std::move(reference)](Item item, std::span<Wanted> wanted) {
    mpfr_clear_inexflag();
    reference(item, wanted);
    return mpfr_inexflag_p() == 0 ||
           std::ranges::any_of(wanted, [](const Wanted& one) { return one.low != 0; });
  };
}

}  // namespace detail

template <class Real, class Formula>
Reference instantiate_reference(const Operation& operation, Formula formula) {
  return [layout = AnswerLayout(operation), formula](Item item, std::span<Wanted> wanted) {
    std::vector<Real> values(wanted.size(), Real(0));
    std::vector<std::size_t> scratch;
    formula(item, Answer<Real>(layout.offsets(item.call(), scratch), values, wanted));
    for (std::size_t i = 0; i < values.size(); ++i) detail::split_into(values[i], wanted[i]);
    return true;
  };
}

/// Like `set_reference`, for a formula that only Boost.Multiprecision's numbers can compute. It derives
/// nothing.
template <Cancellation Risk = Cancellation::possible, class Formula>
void set_mpfr_reference(Operation& operation, Formula formula) {
  operation.complete = nullptr;
  std::vector<Reference>& references = operation.references;
  references = {instantiate_reference<Wide>(operation, formula),
                instantiate_reference<Wider>(operation, formula)};
  operation.has_deep_references = Risk == Cancellation::possible;
  operation.is_screened = false;
  if constexpr (Risk == Cancellation::possible) {
    for (Reference& reference : references) reference = detail::distrusting_round_results(reference);
    references.push_back(instantiate_reference<Deep>(operation, formula));
    references.push_back(instantiate_reference<Deeper>(operation, formula));
  }
}

/// `formula` is a generic callable `(Item, Answer<Real>)`. Call this after declaring the arrays. Unless
/// cancellation is harmless, it also gives the tolerance, the regions and the cut-offs that the declaration
/// leaves out.
template <Cancellation Risk = Cancellation::possible, class Formula>
void set_reference(Operation& operation, Formula formula) {
  set_mpfr_reference<Risk>(operation, formula);
  if constexpr (Risk == Cancellation::possible) {
    operation.complete = completion_from(
        [layout = AnswerLayout(operation), formula](Item item, std::span<scalar::Real> values) {
          std::vector<Wanted> wanted(values.size());
          std::vector<std::size_t> scratch;
          formula(item, Answer<scalar::Real>(layout.offsets(item.call(), scratch), values, wanted));
          return std::ranges::all_of(wanted,
                                     [](const Wanted& one) { return one.scale == 0 && one.allowance == 0; });
        });
  }
}

/// The double-double reference. Where the processor has fused multiply-add, it runs a copy that has the
/// instruction inline, and not as a library call for each product.
template <class Formula>
Reference double_double_reference(const Operation& operation, Formula formula) {
#ifdef __x86_64__
  const auto fused = [formula](Item item, Answer<DoubleDouble> answer)
      __attribute__((target("fma"), flatten)) {
    formula(item, answer);
  };
  if (__builtin_cpu_supports("fma")) return instantiate_reference<DoubleDouble>(operation, fused);
#endif
  return instantiate_reference<DoubleDouble>(operation, formula);
}

/// Also evaluates `formula` in a fast type, double or double-double, and keeps MPFR for confirming
/// and for cases that leave that type's range. The formula may use + - * /, abs and sqrt.
template <Cancellation Risk = Cancellation::possible, class Formula>
void set_screened_reference(Operation& operation, Formula formula, Underflow underflow = Underflow::matters) {
  set_mpfr_reference<Risk>(operation, formula);
  const bool outgrows_double = std::ranges::any_of(operation.arrays_of(Role::output), [&](ArrayId id) {
    return epsilon(operation.array_format(id)) == epsilon(Format::f64) ||
           is_wide_integer(operation[id].element);
  });
  const Reference fast = outgrows_double ? double_double_reference(operation, formula)
                                         : instantiate_reference<double>(operation, formula);
  const int trouble = FE_OVERFLOW | FE_INVALID | (underflow == Underflow::matters ? FE_UNDERFLOW : 0);
  operation.references.insert(operation.references.begin(), [=](Item item, std::span<Wanted> wanted) {
    if (std::fetestexcept(trouble) != 0) std::feclearexcept(trouble);
    fast(item, wanted);
    // A zero may be all that cancellation has left, and double-double does not keep its sign.
    const auto is_zero = [](const Wanted& one) { return one.high == 0; };
    return std::fetestexcept(trouble) == 0 &&
           (Risk == Cancellation::harmless || std::ranges::none_of(wanted, is_zero));
  });
  operation.is_screened = true;
}

}  // namespace ulpgate
