// Adds to the driver's device what needs CUDA's runtime: the screen, and the checks that our code can run.
#include <ulpgate/engine/gpu/cuda_device.hpp>

#include <cuda_runtime.h>

#include <stdexcept>

#include <ulpgate/engine/gpu/driver_device.hpp>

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

Device& cuda_device() {
  static const std::unique_ptr<Device> device = [] {
    auto opened = open_driver_device(
        0, [](Device& own) { return why_gpu_cannot_load().empty() ? open_cuda_screen(own) : nullptr; });
    int devices = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess)
      throw std::runtime_error(cudaGetErrorString(status));
    return opened;
  }();
  return *device;
}

}  // namespace ulpgate
