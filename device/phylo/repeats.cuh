// partials over site repeats.
#pragma once

#include <ulpgate/device/phylo/combine.cuh>
#include <ulpgate/device/phylo/repeats.hpp>

namespace ulpgate::phylo {

template <bool Aligned>
__global__ void __launch_bounds__(block_threads)
    repeats_kernel(std::size_t n, const double* p, RepeatedChild left, RepeatedChild right, double* parent,
                   std::int32_t* parent_scale) {
  // Two threads share a rate.
  const unsigned group = 3U << (threadIdx.x % warp_threads & ~1U);
  const std::size_t rate = own_value() / states;
  double2 products[combine_passes];
  std::int32_t counts[combine_passes];
  ULPGATE_UNROLL
  for (unsigned pass = 0; pass < combine_passes; ++pass) {
    // Threads past the end repeat the last class, since the whole warp takes part in shuffles.
    const std::size_t i = site_of_pass(pass) < n ? site_of_pass(pass) : n - 1;
    const auto l = static_cast<std::size_t>(__ldg(left.entry_of + i));
    const auto r = static_cast<std::size_t>(__ldg(right.entry_of + i));
    products[pass] = load_pair<Aligned>(left.vector + l * site_size + own_value()) *
                     load_pair<Aligned>(right.vector + r * site_size + own_value());
    counts[pass] = __ldg(left.scale + l * rates + rate) + __ldg(right.scale + r * rates + rate);
  }
  const Rows branch(p);
  ULPGATE_UNROLL
  for (unsigned pass = 0; pass < combine_passes; ++pass) {
    double2 pair = branch(products[pass]);
    const std::int32_t times = rescale(pair, group);
    const std::size_t i = site_of_pass(pass);
    if (i >= n) continue;
    store_pair<Aligned>(pair, parent + i * site_size + own_value());
    if (threadIdx.x % 2 == 0) parent_scale[i * rates + rate] = counts[pass] + times;
  }
}

}  // namespace ulpgate::phylo
