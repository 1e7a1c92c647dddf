// Runs a scalar reference in plain doubles, to see which branches it takes and how large its values get.
#pragma once

#include <functional>

#include <ulpgate/reference/scalar/metered.hpp>

namespace ulpgate::scalar {

class Sketch final : public Metered {
 public:
  void compute(Step step, const Real& a, const Real& b, Real& result) override;
  bool compare(Relation relation, const Real& a, const Real& b, Site site) override;

  std::function<void(const Decision&)> watch;
  bool rounds_to_float = false;
  /// Of the magnitudes that it has computed, but for zeros.
  double largest = 0;
  double smallest = formula::infinity;

 private:
  double held(double x) const { return rounds_to_float ? static_cast<float>(x) : x; }
  void restart() override {
    largest = 0;
    smallest = formula::infinity;
  }
};

}  // namespace ulpgate::scalar
