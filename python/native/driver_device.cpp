#include "driver_device.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include <ulpgate/core/error.hpp>
#ifdef ULPGATE_HAS_CUDA
#include <ulpgate/engine/gpu/cuda_sparse_memory.hpp>
#endif

namespace ulpgate {
namespace {

constexpr int out_of_memory = 2;

// Without cuda.h, each function's type is that of the arguments. A device's address is as wide as a pointer.
template <class... Values>
int try_driver(const char* name, Values... values) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error("no NVIDIA driver is installed");
  auto* function = reinterpret_cast<int (*)(Values...)>(dlsym(driver, name));
  if (function == nullptr) throw std::runtime_error(fmt::format("the NVIDIA driver has no {}", name));
  return function(values...);
}

void check(int status) {
  if (status == 0) return;
  const char* text = nullptr;
  try_driver("cuGetErrorString", status, &text);
  throw std::runtime_error(fmt::format("met a CUDA error: {}", text != nullptr ? text : "unknown"));
}

class DriverDevice final : public Device {
 public:
  explicit DriverDevice(int ordinal) {
    check(try_driver("cuInit", 0U));
    check(try_driver("cuDeviceGet", &device_, ordinal));
    check(try_driver("cuDevicePrimaryCtxRetain", &context_, device_));
    check(try_driver("cuCtxSetCurrent", context_));
  }

  std::string name() const override {
    std::array<char, 256> text{};
    int version = 0;
    check(try_driver("cuDeviceGetName", text.data(), static_cast<int>(text.size() - 1), device_));
    check(try_driver("cuDriverGetVersion", &version));
    return fmt::format("{}, driver for CUDA {}.{}", text.data(), version / 1000, version % 1000 / 10);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    std::byte* memory = nullptr;
    const int status = try_driver("cuMemAlloc_v2", &memory, bytes);
    if (status == out_of_memory)
      throw InputError(fmt::format("the GPU has no room for {} more bytes", bytes));
    check(status);
    check(try_driver("cuMemsetD8_v2", memory, std::uint8_t{0}, bytes));
    return {memory, [](std::byte* freed) { try_driver("cuMemFree_v2", freed); }};
  }

  std::shared_ptr<std::byte> reserve([[maybe_unused]] std::size_t bytes,
                                     [[maybe_unused]] std::span<const ByteRange> parts) override {
#ifdef ULPGATE_HAS_CUDA
    return reserve_on_gpu(bytes, parts);
#else
    return nullptr;
#endif
  }

  // A kernel may use any stream, so nothing may still be under way when it starts.
  void copy(void* destination, const void* source, std::size_t bytes) override {
    check(try_driver("cuMemcpy", destination, source, bytes));
    synchronize();
  }

  void* stream() override { return nullptr; }

  void synchronize() override {
    check(try_driver("cuCtxSetCurrent", context_));
    check(try_driver("cuCtxSynchronize"));
  }

  double seconds(const std::function<void()>&) override {
    throw InputError("a Python kernel cannot be timed");
  }

 private:
  int device_ = 0;
  void* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_driver_device(int ordinal) { return std::make_unique<DriverDevice>(ordinal); }

}  // namespace ulpgate
