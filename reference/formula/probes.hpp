// The inner values and comparisons of an elementwise formula, among which the engine looks for cut-offs.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::formula {

/// A place in an elementwise formula where a cut-off may hide.
struct Probe {
  enum class Kind {
    /// The reading is left - right. `max`, `min`, `abs`, `copysign`, the edges of a function's domain and
    /// the conditions of `require` are comparisons too.
    comparison,
    /// An intermediate or a result: it may overflow, turn subnormal, or have zeros and poles.
    value,
    /// A value that is left + right, and cancels where they are opposite. A difference has `right` negated.
    sum
  };
  Kind kind = Kind::value;
  /// Its source text.
  std::string text;
  /// The places in Formula::components() of those that it depends on. Never empty.
  std::vector<std::size_t> inputs;
};

struct Reading {
  double value = 0;
  double left = 0;
  double right = 0;
};

/// Reads a formula's inner values for one item, in plain double arithmetic. That guides a search, and judges
/// nothing. Threads may share it.
class Probes {
 public:
  /// The list is empty unless the formula is elementwise, or has only single numbers.
  explicit Probes(Formula formula);

  const std::vector<Probe>& list() const { return list_; }
  /// `item` has one value for each of Formula::components(). A branch is read even if it is not taken.
  Reading read(std::size_t probe, std::span<const double> item) const;

 private:
  /// The steps to compute, in order. A comparison with no right side is one with `constant`.
  struct Recipe {
    std::vector<int> steps;
    int value = -1;
    int left = -1;
    int right = -1;
    double constant = 0;
  };
  void add(Probe::Kind kind, std::string text, Recipe recipe);

  Formula formula_;
  std::vector<Probe> list_;
  std::vector<Recipe> recipes_;
};

}  // namespace ulpgate::formula
