#pragma once

#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/outcome.hpp>

// A Python callable as a plug-in. The Python package describes it in a file, which --plugin names in a
// library's place, and its workers are the user's own interpreter.
namespace ulpgate {

/// What the user says of one of a formula's names, as a prototype would.
struct PythonArray {
  std::string name;
  /// Empty for the formula's own.
  std::string type;
  bool is_strided = false;
  bool is_fixed = false;
  double value = 0;
  ULPGATE_FIELDS(name, type, is_strided, is_fixed, value)
};

struct PythonSize {
  std::string name;
  std::size_t least = 0;
  std::size_t most = SizeSpec::unlimited;
  ULPGATE_FIELDS(name, least, most)
};

struct PythonKernel {
  /// Starts a worker, once the file's name is added to it.
  std::vector<std::string> command;
  /// The process that waits for the result.
  int client = 0;
  std::size_t most_workers = 1;
  /// The most distinct shapes in a sweep, or 0 for no limit.
  std::size_t most_shapes = 0;
  /// Every array that has an axis may have gaps.
  bool is_strided = false;
  /// For a `compute` statement that the formula lacks, or empty.
  std::string compute;
  std::vector<PythonArray> arrays;
  std::vector<PythonSize> sizes;
  ULPGATE_FIELDS(command, client, most_workers, most_shapes, is_strided, compute, arrays, sizes)
};

bool is_python_kernel(const std::string& library);
PythonKernel read_python_kernel(const std::string& file);

/// The words that start a worker: `program` with the arguments, unless they name a Python kernel.
std::vector<std::string> worker_command(const std::string& program,
                                        const std::vector<std::string>& arguments);

/// Puts a traceback, or what was wrong with a returned array, in the place of a bare status. A worker that
/// reports these lives on, since a new one may take seconds to import its framework.
void explain_python_status(const std::string& file, const CallNotes& notes, Outcome& outcome);

}  // namespace ulpgate
