// A small kernel with a fault, and its declaration.
#pragma once

#include <cmath>
#include <ulpgate/gate.hpp>

// The kernel under test. Its series is used too far out: at 0.02, the term it leaves out is 57 ulps or more.
inline void sinc(std::size_t n, const double* x, double* y) {
  for (std::size_t i = 0; i < n; ++i) {
    const double square = x[i] * x[i];
    y[i] = std::abs(x[i]) < 0.02 ? 1 - square * (1.0 / 6 - square / 120) : std::sin(x[i]) / x[i];
  }
}

inline ulpgate::Catalog sinc_catalog() {
  using namespace ulpgate;
  Operation op("sinc", Format::f64);
  const ArrayId x = op.input("x");
  const ArrayId y = op.output("y");
  set_reference(op, [=]<class Real>(Item in, Answer<Real> out) {
    const Real value = in[x][0];
    out[y][0] = value == 0 ? Real(1) : sin(value) / value;
  });
  op.measure = ulps();
  op.budget = at_most(2);
  op.uniform_region("ordinary", x, -10, 10);
  op.logarithmic_region("every size", x, 1e-300, 1e6);
  op.special_values_region("special values", x);
  op.cutoff(x, 0.02);
  op.cutoff(x, -0.02);

  Catalog catalog;
  catalog.add("mine", op, make_kernel(sinc));
  return catalog;
}
