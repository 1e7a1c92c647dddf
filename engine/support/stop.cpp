// Keeps the process's one deadline, and the flag that an interrupt sets.
#include <ulpgate/engine/support/stop.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <memory>

#include <ulpgate/core/long_work.hpp>

namespace ulpgate {
namespace {

std::atomic<bool> was_interrupted = false;
std::atomic<double> second_to_stop = HUGE_VAL;

double present_second() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void stop_after(double seconds) { second_to_stop = present_second() + seconds; }

void stop_on_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int) { was_interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

bool must_stop() { return was_interrupted || present_second() > second_to_stop; }

bool unless_stopped(const std::function<void()>& work) {
  struct Stopped : std::exception {};
  amid_long_work = [] {
    if (must_stop()) throw Stopped();
  };
  const auto clear = [](auto* hook) { *hook = nullptr; };
  const std::unique_ptr<void (*)(), decltype(clear)> at_the_end(&amid_long_work, clear);
  try {
    work();
    return true;
  } catch (const Stopped&) {
    return false;
  }
}

std::string reason_for_stop() {
  return was_interrupted ? "the run was interrupted" : "the run was stopped at its time limit";
}

}  // namespace ulpgate
