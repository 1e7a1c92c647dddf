// Tells the gate that a kernel is running, so that the time-out applies. If the kernel forks and the child
// comes back from it too, the child ends here. Outside a worker it does nothing.
#pragma once

namespace ulpgate {

struct Blackboard;

class KernelWatch {
 public:
  KernelWatch();
  ~KernelWatch();
  KernelWatch(const KernelWatch&) = delete;
  KernelWatch& operator=(const KernelWatch&) = delete;

  /// Makes this process a worker.
  static void report_to(Blackboard& blackboard);
  /// Whether an exception has come out of a kernel, and not out of the worker's own code.
  static bool kernel_threw();
};

}  // namespace ulpgate
