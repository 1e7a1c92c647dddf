#pragma once

#include <ulpgate/engine/declare/backend.hpp>

// The parts of ulpgate.toml that say what is judged. config.hpp has those that change how.
namespace ulpgate {

/// What a kernel asks and promises, and its own budget.
struct KernelTerms {
  Contract contract;
  std::optional<double> budget;
  /// The same as lines of TOML.
  std::string text;
};

/// A library's kernels, as a [[kernel]] or the command line gives them.
struct KernelEntry {
  std::string name;
  std::string library;
  /// Filters, such as "nn.softmax/bf16" or "math".
  std::vector<std::string> operations;
  /// A C prototype, or empty. Its mistakes are blamed on `source`.
  std::string function;
  std::string source;
  KernelTerms terms;
};

struct OperationEntry {
  std::string name;
  /// The text, or a file's name.
  std::string formula;
  std::string source;
};

struct ConfiguredKernels {
  std::vector<OperationEntry> operations;
  std::vector<KernelEntry> kernels;
  /// The filters by which budgets, domains and waivers name operations.
  std::vector<std::string> mentioned;
};

/// Throws InputError, naming `file` and the line, for an unknown key or a value of the wrong kind.
ConfiguredKernels read_kernels(const std::string& text, const std::string& file);

/// From lines such as "alignment = 32". Where both have a key, `later` overrides.
KernelTerms read_terms(const std::string& text, const std::string& later, const std::string& source);

}  // namespace ulpgate
