// Compiles one function of a user's source into a library that computes with tracked numbers.
#pragma once

#include <filesystem>

#include <ulpgate/engine/source/tokens.hpp>

namespace ulpgate::source {

struct Request {
  std::filesystem::path file;
  /// It may have a namespace, or a template's arguments.
  std::string function;
  std::string cflags;
  /// Where the compiler runs.
  std::filesystem::path folder;
};

struct Build {
  Tokens tokens;
  /// The names of the function's parameters.
  std::vector<std::string> parameters;
  /// Changes with the code, but not with its comments or its layout.
  std::string digest;
  std::string library;
};

/// Throws InputError, with the file and line, for what cannot be carried over. Builds are cached.
Build build(const Request& request);

}  // namespace ulpgate::source
