// The GPU's ceilings: a plain copy, and an empty launch.
#include <ulpgate/core/launch.cuh>

namespace ulpgate {
namespace {

__global__ void empty_kernel() {}

}  // namespace

void enqueue_device_copy(void* destination, const void* source, std::size_t bytes, void* stream) {
  check_cuda(
      cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDeviceToDevice, static_cast<Stream>(stream)));
}

void enqueue_empty_kernel(void* stream) { launch(empty_kernel, 1, 1, static_cast<Stream>(stream)); }

}  // namespace ulpgate
