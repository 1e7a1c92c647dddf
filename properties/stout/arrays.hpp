// The arrays of the stout operations, and the invariants of Q by which they are swept.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate::stout {

/// An operation takes c0 and c1, or Q and perhaps Q^2. It gives f and perhaps its derivatives, or exp(iQ).
struct Arrays {
  Format format = Format::f64;
  std::optional<ArrayId> c0, c1, q, q2;
  std::optional<ArrayId> f, b1, b2, u;
};

struct Shape {
  double c0 = 0;
  double c1 = 0;

  /// The largest |c0| that this c1 allows.
  long double c0_limit() const;
  /// 1 - |c0| / limit, which is 0 where two eigenvalues are equal.
  double delta() const;
  /// Half the distance of the two nearest eigenvalues.
  double w() const;
};

/// From matrices, it is rounded as a kernel in the operation's format would round it.
Shape shape_of(const Arrays& arrays, Item item);

void add_domain(Operation& operation, const Arrays& arrays);
void add_sweep(Operation& operation, const Arrays& arrays);
void add_reference(Operation& operation, const Arrays& arrays);

}  // namespace ulpgate::stout
