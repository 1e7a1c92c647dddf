// A reference that is plain code for one item: a user's C or C++ source, or a declaration's template.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reference/scalar/metered.hpp>

namespace ulpgate {

class ScalarCode {
 public:
  /// Gets the values of the measured outputs in turn.
  using Visitor = std::function<void(const scalar::Real&)>;

  virtual ~ScalarCode() = default;

  /// Returns how it went wrong, as in "crashed", or nothing. A run that the machine stops gives no values.
  virtual std::string run(scalar::Metered& machine, Item item, const Visitor& visit) const = 0;

  /// Lets code whose comparisons are not known ahead learn of one. Only the search for cut-offs calls it.
  virtual void meet(const scalar::Decision& /*decision*/) {}
  /// Its place among `branches`, if it is one of the reference's own.
  virtual std::optional<std::size_t> branch_of(const scalar::Decision& decision) const = 0;

  /// Such as "plain.c:cholesky".
  std::string name;
  /// With their places and texts.
  std::vector<Branch> branches;
};

/// Computes one item's values, which start at zero. Returns false if it has set a tolerance of its own.
using TrackedTemplate = std::function<bool(Item, std::span<scalar::Real>)>;

/// What derives from a template the tolerance, regions and cut-offs that its declaration leaves out.
std::function<void(Operation&)> completion_from(TrackedTemplate reference);

}  // namespace ulpgate
