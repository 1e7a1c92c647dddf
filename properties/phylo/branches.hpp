// The regions of a call's shared arrays: a model, and the lengths of up to two branches.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/fixtures/common/eigensystem.hpp>

namespace ulpgate::phylo {

Model typical_model(Random& random);
/// Frequencies down to 10^-4, exchangeabilities a factor of 10^3 apart, and shapes from 0.02 to 100.
Model skewed_model(Random& random);

/// Hadamard's matrix times a factor. With 1 it is U for equal frequencies, and with 1/4 both U^-1 and EV.
Matrix4 simplest_eigenvectors(double factor);

struct BranchArrays {
  std::function<void(const Eigensystem&, double t, double other_t, Draft)> write;
  /// 1 - trace(P) / 4 of the fastest rate on the first branch, from 0 for no change up to 3/4.
  std::function<double(Item)> change;
  /// An array whose values a skewed model spreads out.
  ArrayId spread_by_skew;
};

void add_branch_regions(Operation& operation, const BranchArrays& arrays);

}  // namespace ulpgate::phylo
