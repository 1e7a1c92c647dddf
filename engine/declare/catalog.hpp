// All that a program can judge. Each worker process builds the same one for itself.
#pragma once

#include <deque>

#include <ulpgate/core/spelling.hpp>
#include <ulpgate/engine/declare/make_kernel.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

struct Catalog {
  /// Work that calls kernels many times, such as a whole tree, and so runs inside a worker.
  using Task = std::function<std::string(const Catalog&, const std::string& request)>;

  /// Checks the declaration.
  void add(Operation operation);
  /// Gives an operation a kernel, and makes the backend if it is new. Throws InputError if the kernel's
  /// parameters do not fit, if the backend has one already, or if the name is another declaration's.
  void add(const std::string& backend_name, const Operation& operation, Kernel kernel);
  /// Finds or makes a backend.
  Backend& backend(const std::string& name);

  const Backend* find_backend(const std::string& name) const;
  /// Throws InputError, with the nearest names, if there is none.
  const Operation& operation(const std::string& name, Format format) const;
  /// The operations that the filters name: families, operations, or operations with "/format".
  /// No filter selects all, and one that matches nothing throws InputError.
  std::vector<const Operation*> select(const std::vector<std::string>& filters) const;

  std::deque<Operation> operations;
  std::deque<Backend> backends;
  std::map<std::string, Task> tasks;
  /// The operations and families that are declared only when they are asked for.
  std::vector<std::string> names_on_demand;
  /// Opens the GPU, or throws with the reason.
  std::function<Device&()> device = []() -> Device& {
    throw std::runtime_error("this program was built without GPU support");
  };
};

bool matches(const Operation& operation, std::string_view filter);

/// Names the first part in which two declarations differ, such as "budget", or gives nothing. Functions
/// cannot be compared, so unless one is a copy of the other, both are also tried on a few cases of each
/// region.
std::string first_difference(const Operation& a, const Operation& b);

}  // namespace ulpgate
