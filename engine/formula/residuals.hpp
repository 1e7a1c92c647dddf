// How far a kernel's outputs are from meeting an equation of `ensure`. docs/reference/ensure.md has the
// rules.
#pragma once

#include <set>

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reference/formula/ensured.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::derived {

/// An equation, with the formats that it is judged in.
struct Equation {
  formula::Ensured ensured;
  /// For each operand.
  std::vector<Element> elements;
  formula::Rounding rounding;
  double floor = 0;
  /// Its outputs are the solution of a system whose matrix is an input, and no triangle.
  bool solves = false;
  /// The extents, as written, along which any of the formula's statements has a sum.
  std::set<std::string> summed_extents;
};

/// The value of an equation that misses by the most tolerances.
struct Residual {
  double error = 0;
  /// Among the positions of the formula's first output, where a complex number is one.
  std::size_t position = 0;
  Grade::Zeros zeros = Grade::Zeros::unsaid;
  /// It would be within its bound, had the kernel's outputs not widened that.
  bool is_of_cancelling_outputs = false;
};

/// `is_underdetermined` says whether the formula's equations leave the size of the outputs to the kernel.
Residual worst_residual(const Equation& equation, formula::Sizes sizes, formula::Inputs operands,
                        double budget, const std::function<bool()>& is_underdetermined);

/// The extents of a formula's array, without the two parts of a complex number.
std::vector<std::size_t> extents_of(const formula::Formula& formula, std::size_t array, formula::Sizes sizes);

/// At the first level that can tell it to within `radius`.
formula::Value value_within(formula::Evaluation& evaluation, std::size_t output, std::size_t offset,
                            double radius);

}  // namespace ulpgate::derived
