// Launches the likelihood kernels on a GPU, in their aligned form where the arrays allow it.
#include <algorithm>

#include <ulpgate/device/phylo/combine.cuh>
#include <ulpgate/device/phylo/reduce.cuh>
#include <ulpgate/device/phylo/repeats.cuh>

namespace ulpgate::phylo {
namespace {

__global__ void pmatrix_kernel(std::size_t n, Spectrum spectrum, const double* t, double* p) {
  const std::size_t i = global_thread();
  if (i < n * rates) transition_matrix(spectrum, i % rates, t[i / rates], p + i * states * states);
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Stream stream) : stream_(stream) {
    check_cuda(cudaMalloc(&parts_, 2 * most_reduction_blocks * sizeof(CompensatedSum)));
  }
  ~CudaKernels() override { cudaFree(parts_); }
  CudaKernels(const CudaKernels&) = delete;
  CudaKernels& operator=(const CudaKernels&) = delete;

  void pmatrix(std::size_t n, Spectrum spectrum, const double* t, double* p) const override {
    launch(pmatrix_kernel, blocks_for(n * rates, block_threads), block_threads, stream_, n, spectrum, t, p);
  }

  void partials(std::size_t n, const double* p_left, const double* p_right, Child left, Child right,
                Parent parent) const override {
    combine<false>(n, nullptr, p_left, p_right, left, right, parent);
  }

  void edge_likelihood(std::size_t n, const double* frequencies, const double* p, Child x1, Child x2,
                       Counting counting, const std::int32_t* weights, double* lnl) const override {
    if (counting == Counting::per_rate) {
      log_likelihood<true, true>(n, frequencies, p, x1, x2, weights, lnl);
    } else {
      log_likelihood<true, false>(n, frequencies, p, x1, x2, weights, lnl);
    }
  }

  void newview(std::size_t n, const double* ev, const double* left, const double* right, Child x1, Child x2,
               Parent x3) const override {
    combine<true>(n, ev, left, right, x1, x2, x3);
  }

  void evaluate(std::size_t n, const double* d, Child x1, Child x2, const std::int32_t* weights,
                double* lnl) const override {
    log_likelihood<false, false>(n, d, nullptr, x1, x2, weights, lnl);
  }

  void sum(std::size_t n, Child x1, Child x2, double* table) const override {
    const bool aligned = is_aligned(x1) && is_aligned(x2) && is_vector_aligned(table);
    launch(aligned ? product_kernel<true> : product_kernel<false>, blocks_for(n, sites_per_pass),
           block_threads, stream_, n, x1, x2, table);
  }

  void derivatives(std::size_t n, const double* lambda, const double* category_rates, const double* lz,
                   const double* table, const std::int32_t* weights,
                   double* first_and_second) const override {
    launch(is_vector_aligned(table) ? derivatives_kernel<true> : derivatives_kernel<false>,
           reduction_blocks(n), block_threads, stream_, n, lambda, category_rates, lz, table, weights,
           parts_);
    launch(add_parts_kernel, 2, block_threads, stream_, reduction_blocks(n), parts_, first_and_second);
  }

 private:
  static std::size_t reduction_blocks(std::size_t n) {
    return std::min(blocks_for(n, block_threads), most_reduction_blocks);
  }

  template <bool Eigen>
  void combine(std::size_t n, const double* ev, const double* left_matrices, const double* right_matrices,
               Child left, Child right, Parent parent) const {
    if (parent.counting == Counting::total)
      check_cuda(cudaMemsetAsync(parent.total, 0, sizeof(double), stream_));
    const bool aligned = is_aligned(left) && is_aligned(right) && is_vector_aligned(parent.vector);
    launch(aligned ? combine_kernel<true, Eigen> : combine_kernel<false, Eigen>,
           blocks_for(n, combine_block_sites), block_threads, stream_, n, ev, left_matrices, right_matrices,
           left, right, parent);
  }

  template <bool HasMatrix, bool PerRate>
  void log_likelihood(std::size_t n, const double* factors, const double* p, Child x1, Child x2,
                      const std::int32_t* weights, double* lnl) const {
    const bool aligned = is_aligned(x1) && is_aligned(x2);
    launch(aligned ? log_likelihood_kernel<true, HasMatrix, PerRate>
                   : log_likelihood_kernel<false, HasMatrix, PerRate>,
           reduction_blocks(n), block_threads, stream_, n, factors, p, x1, x2, weights, parts_);
    launch(add_parts_kernel, 1, block_threads, stream_, reduction_blocks(n), parts_, lnl);
  }

  Stream stream_;
  CompensatedSum* parts_ = nullptr;
};

class CudaRepeatKernels final : public RepeatKernels {
 public:
  explicit CudaRepeatKernels(Stream stream) : stream_(stream) {}

  void partials(std::size_t n, const double* p, RepeatedChild left, RepeatedChild right, double* parent,
                std::int32_t* parent_scale) const override {
    const bool aligned =
        is_vector_aligned(left.vector) && is_vector_aligned(right.vector) && is_vector_aligned(parent);
    launch(aligned ? repeats_kernel<true> : repeats_kernel<false>, blocks_for(n, combine_block_sites),
           block_threads, stream_, n, p, left, right, parent, parent_scale);
  }

 private:
  Stream stream_;
};

}  // namespace

std::unique_ptr<RepeatKernels> cuda_repeat_kernels(Stream stream) {
  return std::make_unique<CudaRepeatKernels>(stream);
}

std::unique_ptr<Kernels> cuda_kernels(Stream stream) { return std::make_unique<CudaKernels>(stream); }

}  // namespace ulpgate::phylo
