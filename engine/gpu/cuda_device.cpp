#include <ulpgate/engine/gpu/cuda_device.hpp>

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <stdexcept>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/gpu/cuda_probe.hpp>
#include <ulpgate/engine/gpu/cuda_screen.hpp>
#include <ulpgate/engine/gpu/cuda_sparse_memory.hpp>

namespace ulpgate {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(fmt::format("met a CUDA error: {}", cudaGetErrorString(status)));
}

class CudaDevice final : public Device {
 public:
  CudaDevice() {
    check(cudaDriverGetVersion(&driver_));
    if (driver_ == 0) throw std::runtime_error("no NVIDIA driver is installed");
    int devices = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
      throw std::runtime_error(cudaGetErrorString(status));
    }
    // A blocking stream, so that a plug-in may use the default one.
    check(cudaStreamCreate(&stream_));
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }

  std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    return fmt::format("{}, driver for CUDA {}.{}", properties.name, driver_ / 1000, driver_ % 1000 / 10);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation)
      throw InputError(fmt::format("the GPU has no room for {} more bytes", bytes));
    check(status);
    check(cudaMemsetAsync(memory, 0, bytes, stream_));
    return {static_cast<std::byte*>(memory), cudaFree};
  }

  std::shared_ptr<std::byte> reserve(std::size_t bytes, std::span<const ByteRange> parts) override {
    return reserve_on_gpu(bytes, parts);
  }

  std::shared_ptr<BulkScreen> open_screen() override {
    return why_gpu_cannot_load().empty() ? open_cuda_screen(*this) : nullptr;
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    check(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream_));
    check(cudaStreamSynchronize(stream_));
  }

  void* stream() override { return stream_; }
  void synchronize() override { check(cudaDeviceSynchronize()); }

  double seconds(const std::function<void()>& enqueue) override {
    check(cudaEventRecord(start_, stream_));
    enqueue();
    check(cudaEventRecord(stop_, stream_));
    check(cudaEventSynchronize(stop_));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

 private:
  int driver_ = 0;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace

Device& cuda_device() {
  static CudaDevice device;
  return device;
}

}  // namespace ulpgate
