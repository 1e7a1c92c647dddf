// The CPU's ceiling and its arithmetic peak, compiled by Highway for each target.
#include <ulpgate/bench/workload.hpp>

#include <benchmark/benchmark.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/bench/ceiling.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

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

// Twelve chains cover the latency of two pipes, and still fit sixteen registers. Scalable vectors cannot be
// kept in an array, so each is an argument.
template <class Vector, class... Chains>
HWY_INLINE Vector run_chains(std::size_t rounds, Vector factor, Chains... chains) {
  for (std::size_t round = 0; round < rounds; ++round) ((chains = hn::MulAdd(chains, factor, factor)), ...);
  ((factor = hn::Add(factor, chains)), ...);
  return factor;
}

template <class Real, std::size_t... chain>
void multiply_and_add(double flops, std::index_sequence<chain...> /*chains*/) {
  const hn::ScalableTag<Real> tag;
  Real half = 0.5;
  benchmark::DoNotOptimize(half);
  const auto rounds =
      static_cast<std::size_t>(std::ceil(flops / static_cast<double>(2 * sizeof...(chain) * hn::Lanes(tag))));
  Real kept = hn::GetLane(run_chains(rounds, hn::Set(tag, half), hn::Set(tag, half + Real{chain})...));
  benchmark::DoNotOptimize(kept);
}

void spend_flops(double flops, bool in_double) {
  constexpr std::make_index_sequence<12> chains;
  in_double ? multiply_and_add<double>(flops, chains) : multiply_and_add<float>(flops, chains);
}

}  // namespace ulpgate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate {

HWY_EXPORT(move_bytes);
HWY_EXPORT(spend_flops);

Kernel cpu_ceiling(const Operation& operation, const Sizes& call_sizes) {
  static constexpr std::size_t page = 4096;
  std::vector<std::size_t> of_an_item;
  std::vector<std::size_t> shared_pages;
  for (const ArraySpec& array : operation.arrays) {
    const std::size_t bytes = array.size(call_sizes) * size_of(array.element);
    of_an_item.push_back(array.has_items ? bytes : 0);
    shared_pages.push_back(array.has_items ? 0 : bytes / page);
  }
  return {[=, inputs = operation.arrays_of(Role::input).size()](const Arguments& in) {
    const auto move = HWY_DYNAMIC_DISPATCH(move_bytes);
    const std::span arrays(reinterpret_cast<std::uint8_t* const*>(in.arrays), of_an_item.size());
    if (std::ranges::max(of_an_item) > 0) move(in.count(), arrays, of_an_item, inputs);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (shared_pages[i] > 0)
        move(shared_pages[i], arrays.subspan(i, 1), std::array<std::size_t, 1>{page}, i < inputs ? 1 : 0);
    }
    return 0;
  }};
}

void spend_at_cpu_peak(double flops, Format format) {
  HWY_DYNAMIC_DISPATCH(spend_flops)(flops, format == Format::f64);
}

}  // namespace ulpgate
#endif
