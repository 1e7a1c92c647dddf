// The CPU's ceiling, compiled by Highway for each target.
#include <ulpgate/bench/workload.hpp>

#include <benchmark/benchmark.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/bench/ceiling.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <algorithm>

#include <ulpgate/device/common/prefetch.hpp>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// `sizes` are bytes an item. All arrays advance together, a few items at a time, as in a kernel.
void move_bytes(std::size_t n, std::span<std::uint8_t* const> arrays, std::span<const std::size_t> sizes,
                std::size_t inputs) {
  const hn::ScalableTag<std::uint8_t> tag;
  const std::size_t step = 1 + 511 / std::ranges::max(sizes);
  // Kernels that prefetch would otherwise beat their ceiling.
  const bool is_past_the_caches = n * std::ranges::max(sizes) > std::size_t{16} << 20U;
  auto seen = hn::Zero(tag);
  for (std::size_t first = 0; first + step <= n; first += step) {
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      const std::size_t lanes = hn::Lanes(tag);
      std::uint8_t* at = arrays[array] + first * sizes[array] / lanes * lanes;
      const std::uint8_t* end = arrays[array] + (first + step) * sizes[array] / lanes * lanes;
      for (const std::uint8_t* line = at; is_past_the_caches && line < end; line += cache_line)
        prefetch<cache_line>(line, 2048);
      if (array < inputs) {
#pragma GCC unroll 4
        for (; at < end; at += lanes) seen = hn::Xor(seen, hn::LoadU(tag, at));
      } else {
#pragma GCC unroll 4
        for (; at < end; at += lanes) hn::StoreU(seen, tag, at);
      }
    }
  }
  std::uint8_t kept[HWY_MAX_BYTES];
  hn::StoreU(seen, tag, kept);
  benchmark::DoNotOptimize(kept);
}

}  // namespace ulpgate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate {

HWY_EXPORT(move_bytes);

Kernel cpu_ceiling(const Operation& operation, const Sizes& call_sizes) {
  std::vector<std::size_t> sizes;
  for (const ArraySpec& array : operation.arrays)
    sizes.push_back(array.scope == Scope::item ? array.size(call_sizes) * size_of(array.element) : 0);
  return {[sizes, inputs = operation.arrays_of(Role::input).size()](const Arguments& in) {
    HWY_DYNAMIC_DISPATCH(move_bytes)
    (in.count(), {reinterpret_cast<std::uint8_t* const*>(in.arrays), sizes.size()}, sizes, inputs);
    return 0;
  }};
}

}  // namespace ulpgate
#endif
