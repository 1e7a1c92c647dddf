// Memory, copies and streams on a GPU, through NVIDIA's driver.
#include <ulpgate/engine/gpu/driver_device.hpp>

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <thread>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/gpu/driver.hpp>

namespace ulpgate {
namespace {

constexpr int out_of_memory = 2;
constexpr int not_ready = 600;
constexpr unsigned non_blocking = 1;

struct CUmemLocation {
  /// On a device.
  int type = 1;
  int id = 0;
};

struct CUmemAllocationProp {
  /// Pinned.
  int type = 1;
  int handle_types = 0;
  CUmemLocation location;
  std::array<std::uint64_t, 2> unused{};
};

struct CUmemAccessDesc {
  CUmemLocation location;
  /// To read and to write.
  int flags = 3;
};

// Address space with memory behind only some of its pages. Any touch of the others is an illegal access.
class SparseMemory {
 public:
  explicit SparseMemory(int device) : properties_{.location = {.id = device}} {}
  ~SparseMemory() {
    for (const ByteRange& part : mapped_) try_driver("cuMemUnmap", base_ + part.offset, part.bytes);
    if (base_ != nullptr) try_driver("cuMemAddressFree", base_, bytes_);
  }
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  bool reserve(std::size_t bytes) {
    if (try_driver("cuMemGetAllocationGranularity", &page_, &properties_, 0) != 0) return false;
    bytes_ = round_up(bytes, page_);
    return try_driver("cuMemAddressReserve", &base_, bytes_, 0UL, 0UL, 0UL) == 0;
  }

  bool map(ByteRange part) {
    const std::size_t mapped_end = mapped_.empty() ? 0 : mapped_.back().offset + mapped_.back().bytes;
    const std::size_t first = std::max(part.offset / page_ * page_, mapped_end);
    const std::size_t end = round_up(part.offset + part.bytes, page_);
    if (first >= end) return true;
    std::uint64_t memory = 0;
    if (try_driver("cuMemCreate", &memory, end - first, &properties_, 0UL) != 0) return false;
    const bool is_mapped = try_driver("cuMemMap", base_ + first, end - first, 0UL, memory, 0UL) == 0;
    // The mapping keeps it from here on.
    try_driver("cuMemRelease", memory);
    if (!is_mapped) return false;
    mapped_.push_back({first, end - first});
    const CUmemAccessDesc access{properties_.location};
    return try_driver("cuMemSetAccess", base_ + first, end - first, &access, 1UL) == 0;
  }

  std::byte* base() const { return base_; }

 private:
  CUmemAllocationProp properties_;
  std::size_t page_ = 1;
  std::byte* base_ = nullptr;
  std::size_t bytes_ = 0;
  std::vector<ByteRange> mapped_;
};

class DriverDevice final : public Device {
 public:
  DriverDevice(int ordinal, ScreenOpener opener) : open_screen_(opener) {
    call_driver("cuInit", 0U);
    call_driver("cuDeviceGet", &device_, ordinal);
    call_driver("cuDevicePrimaryCtxRetain", &context_, device_);
    enter();
    // A blocking stream, so that work on the default one spoils only the runs that look for it.
    call_driver("cuStreamCreate", &usual_stream_, 0U);
    call_driver("cuStreamCreate", &busy_stream_, non_blocking);
    stream_ = usual_stream_;
  }

  std::string name() const override {
    std::array<char, 256> text{};
    int version = 0;
    call_driver("cuDeviceGetName", text.data(), static_cast<int>(text.size() - 1), device_);
    call_driver("cuDriverGetVersion", &version);
    return fmt::format("{}, driver for CUDA {}.{}", text.data(), version / 1000, version % 1000 / 10);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    enter();
    std::byte* memory = nullptr;
    // The driver refuses to allocate nothing.
    const int status = try_driver("cuMemAlloc_v2", &memory, std::max<std::size_t>(bytes, 1));
    if (status == out_of_memory)
      throw InputError(fmt::format("the GPU has no room for {} more bytes", bytes));
    check_driver(status);
    call_driver("cuMemsetD8Async", memory, std::uint8_t{0}, bytes, stream_);
    return {memory, [](std::byte* freed) { try_driver("cuMemFree_v2", freed); }};
  }

  std::shared_ptr<std::byte[]> allocate_on_host(std::size_t bytes) override {
    enter();
    std::byte* memory = nullptr;
    call_driver("cuMemAllocHost_v2", &memory, bytes);
    return {memory, [](std::byte* freed) { try_driver("cuMemFreeHost", freed); }};
  }

  std::shared_ptr<std::byte> reserve(std::size_t bytes, std::span<const ByteRange> parts) override {
    enter();
    const auto memory = std::make_shared<SparseMemory>(device_);
    if (!memory->reserve(bytes) ||
        !std::ranges::all_of(parts, [&](ByteRange part) { return memory->map(part); }))
      return nullptr;
    return {memory, memory->base()};
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    enter();
    if (bytes > 0) call_driver("cuMemcpyAsync", destination, source, bytes, stream_);
    call_driver("cuStreamSynchronize", stream_);
  }

  void* stream() override { return stream_; }

  void synchronize() override {
    enter();
    call_driver("cuCtxSynchronize");
  }

  bool amid_traffic(const StreamTraffic& traffic, const std::function<void(void*)>& enqueue) override {
    synchronize();
    const auto enqueue_copies = [&](const std::vector<DeviceCopy>& copies) {
      for (const DeviceCopy& one : copies)
        call_driver("cuMemcpyAsync", one.destination, one.source, one.bytes, busy_stream_);
    };
    const StreamHold hold(busy_stream_, traffic.most_delay);
    enqueue_copies(traffic.writes);
    // A kernel that copies through this device must do so behind the writer too.
    stream_ = busy_stream_;
    const auto go_back = [](DriverDevice* device) { device->stream_ = device->usual_stream_; };
    const std::unique_ptr<DriverDevice, decltype(go_back)> at_the_end(this, go_back);
    enqueue(busy_stream_);
    enter();
    enqueue_copies(traffic.reads);
    // Of all other streams, only the default one can be asked whether it has finished.
    while (!hold.has_expired() && try_driver("cuStreamQuery", static_cast<void*>(nullptr)) == not_ready)
      std::this_thread::yield();
    if (hold.has_expired()) return true;
    // A sleep would last far longer than most head starts.
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < std::chrono::duration<double>(traffic.head_start))
      std::this_thread::yield();
    return false;
  }

  std::shared_ptr<BulkScreen> open_screen() override {
    return open_screen_ != nullptr ? open_screen_(*this) : nullptr;
  }

 private:
  // Each thread has a context of its own, and a kernel may have changed it.
  void enter() const { call_driver("cuCtxSetCurrent", context_); }

  ScreenOpener open_screen_;
  int device_ = 0;
  void* context_ = nullptr;
  void* usual_stream_ = nullptr;
  void* busy_stream_ = nullptr;
  /// One of those two.
  void* stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_driver_device(int ordinal, ScreenOpener open_screen) {
  return std::make_unique<DriverDevice>(ordinal, open_screen);
}

}  // namespace ulpgate
