// Checked CUDA calls and launches, and a thread's place in its grid.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/core/portable.hpp>
#include <ulpgate/core/stream.hpp>

namespace ulpgate {

inline constexpr unsigned full_warp = 0xffffffffU;
inline constexpr unsigned warp_threads = 32;

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

/// Launches on the stream and checks the launch. An empty grid does nothing.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::size_t blocks, unsigned threads, Stream stream,
            std::type_identity_t<Parameters>... arguments) {
  if (blocks == 0) return;
  void* addresses[] = {&arguments..., nullptr};
  check_cuda(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(blocks)),
                              dim3(threads), addresses, 0, stream));
}

__device__ inline std::size_t global_thread() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Whether an array may be accessed 16 bytes at a time.
ULPGATE_PORTABLE bool is_vector_aligned(const void* array) {
  return reinterpret_cast<std::uintptr_t>(array) % 16 == 0;
}

}  // namespace ulpgate
