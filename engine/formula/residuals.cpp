// The bound of an equation follows the kernel's own outputs. So it is evaluated with outputs of zero too,
// which gives a measure that no kernel can move.
#include <ulpgate/engine/formula/residuals.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/core/lists.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t most_at_once = 512;
constexpr double judged_share = 1.0 / 256;
// Times the longest axis, which leaves room for the growth of pivoted elimination.
constexpr double most_widening = 16;
// A method that is right in norm transforms each value many times. With a budget of 4, this admits about what
// LAPACK's own tests do.
constexpr double transformations = 4;
constexpr std::size_t most_probed_with_zeros = 64;

/// One value of the equation. Each part of a complex one comes with the bound of the whole.
struct Miss {
  double size = 0;
  double bound = 0;
  double radius = 0;
  /// How many times its problem's bound it may have.
  double leeway = 1;

  void add(const formula::Value& value) {
    const bool is_number = value.kind == formula::Class::finite && std::isfinite(value.radius);
    size = is_number ? (size == 0 ? std::abs(value.high) : std::hypot(size, value.high)) : HUGE_VAL;
    bound = is_number ? std::max(bound, value.bound) : bound;
    radius += value.radius;
  }
};

/// The operands, with the floating outputs changed.
class OtherOperands {
 public:
  template <class Change>
  OtherOperands(const Equation& equation, formula::Inputs operands, Change change)
      : spans(operands.begin(), operands.end()), values_(equation.elements.size()) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const formula::Ensured::Operand& operand = equation.ensured.operands[i];
      if (!operand.is_written || !operand.is_read || equation.ensured.formula.value().arrays()[i].indexes)
        continue;
      values_[i].assign(operands[i].begin(), operands[i].end());
      change(i, std::span(values_[i]));
      differ |= !std::ranges::equal(values_[i], operands[i]);
      spans[i] = values_[i];
    }
  }

  std::vector<std::span<const double>> spans;
  bool differ = false;

 private:
  std::vector<std::vector<double>> values_;
};

class Judge {
 public:
  Judge(const Equation& equation, formula::Sizes sizes, formula::Inputs operands)
      : equation_(equation),
        formula_(equation.ensured.formula.value()),
        sizes_(sizes),
        operands_(operands),
        extents_(extents_of(formula_, formula_.outputs()[0], sizes)),
        positions_(product_of(extents_)),
        width_(positions_ == 0 ? 1 : formula_.elements(formula_.outputs()[0], sizes) / positions_),
        evaluation_(evaluation_of(operands)),
        zeros_(equation, operands,
               [](std::size_t, std::span<double> values) { std::ranges::fill(values, 0.0); }),
        with_zeros_(evaluation_of(zeros_.spans)) {}

  Residual run(double budget, const std::function<bool()>& is_underdetermined) {
    if (positions_ == 0) return {};
    problem_of_ = problems_of(formula_.outputs()[0]);
    misses_ = all_misses(evaluation_);
    long_sums_ = find_long_sums();
    if (long_sums_) allow_for_lone_misses(*long_sums_);
    if (equation_.solves && equation_.ensured.is_judged_in_norm) widen_to_norm_of_solution();
    set_tolerances(is_underdetermined);
    Residual worst = worst_of_all(budget);
    if (worst.error > budget && widen_for_underflow()) {
      set_tolerances(is_underdetermined);
      worst = worst_of_all(budget);
    }
    worst.zeros = verdict_on_zeros(budget);
    return worst;
  }

 private:
  /// The values that share all independent indices.
  struct Problem {
    double bound_in_norm = 0;
    double largest_miss = 0;
    /// The most that any bound counts for, as far as it is known.
    double limit = 0;
  };

  struct LongSums {
    std::size_t axis = 0;
    double terms = 0;
    /// The terms over the matrix's width.
    double aspect = 0;
  };

  formula::Evaluation evaluation_of(formula::Inputs operands) const {
    return {formula_, sizes_, operands, equation_.rounding, HUGE_VAL};
  }

  bool is_independent(const formula::Axis& axis) const {
    return formula_.elementwise() || (axis.size && equation_.ensured.is_independent[*axis.size]);
  }

  // For each position of an array. The last has the highest number.
  std::vector<std::size_t> problems_of(std::size_t array) const {
    const std::vector<std::size_t> extents = extents_of(formula_, array, sizes_);
    std::vector<std::size_t> problems{0};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const bool counts = is_independent(formula_.arrays()[array].axes[axis]);
      for (const std::size_t outer : std::exchange(problems, {})) {
        for (std::size_t i = 0; i < extents[axis]; ++i)
          problems.push_back(counts ? outer * extents[axis] + i : outer);
      }
    }
    return problems;
  }

  std::vector<Miss> all_misses(formula::Evaluation& evaluation) const {
    std::vector<Miss> misses(positions_);
    std::vector<std::size_t> offsets;
    std::vector<formula::Value> values;
    for (std::size_t first = 0; first < width_ * positions_; first += offsets.size()) {
      offsets.resize(std::min(most_at_once, width_ * positions_ - first));
      std::iota(offsets.begin(), offsets.end(), first);
      values.resize(offsets.size());
      evaluation.fill(0, offsets, values);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const bool is_known = std::isfinite(values[i].radius);
        misses[offsets[i] / width_].add(
            is_known ? values[i]
                     : value_within(evaluation, 0, offsets[i], std::numeric_limits<double>::max()));
      }
    }
    return misses;
  }

  Miss miss_at(formula::Evaluation& evaluation, std::size_t position,
               double radius = std::numeric_limits<double>::max()) const {
    Miss miss;
    for (std::size_t part = 0; part < width_; ++part)
      miss.add(value_within(evaluation, 0, width_ * position + part, radius));
    return miss;
  }

  // How many times the bound with outputs of zero a bound may be. That one has no products to round.
  double widening() const {
    std::size_t longest = 1;
    for (std::size_t i = 0; i < equation_.elements.size(); ++i) {
      const std::vector<formula::Axis>& axes = formula_.arrays()[i].axes;
      for (std::size_t axis = 0; axis < axes.size() && equation_.ensured.operands[i].is_read; ++axis) {
        if (is_independent(axes[axis])) continue;
        longest =
            std::max(longest, axes[axis].size ? sizes_[*axes[axis].size] : formula_.extent(i, axis, sizes_));
      }
    }
    const formula::Rounding& rounding = equation_.rounding;
    const double of_inputs = std::max(rounding.unit, rounding.input_unit);
    const double of_core = rounding.core.block > 0 ? std::ldexp(1.0, -rounding.core.fraction_bits) : 0;
    const double coarsest = std::max({of_inputs, rounding.operands.unit, rounding.sums.unit, of_core});
    return of_inputs == 0 ? 0 : most_widening * static_cast<double>(longest) * coarsest / of_inputs;
  }

  // A matrix may be factored by sums along its long axis, which only another statement shows. Lines of zeros
  // add nothing to those, so sparse inputs keep them short.
  std::optional<LongSums> find_long_sums() {
    const std::vector<formula::Axis>& axes = formula_.arrays()[formula_.outputs()[0]].axes;
    std::vector<std::size_t> own = places_below(axes.size());
    std::erase_if(own, [&](std::size_t axis) { return is_independent(axes[axis]); });
    if (own.size() < 2 || !equation_.ensured.is_judged_in_norm) return {};
    for (const auto& [lengthy, narrow] :
         {std::pair(own.end()[-2], own.back()), std::pair(own.back(), own.end()[-2])}) {
      if (extents_[lengthy] < extents_[narrow] || axes[lengthy].extent == axes[narrow].extent ||
          !equation_.summed_extents.contains(axes[lengthy].extent))
        continue;
      const auto terms = static_cast<double>(lines_in_use(lengthy));
      return LongSums{lengthy, terms, terms / static_cast<double>(extents_[narrow])};
    }
    return {};
  }

  // The entries of an axis at which the left side is not all zeros, if the inputs alone decide that.
  std::size_t lines_in_use(std::size_t axis) {
    const std::size_t count = formula_.elements(formula_.outputs()[1], sizes_);
    if (!equation_.ensured.left_is_given || count < positions_) return extents_[axis];
    const std::size_t step = product_of(std::span(extents_).subspan(axis + 1)) * (count / positions_);
    std::vector<bool> is_used(extents_[axis]);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t line = i / step % is_used.size();
      if (!is_used[line]) is_used[line] = evaluation_.at(1, i).high != 0;
    }
    return static_cast<std::size_t>(std::ranges::count(is_used, true));
  }

  // The error of such a sum is in proportion to the length of a whole column, and may all land on one value.
  double factor_in_norm() const {
    const double aspect = long_sums_ ? long_sums_->aspect : 1;
    return for_computed_steps(std::max({transformations, aspect, aspect * std::sqrt(aspect) / 16}));
  }

  // A narrow output is rounded only once.
  double for_computed_steps(double factor) const {
    const formula::Rounding& rounding = equation_.rounding;
    return 1 + (factor - 1) * (rounding.input_unit > 0 ? rounding.unit / rounding.input_unit : 1);
  }

  // A reflection moves the error of a whole column into one value, which outgrows that factor if the terms
  // are alike. So a column also passes by its root mean square, at half the tolerance.
  void allow_for_lone_misses(const LongSums& sums) {
    const double most = std::sqrt(sums.terms) / 2;
    if (most <= 1) return;
    const std::size_t length = extents_[sums.axis];
    const std::size_t step = product_of(std::span(extents_).subspan(sums.axis + 1));
    for (std::size_t column = 0; column < positions_ / length; ++column) {
      const auto miss = [&](std::size_t i) -> Miss& {
        return misses_[(column / step * length + i) * step + column % step];
      };
      double largest = 0;
      for (std::size_t i = 0; i < length; ++i) largest = std::max(largest, miss(i).size);
      if (largest == 0 || std::isinf(largest)) continue;
      double squares = 0;
      for (std::size_t i = 0; i < length; ++i) squares += (miss(i).size / largest) * (miss(i).size / largest);
      const double leeway = for_computed_steps(std::max(most / std::sqrt(squares), 1.0));
      for (std::size_t i = 0; i < length; ++i) miss(i).leeway = leeway;
    }
  }

  // A limit matters only below the problem's largest miss, so the search for it mostly ends at the first
  // value.
  void set_tolerances(const std::function<bool()>& is_underdetermined) {
    problems_.assign(problem_of_.back() + 1, {});
    const double in_norm = factor_in_norm();
    for (std::size_t i = 0; i < positions_; ++i) {
      Problem& problem = problems_[problem_of_[i]];
      problem.bound_in_norm = std::max(problem.bound_in_norm, in_norm * misses_[i].bound);
      problem.largest_miss = std::max(problem.largest_miss, misses_[i].size + misses_[i].radius);
    }
    const double factor = widening();
    std::optional<bool> is_limited;
    for (std::size_t i = 0; i < positions_ && is_limited.value_or(true); ++i) {
      Problem& problem = problems_[problem_of_[i]];
      if (problem.largest_miss <= problem.limit) continue;
      problem.limit = std::max(problem.limit, factor * miss_at(with_zeros_, i).bound);
      if (!is_limited && problem.largest_miss > problem.limit) is_limited = is_underdetermined();
    }
    for (Problem& problem : problems_) {
      if (!is_limited.value_or(false) || problem.limit == 0 || problem.largest_miss <= problem.limit)
        problem.limit = HUGE_VAL;
    }
  }

  double bound_at(std::size_t position) const {
    return equation_.ensured.is_judged_in_norm
               ? misses_[position].leeway * problems_[problem_of_[position]].bound_in_norm
               : misses_[position].bound;
  }
  double tolerance_at(std::size_t position) const {
    return std::min(bound_at(position), problems_[problem_of_[position]].limit);
  }
  double error_of(double size, double tolerance) const {
    return size <= equation_.floor ? 0 : std::isinf(size) ? size : (size - equation_.floor) / tolerance;
  }

  Residual worst_of_all(double budget) {
    Residual worst;
    for (std::size_t i = 0; i < positions_; ++i) {
      const double tolerance = tolerance_at(i);
      Miss& miss = misses_[i];
      if (const double radius = judged_share * (std::min(budget, 1.0) * tolerance + equation_.floor);
          miss.radius > radius && std::isfinite(miss.size)) {
        // Balls are slow, and a kernel that has failed needs no more of them.
        if (worst.error > budget) continue;
        miss.size = miss_at(evaluation_, i, radius).size;
      }
      const double error = error_of(miss.size, tolerance);
      if (error > worst.error && (std::isfinite(miss.size) || has_left_side(i)))
        worst = {.error = error,
                 .position = i,
                 .is_of_cancelling_outputs = error_of(miss.size, bound_at(i)) <= budget};
    }
    return worst;
  }

  // Where the inputs alone leave it without a value, no output could give one.
  bool has_left_side(std::size_t position) {
    if (!equation_.ensured.left_is_given) return true;
    const std::size_t count = formula_.elements(formula_.outputs()[1], sizes_);
    const std::size_t offset = count <= width_ ? 0 : position * (count / positions_);
    return value_within(evaluation_, 1, offset, std::numeric_limits<double>::max()).kind ==
           formula::Class::finite;
  }

  // A subnormal output has lost as much as the smallest normal one would. In f32's range the floor covers one
  // that has become 0.
  bool widen_for_underflow() {
    return widen_to({equation_, operands_, [&](std::size_t operand, std::span<double> values) {
                       const Element element = equation_.elements[operand];
                       const double least = smallest_normal(element);
                       for (double& value : values) {
                         if (is_floating(element) && std::abs(value) < least &&
                             (value != 0 || least > smallest_normal(Element::f32)))
                           value = std::copysign(least, value);
                       }
                     }});
  }

  // A solver that is right in norm errs in each value of a solution as it does in the largest.
  void widen_to_norm_of_solution() {
    widen_to({equation_, operands_, [&](std::size_t operand, std::span<double> values) {
                const std::vector<std::size_t> problems = problems_of(operand);
                if (values.empty()) return;
                const std::size_t width = values.size() / problems.size();
                std::vector<double> largest(problems.back() + 1);
                for (std::size_t i = 0; i < values.size(); ++i)
                  largest[problems[i / width]] = std::max(largest[problems[i / width]], std::abs(values[i]));
                for (std::size_t i = 0; i < values.size(); ++i) values[i] = largest[problems[i / width]];
              }});
  }

  bool widen_to(const OtherOperands& others) {
    if (!others.differ) return false;
    formula::Evaluation evaluation = evaluation_of(others.spans);
    const std::vector<Miss> wider = all_misses(evaluation);
    for (std::size_t i = 0; i < positions_; ++i)
      misses_[i].bound = std::max(misses_[i].bound, wider[i].bound);
    return true;
  }

  Grade::Zeros verdict_on_zeros(double budget) {
    Grade::Zeros verdict = Grade::Zeros::meet_it;
    const std::size_t probes = std::min(positions_, most_probed_with_zeros);
    for (std::size_t probe = 0; probe < probes; ++probe) {
      const std::size_t position = probes == positions_ || probe == 0 ? probe : mix(0, probe) % positions_;
      const double size = miss_at(with_zeros_, position).size;
      if (error_of(size, tolerance_at(position)) > budget) return Grade::Zeros::break_it;
      if (size > equation_.floor) verdict = Grade::Zeros::slip_through;
    }
    return verdict;
  }

  const Equation& equation_;
  const formula::Formula& formula_;
  formula::Sizes sizes_;
  formula::Inputs operands_;
  std::vector<std::size_t> extents_;
  std::size_t positions_;
  /// The values at one position.
  std::size_t width_;
  formula::Evaluation evaluation_;
  OtherOperands zeros_;
  formula::Evaluation with_zeros_;
  std::vector<Miss> misses_;
  std::optional<LongSums> long_sums_;
  std::vector<std::size_t> problem_of_;
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<std::size_t> extents_of(const formula::Formula& formula, std::size_t array,
                                    formula::Sizes sizes) {
  std::vector<std::size_t> extents;
  for (const formula::Axis& axis : formula.arrays()[array].axes)
    extents.push_back(axis.size ? sizes[*axis.size] : formula.extent(array, extents.size(), sizes));
  return extents;
}

formula::Value value_within(formula::Evaluation& evaluation, std::size_t output, std::size_t offset,
                            double radius) {
  formula::Value value = evaluation.at(output, offset);
  for (int level = 1; value.radius > radius && level <= formula::top_level; ++level)
    value = evaluation.at(output, offset, level);
  return value;
}

Residual worst_residual(const Equation& equation, formula::Sizes sizes, formula::Inputs operands,
                        double budget, const std::function<bool()>& is_underdetermined) {
  return Judge(equation, sizes, operands).run(budget, is_underdetermined);
}

}  // namespace ulpgate::derived
