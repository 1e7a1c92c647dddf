// Moves a warp's items between an item-first array and one item a thread. They pass through shared
// memory, so that global accesses are contiguous. Every thread of the warp must take part.
#pragma once

#include <ulpgate/core/launch.cuh>

namespace ulpgate {

template <class Real, std::size_t MostValues, unsigned BlockThreads>
class WarpItems {
 public:
  __device__ explicit WarpItems(std::size_t n) : first_(global_thread() - lane()) {
    __shared__ uint4 staging[BlockThreads * MostValues * sizeof(Real) / sizeof(uint4)];
    staging_ = reinterpret_cast<Real*>(staging) + (threadIdx.x - lane()) * MostValues;
    count_ = first_ >= n ? 0 : n - first_ < warp_threads ? static_cast<unsigned>(n - first_) : warp_threads;
  }

  /// Threads past the end get zeros.
  template <std::size_t Size>
  __device__ void load(const Real* items, Real (&own)[Size]) const {
    copy<Size>(items + first_ * Size, staging_);
    __syncwarp();
    ULPGATE_UNROLL
    for (std::size_t i = 0; i < Size; ++i) own[i] = lane() < count_ ? staging_[lane() * Size + i] : 0;
    __syncwarp();
  }

  template <std::size_t Size>
  __device__ void store(const Real (&own)[Size], Real* items) const {
    ULPGATE_UNROLL
    for (std::size_t i = 0; i < Size; ++i) staging_[lane() * Size + i] = own[i];
    __syncwarp();
    copy<Size>(staging_, items + first_ * Size);
    __syncwarp();
  }

 private:
  static __device__ unsigned lane() { return threadIdx.x % warp_threads; }

  template <std::size_t Size>
  __device__ void copy(const Real* from, Real* to) const {
    constexpr unsigned vectors = warp_threads * Size * sizeof(Real) / sizeof(uint4);
    if (count_ == warp_threads && is_vector_aligned(from) && is_vector_aligned(to)) {
      ULPGATE_UNROLL
      for (unsigned start = 0; start < vectors; start += warp_threads) {
        const unsigned i = start + lane();
        if (i < vectors) reinterpret_cast<uint4*>(to)[i] = reinterpret_cast<const uint4*>(from)[i];
      }
      return;
    }
    for (unsigned i = lane(); i < count_ * Size; i += warp_threads) to[i] = from[i];
  }

  std::size_t first_;
  Real* staging_;
  unsigned count_;
};

}  // namespace ulpgate
