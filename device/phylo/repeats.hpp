// Site repeats (Kobert, Stamatakis and Flouri, Syst. Biol. 66, 2017): sites whose columns are equal within a
// subtree form a class, and the subtree's vector has one entry for each class.
#pragma once

#include <ulpgate/device/phylo/kernels.hpp>

namespace ulpgate::phylo {

/// A child's entries, each with a count for each rate, and the entry that each of the parent's classes takes.
struct RepeatedChild {
  const double* vector = nullptr;
  const std::int32_t* scale = nullptr;
  const std::int32_t* entry_of = nullptr;
};

class RepeatKernels {
 public:
  virtual ~RepeatKernels() = default;
  /// parent = p (left o right), rescaled, within 8 eps of each value. `p` is the branch above the parent, so
  /// a vector here is what the node passes up, and a class costs one matrix product instead of two.
  virtual void partials(std::size_t n, const double* p, RepeatedChild left, RepeatedChild right,
                        double* parent, std::int32_t* parent_scale) const = 0;
};

const RepeatKernels& simd_repeat_kernels(Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// On device pointers. Calls only enqueue work on `stream`.
std::unique_ptr<RepeatKernels> cuda_repeat_kernels(Stream stream);
#endif

}  // namespace ulpgate::phylo
