// Reads CUPTI's activity records. A pair of events would add microseconds to a short kernel, and see only one
// stream. The fields that are read here have kept their places through all versions of the records.
#include <ulpgate/bench/gpu_trace.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace ulpgate {
namespace {

enum class ActivityKind { copy = 1, fill = 2, kernel = 10, copy_between_gpus = 22 };

struct ActivityRecord {
  ActivityKind kind;
  std::array<std::uint32_t, 3> before_the_times;
  std::uint64_t start;
  std::uint64_t end;
  std::array<std::uint64_t, 9> before_the_name;
  /// Only a kernel's record is this long.
  const char* name;
};

using RecordBuffer = std::array<std::uint64_t, std::size_t{1} << 15U>;

// CUPTI also delivers from a thread of its own.
std::mutex delivery;
std::vector<GpuActivity> delivered;

// A framework's own copy comes first, since two cannot trace one process.
void* open_cupti() {
  for (const int flags : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
      if (void* library = dlopen(name, flags)) return library;
    }
  }
  const char* toolkit = std::getenv("CUDA_HOME");
  for (const char* folder : {"lib64", "extras/CUPTI/lib64"}) {
    const std::string file =
        fmt::format("{}/{}/libcupti.so", toolkit != nullptr ? toolkit : "/usr/local/cuda", folder);
    if (void* library = dlopen(file.c_str(), RTLD_NOW)) return library;
  }
  throw std::runtime_error(
      "it needs CUPTI, which comes with CUDA's toolkit and with PyTorch; set CUDA_HOME, or add the folder of "
      "libcupti.so to LD_LIBRARY_PATH");
}

template <class... Values>
int try_cupti(const char* name, Values... values) {
  static void* const cupti = open_cupti();
  return reinterpret_cast<int (*)(Values...)>(dlsym(cupti, name))(values...);
}

void check_cupti(int status) {
  if (status == 0) return;
  const char* text = "an unknown error";
  try_cupti("cuptiGetResultString", status, &text);
  throw std::runtime_error(fmt::format("CUPTI answered with {}", text));
}

void lend_buffer(RecordBuffer** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = std::make_unique_for_overwrite<RecordBuffer>().release();
  *bytes = sizeof(RecordBuffer);
  *most_records = 0;
}

void read_buffer(void* /*context*/, std::uint32_t /*stream*/, RecordBuffer* buffer, std::size_t /*bytes*/,
                 std::size_t used) {
  const std::unique_ptr<RecordBuffer> own(buffer);
  const std::scoped_lock lock(delivery);
  for (const ActivityRecord* record = nullptr;
       try_cupti("cuptiActivityGetNextRecord", buffer, used, &record) == 0;)
    delivered.push_back(
        {record->start, record->end, record->kind == ActivityKind::kernel ? record->name : ""});
}

}  // namespace

const std::string& why_no_gpu_trace() {
  static const std::string obstacle = []() -> std::string {
    using enum ActivityKind;
    try {
      check_cupti(try_cupti("cuptiActivityRegisterCallbacks", &lend_buffer, &read_buffer));
      for (const ActivityKind kind : {copy, fill, kernel, copy_between_gpus})
        check_cupti(try_cupti("cuptiActivityEnable", kind));
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }();
  return obstacle;
}

std::vector<GpuActivity> take_gpu_activities() {
  constexpr unsigned also_unfilled_buffers = 1;
  check_cupti(try_cupti("cuptiActivityFlushAll", also_unfilled_buffers));
  const std::scoped_lock lock(delivery);
  std::ranges::sort(delivered, {}, &GpuActivity::start);
  return std::exchange(delivered, {});
}

}  // namespace ulpgate
