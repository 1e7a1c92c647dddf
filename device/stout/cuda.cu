// The stout kernels on a GPU, with one item a thread.
#include <ulpgate/device/common/items.cuh>
#include <ulpgate/device/common/scalar_lanes.cuh>
#include <ulpgate/device/stout/kernels.hpp>

namespace ulpgate::stout {
namespace {

#include <ulpgate/device/common/complex-inl.hpp>
#include <ulpgate/device/stout/series-inl.hpp>
#include <ulpgate/device/stout/short_series-inl.hpp>
#include <ulpgate/device/stout/site-inl.hpp>

constexpr unsigned block_threads = 128;

template <class Real, bool Derivatives, class Items>
__device__ void finish(const Items& items, Real c0, Real c1, const Coefficients<Real>& out) {
  using L = ScalarLanes<Real>;
  store_coefficients<L, Derivatives>(c0, c1, out, [&](const Complex<L>(&triple)[3], Real* array) {
    Real values[6];
    flatten<L>(triple, values);
    items.store(values, array);
  });
}

template <class Real, bool Derivatives>
__global__ void __launch_bounds__(block_threads)
    coefficients_kernel(std::size_t n, const Real* c0, const Real* c1, Coefficients<Real> out) {
  const std::size_t item = global_thread() < n ? global_thread() : n - 1;
  finish<Real, Derivatives>(WarpItems<Real, 6, block_threads>(n), c0[item], c1[item], out);
}

template <class Real, bool Derivatives>
__global__ void __launch_bounds__(block_threads)
    from_matrices_kernel(std::size_t n, const Real* q, const Real* q2, Coefficients<Real> out) {
  const WarpItems<Real, 18, block_threads> items(n);
  Real own_q[18];
  Real own_q2[18];
  items.load(q, own_q);
  items.load(q2, own_q2);
  Real c0 = 0;
  Real c1 = 0;
  invariants<ScalarLanes<Real>>(own_q, own_q2, c0, c1);
  finish<Real, Derivatives>(items, c0, c1, out);
}

template <class Real>
__global__ void __launch_bounds__(block_threads) exp_kernel(std::size_t n, const Real* q, Real* u) {
  const WarpItems<Real, 18, block_threads> items(n);
  Real own_q[18];
  Real own_u[18];
  items.load(q, own_q);
  exponentiate<ScalarLanes<Real>>(own_q, own_u);
  items.store(own_u, u);
}

template <class Real>
class CudaKernels final : public Kernels<Real> {
 public:
  explicit CudaKernels(Stream stream) : stream_(stream) {}

  void coefficients(std::size_t n, const Real* c0, const Real* c1, Coefficients<Real> out) const override {
    launch(out.b1 != nullptr ? coefficients_kernel<Real, true> : coefficients_kernel<Real, false>,
           blocks_for(n, block_threads), block_threads, stream_, n, c0, c1, out);
  }

  void from_matrices(std::size_t n, const Real* q, const Real* q2, Coefficients<Real> out) const override {
    launch(out.b1 != nullptr ? from_matrices_kernel<Real, true> : from_matrices_kernel<Real, false>,
           blocks_for(n, block_threads), block_threads, stream_, n, q, q2, out);
  }

  void exp(std::size_t n, const Real* q, Real* u) const override {
    launch(exp_kernel<Real>, blocks_for(n, block_threads), block_threads, stream_, n, q, u);
  }

 private:
  Stream stream_;
};

}  // namespace

template <class Real>
std::unique_ptr<Kernels<Real>> cuda_kernels(Stream stream) {
  return std::make_unique<CudaKernels<Real>>(stream);
}

template std::unique_ptr<Kernels<double>> cuda_kernels(Stream);
template std::unique_ptr<Kernels<float>> cuda_kernels(Stream);

}  // namespace ulpgate::stout
