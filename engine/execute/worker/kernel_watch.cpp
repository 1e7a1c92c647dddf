// Marks a kernel's running time on the blackboard, and ends a forked child that comes back.
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <thread>

#include <ulpgate/engine/execute/blackboard.hpp>

namespace ulpgate {
namespace {

constexpr int milliseconds_for_a_child = 200;
// A kernel that starts lasting helpers on every call must not be slowed on every call.
constexpr int most_fruitless_waits = 5;

Blackboard* board = nullptr;
pid_t worker_id = 0;
std::atomic<bool> has_forked = false;
bool threw = false;

// A child that is on its way back must arrive during this call, or the next one would get the blame.
void wait_for_children() {
  static int fruitless_waits = 0;
  for (int waited = 0; fruitless_waits < most_fruitless_waits && waited < milliseconds_for_a_child;
       ++waited) {
    siginfo_t child{};
    if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0) return;
    if (child.si_pid != 0) {
      if (board->call.returned_twice != 0) waitpid(child.si_pid, nullptr, 0);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ++fruitless_waits;
}

}  // namespace

void KernelWatch::report_to(Blackboard& blackboard) {
  board = &blackboard;
  worker_id = getpid();
  const auto note_fork = [] { has_forked = true; };
  pthread_atfork(note_fork, nullptr, nullptr);
}

bool KernelWatch::kernel_threw() { return threw; }

KernelWatch::KernelWatch() {
  if (board != nullptr) ++board->ticks;
}

KernelWatch::~KernelWatch() {
  if (board == nullptr) return;
  if (has_forked && getpid() != worker_id) {
    board->call.returned_twice = 1;
    _exit(0);
  }
  ++board->ticks;
  threw = std::uncaught_exceptions() > 0;
  if (has_forked.exchange(false)) wait_for_children();
}

}  // namespace ulpgate
