// What a templated reference writes its result into.
#pragma once

#include <cmath>

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/declare/summands.hpp>

namespace ulpgate {

/// A sum in a reference, which also learns how far a kernel's own order of adding may take it.
template <class Real>
class TermSum {
 public:
  TermSum& operator+=(const Real& term) {
    value_ += term;
    const auto rounded = static_cast<double>(term);
    summands_.add(rounded, term == rounded);
    return *this;
  }

  const Real& value() const { return value_; }
  const Summands& summands() const { return summands_; }

 private:
  Real value_{0};
  Summands summands_;
};

/// Where a reference writes one result. Values and scales start at zero.
template <class Real>
class Answer {
 public:
  Answer(const std::vector<std::size_t>& offsets, std::span<Real> values, std::span<Wanted> wanted)
      : offsets_(offsets), values_(values), wanted_(wanted) {}

  CheckedSpan<Real> operator[](ArrayId output) const { return part(values_, output); }
  /// The scale and allowance of each value, for `relative_to`.
  CheckedSpan<Wanted> tolerance(ArrayId output) const { return part(wanted_, output); }
  void set_scale(ArrayId output, double scale) const {
    for (Wanted& wanted : tolerance(output)) wanted.scale = scale;
  }
  /// Writes a sum, and allows it the error that adding in any order in `accumulator` can make.
  void set_sum(ArrayId output, std::size_t index, const TermSum<Real>& sum, Format accumulator) const {
    (*this)[output][index] = sum.value();
    tolerance(output)[index].allowance += sum.summands().error_bound(epsilon(accumulator) / 2);
  }

 private:
  template <class T>
  CheckedSpan<T> part(std::span<T> all, ArrayId output) const {
    const auto index = static_cast<std::size_t>(output);
    return CheckedSpan(all.subspan(offsets_[index], offsets_.at(index + 1) - offsets_[index]));
  }

  const std::vector<std::size_t>& offsets_;
  std::span<Real> values_;
  std::span<Wanted> wanted_;
};

/// Where each array's values begin in a result. An array that is not measured has none.
class AnswerLayout {
 public:
  explicit AnswerLayout(const Operation& operation);

  /// One for each array, and then the end. They are kept in `scratch` if they depend on the call's sizes.
  const std::vector<std::size_t>& offsets(const Call& call, std::vector<std::size_t>& scratch) const;

 private:
  std::vector<std::size_t> offsets_at(const Sizes& sizes) const;

  std::vector<std::optional<ArraySpec>> measured_;
  std::vector<std::size_t> fixed_;
};

}  // namespace ulpgate
