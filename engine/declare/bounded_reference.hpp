// A reference that bounds its own error, and so needs no second precision to be believed. It works on a
// whole call at once, and sets each value's scale, allowance and radius itself.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

class BoundedReference {
 public:
  virtual ~BoundedReference() = default;

  /// Writes every result of the call in turn, as fast as it can. A radius may be infinite.
  virtual void screen(const Call& call, std::span<Wanted> wanted) const = 0;

  /// Evaluates the listed values again, at rising precision, until `suffices` accepts each or none is left.
  virtual void refine(const Call& call, std::span<const std::size_t> values,
                      const std::function<bool(std::size_t value)>& suffices,
                      std::span<Wanted> wanted) const = 0;

  /// Other answers to one result, each like `wanted` but for some values, that are right as well: what a
  /// signalling NaN may give, and what comes of landing on a pole. Only a result that has failed needs them.
  virtual std::vector<std::vector<Wanted>> other_answers(const Call& call, std::size_t result,
                                                         std::span<const Wanted> wanted) const = 0;
};

}  // namespace ulpgate
