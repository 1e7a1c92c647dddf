// The root's sum on the host, for models that are not four equally likely rates.
#pragma once

#include <span>

#include <ulpgate/fixtures/common/eigensystem.hpp>
#include <ulpgate/properties/phylo/family.hpp>

namespace ulpgate::phylo {

/// A likelihood as `value` * 2^(-256 `count`).
struct Scaled {
  /// Brings both to the smaller count. A zero's count means nothing, and is ignored.
  void add(Scaled term);

  double value = 0;
  std::int32_t count = 0;
};

/// Sums each site's likelihood over its rates and the invariant class, from the root's vectors.
class RateMixture {
 public:
  RateMixture(const Problem& problem, const Vector4& frequencies, Form form);

  /// Starts on `count` patterns, with their likelihoods as invariant sites.
  void begin(std::size_t first, std::size_t count);
  /// Adds one group of rates: the root's vector and counts, and each rate's share of the sites.
  void add(const Vector4& shares, std::span<const double> vector, std::span<const std::int32_t> scale);
  double log_likelihood() const;

 private:
  std::vector<std::int32_t> weights_;
  std::vector<double> as_invariant_;
  /// What turns one rate's vector into its likelihood.
  Vector4 factors_;
  bool count_per_rate_;
  std::size_t first_ = 0;
  std::vector<Scaled> sums_;
};

/// For each pattern, the invariant class's part of its likelihood.
std::vector<double> invariant_likelihoods(const Problem& problem, const Vector4& frequencies);

}  // namespace ulpgate::phylo
