// Starts a worker, waits for its replies, and tells a crash from a hang.
#include <ulpgate/engine/execute/process.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include <ulpgate/engine/execute/cpp_runtime.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

constexpr int poll_milliseconds = 20;
constexpr int milliseconds_to_tear_down = 3000;
// What a worker does between the kernels of one call takes far less than this.
constexpr double seconds_between_kernels = 30;

bool readable(int socket, int milliseconds) {
  pollfd link{socket, POLLIN, 0};
  return poll(&link, 1, milliseconds) > 0;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> worker_environment(int socket, int memory) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("GTEST_")) variables.emplace_back(*variable);
  }
  if (const std::string runtime = newer_cpp_runtime(); !runtime.empty()) {
    const char* preloaded = std::getenv("LD_PRELOAD");
    std::erase_if(variables, [](const std::string& variable) { return variable.starts_with("LD_PRELOAD="); });
    variables.push_back(fmt::format("LD_PRELOAD={}:{}", preloaded != nullptr ? preloaded : "", runtime));
  }
  // Idle OpenMP threads would spin on cores that other workers need. The user's own setting comes first.
  variables.insert(variables.end(),
                   {"OMP_WAIT_POLICY=passive", fmt::format("{}={},{}", worker_variable, socket, memory)});
  return variables;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& arguments,
                             const std::vector<std::string>& interpreter) {
  std::array<int, 2> sockets{};
  check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()), "cannot start a worker");
  const int memory = check_system(memfd_create("ulpgate", MFD_CLOEXEC), "cannot start a worker");
  channel_ = std::make_unique<Channel>(sockets[0], memory);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Onto itself, which keeps it open in this one child.
  for (const int descriptor : {sockets[1], memory})
    posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // In a group of its own, whatever a kernel starts can be ended with it, and no kernel can signal the
  // gate's.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::string> words = interpreter.empty() ? std::vector{program} : interpreter;
  words.insert(words.end(), arguments.begin(), arguments.end());
  // Under an emulator such as qemu-user, the workers need it too.
  if (const char* launcher = std::getenv("ULPGATE_WORKER_LAUNCHER")) words.insert(words.begin(), launcher);
  std::vector<std::string> environment = worker_environment(sockets[1], memory);
  const int error = posix_spawnp(&pid_, words[0].c_str(), &actions, &attributes, c_strings(words).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(sockets[1]);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a worker");
}

WorkerProcess::~WorkerProcess() {
  if (pid_ == 0) return;
  // The worker sees the end of its input, tears its plug-in down and exits.
  shutdown(channel_->socket(), SHUT_WR);
  readable(channel_->socket(), milliseconds_to_tear_down);
  reap();
}

int WorkerProcess::reap() {
  // A kernel may have left the group.
  for (const pid_t target : {-pid_, pid_}) kill(target, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  return status;
}

// Counts polls, not the clock, so that a suspended job does not wake up to a hang.
WorkerProcess::Wait WorkerProcess::wait_for_reply(Message message, double timeout) {
  std::uint64_t last_ticks = 0;
  double stalled = 0;
  // The calls after a stop are those that save the findings.
  const bool may_stop = message == Message::call && !must_stop();
  while (!readable(channel_->socket(), poll_milliseconds)) {
    // A process that the kernel started may hold the socket open after the worker has died.
    siginfo_t child{};
    if (waitid(P_PID, static_cast<id_t>(pid_), &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid != 0)
      return readable(channel_->socket(), 0) ? Wait::reply : Wait::death;
    const std::uint64_t ticks = channel_->blackboard().ticks;
    stalled = ticks == last_ticks ? stalled + poll_milliseconds / 1e3 : 0;
    last_ticks = ticks;
    if (may_stop && must_stop()) return Wait::stop;
    const bool is_timed = ticks % 2 == 1 || message == Message::open;
    if (is_timed ? stalled > timeout
                 : message == Message::call && stalled > timeout + seconds_between_kernels)
      return Wait::timeout;
  }
  return Wait::reply;
}

Ending WorkerProcess::ending_by_death() {
  const int status = reap();
  if (WIFEXITED(status)) {
    return {Ending::Way::crashed, 0, fmt::format("ended its process with status {}", WEXITSTATUS(status))};
  }
  const int signal = WTERMSIG(status);
  return {Ending::Way::crashed, signal,
          fmt::format("died of signal {} ({}){}", signal, strsignal(signal),
                      signal == SIGKILL ? ", which the system also sends when it runs out of memory" : "")};
}

Ending WorkerProcess::request(Message message, double timeout) {
  channel_->send(message);
  const Wait wait = wait_for_reply(message, timeout);
  if (wait == Wait::stop) {
    reap();
    return {Ending::Way::stopped};
  }
  if (wait == Wait::timeout) {
    reap();
    return {Ending::Way::hung, 0, fmt::format("did not return within {:g} s", timeout)};
  }
  const std::optional<Message> reply = wait == Wait::reply ? channel_->receive() : std::nullopt;
  if (reply == Message::done) return {};
  if (reply == Message::bad_input) throw InputError(channel_->text());
  if (reply != Message::failed) return ending_by_death();
  reap();
  return {Ending::Way::crashed, 0, channel_->text()};
}

Ending run_task(const WorkerOptions& options, const std::string& name, const std::string& request,
                std::string& reply) {
  WorkerProcess worker(options.arguments);
  worker.channel().set_text(to_message(TaskRequest{name, request}));
  Ending ending = worker.request(Message::task, options.timeout);
  if (ending.way == Ending::Way::done) reply = worker.channel().text();
  return ending;
}

}  // namespace ulpgate
