// Counts the processor time of the gate's own threads, to which neither a kernel nor a busy machine adds.
#include <ulpgate/engine/run/pace.hpp>

#include <cmath>
#include <ctime>

namespace ulpgate {
namespace {

constexpr std::array<double, 3> seconds_of_each_effort{14, 80, 1200};
// Cheaper calls are always made, since they reach the regions.
constexpr double least_dear_price = 0x1p15;
constexpr double calls_that_must_fit = 8;
constexpr double weight_of_earlier_calls = 0.9;

double seconds_of_this_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

Pace::Pace(const Operation& operation, Effort effort)
    : seconds_left_(operation.work_of_part || operation.runs_reference_whole
                        ? seconds_of_each_effort.at(static_cast<std::size_t>(effort))
                        : HUGE_VAL) {}

bool Pace::attempt(double price, const std::function<void()>& work) {
  const bool is_dear = price >= least_dear_price;
  if (const std::scoped_lock lock(mutex_);
      is_dear && price_ > 0 && calls_that_must_fit * price * seconds_ / price_ > seconds_left_)
    return false;
  const double start = seconds_of_this_thread();
  work();
  const double seconds = seconds_of_this_thread() - start;
  const std::scoped_lock lock(mutex_);
  seconds_left_ -= seconds;
  if (is_dear) {
    price_ = weight_of_earlier_calls * price_ + price;
    seconds_ = weight_of_earlier_calls * seconds_ + seconds;
  }
  return true;
}

}  // namespace ulpgate
