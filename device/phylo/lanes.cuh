// Eight threads share a site, two values each, so that a warp's accesses are contiguous and 16 bytes wide.
#pragma once

#include <ulpgate/core/launch.cuh>
#include <ulpgate/device/phylo/site.hpp>

namespace ulpgate::phylo {

inline constexpr unsigned site_threads = 8;
inline constexpr unsigned block_threads = 256;
inline constexpr unsigned sites_per_pass = block_threads / site_threads;

/// The first of this thread's two values within a site.
__device__ inline std::size_t own_value() { return std::size_t{threadIdx.x} % site_threads * 2; }

__device__ inline double2 operator*(double2 a, double2 b) { return {a.x * b.x, a.y * b.y}; }

template <bool Aligned>
__device__ double2 load_pair(const double* values) {
  if constexpr (Aligned) return __ldg(reinterpret_cast<const double2*>(values));
  return {__ldg(values), __ldg(values + 1)};
}

template <bool Aligned>
__device__ void store_pair(double2 pair, double* values) {
  if constexpr (Aligned) {
    *reinterpret_cast<double2*>(values) = pair;
  } else {
    values[0] = pair.x;
    values[1] = pair.y;
  }
}

template <bool Aligned>
__device__ double2 load_child(const Child& child, std::size_t site) {
  return load_pair<Aligned>(child.tips != nullptr
                                ? child.tips + child.codes[site] % tip_codes * states + own_value() % states
                                : child.vector + site * site_size + own_value());
}

inline bool is_aligned(const Child& child) {
  return is_vector_aligned(child.vector) && is_vector_aligned(child.tips);
}

/// This thread's two rows of its rate's matrix. All threads of a warp must apply it together.
class Rows {
 public:
  __device__ explicit Rows(const double* matrices, std::size_t rate_step = states * states,
                           std::size_t row_step = states, std::size_t column_step = 1) {
    const std::size_t first = own_value() % states;
    ULPGATE_UNROLL
    for (std::size_t k = 0; k < states; ++k) {
      const double* entry =
          matrices + own_value() / states * rate_step + first * row_step + (first ^ k) * column_step;
      columns_[k] = {__ldg(entry), __ldg(entry + row_step)};
    }
  }

  __device__ double2 operator()(double2 own) const {
    const double x[states] = {own.x, own.y, __shfl_xor_sync(full_warp, own.x, 1),
                              __shfl_xor_sync(full_warp, own.y, 1)};
    double2 y{columns_[0].x * x[0], columns_[0].y * x[0]};
    ULPGATE_UNROLL
    for (std::size_t k = 1; k < states; ++k)
      y = {fma(columns_[k].x, x[k], y.x), fma(columns_[k].y, x[k], y.y)};
    return y;
  }

 private:
  double2 columns_[states];
};

/// Sums over the threads of a site, starting from groups of `first` that already agree.
__device__ inline double sum_over_site(double value, unsigned first = 1) {
  ULPGATE_UNROLL
  for (unsigned step = first; step < site_threads; step *= 2)
    value += __shfl_xor_sync(full_warp, value, static_cast<int>(step));
  return value;
}

}  // namespace ulpgate::phylo
