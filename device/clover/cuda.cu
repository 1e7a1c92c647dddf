// The clover kernels on a GPU, with one site a thread.
#include <ulpgate/core/launch.cuh>
#include <ulpgate/device/clover/storage.hpp>
#include <ulpgate/device/common/scalar_lanes.cuh>

namespace ulpgate::clover {
namespace {

#include <ulpgate/device/common/complex-inl.hpp>

#include <ulpgate/device/clover/site-inl.hpp>

#include <ulpgate/device/clover/invert-inl.hpp>

constexpr unsigned block_threads = 128;

// With the usual stride known to the compiler, every address is a base and a constant.
template <bool UsualStride, class Stored, class Void>
__device__ Cursor<Stored> own_site(BasicField<Void> field, Content content) {
  if constexpr (UsualStride) field.stride = fastest_gpu_stride;
  return cursor_at<Stored>(field, content, global_thread());
}

// Loads of two bytes keep too few in flight to fill the bus, so a warp first asks for its whole tile.
__device__ void prefetch_tile([[maybe_unused]] const Cursor<const std::int16_t>& clover) {
#ifdef __CUDA_ARCH__
  constexpr unsigned line_codes = 64;
  const unsigned lane = threadIdx.x % warp_threads;
  ULPGATE_UNROLL
  for (unsigned code = lane * line_codes; code < blocks * block_size * warp_threads;
       code += warp_threads * line_codes)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(clover.values - lane + code));
#endif
}

// With fewer blocks at once, each thread has the registers to load further ahead. 0 leaves it to the
// compiler.
template <class Stored>
constexpr unsigned blocks_at_once = is_coded<Stored> ? 4 : 0;

template <class Stored, bool Inverse, bool UsualStride>
__global__ void __launch_bounds__(block_threads, blocks_at_once<Stored>)
    twist_kernel(std::size_t n, Working<Stored> a, ConstField clover, ConstField inverse, ConstField psi,
                 Field out) {
  if (global_thread() >= n) return;
  if constexpr (UsualStride && is_coded<Stored>) {
    prefetch_tile(own_site<true, const Stored>(clover, Content::clover));
    if constexpr (Inverse) prefetch_tile(own_site<true, const Stored>(inverse, Content::clover));
  }
  twist_site<ScalarLanes<Working<Stored>>, Inverse>(
      a, own_site<UsualStride, const Stored>(clover, Content::clover),
      own_site<UsualStride, const Stored>(inverse, Content::clover),
      own_site<UsualStride, const Stored>(psi, Content::spinors),
      own_site<UsualStride, Stored>(out, Content::spinors), [] {});
}

template <class Real>
__global__ void __launch_bounds__(block_threads)
    invert_kernel(std::size_t n, Real a, ConstField clover, Field inverse, std::int32_t* status) {
  if (global_thread() >= n) return;
#pragma unroll 1
  for (std::size_t block = 0; block < blocks; ++block) {
    status[global_thread() * blocks + block] = static_cast<std::int32_t>(
        invert_block<ScalarLanes<Real>>(a, own_site<false, const Real>(clover, Content::clover),
                                        own_site<false, Real>(inverse, Content::clover), block));
  }
}

template <Content What, class From, class To>
__global__ void __launch_bounds__(block_threads)
    convert_kernel(std::size_t n, ConstField from, Field to, float norm) {
  if (global_thread() >= n) return;
  if constexpr (is_coded<From> == is_coded<To>) {
    copy_site(What, own_site<false, const From>(from, What), own_site<false, To>(to, What));
  } else {
    recode_site<ScalarLanes<float>, What>(own_site<false, const From>(from, What),
                                          own_site<false, To>(to, What), norm);
  }
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Stream stream) : stream_(stream) {}

  void twist(std::size_t n, double a, ConstField clover, ConstField psi, Field out) const override {
    launch_twist<false>(n, a, clover, clover, psi, out);
  }

  void twist_inverse(std::size_t n, double a, ConstField clover, ConstField inverse, ConstField psi,
                     Field out) const override {
    launch_twist<true>(n, a, clover, inverse, psi, out);
  }

  void invert(std::size_t n, double a, ConstField clover, Field inverse,
              std::int32_t* status) const override {
    with_floating_storage({clover, inverse}, [&](auto zero) {
      using Real = decltype(zero);
      launch(invert_kernel<Real>, blocks_for(n, block_threads), block_threads, stream_, n,
             static_cast<Real>(a), clover, inverse, status);
    });
  }

  void convert(std::size_t n, Content content, ConstField from, Field to,
               std::optional<float> norm) const override {
    with_storage({from}, [&](auto from_zero) {
      with_storage({to}, [&](auto to_zero) {
        using From = decltype(from_zero);
        using To = decltype(to_zero);
        launch(content == Content::spinors ? convert_kernel<Content::spinors, From, To>
                                           : convert_kernel<Content::clover, From, To>,
               blocks_for(n, block_threads), block_threads, stream_, n, from, to, norm.value_or(-1));
      });
    });
  }

 private:
  template <bool Inverse>
  void launch_twist(std::size_t n, double a, ConstField clover, ConstField inverse, ConstField psi,
                    Field out) const {
    const bool usual = clover.stride == fastest_gpu_stride && inverse.stride == clover.stride &&
                       psi.stride == clover.stride && out.stride == clover.stride;
    with_storage({clover, inverse, psi, out}, [&](auto zero) {
      using Stored = decltype(zero);
      launch(usual ? twist_kernel<Stored, Inverse, true> : twist_kernel<Stored, Inverse, false>,
             blocks_for(n, block_threads), block_threads, stream_, n, static_cast<Working<Stored>>(a), clover,
             inverse, psi, out);
    });
  }

  Stream stream_;
};

}  // namespace

std::unique_ptr<Kernels> cuda_kernels(Stream stream) { return std::make_unique<CudaKernels>(stream); }

}  // namespace ulpgate::clover
