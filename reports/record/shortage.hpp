// Running out of memory, descriptors or threads is the fault of no file and no kernel.
#pragma once

#include <exception>
#include <string>

namespace ulpgate {

/// The error's own message or, for a shortage, what ran out and what to do about it.
std::string message_of(const std::exception& error);

/// Whether it comes of bad input or of the machine, and so of no kernel and no declaration.
bool has_outside_cause(const std::exception& error);

/// Throws std::system_error if the `errno` value is a shortage, and otherwise InputError.
[[noreturn]] void throw_file_error(const std::string& subject, int number);

}  // namespace ulpgate
