#include <ulpgate/engine/gpu/cuda_probe.hpp>

#include <cuda_runtime.h>

namespace ulpgate {
namespace {

// Compiled for the same architectures as every other kernel.
__global__ void probe() {}

}  // namespace

std::string why_gpu_cannot_load() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe));
  if (status == cudaSuccess) return "";
  return std::string("this GPU cannot load the kernels (") + cudaGetErrorString(status) +
         "); build with CMAKE_CUDA_ARCHITECTURES=native";
}

}  // namespace ulpgate
