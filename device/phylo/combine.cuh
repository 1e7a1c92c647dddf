// partials, newview and sum: the kernels that write a value for each value of their children.
#pragma once

#include <ulpgate/device/phylo/lanes.cuh>

namespace ulpgate::phylo {

/// A thread loads this many sites before it uses any, to keep enough bytes in flight.
inline constexpr unsigned combine_passes = 4;
inline constexpr unsigned combine_block_sites = combine_passes * sites_per_pass;

__device__ inline std::size_t site_of_pass(unsigned pass) {
  return std::size_t{blockIdx.x} * combine_block_sites + std::size_t{pass} * sites_per_pass +
         threadIdx.x / site_threads;
}

/// Rescales the values of the threads in `group`, a mask of lanes, and returns how often.
__device__ inline std::int32_t rescale(double2& pair, unsigned group) {
  for (std::int32_t times = 0;;) {
    const bool small = fabs(pair.x) < scaling_threshold && fabs(pair.y) < scaling_threshold;
    const bool all_small = (__ballot_sync(full_warp, !small) & group) == 0;
    const bool any_nonzero = (__ballot_sync(full_warp, pair.x != 0 || pair.y != 0) & group) != 0;
    if (__ballot_sync(full_warp, all_small && any_nonzero) == 0) return times;
    if (all_small && any_nonzero) {
      pair = pair * double2{scaling_factor, scaling_factor};
      ++times;
    }
  }
}

/// Aiming at four, the compiler puts some of those loads off to save registers.
inline constexpr unsigned combine_blocks_at_once = 3;

template <bool Aligned, bool Eigen>
__global__ void __launch_bounds__(block_threads, combine_blocks_at_once)
    combine_kernel(std::size_t n, const double* ev, const double* left_matrices, const double* right_matrices,
                   Child left, Child right, Parent parent) {
  const unsigned group_threads = parent.counting == Counting::per_rate ? 2 : site_threads;
  const unsigned group = ((1U << group_threads) - 1) << (threadIdx.x % warp_threads & ~(group_threads - 1));
  const bool keeps_count = (threadIdx.x & (group_threads - 1)) == 0;
  const auto count_index = [&](std::size_t site) {
    return parent.counting == Counting::per_rate ? site * rates + own_value() / states : site;
  };

  double2 x1[combine_passes];
  double2 x2[combine_passes];
  std::int32_t counts[combine_passes];
  ULPGATE_UNROLL
  for (unsigned pass = 0; pass < combine_passes; ++pass) {
    // Threads past the end repeat the last site, since the whole warp takes part in shuffles.
    const std::size_t site = site_of_pass(pass) < n ? site_of_pass(pass) : n - 1;
    x1[pass] = load_child<Aligned>(left, site);
    x2[pass] = load_child<Aligned>(right, site);
    counts[pass] = count_at(left, count_index(site)) + count_at(right, count_index(site));
  }

  const Rows left_rows(left_matrices);
  ULPGATE_UNROLL
  for (double2& x : x1) x = left_rows(x);
  const Rows right_rows(right_matrices);
  ULPGATE_UNROLL
  for (unsigned pass = 0; pass < combine_passes; ++pass) x1[pass] = x1[pass] * right_rows(x2[pass]);
  if constexpr (Eigen) {
    const Rows transposed_for_every_rate(ev, 0, 1, states);
    ULPGATE_UNROLL
    for (double2& x : x1) x = transposed_for_every_rate(x);
  }

  ULPGATE_UNROLL
  for (unsigned pass = 0; pass < combine_passes; ++pass) {
    const std::int32_t times = rescale(x1[pass], group);
    const std::size_t site = site_of_pass(pass);
    if (site >= n) continue;
    store_pair<Aligned>(x1[pass], parent.vector + site * site_size + own_value());
    if (!keeps_count) continue;
    if (parent.counting != Counting::total) {
      parent.scale[count_index(site)] = counts[pass] + times;
    } else if (times > 0) {
      // Whole numbers add exactly, so the order of arrival does not matter.
      atomicAdd(parent.total, static_cast<double>(parent.weights[site]) * times);
    }
  }
}

template <bool Aligned>
__global__ void __launch_bounds__(block_threads)
    product_kernel(std::size_t n, Child x1, Child x2, double* table) {
  const std::size_t site = global_thread() / site_threads;
  if (site >= n) return;
  store_pair<Aligned>(load_child<Aligned>(x1, site) * load_child<Aligned>(x2, site),
                      table + site * site_size + own_value());
}

}  // namespace ulpgate::phylo
