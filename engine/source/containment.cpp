// A process for each run would cost more than most runs do. So a signal jumps out, and the run ends with an
// error.
#include <ulpgate/engine/source/containment.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <vector>

#include <ulpgate/engine/support/blame.hpp>

namespace ulpgate::source {
namespace {

constexpr std::size_t stack_bytes = std::size_t{512} << 20U;
constexpr std::size_t guard_bytes = std::size_t{1} << 20U;
constexpr std::size_t signal_stack_bytes = std::size_t{128} << 10U;
constexpr long seconds_between_looks = 2;
constexpr int watch_signal = SIGVTALRM;
constexpr int was_left = -1;

class Container;
thread_local Container* running = nullptr;

class Container {
 public:
  Container()
      : stack_(mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
    if (stack_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(stack_, guard_bytes, PROT_NONE);
    const stack_t for_signals{signal_stack_.data(), 0, signal_stack_.size()};
    sigaltstack(&for_signals, &signal_stack_before_);
    catch_crashes();
    struct sigaction action {};
    action.sa_handler = [](int) {
      if (running != nullptr) running->look();
    };
    action.sa_flags = SA_RESTART | SA_NODEFER;
    sigaction(watch_signal, &action, nullptr);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = watch_signal;
    event._sigev_un._tid = gettid();
    const itimerspec period{{seconds_between_looks, 0}, {seconds_between_looks, 0}};
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_);
    timer_settime(timer_, 0, &period, nullptr);
    getcontext(&inside_);
    inside_.uc_stack = {stack_, 0, stack_bytes};
    makecontext(&inside_, serve, 0);
  }
  ~Container() {
    timer_delete(timer_);
    sigaltstack(&signal_stack_before_, nullptr);
    munmap(stack_, stack_bytes);
  }
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  // Returns the signal that has ended it.
  int run(const std::function<void()>& work, const std::uint64_t& progress) {
    work_ = &work;
    progress_ = &progress;
    has_been_seen_ = false;
    entering = this;
    swapcontext(&outside_, &inside_);
    return signal_;
  }

  [[noreturn]] void leave(int signal) {
    signal_ = signal;
    siglongjmp(start_, 1);
  }

 private:
  static void serve() {
    while (true) {
      entering->signal_ = 0;
      if (sigsetjmp(entering->start_, 0) == 0) {
        running = entering;
        on_crash = [](int signal) { running->leave(signal); };
        (*entering->work_)();
      }
      on_crash = nullptr;
      running = nullptr;
      swapcontext(&entering->inside_, &entering->outside_);
    }
  }

  void look() {
    if (has_been_seen_ && seen_ == *progress_) leave(watch_signal);
    has_been_seen_ = true;
    seen_ = *progress_;
  }

  static inline thread_local Container* entering = nullptr;

  void* stack_;
  std::vector<char> signal_stack_ = std::vector<char>(signal_stack_bytes);
  stack_t signal_stack_before_{};
  timer_t timer_{};
  ucontext_t outside_{};
  ucontext_t inside_{};
  sigjmp_buf start_{};
  const std::function<void()>* work_ = nullptr;
  const std::uint64_t* progress_ = nullptr;
  std::uint64_t seen_ = 0;
  bool has_been_seen_ = false;
  int signal_ = 0;
};

}  // namespace

std::string run_contained(const std::function<void()>& work, const std::uint64_t& progress) {
  thread_local Container container;
  const int signal = container.run(work, progress);
  if (signal == 0 || signal == was_left) return "";
  if (signal == watch_signal) return "hung, with no arithmetic for seconds,";
  return signal == SIGABRT ? "gave up, by exit, abort or a failed assert,"
                           : fmt::format("crashed ({})", strsignal(signal));
}

void leave_containment() { running->leave(was_left); }

}  // namespace ulpgate::source
