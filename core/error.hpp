// The error for bad usage or bad input. Its message names the cause, and the program exits 2.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace ulpgate {

class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const std::string& file, const std::string& cause) : std::runtime_error(file + ": " + cause) {}
  InputError(const std::string& file, std::size_t line, const std::string& cause)
      : InputError(file + ":" + std::to_string(line), cause) {}
};

}  // namespace ulpgate
