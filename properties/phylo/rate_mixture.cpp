// Adds likelihoods that have different counts of rescales, without letting one underflow early.
#include <ulpgate/properties/phylo/rate_mixture.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/device/common/compensated_sum.hpp>
#include <ulpgate/device/phylo/site.hpp>

namespace ulpgate::phylo {

void Scaled::add(Scaled term) {
  if (term.value == 0) return;
  if (value == 0 || term.count < count) std::swap(*this, term);
  // Past this many rescales, any double has become 0.
  constexpr std::int64_t vanishing = 9;
  for (std::int64_t left = std::min(std::int64_t{term.count} - count, vanishing); left > 0; --left)
    term.value *= scaling_threshold;
  value += term.value;
}

std::vector<double> invariant_likelihoods(const Problem& problem, const Vector4& frequencies) {
  std::vector<double> likelihoods(problem.weights.size());
  for (std::size_t i = 0; i < likelihoods.size() && problem.model.invariant > 0; ++i) {
    for (std::size_t state = 0; state < states; ++state) {
      if ((problem.constant_states.at(i) >> state & 1) != 0) likelihoods[i] += frequencies[state];
    }
    likelihoods[i] *= problem.model.invariant;
  }
  return likelihoods;
}

// In the eigen basis, coordinate 0 is already the sum over the states by their frequencies.
RateMixture::RateMixture(const Problem& problem, const Vector4& frequencies, Form form)
    : weights_(problem.weights),
      as_invariant_(invariant_likelihoods(problem, frequencies)),
      factors_(form.basis == Basis::eigen ? Vector4{1, 0, 0, 0} : frequencies),
      count_per_rate_(form.counting == Counting::per_rate) {}

void RateMixture::begin(std::size_t first, std::size_t count) {
  first_ = first;
  sums_.resize(count);
  for (std::size_t i = 0; i < count; ++i) sums_[i] = {as_invariant_[first + i]};
}

void RateMixture::add(const Vector4& shares, std::span<const double> vector,
                      std::span<const std::int32_t> scale) {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    for (std::size_t c = 0; c < rates; ++c) {
      const double likelihood =
          std::inner_product(factors_.begin(), factors_.end(), &vector[i * site_size + c * states], 0.0);
      sums_[i].add({shares[c] * likelihood, scale[count_per_rate_ ? i * rates + c : i]});
    }
  }
}

double RateMixture::log_likelihood() const {
  CompensatedSum lnl{};
  for (std::size_t i = 0; i < sums_.size(); ++i)
    lnl.add(weights_[first_ + i] * (std::log(sums_[i].value) - log_of_scaling_factor * sums_[i].count));
  return lnl.value();
}

}  // namespace ulpgate::phylo
