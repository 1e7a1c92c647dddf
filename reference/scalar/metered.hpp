// What the machines that run a scalar reference share: a limit on its steps, and a way to watch its
// comparisons.
#pragma once

#include <cstdint>

#include <ulpgate/reference/formula/numbers/functions.hpp>
#include <ulpgate/reference/scalar/real.hpp>

namespace ulpgate::scalar {

struct Decision {
  Site site{};
  Relation relation = Relation::less;
  bool holds = false;
  double left = 0;
  double right = 0;
  /// One side depends on no floating input.
  bool is_with_a_constant = false;
};

/// Thrown through a reference that a machine will not follow any further.
struct Stopped {};

class Metered : public Machine {
 public:
  void start(std::uint64_t most_steps) {
    steps = 0;
    most_steps_ = most_steps;
    restart();
  }
  bool is_exhausted() const { return steps > most_steps_; }

  std::uint64_t steps = 0;
  /// It does not return. Code that no exception may pass through sets its own.
  void (*stop)() = [] { throw Stopped(); };

 protected:
  void count_step() {
    if (++steps > most_steps_) stop();
  }

 private:
  virtual void restart() = 0;

  std::uint64_t most_steps_ = 0;
};

/// With a NaN, only != is true, and `max` and `min` take the other number.
constexpr bool holds(Relation relation, double a, double b) {
  switch (relation) {
    case Relation::less: return a < b;
    case Relation::less_equal: return a <= b;
    case Relation::greater: return a > b;
    case Relation::greater_equal: return a >= b;
    case Relation::equal: return a == b;
    case Relation::not_equal: return a != b;
    case Relation::max: return a >= b || __builtin_isnan(b) != 0;
    case Relation::min: return a <= b || __builtin_isnan(b) != 0;
    case Relation::cut:
    case Relation::rounded: break;
  }
  return false;
}

/// For a step that comes after `abs`.
constexpr formula::Function function_of(Step step) {
#define ULPGATE_FUNCTION(name) formula::Function::name,
  constexpr formula::Function all[]{ULPGATE_UNARY_FUNCTIONS(ULPGATE_FUNCTION)
                                        ULPGATE_BINARY_FUNCTIONS(ULPGATE_FUNCTION)};
#undef ULPGATE_FUNCTION
  return all[static_cast<int>(step) - static_cast<int>(Step::abs) - 1];
}

}  // namespace ulpgate::scalar
