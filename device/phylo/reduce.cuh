// The sums over sites. Each block leaves a compensated part, and a second kernel adds those in a fixed order.
#pragma once

#include <ulpgate/device/common/compensated_sum.hpp>
#include <ulpgate/device/phylo/lanes.cuh>

namespace ulpgate::phylo {

inline constexpr std::size_t most_reduction_blocks = 4096;

/// Thread 0 gets the sum over the block.
__device__ inline CompensatedSum sum_over_block(CompensatedSum own) {
  __shared__ CompensatedSum by_warp[block_threads / warp_threads];
  for (int step = warp_threads / 2; step > 0; step /= 2) {
    own.add({__shfl_xor_sync(full_warp, own.sum, step), __shfl_xor_sync(full_warp, own.lost, step)});
  }
  __syncthreads();
  if (threadIdx.x % warp_threads == 0) by_warp[threadIdx.x / warp_threads] = own;
  __syncthreads();
  for (unsigned warp = 1; warp < block_threads / warp_threads && threadIdx.x == 0; ++warp)
    own.add(by_warp[warp]);
  return own;
}

/// Block b adds up the `count` parts of sum b.
__global__ void __launch_bounds__(block_threads)
    add_parts_kernel(std::size_t count, const CompensatedSum* parts, double* sums) {
  CompensatedSum sum{};
  for (std::size_t i = threadIdx.x; i < count; i += block_threads) sum.add(parts[blockIdx.x * count + i]);
  sum = sum_over_block(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum.value();
}

// A block takes 256 sites at a time, in eight passes. Each thread keeps the result of one pass, so that
// it has one logarithm or division to do, and not eight.
__device__ inline std::size_t visited_site(std::size_t first, unsigned pass, std::size_t n) {
  const std::size_t site = first + std::size_t{threadIdx.x} / site_threads * site_threads + pass;
  return site < n ? site : n - 1;
}

/// A site's terms are factors o x1 o (p x2), or factors o x1 o x2 without `p`. With `p`, the rates share
/// their four factors.
template <bool Aligned, bool HasMatrix, bool PerRate>
__global__ void __launch_bounds__(block_threads)
    log_likelihood_kernel(std::size_t n, const double* factors, const double* p, Child x1, Child x2,
                          const std::int32_t* weights, CompensatedSum* parts) {
  const double2 own_factors = load_pair<false>(factors + (HasMatrix ? own_value() % states : own_value()));
  CompensatedSum lnl{};
  for (std::size_t first = std::size_t{blockIdx.x} * block_threads; first < n;
       first += std::size_t{gridDim.x} * block_threads) {
    double2 left[site_threads];
    double2 right[site_threads];
    ULPGATE_UNROLL
    for (unsigned pass = 0; pass < site_threads; ++pass) {
      left[pass] = load_child<Aligned>(x1, visited_site(first, pass, n));
      right[pass] = load_pair<Aligned>(x2.vector + visited_site(first, pass, n) * site_size + own_value());
    }
    const std::size_t own_site = visited_site(first, threadIdx.x % site_threads, n);
    const std::int32_t weight = weights[own_site];
    std::int32_t count = PerRate ? 0 : count_at(x1, own_site) + count_at(x2, own_site);
    if constexpr (HasMatrix) {
      const Rows rows(p);
      ULPGATE_UNROLL
      for (double2& x : right) x = rows(x);
    }

    double likelihood = 0;
    ULPGATE_UNROLL
    for (unsigned pass = 0; pass < site_threads; ++pass) {
      const double2 terms = own_factors * left[pass] * right[pass];
      double value = terms.x + terms.y;
      value += __shfl_xor_sync(full_warp, value, 1);
      if constexpr (PerRate) {
        const std::size_t index = visited_site(first, pass, n) * rates + own_value() / states;
        const std::int32_t rate_count = count_at(x1, index) + count_at(x2, index);
        std::int32_t least = effective_count(value, rate_count);
        least = min(least, __shfl_xor_sync(full_warp, least, 2));
        least = min(least, __shfl_xor_sync(full_warp, least, 4));
        value = at_count(value, rate_count, least);
        if (pass == threadIdx.x % site_threads) count = least;
      }
      value = sum_over_site(value, 2);
      if (pass == threadIdx.x % site_threads) likelihood = value;
    }
    if (first + threadIdx.x < n)
      lnl.add(weight *
              fma(-log_of_scaling_factor, static_cast<double>(count), log(fabs(likelihood) / rates)));
  }
  lnl = sum_over_block(lnl);
  if (threadIdx.x == 0) parts[blockIdx.x] = lnl;
}

/// Takes one value for each of eight passes, and gives thread t of a site the sum over its threads of
/// pass t. Halving the values at each step takes 7 shuffles, where eight separate sums would take 24.
__device__ inline double sum_own_pass(double (&values)[site_threads]) {
  ULPGATE_UNROLL
  for (unsigned step = site_threads / 2; step > 0; step /= 2) {
    const bool upper = (threadIdx.x & step) != 0;
    ULPGATE_UNROLL
    for (unsigned i = 0; i < step; ++i) {
      const double kept = upper ? values[i + step] : values[i];
      values[i] =
          kept + __shfl_xor_sync(full_warp, upper ? values[i] : values[i + step], static_cast<int>(step));
    }
  }
  return values[0];
}

template <bool Aligned>
__global__ void __launch_bounds__(block_threads)
    derivatives_kernel(std::size_t n, const double* lambda, const double* category_rates, const double* lz,
                       const double* table, const std::int32_t* weights, CompensatedSum* parts) {
  const double rate = category_rates[own_value() / states];
  const double2 mu = load_pair<false>(lambda + own_value() % states) * double2{rate, rate};
  const double2 decay{exp(mu.x * *lz), exp(mu.y * *lz)};
  const double2 moments[3] = {decay, decay * mu, decay * mu * mu};
  CompensatedSum slope{};
  CompensatedSum curvature{};
  for (std::size_t first = std::size_t{blockIdx.x} * block_threads; first < n;
       first += std::size_t{gridDim.x} * block_threads) {
    double2 pairs[site_threads];
    ULPGATE_UNROLL
    for (unsigned pass = 0; pass < site_threads; ++pass) {
      pairs[pass] = load_pair<Aligned>(table + visited_site(first, pass, n) * site_size + own_value());
    }
    const std::int32_t weight = weights[visited_site(first, threadIdx.x % site_threads, n)];
    double l[3];
    ULPGATE_UNROLL
    for (unsigned p = 0; p < 3; ++p) {
      double terms[site_threads];
      ULPGATE_UNROLL
      for (unsigned pass = 0; pass < site_threads; ++pass)
        terms[pass] = fma(pairs[pass].x, moments[p].x, pairs[pass].y * moments[p].y);
      l[p] = sum_own_pass(terms);
    }
    if (first + threadIdx.x >= n) continue;
    const double inverse = 1 / l[0];
    const double ratio = l[1] * inverse;
    slope.add(weight * ratio);
    curvature.add(weight * fma(-ratio, ratio, l[2] * inverse));
  }
  slope = sum_over_block(slope);
  curvature = sum_over_block(curvature);
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = slope;
  parts[gridDim.x + blockIdx.x] = curvature;
}

}  // namespace ulpgate::phylo
