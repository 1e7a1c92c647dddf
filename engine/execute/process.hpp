// Worker processes, which keep a kernel's crash or hang from the gate.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include <ulpgate/engine/execute/channel.hpp>

namespace ulpgate {

struct WorkerOptions {
  /// The seconds that one kernel call may take.
  double timeout = 10;
  /// What this program needs on its command line to reach `serve_if_worker`.
  std::vector<std::string> arguments;
};

/// How a request to a worker ended.
struct Ending {
  enum class Way { done, crashed, hung, stopped };
  Way way = Way::done;
  int signal = 0;
  std::string detail;
};

/// A worker, from the gate's side. It is of no more use after a request that did not end well.
class WorkerProcess {
 public:
  /// Starts this same program, unless the words of an interpreter are given.
  explicit WorkerProcess(const std::vector<std::string>& arguments,
                         const std::vector<std::string>& interpreter = {});
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  Channel& channel() { return *channel_; }
  /// Throws InputError if the worker did. The time-out is for one kernel call, or for opening.
  Ending request(Message message, double timeout);

 private:
  enum class Wait { reply, death, timeout, stop };
  Wait wait_for_reply(Message message, double timeout);
  Ending ending_by_death();
  int reap();

  std::unique_ptr<Channel> channel_;
  pid_t pid_ = 0;
};

/// Runs a task of the catalog in a fresh worker. The reply is valid if the ending is `done`.
Ending run_task(const WorkerOptions& options, const std::string& name, const std::string& request,
                std::string& reply);

}  // namespace ulpgate
