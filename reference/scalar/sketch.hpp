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
  /// Of the magnitudes that it has computed, but for zeros.
  double largest = 0;
  double smallest = formula::infinity;

 private:
  void restart() override {
    largest = 0;
    smallest = formula::infinity;
  }
};

}  // namespace ulpgate::scalar
