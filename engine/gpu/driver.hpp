// Looks the driver's functions up by name, since linking to it would keep the program from starting where
// there is none. The few types and numbers that its users restate from cuda.h are part of the driver's ABI.
#pragma once

#include <dlfcn.h>

#include <chrono>
#include <future>
#include <stdexcept>
#include <string>

namespace ulpgate {

/// Each function's type is that of the arguments. A device's address is as wide as a pointer.
template <class... Values>
int try_driver(const char* name, Values... values) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error("no NVIDIA driver is installed");
  auto* function = reinterpret_cast<int (*)(Values...)>(dlsym(driver, name));
  if (function == nullptr) throw std::runtime_error(std::string("the NVIDIA driver has no ") + name);
  return function(values...);
}

inline void check_driver(int status) {
  if (status == 0) return;
  const char* text = nullptr;
  try_driver("cuGetErrorString", status, &text);
  throw std::runtime_error(std::string("met a CUDA error: ") + (text != nullptr ? text : "unknown"));
}

template <class... Values>
void call_driver(const char* name, Values... values) {
  check_driver(try_driver(name, values...));
}

/// Keeps a stream from going on, until it is destroyed or its time is up.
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
    call_driver("cuLaunchHostFunc", stream, wait, new Wait{release_.get_future(), deadline_});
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

}  // namespace ulpgate
