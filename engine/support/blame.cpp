// Turns an exception or a fatal signal in a declaration's code into a message that names the operation.
#include <ulpgate/engine/support/blame.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <new>
#include <system_error>
#include <utility>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/shortage.hpp>

namespace ulpgate {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr int bad_input_status = 2;

// Not on the heap, which a crashing declaration may have damaged.
std::array<char, 512> notice{};
std::size_t notice_size = 0;

void handle(int crash_signal, struct sigaction* before) {
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    if (on_crash != nullptr) on_crash(signal);
    if (notice_size == 0) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    }
    [[maybe_unused]] const ssize_t ignored = write(STDERR_FILENO, notice.data(), notice_size);
    _exit(bad_input_status);
  };
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  sigaction(crash_signal, &action, before);
}

class CrashHandlers {
 public:
  explicit CrashHandlers(const std::string& operation) {
    const auto written = fmt::format_to_n(notice.data(), notice.size(),
                                          "ulpgate: operation {:.200}: its reference, domain or a region "
                                          "crashed; check that each stays within the "
                                          "declared shapes\n",
                                          operation);
    size_before_ = std::exchange(notice_size, written.size);
    for (std::size_t i = 0; i < crash_signals.size(); ++i) handle(crash_signals[i], &before_[i]);
  }
  ~CrashHandlers() {
    notice_size = size_before_;
    for (std::size_t i = 0; i < crash_signals.size(); ++i) sigaction(crash_signals[i], &before_[i], nullptr);
  }
  CrashHandlers(const CrashHandlers&) = delete;
  CrashHandlers& operator=(const CrashHandlers&) = delete;

 private:
  std::array<struct sigaction, crash_signals.size()> before_{};
  std::size_t size_before_ = 0;
};

}  // namespace

void refuse_index(std::size_t index, std::size_t size) {
  throw std::out_of_range(fmt::format(
      "its reference, domain or a region uses index {} of an array of length {}; an output with a value for "
      "each item of a whole array is declared as output(name, {{op.items()}})",
      index, size));
}

void catch_crashes() {
  for (const int crash_signal : crash_signals) handle(crash_signal, nullptr);
}

void blaming_declaration(const std::string& operation, const std::function<void()>& work) {
  const CrashHandlers handlers(operation);
  try {
    work();
  } catch (const std::exception& error) {
    if (has_outside_cause(error)) throw;
    throw InputError("operation " + operation, error.what());
  }
}

}  // namespace ulpgate
