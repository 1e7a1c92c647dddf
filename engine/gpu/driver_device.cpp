// Looks the driver's functions up by name, since linking to it would keep the program from starting where
// there is none. The few types and numbers that it restates from cuda.h are part of the driver's ABI.
#include <ulpgate/engine/gpu/driver_device.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <future>
#include <thread>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/request.hpp>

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

// Each function's type is that of the arguments. A device's address is as wide as a pointer.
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

// Keeps a stream from going on, until it is destroyed or its time is up.
class StreamHold {
 public:
  StreamHold(void* stream, double most_seconds)
      : deadline_(Clock::now() +
                  std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(most_seconds))) {
    // It runs in a thread of the driver's, which may come to it after this object has gone.
    void (*const wait)(Wait*) = [](Wait* given) {
      const std::unique_ptr<Wait> own(given);
      own->released.wait_until(own->deadline);
    };
    check(try_driver("cuLaunchHostFunc", stream, wait, new Wait{release_.get_future(), deadline_}));
  }

  bool has_expired() const { return Clock::now() >= deadline_; }

 private:
  using Clock = std::chrono::steady_clock;
  struct Wait {
    std::future<void> released;
    Clock::time_point deadline;
  };

  Clock::time_point deadline_;
  std::promise<void> release_;
};

class DriverDevice final : public Device {
 public:
  DriverDevice(int ordinal, ScreenOpener opener) : open_screen_(opener) {
    check(try_driver("cuInit", 0U));
    check(try_driver("cuDeviceGet", &device_, ordinal));
    check(try_driver("cuDevicePrimaryCtxRetain", &context_, device_));
    enter();
    // A blocking stream, so that work on the default one spoils only the runs that look for it.
    check(try_driver("cuStreamCreate", &usual_stream_, 0U));
    check(try_driver("cuStreamCreate", &busy_stream_, non_blocking));
    stream_ = usual_stream_;
    for (void** event : {&start_, &stop_}) check(try_driver("cuEventCreate", event, 0U));
  }

  std::string name() const override {
    std::array<char, 256> text{};
    int version = 0;
    check(try_driver("cuDeviceGetName", text.data(), static_cast<int>(text.size() - 1), device_));
    check(try_driver("cuDriverGetVersion", &version));
    return fmt::format("{}, driver for CUDA {}.{}", text.data(), version / 1000, version % 1000 / 10);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    enter();
    std::byte* memory = nullptr;
    // The driver refuses to allocate nothing.
    const int status = try_driver("cuMemAlloc_v2", &memory, std::max<std::size_t>(bytes, 1));
    if (status == out_of_memory)
      throw InputError(fmt::format("the GPU has no room for {} more bytes", bytes));
    check(status);
    check(try_driver("cuMemsetD8Async", memory, std::uint8_t{0}, bytes, stream_));
    return {memory, [](std::byte* freed) { try_driver("cuMemFree_v2", freed); }};
  }

  std::shared_ptr<std::byte[]> allocate_on_host(std::size_t bytes) override {
    enter();
    std::byte* memory = nullptr;
    check(try_driver("cuMemAllocHost_v2", &memory, bytes));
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
    if (bytes > 0) check(try_driver("cuMemcpyAsync", destination, source, bytes, stream_));
    check(try_driver("cuStreamSynchronize", stream_));
  }

  void* stream() override { return stream_; }

  void synchronize() override {
    enter();
    check(try_driver("cuCtxSynchronize"));
  }

  double seconds(const std::function<void()>& enqueue) override {
    enter();
    check(try_driver("cuEventRecord", start_, stream_));
    enqueue();
    check(try_driver("cuEventRecord", stop_, stream_));
    check(try_driver("cuEventSynchronize", stop_));
    float milliseconds = 0;
    check(try_driver("cuEventElapsedTime", &milliseconds, start_, stop_));
    return milliseconds / 1e3;
  }

  bool amid_traffic(const StreamTraffic& traffic, const std::function<void(void*)>& enqueue) override {
    synchronize();
    const auto enqueue_copies = [&](const std::vector<DeviceCopy>& copies) {
      for (const DeviceCopy& one : copies)
        check(try_driver("cuMemcpyAsync", one.destination, one.source, one.bytes, busy_stream_));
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
  void enter() const { check(try_driver("cuCtxSetCurrent", context_)); }

  ScreenOpener open_screen_;
  int device_ = 0;
  void* context_ = nullptr;
  void* usual_stream_ = nullptr;
  void* busy_stream_ = nullptr;
  /// One of those two.
  void* stream_ = nullptr;
  void* start_ = nullptr;
  void* stop_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_driver_device(int ordinal, ScreenOpener open_screen) {
  return std::make_unique<DriverDevice>(ordinal, open_screen);
}

}  // namespace ulpgate
